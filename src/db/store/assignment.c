/* Loads what it takes to assign runs their definitions. That is rare, so a ledger gets it only after the
 * rules have said where it is needed. */
#include "private.h"

/* Loads the results that wait or are provisional, and those that a new reading of a definition may move. */
static bool load_unassigned(bf_store *store, bf_ledger *ledger, bf_map *found, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_map missing = {0};
  /* The statement must run even without a benchmark: a cached reply may have ended the waiting. */
  bf_start_row(&params, "");
  bf_params_time(&params, BF_NEVER);
  BF_EACH (entry, ledger->benchmarks) {
    const bf_ledger_benchmark *benchmark = entry->value;
    if (!benchmark->periods_dirty)
      continue;
    bf_start_row(&params, benchmark->key);
    bf_params_time(&params, benchmark->moves_runs_after);
  }
  if (!bf_store_run_rows(store, bf_sql_find_results_to_assign, &params, bf_read_key,
                         &(bf_key_set){&ledger->arena, found}, error))
    return false;

  BF_EACH (entry, *found)
    if (!bf_map_get(&ledger->results, entry->key))
      bf_map_put(&missing, &ledger->arena, entry->key, ledger);
  return !missing.count || bf_results_load(store, ledger, &missing, error);
}

static bool read_manifest(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  const char *kind = bf_record_text(record), *body = bf_record_text(record);
  bf_ledger_add_manifest(ledger, bf_stored_manifest(&ledger->arena, kind, body, bf_record_text(record)));
  return true;
}

static void ask_for(bf_params *params, bf_digest digest) {
  bf_params_row(params);
  bf_params_digest(params, digest);
}

static bool load_manifests(bf_store *store, bf_ledger *ledger, const bf_map *results, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (entry, *results) {
    const bf_ledger_result *result = entry->value;
    for (const bf_ledger_run *run = result->runs; run; run = run->next)
      ask_for(&params, run->implementation);
    for (const bf_ledger_run *run = result->waiting; run; run = run->next)
      ask_for(&params, run->implementation);
    BF_EACH (period, result->benchmark->periods) {
      ask_for(&params, period->definition.operation);
      ask_for(&params, period->definition.suite);
    }
  }
  return bf_store_run_rows(store, bf_sql_load_manifests, &params, read_manifest, ledger, error) &&
         bf_whole_runs_load(store, ledger, results, error);
}

static int by_ordinal(const void *left, const void *right) {
  const bf_ledger_result *a = *(bf_ledger_result *const *)left, *b = *(bf_ledger_result *const *)right;
  return BF_COMPARE(a->ordinal, b->ordinal);
}

bool bf_ledger_assign_definitions(bf_store *store, bf_step *step, bf_error *error) {
  bf_ledger *ledger = step->ledger;
  bf_map found = {0}, needy = {0};
  if (step->reading->origin == BF_SNAPSHOT && !ledger->benchmarks.count)
    return true;
  if (!load_unassigned(store, ledger, &found, error))
    return false;
  BF_LIST(bf_ledger_result *) unassigned = {0};
  BF_EACH (entry, ledger->results) {
    bf_ledger_result *result = entry->value;
    if (result->waiting || result->needs_manifests || bf_map_get(&found, entry->key) ||
        result->benchmark->moves_runs_after != BF_NEVER) {
      BF_PUSH(&ledger->arena, unassigned, result);
      bf_map_put(&needy, &ledger->arena, entry->key, result);
    }
  }
  if (!load_manifests(store, ledger, &needy, error))
    return false;
  /* Oldest first, as a list's rows are. */
  BF_SORT(unassigned, by_ordinal);
  BF_EACH (result, unassigned)
    bf_assign_definitions(step, *result);
  return true;
}
