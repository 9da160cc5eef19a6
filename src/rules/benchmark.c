/* A benchmark's definition, and its suites of workloads. Each suite has a floor: a latency that no honest run
 * can beat. Runs under it are held. */
#include "private.h"

#include <math.h>

static bool same_number(double a, double b) {
  return a == b || (isnan(a) && isnan(b));
}

void bf_judge_floors(bf_step *step, bf_ledger_benchmark *benchmark) {
  BF_EACH (each, benchmark->results) {
    bf_ledger_result *result = *each;
    for (bf_ledger_run *run = result->runs; run; run = run->next) {
      if (run->under_floor == bf_is_under_floor(benchmark, run) ||
          !bf_period_contains(step->reading->period, run->observed_at))
        continue;
      run->under_floor = !run->under_floor;
      run->dirty = true;
    }
    bf_settle_state(step, result);
  }
}

bf_time bf_suite_read_at(const bf_ledger_benchmark *benchmark, const bf_ledger_suite *suite) {
  if (bf_digest_equal(benchmark->suite, suite->digest) && !benchmark->from_catalog)
    return BF_MAX(suite->read_at, benchmark->definition_at);
  return suite->read_at;
}

/* Of two imports with one date, the lower floor wins: it holds fewer runs. */
static bool has_newer_bounds(const bf_reading *reading, const bf_ledger_benchmark *benchmark,
                             const bf_ledger_suite *suite, const bf_benchmark *seen) {
  int order = bf_compare_reading(reading, bf_suite_read_at(benchmark, suite), false);
  if (order || reading->origin == BF_CATALOG)
    return order > 0 && reading->origin != BF_CATALOG;
  if (same_number(seen->floor_ms, suite->floor_ms))
    return seen->bound_ms < suite->bound_ms;
  return isnan(seen->floor_ms) || seen->floor_ms < suite->floor_ms;
}

/* Returns whether a known suite's bounds were revised. */
static bool apply_suite(bf_step *step, bf_ledger_benchmark *benchmark, const bf_benchmark *seen) {
  bf_ledger_suite *suite = bf_find_suite(benchmark, seen->suite->digest);
  bf_ledger_suite now = {true, seen->suite->digest, seen->floor_ms, seen->bound_ms,
                         step->reading->effective_at};
  /* A catalog has no bounds. */
  if (step->reading->origin == BF_CATALOG)
    now.read_at = BF_NONE;
  if (!suite) {
    BF_PUSH(&step->ledger->arena, benchmark->suites, now);
    step->outcome.changed = true;
    return false;
  }
  if (!has_newer_bounds(step->reading, benchmark, suite, seen))
    return false;
  bool revised = !same_number(suite->floor_ms, now.floor_ms) || !same_number(suite->bound_ms, now.bound_ms);
  *suite = now;
  step->outcome.changed |= revised;
  return revised;
}

/* Each reading of the definition counts as one of the present suite, until the benchmark moves to another. */
static void leave_suite(bf_ledger_benchmark *benchmark) {
  bf_ledger_suite *suite = bf_find_suite(benchmark, benchmark->suite);
  if (!suite)
    return;
  suite->read_at = bf_suite_read_at(benchmark, suite);
  suite->dirty = true;
}

/* Of two imports with one date, always the same one wins. The same file again may bring other facts. */
static bool is_newest(const bf_reading *reading, const bf_ledger_benchmark *benchmark,
                      const bf_definition *seen) {
  if (!benchmark->name)
    return true;
  int content =
      bf_compare_definitions(seen, &(bf_definition){benchmark->name, benchmark->operation, benchmark->suite});
  bool is_file = reading->origin == BF_IMPORTED || reading->origin == BF_IMPORTED_UNDATED;
  if (!content && is_file && !reading->replayed && reading->effective_at == benchmark->definition_at)
    return true;
  int order = bf_compare_reading(reading, benchmark->definition_at, benchmark->from_catalog);
  return order > 0 || (!order && content > 0);
}

static const char *what_changed(const bf_ledger_benchmark *was, const bf_benchmark *now, bf_digest suite,
                                bool revised) {
  if (!bf_digest_equal(was->operation, now->operation->digest))
    return "definition";
  if (!bf_digest_equal(was->suite, suite))
    return "workloads";
  if (!bf_text_equal(was->name, now->name))
    return "name";
  if (revised)
    return "bounds";
  return NULL;
}

static json_t *digest_or_null(bf_digest digest) {
  return bf_digest_is_set(digest) ? json_string(bf_digest_format(digest).text) : NULL;
}

static void add_change_event(bf_step *step, const bf_ledger_benchmark *was, const bf_ledger_suite *suite_was,
                             const bf_benchmark *now, bf_digest suite, const char *change) {
  json_t *detail =
      json_pack("{ss ss ss so* so* so* so* so* so*}", "benchmark", now->name, "changed", change,
                "previous_name", was->name, "suite", digest_or_null(suite), "previous_suite",
                digest_or_null(was->suite), "floor_ms", bf_json_of_number(now->floor_ms), "previous_floor_ms",
                bf_json_of_number(suite_was->floor_ms), "bound_ms", bf_json_of_number(now->bound_ms),
                "previous_bound_ms", bf_json_of_number(suite_was->bound_ms));
  json_t *facts = bf_json_read_text(was->facts);
  json_object_set(detail, "previous_cases", json_object_get(facts, "cases"));
  json_decref(facts);
  bf_ledger_add_event(step->ledger,
                      (bf_event){step->reading->seen_at, "benchmark.changed", now->name, was->key}, detail,
                      NULL);
}

void bf_apply_benchmark(bf_step *step, const bf_mapped_benchmark *mapped) {
  const bf_benchmark *seen = &mapped->benchmark;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(step->ledger, seen->key);
  bf_digest suite = seen->suite ? seen->suite->digest : (bf_digest){0};
  const bf_ledger_suite *present = bf_find_suite(benchmark, benchmark->suite);
  bf_ledger_suite was = present ? *present : (bf_ledger_suite){.floor_ms = NAN, .bound_ms = NAN};
  bool revised = seen->suite && apply_suite(step, benchmark, seen);
  bf_definition definition = {seen->name, seen->operation->digest, suite};
  bf_keep_repeated_definition(&step->ledger->arena, benchmark);
  bf_note_definition(step, benchmark, definition);
  if (!is_newest(step->reading, benchmark, &definition)) {
    step->outcome.unsettled = true;
    if (revised)
      bf_judge_floors(step, benchmark);
    return;
  }
  if (!bf_digest_equal(benchmark->suite, suite))
    leave_suite(benchmark);
  const char *change = what_changed(benchmark, seen, suite, revised);
  if (change && benchmark->name && !benchmark->from_catalog)
    add_change_event(step, benchmark, &was, seen, suite, change);
  step->outcome.changed |= change != NULL;
  benchmark->name = seen->name;
  benchmark->facts = mapped->facts;
  benchmark->operation = seen->operation->digest;
  benchmark->suite = suite;
  benchmark->definition_at = step->reading->effective_at;
  benchmark->from_catalog = step->reading->origin == BF_CATALOG;
  benchmark->dirty = benchmark->checked_dirty = true;
  bf_judge_floors(step, benchmark);
}

/* Applies another archive's definition (if `defines`) or one of its suites, as if it were an imported reply.
 */
static void apply_as_reply(bf_step *step, const bf_ledger_benchmark *theirs, const bf_ledger_suite *suite,
                           bool defines) {
  bf_manifest operation = {.digest = theirs->operation}, workloads = {0};
  bf_benchmark seen = {theirs->key, theirs->name, &operation, NULL, NAN, NAN};
  if (suite) {
    workloads.digest = suite->digest;
    seen.suite = &workloads;
    seen.floor_ms = suite->floor_ms;
    seen.bound_ms = suite->bound_ms;
  }
  bf_mapped_reply reply = {0};
  bf_time at = defines ? theirs->definition_at : suite->read_at;
  bf_origin origin = defines && theirs->from_catalog ? BF_CATALOG : BF_SNAPSHOT;
  bf_step inner = {step->ledger,
                   &(bf_reading){&reply, origin, false, step->reading->seen_at, at, BF_ALL_TIME},
                   step->outcome};
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(step->ledger, theirs->key);
  if (defines)
    bf_apply_benchmark(&inner, &(bf_mapped_benchmark){seen, theirs->facts});
  else if (apply_suite(&inner, benchmark, &seen))
    bf_judge_floors(&inner, benchmark);
  step->outcome = inner.outcome;
}

void bf_merge_benchmark(bf_step *step, const bf_ledger_benchmark *theirs) {
  apply_as_reply(step, theirs, bf_find_suite(theirs, theirs->suite), true);
  BF_EACH (suite, theirs->suites)
    apply_as_reply(step, theirs, suite, false);
  BF_EACH (period, theirs->periods)
    bf_add_definition_readings(&step->ledger->arena, bf_ledger_benchmark_of(step->ledger, theirs->key),
                               period);
}
