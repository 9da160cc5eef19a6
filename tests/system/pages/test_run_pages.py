"""What runs, show and compare say of doubt, earlier figures, shapes and gaps, on a terminal and on their pages."""
from urllib.parse import quote

import pytest
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.pages import ADA, BO, CHEN, fetch, line_with, serve, set_up_contest
from support.sol_site import WINDOW, made_up_kernel

FAILED = {"status": "RUNTIME_ERROR", "performance": None, "correctness": None}


def everywhere(benchfeed, address, row):
    """The three commands and the three pages that rank a row of the first kernel."""
    number = row["id"]
    return [benchfeed(*command).stdout for command in (["runs", "rms"], ["show", number], ["compare", number])] + [
        fetch(address + path).text for path in ("/benchmarks/rms", f"/runs/{number}", f"/compare/{number}")]


def test_a_healthy_archive_has_no_warning_and_a_stale_one_has_it_at_every_rank(benchfeed, db, rows):
    address = serve(benchfeed)
    for path in ("/benchmarks/rms", f"/runs/{rows['chen']['id']}", f"/compare/{rows['chen']['id']}"):
        assert 'class="warning"' not in fetch(address + path).body
    db.rows("UPDATE source SET last_success_at = now() - interval '30 days'")
    for text in everywhere(benchfeed, address, rows["bo"]):
        assert text.count("may be out of date") == 1


def test_a_faster_entry_whose_run_scrolled_out_is_named(benchfeed, site):
    lost = set_up_contest(site)["ada"]
    for _ in range(WINDOW):
        last = site.submit(1, **CHEN, latency_ms=0.2, sol_score=0.3)
    best = site.submit(1, **BO, latency_ms=0.055, sol_score=0.85)
    benchfeed("backfill")
    for text in everywhere(benchfeed, serve(benchfeed), best):
        assert f"has 50.0 µs by Ada (official rank 2, submission {lost['id']}), whose run is not stored" in text
        assert "history is incomplete" in text
    assert benchfeed("runs", "rms", "--json").json["groups"][0]["faster_entry"]["latency_ns"] == 50_000
    assert benchfeed("show", last["id"], "--json").json["faster_entry"]["count"] == 2
    assert "the same goes for 1 more participant" in benchfeed("compare", best["id"], last["id"]).stdout


def test_a_stored_run_that_is_not_ranked_is_no_missing_entry(benchfeed, rows):
    benchfeed("retract", rows["ada"]["id"], "--reason", "it caches its output")
    assert benchfeed("show", rows["bo"]["id"], "--json").json["faster_entry"] is None


def test_a_board_without_any_stored_run_is_named(benchfeed, site):
    site.rows[1].clear()
    site.submit(1, **ADA, latency_ms=0.05)
    site.fill(1, WINDOW, **BO, is_correct=False)
    benchfeed("backfill")
    assert "has 50.0 µs by Ada" in line_with(benchfeed("runs", "rms").stdout, "which has no ranking here")


def test_a_submission_on_two_gpus_is_missing_on_neither(benchfeed):
    with GpuModeSite() as site:
        benchfeed("backfill", "--source", "gpu-mode", "--base-url", site.url)
    answer = benchfeed("runs", "prefix_sum", "--json").json
    assert [each["faster_entry"] for each in answer["groups"] + answer["boards"]] == [None] * 4
    assert benchfeed("show", "submission-101/H100", "--json").json["faster_entry"] is None


def test_a_superseded_run_has_no_rank_and_leads_to_its_new_figures(benchfeed, db, rows):
    old = db.run_of(rows["ada"])["digest"]
    rows["ada"].update(latency_ms=0.07, sol_score=0.70001)
    benchfeed("backfill")
    new, address = db.run_of(rows["ada"])["digest"], serve(benchfeed)
    changes = "latency 50.0 µs → 70.0 µs, score 0.7 → 0.70001"
    page = fetch(f"{address}/runs/{old}")
    assert changes in page.text and "Official rank" not in page.text
    assert f'href="/runs/{new}">The current run: 70.0 µs' in page.body
    record = benchfeed("show", old, "--json").json
    assert record["official"] is None and record["successor"]["latency_ns"] == 70_000
    assert f"Superseded by {new}." in record["citation"]["text"]
    assert [run["official"] is None for run in benchfeed("compare", old, new, "--json").json["runs"]] == [True, False]
    ranking = benchfeed("runs", "rms").stdout
    assert line_with(ranking, "Ada").endswith(f"re-scored: {changes}") and ranking.count("re-scored") == 1


def test_a_run_that_changed_in_a_metric_alone_names_it_in_its_banner_and_history(benchfeed, db, rows):
    old, was = db.run_of(rows["ada"])["digest"], rows["ada"]["avg_speedup"]
    rows["ada"]["avg_speedup"] = 7.5
    benchfeed("backfill")
    text, change = benchfeed("show", old).stdout, f"avg_speedup from {was:g} to 7.5."
    assert line_with(text, "This run is superseded").endswith(change) and line_with(text, "UTC  sub").endswith(change)


def test_a_citation_has_its_address_and_its_state_and_no_doubled_full_stop(benchfeed, db, site, rows):
    site.rename(1, "Ada L.")
    benchfeed("backfill")
    number, digest = rows["ada"]["id"], db.run_of(rows["ada"])["digest"]
    benchfeed("retract", number, "--reason", "It caches its output.")
    url, address = f"https://example.org/runs/{digest}", serve(benchfeed, "--public-url", "https://example.org")
    for citation in (benchfeed("show", number, "--json", "--public-url", "https://example.org/").json["citation"],
                     fetch(f"{address}/api/runs/{number}").json["citation"]):
        assert citation["permalink"] == url and citation["text"].endswith(url)
        assert citation["text"].startswith("Ada L. 001_") and "Retracted: It caches its output. Acc" in citation["text"]
    assert benchfeed("show", number, "--json").json["citation"]["permalink"] == f"/runs/{digest}"
    assert ".." not in benchfeed("show", number).stdout + benchfeed("why", number).stdout


@pytest.mark.parametrize("latency_ms, gap", [(0.06, "+10.0 µs (20.0%)"), (0.050002, "+2 ns (0.004%)")])
def test_a_gap_reads_the_same_everywhere_and_never_as_zero(benchfeed, site, latency_ms, gap):
    rows = set_up_contest(site)
    rows["bo"]["latency_ms"] = latency_ms
    benchfeed("backfill")
    for text in everywhere(benchfeed, serve(benchfeed), rows["bo"]) + [benchfeed("show", rows["ada"]["id"]).stdout]:
        assert gap in text.replace("+0.002 µs", "+2 ns")  # a column has one unit


def test_the_reference_is_explained_and_cases_show_the_axes_that_vary(benchfeed, site):
    kernel = made_up_kernel(4)
    for workload in kernel["workloads"]:
        workload["axes"]["batch_size"] = 7
    site.add_kernel(kernel)
    row = site.submit(4, avg_speedup=0.93)
    benchfeed("backfill")
    text = benchfeed("show", row["id"]).stdout
    assert "0.93× reference" in text and "over the scoring baseline, not over the board's Reference Impl" in text
    assert line_with(text, "seq_len=512") == "2 seq_len=512 160.0 µs 20.0 µs"
    assert line_with(text, "In every case") == "In every case batch_size=7"


def test_many_fixed_axes_are_given_once_and_fit_a_terminal(benchfeed, site):
    kernel, fixed = made_up_kernel(4), {f"number_of_heads_{n}": 100 + n for n in range(12)}
    kernel["axes"].update({name: {"type": "const", "value": value} for name, value in fixed.items()})
    site.add_kernel(kernel)
    row = site.submit(4)
    benchfeed("backfill")
    section = benchfeed("show", row["id"]).stdout.split("\nWorkload\n")[1].split("\nHistory\n")[0]
    assert [section.count(f"{name}={value}") for name, value in fixed.items()] == [1] * len(fixed)
    assert max(map(len, section.splitlines())) <= 100


def test_a_comparison_of_two_benchmarks_says_whose_doubt_it_shows(benchfeed, site, rows):
    site.intercept = lambda path, handler: "/leaderboard/kernel/1/" in path and handler.answer(500, b"{}")
    benchfeed("backfill", "--retries", "0", code=1)
    for runs, heading in (("ada", "other"), "About this run:"), (("other", "ada"), "About the other run:"):
        text = benchfeed("compare", *(rows[name]["id"] for name in runs)).stdout
        assert f"{heading}\nUpdates of this benchmark are failing" in text and text.count("About ") == 1
    assert "About " not in benchfeed("compare", rows["ada"]["id"], rows["bo"]["id"]).stdout


def test_a_run_is_found_as_people_paste_it(benchfeed, db, rows):
    address, number, digest = serve(benchfeed), rows["bo"]["id"], db.run_of(rows["bo"])["digest"]
    for typed in (f" {number}\t", f"submission-{number}", f"Submission {number}\u00a0", f"{address}/runs/{digest}#top",
                  f" https://example.org/runs/{quote(digest)}?source=sol-execbench ", f"/compare/submission/{number}"):
        assert benchfeed("compare", rows["ada"]["id"], typed, "--json").json["runs"][1]["digest"] == digest
        assert "(Bo) follows" in fetch(f"{address}/compare/{rows['ada']['id']}?with={quote(typed)}").text
    assert benchfeed("why", f"submission-{number}", "--json").json["verdict"] == "stored"
    mistyped = fetch(f"{address}/compare/{number}?with=submission-9", status=404)
    assert [field["value"] for tag, field in mistyped.tags if field.get("name") == "with"] == ["submission-9"]


@pytest.fixture
def shapes(benchfeed):
    """25 shapes, each with a ranking and a failure. The shape of 2 was also measured with another library."""
    with FlashinferSite(definitions=1, workloads=0) as site:
        site.files[site.solution_path("norm_h128", "model-a")]["name"] = "Fused_RMS v2"
        for size in range(25, 0, -1):
            site.add_trace("norm_h128", "baseline", size)
            site.add_trace("norm_h128", "model-a", size, **FAILED)["solution"] = "Fused_RMS v2"
        site.add_trace("norm_h128", "baseline", 2)["evaluation"]["environment"]["libs"]["triton"] = "3.5.0"
        site.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", site.url)


def test_shapes_come_in_order_with_their_failures_under_their_ranking(benchfeed, shapes):
    sections = [part.splitlines() for part in benchfeed("runs", "norm").stdout.split("\nbatch_size=")[1:]]
    headings = [lines[0] for lines in sections]
    assert sorted(headings[1:3]) == ["2 · triton 3.4.0", "2 · triton 3.5.0"]
    assert headings[:1] + headings[3:] == [str(size) for size in (1, *range(3, 26))]
    for lines in sections:
        named = [name for line in lines for name in ("baseline_triton", "Fused_RMS v2") if name in line]
        assert named == ["baseline_triton"] + ["Fused_RMS v2"] * ("3.5.0" not in lines[0])
    address = serve(benchfeed)
    for page, sizes, more in ((1, range(1, 21), True), (2, range(21, 26), False)):
        answer = fetch(f"{address}/api/benchmarks/norm?page={page}").json
        assert answer["more"] == more and len(answer["shapes"]) == 25
        assert [each["axes"]["batch_size"] for each in answer["groups"] if not each["ranked_runs"]] == list(sizes)


def test_one_shape_can_be_picked_and_no_button_leads_to_a_board(benchfeed, shapes):
    groups = benchfeed("runs", "norm", "--shape", " batch_size = 21", "--json").json["groups"]
    assert [group["shape"] for group in groups] == ["batch_size=21"] * 2
    assert "No stored runs match" in benchfeed("runs", "norm", "--shape", "batch_size=99").stdout
    address = serve(benchfeed)
    failed = fetch(f"{address}/runs/{groups[1]['runs'][0]['digest']}")
    picked = fetch(next(link for link in failed.links if "shape=" in link))
    ranking = picked.text.partition("Shape by shape")[2]
    assert "baseline_triton" in ranking and ranking.count("Fused_RMS v2") == 1
    assert [option["value"] for _, option in picked.tags if "selected" in option] == ["batch_size=21"]
    assert "Official board" not in failed.text + picked.text + fetch(f"{address}/boards/norm").text
