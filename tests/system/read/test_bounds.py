"""under_bound in the views and exports, and a board's bound where no definition gives it."""
import json

from support.pages import ADA, BO


def test_a_result_under_the_bound_is_marked_wherever_it_is_listed(benchfeed, db, site, rows):
    fast = site.submit(2, **ADA, latency_ms=0.015, sol_score=0.99)
    benchfeed("backfill")
    marked = [f"submission/{fast['id']}"]
    assert db.column("SELECT external_id FROM runs WHERE under_bound") == marked
    assert db.count("runs WHERE NOT under_bound") == len(rows)
    assert [run["external_id"] for run in benchfeed("export", "runs").json_lines if run["under_bound"]] == marked
    assert db.column("SELECT submission_id FROM standings WHERE under_bound") == [fast["id"]]
    exported = benchfeed("export", "standings").json_lines
    assert [row["submission_id"] for row in exported if row["under_bound"]] == [fast["id"]]
    assert benchfeed("show", fast["id"], "--json").json["under_bound"] is True
    standings = benchfeed("board", "kernel/2", "--json").json["standings"]
    assert [entry["submission_id"] for entry in standings if entry["under_bound"]] == [fast["id"]]


def test_without_a_definition_a_reference_entry_is_the_bound_of_its_time(benchfeed, db, site, rows, other_db, tmp_path):
    def import_board(bound_ms):
        board = json.loads(site.reply(next(path for path in site.requests if path.endswith("/kernel/1/B200")))[1])
        next(row for row in board["data"]["rankings"] if row["sol_score"] == 1)["latency_ms"] = bound_ms
        (tmp_path / f"{bound_ms}.json").write_text(json.dumps(board))
        benchfeed("import", tmp_path / f"{bound_ms}.json", "--database", other_db.url)
        assert benchfeed("board", "kernel/1", "--json", "--database", other_db.url).json["bound_ms"] == bound_ms
        return other_db.column("SELECT latency_ns FROM standings WHERE under_bound ORDER BY 1")
    assert import_board(0.07) == [50000, 60000]
    site.submit(1, **BO, latency_ms=0.058, sol_score=0.85)
    assert import_board(0.055) == [50000, 60000]
    assert other_db.column("SELECT latency_ns FROM standings WHERE under_bound AND valid_to IS NULL") == [50000]
