"""Which FlashInfer-Bench runs are ranked together, and which lose their rank to a later commit."""
import pytest
from support.faults import mend
from support.flashinfer_site import FlashinferSite
from support.pages import fetch, serve

NORM = "norm_h128"
TRACES = FlashinferSite.traces_path(NORM, "model-a")
FAILED = {"status": "RUNTIME_ERROR", "performance": None, "correctness": None}


@pytest.fixture
def site():
    with FlashinferSite(definitions=1, workloads=0) as running:
        yield running


@pytest.fixture
def two_variants(benchfeed, db, site):
    """Four runs of one case, by latency."""
    for author, uuid in (("baseline", "short"), ("model-a", "long"), ("model-a", "short"), ("baseline", "long")):
        site.add_trace(NORM, author)["workload"]["uuid"] = uuid
    site.commit()
    benchfeed("backfill")
    return db.rows("SELECT * FROM runs ORDER BY latency_ns")


def test_runs_are_ranked_within_their_variant_everywhere(benchfeed, two_variants):
    expected = [("short", 1), ("long", 1), ("short", 2), ("long", 2)]
    exported = benchfeed("export", "runs").json_lines
    shown = [benchfeed("show", run["digest"], "--json").json for run in two_variants]
    for runs in (two_variants, exported, shown):
        assert [(run["variant"], run["latency_rank"]) for run in runs] == expected
        assert len({run["comparison_key"] for run in runs}) == 1
    assert (shown[3]["ranked_runs"], shown[3]["best_rival"]["digest"]) == (2, two_variants[1]["digest"])
    groups = benchfeed("runs", NORM, "--json").json["groups"]
    assert [(group["variant"], group["ranked_runs"], [run["latency_rank"] for run in group["runs"]])
            for group in groups] == [("long", 2, [1, 2]), ("short", 2, [1, 2])]
    for text in (benchfeed("runs", NORM).stdout, fetch(f"{serve(benchfeed)}/benchmarks/{NORM}").body):
        assert "variant short" in text and "variant long" in text


def test_runs_of_two_variants_have_no_winner(benchfeed, two_variants):
    first, other, second, _ = (run["digest"] for run in two_variants)
    assert benchfeed("compare", second, "--json").json["winner"] == first
    across = benchfeed("compare", first, other, "--json", code=None).json
    assert (across["comparable"], across["winner"]) == (False, None)
    assert [each["part"] for each in across["differences"]] == ["variant"] and "variant" in across["verdict"]


@pytest.mark.parametrize("command", ["replay", "backfill"])
def test_stored_runs_get_their_variant(benchfeed, db, two_variants, command):
    db.rows("UPDATE run SET variant = NULL; UPDATE schedule SET hint = 'old'; DELETE FROM reply_cache")
    assert db.column("SELECT latency_rank FROM runs ORDER BY 1") == [1, 2, 3, 4]
    assert benchfeed(command).cycle["new"] == 0
    assert db.rows("SELECT * FROM runs ORDER BY latency_ns") == two_variants


def passed_states(db):
    return db.column("SELECT state FROM runs WHERE status = 'passed' ORDER BY observed_at")


@pytest.mark.parametrize("log", ["", "x" * 2**20], ids=["whole", "in pieces"])
def test_a_trace_that_a_failing_one_replaced_is_retracted_until_it_returns(benchfeed, db, site, log):
    replaced, left, other_gpu, kept = (site.add_trace(NORM, "model-a", size, log=log) for size in (1, 2, 3, 4))
    site.commit()
    benchfeed("backfill")
    site.files[TRACES] = []
    site.add_trace(NORM, "model-a", 1, **FAILED, log=log)
    site.add_trace(NORM, "model-a", 3, **FAILED, environment={"hardware": "NVIDIA H100"})
    site.add_trace(NORM, "model-a", 4, **FAILED, log=log)
    site.files[TRACES].append(kept)
    site.commit()
    assert benchfeed("backfill", "--since", "2026-09-01 00:05").cycle["retracted"] == 0
    assert benchfeed("backfill").cycle["retracted"] == 1
    benchfeed("replay")
    assert passed_states(db) == ["retracted", "live", "live", "live"]
    (event,) = db.events("run.retracted")
    assert "runtime_error" in event["detail"]["reason"]

    site.files[TRACES][-1] = replaced
    site.commit()
    benchfeed("backfill")
    benchfeed("replay")
    assert passed_states(db) == ["live"] * 4
    benchfeed("verify")


@pytest.mark.parametrize("days", [(0, 1), (1, 0)])
def test_checkouts_retract_in_any_order(benchfeed, db, site, tmp_path, days):
    revisions = []
    for day, evaluation in enumerate(({}, FAILED)):
        site.files[TRACES] = []
        site.add_trace(NORM, "model-a", **evaluation)
        revisions.append(site.commit())
        site.check_out(tmp_path / str(day))
    for day in days:
        benchfeed("import", tmp_path / str(day), "--revision", revisions[day], "--fetched-at", f"2026-09-1{day}")
    assert passed_states(db) == ["retracted"]


@pytest.mark.parametrize("file_stays", [True, False])
def test_the_failing_trace_may_come_in_another_file(benchfeed, db, site, file_stays):
    site.add_trace(NORM, "model-a", 1)
    site.files[site.traces_path(NORM, "kept")] = [site.add_trace(NORM, "model-a", 2)]
    other = site.add_trace(NORM, "model-a", 3)
    del site.files[TRACES][1]
    site.commit()
    benchfeed("backfill")
    site.files[site.traces_path(NORM, "rerun")] = [site.add_trace(NORM, "model-a", size, **FAILED) for size in (1, 2)]
    del site.files[TRACES]
    if file_stays:
        site.files[TRACES] = [other]
    site.commit()
    assert benchfeed("backfill").cycle["retracted"] == 1
    benchfeed("replay")
    assert passed_states(db) == ["retracted", "live", "live"]


@pytest.mark.parametrize("failing", ["model-a", "rerun"])
def test_a_file_that_could_not_be_read_has_dropped_no_trace(benchfeed, db, site, failing):
    site.add_trace(NORM, "model-a")
    site.commit()
    benchfeed("backfill")
    site.add_trace(NORM, "model-a", 2)
    site.add_trace(NORM, "model-a", **FAILED)
    site.files[site.traces_path(NORM, "rerun")] = [site.files[TRACES].pop()]
    site.commit()
    site.intercept = lambda path, handler: path.endswith(site.traces_path(NORM, failing)) and handler.answer(500, b"")
    benchfeed("backfill", code=1)
    mend(site)
    benchfeed("backfill")
    assert db.count("runs") == 3 and not db.events("run.retracted")


def test_an_import_retracts_only_from_a_file_that_it_was_given(benchfeed, db, site, tmp_path):
    site.add_trace(NORM, "model-a")
    site.add_trace(NORM, "model-a", 2)
    site.commit()
    benchfeed("import", site.check_out(tmp_path), "--revision", site.revision, "--fetched-at", "2026-09-10")
    rerun = site.traces_path(NORM, "rerun")
    site.add_trace(NORM, "model-a", **FAILED)
    _, kept, failed = site.files[TRACES]
    site.files.update({TRACES: [kept], rerun: [failed]})
    later = "--revision", site.commit(), "--fetched-at", "2026-09-11"
    site.check_out(tmp_path)
    (tmp_path / TRACES).unlink()
    benchfeed("import", tmp_path, *later)
    assert db.count("runs") == 3 and passed_states(db) == ["live", "live"]
    benchfeed("import", site.check_out(tmp_path), *later)
    assert passed_states(db) == ["retracted", "live"]
