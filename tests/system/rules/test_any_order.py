"""The same dated readings give the same archive, in whatever order and however often they arrive."""
import itertools
import json
import os
import random
from datetime import datetime, timedelta, timezone

import pytest
from support.changes import something_happens
from support.flashinfer_site import FlashinferSite

KERNEL, SUBMISSIONS, BOARD = "/kernels/1", "/submissions?kernel_id=1&limit=50", "/leaderboard/kernel/1/B200"
VIEWS = ["runs", "participants", "standings", "gaps", "boards", "benchmark", "suite"]
SEEDS = range(int(os.environ.get("BENCHFEED_SEEDS", 5)))


def day(number):
    return datetime(2026, 10, 1, tzinfo=timezone.utc) + timedelta(days=number - 1)


def archive(db, views=VIEWS):
    return {view: db.contents(view) for view in views}


@pytest.fixture
def read(site, tmp_path):
    """Saves the site's replies. A reading is the arguments that import them."""
    numbers = itertools.count()

    def save(date, *paths):
        files = [tmp_path / f"saved-{next(numbers)}" for _ in paths]
        for file, path in zip(files, paths):
            file.write_bytes(site.reply("/api" + path)[1])
        return [*files, "--fetched-at", day(date).isoformat()]
    return save


def take(benchfeed, db, readings, *source):
    for reading in readings:
        benchfeed("import", *reading, "--database", db.url)
    benchfeed("replay", *source, "--database", db.url)
    settled = archive(db, VIEWS + ["events", "manifests"])
    benchfeed("replay", *source, "--database", db.url)
    assert archive(db, settled) == settled
    benchfeed("verify", "--database", db.url)
    return archive(db)


def parts(db, run):
    spec = db.spec(run["digest"])
    return run["comparison_key"], spec["workloadDigest"], spec["implementationDigest"]


def change_workloads(site):
    site.kernels[1]["workloads"].pop()


def change_operation(site):
    site.kernels[1]["axes"]["hidden_size"]["value"] += 64


# ---- A measurement keeps what it was made with ----

@pytest.mark.parametrize("change", [change_workloads, change_operation])
def test_a_new_score_stays_with_its_measurement(benchfeed, db, site, change):
    rescored, measured_again, untouched = site.rows[1]
    benchfeed("backfill")
    before = db.run_of(rescored)
    change(site)
    later = site.submit(1)
    benchfeed("backfill")
    measured_again["latency_ms"] = 0.125
    for score in (0.25, 0.75):
        rescored["sol_score"] = score
        benchfeed("backfill")
        assert (db.run_of(rescored)["score"], parts(db, db.run_of(rescored))) == (score, parts(db, before))
    keys = [db.run_of(row)["comparison_key"] for row in (untouched, measured_again, later)]
    assert before["comparison_key"] == keys[0] != keys[1] == keys[2]
    settled = archive(db, VIEWS + ["events"])
    benchfeed("replay")
    assert archive(db, settled) == settled
    benchfeed("verify")


@pytest.mark.parametrize("field, objection", [("is_disqualified", True), ("is_correct", False)])
def test_a_row_that_is_accepted_late_stays_with_its_measurement(benchfeed, db, site, field, objection):
    untouched, *objected = site.rows[1]
    for row in objected:
        row[field] = objection
    benchfeed("backfill")
    change_operation(site)
    benchfeed("backfill")
    for row in objected:
        row[field] = not objection
    benchfeed("backfill")
    assert db.column("SELECT DISTINCT comparison_key FROM runs WHERE benchmark_key = 'kernel/1'") == [
        db.run_of(untouched)["comparison_key"]]
    assert [db.run_of(row)["state"] for row in objected] == ["live", "live"]
    benchfeed("verify")


def test_a_new_score_has_the_digest_that_it_would_have_had_without_the_change(benchfeed, db, other_db, site):
    row = site.rows[1][0]
    benchfeed("backfill")
    row["sol_score"] = 0.25
    benchfeed("backfill", "--database", other_db.url)
    change_operation(site)
    benchfeed("backfill")
    assert db.run_of(row)["digest"] == other_db.run_of(row)["digest"]


def dataset_history(tmp_path):
    """Three commits: new code and a new definition under unchanged traces, and then a corrected figure."""
    dataset, readings = FlashinferSite(definitions=1), []

    def commit():
        dataset.commit()
        folder = dataset.check_out(tmp_path / dataset.revision)
        readings.append([folder, "--revision", dataset.revision, "--fetched-at", day(len(readings) + 1).isoformat()])
    commit()
    dataset.files[dataset.solution_path("norm_h128", "baseline")]["sources"][0]["content"] = "new"
    dataset.files[dataset.definition_path("norm_h128")]["axes"]["hidden_size"]["value"] = 256
    dataset.add_trace("norm_h128", "baseline")
    commit()
    dataset.files[dataset.traces_path("norm_h128", "baseline")][0]["evaluation"]["performance"]["speedup_factor"] = 3
    dataset.add_trace("norm_h128", "model-a")
    commit()
    return readings


def test_a_corrected_trace_keeps_its_code_and_definition(benchfeed, db, tmp_path):
    for reading in dataset_history(tmp_path):
        benchfeed("import", *reading)
    (old,) = db.rows("SELECT * FROM runs WHERE state = 'superseded'")
    (new,) = db.rows("SELECT * FROM runs WHERE state = 'live' AND external_id = %s", old["external_id"])
    assert new["metrics"]["speedup_factor"] == 3 and parts(db, new) == parts(db, old)
    benchfeed("verify")


# ---- Any order ----

@pytest.mark.parametrize("order", [(2, 1, 0), (1, 2, 0), (2, 0, 1), (0, 2, 1)])
def test_checkouts_in_any_order(benchfeed, db, other_db, tmp_path, order):
    readings, source = dataset_history(tmp_path), ("--source", "flashinfer-bench")
    assert take(benchfeed, db, [readings[i] for i in order], *source) == take(benchfeed, other_db, readings, *source)


def test_the_newer_definition_first(benchfeed, db, other_db, site, read):
    old_definition, old_rows = read(1, KERNEL), read(2, SUBMISSIONS)
    change_workloads(site)
    new_definition = read(3, KERNEL)
    for reading in (new_definition, old_rows):
        benchfeed("import", *reading)
    misplaced, cursor = db.column("SELECT digest FROM runs"), db.value("SELECT max(id) FROM events")
    in_order = take(benchfeed, other_db, [old_definition, old_rows, new_definition])
    assert take(benchfeed, db, [old_definition]) == in_order

    events = [event["detail"] for event in db.events("run.superseded")]
    assert sorted(detail["previous_run"] for detail in events if detail["replaced"]) == sorted(misplaced)
    assert benchfeed("events").stdout.count("was moved to the definition") == 3
    assert len(benchfeed("export", "runs").json_lines) == 3
    followed = {run["digest"]: run["state"] for run in benchfeed("export", "runs", "--after", cursor).json_lines}
    assert [followed[digest] for digest in misplaced] == ["superseded"] * 3


def test_a_definition_that_changed_nothing_matters_once_an_older_one_comes(benchfeed, db, other_db, site, read):
    first, again = read(1, KERNEL), read(5, KERNEL, SUBMISSIONS)
    change_workloads(site)
    between = read(3, KERNEL)
    assert take(benchfeed, db, [first, again, between]) == take(benchfeed, other_db, [first, between, again])


@pytest.mark.parametrize("rows_follow", [True, False])
@pytest.mark.parametrize("order", ["01234", "34201"])
def test_rows_under_another_of_the_kernels_names(benchfeed, db, other_db, site, read, order, rows_follow):
    """They need no replay. The second list was saved after the renaming, and before the new definition."""
    scrolls_out = site.rows[1][0]
    readings = [read(1, KERNEL), read(1, SUBMISSIONS)]
    site.rows[1].remove(scrolls_out)
    site.kernels[1]["name"] = "001_renamed"
    for row in site.rows[1] if rows_follow else []:
        row["kernel_name"] = "001_renamed"
    withdrawn = site.submit(1)
    readings.append(read(2, SUBMISSIONS))
    site.rows[1].remove(withdrawn)
    readings += [read(3, KERNEL), read(3, SUBMISSIONS)]
    for number in order:
        benchfeed("import", *readings[int(number)], code=None)
    assert db.run_of(scrolls_out) and db.run_of(withdrawn)
    assert take(benchfeed, db, []) == take(benchfeed, other_db, readings)
    assert db.count("runs") == 4 and not db.count("rejects WHERE resolved_at IS NULL")


def test_a_definition_imported_between_two_polls_moves_no_polled_run(benchfeed, db, site, read):
    benchfeed("backfill")
    # The next row must finish after this, and a run's time is cut to whole milliseconds.
    between = db.value("SELECT now() - interval '1 ms'").isoformat()
    site.submit(1)
    benchfeed("backfill")
    before = archive(db, ["runs", "benchmark"])
    change_workloads(site)
    take(benchfeed, db, [read(1, KERNEL)[:-1] + [between]])
    assert archive(db, before) == before


def test_an_old_import_outlasts_the_next_poll(benchfeed, db, site, read):
    benchfeed("import", *read(1, KERNEL, SUBMISSIONS))
    benchfeed("backfill", "--keep-replies", "1d")
    assert db.count("reply WHERE origin = 'import'") == 2


def test_readings_with_one_date(benchfeed, db, other_db, site, read):
    rescored, disqualified, renamed = site.rows[1]
    readings = [read(1, KERNEL), read(1, SUBMISSIONS)]
    rescored["sol_score"], disqualified["is_disqualified"] = 0.25, True
    site.rename(renamed["user_id"], "Renamed")
    change_workloads(site)
    readings += [read(1, KERNEL), read(1, SUBMISSIONS)]
    assert take(benchfeed, db, readings) == take(benchfeed, other_db, readings[::-1])
    assert db.run_of(disqualified)["state"] == "retracted"


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffled_and_repeated_readings(benchfeed, db, other_db, site, read, seed):
    pick, workloads, readings = random.Random(seed), json.dumps(site.kernels[1]["workloads"]), []
    for date in range(1, 8):
        readings += [read(date, path) for path in (KERNEL, SUBMISSIONS, BOARD) if date == 1 or pick.random() < 0.8]
        for _ in range(4):
            something_happens(site, pick, workloads)
    shuffled = readings + pick.sample(readings, 5)
    pick.shuffle(shuffled)
    in_order, any_order = take(benchfeed, db, readings), take(benchfeed, other_db, shuffled)
    assert len(in_order["runs"]) > 3 and in_order["standings"]
    for view in VIEWS:
        assert any_order[view] == in_order[view], view


@pytest.mark.parametrize("seed", SEEDS)
def test_imports_before_or_after_a_poll(benchfeed, db, other_db, site, read, seed):
    pick, workloads, readings = random.Random(seed), json.dumps(site.kernels[1]["workloads"]), []
    for date in range(1, 5):
        readings += [read(date, path) for path in (KERNEL, SUBMISSIONS, BOARD)]
        for _ in range(4):
            something_happens(site, pick, workloads)
    found = []
    for database, before_the_poll in ((db, len(readings)), (other_db, pick.randrange(4))):
        for reading in readings[:before_the_poll]:
            benchfeed("import", *reading, "--database", database.url)
        benchfeed("backfill", "--database", database.url)
        take(benchfeed, database, readings[before_the_poll:])
        imported = database.rows("SELECT digest, first_seen_at FROM runs WHERE first_seen_at < %s ORDER BY 1", day(9))
        found.append((database.snapshot(), archive(database, ["participants", "gaps"]), imported))
        pick.shuffle(readings)
    assert found[0] == found[1]


# ---- run.new ----

def test_a_new_run_says_when_it_was_observed_and_whether_that_is_history(benchfeed, db, site):
    now = datetime.now(timezone.utc).replace(microsecond=0)
    moments = [now - timedelta(hours=hours) for hours in (25, 23)]
    rows = [site.submit(1, finished_at=moment.isoformat()) for moment in moments]
    benchfeed("backfill")
    details = {event["subject"]: event["detail"] for event in db.events("run.new")}
    told = [details[f"submission/{row['id']}"] for row in rows]
    assert [datetime.fromisoformat(detail["observed_at"]) for detail in told] == moments
    assert [detail["historic"] for detail in told] == [True, False]
