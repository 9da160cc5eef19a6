"""`benchfeed mcp`, with the protocol's official client and with messages as no client would send them."""
import json
import subprocess

from support.clients import needs_clients, run_client
from support.program import BINARY

TOOLS = {"find", "boards", "board", "runs", "show", "why", "compare", "events", "beat", "score", "status"}
CLIENT = """
import asyncio, json, sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

async def talk(server, calls):
    async with stdio_client(StdioServerParameters(**server)) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await session.send_ping()
        results = [await session.list_tools()] + [await session.call_tool(*call) for call in calls]
    return [result.model_dump(mode="json", by_alias=True) for result in results]

servers, calls = json.load(sys.stdin)
print(json.dumps([asyncio.run(talk(server, calls)) for server in servers]))
"""


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def talk(benchfeed, messages, *arguments):
    lines = [each if isinstance(each, bytes) else json.dumps(each).encode() for each in messages]
    done = subprocess.run([BINARY, "mcp", *arguments], input=b"\n".join(lines), env=benchfeed.env, capture_output=True,
                          timeout=60)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def call(benchfeed, *calls, options=()):
    messages = [request("tools/call", name=name, arguments=arguments) for name, arguments in calls]
    return [response["result"] for response in talk(benchfeed, messages, *options)]


def text_of(result):
    return "\n".join(each["text"] for each in result["content"])


@needs_clients
def test_the_official_client_gets_each_commands_json(benchfeed, rows, address, traces):
    ada, bo = str(rows["ada"]["id"]), str(rows["bo"]["id"])
    cases = [(["find", "rms", "bf16"], {"query": "rms bf16"}),
             (["boards", "--sort", "gain", "--collection", "L1"], {"sort": "gain", "collection": "L1"}),
             (["board", "rms", "--limit", 2], {"name": "rms", "limit": 2}), (["runs", "rms"], {"name": "rms"}),
             (["show", ada], {"run": ada}), (["why", 7], {"run": "7"}),
             (["compare", ada, bo], {"run": ada, "with": bo}),
             (["events", "--user", "Ada", "--benchmark", "rms"], {"user": "Ada", "benchmark": ["rms"]}),
             (["beat", "rms", "--rank", 2, "--slowdown", 1.2], {"name": "rms", "rank": 2, "slowdown": 1.2}),
             (["score", traces], {"paths": [str(traces)]}), (["status"], {})]
    servers = [{"command": str(BINARY), "args": ["mcp"], "env": benchfeed.env},
               {"command": str(BINARY), "args": ["mcp", "--server", address, "--database", "host=/nonexistent"],
                "env": benchfeed.env}]
    expected = [benchfeed(*command, "--json").json for command, _ in cases]
    for listing, *results in run_client(CLIENT, [servers, [(command[0], arguments) for command, arguments in cases]]):
        assert {tool["name"] for tool in listing["tools"]} == TOOLS
        assert all(tool["annotations"]["readOnlyHint"] for tool in listing["tools"])
        for (command, _), document, result in zip(cases, expected, results):
            answer = result["structuredContent"]
            assert not result["isError"] and json.loads(result["content"][0]["text"]) == answer
            if command[0] == "status":
                answer, document = answer["sources"][0]["counts"], document["sources"][0]["counts"]
            assert (answer["events"] if command[0] == "events" else answer) == document


def test_a_malformed_message_gets_an_error_and_ends_nothing(benchfeed):
    cases = [(b"{", -32700), (b"\xff\xfe", -32700), (b"[" * 9999, -32700), (b"7", -32600), (b"[]", -32600),
             (b'"' + b"x" * (2 << 20) + b'"', -32600), ({"id": 1, "method": "ping"}, -32600),
             (request("ping", id=None), -32600), (request("ping", id=[1]), -32600), (request("resources/list"), -32601),
             ({**request("ping"), "params": [1]}, -32602), (request("tools/call"), -32602),
             (request("initialize"), -32602), (request("tools/call", name="retract"), -32602),
             (request("tools/call", name="find", arguments=[]), -32602)]
    silent = [b"", b" \r", {"jsonrpc": "2.0", "method": "notifications/initialized"},
              {"jsonrpc": "2.0", "method": "nonesuch"}, {"jsonrpc": "2.0", "id": 5, "result": {}}]
    *errors, batch, last = talk(benchfeed, [message for message, _ in cases] + silent + [
        [request("ping", id=0), silent[2]], request("ping", id="last")])
    assert [each["error"]["code"] for each in errors] == [code for _, code in cases]
    assert (batch[0]["id"], last) == (0, {"jsonrpc": "2.0", "id": "last", "result": {}})


def test_revisions_are_agreed_with_a_handshake_or_without(benchfeed):
    def meta(revision):
        return {"io.modelcontextprotocol/protocolVersion": revision, "io.modelcontextprotocol/clientCapabilities": {}}
    old, unknown, discovered, listed, refused = talk(benchfeed, [
        request("initialize", protocolVersion="2024-11-05"), request("initialize", protocolVersion="1999-01-01"),
        request("server/discover", _meta=meta("2026-07-28")), request("tools/list", _meta=meta("2026-07-28")),
        request("tools/list", _meta=meta("2099-01-01"))])
    assert [each["result"]["protocolVersion"] for each in (old, unknown)] == ["2024-11-05", "2025-11-25"]
    assert discovered["result"]["supportedVersions"] == refused["error"]["data"]["supported"] == ["2026-07-28"]
    assert listed["result"]["resultType"] == "complete"
    assert {each["name"] for each in listed["result"]["tools"]} == TOOLS


def test_a_mistake_is_a_tool_error_that_says_how_to_go_on(benchfeed, rows, address):
    cases = [("board", {"name": "00"}, "002_gated_mlp"), ("beat", {"name": "01_rms_nrom"}, "001_rms_norm"),
             ("board", {"name": "zzz"}, "`find`"), ("board", {}, "name is required"), ("show", {"run": {}}, "run: "),
             ("board", {"name": "rms", "kernel": 1}, "takes name"), ("board", {"name": "rms", "limit": -1}, "limit: "),
             ("events", {"follow": True}, "unknown argument"), ("boards", {"sort": "luck"}, "neither"),
             ("score", {"paths": ["-"]}, "neither a file"), ("score", {"paths": ["/dev/stdin"]}, "neither a file"),
             ("score", {"paths": []}, "empty"), ("score", {"paths": ["/nonexistent"]}, "No such file")]
    for options in [], ["--server", address]:
        results = call(benchfeed, *[case[:2] for case in cases], options=options)
        for (*_, cause), result in zip(cases, results, strict=True):
            assert result["isError"] and cause in text_of(result)
    down, = call(benchfeed, ("status", {}), options=["--database", "host=/nonexistent"])
    assert down["isError"] and "/nonexistent" in text_of(down)


def test_answers_are_short_unless_asked_and_carry_the_warnings(benchfeed, site, db):
    for user in range(45):
        site.submit(1, user_id=500 + user)
    benchfeed("backfill")
    db.rows("UPDATE benchfeed.source SET last_success_at = now() - interval '9 days'")
    short, whole, events, needs = call(benchfeed, ("board", {"name": "rms"}), ("board", {"name": "rms", "limit": 0}),
                                       ("events", {"after": 0}), ("beat", {"name": "rms"}))
    assert len(short["structuredContent"]["standings"]) <= 20 and "raise the limit" in text_of(short)
    assert len(whole["structuredContent"]["standings"]) > 45 and "raise the limit" not in text_of(whole)
    assert events["structuredContent"]["next"] == events["structuredContent"]["events"][-1]["id"]
    for result in short, needs:
        assert "stale" in result["structuredContent"]["doubt"] and "out of date" in result["content"][1]["text"]
