"""A board says what the archive knows to be out of date or missing about it, and about it alone."""
import pytest
from support.faults import mend
from support.pages import ADA, BO, fetch, serve
from support.sol_site import WINDOW


def doubt(benchfeed, name="rms"):
    return benchfeed("board", name, "--json").json["doubt"]


def test_a_healthy_archive_has_no_doubt(benchfeed, rows):
    assert doubt(benchfeed) == {}
    assert 'class="warning"' not in fetch(serve(benchfeed) + "/boards/rms").body


def test_failing_readings_are_shown_until_one_succeeds(benchfeed, site, rows):
    site.intercept = lambda path, handler: "/leaderboard/kernel/1/" in path and handler.answer(200, b"<html>")
    benchfeed("backfill", code=1)
    assert (list(doubt(benchfeed)), doubt(benchfeed, "gated")) == (["failing"], {})
    assert "Readings of this benchmark are failing" in fetch(serve(benchfeed) + "/boards/rms").text
    mend(site)
    benchfeed("backfill")
    assert doubt(benchfeed) == {}


@pytest.mark.parametrize("ageing", [
    "UPDATE source SET last_success_at = '2020-01-02Z'",
    "UPDATE board_span SET first_read_at = '2020-01-01Z', last_read_at = '2020-01-02Z'"])
def test_a_source_or_a_board_that_is_no_longer_read_is_stale(benchfeed, db, rows, ageing):
    db.rows(ageing)
    assert "This may be out of date: it was last read on 2020-01-02 00:00 UTC." in benchfeed("board", "rms").stdout


def test_a_late_install_has_an_incomplete_history(benchfeed, site):
    site.fill(1, 60)
    benchfeed("backfill")
    assert "runs may be missing before 2026-09-01 00:20 UTC." in benchfeed("board", "rms").stdout
    assert doubt(benchfeed, "gated") == {}


def test_a_board_that_came_back_empty_is_in_doubt(benchfeed, site):
    for user in range(12):
        site.submit(1, user_id=user + 1)
    benchfeed("backfill")
    site.edit_replies("/leaderboard/kernel/1/", lambda board: board["rankings"].clear())
    benchfeed("backfill", code=None)
    assert "The board is in doubt until a second reading" in benchfeed("board", "rms").stdout


def check_wording(benchfeed, kind, sentence, summary):
    assert kind in doubt(benchfeed) and doubt(benchfeed, "gated") == {}
    assert sentence in benchfeed("board", "rms").stdout and summary in fetch(serve(benchfeed) + "/").text


def lose_the_kernel(site):
    del site.kernels[1]


def lose_most_rows(site):
    del site.rows[1][2:]


def disqualify_a_run_that_has_scrolled_out(site):
    site.rows[1][0]["is_disqualified"] = True


@pytest.mark.parametrize("later_rows, change, kind, sentence, summary", [
    (0, lose_the_kernel, "unindexed", "The source may have removed this benchmark: its index has lacked it since 20",
     "the source may have removed 1 benchmark"),
    (9, lose_most_rows, "vanished", "Some results vanished from the source and still count here (8 runs).",
     "results have vanished from 1 benchmark"),
    (WINDOW, disqualify_a_run_that_has_scrolled_out, "contradicted",
     "The board does not bear out all that is ranked here (1 run).", "the board contradicts runs of 1 benchmark")],
    ids=["unindexed", "vanished", "contradicted"])
def test_each_doubt_is_worded_on_the_board_and_on_the_overview(
        benchfeed, site, later_rows, change, kind, sentence, summary):
    site.rows[1].clear()
    site.submit(1, **ADA, sol_score=0.9)
    benchfeed("backfill")
    for number in range(later_rows):
        site.submit(1, **BO, sol_score=0.5)
        if number in (later_rows // 2, later_rows - 1):
            benchfeed("backfill")
    change(site)
    benchfeed("backfill", code=None)
    check_wording(benchfeed, kind, sentence, summary)


def test_a_row_that_was_left_out_is_said_to_be_missing(benchfeed, site, rows):
    site.submit(1, submitted_at="2026-10-02T00:00:00", finished_at="2026-10-02T00:00:20")
    benchfeed("backfill", "--until", "2026-10-01")
    check_wording(benchfeed, "missing_rows", "Some results were listed and are not stored (1 row).",
                  "listed results are not stored for 1 benchmark")
