#include "private.h"

#include <inttypes.h>

bf_ordinals bf_read_ordinals(bf_arena *arena, bf_record *record) {
  bf_ordinals ordinals = {0};
  json_t *array = bf_json_read_text(bf_record_text(record));
  for (size_t i = 0; i < json_array_size(array); i++)
    BF_PUSH(arena, ordinals, json_integer_value(json_array_get(array, i)));
  json_decref(array);
  return ordinals;
}

void bf_params_ordinals(bf_params *params, const bf_ordinals *ordinals) {
  bf_buffer literal = {0};
  bf_buffer_char(&literal, '{');
  BF_EACH (ordinal, *ordinals)
    bf_buffer_format(&literal, "%s%" PRId64, ordinal == ordinals->items ? "" : ",", *ordinal);
  bf_buffer_char(&literal, '}');
  bf_params_text(params, literal.data);
  bf_buffer_free(&literal);
}

/* ---- Loading ---- */

static bool read_list_reading(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_list_state *list = &bf_ledger_benchmark_of(ledger, bf_record_text(record))->list;
  bf_list_reading reading = {.at = bf_record_time(record)};
  reading.claims_start = bf_record_boolean(record);
  reading.withdraws = bf_record_boolean(record);
  reading.ordinals = bf_read_ordinals(&ledger->arena, record);
  reading.lowest = bf_record_integer(record);
  reading.lowest_at = bf_record_time(record);
  reading.period.since = bf_record_time(record);
  reading.period.until = bf_record_time(record);
  reading.covers = bf_read_range(record);
  BF_PUSH(&ledger->arena, list->readings, reading);
  return true;
}

static bool read_skipped_row(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_arena *arena = &ledger->arena;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_skipped_row *skipped = BF_NEW(arena, bf_skipped_row);
  *skipped = (bf_skipped_row){.row = {bf_arena_text(arena, bf_record_text(record)), benchmark->key}};
  skipped->row.ordinal = bf_record_integer(record);
  skipped->row.listed_at = bf_record_time(record);
  skipped->row.observed_at = bf_record_time(record);
  skipped->row.participant_id = bf_arena_text(arena, bf_record_text(record));
  int kind = bf_text_choice(bf_record_text(record), bf_skipped_kind_names, BF_SKIPPED_KIND_COUNT);
  skipped->kind = (bf_skipped_kind)BF_MAX(kind, 0);
  skipped->reason = bf_arena_text(arena, bf_record_text(record));
  skipped->seen_at = bf_record_time(record);
  skipped->withdrawn_at = bf_record_time(record);
  bf_map_put(&benchmark->list.skipped, arena, skipped->row.external_id, skipped);
  return true;
}

bool bf_lists_load_named(bf_store *store, bf_ledger *ledger, const bf_map *keys, bf_error *error) {
  return bf_store_run_keys(store, bf_sql_load_list_readings, keys, read_list_reading, ledger, error) &&
         bf_store_run_keys(store, bf_sql_load_skipped_rows, keys, read_skipped_row, ledger, error);
}

bool bf_lists_load(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  bf_map keys = {0};
  BF_EACH (pending, batch->replies) {
    const bf_mapped_reply *reply = &(*pending)->mapped;
    if (reply->listing)
      bf_map_put(&keys, &ledger->arena, reply->listing->benchmark, ledger);
    BF_EACH (row, reply->rows)
      bf_map_put(&keys, &ledger->arena, row->row.benchmark, ledger);
  }
  return bf_lists_load_named(store, ledger, &keys, error);
}

int64_t bf_lowest_due_ordinal(bool claims_start, int64_t lowest) {
  return claims_start ? BF_NONE + 1 : BF_MAX(lowest, BF_NONE + 1);
}

int64_t bf_lowest_judged_ordinal(const bf_ledger_benchmark *benchmark, const bf_reading *reading) {
  const bf_listing *listing = reading->reply->listing;
  const bf_list_state *list = &benchmark->list;
  bool is_top = listing && listing->newest;
  int64_t lowest = is_top ? bf_lowest_due_ordinal(false, listing->range.from) : BF_NEVER;
  if (!is_top && benchmark->listing_at < reading->effective_at &&
      (!list->readings.count || list->readings.items[list->readings.count - 1].at < reading->effective_at))
    return lowest;
  /* The reading before this one counts too: it has the first of two misses. */
  for (size_t i = list->readings.count; i-- > 0;) {
    const bf_list_reading *kept = &list->readings.items[i];
    if (kept->withdraws)
      lowest = BF_MIN(lowest, bf_lowest_due_ordinal(kept->claims_start, kept->lowest));
    if (kept->at < reading->effective_at)
      break;
  }
  BF_EACH (ordinal, benchmark->confirmed)
    lowest = BF_MIN(lowest, *ordinal);
  return lowest;
}

/* ---- Saving ---- */

static void add_readings(bf_params *params, const bf_ledger_benchmark *benchmark) {
  BF_EACH (reading, benchmark->list.readings) {
    if (!reading->dirty)
      continue;
    bf_params_row(params);
    bf_params_text(params, benchmark->key);
    bf_params_time(params, benchmark->list.readings.items[0].at);
    bf_params_time(params, reading->at);
    bf_params_boolean(params, reading->claims_start);
    bf_params_boolean(params, reading->withdraws);
    bf_params_ordinals(params, &reading->ordinals);
    bf_params_integer(params, reading->lowest);
    bf_params_time(params, reading->lowest_at);
    bf_params_time(params, reading->period.since);
    bf_params_time(params, reading->period.until);
    bf_params_range(params, reading->covers);
  }
}

static void add_skipped(bf_params *params, const bf_ledger_benchmark *benchmark) {
  BF_EACH (entry, benchmark->list.skipped) {
    const bf_skipped_row *skipped = entry->value;
    if (!skipped->dirty || skipped->answered)
      continue;
    bf_params_row(params);
    bf_params_text(params, benchmark->key);
    bf_params_text(params, entry->key);
    bf_params_integer(params, skipped->row.ordinal);
    bf_params_time(params, skipped->row.listed_at);
    bf_params_time(params, skipped->row.observed_at);
    bf_params_text(params, skipped->row.participant_id);
    bf_params_text(params, bf_skipped_kind_names[skipped->kind]);
    bf_params_text(params, skipped->reason);
    bf_params_time(params, skipped->seen_at);
    bf_params_time(params, skipped->withdrawn_at);
  }
}

static void add_answered(bf_params *params, const bf_ledger_benchmark *benchmark) {
  BF_EACH (entry, benchmark->list.skipped) {
    if (!((const bf_skipped_row *)entry->value)->answered)
      continue;
    bf_params_row(params);
    bf_params_text(params, benchmark->key);
    bf_params_text(params, entry->key);
  }
}

bool bf_lists_save(bf_store *store, const bf_ledger *ledger, bf_error *error) {
  static const struct {
    const char *sql;
    void (*add_rows)(bf_params *, const bf_ledger_benchmark *);
  } statements[] = {{bf_sql_save_list_readings, add_readings},
                    {bf_sql_save_skipped_rows, add_skipped},
                    {bf_sql_delete_skipped_rows, add_answered}};
  for (size_t i = 0; i < BF_COUNT(statements); i++) {
    bf_params params = bf_source_params(store);
    BF_EACH (entry, ledger->benchmarks)
      statements[i].add_rows(&params, entry->value);
    if (!bf_store_run_rows(store, statements[i].sql, &params, NULL, NULL, error))
      return false;
  }
  return true;
}
