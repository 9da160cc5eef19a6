"""Commands and routes come from one table of questions, so they take the same values and give the same answers."""
import json
import re

import pytest
from support.pages import fetch, serve


def test_a_command_and_its_route_give_the_same_json(benchfeed, rows):
    address = serve(benchfeed)
    first, second = [run["digest"] for run in map(json.loads, benchfeed("export", "runs").stdout.splitlines())][:2]
    for command, path in [(["boards", "--gpu", "B200"], "/boards?gpu=B200"),
                          (["board", "kernel/1", "--at", "2100-01-01"], "/boards/kernel/1?at=2100-01-01"),
                          (["runs", "kernel/1"], "/benchmarks/kernel/1"), (["show", first], f"/runs/{first}"),
                          (["why", "999999"], "/why/999999"), (["beat", "rms", "--rank", "2"], "/beat/rms?rank=2"),
                          (["find", "rms", "bf16"], "/find?query=rms+bf16"), (["rejects"], "/rejects"),
                          (["compare", first, second], f"/compare/{first}?with={second}")]:
        assert json.loads(benchfeed(*command, "--json").stdout) == fetch(f"{address}/api{path}").json


def test_a_wrong_value_is_refused_alike_and_names_its_parameter(benchfeed):
    address = serve(benchfeed)
    for command, name, value, cause in [("events", "after", "-1", "'-1' is not a whole number, 0 or more"),
                                        ("events", "until", "2026-02-30", "not a time"),
                                        ("events", "kind", "nonesuch", "leader.changed"),
                                        ("events", "kind", ",", "names nothing"),
                                        ("boards", "sort", "luck", "neither gap nor gain")]:
        assert cause in benchfeed(command, f"--{name}={value}", code=2).stderr
        mistake = fetch(f"{address}/api/{command}?{name}={value}", 400).json
        assert cause in mistake["error"] and mistake["parameter"] == name


@pytest.mark.parametrize("option", ["--page=2", "--q=norm"])
def test_a_parameter_of_addresses_is_no_option(benchfeed, option):
    assert "unknown option" in benchfeed("boards", option, code=2).stderr


def test_each_view_that_the_help_names_can_be_exported(benchfeed):
    views = re.search(r"export \[([a-z|]+)\]", benchfeed("export", "--help").stdout)[1].split("|")
    headings = {benchfeed("export", view, "--format", "csv").stdout for view in views}
    assert len(headings) == len(views) >= 6
