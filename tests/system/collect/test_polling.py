"""What the daemon asks for, and when."""
import hashlib
import re
from collections import Counter

import pytest
from support.program import wait_until
from support.sol_site import made_up_kernel

INDEX = "/api/kernels"


def passes(requests):
    """The requests after each reading of the index, for the passes that are complete."""
    groups = []
    for path in list(requests):
        if path == INDEX:
            groups.append([])
        elif groups:
            groups[-1].append(path)
    return groups[:-1]


def passes_that_list(site, kernel):
    return [number for number, paths in enumerate(passes(site.requests))
            if any(f"kernel_id={kernel}&" in path for path in paths)]


def test_a_quiet_pass_is_one_request_and_one_log_line(benchfeed, site):
    site.submit(1, status="RUNNING")
    daemon = benchfeed.daemon()
    assert [cycle["requests"] for cycle in daemon.wait_ticks(5)] == [1] * 5
    assert not any(passes(site.requests)[1:])
    events = [line["event"] for line in daemon.logs()]
    assert set(events[events.index("cycle.done"):]) == {"cycle.done"}


def test_a_moved_count_is_read_at_once_with_its_boards(benchfeed, db, site):
    daemon = benchfeed.daemon()
    row = site.submit(2, user_id=7, sol_score=0.99)
    daemon.wait_ticks(1)
    assert db.run_of(row)["state"] == "live"
    assert set(db.column("SELECT board FROM standings WHERE participant_id = '7'")) == {"002_gated_mlp", "l2"}
    daemon.wait_ticks(1)
    assert passes_that_list(site, 1) == [0]


def test_a_new_kernel_is_read_at_once(benchfeed, db, site):
    daemon = benchfeed.daemon()
    site.add_kernel(made_up_kernel(4), rows=2)
    daemon.wait_ticks(1)
    assert db.count("runs") == 11


def test_a_withheld_result_is_found_by_second_readings_at_growing_gaps(benchfeed, db, site):
    daemon = benchfeed.daemon()
    row = site.submit(1, submission_mode="private")
    wait_until(lambda: len(passes_that_list(site, 1)) >= 6)
    row["submission_mode"] = "release"
    wait_until(lambda: db.run_of(row))
    daemon.wait_ticks(1)
    readings = passes_that_list(site, 1)[1:]
    assert readings[1] - readings[0] == 1 and readings[-1] - readings[-2] > 2


def test_second_readings_end_after_seven_hours_and_survive_a_restart(benchfeed, db, site):
    daemon = benchfeed.daemon()
    site.submit(1)
    daemon.wait_ticks(2)
    daemon.stop()
    db.rows("UPDATE schedule SET again_from = now() - interval '7h 1s', again_at = now() WHERE again_at IS NOT NULL")
    site.requests.clear()
    benchfeed.daemon().wait_ticks(6)
    assert passes_that_list(site, 1) == [0] and passes_that_list(site, 2) == []


def test_a_row_in_flight_starts_second_readings(benchfeed, db, site):
    row = site.submit(1, submission_mode="private", status="PENDING_RESULT")
    benchfeed("backfill")
    row["submission_mode"] = "release"
    benchfeed("backfill", env={"BENCHFEED_INTERVAL": "50ms"})
    row["status"] = "COMPLETED"
    benchfeed.daemon()
    wait_until(lambda: db.run_of(row))


def test_the_sweep_reads_everything_in_turn_and_finds_what_the_count_hides(benchfeed, db, site):
    for kernel in range(4, 13):
        site.add_kernel(made_up_kernel(kernel), rows=3)
    benchfeed.daemon("--sweep", "2s")
    site.rows[5][0]["is_disqualified"] = True
    wait_until(lambda: all(len(passes_that_list(site, kernel)) > 1 for kernel in site.kernels))
    assert db.run_of(site.rows[5][0])["state"] == "retracted"
    swept = [re.findall(r"kernel_id=(\d+)", " ".join(paths)) for paths in passes(site.requests)[1:]]
    assert max(map(len, swept)) < len(site.kernels) / 2
    assert max(Counter(sum(swept, [])[:len(site.kernels)]).values()) == 1


def test_the_budget_holds_across_restarts_but_never_stops_a_moved_count(benchfeed, db, site):
    for _ in range(2):
        daemon = benchfeed.daemon("--sweep", "100ms", "--budget", "20")
        daemon.wait_ticks(10)
        daemon.stop()
    spent = sum(map(len, passes(site.requests + [INDEX])[1:]))
    assert 15 < spent <= 20
    assert benchfeed.status()["budget"] == {"limit": 20, "used": spent}
    assert f"{spent} of 20 requests" in benchfeed("status").stdout
    row = site.submit(1)
    benchfeed.daemon("--budget", "20")
    assert db.run_of(row)


@pytest.mark.parametrize("given, asked", [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")])
def test_validators_are_sent_and_a_304_loses_nothing(benchfeed, db, site, given, asked):
    statuses = []

    def conditional(path, handler):
        body = site.reply(path)[1]
        validator = f'"{hashlib.sha256(body).hexdigest()}"'
        statuses.append(304 if handler.headers[asked] == validator else 200)
        return handler.answer(statuses[-1], body if statuses[-1] == 200 else b"", {given: validator})

    site.intercept = conditional
    benchfeed("backfill"), benchfeed("backfill")
    statuses.clear()
    cycle = benchfeed("backfill").cycle
    assert set(statuses) == {304} and (cycle["unchanged"], cycle["requests"]) == (9, 15)
    site.rows[1][0]["is_disqualified"] = True
    withdrawn = site.rows[2].pop(1)
    benchfeed("backfill"), benchfeed("backfill")
    assert [db.run_of(row)["state"] for row in (site.rows[1][0], withdrawn)] == ["retracted"] * 2


def test_a_restart_or_a_start_after_a_backfill_does_not_read_everything(benchfeed, site):
    benchfeed("backfill")
    for end in ("kill", "stop"):
        daemon = benchfeed.daemon(interval="1h")
        assert daemon.cycle["requests"] == 1
        getattr(daemon, end)()


def test_a_pass_that_outlasts_its_interval_is_not_overlapped(benchfeed, site):
    daemon = benchfeed.daemon("--timeout", "300ms", "--retries", "0")
    site.intercept = lambda path, handler: "kernel_id=1&" in path  # never answers
    site.submit(1)
    daemon.wait_for_log("fetch.failed")
    daemon.stop()
    cycles = daemon.logs("cycle.done")
    assert max(cycle["duration_ms"] for cycle in cycles) >= 300
    numbers = [line["cycle"] for line in daemon.logs() if "cycle" in line]
    assert len(set(numbers)) > 1 and numbers == sorted(numbers)
    assert site.requests.count(INDEX) <= len(cycles)


def test_status_check_fails_when_polling_is_stale(benchfeed, db):
    benchfeed("migrate")
    assert "Nothing has been polled" in benchfeed("status", "--check", code=1).stdout
    daemon = benchfeed.daemon(interval="1h")
    (source,) = benchfeed("status", "--check", "--json").json["sources"]
    assert source["next_attempt_at"] > source["last_success_at"] and source["counts"]["live"] == 9
    daemon.stop()
    db.rows("UPDATE source SET last_success_at = now() - interval '181 minutes'")
    assert "stale" in benchfeed("status", "--check", code=1).stdout
    benchfeed("status", "--check", "--max-age", "1d")
