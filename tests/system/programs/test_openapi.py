"""The OpenAPI document, held against a real validator and against real replies of every route."""
import re
from urllib.parse import quote
from urllib.request import urlopen

import pytest
from support.clients import needs_clients, run_client
from support.pages import CHEN, Page, fetch

VALIDATE = """
import json, sys
from jsonschema import Draft202012Validator
from openapi_spec_validator import OpenAPIV31SpecValidator
document, replies = json.load(sys.stdin)
OpenAPIV31SpecValidator(document).validate()
types = {"components": document["components"]}
print(json.dumps([f"{where}: {error.json_path}: {error.message[:200]}" for where, schema, value in replies
                  for error in Draft202012Validator({**schema, **types}).iter_errors(value)]))
"""


def addresses(db, address):
    """Of every route, over three sources and many states of a run."""
    yield from ["/", "/?q=norm", "/?q=Ada", "/?q=1010", "/status", "/polling?since=1d", "/rejects?all=true", "/boards",
                "/boards?sort=gain", "/events?limit=1000", "/events?user=Bo&benchmark=rms", "/find?query=norm+B200",
                "/find?query=99999", "/find?query=model-a", "/find?query=l1", "/why/99999", "/openapi.json",
                "/boards/00", "/runs/99999", "/boards?x=1", "/boards/rms?at=2100-01-01&user=Bo", "/beat/rms?rival=Bo"]
    for run in db.rows("SELECT DISTINCT ON (source) source, participant_id FROM runs"):
        yield from (f"{path}id:{run['participant_id']}{joint}source={run['source']}"
                    for path, joint in [("/users/", "?"), ("/runs?user=", "&"), ("/boards?user=", "&")])
    for board in fetch(address + "/api/boards").json["boards"]:
        yield from (f"/{route}/{board['board_key']}?source={board['source']}"
                    for route in ("boards", "benchmarks", "beat"))
    for digest in db.column("SELECT DISTINCT ON (source, state, latency_rank = 1) digest FROM runs"):
        yield from (f"/{route}/{digest}" for route in ("runs", "why", "compare"))
    for run in db.rows("SELECT DISTINCT ON (source) * FROM runs WHERE solution IS NOT NULL"):
        yield f"/benchmarks/{run['benchmark_key']}?source={run['source']}&solution={quote(run['solution'])}"


@pytest.fixture
def replies(benchfeed, site, db, rows, all_sources, address, traces):
    """The document, and each reply with where it is from and the schema that the document gives it."""
    site.submit(1, **CHEN, latency_ms=0.015, sol_score=0.9)
    site.submit(2)["latency_ms"] = "soon"
    rows["ada"]["latency_ms"] = 0.051
    benchfeed("backfill", code=None)
    benchfeed("note", rows["bo"]["id"], "a note")
    benchfeed("retract", rows["other"]["id"], "--reason", "a reason")
    document = fetch(address + "/api/openapi.json").json
    views = document["paths"]["/api/export/{view}"]["get"]["parameters"][0]["schema"]["enum"]
    pages = [fetch(f"{address}/api{path}", None) for path in [*addresses(db, address), *map("/export/".__add__, views)]]
    lines = traces.read_bytes().splitlines(True)
    with urlopen(address + "/api/score?user=Bo", b"".join([b"text\n", *lines, *lines, lines[0]])) as answer:
        pages.append(Page(answer.url, answer.status, answer.headers, answer.read().decode()))
    found, answered = [], set()
    for page in pages:
        path = page.url.removeprefix(address).partition("?")[0]
        route, = [each for each in document["paths"] if re.fullmatch(re.sub("{.*}", ".+", each), path)]
        operation, = document["paths"][route].values()
        schema = operation["responses"][str(page.status)]["content"][page.headers["Content-Type"]]["schema"]
        found += [(page.url, schema, Page("", 0, {}, line).json) for line in page.body.split("\n")[:-1]]
        answered |= {route} if page.status == 200 else set()
    assert answered == set(document["paths"])
    return document, found


def undescribed(types, schema, value, place):
    schema = schema.get("anyOf", [schema])[0]
    if "$ref" in schema:
        place = schema["$ref"].rpartition("/")[2]
        schema = types[place]
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from undescribed(types, schema["items"], item, place)
    if isinstance(value, dict) and ("properties" in schema or "additionalProperties" in schema):
        for key, member in value.items():
            if inner := schema.get("properties", {}).get(key, schema.get("additionalProperties")):
                yield from undescribed(types, inner, member, f"{place}.{key}")
            else:
                yield f"{place}.{key}"


def test_every_member_of_every_reply_is_described(replies):
    document, found = replies
    types = document["components"]["schemas"]
    assert set(re.findall(r"schemas/(\w+)", str(document))) <= set(types)
    missing = {each for _, schema, value in found for each in undescribed(types, schema, value, "")}
    assert not missing, f"describe these in src/read/query/answers/: {sorted(missing)}"


@needs_clients
def test_the_document_is_valid_and_so_is_every_reply(replies):
    document, found = replies
    board = next(each for each in found if "/api/boards/rms" in each[0])
    wrong = [("wrong", board[1], {**board[2], "standings": [{"rank": "first"}]}), ("empty", board[1], {})]
    errors = run_client(VALIDATE, [document, found + wrong])
    assert [error.partition(":")[0] for error in errors] == ["wrong", "empty"], errors


def test_a_page_lists_the_routes_with_examples_that_they_take(rows, address):
    page = fetch(next(link for link in fetch(address + "/").links if link.endswith("/routes")))
    for path, item in fetch(address + "/api/openapi.json").json["paths"].items():
        (method, operation), = item.items()
        assert path in page.text and f"{method.upper()} {operation['x-example']}" in page.text
        if method == "get":
            answer = fetch(address + operation["x-example"], None)
            assert answer.status == 200 or (answer.status == 404 and "matches" in answer.json["error"])
