"""What a source of one's own claims, how it is read, and that it stays private."""
import json
import re
import shutil
import subprocess

import pytest
from support.pages import fetch, serve
from support.program import ROOT
from support.reference import check_against_schemas
from support.tables import night

SAVED = ROOT / "tests" / "fixtures" / "saved"
COMMIT = "a" * 40
LIGER = re.search(r"\[source liger\][^`]*", (ROOT / "docs/how-to/own-benchmarks.md").read_text())[0]


def unpacked(file):
    return subprocess.run(["zstd", "-dc", file], capture_output=True, check=True, text=True).stdout


def test_only_one_benchmark_gpu_and_whole_shape_is_ranked_together(lab, db, benchfeed):
    shapes = ["n=1", "n=2", "m=1", "n=1 dtype=bf16", "n=1 dtype=fp16", "n=1 causal=true", "n=1 causal=false",
              "n=1 causal=1", "n=1 eps=0.1", "n=1 N=2", "n=2 N=1", "长=1", "宽=1", "n=" + "x" * 300, "n=" + "x" * 301, ""]
    rows = [night(1, 10, solution, shape) for shape in shapes for solution in ("a", "b")]
    lab.add(*rows, *(row.replace("H100", "H100 PCIe") for row in rows[:2]),
            *(row.replace("softmax", "Softmax") for row in rows[:2]), options=["--strict"])
    benchfeed("import", lab.write(*rows[:2]), "--source", "other")
    assert db.column("SELECT count(*) FROM runs GROUP BY comparison_key") == [2] * (len(shapes) + 3)
    benchfeed("verify")


def test_manifests_claim_only_what_the_table_says(lab, db):
    long = "gemm_" * 50
    lab.add(night(1, 10, long + "a").replace("H100", "TPU v5"), night(1, 10, long + "b").replace("H100", "TPU v5"))
    specs = {row["kind"]: row["manifest"]["spec"] for row in db.rows("SELECT * FROM manifests")}
    assert specs["ExecutionEnvironment"]["hardware"] == {
        "vendor": "unknown", "product": "TPU v5", "architecture": "unknown"}
    assert specs["ImplementationRevision"]["licensing"] == specs["ImplementationRevision"]["projectRevision"] == {}
    assert specs["BenchmarkRun"]["timing"]["primaryStatistic"] == "unspecified"
    assert db.value("SELECT count(DISTINCT solution) FROM runs WHERE latency_rank = 1") == 2


def test_a_real_table_gives_valid_manifests(lab, benchfeed, db, conformance):
    lab.configure(LIGER)
    for new in (132, 0):
        assert benchfeed("import", conformance / "tables" / "liger-cutedsl.csv", "--strict").cycle["new"] == new
    assert db.column("SELECT count(*) FROM runs WHERE latency_rank IS NOT NULL GROUP BY comparison_key") == [3] * 44
    assert db.column("SELECT DISTINCT solution FROM runs WHERE is_baseline") == ["torch"]
    lab.add(night(1, 10, shape="eps=0.5 causal=true"))
    lab.read(SAVED / "flat-checkout")
    check_against_schemas(conformance, db.column("SELECT manifest FROM manifests"))


def test_reading_commands_take_its_name_without_the_configuration(lab, benchfeed, db):
    lab.add(night(1, 10, shape="n=8 dtype=bf16"), night(2, 12, shape="n=8 dtype=bf16"))
    assert "bf16" in benchfeed("runs", "softmax", "--source", "lab").stdout
    assert "softmax" in benchfeed("find", "softmax", "--source", "LAB").stdout
    assert len(benchfeed("export", "runs", "--source", "lab").json_lines) == 2
    for run in db.rows("SELECT * FROM runs"):
        assert run["state"] in benchfeed("show", run["external_id"], "--source", "lab").stdout
    benchfeed("status", "--source", "lab")
    benchfeed("events", "--source", "lab")
    for command in ("status", "replay", "backfill"):
        assert "unknown source 'lba'" in benchfeed(command, "--source", "lba", code=2).stderr
    assert db.column("SELECT source FROM sources") == ["lab"]


def test_each_answer_says_which_solution_and_shape_it_is_about(lab, benchfeed, db):
    shape = "n=8 dtype=bf16"
    lab.add(night(1, 10, "mine", shape), night(2, 10.5, "mine", shape), night(2, 5, "theirs", shape))
    news = benchfeed("events", "--kind", "run.new").stdout
    assert " of theirs on softmax (dtype=bf16, n=8, H100): 5.00 µs" in news
    shown = benchfeed("show", db.value("SELECT digest FROM runs WHERE latency_rank = 2")).stdout
    assert re.search(r"Axes +n=8, dtype=bf16\n", shown) and "behind the 5.00 µs of theirs" in shown
    assert [run["shape"] for run in benchfeed("export", "runs").json_lines] == ["dtype=bf16,n=8"] * 3
    assert "2 live, 1 outdated, 0 held" in benchfeed("status", "--source", "lab").stdout
    assert "section with type = table" in benchfeed("backfill", "--source", "lab", code=2).stderr


def test_a_failed_import_leaves_no_mark_on_the_front_page(lab, benchfeed):
    junk = lab.folder / "junk.csv"
    junk.write_text("junk\n")
    for source in ("lab", "lba"):
        benchfeed("import", junk, "--source", source, code=1)
    lab.add(night(1, 10))
    page = fetch(serve(benchfeed)).text
    assert "Nothing is known to be missing" in page and "softmax" in page and "lba" not in page


def test_a_table_alone_brings_no_word_of_leaderboards_or_polls(lab, benchfeed, db):
    assert "--source lab" in benchfeed("import", lab.write(night(1, 10)), code=1).stderr
    lab.add(night(1, 10))
    assert db.column("SELECT source FROM sources") == ["lab"]
    status = benchfeed("status").stdout
    assert "Last import" in status and "never" not in status and "daemon" not in status
    assert "may have more" not in benchfeed("runs", "softmax").stdout


# ---- Traces ----

@pytest.mark.parametrize("folder", ["flat-checkout", "array-of-traces", "two-folders"])
def test_ones_own_traces_claim_nothing_of_the_public_dataset(lab, benchfeed, db, folder):
    new = lab.read(SAVED / folder, "--strict").cycle["new"]
    assert new > 0 and lab.read(SAVED / folder).cycle["new"] == benchfeed("replay", "--source", "lab").cycle["new"] == 0
    stored = json.dumps([db.contents(view) for view in ("manifests", "runs", "sources")]).lower()
    assert not [word for word in ("huggingface", "apache", "llm-generated", "flashinfer", "commit") if word in stored]
    benchfeed("verify")


def test_ones_own_traces_regress_too(lab, db):
    folder = shutil.copytree(SAVED / "flat-checkout", lab.folder / "traces")
    lab.read(folder)
    file = folder / "traces" / "first_try.jsonl"
    trace = json.loads(file.read_text())
    was = trace["evaluation"]["performance"]["latency_ms"]
    trace["evaluation"]["performance"]["latency_ms"] *= 2
    trace["evaluation"]["timestamp"] = "2026-09-30T00:00:00"
    file.write_text(json.dumps(trace))
    lab.read(folder)
    assert lab.regressions() == [(pytest.approx(was * 1000), pytest.approx(was * 2000))]
    assert [ranked for _, _, ranked in lab.history()] == [False, True]


def test_traces_are_either_ones_own_or_the_public_datasets(lab, benchfeed, db):
    lab.configure("[source lab]\ntype = table")
    said = benchfeed("import", SAVED / "flat-checkout", code=2).stderr
    assert "--revision" in said and "--source" in said
    assert "only one of them" in lab.read(SAVED / "flat-checkout", "--revision", COMMIT, code=2).stderr
    assert db.count("runs") == 0


# ---- Snapshots ----

def test_a_snapshot_leaves_it_out_and_says_so(lab, benchfeed, db):
    public, mine, file = (lab.folder / name for name in ("public", "mine", "snapshot.zst"))
    benchfeed("import", shutil.copytree(SAVED / "flat-checkout", public), "--revision", COMMIT)
    benchfeed("snapshot", file)
    before = unpacked(file)
    lab.read(shutil.copytree(public, mine))
    lab.add(night(1, 10))
    assert "Left out, as private: lab." in benchfeed("snapshot", file).stdout
    assert unpacked(file) == before
    assert benchfeed("snapshot", file, "--json").json["left_out"] == ["lab"]
    benchfeed("snapshot", file, "--source", "lab", "--force")
    assert "huggingface" in before and "huggingface" not in unpacked(file)


def test_a_snapshot_that_names_it_merges_where_it_has_no_section(lab, benchfeed, db, other_db):
    there, file = {"BENCHFEED_DATABASE": other_db.url}, lab.folder / "snapshot.zst"
    lab.add(night(1, 10, shape="dtype=bf16"), night(3, 30, shape="dtype=bf16"))
    benchfeed("snapshot", file, "--source", "lab")
    benchfeed("import", file, env=there)
    assert other_db.snapshot() == db.snapshot() and other_db.contents("workloads") == db.contents("workloads")
    for day, env in ((2, there), (4, there), (5, None)):
        benchfeed("import", lab.write(night(day, 30, shape="dtype=bf16")), "--source", "lab", env=env)
    for source, target in ((there, None), (None, there)):
        benchfeed("snapshot", file, "--source", "lab", env=source)
        benchfeed("import", file, env=target)
    assert other_db.snapshot() == db.snapshot()
    assert ([ranked for _, _, ranked in lab.history()], other_db.events("run.regressed")) == ([False] * 4 + [True], [])
    benchfeed("verify", env=there)
