"""One of three clocks is wrong: the database's, ours on both hosts, or the source's."""
from datetime import timedelta
from pathlib import Path

import pytest
from private_postgres import Postgres
from support.clock import move_times
from support.database import Database
from support.loopback import encode
from support.program import Benchfeed, wait_until

HOUR, DAY = 3600, 86400
VIEWS = ("runs", "standings", "boards", "events", "passes")


def stored(db):
    return [db.contents(view) for view in VIEWS], db.count("reply")


def is_dated_now(db, row):
    return abs(db.value("SELECT now()") - db.run_of(row)["first_seen_at"]) < timedelta(minutes=1)


def set_our_clocks(db, site, seconds):
    """Moving all else the other way looks the same from here."""
    move_times(db, f"{-seconds} seconds")
    site.clock_ahead -= seconds


@pytest.fixture(scope="module")
def server_with_clock():
    """A server, and a function that sets how far its clock is ahead."""
    server = Postgres({"fsync": "off", "shared_buffers": "16MB"})
    file = server.folder / "clock"

    def set_clock(seconds):
        draft = file.with_suffix(".new")
        draft.write_text(f"{seconds:+}\n")
        draft.chmod(0o644)
        draft.replace(file)
    set_clock(0)
    server.environment = {"LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
                          "FAKETIME_TIMESTAMP_FILE": str(file), "FAKETIME_NO_CACHE": "1",
                          "FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
    with server:
        yield server, set_clock


@pytest.mark.parametrize("seconds", [-400 * DAY, 400 * DAY, -HOUR, HOUR])
def test_a_wrong_clock_in_the_database_stores_nothing(server_with_clock, site, tmp_path, seconds):
    server, set_clock = server_with_clock
    with Database(server, empty=True) as db:
        benchfeed = Benchfeed(db.url, site.url)
        set_clock(seconds)
        assert benchfeed("backfill", code=1).logs("clock.skew") and not db.count("runs")
        set_clock(0)
        benchfeed("backfill")
        assert db.value("SELECT first_poll_at BETWEEN now() - interval '1 minute' AND now() FROM source")
        before, row = stored(db), site.submit(1)
        (tmp_path / "list.json").write_bytes(encode({"data": site.data("/api/submissions?kernel_id=1")}))

        set_clock(seconds)
        (line,) = benchfeed("backfill", code=1).logs("clock.skew")
        assert abs(line["ahead_ms"] / 1000 + seconds) < 60
        assert benchfeed("import", tmp_path / "list.json", code=1).logs("clock.skew")
        assert benchfeed("replay", code=1).logs("clock.skew")
        assert "clock" in benchfeed("retract", f"submission/{site.rows[1][0]['id']}", "--reason", "no", code=1).stderr
        set_clock(0)
        assert stored(db) == before
        assert not benchfeed("backfill").logs("clock.skew") and is_dated_now(db, row)


@pytest.mark.parametrize("seconds", [-400 * DAY, 400 * DAY, HOUR])
def test_a_daemon_waits_out_a_jump_of_both_our_clocks(benchfeed, db, site, seconds):
    benchfeed("backfill")
    before = stored(db)
    set_our_clocks(db, site, seconds)
    row = site.submit(1)
    daemon = benchfeed.start("daemon", "--interval", "50ms")
    daemon.wait_for_log("clock.skew", 3)
    daemon.stop()
    set_our_clocks(db, site, -seconds)
    assert stored(db) == before
    benchfeed.daemon()
    assert is_dated_now(db, row)


def test_a_running_daemon_recovers(server_with_clock, site):
    server, set_clock = server_with_clock
    with Database(server, empty=True) as db:
        daemon = Benchfeed(db.url, site.url).daemon()
        try:
            for count, seconds in enumerate((400 * DAY, -400 * DAY)):
                lines = len(daemon.logs("clock.skew"))
                set_clock(seconds)
                daemon.wait_for_log("clock.skew", lines + 2)
                row = site.submit(1 + count)
                set_clock(0)
                wait_until(lambda: db.run_of(row), "the row")
                assert is_dated_now(db, row)
        finally:
            daemon.stop()


@pytest.mark.parametrize("seconds", [-2 * DAY, -400 * DAY, 400 * DAY])
def test_a_first_poll_far_from_the_sources_clock_needs_the_operators_word(benchfeed, db, site, seconds):
    site.clock_ahead = seconds
    refused = benchfeed("backfill", code=1)
    assert refused.logs("clock.skew") and "--trust-clock" in refused.stderr and not db.count("runs")
    benchfeed("backfill", "--trust-clock")
    assert db.count("runs") == 9
    row = site.submit(2)
    assert not benchfeed("backfill").logs("clock.skew") and is_dated_now(db, row)


@pytest.mark.parametrize("first, then", [(HOUR, 0), (-HOUR, 0), (0, HOUR), (0, -HOUR)])
def test_a_source_is_followed_when_its_clock_changes(benchfeed, db, site, first, then):
    site.clock_ahead = first
    assert not benchfeed("backfill").logs("clock.skew") and is_dated_now(db, site.rows[1][0])
    site.clock_ahead = then
    site.rows[1][0]["is_disqualified"] = True
    daemon = benchfeed.daemon("--sweep", "200ms", "--budget", "100000")
    wait_until(lambda: db.run_of(site.rows[1][0])["state"] == "retracted", "the verdict")
    row = site.submit(2)
    wait_until(lambda: db.run_of(row), "the row")
    assert is_dated_now(db, row) and not daemon.logs("clock.skew")


def test_a_source_whose_clock_is_set_back_is_not_taken_for_a_cache(benchfeed, db, site):
    benchfeed("backfill")
    old = db.run_of(site.rows[1][0])["digest"]
    site.clock_ahead = -HOUR
    site.kernels[1]["workloads"].pop()
    row = site.submit(2)
    benchfeed("backfill")
    assert is_dated_now(db, row) and db.run_of(site.rows[1][0])["digest"] == old
    assert db.events("benchmark.changed")


def test_status_and_a_dry_run_say_that_the_clock_has_gone_back(benchfeed, db, site):
    benchfeed("backfill")
    set_our_clocks(db, site, -DAY)
    assert "clock has gone back" in benchfeed("status", "--check", code=1).stdout
    assert benchfeed.status()["clock_skew_ms"] > 23 * HOUR * 1000
    assert benchfeed("backfill", "--dry-run", code=1).logs("clock.skew")
    set_our_clocks(db, site, DAY)
    assert benchfeed("status", "--check", "--json").json["sources"][0]["clock_skew_ms"] is None
