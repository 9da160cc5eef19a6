"""A board, the front page and `status` say the same of what is out of date or missing, and name the boards."""
import pytest
from support.clock import move_times
from support.faults import mend
from support.pages import ADA, BO, fetch, line_with, serve
from support.program import ROOT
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
    assert "Updates of this benchmark are failing" in fetch(serve(benchfeed) + "/boards/rms").text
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
    assert "Many participants were suddenly missing" in benchfeed("board", "rms").stdout


def check_wording(benchfeed, kind, sentence, summary):
    assert kind in doubt(benchfeed) and doubt(benchfeed, "gated") == {}
    assert sentence in benchfeed("board", "rms").stdout
    assert f"{summary}: 001_rms_norm." in fetch(serve(benchfeed) + "/").text
    assert summary in benchfeed("status", "--strict", "--since", "1h", code=1).stdout


def lose_the_kernel(site):
    del site.kernels[1]


def lose_most_rows(site):
    del site.rows[1][2:]


def disqualify_a_run_that_has_scrolled_out(site):
    site.rows[1][0]["is_disqualified"] = True


@pytest.mark.parametrize("later_rows, change, kind, sentence, summary", [
    (0, lose_the_kernel, "unindexed", "The source may have removed this benchmark: it has not listed it since 20",
     "The source may have removed 1 benchmark"),
    (9, lose_most_rows, "vanished", "The source has stopped listing 8 runs.",
     "Results have vanished from the source for 1 benchmark"),
    (WINDOW, disqualify_a_run_that_has_scrolled_out, "contradicted",
     "The leaderboard disagrees with submission/1010 (", "The leaderboard disagrees with stored runs of 1 benchmark")],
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
    check_wording(benchfeed, "missing_rows", "The source listed 1 submission whose result is not stored here.",
                  "Listed results are not stored for 1 benchmark")


def check_no_all_clear(benchfeed, heading, names):
    status = benchfeed("status", "--check", "--strict", "--since", "12h", code=1).stdout
    address = serve(benchfeed)
    for text in status, fetch(address + "/").text, fetch(address + "/status").text:
        assert heading in text and "known to be missing" not in text and all(name in text for name in names)


def test_a_daemon_that_is_back_after_three_days_gives_no_all_clear(benchfeed, db, rows):
    benchfeed.daemon().stop()
    move_times(db, "-3 days")
    db.rows("UPDATE source SET last_success_at = now(), poll_interval = '1 hour'")
    check_no_all_clear(benchfeed, "7 boards may be out of date (the oldest was read 3 days ago)", ["001_rms_norm"])
    benchfeed("backfill")
    assert "nothing is known to be missing" in benchfeed("status", "--strict").stdout


def test_benchmarks_that_are_listed_and_were_never_read_are_named(benchfeed, site):
    benchfeed("backfill", "--benchmark", "rms")
    check_no_all_clear(benchfeed, "not read yet", ["002_gated_mlp", "003_paged_attention"])
    assert doubt(benchfeed) == {}
    del site.kernels[3]
    benchfeed("backfill")
    assert "nothing is known to be missing" in benchfeed("status", "--strict").stdout
    page = fetch(serve(benchfeed) + "/")
    assert 'class="warning"' not in page.body and page.text.count("Nothing is known to be missing") == 1


def test_strict_with_a_time_fails_only_for_what_went_missing_since(benchfeed, db, site):
    last_night = ("status", "--check", "--strict", "--since", "12h")
    site.fill(1, WINDOW + 10)
    benchfeed("backfill")
    benchfeed("status", "--strict", code=1)
    assert "History is incomplete for 1 benchmark, from before" in benchfeed(*last_night).stdout
    site.fill(2, WINDOW + 10)
    site.submit(3, status="PONDERING")
    benchfeed("backfill")
    new = benchfeed(*last_night, "--json", code=1).json["sources"][0]["warnings"]
    assert {each["kind"] for each in new if each["is_new"]} == {"incomplete", "rejects"}
    move_times(db, "-13 hours")
    benchfeed("backfill")
    benchfeed(*last_night)
    benchfeed("status", "--strict", "--since", "14h", code=1)


def test_the_counts_of_runs_follow_every_change(benchfeed, db, site, rows):
    rows["ada"]["latency_ms"] = 0.07
    rows["bo"]["is_disqualified"] = True
    site.submit(1, latency_ms=0.001)
    benchfeed("backfill")
    benchfeed("retract", rows["chen"]["id"], "--reason", "it caches")
    assert benchfeed.status()["counts"].items() >= {
        "runs": 6, "live": 2, "held": 1, "retracted": 2, "superseded": 1}.items()


def test_the_commands_of_the_how_to_on_last_night(benchfeed, rows):
    page = (ROOT / "docs/how-to/last-night.md").read_text()
    status, _, check = (benchfeed(*line.split()[1:]) for line in page.splitlines() if line.startswith("    benchfeed"))
    assert line_with(status.stdout, "Outages") == "Outages none" and "Went missing" in check.stdout
