"""What a researcher reads: benchmarks, workloads, their old bounds, and the manual's pandas recipe."""
import csv
import io
import re
import runpy

import pytest
from support.program import ROOT
from support.sol_site import geomean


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
