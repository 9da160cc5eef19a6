"""Answers that could mislead a visitor, and what makes them easy to read."""
import re
from datetime import datetime, timedelta, timezone
from xml.etree import ElementTree

from support.clock import move_times
from support.flashinfer_site import FlashinferSite
from support.pages import ADA, BO, CHEN, fetch, line_with, serve


def ago(**duration):
    return (datetime.now(timezone.utc) - timedelta(**duration)).isoformat()


def test_a_past_day_is_answered_from_the_stack_that_was_current_then(benchfeed, db, site, rows):
    move_times(db, "-10 days")
    site.stack = "v1.2"
    newer = site.submit(1, **CHEN)
    benchfeed("backfill")

    def board(*options):
        answer = benchfeed("board", "rms", "--json", *options).json
        return answer["stack"], answer["before_first_poll"], answer["entrants"]
    assert board("--at", "5d") == ("v1.1", False, 3)
    assert board() == board("--at", "now") == ("v1.2", False, 1)
    assert board("--at", "5d", "--stack", "v1.2") == ("v1.2", True, 0)
    assert board("--at", rows["other"]["submitted_at"])[:2] == ("v1.1", True) and newer["id"] > rows["other"]["id"]
    db.rows("DELETE FROM event")
    assert board("--at", "5d") == ("v1.1", False, 3)


def test_a_disqualified_run_has_no_official_rank_while_its_board_fails(benchfeed, site, rows):
    rows["bo"]["is_disqualified"] = True
    site.intercept = lambda path, handler: "/leaderboard/kernel/1/" in path and handler.answer(200, b"<html>")
    benchfeed("backfill", code=1)
    text = benchfeed("show", rows["bo"]["id"]).stdout
    assert "not ranked: it was disqualified." in text and "Official rank" not in text
    assert "retracted here" in line_with(benchfeed("board", "rms").stdout, "0.8000")


def test_an_entry_that_the_operator_retracted_is_marked_and_is_no_rival(benchfeed, rows):
    gaps = line_with(benchfeed("board", "rms", "--user", "id:3").stdout, "has rank")
    assert gaps.endswith("has rank 3 of 3: 0.0500 behind Ada at rank 2, and 0.1500 behind Bo at rank 1.")
    benchfeed("retract", rows["bo"]["id"], "--reason", "it caches")
    text = benchfeed("board", "rms", "--user", "id:3").stdout
    assert line_with(text, "has rank").endswith("has rank 3 of 3: 0.0500 behind Ada at rank 2.")
    assert line_with(text, "0.8000").endswith("retracted here, but still on this board: it caches")
    assert "does not count here" in line_with(benchfeed("show", rows["bo"]["id"]).stdout, "Official rank")


def test_a_rescored_run_says_so_before_its_figures(benchfeed, db, rows):
    old = db.run_of(rows["ada"])["digest"]
    rows["ada"]["latency_ms"] = 0.07
    benchfeed("backfill")
    page = fetch(f"{serve(benchfeed)}/runs/{rows['ada']['id']}")
    assert page.text.index("replaces an earlier version: latency 50.0 µs → 70.0 µs") < page.text.index("Latency rank")
    assert f'href="/runs/{old}">an earlier version' in page.body
    assert "re-scored" not in benchfeed("show", rows["bo"]["id"]).stdout


def test_this_week_goes_by_when_a_run_ran(benchfeed, site, rows):
    late, old = (site.submit(1, **ADA, submitted_at=ago(days=days), finished_at=ago(days=days)) for days in (2, 9))
    benchfeed("backfill")

    def subjects(*period):
        events = benchfeed("events", "--kind", "run.new", "--no-historic", "--json", *period).json
        return [event["subject"] for event in events]
    assert subjects("--since", "7d") == [f"submission/{late['id']}"]
    assert subjects("--since", "10d", "--until", "3d") == [f"submission/{old['id']}"]
    assert subjects("--since", "1d") == subjects() == []
    assert f"submission/{late['id']}" in fetch(serve(benchfeed) + "/events?since=7d&until=now").text


def test_every_name_in_an_event_is_a_link(benchfeed, site, rows):
    site.submit(1, user_id=9, username="on", sol_score=0.9, submitted_at=ago(days=0), finished_at=ago(days=0))
    benchfeed("backfill")
    items = re.findall("<li>.*", fetch(serve(benchfeed) + "/events?user=id:9&benchmark=rms").body)
    links = [[(text, link.split("/")[1]) for link, text in re.findall('href="([^"]*)">([^<]*)', item)]
             for item in items]
    who, board = ("on", "users"), ("001_rms_norm", "boards")
    assert [who, board, ("Bo", "users")] in links and [("submission/1014", "runs"), who, board] in links
    assert [who, board, *((name, "users") for name in ("Bo", "Bo", "Ada", CHEN["username"]))] in links


def test_a_users_ranks_end_at_the_date_and_go_on_on_the_next_page(benchfeed, db, rows):
    db.rows("INSERT INTO standing (board_id, is_reference, cursor, rank, score, valid_from, valid_to, participant_id, "
            "name, metrics, fingerprint) SELECT board_id, false, cursor, 100 + n, score, "
            "valid_from - n * interval '1d', valid_from - (n - 1) * interval '1d', participant_id, name, metrics, "
            "fingerprint FROM standing, generate_series(1, 40) n "
            "WHERE participant_id = '1' AND latency_ns IS NOT NULL")

    def ranks(page):
        return [int(rank) for rank in re.findall(r'figure plain">(1\d\d)<', page.body)]
    first = fetch(serve(benchfeed) + "/boards/rms?user=Ada")
    second = fetch([link for link in first.links if link.endswith("#ranks")][-1])
    assert ranks(first) + ranks(second) == list(range(101, 141)) and "Earlier ranks" not in second.text


def test_the_times_of_a_column_have_one_unit(benchfeed, site):
    site.rows[1].clear()
    site.rows[2].clear()
    for user, (first, second) in enumerate(((0.9, 0.05), (23.117, 0.3194), (1900, 23.117)), 1):
        site.submit(1, user_id=user, latency_ms=first, sol_score=1 - user / 10)
        site.submit(2, user_id=user, latency_ms=second, sol_score=1 - user / 10)
    benchfeed("backfill")
    for name, times in ("rms", ["0.900 ms", "23.1 ms", "1900 ms"]), ("gated", ["50.0 µs", "319.4 µs", "23117 µs"]):
        lines = [line for line in benchfeed("board", name).stdout.splitlines() if "Entrant" in line]
        assert [re.search(r"\S+ [µm]?s\b", line)[0] for line in lines[:3]] == times
    assert "1.90 s" in line_with(benchfeed("show", site.rows[1][2]["id"]).stdout, "Latency")


def test_a_pages_citation_has_the_host_that_was_asked_and_an_empty_feed_is_dated_now(benchfeed, db, rows):
    address, digest = serve(benchfeed), db.run_of(rows["ada"])["digest"]
    assert line_with(fetch(f"{address}/runs/{digest}").text, "Accessed").endswith(f"{address}/runs/{digest}")
    assert fetch(f"{address}/api/runs/{digest}").json["citation"]["permalink"] == f"/runs/{digest}"
    feed = ElementTree.fromstring(fetch(address + "/feed.atom?kind=run.held").body)
    assert feed.findtext("{*}updated") > ago(hours=1) and not feed.findall("{*}entry")


def test_no_page_names_a_command_or_an_unknown_member_and_each_credits_its_source(benchfeed, db, site, all_sources):
    odd = [site.submit(1, **BO, status=status) for status in ("PONDERING", "FAILED", "RUNNING")]
    benchfeed("backfill")
    address = serve(benchfeed)
    paths = ["/", "/status", "/boards", "/events?historic=1", "/?q=norm", "/?q=nothing", "/beat/rms", "/why/99999"]
    for run in db.rows("SELECT DISTINCT ON (source) * FROM runs ORDER BY source, digest"):
        paths += [f"/{route}/{run[name]}?source={run['source']}" for route, name in (
            ("runs", "digest"), ("compare", "digest"), ("boards", "benchmark_key"), ("benchmarks", "benchmark_key"))]
        paths.append(f"/users/id:{run['participant_id']}?source={run['source']}")
    pages = [fetch(address + path) for path in paths]
    for page in pages + [fetch(f"{address}/runs/{row['id']}", 404) for row in odd]:
        prose = re.sub(r"<pre>.*</pre>|unknown status", "", page.body, flags=re.DOTALL)
        assert not re.search(r"`|benchfeed [a-z]+ |\s--[a-z]|\bunknown\b", prose), page.url
    assert fetch(address + "/").text.count("Data: ") == 3
    assert line_with(fetch(address + "/boards/prefix_sum").text, "Data: ").startswith("Data: GPU MODE (")


def test_a_source_without_boards_lists_its_kernels_with_results_first(benchfeed):
    with FlashinferSite(definitions=1, workloads=2) as hub:
        for number in range(60):
            hub.add_definition(f"a_bare_{number}", 64 + number)
        hub.commit()
        benchfeed("backfill", "--source", "flashinfer-bench", "--base-url", hub.url)
    front = fetch(serve(benchfeed) + "/")
    page = fetch(next(link for link in front.links if link.endswith("/boards?source=flashinfer-bench")))
    assert page.text.index("norm_h128") < page.text.index("a_bare_0") and "no board" not in page.text
    assert "4 runs" in line_with(page.text, "norm_h128") and "none yet" in line_with(page.text, "a_bare_0")
