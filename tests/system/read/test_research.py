"""What a researcher reads: benchmarks, workloads, their old bounds, and the manual's pandas recipe."""
import csv
import io
import re
import runpy
import shlex

import pytest
from support.flashinfer_site import FlashinferSite
from support.program import ROOT
from support.sol_site import geomean, made_up_kernel


def test_benchmarks_and_workloads_have_the_sources_figures(benchfeed, db, site, all_sources):
    kernel = site.kernels[2]
    (row,) = benchfeed("export", "benchmarks", "--benchmark", "kernel/2").json_lines
    assert row == {"source": "sol-execbench", "benchmark": kernel["name"], "benchmark_key": "kernel/2",
                   "collection": "L2", "tags": kernel["tags"], "removed_at": None, "suite": row["suite"],
                   "bound_ns": pytest.approx(geomean([each["sol_ms"] for each in kernel["workloads"]]) * 1e6)}
    assert benchfeed("export", "workloads", "--benchmark", "kernel/2").json_lines == [
        {"source": "sol-execbench", "benchmark": kernel["name"], "benchmark_key": "kernel/2", "suite": row["suite"],
         "position": position, "axes": each["axes"], "baseline_ns": round(each["baseline_latency_ms"] * 1e6),
         "bound_ns": round(each["sol_ms"] * 1e6)} for position, each in enumerate(kernel["workloads"], 1)]

    for view in ("benchmarks", "workloads"):
        stored, exported = db.rows(f"SELECT * FROM {view}"), benchfeed("export", view).json_lines
        heading, *lines = csv.reader(io.StringIO(benchfeed("export", view, "--format", "csv").stdout.lstrip("\ufeff")))
        assert all(row in stored for row in exported) and len(exported) == len(stored) == len(lines)
        assert heading == list(stored[0])
        assert {row["source"] for row in stored} == {"sol-execbench", "flashinfer-bench", "gpu-mode"}
    site.submit(3, user_id=999)
    benchfeed("backfill")
    (entered,) = benchfeed("export", "benchmarks", "--user", "id:999").json_lines
    assert entered["benchmark_key"] == "kernel/3"


def test_a_change_keeps_the_old_bounds(benchfeed, db, site):
    benchfeed("backfill")
    workloads = site.kernels[1]["workloads"]
    old = [each["sol_ms"] for each in workloads]
    workloads[0]["sol_ms"] = 0.005
    benchfeed("backfill")
    (event,) = db.events("benchmark.changed")
    detail = event["detail"]
    assert (detail["changed"], detail["previous_floor_ms"], detail["floor_ms"]) == ("bounds", old[0], 0.005)
    assert detail["previous_bound_ms"] == pytest.approx(geomean(old))
    assert detail["bound_ms"] == pytest.approx(geomean([0.005, *old[1:]]))
    assert [case["bound_ms"] for case in detail["previous_cases"]] == old

    workloads.pop(0)
    benchfeed("backfill")
    assert db.column("SELECT array_agg(bound_ns ORDER BY position) FROM workloads WHERE benchmark_key = 'kernel/1' "
                     "GROUP BY suite ORDER BY count(*)") == [[20000, 30000, 40000], [None] * 4]


def test_the_manuals_pandas_recipe_joins_runs_to_standings(benchfeed, db, all_sources, tmp_path, monkeypatch):
    (recipe,) = re.findall(r"```python\n(import pandas.*?)```", (ROOT / "docs/how-to/analyse.md").read_text(), re.S)
    (tmp_path / "recipe.py").write_text(recipe)
    for view in ("runs", "standings"):
        (tmp_path / f"{view}.jsonl").write_text(benchfeed("export", view).stdout, encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    joined = runpy.run_path("recipe.py")["joined"]

    expected = db.rows("SELECT r.source, r.digest, r.participant_id, t.rank FROM runs r JOIN standings t "
                       "ON (t.source, t.board_key, t.gpu, t.participant_id) = (r.source, r.benchmark_key, r.gpu, "
                       "r.participant_id) AND t.stack IS NOT DISTINCT FROM r.stack "
                       "WHERE r.state = 'live' AND t.valid_to IS NULL ORDER BY r.digest")
    assert {row["source"] for row in expected} == {"sol-execbench", "gpu-mode"}
    assert joined.sort_values("digest")[list(expected[0])].to_dict("records") == expected


def test_the_reference_has_each_public_view_with_its_columns_and_comments(db):
    page = (ROOT / "docs/reference/views.md").read_text()
    described = {view: re.findall(r"^\| `(\w+)` \| (.*) \|$", text, re.M)
                 for view, text in re.findall(r"^## (\w+)\n((?:(?!##).*\n)*)", page, re.M)}
    stored = {}
    for row in db.rows("SELECT relname, attname, col_description(attrelid, attnum) AS comment FROM pg_class c "
                       "JOIN pg_attribute ON attrelid = c.oid WHERE relnamespace = 'benchfeed'::regnamespace "
                       "AND relkind = 'v' AND obj_description(c.oid, 'pg_class') NOT LIKE 'Private.%' ORDER BY attnum"):
        stored.setdefault(row["relname"], []).append((row["attname"], row["comment"]))
    assert described == stored, "describe each column in schema/99_columns.sql, and run scripts/write-reference"


def test_the_manuals_commands_for_analysis_work(benchfeed, site, tmp_path):
    site.add_kernel({**made_up_kernel(25), "name": "025_rmsnorm_h4096"}, 2)
    benchfeed("backfill")
    with FlashinferSite(definitions=0) as dataset:
        dataset.add_definition("rmsnorm_h128", 128, workloads=2)
        dataset.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)
    manual = (ROOT / "docs/how-to/analyse.md").read_text()
    commands = re.findall(r"^    benchfeed (?!snapshot of)([^>\n]*)", manual, re.M)
    assert len(commands) >= 7
    for command in commands:
        text = benchfeed(*shlex.split(command.replace("30d", "2026-01-01")), cwd=tmp_path).stdout
        assert len(text.splitlines()) > 1 and "Nothing was found" not in text, command
