/* Loads and saves two kinds of absence that need more than a ledger holds: benchmarks that have left the
 * source's index, and passed rows of a dataset whose slot a failed row has taken. A file may come in many
 * transactions, so the second kind is looked for once its rows are saved. */
#include "private.h"

/* ---- The index ---- */

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_time at;
  bf_pending_reply *index;
  const char *change; /* what happened to the benchmarks that a statement returns */
} comparison;

static bool add_event(bf_record *record, void *context) {
  const comparison *self = context;
  const char *key = bf_read_text(&self->ledger->arena, record);
  const char *name = bf_read_text(&self->ledger->arena, record);
  bf_ledger_add_event(
      self->ledger, (bf_event){self->at, "benchmark.changed", name, key},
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
  bf_params_time(&params, self->at);
  return params;
}

static bool read_absent_scope(bf_record *record, void *context) {
  const bf_key_set *into = context;
  bf_absence *absence = BF_NEW(into->arena, bf_absence);
  bf_map_put(into->keys, into->arena, bf_read_text(into->arena, record), absence);
  absence->since = bf_record_time(record);
  return true;
}

bool bf_store_load_absent_scopes(bf_store *store, bf_arena *arena, bf_map *absent, bf_error *error) {
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_load_absent_scopes, &params, read_absent_scope,
                     &(bf_key_set){arena, absent}, error);
}

/* Marks those of the absent scopes that are gone, and counts the others. */
static bool remove_gone(comparison *self, const bf_map *absent, bool is_mass_loss, int64_t *left,
                        bf_error *error) {
  bf_params params = dated_params(self);
  BF_EACH (entry, *absent) {
    bf_absence absence = *(const bf_absence *)entry->value;
    absence.at = self->at;
    absence.is_mass_loss = is_mass_loss;
    if (bf_is_gone(absence))
      bf_start_row(&params, entry->key);
    else
      ++*left;
  }
  self->change = "removed";
  return bf_store_run_rows(self->store, bf_sql_remove_absent_scopes, &params, add_event, self, error);
}

bool bf_store_remove_denied_scopes(bf_store *store, const bf_map *absent, bf_time at, bf_error *error) {
  bf_ledger ledger = {0};
  bool done = bf_store_lock(store, error) &&
              remove_gone(&(comparison){store, &ledger, at}, absent, true, &(int64_t){0}, error) &&
              bf_ledger_save(store, &ledger, error);
  bf_ledger_free(&ledger);
  return bf_db_end(store->db, done, error);
}

static bool note_absence(comparison *self, bf_error *error) {
  const bf_mapped_reply *index = &self->index->mapped;
  bf_map absent = {0};
  bf_params params = dated_params(self);
  bf_params_text(&params, index->indexed_prefix);
  if (!run_with_scopes(self, bf_sql_note_absent_scopes, params, error) ||
      !bf_store_load_absent_scopes(self->store, &self->ledger->arena, &absent, error))
    return false;
  int64_t lost = (int64_t)absent.count, had = lost, left = 0;
  BF_EACH (scope, index->scopes)
    had += bf_text_starts_with(scope->key, index->indexed_prefix);
  bool is_mass_loss = bf_is_mass_loss(lost, had);
  if (!remove_gone(self, &absent, is_mass_loss, &left, error))
    return false;
  self->index->outcome.unsettled |= left > 0;
  self->index->doubted_scopes = is_mass_loss ? left : 0;
  return true;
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
    if (is_index && !compare(&(comparison){store, ledger, (*each)->reading.seen_at, *each}, error))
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
