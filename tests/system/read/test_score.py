"""`score`. The made-up workload n has a bound of n * 0.01 ms and a baseline of n * 0.08 ms."""
import gzip
import json

import pytest
from pytest import approx
from support.pages import line_with
from support.program import ROOT
from support.sol_site import geomean, made_up_kernel
from support.traces import traces_of

# These score 1, 0.5, 0.5 and 0.875.
TIMES, SCORE = [0.01, 0.16, 0.24, 0.08], 0.71875
FIRST, SECOND = made_up_kernel(1), made_up_kernel(2)
GOOD = traces_of(FIRST, TIMES)


def lines(traces):
    return "".join(json.dumps(trace) + "\n" for trace in traces)


def changed(traces, index, **evaluation):
    return [{**trace, "evaluation": {**trace["evaluation"], **evaluation}} if number == index else trace
            for number, trace in enumerate(traces)]


@pytest.fixture
def score(benchfeed, tmp_path):
    def run(content, *arguments, code=0):
        content = lines(content) if isinstance(content, list) else content
        (tmp_path / "traces").write_bytes(content.encode() if isinstance(content, str) else content)
        return benchfeed("score", tmp_path / "traces", *arguments, code=code)
    return run


def scores(output):
    return [estimate["score"] for estimate in output.json["estimates"]]


def test_an_estimate_has_its_place_and_its_worst_workloads_first(rows, score):
    estimate, = score(GOOD, "--json").json["estimates"]
    assert (estimate["benchmark"], estimate["rank"], estimate["own"]) == ("001_rms_norm", 2, None)
    assert (estimate["score"], estimate["gap_to_next"]) == approx((SCORE, 0.8 - SCORE))
    assert estimate["latency_ns"] == round(geomean(TIMES) * 1e6)
    assert [each["score"] for each in estimate["workloads"]] == approx([0.5, 0.5, 0.875, 1])
    assert estimate["workloads"][2] == {
        "position": 4, "axes": {"batch_size": 4, "seq_len": 1024}, "latency_ns": 80_000, "baseline_ns": 320_000,
        "bound_ns": 40_000, "score": approx(0.875), "loss": approx(0.03125), "under_bound": False}
    text = score(GOOD).stdout
    assert "an estimate" in text and "--slowdown" in text
    assert line_with(text, "Gap to leader").endswith("0.081250 behind Bo")


def test_a_users_own_entry_is_no_rival(rows, score):
    as_leader, = score(GOOD, "--user", "Bo", "--json").json["estimates"]
    assert (as_leader["rank"], as_leader["gap_to_next"], as_leader["gap_to_leader"]) == (1, None, 0)
    assert (as_leader["own"]["score_change"], as_leader["own"]["collection_change"]) == approx((SCORE - 0.8, 0))
    text = score(GOOD, "--user", "Ada").stdout
    assert line_with(text, "Score change").endswith("+0.018750 from 0.700000 at rank 2")
    assert line_with(text, "Collection change").endswith("+0.009375 from 0.350000 in l1")
    assert "no user matches" in score(GOOD, "--user", "Nobody", code=1).stderr


def test_slowdown(rows, score):
    output = score(traces_of(FIRST, [time / 2 for time in TIMES]), "--slowdown", "2", "--json")
    assert scores(output) == approx([SCORE]) and "--slowdown" not in output.json["note"]
    for wrong in "0", "-1", "1,2", "nan", "inf", "":
        assert "positive number" in score(GOOD, f"--slowdown={wrong}", code=2).stderr


def test_what_cannot_be_scored_is_named_and_the_rest_is_scored(rows, score):
    other = traces_of(SECOND, TIMES)
    for traces, cause in [
            (changed(other, 1, status="TIMEOUT", performance=None),
             "workload 2 (seq_len=512, batch_size=2) failed with TIMEOUT"),
            (other[:3], "workload 4 (seq_len=1024, batch_size=4) is missing"),
            (changed(other, 0, performance={"latency_ms": 0}), "no usable latency_ms"),
            (changed(other, 0, environment={}), "names no GPU"),
            (changed(other, 1, status="TIMEOUT", environment={"hardware": "unknown"}), "failed with TIMEOUT"),
            (traces_of(FIRST, [9] * 4, hardware="NVIDIA GB200"), "another GPU: NVIDIA GB200"),
            (traces_of({**SECOND, "name": "002_gated"}, TIMES), "unknown benchmark")]:
        output = score(GOOD + traces, "--json", code=1)
        problem, = output.json["problems"]
        assert scores(output) == approx([SCORE]) and cause in problem["error"]
        assert [line["error"] for line in output.logs("score.failed")] == [problem["error"]]
    output = score(lines(GOOD) + lines(other)[:100], "--json", code=1)
    assert scores(output) == approx([SCORE]) and "traces:5: " in output.json["problems"][0]["error"]
    assert "no evaluated trace" in score("{}", code=1).stderr


def test_lines_printed_among_the_traces_are_named_and_cost_none(rows, score):
    output = score("Compiling...\ndone\n" + "".join(f"{lines([trace])}ok\n" for trace in GOOD + GOOD), "--json", code=1)
    assert scores(output) == approx([SCORE, SCORE])
    assert [int(each["error"].split(":")[1]) for each in output.json["problems"]] == [1, *range(4, 20, 2)]
    assert scores(score("Warning: slow\n" + json.dumps(GOOD, indent=2), "--json", code=1)) == approx([SCORE])
    assert "too many faults" in score("1\n{}\n" * 100_000, code=1).stderr


def test_a_time_under_the_bound_scores_one_and_is_warned_of(rows, score):
    for first in 0.0093, 0.000001:
        estimate, = score(traces_of(FIRST, [first] + TIMES[1:]), "--json").json["estimates"]
        assert estimate["score"] == approx(SCORE) and "1 workload ran under" in estimate["warnings"][0]
        assert [(each["score"], each["loss"]) for each in estimate["workloads"] if each["under_bound"]] == [(1, 0)]
    assert scores(score(traces_of(FIRST, [0.0002] * 4), "--json")) == [1]
    assert score(GOOD, "--json").json["estimates"][0]["warnings"] == []


SLOW = traces_of(FIRST, [0.08, 0.16, 0.24, 0.32], at="2026-03-01T09:00:00")
FAST = traces_of(FIRST, [0.01, 0.02, 0.03, 0.04], at="2026-03-01T11:00:00")
EARLY = traces_of(FIRST, [0.01, 0.02, 0.03, 0.04], at="2026-03-01T08:00:00")


def test_attempts_are_never_blended(rows, benchfeed, tmp_path):
    for number, (files, expected, incomplete) in enumerate([
            ([SLOW + FAST[:3]], [0.5], 1), ([SLOW, FAST[1:]], [0.5], 1), ([FAST[1:], SLOW], [0.5], 1),
            ([EARLY[2:] + SLOW], [0.5], 1), ([EARLY[2:], SLOW[::-1]], [0.5], 1),
            ([SLOW + GOOD + FAST], [0.5, SCORE, 1], 0), ([FAST, SLOW], [0.5, 1], 0),
            ([SLOW[::-1] + FAST[::-1]], [0.5, 1], 0), ([SLOW[:1], SLOW[1:], FAST[2:], FAST[:2]], [0.5, 1], 0),
            ([[trace] for trace in SLOW + FAST], [0.5, 1], 0), ([changed(SLOW, 0, status="TIMEOUT"), FAST], [1], 1)]):
        folder = tmp_path / str(number)
        folder.mkdir()
        for name, traces in enumerate(files):
            (folder / f"{name}.jsonl").write_text(lines(traces))
        output = benchfeed("score", folder, "--json", code=incomplete)
        assert scores(output) == approx(expected) and len(output.json["problems"]) == incomplete, number
        names = [each["attempt"] for each in output.json["estimates"] + output.json["problems"]]
        assert len(set(names)) == len(names) and all("2026-03-01T" in name for name in names)
        assert all((".jsonl" in name) == (len(files) > 1) for name in names)


def test_attempts_with_one_time_are_numbered(rows, score):
    assert [each["attempt"] for each in score(GOOD * 2, "--json").json["estimates"]] == [
        "2026-03-01T10:00:00Z", "2026-03-01T10:00:00Z, attempt 2"]
    assert "my_kernel · 2026-03-01T09:00:00Z" in score(SLOW + GOOD).stdout


def test_a_retracted_entry_is_no_rival(rows, score, benchfeed):
    benchfeed("retract", rows["bo"]["id"], "--reason", "it reads the answers")
    estimate, = score(GOOD, "--json").json["estimates"]
    assert (estimate["rank"], estimate["leader"]["participant"], estimate["gap_to_leader"]) == (1, "Ada", 0)
    assert "1 run retracted here" in estimate["warnings"][0]


def test_equal_axes_pair_up_in_order_and_fixed_ones_are_not_shown(benchfeed, site, score):
    kernel = site.kernels[1]
    for workload, length in zip(kernel["workloads"], [8, 8, 16, 8]):
        workload["axes"] = {"batch_size": 1, "seq_len": length, "hidden_size": 128}
    kernel["workloads"][0]["baseline_latency_ms"] = 0.005
    benchfeed("backfill")
    traces = traces_of(kernel, TIMES)
    estimate, = score(traces, "--json").json["estimates"]
    assert estimate["score"] == approx(SCORE) and estimate["workloads"][-1]["axes"] == {"seq_len": 8}
    assert scores(score(traces_of(kernel, [0.011] + TIMES[1:]), "--json")) == approx([SCORE - 0.25])
    assert scores(score(traces[:1] * 2 + traces[2:], "--json", code=1)) == []
    assert scores(score(traces[:1] + traces + traces, "--json", code=1)) == approx([SCORE, SCORE])
    assert "workload 4 (seq_len=8) is missing" in score(traces[:3], code=1).stderr


def test_files_as_they_are_saved(rows, score):
    for content in [json.dumps(GOOD, indent=2), json.dumps({"traces": GOOD}), gzip.compress(lines(GOOD).encode()),
                    "\n".join(json.dumps(trace, indent=2) for trace in GOOD), lines(GOOD).encode("utf-16"),
                    lines(GOOD).replace("\n", "\r\n").encode("utf-8-sig")]:
        assert scores(score(content, "--json")) == approx([SCORE])


def test_a_folder_of_results(rows, benchfeed, tmp_path):
    folder = tmp_path / "out"
    (folder / "second").mkdir(parents=True)
    (folder / "first.jsonl").write_text(lines(GOOD + traces_of(FIRST, [0.08, 0.16, 0.24, 0.32], "plain")))
    for number, trace in enumerate(traces_of(SECOND, TIMES)):
        (folder / "second" / f"{number}.json").write_text(json.dumps(trace, indent=2))
    (folder / "kernel.so").write_bytes(b"\x7fELF\xff\x00")
    (folder / "plot.py").write_text('print(trace["evaluation"])')
    (folder / "definition.json").write_text(json.dumps(FIRST))
    (folder / "workload.jsonl").write_text(lines({**trace, "evaluation": None} for trace in GOOD))
    assert scores(benchfeed("score", folder, "--json")) == approx([SCORE, 0.5, SCORE])
    assert "0.500000 4 of 4" in line_with(benchfeed("score", folder).stdout.split("Summary")[1], "plain")
    (folder / "cut.json").write_text(json.dumps(GOOD, indent=2)[:-40])
    assert "cut.json" in benchfeed("score", folder, code=1).stderr
    assert "No such file" in benchfeed("score", folder / "absent", code=1).stderr


def test_a_read_only_role_is_enough(rows, score, db, server):
    db.rows(f"CREATE ROLE {db.name}_reader LOGIN IN ROLE pg_read_all_data")
    url = server.url(db.name, f"{db.name}_reader")
    assert scores(score(GOOD, "--user", "Ada", "--json", "--database", url)) == approx([SCORE])


@pytest.mark.parametrize("dump", sorted(ROOT.glob("tests/fixtures/upgrade/*/dump.sql")),
                         ids=lambda path: path.parent.name)
@pytest.mark.empty_database
def test_a_released_database_needs_only_the_migration(benchfeed, db, score, dump):
    db.rows(dump.read_text(encoding="utf-8"))
    benchfeed("migrate")
    kernel = json.loads((dump.parent / "sites.json").read_text(encoding="utf-8"))["kernels"][0]
    traces = traces_of(kernel, [workload["baseline_latency_ms"] for workload in kernel["workloads"]])
    assert scores(score(traces, "--json")) == approx([0.5])
    db.rows("UPDATE benchfeed.benchmark SET facts = facts - 'cases'")
    assert "benchfeed backfill" in score(traces, code=1).stderr
