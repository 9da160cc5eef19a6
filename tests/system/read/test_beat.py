"""`beat`. The made-up workload n has a bound of n * 0.01 ms and a baseline of n * 0.08 ms."""
import json
import random

import pytest
from pytest import approx
from support.pages import ADA, BO, CHEN, fetch, line_with, serve
from support.sol_site import made_up_kernel
from support.traces import traces_of


@pytest.fixture
def scored(benchfeed, site, tmp_path):
    """What `score` makes of the needed times."""
    def run(needs, *arguments):
        kernel = site.kernels[int(needs["benchmark_key"].split("/")[1])]
        traces = traces_of(kernel, [each["needed_ns"] * 1e-6 for each in needs["workloads"]])
        (tmp_path / "traces").write_text(json.dumps(traces))
        return benchfeed("score", tmp_path / "traces", "--json", *arguments).json["estimates"][0]
    return run


def test_the_needed_times_score_just_above_the_chosen_entry(benchfeed, rows, scored):
    for arguments, rank, entry in ([], 1, 0.8), (["--rank", 3], 3, 0.65), (["--rival", "Ada"], 2, 0.7):
        for slowdown in [], ["--slowdown", "1.2"]:
            needs = benchfeed("beat", "rms", "--json", *arguments, *slowdown).json
            estimate = scored(needs, *slowdown)
            assert entry < needs["score"] <= estimate["score"] < entry + 2e-5 and estimate["rank"] == rank
            assert needs["target"]["score"] == entry
    needs = benchfeed("beat", "rms", "--json").json
    assert needs["workloads"][1] == {"position": 2, "axes": {"batch_size": 2, "seq_len": 512}, "baseline_ns": 160_000,
                                     "bound_ns": 20_000, "needed_ns": 54_999}
    text = benchfeed("beat", "rms").stdout
    assert line_with(text, "To pass").endswith("Bo, rank 1") and "55.0" in line_with(text, "seq_len=512")


def test_any_bounds_give_times_that_pass(benchfeed, site, scored):
    pick = random.Random(7)
    for number in range(4, 12):
        kernel = made_up_kernel(number, workloads=8)
        for workload in kernel["workloads"]:
            workload["sol_ms"] = 10 ** pick.uniform(-3, 1)
            workload["baseline_latency_ms"] = workload["sol_ms"] * 10 ** pick.uniform(0.2, 3)
        kernel["workloads"][number % 8].update(baseline_latency_ms=0.007, sol_ms=0.007 + number % 2 * 0.004)
        site.add_kernel(kernel)
        site.submit(number, latency_ms=50, sol_score=round(pick.uniform(0.2, 0.99), 6))
    benchfeed("backfill")
    for number in range(4, 12):
        needs = benchfeed("beat", f"kernel/{number}", "--json").json
        estimate = scored(needs)
        assert 0 < estimate["score"] - needs["target"]["score"] < 1e-4 and estimate["warnings"] == []


def test_entries_under_the_bound_or_retracted_are_passed_over(benchfeed, site, rows, scored):
    site.submit(1, **CHEN, latency_ms=0.015, sol_score=1.0)
    benchfeed("backfill")
    benchfeed("retract", rows["bo"]["id"], "--reason", "it reads the answers")
    needs = benchfeed("beat", "rms", "--json").json
    assert needs["target"]["participant"] == "Ada" and len(needs["warnings"]) == 2
    assert "retracted" in benchfeed("beat", "rms", "--rival", "Bo").stdout
    needs = benchfeed("beat", "rms", "--rank", 1, "--json").json
    assert "cannot be passed" in needs["warnings"][-1] and scored(needs)["score"] == 1


def test_an_empty_board_has_the_baseline_as_its_goal(benchfeed, rows, scored):
    needs = benchfeed("beat", "kernel/3", "--json").json
    assert needs["target"] is None and 0.5 < scored(needs)["score"] < 0.5001


def test_what_cannot_be_passed_is_named(benchfeed, rows, all_sources):
    for arguments, code, cause in [(["rms", "--rank", 4], 1, "it has 3 entrants"), (["rms", "--rank", 0], 2, "from 1"),
                                   (["gated", "--rival", ADA["username"]], 1, "Ada has no entry"),
                                   (["rms", "--rank", 1, "--rival", BO["username"]], 2, "not both"),
                                   (["l1"], 2, "is a collection"), (["norm_h128"], 1, "has no board"),
                                   (["rms", "--stack", "v9"], 1, "no such board")]:
        assert cause in benchfeed("beat", *arguments, code=code).stderr


def test_a_board_of_times_gives_the_time_to_beat_and_the_cases(benchfeed, all_sources):
    boards = benchfeed("boards", "--source", "gpu-mode", "--json").json["boards"]
    board = next(each for each in boards if each["leader"])
    ask = "beat", board["board_key"], "--source", "gpu-mode", "--gpu", board["gpu"]
    needs, best = benchfeed(*ask, "--json").json, board["leader"]["latency_ns"]
    assert needs["needed_ns"] == best - 1 and needs["workloads"] and all(each["axes"] for each in needs["workloads"])
    assert benchfeed(*ask, "--json", "--slowdown", 2).json["needed_ns"] == approx(best / 2, abs=1.5)
    assert "Time to beat" in benchfeed(*ask).stdout


def test_the_page_is_linked_from_the_board_and_has_a_form(benchfeed, rows):
    address = serve(benchfeed)
    page = fetch(next(link for link in fetch(address + "/boards/rms").links if "/beat/" in link))
    assert "Bo, rank 1" in page.text and {"rank", "rival", "slowdown"} <= {each.get("name") for _, each in page.tags}
    page = fetch(address + "/beat/rms?rank=&rival=Ada&slowdown=2")
    assert fetch(next(link for link in page.links if "/api/beat" in link)).json == benchfeed(
        "beat", "rms", "--rival", "Ada", "--slowdown", 2, "--json").json
    assert "Bo, rank 1" in fetch(address + "/beat/rms?rival=Nobody", 404).text
