/* Assigns each of a result's runs its definition, and stores those that have waited for one.
 *
 *   - A leaderboard's run gets the definition that was in force when it finished, or waits for that.
 *   - Any other run keeps the definition that it came with, which its `basis` stands for.
 *   - New figures for the same measurement, such as a new score, take the first's definition and code.
 *
 * Where a late reading changes the outcome, a stored run is replaced. */
#include "private.h"

#include <string.h>

/* ---- The same figures with other parts ---- */

static const bf_manifest *find_manifest(const bf_ledger *ledger, const bf_ledger_run *run, bf_digest digest) {
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    if (run->whole->parts[i] && bf_digest_equal(run->whole->parts[i]->digest, digest))
      return run->whole->parts[i];
  return bf_map_get(&ledger->manifests, bf_digest_format(digest).text);
}

static bf_comparison parts_of(const bf_ledger_run *run) {
  return (bf_comparison){run->operation, run->workload, run->protocol, run->environment};
}

/* Makes the run's manifest say what its members do. `implementation` is NULL if that is stored. */
static void rewrite(bf_ledger *ledger, bf_ledger_run *run, const bf_manifest *implementation) {
  bf_comparison parts = parts_of(run);
  bf_mapped_run whole = *run->whole;
  const bf_manifest *used[BF_MAX_RUN_PARTS] = {implementation, find_manifest(ledger, run, run->protocol),
                                               find_manifest(ledger, run, run->environment)};
  memcpy(whole.parts, used, sizeof used);
  whole.manifest =
      bf_rewrite_run(&ledger->arena, whole.manifest, run->implementation, &parts, run->definition_name);
  run->whole = bf_arena_copy(&ledger->arena, &whole, sizeof whole);
  run->digest = whole.manifest->digest;
}

/* These two fail if the ledger lacks a manifest that it takes. */
static bool use_definition(bf_ledger *ledger, bf_ledger_run *run, const bf_definition *definition) {
  run->basis = (bf_digest){0};
  if (bf_has_definition(run, definition))
    return true;
  if (!run->whole)
    return false;
  const bf_manifest *implementation = find_manifest(ledger, run, run->implementation),
                    *operation = find_manifest(ledger, run, definition->operation),
                    *suite = find_manifest(ledger, run, definition->suite);
  if (!implementation || !operation || !suite)
    return false;
  implementation = bf_rewrite_implementation(&ledger->arena, implementation, operation);
  run->implementation = implementation->digest;
  run->definition_name = definition->name;
  run->operation = definition->operation;
  run->workload = definition->suite;
  run->comparison_key = bf_comparison_key_of_run(run->whole->manifest, suite, parts_of(run));
  rewrite(ledger, run, implementation);
  return true;
}

static bool use_parts_of(bf_ledger *ledger, bf_ledger_run *run, const bf_ledger_run *first) {
  bool has_them = bf_same_definition(first, run);
  run->definition_name = first->definition_name;
  run->basis = first->basis;
  if (has_them || !run->whole)
    return has_them;
  run->label.solution_url = first->label.solution_url;
  run->implementation = first->implementation;
  run->comparison_key = first->comparison_key;
  run->operation = first->operation;
  run->workload = first->workload;
  run->protocol = first->protocol;
  run->environment = first->environment;
  rewrite(ledger, run, NULL);
  return true;
}

/* ---- Which parts a run should have ---- */

/* One version of the figures: a waiting run, or a stored one that none replaces. */
typedef struct {
  bf_ledger_run *given;
  bf_ledger_run *stored; /* the run that it has become; NULL while it waits */
} version;
typedef BF_LIST(version) versions;

static int by_first_seen(const void *left, const void *right) {
  const bf_ledger_run *a = ((const version *)left)->given, *b = ((const version *)right)->given;
  if (a->first_seen_at != b->first_seen_at)
    return BF_COMPARE(a->first_seen_at, b->first_seen_at);
  /* Revisions with one date have no order, so the one that was stored first stands. */
  if (a->is_waiting != b->is_waiting && !bf_digest_equal(a->revision, b->revision))
    return BF_COMPARE(a->is_waiting, b->is_waiting);
  return memcmp(&b->basis, &a->basis, sizeof a->basis);
}

static versions list_versions(bf_arena *arena, const bf_ledger_result *result) {
  versions all = {0};
  for (bf_ledger_run *run = result->runs; run; run = run->next) {
    bool gives_way = bf_is_replaced(run);
    for (const bf_ledger_run *other = result->waiting; other; other = other->next)
      gives_way |= other->replaces == run;
    if (!gives_way)
      BF_PUSH(arena, all, (version){run});
  }
  for (bf_ledger_run *run = result->waiting; run; run = run->next)
    BF_PUSH(arena, all, (version){run});
  BF_SORT(all, by_first_seen);
  return all;
}

static bool same_measurement(const bf_ledger_run *a, const bf_ledger_run *b) {
  if (bf_digest_is_set(a->measurement) && bf_digest_is_set(b->measurement))
    return bf_digest_equal(a->measurement, b->measurement);
  return a->latency_ms == b->latency_ms && bf_digest_equal(a->environment, b->environment);
}

/* A run that came with its definition gives that up only if the readings on both sides of its finish agree on
 * another, and the source itself has shown the result. A provisional one does at the next reading. */
static bool keeps_definition(const bf_ledger_result *result, const bf_ledger_run *run, bf_time finished_at) {
  if (run->definition_name)
    return bf_digest_is_set(run->basis) && bf_last_definition_reading(result->benchmark) < finished_at;
  return result->figures_at == BF_NONE || !bf_readings_exclude(result->benchmark, run->workload, finished_at);
}

/* Gives `run` the parts that it should have. False if that cannot be done yet. */
static bool assign_parts(bf_ledger *ledger, bf_ledger_result *result, const versions *all,
                         const version *each, bf_ledger_run *run) {
  const bf_ledger_benchmark *benchmark = result->benchmark;
  const version *first = all->items;
  while (first != each && !same_measurement(first->given, run))
    first++;
  bf_time at = bf_finished_at(run);
  /* A source does not date a changed latency, so that counts as finished when a poll came and found it. */
  if (all->items->given->first_seen_at < run->first_seen_at)
    at = bf_integer_or(run->visited_at, run->first_seen_at);
  /* A dry run has not stored the definitions that it has read. */
  if (first == each &&
      (keeps_definition(result, run, at) || (ledger->is_dry_run && bf_digest_is_set(run->operation))))
    return true;

  bool assigned;
  if (first != each) {
    if (!first->stored)
      return false;
    assigned = use_parts_of(ledger, run, first->stored);
  } else {
    const bf_definition *definition = bf_definition_at(benchmark, at);
    bool will_be_read = run->may_wait && benchmark->removed_at == BF_NONE;
    if (!definition || (will_be_read && bf_last_definition_reading(benchmark) < at))
      return false;
    assigned = use_definition(ledger, run, definition);
  }
  result->needs_manifests |= !assigned;
  return assigned;
}

/* ---- Storing ---- */

/* The stored run with that digest, which is added if need be. NULL if it is another result's. */
static bf_ledger_run *store(bf_step *step, bf_ledger_result *result, const bf_ledger_run *assigned) {
  bf_ledger *ledger = step->ledger;
  bf_ledger_run *run = bf_find_run(result, assigned->digest);
  if (run && !bf_is_replaced(run)) {
    bool is_first = assigned->first_seen_at <= run->first_seen_at;
    bf_merge_run(run, assigned, is_first);
    if (is_first) {
      run->dirty |= !bf_digest_equal(run->basis, assigned->basis) ||
                    !bf_text_equal(run->definition_name, assigned->definition_name);
      run->basis = assigned->basis;
      run->definition_name = assigned->definition_name;
    }
    return run;
  }
  if (!run && bf_ledger_has_run_digest(ledger, assigned->digest))
    return NULL;
  bool is_new = !run || run->fresh;
  step->outcome.tally.added += !run;
  if (!run)
    run = bf_ledger_add_run(ledger, result);
  bf_ledger_run *next = run->next;
  *run = *assigned;
  run->next = next;
  run->fresh = is_new ? run->whole : NULL;
  run->replaces = NULL;
  run->is_waiting = run->may_wait = run->is_newest = false;
  run->state = BF_SUPERSEDED;
  run->reason = NULL;
  run->under_floor = bf_is_under_floor(result->benchmark, run);
  run->dirty = step->outcome.changed = true;
  bf_ledger_note_run_digest(ledger, run->digest);
  bf_ledger_add_manifest(ledger, run->whole->manifest);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    bf_ledger_add_manifest(ledger, run->whole->parts[i]);
  return run;
}

static void stop_waiting(bf_ledger_result *result, const bf_ledger_run *run) {
  bf_ledger_run **link = &result->waiting;
  while (*link != run)
    link = &(*link)->next;
  *link = run->next;
  result->waiting_dirty = true;
}

static void assign(bf_step *step, bf_ledger_result *result, const versions *all, version *each) {
  bf_ledger_run *given = each->given, run = *given;
  bf_ledger_run *old = given->is_waiting ? given->replaces : given;
  if (!assign_parts(step->ledger, result, all, each, &run))
    return;
  if (given->is_waiting)
    stop_waiting(result, given);
  each->stored = store(step, result, &run);
  if (each->stored && run.is_newest)
    result->next_current = each->stored;
  if (!old || !each->stored || old == each->stored)
    return;
  if (old == result->next_current)
    result->next_current = each->stored;
  if (old == result->current)
    bf_make_current(step, result, each->stored, "replaced");
  old->reason = BF_REPLACED;
  old->dirty = step->outcome.changed = true;
}

void bf_assign_definitions(bf_step *step, bf_ledger_result *result) {
  bf_keep_repeated_definition(&step->ledger->arena, result->benchmark);
  const bf_ledger_run *known_before = result->runs;
  versions all = list_versions(&step->ledger->arena, result);
  result->needs_manifests = false;
  bf_ledger_run *last = NULL;
  BF_EACH (each, all) {
    assign(step, result, &all, each);
    if (each->stored)
      last = each->stored;
  }
  if (!result->next_current && !result->current)
    result->next_current = last;
  if (result->next_current && result->next_current != result->current)
    bf_make_current(step, result, result->next_current, NULL);
  result->next_current = NULL;
  bf_fill_participant_id(result, result->objected_participant_id);

  for (const bf_ledger_run *run = result->runs; run != known_before; run = run->next)
    BF_EACH (each, all)
      if (each->stored == run && run != result->current && each->given->is_waiting && !each->given->replaces)
        bf_report_late_run(step, result, run);
}
