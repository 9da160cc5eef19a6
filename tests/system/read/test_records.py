"""How the record moved: the view `records`, its chart and table, and the exports that came with it."""
import csv
import io
import json
import random

import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.pages import ADA, BO, CHEN, fetch, line_with, serve
from support.sol_site import WINDOW


@pytest.fixture
def submit(site):
    """To the first kernel, at noon on that day of September 2026."""
    def on(day, who, score, **fields):
        return site.submit(1, **who, sol_score=score, submitted_at=f"2026-09-{day:02}T12:00:00",
                           finished_at=f"2026-09-{day:02}T12:00:20", **fields)
    site.rows[1].clear()
    return on


@pytest.fixture
def save_board(benchfeed, site, tmp_path):
    """Imports the first kernel's board alone, as read at the start of that day."""
    def on(day, path="kernel/1"):
        (tmp_path / "board.json").write_text(json.dumps({"data": site.data(f"/api/leaderboard/{path}/B200")}))
        benchfeed("import", tmp_path / "board.json", "--fetched-at", f"2026-09-{day:02}")
    return on


def records(db, key="kernel/1"):
    return [tuple(row.values()) for row in db.rows(
        "SELECT participant, score, extract(day FROM set_at)::int AS set, extract(day FROM beaten_at)::int AS beaten "
        "FROM records WHERE benchmark_key = %s ORDER BY stack, set_at", key)]


def test_records_set_between_polls_are_dated_by_their_submission(benchfeed, db, submit):
    first = submit(1, ADA, 0.6)
    submit(2, BO, 0.55)
    submit(3, CHEN, 0.6)
    submit(4, ADA, 0.7)
    submit(5, CHEN, 0.95, is_correct=False)
    submit(6, CHEN, 0.99, latency_ms=0.0001)
    submit(11, BO, 0.8)
    submit(12, CHEN, 0.3, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    assert records(db) == [("张量小队", 0.3, 12, None), ("Ada", 0.6, 1, 4), ("Ada", 0.7, 4, 11), ("Bo", 0.8, 11, None)]
    assert db.value("SELECT run FROM records WHERE benchmark = '001_rms_norm' AND score = 0.6") == db.run_of(
        first)["digest"]

    address = serve(benchfeed)
    for text in (benchfeed("board", "rms").stdout, fetch(address + "/boards/rms").text,
                 fetch(address + "/boards/rms?user=Bo").text):
        assert line_with(text, "2026-09-04 12:00 UTC ").endswith(" 7 days") and "may be incomplete" not in text
        assert line_with(text, "2026-09-11 12:00 UTC ").endswith(" so far")
    assert "The record, unchanged until" in text and 'text-anchor="end">2026-09-14<' in fetch(
        address + "/boards/rms").body
    then = benchfeed("board", "rms", "--at", "2026-09-07", "--json").json["records"]
    assert [(each["score"], each["beaten_at"] is None) for each in then] == [(0.6, False), (0.7, True)]


def test_a_deleted_or_retracted_record_goes_and_the_next_best_takes_its_place(benchfeed, db, site, submit):
    submit(1, ADA, 0.6)
    deleted = submit(2, BO, 0.9)
    retracted = submit(3, CHEN, 0.8)
    submit(4, ADA, 0.7)
    benchfeed("backfill")
    assert [each[1] for each in records(db)] == [0.6, 0.9]
    site.rows[1].remove(deleted)
    benchfeed("backfill")
    benchfeed("backfill")
    assert [each[1] for each in records(db)] == [0.6, 0.8]
    benchfeed("retract", retracted["id"], "--reason", "It caches")
    assert records(db) == [("Ada", 0.6, 1, 4), ("Ada", 0.7, 4, None)]
    assert "0.9000" not in fetch(serve(benchfeed) + "/boards/rms").body


def test_an_entry_without_a_run_counts_until_the_board_takes_it_back(benchfeed, db, site, submit, save_board):
    submit(1, ADA, 0.6)
    submit(1, CHEN, 0.1)
    save_board(2)
    deleted = submit(3, ADA, 0.9)
    save_board(4)
    assert records(db) == [("Ada", 0.6, 1, 3), ("Ada", 0.9, 3, None)]
    site.rows[1].remove(deleted)
    save_board(5)
    gone = submit(6, BO, 0.7)
    save_board(7)
    submit(8, ADA, 0.95)
    save_board(9)
    assert records(db) == [("Ada", 0.6, 1, 6), ("Bo", 0.7, 6, 8), ("Ada", 0.95, 8, None)]
    site.rows[1].remove(gone)
    save_board(10)
    assert records(db) == [("Ada", 0.6, 1, 8), ("Ada", 0.95, 8, None)]
    assert db.column("SELECT DISTINCT run FROM records") == [None]
    assert "may be incomplete" in benchfeed("board", "rms").stdout


def test_a_collections_record_is_never_dated_before_its_score_rose(db, site, submit, save_board):
    site.rows[3].clear()
    site.submit(3, **ADA, sol_score=0.4, submitted_at="2026-09-01T12:00:00")
    save_board(2, "collection/1")
    submit(3, ADA, 0.8)
    save_board(4, "collection/1")
    assert records(db, "collection/1") == [("Ada", 0.2, 1, 4), ("Ada", 0.6, 4, None)]


def test_it_says_where_submissions_are_missing(benchfeed, db, site, submit):
    submit(1, ADA, 0.6)
    benchfeed("backfill")
    submit(2, BO, 0.7)
    for _ in range(WINDOW):
        submit(9, CHEN, 0.2)
    benchfeed("backfill")
    assert records(db) == [("Ada", 0.6, 1, 2), ("Bo", 0.7, 2, None)]
    page = fetch(serve(benchfeed) + "/boards/rms")
    assert "missing between 2026-09-01 12:00 UTC and 2026-09-09 12:00 UTC" in page.text
    assert any(attributes.get("class") == "unread" for tag, attributes in page.tags if tag == "path")


def test_where_lower_wins_the_records_are_the_running_minimum(benchfeed, db):
    pick = random.Random(7)
    with GpuModeSite() as site:
        site.add_board(9, "scan")
        for number in range(30):
            site.submit(9, str(100 + number % 5), H100=pick.uniform(0.001, 0.1), T4=pick.uniform(0.001, 0.1))
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", site.url)
    for gpu in "H100", "T4":
        runs = db.rows("SELECT digest, score FROM runs WHERE (benchmark, gpu) = ('scan', %s) ORDER BY observed_at", gpu)
        best = [run["digest"] for n, run in enumerate(runs) if all(run["score"] < each["score"] for each in runs[:n])]
        assert len(runs) == 30 and len(best) > 1
        assert db.column("SELECT run FROM records WHERE (benchmark, gpu) = ('scan', %s) ORDER BY set_at", gpu) == best


def test_each_shape_has_its_own_records(benchfeed, db):
    with FlashinferSite(definitions=1) as site:
        site.add_trace("norm_h128", "model-a", 2, performance={"latency_ms": 0.005})
        site.add_trace("norm_h128", "model-a", 1, performance={"latency_ms": 0.001}, status="INCORRECT_NUMERICAL")
        site.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", site.url)
    assert [tuple(row.values()) for row in db.rows(
        "SELECT axes ->> 'batch_size' AS size, solution, latency_ns FROM records ORDER BY set_at")] == [
        ("1", "baseline_triton", 11000), ("2", "baseline_triton", 22000), ("2", "model-a_triton", 5000)]
    assert line_with(benchfeed("runs", "h128", "--shape", "batch_size=2").stdout, "3 minutes").endswith(
        "baseline_triton 22.0 µs 3 minutes")


@pytest.mark.parametrize("view", ["sources", "boards", "participants", "gaps", "records"])
def test_an_export_has_the_views_rows_and_takes_the_filters(benchfeed, db, site, view, request):
    site.fill(1, WINDOW)
    site.fill(2, WINDOW)
    request.getfixturevalue("all_sources")
    stored, exported = db.rows(f"SELECT * FROM {view}"), benchfeed("export", view).json_lines
    for row in stored:
        row.update({name: f"{value:%Y-%m-%dT%H:%M:%S.%fZ}" for name, value in row.items()
                    if value and name.endswith("_at")})
    assert len(exported) == len(stored) > 1 and all(row in exported for row in stored)
    heading, *lines = csv.reader(io.StringIO(benchfeed("export", view, "--format", "csv").stdout.lstrip("\ufeff")))
    assert heading == list(stored[0]) and len(lines) == len(stored)
    chosen = benchfeed("export", view, "--benchmark", "kernel/1").json_lines
    assert 0 < len(chosen) < len(exported) and {row["source"] for row in chosen} == {"sol-execbench"}
    assert benchfeed("export", view, "--source", "gpu-mode").json_lines == [
        row for row in exported if row["source"] == "gpu-mode"]


def test_a_role_with_the_public_views_alone_reads_the_records(db, rows):
    db.rows(f"CREATE ROLE {db.name}; GRANT USAGE ON SCHEMA benchfeed TO {db.name};"
            f"GRANT SELECT ON records TO {db.name}")
    assert db.rows(f"SET ROLE {db.name}; SELECT * FROM records") == db.rows("SELECT * FROM records") != []
