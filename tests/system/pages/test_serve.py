"""The pages, their JSON and the feed."""
import signal
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import pytest
from private_postgres import Postgres
from support.database import Database
from support.database_proxy import DatabaseProxy
from support.flashinfer_site import FlashinferSite
from support.pages import CHEN, crawl, fetch, line_with, serve, set_up_contest
from support.program import Benchfeed, wait_until
from support.sol_site import made_up_kernel

ATOM = {"": "http://www.w3.org/2005/Atom"}


@pytest.fixture
def rows(rows, benchfeed, site):
    rows["overtake"] = site.submit(1, **CHEN, latency_ms=0.04, sol_score=0.9)
    benchfeed("backfill")
    return rows


def feed_titles(url):
    return [title.text for title in ElementTree.fromstring(fetch(url).body).findall("entry/title", ATOM)]


def kinds_of_page(pages):
    return {urlsplit(url).path.split("/")[1] for url in pages}


def test_every_link_works_and_text_from_the_source_stays_text(benchfeed, site, rows):
    name = "<script>\"'&{{title}}</script> ../?#%\x1b\uffff"
    site.add_kernel({**made_up_kernel(4), "name": f"kernel {name}", "description": name})
    row = site.submit(4, user_id=9, username=name, evaluation_stack_version="<i>&2")
    benchfeed("backfill")
    benchfeed("note", row["id"], name)
    address = serve(benchfeed, "--report-url", "javascript:void(0)")
    pages = crawl(address)
    assert kinds_of_page(pages) >= {"", "boards", "benchmarks", "users", "runs", "compare", "events", "api",
                                    "feed.atom"}
    for url, page in pages.items():
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert not [tag for tag, attributes in page.tags if tag in ("script", "i", "style") or "style" in attributes]
        assert "made-up baseline source" not in page.body and "\x1b" not in page.body
        if "/feed.atom" in url:
            feed_titles(url)
    assert name[:-2] in fetch(f"{address}/runs/{row['id']}").text
    assert fetch(f"{address}/api/users/{quote(name)}").json["participant"] == name


def test_the_api_gives_what_the_commands_print(benchfeed, rows):
    address, number = serve(benchfeed), rows["bo"]["id"]
    for path, command in ((f"runs/{number}", ["show", number]), (f"compare/{number}", ["compare", number]),
                          ("boards/kernel/1", ["board", "rms"]), ("benchmarks/rms", ["runs", "rms"]),
                          ("boards?user=Ada", ["boards", "--user", "Ada"])):
        assert fetch(f"{address}/api/{path}").json == benchfeed(*command, "--json").json
    assert fetch(f"{address}/api/events").json["events"][::-1] == benchfeed("events", "--json").json


def test_the_overview_its_search_and_the_charts(benchfeed, db, rows):
    address = serve(benchfeed)
    overview = fetch(address + "/").text
    assert "张量小队 took the lead on 001_rms_norm" in overview and "Updated " in overview
    assert [board["board"] for board in fetch(address + "/api/?q=GATED").json["boards"]] == ["002_gated_mlp"]
    assert any("/users/id:1" in link for link in fetch(address + "/?q=ada").links)
    assert f"{address}/runs/{db.run_of(rows['bo'])['digest']}" in fetch(f"{address}/?q={rows['bo']['id']}").links

    board = fetch(address + "/boards/001_rms_norm")
    assert sum(tag == "circle" for tag, _ in board.tags) == 3
    assert sum(tag == "line" and attributes["class"] == "mark" for tag, attributes in board.tags) == 2
    history = fetch(address + "/api/boards/001_rms_norm").json
    assert [each["score"] for each in history["lower_bound"] + history["leaders"]] == [0.7, 0.8, 0.9, 0.8, 0.9]
    moves = {each["board"]: each["ranks"] for each in fetch(address + "/api/users/Ada").json["rank_history"]}
    assert [each["rank"] for each in moves["001_rms_norm"]] == [2, 3]
    assert "Official ranks over time" in fetch(address + "/users/Ada").text


def test_the_feed_is_filtered_by_user_or_kernel(benchfeed, rows):
    feed = serve(benchfeed) + "/feed.atom?historic=1"
    assert feed_titles(feed) == [event["text"] for event in reversed(benchfeed("events", "--json").json)]
    of_ada = feed_titles(feed + "&user=Ada")
    assert len(of_ada) == 3 and all("Ada" in title for title in of_ada)
    assert [title[:7] for title in feed_titles(feed + "&kernel=gated")] == ["Earlier"]


def test_long_lists_are_paged_without_loss(benchfeed, db, site):
    site.rows[1].clear()
    for _ in range(2):
        for _ in range(35):
            site.submit(1, user_id=500 + len(site.rows[1]))
        benchfeed("backfill")
    address = serve(benchfeed)
    runs = {f"{address}/runs/{digest}" for digest in db.column("SELECT digest FROM runs WHERE benchmark ~ 'rms'")}

    def walk(path, onwards):
        pages = [fetch(address + path)]
        while following := [link for link in pages[-1].links if onwards(len(pages)) in link and "/api/" not in link
                            and link.split("#")[0] != pages[-1].url.split("#")[0]]:
            pages.append(fetch(following[0]))
        return [{link for link in page.links if link in runs} for page in pages]
    for shown in (walk("/benchmarks/rms", lambda count: f"page={count + 1}"),
                  walk("/boards/rms", lambda count: f"page={count + 1}"),
                  walk("/events?kind=run.new&benchmark=rms&historic=1", lambda count: "before=")):
        assert [len(each) for each in shown] == [50, 20] and shown[0] | shown[1] == runs


def test_bad_requests_get_4xx(benchfeed, rows):
    address = serve(benchfeed)
    for status, paths in ((404, ["/nothing", "/runs/999", "/runs/", "/boards/none", "/users/none", "/page.html",
                                 "/boards/rms?stack=v9", "/compare/1010?with=x", "/feed.atom?user=none"]),
                          (400, ["/boards/00", "/boards/rms?at=soon", "/?page=0", "/?page=" + "9" * 30,
                                 "/events?kind=x", "/events?before=-1", "/runs/%00", "/?q=%ff"])):
        for path in paths:
            fetch(address + path, status)
    assert "no run matches" in fetch(address + "/api/runs/999", 404).json["error"]
    fetch(address + "/", 405, "POST")
    assert fetch(address + "/", 200, "HEAD").body == ""


@pytest.mark.parametrize("sent", [b"", b"GET /icon.svg HTTP/1.1\r\nHo", b"GET /icon.svg HTTP/1.1\r\nHost: x\r\n\r\n"])
def test_idle_connections_make_room_for_a_visitor(benchfeed, sent):
    address = "127.0.0.1", urlsplit(serve(benchfeed)).port

    def visit(connection):
        connection.request("GET", "/style.css")
        assert b"body" in connection.getresponse().read()

    def connect():
        """It gives up before idle connections time out."""
        return stack.enter_context(closing(HTTPConnection(*address, timeout=10)))

    with ExitStack() as stack:
        regular = connect()
        for count in range(900):
            stack.enter_context(socket.create_connection(address, 10)).sendall(sent)
            if count % 100 == 0:
                visit(regular)
        visit(connect())


def test_sighup_does_not_stop_the_pages(benchfeed):
    pages = benchfeed.start("serve", "--listen", "0")
    url = pages.address()
    pages.popen.send_signal(signal.SIGHUP)
    fetch(url + "/style.css", 200)
    pages.stop(0)


def test_it_starts_without_the_database_answers_503_and_recovers(benchfeed, db, rows, tmp_path):
    with DatabaseProxy(db) as proxy, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(tmp_path / "n"))
        systemd.settimeout(60)
        proxy.lets_through = lambda data, from_database: False
        server = benchfeed.start("serve", "--database", proxy.url, env={
            "NOTIFY_SOCKET": systemd.getsockname(), "BENCHFEED_SERVE_LISTEN": "0", "BENCHFEED_LISTEN": "127.0.0.2:0"})
        assert systemd.recv(100) == b"READY=1"
        assert db.name not in fetch(server.address() + "/", 503).body
        proxy.lets_through = lambda data, from_database: True
        fetch(server.address() + "/")
        server.wait_for_log("db.restored")
        db.rows("SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()")
        fetch(server.address() + "/")

        proxy.silent = True
        with socket.create_connection(("127.0.0.1", urlsplit(server.address()).port)) as waiting:
            waiting.sendall(b"GET / HTTP/1.0\r\n\r\n")
            server.stop()


def test_a_source_without_boards_suites_or_scores(benchfeed, db, tmp_path):
    dataset = FlashinferSite(workloads=11)
    dataset.add_trace("norm_h128", "model-a", status="COMPILE_ERROR", performance=None, correctness=None)
    dataset.commit()
    dataset.check_out(tmp_path)
    benchfeed("import", tmp_path, "--revision", dataset.revision)
    (failed,) = db.column("SELECT external_id FROM runs WHERE latency_ns IS NULL")
    assert "status is compile_error, so it is not ranked" in benchfeed("show", failed).stdout
    assert "no other ranked run" in benchfeed("compare", failed).stdout
    second = db.column("SELECT digest FROM runs WHERE latency_rank = 2")[0]
    assert "× reference" in benchfeed("show", second).stdout and "is faster" in benchfeed("compare", second).stdout
    groups = benchfeed("runs", "norm_h128", "--json").json["groups"]
    assert sum(len(group["runs"]) for group in groups) == db.value("SELECT count(*) FROM runs WHERE benchmark ~ '128'")
    assert "No official board" in benchfeed("board", "norm_h128").stdout
    assert line_with(benchfeed("boards", "--user", "model-a").stdout, "norm_h128").endswith(" runs")
    assert kinds_of_page(crawl(serve(benchfeed))) >= {"boards", "benchmarks", "users", "runs", "compare"}


def test_reading_needs_only_select_and_works_on_a_standby(site):
    number = set_up_contest(site)["bo"]["id"]
    with Postgres({"fsync": "off"}) as primary:
        db = Database(primary, empty=True)
        Benchfeed(db.url, site.url)("backfill")
        db.rows("CREATE ROLE reader LOGIN; GRANT USAGE ON SCHEMA benchfeed TO reader; "
                "GRANT SELECT ON ALL TABLES IN SCHEMA benchfeed TO reader")
        with Postgres({"fsync": "off"}, replica_of=primary) as standby:
            reader = Benchfeed(standby.url(db.name, "reader"), site.url)
            try:
                for command in (["show", number], ["compare", number], ["runs", "rms"], ["board", "rms"], ["boards"]):
                    assert "Bo" in reader(*command).stdout
                assert "users" in kinds_of_page(crawl(serve(reader)))
                reader("note", number, "not here", code=3)
                follower = reader.start("events", "--follow")
                Benchfeed(db.url, site.url)("retract", number, "--reason", "seen on the standby")
                wait_until(lambda: "seen on the standby" in follower.stdout, "the follower")
            finally:
                reader.close()
