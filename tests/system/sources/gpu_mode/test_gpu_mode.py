"""GPU MODE, against a made-up site. What holds for every source is in test_adapters.py."""
import json

import pytest
from support.faults import mend, retracted
from support.gpu_mode_site import ADA, BO, CY, ENDED, RUNNING, GpuModeSite
from support.program import wait_until

INDEX, BOARD = "/api/leaderboard-summaries", "/api/leaderboard/1"


def standings(db, gpu="H100", column="participant_id"):
    return [(row["rank"], row[column]) for row in db.rows(
        "SELECT * FROM standings WHERE board = 'prefix_sum' AND gpu = %s AND valid_to IS NULL ORDER BY rank", gpu)]


def extra_requests(site, daemon, change):
    """What a change costs beyond the index and the running board."""
    daemon.wait_ticks(1)
    site.requests.clear()
    change()
    daemon.wait_ticks(3)
    return [path for path in site.requests if path not in (INDEX, BOARD)]


def crowd(site, names):
    for number, name in enumerate(names):
        site.users[str(10**18 + number)] = name
        site.submit(1, str(10**18 + number), H100=0.01 + number / 1000)


def test_the_score_is_a_time_and_lower_wins(benchfeed, db, site):
    benchfeed("backfill")
    site.submit(1, CY, H100=1.25e-08)
    benchfeed("backfill", "--strict")
    assert standings(db) == [(1, CY), (2, BO), (3, ADA)]
    assert db.rows("SELECT score, latency_ns, latency_rank FROM runs WHERE external_id = 'submission/107/H100'") == [
        {"score": 1.25e-08, "latency_ns": 13, "latency_rank": 1}]
    assert db.column("SELECT DISTINCT lower_wins FROM boards") == [True]
    assert [event["detail"]["participant_id"] for event in db.events("leader.changed")] == [CY]
    assert len(db.events("rank.changed")) == 1


def test_entries_get_their_users_though_names_repeat_or_are_null(benchfeed, db, site):
    site.users.update({BO: "Ada", CY: None})
    benchfeed("backfill", "--strict")
    assert standings(db) == [(1, BO), (2, ADA), (3, CY)]
    assert standings(db, column="participant") == [(1, "Ada"), (2, "Ada"), (3, CY)]
    assert db.count("standings") == 6 and db.count("runs") == 7


def test_a_renamed_user_stays_one_participant(benchfeed, db, site):
    daemon = benchfeed.daemon()
    assert extra_requests(site, daemon, lambda: site.users.update({ADA: "Lovelace"})) == []
    site.submit(1, ADA, H100=0.001)
    wait_until(lambda: standings(db)[0] == (1, ADA), "the new leader")
    daemon.stop()
    benchfeed("backfill", "--strict")
    assert db.column("SELECT DISTINCT participant FROM runs WHERE participant_id = %s", ADA) == ["Lovelace"]
    assert len(db.events("participant.renamed")) == len(db.events("rank.changed")) == 1


@pytest.mark.parametrize("names", [[f"user {number}" for number in range(250)],
                                   [f"{'aZé%_& 文'[number % 8]}\\{number:03}" for number in range(250)]],
                         ids=["alike", "odd"])
def test_a_board_with_250_users_is_complete(benchfeed, db, site, names):
    crowd(site, names)
    benchfeed("backfill", "--strict")
    assert db.count("runs") == 257
    assert {user for _, user in standings(db)} == set(site.users)
    assert len(site.requests) < 125


def test_a_user_who_cannot_be_found_has_a_standing_and_costs_no_requests(benchfeed, db, site):
    crowd(site, [f"user {number}" for number in range(100)] + [None])
    site.users["42"] = None
    site.submit(1, "42", H100=0.001)
    site.submit(1, "42", H100=0.5)
    daemon = benchfeed.daemon()
    assert (standings(db)[0], standings(db)[-1]) == ((1, "42"), (105, None))
    assert db.count("runs") == len(site.runs) - 1
    assert extra_requests(site, daemon, lambda: None) == []
    status = benchfeed("status", "--strict", "--max-age", "1h", code=1).stdout
    assert "leaderboard are not stored for 1 benchmark" in status and "nothing is known" not in status


@pytest.mark.parametrize("user, lagging_replies", [(CY, 2), ("55", 1), ("55", 2)])
def test_trends_that_lag_behind_the_board_leave_no_entry_to_the_sweep(benchfeed, db, site, user, lagging_replies):
    daemon = benchfeed.daemon()
    daemon.wait_ticks(1)
    old = [site.reply(f"{BOARD}/user_trend?user_id={user}")] * lagging_replies
    site.intercept = lambda path, handler: "user_trend" in path and old and handler.answer(*old.pop())
    site.submit(1, user, H100=0.001)
    wait_until(lambda: not old)
    daemon.wait_ticks(3)
    if (user, lagging_replies) == ("55", 2):
        assert standings(db)[0] == (1, None) and extra_requests(site, daemon, lambda: None) == []
        site.submit(1, user, H100=0.5)
    wait_until(lambda: standings(db)[0] == (1, user) and db.count("runs") == len(site.runs))


def test_one_submission_has_a_run_and_a_standing_on_each_gpu(benchfeed, db, site):
    benchfeed("backfill", "--strict")
    runs = db.rows("SELECT gpu, comparison_key FROM runs WHERE external_id LIKE 'submission/101/%' ORDER BY gpu")
    assert [run["gpu"] for run in runs] == ["H100", "MI300"] and runs[0]["comparison_key"] != runs[1]["comparison_key"]
    assert (standings(db, "MI300"), standings(db, "T4")) == ([(1, ADA)], [])


def test_a_gpu_that_loses_its_last_entry_has_an_empty_board(benchfeed, db, site):
    daemon = benchfeed.daemon()
    site.delete(gpu_type="MI300")
    wait_until(lambda: not standings(db, "MI300") and retracted(db), "the empty board and the withdrawal")
    daemon.stop()
    assert retracted(db) == ["submission/101/MI300"] and len(standings(db)) == 3


def test_an_unreadable_entry_bears_on_its_own_gpu_alone(benchfeed, db, site):
    site.submit(1, BO, MI300=0.007)
    benchfeed("backfill")
    site.delete(user_id=BO, gpu_type="MI300")
    body = json.loads(site.reply(BOARD)[1])
    body["data"]["rankings"]["H100"][0]["score"] = None
    site.intercept = lambda path, handler: path == BOARD and handler.answer(200, json.dumps(body).encode())
    benchfeed("backfill")
    assert (standings(db), standings(db, "MI300")) == ([(1, BO), (2, ADA), (3, CY)], [(1, ADA)])
    assert db.column("SELECT item FROM rejects") == ["leaderboard/1 entry 103/H100"]


def test_of_a_best_score_that_occurs_twice_the_first_counts(benchfeed, db, site):
    site.submit(1, BO, H100=0.002)
    daemon = benchfeed.daemon()
    assert standings(db, column="submission_id") == [(1, 103), (3, 102), (4, 104)]
    assert db.count("runs") == 8
    assert extra_requests(site, daemon, lambda: None) == []


@pytest.mark.parametrize("deleted, gone, ranks", [
    ({"submission_id": 102}, ["102/H100"], [BO, ADA, CY]),
    ({"submission_id": 101, "gpu_type": "H100"}, ["101/H100"], [BO, ADA, CY]),
    ({"user_id": BO, "board": 1}, ["103/H100"], [ADA, CY])], ids=["best", "not on the board", "all"])
def test_a_deleted_submission_is_withdrawn_until_it_returns(benchfeed, db, site, deleted, gone, ranks):
    benchfeed.daemon()
    runs = site.runs
    site.delete(**deleted)
    assert wait_until(lambda: retracted(db), "the withdrawal") == [f"submission/{run}" for run in gone]
    assert [user for _, user in standings(db)] == ranks
    site.runs = runs
    wait_until(lambda: not retracted(db), "its return")
    assert len(db.events("run.retracted")) == len(db.events("run.reinstated")) == 1
    benchfeed("replay")
    assert not retracted(db)


def test_a_trend_that_lacks_what_the_board_shows_withdraws_nothing(benchfeed, db, site):
    benchfeed("backfill")
    empty = b'{"code": 0, "data": {"time_series": {}}}'
    site.intercept = lambda path, handler: "user_trend" in path and handler.answer(200, empty)
    site.failed_tries[1, BO, "H100"] += 1
    benchfeed("backfill")
    assert site.asked("user_trend") and retracted(db) == []


def test_many_users_who_vanish_at_once_need_a_second_reading(benchfeed, db, site):
    crowd(site, "defghijk")
    benchfeed("backfill")
    del site.runs[7:]
    assert benchfeed("backfill", code=1).logs("schema.drift") and retracted(db) == []
    benchfeed("backfill")
    assert len(retracted(db)) == 8 and len(standings(db)) == 3


def test_only_the_sweep_finds_what_leaves_entry_and_count_as_they_were(benchfeed, db, site):
    def hide_a_deletion():
        site.delete(submission_id=101, gpu_type="H100")
        site.failed_tries[1, ADA, "H100"] += 1

    benchfeed("backfill")
    hide_a_deletion()
    site.submit(2, CY, MI300=0.00001)
    daemon = benchfeed.daemon()
    daemon.wait_ticks(3)
    assert retracted(db) == [] and db.count("runs") == 7
    daemon.stop()
    benchfeed.daemon("--sweep", "500ms")
    wait_until(lambda: retracted(db) == ["submission/101/H100"] and db.count("runs") == 8, "the sweep")


def test_a_quiet_tick_reads_the_index_and_running_boards_and_writes_no_row(benchfeed, db, site):
    def versions():
        return {table: db.column(f"SELECT xmin::text FROM {table} ORDER BY 1") for table in
                ("manifest", "benchmark", "run", "result", "standing", "event", "reply", "reply_cache", "adapter_note")}

    daemon = benchfeed.daemon("--budget", "0")
    daemon.wait_ticks(1)
    read_at = "SELECT last_read_at FROM boards WHERE board = 'prefix_sum'"
    before, before_at = versions(), db.column(read_at)
    assert [tick["requests"] for tick in daemon.wait_ticks(3)] == [2, 2, 2]
    assert versions() == before and set(site.requests[-4:]) == {INDEX, BOARD}
    assert len(before_at) == 2 and min(db.column(read_at)) > max(before_at)


@pytest.mark.parametrize("user, name, score, cost", [
    (ADA, "Ada", 0.001, 1), (ADA, "Ada", 0.9, 1), ("55", "user 9", 0.001, 2), (ADA, "Lovelace", 0.001, 1)],
    ids=["best", "worse", "newcomer", "renamed"])
def test_a_new_submission_costs_few_requests(benchfeed, db, site, user, name, score, cost):
    def submit():
        site.users[user] = name
        site.submit(1, user, H100=score)

    crowd(site, [f"user {number}" for number in range(150)])
    assert len(extra_requests(site, benchfeed.daemon(), submit)) == cost
    assert db.count("runs") == len(site.runs) and None not in dict(standings(db)).values()


def test_a_newcomer_is_found_when_another_leaves_at_the_same_time(benchfeed, db, site):
    benchfeed("backfill")
    site.delete(user_id=CY)
    site.submit(1, "55", H100=0.001)
    benchfeed("backfill", "--strict")
    assert standings(db) == [(1, "55"), (2, BO), (3, ADA)] and retracted(db) == ["submission/104/H100"]


def test_a_board_is_read_until_its_deadline(benchfeed, site):
    daemon = benchfeed.daemon()
    site.boards[1]["deadline"], site.boards[2]["deadline"] = ENDED, RUNNING
    daemon.wait_ticks(2)
    site.requests.clear()
    daemon.wait_ticks(3)
    assert set(site.requests) == {INDEX, "/api/leaderboard/2"}


@pytest.mark.parametrize("setting, minutes", [("", 5), ("interval = 2m\n", 2)])
def test_the_default_interval_is_five_minutes(benchfeed, db, tmp_path, setting, minutes):
    (tmp_path / "conf").write_text(setting)
    benchfeed.start("daemon", "--config", tmp_path / "conf").wait_for_log("cycle.done")
    assert db.value("SELECT poll_interval FROM source").total_seconds() == minutes * 60


def test_a_closed_board_is_not_read(benchfeed, db, site):
    site.boards[2]["visibility"] = "closed"
    benchfeed("backfill", "--strict")
    assert db.count("runs") == 5 and site.asked("/leaderboard/2") == []


def test_a_page_in_place_of_a_reply_fails(benchfeed, site):
    done = benchfeed("backfill", "--base-url", f"{site.url}/wrong", "--retries", "0", code=1)
    assert "leaderboard-summaries" in done.logs("fetch.failed")[0]["url"]


def test_the_reference_is_in_no_table_but_that_of_raw_replies(benchfeed, db):
    benchfeed("backfill")
    tables = db.column("SELECT tablename FROM pg_tables WHERE schemaname = 'benchfeed' AND tablename <> 'reply'")
    stored = " ".join(row for table in tables for row in db.column(f"SELECT t::text FROM {table} t"))
    assert "A made-up problem" in stored and "made_up_reference" not in stored


def test_a_board_without_cases_has_standings_and_no_runs(benchfeed, db, site):
    site.boards[1]["benchmarks"] = []
    benchfeed("backfill", "--strict")
    assert standings(db) == [(1, BO), (2, ADA), (3, CY)] and db.count("runs") == 2


def test_standings_are_stored_while_trends_fail_and_get_their_users_later(benchfeed, db, site):
    crowd(site, "defghijk")
    site.intercept = lambda path, handler: "/1/user_trend" in path and handler.answer(500, b"")
    benchfeed("backfill", "--retries", "0", code=1)
    assert standings(db, column="participant")[:3] == [(1, "Bo"), (2, "Ada"), (3, "Cy")]
    mend(site)
    benchfeed("backfill", "--strict")
    assert {user for _, user in standings(db)} == set(site.users) and db.count("runs") == len(site.runs)
    assert db.events("rank.changed") == db.events("leader.changed") == []


def test_replay_changes_no_standing_and_makes_no_trend_due(benchfeed, db, site):
    for score in 0.0015, 0.001:
        site.submit(1, str(score)[2:], H100=score)
        benchfeed("backfill")
    before = db.rows("SELECT * FROM standings ORDER BY board, gpu, valid_from, rank"), db.events()
    benchfeed("replay")
    assert (db.rows("SELECT * FROM standings ORDER BY board, gpu, valid_from, rank"), db.events()) == before
    site.requests.clear()
    benchfeed.daemon().wait_ticks(1)
    assert set(site.requests) == {INDEX, BOARD}


def test_a_saved_board_is_matched_by_its_name(benchfeed, db, site, tmp_path):
    saved = tmp_path / "board.json"
    saved.write_bytes(site.reply(BOARD)[1])
    assert "no board named 'prefix_sum'" in benchfeed("import", saved, code=1).logs("import.failed")[0]["error"]
    site.submit(1, ADA, H100=0.001)
    benchfeed("backfill")
    benchfeed("import", saved, "--fetched-at", "2026-01-01", "--strict", env={"BENCHFEED_SOURCE": None})
    assert db.column("SELECT participant_id FROM standings WHERE board = 'prefix_sum' AND gpu = 'H100' AND rank = 1"
                     " ORDER BY valid_from") == [BO, ADA]
    assert db.count("boards") == 3


def test_a_saved_board_gets_its_users_from_trends_saved_with_it(benchfeed, db, site, tmp_path):
    for number, path in enumerate([BOARD, f"{BOARD}/user_trend?user_id={ADA},{BO}", INDEX]):
        (tmp_path / f"{number}.json").write_bytes(site.reply(path)[1])
    benchfeed("import", tmp_path, "--fetched-at", "2026-01-01", "--strict")
    assert standings(db) == [(1, BO), (2, ADA), (3, None)] and db.count("runs") == 4
    benchfeed("backfill", "--strict")
    assert standings(db) == [(1, BO), (2, ADA), (3, CY)] and db.events("rank.changed") == []


@pytest.mark.parametrize("again", ["replay", "import"])
def test_a_saved_board_gets_its_users_from_trends_that_come_later(benchfeed, db, other_db, site, tmp_path, again):
    def import_boards(**options):
        for day in 3, 1, 2, 4:
            benchfeed("import", tmp_path / f"{day}.json", "--fetched-at", f"2026-01-0{day}", **options)

    (tmp_path / "index.json").write_bytes(site.reply(INDEX)[1])
    for day in 1, 2, 3, 4:
        (tmp_path / f"{day}.json").write_bytes(site.reply(BOARD)[1])
        if day == 2:
            site.submit(1, CY, H100=0.001)
    other = {"BENCHFEED_DATABASE": other_db.url}
    benchfeed("backfill", env=other)
    import_boards(env=other)
    benchfeed("import", tmp_path / "index.json", "--fetched-at", "2026-01-01")
    import_boards()
    assert standings(db) == [(1, None), (2, None), (3, None)]
    benchfeed("backfill")
    events = db.events()
    import_boards() if again == "import" else benchfeed("replay")
    history = "SELECT gpu, rank, participant_id, participant, valid_from, valid_to FROM standings " \
              "WHERE board = 'prefix_sum' ORDER BY gpu, valid_from, rank"
    assert db.rows(history) == other_db.rows(history) and len(db.rows(history)) == 7 and db.events() == events
    benchfeed("verify")


@pytest.mark.parametrize("polled_first", [False, True])
def test_saved_runs_of_users_who_were_deleted_before_the_first_poll_are_withdrawn(
        benchfeed, db, site, tmp_path, polled_first):
    for name, path in {"index": INDEX, "board": BOARD, BO: f"{BOARD}/user_trend?user_id={BO}",
                       CY: f"{BOARD}/user_trend?user_id={CY}"}.items():
        (tmp_path / f"{name}.json").write_bytes(site.reply(path)[1])
    site.delete(user_id=BO, board=1)
    site.delete(user_id=CY, board=1)
    if polled_first:
        benchfeed("backfill")
    benchfeed("import", tmp_path / "index.json", tmp_path / "board.json", "--fetched-at", "2026-01-01")
    for user, day in (BO, "2026-01-03"), (CY, "2026-01-02"):
        benchfeed("import", tmp_path / f"{user}.json", "--fetched-at", day)
    assert retracted(db) == []
    benchfeed("backfill", "--strict")
    assert retracted(db) == ["submission/103/H100", "submission/104/H100"]


def test_a_saved_board_may_be_older_than_the_first_index_that_has_it(benchfeed, db, site, tmp_path):
    (tmp_path / "index.json").write_bytes(site.reply(INDEX)[1])
    benchfeed("import", tmp_path / "index.json", "--fetched-at", "2026-01-01")
    site.add_board(3, "late")
    site.submit(3, ADA, T4=0.5)
    (tmp_path / "board.json").write_bytes(site.reply("/api/leaderboard/3")[1])
    benchfeed("backfill")
    benchfeed("import", tmp_path / "board.json", "--fetched-at", "2026-02-01", "--strict")
    assert db.value("SELECT valid_from FROM standings WHERE board = 'late'").month == 2


def test_a_saved_board_of_a_private_competition_is_refused(benchfeed, db, site, tmp_path):
    site.boards[1]["visibility"] = "closed"
    for number, path in enumerate([INDEX, BOARD]):
        (tmp_path / f"{number}.json").write_bytes(site.reply(path)[1])
    assert "private" in benchfeed("import", tmp_path, code=1).logs("import.failed")[0]["error"]
    assert db.count("standings") == 0


def test_a_snapshot_carries_everything_and_a_poll_goes_on_from_it(benchfeed, db, other_db, site, tmp_path):
    def everything(archive):
        return (archive.snapshot(), archive.rows("SELECT * FROM boards ORDER BY board, gpu"), archive.rows(
            "SELECT board, gpu, rank, participant_id, score, valid_from, valid_to FROM standings ORDER BY 1, 2, 3, 6"))

    benchfeed("backfill")
    site.delete(submission_id=102)
    benchfeed("backfill")
    benchfeed("snapshot", tmp_path / "archive")
    benchfeed("import", tmp_path / "archive", "--database", other_db.url)
    assert everything(other_db) == everything(db) and retracted(db) == ["submission/102/H100"]
    site.delete(submission_id=101, gpu_type="H100")
    assert benchfeed("backfill", "--strict", "--database", other_db.url).cycle["new"] == 0
    assert retracted(other_db) == ["submission/101/H100", "submission/102/H100"]
    benchfeed("verify", "--database", other_db.url)


def test_a_check_reads_every_kind_of_reply(benchfeed, site):
    findings = " ".join(finding["text"] for finding in benchfeed("check", "--json").json["findings"])
    assert "5 runs" in findings and "4 board entries" in findings and len(site.requests) <= 12


def test_an_old_copy_from_a_cache_withdraws_nothing_newer(benchfeed, db, site):
    benchfeed("backfill")
    old = {path: site.reply(path)[1] for path in site.requests}
    site.submit(1, ADA, H100=0.001)
    benchfeed("backfill")
    site.intercept = lambda path, handler: path in old and handler.answer(200, old[path], {"Age": 3600})
    benchfeed("backfill")
    assert retracted(db) == [] and standings(db) == [(1, ADA), (2, BO), (3, CY)]


@pytest.mark.parametrize("score", [0.001, 0.5])
def test_a_trend_from_a_cache_is_asked_for_until_it_is_fresh(benchfeed, db, site, score):
    daemon = benchfeed.daemon()
    daemon.wait_ticks(1)
    old = GpuModeSite()
    site.intercept = lambda path, handler: "user_trend" in path and handler.answer(*old.reply(path), {"Age": 600})
    site.submit(1, CY, H100=score)
    daemon.wait_ticks(4)
    (unanswered,) = benchfeed.status()["unanswered"]
    assert unanswered["benchmark"] == "prefix_sum"
    assert "The source has newer results, but since 20" in benchfeed("board", "prefix").stdout
    assert "newer results are awaited" in benchfeed("boards").stdout
    mend(site)
    wait_until(lambda: db.count("runs") == len(site.runs) and CY in dict(standings(db)).values())
    wait_until(lambda: not benchfeed.status()["unanswered"])
    assert retracted(db) == [] and extra_requests(site, daemon, lambda: None) == []
