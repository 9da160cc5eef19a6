"""A reject names the member and the value at fault. Each member of each kind of item gets a wrong value in turn."""
import copy
import json
import re

import pytest
from support.flashinfer_site import FlashinferSite, made_up_definition, made_up_solution
from support.gpu_mode_site import ADA, GpuModeSite

NORM = "norm_h128"


def paths_in(value, path=()):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, member in members:
        yield *path, key
        yield from paths_in(member, (*path, key))


class Spoiler:
    """Each wrong value has a number of its own, by which a reason is traced to the member."""

    def __init__(self):
        self.members = {}

    def copies(self, item, but=()):
        for path in paths_in(item):
            for kind in (str, int, list) if path[0] not in but else ():
                number = 7_000_000 + len(self.members)
                self.members[str(number)] = [key for key in path if isinstance(key, str)][-1]
                parent = spoiled = copy.deepcopy(item)
                for key in path[:-1]:
                    parent = parent[key]
                parent[path[-1]] = {str: f"{number} + b?", int: -number, list: [{"x": number}]}[kind]
                yield number, spoiled

    def unclear(self, db, at_least, spelled=None):
        """The reasons that do not name both. `spelled` has the members that a manifest knows by another name."""
        reasons = db.column("SELECT reason FROM rejects")
        assert len(reasons) >= at_least
        unclear = []
        for reason in reasons:
            members = [self.members[number] for number in re.findall(r"7\d{6}", reason) if number in self.members]
            if not any(member in reason or (spelled or {}).get(member, "\0") in reason for member in members):
                unclear.append(reason)
        return unclear


def backfill(benchfeed, source, site):
    benchfeed("backfill", "--source", source, "--base-url", site.url, code=None)


def test_an_expression_in_a_shape_is_named_with_its_input(benchfeed, db):
    with FlashinferSite(definitions=1, workloads=0) as site:
        site.files[site.definition_path(NORM)]["inputs"]["weight"]["shape"] = [2, "A + b"]
        site.commit()
        backfill(benchfeed, "flashinfer-bench", site)
    assert db.column("SELECT reason FROM rejects WHERE item LIKE 'definitions/%%'") == [
        "inputs.weight: shape[1] is not a size or the name of an axis: 'A + b'"]


def test_flashinfer_bench(benchfeed, db):
    spoiler = Spoiler()
    with FlashinferSite(definitions=1, workloads=1) as site:
        for number, definition in spoiler.copies(made_up_definition(NORM, 8), but=["name"]):
            site.files[site.definition_path(f"d{number}")] = {**definition, "name": f"d{number}"}
        for number, solution in spoiler.copies(made_up_solution(NORM, "model-a"), but=["name", "definition"]):
            site.files[site.solution_path(NORM, f"s{number}")] = {**solution, "name": f"s{number}"}
        traces = site.files[site.traces_path(NORM, "model-a")]
        for number, trace in spoiler.copies(traces[0], but=["definition"]):
            if isinstance(trace["workload"], dict):
                trace["workload"]["uuid"] = f"u{number}"
            traces.append(trace)
        site.commit()
        backfill(benchfeed, "flashinfer-bench", site)
    spelled = {"torch": "framework.version", "cuda": "cudaToolkit", "target_hardware": "support",
               "max_absolute_error": "maximumAbsoluteError", "max_relative_error": "maximumRelativeError"}
    assert spoiler.unclear(db, 100, spelled) == ["sources[0]: path is missing"]


@pytest.mark.parametrize("request_part", ["user_trend", "leaderboard/1"])
def test_gpu_mode(benchfeed, db, request_part):
    spoiler = Spoiler()

    def spoil(path, handler):
        if not (path.endswith(request_part) or f"/1/{request_part}" in path):
            return False
        body = json.loads(site.reply(path)[1])
        items = body["data"]["time_series"]["H100"][ADA] if "?" in path else body["data"]["rankings"]["H100"]
        for number, item in list(spoiler.copies(items[0])):
            if item["submission_id"] == items[0]["submission_id"]:
                item["submission_id"] = number
            items.append(item)
        return handler.answer(200, json.dumps(body).encode())

    with GpuModeSite() as site:
        site.intercept = spoil
        backfill(benchfeed, "gpu-mode", site)
    assert spoiler.unclear(db, 8) == []


@pytest.mark.parametrize("request_part, member", [("submissions?kernel_id=1&", "submissions"),
                                                  ("leaderboard/kernel/1/", "rankings")])
def test_sol_execbench(benchfeed, db, site, request_part, member):
    spoiler = Spoiler()

    def spoil(path, handler):
        if request_part not in path or "evaluation_stack_version" in path:
            return False
        body = json.loads(site.reply(path)[1])
        items = body["data"][member]
        first = next(item for item in items if not item.get("is_reference"))
        key = "id" if member == "submissions" else "user_id"
        for number, item in list(spoiler.copies(first)):
            items.append({**item, key: number} if item[key] == first[key] else item)
        return handler.answer(200, json.dumps(body).encode())

    site.intercept = spoil
    backfill(benchfeed, "sol-execbench", site)
    assert spoiler.unclear(db, 8, {"evaluation_stack_version": "stack"}) == []
