"""What happened last night: passes, failures and outages, and what `status --check` makes of them."""
from support.faults import mend
from support.program import wait_until


def looked_back(benchfeed, since="12h"):
    (source,) = benchfeed("status", "--since", since, "--json").json["sources"]
    return source


def outages(benchfeed, kind):
    return [outage for outage in looked_back(benchfeed)["outages"] if outage["kind"] == kind]


def turn_back(db, interval):
    by = f"interval '{interval}'"
    db.rows(f"""UPDATE pass SET started_at = started_at - {by}, ended_at = ended_at - {by},
                                overdue_at = overdue_at - {by};
                UPDATE source SET last_success_at = last_success_at - {by}""")


def test_each_pass_is_kept_as_it_was_logged(benchfeed, db, site):
    logged = [benchfeed("backfill").cycle]
    site.submit(1)
    site.intercept = lambda path, handler: "kernel_id=3" in path and handler.answer(404, b"")
    logged += [benchfeed("backfill", code=1).cycle, benchfeed("replay").cycle]
    benchfeed("backfill", "--dry-run", code=1)
    kept = db.rows("SELECT * FROM passes ORDER BY cycle")
    keys = ("source", "cycle", "requests", "new", "failed")
    assert [[row[key] for key in keys] for row in kept] == [[line[key] for key in keys] for line in logged]
    assert [(row["kind"], row["new"]) for row in kept] == [("backfill", 9), ("backfill", 1), ("replay", 0)]
    assert kept[0]["error"] is None and "404" in kept[1]["error"]
    assert 0 < kept[0]["duration_ms"] <= logged[0]["duration_ms"] + 1

    source = looked_back(benchfeed)
    assert [each["cycle"] for each in source["passes"]] == [1, 2, 3] and not source["outages"]
    assert [(each["passes"], each["error"]) for each in source["failures"]] == [(1, kept[1]["error"])]
    text = benchfeed("status", "--since", "12h").stdout
    assert "3, 1 with a failure" in text and "10 new runs" in text
    assert "passes" not in benchfeed.status()
    turn_back(db, "13 hours")
    assert looked_back(benchfeed)["passes"] == []
    assert "--since" in benchfeed("status", "--since", "last night", code=2).stderr


def test_a_database_outage_is_told_afterwards(benchfeed, db):
    daemon = benchfeed.daemon()
    with db.away():
        daemon.wait_for_log("db.lost", 2)
    (restored,) = daemon.wait_for_log("db.restored")
    daemon.wait_ticks(1)
    (outage,) = outages(benchfeed, "database")
    assert outage["duration_ms"] >= restored["after_ms"] > 0
    assert outage["error"] == daemon.logs("db.lost")[0]["error"]
    assert "the database was away" in benchfeed("status", "--since", "1h").stdout
    assert "database outage" in benchfeed("status").stdout


def test_passes_that_fail_in_a_row_are_one_outage(benchfeed, site):
    daemon = benchfeed.daemon("--retries", "0")
    site.intercept = lambda path, handler: handler.answer(502, b"")
    daemon.wait_ticks(2)
    (outage,) = outages(benchfeed, "source")
    assert outage["ended_at"] is None and "502" in outage["error"]
    mend(site)
    wait_until(lambda: outages(benchfeed, "source")[0]["ended_at"])
    assert [each["started_at"] for each in outages(benchfeed, "source")] == [outage["started_at"]]


def test_a_time_without_passes_is_an_outage(benchfeed, db):
    benchfeed.daemon(interval="1h").stop()
    assert not looked_back(benchfeed)["outages"]
    turn_back(db, "4 hours")
    assert [each["ended_at"] for each in outages(benchfeed, "not_polled")] == [None]
    benchfeed("backfill")
    turn_back(db, "6.5 hours")
    (outage,) = looked_back(benchfeed)["outages"]
    assert outage["ended_at"] and round(outage["duration_ms"] / 3_600_000) == 4


def test_old_passes_are_pruned(benchfeed, db):
    benchfeed("backfill")
    turn_back(db, "91 days")
    benchfeed("backfill")
    benchfeed("backfill")
    assert db.column("SELECT cycle FROM passes ORDER BY 1") == [2, 3]
    db.rows("UPDATE source SET cycle = 10099")
    benchfeed.daemon(interval="1h")
    assert db.column("SELECT cycle FROM passes") == [10100]


def test_check_allows_for_what_feeds_the_database(benchfeed, db):
    benchfeed("backfill")
    turn_back(db, "7 hours")
    assert benchfeed("status", "--check", "--json").json["sources"][0]["fed_by"] == "timer"
    benchfeed("status", "--check", "--max-age", "6h", code=1)
    turn_back(db, "12 hours")
    benchfeed("status", "--check", code=1)

    benchfeed.daemon(interval="10m").stop()
    turn_back(db, "31 minutes")
    assert benchfeed("status", "--check", "--json", code=1).json["sources"][0]["fed_by"] == "daemon"
    benchfeed("backfill")
    turn_back(db, "7 hours")
    benchfeed("status", "--check")


def test_strict_fails_on_an_open_reject_and_on_a_gap(benchfeed, site):
    benchfeed("backfill")
    benchfeed("status", "--check", "--strict")
    row = site.submit(1, latency_ms=-1)
    benchfeed("backfill")
    benchfeed("status", "--check")
    benchfeed("status", "--check", "--strict", code=1)
    row["latency_ms"] = 0.5
    benchfeed("backfill")
    benchfeed("status", "--check", "--strict")
    site.fill(2, 60)
    benchfeed("backfill")
    assert benchfeed("status", "--strict", "--json", code=1).json["incomplete"]


def test_strict_fails_on_a_benchmark_that_was_never_read(benchfeed, site):
    site.intercept = lambda path, handler: "kernel_id=2" in path and handler.answer(404, b"")
    benchfeed.daemon(interval="1h")
    benchfeed("status", "--check")
    assert "Updates are failing" in benchfeed("status", "--strict", code=1).stdout
    mend(site)
    benchfeed("backfill")
    assert "nothing is known to be missing" in benchfeed("status", "--strict").stdout
