"""Which solution to use, a solution's page, and the links to the source."""
import re
from urllib.parse import quote

import pytest
from support.flashinfer_site import FIRST_REVISION, FlashinferSite, made_up_solution
from support.pages import fetch, line_with, serve
from support.tables import HEADER, Lab

NAME, SIZES = "norm_h128", (1, 8, 64, 512)
H100 = {"hardware": "NVIDIA H100", "libs": {"torch": "2.8.0"}}
NEWER_TRITON = {"hardware": "NVIDIA B200", "libs": {"torch": "2.8.0", "triton": "3.5.1", "cuda": "12.8"}}


class Dataset(FlashinferSite):
    def run(self, author, factors, **evaluation):
        """On each size, a trace that takes 1 ms per unit times the factor. None is a wrong result, and 0 no trace."""
        self.files[self.solution_path(NAME, author)] = made_up_solution(NAME, author)
        for size, factor in zip(SIZES, factors):
            if factor is None:
                self.add_trace(NAME, author, size, status="INCORRECT_NUMERICAL", performance=None, **evaluation)
            elif factor:
                self.add_trace(NAME, author, size, **evaluation,
                               performance={"latency_ms": size * factor, "reference_latency_ms": size * 10.0})


@pytest.fixture
def store(benchfeed, tmp_path):
    """Takes each author's factors, or a list of (author, factors, evaluation)."""
    def stored(*more, **factors):
        dataset = Dataset(definitions=1, workloads=0)
        for author, each, evaluation in [(*item, {}) for item in factors.items()] + list(more):
            dataset.run(author, each, **evaluation)
        dataset.commit(FIRST_REVISION)
        benchfeed("import", dataset.check_out(tmp_path), "--revision", FIRST_REVISION)
    return stored


@pytest.fixture
def contest(store):
    store(wrong=(0.01, None, None, None), partial=(0.1, 0.1, 0.1, 0), baseline=(1, 1, 1, 1), slow=(2, 2, 2, 2),
          good=(2, 0.5, 0.25, 0.25))


def summary(benchfeed, *options, members=("solution", "passed", "shapes", "speedup")):
    return [tuple(each[name] for name in members)
            for each in benchfeed("runs", NAME, *options, "--json").json["solutions"]]


def test_those_that_pass_every_shape_come_first_by_their_speedup_over_the_baseline(benchfeed, contest):
    near = pytest.approx
    assert summary(benchfeed) == [("good_triton", 4, 4, near(2)), ("baseline_triton", 4, 4, 1),
                                  ("slow_triton", 4, 4, near(0.5)), ("partial_triton", 3, 4, near(10)),
                                  ("wrong_triton", 1, 4, near(100))]
    assert summary(benchfeed, members=("participant", "is_baseline", "failed", "beats_baseline"))[::2] == [
        ("good", False, 0, 3), ("slow", False, 0, 0), ("wrong", False, 3, 1)]
    assert summary(benchfeed, "--shape", "BATCH_SIZE = 8")[0] == ("partial_triton", 1, 1, near(10))
    address = serve(benchfeed)
    for text in (benchfeed("runs", NAME).stdout, benchfeed("board", NAME).stdout,
                 fetch(f"{address}/benchmarks/{NAME}").text, fetch(f"{address}/boards/{NAME}").text):
        assert line_with(text, "_triton") == "good_triton good 4 of 4 2.00× 75%"
        assert "baseline_triton (baseline)" in text and "Speedup over baseline" in text and "fails on 3 shapes" in text
        assert "4 ranked · 1 not ranked" in text


def test_without_a_comparable_baseline_the_speedup_is_over_the_reference(benchfeed, store):
    store(("baseline", (1, 1, 1, 1), {"environment": H100}), plain=(5, 5, 5, 5), quick=(1, 4, 1, 4))
    assert summary(benchfeed, "--gpu", "b200", members=("solution", "speedup", "speedup_over", "beats_baseline")) == [
        ("quick_triton", pytest.approx(5), "reference", None), ("plain_triton", pytest.approx(2), "reference", None)]
    text = benchfeed("runs", NAME, "--gpu", "b200").stdout
    assert "Speedup over reference" in text and "Speedup over baseline" not in text


def test_speedups_over_the_reference_do_not_outrank_better_ones_over_the_baseline(benchfeed, store):
    store(("other", (2, 2, 2, 2), {"environment": NEWER_TRITON}), baseline=(1, 1, 1, 1), good=(0.5,) * 4)
    assert summary(benchfeed, members=("solution", "speedup_over")) == [
        ("good_triton", "baseline"), ("baseline_triton", "baseline"), ("other_triton", "reference")]


def test_the_newest_run_on_a_shape_decides_and_a_retracted_one_does_not_pass(benchfeed, db, store):
    store(("mended", (1, 0, 0, 0), {}), ("broken", (0, None, 0, 0), {}), mended=(None, 1, 1, 1), broken=(1, 1, 1, 1))
    assert summary(benchfeed, members=("solution", "passed")) == [("mended_triton", 4), ("broken_triton", 3)]
    benchfeed("retract", db.value("SELECT digest FROM runs WHERE (participant, latency_ns) = ('mended', 8e6)"),
              "--reason", "It caches")
    assert summary(benchfeed, members=("passed",)) == [(3,), (3,)]


def test_a_chart_shows_the_best_few_across_an_axis(benchfeed, contest):
    across = benchfeed("runs", NAME, "--json").json["across"]
    assert across["axis"] == "batch_size" and across["lines"][0]["points"] == [
        {"size": size, "latency_ns": size * factor * 1e6} for size, factor in zip(SIZES, (2, 0.5, 0.25, 0.25))]
    page = fetch(f"{serve(benchfeed)}/benchmarks/{NAME}")
    paths = [attributes["d"] for tag, attributes in page.tags if tag == "path"]
    assert "Latency across batch_size on NVIDIA B200" in page.text
    assert [re.findall(r"[ML]([\d.]+)", path) for path in paths][::3] == [
        ["0.00", "33.33", "66.67", "100.00"], ["0.00", "33.33", "66.67"]]


def test_a_solution_is_found_and_has_a_page_with_its_code(benchfeed, contest):
    address = serve(benchfeed)
    for words in "wrong_triton", "Wrong", "rmsnorm wrong b200":
        (link,) = [link for link in fetch(f"{address}/?q={quote(words)}").links if "solution=" in link]
    page = fetch(link)
    assert "<h1>wrong_triton</h1>" in page.body and "fails on 3 shapes" in page.text
    assert len(re.findall(r"batch_size=\d+</td>", page.body)) == 4 and "100×" in line_with(page.text, "1 of 5")
    assert ("https://huggingface.co/datasets/flashinfer-ai/flashinfer-trace/blob/"
            f"{FIRST_REVISION}/solutions/wrong/rmsnorm/{NAME}/wrong_triton.json") in page.links
    run = fetch(next(link for link in page.links if "/runs/" in link))
    assert link in run.links and any("/blob/" in each and "/solutions/wrong/" in each for each in run.links)

    one = benchfeed("runs", NAME, "--solution", "SLOW", "--json").json
    assert one["solution"] == "slow_triton" and [each["solution"] for each in one["solutions"]] == ["slow_triton"]
    assert [[run["latency_rank"] for run in group["runs"]] for group in one["groups"]] == [[4], [4], [4], [3]]
    assert "no solution of norm_h128 matches 'absent'" in benchfeed("runs", NAME, "--solution", "absent", code=1).stderr
    assert "5 solutions" in benchfeed("runs", NAME, "--solution", "triton", code=2).stderr
    assert "good_triton" in fetch(f"{address}/benchmarks/{NAME}?solution=absent", 404).text


def test_a_shape_may_be_typed_as_its_source_spells_it(benchfeed, contest):
    address = serve(benchfeed)
    for shape in "BATCH_SIZE=64", "Batch_Size%3D64", "batch_size+=+64,":
        groups = fetch(f"{address}/api/benchmarks/{NAME}?shape={shape}").json["groups"]
        assert {group["shape"] for group in groups} == {"batch_size=64"}


def test_two_best_results_for_one_shape_say_how_they_differ(benchfeed, store):
    store(("new", (2,), {"environment": NEWER_TRITON}), old=(1,))
    text = benchfeed("find", NAME).stdout
    assert "triton 3.4.0" in line_with(text, "old_triton") and "triton 3.5.1" in line_with(text, "new_triton")


def test_runs_and_boards_link_to_their_page_at_the_source(benchfeed, db, all_sources):
    address = serve(benchfeed)
    for source, wanted in (("sol-execbench", "https://research.nvidia.com/benchmarks/sol-execbench/kernel/1"),
                           ("gpu-mode", "https://www.gpumode.com/leaderboard/1")):
        key = "/".join(wanted.split("/")[-2:])
        digest = db.value("SELECT min(digest) FROM runs WHERE (source, benchmark_key) = (%s, %s)", source, key)
        for path in f"/runs/{digest}", f"/boards/{key}", f"/benchmarks/{key}":
            assert wanted in fetch(address + path).links and fetch(f"{address}/api{path}").json["url"] == wanted
        assert wanted in benchfeed("show", digest).stdout and wanted in benchfeed("board", key).stdout
    db.rows("UPDATE run SET url = 'javascript:alert(1)'")
    assert "javascript" not in fetch(f"{address}/runs/{digest}").body


def test_a_solution_of_ones_own_has_its_latency_over_time_with_the_versions(benchfeed, db, tmp_path):
    rows = [f'softmax,{solution},H100,"n={size},dtype=torch.bfloat16",{latency * size},2026-09-0{day}T01:00Z,{version}'
            for size in (1, 2) for solution, day, latency, version in (
                ("torch", 1, 30, "2.8"), ("mine", 1, 12, "v1"), ("mine", 2, 10, "v1"), ("mine", 5, 15, "v2"))]
    Lab(benchfeed, db, tmp_path).add(*rows, header=HEADER + ",version")
    page = fetch(serve(benchfeed) + "/benchmarks/softmax?solution=mine")
    assert "Latency over time" in page.text and "version v2" in line_with(page.text, "A solution for softmax")
    assert re.findall(r'<text class="mark" x="([\d.]+)%"[^>]*>(\w+)', page.body) == [("100.00", "v2"), ("0.00", "v1")]
    text = benchfeed("runs", "softmax", "--solution", "mine").stdout
    assert line_with(text, "2026-09-05 01:00").endswith("+50.0%") and line_with(text, "2026-09-02").endswith("-16.7%")

    ranking = benchfeed("runs", "softmax", "--shape", "N=1, dtype=torch.bfloat16", "--json").json
    (group,) = ranking["groups"]
    assert [(run["solution"], run["latency_ns"]) for run in group["runs"]] == [("mine", 15000), ("torch", 30000)]
    assert group["unranked_runs"] == 0 and [each["latency_ns"] for each in group["records"]] == [12000, 10000]
    assert [(each["solution"], each["behind_best"]) for each in ranking["solutions"]] == [
        ("mine", 1), ("torch", pytest.approx(2))]
    for dtype, count in ("bf16", 1), ("fp8", 0):
        assert len(benchfeed("find", "softmax", dtype, "--json").json["benchmarks"]) == count
