"""A list is believed as far as it proves, and what it leaves open is reported."""
import json

import pytest
from support.clock import move_times
from support.database import execute
from support.faults import retracted
from support.loopback import encode
from support.program import ROOT, wait_until

WHOLE = "nothing is known to be missing"
KERNEL = "001_rms_norm"


def name(row):
    return f"submission/{row['id']}"


def gaps(db):
    return db.column("SELECT ARRAY[after_id, before_id] FROM gaps ORDER BY before_id")


def cut_list(site, rows):
    site.edit_replies("submissions?kernel_id=1", lambda data: data.update(submissions=data["submissions"][:rows],
                                                                          total=rows))


def save_list(site, folder):
    file = folder / "submissions.json"
    file.write_bytes(encode({"data": site.data("/api/submissions?kernel_id=1&limit=50")}))
    return file


@pytest.mark.parametrize("open_row, reason", [({"status": "RUNNING"}, "in_flight"), ({"is_correct": None}, "unjudged")])
def test_a_row_that_scrolls_out_without_a_verdict_is_missing_until_one_comes(benchfeed, db, site, open_row, reason):
    row = site.submit(1, **open_row)
    site.submit(1, type="collection")
    assert benchfeed("backfill", "--json").json["unresolved"] == 0
    assert WHOLE in benchfeed("status").stdout
    site.fill(1, 30), benchfeed("backfill")
    newer = site.fill(1, 30)
    row.update(status="COMPLETED", is_correct=True)
    assert "Missing: the result of 1 row" in benchfeed("backfill").stdout
    assert [(item["external_id"], item["reason"]) for item in benchfeed.status()["unresolved"]] == [(name(row), reason)]
    assert gaps(db) == [[row["id"] - 1, row["id"] + 1]]
    text = benchfeed("status").stdout
    assert name(row) in text and WHOLE not in text

    for late in newer[:20]:
        late["submission_mode"] = "private"
    benchfeed("backfill")
    assert db.run_of(row)["state"] == "live"
    assert (benchfeed.status()["unresolved"], gaps(db)) == ([], [])


def test_a_row_in_flight_that_is_deleted_is_not_missing(benchfeed, db, site):
    row = site.submit(1, status="QUEUED")
    benchfeed("backfill")
    site.rows[1].remove(row)
    benchfeed("backfill"), benchfeed("backfill")
    assert WHOLE in benchfeed("status").stdout


@pytest.mark.parametrize("rows", [49, 30, 1])
def test_a_short_page_from_a_kernel_that_has_filled_one_proves_nothing_below_it(benchfeed, db, site, rows):
    site.fill(1, 40), benchfeed("backfill")
    site.fill(1, 70), benchfeed("backfill")
    before = gaps(db)
    assert len(before) == 1
    cut_list(site, rows)
    for _ in range(3):
        assert "is incomplete" in benchfeed("backfill").stdout
        assert (gaps(db), retracted(db)) == (before, [])
    benchfeed("replay")
    assert (gaps(db), retracted(db)) == (before, [])


def test_a_short_page_still_withdraws_above_its_lowest_row(benchfeed, db, site):
    rows = site.fill(1, 47)
    benchfeed("backfill")
    site.rows[1].remove(rows[20])
    benchfeed("backfill"), benchfeed("backfill")
    assert retracted(db) == [name(rows[20])]


def test_an_imported_full_page_is_evidence_too(benchfeed, db, site, tmp_path):
    benchfeed("backfill")
    site.fill(1, 60)
    benchfeed("import", save_list(site, tmp_path))
    cut_list(site, 45)
    benchfeed("backfill"), benchfeed("backfill")
    assert retracted(db) == [] and len(gaps(db)) == 1


@pytest.mark.empty_database
def test_a_page_that_was_full_under_the_release_is_evidence_too(benchfeed, db, site):
    release = ROOT / "tests/fixtures/upgrade/366e2fb"
    execute(db.url, (release / "dump.sql").read_text(encoding="utf-8"))
    saved = json.loads((release / "sites.json").read_text(encoding="utf-8"))
    site.kernels.clear(), site.rows.clear()
    site.load(saved)
    benchfeed("migrate")
    before = gaps(db), retracted(db)
    busy = max(site.rows, key=lambda kernel: len(site.rows[kernel]))
    assert before[0] and len(site.rows[busy]) >= 50
    site.edit_replies(f"submissions?kernel_id={busy}", lambda data: data.update(submissions=data["submissions"][:49],
                                                                                total=49))
    benchfeed("backfill"), benchfeed("backfill")
    assert (gaps(db), retracted(db)) == before


@pytest.mark.parametrize("older, newer", [(0, 0), (10, 0), (40, 0), (40, 10), (0, 17)])
def test_deleting_a_busy_user_leaves_no_false_gap(benchfeed, db, site, older, newer):
    site.fill(1, older), benchfeed("backfill")
    site.fill(1, 30, user_id=7), site.fill(1, newer), benchfeed("backfill")
    site.rows[1] = [row for row in site.rows[1] if row["user_id"] != 7]
    for _ in range(4):
        site.fill(1, 25)
        assert benchfeed("backfill", code=None).logs("coverage.gap") == []
    assert (gaps(db), db.events("coverage.gap")) == ([], [])


@pytest.mark.parametrize("option, when", [("--since", "2026-10-01"), ("--until", "2026-08-01")])
def test_rows_that_a_filter_leaves_out_are_reported_until_they_are_stored(benchfeed, db, site, option, when):
    assert benchfeed("backfill", option, when, "--dry-run", "--json").json["left_out"] == 9
    assert "left out 9 rows" in benchfeed("backfill", option, when).stdout
    text = benchfeed("status").stdout
    assert "3 rows left out" in text and WHOLE not in text
    assert [item["rows"] for item in benchfeed.status()["left_out"]] == [3, 3, 3] and len(gaps(db)) == 3
    benchfeed("backfill", "--benchmark", KERNEL)
    assert len(benchfeed.status()["left_out"]) == 2
    benchfeed("backfill")
    assert "left out" not in benchfeed("backfill", option, when).stdout
    assert WHOLE in benchfeed("status").stdout


@pytest.mark.parametrize("command", ["replay", "backfill"])
def test_an_imported_row_is_judged_by_the_lists_that_were_read_before(benchfeed, db, site, tmp_path, command):
    file, gone = save_list(site, tmp_path), site.rows[1].pop(1)
    benchfeed("backfill"), benchfeed("backfill")
    benchfeed("import", file, "--fetched-at", "2026-09-02")
    assert retracted(db) == []
    benchfeed(command)
    assert retracted(db) == [name(gone)]


def test_the_debug_log_names_each_stored_run_and_skipped_row(benchfeed, db, site):
    skipped = {name(site.submit(1, status="RUNNING")): "in_flight", name(site.submit(1, is_correct=False)): "incorrect"}
    done = benchfeed("backfill", "--log-level", "debug")
    assert {line["external_id"]: line["reason"] for line in done.logs("row.skipped")} == skipped
    assert sorted(line["external_id"] for line in done.logs("run.stored")) == db.column(
        "SELECT external_id FROM runs ORDER BY 1")
    site.submit(1)
    assert len(benchfeed("backfill", "--log-level", "debug").logs("run.stored")) == 1


def test_a_daemon_keeps_its_gap_and_runs_through_short_pages_and_reports_a_lost_row(benchfeed, db, site):
    row = site.submit(1, status="RUNNING")
    daemon = benchfeed.daemon("--sweep", "100ms")
    site.fill(1, 70)
    daemon.wait_for_log("coverage.gap")
    before = gaps(db)
    assert len(before) == 2 and db.column("SELECT external_id FROM gaps WHERE reason = 'in_flight'") == [name(row)]
    cut_list(site, 49)
    site.requests.clear()
    wait_until(lambda: len(site.asked("submissions?kernel_id=1")) > 3)
    daemon.stop()
    assert (gaps(db), retracted(db)) == (before, [])


def test_a_cached_full_page_takes_back_what_later_short_ones_were_believed_for(benchfeed, db, site):
    site.fill(1, 70)
    full = site.reply("/api/submissions?kernel_id=1&limit=50")
    cut_list(site, 49)
    benchfeed("backfill")
    assert gaps(db) == []
    site.intercept = lambda path, handler: "submissions?kernel_id=1" in path and handler.answer(*full, {"Age": "600"})
    benchfeed("backfill")
    assert gaps(db) == [[None, site.public(1)[49]["id"]]]


@pytest.mark.parametrize("count, place", [(120, 40), (120, 5), (120, 0), (120, 21), (48, 0), (47, 0)])
def test_a_row_that_two_readings_of_an_older_page_lack_is_withdrawn(benchfeed, db, site, count, place):
    site.date_filter = "honoured"
    site.rows[1].clear()
    rows = site.fill(1, count + 3, user_id=7)
    rows[-1]["sol_score"] = 0.99  # so the board says nothing about the others
    benchfeed("backfill")
    site.rows[1].remove(rows[place])
    benchfeed("backfill")
    assert retracted(db) == []
    assert [item["external_id"] for item in benchfeed.status()["vanished"]] == [name(rows[place])]
    benchfeed("backfill"), benchfeed("replay")
    assert retracted(db) == [name(rows[place])] and WHOLE in benchfeed("status").stdout
    site.rows[1].append(rows[place])
    benchfeed("backfill")
    assert retracted(db) == []


def test_an_older_page_vouches_only_for_the_times_that_it_spans(benchfeed, db, site):
    site.date_filter = "honoured"
    rows = site.fill(1, 120, user_id=7)
    benchfeed("backfill")
    db.rows("UPDATE result SET listed_at = listed_at + interval '1 day' WHERE external_id = %s", name(rows[40]))
    rows[40]["submitted_at"] = rows[-1]["submitted_at"]
    benchfeed("backfill"), benchfeed("backfill")
    assert retracted(db) == []


@pytest.mark.parametrize("older", [False, True])
def test_a_page_that_has_lost_most_rows_is_believed_after_a_day(benchfeed, db, site, older):
    site.date_filter = "honoured"
    rows = site.fill(1, 20, user_id=7)
    site.fill(1, 50 if older else 1, user_id=7, sol_score=0.99)
    benchfeed("backfill")
    site.rows[1] = [row for row in site.rows[1] if row not in rows]
    for _ in range(2):
        assert benchfeed("backfill", code=1).logs("schema.drift") and retracted(db) == []
    move_times(db, "-1 day")
    benchfeed("backfill")
    events = db.events()
    benchfeed("backfill"), benchfeed("replay")
    assert retracted(db) == sorted(map(name, rows)) and db.events() == events
