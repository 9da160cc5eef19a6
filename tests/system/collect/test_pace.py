"""The daemon keeps up when many kernels move at once, when the budget runs out, and when a kernel hangs."""
import time
from datetime import datetime, timezone

import pytest
from support import faults
from support.clock import move_times
from support.faults import external_ids, grow, inject, live_ids, mend, waiting_ids
from support.pages import fetch
from support.program import wait_until

INDEX = "/api/kernels"
WITHHELD = {"unlisted": {"submission_mode": "private"}, "in flight": {"status": "PENDING_RESULT"}}
TWENTY = range(1, 21)


def submit_together(site, kernels, **fields):
    with site.lock:
        return [site.submit(kernel, user_id=7, sol_score=0.99, **fields) for kernel in kernels]


def release(site, rows):
    with site.lock:
        for row in rows:
            row.update(submission_mode="release", status="COMPLETED")


def finish_now(site, row):
    with site.lock:
        release(site, [row])
        row["finished_at"] = datetime.now(timezone.utc).replace(tzinfo=None).isoformat()


def beyond_the_index(site):
    return [path for path in list(site.requests) if path != INDEX]


def wait_for_passes(site, count):
    until = site.requests.count(INDEX) + count
    wait_until(lambda: site.requests.count(INDEX) >= until)


@pytest.mark.parametrize("withheld", WITHHELD)
def test_a_second_reading_fetches_the_rest_only_if_the_list_changed(benchfeed, db, site, withheld):
    daemon = benchfeed.daemon()
    rows = submit_together(site, [1], **WITHHELD[withheld])
    wait_until(lambda: len(site.asked("kernel_id=1&")) >= 5)
    assert len(site.asked("/kernels/1")) == 2
    release(site, rows)
    wait_until(lambda: db.run_of(rows[0]))
    daemon.wait_ticks(1)
    assert len(site.asked("/kernels/1")) == 3
    assert "001_rms_norm" in db.column("SELECT board FROM standings WHERE participant_id = '7'")


def test_a_result_found_by_a_second_reading_gets_the_definition_of_its_day(benchfeed, db, site):
    benchfeed.daemon()
    with site.lock:
        withheld, running = site.submit(1, **WITHHELD["unlisted"]), site.submit(1, **WITHHELD["in flight"])
    wait_until(lambda: len(site.asked("kernel_id=1&")) >= 4)
    with site.lock:
        site.kernels[1]["workloads"][0]["axes"]["seq_len"] = 7
        release(site, [withheld])
        finish_now(site, running)
    wait_until(lambda: db.run_of(withheld) and db.run_of(running))
    later = site.submit(1)
    wait_until(lambda: db.run_of(later))
    keys = [db.run_of(each)["comparison_key"] for each in (site.rows[1][0], withheld, running, later)]
    assert keys[0] == keys[1] != keys[2] == keys[3]


def test_a_waiting_row_is_stored_once_the_cache_lets_go_of_its_definition(benchfeed, db, site):
    """The count does not move, no second reading is planned, and the sweep is hours away."""
    row = site.submit(1, **WITHHELD["in flight"])
    benchfeed("backfill")
    old = site.reply("/api/kernels/1")
    inject(site, lambda handler, _: handler.answer(*old, {"Age": 600}), lambda path: path.endswith("/kernels/1"))
    site.kernels[1]["workloads"].pop()
    finish_now(site, row)
    benchfeed("backfill")
    benchfeed.daemon()
    wait_for_passes(site, 2)
    assert waiting_ids(db) == external_ids([row])
    assert not db.run_of(row)
    mend(site)
    wait_until(lambda: db.run_of(row))
    assert db.run_of(row)["comparison_key"] != db.run_of(site.rows[1][0])["comparison_key"] and not waiting_ids(db)
    wait_for_passes(site, 2)
    site.requests.clear()
    wait_for_passes(site, 5)
    assert "/api/kernels/1" not in site.requests


@pytest.mark.parametrize("withheld, interval", [("unlisted", "50ms"), ("in flight", "150ms")])
def test_twenty_kernels_that_move_together_cost_seven_requests_each(benchfeed, db, site, withheld, interval):
    grow(site, 24)
    benchfeed.daemon(interval=interval).wait_ticks(1)
    site.requests.clear()
    rows = submit_together(site, TWENTY, **WITHHELD[withheld])
    wait_for_passes(site, 16)
    release(site, rows)
    wait_for_passes(site, 40)
    assert len(beyond_the_index(site)) <= 7 * len(rows)
    assert external_ids(rows) <= live_ids(db)
    assert db.value("SELECT count(*) FROM standings WHERE participant_id = '7' AND valid_to IS NULL") == 22


def test_a_kernel_of_a_group_is_found_when_it_alone_is_released_after_a_restart(benchfeed, db, site):
    grow(site, 20)
    daemon = benchfeed.daemon()
    rows = submit_together(site, TWENTY, submission_mode="private")
    daemon.wait_ticks(4)
    daemon.stop()
    release(site, rows[-1:])
    site.requests.clear()
    benchfeed.daemon()
    wait_until(lambda: db.run_of(rows[-1]))
    assert site.requests.count(INDEX) < 100 and len(site.asked("/kernels/")) == 1


def test_a_group_is_released_while_the_sweep_reads_some_of_it(benchfeed, db, site):
    grow(site, 40)
    daemon = benchfeed.daemon()
    rows = submit_together(site, site.kernels, submission_mode="private")
    daemon.wait_ticks(1)
    daemon.stop()
    release(site, rows)
    db.rows("UPDATE source SET swept_until = now() - interval '1h'")
    db.rows("UPDATE schedule SET together_at = now() - interval '1h', scouted_at = NULL WHERE together_at IS NOT NULL")
    db.rows("UPDATE schedule SET read_at = now() - interval '7h', looked_at = now() WHERE scope = 'kernel/40'")
    site.requests.clear()
    benchfeed.daemon(interval="1m").stop()
    assert external_ids(rows) <= live_ids(db) and len(site.asked("/kernels/40")) == 1


def test_kernels_that_moved_together_each_have_their_list_read_at_the_end(benchfeed, db, site):
    grow(site, 20)
    daemon = benchfeed.daemon()
    submit_together(site, TWENTY, submission_mode="private")
    daemon.wait_ticks(2)
    daemon.stop()
    db.rows("UPDATE schedule SET together_at = together_at - interval '7h'")
    site.requests.clear()
    benchfeed.daemon().wait_ticks(15)
    assert len(site.asked("/submissions")) == len(set(site.asked("/submissions"))) == 20


def test_a_spent_budget_is_said_once_and_shown_until_it_is_raised(benchfeed, db, site):
    def shown(daemon):
        daemon.wait_ticks(2)
        return (benchfeed.status()["budget_spent"],
                "Budget spent" in benchfeed("status").stdout,
                'benchfeed_budget_spent{source="sol-execbench"} 1' in fetch(daemon.address() + "/metrics").body)

    daemon = benchfeed.daemon("--sweep", "100ms", "--budget", "20", "--listen", "0")
    assert daemon.wait_for_log("budget.spent")[0]["budget"] == 20
    assert shown(daemon) == (True, True, True)
    assert len(daemon.stop().logs("budget.spent")) == 1
    daemon = benchfeed.daemon("--sweep", "100ms", "--listen", "0")
    assert shown(daemon) == (False, False, False) and not daemon.logs("budget.spent")


def test_without_counts_status_says_so_and_the_sweep_uses_the_budget(benchfeed, db, site):
    index = site.index
    site.index = lambda: {"kernels": [{**kernel, "submission_count": None} for kernel in index()["kernels"]]}
    daemon = benchfeed.daemon("--budget", "1000000")
    row = site.submit(2)
    wait_until(lambda: db.run_of(row))
    assert benchfeed.status()["lacks_counts"]
    assert "no counts" in benchfeed("status").stdout
    site.index = index
    daemon.wait_ticks(2)
    assert "no counts" not in benchfeed("status").stdout


def test_a_kernel_that_hangs_holds_the_others_up_for_one_timeout(benchfeed, db, site):
    timeout = 2
    daemon = benchfeed.daemon("--timeout", f"{timeout}s")
    inject(site, faults.silence, lambda path: any(part in path for part in ("/kernels/1", "_id=1&", "/kernel/1/")))
    site.submit(1)
    for user in (7, 8):  # during the first reading that hangs, and during the retry
        asked = len(site.asked("/kernels/1"))
        wait_until(lambda: len(site.asked("/kernels/1")) > asked or (user == 7 and asked > 1))
        row, started = site.submit(2, user_id=user), time.monotonic()
        wait_until(lambda: db.run_of(row))
        assert time.monotonic() - started < 1.5 * timeout
    assert not daemon.logs("fetch.retry")
    assert db.value("SELECT count(*) FROM standings WHERE participant_id = '7' AND board = 'l2'")


def test_a_kernel_whose_definition_hangs_still_has_its_rows_read(benchfeed, db, site):
    benchfeed.daemon("--timeout", "500ms")
    inject(site, faults.silence, lambda path: path.endswith("/kernels/1"))
    row = site.submit(1, user_id=7)
    wait_until(lambda: waiting_ids(db) == external_ids([row]))
    wait_until(lambda: "001_rms_norm" in db.column("SELECT board FROM standings WHERE participant_id = '7'"))
    assert not db.run_of(row)
    mend(site)
    wait_until(lambda: db.run_of(row))
    assert db.run_of(row)["comparison_key"] == db.run_of(site.rows[1][0])["comparison_key"] and not waiting_ids(db)


def test_while_many_kernels_wait_a_change_has_only_its_list_read(benchfeed, db, site):
    grow(site, 12)
    daemon = benchfeed.daemon()
    for kernels in (range(3, 8), range(8, 13)):
        submit_together(site, kernels, submission_mode="private")
        daemon.wait_ticks(1)
    (withheld,), (public,) = submit_together(site, [1], submission_mode="private"), submit_together(site, [2])
    daemon.wait_ticks(2)
    assert db.run_of(public) and len(site.asked("/kernels/2")) == 2 and site.requests.count("/api/kernels/1") == 1
    release(site, [withheld])
    wait_until(lambda: db.run_of(withheld))


@pytest.mark.parametrize("budget, caught_up", [(10000, True), (30, False)])
def test_after_an_outage_the_overdue_boards_are_read_at_once_within_the_budget(benchfeed, db, site, budget, caught_up):
    grow(site, 20)
    benchfeed("backfill")
    move_times(db, "-7 hours")
    site.requests.clear()
    benchfeed.daemon("--budget", budget, interval="1m")
    overdue = db.value("SELECT count(*) FROM boards WHERE last_read_at < now() - interval '6 hours'")
    assert (overdue == 0) == caught_up and 20 < len(beyond_the_index(site)) <= budget
