/* Loads the few runs of each series that its rules need (rules/series.h), and saves the states that they
 * give. */
#include "adapter/series.h"
#include "private.h"
#include "rules/series.h"

#include <math.h>

typedef struct {
  bf_arena *arena;
  bf_map series;
} loader;

static bool read_run(bf_record *record, void *context) {
  loader *self = context;
  bf_columns columns = BF_LOADING(record, self->arena);
  bf_series_run run = {bf_read_text(self->arena, record)};
  bf_column_digest(columns, &run.digest);
  bf_column_digest(columns, &run.implementation);
  bf_column_integer(columns, &run.latency_ns);
  bf_column_boolean(columns, &run.has_passed);
  bf_column_choice(columns, &run.state, bf_state_names, BF_STATE_COUNT);
  bf_column_time(columns, &run.observed_at);
  bf_column_time(columns, &run.first_seen_at);
  bf_column_time(columns, &run.last_seen_at);
  bf_column_text(columns, &run.implementation_body);
  bf_series *series = bf_series_in(&self->series, self->arena, run.external_id);
  BF_PUSH(self->arena, *series, run);
  return true;
}

bool bf_series_date_batch(bf_store *store, bf_batch *batch, bf_error *error) {
  bf_arena arena = {0};
  loader self = {&arena};
  bf_params params = bf_source_params(store);
  BF_EACH (pending, batch->replies) {
    bf_time at = (*pending)->reading.seen_at;
    BF_EACH (row, (*pending)->mapped.rows) {
      if (!row->run || !row->row.is_undated)
        continue;
      bf_start_row(&params, bf_series_of(&arena, row->row.external_id));
      bf_params_text(&params, bf_time_format(at, 3).text);
      bf_params_text(&params, bf_time_format(at + BF_SERIES_INSTANT, 3).text);
    }
  }
  bool loaded = bf_store_run_rows(store, bf_sql_load_series_around, &params, read_run, &self, error);
  for (size_t i = 0; loaded && i < batch->replies.count; i++)
    bf_series_date_rows(&self.series, &arena, &batch->replies.items[i]->mapped,
                        &batch->replies.items[i]->reading);
  bf_arena_free(&arena);
  return loaded;
}

bool bf_series_apply(bf_store *store, bf_ledger *ledger, bf_map *series, bf_error *error) {
  loader self = {&ledger->arena};
  BF_EACH (entry, ledger->results) {
    const bf_ledger_run *run = ((const bf_ledger_result *)entry->value)->current;
    if (run && (run->fresh || run->dirty))
      bf_series_in(&self.series, self.arena, entry->key);
  }
  if (!bf_store_run_keys(store, bf_sql_load_series_heads, &self.series, read_run, &self, error))
    return false;
  bf_series_settle(&self.series, ledger, store->is_own ? store->regression : NAN);
  *series = self.series;
  return true;
}

bool bf_series_save(bf_saver *saver, const bf_map *all) {
  bf_params params = bf_cursor_params(saver->store, saver->cursor);
  BF_EACH (entry, *all) {
    BF_EACH (run, *(const bf_series *)entry->value) {
      if (!run->changes)
        continue;
      bf_params_row(&params);
      bf_params_digest(&params, run->digest);
      bf_params_text(&params, bf_state_names[run->state]);
    }
  }
  return bf_save_exported_rows(saver, bf_sql_save_series_states, &params);
}

static bool read_has_runs(bf_record *record, void *context) {
  *(bool *)context = bf_record_boolean(record);
  return true;
}

bool bf_series_note_news(bf_store *store, bf_error *error) {
  store->all_is_news = false;
  if (!store->is_own || !store->brings_news)
    return true;
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_source_has_runs, &params, read_has_runs, &store->all_is_news, error);
}
