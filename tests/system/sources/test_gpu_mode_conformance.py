"""A stand-in that was checked against GPU MODE's server, and the digests that its mapping calls for."""
import json
import runpy

import pytest
from support.reference import expected_rows


@pytest.fixture
def site(conformance):
    folder = conformance / "gpu-mode"
    running = runpy.run_path(str(folder / "standin.py"))["Site"](json.loads((folder / "corpus.json").read_text()))
    running.url = running.start()
    yield running
    running.server.shutdown()
    running.server.server_close()


def test_stores_exactly_the_expected_digests_and_keys(benchfeed, db, conformance):
    benchfeed("backfill", "--source", "gpu-mode", "--strict")
    stored = db.rows("SELECT external_id, digest AS run, comparison_key FROM runs")
    expected = expected_rows(conformance / "gpu-mode")
    assert stored and {row["external_id"]: row for row in stored} == {row["external_id"]: row for row in expected}
    benchfeed("verify")


def test_the_standings_equal_the_boards_with_250_users(benchfeed, db, site):
    site.grow(min(site.boards), 250)
    benchfeed("backfill", "--source", "gpu-mode", "--strict")
    owners = {run["submission_id"]: run["user_id"] for run in site.runs}
    expected = {}
    for board in site.boards.values():
        for gpu, entries in site.detail(board)["rankings"].items():
            for entry in entries:
                expected.setdefault((board["name"], gpu, owners[entry["submission_id"]]),
                                    (entry["rank"], entry["user_name"], entry["score"], entry["submission_id"]))
    stored = [tuple(row.values()) for row in db.rows(
        "SELECT board, gpu, participant_id, rank, participant, score, submission_id FROM standings")]
    assert sorted(stored) == sorted((*who, *entry) for who, entry in expected.items()) != []
    assert db.count("runs") == len(site.runs)
    assert len(site.requests) < 50
