/* A writer's connection: opening it, and the lock on the source's row with which each transaction begins. */
#include "private.h"

#include <inttypes.h>

static bool find_source(bf_store *store, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, store->source);
  return bf_db_query(store->db, bf_sql_find_source, &params, bf_db_read_integer, &store->source_id, error);
}

bool bf_credit_save(bf_store *store, const char *title, bf_credit credit, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_text(&params, title);
  bf_params_text(&params, credit.url);
  bf_params_text(&params, credit.attribution);
  bf_params_text(&params, credit.terms);
  bf_params_text(&params, credit.benchmark_pages);
  return bf_db_query(store->db, bf_sql_save_credit, &params, NULL, NULL, error);
}

static bool prepare_to_write(bf_store *store, bf_error *error) {
  int64_t version;
  if (!bf_schema_migrate(store->db, &version, error))
    return false;
  bf_params params = {0};
  bf_params_text(&params, store->source);
  bf_params_text(&params, store->title);
  bf_params_boolean(&params, store->is_own);
  return bf_db_query(store->db, bf_sql_add_source, &params, NULL, NULL, error) && find_source(store, error) &&
         (!store->credit.attribution || bf_credit_save(store, store->title, store->credit, error)) &&
         bf_store_add_targets(store->db, store->targets, error);
}

static bool prepare_dry_run(bf_store *store, bf_error *error) {
  int64_t version;
  if (!bf_db_configure(store->db, "SET default_transaction_read_only = on", error) ||
      !bf_schema_version(store->db, &version, error))
    return false;
  if (version && version < bf_schema_latest())
    return BF_FAIL(error, BF_ERROR_DB_REFUSED,
                   "a dry run does not migrate, and the database has the older schema %" PRId64
                   "; run `benchfeed migrate`",
                   version);
  return !version || find_source(store, error);
}

static bool prepare_connection(bf_store *store, bf_error *error) {
  if (store->dry_run)
    return prepare_dry_run(store, error);
  return prepare_to_write(store, error);
}

bool bf_store_open(bf_store *store, bf_error *error) {
  if (store->db)
    return true;
  store->source_id = BF_NONE;
  store->options.writes = !store->dry_run;
  store->db = bf_db_open(&store->options, error);
  if (store->db && prepare_connection(store, error) && bf_db_configure(store->db, bf_sql_tune_writer, error))
    return true;
  bf_store_close(store);
  return false;
}

void bf_store_close(bf_store *store) {
  bf_db_close(store->db);
  store->db = NULL;
}

/* ---- The lock ---- */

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

bool bf_store_lock_for(bf_store *store, bf_batch *batch, bool *was_committed, bf_error *error) {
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
  bf_params_time(&params, store->finds_news && batch->replies.count ? bf_store_now(store) : BF_NONE);
  if (!bf_db_query(store->db, bf_sql_lock_source, &params, read_lock, &lock, error))
    return false;
  if (!lock.locked)
    return BF_FAIL(error, BF_ERROR_LEASE, "another daemon has taken over this source");
  batch->has_open_rejects = lock.has_open_rejects;
  *was_committed = lock.was_committed;
  return true;
}

bool bf_store_lock(bf_store *store, bf_error *error) {
  bool was_committed;
  return bf_store_lock_for(store, &(bf_batch){0}, &was_committed, error);
}
