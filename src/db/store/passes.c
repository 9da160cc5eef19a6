/* What the poller keeps about its own work: its passes, outages of the database, the lease that lets one
 * daemon poll a source, and when each scope is due. */
#include "private.h"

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
  if (!bf_clock_check(store, polls, error))
    return false;
  bf_params params = bf_source_params(store);
  bf_params_boolean(&params, polls);
  bool begun = bf_db_query(store->db, store->dry_run ? bf_sql_read_source : bf_sql_begin_pass, &params,
                           read_state, state, error);
  begun = begun && bf_series_note_news(store, error);
  store->finds_news = polls || store->all_is_news;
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
         (!pass->poll_succeeded || prune_replies(store, pass->keep_replies, error));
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
  if (!bf_clock_read(store, error))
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

static bool read_pace(bf_record *record, void *context) {
  bf_pace *pace = context;
  bool was_spent = bf_record_boolean(record);
  pace->budget_spent = was_spent || pace->turned_down;
  pace->newly_spent |= !was_spent && pace->turned_down;
  return true;
}

bool bf_store_note_pace(bf_store *store, bf_pace *pace, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_boolean(&params, pace->lacks_hints);
  bf_params_boolean(&params, pace->turned_down);
  return bf_db_query(store->db, bf_sql_note_pace, &params, read_pace, pace, error);
}

/* ---- Schedules ---- */

static void schedule_columns(bf_columns columns, bf_schedule *schedule) {
  bf_column_text(columns, &schedule->hint);
  bf_column_time(columns, &schedule->read_at);
  bf_column_integer(columns, &schedule->cost);
  bf_column_integer(columns, &schedule->failures);
  bf_column_time(columns, &schedule->retry_at);
  bf_column_time(columns, &schedule->again_from);
  bf_column_time(columns, &schedule->again_at);
  bf_column_integer(columns, &schedule->in_flight);
  bf_column_text(columns, &schedule->rare_reads);
  bf_column_time(columns, &schedule->looked_at);
  bf_column_time(columns, &schedule->news_at);
  bf_column_time(columns, &schedule->together_at);
  bf_column_time(columns, &schedule->scouted_at);
  bf_column_boolean(columns, &schedule->hung);
  bf_column_time(columns, &schedule->unanswered_since);
}

static bool read_schedule(bf_record *record, void *context) {
  const bf_key_set *into = context;
  bf_schedule *schedule = BF_NEW(into->arena, bf_schedule);
  bf_map_put(into->keys, into->arena, bf_read_text(into->arena, record), schedule);
  schedule_columns(BF_LOADING(record, into->arena), schedule);
  schedule->has_doubted_board = bf_record_boolean(record);
  return true;
}

bool bf_store_load_schedules(bf_store *store, bf_arena *arena, bf_map *schedules, bf_error *error) {
  if (store->source_id == BF_NONE)
    return true;
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_load_schedules, &params, read_schedule,
                     &(bf_key_set){arena, schedules}, error);
}

bool bf_store_save_schedules(bf_store *store, const bf_schedule_updates *updates, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (update, *updates) {
    bf_start_row(&params, update->scope);
    schedule_columns(BF_SAVING(&params), &update->schedule);
  }
  return bf_store_write_rows(store, bf_sql_save_schedules, &params, error);
}
