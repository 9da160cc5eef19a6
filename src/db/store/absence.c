/* Two kinds of absence that are found in SQL, since they need more than a ledger holds: benchmarks that have
 * left the source's index, and passed rows of a dataset whose slot a failed row has taken. A file may come in
 * many transactions, so the second kind is looked for once its rows are saved. */
#include "private.h"

/* ---- The index ---- */

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_pending_reply *index;
  const char *change; /* what happened to the benchmarks that a statement returns */
} comparison;

static bool add_event(bf_record *record, void *context) {
  const comparison *self = context;
  const char *key = bf_read_text(&self->ledger->arena, record);
  const char *name = bf_read_text(&self->ledger->arena, record);
  bf_ledger_add_event(
      self->ledger, (bf_event){self->index->reading.seen_at, "benchmark.changed", name, key},
      json_pack("{ss ss ss}", "benchmark", name, "changed", self->change, "previous_name", name), NULL);
  return true;
}

static bool run_with_scopes(comparison *self, const char *sql, bf_params params, bf_error *error) {
  BF_EACH (scope, self->index->mapped.scopes) {
    bf_start_row(&params, scope->key);
  }
  return bf_store_run_rows(self->store, sql, &params, add_event, self, error);
}

static bf_params dated_params(const comparison *self) {
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, self->index->reading.seen_at);
  return params;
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
  if (!is_newest)
    return true;
  self->change = "returned";
  if (!run_with_scopes(self, bf_sql_note_present_scopes, bf_source_params(self->store), error))
    return false;
  return index->is_filtered || note_absence(self, error);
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

/* ---- Slots ---- */

static bool read_displaced(bf_record *record, void *context) {
  const bf_key_set *found = context;
  bf_displaced *displaced = BF_NEW(found->arena, bf_displaced);
  displaced->external_id = bf_read_text(found->arena, record);
  displaced->at = bf_record_time(record);
  displaced->status = bf_read_text(found->arena, record);
  bf_map_put(found->keys, found->arena, displaced->external_id, displaced);
  return true;
}

static void apply_displaced(bf_step *step, const bf_map *found) {
  BF_EACH (entry, *found)
    bf_apply_displaced(step, entry->value);
}

/* The statement says what `task` and `all_were_read` mean. */
static bool retract(bf_store *store, const bf_map *benchmarks, const char *task, bool all_were_read,
                    bf_time at, bf_tally *tally, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_text(&params, task);
  bf_params_boolean(&params, all_were_read);
  bf_params_key_rows(&params, benchmarks);
  bf_corrector corrector = {bf_sql_find_displaced_results, read_displaced, apply_displaced, at};
  return bf_store_correct(store, &corrector, &params, tally, error);
}

/* Only a reading of all of the file shows what has left it. */
static bool shows_all_slots(const bf_pending_reply *pending) {
  bool has_slots = pending->piece.kind == BF_LAST_PIECE;
  BF_EACH (row, pending->mapped.rows)
    has_slots |= row->run && bf_digest_is_set(row->run->slot);
  return has_slots && pending->is_complete && bf_period_is_all(pending->reading.period);
}

bool bf_slots_retract_in(bf_store *store, const bf_map *benchmarks, bool all_were_read, bf_tally *tally,
                         bf_error *error) {
  return retract(store, benchmarks, NULL, all_were_read, bf_store_now(store), tally, error);
}

bool bf_slots_retract_displaced(bf_store *store, bf_batch *batch, bf_error *error) {
  BF_EACH (each, batch->replies) {
    bf_pending_reply *pending = *each;
    bf_map scope = {0};
    if (!shows_all_slots(pending))
      continue;
    bf_map_put(&scope, &batch->arena, pending->task.scope, batch);
    if (!retract(store, &scope, pending->task.key, false, pending->reading.seen_at, &pending->outcome.tally,
                 error))
      return false;
  }
  batch->tally = (bf_tally){0};
  return bf_slots_retract_in(store, &batch->finished_scopes, batch->read_all_their_tasks, &batch->tally,
                             error);
}
