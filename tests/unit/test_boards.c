/* A board's history, and the events of its moves. */
#include "readings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define EIGHT "a:9 b:8 c:7 d:6 e:5 f:4 g:3 h:2"

static bf_outcome poll_board(int64_t at, const char *entries) {
  return apply(with_board(polled(minute(at)), entries));
}

static bf_outcome import_board(int64_t at, const char *entries) {
  return apply(with_board(imported(minute(at)), entries));
}

TEST(a_first_or_unchanged_board_raises_no_event) {
  assert_int_equal(poll_board(10, "ada:9 bob:7").tally.standings, 2);
  assert_events("");
  bf_outcome outcome = poll_board(20, "ada:9 bob:7");
  assert_events("");
  assert_false(outcome.changed);
  assert_int_equal(the_board()->standings.count, 2);
}

TEST(only_a_changed_entry_gets_a_new_standing) {
  poll_board(10, "ada:9 bob:7");
  assert_int_equal(poll_board(20, "ada:9 bob:8").tally.standings, 1);
  assert_events("");
  assert_string_equal(board_at(minute(10) - 1), "");
  assert_string_equal(board_at(minute(20) - 1), "ada:9 bob:7");
  assert_string_equal(board_at(minute(20)), "ada:9 bob:8");
}

TEST(an_old_reading_splits_a_stretch_without_events) {
  poll_board(10, "ada:7");
  poll_board(30, "ada:7");
  import_board(20, "bob:9 ada:7");
  assert_events("");
  assert_string_equal(board_at(minute(19)), "ada:7");
  assert_string_equal(board_at(minute(29)), "bob:9 ada:7");
  assert_string_equal(board_at(minute(30)), "ada:7");
}

TEST(different_boards_give_one_history_in_any_order) {
  static const char *const boards[] = {"ada:5", "ada:5 bob:4", "bob:6 ada:5", "bob:6", "cy:8 bob:6 ada:5"};
  enum { COUNT = BF_COUNT(boards), SHUFFLES = 200 };
  for (int shuffle = 0; shuffle < SHUFFLES; shuffle++) {
    forget_everything(NULL);
    /* Drawn until each has come up, so there are repeats too. */
    for (unsigned drawn = 0; drawn != (1U << COUNT) - 1;) {
      int64_t i = random_between(0, COUNT - 1);
      drawn |= 1U << i;
      import_board(10 * i, boards[i]);
    }
    for (int64_t i = 0; i < COUNT; i++) {
      assert_string_equal(board_at(minute(10 * i)), boards[i]);
      assert_string_equal(board_at(minute(10 * i + 9)), boards[i]);
    }
  }
}

TEST(of_two_boards_with_one_date_the_later_submission_wins) {
  static const char *const boards[] = {"ada:5", "bob:6 ada:5"};
  for (size_t first = 0; first < 2; first++) {
    forget_everything(NULL);
    import_board(10, boards[first]);
    import_board(10, boards[1 - first]);
    assert_string_equal(board_at(minute(10) - 1), boards[0]);
    assert_string_equal(board_at(minute(10)), boards[1]);
  }
}

TEST(an_undated_file_changes_no_polled_standing) {
  poll_board(10, "ada:7");
  draft *file = with_board(imported(minute(20)), "bob:9");
  file->reading.origin = BF_IMPORTED_UNDATED;
  assert_true(apply(file).board_left_out);
  assert_string_equal(board_at(minute(20)), "ada:7");
}

TEST(only_a_poll_makes_a_board_the_default) {
  import_board(10, "ada:7");
  assert_false(the_board()->board.is_default);
  poll_board(20, "ada:7");
  assert_true(the_board()->board.is_default);
}

TEST(an_unreadable_entry_has_not_left) {
  poll_board(10, "ada:9 bob:7");
  apply(with_reject(with_board(polled(minute(20)), "ada:9")));
  assert_events("");
  assert_string_equal(board_at(minute(20)), "ada:9 bob:7");
}

TEST(one_event_tells_a_move_and_names_those_who_were_passed) {
  poll_board(10, "ada:9 bob:7 cy:6 di:5");
  poll_board(20, "ada:9 di:8 bob:7 cy:6");
  assert_events("rank.changed di");
  assert_string_equal(detail(0, "previous_rank"), "4");
  assert_string_equal(detail(0, "rank"), "2");
  assert_string_equal(detail(0, "rivals"), "2");
  assert_string_equal(ledger.events.items[0].rival_ids, "[\"bob\",\"cy\"]");
}

TEST(a_newcomer_takes_the_lead) {
  poll_board(10, "ada:7");
  poll_board(20, "bob:9 ada:7");
  assert_events("rank.changed bob, leader.changed bob");
  assert_string_equal(detail(0, "previous_rank"), "");
  assert_string_equal(ledger.events.items[1].rival_ids, "[\"ada\"]");
}

TEST(a_leader_who_leaves_hands_over_the_lead) {
  poll_board(10, "ada:9 bob:7 cy:6");
  poll_board(20, "bob:7 cy:6");
  assert_events("rank.changed ada, leader.changed bob");
  assert_string_equal(detail(0, "rank"), "");
}

TEST(a_tie_does_not_take_the_lead) {
  poll_board(10, "ada:9 bob:7");
  apply(with_entry(with_board(polled(minute(20)), "ada:9"), (made_entry){"bob", .rank = 1, .score = 9}));
  assert_events("rank.changed bob");
  assert_string_equal(detail(0, "rivals"), "0");
}

TEST(a_reference_does_not_compete) {
  poll_board(10, "ada:7");
  apply(with_entry(with_board(polled(minute(20)), "ada:7"),
                   (made_entry){.name = "baseline", .score = 5, .is_reference = true}));
  assert_events("");
  assert_string_equal(board_at(minute(20)), "ada:7 baseline:5");
}

TEST(a_cut_board_is_believed_from_its_first_reading_once_a_second_agrees) {
  poll_board(10, EIGHT);
  assert_true(poll_board(20, "a:9 b:8").board_doubted);
  assert_true(poll_board(20, "a:9 b:8").unsettled);
  assert_events("");
  assert_string_equal(board_at(minute(20)), EIGHT);
  assert_false(poll_board(30, "a:9 b:8").board_doubted);
  assert_int_equal(ledger.events.count, 6);
  assert_string_equal(board_at(minute(20)), "a:9 b:8");
}

TEST(readings_that_lack_different_entrants_do_not_agree) {
  poll_board(10, EIGHT);
  poll_board(20, "a:9 b:8");
  assert_true(poll_board(30, "").board_doubted);
  assert_string_equal(board_at(minute(30)), "a:9 b:8");
  assert_false(poll_board(40, "a:9").board_doubted);
  assert_string_equal(board_at(minute(39)), "a:9 b:8");
  assert_string_equal(board_at(minute(40)), "a:9");
}

TEST(a_newcomer_on_a_cut_board_is_ranked_the_way_its_scores_go) {
  poll_board(10, "a:1 b:2 c:4 d:5 e:6 f:7 g:8");
  the_board()->board.lower_wins = true;
  poll_board(20, "new:3");
  assert_events("rank.changed new");
  assert_string_equal(board_at(minute(20)), "a:1 b:2 new:3 c:4 d:5 e:6 f:7 g:8");
}

TEST(an_overtake_is_told_though_newcomers_push_the_rank_down) {
  poll_board(10, "ada:7 bob:5 cy:4");
  poll_board(20, "di:9 ed:8 ada:7 cy:6 bob:5");
  assert_events("rank.changed di, rank.changed ed, rank.changed cy, leader.changed di");
  assert_string_equal(ledger.events.items[2].rival_ids, "[\"bob\"]");
  assert_string_equal(detail(2, "passed_by"), "");
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static const char *stored_rows(bf_arena *arena) {
  BF_LIST(const char *) rows = {0};
  BF_EACH (row, the_board()->standings)
    BF_PUSH(arena, rows,
            bf_arena_format(arena, "%s:%g #%" PRId64 " %" PRId64 " %" PRId64, row->mapped.entry.participant,
                            row->mapped.entry.score, row->mapped.entry.rank, row->valid_from, row->valid_to));
  BF_EACH (period, the_board()->periods)
    BF_PUSH(arena, rows,
            bf_arena_format(arena, "%" PRId64 " %" PRId64 " %d", period->first_read_at, period->last_read_at,
                            period->doubted));
  if (rows.count)
    qsort(rows.items, rows.count, sizeof *rows.items, by_text);
  const char *text = "";
  BF_EACH (row, rows)
    text = bf_arena_format(arena, "%s%s\n", text, *row);
  return text;
}

TEST(cut_damaged_and_tied_readings_give_the_same_rows_in_any_order) {
  static const char *const boards[] = {EIGHT,    EIGHT, "", "a:9 b:8", "i:1", "a:9 b:8 c:7 d:6 e:5 f:4 g:3",
                                       "h:9 a:8"};
  enum { READINGS = 10, ROUNDS = 300 };
  for (int round = 0; round < ROUNDS; round++) {
    bf_arena arena = {0};
    int64_t which[READINGS], at[READINGS], damage[READINGS];
    const char *outcomes[2];
    for (int i = 0; i < READINGS; i++) {
      which[i] = random_between(0, BF_COUNT(boards) - 1);
      at[i] = random_between(1, 20);
      damage[i] = random_between(0, 4);
    }
    for (size_t order = 0; order < BF_COUNT(outcomes); order++) {
      forget_everything(NULL);
      for (unsigned drawn = 0; drawn != (1U << READINGS) - 1;) {
        int64_t i = random_between(0, READINGS - 1);
        draft *reading = with_board(imported(minute(at[i])), boards[which[i]]);
        drawn |= 1U << i;
        apply(damage[i] ? reading : with_reject(reading));
      }
      outcomes[order] = stored_rows(&arena);
    }
    assert_string_equal(outcomes[0], outcomes[1]);
    bf_arena_free(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LEDGER_TEST(a_first_or_unchanged_board_raises_no_event),
      LEDGER_TEST(only_a_changed_entry_gets_a_new_standing),
      LEDGER_TEST(an_old_reading_splits_a_stretch_without_events),
      LEDGER_TEST(different_boards_give_one_history_in_any_order),
      LEDGER_TEST(of_two_boards_with_one_date_the_later_submission_wins),
      LEDGER_TEST(an_undated_file_changes_no_polled_standing),
      LEDGER_TEST(only_a_poll_makes_a_board_the_default),
      LEDGER_TEST(an_unreadable_entry_has_not_left),
      LEDGER_TEST(one_event_tells_a_move_and_names_those_who_were_passed),
      LEDGER_TEST(a_newcomer_takes_the_lead),
      LEDGER_TEST(a_leader_who_leaves_hands_over_the_lead),
      LEDGER_TEST(a_tie_does_not_take_the_lead),
      LEDGER_TEST(a_reference_does_not_compete),
      LEDGER_TEST(a_cut_board_is_believed_from_its_first_reading_once_a_second_agrees),
      LEDGER_TEST(readings_that_lack_different_entrants_do_not_agree),
      LEDGER_TEST(a_newcomer_on_a_cut_board_is_ranked_the_way_its_scores_go),
      LEDGER_TEST(an_overtake_is_told_though_newcomers_push_the_rank_down),
      LEDGER_TEST(cut_damaged_and_tied_readings_give_the_same_rows_in_any_order),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
