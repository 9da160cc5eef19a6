"""A participant's places and runs, and the list of boards."""
import re

from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.pages import ADA, BO, CHEN, fetch, line_with, serve


def test_a_place_on_an_older_stack_is_named_and_the_page_switches_to_it(benchfeed, site, rows):
    site.submit(3, **ADA, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    text = benchfeed("boards", "--user", "Ada").stdout
    assert line_with(text, "003_") == "003_paged_attention 1 on v1.0 nobody yet"
    assert text.index("003_") < text.index("not tried")
    page = fetch(serve(benchfeed) + "/users/Ada")
    (older,) = [link for link in page.links if "/users/" in link and "stack=v1.0" in link]
    boards = fetch(next(link for link in fetch(older).links if "/api/" in link)).json["boards"]
    assert [(board["board"], board["place"]["rank"]) for board in boards if board["place"]
            and not board["is_collection"]] == [("003_paged_attention", 1)]


def test_a_disqualified_user_has_tried(benchfeed, site, rows):
    rows["chen"].update(is_disqualified=True, disqualification_reason="it caches its output")
    site.submit(2, **CHEN, is_disqualified=True)
    benchfeed("backfill")
    text = benchfeed("boards", "--user", CHEN["username"]).stdout
    for kernel in ("001_", "002_"):
        assert "not ranked" in line_with(text, kernel) and "disqualified" in line_with(text, kernel)
    assert "it caches its output" in line_with(text, "001_") and "not tried" in line_with(text, "003_")


def test_without_boards_what_a_user_has_tried_comes_first(benchfeed, db):
    with FlashinferSite() as hub:
        benchfeed("backfill", "--source", "flashinfer-bench", env={"BENCHFEED_BASE_URL": hub.url})
    last = db.value("SELECT max(benchmark) FROM runs")
    db.rows("UPDATE run SET participant_id = NULL WHERE benchmark <> (SELECT key FROM benchmark WHERE name = %s)", last)
    user = db.value("SELECT min(participant_id) FROM runs")
    first, *others = benchfeed("boards", "--user", f"id:{user}", "--json").json["boards"]
    assert first["board"] == last and others and not any(board["own_runs"] for board in others)


def test_runs_are_paged_and_filtered_and_so_are_places(benchfeed, site, rows):
    for kernel in (1, 2):
        site.fill(kernel, 30, **BO)
    site.submit(3, **BO, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    address = serve(benchfeed)
    (everything,) = [link for link in fetch(address + "/users/Bo").links if "/runs?" in link]

    def runs(more):
        return {link for link in fetch(everything + more).links if "/runs/sha256" in link}
    assert (len(runs("")), len(runs("") | runs("&page=2"))) == (50, 63)
    assert [len(runs(more)) for more in ("&q=+GATED+mlp", "&stack=v1.0", "&gpu=H100")] == [31, 1, 0]
    narrowed = fetch(address + "/api/users/Bo?q=gated").json
    assert {each["board"] for each in narrowed["boards"] + narrowed["rank_history"]} == {"002_gated_mlp"}
    assert [run["benchmark"] for run in narrowed["runs"]] == ["002_gated_mlp"] * 10
    assert "Name a participant" in fetch(address + "/runs").text


def test_old_runs_that_were_just_found_are_not_a_participants_latest_events(benchfeed, rows):
    page = fetch(serve(benchfeed) + "/users/Ada")
    assert "New run" not in page.text and "2026-09-01" in line_with(page.text, f"submission/{rows['ada']['id']}")


def test_lists_show_which_boards_and_sources_are_in_doubt(benchfeed, db, site, rows):
    site.intercept = lambda path, handler: "/leaderboard/kernel/1/" in path and handler.answer(200, b"<html>")
    benchfeed("backfill", code=1)
    for options in ([], ["--user", "Ada"]):
        text = benchfeed("boards", *options).stdout
        assert [line.split()[0] for line in text.splitlines() if "updates are failing" in line] == ["001_rms_norm"]
        assert "out of date" not in text
    db.rows("UPDATE board_span SET first_read_at = '2020-01-01Z', last_read_at = '2020-01-02Z'")
    assert line_with(benchfeed("boards").stdout, "002_").endswith("may be out of date")
    db.rows("UPDATE source SET last_success_at = '2020-01-02Z'")
    warning = "This may be out of date: sol-execbench was last read on 2020-01-02 00:00 UTC."
    text = benchfeed("boards").stdout
    assert warning in text and text.count("out of date") == 1
    assert warning in fetch(serve(benchfeed) + "/users/Ada").text


def test_a_wrong_order_or_board_leads_back_to_the_page(benchfeed, rows):
    address = serve(benchfeed)
    for path in "/users/Ada?sort=luck&stack=v1.1", "/boards?sort=luck", "/?sort=luck":
        page = fetch(address + path, 400)
        assert "001_rms_norm" in page.text and page.text.count("shown without it") == 1
        assert fetch(f"{address}/api{path}", 400).json["parameter"] == "sort"
    page = fetch(address + "/boards/rms?stack=v9&gpu=T4", 404)
    assert "Ada" in page.text and page.text.count("The benchmark 001_rms_norm has no such board") == 1


def test_boards_that_a_user_has_lost_come_before_those_not_tried(benchfeed, site, rows):
    row = site.submit(3, user_id=9, username="Dee")
    site.submit(3, **BO)
    benchfeed("backfill")
    row["is_disqualified"] = True
    benchfeed("backfill")
    first, *others = benchfeed("boards", "--user", "Dee", "--json").json["boards"]
    lost = [board for board in [first, *others] if board["last_try"]]
    assert [(board["is_collection"], board["last_try"]["state"]) for board in lost] == [
        (True, "left"), (False, "retracted")]
    assert [first, others[0]] == lost
    assert "not ranked" in line_with(benchfeed("boards", "--user", "Dee").stdout, "left the board on")


def test_the_overview_and_the_filter_lead_to_one_sources_boards(benchfeed, rows):
    def choices(page, name="source"):
        field = page.body.partition(f'<select name="{name}">')[2].partition("</select>")[0]
        return re.findall('<option value="([^"]*)"', field)

    address = serve(benchfeed)
    assert choices(fetch(address + "/boards")) == []
    with GpuModeSite() as other:
        benchfeed("backfill", "--source", "gpu-mode", env={"BENCHFEED_BASE_URL": other.url})
    assert choices(fetch(address + "/boards"))[-3:] == ["", "sol-execbench", "gpu-mode"]
    (link,) = [link for link in fetch(address + "/").links if link.endswith("/boards?source=gpu-mode")]
    narrowed = fetch(link)
    assert "prefix_sum" in narrowed.text and "001_rms_norm" not in narrowed.text
    assert choices(narrowed)[-2:] == ["", "gpu-mode"]
    assert choices(fetch(address + "/boards?source=sol-execbench&gpu=H100"), "gpu") == ["", "B200", "H100"]
