"""Replies that arrive whole, and are odd or wrong inside."""
import itertools
import json
import re
from datetime import datetime, timedelta, timezone
from urllib.parse import parse_qsl, urlsplit

import pytest
from support import faults
from support.faults import external_ids, inject, live_ids, mend, open_rejects
from support.loopback import encode

ABSENT = object()
NAN = float("nan")


def digests(db):
    return set(db.column("SELECT digest FROM manifests"))


def respelt(change):
    """Passes every object of a reply through `change`."""
    return lambda body: encode(json.loads(body, object_hook=change))


def each_value(change):
    return respelt(lambda members: {key: change(key, value) for key, value in members.items()})


def each_time(spell):
    return each_value(lambda key, value: spell(datetime.fromisoformat(value))
                      if key.endswith("_at") and value else value)


def in_zone(moment):
    return moment.replace(tzinfo=timezone.utc).astimezone(timezone(-timedelta(hours=9, minutes=30))).isoformat()


SPELLINGS = {
    "byte order mark": lambda body: b"\xef\xbb\xbf" + body,
    "indented": lambda body: json.dumps(json.loads(body), indent="\t").replace("\n", "\r\n").encode(),
    "numbers as strings": each_value(lambda key, value: str(value) if type(value) in (int, float) else value),
    "integers as reals": each_value(lambda key, value: float(value) if type(value) is int else value),
    "Z": each_time(lambda moment: moment.isoformat() + "Z"),
    "offset": each_time(in_zone),
    "space": each_time(lambda moment: moment.isoformat(" ")),
    "full fraction": each_time(lambda moment: moment.isoformat(timespec="microseconds") + "000"),
    "unknown fields": respelt(lambda members: {**members, "novelty": [{"a": NAN}, 2**70]}
                              if members.keys() & {"id", "rank", "data", "dtype", "type", "sol_ms"} else members),
    "key order": respelt(lambda members: dict(reversed(members.items())) if "id" in members else members),
}


def test_other_spellings_give_the_same_digests(benchfeed, db, site):
    site.submit(1, finished_at="2026-09-02T10:00:00")
    benchfeed("backfill")
    clean = digests(db), db.snapshot(), db.count("standings"), db.count("events")
    body = site.reply("/api/submissions?kernel_id=1")[1]
    for name, spelling in SPELLINGS.items():
        assert spelling(body) != body, name
        inject(site, faults.rewritten(spelling))
        benchfeed("backfill", "--strict")
        assert (digests(db), db.snapshot(), db.count("standings"), db.count("events")) == clean, name


@pytest.mark.parametrize("names", [["numbers as strings", "offset", "key order", "unknown fields", "byte order mark"],
                                   ["integers as reals", "space"]])
def test_other_spellings_give_the_same_digests_at_first_sight(benchfeed, db, site, names):
    def spell(body):
        for name in names:
            body = SPELLINGS[name](body)
        return body
    inject(site, faults.rewritten(spell))
    assert benchfeed("backfill", "--strict").cycle["new"] == 9
    first = digests(db)
    db.rows("DROP SCHEMA benchfeed CASCADE")
    mend(site)
    benchfeed("backfill")
    assert digests(db) == first


def with_fields(site, changes):
    """Adds a row for each (field, value), spread over the kernels. Only the list of submissions has the value."""
    rows = [site.submit(kernel_id) for kernel_id, _ in zip(itertools.cycle(site.kernels), changes)]
    by_id = {row["id"]: change for row, change in zip(rows, changes)}

    def spoil(data):
        for row in data["submissions"]:
            row.update(by_id.get(row["id"], {}))
            for key in [key for key, value in row.items() if value is ABSENT]:
                del row[key]
    site.edit_replies("/submissions", spoil)
    return rows


def test_a_bad_row_is_rejected_once_and_resolved_when_mended(benchfeed, db, site):
    changes = [{"latency_ms": value} for value in (NAN, float("inf"), 2**64, 1e300, 0, -1.5, "fast", None, [1])]
    changes += [{"sol_score": float("-inf")}, {"fast_1_count": 2**63}, {"kernel_id": 2**64}, {"kernel_id": 99},
                {"status": "ARCHIVED"}, {"status": None}, {"is_correct": "yes"}, {"is_correct": ABSENT},
                {"is_disqualified": NAN}, {"finished_at": "yesterday"}, {"username": None}, {"gpu_type": ""},
                {"kernel_name": "another"}, {"finished_at": None, "submitted_at": ABSENT}]
    good = external_ids(site.all_rows())
    rows = with_fields(site, changes)
    for _ in range(2):
        done = benchfeed("backfill")
        assert live_ids(db) == good and done.cycle["rejected"] == db.count("rejects") == len(rows)
        assert {line["external_id"] for line in done.logs("row.rejected")} == external_ids(rows)
    reasons = open_rejects(db)
    for row, change in zip(rows, changes):
        assert next(iter(change)) in reasons[f"submission/{row['id']}"]
    benchfeed("backfill", "--strict", code=1)
    mend(site)
    benchfeed("backfill", "--strict")
    assert live_ids(db) == external_ids(site.all_rows()) and not open_rejects(db)


def test_a_bad_field_that_no_digest_needs_is_dropped(benchfeed, db, site):
    names = ["user_id", "worker_id", "collection_id", "benchmark_results", "error_log", "submitted_at"]
    rows = with_fields(site, [{name: value} for value in (NAN, 2**64) for name in names] + [{"username": ""}])
    benchfeed("backfill", "--strict")
    before = [db.run_of(row)["digest"] for row in rows]
    assert db.run_of(rows[0])["participant_id"] is None
    mend(site)
    benchfeed("backfill")
    assert [db.run_of(row)["digest"] for row in rows] == before
    assert db.run_of(rows[0])["participant_id"] == str(rows[0]["user_id"])


def test_a_stored_run_outlasts_a_bad_reading_of_its_row(benchfeed, db, site):
    benchfeed("backfill")
    before = db.snapshot()

    def spoil(data):
        data["submissions"][0]["latency_ms"] = NAN
        data["submissions"][1] = None
        data["submissions"].append({**data["submissions"][2], "id": 2**63})
    site.edit_replies("kernel_id=2&", spoil)
    for _ in range(3):
        assert benchfeed("backfill").cycle["rejected"] == db.count("rejects") == 3
        site.submit(1)
    mend(site)
    benchfeed("backfill")
    assert not open_rejects(db) and not db.events("run.retracted")
    assert {run["digest"] for run in before} <= set(db.column("SELECT digest FROM runs WHERE state = 'live'"))


def test_text_that_cannot_be_kept_is_replaced(benchfeed, db, site):
    names = {"a\0b": "a\ufffdb", "\0": "\ufffd", "a\ud800b": "a\ufffdb", "a\udc00": "a\ufffd", "a<FF>b": "a\ufffdb",
             "é" * 300: "é" * 300, "😀" * 300: "😀" * 300, "'); --\\": "'); --\\"}
    rows = [site.submit(1, user_id=500 + n, username=name, worker_id=name, error_log=name, run_log=name * 100)
            for n, name in enumerate(names)]
    inject(site, faults.rewritten(lambda body: body.replace(b"<FF>", b"\xff")))
    benchfeed("backfill", "--strict")
    assert [db.run_of(row)["participant"] for row in rows] == list(names.values())
    assert set(names.values()) <= set(db.column("SELECT participant FROM standings"))
    assert db.value("SELECT count(manifest) FROM manifests") > len(rows)
    rows[0].update(is_disqualified=True, disqualification_reason="a\0\ud800" * 5000)
    benchfeed("backfill", "--strict")
    assert db.run_of(rows[0])["state"] == "retracted"


def test_odd_text_in_a_definition_costs_no_run(benchfeed, db, site):
    site.kernels[1].update(description="a\0\ud800" * 5000, title=NAN)
    site.kernels[2]["tags"] += [NAN, None, {"a": NAN}, "\0", "x" * 300]
    for kernel_id, name in [(1, "a\0b"), (3, "k" * 190)]:
        site.kernels[kernel_id]["name"] = name
        for row in site.rows[kernel_id]:
            row["kernel_name"] = name
    benchfeed("backfill", "--strict")
    assert live_ids(db) == external_ids(site.all_rows())


def renamed(key):
    return lambda data: data.update(items=data.pop(key))


def in_every_row(key, old, new):
    return lambda data: [row.update({new: row.pop(old, None)}) for row in data[key]]


DRIFTS = {
    "renamed list": ("kernel_id=2&", renamed("submissions")),
    "null list": ("kernel_id=2&", lambda data: data.update(submissions=None)),
    "empty list with a total": ("kernel_id=2&", lambda data: data.update(submissions=[])),
    "null rows": ("kernel_id=2&", lambda data: data.update(submissions=[None] * 3)),
    "renamed latency": ("kernel_id=2&", in_every_row("submissions", "latency_ms", "latency")),
    "renamed id": ("kernel_id=2&", in_every_row("submissions", "id", "number")),
    "renamed verdict": ("kernel_id=2&", in_every_row("submissions", "is_correct", "correct")),
    "renamed rankings": ("/leaderboard/kernel/2/", renamed("rankings")),
    "renamed username": ("/leaderboard/kernel/2/", in_every_row("rankings", "username", "user")),
    "renamed rank": ("/leaderboard/kernel/2/", in_every_row("rankings", "rank", "place")),
    "renamed collections": ("/leaderboards", renamed("collection_leaderboards")),
    "renamed kernels": ("/kernels", renamed("kernels")),
    "no kernels": ("/kernels", lambda data: data.update(kernels=[])),
    "definition that is none": ("/kernels/2", lambda data: data.clear()),
}


def test_drift_is_reported_and_changes_nothing(benchfeed, db, site):
    def state():
        return db.snapshot(), db.rows("SELECT board, rank, valid_to FROM standings ORDER BY 1, 2"), db.count("events")
    benchfeed("backfill")
    before = state()
    for name, (part, change) in DRIFTS.items():
        site.edit_replies(part, change)
        for _ in range(2):
            done = benchfeed("backfill", code=None)
            assert (done.code, [part in line["url"] for line in done.logs("schema.drift")]) == (1, [True]), name
        assert state() == before, name
    mend(site)
    benchfeed("backfill")
    assert state() == before and not open_rejects(db)


@pytest.mark.parametrize("workloads", [[], None])
def test_a_kernel_without_workloads_is_one_reject(benchfeed, db, site, workloads):
    whole, site.kernels[2]["workloads"] = site.kernels[2]["workloads"], workloads
    benchfeed("backfill")
    assert open_rejects(db) == {"kernel/2": "the kernel has no workloads"}
    assert live_ids(db) == external_ids(site.rows[1] + site.rows[3])
    site.kernels[2]["workloads"] = whole
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows()) and not open_rejects(db)


def test_a_bad_expression_costs_the_cases_that_need_it(benchfeed, db, site):
    faults.grow(site, 6)
    expressions = {1: ("hidden_size // (batch_size - 1)", 1, "divides by zero"), 2: ("half_size + 1", 4, "itself"),
                   3: ("9007199254740991 // 2 * batch_size", 2, "overflows"), 4: ("9" * 30, 1, "overflows"),
                   5: ("(" * 90 + "1" + ")" * 90, 1, "deeply"), 6: ("seq_len ** 2 / 1", 1, "cannot be read")}
    for kernel_id, (expression, _, _) in expressions.items():
        site.kernels[kernel_id]["axes"]["half_size"]["expression"] = expression
    site.kernels[1]["axes"]["unused"] = {"type": "expr", "expression": "1 // 0"}
    benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())
    for kernel_id, (_, count, cause) in expressions.items():
        reasons = [reason for item, reason in open_rejects(db).items() if item.startswith(f"kernel/{kernel_id}/")]
        assert [cause in reason for reason in reasons] == [True] * count
    assert db.value("SELECT count(*) FROM manifests WHERE kind = 'WorkloadCase'") == 3 + 2


def test_a_repeated_row_or_entry_counts_once(benchfeed, db, site):
    def repeat(members):
        return {key: value * 2 if key in ("submissions", "rankings", "kernels") else value
                for key, value in members.items()}
    inject(site, faults.rewritten(respelt(repeat)))
    assert benchfeed("backfill").cycle["new"] == len(db.events("run.new")) == 9
    standings = db.count("standings")
    mend(site)
    benchfeed("backfill")
    assert db.count("standings") == standings


def page_by_20(site, offset_of=lambda asked: asked, between_pages=lambda: None):
    def intercept(path, handler):
        if "kernel_id=1&" not in path or "before" in path:
            return False
        asked = int(dict(parse_qsl(urlsplit(path).query))["offset"])
        if asked:
            between_pages()
        return handler.answer(*site.reply(re.sub(r"limit=.*", f"limit=20&offset={offset_of(asked)}", path)))
    site.intercept = intercept


@pytest.fixture
def long_list(site):
    site.fill(1, 42)
    return site.public(1)


def test_a_server_that_pages_by_20(benchfeed, db, site, long_list):
    page_by_20(site)
    assert benchfeed("backfill").cycle["new"] == 51
    assert len(site.asked("kernel_id=1&")) == 3 and not db.count("gaps")
    assert benchfeed("backfill").cycle["unchanged"] == 51
    site.rows[1].remove(long_list[30])
    for _ in range(2):
        benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


def test_a_server_that_ignores_the_offset(benchfeed, db, site, long_list):
    page_by_20(site, lambda asked: 0)
    assert benchfeed("backfill").cycle["new"] == 26
    assert db.column("SELECT before_id FROM gaps") == [long_list[19]["id"]]
    mend(site)
    benchfeed("backfill")
    page_by_20(site, lambda asked: 0)
    for _ in range(3):
        benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


def test_rows_that_shift_down_between_pages(benchfeed, db, site, long_list):
    page_by_20(site, between_pages=lambda: site.submit(1))
    assert benchfeed("backfill").cycle["new"] == 51
    benchfeed("backfill")
    assert external_ids(long_list) <= live_ids(db) and len(db.events("run.new")) == db.count("runs")


def test_rows_that_shift_up_between_pages_are_not_passed_over(benchfeed, db, site, long_list):
    page_by_20(site, between_pages=site.rows[1].pop)
    benchfeed("backfill")
    assert external_ids(long_list) <= live_ids(db)


def test_rows_that_jump_between_pages_are_not_withdrawn(benchfeed, db, site, long_list):
    page_by_20(site, lambda asked: asked and asked + 3)
    benchfeed("backfill")
    assert db.count("gaps") == 1
    mend(site)
    benchfeed("backfill")
    page_by_20(site, lambda asked: asked and asked + 3)
    for _ in range(3):
        benchfeed("backfill")
    assert live_ids(db) == external_ids(site.all_rows())


def test_a_failed_page_withdraws_nothing(benchfeed, db, site, long_list):
    benchfeed("backfill")
    page_by_20(site, lambda asked: "none" if asked else 0)
    for _ in range(3):
        benchfeed("backfill", code=1)
    assert live_ids(db) == external_ids(site.all_rows())
