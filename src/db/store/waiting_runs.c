/* Loads and saves the runs that wait for their definition. They are kept whole, with all their manifests. */
#include "private.h"

void bf_label_columns(bf_columns columns, bf_ledger_run *run) {
  bf_column_text(columns, &run->variant);
  bf_column_text(columns, &run->label.solution);
  bf_column_boolean(columns, &run->label.is_baseline);
  bf_column_text(columns, &run->label.url);
  bf_column_text(columns, &run->label.solution_url);
}

static void waiting_columns(bf_columns columns, bf_ledger_run *run) {
  bf_column_boolean(columns, &run->is_newest);
  bf_column_digest(columns, &run->fingerprint);
  bf_column_digest(columns, &run->measurement);
  bf_column_text(columns, &run->participant_id);
  bf_column_number(columns, &run->latency_ms);
  bf_column_number(columns, &run->score);
  bf_column_time(columns, &run->first_seen_at);
  bf_column_time(columns, &run->visited_at);
  bf_column_time(columns, &run->finished_at);
  bf_column_choice(columns, &run->origin, bf_origin_names, BF_ORIGIN_COUNT);
  bf_label_columns(columns, run);
}

const bf_manifest *bf_stored_manifest(bf_arena *arena, const char *kind, const char *body,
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
  return bf_stored_manifest(arena, json_string_value(json_array_get(packed, 0)),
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
  bf_ledger_run *run = BF_NEW(arena, bf_ledger_run);
  *run = (bf_ledger_run){result->waiting, .definition_name = "", .is_waiting = true, .may_wait = true};
  result->waiting = run;

  json_t *manifests = bf_json_read_text(bf_record_text(record));
  const bf_manifest *manifest = unpack_manifest(arena, json_array_get(manifests, 0));
  json_t *document = bf_json_read_text(manifest->body);
  bf_mapped_run *whole = bf_run_from_manifest(arena, run, manifest, json_object_get(document, "spec"));
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    whole->parts[i] = unpack_manifest(arena, json_array_get(manifests, i + 1));
  json_decref(document);
  json_decref(manifests);
  whole->gpu = bf_read_text(arena, record);
  whole->stack = bf_read_text(arena, record);
  waiting_columns(BF_LOADING(record, arena), run);
  bf_need_participant(ledger, run->participant_id);
  return true;
}

bool bf_waiting_runs_load(bf_store *store, bf_ledger *ledger, const bf_map *external_ids, bf_error *error) {
  return bf_store_run_keys(store, bf_sql_load_waiting_runs, external_ids, read_waiting_run, ledger, error);
}

static void add_waiting_run(bf_params *params, bf_arena *arena, const bf_ledger_result *result,
                            bf_ledger_run *run) {
  json_t *manifests = json_array();
  pack_manifest(manifests, run->whole->manifest);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    pack_manifest(manifests, run->whole->parts[i]);
  bf_start_row(params, result->external_id);
  bf_params_text(params, result->benchmark->key);
  bf_params_time(params, run->observed_at);
  bf_params_text(params, bf_canonical_text_of_new(arena, manifests));
  bf_params_text(params, run->whole->gpu);
  bf_params_text(params, run->whole->stack);
  waiting_columns(BF_SAVING(params), run);
}

bool bf_waiting_runs_save(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_params stale = bf_source_params(store), params = bf_source_params(store);
  BF_EACH (entry, ledger->results) {
    const bf_ledger_result *result = entry->value;
    if (result->waiting_dirty && result->stored)
      bf_start_row(&stale, result->external_id);
    for (bf_ledger_run *run = result->waiting; run && result->waiting_dirty; run = run->next)
      add_waiting_run(&params, &ledger->arena, result, run);
  }
  bool saved = bf_store_write_rows(store, bf_sql_delete_waiting_runs, &stale, error) &&
               bf_store_write_rows(store, bf_sql_insert_waiting_runs, &params, error);
  bf_params_free(&params);
  return saved;
}
