"""Reading a source whose score is a time, on which one submission runs on several GPUs."""
import re

import pytest
from support.gpu_mode_site import ADA, BO, CY
from support.pages import crawl, fetch, line_with, serve


@pytest.fixture(autouse=True)
def filled(benchfeed):
    benchfeed("backfill")


def test_the_views_say_which_way_and_have_no_stack_or_bound(benchfeed, db):
    assert db.rows("SELECT DISTINCT lower_wins, score_unit, stack FROM boards") == [
        {"lower_wins": True, "score_unit": "s", "stack": None}]
    assert db.rows("SELECT under_bound, stack FROM runs UNION SELECT under_bound, stack FROM standings") == [
        {"under_bound": False, "stack": None}]


def test_gaps_are_positive_times_and_the_closest_place_comes_first(benchfeed, site):
    site.add_board(3, "sort")
    site.submit(3, BO, H100=1.9)
    site.submit(3, CY, H100=2.0)
    benchfeed("backfill")
    places = [board["place"] for board in benchfeed("boards", "--user", "Cy", "--json").json["boards"]]
    assert [(place["gap_to_next"], place["gap_to_leader"]) for place in places if place] == [(0.1, 0.1), (0.003, 0.004)]
    text = benchfeed("boards", "--user", "Cy").stdout
    assert line_with(text, "prefix_sum (H100)") == "prefix_sum (H100) 3 6.00 ms 3.00 ms 4.00 ms Bo 2.00 ms"
    assert line_with(text, "sort") == "sort (H100) 2 2000 ms 100.0 ms 100.0 ms Bo 1900 ms"  # one unit in a column


def test_sentences_know_who_is_ahead(benchfeed, site):
    site.submit(1, CY, H100=0.0015)
    site.submit(1, "4", H100=0.0025)
    benchfeed("backfill")
    texts = [event["text"] for event in benchfeed("events", "--json").json]
    assert "Cy took the lead on prefix_sum (H100) with a time of 1.50 ms, 500.0 µs ahead of Bo." in texts
    assert "Earlier run submission/101/H100 by Ada on prefix_sum: 4.00 ms. It ran on 2025-09-01." in texts
    assert "New run submission/107/H100 by Cy on prefix_sum: 1.50 ms." in texts
    assert [text for text in texts if "user 4 entered" in text and "500.0 µs ahead of Ada" in text]


def test_the_best_so_far_falls(benchfeed):
    board = benchfeed("board", "prefix_sum", "--gpu", "H100", "--json").json
    assert [step["score"] for step in board["lower_bound"]] == [0.004, 0.003, 0.002]
    assert "at most 2.00 ms, which Bo had" in benchfeed("board", "prefix_sum", "--at", "2025-09-02").stdout
    labels = re.findall(r'text-anchor="end">([\d.]+ \w+)<', fetch(f"{serve(benchfeed)}/boards/histogram").body)
    assert len(set(labels)) == len(labels) > 1 and all(label.endswith(" µs") for label in labels)


def test_an_entry_leads_to_its_run_on_that_gpu(benchfeed, db, site):
    both = site.submit(1, BO, H100=0.001, MI300=0.0011)
    benchfeed("backfill")
    for gpu in ("H100", "MI300"):
        entry = benchfeed("board", "prefix_sum", "--gpu", gpu, "--json").json["standings"][0]
        run = benchfeed("show", f"submission/{both}/{gpu}", "--json").json
        assert (entry["run"], run["official"]["rank"], run["official"]["by_this_run"]) == (run["digest"], 1, True)
        (group,) = benchfeed("runs", "prefix_sum", "--gpu", gpu, "--json").json["groups"]
        assert (group["runs"][0]["digest"], group["runs"][0]["official_rank"]) == (run["digest"], 1)
    for name in (both, f"submission/{both}"):
        assert f"submission/{both}/MI300" in benchfeed("show", name, code=2).stderr
    for name in (103, "submission/103"):
        assert benchfeed("show", name, "--json").json["external_id"] == "submission/103/H100"
    benchfeed("show", 10, code=1)


def test_a_user_is_shown_on_a_board_that_they_entered(benchfeed, site):
    site.submit(1, "4", T4=0.5)
    benchfeed("backfill")
    assert benchfeed("board", "prefix_sum", "--user", "user 4", "--json").json["gpu"] == "T4"
    assert "its board on MI300, T4" in benchfeed("board", "prefix_sum").stdout


def test_nothing_speaks_of_another_sources_scoring(benchfeed, site):
    site.submit(1, ADA, H100=0.001, MI300=0.002)
    benchfeed("backfill")
    commands = [("boards",), ("boards", "--user", "Ada"), ("board", "prefix_sum", "--user", "Ada"),
                ("board", "prefix_sum", "--at", "2025-09-02"), ("runs", "prefix_sum"), ("show", 103), ("compare", 103),
                ("events",), ("status",), ("why", 103)]
    texts = {command: benchfeed(*command).stdout for command in commands}
    texts |= {url: page.text for url, page in crawl(serve(benchfeed)).items()
              if page.text and not url.endswith("/routes")}  # that page is about all sources
    foreign = re.compile(r"bound|baseline|\bSOL\b|\bstack\b|\(null\)|\b0\.00\d\d\b(?! µs)", re.IGNORECASE)
    # A manifest is shown as it is.
    found = {where: foreign.findall(text.split("Canonical manifest")[0]) for where, text in texts.items()}
    assert len(found) > 20 and {where: words for where, words in found.items() if words} == {}


def test_a_gpu_is_found_by_its_product_and_a_board_without_its_hyphens(benchfeed, site):
    site.add_board(3, "amd-fp8-sum")
    site.add_board(4, "a-sum")
    site.submit(3, BO, MI300=0.5)
    site.submit(4, BO, H100=0.5)
    benchfeed("backfill")
    for gpu in "MI300", "mi300x", "AMD Instinct MI300X":
        assert benchfeed("board", "AMD fp8_sum", "--gpu", gpu, "--json").json["gpu"] == "MI300"
        found = benchfeed("find", "sum", "--gpu", gpu, "--json").json["benchmarks"]
        assert [(each["benchmark"], len(each["results"])) for each in found] == [
            ("amd-fp8-sum", 1), ("prefix_sum", 1), ("a-sum", 0)]
    benchfeed("board", "amd-fp8-sum", "--gpu", "MI300A", code=1)


def test_times_that_differ_do_not_read_the_same_on_a_board(benchfeed, site):
    site.add_board(3, "gemv")
    for user, score in (ADA, 18.512e-6), (BO, 18.534e-6), (CY, 25e-6), ("4", 25e-6):
        site.submit(3, user, H100=score)
    benchfeed("backfill")
    for text in benchfeed("board", "gemv").stdout, fetch(serve(benchfeed) + "/boards/gemv").text:
        assert re.findall(r"[\d.]+(?= µs +20\d\d-)", text) == ["18.512", "18.534", "25.0", "25.0"]


def test_a_score_reads_the_same_as_its_runs_latency(benchfeed, site):
    submission = site.submit(1, BO, T4=0.00083815032)
    benchfeed("backfill")
    texts = benchfeed("board", "prefix_sum", "--gpu", "T4").stdout, benchfeed("show", submission).stdout
    assert [set(re.findall(r"838\.\d µs", text)) for text in texts] == [{"838.1 µs"}] * 2


def test_a_long_description_does_not_bury_the_standings(benchfeed, site):
    site.boards[1]["description"] = description = "\nSum it up.\n\n  Input:\t" + "größe of `data`\n" * 200
    benchfeed("backfill")
    line = line_with(benchfeed("board", "prefix_sum").stdout, "Sum it up")
    assert line.startswith("Sum it up. Input: größe of `data` größe") and line.endswith("…") and len(line) < 310
    assert benchfeed("board", "prefix_sum", "--json").json["description"] == description


def test_a_boards_link_to_its_runs_keeps_the_gpu(benchfeed):
    board = fetch(serve(benchfeed) + "/boards/prefix_sum?gpu=MI300")
    (link,) = [link for link in board.links if "/benchmarks/" in link]
    groups = fetch(link.replace("/benchmarks/", "/api/benchmarks/")).json["groups"]
    assert [group["gpu"] for group in groups] == ["MI300"]
