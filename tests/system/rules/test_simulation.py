"""A site that keeps changing and misleading, under a daemon that keeps being restarted."""
from collections import Counter
from contextlib import suppress

import pytest
from support.program import wait_until
from support.simulation import Changes, Faults, qualifies
from support.sol_site import WINDOW

SETTINGS = ("--sweep", "100ms", "--budget", "1000000")


class Judge:
    """Finds what is stored and neither true nor marked as in doubt. What a filter can reach may not be in doubt."""

    def __init__(self, db, site, changes):
        self.db, self.site, self.changes = db, site, changes
        self.by_date, self.by_user = site.date_filter == "honoured", site.user_filter == "honoured"

    def reported_missing(self):
        gaps, awaited = self.db.rows("SELECT * FROM gaps"), self.db.column("SELECT ordinal FROM unresolved_row")
        return {row["id"] for row in self.site.all_rows() if row["id"] in awaited or any(
            gap["benchmark"] == row["kernel_name"] and (gap["after_id"] or 0) < row["id"] < gap["before_id"]
            for gap in gaps)}

    def is_right(self, row, run, missing):
        listed = row in self.site.public(row["kernel_id"])[:WINDOW]
        if not run:
            leads = self.site.best_per_user(row["kernel_id"], "v1.1").get(row["user_id"]) is row
            reachable = listed or self.by_date or (self.by_user and leads)
            return not qualifies(row) or (not reachable and row["id"] in missing)
        if row in self.changes.demoted and not (self.by_date or self.by_user):
            return run["state"] == "held" and run["reason"]
        if not qualifies(row):
            return run["state"] == "retracted"
        return ((run["state"], run["score"], run["participant"])
                == ("held" if row["latency_ms"] < 0.01 else "live", row["sol_score"], row["username"]))

    def wrong_boards(self):
        for kernel_id, kernel in self.site.kernels.items():
            official = [(entry["rank"], str(entry["user_id"]), entry["sol_score"])
                        for entry in self.site.kernel_board(kernel_id, "v1.1")["rankings"] if entry["rank"]]
            ours = self.db.rows("SELECT rank, participant_id, score FROM standings WHERE board = %s AND stack = 'v1.1' "
                                "AND valid_to IS NULL AND NOT is_reference ORDER BY rank", kernel["name"])
            if official != [tuple(entry.values()) for entry in ours]:
                yield official, ours

    def differences(self):
        stored = {run["external_id"]: run for run in self.db.rows("SELECT * FROM runs WHERE state <> 'superseded'")}
        missing = self.reported_missing()
        pairs = [(row, stored.pop(f"submission/{row['id']}", None)) for row in self.site.all_rows()]
        return [*(pair for pair in pairs if not self.is_right(*pair, missing)), *self.wrong_boards(), *stored.values()]

    def wait_for_agreement(self):
        with suppress(AssertionError):
            wait_until(lambda: not self.differences())
        assert not self.differences(), "\n".join(map(str, self.differences()))


def state_by_events(db):
    after = {"run.new": "live", "run.held": "held", "run.retracted": "retracted", "run.reinstated": "live"}
    return {event["subject"]: after.get(event["kind"]) or event["detail"]["state"] for event in db.events("run.%")}


def changes_that_never_happened(db, changes):
    """Rows whose verdict or figures changed more often than the site changed them."""
    told = [event["subject"] for kind in ("run.retracted", "run.reinstated", "run.superseded")
            for event in db.events(kind)]
    return Counter(told) - changes.edits


def play(benchfeed, daemon, changes, faults):
    """Returns the daemon that runs in the end, once the faults have ceased."""
    faults.share = 0.3
    faults.cut_boards.clear()
    for _ in range(12):
        for _ in range(3):
            changes.step()
        if changes.pick.random() < 0.15:
            changes.pick.choice([daemon.stop, daemon.kill])()
            daemon = benchfeed.daemon(*SETTINGS, interval="30ms")
        daemon.wait_for_log("cycle.done", len(daemon.logs("cycle.done")) + 1)
    wait_until(lambda: not faults.filled or faults.played == faults.KINDS, "every kind of fault")
    faults.share = 0
    return daemon


def rest(benchfeed, daemon, judge, faults):
    """Lets the archive catch up, and both it and the site lie still for an hour. Returns the next daemon."""
    judge.wait_for_agreement()
    daemon.wait_ticks(2)
    daemon.stop()
    faults.let_an_hour_pass(judge.db)
    return benchfeed.daemon(*SETTINGS, interval="30ms")


@pytest.mark.parametrize("seed, date_filter, user_filter", [
    (1, "ignored", "ignored"), (2, "rejected", "rejected"), (3, "honoured", "ignored"), (4, "ignored", "honoured"),
    (5, "honoured", "honoured")])
def test_every_stored_fact_ends_true_or_marked_as_in_doubt(benchfeed, db, site, seed, date_filter, user_filter):
    site.date_filter, site.user_filter = date_filter, user_filter
    changes, faults = Changes(site, seed), Faults(site, seed)
    judge = Judge(db, site, changes)
    daemon = benchfeed.daemon(*SETTINGS, interval="30ms")
    for kernel_id in site.kernels:
        daemon = play(benchfeed, daemon, changes, faults)
        leader = changes.submit(kernel_id, sol_score=0.95)
        in_flight = changes.submit(kernel_id, status="PENDING_RESULT")
        daemon = rest(benchfeed, daemon, judge, faults)
        changes.flood(kernel_id)
        daemon = rest(benchfeed, daemon, judge, faults)
        faults.filled.add(kernel_id)
        in_flight["status"] = "COMPLETED"
        changes.demote_scrolled_out(kernel_id, leader)
    daemon = play(benchfeed, daemon, changes, faults)
    judge.wait_for_agreement()
    daemon.stop()

    assert faults.played == faults.KINDS
    assert not changes_that_never_happened(db, changes)
    assert state_by_events(db) == {run["external_id"]: run["state"] for run in db.snapshot()
                                   if run["state"] != "superseded"}
    assert db.value("SELECT count(*) FROM standings a JOIN standings b USING (board, stack, participant_id) "
                    "WHERE a.valid_from < b.valid_from AND coalesce(a.valid_to, 'infinity') > b.valid_from") == 0
    assert db.count("rejects") == 0
    benchfeed("replay")
    assert judge.differences() == []
    benchfeed("verify")
