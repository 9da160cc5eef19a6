#include "private.h"

typedef struct {
  bool locked, has_open_rejects, was_committed;
} source_lock;

static bool read_lock(bf_record *record, void *context) {
  source_lock *lock = context;
  lock->locked = true;
  lock->has_open_rejects = bf_record_boolean(record);
  lock->was_committed = bf_record_boolean(record);
  return true;
}

bool bf_batch_begin(bf_store *store, bf_batch *batch, bool *was_committed, bf_error *error) {
  *was_committed = false;
  /* A plan that suited an empty table scans a full one, and a backfill outruns the server's statistics. */
  int64_t number = ++store->transactions;
  bool tables_have_grown = number >= 4 && (number & (number - 1)) == 0;
  if (!bf_db_script(store->db, tables_have_grown ? "DISCARD PLANS; BEGIN" : "BEGIN", error))
    return false;
  source_lock lock = {0};
  bf_params params = bf_source_params(store);
  bf_params_text(&params, store->lease_owner);
  bf_params_integer(&params, store->lease_length);
  bf_params_integer(&params, batch->budget_spent);
  bf_params_time(&params, batch->swept_until ? batch->swept_until : BF_NONE);
  bf_params_integer(&params, batch->token);
  bf_params_time(&params, bf_store_now(store));
  if (!bf_db_query(store->db, bf_sql_lock_source, &params, read_lock, &lock, error))
    return false;
  if (!lock.locked)
    return BF_FAIL(error, BF_ERROR_LEASE, "another daemon has taken over this source");
  batch->has_open_rejects = lock.has_open_rejects;
  *was_committed = lock.was_committed;
  return lock.was_committed ||
         (bf_aged_replies_date(store, batch, error) && bf_poll_state_confirm(store, batch, error));
}

bool bf_store_lock(bf_store *store, bf_error *error) {
  bool was_committed;
  return bf_batch_begin(store, &(bf_batch){0}, &was_committed, error);
}

bool bf_batch_save(bf_store *store, bf_ledger *ledger, bf_batch *batch, bf_error *error) {
  return bf_index_compare(store, ledger, batch, error) && bf_ledger_save(store, ledger, error) &&
         bf_catalog_complete_runs(store, ledger, error) && bf_slots_retract_displaced(store, batch, error) &&
         bf_rejects_save(store, batch, error) && bf_replies_save(store, batch, error) &&
         bf_cross_check_make_due(store, batch, error) && bf_poll_state_save(store, ledger, batch, error);
}
