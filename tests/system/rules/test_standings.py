"""The official boards as intervals, and the events that their changes raise."""
import pytest

BOARD = "001_rms_norm"


@pytest.fixture
def rivals(benchfeed, site):
    """Users 1, 2 and 3, in that order on kernel 1."""
    site.rows[1].clear()
    rows = [site.submit(1, user_id=user, sol_score=score) for user, score in [(1, 0.8), (2, 0.7), (3, 0.6)]]
    benchfeed("backfill")
    return rows


def current(db, board=BOARD, stack="v1.1"):
    return db.column("SELECT participant_id FROM standings WHERE board = %s AND stack = %s AND valid_to IS NULL "
                     "AND NOT is_reference ORDER BY rank", board, stack)


def board_events(db):
    return [event for event in db.events() if event["subject"] == BOARD]


def test_a_first_reading_raises_no_event_and_keeps_reference_rows_apart(db, rivals):
    assert current(db) == ["1", "2", "3"] and "1" in current(db, "l1")
    assert {event["kind"] for event in db.events()} == {"run.new"}
    references = db.rows("SELECT participant, participant_id, rank FROM standings WHERE board = %s AND is_reference "
                         "ORDER BY score", BOARD)
    assert references == [{"participant": name, "participant_id": None, "rank": None}
                          for name in ("Scoring Baseline", "SOL Bound")]
    assert "SOL Bound" not in db.column("SELECT participant FROM participants")


@pytest.mark.parametrize("reply_differs", [False, True])
def test_an_unchanged_board_adds_no_rows_but_its_reading_is_noted(benchfeed, db, site, rivals, reply_differs):
    rows, read_at = db.count("standings"), db.value("SELECT last_read_at FROM boards WHERE board = %s", BOARD)
    if reply_differs:
        site.edit_replies("/leaderboard/", lambda data: data["rankings"].reverse())
    benchfeed("backfill")
    assert db.count("standings") == rows
    assert db.value("SELECT last_read_at FROM boards WHERE board = %s", BOARD) > read_at


def test_an_overtake_closes_only_the_intervals_that_moved(benchfeed, db, site, rivals):
    site.submit(1, user_id=3, sol_score=0.75)
    benchfeed("backfill")
    assert current(db) == ["1", "3", "2"]
    spans = db.rows("SELECT participant_id, valid_from, valid_to FROM standings WHERE board = %s AND NOT is_reference "
                    "ORDER BY 1, 2", BOARD)
    assert [span["participant_id"] for span in spans] == ["1", "2", "2", "3", "3"]
    assert spans[1]["valid_to"] == spans[2]["valid_from"]
    (event,) = board_events(db)
    detail = event["detail"]
    assert event["kind"] == "rank.changed"
    assert (detail["participant_id"], detail["previous_rank"], detail["rank"]) == ("3", 3, 2)
    assert detail["passed"] == [{"participant": "Entrant 2", "participant_id": "2", "score": 0.7}]


def test_a_new_leader_by_overtake_and_by_disqualification(benchfeed, db, site, rivals):
    winner = site.submit(1, user_id=4, sol_score=0.9)
    benchfeed("backfill")
    winner["is_disqualified"] = True
    benchfeed("backfill")
    assert [(event["kind"], event["detail"]["participant_id"]) for event in board_events(db)] == [
        ("rank.changed", "4"), ("leader.changed", "4"), ("rank.changed", "4"), ("leader.changed", "1")]
    assert current(db) == ["1", "2", "3"]


def test_boards_of_other_stacks_are_read_once_a_row_names_them(benchfeed, db, site, rivals):
    asked = site.asked("kernel/2/B200?")
    site.submit(1, user_id=9, evaluation_stack_version="v1.0")
    benchfeed("backfill")
    assert current(db, stack="v1.0") == current(db, "l1", "v1.0") == ["9"]
    assert len(site.asked("kernel/1/B200?")) == 2 and site.asked("kernel/2/B200?") == asked
    site.stack = "v1.2"
    site.submit(1, user_id=5)
    benchfeed("backfill")
    assert (current(db, stack="v1.2"), current(db)) == (["5"], ["1", "2", "3"])
    assert db.column("SELECT stack FROM board WHERE key = 'kernel/1' AND is_default") == ["v1.2"]


def test_an_unreadable_entry_keeps_its_standing(benchfeed, db, site, rivals):
    site.edit_replies("/leaderboard/kernel/1/", lambda data: data["rankings"][1].update(rank="first"))
    assert benchfeed("backfill").cycle["rejected"] == 1
    assert current(db) == ["1", "2", "3"] and board_events(db) == []


def swap_ranks(first, second):
    def change(data):
        by_user = {entry.get("user_id"): entry for entry in data["rankings"]}
        by_user[first]["rank"], by_user[second]["rank"] = by_user[second]["rank"], by_user[first]["rank"]
    return change


@pytest.mark.parametrize("tied_with, order", [(1, ["4", "1", "2", "3"]), (2, ["1", "4", "2", "3"])])
@pytest.mark.parametrize("with_newcomer", [False, True])
def test_equal_scores_that_swap_places_are_no_news(benchfeed, db, site, rivals, tied_with, order, with_newcomer):
    site.submit(1, user_id=4, sol_score=rivals[tied_with - 1]["sol_score"])
    benchfeed("backfill")
    before = len(board_events(db))
    site.edit_replies("/leaderboard/kernel/1/B200", swap_ranks(tied_with, 4))
    site.fill(1, with_newcomer, user_id=5, sol_score=0.1)
    benchfeed("backfill")
    assert current(db)[:4] == order
    assert [event["detail"]["participant_id"] for event in board_events(db)[before:]] == ["5"] * with_newcomer


def test_nobody_rises_because_a_rejected_entry_has_left(benchfeed, db, site, rivals):
    row = site.submit(1, user_id=4, sol_score=0.9)
    site.edit_replies("/leaderboard/kernel/1/", lambda data: [
        entry.update(submitted_at="soon") for entry in data["rankings"] if entry.get("user_id") == 4])
    assert benchfeed("backfill").cycle["rejected"] == 1
    row["is_disqualified"] = True
    benchfeed("backfill")
    assert current(db) == ["1", "2", "3"] and board_events(db) == []
