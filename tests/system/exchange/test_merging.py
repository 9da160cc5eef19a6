"""Archives that watched one site at different times become one, in whatever order they are merged."""
import itertools
import json
import os
import random

import pytest
from support.changes import something_happens
from support.database import Database
from support.faults import cut_full_pages, mend
from support.flashinfer_site import FlashinferSite
from support.snapshots import records, views

SEEDS = range(int(os.environ.get("BENCHFEED_SEEDS", 2)))


@pytest.fixture
def on(benchfeed):
    return lambda database, *arguments, **options: benchfeed(*arguments, "--database", database.url, **options)


@pytest.fixture
def take(on, tmp_path):
    numbers = itertools.count()

    def snapshot(database):
        path = tmp_path / f"{next(numbers)}.jsonl.zst"
        on(database, "snapshot", path)
        return path
    return snapshot


@pytest.fixture
def exchange(on, take, db, other_db):
    """Merges the two archives into each other, and checks that they agree and that once is enough."""
    def both_ways():
        for database, file in ((db, take(other_db)), (other_db, take(db))):
            on(database, "import", file)
            before = views(database), database.rows("SELECT * FROM counter")
            assert on(database, "import", file, "--json").json["new"] == 0
            assert (views(database), database.rows("SELECT * FROM counter")) == before
            on(database, "verify")
        assert views(db) == views(other_db) and views(db)["runs"]
    return both_ways


def test_one_archive_closes_the_gaps_of_the_other(on, db, other_db, site, exchange):
    for poller in (db, other_db, other_db, db):
        on(poller, "backfill")
        site.fill(1, 40)
    assert db.count("gaps") == 1 and other_db.count("gaps") == 0
    exchange()
    assert db.count("gaps") == 0 and db.count("runs") == 9 + 120


def test_a_gap_between_the_two_is_reported(on, db, other_db, site, exchange):
    on(db, "backfill")
    last_seen, rows = site.rows[1][-1], site.fill(1, 70)
    on(other_db, "backfill")
    exchange()
    assert db.rows("SELECT after_id, before_id FROM gaps") == [{"after_id": last_seen["id"],
                                                                "before_id": rows[20]["id"]}]


def test_a_short_page_after_the_other_saw_a_full_one_is_not_the_whole_list(on, db, other_db, site, exchange):
    site.fill(1, 60)
    on(db, "backfill")
    del site.rows[1][:30]
    on(other_db, "backfill")
    assert other_db.count("gaps") == 0
    exchange()
    assert other_db.column("SELECT after_id FROM gaps") == [None]
    assert other_db.count("runs WHERE state <> 'live'") == 0


def test_a_full_page_of_the_other_shows_that_a_first_reading_was_cut(on, db, other_db, site, exchange):
    listed = site.fill(1, 70)[-50:]
    cut_full_pages(site, "/submissions", 20)
    on(db, "backfill")
    assert db.count("gaps") == 0
    mend(site)
    on(other_db, "backfill")
    exchange()
    assert db.rows("SELECT after_id, before_id FROM gaps") == [{"after_id": None, "before_id": listed[0]["id"]}]


def test_the_newer_verdict_wins_and_the_earlier_sighting_counts(on, db, other_db, site, exchange):
    disqualified, cleared, rescored = site.rows[1]
    on(other_db, "backfill")
    cleared["is_disqualified"] = True
    on(db, "backfill")
    first_seen = other_db.run_of(cleared)["first_seen_at"]
    cleared["is_disqualified"], disqualified["is_disqualified"], rescored["sol_score"] = False, True, 0.25
    on(other_db, "backfill")
    exchange()
    assert [db.run_of(row)["state"] for row in site.rows[1]] == ["retracted", "live", "live"]
    assert (db.run_of(cleared)["first_seen_at"], db.run_of(rescored)["score"]) == (first_seen, 0.25)
    assert [event["subject"] for event in db.events("run.retracted")] == [f"submission/{disqualified['id']}"]
    assert (db.run_of(cleared)["origin"], db.run_of(disqualified)["origin"]) == ("snapshot", "poll")


def test_a_reply_that_was_the_same_as_before_is_a_newer_verdict_too(on, db, other_db, site, exchange):
    row = site.rows[1][0]
    on(db, "backfill")
    row["is_disqualified"] = True
    on(other_db, "backfill")
    row["is_disqualified"] = False
    on(db, "backfill")
    exchange()
    assert other_db.run_of(row)["state"] == "live"


def test_a_row_that_only_one_saw_is_withdrawn_by_the_readings_of_the_other(on, db, other_db, site, exchange):
    on(db, "backfill")
    gone = site.rows[1].pop(1)
    on(other_db, "backfill")
    exchange()
    assert db.run_of(gone)["state"] == "live"
    on(other_db, "backfill")
    exchange()
    assert db.run_of(gone)["reason"].startswith("withdrawn")


def test_a_verdict_answers_the_row_that_the_other_saw_in_flight(on, db, other_db, site, exchange):
    row = site.submit(1, status="RUNNING")
    on(db, "backfill")
    row["status"] = "COMPLETED"
    site.fill(1, 30)
    on(other_db, "backfill")
    site.fill(1, 30)
    on(db, "backfill")
    assert db.count("gaps WHERE external_id IS NOT NULL") == 1
    exchange()
    assert db.count("gaps") == 0 and db.run_of(row)["state"] == "live"


def test_a_measurement_keeps_the_definition_of_the_archive_that_saw_it_first(on, server, db, other_db, site, exchange):
    with Database(server) as witness:
        for poller in (db, witness):
            on(poller, "backfill")
        site.kernels[1]["workloads"].pop()
        site.rows[1][0]["sol_score"] = 0.25
        site.submit(1)
        for poller in (other_db, witness):
            on(poller, "backfill")
        exchange()
        assert db.snapshot() == witness.snapshot()
    assert on(other_db, "backfill", "--json").json["new"] == 0


def test_a_new_floor_holds_the_runs_of_both(on, db, other_db, site, exchange):
    fast = site.submit(1, latency_ms=0.012)
    on(db, "backfill")
    site.fill(1, 55)
    site.kernels[1]["workloads"][0]["sol_ms"] = 0.015
    on(other_db, "backfill")
    exchange()
    assert other_db.run_of(fast)["state"] == "held"


def test_a_run_that_its_board_contradicts_stays_held(on, db, other_db, site, exchange):
    on(other_db, "backfill")
    best = site.submit(1, user_id=7, sol_score=0.99)
    on(db, "backfill")
    site.fill(1, 55)
    on(db, "backfill")
    best["is_disqualified"] = True
    for _ in range(2):
        on(db, "backfill")
    assert db.run_of(best)["state"] == "held"
    exchange()
    on(other_db, "backfill")
    assert other_db.run_of(best)["state"] == "held"


def test_a_new_name_that_only_a_board_shows(on, db, other_db, site, exchange):
    site.submit(1, user_id=7, sol_score=0.99)
    site.submit(1, user_id=7, sol_score=0.01)
    on(db, "backfill")
    site.fill(1, 55)
    site.rename(7, "Ada")
    on(other_db, "backfill")
    exchange()
    assert db.rows("SELECT participant, former_names FROM participants WHERE participant_id = '7'") == [
        {"participant": "Ada", "former_names": ["Entrant 7"]}]


def test_the_default_stack_and_a_removed_kernel_are_those_of_the_later_archive(on, db, other_db, site, exchange):
    for poller in (db, other_db):
        on(poller, "backfill")
    site.stack, removed = "v1.2", site.kernels.pop(3)
    site.submit(1)
    for _ in range(2):
        on(other_db, "backfill")
    exchange()
    for archive in (db, other_db):
        assert archive.column("SELECT stack FROM board WHERE key = 'kernel/1' AND is_default") == ["v1.2"]
        assert archive.column("SELECT key FROM benchmark WHERE removed_at IS NOT NULL") == ["kernel/3"]
    site.kernels[3] = removed
    on(db, "backfill")
    exchange()
    assert db.count("benchmark WHERE removed_at IS NOT NULL") == 0
    assert other_db.count("benchmark WHERE removed_at IS NOT NULL") == 0


def test_overrides_and_notes_stay_at_home(on, take, db, other_db, site):
    mine, theirs, cleared = site.rows[1]
    for poller in (db, other_db):
        on(poller, "backfill")
    cleared["is_disqualified"] = True
    on(other_db, "backfill")
    on(db, "retract", db.run_of(mine)["digest"], "--reason", "my own doubt")
    on(db, "retract", db.run_of(cleared)["digest"], "--reason", "for a moment")
    on(db, "reinstate", db.run_of(cleared)["digest"])
    on(other_db, "retract", db.run_of(theirs)["digest"], "--reason", "their secret doubt")
    on(other_db, "note", db.run_of(theirs)["digest"], "their secret remark")
    file = take(other_db)
    assert "secret" not in json.dumps(records(file))
    on(db, "import", file)
    assert [db.run_of(row)["state"] for row in site.rows[1]] == ["retracted", "live", "live"]


def test_merged_history_raises_no_events_and_is_exported(on, take, db, other_db, site):
    on(db, "backfill")
    for score in (0.97, 0.98, 0.99):
        site.submit(1, sol_score=score)
        on(other_db, "backfill")
    exported = {view: on(db, "export", view, "--after", 0) for view in ("runs", "standings", "manifests")}
    events = db.events()
    assert on(db, "import", take(other_db), "--json").json["new"] == 3
    assert db.events() == events
    for view, before in exported.items():
        def facts(rows):
            return {json.dumps({**row, "latency_rank": None}) for row in rows}
        added = facts(on(db, "export", view).json_lines) - facts(before.json_lines)
        followed = on(db, "export", view, "--after", before.logs("cursor.next")[0]["after"])
        assert added and added <= facts(followed.json_lines)


def test_a_poll_corrects_what_a_merge_brought_though_its_reply_is_the_same_as_before(on, take, db, other_db, site):
    row = site.submit(1, user_id=7)
    on(db, "backfill")
    row["is_disqualified"] = True
    on(other_db, "backfill")
    row["is_disqualified"] = False
    on(db, "import", take(other_db))
    assert db.run_of(row)["state"] == "retracted"
    on(db, "backfill")
    assert db.run_of(row)["state"] == "live"
    assert db.count(f"standings WHERE valid_to IS NULL AND board_key = 'kernel/1' AND submission_id = {row['id']}")


def test_a_file_without_a_date_outranks_no_merged_poll(on, take, db, other_db, site, tmp_path):
    row, saved = site.rows[1][0], tmp_path / "saved"
    saved.mkdir()
    replies = [site.reply("/api" + path)[1] for path in ("/kernels/1", "/submissions?kernel_id=1&limit=50")]
    on(other_db, "backfill")
    row["is_disqualified"] = True
    on(other_db, "backfill")
    on(db, "import", take(other_db))
    for number, reply in enumerate(replies):
        (saved / str(number)).write_bytes(reply)
    on(db, "import", saved)
    assert db.run_of(row)["state"] == "retracted"


def test_a_dataset_that_two_archives_first_read_at_different_commits(on, db, other_db, exchange):
    with FlashinferSite(definitions=2) as dataset:
        poll = ("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url, "--json")
        first = on(db, *poll).json["new"]
        dataset.add_trace("norm_h128", "baseline")
        dataset.commit()
        assert on(other_db, *poll).json["new"] == first + 1
        exchange()
        assert db.count("runs") == db.count("runs WHERE state = 'live'") == first + 1
        assert [on(poller, *poll).json["new"] for poller in (db, other_db)] == [0, 0]


def test_a_failed_trace_takes_the_place_of_one_that_only_the_other_saw_pass(on, db, other_db, exchange):
    with FlashinferSite(definitions=1) as dataset:
        poll = ("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)
        passed = dataset.add_trace("norm_h128", "model-a", batch_size=64)
        dataset.commit()
        on(db, *poll)
        dataset.files[dataset.traces_path("norm_h128", "model-a")].remove(passed)
        dataset.add_trace("norm_h128", "model-a", batch_size=64, status="RUNTIME_ERROR", performance=None)
        dataset.commit()
        on(other_db, *poll)
    exchange()
    assert other_db.value("SELECT reason FROM runs WHERE state = 'retracted'").startswith("failed later")


@pytest.mark.parametrize("old_file", ["keeps another trace", "is deleted", "keeps the trace"])
def test_the_failed_trace_may_be_in_another_file(on, db, other_db, exchange, old_file):
    with FlashinferSite(definitions=1) as dataset:
        poll = ("backfill", "--source", "flashinfer-bench", "--base-url", dataset.url)
        path = dataset.traces_path("norm_h128", "model-a")
        on(db, *poll)
        dataset.add_trace("norm_h128", "model-a", status="RUNTIME_ERROR", performance=None)
        dataset.files["traces/again/rmsnorm/norm_h128.jsonl"] = [dataset.files[path].pop()]
        if old_file == "keeps another trace":
            del dataset.files[path][0]
        elif old_file == "is deleted":
            del dataset.files[path]
        dataset.commit()
        on(other_db, *poll)
        exchange()
        assert db.count("runs WHERE state = 'retracted'") == (old_file == "keeps another trace")
        for archive in (db, other_db):
            on(archive, *poll)
            assert archive.count("runs WHERE state = 'retracted'") == (old_file != "keeps the trace")


# ---- Three archives, in every order ----

@pytest.mark.parametrize("seed", SEEDS)
def test_three_archives_in_every_order(on, take, server, site, seed):
    pick, workloads = random.Random(seed), json.dumps(site.kernels[1]["workloads"])
    with Database(server) as early, Database(server) as middle, Database(server) as late:
        watches = {early: range(0, 7), middle: range(4, 11), late: range(8, 15)}
        for day in range(15):
            for archive, days in watches.items():
                if day in (days[0], days[-1]) or (day in days and pick.random() < 0.6):
                    on(archive, "backfill")
                for _ in range(pick.randint(0, 3)):
                    something_happens(site, pick, workloads, pick.choice([1, 2]), lifecycle=True)
        files = {archive: take(archive) for archive in watches}
        seen = {each for archive in watches for each in archive.column("SELECT external_id FROM runs")}
        assert all(set(archive.column("SELECT external_id FROM runs")) < seen for archive in (early, middle))

        results = []
        for order in itertools.permutations(watches):
            with Database(server) as merged:
                on(merged, "import", *(files[archive] for archive in order))
                results.append(views(merged))
        for archive in watches:
            on(archive, "import", *(files[other] for other in pick.sample(list(watches), 3)))
            on(archive, "verify")
            results.append(views(archive))
        for result, view in itertools.product(results, results[0]):
            assert result[view] == results[0][view], view
        assert set(early.column("SELECT external_id FROM runs")) == seen and results[0]["standings"]

        with Database(server) as copy:
            on(copy, "import", whole := take(early))
            assert records(take(copy)) == records(whole)
            for archive in (copy, late):
                on(archive, "backfill")
            assert copy.snapshot() == late.snapshot()
