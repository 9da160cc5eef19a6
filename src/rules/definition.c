/* When each definition of a benchmark was in force. A source does not say which one a result was measured
 * with, so a run belongs to the first that was read at or after the time when it finished. */
#include "private.h"

#include <string.h>

/* Of one period: the first, and the newest. Those between its ends matter only if another definition turns
 * out to have been read in between. */
enum { MOST_READINGS = 1000 };

static bf_time last_of(const bf_definition_period *period) {
  return period->read_times.items[period->read_times.count - 1];
}

bf_time bf_last_definition_reading(const bf_ledger_benchmark *benchmark) {
  if (!benchmark->periods.count)
    return BF_NONE;
  return last_of(&benchmark->periods.items[benchmark->periods.count - 1]);
}

int bf_compare_definitions(const bf_definition *a, const bf_definition *b) {
  int order = strcmp(a->name, b->name);
  if (!order)
    order = memcmp(&a->operation, &b->operation, sizeof a->operation);
  if (!order)
    order = memcmp(&a->suite, &b->suite, sizeof a->suite);
  return order;
}

static const bf_definition_period *period_at(const bf_ledger_benchmark *benchmark, bf_time at) {
  const bf_definition_period *last = NULL;
  BF_EACH (period, benchmark->periods) {
    last = period;
    if (last_of(period) >= at)
      break;
  }
  return last;
}

const bf_definition *bf_definition_at(const bf_ledger_benchmark *benchmark, bf_time at) {
  const bf_definition_period *period = period_at(benchmark, at);
  return period ? &period->definition : NULL;
}

bf_time bf_next_definition_reading(const bf_ledger_benchmark *benchmark, bf_time at) {
  BF_EACH (period, benchmark->periods)
    BF_EACH (time, period->read_times)
      if (*time >= at)
        return *time;
  return BF_NEVER;
}

static bool spans(const bf_definition_period *period, bf_time at) {
  return period->read_times.items[0] <= at && at <= last_of(period);
}

bool bf_readings_exclude(const bf_ledger_benchmark *benchmark, bf_digest suite, bf_time at) {
  const bf_definition_period *period = period_at(benchmark, at);
  const bf_ledger_suite *known = bf_find_suite(benchmark, suite);
  /* A version 1 snapshot dates a suite's last reading, but gives it no period. */
  return period && spans(period, at) && !bf_digest_equal(period->definition.suite, suite) &&
         !(known && spans(period, known->read_at));
}

/* ---- Runs ---- */

bf_time bf_finished_at(const bf_ledger_run *run) {
  return BF_MIN(bf_integer_or(run->finished_at, run->observed_at), run->first_seen_at);
}

bool bf_has_definition(const bf_ledger_run *run, const bf_definition *definition) {
  return bf_text_equal(run->definition_name, definition->name) &&
         bf_digest_equal(run->operation, definition->operation) &&
         bf_digest_equal(run->workload, definition->suite);
}

bool bf_same_definition(const bf_ledger_run *a, const bf_ledger_run *b) {
  if (!a->definition_name && !b->definition_name)
    return bf_digest_equal(a->basis, b->basis);
  return bf_has_definition(b, &(bf_definition){a->definition_name, a->operation, a->workload});
}

/* ---- Adding readings ---- */

typedef struct {
  bf_time at;
  const bf_definition *definition;
} reading;

/* Of two definitions with one date, always the same one comes first, and counts. */
static int by_time(const void *left, const void *right) {
  const reading *a = left, *b = right;
  if (a->at != b->at)
    return BF_COMPARE(a->at, b->at);
  return bf_compare_definitions(b->definition, a->definition);
}

static void thin_out(bf_times *times) {
  if (times->count <= MOST_READINGS)
    return;
  size_t dropped = times->count - MOST_READINGS;
  memmove(times->items + 1, times->items + 1 + dropped, (MOST_READINGS - 1) * sizeof *times->items);
  times->count = MOST_READINGS;
}

/* Runs that finished after the reading before `at` may belong to another definition now. */
static void note_move(bf_ledger_benchmark *benchmark, bf_time at) {
  bf_time before = BF_NONE;
  BF_EACH (period, benchmark->periods)
    BF_EACH (time, period->read_times)
      if (*time < at)
        before = *time;
  benchmark->moves_runs_after = BF_MIN(benchmark->moves_runs_after, before);
}

void bf_add_definition_readings(bf_arena *arena, bf_ledger_benchmark *benchmark,
                                const bf_definition_period *added) {
  BF_EACH (time, added->read_times) {
    const bf_definition_period *was = period_at(benchmark, *time);
    /* A period that begins earlier may exclude the suite that a run has kept. */
    if (was && (bf_compare_definitions(&was->definition, &added->definition) ||
                (*time < was->read_times.items[0] && benchmark->suites.count > 1))) {
      note_move(benchmark, *time);
      break;
    }
  }
  BF_LIST(reading) all = {0};
  BF_EACH (period, benchmark->periods)
    BF_EACH (time, period->read_times)
      BF_PUSH(arena, all, (reading){*time, &period->definition});
  BF_EACH (time, added->read_times)
    BF_PUSH(arena, all, (reading){*time, &added->definition});
  BF_SORT(all, by_time);

  bf_definition_periods periods = {0};
  bf_definition_period *last = NULL;
  BF_EACH (each, all) {
    if (last && last_of(last) == each->at)
      continue;
    if (!last || bf_compare_definitions(&last->definition, each->definition))
      BF_PUSH(arena, periods, (bf_definition_period){*each->definition});
    last = &periods.items[periods.count - 1];
    BF_PUSH(arena, last->read_times, each->at);
  }
  BF_EACH (period, periods)
    thin_out(&period->read_times);
  benchmark->periods = periods;
  benchmark->periods_dirty = true;
}

/* A replay gives a polled reply another definition only if the mapping has changed. That corrects every
 * reading of the period. */
static void correct_period(bf_ledger_benchmark *benchmark, const bf_definition *definition, bf_time at) {
  BF_EACH (period, benchmark->periods) {
    if (period->read_times.items[0] != at || !bf_compare_definitions(&period->definition, definition))
      continue;
    note_move(benchmark, at);
    period->definition = *definition;
  }
}

void bf_note_definition(bf_step *step, bf_ledger_benchmark *benchmark, bf_definition definition) {
  const bf_reading *seen = step->reading;
  bf_time at = seen->effective_at;
  /* A catalog does not say when it read a definition, nor does a file whose date had to be made up. */
  bool is_dated = at == seen->seen_at || !benchmark->periods.count;
  if (seen->origin >= BF_CATALOG || !is_dated || !bf_digest_is_set(definition.suite))
    return;
  if (seen->origin == BF_POLLED && seen->replayed)
    correct_period(benchmark, &definition, at);
  bf_add_definition_readings(&step->ledger->arena, benchmark, &(bf_definition_period){definition, {&at, 1}});
}

void bf_keep_repeated_definition(bf_arena *arena, bf_ledger_benchmark *benchmark) {
  bf_time at = benchmark->definition_at;
  if (!benchmark->periods.count || benchmark->from_catalog || at <= bf_last_definition_reading(benchmark))
    return;
  bf_definition present = {benchmark->name, benchmark->operation, benchmark->suite};
  if (!bf_compare_definitions(&present, bf_definition_at(benchmark, at)))
    bf_add_definition_readings(arena, benchmark, &(bf_definition_period){present, {&at, 1}});
}
