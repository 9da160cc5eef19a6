"""show, compare, runs, boards, board, and an operator's corrections."""
import os
import pty
import subprocess
import unicodedata
from datetime import datetime, timezone

from support.pages import ADA, BO, CHEN, line_with
from support.program import BINARY


def test_a_record_has_both_ranks_the_gap_the_bound_and_the_shapes(benchfeed, db, rows):
    run = db.run_of(rows["bo"])
    text = benchfeed("show", rows["bo"]["id"], "--report-url", "https://example.org/problems").stdout
    assert line_with(text, "Latency rank") == "Latency rank 2 of 3 stored among runs measured the same way"
    assert line_with(text, "Official rank") == "Official rank 1 by score, with this run"
    assert line_with(text, "Gap to") == "Gap to latency rank 1 +10.0 µs (20.0%) behind the 50.0 µs of Ada"
    assert line_with(text, "Speed-of-light") == "Speed-of-light bound 2.71× the bound of 22.1 µs"
    assert line_with(text, "seq_len=512") == "2 seq_len=512, batch_size=2 160.0 µs 20.0 µs"
    assert f"{run['first_seen_at']:%Y-%m-%d %H:%M}" in line_with(text, "First seen")
    assert f"{run['digest']}. Accessed 2" in line_with(text, "Citation")
    assert "bf16 [batch_size, seq_len, hidden_size]" in text and "https://example.org/problems" in text


def test_every_way_to_name_a_run(benchfeed, db, site, rows):
    digest, number = db.run_of(rows["ada"])["digest"], rows["ada"]["id"]
    for name in (number, f"submission/{number}", digest, digest[:14], digest[7:].upper()):
        assert benchfeed("show", name, "--json").json["digest"] == digest
    for name in (999, "submission/999", "", "'; --", "sha256:" + "0" * 64, "\udcff"):
        assert "no run matches" in benchfeed("show", name, code=1).stderr
    site.fill(3, 17)
    benchfeed("backfill")
    shared = db.value("SELECT left(digest, 8) FROM runs GROUP BY 1 ORDER BY count(*) DESC LIMIT 1")
    assert benchfeed("show", shared, code=2).stderr.count("submission/") > 1
    benchfeed("show", number, "--source", "flashinfer-bench", code=1)


def test_names_of_benchmarks_and_users(benchfeed, site, rows):
    site.rename(1, "Ada L.")
    site.submit(3, user_id=4, username="Bo")
    site.submit(3, user_id=5, username="bo")
    benchfeed("backfill")
    for name in ("001_rms_norm", "RMS", "kernel/1"):
        assert benchfeed("board", name, "--json").json["benchmark_key"] == "kernel/1"
    assert "002_gated_mlp" in benchfeed("board", "00", code=2).stderr
    benchfeed("runs", "%", code=1)
    for name, user in (("Ada", "1"), ("ada l.", "1"), ("id:2", "2"), ("bo", "5")):
        assert benchfeed("boards", "--user", name, "--json").json["participant_id"] == user
    candidates = benchfeed("boards", "--user", "Bo", code=2).stderr
    assert "id:2" in candidates and "id:4" in candidates


def test_a_superseded_run_keeps_its_record_and_points_on(benchfeed, db, rows):
    old = db.run_of(rows["ada"])["digest"]
    rows["ada"]["latency_ms"] = 0.07
    benchfeed("backfill")
    new, text = db.run_of(rows["ada"])["digest"], benchfeed("show", old).stdout
    assert "This run is superseded" in text and new in line_with(text, "Superseded by")
    assert "changed from 50.0 µs, score 0.7000 to 70.0 µs" in benchfeed("show", rows["ada"]["id"]).stdout
    assert "superseded" in benchfeed("retract", old, "--reason", "stale", code=1).stderr


def test_compare_names_a_winner_only_within_one_key(benchfeed, db, site, rows):
    older = site.submit(1, **BO, latency_ms=0.03, evaluation_stack_version="v1.0")
    held = site.submit(1, **CHEN, latency_ms=0.001)
    benchfeed("backfill")
    best = db.run_of(rows["ada"])["digest"]
    assert "(Ada) is faster; submission/" in benchfeed("compare", rows["chen"]["id"]).stdout
    leading = benchfeed("compare", best, "--json").json
    assert (leading["winner"], leading["runs"][1]["participant"]) == (best, "Bo")

    across = benchfeed("compare", best, older["id"], "--json").json
    assert (across["comparable"], across["winner"]) == (False, None)
    assert [each["part"] for each in across["differences"]] == ["protocol", "environment"]
    text = benchfeed("compare", best, older["id"]).stdout
    assert "different evaluation stacks, v1.1 against v1.0" in text and "harness" not in text
    unranked = benchfeed("compare", held["id"], "--json").json
    assert unranked["winner"] is None and "is not ranked (held)" in unranked["verdict"]
    assert "no other ranked run" in benchfeed("compare", rows["other"]["id"]).stdout


def test_runs_are_ranked_densely_within_each_group(benchfeed, db, site, rows):
    site.submit(1, **CHEN, latency_ms=0.05, sol_score=0.1)
    site.submit(1, **CHEN, latency_ms=0.001, sol_score=0.1)
    site.submit(1, **BO, latency_ms=0.03, evaluation_stack_version="v1.0")
    benchfeed("backfill")

    def groups(*options):
        return [(group["stack"], [(run["latency_rank"], run["official_rank"]) for run in group["runs"]], group["more"])
                for group in benchfeed("runs", "rms", "--json", *options).json["groups"]]
    assert groups() == [("v1.1", [(1, 2), (1, None), (2, 1), (3, 3), (None, None)], False), ("v1.0", [(1, 1)], False)]
    assert groups("--user", "Bo", "--stack", "v1.1") == [("v1.1", [(2, 1)], False)]
    assert groups("--limit", "1", "--group", db.run_of(rows["bo"])["comparison_key"][:15]) == [("v1.1", [(1, 2)], True)]
    assert "--limit 0 shows all" in benchfeed("runs", "rms", "--limit", "1").stdout
    assert "held: its latency is under the floor" in benchfeed("runs", "rms").stdout


def test_boards_tell_a_user_what_to_work_on(benchfeed, site, rows):
    site.submit(2, **ADA, latency_ms=0.015, sol_score=0.99)
    benchfeed("backfill")
    text = benchfeed("boards", "--user", CHEN["username"]).stdout
    assert line_with(text, "001_rms_norm") == "001_rms_norm 3 0.6500 0.0500 0.1500 Bo 0.8000"
    assert line_with(text, "002_") == "002_gated_mlp not tried Ada 0.9900 the leader is under the speed-of-light bound"
    assert line_with(text, "003_") == "003_paged_attention not tried nobody yet"
    assert line_with(benchfeed("boards").stdout, "001_") == "001_rms_norm v1.1 Bo 0.8000 60.0 µs 2026-09-01"


def test_a_board_now_then_and_before_the_first_poll(benchfeed, site, rows):
    between = datetime.now(timezone.utc).isoformat()
    site.submit(1, **CHEN, latency_ms=0.04, sol_score=0.9)
    site.submit(1, **BO, evaluation_stack_version="v1.0")
    benchfeed("backfill")

    def order(*options):
        standings = benchfeed("board", "rms", "--json", *options).json["standings"]
        return [(entry["participant_id"], entry["latency_rank"]) for entry in standings if not entry["is_reference"]]
    assert order() == [("3", 1), ("2", 3), ("1", 2)]
    assert order("--at", between) == [("2", 2), ("1", 1), ("3", 3)]
    assert order("--stack", "v1.0") == [("2", 1)]
    assert "stack v1.0 on B200" in benchfeed("board", "rms", "--stack", "v9", code=1).stderr
    history = benchfeed("board", "rms", "--user", "id:3", "--json").json["rank_history"]
    assert [each["rank"] for each in history] == [3, 1]
    early = benchfeed("board", "rms", "--at", rows["bo"]["submitted_at"]).stdout
    assert "before this board was first read" in early and "Ada had submitted a score of 0.7000" in early
    benchfeed("board", "rms", "--at", "05/07/2026", code=2)


def test_an_operators_decision_outlasts_polls_until_it_is_cleared(benchfeed, db, site, rows):
    held = site.submit(1, **CHEN, latency_ms=0.001)
    number = rows["ada"]["id"]
    benchfeed("retract", number, code=2)
    assert "is now retracted" in benchfeed("retract", number, "--reason", "it caches its output").stdout
    benchfeed("backfill")
    assert "This run is retracted, so it is not ranked: it caches its output." in benchfeed("show", number).stdout
    assert db.run_of(rows["bo"])["latency_rank"] == 1

    assert benchfeed("reinstate", held["id"], "--json").json["previous_state"] == "held"
    benchfeed("backfill")
    assert db.run_of(held)["latency_rank"] == 1
    assert benchfeed("reinstate", held["id"], "--clear", "--json").json["state"] == "held"
    assert benchfeed("reinstate", number, "--clear", "--json").json["state"] == "live"


def test_a_note_is_shown_as_text_and_outlasts_new_figures(benchfeed, rows):
    benchfeed("note", rows["ada"]["id"], "Reproduced\n\033[31m<b>", "--author", "Bo")
    benchfeed("note", rows["ada"]["id"], " ", code=2)
    benchfeed("note", rows["ada"]["id"], "\udcff", code=2)
    benchfeed("note", 999, "nothing there", code=1)
    rows["ada"]["latency_ms"] = 0.07
    benchfeed("backfill")
    shown = line_with(benchfeed("show", rows["ada"]["id"]).stdout, "Reproduced")
    assert shown.startswith("Bo, ") and shown.endswith(r"Reproduced\n\u001b[31m<b>")


def test_columns_line_up_after_wide_names(benchfeed, rows):
    text = benchfeed("board", "rms").stdout.partition("Best score over time")[0]
    before_scores = [line[:line.index(score)] for score in ("0.8000", "0.7000", "0.6500")
                     for line in text.splitlines() if score in line]
    widths = [sum(1 + (unicodedata.east_asian_width(character) == "W") for character in part) for part in before_scores]
    assert len(widths) == 3 and len(set(widths)) == 1


def test_colour_only_on_a_terminal_and_a_closed_pipe_is_no_error(benchfeed, rows):
    def run(stdout, *arguments, **variables):
        done = subprocess.run([BINARY, *arguments], stdout=stdout, stderr=subprocess.PIPE, timeout=60,
                              env={**benchfeed.env, "TERM": "xterm", "NO_COLOR": "", **variables})
        os.close(stdout)
        assert (done.returncode, done.stderr) == (0, b"")

    for variables, coloured in (({}, True), ({"NO_COLOR": "1"}, False)):
        screen, terminal = pty.openpty()
        run(terminal, "boards", **variables)
        assert (b"\033[" in os.read(screen, 4096)) == coloured
        os.close(screen)
    assert "\033" not in benchfeed("boards").stdout
    for arguments in (["show", str(rows["ada"]["id"])], ["events"], ["events", "--follow"]):
        reader, writer = os.pipe()
        os.close(reader)
        run(writer, *arguments)
