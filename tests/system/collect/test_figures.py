"""A figure of an absurd size costs its own row, entry or bound, and nothing else."""
import pytest
from support.database import execute
from support.faults import open_rejects
from support.program import ROOT

KERNEL = "001_rms_norm"
VIEWS = ("runs", "standings", "benchmarks", "workloads", "boards")


def read_everything(benchfeed, db, kernel):
    for command in ("boards", "status", "events", "verify", "export runs", "export standings", "export benchmarks",
                    "export workloads", f"board {kernel}", f"runs {kernel}"):
        benchfeed(*command.split())
    assert all(db.contents(view) for view in VIEWS)


@pytest.mark.parametrize("member, values", [("sol_score", (-1.7e308, 1.7e308)), ("sol_score", (5e-324, 1e31)),
                                            ("avg_speedup", (1e308, -1e308))])
def test_an_absurd_figure_rejects_its_row_and_entry(benchfeed, db, site, member, values):
    rows = []
    for value in values:
        rows.append(site.submit(1, user_id=7, **{member: value}))
        site.fill(1, 30, user_id=8)
        benchfeed("backfill")
    good = site.submit(1)
    benchfeed("backfill")
    assert db.run_of(good) and not any(map(db.run_of, rows))
    for row in rows:
        assert f"{member} is outside the plausible range" in open_rejects(db)[f"submission/{row['id']}"]
    assert not db.rows("SELECT FROM standings WHERE participant_id = '7' AND board = %s", KERNEL)
    read_everything(benchfeed, db, KERNEL)


@pytest.mark.parametrize("member, value", [("sol_ms", 1e305), ("sol_ms", 1e-320), ("baseline_latency_ms", 1e305)])
def test_an_absurd_bound_is_left_out_and_the_runs_are_stored(benchfeed, db, site, member, value):
    workloads = site.kernels[1]["workloads"]
    usual = [dict(workload) for workload in workloads]
    for workload in workloads:
        workload[member] = value
    benchfeed("backfill")
    assert "plausible range" in open_rejects(db)["kernel/1/bounds"]
    assert db.value("SELECT count(*) FROM runs WHERE state = 'live'") == 9
    read_everything(benchfeed, db, KERNEL)
    workloads[:] = usual
    benchfeed("backfill")
    assert not open_rejects(db) and db.value("SELECT bound_ns FROM benchmarks WHERE benchmark = %s", KERNEL)


def spoil(db):
    db.rows("UPDATE run SET score = 1.7e308 * sign(random() - 0.5);"
            "UPDATE standing SET score = 1.7e308 * (rank % 2 * 2 - 1);"
            "UPDATE suite SET bound_ms = 1e305, floor_ms = 1e-320;"
            "UPDATE benchmark SET facts = jsonb_set(facts, '{cases,0,bound_ms}', '1e305') WHERE facts ? 'cases'")


@pytest.mark.empty_database
def test_absurd_figures_that_a_release_stored_break_nothing(benchfeed, db):
    execute(db.url, (ROOT / "tests/fixtures/upgrade/3771b9d/dump.sql").read_text(encoding="utf-8"))
    spoil(db)
    runs = db.count("run")
    benchfeed("migrate")
    read_everything(benchfeed, db, KERNEL)
    assert db.count("run") == runs


def test_nor_do_those_in_a_snapshot(benchfeed, db, other_db, tmp_path):
    benchfeed("backfill")
    spoil(db)
    benchfeed("snapshot", tmp_path / "archive.jsonl.zst")
    benchfeed.env["BENCHFEED_DATABASE"] = other_db.url
    benchfeed("import", tmp_path / "archive.jsonl.zst")
    read_everything(benchfeed, other_db, KERNEL)
    assert other_db.count("runs") == 9
