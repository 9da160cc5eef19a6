"""Polling the FlashInfer-Bench dataset. What holds for every source is in test_adapters.py."""
import copy
import gzip
import hashlib
import json

import pytest
from support.faults import mend, open_rejects
from support.flashinfer_site import FIRST_REVISION, INDEX, FlashinferSite
from support.loopback import encode
from support.pages import fetch, serve
from support.program import wait_until

NORM = "norm_h128"
DEFINITION = FlashinferSite.definition_path(NORM)
SOLUTION = FlashinferSite.solution_path(NORM, "model-a")
TRACES = FlashinferSite.traces_path(NORM, "model-a")
RUNS = 8


def run_spec(db, trace):
    query = "SELECT digest FROM runs WHERE state = 'live' AND observed_at = date_trunc('milliseconds', %s::timestamptz)"
    return db.spec(db.value(query, trace["evaluation"]["timestamp"]))


def implementation_of(db, trace):
    return db.spec(run_spec(db, trace)["implementationDigest"])


def digest_of(text):
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def test_an_unchanged_dataset_costs_one_request_even_with_bad_lines(benchfeed, site):
    site.files[TRACES].append(b"{cut")
    del site.files[site.solution_path(NORM, "baseline")]
    site.commit()
    assert benchfeed("backfill").cycle["rejected"] == 3
    assert not site.asked("blob/") + site.asked("workloads/") + site.asked("README")
    site.requests.clear()
    benchfeed("backfill")
    assert site.requests == [INDEX]
    daemon = benchfeed.daemon("--sweep", "100ms")
    assert [tick["requests"] for tick in daemon.wait_ticks(4)] == [1] * 4
    assert set(site.requests) == {INDEX}


def test_a_new_commit_adds_only_what_changed(benchfeed, db, site):
    benchfeed("backfill")
    manifests, events = db.count("manifests"), db.count("events")
    site.files[SOLUTION]["description"] = "Reworded."
    site.files[TRACES].reverse()
    site.files[TRACES][0]["workload"]["inputs"]["weight"]["path"] = "./blob/moved.safetensors"
    trace = site.add_trace(NORM, "model-a")
    site.commit()
    done = benchfeed("backfill")
    assert (done.cycle["new"], done.cycle["unchanged"]) == (1, RUNS // 2)
    assert (db.count("manifests"), db.count("events")) == (manifests + 1, events + 1)
    assert implementation_of(db, trace)["projectRevision"]["commit"] == FIRST_REVISION


def test_content_keeps_its_first_commit_and_old_runs_keep_their_content(benchfeed, db, site):
    source, traces, revisions = site.files[SOLUTION]["sources"][0], [], []
    for content in ("A", "B", "A"):
        source["content"] = content
        traces.append(site.add_trace(NORM, "model-a"))
        revisions.append(site.commit())
        benchfeed("backfill")
    before = db.snapshot(), db.count("manifests")
    assert benchfeed("replay").cycle["new"] == 0
    assert (db.snapshot(), db.count("manifests")) == before
    found = [implementation_of(db, trace) for trace in traces]
    assert [each["source"]["contentDigest"] for each in found] == [digest_of(content) for content in "ABA"]
    assert [each["projectRevision"]["commit"] for each in found] == [revisions[0], revisions[1], revisions[0]]
    assert db.count("runs") == RUNS + 3


def test_a_changed_definition_moves_no_run(benchfeed, db, site):
    benchfeed("backfill")
    site.files[DEFINITION]["inputs"]["weight"]["dtype"] = "float16"
    trace = site.add_trace(NORM, "model-a")
    site.commit()
    assert benchfeed("backfill").cycle["new"] == 1
    assert benchfeed("replay").cycle["new"] == 0
    old, new = implementation_of(db, site.files[TRACES][0]), implementation_of(db, trace)
    assert ("fp16" in old["support"]["dtypes"], "fp16" in new["support"]["dtypes"]) == (False, True)
    assert old["projectRevision"] == new["projectRevision"]


def test_a_corrected_trace_supersedes_its_run(benchfeed, db, site):
    benchfeed("backfill")
    site.files[TRACES][0]["evaluation"]["performance"]["latency_ms"] = 0.75
    site.commit()
    assert benchfeed("backfill").cycle["superseded"] == 1
    assert run_spec(db, site.files[TRACES][0])["timing"]["latencyNs"] == {"mean": 750000}


def test_solutions_with_one_name_stay_with_their_definitions(benchfeed, db, site):
    benchfeed("backfill")
    for definition in (NORM, "norm_h256"):
        content = site.files[site.solution_path(definition, "model-a")]["sources"][0]["content"]
        trace = site.files[site.traces_path(definition, "model-a")][0]
        assert implementation_of(db, trace)["source"]["contentDigest"] == digest_of(content)
    labels = db.column("SELECT DISTINCT manifest #> '{metadata,labels}' FROM manifests"
                       " WHERE kind = 'ImplementationRevision' ORDER BY 1")
    assert labels == [{"role": "baseline", "author": "baseline"}, {"role": "llm-generated", "author": "model-a"}]


def test_failed_runs_are_stored_unranked(benchfeed, db, site):
    crashed = site.add_trace(NORM, "model-a", status="RUNTIME_ERROR", performance=None, correctness=None, log="é\n")
    wrong = site.add_trace(NORM, "model-a", status="INCORRECT_NUMERICAL", performance=None,
                           correctness={"max_absolute_error": "Infinity", "max_relative_error": float("nan")})
    site.add_trace(NORM, "model-a", status="REWARD_HACK", performance={"latency_ms": 1e-6})
    site.commit()
    benchfeed("backfill", "--strict")
    assert db.column("SELECT status FROM runs WHERE latency_rank IS NULL ORDER BY 1") == [
        "incorrect_numerical", "runtime_error", "suspected_reward_hack"]
    assert run_spec(db, crashed)["evidence"]["logs"]["digest"] == digest_of("é\n")
    assert run_spec(db, wrong)["correctness"] == {"comparator": "sol_execbench_eval"}


def test_maps_tolerances_scalars_languages_and_local_hardware(benchfeed, db, site):
    site.files[SOLUTION]["spec"] = {"language": "cuda_cpp", "target_hardware": ["LOCAL"], "entry_point": "gone.cu::go"}
    site.files[SOLUTION]["sources"][0]["content"] = ""
    trace = site.files[TRACES][0]
    trace["workload"]["tolerance"] = {"max_atol": 0.5, "max_rtol": 0.25}
    site.commit()
    benchfeed("backfill", "--strict")
    implementation, case = implementation_of(db, trace), db.spec(run_spec(db, trace)["workloadDigest"])
    assert implementation["callable"] == {"language": "cuda", "path": "main.py", "symbol": "go"}
    assert implementation["support"] == {"hardwareArchitectures": ["unknown"], "productsTested": [],
                                         "dtypes": ["bf16", "fp32"]}
    assert "source" not in implementation
    assert case["correctness"] == {"comparator": "sol_execbench_eval", "maxAbsoluteError": 0.5,
                                   "maxRelativeError": 0.25}
    assert case["scalars"] == {"eps": {"dtype": "fp32", "value": 1e-6}}
    assert case["tensors"]["weight"] == {"shape": [128], "dtype": "fp32", "data": {"generator": "safetensors"}}


def test_tells_apart_time_and_hardware_and_reports_a_contradiction(benchfeed, db, site):
    first = site.files[TRACES][0]
    later, elsewhere, contradiction = (copy.deepcopy(first) for _ in range(3))
    later["evaluation"]["timestamp"] = "2026-10-01T00:00:00"
    elsewhere["evaluation"]["environment"]["hardware"] = "NVIDIA H100"
    contradiction["evaluation"]["performance"]["latency_ms"] = 9
    site.files[TRACES] += [first, later, elsewhere, contradiction]
    site.commit()
    done = benchfeed("backfill")
    assert (done.cycle["new"], done.cycle["superseded"], done.cycle["rejected"]) == (RUNS + 2, 0, 1)
    (reason,) = open_rejects(db).values()
    assert reason.startswith("line 6: an earlier line has another result")


def test_each_bad_line_costs_only_itself_until_it_is_mended(benchfeed, db, site):
    good = site.files[TRACES]
    site.files[TRACES] = [b"{", good[0], b"", b"\xff not JSON", b"[1]", encode(good[0])[:90]]
    site.add_trace(NORM, "model-a", status="EXPLODED")
    site.add_trace(NORM, "model-a", timestamp="yesterday")
    site.add_trace(NORM, "model-a", performance={"latency_ms": 0})
    site.add_trace(NORM, "model-a")["workload"]["axes"] = {}
    site.add_trace(NORM, "model-a")["definition"] = 256
    site.add_trace(NORM, "model-a")["evaluation"] = None
    site.files[TRACES].append(encode(good[1]) + b"\r")
    site.commit()
    done = benchfeed("backfill")
    assert [done.cycle[count] for count in ("new", "skipped", "rejected", "failed")] == [RUNS, 1, 9, 0]
    reasons = dict(reason.split(": ", 1) for reason in open_rejects(db).values())
    assert set(reasons) == {f"line {number}" for number in (1, 4, 5, 6, 7, 8, 9, 10, 11)}
    for number, cause in {7: "EXPLODED", 8: "timestamp", 9: "latency_ms", 10: "batch_size", 11: "definition"}.items():
        assert cause in reasons[f"line {number}"]
    site.files[TRACES] = good
    site.commit()
    benchfeed("backfill", "--strict")
    assert open_rejects(db) == {}


def test_a_line_that_names_an_unknown_definition_is_rejected_until_it_is_gone(benchfeed, db, site):
    site.add_trace(NORM, "model-a")["definition"] = "unknown"
    site.commit()
    done = benchfeed("backfill", "--strict", code=1)
    assert (done.cycle["new"], done.cycle["rejected"], db.count("benchmarks")) == (RUNS, 1, 2)
    assert list(open_rejects(db).values()) == ["the definition of unknown is not in the dataset, or could not be read"]
    site.files[TRACES].pop()
    site.commit()
    benchfeed("backfill", "--strict")
    assert open_rejects(db) == {} and db.column("SELECT state FROM runs") == ["live"] * RUNS


@pytest.mark.parametrize("path", [DEFINITION, SOLUTION])
def test_an_earlier_version_never_stands_in_for_a_file_that_failed(benchfeed, db, site, path):
    benchfeed("backfill")
    site.files[SOLUTION]["sources"][0]["content"] = "new"
    site.files[DEFINITION]["inputs"]["weight"]["dtype"] = "float16"
    trace = site.add_trace(NORM, "model-a")
    site.commit()
    site.intercept = lambda asked, handler: asked.endswith(path) and handler.answer(503, b"")
    benchfeed("backfill", code=1)
    benchfeed("replay")
    assert db.count("runs") == RUNS
    assert any("could not be read" in reason for reason in open_rejects(db).values())

    mend(site)
    site.requests.clear()
    assert benchfeed("backfill", "--strict").cycle["new"] == 1
    assert not site.asked("norm_h256")
    implementation = implementation_of(db, trace)
    assert implementation["source"]["contentDigest"] == digest_of("new")
    assert "fp16" in implementation["support"]["dtypes"]
    benchfeed("replay")
    assert (db.count("runs"), open_rejects(db)) == (RUNS + 1, {})


def test_a_daemon_retries_a_failed_file_without_a_new_commit(benchfeed, db, site):
    site.intercept = lambda path, handler: (path.endswith(SOLUTION) and len(site.asked(SOLUTION)) == 1
                                            and handler.answer(404, b""))
    assert benchfeed.daemon().logs("cycle.done")[0]["failed"] == 1
    wait_until(lambda: db.count("runs") == RUNS and not open_rejects(db), "the healing")


def test_a_solution_that_comes_later_brings_its_traces(benchfeed, db, site):
    solution = site.files.pop(SOLUTION)
    site.commit()
    assert benchfeed("backfill").cycle["rejected"] == 2
    site.files[SOLUTION] = solution
    site.commit()
    assert benchfeed("backfill").cycle["new"] == 2
    assert open_rejects(db) == {}


def test_contested_solutions_are_rejected(benchfeed, db, site):
    rival = copy.deepcopy(site.files[SOLUTION])
    rival["sources"][0]["content"] = "another"
    site.files[site.solution_path(NORM, "model-b")] = rival
    site.commit()
    assert benchfeed("backfill").cycle["new"] == RUNS - 2
    assert set(open_rejects(db).values()) == {"two different files hold the solution model-a_triton of norm_h128"}


def test_follows_redirects_to_another_host_and_escapes_paths(benchfeed, db, site):
    site.add_definition("odd name#1?é", 64, workloads=1)
    site.files["traces/../../secret.jsonl"] = []
    site.commit()
    store = FlashinferSite()
    store.commits = site.commits
    store.start()
    site.intercept = lambda path, handler: ("/traces/" in path
                                            and handler.answer(302, b"", {"Location": store.url + path}))
    benchfeed("backfill", "--strict")
    store.stop()
    assert (db.count("runs"), len(store.files_asked()), site.asked("secret")) == (RUNS + 2, 6, [])


@pytest.mark.parametrize("part, body", [(INDEX, {"sha": "main"}), ("/definitions?", [])])
def test_an_index_of_another_shape_is_drift(benchfeed, site, part, body):
    site.intercept = lambda path, handler: part in path and handler.answer(200, json.dumps(body).encode())
    assert benchfeed("backfill", code=1).logs("schema.drift")
    assert site.files_asked() == []


def test_a_filtered_pass_does_not_use_up_the_commit(benchfeed, db, site):
    assert benchfeed("backfill", "--benchmark", NORM, "--since", "2026-09-01 00:03").cycle["new"] == 2
    assert not site.asked("norm_h256")
    benchfeed("backfill")
    assert db.count("runs") == RUNS


def test_every_read_command_and_page_shows_these_runs(benchfeed, db, site):
    site.add_trace(NORM, "model-a", status="TIMEOUT", performance=None, environment={"hardware": "NVIDIA H20"})
    site.commit()
    benchfeed("backfill")
    second, failed = (db.rows(f"SELECT * FROM runs WHERE benchmark = '{NORM}' AND {which}")[0]
                      for which in ("latency_rank = 2", "status = 'timeout'"))
    expected = {("status",): "flashinfer-bench", ("boards",): NORM, ("board", NORM): "model-a",
                ("runs", NORM, "--user", "model-a", "--stack", "2.8.0"): "model-a", ("runs", NORM): "timeout",
                ("events", "--benchmark", NORM): "model-a", ("show", second["external_id"]): second["digest"],
                ("show", failed["digest"][:20]): "timeout", ("compare", second["external_id"]): "baseline",
                ("compare", failed["digest"], second["digest"]): "NVIDIA H20"}
    for command, text in expected.items():
        assert text in benchfeed(*command).stdout, command
        assert text in json.dumps(benchfeed(*command, "--json").json), command
    assert failed["external_id"] in benchfeed("export", "runs", "--format", "csv").stdout
    benchfeed("verify")

    address = serve(benchfeed)
    pages = {"/": NORM, f"/boards/{NORM}": "model-a", f"/runs/{second['digest']}": second["external_id"],
             f"/runs/{failed['digest']}": "timeout"}
    for path, text in pages.items():
        for prefix in ("", "/api"):
            assert text in fetch(address + prefix + path).body, prefix + path

    benchfeed("retract", second["external_id"], "--reason", "a test")
    assert benchfeed("replay").cycle["new"] == 0
    assert db.column("SELECT digest FROM runs WHERE state = 'retracted'") == [second["digest"]]


DAMAGE = {"empty": lambda body: b"", "between lines": lambda body: body[:body.index(b"\n") + 1],
          "within a line": lambda body: body[:-10], "a digit": lambda body: body.replace(b"0.5", b"0.6")}


@pytest.mark.parametrize("is_large", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_file_that_is_not_as_listed_fails_and_the_next_pass_heals_it(benchfeed, db, site, damage, is_large):
    if is_large:
        site.large_size = 0
    site.intercept = lambda path, handler: (
        path.endswith(TRACES) and handler.answer(200, DAMAGE[damage](site.reply(path)[1])))
    (failure,) = benchfeed("backfill", "--retries", "1", code=1).logs("fetch.failed")
    assert "the list of files gives" in failure["error"] and len(site.asked(TRACES)) == 2
    assert db.count("runs") == RUNS - 2 and not open_rejects(db)
    mend(site)
    assert benchfeed("backfill", "--strict").cycle["new"] == 2


def test_a_solution_that_is_not_as_listed_is_not_stored(benchfeed, db, site):
    site.intercept = lambda path, handler: (
        path.endswith(SOLUTION) and handler.answer(200, site.reply(path)[1].replace(b"made-up", b"made-UP")))
    benchfeed("backfill", "--retries", "0", code=1)
    mend(site)
    benchfeed("backfill", "--strict")
    content = site.files[SOLUTION]["sources"][0]["content"]
    assert implementation_of(db, site.files[TRACES][0])["source"]["contentDigest"] == digest_of(content)


def test_a_file_that_is_listed_as_empty_is_requested_once(benchfeed, site):
    site.files[TRACES] = b""
    site.commit()
    benchfeed("backfill", "--strict")
    assert site.files_asked().count(TRACES) == 1


def test_files_that_were_compressed_for_the_transfer_are_as_listed(benchfeed, db, site):
    for path in TRACES, SOLUTION:
        site.files[path + ".gz"] = gzip.compress(encode(site.files.pop(path)))
    site.commit()
    site.intercept = lambda path, handler: "/resolve/" in path and handler.answer(
        200, gzip.compress(site.reply(path)[1]), {"Content-Encoding": "gzip"})
    assert benchfeed("backfill", "--strict").cycle["new"] == RUNS
