"""Where a run is from: its solution, its links, and its source's credit."""
import pytest
from support import snapshots
from support.flashinfer_site import DATASET, FIRST_REVISION, FlashinferSite
from support.program import ROOT

NORM = "norm_h128"
HUB = "https://huggingface.co" + DATASET
FIB = "--source", "flashinfer-bench"


@pytest.fixture
def hub():
    """The model's solution has the baseline's main file, and a kernel of its own beside it."""
    with FlashinferSite(definitions=1, workloads=1) as site:
        for author in ("baseline", "model-a"):
            site.files[site.solution_path(NORM, author)]["sources"] = [
                {"path": "main.py", "content": "# the same"}, {"path": "kernel.cu", "content": f"// by {author}"}]
        site.commit(FIRST_REVISION)
        yield site


def label(author, traces_at=FIRST_REVISION):
    return (f"{author}_triton", author == "baseline",
            f"{HUB}/blob/{traces_at}/{FlashinferSite.traces_path(NORM, author)}",
            f"{HUB}/blob/{FIRST_REVISION}/{FlashinferSite.solution_path(NORM, author)}")


def tuples(db, query):
    return [tuple(row.values()) for row in db.rows(query)]


def labels(db):
    return tuples(db, "SELECT solution, is_baseline, url, solution_url FROM runs ORDER BY observed_at")


def test_solutions_with_one_digest_keep_their_names_roles_and_commits(benchfeed, db, other_db, hub, tmp_path):
    benchfeed("backfill", *FIB, "--base-url", hub.url)
    assert db.value("SELECT count(DISTINCT implementation) FROM run") == 1
    hub.add_trace(NORM, "model-a", batch_size=64)
    second = hub.commit()
    benchfeed("backfill", *FIB, "--base-url", hub.url)
    expected = [label("baseline"), label("model-a"), label("model-a", second)]
    assert labels(db) == expected
    benchfeed("replay", *FIB)
    assert labels(db) == expected
    benchfeed("snapshot", tmp_path / "all.jsonl.zst")
    benchfeed("import", tmp_path / "all.jsonl.zst", "--database", other_db.url)
    assert labels(other_db) == expected


def test_runs_of_an_older_release_get_their_labels_from_a_replay(benchfeed, db, hub):
    benchfeed("backfill", *FIB, "--base-url", hub.url)
    db.rows("UPDATE run SET solution = NULL, is_baseline = false, url = NULL, solution_url = NULL")
    benchfeed("replay", *FIB)
    assert labels(db) == [label("baseline"), label("model-a")]


def test_an_imported_file_has_a_link_only_if_it_lies_where_the_dataset_has_it(benchfeed, db, hub, tmp_path):
    hub.check_out(tmp_path)
    (tmp_path / hub.traces_path(NORM, "model-a")).rename(tmp_path / "mine.jsonl")
    benchfeed("import", tmp_path, tmp_path / "mine.jsonl", "--revision", FIRST_REVISION)
    assert labels(db) == [label("baseline"), ("model-a_triton", False, HUB, label("model-a")[3])]


def test_links_and_credit_name_the_public_sites(benchfeed, db, all_sources, tmp_path):
    pages = {"sol-execbench": "https://research.nvidia.com/benchmarks/sol-execbench/kernel/1",
             "gpu-mode": "https://www.gpumode.com/leaderboard/1"}
    for source, page in pages.items():
        for view, key in (("runs", "benchmark_key"), ("boards", "board_key")):
            query = f"SELECT DISTINCT url FROM {view} WHERE source = %s AND {key} IN ('kernel/1', 'leaderboard/1')"
            assert db.column(query, source) == [page]
    assert db.column("SELECT DISTINCT source FROM runs WHERE is_baseline OR solution > ''") == ["flashinfer-bench"]
    credits = tuples(db, "SELECT source, title, url, attribution, terms FROM sources ORDER BY 1")
    assert len(credits) == 3 and all(all(row) and row[2].startswith("https://") for row in credits)

    citation = benchfeed("snapshot", tmp_path / "all.jsonl.zst", "--json").json["citation"]
    assert all(f"{attribution} ({terms})" in citation for *_, attribution, terms in credits)
    lines = [line for line in snapshots.records(tmp_path / "all.jsonl.zst") if line.get("record") == "source"]
    assert [tuple(line[key] for key in ("name", "title", "url", "attribution", "terms")) for line in lines] == credits

    migration = (ROOT / "schema/migrations/024_from_23.sql").read_text()
    db.rows("UPDATE source SET url = NULL, attribution = NULL, terms = NULL")
    db.rows(migration[migration.index("UPDATE source s SET (url"):migration.index("-- ---- Definitions")])
    assert tuples(db, "SELECT * FROM sources ORDER BY 1") == credits


def test_a_snapshot_cannot_bring_a_link_that_runs_a_script(benchfeed, other_db, hub, tmp_path):
    benchfeed("backfill", *FIB, "--base-url", hub.url)
    benchfeed("snapshot", tmp_path / "all.jsonl.zst")
    lines = snapshots.records(tmp_path / "all.jsonl.zst")
    next(line for line in lines if line.get("runs"))["runs"][0]["url"] = "javascript:alert(1)"
    result = benchfeed("import", snapshots.write(tmp_path / "bad.jsonl", lines), "--database", other_db.url, code=1)
    assert "url is not a web address" in result.stderr and other_db.count("runs") == 0


def test_an_older_snapshot_has_its_solutions_and_a_backfill_adds_the_rest(benchfeed, other_db, hub, tmp_path):
    benchfeed("backfill", *FIB, "--base-url", hub.url)
    benchfeed("snapshot", tmp_path / "all.jsonl.zst")
    lines = snapshots.records(tmp_path / "all.jsonl.zst")
    for run in (run for line in lines if line.get("record") == "result" for run in line["runs"]):
        for member in "solution", "is_baseline", "url", "solution_url":
            run.pop(member, None)
    benchfeed("import", snapshots.write(tmp_path / "old.jsonl", lines), "--database", other_db.url)
    assert labels(other_db) == [("baseline_triton", False, HUB, None), ("model-a_triton", False, HUB, None)]
    benchfeed("backfill", *FIB, "--base-url", hub.url, "--database", other_db.url)
    assert labels(other_db) == [label("baseline"), label("model-a")]
