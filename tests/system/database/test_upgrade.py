"""A database that a release wrote opens whole, and work goes on from it."""
import json
from collections import Counter

import pytest
from support.database import execute
from support.flashinfer_site import FlashinferSite
from support.gpu_mode_site import GpuModeSite
from support.program import ROOT
from support.receivers import Receiver
from support.sol_site import SolSite

pytestmark = pytest.mark.empty_database
RELEASES = sorted(file.parent for file in ROOT.glob("tests/fixtures/upgrade/*/dump.sql"))
only_schema_2 = pytest.mark.parametrize("release", [ROOT / "tests/fixtures/upgrade/366e2fb"], indirect=True, ids=["2"])
only_schema_23 = pytest.mark.parametrize("release", [ROOT / "tests/fixtures/upgrade/3771b9d"], indirect=True,
                                         ids=["23"])
SOURCES = ("sol-execbench", "flashinfer-bench")
RUNS = "SELECT digest, external_id, state, reason, participant, latency_rank, first_seen_at FROM runs ORDER BY digest"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, benchfeed, db, server):
    """Restored and migrated by a role that owns the database and has no other right."""
    owner = f"{db.name}_owner"
    db.rows(f"CREATE ROLE {owner} LOGIN; ALTER DATABASE {db.name} OWNER TO {owner}")
    url = server.url(db.name, owner)
    execute(url, (request.param / "dump.sql").read_text(encoding="utf-8"))
    # The stored replies grow older with every day that the dump is kept.
    benchfeed.env.update(BENCHFEED_DATABASE=url, BENCHFEED_KEEP_REPLIES="forever")
    benchfeed("migrate")
    return request.param


def assert_the_views_are_as_released(db, release):
    with open(release / "views.jsonl", encoding="utf-8") as file:
        lines = [json.loads(line) for line in file]
    views = {line["view"]: line["columns"] for line in lines if "columns" in line}
    assert len(views) >= 8
    for view, columns in views.items():
        types = db.column("SELECT ARRAY[attname::text, format_type(atttypid, NULL)] FROM pg_attribute"
                          " WHERE attrelid = %s::regclass ORDER BY attnum", view)
        assert list(map(tuple, types[:len(columns)])) == list(columns.items()), view
        found = db.column(f"SELECT row_to_json(part) FROM (SELECT {', '.join(columns)} FROM {view}) part")
        wanted = [line["row"] for line in lines if line["view"] == view and "row" in line]
        if view == "events" and release.name == "366e2fb":
            for event in found:  # what the migration adds; a test below checks it
                if event["kind"] == "leader.changed":
                    del event["detail"]["previous_leader_left"]
                    event["detail"].pop("second", None)
        assert wanted and Counter(map(json.dumps, found)) == Counter(map(json.dumps, wanted)), view


@pytest.fixture
def sites(release):
    """Both sites as the release last saw them."""
    saved = json.loads((release / "sites.json").read_text(encoding="utf-8"))
    with SolSite(kernels=0) as sol, FlashinferSite(definitions=0) as flashinfer:
        sol.load(saved)
        flashinfer.files = {path: text.encode().splitlines() if path.endswith(".jsonl") else text.encode()
                            for path, text in saved["dataset"].items()}
        flashinfer.commit(saved["revision"])
        yield sol, flashinfer


def backfill(benchfeed, sites):
    """The number of new runs from each source."""
    return [benchfeed("backfill", "--source", source, "--base-url", site.url).cycle["new"]
            for source, site in zip(SOURCES, sites)]


def test_there_is_a_dump_to_upgrade():
    assert {"366e2fb", "3771b9d"} <= {folder.name for folder in RELEASES}


def test_every_row_of_every_view_is_kept(benchfeed, db, release):
    assert_the_views_are_as_released(db, release)
    benchfeed("verify")
    benchfeed("migrate")
    assert_the_views_are_as_released(db, release)


def test_every_change_of_leader_says_whether_the_previous_one_left(db, release):
    changes = [event["detail"] for event in db.events("leader.changed")]
    assert {change["previous_leader_left"] for change in changes} == {False}
    assert all(change["second"]["score"] == change["previous_leader"]["score"] for change in changes)


def test_a_previous_leader_with_the_better_score_had_left(benchfeed, db):
    db.rows((ROOT / "tests/fixtures/upgrade/366e2fb/dump.sql").read_text(encoding="utf-8"))
    db.rows("UPDATE event SET detail = jsonb_set(detail, '{previous_leader,score}', '2') WHERE kind = 'leader.changed'")
    benchfeed("migrate")
    assert {event["detail"]["previous_leader_left"] for event in db.events("leader.changed")} == {True}


def test_every_absent_result_has_the_time_of_its_absence(db, release):
    assert db.column("SELECT DISTINCT absent_at IS NOT NULL FROM result WHERE presence <> 'listed'") == [True]


@only_schema_2
def test_runs_that_the_release_imported_have_that_origin(db, release):
    origins = "SELECT DISTINCT origin FROM runs WHERE source = 'flashinfer-bench' ORDER BY 1"
    assert db.column(origins) == ["import", "poll"]
    assert db.column("SELECT DISTINCT origin FROM runs WHERE first_seen_at < '2026-09-03'") == ["import"]


def test_notes_are_kept(benchfeed, db, release):
    run = db.value("SELECT digest FROM runs WHERE participant_id = '7' ORDER BY state = 'superseded' DESC LIMIT 1")
    assert [(note["author"], note["text"]) for note in benchfeed("show", run, "--json").json["notes"]] == [
        ("operator", "A made-up note."), ("operator", "It's another; 新")]


def test_an_earlier_suite_has_its_period(db, release):
    suites = db.column("SELECT suite FROM definition_period WHERE benchmark = 'kernel/1' ORDER BY place")
    assert len(suites) == 2
    assert suites[0] != suites[1] == db.value("SELECT suite FROM benchmark WHERE key = 'kernel/1'")


@pytest.mark.parametrize("periods", ["known", "unknown"])
def test_a_replay_reads_the_stored_replies_and_mints_no_run(benchfeed, db, release, periods):
    if periods == "unknown":  # as for a suite that has come back, of which an upgrade knows only the last period
        db.rows("DELETE FROM definition_period WHERE benchmark = 'kernel/1' AND place = 0;"
                "UPDATE definition_period SET place = 0 WHERE benchmark = 'kernel/1'")
    before = db.rows(RUNS)
    for source in db.column("SELECT DISTINCT source FROM runs"):
        cycle = benchfeed("replay", "--source", source).cycle
        assert cycle["new"] == 0 and cycle["unchanged"] > 0
    after = db.rows(RUNS)
    # An older import that came late now counts as the first sighting.
    assert all(new.pop("first_seen_at") <= old.pop("first_seen_at") for new, old in zip(after, before))
    assert after == before
    benchfeed("verify")


def test_a_backfill_adds_only_what_is_new_and_keeps_the_operators_decisions(benchfeed, db, sites):
    before = db.rows(RUNS)
    assert backfill(benchfeed, sites) == [0, 0]
    assert db.rows(RUNS) == before

    # Changed replies are mapped again, with all their old rows.
    sol, flashinfer = sites
    sol.submit(1, id=2000, latency_ms=9.0, user_id=99, submitted_at="2026-09-02T00:00:00")
    flashinfer.add_trace("norm_h128", "model-a", timestamp="2026-09-02T00:00:00", performance={"latency_ms": 9.0})
    flashinfer.commit("f" * 40)
    assert backfill(benchfeed, sites) == [1, 1]
    after = db.rows(RUNS)
    assert len(after) == len(before) + 2 and [run for run in before if run not in after] == []
    benchfeed("verify")


@only_schema_23
def test_a_backfill_of_gpu_mode_adds_only_what_is_new(benchfeed, db, release):
    saved = json.loads((release / "sites.json").read_text(encoding="utf-8"))["gpu_mode"]
    before = db.rows(RUNS)
    with GpuModeSite() as site:
        site.users, site.runs = saved["users"], saved["runs"]
        site.runs.append({**site.runs[0], "submission_id": 200, "score": 9.0})
        assert benchfeed("backfill", "--source", "gpu-mode", "--base-url", site.url).cycle["new"] == 1
    after = db.rows(RUNS)
    assert len(after) == len(before) + 1 and [run for run in before if run not in after] == []


@only_schema_23
def test_a_notify_target_goes_on_where_it_was(benchfeed, release, tmp_path):
    with Receiver() as receiver:
        (tmp_path / "benchfeed.conf").write_text(f"[notify made-up]\nurl = {receiver.url}\nformat = json\n")
        benchfeed("notify", "--config", tmp_path / "benchfeed.conf")
    sources = {event["source"] for event in receiver.events}
    assert "gpu-mode" in sources and "sol-execbench" not in sources


@only_schema_2
def test_scores_and_bounds_read_right_before_any_poll(benchfeed, db, release):
    assert db.rows("SELECT DISTINCT lower_wins, score_unit FROM boards") == [{"lower_wins": False, "score_unit": None}]
    digest = db.value("SELECT digest FROM runs WHERE source = 'sol-execbench' AND state = 'live'"
                      " ORDER BY observed_at DESC LIMIT 1")
    cases = benchfeed("show", digest, "--json").json["case_bounds"]
    assert cases and all(case["bound_ms"] == case["sol_ms"] for case in cases)
    text = benchfeed("show", digest).stdout
    assert "SOL 0." in text and "cases faster" in text and "Baseline" in text and "Bound" in text
    held = db.column("SELECT under_bound FROM runs WHERE reason LIKE '%%under the floor%%'")
    assert held and all(held)


@only_schema_23
def test_what_came_from_a_catalog_gets_its_real_time(db, release):
    assert db.column("SELECT key FROM benchmark WHERE from_catalog") == ["catalog/003_paged_attention"]
    assert db.count("result WHERE verdict_at < '1971-01-01' OR figures_at < '1971-01-01'") == 0
    assert db.column("SELECT x.verdict_at = r.first_seen_at FROM result x JOIN run r USING (source_id, external_id) "
                     "WHERE x.from_catalog") == [True, True]
