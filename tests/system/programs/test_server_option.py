"""--server: a command asks a `benchfeed serve`, and says what it would have said with the database."""
import json
import re
import socket

import pytest
from support.loopback import LoopbackSite, encode
from support.pages import ADA, CHEN, serve
from support.program import wait_until

NO_DATABASE = {"BENCHFEED_DATABASE": "host=/nonexistent"}


@pytest.fixture
def stranger():
    """A server that is no benchfeed, or a broken one."""
    with LoopbackSite() as running:
        yield running


def timeless(text):
    return re.sub(r'"last_success_age_ms":\d+|(just now|[\w.]+( \w+)? ago)', "", text)


def test_every_reading_command_gives_the_same_output_and_exit_code(benchfeed, site, rows, address, traces):
    site.submit(1, **CHEN, latency_ms=0.04, sol_score=0.9)
    site.submit(2, user_id=8, username="a+b &=?#/../%41\x1b[31m")
    site.fill(3, 30)
    benchfeed("backfill")
    (traces.parent / "again.jsonl").write_text("Compiling\n" + traces.read_text() * 2)
    run = rows["ada"]["id"]
    for command in (["find", "rms", "bf16"], ["boards", "--sort", "gain", "--collection", "L1"],
                    ["boards", "--user", "a+b &=?#/../%41\x1b[31m"], ["board", "kernel/3", "--limit", 5],
                    ["board", "rms", "--at", "2100-01-01", "--user", "Ada"], ["runs", "paged", "--limit", 0],
                    ["show", run], ["why", 99], ["compare", run, rows["bo"]["id"]], ["beat", "rms", "--slowdown", 1.2],
                    ["score", traces.parent, traces.parent / "absent", "--user", "Ada"], ["events", "--limit", 3],
                    ["events", "--after", 0, "--kind", "run.new", "--kind", "leader.changed", "--benchmark", "00[12]*"],
                    ["status", "--strict", "--max-age", "1ms"], ["rejects", "--all"], ["export"],
                    ["export", "runs", "--format", "csv", "--after", 2], ["board", "00"], ["show", "../.."],
                    ["export", "runs", "--user", "Nobody"], ["boards", "--source", "gpu-mode"]):
        for form in [], ["--json"]:
            here = benchfeed.start(*command, *form)
            there = benchfeed(*command, *form, "--server", address + "/", env=NO_DATABASE, code=None)
            assert (there.code, timeless(there.stdout)) == (here.wait(None).code, timeless(here.stdout)), command
            assert [each["after"] for each in there.logs("cursor.next")] == [
                each["after"] for each in here.logs("cursor.next")]
            assert [each["error"] for each in there.logs("command.failed")] == [
                f"{address}/: {each['error']}" for each in here.logs("command.failed")]


def test_it_is_a_setting_and_a_usage_error_for_a_command_that_writes(benchfeed, site, rows, address, db):
    assert "Bo" in benchfeed("boards", env={**NO_DATABASE, "BENCHFEED_SERVER": address}).stdout
    site.requests.clear()
    for command in ["backfill"], ["note", rows["bo"]["id"], "text"], ["migrate"], ["serve"]:
        assert "cannot use --server" in benchfeed(*command, "--server", address, code=2).stderr
    assert site.requests == []
    asked = {"BENCHFEED_SERVER": site.url}
    benchfeed("note", rows["bo"]["id"], "text", env=asked)
    benchfeed("boards", "--database", db.url, env=asked)
    assert site.requests == []


def test_a_follower_outlasts_a_restart_of_the_server_and_a_rename(benchfeed, site, rows):
    server = benchfeed.start("serve", "--listen", "0")
    address = server.address()
    follower = benchfeed.start("events", "--follow", "--json", "--after", 0, "--user", "Ada", "--benchmark", "rms_norm",
                               "--server", address, env=NO_DATABASE)
    wait_until(lambda: follower.stdout, "the first events")
    server.stop()
    assert address in follower.wait_for_log("db.lost")[0]["error"]
    site.kernels[1]["name"] = "001_renamed"
    site.submit(1, **ADA, latency_ms=0.04, sol_score=0.9)
    benchfeed("backfill")
    serve(benchfeed, "--listen", address.rpartition(":")[2])
    events = benchfeed("events", "--json", "--user", "Ada", "--benchmark", "kernel/1").json
    expected = [each["id"] for each in events]
    wait_until(lambda: [each["id"] for each in follower.json_lines] == expected, "the later events")
    assert follower.stop().logs("cursor.next")[0]["after"] >= expected[-1]


def test_a_server_that_cannot_be_used_is_named_without_its_password(benchfeed, stranger):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        place = "127.0.0.1:%d" % closed.getsockname()[1]
        failed = benchfeed("boards", "--server", f"http://me:hunter2@{place}", code=3).stderr
        assert f"http://{place}" in failed and "hunter2" not in failed
        closed.listen()
        assert "silent" in benchfeed("boards", "--server", f"http://{place}", "--timeout", "50ms", code=3).stderr
    for status, body, cause in [(200, b"<html>Log in", "not an"), (200, b"{}", "not an"), (404, b"<html>", "HTTP 404"),
                                (302, b"", "a redirect"), (503, encode({"error": "down"}), "down")]:
        stranger.reply = lambda path: (status, body)
        for command in "boards", "export", "events", "status":
            output = benchfeed(command, "--server", stranger.url, code=3)
            assert stranger.url in output.stderr and cause in output.stderr and output.stdout == ""


def test_a_busy_server_is_asked_again(benchfeed, stranger):
    stranger.intercept = lambda path, handler: len(stranger.requests) == 1 and handler.answer(
        503, encode({"error": "busy"}), {"Retry-After": 1})
    stranger.reply = lambda path: (200, encode({"boards": []}))
    assert benchfeed("boards", "--json", "--server", stranger.url).json == {"boards": []}


def test_what_a_server_sends_stays_text(benchfeed, rows, address, stranger, traces):
    def spoil(value):
        if isinstance(value, dict):
            return {key: spoil(each) for key, each in value.items()}
        if isinstance(value, list):
            return [spoil(each) for each in value]
        return value + "\x1b]0;title\x07\x9b%s%n" if isinstance(value, str) else value

    for command in ["boards"], ["board", "rms"], ["show", rows["bo"]["id"]], ["beat", "rms"], ["status"], ["events"]:
        document = benchfeed(*command, "--json").json
        document = {"events": document, "next": 1} if command == ["events"] else document
        for status, body, code in (200, spoil(document), 0), (404, spoil({"error": "none"}), 1):
            stranger.reply = lambda path: (status, json.dumps(body).encode())
            output = benchfeed(*command, "--server", stranger.url, "--log-format", "text", code=code)
            assert "title" in output.stdout + output.stderr
            assert not re.search("[\x1b\x07\x9b]", output.stdout + output.stderr)
    stranger.intercept = lambda path, handler: handler.answer(200, b'{"subject":"\xc2\x9b"}\n', {"X-Next-Cursor": 1})
    assert benchfeed("export", "events", "--server", stranger.url).stdout == '{"subject":"\\u009b"}\n'


def test_an_export_that_is_cut_fails_and_gives_no_cursor(benchfeed, stranger):
    def cut(path, handler):
        handler.close_connection = True
        return handler.wfile.write(b"HTTP/1.1 200 OK\r\nX-Next-Cursor: 9\r\nTransfer-Encoding: chunked\r\n\r\n"
                                   b'9\r\n{"id":1}\n\r\n')
    stranger.intercept = cut
    output = benchfeed("export", "events", "--after", 0, "--server", stranger.url, code=3)
    assert output.json_lines == [{"id": 1}] and "cut short" in output.stderr and not output.logs("cursor.next")


def test_the_operators_details_stay_at_the_server(benchfeed, db, rows, address):
    db.rows("""UPDATE benchfeed.source SET last_error = 'no route to inner-host', last_error_at = now(),
                                           lease_owner = 'inner-host:7', lease_until = now() + interval '1 hour';
               UPDATE benchfeed.pass SET error = 'no route to inner-host'""")
    assert "inner-host" in benchfeed("status", "--since", "1d", "--json").stdout
    there = benchfeed("status", "--since", "1d", "--json", "--server", address)
    assert "inner-host" not in there.stdout and "only the operator" in there.json["sources"][0]["last_error"]
