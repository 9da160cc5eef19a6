#include "private.h"

typedef struct {
  bf_arena *arena;
  bf_map *schedules;
} schedule_reader;

static bool read_schedule(bf_record *record, void *context) {
  schedule_reader *into = context;
  bf_schedule *schedule = BF_NEW(into->arena, bf_schedule);
  bf_map_put(into->schedules, into->arena, bf_arena_text(into->arena, bf_record_text(record)), schedule);
  schedule->hint = bf_arena_text(into->arena, bf_record_text(record));
  schedule->read_at = bf_record_time(record);
  schedule->cost = bf_record_integer(record);
  schedule->failures = bf_record_integer(record);
  schedule->retry_at = bf_record_time(record);
  schedule->again_from = bf_record_time(record);
  schedule->again_at = bf_record_time(record);
  schedule->in_flight = bf_record_integer(record);
  schedule->rare_reads = bf_arena_text(into->arena, bf_record_text(record));
  schedule->looked_at = bf_record_time(record);
  schedule->news_at = bf_record_time(record);
  schedule->together_at = bf_record_time(record);
  schedule->scouted_at = bf_record_time(record);
  schedule->hung = bf_record_boolean(record);
  schedule->unanswered_since = bf_record_time(record);
  schedule->has_doubted_board = bf_record_boolean(record);
  return true;
}

bool bf_store_load_schedules(bf_store *store, bf_arena *arena, bf_map *schedules, bf_error *error) {
  if (store->source_id == BF_NONE)
    return true;
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_load_schedules, &params, read_schedule,
                     &(schedule_reader){arena, schedules}, error);
}

bool bf_store_save_schedules(bf_store *store, const bf_schedule_updates *updates, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (update, *updates) {
    bf_params_row(&params);
    bf_params_text(&params, update->scope);
    bf_params_text(&params, update->schedule.hint);
    bf_params_time(&params, update->schedule.read_at);
    bf_params_integer(&params, update->schedule.cost);
    bf_params_integer(&params, update->schedule.failures);
    bf_params_time(&params, update->schedule.retry_at);
    bf_params_time(&params, update->schedule.again_from);
    bf_params_time(&params, update->schedule.again_at);
    bf_params_integer(&params, update->schedule.in_flight);
    bf_params_text(&params, update->schedule.rare_reads);
    bf_params_time(&params, update->schedule.looked_at);
    bf_params_time(&params, update->schedule.news_at);
    bf_params_time(&params, update->schedule.together_at);
    bf_params_time(&params, update->schedule.scouted_at);
    bf_params_boolean(&params, update->schedule.hung);
    bf_params_time(&params, update->schedule.unanswered_since);
  }
  return bf_store_run_rows(store, bf_sql_save_schedules, &params, NULL, NULL, error);
}
