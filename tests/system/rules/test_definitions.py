"""A run belongs to the definition that was in force when it finished, however it came to be known."""
import itertools
import os
from datetime import datetime, timedelta, timezone

import pytest
from support import faults
from support.database import Database
from support.faults import inject, mend
from support.loopback import encode
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import CY, GpuModeSite
from support.program import wait_until
from support.snapshots import records, views


@pytest.fixture
def on(benchfeed):
    return lambda database, *arguments, **options: benchfeed(*arguments, "--database", database.url, **options)


@pytest.fixture
def merge(on, tmp_path):
    def into(target, source):
        on(source, "snapshot", path := tmp_path / f"{source.name}-{target.name}")
        on(target, "import", path)
        return path
    return into


def cases_of(db, row):
    return len(db.spec(db.spec(db.run_of(row)["digest"])["workloadDigest"])["cases"])


def change_definition(site):
    site.kernels[1]["workloads"].pop()
    site.kernels[1]["inputs"]["weight"]["dtype"] = "float16"


def is_definition(path):
    return path.endswith("/kernels/1")


@pytest.mark.parametrize("how", ["503", "old copy"])
def test_a_row_waits_for_its_definition_also_in_a_snapshot(on, merge, server, db, other_db, site, how):
    on(db, "backfill")
    old = site.reply("/api/kernels/1")
    change_definition(site)
    site.kernels[1]["name"] = "001_renamed"
    row = site.submit(1)
    for each in site.rows[1]:
        each["kernel_name"] = "001_renamed"
    on(other_db, "backfill")
    inject(site, faults.status(503) if how == "503" else lambda handler, _: handler.answer(*old, {"Age": 600}),
           is_definition)
    assert on(db, "backfill", "--retries", 0, code=None).cycle["skipped_as"] == "no_definition:1"
    assert db.run_of(row) is None
    assert db.rows("SELECT external_id, reason FROM gaps") == [
        {"external_id": f"submission/{row['id']}", "reason": "no_definition"}]

    mend(site)
    site.fill(1, 50)
    with Database(server) as restored:
        assert sum("waiting" in line for line in records(merge(restored, db))) == 1
        assert restored.contents("gaps") == db.contents("gaps")
        right = other_db.run_of(row)["digest"]
        merge(other_db, db)
        for archive in (db, restored):
            on(archive, "backfill")
            assert archive.run_of(row)["digest"] == other_db.run_of(row)["digest"] == right
            assert not archive.count("gaps WHERE reason = 'no_definition'")
        on(restored, "verify")


def test_a_row_that_comes_just_after_the_definition_was_read_is_stored_in_the_same_pass(benchfeed, db, site):
    rows = []

    def intercept(path, _):
        if "kernel_id=1&" in path and not rows:
            change_definition(site)
            rows.append(site.submit(1))
    site.intercept = intercept
    cycle = benchfeed("backfill").cycle
    assert (cycle["new"], cycle["skipped"], cases_of(db, rows[0]), cases_of(db, site.rows[1][0])) == (10, 0, 3, 4)


def test_a_waiting_row_of_a_kernel_that_is_gone_takes_the_last_definition(benchfeed, db, site):
    benchfeed("backfill")
    row = site.submit(1)
    inject(site, faults.status(404), is_definition)
    benchfeed("backfill", code=1)
    del site.kernels[1]
    for _ in range(2):
        benchfeed("backfill")
    assert cases_of(db, row) == 4


def test_a_row_that_is_disqualified_while_it_waits_is_reported_as_retracted(on, db, site):
    on(db, "backfill")
    row = site.submit(1)
    inject(site, faults.status(503), is_definition)
    on(db, "backfill", "--retries", 0, code=1)
    row["is_disqualified"] = True
    on(db, "backfill", "--retries", 0, code=1)
    mend(site)
    on(db, "backfill")
    assert [event["kind"] for event in db.events() if event["subject"] == f"submission/{row['id']}"] == [
        "run.new", "run.retracted"]


def test_a_withheld_row_gets_the_definition_of_its_time(on, merge, db, other_db, site):
    on(db, "backfill")
    row = site.submit(1, submission_mode="private")
    on(db, "backfill")
    change_definition(site)
    row["submission_mode"] = "release"
    on(other_db, "backfill")
    assert cases_of(other_db, row) == 3
    merge(other_db, db)
    on(db, "backfill")
    assert cases_of(db, row) == 4 and other_db.run_of(row)["digest"] == db.run_of(row)["digest"]
    on(other_db, "verify")


def test_a_replay_leaves_a_reinstated_row_that_has_scrolled_out(benchfeed, db, site):
    site.date_filter = "honoured"
    row = site.rows[1][0]
    for change in (lambda: None, lambda: site.fill(1, 50), lambda: change_definition(site),
                   lambda: row.update(is_disqualified=True), lambda: row.update(is_disqualified=False)):
        change()
        benchfeed("backfill")
    before = views(db), db.count("events")
    benchfeed("replay")
    assert (views(db), db.count("events")) == before and cases_of(db, row) == 4


def test_a_new_score_and_a_new_name_merge_in_any_order(on, server, db, site, tmp_path):
    row, kernel = site.rows[1][0], site.kernels[1]

    def rename():
        kernel["name"] = "001_renamed"
        for each in site.rows[1]:
            each["kernel_name"] = kernel["name"]
    files = []
    for change in (lambda: None, lambda: row.update(sol_score=0.25), rename):
        change()
        on(db, "backfill")
        with Database(server) as partial:
            on(partial, "backfill")
            files.append(tmp_path / partial.name)
            on(partial, "snapshot", files[-1])
    for order in itertools.permutations(files):
        with Database(server) as merged:
            on(merged, "import", *order)
            assert merged.snapshot() == db.snapshot()


def test_a_file_from_1970_is_no_catalog(benchfeed, db, site, tmp_path):
    (file := tmp_path / "kernel.json").write_bytes(site.reply("/api/kernels/1")[1])
    os.utime(file, (86400 * 20, 86400 * 20))
    benchfeed("import", file)
    change_definition(site)
    benchfeed("backfill")
    assert [event["detail"]["changed"] for event in db.events("benchmark.changed")] == ["definition"]


# ---- An archive from a snapshot polls as its original does ----

def test_it_knows_former_names_and_the_definition_of_a_reinstated_row(on, merge, db, other_db, site):
    row = site.submit(1, is_disqualified=True)
    on(db, "backfill")
    change_definition(site)
    site.kernels[1]["name"] = "001_renamed"
    on(db, "backfill")
    merge(other_db, db)
    row["is_disqualified"] = False
    for archive in (db, other_db):
        assert on(archive, "backfill").cycle["rejected"] == 0
    assert other_db.snapshot() == db.snapshot() and cases_of(other_db, row) == 4


def test_it_withdraws_the_runs_of_a_deleted_user(on, merge, db, other_db):
    with GpuModeSite() as site:
        poll = ("backfill", "--source", "gpu-mode", "--base-url", site.url)
        on(db, *poll)
        merge(other_db, db)
        site.delete(user_id=CY)
        for archive in (db, other_db):
            on(archive, *poll)
    assert other_db.snapshot() == db.snapshot()
    assert other_db.column("SELECT state FROM runs WHERE participant_id = %s", CY) == ["retracted"]


def test_it_knows_the_first_commit_of_a_solution(on, merge, db, other_db):
    with FlashinferSite(definitions=1) as site:
        poll = ("backfill", "--source", "flashinfer-bench", "--base-url", site.url)
        on(db, *poll)
        merge(other_db, db)
        site.add_trace("norm_h128", "baseline", batch_size=8)
        site.commit()
        for archive in (db, other_db):
            assert on(archive, *poll).cycle["new"] == 1
    assert other_db.snapshot() == db.snapshot()


def test_the_poll_after_a_merge_reports_its_new_leader_once(on, merge, db, other_db, site):
    on(db, "backfill")
    site.submit(1, user_id=7, sol_score=0.99)
    on(other_db, "backfill")
    merge(db, other_db)
    news = "event WHERE kind = 'leader.changed' AND benchmark = 'kernel/1' AND participant_id = '7' AND found_in > 0"
    assert not db.events("leader.changed")
    for _ in range(2):
        on(db, "backfill")
        assert db.count(news) == 1


def test_rows_wait_for_a_definition_that_has_no_usable_name(benchfeed, db, site):
    """They are not taken for another kernel's, on older pages either, and are not asked for again."""
    site.date_filter = "honoured"
    site.fill(2, 60)
    nameless = encode({"data": {**site.kernels[2], "name": "x" * 201}})
    inject(site, faults.instead(nameless), lambda path: path.endswith("/kernels/2"))
    assert {line.get("item") for line in benchfeed("backfill").logs("row.rejected")} == {"kernel/2"}
    assert faults.waiting_ids(db) == faults.external_ids(site.rows[2])
    assert len(site.asked("kernel_id=2&")) <= 3
    mend(site)
    benchfeed("backfill")
    assert faults.live_ids(db) == faults.external_ids(site.all_rows()) and not faults.waiting_ids(db)


@pytest.mark.parametrize("ahead", [-3600, 3600])
def test_a_source_whose_clock_is_off_dates_its_rows_by_that(on, merge, db, other_db, site, ahead):
    def submit(**fields):
        then = datetime.now(timezone.utc).replace(tzinfo=None) + timedelta(seconds=ahead)
        return site.submit(1, submitted_at=then.isoformat(), finished_at=then.isoformat(), **fields)
    site.clock_ahead = ahead
    on(db, "backfill")
    before, withheld = submit(), submit(submission_mode="private")
    # A Date is cut to the second.
    submitted = db.value("SELECT now()")
    wait_until(lambda: db.value("SELECT now()") > submitted + timedelta(seconds=3))
    on(db, "backfill")
    change_definition(site)
    after, withheld["submission_mode"] = submit(), "release"
    on(db, "backfill")
    on(db, "replay")
    merge(other_db, db)
    for archive in (db, other_db):
        assert [cases_of(archive, row) for row in (before, withheld, after)] == [4, 4, 3]
