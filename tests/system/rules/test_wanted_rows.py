"""Lists and boards check each other, and rows that have scrolled out are asked for again."""
import json

import pytest
from support.faults import inject, mend, status, waiting_ids
from support.program import wait_until

BY_DATE, BY_USER = "submitted_before_utc", "user_id="
BOARD = "/leaderboard/kernel/1/B200"
EITHER_FILTER = pytest.mark.parametrize("working", ["date_filter", "user_filter"])


def scroll(site, kernel=1, rows=60):
    return [site.submit(kernel, user_id=200 + n % 5) for n in range(rows)]


def state(db, row):
    return db.value("SELECT state FROM benchfeed.runs WHERE external_id = %s AND state <> 'superseded'",
                    f"submission/{row['id']}")


def contradicted(benchfeed):
    return {item["external_id"]: item for item in benchfeed.status()["contradicted"]}


def without_user(user):
    return lambda data: data.update(rankings=[entry for entry in data["rankings"] if entry.get("user_id") != user])


@pytest.fixture
def leader(benchfeed, site):
    """A stored run that leads its board and has scrolled out. Its user has a slower one too."""
    site.submit(1, user_id=7, latency_ms=0.3)
    row = site.submit(1, user_id=7, latency_ms=0.03)
    benchfeed("backfill")
    for _ in range(2):
        scroll(site, rows=30)
        benchfeed("backfill")
    site.requests.clear()
    return row


CHANGES = {
    "retracted": lambda site, row: row.update(is_disqualified=True, disqualification_reason="cheated"),
    "superseded": lambda site, row: row.update(latency_ms=0.2, sol_score=0.47),
    "withdrawn": lambda site, row: site.rows[1].remove(row),
}


@EITHER_FILTER
@pytest.mark.parametrize("command", ["backfill", "daemon"])
@pytest.mark.parametrize("change", CHANGES)
def test_a_contradicted_run_is_asked_for_and_the_answer_decides(benchfeed, db, site, leader, working, command, change):
    setattr(site, working, "honoured")
    CHANGES[change](site, leader)
    kind = "run.superseded" if change == "superseded" else "run.retracted"
    if command == "daemon":
        benchfeed.daemon("--sweep", "300ms")
        wait_until(lambda: db.events(kind))
    else:
        assert benchfeed("backfill").cycle[kind[4:]] == 1
    benchfeed("replay")
    run = db.run_of(leader)
    if change == "superseded":
        assert (run["state"], run["score"]) == ("live", 0.47)
    else:
        assert run["state"] == "retracted" and ("cheated" if change == "retracted" else "withdrawn") in run["reason"]
    assert (len(db.events(kind)), db.events("run.held"), contradicted(benchfeed)) == (1, [], {})


def cache_filtered_pages(site, past):
    site.intercept = lambda path, handler: (BY_USER in path or BY_DATE in path) and handler.answer(
        *past.reply(path), {"Age": 600})


@EITHER_FILTER
@pytest.mark.parametrize("copy_has_the_row", [True, False])
def test_an_answer_from_before_the_contradiction_decides_nothing(benchfeed, db, site, leader, working,
                                                                 copy_has_the_row):
    setattr(site, working, "honoured")
    past = site.frozen()
    if not copy_has_the_row:
        past.rows[1].remove(leader)
    cache_filtered_pages(site, past)
    CHANGES["superseded"](site, leader)
    benchfeed("backfill")
    assert state(db, leader) == "live" and f"submission/{leader['id']}" in contradicted(benchfeed)
    mend(site)
    benchfeed("backfill")
    assert (db.run_of(leader)["score"], db.events("run.retracted"), contradicted(benchfeed)) == (0.47, [], {})


def test_a_run_that_the_answer_confirms_stays_live_and_is_not_asked_for_again(benchfeed, db, site, leader):
    site.user_filter = "honoured"
    site.edit_replies(BOARD, without_user(7))
    for _ in range(3):
        benchfeed("backfill")
    assert (state(db, leader), len(site.asked(BY_USER)), contradicted(benchfeed)) == ("live", 1, {})


@pytest.mark.parametrize("mode", ["ignored", "rejected"])
def test_without_a_filter_two_readings_hold_it_until_a_board_agrees(benchfeed, db, site, leader, mode):
    site.date_filter = site.user_filter = mode
    leader["is_disqualified"] = True
    assert benchfeed("backfill").cycle["failed"] == 0
    assert (len(site.asked(BY_DATE)), len(site.asked(BY_USER))) == (1, 1)
    assert state(db, leader) == "live" and not contradicted(benchfeed)[f"submission/{leader['id']}"]["held"]
    assert benchfeed("backfill").cycle["held"] == 1
    run = db.run_of(leader)
    assert (run["state"], run["latency_rank"]) == ("held", None) and "board" in run["reason"]
    assert f"submission/{leader['id']}, held" in benchfeed("status").stdout
    benchfeed("backfill"), benchfeed("replay"), benchfeed("verify")
    assert (state(db, leader), len(db.events("run.held"))) == ("held", 1)
    leader["is_disqualified"] = False
    benchfeed("backfill")
    assert (state(db, leader), contradicted(benchfeed), len(db.events("run.reinstated"))) == ("live", {}, 1)


@pytest.mark.parametrize("figures", [{"latency_ms": 0.02, "sol_score": 0.95}, {"latency_ms": 0.08, "sol_score": 0.7},
                                     {"latency_ms": 0.025}, {"sol_score": 0.95}])
def test_a_run_whose_entry_has_new_figures_is_unranked_and_says_which(benchfeed, db, site, leader, figures):
    original = dict(leader)
    for step in (0, 0.001):
        leader.update({name: round(value + step, 6) for name, value in figures.items()})
        benchfeed("backfill")
        run = db.run_of(leader)
        shown = f"{leader['latency_ms'] * 1000:.1f} µs (score {leader['sol_score']}) for submission {leader['id']}"
        assert (run["state"], run["latency_rank"]) == ("held", None) and shown in run["reason"]
    assert shown in " ".join(benchfeed("show", f"submission/{leader['id']}").stdout.split())
    leader.update(original)
    benchfeed("backfill")
    assert (state(db, leader), len(db.events("run.held"))) == ("live", 1)


def test_a_daemon_reads_the_board_again_without_waiting_for_the_sweep(benchfeed, db, site, leader):
    daemon = benchfeed.daemon()
    with site.lock:
        leader["is_disqualified"] = True
        scroll(site, rows=1)
    wait_until(lambda: state(db, leader) == "held")
    daemon.wait_ticks(5)
    assert len(site.asked(BOARD)) == 2


def test_every_run_of_a_user_who_left_is_held_and_returns_with_them(benchfeed, db, site, leader):
    theirs = [row for row in site.rows[1] if row["user_id"] == 7]
    site.user_filter = "honoured"  # an empty page proves nothing
    for row in theirs:
        row["submission_mode"] = "private"
    benchfeed("backfill"), benchfeed("backfill")
    assert [state(db, row) for row in theirs] == ["held", "held"]
    for row in theirs:
        row["submission_mode"] = "release"
    benchfeed("backfill")
    assert [state(db, row) for row in theirs] == ["live", "live"]


def test_a_better_row_does_not_clear_a_held_run_but_an_answer_does(benchfeed, db, site, leader):
    site.edit_replies(BOARD, without_user(7))
    benchfeed("backfill"), benchfeed("backfill")
    mend(site)
    site.submit(1, user_id=7, latency_ms=0.02)
    benchfeed("backfill")
    assert state(db, leader) == "held"
    site.user_filter = "honoured"
    benchfeed("backfill")
    assert state(db, leader) == "live"


def test_a_held_run_stays_held_while_its_new_figures_wait_for_a_definition(benchfeed, db, site, leader):
    leader.update(latency_ms=1.5, sol_score=0.1)
    benchfeed("backfill"), benchfeed("backfill")
    assert state(db, leader) == "held"
    site.date_filter = "honoured"
    inject(site, status(503), lambda path: path.endswith("/kernels/1"))
    for _ in range(2):
        benchfeed("backfill", "--retries", 0, code=1)
        assert waiting_ids(db) == {f"submission/{leader['id']}"} and state(db, leader) == "held"
    mend(site)
    benchfeed("backfill")
    assert (state(db, leader), db.run_of(leader)["score"]) == ("live", 0.1) and not db.events("run.reinstated")


def test_a_not_modified_board_is_a_second_reading(benchfeed, db, site, leader):
    def with_etag(path, handler):
        unchanged.append(path.endswith(BOARD) and handler.headers.get("If-None-Match") == '"cut"')
        return path.endswith(BOARD) and handler.answer(*((304, b"") if unchanged[-1] else site.reply(path)),
                                                       {"ETag": '"cut"'})
    unchanged, site.intercept, leader["is_disqualified"] = [], with_etag, True
    benchfeed("backfill"), benchfeed("backfill")
    assert (state(db, leader), sum(unchanged)) == ("held", 1)


def test_an_override_outlasts_it(benchfeed, db, site, leader):
    leader["is_disqualified"] = True
    benchfeed("backfill"), benchfeed("backfill")
    benchfeed("reinstate", f"submission/{leader['id']}")
    benchfeed("backfill")
    assert state(db, leader) == "live"
    benchfeed("reinstate", "--clear", f"submission/{leader['id']}")
    assert state(db, leader) == "held"


def test_a_pass_holds_no_run_outside_its_period(benchfeed, db, site, leader):
    leader["is_disqualified"] = True
    for _ in range(2):
        benchfeed("backfill", "--since", site.rows[1][-5]["finished_at"][:19])
    assert state(db, leader) == "live"


def test_an_unreadable_entry_contradicts_nothing_and_shields_no_other(benchfeed, db, site, leader):
    def spoil(data):
        next(entry for entry in data["rankings"] if entry.get("user_id") == 8)["rank"] = "first"
    site.submit(1, user_id=8, latency_ms=0.3)
    benchfeed("backfill")
    site.edit_replies(BOARD, lambda data: any(e.get("user_id") == 8 for e in data["rankings"]) and spoil(data))
    better = site.submit(1, user_id=8, latency_ms=0.04)
    leader["is_disqualified"] = True
    for _ in range(4):
        benchfeed("backfill", code=None)
        scroll(site, rows=30)
    assert (state(db, better), state(db, leader)) == ("live", "held")


def test_a_board_in_doubt_contradicts_nothing(benchfeed, db, site, leader):
    leader["is_disqualified"] = True
    benchfeed("backfill")
    site.edit_replies(BOARD, lambda data: data.update(rankings=[]))
    benchfeed("backfill", code=None)
    assert db.events("run.held") == []


def test_an_imported_board_is_no_second_reading(benchfeed, db, site, leader, tmp_path):
    leader["is_disqualified"] = True
    benchfeed("backfill")
    saved = tmp_path / "board.json"
    saved.write_text(json.dumps({"data": site.data("/api" + BOARD)}))
    benchfeed("import", "--fetched-at", db.value("SELECT benchfeed.instant_text(now())"), saved)
    site.intercept = lambda path, handler: BOARD in path and handler.answer(404, b"{}")
    benchfeed("backfill", code=None)
    assert state(db, leader) == "live"


def test_a_board_read_before_the_run_was_public_contradicts_nothing(benchfeed, db, site):
    site.submit(1, user_id=7, latency_ms=0.3)
    benchfeed("backfill"), benchfeed("backfill")
    site.intercept = lambda path, handler: BOARD in path and handler.answer(404, b"{}")
    row = site.submit(1, user_id=7, latency_ms=0.03)
    for _ in range(4):
        benchfeed("backfill", code=None)
        scroll(site, rows=30)
    assert (state(db, row), contradicted(benchfeed)) == ("live", {})


def test_runs_on_a_suite_that_the_board_no_longer_ranks_are_not_held(benchfeed, db, site, leader):
    site.kernels[1]["workloads"].pop()
    scroll(site, rows=1)
    newest = scroll(site, rows=49)
    site.rows[1][:] = newest + scroll(site, rows=1)
    for _ in range(4):
        benchfeed("backfill", code=None)
    assert state(db, leader) == "live" and db.events("run.held") == []


@EITHER_FILTER
def test_a_row_that_scrolled_out_in_flight_is_asked_for_until_it_completes(benchfeed, db, site, working):
    site.submit(1, user_id=7, latency_ms=0.03)
    row = site.submit(1, user_id=7, status="PENDING_RESULT", latency_ms=0.3)
    daemon = benchfeed.daemon("--sweep", "300ms")
    for _ in range(2):
        last = scroll(site, rows=30)[-1]
        wait_until(lambda: db.run_of(last))
    setattr(site, working, "honoured")
    daemon.wait_ticks(10)
    row["status"] = "COMPLETED"
    wait_until(lambda: db.run_of(row))


@pytest.fixture
def old_entries(site):
    """Board entries whose rows scrolled out before the first reading."""
    rows = [site.submit(kernel, user_id=user) for kernel in (1, 2) for user in (7, 8, 9)]
    scroll(site, 1), scroll(site, 2)
    return rows


def test_the_user_filter_brings_the_runs_of_board_entries_and_proves_no_coverage(benchfeed, db, site, old_entries):
    site.user_filter = "honoured"
    benchfeed("backfill")
    assert all(db.run_of(row) for row in old_entries)
    assert len(site.asked(BY_USER)) == len(set(site.asked(BY_USER)))
    assert db.column("SELECT before_id FROM benchfeed.gaps ORDER BY 1") == [site.rows[k][-50]["id"] for k in (1, 2)]
    site.requests.clear()
    benchfeed("backfill")
    assert site.asked(BY_USER) == []


def test_an_answer_from_before_the_entry_is_not_the_last(benchfeed, db, site):
    site.user_filter = "honoured"
    site.submit(1, user_id=7, latency_ms=0.3)
    cache_filtered_pages(site, site.frozen())
    best = site.submit(1, user_id=7, latency_ms=0.03)
    scroll(site)
    benchfeed("backfill")
    assert site.asked(f"{BY_USER}7") and not db.run_of(best)
    mend(site)
    benchfeed("backfill")
    assert db.run_of(best)


def test_it_is_not_needed_where_the_date_filter_works(benchfeed, db, site, old_entries):
    site.user_filter = site.date_filter = "honoured"
    benchfeed("backfill")
    assert all(db.run_of(row) for row in old_entries) and site.asked(BY_USER) == []


@pytest.mark.parametrize("mode", ["ignored", "rejected"])
def test_it_is_probed_once_per_pass_and_never_in_a_quiet_tick(benchfeed, db, site, old_entries, mode):
    site.user_filter = mode
    for passes in (1, 2):
        assert benchfeed("backfill").cycle["failed"] == 0
        assert len(site.asked(BY_USER)) == passes
    assert [tick["requests"] for tick in benchfeed.daemon().wait_ticks(3)] == [1, 1, 1]
    site.user_filter = "honoured"
    benchfeed("backfill")
    assert all(db.run_of(row) for row in old_entries)


def test_an_entry_out_of_the_filters_reach_is_asked_for_once(benchfeed, db, site):
    site.user_filter = "honoured"
    best = site.submit(1, user_id=7, latency_ms=0.03)
    site.fill(1, 55, user_id=7)
    benchfeed("backfill"), benchfeed("backfill")
    benchfeed.daemon("--sweep", "100ms").wait_ticks(5)
    assert len([path for path in site.asked(BY_USER) if path.endswith("=7")]) == 1 and not db.run_of(best)


def test_the_daemon_works_through_many_entries_over_several_ticks(benchfeed, db, site):
    site.user_filter = "honoured"
    rows = [site.submit(1, user_id=1000 + n) for n in range(120)]
    daemon = benchfeed.daemon()
    wait_until(lambda: db.count("runs") == len(site.all_rows()))
    assert daemon.logs("cycle.done")[0]["new"] < len(rows)
    assert [tick["requests"] for tick in daemon.wait_ticks(3)][1:] == [1, 1]


def test_the_daemon_asks_within_its_budget(benchfeed, site, old_entries):
    site.user_filter = "honoured"
    benchfeed.daemon("--budget", "6").wait_ticks(3)
    assert len(site.asked(BY_USER)) == benchfeed.status()["budget"]["used"] == 3


def test_a_backfill_reads_older_pages_again_back_to_since(benchfeed, db, site):
    site.date_filter = "honoured"
    rows = scroll(site, rows=220)
    benchfeed("backfill")
    early, late = (min(part, key=lambda row: row["sol_score"]) for part in (rows[:20], rows[130:160]))
    early["is_disqualified"] = late["is_disqualified"] = True
    site.requests.clear()
    benchfeed("backfill", "--since", rows[125]["finished_at"][:19])
    assert (state(db, early), state(db, late), len(site.asked(BY_DATE))) == ("live", "retracted", 1)
    benchfeed("backfill")
    assert state(db, early) == "retracted"
    early["is_disqualified"] = False
    benchfeed("backfill")  # the newest page is the same as last time
    assert state(db, early) == "live"
