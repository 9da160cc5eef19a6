/* Joins what a catalog brought with what the source itself says, whichever comes first. A catalog knows a
 * benchmark only by name, and has no participant ids. */
#include "private.h"

static bool read_pair(bf_record *record, void *context) {
  const bf_key_set *into = context;
  const char *key = bf_read_text(into->arena, record);
  bf_map_put(into->keys, into->arena, key, bf_arena_text(into->arena, bf_record_text(record)));
  return true;
}

/* ---- Keys ---- */

static bool find_real_keys(bf_store *store, const bf_key_uses *uses, bf_key_set *found, bf_error *error) {
  int64_t catalog_keys = 0;
  BF_EACH (use, *uses)
    catalog_keys += bf_text_starts_with(*use->key, BF_CATALOG_PREFIX);
  if (uses->count && !catalog_keys) {
    bf_params source = bf_source_params(store);
    if (!bf_db_query(store->db, bf_sql_count_catalog_keys, &source, bf_db_read_integer, &catalog_keys, error))
      return false;
  }
  if (!catalog_keys)
    return true;
  bf_params params = bf_source_params(store);
  BF_EACH (use, *uses) {
    bf_start_row(&params, *use->key);
    bf_params_text(&params, use->name);
    bf_params_text(&params, use->external_id);
    bf_params_integer(&params, use->ordinal ? *use->ordinal : BF_NONE);
  }
  return bf_store_run_rows(store, bf_sql_match_catalog_keys, &params, read_pair, found, error);
}

bool bf_catalog_match(bf_store *store, const bf_key_uses *uses, bf_error *error) {
  bf_arena scratch = {0};
  bf_map found = {0};
  bool matched =
      store->source_id == BF_NONE || find_real_keys(store, uses, &(bf_key_set){&scratch, &found}, error);
  BF_EACH (use, *uses) {
    const char *real = bf_map_get(&found, *use->key);
    if (real)
      *use->key = bf_arena_text(use->arena, real);
  }
  bf_params params = bf_source_params(store);
  for (size_t i = 0; matched && !store->dry_run && i < found.count; i++) {
    bf_start_row(&params, found.items[i].key);
    bf_params_text(&params, found.items[i].value);
  }
  bf_arena_free(&scratch);
  return bf_store_write_rows(store, bf_sql_move_to_real_keys, &params, error) && matched;
}

bool bf_catalog_match_batch(bf_store *store, bf_batch *batch, bf_error *error) {
  bf_arena scratch = {0};
  bf_key_uses uses = {0};
  BF_EACH (pending, batch->replies) {
    bf_mapped_reply *reply = &(*pending)->mapped;
    if ((*pending)->reading.origin == BF_CATALOG)
      BF_PUSH(&scratch, uses, (bf_key_use){&reply->arena, &(*pending)->task.scope});
    BF_EACH (defined, reply->benchmarks)
      BF_PUSH(&scratch, uses, (bf_key_use){&reply->arena, &defined->benchmark.key, defined->benchmark.name});
    BF_EACH (shown, reply->boards) {
      if (shown->board.is_collection)
        continue;
      BF_PUSH(&scratch, uses, (bf_key_use){&reply->arena, &shown->board.key, shown->board.name});
      BF_EACH (entry, shown->entries)
        BF_PUSH(&scratch, uses,
                (bf_key_use){&reply->arena, &shown->board.key, .ordinal = &entry->entry.submission_id});
    }
    BF_EACH (row, reply->rows)
      if (bf_row_has_verdict(row))
        BF_PUSH(
            &scratch, uses,
            (bf_key_use){&reply->arena, &row->row.benchmark, NULL, row->row.external_id, &row->row.ordinal});
  }
  bool matched = bf_catalog_match(store, &uses, error);
  bf_arena_free(&scratch);
  return matched;
}

/* ---- Runs ---- */

static void complete_runs(bf_step *step, const bf_map *participant_ids) {
  BF_EACH (entry, step->ledger->results)
    bf_fill_participant_id(entry->value, bf_map_get(participant_ids, entry->key));
  BF_EACH (entry, step->ledger->benchmarks)
    bf_judge_floors(step, entry->value);
}

bool bf_catalog_complete_runs(bf_store *store, const bf_ledger *saved, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_key_rows(&params, &saved->benchmarks);
  BF_EACH (entry, saved->boards)
    bf_start_row(&params, ((const bf_ledger_board *)entry->value)->board.key);
  bf_corrector corrector = {bf_sql_find_catalog_runs_to_complete, read_pair, complete_runs,
                            bf_store_now(store)};
  return bf_store_correct(store, &corrector, &params, &(bf_tally){0}, error);
}
