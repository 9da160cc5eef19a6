#include "db/postgres/postgres.h"
#include "private.h"

#include <inttypes.h>

bf_params bf_source_params(const bf_store *store) {
  bf_params params = {0};
  bf_params_integer(&params, store->source_id);
  return params;
}

bf_params bf_cursor_params(const bf_store *store, int64_t cursor) {
  bf_params params = bf_source_params(store);
  bf_params_integer(&params, cursor);
  return params;
}

bool bf_store_run_rows(bf_store *store, const char *sql, bf_params *params, bf_record_reader reader,
                       void *context, bf_error *error) {
  if (params->rows && store->source_id != BF_NONE)
    return bf_db_query(store->db, sql, params, reader, context, error);
  bf_params_free(params);
  return true;
}

bool bf_store_run_keys(bf_store *store, const char *sql, const bf_map *keys, bf_record_reader reader,
                       void *context, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_key_rows(&params, keys);
  return bf_store_run_rows(store, sql, &params, reader, context, error);
}

bool bf_read_key(bf_record *record, void *context) {
  const bf_key_set *into = context;
  bf_map_put(into->keys, into->arena, bf_arena_text(into->arena, bf_record_text(record)), into->keys);
  return true;
}

static bool find_source(bf_store *store, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, store->source);
  return bf_db_query(store->db, bf_sql_find_source, &params, bf_db_read_integer, &store->source_id, error);
}

static bool prepare_to_write(bf_store *store, bf_error *error) {
  int64_t version;
  if (!bf_schema_migrate(store->db, &version, error))
    return false;
  bf_params params = {0};
  bf_params_text(&params, store->source);
  bf_params_text(&params, store->title);
  return bf_db_query(store->db, bf_sql_add_source, &params, NULL, NULL, error) && find_source(store, error) &&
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

bool bf_store_open(bf_store *store, bf_error *error) {
  if (store->db)
    return true;
  store->source_id = BF_NONE;
  store->options.writes = !store->dry_run;
  store->db = bf_db_open(&store->options, error);
  if (store->db && (store->dry_run ? prepare_dry_run(store, error) : prepare_to_write(store, error)) &&
      bf_db_configure(store->db, bf_sql_tune_writer, error))
    return true;
  bf_store_close(store);
  return false;
}

void bf_store_close(bf_store *store) {
  bf_db_close(store->db);
  store->db = NULL;
}

static bool read_state(bf_record *record, void *context) {
  bf_source_state *state = context;
  state->cycle = bf_record_integer(record);
  state->first_poll_at = bf_record_time(record);
  state->first_pass_done = bf_record_boolean(record);
  state->swept_until = bf_record_time(record);
  state->budget_used = bf_record_integer(record);
  return true;
}

bool bf_store_begin_pass(bf_store *store, bool polls, bf_source_state *state, bf_error *error) {
  *state = (bf_source_state){1, BF_NONE, false, BF_NONE, 0};
  if (store->source_id == BF_NONE) {
    store->clock_offset = bf_time_now() - bf_time_monotonic();
    return true;
  }
  if (!bf_clock_check(store, error))
    return false;
  bf_params params = bf_source_params(store);
  bf_params_boolean(&params, polls);
  bool begun = bf_db_query(store->db, store->dry_run ? bf_sql_read_source : bf_sql_begin_pass, &params,
                           read_state, state, error);
  store->finds_news = polls;
  store->cycle = state->cycle;
  return begun;
}

static bool read_totals(bf_record *record, void *context) {
  bf_source_totals *totals = context;
  totals->open_rejects = bf_record_integer(record);
  totals->gaps = bf_record_integer(record);
  totals->incomplete = bf_record_integer(record);
  totals->unresolved = bf_record_integer(record);
  totals->last_success_at = bf_record_time(record);
  return true;
}

static bool prune_replies(bf_store *store, bf_duration keep, bf_error *error) {
  if (keep == BF_NEVER)
    return true;
  bf_params params = bf_source_params(store);
  bf_params_time(&params, bf_store_now(store) - keep);
  return bf_db_query(store->db, bf_sql_prune_replies, &params, NULL, NULL, error);
}

bool bf_store_end_pass(bf_store *store, const bf_pass_summary *pass, bf_source_totals *totals,
                       bf_error *error) {
  if (store->dry_run)
    return true;
  bf_params params = bf_source_params(store);
  bf_params_boolean(&params, pass->poll_succeeded);
  bf_params_boolean(&params, pass->read_everything);
  bf_params_text(&params, pass->error);
  bf_params_time(&params, pass->next_attempt_at);
  bf_params_time(&params, pass->not_before);
  bf_params_text(&params, pass->error_scope);
  bf_params_integer(&params, pass->counts.cycle);
  bf_params_text(&params, pass->counts.kind);
  bf_params_integer(&params, pass->counts.duration);
  bf_params_integer(&params, pass->counts.requests);
  bf_params_integer(&params, pass->counts.added);
  bf_params_integer(&params, pass->counts.failed);
  bf_params_boolean(&params, pass->counts.ended_early);
  return bf_db_query(store->db, bf_sql_end_pass, &params, read_totals, totals, error) &&
         prune_replies(store, pass->keep_replies, error);
}

bool bf_store_record_outage(bf_store *store, const bf_outage *outage, bf_error *error) {
  if (store->dry_run)
    return true;
  bf_time now = bf_time_monotonic();
  bf_params params = bf_source_params(store);
  bf_params_integer(&params, now - outage->started_at);
  bf_params_integer(&params, now - outage->ended_at);
  bf_params_text(&params, outage->cause.message);
  return bf_db_query(store->db, bf_sql_record_outage, &params, NULL, NULL, error);
}

static bool read_lease(bf_record *record, void *context) {
  bf_lease *lease = context;
  lease->held = bf_record_boolean(record);
  lease->left = bf_record_integer(record);
  lease->not_before = bf_record_time(record);
  return true;
}

bool bf_store_take_lease(bf_store *store, bf_duration interval, int64_t budget, bf_lease *lease,
                         bf_error *error) {
  if (!bf_clock_check(store, error))
    return false;
  bf_params params = bf_source_params(store);
  bf_params_text(&params, store->lease_owner);
  bf_params_integer(&params, store->lease_length);
  bf_params_integer(&params, interval);
  bf_params_integer(&params, budget);
  return bf_db_query(store->db, bf_sql_take_lease, &params, read_lease, lease, error);
}

bool bf_store_release_lease(bf_store *store, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_text(&params, store->lease_owner);
  return bf_db_query(store->db, bf_sql_release_lease, &params, NULL, NULL, error);
}
