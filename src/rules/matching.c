/* Matches a run that a reading gave with those that its result has. Polls, imports, replays and merges all
 * come here. A result has one run for each version of its figures, however often and in whatever order they
 * are seen. What is new joins the result's waiting runs, which assignment.c then stores. */
#include "private.h"

#include <string.h>

static bf_ledger_run *find_figures(const bf_ledger_result *result, const bf_ledger_run *seen) {
  for (bf_ledger_run *run = result->waiting; run; run = run->next)
    if (bf_digest_equal(run->fingerprint, seen->fingerprint))
      return run;
  if (result->current && bf_digest_equal(result->current->fingerprint, seen->fingerprint))
    return result->current;
  bf_ledger_run *found = bf_find_run(result, seen->digest);
  if (found && !bf_is_replaced(found))
    return found;
  for (bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run) && bf_digest_equal(run->fingerprint, seen->fingerprint))
      return run;
  return NULL;
}

bf_ledger_run *bf_newest_figures(const bf_ledger_result *result) {
  for (bf_ledger_run *run = result->waiting; run; run = run->next)
    if (run->is_newest)
      return run;
  return result->current;
}

bool bf_are_newest_figures(const bf_reading *reading, const bf_ledger_result *result,
                           const bf_ledger_run *seen) {
  const bf_ledger_run *newest = bf_newest_figures(result);
  if (!newest)
    return true;
  int order = bf_compare_reading(reading, bf_integer_or(result->figures_at, newest->first_seen_at),
                                 result->figures_at == BF_NONE);
  if (!order)
    order = BF_COMPARE(seen->observed_at, newest->observed_at);
  if (!order)
    order = memcmp(&seen->fingerprint, &newest->fingerprint, sizeof seen->fingerprint);
  return order > 0;
}

/* ---- Two runs with the same figures ---- */

/* Whether `seen` counts as the earlier of the two, where `order` compares their times. A poll is mapped with
 * today's notes even if a cache dates it back, and a file's time may be only that of a copy. So neither can
 * show that something is older than was known. */
static bool is_earlier(const bf_reading *reading, int order, const bf_ledger_run *seen,
                       const bf_ledger_run *known) {
  if (order)
    return order < 0 && reading->origin != BF_POLLED && reading->origin != BF_IMPORTED_UNDATED;
  /* Revisions with one date have no order, so the one that was stored first stands. */
  if (bf_reading_is_live(reading) || !bf_digest_equal(seen->revision, known->revision))
    return false;
  return reading->origin != BF_SNAPSHOT || memcmp(&seen->basis, &known->basis, sizeof seen->basis) > 0;
}

/* When its definition was seen: with the run, or in the first reading since its finish, which loses a tie. */
static bf_time defined_at(const bf_ledger_benchmark *benchmark, const bf_ledger_run *run) {
  if (!run->definition_name)
    return run->first_seen_at;
  return BF_MAX(run->first_seen_at + 1, bf_next_definition_reading(benchmark, bf_finished_at(run)));
}

/* Of two definitions, the one that was seen nearer to the run's finish counts. */
static bool has_better_definition(const bf_reading *reading, const bf_ledger_benchmark *benchmark,
                                  const bf_ledger_run *seen, const bf_ledger_run *known) {
  if (seen->definition_name && known->definition_name)
    return false;
  bf_time seen_at = defined_at(benchmark, seen), known_at = defined_at(benchmark, known);
  if (bf_same_definition(seen, known) &&
      (seen_at == known_at || bf_digest_equal(seen->digest, known->digest)))
    return false;
  return is_earlier(reading, BF_COMPARE(seen_at, known_at), seen, known);
}

/* A run has the label that it was first seen with, or else the first that it was given. */
static void take_label(bf_run_label *label, const bf_run_label *seen, const char *solution_url,
                       bool is_first) {
  /* A solution's address and its role come from one file. */
  if (seen->solution && (!label->solution_url || (is_first && solution_url))) {
    label->is_baseline = seen->is_baseline;
    label->solution_url = solution_url;
  }
  label->solution = bf_text_or(label->solution, seen->solution);
  if (seen->url && (is_first || !label->url))
    label->url = seen->url;
}

static bool same_label(const bf_run_label *a, const bf_run_label *b) {
  return bf_text_equal(a->solution, b->solution) && a->is_baseline == b->is_baseline &&
         bf_text_equal(a->url, b->url) && bf_text_equal(a->solution_url, b->solution_url);
}

static void take_times(bf_ledger_run *run, const bf_ledger_run *first) {
  run->first_seen_at = first->first_seen_at;
  run->visited_at = first->visited_at;
  run->finished_at = first->finished_at;
}

void bf_merge_run(bf_ledger_run *run, const bf_ledger_run *seen, bool is_first) {
  bf_ledger_run before = *run;
  bool same_code = bf_digest_equal(run->implementation, seen->implementation);
  take_label(&run->label, &seen->label, same_code ? seen->label.solution_url : NULL, is_first);
  if (is_first && seen->first_seen_at < run->first_seen_at) {
    take_times(run, seen);
    run->revision = seen->revision;
  }
  if (seen->participant_id && (seen->is_newest || !run->participant_id))
    run->participant_id = seen->participant_id;
  run->variant = bf_text_or(run->variant, seen->variant);
  run->origin = BF_MIN(run->origin, seen->origin);
  run->may_wait &= seen->may_wait;
  run->dirty |= run->first_seen_at != before.first_seen_at || run->origin != before.origin ||
                run->variant != before.variant || !same_label(&run->label, &before.label) ||
                !bf_text_equal(run->participant_id, before.participant_id);
}

/* ---- Adding a run ---- */

/* Whether the current run's own reply, or an equal row, gives another run now: the mapping has changed. */
static bool is_correction(const bf_reading *reading, const bf_ledger_run *seen,
                          const bf_ledger_run *current) {
  if (!current || reading->origin >= BF_CATALOG || bf_digest_equal(seen->digest, current->digest))
    return false;
  bool is_own_reply = reading->replayed && seen->first_seen_at == current->first_seen_at,
       same_figures = bf_digest_equal(seen->fingerprint, current->fingerprint);
  if (bf_same_definition(seen, current))
    return is_own_reply || same_figures;
  /* A leaderboard's row is mapped with whichever definition is at hand, but none changes an environment. */
  bool has_other_environment = bf_digest_equal(seen->workload, current->workload) &&
                               !bf_digest_equal(seen->environment, current->environment);
  return seen->definition_name && same_figures && (is_own_reply || has_other_environment);
}

static void add_waiting(bf_step *step, bf_ledger_result *result, bf_ledger_run run) {
  run.next = result->waiting;
  run.is_waiting = result->waiting_dirty = true;
  result->waiting = bf_arena_copy(&step->ledger->arena, &run, sizeof run);
}

/* The same figures are to have the definition of `seen`. */
static void redefine(bf_step *step, bf_ledger_result *result, bf_ledger_run *known, bf_ledger_run seen) {
  bf_merge_run(&seen, known, true);
  if (!known->is_waiting) {
    seen.replaces = known;
    seen.may_wait = false;
    add_waiting(step, result, seen);
    return;
  }
  seen.next = known->next;
  seen.replaces = known->replaces;
  seen.is_newest = known->is_newest;
  seen.is_waiting = true;
  *known = seen;
}

void bf_match_run(bf_step *step, bf_ledger_result *result, bf_ledger_run seen, bool by_digest) {
  const bf_reading *reading = step->reading;
  bf_ledger_run *known = by_digest ? bf_find_run(result, seen.digest) : find_figures(result, &seen);
  bool corrects = (!known || known == result->current) && is_correction(reading, &seen, result->current);
  if (corrects) {
    seen.is_newest |= bf_newest_figures(result) == result->current;
    seen.may_wait = false;
    if (known && known->first_seen_at == seen.first_seen_at)
      take_times(&seen, known);
  }
  for (bf_ledger_run *run = result->waiting; run; run = run->next) {
    run->is_newest &= !seen.is_newest;
    result->waiting_dirty = true;
  }
  if (corrects || !known) {
    step->outcome.changed |= !corrects;
    add_waiting(step, result, seen);
    return;
  }
  bool redefines = has_better_definition(reading, result->benchmark, &seen, known);
  bf_merge_run(known, &seen,
               is_earlier(reading, BF_COMPARE(seen.first_seen_at, known->first_seen_at), &seen, known));
  step->outcome.changed |= known->dirty;
  if (known->is_waiting)
    known->is_newest |= seen.is_newest;
  else if (seen.is_newest)
    result->next_current = known;
  if (redefines)
    redefine(step, result, known, seen);
}
