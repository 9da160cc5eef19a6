"""What one reading of a board proves, standings in any order, and the boards of past stacks."""
import copy
import json
import random

import pytest
from support.faults import mend
from support.loopback import encode
from support.program import Benchfeed, wait_until

BOARD = "001_rms_norm"
PATH = "/leaderboard/kernel/1/B200"


@pytest.fixture
def entrants(benchfeed, site):
    """Users 1 to 12, in that order on kernel 1."""
    site.rows[1].clear()
    rows = [site.submit(1, user_id=user, sol_score=round(0.95 - user / 50, 2)) for user in range(1, 13)]
    benchfeed("backfill")
    return rows


def ranks(db, stack="v1.1", board=BOARD):
    return [(row["rank"], int(row["participant_id"])) for row in db.rows(
        "SELECT rank, participant_id FROM standings WHERE board = %s AND stack = %s AND valid_to IS NULL "
        "AND NOT is_reference ORDER BY rank", board, stack)]


def ranked(*users):
    return list(enumerate(users, 1))


def told(benchfeed, kinds="rank.changed,leader.changed"):
    return [event["text"] for event in benchfeed("events", "--json", "--kind", kinds).json
            if event["subject"] == BOARD]


def doubts(benchfeed):
    return [(doubt["benchmark"], doubt["entrants_shown"], doubt["entrants_kept"])
            for doubt in benchfeed.status()["doubted_boards"]]


def keep_top(count):
    def cut(data):
        data["rankings"] = [entry for entry in data["rankings"] if entry["rank"] and entry["rank"] <= count]
    return cut


@pytest.mark.parametrize("left", [0, 5])
def test_one_cut_reading_changes_nothing_and_shows_in_status(benchfeed, db, site, entrants, left):
    before = db.rows("SELECT * FROM standing ORDER BY id")
    site.edit_replies(PATH, keep_top(left))
    assert len(benchfeed("backfill").logs("board.doubted")) == 1
    assert doubts(benchfeed) == [(BOARD, left, 12)]
    status = benchfeed("status").stdout
    assert f"showed {left} of 12" in status and "nothing is known" not in status
    mend(site)
    benchfeed("backfill")
    assert db.rows("SELECT * FROM standing ORDER BY id") == before
    assert doubts(benchfeed) == told(benchfeed) == []


@pytest.mark.parametrize("left, readings", [(0, 2), (5, 2), (6, 1)])
def test_a_cut_board_is_believed_when_the_same_reply_comes_again(benchfeed, db, site, entrants, left, readings):
    site.edit_replies(PATH, keep_top(left))
    for _ in range(readings):
        assert len(ranks(db)) == 12
        benchfeed("backfill")
    assert len(ranks(db)) == left and len(told(benchfeed)) == 12 - left and doubts(benchfeed) == []


def test_a_server_with_validators_gives_the_second_reading_too(benchfeed, db, site, entrants):
    def intercept(path, handler):
        if not path.endswith(PATH):
            return False
        if handler.headers.get("If-None-Match") == '"empty"':
            return handler.answer(304, b"")
        return handler.answer(200, encode({"data": {**site.data(path), "rankings": []}}), {"ETag": '"empty"'})
    site.intercept = intercept
    for _ in range(3):
        benchfeed("backfill")
    assert ranks(db) == []
    assert db.value("SELECT count(*) FROM board_reading r JOIN board b ON b.id = r.board_id "
                    "WHERE b.name = %s", BOARD) == 4


def test_a_newcomer_on_a_cut_board_is_believed_at_once(benchfeed, db, site, entrants):
    site.submit(1, user_id=40, sol_score=0.92)
    site.edit_replies(PATH, keep_top(3))
    benchfeed("backfill")
    assert ranks(db) == ranked(1, 40, *range(2, 13))
    rows = db.count("standings")
    mend(site)
    benchfeed("backfill")
    assert db.count("standings") == rows
    assert [text.split(" at rank")[0] for text in told(benchfeed)] == [f"Entrant 40 entered {BOARD} (B200, v1.1)"]


def test_a_daemon_takes_the_second_reading_unprompted(benchfeed, db, site, entrants):
    site.edit_replies(PATH, keep_top(0))
    benchfeed("backfill")
    daemon = benchfeed.daemon()
    wait_until(lambda: ranks(db) == [])
    asked = len(site.asked(PATH))
    daemon.wait_ticks(3)
    assert len(site.asked(PATH)) == asked


@pytest.mark.parametrize("damage", [{"sol_score": "high"}, {"rank": "first"}, {"username": None},
                                    {"user_id": None, "rank": None}])
@pytest.mark.parametrize("user", [2, 7])
def test_an_unreadable_entry_keeps_only_its_own_entrant(benchfeed, db, site, entrants, damage, user):
    entrants[0]["is_disqualified"] = True
    site.edit_replies(PATH, lambda data: data["rankings"][user - 1].update(damage))
    assert benchfeed("backfill").cycle["rejected"] == 1
    assert ranks(db) == ranked(*range(2, 13))
    rows, events = db.count("standings"), told(benchfeed)
    mend(site)
    benchfeed("backfill")
    assert (db.count("standings"), told(benchfeed)) == (rows, events)


@pytest.mark.parametrize("user, first_rank", [(7, 1), (2, 2)])
def test_an_entry_without_a_name_keeps_the_one_entrant_that_fits(benchfeed, db, site, entrants, user, first_rank):
    entrants[0]["is_disqualified"] = True
    site.edit_replies(PATH, lambda data: data["rankings"].__setitem__(user - 1, "garbage"))
    benchfeed("backfill")
    assert ranks(db) == ranked(*range(2, 13))[first_rank - 1:]
    assert not [text for text in told(benchfeed) if text.startswith(f"Entrant {user} left")]


def test_an_overtake_under_a_newcomer(benchfeed, site, entrants):
    site.submit(1, user_id=3, sol_score=0.92)
    site.submit(1, user_id=40, sol_score=0.99)
    benchfeed("backfill")
    assert told(benchfeed, "rank.changed")[1:] == [
        f"Entrant 3 stayed at rank 3 on {BOARD} (B200, v1.1) with a score of 0.9200, 0.0100 ahead of Entrant 2; "
        "passed Entrant 2."]


def test_a_removed_leader_is_said_to_have_left(benchfeed, site, entrants):
    entrants[0]["is_disqualified"] = True
    benchfeed("backfill")
    assert told(benchfeed, "leader.changed") == [
        f"Entrant 2 took the lead on {BOARD} (B200, v1.1) with a score of 0.9100, 0.0200 ahead of Entrant 3; "
        "Entrant 1 left the board."]


def test_a_new_default_stack_is_told_once(benchfeed, site, entrants):
    assert told(benchfeed, "stack.changed") == []
    site.stack = "v1.2"
    benchfeed("backfill")
    benchfeed("backfill")
    assert told(benchfeed, "stack.changed") == [f"The default stack of {BOARD} (B200) changed from v1.1 to v1.2."]
    assert told(benchfeed) == []


# ---- Any order ----

def import_board(benchfeed, folder, data, day):
    path = folder / "board.json"
    path.write_text(json.dumps({"data": data}))
    benchfeed("import", path, "--fetched-at", f"2026-09-{day:02}T00:00:00Z")


def history(db):
    return (db.rows("SELECT * FROM standings ORDER BY valid_from, rank, participant"),
            db.rows("SELECT first_read_at, last_read_at, doubted FROM board_span ORDER BY 1"),
            db.rows("SELECT read_at FROM board_reading ORDER BY 1"))


def test_a_board_between_equal_ones_holds_until_the_next_reading(benchfeed, db, site, tmp_path):
    a = site.kernel_board(1, "v1.1")
    site.submit(1, user_id=40, sol_score=0.99)
    for data, day in [(a, 1), (a, 3), (a, 30), (site.kernel_board(1, "v1.1"), 2)]:
        import_board(benchfeed, tmp_path, data, day)
    (row,) = db.rows("SELECT valid_from, valid_to FROM standings WHERE participant_id = '40'")
    assert (row["valid_from"].day, row["valid_to"].day) == (2, 3)


def test_a_reading_that_the_cache_recognised_ends_an_imported_board(benchfeed, db, site, tmp_path):
    for _ in range(3):
        benchfeed("backfill")
    times = db.column("SELECT read_at FROM board_reading r JOIN board b ON b.id = r.board_id WHERE name = %s "
                      "ORDER BY 1", BOARD)
    site.submit(1, user_id=40, sol_score=0.99)
    (tmp_path / "board.json").write_text(json.dumps({"data": site.kernel_board(1, "v1.1")}))
    benchfeed("import", tmp_path / "board.json", "--fetched-at", (times[0] + (times[1] - times[0]) / 2).isoformat())
    assert db.column("SELECT valid_to FROM standings WHERE participant_id = '40'") == [times[1]]


@pytest.mark.parametrize("seed", range(3))
def test_any_order_and_repetition_gives_the_same_rows(benchfeed, db, other_db, site, tmp_path, seed):
    pick, boards = random.Random(seed), []
    for user in range(12):
        site.submit(1, user_id=user)
    for _ in range(2):
        site.submit(1, user_id=pick.randrange(12), sol_score=pick.uniform(0.8, 0.9))
        whole, cut, empty, damaged = (copy.deepcopy(site.kernel_board(1, "v1.1")) for _ in range(4))
        keep_top(3)(cut)
        keep_top(0)(empty)
        damaged["rankings"][1]["sol_score"] = "high"
        boards += [whole, whole, cut, empty, damaged]
    readings = sorted(((pick.choice(boards), pick.randint(1, 20)) for _ in range(14)), key=lambda each: each[1])
    for reading in readings:
        import_board(benchfeed, tmp_path, *reading)
    for reading in pick.sample(readings + readings[::4], len(readings) + 4):
        import_board(Benchfeed(other_db.url, site.url), tmp_path, *reading)
    assert history(db) == history(other_db)
    benchfeed("replay")
    assert history(db) == history(other_db)


# ---- Past stacks ----

def hide_past_rows(site, stack):
    for row in site.all_rows():
        row["evaluation_stack_version"] = site.stack
    site.submit(1, user_id=9, evaluation_stack_version=stack)
    site.fill(1, 50)


@pytest.mark.parametrize("current, past", [("v1.1", "v1.0"), ("v1.3", "v1.1"), ("v2.0", "v1.1"), ("v3", "v1")])
def test_a_past_stack_that_no_row_names_is_read_once(benchfeed, db, site, current, past):
    site.stack = current
    hide_past_rows(site, past)
    benchfeed("backfill")
    assert ranks(db, past) == ranks(db, past, "l1") == [(1, 9)]
    assert sorted(db.column("SELECT board FROM boards WHERE stack <> %s", current)) == [BOARD, "l1"]
    asked = site.asked("evaluation_stack_version")
    benchfeed("backfill")
    assert site.asked("evaluation_stack_version") == asked


@pytest.mark.parametrize("answer", ["refusal", "current stack", "no stack"])
def test_a_past_stack_that_the_site_does_not_serve_costs_nothing(benchfeed, db, site, answer):
    def intercept(path, handler):
        if "evaluation_stack_version" not in path:
            return False
        data = site.data(path.split("?")[0])
        if answer == "no stack":
            del data["evaluation_stack_version"]
        return handler.answer(422 if answer == "refusal" else 200, encode({"data": data}))
    site.intercept = intercept
    assert benchfeed("backfill").cycle["failed"] == 0
    asked = site.asked("evaluation_stack_version")
    benchfeed("backfill")
    assert asked and site.asked("evaluation_stack_version") == asked
    assert set(db.column("SELECT stack FROM boards")) == {"v1.1"}
    assert db.count("board_reading") == 2 * db.count("boards")
