"""Saying what history is missing, and getting it where the site allows."""
import pytest
from support.faults import cut_full_pages, mend

FILTER = "submitted_before_utc"


def incomplete(benchfeed):
    return {item["benchmark"]: item for item in benchfeed.status()["incomplete"]}


def test_a_backfill_gets_every_row_where_the_date_filter_works(benchfeed, db, site):
    site.date_filter = "honoured"
    site.fill(1, 47), site.fill(2, 96)
    tied = site.fill(3, 170)
    for row in tied[115:125]:
        row["submitted_at"] = tied[115]["submitted_at"]
    assert benchfeed("backfill").logs("coverage.gap") == []
    assert db.count("runs") == len(site.all_rows())
    assert incomplete(benchfeed) == {}
    assert benchfeed("backfill").cycle["new"] == 0


@pytest.mark.parametrize("mode", ["ignored", "rejected"])
def test_otherwise_it_probes_once_and_status_says_from_when_history_is_whole(benchfeed, db, site, mode):
    site.date_filter = mode
    rows = site.fill(1, 60)
    site.fill(2, 60)
    done = benchfeed("backfill")
    assert (len(site.asked(FILTER)), done.cycle["failed"], db.count("runs")) == (1, 0, 103)
    assert [line["benchmarks"] for line in done.logs("coverage.gap")] == [2]
    assert db.events("coverage.gap") == [] and benchfeed("backfill").logs("coverage.gap") == []
    missing = incomplete(benchfeed)
    assert set(missing) == {"001_rms_norm", "002_gated_mlp"}
    assert missing["001_rms_norm"]["whole_from"] == rows[10]["submitted_at"] + "Z"
    assert "whole from " + rows[10]["submitted_at"][:19] in benchfeed("status").stdout


def test_a_filter_that_stays_within_the_newest_rows_proves_nothing(benchfeed, site):
    site.fill(1, 60)
    site.edit_replies(FILTER, lambda data: data.update(submissions=data["submissions"][-1:], total=1))
    benchfeed("backfill")
    assert site.asked(FILTER) and set(incomplete(benchfeed)) == {"001_rms_norm"}


def test_a_gap_is_logged_recorded_and_closed_by_a_later_backfill(benchfeed, db, site):
    benchfeed("backfill")
    last_seen, rows = site.rows[1][-1], site.fill(1, 70)
    (line,) = benchfeed("backfill").logs("coverage.gap")
    assert (line["benchmark"], line["after_id"], line["before_id"]) == ("001_rms_norm", last_seen["id"], rows[20]["id"])
    assert benchfeed("backfill").logs("coverage.gap") == []
    assert len(db.events("coverage.gap")) == 1
    assert incomplete(benchfeed)["001_rms_norm"]["gaps"][0]["before_id"] == rows[20]["id"]
    site.date_filter = "honoured"
    assert benchfeed("backfill").cycle["new"] == 20
    assert incomplete(benchfeed) == {}


@pytest.mark.parametrize("lacks", [2, 8, 20])
def test_an_older_page_without_the_row_that_it_starts_from_leaves_the_rest_open(benchfeed, db, site, lacks):
    """As from a cache, or from a site that reads the time in another zone."""
    benchfeed("backfill")
    site.date_filter = "honoured"
    site.fill(1, 21 - lacks)
    past, highest = site.frozen(), site.rows[1][-1]
    rows = site.fill(1, 49 + lacks)
    site.intercept = lambda path, handler: FILTER in path and handler.answer(*past.reply(path))
    benchfeed("backfill")
    (gap,) = incomplete(benchfeed)["001_rms_norm"]["gaps"]
    assert (gap["after_id"], gap["before_id"]) == (highest["id"], rows[-50]["id"])
    mend(site)
    benchfeed("backfill")
    assert (incomplete(benchfeed), db.count("runs")) == ({}, len(site.all_rows()))


def test_a_filter_that_stops_working_within_a_pass_fails_nothing(benchfeed, db, site):
    for kernel_id in site.kernels:
        site.fill(kernel_id, 120)
    working = site.frozen()
    working.date_filter = "honoured"
    site.intercept = lambda path, handler: site.asked(FILTER) == [path] and handler.answer(*working.reply(path))
    done = benchfeed("backfill")
    assert (done.cycle["failed"], done.logs("schema.drift"), db.count("runs")) == (0, [], 3 * 50 + 49)
    assert len(incomplete(benchfeed)) == 3
    benchfeed("replay")


def test_the_daemon_closes_a_gap_but_leaves_older_history_to_a_backfill(benchfeed, db, site):
    site.date_filter = "honoured"
    site.fill(1, 57)
    daemon = benchfeed.daemon()
    assert site.asked(FILTER) == []
    with site.lock:
        rows = site.fill(1, 120)
    daemon.wait_ticks(2)
    assert all(db.run_of(row) for row in (rows[0], rows[60], rows[-1]))
    assert incomplete(benchfeed)["001_rms_norm"]["gaps"] == []


def test_rows_that_a_filter_left_out_count_as_missing(benchfeed, db, site):
    rows = site.fill(1, 10)
    benchfeed("backfill", "--since", rows[5]["finished_at"][:19])
    assert incomplete(benchfeed)["001_rms_norm"]["whole_from"] == rows[5]["submitted_at"] + "Z"


@pytest.mark.parametrize("rows", [49, 20])
def test_a_short_older_page_proves_nothing_below_its_lowest_row(benchfeed, db, site, rows):
    site.date_filter = "honoured"
    site.fill(1, 170)
    cut_full_pages(site, FILTER, rows)
    benchfeed("backfill")
    assert (incomplete(benchfeed), db.count("runs")) == ({}, len(site.all_rows()))


def test_the_start_of_a_list_is_confirmed_once(benchfeed, site):
    site.date_filter = "honoured"
    site.fill(1, 70)
    for requests in (2, 3, 4):
        benchfeed("backfill")
        assert len(site.asked(FILTER)) == requests


@pytest.mark.parametrize("rows", [47, 96, 120])
@pytest.mark.parametrize("period", [("--since", "2026-01-01"), ("--until", "2100-01-01")])
def test_a_period_that_leaves_no_row_out_leaves_no_gap(benchfeed, db, site, rows, period):
    site.date_filter = "honoured"
    site.fill(1, rows)
    benchfeed("backfill", *period)
    assert (incomplete(benchfeed), db.count("runs")) == ({}, len(site.all_rows()))


@pytest.mark.parametrize("rows", [49, 20])
def test_a_full_page_that_reaches_below_the_first_reading_shows_that_it_was_cut(benchfeed, db, site, rows):
    listed = site.fill(1, 70)[-50:]
    cut_full_pages(site, "/submissions", rows)
    benchfeed("backfill"), benchfeed("backfill")
    mend(site)
    assert "is incomplete" in benchfeed("backfill").stdout
    assert db.column("SELECT ARRAY[after_id, before_id] FROM gaps") == [[None, listed[0]["id"]]]
    benchfeed("replay")
    assert db.column("SELECT ARRAY[after_id, before_id] FROM gaps") == [[None, listed[0]["id"]]]


@pytest.mark.parametrize("mode", ["honoured", "ignored"])
def test_since_goes_by_when_the_lowest_row_finished(benchfeed, db, site, mode):
    site.date_filter = mode
    site.fill(1, 120)
    queued = site.fill(1, 70, finished_at="2026-09-02T01:00:00")
    site.requests.clear()
    done = benchfeed("backfill", "--since", "2026-09-02", "--json").json
    assert len(site.asked(FILTER)) == 1
    assert (db.count("runs"), done["short_of_since"]) == ((len(queued), 0) if mode == "honoured" else (50, 1))
