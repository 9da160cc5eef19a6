/* Benchmarks that leave a source's index, and return to it. */
#include "private.h"

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_pending_reply *index;
  const char *change; /* what happened to the benchmarks that a statement returns */
} comparison;

static bool add_event(bf_record *record, void *context) {
  const comparison *self = context;
  const char *key = bf_arena_text(&self->ledger->arena, bf_record_text(record));
  const char *name = bf_arena_text(&self->ledger->arena, bf_record_text(record));
  bf_ledger_add_event(
      self->ledger, (bf_event){self->index->reading.seen_at, "benchmark.changed", name, key},
      json_pack("{ss ss ss}", "benchmark", name, "changed", self->change, "previous_name", name), NULL);
  return true;
}

static bool run_with_scopes(comparison *self, const char *sql, bf_params params, bf_error *error) {
  BF_EACH (scope, self->index->mapped.scopes) {
    bf_params_row(&params);
    bf_params_text(&params, scope->key);
  }
  return bf_store_run_rows(self->store, sql, &params, add_event, self, error);
}

static bf_params dated_params(const comparison *self) {
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, self->index->reading.seen_at);
  return params;
}

static bool note_presence(comparison *self, bf_error *error) {
  self->change = "returned";
  return run_with_scopes(self, bf_sql_note_present_scopes, bf_source_params(self->store), error);
}

static bool note_absence(comparison *self, bf_error *error) {
  bf_db *db = self->store->db;
  bf_params params = dated_params(self);
  bf_params_text(&params, self->index->mapped.indexed_prefix);
  if (!run_with_scopes(self, bf_sql_note_absent_scopes, params, error))
    return false;
  self->change = "removed";
  params = dated_params(self);
  if (!bf_db_query(db, bf_sql_remove_absent_scopes, &params, add_event, self, error))
    return false;
  int64_t doubted = 0;
  params = bf_source_params(self->store);
  bool counted = bf_db_query(db, bf_sql_count_doubted_scopes, &params, bf_db_read_integer, &doubted, error);
  self->index->outcome.unsettled |= doubted > 0;
  return counted;
}

static bool compare(comparison *self, bf_error *error) {
  bf_pending_reply *index = self->index;
  bf_params params = dated_params(self);
  int64_t is_newest = 0;
  if (!bf_db_query(self->store->db, bf_sql_note_index_reading, &params, bf_db_read_integer, &is_newest,
                   error))
    return false;
  if (!index->mapped.indexed_prefix)
    return true;
  index->outcome.unsettled |= !is_newest || index->is_filtered;
  return !is_newest || (note_presence(self, error) && (index->is_filtered || note_absence(self, error)));
}

bool bf_index_compare(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  BF_EACH (each, batch->replies) {
    bool is_index = !*(*each)->task.scope && !(*each)->task.pinned &&
                    (*each)->fate != BF_REPLY_NOT_UNDERSTOOD && bf_reading_is_live(&(*each)->reading);
    if (is_index && !compare(&(comparison){store, ledger, *each}, error))
      return false;
  }
  return true;
}
