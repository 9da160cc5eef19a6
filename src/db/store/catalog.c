#include "private.h"
#include "rules/rules.h"

/* Records of two texts, as a map. */
typedef struct {
  bf_arena *arena;
  bf_map map;
} pairs;

static bool read_pair(bf_record *record, void *context) {
  pairs *self = context;
  const char *key = bf_arena_text(self->arena, bf_record_text(record));
  bf_map_put(&self->map, self->arena, key, bf_arena_text(self->arena, bf_record_text(record)));
  return true;
}

/* ---- Keys ---- */

static bool find_real_keys(bf_store *store, const bf_mentions *mentions, pairs *found, bf_error *error) {
  int64_t catalog_keys = 0;
  BF_EACH (mention, *mentions)
    catalog_keys += bf_text_starts_with(*mention->key, BF_CATALOG_PREFIX);
  if (mentions->count && !catalog_keys) {
    bf_params source = bf_source_params(store);
    if (!bf_db_query(store->db, bf_sql_count_catalog_keys, &source, bf_db_read_integer, &catalog_keys, error))
      return false;
  }
  bf_params params = bf_source_params(store);
  for (size_t i = 0; catalog_keys && i < mentions->count; i++) {
    bf_params_row(&params);
    bf_params_text(&params, *mentions->items[i].key);
    bf_params_text(&params, mentions->items[i].name);
    bf_params_text(&params, mentions->items[i].external_id);
    bf_params_integer(&params, mentions->items[i].ordinal ? *mentions->items[i].ordinal : BF_NONE);
  }
  return bf_store_run_rows(store, bf_sql_match_catalog_keys, &params, read_pair, found, error);
}

bool bf_catalog_match(bf_store *store, const bf_mentions *mentions, bf_error *error) {
  bf_arena scratch = {0};
  pairs found = {&scratch};
  bool matched = store->source_id == BF_NONE || find_real_keys(store, mentions, &found, error);
  BF_EACH (mention, *mentions) {
    const char *real = bf_map_get(&found.map, *mention->key);
    if (real)
      *mention->key = bf_arena_text(mention->arena, real);
  }
  bf_params params = bf_source_params(store);
  for (size_t i = 0; matched && !store->dry_run && i < found.map.count; i++) {
    bf_params_row(&params);
    bf_params_text(&params, found.map.items[i].key);
    bf_params_text(&params, found.map.items[i].value);
  }
  bf_arena_free(&scratch);
  return bf_store_run_rows(store, bf_sql_move_to_real_keys, &params, NULL, NULL, error) && matched;
}

bool bf_catalog_match_batch(bf_store *store, bf_batch *batch, bf_error *error) {
  bf_arena scratch = {0};
  bf_mentions mentions = {0};
  BF_EACH (pending, batch->replies) {
    bf_mapped_reply *reply = &(*pending)->mapped;
    if ((*pending)->reading.from_catalog)
      BF_PUSH(&scratch, mentions, (bf_mention){&reply->arena, &(*pending)->task.scope});
    BF_EACH (defined, reply->benchmarks)
      BF_PUSH(&scratch, mentions,
              (bf_mention){&reply->arena, &defined->benchmark.key, defined->benchmark.name});
    BF_EACH (shown, reply->boards) {
      if (shown->board.is_collection)
        continue;
      BF_PUSH(&scratch, mentions, (bf_mention){&reply->arena, &shown->board.key, shown->board.name});
      BF_EACH (entry, shown->entries)
        BF_PUSH(&scratch, mentions,
                (bf_mention){&reply->arena, &shown->board.key, .ordinal = &entry->entry.submission_id});
    }
    BF_EACH (row, reply->rows)
      if (bf_row_has_verdict(row))
        BF_PUSH(
            &scratch, mentions,
            (bf_mention){&reply->arena, &row->row.benchmark, NULL, row->row.external_id, &row->row.ordinal});
  }
  bool matched = bf_catalog_match(store, &mentions, error);
  bf_arena_free(&scratch);
  return matched;
}

/* ---- Runs ---- */

bool bf_catalog_complete_runs(bf_store *store, const bf_ledger *saved, bf_error *error) {
  bf_ledger ledger = {0};
  bf_map keys = {0};
  BF_EACH (entry, saved->benchmarks)
    bf_map_put(&keys, &ledger.arena, entry->key, entry->value);
  BF_EACH (entry, saved->boards)
    bf_map_put(&keys, &ledger.arena, ((const bf_ledger_board *)entry->value)->board.key, entry->value);
  pairs ids = {&ledger.arena};
  bool done = bf_store_run_keys(store, bf_sql_find_catalog_runs_to_complete, &keys, read_pair, &ids, error) &&
              bf_ledger_load_results(store, &ledger, &ids.map, error);
  bf_step step = {
      &ledger, &(bf_reading){&(bf_mapped_reply){0}, .seen_at = bf_store_now(store), .period = BF_ALL_TIME}};
  BF_EACH (entry, ledger.results)
    bf_fill_participant_id(entry->value, bf_map_get(&ids.map, entry->key));
  BF_EACH (entry, ledger.benchmarks)
    bf_judge_floors(&step, entry->value);
  done = done && bf_ledger_save(store, &ledger, error);
  bf_ledger_free(&ledger);
  return done;
}
