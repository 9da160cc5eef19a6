"""What the overview, the status page, the events' form and the feeds tell a visitor."""
from datetime import datetime, timezone
from urllib.parse import urlencode
from xml.etree import ElementTree

from support.pages import ADA, BO, CHEN, fetch, line_with, serve
from support.tables import Lab, night

ATOM = {"": "http://www.w3.org/2005/Atom"}


def fields(page):
    return {each["name"]: each["value"] for tag, each in page.tags if tag == "input" and each["name"] != "q"}


def warnings(page):
    return [each for tag, each in page.tags if tag == "p" and each.get("class") == "warning"]


def test_the_overview_and_the_status_page_say_what_is_in_doubt(benchfeed, db, site, rows):
    address = serve(benchfeed)
    assert not warnings(fetch(address + "/")) and "Nothing is known to be missing" in fetch(address + "/status").text
    site.fill(2, 60, **BO)
    benchfeed("backfill")
    db.rows("UPDATE schedule SET failures = 2 WHERE scope = 'kernel/1'")
    db.rows("UPDATE source SET last_success_at = now() - interval '30 days', last_error_at = now(), "
            "last_error = 'GET http://inner.example/secret failed', lease_owner = 'inner.example'")
    overview, status = fetch(address + "/"), fetch(address + "/status")
    for page in overview, status:
        assert line_with(page.text, "may be out of date").endswith(
            "It was last read 30 days ago, so all its ranks may be out of date. The last try to read it failed. "
            "Updates are failing for 1 benchmark: 001_rms_norm. History is incomplete for 1 benchmark: 002_gated_mlp.")
    assert "are failing" in line_with(status.text, "001_rms_norm sol-")
    assert "history is incomplete" in line_with(status.text, "002_gated_mlp sol-")
    api = fetch(address + "/api/status")
    assert api.json["sources"][0]["doubts"] == {"failing": 1, "incomplete": 1} and api.json["sources"][0]["stale"]
    assert "inner.example" not in overview.body + status.body + api.body + fetch(address + "/api/").body


def test_historic_runs_are_left_out_unless_asked_for(benchfeed, site, rows):
    now = datetime.now(timezone.utc).isoformat()
    site.submit(1, **ADA, submitted_at=now, finished_at=now)
    benchfeed("backfill")
    address = serve(benchfeed)
    for path in "/events?since=7d", "/feed.atom?user=Ada", "/users/Ada?source=sol-execbench":
        body = fetch(address + path).body
        assert "New run" in body and "Earlier run" not in body
    for path in "/events?since=7d&historic=1", "/feed.atom?historic=1", "/api/events":
        page = fetch(address + path)
        assert "50.0 µs, score 0.7000. It ran on 2026-09-01." in (page.text or page.body)
    its_json = next(link for link in fetch(address + "/events?kind=run.new").links if "/api/" in link)
    assert fetch(its_json).json["events"] == benchfeed("events", "--kind", "run.new", "--no-historic", "--json").json
    assert len(fetch(its_json).json["events"]) == 1


def test_lead_changes_go_by_time(benchfeed, db, site, rows):
    for user, score in (CHEN, 0.9), (ADA, 0.95):
        site.submit(1, **user, latency_ms=0.04, sol_score=score)
        benchfeed("backfill")
    *earlier, late = db.column("SELECT id FROM event WHERE kind = 'leader.changed' ORDER BY id")
    db.rows(f"UPDATE event SET at = at - interval '60 days' WHERE id = {late}")
    api = serve(benchfeed) + "/api/"
    assert [each["id"] for each in fetch(api).json["lead_changes"]] == [*reversed(earlier), late]
    older = fetch(f"{api}events?kind=leader.changed&before={earlier[0]}").json["events"]
    assert [each["id"] for each in older] == [late]


def test_the_front_page_has_last_nights_regression_beside_the_lead_changes(benchfeed, db, site, rows, tmp_path):
    lab, address = Lab(benchfeed, db, tmp_path), serve(benchfeed)
    lab.add(night(1, 10), night(2, 20))
    assert lab.regressions() and "no regression has been seen" in fetch(address).text
    lab.add(f"softmax,mine,H100,n=4096,30,{datetime.now(timezone.utc):%FT%TZ}")
    site.submit(1, **CHEN, latency_ms=0.04, sol_score=0.9)
    benchfeed("backfill")
    page = fetch(address)
    assert "mine got 1.50× slower on softmax" in page.text and "took the lead" in page.text
    assert address + "/events?kind=run.regressed" in page.links and "2.00×" not in page.text
    regression, = fetch(address + "/api/").json["regressions"]
    assert regression["text"].endswith("20.0 µs → 30.0 µs.")
    assert fetch(address + "/api/?source=sol-execbench").json["regressions"] == []
    assert fetch(address + "/feed.atom?source=lab").body.count("<entry>") == 2


def test_a_rescore_names_what_changed(benchfeed, rows):
    for change, words in (({"sol_score": 0.75}, "was re-scored from 0.7000 to 0.7500; its latency stays 50.0 µs."),
                          ({"sol_score": 0.750001}, "changed: score from 0.75 to 0.750001."),
                          ({"avg_speedup": 9.5}, " to 9.5.")):
        rows["ada"].update(change)
        benchfeed("backfill")
        assert benchfeed("events", "--kind", "run.superseded", "--json").json[-1]["text"].endswith(words)
    benchfeed("retract", rows["ada"]["id"], "--reason", "It caches.")
    assert benchfeed("events", "--kind", "run.retracted").stdout.endswith(": It caches.\n")


def test_the_form_keeps_what_was_typed_also_after_a_mistake(benchfeed, rows):
    address = serve(benchfeed)
    typed = {"source": "sol-execbench", "since": " 7d ", "until": "", "user": "ada", "benchmark": "rms"}
    page = fetch(f"{address}/events?{urlencode(typed)}&kind=run.new&historic=1&before=999")
    assert fields(page) == typed and page.text.count("Earlier run") == 1
    assert [each["value"] for tag, each in page.tags if "selected" in each] == ["run.new", "1"]

    typed |= {"since": "yesterweek", "user": "<nobody>"}
    page = fetch(f"{address}/events?{urlencode(typed)}", 400)
    assert fields(page) == typed and "yesterweek" in page.text and "No user matches '<nobody>'" in page.text
    assert [each["name"] for _, each in page.tags if "aria-invalid" in each] == ["since", "user"]
    assert fields(fetch(f"{address}/compare/{rows['bo']['id']}?with=999", 404))["with"] == "999"
    assert fields(fetch(f"{address}/boards/rms?at=soon&user=Ada", 400)).items() >= {"at": "soon", "user": "Ada"}.items()


def test_a_feed_has_absolute_links_and_a_stable_id_and_its_page_advertises_it(benchfeed, rows):
    plain, public = serve(benchfeed), serve(benchfeed, env={"BENCHFEED_PUBLIC_URL": "https://kernels.example"})
    path = "/feed.atom?user=Ada&since=7d&historic=1"
    feeds = [ElementTree.fromstring(fetch(address + path).body) for address in (plain, public)]
    for feed, origin in zip(feeds, (plain, "https://kernels.example")):
        links = [link.get("href") for link in feed.iterfind(".//link", ATOM)]
        assert links[0] == origin + path and len(links) > 2 and all(link.startswith(origin + "/") for link in links)
    other = ElementTree.fromstring(fetch(plain + "/feed.atom?user=Ada").body)
    first, again, another = (feed.findtext("id", None, ATOM) for feed in (*feeds, other))
    assert first == again != another
    for page, feed in (("/events?historic=1&since=7d&user=Ada&before=99", path), ("/", "/feed.atom"),
                       ("/users/Ada", "/feed.atom?source=sol-execbench&user=id:1")):
        assert [each["href"] for _, each in fetch(plain + page).tags if each.get("rel") == "alternate"] == [feed]
