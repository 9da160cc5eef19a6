/* Dated readings of a made-up history give one state, in any order and however often. */
#include "readings.h"
#include "rules/private.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 500, DAYS = 7, ROWS = 6, REPEATS = 6 };
typedef enum { DEFINITION, LIST, BOARD, KINDS } kind;
enum { READINGS = DAYS * KINDS };

static const char *const suites[] = {"suite", "wider", "narrower"}, *const users[] = {"ada", "bob", "cy"},
                         *const names[] = {"Ada", "Countess", "A. L."};

/* The source on one day. */
typedef struct {
  made_benchmark benchmark;
  made_row rows[ROWS];
  int64_t count;
} moment;

static moment history[DAYS];
static bool arrived[READINGS];
static uint64_t random_state;

static int pick(int64_t count) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return (int)((random_state >> 33) % (uint64_t)count);
}

static void something_happens(moment *now) {
  made_row *row = &now->rows[pick(now->count)];
  const char *name = names[pick(BF_COUNT(names))];
  switch (pick(7)) {
  case 0:
    now->benchmark.suite = suites[pick(BF_COUNT(suites))];
    break;
  case 1:
    now->benchmark.floor_ms = 0.5 + pick(2);
    break;
  case 2:
    row->scoring = pick(3);
    break;
  case 3:
    row->latency_ms = 1 + pick(3);
    break;
  case 4:
    row->objection = row->objection ? NULL : "disqualified";
    break;
  case 5:
    for (int i = 0; i < ROWS; i++)
      now->rows[i].name = now->rows[i].user == row->user ? name : now->rows[i].name;
    break;
  default:
    now->count = BF_MIN(now->count + 1, ROWS);
  }
}

static void make_history(void) {
  moment now = {{.suite = suites[0]}, .count = 3};
  for (int i = 0; i < ROWS; i++)
    now.rows[i] = (made_row){i + 1, 1 + pick(3), users[pick(BF_COUNT(users))], names[0]};
  for (int day = 0; day < DAYS; day++) {
    history[day] = now;
    for (int i = 0; i < 4; i++)
      something_happens(&now);
  }
}

static bf_time date_of(int day) {
  return minute(100) + day * BF_DAY;
}

/* As adapter notes give it: the definition in force among those that have arrived, else the earliest. */
static const char *suite_known_for(int day) {
  const char *suite = NULL;
  for (int each = 0; each < DAYS; each++)
    if (arrived[each * KINDS + DEFINITION] && (each <= day || !suite))
      suite = history[each].benchmark.suite;
  return suite;
}

/* Each user's first accepted row, the fastest on top. */
static void add_entries(draft *reading, const moment *then) {
  with_board(reading, "");
  for (int latency = 1; latency <= 3; latency++) {
    for (size_t user = 0; user < BF_COUNT(users); user++) {
      const made_row *row = then->rows, *end = row + then->count;
      while (row < end && (row->user != users[user] || row->objection))
        row++;
      if (row < end && (int)row->latency_ms == latency)
        with_entry(reading, (made_entry){row->user, row->name, .submission = row->id, .score = 9 - latency});
    }
  }
}

static void take(int index, bool replayed) {
  int day = index / KINDS;
  const moment *then = &history[day];
  draft *reading = imported(date_of(day));
  reading->reading.replayed = replayed;
  arrived[index] = true;
  if (index % KINDS == DEFINITION)
    with_benchmark(reading, then->benchmark);
  else if (index % KINDS == BOARD)
    add_entries(reading, then);
  for (int64_t i = then->count; index % KINDS == LIST && suite_known_for(day) && i-- > 0;) {
    made_row row = then->rows[i];
    row.suite = suite_known_for(day);
    with_row(reading, row);
  }
  apply(reading);
}

/* Returns how many events it raised. */
static size_t replay(void) {
  size_t raised = 0;
  for (int index = 0; index < READINGS; index++) {
    take(index, true);
    raised += ledger.events.count;
  }
  return raised;
}

static void describe_runs(json_t *state, const bf_ledger_result *result) {
  for (const bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run))
      json_object_set_new(state, bf_digest_format(run->digest).text,
                          json_sprintf("%s %s, day %" PRId64, result->external_id, bf_state_names[run->state],
                                       (run->first_seen_at - date_of(0)) / BF_DAY));
}

/* The caller frees it. */
static char *describe(void) {
  json_t *state = json_object(), *boards = json_array();
  BF_EACH (entry, ledger.results)
    describe_runs(state, entry->value);
  BF_EACH (entry, ledger.participants) {
    const bf_ledger_participant *participant = entry->value;
    json_t *seen = json_object();
    BF_EACH (name, participant->names)
      json_object_set_new(seen, name->text, json_integer(name->first_at));
    json_object_set_new(state, participant->id, json_pack("[s? o]", participant->name, seen));
  }
  for (int day = 0; day < DAYS; day++) {
    json_t *ranks = json_object();
    BF_EACH (standing, the_board()->standings)
      if (standing->valid_from <= date_of(day) && date_of(day) < standing->valid_to)
        json_object_set_new(ranks, standing->mapped.entry.participant_id,
                            json_integer(standing->mapped.entry.rank));
    json_array_append_new(boards, ranks);
  }
  json_object_set_new(state, "boards", boards);
  char *text = json_dumps(state, JSON_SORT_KEYS);
  json_decref(state);
  return text;
}

static char *outcome_of(const int *order, size_t count) {
  forget_everything(NULL);
  memset(arrived, 0, sizeof arrived);
  for (size_t i = 0; i < count; i++)
    take(order[i], false);
  replay();
  char *settled = describe();
  assert_int_equal(replay(), 0);
  char *again = describe();
  assert_string_equal(again, settled);
  free(again);
  return settled;
}

TEST(shuffled_and_repeated_readings_give_one_state) {
  for (int seed = 0; seed < SEEDS; seed++) {
    random_state = (uint64_t)seed;
    make_history();
    int order[READINGS + REPEATS];
    for (int i = 0; i < READINGS + REPEATS; i++)
      order[i] = i < READINGS ? i : pick(READINGS);
    char *expected = outcome_of(order, READINGS);
    for (int i = READINGS + REPEATS - 1; i > 0; i--) {
      int other = pick(i + 1), held = order[i];
      order[i] = order[other];
      order[other] = held;
    }
    char *found = outcome_of(order, BF_COUNT(order));
    if (strcmp(found, expected) != 0)
      print_error("seed %d\n", seed);
    assert_string_equal(found, expected);
    free(found);
    free(expected);
  }
}

TEST(a_new_score_keeps_the_suite_and_a_new_latency_does_not) {
  apply(with_row(polled(minute(10)), (made_row){1}));
  const bf_ledger_run *first = run_of(1);
  apply(with_row(polled(minute(11)), (made_row){1, .suite = "wider", .scoring = 1}));
  assert_ptr_not_equal(run_of(1), first);
  assert_true(bf_digest_equal(run_of(1)->workload, first->workload));
  apply(with_row(polled(minute(12)), (made_row){1, 2, .suite = "wider"}));
  assert_false(bf_digest_equal(run_of(1)->workload, first->workload));
}

TEST(a_cached_list_that_comes_again_after_a_new_definition_moves_no_run) {
  apply(with_row(polled(minute(10)), (made_row){1}));
  for (int64_t at = 9; at <= 10; at++) {
    apply(with_row(polled(minute(at)), (made_row){1, .suite = "wider"}));
    assert_events("");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      LEDGER_TEST(shuffled_and_repeated_readings_give_one_state),
      LEDGER_TEST(a_new_score_keeps_the_suite_and_a_new_latency_does_not),
      LEDGER_TEST(a_cached_list_that_comes_again_after_a_new_definition_moves_no_run),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
