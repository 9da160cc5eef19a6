"""Release 0.2.0 gave a row the definition that it had read last. Where the readings show that to be wrong, it heals."""
import itertools
import json
from datetime import timedelta

import pytest
from support.database import Database
from support.program import ROOT
from support.snapshots import unpack
from support.sol_site import SolSite

FOLDER = ROOT / "tests/fixtures/wrong_suites"
SAVED = json.loads((FOLDER / "site.json").read_text(encoding="utf-8"))
WRONG = {story: f"submission/{number}" for story, number in SAVED["wrong"].items()}
AFTER_A_CHANGE = {"503", "old copy", "still 503", "measured again"}


@pytest.fixture
def site():
    with SolSite(kernels=0) as running:
        running.load(json.loads(json.dumps(SAVED)))
        yield running


@pytest.fixture
def on(benchfeed):
    benchfeed.env["BENCHFEED_KEEP_REPLIES"] = "forever"
    return lambda database, *arguments: benchfeed(*arguments, "--database", database.url)


@pytest.fixture
def upgraded(on, server):
    with Database(server, empty=True) as database:
        database.rows(unpack(FOLDER / "dump.sql.zst").decode())
        on(database, "migrate")
        yield database


def runs(db):
    return {run["external_id"]: run["digest"] for run in db.rows("SELECT * FROM runs WHERE state = 'live'")}


def changed(before, after):
    """The stories of the results whose run is another, and the ids of any others."""
    stories = {external_id: story for story, external_id in WRONG.items()}
    return {stories.get(result, result) for result in before if before[result] != after[result]}


def cases(db, story):
    return len(db.spec(db.spec(runs(db)[WRONG[story]])["workloadDigest"])["cases"])


@pytest.mark.parametrize("command", ["backfill", "replay"])
def test_the_next_pass_replaces_the_wrong_runs_and_no_other(on, upgraded, command):
    before = runs(upgraded)
    assert {story: cases(upgraded, story) for story in WRONG} == {**dict.fromkeys(WRONG, 2), "withheld": 1}
    on(upgraded, command)
    # A replay has no reply with that kernel's new definition.
    healed = AFTER_A_CHANGE - ({"still 503"} if command == "replay" else set())
    assert changed(before, runs(upgraded)) == healed | {"withheld"}
    assert [cases(upgraded, story) for story in healed] == [1] * len(healed) and cases(upgraded, "withheld") == 2
    assert sum("replaced" in event["detail"] for event in upgraded.events("run.superseded")) == len(healed) + 1
    assert len(upgraded.column("SELECT DISTINCT comparison_key FROM runs WHERE external_id = %s", WRONG["503"])) == 1

    on(upgraded, "backfill")
    assert changed(before, runs(upgraded)) == AFTER_A_CHANGE | {"withheld"}
    settled = upgraded.contents("runs"), upgraded.count("events")
    on(upgraded, "replay")
    assert (upgraded.contents("runs"), upgraded.count("events")) == settled
    on(upgraded, "verify")


@pytest.mark.parametrize("version", [1, 2])
def test_a_wrong_run_displaces_no_right_one_in_any_order(on, server, upgraded, db, tmp_path, version):
    """The other archive began after the change, so it is wrong about the earlier rows, and the release right."""
    old = FOLDER / "archive.jsonl.zst"
    if version == 2:
        on(upgraded, "snapshot", old := tmp_path / "old")
    on(db, "backfill")
    on(db, "snapshot", new := tmp_path / "new")
    # Version 1 lacks the passes and the first readings that decide the other two.
    stories = AFTER_A_CHANGE if version == 2 else AFTER_A_CHANGE - {"measured again"}
    right = {**runs(upgraded), **{WRONG[story]: runs(db)[WRONG[story]] for story in stories}}
    for order in itertools.permutations([old, new]):
        with Database(server) as merged:
            on(merged, "import", *order)
            assert changed(right, runs(merged)) == ({"withheld"} if version == 2 else set())
            on(merged, "verify")
    on(db, "import", old)
    moved = {event["subject"] for event in db.events("run.superseded")}
    assert not moved & {WRONG[story] for story in ("503", "old copy", "still 503")}


def test_readings_on_both_sides_of_a_run_decide_what_its_own_archive_cannot(on, server, upgraded, db, site, tmp_path):
    """Its suite came back, so when the release had last read it before the change is no longer known."""
    run = upgraded.rows("SELECT * FROM runs WHERE external_id = %s", WRONG["comes back"])[0]
    kernel = site.kernels[int(run["benchmark_key"].split("/")[1])]
    kernel["workloads"].pop()
    (file := tmp_path / "kernel.json").write_bytes(site.reply(f"/api/kernels/{kernel['id']}")[1])
    on(db, "import", file, "--fetched-at", (run["observed_at"] - timedelta(milliseconds=1)).isoformat())
    on(db, "snapshot", new := tmp_path / "new")
    on(upgraded, "snapshot", old := tmp_path / "old")
    before = runs(upgraded)
    for order in itertools.permutations([old, new]):
        with Database(server) as merged:
            on(merged, "import", *order)
            assert cases(merged, "comes back") == 1 and changed(before, runs(merged)) <= set(WRONG)
