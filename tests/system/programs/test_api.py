"""What is under /api: strict parameters, posted traces, streamed exports, and the bounds on those."""
import gzip
import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection, IncompleteRead
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support.pages import Page, fetch
from support.program import wait_until

LIMIT = 16 << 20


def connect(address):
    return closing(HTTPConnection(urlsplit(address).netloc, timeout=60))


def post(address, body, query="", headers={}):
    with connect(address) as connection:
        connection.request("POST", "/api/score" + query, body, headers)
        answer = connection.getresponse()
        return Page(address, answer.status, answer.headers, answer.read().decode())


def test_parameters_are_strict_and_lists_take_a_limit(rows, address):
    mistake = fetch(address + "/api/boards?colection=", 400).json
    assert mistake["parameter"] == "colection" and {"collection", "limit", "source"} <= set(mistake["known"])
    assert all(name in mistake["error"] for name in mistake["known"])
    for path, cause in [("boards?limit=1001", "1 to 1000"), ("boards?limit=0", "1 to 1000"), ("find", "required"),
                        ("boards?gpu=a&gpu=b", "twice"), ("runs/1010?limit=5", "unknown"),
                        ("boards?source=,", "nothing"),
                        ("boards?source=nonesuch", "unknown source"), ("boards?unpaged=0&page=2", "neither"),
                        ("events?since=1d&until=2d", "later"), ("export/replies", "cannot export"),
                        ("export/runs?format=xml", "neither"), ("openapi.json?x=1", "unknown"), ("?q=%ff", "UTF-8")]:
        assert cause in fetch(f"{address}/api/{path}", 400).json["error"]
    pages = [fetch(f"{address}/api/boards/rms?limit=2&page={page}").json for page in (1, 2)]
    assert [[each["rank"] for each in page["standings"]] for page in pages] == [[1, 2], [3, None]]
    assert len(fetch(address + "/api/events?limit=1").json["events"]) == 1
    assert "openapi.json" in fetch(address + "/api/nothing", 404).json["error"]
    fetch(address + "/boards?utm_source=chat")


def test_posted_traces_are_scored_as_a_file_and_not_stored(benchfeed, db, rows, address, traces):
    expected = benchfeed("score", traces, "--json", "--slowdown", 1.2, "--user", "Ada").json
    cursor, text = db.value("SELECT cursor FROM benchfeed.counter"), traces.read_bytes()
    as_array = json.dumps([json.loads(line) for line in text.splitlines()], indent=2)
    for body, kind in [(text, "application/x-www-form-urlencoded"), (gzip.compress(text), "application/gzip"),
                       (as_array.encode("utf-16"), "text/plain"), (iter(text.splitlines(True)), "application/json")]:
        assert post(address, body, "?slowdown=1.2&user=Ada", {"Content-Type": kind}).json == expected
    assert db.value("SELECT cursor FROM benchfeed.counter") == cursor
    partial = post(address, text.splitlines()[0])
    assert partial.status == 200 and "is missing" in partial.json["problems"][0]["error"]
    assert post(address, text, "?user=Nobody").status == 404
    assert post(address, text, "?paths=traces.jsonl").status == 400
    assert fetch(address + "/api/score", 405).headers["Allow"] == "POST"
    assert fetch(address + "/api/boards", 405, "POST").json["status"] == 405


def test_a_body_without_traces_gets_400_and_a_large_one_413(rows, address, traces):
    for body, cause in [(b"", "empty"), (b"{}", "no evaluated trace"), (traces.read_bytes()[:90], "cut short"),
                        (b"\xff\x00\x01", "the body"), (gzip.compress(b"[]" * 99)[:-9], "the body"),
                        (b'{"packed_traces":1}\n{"benchmark":"a"}\n', "line 2")]:
        answer = post(address, body)
        assert answer.status == 400 and cause in answer.json["error"], body
    trace = json.loads(traces.read_text().splitlines()[0])
    for body, headers, cause in [(None, {"Content-Length": str(LIMIT + 1)}, "16 MiB"),
                                 (iter([b" " * LIMIT, b" "]), {}, "16 MiB"),
                                 (gzip.compress(b" " * (LIMIT + 1), 1), {}, "the body"),
                                 (json.dumps([{**trace, "solution": str(n)} for n in range(10001)]), {}, "attempts")]:
        answer = post(address, body, headers=headers)
        assert answer.status == 413 and cause in answer.json["error"]


def test_an_export_is_the_commands_and_gives_its_cursor(benchfeed, site, rows, address):
    views = fetch(address + "/api/openapi.json").json["paths"]["/api/export/{view}"]["get"]["parameters"][0]
    for view in views["schema"]["enum"]:
        answer = fetch(f"{address}/api/export/{view}")
        assert answer.body == benchfeed("export", view).stdout and "made-up baseline source" not in answer.body
    answer = fetch(address + "/api/export/runs?format=csv&after=0")
    assert answer.body.replace("\r", "") == benchfeed("export", "runs", "--format", "csv").stdout
    assert answer.headers["Content-Type"].startswith("text/csv")
    later = f"{address}/api/export/runs?after={answer.headers['X-Next-Cursor']}"
    assert fetch(later).body == ""
    row = site.submit(3)
    benchfeed("backfill")
    assert fetch(later).json["external_id"] == f"submission/{row['id']}"


def begin_export(stack, address):
    """A reader that takes the headers and then stalls."""
    connection = stack.enter_context(connect(address))
    connection.request("GET", "/api/export/events")
    return stack.enter_context(closing(connection.getresponse()))


def test_slow_requests_are_bounded_and_leave_the_pages_alone(benchfeed, many_events, traces):
    server = benchfeed.start("serve", "--listen", "0")
    address = server.address()
    with ExitStack() as stack:
        exports = [begin_export(stack, address) for _ in range(12)]
        assert [each.status for each in exports] == [200] * 4 + [503] * 8 and exports[-1].headers["Retry-After"] == "1"
        assert post(address, traces.read_bytes()).status == 200
        for _ in range(12):
            connection = stack.enter_context(connect(address))
            connection.request("POST", "/api/score", b"{", {"Content-Length": "100"})
        refused = wait_until(lambda: (answer := post(address, b"")).status == 503 and answer, "a full lane")
        assert refused.headers["Retry-After"] == "1" and "too many" in refused.json["error"]
        for path in ["/boards", "/api/boards/rms", "/api/boards?unpaged=0"] * 4:
            fetch(address + path)
        assert len(exports[0].read().splitlines()) > 3000
    wait_until(lambda: post(address, traces.read_bytes()).status == 200, "room for a post")
    with ExitStack() as stack:
        for _ in range(4):
            wait_until(lambda: begin_export(stack, address).status == 200, "room for an export")
        server.stop()


def test_an_export_takes_constant_memory(benchfeed, many_events):
    server = benchfeed.start("serve", "--listen", "0", env={"ASAN_OPTIONS": "quarantine_size_mb=1"})

    def peak():
        return int(Path(f"/proc/{server.popen.pid}/status").read_text().split("VmHWM:")[1].split()[0]) << 10
    fetch(server.address() + "/api/export/events?after=1002900")
    before = peak()
    size = len(fetch(server.address() + "/api/export/events").body)
    assert peak() - before < size / 2


def test_an_export_that_is_cut_does_not_look_whole(db, many_events, address):
    with ExitStack() as stack:
        export = begin_export(stack, address)
        db.rows("SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()")
        with pytest.raises(IncompleteRead):
            export.read()
    for request, expected in [(b"HTTP/1.1\r\nHost: x\r\nConnection: close", b"chunked"), (b"HTTP/1.0", b" 505 ")]:
        with socket.create_connection(("127.0.0.1", urlsplit(address).port), 60) as raw:
            raw.sendall(b"GET /api/export/events " + request + b"\r\n\r\n")
            assert expected in raw.recv(1000)
