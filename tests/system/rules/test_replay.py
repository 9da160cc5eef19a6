"""Replay, and the raw replies that it needs. An older mapping is played by editing the private tables."""
import json
import subprocess

from support import faults
from support.faults import external_ids, inject, live_ids, mend, open_rejects
from support.loopback import encode

VIEWS = ["manifests", "runs", "standings", "events", "rejects", "participants", "gaps"]


def everything(db):
    return {view: db.contents(view) for view in VIEWS}


def replay_changes_nothing(benchfeed, db, site, code=0):
    before, requests = everything(db), len(site.requests)
    assert benchfeed("replay", code=code).cycle["new"] == 0
    assert everything(db) == before and len(site.requests) == requests


def mend_stored_replies(db, task, wrong, right):
    """To the program, the same as a mapping that has learnt to read `wrong` as `right`."""
    for reply in db.rows("SELECT id, body FROM reply WHERE task = %s", task):
        db.rows("UPDATE reply SET body = %s WHERE id = %s",
                zstd(zstd(bytes(reply["body"]), "-d").replace(wrong, right)), reply["id"])


def zstd(data, *options):
    return subprocess.run(["zstd", f"--stream-size={len(data)}", *options], input=data, capture_output=True,
                          check=True).stdout


def push_out_of_the_window(benchfeed, site, kernel_id):
    for _ in range(2):
        site.fill(kernel_id, 30)
        benchfeed("backfill")


def test_recovers_a_rejected_row_that_has_left_the_site(benchfeed, db, site):
    row = site.submit(1, status="DONE")
    benchfeed("backfill")
    push_out_of_the_window(benchfeed, site, 1)
    replay_changes_nothing(benchfeed, db, site)
    benchfeed("replay", "--strict", code=1)
    mend_stored_replies(db, "submissions/1", b'"DONE"', b'"COMPLETED"')
    assert benchfeed("replay", "--strict").cycle["new"] == 1
    assert db.run_of(row)["state"] == "live" and not open_rejects(db)
    replay_changes_nothing(benchfeed, db, site)
    for _ in range(2):
        benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


def test_recovers_a_reply_that_was_not_understood(benchfeed, db, site):
    rows = external_ids(site.all_rows())
    site.edit_replies("kernel_id=2&", lambda data: data.update(entries=data.pop("submissions")))
    benchfeed("backfill", code=1)
    replay_changes_nothing(benchfeed, db, site, code=1)
    mend_stored_replies(db, "submissions/2", b'"entries"', b'"submissions"')
    assert benchfeed("replay").cycle["new"] == 3 and live_ids(db) == rows


def test_is_not_needed_for_rows_that_waited_for_a_definition(benchfeed, db, site):
    inject(site, faults.status(404), lambda path: path.endswith("/kernels/2"))
    benchfeed("backfill", code=1)
    mend(site)
    site.fill(2, 50)
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())
    replay_changes_nothing(benchfeed, db, site)


def test_recovers_a_rejected_definition_and_its_rows(benchfeed, db, site):
    site.kernels[2]["shapes"] = site.kernels[2].pop("workloads")
    benchfeed("backfill")
    assert list(open_rejects(db)) == ["kernel/2"]
    mend_stored_replies(db, "kernel/2", b'"shapes"', b'"workloads"')
    assert benchfeed("replay", "--strict").cycle["new"] == 3
    assert live_ids(db) == external_ids(site.all_rows()) and not open_rejects(db)
    replay_changes_nothing(benchfeed, db, site)


def test_a_recovered_row_keeps_a_later_verdict(benchfeed, db, site):
    row = site.submit(1, status="DONE")
    benchfeed("backfill")
    row.update(status="COMPLETED", is_disqualified=True)
    benchfeed("backfill")
    mend_stored_replies(db, "submissions/1", b'"DONE"', b'"COMPLETED"')
    benchfeed("replay")
    assert db.run_of(row)["state"] == "retracted"
    replay_changes_nothing(benchfeed, db, site)


def test_never_rolls_back(benchfeed, db, site):
    rows = site.rows[1] + [site.submit(1, latency_ms=0.005), site.submit(1, status="NEW")]
    original = rows[1]["latency_ms"]
    steps = [lambda: rows[0].update(is_disqualified=True), lambda: rows[1].update(latency_ms=0.07),
             lambda: site.rows[1].remove(rows[2]), lambda: site.rename(rows[1]["user_id"], "Renamed"),
             lambda: rows[4].update(status="COMPLETED"), lambda: site.kernels[1]["workloads"][0].update(sol_ms=0.001),
             lambda: site.kernels[1]["workloads"].pop(), lambda: site.submit(1, user_id=7, latency_ms=0.02),
             lambda: rows[1].update(latency_ms=original), lambda: rows[0].update(is_disqualified=False),
             lambda: site.kernels[2].update(name="renamed_kernel"), lambda: site.rows[3].insert(0, {"id": 1})]
    benchfeed("backfill")
    for step in steps:
        step()
        benchfeed("backfill")
        replay_changes_nothing(benchfeed, db, site)
    assert set(db.column("SELECT state FROM runs")) == {"live", "retracted", "superseded"}


def test_a_damaged_reply_costs_only_itself(benchfeed, db, site):
    benchfeed("backfill")
    db.rows("UPDATE reply SET body = substr(body, 1, 50) WHERE task = 'submissions/1'")
    done = benchfeed("replay", code=1)
    assert "kernel_id=1&" in done.logs("replay.failed")[0]["url"] and done.cycle["unchanged"] == 6


def test_keeps_only_replies_that_brought_something_compressed(benchfeed, db, site):
    benchfeed("backfill")
    kept = db.count("reply")
    inject(site, faults.rewritten(lambda body: encode({**json.loads(body), "served": len(site.requests)})))
    benchfeed("backfill")
    assert db.count("reply") == kept
    mend(site)
    site.submit(1, sol_score=0.01, user_id=site.rows[1][0]["user_id"])
    benchfeed("backfill")
    newest = db.rows("SELECT * FROM reply WHERE task = 'submissions/1' ORDER BY id")[-1]
    body = site.reply(site.prefix + newest["path"])[1]
    assert zstd(bytes(newest["body"]), "-d") == body and len(newest["body"]) < len(body) / 2


def test_retention_spares_replies_with_an_open_reject(benchfeed, db, site):
    site.submit(1, status="DONE")
    benchfeed("backfill")
    kept = db.count("reply")
    db.rows("UPDATE reply SET seen_at = seen_at - interval '200 days'")
    for setting in ("forever", "201d"):
        benchfeed("backfill", "--keep-replies", setting)
        benchfeed("replay")
        assert db.count("reply") == kept
    benchfeed("backfill")
    assert db.column("SELECT task FROM reply") == ["submissions/1"]


def store_as_an_older_mapping_would(db, digest):
    """Swaps a run's manifest for one with a mistake in it, and returns that one's digest."""
    return db.value("""
        WITH wrong AS (SELECT *, replace(body, '"primaryStatistic":"mean"}', '"primaryStatistic":"mean","samples":1}')
                       AS text FROM manifest WHERE digest_text(digest) = %s),
        added AS (INSERT INTO manifest SELECT sha256(convert_to(text, 'UTF8')), cursor, kind, text, metadata FROM wrong
                  RETURNING digest),
        moved AS (UPDATE run SET digest = added.digest FROM added, wrong WHERE run.digest = wrong.digest),
        removed AS (DELETE FROM manifest USING wrong WHERE manifest.digest = wrong.digest)
        SELECT digest_text(digest) FROM added""", digest)


def test_supersedes_a_run_that_the_mapping_now_gives_differently(benchfeed, db, site):
    row = site.rows[1][0]
    benchfeed("backfill")
    right = db.run_of(row)["digest"]
    site.kernels[1]["workloads"].pop()
    push_out_of_the_window(benchfeed, site, 1)
    wrong = store_as_an_older_mapping_would(db, right)
    cycle = benchfeed("replay").cycle
    assert (cycle["new"], cycle["superseded"], db.run_of(row)["digest"]) == (1, 1, right)
    assert db.value("SELECT state FROM runs WHERE digest = %s", wrong) == "superseded"
    replay_changes_nothing(benchfeed, db, site)
    benchfeed("verify")
