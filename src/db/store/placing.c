/* Runs that wait for their definition, and the loading of what it takes to place them. That is rare, so a
 * ledger gets it only after the rules have said where it is needed. */
#include "private.h"

/* ---- Waiting runs ---- */

static void waiting_columns(bf_columns columns, bf_ledger_run *run) {
  bf_column_boolean(columns, &run->is_newest);
  bf_column_digest(columns, &run->fingerprint);
  bf_column_digest(columns, &run->measurement);
  bf_column_text(columns, &run->participant_id);
  bf_column_number(columns, &run->latency_ms);
  bf_column_number(columns, &run->score);
  bf_column_time(columns, &run->first_seen_at);
  bf_column_time(columns, &run->visited_at);
  bf_column_choice(columns, &run->origin, bf_origin_names, BF_ORIGIN_COUNT);
  bf_column_text(columns, &run->variant);
  bf_column_text(columns, &run->label.solution);
  bf_column_boolean(columns, &run->label.is_baseline);
  bf_column_text(columns, &run->label.url);
  bf_column_text(columns, &run->label.solution_url);
}

static const bf_manifest *new_manifest(bf_arena *arena, const char *kind, const char *body,
                                       const char *metadata) {
  bf_manifest *manifest = BF_NEW(arena, bf_manifest);
  *manifest = (bf_manifest){(bf_kind)bf_text_choice(kind, bf_kind_names, BF_KIND_COUNT),
                            bf_digest_of_bytes(bf_bytes_of(body)), bf_arena_text(arena, body),
                            bf_arena_text(arena, metadata)};
  return manifest;
}

static const bf_manifest *unpack_manifest(bf_arena *arena, const json_t *packed) {
  if (!packed)
    return NULL;
  return new_manifest(arena, json_string_value(json_array_get(packed, 0)),
                      json_string_value(json_array_get(packed, 1)),
                      json_string_value(json_array_get(packed, 2)));
}

static void pack_manifest(json_t *all, const bf_manifest *manifest) {
  if (manifest)
    json_array_append_new(
        all, json_pack("[s s s]", bf_kind_names[manifest->kind], manifest->body, manifest->metadata));
}

static bool read_waiting_run(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_arena *arena = &ledger->arena;
  bf_ledger_result *result = bf_map_get(&ledger->results, bf_record_text(record));
  bf_ledger_run *draft = BF_NEW(arena, bf_ledger_run);
  *draft = (bf_ledger_run){result->drafts, .definition_name = "", .is_draft = true, .may_wait = true};
  result->drafts = draft;

  json_t *manifests = bf_json_read_text(bf_record_text(record));
  const bf_manifest *manifest = unpack_manifest(arena, json_array_get(manifests, 0));
  json_t *document = bf_json_read_text(manifest->body);
  bf_mapped_run *whole = bf_run_from_manifest(arena, draft, manifest, json_object_get(document, "spec"));
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    whole->parts[i] = unpack_manifest(arena, json_array_get(manifests, i + 1));
  json_decref(document);
  json_decref(manifests);
  whole->gpu = bf_read_text(arena, record);
  whole->stack = bf_read_text(arena, record);
  waiting_columns(BF_LOADING(record, arena), draft);
  bf_need_participant(ledger, draft->participant_id);
  return true;
}

bool bf_waiting_runs_load(bf_store *store, bf_ledger *ledger, const bf_map *external_ids, bf_error *error) {
  return bf_store_run_keys(store, bf_sql_load_waiting_runs, external_ids, read_waiting_run, ledger, error);
}

static void add_waiting_run(bf_params *params, bf_arena *arena, const bf_ledger_result *result,
                            bf_ledger_run *draft) {
  json_t *manifests = json_array();
  pack_manifest(manifests, draft->whole->manifest);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    pack_manifest(manifests, draft->whole->parts[i]);
  bf_start_row(params, result->external_id);
  bf_params_text(params, result->benchmark->key);
  bf_params_time(params, draft->observed_at);
  bf_params_text(params, bf_canonical_text_of_new(arena, manifests));
  bf_params_text(params, draft->whole->gpu);
  bf_params_text(params, draft->whole->stack);
  waiting_columns(BF_SAVING(params), draft);
}

bool bf_waiting_runs_save(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_params stale = bf_source_params(store), params = bf_source_params(store);
  BF_EACH (entry, ledger->results) {
    const bf_ledger_result *result = entry->value;
    if (result->drafts_dirty && result->stored)
      bf_start_row(&stale, result->external_id);
    for (bf_ledger_run *draft = result->drafts; draft && result->drafts_dirty; draft = draft->next)
      add_waiting_run(&params, &ledger->arena, result, draft);
  }
  bool saved = bf_store_write_rows(store, bf_sql_delete_waiting_runs, &stale, error) &&
               bf_store_write_rows(store, bf_sql_insert_waiting_runs, &params, error);
  bf_params_free(&params);
  return saved;
}

/* ---- Placing ---- */

/* Loads the results that wait, and those that a new reading of a definition may move. */
static bool load_unplaced(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_map found = {0}, missing = {0};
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
  if (!bf_store_run_rows(store, bf_sql_find_results_to_place, &params, bf_read_key,
                         &(bf_key_set){&ledger->arena, &found}, error))
    return false;

  BF_EACH (entry, found)
    if (!bf_map_get(&ledger->results, entry->key))
      bf_map_put(&missing, &ledger->arena, entry->key, ledger);
  return !missing.count || bf_results_load(store, ledger, &missing, error);
}

static bool read_manifest(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  const char *kind = bf_record_text(record), *body = bf_record_text(record);
  bf_ledger_add_manifest(ledger, new_manifest(&ledger->arena, kind, body, bf_record_text(record)));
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
    for (const bf_ledger_run *draft = result->drafts; draft; draft = draft->next)
      ask_for(&params, draft->implementation);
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

bool bf_ledger_place_runs(bf_store *store, bf_step *step, bf_error *error) {
  bf_ledger *ledger = step->ledger;
  bf_map needy = {0};
  if (step->reading->origin == BF_SNAPSHOT && !ledger->benchmarks.count)
    return true;
  if (!load_unplaced(store, ledger, error))
    return false;
  BF_LIST(bf_ledger_result *) unplaced = {0};
  BF_EACH (entry, ledger->results) {
    bf_ledger_result *result = entry->value;
    if (result->drafts || result->needs_manifests || result->benchmark->moves_runs_after != BF_NEVER) {
      BF_PUSH(&ledger->arena, unplaced, result);
      bf_map_put(&needy, &ledger->arena, entry->key, result);
    }
  }
  if (!load_manifests(store, ledger, &needy, error))
    return false;
  /* Oldest first, as a list's rows are. */
  BF_SORT(unplaced, by_ordinal);
  BF_EACH (result, unplaced)
    bf_place_runs(step, *result);
  return true;
}
