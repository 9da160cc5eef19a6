"""What happens to a stored result as the source changes its mind."""
import threading

import pytest
from support.faults import mend
from support.program import wait_until


@pytest.fixture
def row(benchfeed, site):
    """A stored row in the middle of its list."""
    benchfeed("backfill")
    return site.rows[1][1]


def kinds_about(db, row):
    return db.column("SELECT kind FROM events WHERE subject = %s ORDER BY id", f"submission/{row['id']}")


def states(db, row):
    return db.column("SELECT state FROM runs WHERE external_id = %s ORDER BY first_seen_at", f"submission/{row['id']}")


@pytest.mark.parametrize("change, reason", [
    ({"is_disqualified": True, "disqualification_reason": "cached outputs"}, "cached outputs"),
    ({"is_correct": False}, "incorrect"), ({"submission_mode": "private"}, "private")])
def test_a_verdict_retracts_and_its_undoing_reinstates(benchfeed, db, site, row, change, reason):
    site.edit_replies("kernel_id=1", lambda data: data["submissions"][1].update(change))
    assert benchfeed("backfill").cycle["retracted"] == 1
    assert benchfeed("backfill").cycle["retracted"] == 0
    run = db.run_of(row)
    assert (run["state"], run["latency_rank"]) == ("retracted", None) and reason in run["reason"]
    assert reason in db.events("run.retracted")[0]["detail"]["reason"]
    mend(site)
    benchfeed("backfill")
    assert states(db, row) == ["live"]
    assert kinds_about(db, row) == ["run.new", "run.retracted", "run.reinstated"]


def test_new_figures_supersede_and_a_b_a_ends_at_a(benchfeed, db, row):
    first, latency = db.run_of(row), row["latency_ms"]
    row["latency_ms"] = latency * 2
    cycle = benchfeed("backfill").cycle
    assert (cycle["new"], cycle["superseded"], states(db, row)) == (1, 1, ["superseded", "live"])
    row["latency_ms"] = latency
    cycle = benchfeed("backfill").cycle
    assert (cycle["new"], cycle["superseded"], db.run_of(row)) == (0, 1, first)
    assert kinds_about(db, row) == ["run.new", "run.superseded", "run.superseded"]


def test_a_row_that_scrolls_out_stays_live(benchfeed, db, site, row):
    for _ in range(2):
        site.fill(1, 30)
        benchfeed("backfill")
    benchfeed("backfill")
    assert db.column("SELECT DISTINCT state FROM runs") == ["live"]
    assert db.events("coverage.gap") == []


def test_a_row_omitted_twice_running_is_withdrawn_until_it_returns(benchfeed, db, site, row):
    for omitted, state in [(True, "live"), (False, "live"), (True, "live"), (True, "retracted"), (False, "live")]:
        row["submission_mode"] = "private" if omitted else "release"
        benchfeed("backfill")
        assert states(db, row) == [state]
    assert "withdrawn" in db.events("run.retracted")[0]["detail"]["reason"]


def test_on_a_full_page_only_rows_above_the_lowest_are_due(benchfeed, db, site):
    rows = site.fill(1, 47)
    benchfeed("backfill")
    lowest, inner = site.rows[1][0], rows[10]
    site.rows[1].remove(lowest)
    site.rows[1].remove(inner)
    site.submit(1), site.submit(1)
    benchfeed("backfill"), benchfeed("backfill")
    assert (states(db, lowest), states(db, inner)) == (["live"], ["retracted"])


def test_a_page_with_a_row_that_has_no_id_withdraws_nothing(benchfeed, db, site, row):
    site.edit_replies("kernel_id=1", lambda data: data["submissions"][1].pop("id"))
    for _ in range(3):
        benchfeed("backfill")
    assert states(db, row) == ["live"]
    assert db.count("rejects") == 1


@pytest.mark.parametrize("kept", [0, 4])
def test_rows_that_vanish_in_bulk_are_left_to_the_operator(benchfeed, db, site, kept):
    site.fill(1, 7)
    benchfeed("backfill")
    everything, site.rows[1] = site.rows[1], site.rows[1][:kept]
    for _ in range(3):
        assert benchfeed("backfill", code=1).logs("schema.drift")
    assert db.column("SELECT DISTINCT state FROM runs") == ["live"]
    (source,) = benchfeed("status", "--json").json["sources"]
    assert [item["external_id"] for item in source["vanished"]] == [f"submission/{r['id']}" for r in everything[kept:]]
    assert f"submission/{everything[-1]['id']}" in benchfeed("status").stdout
    site.rows[1] = everything
    benchfeed("backfill")
    assert benchfeed.status()["vanished"] == []


@pytest.mark.parametrize("rows, omitted", [(6, 5), (12, 6)])
def test_fewer_omissions_are_withdrawals(benchfeed, db, site, rows, omitted):
    site.fill(1, rows - 3)
    benchfeed("backfill")
    del site.rows[1][:omitted]
    benchfeed("backfill")
    assert benchfeed("backfill").cycle["retracted"] == omitted


def test_an_old_id_published_late_is_stored(benchfeed, db, site):
    late = site.submit(1, submission_mode="private")
    site.submit(1)
    benchfeed("backfill")
    late["submission_mode"] = "release"
    assert benchfeed("backfill").cycle["new"] == 1
    assert states(db, late) == ["live"]


def test_a_rename_adds_no_run_and_keeps_the_old_name(benchfeed, db, site):
    rows = [site.submit(kernel, user_id=7) for kernel in (1, 2)]
    twin = site.submit(1, user_id=8, username="新名字")
    benchfeed("backfill")
    for name in ("新名字", "Entrant 7"):
        site.rename(7, name)
        assert benchfeed("backfill").cycle["new"] == 0
        assert [db.run_of(row)["participant"] for row in rows] == [name, name]
        assert set(db.column("SELECT participant FROM standings WHERE participant_id = '7'")) == {name}
    assert db.value("SELECT former_names FROM participants WHERE participant_id = '7'") == ["新名字"]
    assert [event["detail"]["previous_name"] for event in db.events("participant.renamed")] == ["Entrant 7", "新名字"]
    assert db.run_of(twin)["participant_id"] == "8"
    assert db.value("SELECT count(*) FROM standings WHERE valid_to IS NOT NULL") == 0


def test_old_rows_that_keep_an_old_name_do_not_rename_back(benchfeed, db, site):
    old = site.submit(1, user_id=7)
    benchfeed("backfill")
    site.submit(2, user_id=7, username="New Name")
    for _ in range(2):
        benchfeed("backfill")
        site.submit(1)
    assert db.run_of(old)["participant"] == "New Name"
    assert len(db.events("participant.renamed")) == 1


@pytest.mark.parametrize("change", [lambda kernel: kernel["workloads"].pop(),
                                    lambda kernel: kernel["inputs"]["weight"].update(dtype="float16")])
def test_a_changed_definition_moves_only_later_rows(benchfeed, db, site, row, change):
    before = db.run_of(row)
    change(site.kernels[1])
    later = site.submit(1)
    assert benchfeed("backfill").cycle["new"] == 1
    assert db.run_of(row) == before
    assert db.run_of(later)["comparison_key"] != before["comparison_key"]
    assert [event["subject"] for event in db.events("benchmark.changed")] == ["001_rms_norm"]
    benchfeed("verify")


def test_a_latency_under_the_floor_is_held_and_judged_again(benchfeed, db, site):
    fast = site.submit(1, latency_ms=0.005)
    at_floor = site.submit(1, latency_ms=0.01)
    cycle = benchfeed("backfill").cycle
    assert (cycle["new"], cycle["held"]) == (11, 1)
    assert states(db, fast) == ["held"]
    assert [db.run_of(row)["latency_rank"] for row in (fast, at_floor)] == [None, 1]
    site.fill(1, 50)
    for floor, state in [(0.001, "live"), (0.006, "held"), (None, "live")]:
        site.kernels[1]["workloads"][0]["sol_ms"] = floor
        benchfeed("backfill")
        assert states(db, fast) == [state]
    assert kinds_about(db, fast) == ["run.held", "run.reinstated", "run.held", "run.reinstated"]


def test_an_operators_decision_outlasts_polls_and_new_figures(benchfeed, db, site, row):
    held = site.submit(1, latency_ms=0.005)
    benchfeed("backfill")
    benchfeed("retract", row["id"], "--reason", "not reproducible")
    benchfeed("reinstate", held["id"])
    row["latency_ms"] *= 2
    site.submit(1)
    benchfeed("backfill")
    assert (states(db, row), states(db, held)) == (["superseded", "retracted"], ["live"])
    assert db.run_of(row)["reason"] == "not reproducible"
    benchfeed("verify")


@pytest.mark.parametrize("newer_is_unchanged", [False, True])
def test_a_slow_older_reply_never_undoes_a_newer_one(benchfeed, db, site, row, newer_is_unchanged):
    release, stalled, settled = threading.Event(), [], dict(row)

    def stall(path, handler):
        if "kernel_id=1" not in path or stalled:
            return False
        stalled.append(site.reply(path))
        release.wait()
        return handler.answer(*stalled[0])

    row.update({"is_disqualified": True} if newer_is_unchanged else {})
    site.intercept = stall
    slow = benchfeed.start("backfill")
    wait_until(lambda: stalled)
    row.update(settled if newer_is_unchanged else {"latency_ms": row["latency_ms"] * 2})
    benchfeed("backfill")
    newest = db.snapshot()
    release.set()
    slow.wait()
    assert db.snapshot() == newest and db.run_of(row)["state"] == "live"


def test_a_filtered_pass_changes_nothing_outside_its_filter(benchfeed, db, site, row):
    before = db.snapshot()
    row["is_disqualified"] = True
    site.rows[1].pop(0)
    site.rows[1][-1]["latency_ms"] *= 2
    site.kernels[1]["workloads"] = [{**workload, "sol_ms": 9.0} for workload in site.kernels[1]["workloads"]]
    for _ in range(2):
        benchfeed("backfill", "--since", site.rows[2][0]["finished_at"][:19])
        benchfeed("backfill", "--until", "2026-01-01")
        benchfeed("backfill", "--benchmark", "kernel/2")
    assert db.snapshot() == before
    benchfeed("backfill"), benchfeed("backfill")
    assert sorted(db.column("SELECT state FROM runs WHERE benchmark = '001_rms_norm'")) == [
        "held", "retracted", "retracted", "superseded"]
