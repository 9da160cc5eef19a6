"""A site that keeps changing under a daemon that keeps being restarted."""
import random

import pytest
from support.program import wait_until


class Simulation:
    def __init__(self, site, seed):
        self.site, self.pick = site, random.Random(seed)
        self.withheld = []

    def listed_row(self):
        return self.pick.choice([row for row in self.site.all_rows() if row not in self.withheld])

    def name_of(self, user):
        return next((row["username"] for row in self.site.all_rows() if row["user_id"] == user), f"Entrant {user}")

    def submit(self, **fields):
        user = self.pick.randrange(100, 108)
        return self.site.submit(self.pick.choice(list(self.site.kernels)), user_id=user, username=self.name_of(user),
                                **fields)

    def withhold(self):
        self.withheld.append(self.submit(**self.pick.choice([{"status": "PENDING_RESULT"},
                                                             {"submission_mode": "private"}])))

    def publish(self):
        if self.withheld:
            self.withheld.pop(0).update(status="COMPLETED", submission_mode="release")

    def disqualify_or_pardon(self):
        row = self.listed_row()
        row["is_disqualified"] = not row["is_disqualified"]

    def rescore(self):
        row = self.listed_row()
        row["latency_ms"] = self.pick.choice([0.005, 0.11, 0.12, row["latency_ms"]])
        row["sol_score"] = round(self.pick.uniform(0.3, 0.9), 6)

    def rename(self):
        self.site.rename(self.listed_row()["user_id"], f"Renamed {self.pick.randrange(4)}")

    def hide_or_show(self):
        row = self.listed_row()
        if row["submission_mode"] == "private" or len(self.site.public(row["kernel_id"])) > 2:
            row["submission_mode"] = "release" if row["submission_mode"] == "private" else "private"

    def step(self):
        changes = [self.submit] * 3 + [self.withhold, self.publish, self.disqualify_or_pardon, self.rescore,
                                       self.rename, self.hide_or_show]
        with self.site.lock:
            self.pick.choice(changes)()


def record_what_is_shown(site):
    """Returns a set that gets the id of each row that qualified in a reply."""
    shown = set()

    def note(data):
        for row in data["submissions"]:
            if row["status"] == "COMPLETED" and not row["is_disqualified"]:
                shown.add(row["id"])

    site.edit_replies("/submissions", note)
    return shown


def differences(db, site, shown):
    stored = {run["external_id"]: run for run in db.rows("SELECT * FROM runs WHERE state <> 'superseded'")}
    found = []
    for row in site.all_rows():
        run = stored.pop(f"submission/{row['id']}", None)
        visible = row["status"] == "COMPLETED" and row["submission_mode"] == "release"
        if visible and not row["is_disqualified"]:
            expected = ("held" if row["latency_ms"] < 0.01 else "live", row["sol_score"], row["username"])
            found += [] if run and (run["state"], run["score"], run["participant"]) == expected else [(row, run)]
        elif run:
            found += [] if run["state"] == "retracted" and row["id"] in shown else [(row, run)]
    for kernel_id, kernel in site.kernels.items():
        official = [(entry["rank"], str(entry["user_id"]), entry["sol_score"])
                    for entry in site.kernel_board(kernel_id, "v1.1")["rankings"] if entry["rank"]]
        ours = db.rows("SELECT rank, participant_id, score FROM standings WHERE board = %s AND valid_to IS NULL "
                       "AND NOT is_reference ORDER BY rank", kernel["name"])
        found += [] if official == [tuple(entry.values()) for entry in ours] else [(official, ours)]
    return found + list(stored.values())


def state_by_events(db):
    after = {"run.new": "live", "run.held": "held", "run.retracted": "retracted", "run.reinstated": "live"}
    return {event["subject"]: after.get(event["kind"]) or event["detail"]["state"] for event in db.events("run.%")}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_database_ends_equal_to_what_the_site_showed(benchfeed, db, site, seed):
    simulation, shown = Simulation(site, seed), record_what_is_shown(site)
    settings = ("--sweep", "100ms", "--budget", "1000000")
    daemon = benchfeed.daemon(*settings, interval="30ms")
    for _ in range(40):
        for _ in range(3):
            simulation.step()
        if simulation.pick.random() < 0.15:
            simulation.pick.choice([daemon.stop, daemon.kill])()
            daemon = benchfeed.daemon(*settings, interval="30ms")
        daemon.wait_for_log("cycle.done", len(daemon.logs("cycle.done")) + 1)
    try:
        wait_until(lambda: not differences(db, site, shown), "the database to catch up", patience=30)
    finally:
        assert differences(db, site, shown) == []
    daemon.stop()
    assert state_by_events(db) == {run["external_id"]: run["state"] for run in db.snapshot()
                                   if run["state"] != "superseded"}
    assert db.value("SELECT count(*) FROM standings a JOIN standings b USING (board, stack, participant_id) "
                    "WHERE a.valid_from < b.valid_from AND coalesce(a.valid_to, 'infinity') > b.valid_from") == 0
    assert db.count("rejects") == 0
    benchfeed("verify")
