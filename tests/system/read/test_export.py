import csv
import io
import json
import os
import re
import subprocess

import pytest
from support.program import BINARY


@pytest.fixture(autouse=True)
def filled(benchfeed, site):
    site.submit(1, user_id=7, username="=1+1", sol_score=0.99)
    site.submit(2, user_id=8, username='张三, "the\nfast"')
    benchfeed("backfill")


def check_order(lines):
    seen, pointed_to = set(), set()
    for line in lines:
        pointed_to.update(re.findall(r"sha256:\w{64}", json.dumps(line["manifest"])))
        assert pointed_to <= seen
        seen.add(line["digest"])
    assert pointed_to


def test_manifests_come_once_after_those_they_point_to(benchfeed, db, tmp_path):
    exported = benchfeed("export")
    lines = exported.json_lines
    check_order(lines)
    stored = db.rows("SELECT digest, manifest FROM manifests ORDER BY 1")
    assert sorted(lines, key=lambda line: line["digest"]) == stored
    assert benchfeed("export", "manifests").stdout == exported.stdout
    assert benchfeed("export", "--json").json == lines
    assert "made-up baseline source" not in exported.stdout
    (tmp_path / "run.json").write_text(json.dumps(lines[-1]["manifest"], indent=2))
    assert benchfeed("digest", tmp_path / "run.json").stdout == lines[-1]["digest"] + "\n"


@pytest.mark.parametrize("view", ["runs", "standings", "events"])
def test_a_view_is_exported_with_all_its_rows_and_columns(benchfeed, db, view):
    def without_times(row):
        return {name: value for name, value in row.items() if not re.search(r"(^|_)at$|^valid_", name)}

    lines, rows = benchfeed("export", view).json_lines, db.rows(f"SELECT * FROM {view}")
    assert list(lines[0]) == list(rows[0]) and len(lines) == len(rows)
    exported = [without_times(line) for line in lines]
    assert all(without_times(row) in exported for row in rows)
    heading = benchfeed("export", view, "--format", "csv").stdout.split("\n")[0]
    assert heading == "\ufeff" + ",".join(rows[0])


def test_csv_keeps_names_as_text_and_json_lines_keeps_them_unchanged(benchfeed):
    table = csv.DictReader(io.StringIO(benchfeed("export", "runs", "--format", "csv").stdout.lstrip("\ufeff")))
    names = {row["participant_id"]: row["participant"] for row in table}
    assert (names["7"], names["8"]) == ("'=1+1", '张三, "the\nfast"')
    assert [run["participant"] for run in benchfeed("export", "runs", "--user", "id:7").json_lines] == ["=1+1"]


def test_filters_choose_runs_and_the_manifests_that_they_need(benchfeed, site):
    assert len(benchfeed("export", "runs", "--benchmark", "gated").json_lines) == 4
    assert len(benchfeed("export", "runs", "--since", site.rows[1][-1]["finished_at"][:19]).json_lines) == 2
    assert {line["board"] for line in benchfeed("export", "standings", "--user", "=1+1").json_lines} == {
        "001_rms_norm", "l1"}
    assert len(benchfeed("export", "events", "--benchmark", "kernel/3").json_lines) == 3
    lines = benchfeed("export", "--user", "id:7").json_lines
    check_order(lines)
    assert [line["manifest"]["kind"] for line in lines].count("BenchmarkRun") == 1
    assert len(lines) == 10
    benchfeed("export", "--user", "nobody", code=1)


def test_after_keeps_another_catalog_in_step(benchfeed, db, site):
    keys = {"manifests": ["digest"], "runs": ["digest"], "events": ["id"],
            "standings": ["board", "participant_id", "score", "valid_from"]}
    copies, cursors = {view: {} for view in keys}, dict.fromkeys(keys, 0)

    def index(view, lines):
        return {tuple(line[key] for key in keys[view]): {**line, "latency_rank": None} for line in lines}

    def sync():
        counts = {}
        for view in keys:
            done = benchfeed("export", view, "--after", cursors[view], "--log-level", "error")
            copies[view].update(index(view, done.json_lines))
            cursors[view], counts[view] = done.logs("cursor.next")[0]["after"], len(done.json_lines)
        return counts

    sync()
    assert set(sync().values()) == {0}
    site.rows[1][0]["is_disqualified"] = True
    site.rows[2][0]["latency_ms"] *= 2
    site.submit(3, id=5, user_id=9, finished_at="2020-01-01T00:00:00")
    site.rename(8, "Another Name")
    benchfeed("backfill")
    assert sync()["runs"] == 5
    assert copies == {view: index(view, benchfeed("export", view).json_lines) for view in keys}


def test_a_closed_pipe_is_no_error_and_a_full_disk_is(benchfeed):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([BINARY, "export"], env=benchfeed.env, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.stderr, done.returncode) == (b"", 0)
    with open("/dev/full", "w") as full:
        failed = subprocess.run([BINARY, "export"], env=benchfeed.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert failed.returncode == 1 and "No space left" in failed.stderr
