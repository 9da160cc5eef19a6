/* A file may come in many pieces and transactions, so what it no longer has is found once its rows are saved.
 */
#include "private.h"
#include "rules/rules.h"

typedef struct {
  bf_arena *arena;
  bf_map found; /* by external id */
} search;

static bool read_displaced(bf_record *record, void *context) {
  search *self = context;
  bf_displaced *displaced = BF_NEW(self->arena, bf_displaced);
  displaced->external_id = bf_arena_text(self->arena, bf_record_text(record));
  displaced->at = bf_record_time(record);
  displaced->status = bf_arena_text(self->arena, bf_record_text(record));
  bf_map_put(&self->found, self->arena, displaced->external_id, displaced);
  return true;
}

/* The statement says what `task` and `all_were_read` mean. */
static bool retract(bf_store *store, const bf_map *benchmarks, const char *task, bool all_were_read,
                    const bf_reading *reading, bf_tally *tally, bf_error *error) {
  bf_ledger ledger = {0};
  search self = {&ledger.arena};
  bf_step step = {&ledger, reading};
  bf_params params = bf_source_params(store);
  bf_params_text(&params, task);
  bf_params_boolean(&params, all_were_read);
  bf_params_key_rows(&params, benchmarks);
  bool done = bf_db_query(store->db, bf_sql_find_displaced_results, &params, read_displaced, &self, error) &&
              bf_ledger_load_results(store, &ledger, &self.found, error);
  for (size_t i = 0; done && i < self.found.count; i++)
    bf_apply_displaced(&step, self.found.items[i].value);
  bf_tally_add(tally, &step.outcome.tally);
  done = done && bf_ledger_save(store, &ledger, error);
  bf_ledger_free(&ledger);
  return done;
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
  static const bf_mapped_reply no_rows;
  bf_reading reading = {.reply = &no_rows, .seen_at = bf_store_now(store)};
  return !benchmarks->count || retract(store, benchmarks, NULL, all_were_read, &reading, tally, error);
}

bool bf_slots_retract_displaced(bf_store *store, bf_batch *batch, bf_error *error) {
  BF_EACH (each, batch->replies) {
    bf_pending_reply *pending = *each;
    bf_map scope = {0};
    if (!shows_all_slots(pending))
      continue;
    bf_map_put(&scope, &batch->arena, pending->task.scope, batch);
    if (!retract(store, &scope, pending->task.key, false, &pending->reading, &pending->outcome.tally, error))
      return false;
  }
  batch->tally = (bf_tally){0};
  return bf_slots_retract_in(store, &batch->finished_scopes, batch->read_all_their_tasks, &batch->tally,
                             error);
}
