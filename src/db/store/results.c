/* Loads and saves a ledger's results and their runs. */
#include "private.h"

static void result_columns(bf_columns columns, bf_ledger_result *result) {
  bf_column_integer(columns, &result->ordinal);
  bf_column_time(columns, &result->listed_at);
  bf_column_time(columns, &result->absent_at);
  bf_column_text(columns, &result->objection);
  bf_column_choice(columns, &result->presence, bf_presence_names, BF_PRESENCE_COUNT);
  bf_column_choice(columns, &result->override, bf_override_names, BF_OVERRIDE_COUNT);
  bf_column_text(columns, &result->override_reason);
  bf_column_text(columns, &result->participant_name);
  bf_column_time(columns, &result->verdict_at);
  bf_column_time(columns, &result->figures_at);
  bf_column_text(columns, &result->task);
  bf_column_digest(columns, &result->slot);
  bf_column_digest(columns, &result->last_revision);
  bf_column_text(columns, &result->objected_participant_id);
  bf_column_boolean(columns, &result->from_catalog);
}

/* What may change after a run is stored. */
static void run_state_columns(bf_columns columns, bf_ledger_run *run) {
  bf_column_text(columns, &run->participant_id);
  bf_column_boolean(columns, &run->under_floor);
  bf_column_choice(columns, &run->state, bf_state_names, BF_STATE_COUNT);
  bf_column_text(columns, &run->reason);
  bf_column_time(columns, &run->first_seen_at);
  bf_column_digest(columns, &run->basis);
  bf_column_digest(columns, &run->revision);
  bf_column_choice(columns, &run->origin, bf_origin_names, BF_ORIGIN_COUNT);
  bf_label_columns(columns, run);
  bf_column_text(columns, &run->definition_name);
  bf_column_time(columns, &run->visited_at);
  bf_column_time(columns, &run->finished_at);
}

static void run_columns(bf_columns columns, bf_ledger_run *run) {
  run_state_columns(columns, run);
  bf_column_digest(columns, &run->comparison_key);
  bf_column_digest(columns, &run->implementation);
  bf_column_integer(columns, &run->latency_ns);
  bf_column_number(columns, &run->latency_ms);
  bf_column_number(columns, &run->score);
  bf_column_time(columns, &run->observed_at);
  bf_column_digest(columns, &run->fingerprint);
  bf_column_digest(columns, &run->measurement);
}

/* What the runs with one comparison key share. */
static void comparison_columns(bf_columns columns, bf_ledger_run *run) {
  bf_column_digest(columns, &run->operation);
  bf_column_digest(columns, &run->workload);
  bf_column_digest(columns, &run->protocol);
  bf_column_digest(columns, &run->environment);
}

/* ---- Loading ---- */

static bool read_result(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_columns columns = BF_LOADING(record, &ledger->arena);
  const char *external_id = bf_record_text(record);
  bf_ledger_result *result = bf_ledger_result_of(ledger, external_id, bf_record_text(record));
  result->stored = true;
  result_columns(columns, result);
  bf_need_participant(ledger, result->objected_participant_id);

  bf_digest digest = bf_record_digest(record);
  if (!bf_digest_is_set(digest))
    return true;
  bf_ledger_run *run = bf_ledger_add_run(ledger, result);
  run->digest = digest;
  run_columns(columns, run);
  comparison_columns(columns, run);
  if (run->state != BF_SUPERSEDED)
    result->current = run;
  bf_need_participant(ledger, run->participant_id);
  bf_ledger_note_run_digest(ledger, digest);
  return true;
}

static bool read_hold(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_result *result = bf_map_get(&ledger->results, bf_record_text(record));
  if (result && !result->contradiction) {
    result->contradiction = bf_read_text(&ledger->arena, record);
    result->contradicted_at = bf_record_time(record);
  }
  return true;
}

bool bf_results_load(bf_store *store, bf_ledger *ledger, const bf_map *external_ids, bf_error *error) {
  if (!bf_store_run_keys(store, bf_sql_load_results, external_ids, read_result, ledger, error))
    return false;
  if (ledger->results.count &&
      (!bf_store_run_keys(store, bf_sql_load_holds, &ledger->benchmarks, read_hold, ledger, error) ||
       !bf_waiting_runs_load(store, ledger, external_ids, error)))
    return false;
  return bf_benchmarks_load(store, ledger, error) && bf_participants_load(store, ledger, error);
}

static bool read_run_digest(bf_record *record, void *context) {
  bf_ledger_note_run_digest(context, bf_record_digest(record));
  return true;
}

bool bf_ledger_load_run_digests(bf_store *store, bf_ledger *ledger, bf_params *digests, bf_error *error) {
  return bf_store_run_rows(store, bf_sql_find_run_digests, digests, read_run_digest, ledger, error);
}

static bool read_whole_run(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  const bf_ledger_result *result = bf_map_get(&ledger->results, bf_record_text(record));
  bf_ledger_run *run = bf_find_run(result, bf_record_digest(record));
  bf_manifest *manifest = BF_NEW(&ledger->arena, bf_manifest);
  *manifest = (bf_manifest){BF_BENCHMARK_RUN, run->digest, bf_read_text(&ledger->arena, record)};
  manifest->metadata = bf_read_text(&ledger->arena, record);
  bf_mapped_run *whole = BF_NEW(&ledger->arena, bf_mapped_run);
  run->whole = whole;
  whole->manifest = manifest;
  whole->status = bf_read_text(&ledger->arena, record);
  whole->gpu = bf_read_text(&ledger->arena, record);
  whole->stack = bf_read_text(&ledger->arena, record);
  return true;
}

bool bf_whole_runs_load(bf_store *store, bf_ledger *ledger, const bf_map *results, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (entry, *results) {
    for (const bf_ledger_run *run = ((bf_ledger_result *)entry->value)->runs; run; run = run->next) {
      bf_params_row(&params);
      bf_params_digest(&params, run->digest);
    }
  }
  return bf_store_run_rows(store, bf_sql_load_whole_runs, &params, read_whole_run, ledger, error);
}

/* ---- Saving ---- */

static bool save_results(bf_saver *saver, const char *sql, bool stored) {
  bf_params params = bf_source_params(saver->store);
  BF_EACH (entry, saver->ledger->results) {
    bf_ledger_result *result = entry->value;
    if (!result->dirty || result->stored != stored)
      continue;
    bf_start_row(&params, result->external_id);
    bf_params_text(&params, result->benchmark->key);
    result_columns(BF_SAVING(&params), result);
  }
  return bf_store_write_rows(saver->store, sql, &params, saver->error);
}

static bool insert_groups(bf_saver *saver) {
  bf_params params = bf_source_params(saver->store);
  const bf_ledger_benchmark *previous_benchmark = NULL;
  bf_digest previous_key = {0};
  BF_EACH (entry, saver->ledger->results) {
    const bf_ledger_result *result = entry->value;
    for (bf_ledger_run *run = result->runs; run; run = run->next) {
      bool repeats = previous_benchmark && previous_benchmark == result->benchmark &&
                     bf_digest_equal(previous_key, run->comparison_key);
      if (!run->fresh || repeats)
        continue;
      previous_benchmark = result->benchmark;
      previous_key = run->comparison_key;
      bf_start_row(&params, result->benchmark->key);
      bf_params_digest(&params, run->comparison_key);
      comparison_columns(BF_SAVING(&params), run);
      bf_params_text(&params, run->fresh->gpu);
      bf_params_text(&params, run->fresh->stack);
    }
  }
  return bf_store_write_rows(saver->store, bf_sql_insert_groups, &params, saver->error);
}

static bool update_runs(bf_saver *saver, bool superseded) {
  bf_params params = bf_cursor_params(saver->store, saver->cursor);
  BF_EACH (entry, saver->ledger->results) {
    const bf_ledger_result *result = entry->value;
    for (bf_ledger_run *run = result->runs; run; run = run->next) {
      if (!run->dirty || run->fresh || (run->state == BF_SUPERSEDED) != superseded)
        continue;
      bf_params_row(&params);
      bf_params_digest(&params, run->digest);
      run_state_columns(BF_SAVING(&params), run);
    }
  }
  return bf_save_exported_rows(saver, bf_sql_update_runs, &params);
}

static bool insert_runs(bf_saver *saver) {
  bf_params params = bf_cursor_params(saver->store, saver->cursor);
  BF_EACH (entry, saver->ledger->results) {
    const bf_ledger_result *result = entry->value;
    for (bf_ledger_run *run = result->runs; run; run = run->next) {
      if (!run->fresh)
        continue;
      bf_start_row(&params, result->external_id);
      bf_params_text(&params, result->benchmark->key);
      bf_params_text(&params, run->fresh->status);
      bf_params_digest(&params, run->digest);
      run_columns(BF_SAVING(&params), run);
    }
  }
  return bf_save_exported_rows(saver, bf_sql_insert_runs, &params);
}

/* Runs are superseded first: at no moment may a result have two current ones. */
bool bf_results_save(bf_saver *saver) {
  return save_results(saver, bf_sql_update_results, true) &&
         save_results(saver, bf_sql_insert_results, false) && insert_groups(saver) &&
         update_runs(saver, true) && update_runs(saver, false) && insert_runs(saver) &&
         bf_waiting_runs_save(saver->store, saver->ledger, saver->error);
}
