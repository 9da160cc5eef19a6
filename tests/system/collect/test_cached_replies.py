"""Replies that a cache has held for a while, and validators that lie."""
import time
from collections import Counter
from datetime import timedelta
from email.utils import formatdate, parsedate_to_datetime

import pytest
from support.caching import Cache
from support.clock import move_times
from support.flashinfer_site import INDEX, FlashinferSite
from support.program import wait_until

YEAR = 365 * 86400


def current_standings(db):
    return db.rows("SELECT board, participant, rank, score FROM standings WHERE valid_to IS NULL ORDER BY 1, 2")


@pytest.mark.parametrize("etags", [False, True])
@pytest.mark.parametrize("age", [600, 1, "600, 0", "9" * 40])
def test_an_old_copy_undoes_nothing(benchfeed, db, site, age, etags):
    cache = Cache(site, etags)
    benchfeed("backfill")
    cache.copy()
    site.rows[1][0]["is_disqualified"] = True
    site.rows[2][0].update(sol_score=0.95, latency_ms=0.05)
    site.rename(site.rows[3][0]["user_id"], "Renamed")
    site.kernels[3]["workloads"].pop()
    site.submit(1)
    benchfeed("backfill")
    before = db.snapshot(), current_standings(db), db.events()
    cache.hold(age=age)
    benchfeed("backfill"), benchfeed("backfill")
    assert (db.snapshot(), current_standings(db), db.events()) == before
    cache.expire()
    benchfeed("backfill"), benchfeed("replay")
    assert (db.snapshot(), current_standings(db), db.events()) == before


@pytest.mark.parametrize("part, clock_ahead", [("", 0), ("", 3600), ("", -3600), ("kernel_id=", 0),
                                               ("/leaderboard/", 0)])
def test_an_old_copy_without_an_age_is_known_by_its_date(benchfeed, db, site, part, clock_ahead):
    cache, site.clock_ahead = Cache(site), clock_ahead
    benchfeed("backfill")
    cache.copy()
    site.rows[1][0]["is_disqualified"] = True
    site.submit(1, user_id=7, sol_score=0.99)
    benchfeed("backfill")
    before = db.snapshot(), current_standings(db), db.events()
    cache.hold_without_age(part)
    benchfeed("backfill"), benchfeed("backfill")
    assert (db.snapshot(), current_standings(db), db.events()) == before
    cache.expire()
    site.rows[2][0]["is_disqualified"] = True
    benchfeed("backfill")
    assert [event["subject"] for event in db.events()[len(before[2]):] if event["kind"].startswith("run.")] == [
        f"submission/{site.rows[2][0]['id']}"]


def test_a_date_just_before_the_last_poll_is_enough(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    cache.copy()
    site.rows[1][0]["is_disqualified"] = True
    cache.hold_without_age(age=1)
    held, cache.held = cache.held, {}
    benchfeed("backfill")
    cache.held = held
    benchfeed("backfill")
    assert db.run_of(site.rows[1][0])["state"] == "retracted"


def test_an_old_copy_that_is_newer_than_the_last_poll_adds_its_rows(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    move_times(db, "-6 hours")
    row = site.submit(1, finished_at=site.rows[1][0]["finished_at"])
    cache.copy(), cache.hold_without_age()
    assert not benchfeed("backfill").logs("clock.skew")
    age = db.value("SELECT now()") - db.run_of(row)["first_seen_at"]
    assert timedelta(hours=1) < age < timedelta(minutes=62)


def test_a_replay_does_not_date_runs_by_a_copy_that_came_later(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    site.submit(1, finished_at=site.rows[1][0]["finished_at"])
    cache.copy(), cache.hold("kernel_id=1")
    benchfeed("backfill")
    before = db.contents("runs")
    benchfeed("replay")
    assert db.contents("runs") == before


def test_copies_with_different_dates_are_no_wrong_clock(benchfeed, db, site):
    benchfeed("backfill")
    before, ages = db.snapshot(), iter(range(3600, 360000, 600))
    site.rows[1][0]["is_disqualified"] = True
    site.intercept = lambda path, handler: handler.answer(
        *site.reply(path), {"Date": formatdate(time.time() - next(ages), usegmt=True)})
    assert not benchfeed("backfill").logs("clock.skew") and db.snapshot() == before


def test_a_new_row_is_not_mapped_with_an_old_copy_of_its_definition(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    cache.copy()
    site.kernels[1]["workloads"].pop()
    first = site.submit(1)
    benchfeed("backfill")
    cache.hold("/kernels/1")
    second = site.submit(1)
    benchfeed("backfill")
    assert not db.run_of(second)
    cache.expire()
    benchfeed("backfill")
    keys = [db.run_of(row)["comparison_key"] for row in (site.rows[1][0], first, second)]
    assert keys[0] != keys[1] == keys[2]


@pytest.mark.parametrize("age, seconds", [(600, 600), ("9" * 40, 7 * 86400), (0, 0), (-600, 0), ("soon", 0),
                                          ("1e9", 0)])
def test_a_reading_is_as_old_as_its_age(benchfeed, db, site, age, seconds):
    site.intercept = lambda path, handler: handler.answer(*site.reply(path), {"Age": age})
    began = db.value("SELECT now()")
    benchfeed("backfill")
    ended, held = db.value("SELECT now()"), timedelta(seconds=seconds)
    times = db.column("SELECT first_seen_at FROM runs UNION ALL SELECT last_read_at FROM boards")
    assert db.count("runs") == 9 and began - held - timedelta(seconds=2) <= min(times) <= max(times) <= ended - held


def test_a_304_from_a_cache_confirms_nothing_newer(benchfeed, db, site):
    cache = Cache(site, etags=True)
    benchfeed("backfill"), benchfeed("backfill")
    read_at = db.rows("SELECT board, stack, last_read_at FROM boards ORDER BY 1, 2")
    cache.copy(), cache.hold(), cache.statuses.clear()
    benchfeed("backfill")
    assert 304 in cache.statuses
    assert db.rows("SELECT board, stack, last_read_at FROM boards ORDER BY 1, 2") == read_at


def test_one_copy_served_twice_is_one_reading(benchfeed, db, site):
    cache = Cache(site)
    site.intercept = lambda path, handler: handler.answer(*site.reply(path), {"Age": 3600})
    benchfeed("backfill")
    omitted = site.rows[1].pop(1)
    site.intercept = lambda path, handler: handler.answer(*site.reply(path), {"Age": 600})
    for _ in range(3):
        benchfeed("backfill")
    assert db.run_of(omitted)["state"] == "live"
    site.intercept = cache.answer
    benchfeed("backfill")
    assert db.run_of(omitted)["state"] == "retracted"


def test_a_moved_count_stays_due_while_a_cache_answers(benchfeed, db, site):
    cache = Cache(site)
    benchfeed("backfill")
    cache.copy(), cache.hold("kernel_id=1")
    row = site.submit(1)
    daemon = benchfeed.daemon("--budget", "1")
    daemon.wait_ticks(40)
    assert not db.run_of(row)
    assert 3 < len(site.asked("kernel_id=1")) < 30
    assert [item["benchmark"] for item in benchfeed.status()["unanswered"]] == [
        row["kernel_name"]]
    assert "nothing is known to be missing" not in benchfeed("status").stdout
    cache.expire()
    wait_until(lambda: db.run_of(row), "the row", patience=20)
    daemon.wait_ticks(2)
    site.requests.clear()
    daemon.wait_ticks(10)
    assert not site.asked("kernel_id=1")


def test_an_old_copy_of_an_index_has_no_earlier_revision_read(benchfeed, db):
    with FlashinferSite() as site:
        cache = Cache(site)
        benchfeed.env.update(BENCHFEED_SOURCE="flashinfer-bench", BENCHFEED_BASE_URL=site.url)
        benchfeed("backfill")
        cache.copy()
        site.files[site.definition_path("norm_h128")]["axes"]["hidden_size"]["value"] = 64
        site.commit("f" * 40)
        benchfeed("backfill")
        events = db.events()
        cache.hold(INDEX)
        site.requests.clear()
        benchfeed("backfill")
        assert site.files_asked() == []
        assert db.events("benchmark.changed") and db.events() == events


def serve_with_last_modified(site, modified, statuses):
    def answer(path, handler):
        since = handler.headers["If-Modified-Since"]
        unchanged = since and parsedate_to_datetime(since).timestamp() >= int(modified)
        statuses.append(304 if unchanged else 200)
        return handler.answer(statuses[-1], b"" if unchanged else site.reply(path)[1],
                              {"Last-Modified": formatdate(modified, usegmt=True)})
    site.intercept = answer


@pytest.mark.parametrize("ahead", [5 * YEAR, 600])
def test_a_validator_later_than_its_reply_is_not_used(benchfeed, db, site, ahead):
    statuses = []
    serve_with_last_modified(site, time.time() + ahead, statuses)
    benchfeed("backfill"), benchfeed("backfill")
    row = site.submit(1)
    serve_with_last_modified(site, time.time() - 60, statuses)
    benchfeed("backfill")
    assert db.run_of(row) and 304 not in statuses
    benchfeed("backfill")
    assert 304 in statuses


def test_a_validator_that_the_released_version_stored_is_not_used(benchfeed, db, site):
    benchfeed("backfill"), benchfeed("backfill")
    db.rows("UPDATE reply_cache SET content = content::jsonb || jsonb_build_object('last_modified', %s)",
            formatdate(time.time() - 30, usegmt=True))
    row = site.submit(1)
    serve_with_last_modified(site, time.time() - 60, [])
    benchfeed("backfill")
    assert db.run_of(row)


def test_a_copy_is_no_second_reading_of_its_original(benchfeed, db, site):
    """A cache sends no `Age` with the reply that it has just fetched."""
    benchfeed("backfill")
    move_times(db, "-1 hour")
    runs = db.snapshot()
    site.rows[1].pop(1), site.rows[2].clear()
    benchfeed("backfill", code=1)
    move_times(db, "-1 minute")
    originals = {"/api" + path: at for path, at in (reply.values() for reply in db.rows(
        "SELECT path, extract(epoch FROM max(seen_at))::float FROM reply GROUP BY path"))}
    site.intercept = lambda path, handler: path in originals and handler.answer(
        *site.reply(path), {"Age": int(time.time() - originals[path])})
    benchfeed("backfill", code=None)
    assert db.snapshot() == runs
    doubted = benchfeed.status()["doubted_boards"]
    assert "002_gated_mlp" in [board["benchmark"] for board in doubted]


@pytest.mark.parametrize("lag", [30, 3600])
@pytest.mark.parametrize("takes_turns", [False, True])
def test_a_server_with_a_slow_clock_is_not_taken_for_a_cache(benchfeed, db, site, lag, takes_turns):
    benchfeed("backfill")
    move_times(db, "-2 hours")
    for _ in range(2):
        site.submit(1)
        benchfeed("backfill")
    began, row, asked = db.value("SELECT now()"), site.submit(1, user_id=7, sol_score=0.99), Counter()

    def answer(path, handler):
        asked[path] += 1
        is_slow = path != "/api/kernels" and (asked[path] % 2 or not takes_turns)
        return is_slow and handler.answer(*site.reply(path), {"Date": formatdate(time.time() - lag, usegmt=True)})
    site.intercept = answer
    benchfeed("backfill")
    assert db.run_of(row)["state"] == "live" and db.run_of(row)["first_seen_at"] >= began
    assert not db.events("run.retracted")
    standings = db.rows("SELECT * FROM standings WHERE participant = 'Entrant 7'")
    assert standings and all(each["valid_from"] >= began and not each["valid_to"] for each in standings)
