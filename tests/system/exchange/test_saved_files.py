"""Files in the forms that people really save. Those under fixtures/saved are made up."""
import gzip
import hashlib
import json
import os
import shutil
from datetime import datetime, timezone

import pytest
from support.faults import mend
from support.flashinfer_site import FIRST_REVISION, FlashinferSite
from support.program import ROOT

SAVED = ROOT / "tests" / "fixtures" / "saved"
REVISION = ["--revision", FIRST_REVISION]
SAVED_AT = datetime(2026, 9, 6, 18, tzinfo=timezone.utc)
DAY1, DAY2 = "def run(x): return x", "def run(x): return x + 0"
BOARD = json.loads((SAVED / "wrapped-board.json").read_text())["response"]
TRACES = json.loads((SAVED / "array-of-traces" / "traces.json").read_text())


@pytest.fixture
def saved(tmp_path):
    return shutil.copytree(SAVED, tmp_path / "saved")


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))
    return file


def as_lines(documents):
    return "".join(json.dumps(document) + "\n" for document in documents)


def code_by_latency(db):
    """Of the runs that count, by milliseconds."""
    texts = {"sha256:" + hashlib.sha256(text.encode()).hexdigest(): text for text in (DAY1, DAY2)}
    return {row["ms"]: texts[row["code"]] for row in db.rows(
        "SELECT latency_ns / 1000000 AS ms, i.manifest #>> '{spec,source,contentDigest}' AS code"
        " FROM runs JOIN manifests r USING (digest)"
        " JOIN manifests i ON i.digest = r.manifest #>> '{spec,implementationDigest}' WHERE state = 'live'")}


def open_rejects(db):
    return db.column("SELECT reason FROM rejects WHERE resolved_at IS NULL ORDER BY 1")


def errors(done):
    return " ".join(line["error"] for line in done.logs() if line["level"] == "error")


def dates(db):
    return db.column("SELECT DISTINCT valid_from FROM standings ORDER BY 1")


# ---- The nearest solution ----

@pytest.mark.parametrize("date", [["--fetched-at", "2026-10-01"], []], ids=["dated", "by file time"])
def test_each_trace_takes_the_nearest_solution_also_when_read_again(benchfeed, db, saved, date):
    for command in [["import", saved / "two-folders", *REVISION, *date]] * 2 + [
            ["replay", "--source", "flashinfer-bench"]]:
        benchfeed(*command, "--strict")
        assert (code_by_latency(db), db.count("runs")) == ({1: DAY1, 2: DAY2}, 2)


@pytest.mark.parametrize("solution, trace", [
    ("a/b/solution.json", "c/trace.json"), ("solution.json", "out/1/2/trace.json"),
    ("solutions/me/scale/scale_h8/try1.json", "traces/me/scale/scale_h8.jsonl")])
def test_the_nearest_solution_is_found_in_deeper_folders_and_in_two_checkouts(benchfeed, db, saved, solution, trace):
    for day in (saved / "two-folders").glob("day*"):
        for old, new in (("solution.json", solution), ("trace.json", trace)):
            (day / new).parent.mkdir(parents=True, exist_ok=True)
            (day / old).rename(day / new)
    benchfeed("import", saved / "two-folders", *REVISION, "--strict")
    assert code_by_latency(db) == {1: DAY1, 2: DAY2}


def test_a_trace_between_two_solutions_is_rejected_until_it_is_moved(benchfeed, db, saved):
    folder = saved / "two-folders"
    trace = (folder / "day2" / "trace.json").rename(folder / "trace.json")
    assert benchfeed("import", folder, *REVISION).cycle["rejected"] == 1
    assert code_by_latency(db) == {1: DAY1}
    assert "neither lies nearer" in open_rejects(db)[0]
    trace.rename(folder / "day2" / "trace.json")
    benchfeed("import", folder, *REVISION, "--strict")
    assert (code_by_latency(db), open_rejects(db)) == ({1: DAY1, 2: DAY2}, [])


def test_copies_of_one_solution_are_no_rivals(benchfeed, db, saved):
    folder = saved / "two-folders"
    shutil.copy(folder / "day1" / "solution.json", folder / "day2")
    (folder / "day2" / "trace.json").rename(folder / "trace.json")
    benchfeed("import", folder, *REVISION, "--strict")
    assert code_by_latency(db) == {1: DAY1, 2: DAY1}


def test_no_farther_solution_stands_in_for_one_that_was_rejected(benchfeed, db, saved):
    solution = saved / "two-folders" / "day2" / "solution.json"
    write(solution, {**json.loads(solution.read_text()), "sources": []})
    assert benchfeed("import", saved / "two-folders", *REVISION).cycle["rejected"] == 2
    assert code_by_latency(db) == {1: DAY1}
    assert any("day2/solution.json was rejected" in reason for reason in open_rejects(db))


def test_a_bad_line_stays_rejected_beside_a_good_file_of_the_same_name(benchfeed, db, saved):
    trace = saved / "two-folders" / "day1" / "trace.json"
    write(trace, "{broken\n" + trace.read_text())
    benchfeed("import", saved / "two-folders", *REVISION)
    assert (db.count("runs"), len(open_rejects(db))) == (2, 1)


# ---- Content decides ----

def test_a_checkout_need_not_have_the_usual_paths(benchfeed, db):
    assert benchfeed("import", SAVED / "flat-checkout", *REVISION, "--strict").cycle["new"] == 1
    assert db.column("SELECT benchmark FROM runs") == ["scale_h8"]


def test_a_definition_may_lie_beside_the_folders_of_solutions_and_traces(benchfeed, saved):
    folder = saved / "flat-checkout"
    (folder / "definitions" / "scale_h8.json").rename(folder / "definition.json")
    (folder / "definitions").rmdir()
    write(folder / "settings.json", {"warmup": 3})
    assert benchfeed("import", folder, *REVISION, "--strict").cycle["new"] == 1


def test_traces_may_lie_in_any_folder_beside_that_of_the_solutions(benchfeed, saved):
    folder = saved / "flat-checkout"
    (folder / "results").mkdir()
    (folder / "traces").rename(folder / "results" / "monday")
    write(folder / "results" / "notes.txt", "Made up.")
    write(folder / "workloads" / "scale_h8.jsonl", (SAVED / "workload.jsonl").read_text())
    done = benchfeed("import", folder, *REVISION, "--strict")
    assert (done.cycle["new"], done.logs("import.failed")) == (1, [])


def test_a_checkouts_file_is_read_whatever_its_ending(benchfeed, saved):
    traces = saved / "flat-checkout" / "traces"
    (traces / "first_try.jsonl").rename(traces / "first_try.log")
    (traces / "plot.png").write_bytes(b"\x89PNG\r\n")
    assert benchfeed("import", saved / "flat-checkout", *REVISION, "--strict").cycle["new"] == 1


def test_one_file_may_hold_the_traces_of_several_definitions(benchfeed, db, tmp_path):
    dataset = FlashinferSite()
    traces = [line for path in list(dataset.files) if path.startswith("traces/") for line in dataset.files.pop(path)]
    dataset.files["traces/all.jsonl"] = [b"{broken", *traces]
    dataset.commit(FIRST_REVISION)
    done = benchfeed("import", dataset.check_out(tmp_path), *REVISION)
    assert (done.cycle["new"], done.cycle["rejected"]) == (8, 1)
    assert benchfeed("replay", "--source", "flashinfer-bench").cycle["unchanged"] == 8
    assert [reason[:7] for reason in open_rejects(db)] == ["line 1:"]


def poll(benchfeed, dataset):
    return benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url, "--strict").cycle


def test_a_poll_needs_no_usual_paths_either_and_fetches_each_file_once(benchfeed, db):
    with FlashinferSite(folder=SAVED / "flat-checkout") as dataset:
        assert poll(benchfeed, dataset)["new"] == 1
        fetched = len(dataset.requests)
        dataset.files["traces/first_try.jsonl"] += as_lines(TRACES[1:]).encode()
        dataset.commit()
        assert poll(benchfeed, dataset)["new"] == 1
        assert [path for path in dataset.requests[fetched:] if "mine.json" in path] == []
        assert poll(benchfeed, dataset)["requests"] == 1
    assert benchfeed("replay", "--source", "flashinfer-bench", "--strict").cycle["new"] == 0
    assert db.column("SELECT benchmark FROM runs") == ["scale_h8"] * 2


@pytest.mark.parametrize("log", ["", "x" * 400_000], ids=["small", "in pieces"])
def test_a_polled_file_may_hold_the_traces_of_several_definitions(benchfeed, db, log):
    with FlashinferSite() as dataset:
        paths = [path for path in dataset.files if path.startswith("traces/")]
        traces = [line for path in paths for line in dataset.files.pop(path)]
        for trace in traces:
            trace["evaluation"]["log"] = log
        dataset.files["traces/me/rmsnorm/all.jsonl"] = traces
        dataset.commit()
        assert poll(benchfeed, dataset)["new"] == 8
    assert db.column("SELECT count(*) FROM runs GROUP BY benchmark") == [4, 4]


def rename(old, new):
    return lambda files: files.update({new: files.pop(old)})


def join_traces(files, log=""):
    joined = files[FlashinferSite.traces_path("norm_h128", "model-a")]
    joined[1:1] = files.pop(FlashinferSite.traces_path("norm_h256", "model-a"))
    for trace in joined:
        trace["evaluation"]["log"] = log


MISLEADING = {
    "definition": rename(FlashinferSite.definition_path("norm_h128"), "definitions/mine/first.json"),
    "solution": rename(FlashinferSite.solution_path("norm_h128", "model-a"), "solutions/me/x/norm_h256/a.json"),
    "kind": rename(FlashinferSite.solution_path("norm_h128", "model-a"), "definitions/mine/solution.json"),
    "traces": rename(FlashinferSite.traces_path("norm_h128", "model-a"), "traces/me/x/norm_h256.jsonl"),
    "some traces": join_traces,
    "some traces in pieces": lambda files: join_traces(files, "x" * 400_000),
}


@pytest.mark.parametrize("form", MISLEADING)
def test_content_decides_where_a_usual_path_misleads(benchfeed, db, other_db, tmp_path, form):
    with FlashinferSite() as dataset:
        MISLEADING[form](dataset.files)
        dataset.commit(FIRST_REVISION)
        benchfeed("import", dataset.check_out(tmp_path), *REVISION, "--strict", "--database", other_db.url)
        assert poll(benchfeed, dataset)["new"] == 8
        assert len(set(dataset.files_asked())) == len(dataset.files_asked())
        assert poll(benchfeed, dataset)["requests"] == 1
        stored = db.count("reply"), db.count("adapter_note")
        dataset.files["README.md"] = b"Reworded."
        dataset.commit()
        assert poll(benchfeed, dataset)["requests"] == 4
        assert (db.count("reply"), db.count("adapter_note")) == stored
    assert (db.snapshot(), open_rejects(db), db.count("benchmarks")) == (other_db.snapshot(), [], 2)
    benchfeed("replay", "--source", "flashinfer-bench")
    assert (db.snapshot(), open_rejects(db)) == (other_db.snapshot(), [])


def test_so_it_does_within_a_daemons_first_pass(benchfeed, db):
    with FlashinferSite() as dataset:
        MISLEADING["definition"](dataset.files)
        dataset.commit()
        daemon = benchfeed.daemon("--source", "flashinfer-bench", "--base-url", dataset.url).stop()
    assert daemon.logs("cycle.done")[0]["new"] == 8


def test_a_stray_file_that_fails_costs_no_other_and_is_read_later(benchfeed, db):
    with FlashinferSite() as dataset:
        dataset.files["traces/extra.jsonl"] = dataset.files.pop(dataset.traces_path("norm_h128", "baseline"))
        dataset.commit()
        dataset.intercept = lambda path, handler: path.endswith("extra.jsonl") and handler.answer(503, b"")
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url, code=1)
        assert db.count("runs") == 6
        mend(dataset)
        assert poll(benchfeed, dataset)["new"] == 2


def test_a_poll_passes_over_no_json_for_its_ending(benchfeed, db):
    with FlashinferSite() as dataset:
        files = dataset.files
        files["traces/a.ndjson"] = files.pop(dataset.traces_path("norm_h128", "baseline"))
        files["traces/b/norm_h128.json"] = files.pop(dataset.traces_path("norm_h128", "model-a"))
        files["solutions/c.JSON"] = files.pop(dataset.solution_path("norm_h128", "model-a"))
        files["traces/array.json"] = json.dumps(files.pop(dataset.traces_path("norm_h256", "model-a"))).encode()
        files["traces/README.md"] = b"Made up."
        dataset.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)
    assert db.count("runs") == 6 and db.column("SELECT item FROM rejects") == ["traces/array.json"]


ARRAYS = {
    "indented": lambda: json.dumps(TRACES, indent=2).encode(),
    "on one line": lambda: json.dumps(TRACES).encode(),
    "a trace a line": lambda: ("[\n" + ",\n".join(map(json.dumps, TRACES)) + "\n]\n").encode(),
    "PowerShell": lambda: ("\ufeff" + json.dumps(TRACES, indent=4).replace("\n", "\r\n")).encode("utf-16-le"),
    "gzip": lambda: gzip.compress(json.dumps(TRACES).encode()),
    "in an object": lambda: json.dumps({"count": 2, "traces": TRACES}, indent=1).encode(),
    "with brackets and NaN": lambda: json.dumps([{"note": '"]}\\', "x": float("nan"), **t} for t in TRACES]).encode(),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_an_array_of_traces_gives_a_run_for_each(benchfeed, db, saved, form):
    (saved / "array-of-traces" / "traces.json").write_bytes(ARRAYS[form]())
    benchfeed("import", saved / "array-of-traces", *REVISION, "--strict")
    assert db.column("SELECT latency_ns FROM runs") == [500000] * 2
    assert benchfeed("replay", "--source", "flashinfer-bench", "--strict").cycle["unchanged"] == 2


def test_a_scalar_that_was_saved_as_text_gives_the_same_run(benchfeed, db, tmp_path):
    dataset = FlashinferSite(definitions=1)
    benchfeed("import", dataset.check_out(tmp_path), *REVISION)
    for trace in dataset.files[dataset.traces_path("norm_h128", "model-a")]:
        trace["workload"]["inputs"]["eps"]["value"] = "1e-06"
    dataset.commit(FIRST_REVISION)
    assert benchfeed("import", dataset.check_out(tmp_path), *REVISION, "--strict").cycle["unchanged"] == 4
    assert db.count("runs") == 4


def test_an_array_that_is_cut_short_is_not_taken_for_whole(benchfeed, db, saved):
    write(saved / "array-of-traces" / "traces.json", json.dumps(TRACES, indent=2)[:-40])
    assert "cut short" in errors(benchfeed("import", saved / "array-of-traces", *REVISION, code=1))


BUNDLES = {"object": lambda parts: parts,
           "array": lambda parts: [parts["definition"], parts["solution"], *parts["traces"]],
           "lines": lambda parts: as_lines([*parts["traces"], parts["solution"], parts["definition"]]),
           "joined files": lambda parts: "".join(json.dumps(parts[name], indent=2) for name in sorted(parts)[::-1])}


@pytest.mark.parametrize("form", BUNDLES)
def test_one_file_may_hold_a_definition_its_solution_and_their_traces(benchfeed, db, tmp_path, form):
    parts = {file.stem: json.loads(file.read_text()) for file in (SAVED / "array-of-traces").iterdir()}
    file = write(tmp_path / "all.json", BUNDLES[form](parts))
    assert benchfeed("import", file, *REVISION, "--strict").cycle["new"] == 2


# ---- Wrappers ----

WRAPPERS = {
    "as saved": json.loads((SAVED / "wrapped-board.json").read_text()),
    "beside the data": {"fetchedAt": "2026-09-06T20:00:00+02:00", **BOARD},
    "without the envelope": {"url": "u", "timestamp": SAVED_AT.timestamp(), "board": BOARD["data"]},
    "as text": {"body": json.dumps(BOARD), "status": 200, "time": 0.25, "saved_ms": SAVED_AT.timestamp() * 1000},
    "with headers": {"headers": {"Date": "Sun, 06 Sep 2026 18:00:00 GMT"}, "json": BOARD},
    "deeper": {"meta": {"captured_at_utc": "20260906T180000Z"}, "boards": {"1": {"payload": BOARD}}},
    "with other times": {"date": "2026-09-05", "created_at": "2026-01-01T00:00:01Z", "expires": "2026-09-07T00:00:00",
                         "retrieved": "2026-09-06 18:00", "retrieved_by": "bot 7", "result": BOARD},
}


@pytest.mark.parametrize("form", WRAPPERS)
def test_a_wrapped_reply_is_read_and_dated_as_the_option_would(benchfeed, db, other_db, tmp_path, form):
    done = benchfeed("import", write(tmp_path / "wrapped", WRAPPERS[form]), "--strict", "--json")
    assert (dates(db), done.json["dated_by_file_time"]) == ([SAVED_AT], 0)
    benchfeed("import", write(tmp_path / "plain", BOARD), "--fetched-at", SAVED_AT.isoformat(),
              env={"BENCHFEED_DATABASE": other_db.url})
    benchfeed("replay", "--strict")
    standings = "SELECT * FROM standings ORDER BY participant"
    assert db.rows(standings) == other_db.rows(standings) != []


@pytest.mark.parametrize("name", ["contest_start", "as_seen", "expires", "start_time", "saved_by_at"])
def test_a_time_under_another_name_dates_nothing(benchfeed, db, tmp_path, name):
    file = write(tmp_path / "wrapped", {"url": "u", name: "2026-09-05T00:00:00Z", "response": BOARD})
    os.utime(file, (SAVED_AT.timestamp(),) * 2)
    assert (benchfeed("import", file, "--json").json["dated_by_file_time"], dates(db)) == (1, [SAVED_AT])


@pytest.mark.parametrize("by", ["its wrapper", "the option", "its file"])
def test_a_board_is_never_dated_before_its_newest_entry(benchfeed, db, tmp_path, by):
    file = write(tmp_path / "board", {"date": "2020-01-01", "response": BOARD} if by == "its wrapper" else BOARD)
    os.utime(file, (1_600_000_000,) * 2)
    for command in ["import", file, *["--fetched-at", "2020-01-01"] * (by == "the option")], ["replay"]:
        benchfeed(*command)
        assert dates(db) == [db.value("SELECT max(submitted_at) FROM standings")]


@pytest.mark.parametrize("times, cause", [
    ({"saved_at": "01.09.2026 10:00"}, "saved_at '01.09.2026 10:00' is not a time"),
    ({"saved_at": "2026-02-30"}, "saved_at '2026-02-30' is not a time"),
    ({"saved_at": "2999-01-01T00:00:00Z"}, "lies in the future"),
    ({"saved_at": "2026-09-01T10:00:00Z", "fetched_at": "2026-09-02T10:00:00Z"}, "give different times")])
def test_a_wrappers_time_is_never_guessed(benchfeed, db, tmp_path, times, cause):
    file = write(tmp_path / "wrapped", {**times, "response": BOARD})
    assert cause in errors(benchfeed("import", file, code=1))
    assert dates(db) == []
    benchfeed("import", file, "--fetched-at", SAVED_AT.isoformat())
    assert dates(db) == [SAVED_AT]


@pytest.mark.parametrize("form", [as_lines, json.dumps])
def test_a_log_of_wrapped_replies_is_history_and_names_the_item_that_is_none(benchfeed, db, tmp_path, form):
    later = json.loads(json.dumps(BOARD).replace("0.677519", "0.7"))
    log = [{"ts": "2026-09-07T18:00:00Z", "reply": later}, {"ts": "2026-09-06T19:00:00Z", "reply": {"error": 503}},
           {"ts": "2026-09-06T18:00:00Z", "reply": BOARD}]
    assert errors(benchfeed("import", write(tmp_path / "log", form(log)), code=1)).startswith("item 2: not a reply")
    assert db.column("SELECT score FROM standings WHERE rank = 1 ORDER BY valid_from") == [0.677519, 0.7]
    assert dates(db) == [SAVED_AT, SAVED_AT.replace(day=7)]


def test_a_cut_line_in_a_log_of_replies_costs_no_other(benchfeed, db, tmp_path):
    line = json.dumps(WRAPPERS["as saved"])
    assert "item 1" in errors(benchfeed("import", write(tmp_path / "log", f"{line[:300]}\n{line}\n"), code=1))
    assert dates(db) == [SAVED_AT]


# ---- What is refused says why ----

@pytest.mark.parametrize("content", [(SAVED / "workload.jsonl").read_text(), '{"a": 1}\n', "[1, 2]\n[3]\n",
                                     '{"a": 1}\n{"a": 2}\n{"a"'], ids=["workloads", "one line", "arrays", "cut"])
def test_json_lines_of_another_kind_are_called_that(benchfeed, tmp_path, content):
    assert errors(benchfeed("import", write(tmp_path / "other.jsonl", content), code=1)) == (
        "it is JSON Lines, but of a kind that no source reads")


def test_an_empty_file_is_called_that(benchfeed, tmp_path):
    assert errors(benchfeed("import", write(tmp_path / "traces.jsonl", ""), code=1)) == "it is empty"


def test_a_file_that_git_lfs_has_not_pulled_is_called_that(benchfeed, saved):
    write(saved / "flat-checkout" / "traces" / "large.jsonl",
          f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 40000000\n")
    done = benchfeed("import", saved / "flat-checkout", *REVISION, code=1)
    assert "git lfs pull" in errors(done) and done.cycle["new"] == 1


def test_a_board_with_unreadable_times_names_the_field_and_its_value(benchfeed, db, tmp_path):
    rankings = [{**entry, "submitted_at": "01.09.2026 10:00"} for entry in BOARD["data"]["rankings"]]
    file = write(tmp_path / "board", {"data": {**BOARD["data"], "rankings": rankings}})
    assert "submitted_at is not a time: '01.09.2026 10:00'" in errors(benchfeed("import", file, code=1))
    assert dates(db) == []


@pytest.mark.parametrize("revision", [REVISION, []], ids=["with a revision", "without"])
@pytest.mark.parametrize("form", [as_lines, lambda traces: json.dumps(traces, indent=2)], ids=["lines", "array"])
def test_local_traces_of_a_sol_execbench_kernel_are_pointed_to_score(benchfeed, db, tmp_path, form, revision):
    traces = list(map(json.loads, (SAVED / "local-traces.jsonl").read_text().splitlines()))
    done = benchfeed("import", write(tmp_path / "traces", form(traces)), *revision, code=1)
    assert "`benchfeed score`" in errors(done) and "--revision" not in done.stderr
    assert (db.count("manifests"), db.count("rejects")) == (0, 0)


def test_so_are_those_in_a_file_that_is_too_large_to_hold(benchfeed, tmp_path):
    file = write(tmp_path / "traces", (SAVED / "local-traces.jsonl").read_text() * 200)
    assert "`benchfeed score`" in errors(benchfeed("import", file, env={"BENCHFEED_MAX_REPLY_SIZE": "1MiB"}, code=1))


def test_local_traces_among_others_are_refused_alone(benchfeed, db, saved):
    local = json.loads((SAVED / "local-traces.jsonl").read_text().splitlines()[0])
    write(saved / "array-of-traces" / "traces.json", as_lines([TRACES[0], local, TRACES[1]]))
    assert errors(benchfeed("import", saved / "array-of-traces", *REVISION, code=1)).startswith("item 2: it is from a")
    assert (db.column("SELECT benchmark FROM runs"), db.count("rejects")) == (["scale_h8"] * 2, 0)


# ---- Origin ----

def test_an_imported_run_is_not_the_sources_until_a_poll_has_seen_it(benchfeed, db, tmp_path):
    dataset = FlashinferSite(definitions=1)
    benchfeed("import", dataset.check_out(tmp_path), SAVED / "array-of-traces", *REVISION)
    assert db.column("SELECT DISTINCT origin FROM runs") == ["import"]
    benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", dataset.start())
    dataset.stop()
    benchfeed("import", tmp_path, *REVISION)
    benchfeed("replay", "--source", "flashinfer-bench")
    runs = benchfeed("export", "runs").json_lines
    assert {(run["benchmark"], run["origin"]) for run in runs} == {("norm_h128", "poll"), ("scale_h8", "import")}
    for run in runs[0], runs[-1]:
        shown = " ".join(benchfeed("show", run["digest"]).stdout.split())
        document = benchfeed("show", run["digest"], "--json").json
        is_polled = document["origin"] == "poll"
        assert ("the source measured it" in shown, "The source marked" in shown) == (is_polled, is_polled)
        assert ("imported from a file" in document["citation"]["text"]) != is_polled
    assert runs[0]["origin"] != runs[-1]["origin"]


# ---- Dry runs ----

COUNTS = ("new", "unchanged", "rejected", "skipped", "failed", "standings")


@pytest.mark.parametrize("database", ["new", "in use"])
@pytest.mark.empty_database
def test_a_dry_run_counts_what_the_import_then_stores_and_writes_nothing(benchfeed, db, site, saved, database):
    for number, path in enumerate(["/kernels/1", "/submissions?kernel_id=1", "/submissions?kernel_id=1"]):
        (saved / f"reply-{number}").write_bytes(site.reply("/api" + path)[1])
    tables = "SELECT query_to_xml('TABLE benchfeed.' || tablename, false, false, '')::text FROM pg_tables" \
             " WHERE schemaname = 'benchfeed' ORDER BY tablename"
    if database == "in use":
        benchfeed("import", saved / "flat-checkout", *REVISION)
    before = db.column(tables)
    assert bool(before) == (database == "in use")
    dry = benchfeed("import", saved, *REVISION, "--dry-run", "--json", code=1).json
    assert "would store" in benchfeed("import", saved, *REVISION, "--dry-run", code=1).stdout
    assert db.column(tables) == before
    real = benchfeed("import", saved, *REVISION, "--json", code=1).json
    assert [dry[count] for count in COUNTS] == [real[count] for count in COUNTS]
    assert (dry["dry_run"], real["dry_run"]) == (True, False) and real["new"] >= 5
