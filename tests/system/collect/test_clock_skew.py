"""The database's clock was ahead, and is put right."""
from datetime import timedelta

import pytest
from support.clock import FROM_A_SOURCE, move_times, time_columns
from support.program import wait_until


def change_everything(site):
    with site.lock:
        site.rows[1][0]["is_disqualified"] = True
        site.rows[2][0].update(sol_score=0.95, latency_ms=0.05)
        site.rename(site.rows[3][0]["user_id"], "Renamed")
        site.kernels[3]["workloads"].pop()


def shows_the_changes(db, site, row):
    return (db.run_of(site.rows[1][0])["state"] == "retracted" and db.run_of(site.rows[2][0])["score"] == 0.95
            and db.run_of(site.rows[3][0])["participant"] == "Renamed" and db.run_of(row)
            and db.run_of(row)["comparison_key"] != db.run_of(site.rows[3][0])["comparison_key"]
            and db.column("SELECT score FROM standings WHERE board_key = 'kernel/2' AND rank = 1 "
                          "AND valid_to IS NULL") == [0.95])


def test_every_time_is_either_mended_or_from_a_source(benchfeed, db):
    benchfeed("migrate")
    mended = {(column["table_name"], column["column_name"]) for column in db.rows("SELECT * FROM clock_column")}
    assert mended == {(column["table_name"], column["column_name"]) for column in time_columns(db)
                      if not column["column_name"].endswith(FROM_A_SOURCE)}


@pytest.mark.parametrize("by", ["1 day", "2 minutes", "10 years"])
def test_new_readings_win_in_a_backfill_and_after_a_replay(benchfeed, db, site, by):
    latency, site.rows[1][1]["latency_ms"] = site.rows[1][1]["latency_ms"], None
    benchfeed("backfill")
    site.submit(2, sol_score=0.9)
    benchfeed("backfill")
    move_times(db, by)
    site.rows[1][1]["latency_ms"] = latency
    change_everything(site)
    row = site.submit(3)
    assert len(benchfeed("backfill").logs("clock.skew")) == 1
    assert shows_the_changes(db, site, row)
    assert db.value("SELECT count(*) FROM rejects WHERE resolved_at IS NOT NULL") == db.count("rejects") == 1
    assert db.value("SELECT greatest((SELECT max(at) FROM events), (SELECT max(valid_from) FROM standings)) < now()")
    events = db.events()
    assert not benchfeed("replay").logs("clock.skew") and not benchfeed("backfill").logs("clock.skew")
    assert shows_the_changes(db, site, row) and db.events() == events
    benchfeed("verify")


def test_readings_from_either_side_of_the_present_keep_their_order(benchfeed, db, site):
    benchfeed("backfill")
    for score in (0.91, 0.92, 0.93):
        move_times(db, "-10 hours")
        site.submit(1, sol_score=score)
        benchfeed("backfill")
    move_times(db, "15 hours")
    site.submit(1, sol_score=0.94)
    (line,) = benchfeed("backfill").logs("clock.skew")
    assert timedelta(hours=14) < timedelta(milliseconds=line["ahead_ms"]) <= timedelta(hours=15)
    assert db.column("SELECT score FROM standings WHERE board_key = 'kernel/1' AND rank = 1 "
                     "ORDER BY valid_from")[1:] == [0.91, 0.92, 0.93, 0.94]


def test_a_running_daemon_goes_on(benchfeed, db, site):
    daemon = benchfeed.daemon("--sweep", "200ms", "--budget", "100000")
    daemon.wait_ticks(2)
    move_times(db, "1 day")
    daemon.wait_for_log("clock.skew")
    change_everything(site)
    # A reading that is under way would map the row with the definition that it has already fetched.
    wait_until(lambda: db.events("benchmark.changed"), "the new definition")
    row = site.submit(3)
    wait_until(lambda: shows_the_changes(db, site, row), "the changes")


def test_a_lease_and_a_pause_last_only_what_was_left_of_them(benchfeed, db, site):
    benchfeed("backfill")
    db.rows("UPDATE source SET lease_owner = 'a host that hangs', lease_until = now() + '1h', "
            "not_before = now() + '2h', lease_backend = (SELECT pid FROM pg_stat_activity "
            "WHERE backend_type = 'checkpointer')")
    move_times(db, "1 day")
    row = site.submit(1)
    daemon = benchfeed.start("daemon", "--interval", "50ms")
    daemon.wait_for_log("clock.skew")
    daemon.wait_for_log("lease.standby")
    (left,) = db.rows("SELECT lease_until - now() AS lease, not_before - now() AS pause FROM source")
    assert [round(span / timedelta(minutes=10)) for span in left.values()] == [6, 12] and not db.run_of(row)
    db.rows("UPDATE source SET lease_until = lease_until - interval '130 minutes', "
            "not_before = not_before - interval '130 minutes'")
    daemon.wait_for_log("cycle.done")
    assert db.run_of(row)


def test_status_and_a_dry_run_say_so_and_change_nothing(benchfeed, db, site):
    benchfeed("backfill")
    move_times(db, "1 day")
    assert "clock has gone back" in benchfeed("status", "--check", code=1).stdout
    assert benchfeed.status()["clock_skew_ms"] > 23 * 3600 * 1000
    site.rows[1][0]["is_disqualified"] = True
    dry = benchfeed("backfill", "--dry-run")
    assert dry.logs("clock.skew") and dry.cycle["retracted"] == 1
    assert benchfeed("backfill").logs("clock.skew")
    assert benchfeed("status", "--check", "--json").json["sources"][0]["clock_skew_ms"] is None
