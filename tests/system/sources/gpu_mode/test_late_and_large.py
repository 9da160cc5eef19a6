"""GPU MODE's server is small, serves some runs late, and has no pages for long trends."""
import threading
import time
from datetime import datetime, timedelta, timezone

import pytest
from support.gpu_mode_site import ADA, BO, CY
from support.program import wait_until

INDEX, ENDED_BOARD = "/api/leaderboard-summaries", "/api/leaderboard/2"


def crowd(site, users, runs_each):
    for user in range(users):
        for run in range(runs_each):
            site.submit(1, str(10**18 + user), H100=0.01 + user / 1000 + run / 10**7)


def leader(db):
    return db.value("SELECT participant_id FROM standings WHERE board = 'histogram' AND rank = 1 AND valid_to IS NULL")


def test_at_most_two_requests_are_out(benchfeed, site):
    out, peaks, lock = [], [], threading.Lock()

    def answer_slowly(path, handler):
        with lock:
            out.append(path)
            peaks.append(len(out))
        time.sleep(0.02)
        with lock:
            out.remove(path)

    for board in range(3, 15):
        site.add_board(board, f"board {board}")
        site.submit(board, ADA, H100=0.1)
    site.intercept = answer_slowly
    benchfeed("backfill", "--strict")
    assert max(peaks) == 2


@pytest.mark.parametrize("minutes_ago, is_read", [(35, True), (120, False)])
def test_a_board_is_read_while_its_last_jobs_may_run(benchfeed, site, minutes_ago, is_read):
    site.boards[2]["deadline"] = (datetime.now(timezone.utc) - timedelta(minutes=minutes_ago)).isoformat()
    daemon = benchfeed.daemon()
    site.requests.clear()
    daemon.wait_ticks(4)
    assert site.requests.count(ENDED_BOARD) >= 3 if is_read else not site.asked(ENDED_BOARD)


@pytest.mark.parametrize("old_copies", [0, 3])
def test_an_ended_board_is_read_until_it_has_the_top_three_of_the_index(benchfeed, db, site, old_copies):
    daemon = benchfeed.daemon()
    old = [site.reply(ENDED_BOARD)] * old_copies
    site.intercept = lambda path, handler: path == ENDED_BOARD and old and handler.answer(*old.pop())
    site.requests.clear()
    site.submit(2, BO, H100=0.00001)
    wait_until(lambda: leader(db) == BO and db.count("runs") == 8, "the late winner")
    daemon.wait_ticks(3)
    assert site.asked(ENDED_BOARD) == [ENDED_BOARD] * (old_copies + 1) + [f"{ENDED_BOARD}/user_trend?user_id={BO}"]


def test_an_index_that_stays_behind_costs_few_requests(benchfeed, db, site):
    old = site.reply(INDEX)
    site.intercept = lambda path, handler: path == INDEX and handler.answer(*old)
    site.submit(2, BO, H100=0.00001)
    benchfeed.daemon().wait_ticks(40)
    assert leader(db) == BO and 2 < site.requests.count(ENDED_BOARD) < 12


def test_a_run_that_is_served_after_its_count_has_moved_is_awaited(benchfeed, db, site):
    daemon = benchfeed.daemon()
    site.requests.clear()
    site.failed_tries[1, CY, "H100"] += 1
    daemon.wait_ticks(30)
    assert 2 < len(site.asked("user_trend")) < 10 and {path[-len(CY):] for path in site.asked("user_trend")} == {CY}
    daemon.stop()
    site.failed_tries[1, CY, "H100"] -= 1
    site.submit(1, CY, H100=0.5)
    benchfeed.daemon()
    wait_until(lambda: db.count("runs") == 8, "the run, after a restart")
    note = db.value("SELECT value FROM adapter_note WHERE key = %s ORDER BY at DESC LIMIT 1", f"unserved/{CY}")
    assert "since" not in note


def test_a_failed_try_is_awaited_only_for_a_while(benchfeed, db, site):
    site.failed_tries[1, ADA, "H100"] += 5
    benchfeed("backfill")
    site.failed_tries[1, CY, "H100"] += 1
    benchfeed("backfill")
    db.rows("""UPDATE adapter_note SET value = jsonb_set(value::jsonb, '{since}', to_jsonb(now() - interval '1 day'))
               WHERE value::jsonb ? 'since'""")
    site.requests.clear()
    benchfeed.daemon().wait_ticks(4)
    assert site.asked("user_trend") == []


def test_users_with_many_runs_are_requested_apart(benchfeed, db, site):
    crowd(site, 4, 2)
    site.failed_tries.update({(1, user, "H100"): 1200 for user in site.users if user.startswith("1000")})
    for _ in "by name", "by id":
        site.requests.clear()
        benchfeed("backfill", "--strict")
        assert [path.count("=1000") + path.count(",1000") for path in site.asked("1000")] == [2, 2]
    assert db.count("runs") == len(site.runs)


def test_a_trend_that_is_too_large_is_split_and_costs_at_most_its_largest_user(benchfeed, db, site):
    crowd(site, 12, 100)
    limit = "--max-reply-size", "64KiB"
    assert not benchfeed("backfill", "--strict", *limit).logs("fetch.failed")
    assert db.count("runs") == len(site.runs)
    for run in range(500):
        site.submit(1, ADA, H100=0.5 + run / 1000)
    site.submit(1, BO, H100=0.5)
    (failure,) = benchfeed("backfill", *limit, code=1).logs("fetch.failed")
    assert failure["url"].endswith(f"user_id={ADA}") and db.count("runs") == len(site.runs) - 500
    assert benchfeed("backfill", "--strict").cycle["new"] == 500


def test_an_entry_keeps_its_validation(benchfeed, db, site):
    benchfeed("backfill")
    events = db.events()
    site.validations[103] = {"validation_status": "completed", "validation_fully_validated": False,
                             "validation_shapes_passed": 7, "validation_shapes_total": 8}
    benchfeed("backfill", "--strict")
    assert db.column("SELECT metrics FROM standings WHERE board = 'prefix_sum' AND gpu = 'H100' AND valid_to IS NULL "
                     "ORDER BY rank") == [site.validations[103], {}, {}]
    assert db.events() == events
    assert "validation_" not in benchfeed("check").stdout
