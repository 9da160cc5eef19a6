"""What a pass counts does not depend on how its replies fall into commits, or on a connection lost around one."""
import itertools
import time

import pytest
from support import faults
from support.database_proxy import DatabaseProxy

COUNTS = ("new", "unchanged", "held", "retracted", "rejected", "skipped")


def counts(process):
    return {name: process.json[name] for name in COUNTS}


def fill_several_batches(site):
    """More kernels than are open at once, and more rows than one commit takes."""
    faults.grow(site, 130, rows=30)


def hold_rows_back(site):
    """For longer than a definition waits to share its commit."""
    def late(handler, body):
        time.sleep(0.7)
        handler.answer(200, body)
    faults.inject(site, late, lambda path: "/submissions" in path)


@pytest.mark.parametrize("part", [hold_rows_back, fill_several_batches])
def test_a_dry_run_counts_held_rows_that_come_after_their_definition(benchfeed, db, site, part):
    part(site)
    for kernel_id in site.kernels:
        site.submit(kernel_id, latency_ms=0.001)
    foretold = counts(benchfeed("backfill", "--dry-run", "--json"))
    assert foretold == counts(benchfeed("backfill", "--json"))
    assert foretold["held"] == db.count("runs WHERE state = 'held'") == len(site.kernels)


def is_commit_answer(data, from_database):
    return from_database and b"COMMIT\0" in data


def lose_every_other_answer():
    """The server has committed, and the client cannot know it."""
    answers = itertools.count()
    return lambda data, from_database: not is_commit_answer(data, from_database) or next(answers) % 2


def cut_after_each_answer():
    """The client knows that it has committed, and what it asks before its next transaction fails."""
    answered = False

    def lets_through(data, from_database):
        nonlocal answered
        cut, answered = answered and b"BEGIN" not in data, is_commit_answer(data, from_database)
        return not cut
    return lets_through


@pytest.fixture(params=[cut_after_each_answer, lose_every_other_answer])
def flaky_url(request, benchfeed, db):
    benchfeed("migrate")
    with DatabaseProxy(db) as proxy:
        proxy.lets_through = request.param()
        yield proxy.url


def test_runs_count_as_new_across_a_reconnect(benchfeed, db, site, flaky_url):
    fill_several_batches(site)
    done, rows = benchfeed("backfill", "--database", flaky_url), len(site.all_rows())
    assert done.logs("db.restored")
    assert db.count("runs") == len(db.events("run.new")) == rows
    assert (done.cycle["new"], done.cycle["unchanged"]) == (rows, 0)


def test_the_budget_is_charged_once_across_a_reconnect(benchfeed, db, site, flaky_url):
    """The rows are counted before they are listed, so only the sweep finds them."""
    fill_several_batches(site)
    for row in site.all_rows():
        row["submission_mode"] = "private"
    benchfeed.daemon(interval="1h").stop()
    for row in site.all_rows():
        row["submission_mode"] = "release"
    db.rows("UPDATE source SET swept_until = now() - interval '1 minute'")
    site.requests.clear()
    daemon = benchfeed.daemon("--database", flaky_url, "--sweep", "1s", "--budget", "10000", interval="1h").stop()
    assert daemon.logs("db.restored") and db.count("runs") == len(site.all_rows())
    swept = [path for path in site.requests if path != "/api/kernels"]
    assert benchfeed.status()["budget"]["used"] == len(swept)
    assert (daemon.cycle["new"], daemon.cycle["unchanged"]) == (len(site.all_rows()), 0)
