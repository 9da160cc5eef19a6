/* Loads and saves a ledger's benchmarks: their definitions and suites, and what is known of their lists. */
#include "private.h"

#include <inttypes.h>

/* They are loaded from a JSON array, and saved as the text of an SQL one. */
static void ordinals_column(bf_columns columns, bf_ordinals *ordinals) {
  if (columns.record) {
    json_t *array = bf_json_read_text(bf_record_text(columns.record));
    *ordinals = (bf_ordinals){0};
    for (size_t i = 0; i < json_array_size(array); i++)
      BF_PUSH(columns.arena, *ordinals, json_integer_value(json_array_get(array, i)));
    json_decref(array);
    return;
  }
  bf_buffer literal = {0};
  bf_buffer_char(&literal, '{');
  BF_EACH (ordinal, *ordinals)
    bf_buffer_format(&literal, "%s%" PRId64, ordinal == ordinals->items ? "" : ",", *ordinal);
  bf_buffer_char(&literal, '}');
  bf_params_text(columns.params, literal.data);
  bf_buffer_free(&literal);
}

static void definition_columns(bf_columns columns, bf_ledger_benchmark *benchmark) {
  bf_column_text(columns, &benchmark->name);
  bf_column_digest(columns, &benchmark->operation);
  bf_column_digest(columns, &benchmark->suite);
  bf_column_text(columns, &benchmark->facts);
  bf_column_boolean(columns, &benchmark->from_catalog);
}

/* The times travel as microseconds. */
static void period_columns(bf_columns columns, bf_definition_period *period) {
  bf_ordinals times = {period->read_times.items, period->read_times.count};
  bf_column_text(columns, &period->definition.name);
  bf_column_digest(columns, &period->definition.operation);
  bf_column_digest(columns, &period->definition.suite);
  ordinals_column(columns, &times);
  period->read_times = (bf_times){times.items, times.count};
}

static void suite_columns(bf_columns columns, bf_ledger_suite *suite) {
  bf_column_digest(columns, &suite->digest);
  bf_column_number(columns, &suite->floor_ms);
  bf_column_number(columns, &suite->bound_ms);
  bf_column_time(columns, &suite->read_at);
}

static void list_reading_columns(bf_columns columns, bf_list_reading *reading) {
  bf_column_time(columns, &reading->at);
  bf_column_boolean(columns, &reading->claims_start);
  bf_column_boolean(columns, &reading->withdraws);
  ordinals_column(columns, &reading->ordinals);
  bf_column_integer(columns, &reading->lowest);
  bf_column_time(columns, &reading->lowest_at);
  bf_column_time(columns, &reading->period.since);
  bf_column_time(columns, &reading->period.until);
  bf_column_range(columns, &reading->covers);
}

static void skipped_row_columns(bf_columns columns, bf_skipped_row *skipped) {
  bf_column_text(columns, &skipped->row.external_id);
  bf_column_integer(columns, &skipped->row.ordinal);
  bf_column_time(columns, &skipped->row.listed_at);
  bf_column_time(columns, &skipped->row.observed_at);
  bf_column_text(columns, &skipped->row.participant_id);
  bf_column_choice(columns, &skipped->kind, bf_skipped_kind_names, BF_SKIPPED_KIND_COUNT);
  bf_column_text(columns, &skipped->reason);
  bf_column_time(columns, &skipped->seen_at);
  bf_column_time(columns, &skipped->withdrawn_at);
}

/* ---- Loading: each row starts with its benchmark's key ---- */

static bool read_benchmark(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  definition_columns(BF_LOADING(record, &ledger->arena), benchmark);
  benchmark->definition_at = bf_record_time(record);
  benchmark->listing_at = bf_record_time(record);
  benchmark->removed_at = bf_record_time(record);
  benchmark->list.filled_at = bf_record_time(record);
  ordinals_column(BF_LOADING(record, &ledger->arena), &benchmark->confirmed);
  return true;
}

static bool read_suite(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_ledger_suite suite = {0};
  suite_columns(BF_LOADING(record, &ledger->arena), &suite);
  BF_PUSH(&ledger->arena, benchmark->suites, suite);
  return true;
}

static bool read_period(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_definition_period period = {0};
  period_columns(BF_LOADING(record, &ledger->arena), &period);
  BF_PUSH(&ledger->arena, benchmark->periods, period);
  return true;
}

static bool read_coverage(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_range range = {0};
  bf_column_range(BF_LOADING(record, &ledger->arena), &range);
  BF_PUSH(&ledger->arena, benchmark->coverage, range);
  return true;
}

bool bf_benchmarks_load(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_map keys = {0};
  BF_EACH (entry, ledger->benchmarks) {
    bf_ledger_benchmark *benchmark = entry->value;
    if (!benchmark->loaded)
      bf_map_put(&keys, &ledger->arena, entry->key, benchmark);
    benchmark->loaded = true;
  }
  return bf_store_run_keys(store, bf_sql_load_benchmarks, &keys, read_benchmark, ledger, error) &&
         bf_store_run_keys(store, bf_sql_load_suites, &keys, read_suite, ledger, error) &&
         bf_store_run_keys(store, bf_sql_load_definition_periods, &keys, read_period, ledger, error) &&
         bf_store_run_keys(store, bf_sql_load_coverage, &keys, read_coverage, ledger, error);
}

static bool read_list_reading(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_list_state *list = &bf_ledger_benchmark_of(ledger, bf_record_text(record))->list;
  bf_list_reading reading = {0};
  list_reading_columns(BF_LOADING(record, &ledger->arena), &reading);
  BF_PUSH(&ledger->arena, list->readings, reading);
  return true;
}

static bool read_skipped_row(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_skipped_row *skipped = BF_NEW(&ledger->arena, bf_skipped_row);
  *skipped = (bf_skipped_row){.row.benchmark = benchmark->key};
  skipped_row_columns(BF_LOADING(record, &ledger->arena), skipped);
  bf_map_put(&benchmark->list.skipped, &ledger->arena, skipped->row.external_id, skipped);
  return true;
}

bool bf_lists_load(bf_store *store, bf_ledger *ledger, const bf_map *keys, bf_error *error) {
  return bf_store_run_keys(store, bf_sql_load_list_readings, keys, read_list_reading, ledger, error) &&
         bf_store_run_keys(store, bf_sql_load_skipped_rows, keys, read_skipped_row, ledger, error);
}

void bf_list_skipped_ids(bf_ledger *ledger, bf_map *external_ids) {
  BF_EACH (entry, ledger->benchmarks)
    BF_EACH (skipped, ((bf_ledger_benchmark *)entry->value)->list.skipped)
      bf_map_put(external_ids, &ledger->arena, skipped->key, ledger);
}

/* ---- Saving ---- */

static void add_definition(bf_params *params, bf_ledger_benchmark *benchmark) {
  if (!benchmark->dirty)
    return;
  bf_start_row(params, benchmark->key);
  definition_columns(BF_SAVING(params), benchmark);
}

static void add_suites(bf_params *params, bf_ledger_benchmark *benchmark) {
  BF_EACH (suite, benchmark->suites) {
    if (!suite->dirty)
      continue;
    bf_start_row(params, benchmark->key);
    suite_columns(BF_SAVING(params), suite);
  }
}

static void add_periods(bf_params *params, bf_ledger_benchmark *benchmark) {
  for (size_t i = 0; benchmark->periods_dirty && i < benchmark->periods.count; i++) {
    bf_start_row(params, benchmark->key);
    bf_params_integer(params, (int64_t)i);
    period_columns(BF_SAVING(params), &benchmark->periods.items[i]);
  }
}

static void add_checked(bf_params *params, bf_ledger_benchmark *benchmark) {
  if (!benchmark->checked_dirty)
    return;
  bf_start_row(params, benchmark->key);
  bf_params_time(params, benchmark->definition_at);
  bf_params_time(params, benchmark->listing_at);
}

static void add_listing(bf_params *params, bf_ledger_benchmark *benchmark) {
  if (!benchmark->listing_dirty)
    return;
  bf_start_row(params, benchmark->key);
  bf_params_time(params, benchmark->list.filled_at);
  ordinals_column(BF_SAVING(params), &benchmark->confirmed);
}

static void add_stale_coverage(bf_params *params, bf_ledger_benchmark *benchmark) {
  if (benchmark->coverage_dirty)
    bf_start_row(params, benchmark->key);
}

static void add_coverage(bf_params *params, bf_ledger_benchmark *benchmark) {
  for (size_t i = 0; benchmark->coverage_dirty && i < benchmark->coverage.count; i++) {
    bf_start_row(params, benchmark->key);
    bf_column_range(BF_SAVING(params), &benchmark->coverage.items[i]);
  }
}

static void add_list_readings(bf_params *params, bf_ledger_benchmark *benchmark) {
  BF_EACH (reading, benchmark->list.readings) {
    if (!reading->dirty)
      continue;
    bf_start_row(params, benchmark->key);
    bf_params_time(params, benchmark->list.readings.items[0].at);
    list_reading_columns(BF_SAVING(params), reading);
  }
}

static void add_skipped_rows(bf_params *params, bf_ledger_benchmark *benchmark) {
  BF_EACH (entry, benchmark->list.skipped) {
    bf_skipped_row *skipped = entry->value;
    if (!skipped->dirty || skipped->answered)
      continue;
    bf_start_row(params, benchmark->key);
    skipped_row_columns(BF_SAVING(params), skipped);
  }
}

static void add_answered_rows(bf_params *params, bf_ledger_benchmark *benchmark) {
  BF_EACH (entry, benchmark->list.skipped) {
    if (!((const bf_skipped_row *)entry->value)->answered)
      continue;
    bf_start_row(params, benchmark->key);
    bf_params_text(params, entry->key);
  }
}

bool bf_benchmarks_save(bf_store *store, bf_ledger *ledger, bf_error *error) {
  static const struct {
    const char *sql;
    void (*add_rows)(bf_params *, bf_ledger_benchmark *);
  } steps[] = {
      {bf_sql_save_benchmarks, add_definition},      {bf_sql_save_suites, add_suites},
      {bf_sql_save_definition_periods, add_periods}, {bf_sql_save_checked, add_checked},
      {bf_sql_save_listings, add_listing},           {bf_sql_clear_coverage, add_stale_coverage},
      {bf_sql_insert_coverage, add_coverage},        {bf_sql_save_list_readings, add_list_readings},
      {bf_sql_save_skipped_rows, add_skipped_rows},  {bf_sql_delete_skipped_rows, add_answered_rows}};
  for (size_t i = 0; i < BF_COUNT(steps); i++) {
    bf_params params = bf_source_params(store);
    BF_EACH (entry, ledger->benchmarks)
      steps[i].add_rows(&params, entry->value);
    if (!bf_store_write_rows(store, steps[i].sql, &params, error))
      return false;
  }
  return true;
}
