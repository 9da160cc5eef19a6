/* Compares each benchmark's stored results with its board. A result that has scrolled off the list can change
 * or go without a trace there, but the board shows it. Such rows are fetched again with a filter, and their
 * runs are held or withdrawn. */
#include "private.h"

/* ---- With each batch ---- */

bool bf_cross_check_make_due(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (pending, batch->replies) {
    const bf_mapped_reply *reply = &(*pending)->mapped;
    BF_EACH (shown, reply->boards)
      if (!shown->board.is_collection)
        bf_start_row(&params, shown->board.key);
    if (reply->rows.count && reply->rows.items->row.ordinal != BF_NONE)
      bf_start_row(&params, reply->rows.items->row.benchmark);
  }
  return bf_store_write_rows(store, bf_sql_make_cross_check_due, &params, error);
}

/* ---- At the end of a pass ---- */

typedef struct {
  bf_store *store;
  bf_cross_check *check;
  bf_error *error;
  bf_map due;     /* benchmarks */
  bf_tally tally; /* of the open transaction */
} checker;

static bool run(checker *self, const char *sql, const bf_map *benchmarks, bf_record_reader reader) {
  return bf_store_run_keys(self->store, sql, benchmarks, reader, self, self->error);
}

static bool read_finding(bf_record *record, void *context) {
  const bf_key_set *found = context;
  bf_finding *finding = BF_NEW(found->arena, bf_finding);
  finding->external_id = bf_read_text(found->arena, record);
  finding->reason = bf_read_text(found->arena, record);
  finding->first_read_at = bf_record_time(record);
  finding->absent_at = bf_record_time(record);
  bf_map_put(found->keys, found->arena, finding->external_id, finding);
  return true;
}

static void apply_each_finding(bf_step *step, const bf_map *found) {
  BF_EACH (entry, *found)
    bf_apply_finding(step, entry->value);
}

/* Runs a statement that returns findings, and withdraws, holds or releases their runs. */
static bool apply_findings(checker *self, const char *sql, const bf_map *benchmarks) {
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, self->check->period.since);
  bf_params_time(&params, self->check->period.until);
  bf_params_key_rows(&params, benchmarks);
  bf_corrector corrector = {sql, read_finding, apply_each_finding, bf_store_now(self->store)};
  return bf_store_correct(self->store, &corrector, &params, &self->tally, self->error);
}

static bool commit(checker *self, bool succeeded) {
  if (!bf_db_end(self->store->db, succeeded, self->error))
    return false;
  bf_tally_add(&self->check->tally, &self->tally);
  return true;
}

static bool read_has_contradictions(bf_record *record, void *context) {
  ((checker *)context)->check->has_contradictions = bf_record_boolean(record);
  return true;
}

static bool compare(checker *self) {
  return bf_store_lock(self->store, self->error) &&
         run(self, bf_sql_forget_entries_without_runs, &self->due, NULL) &&
         run(self, bf_sql_find_entries_without_runs, &self->due, NULL) &&
         apply_findings(self, bf_sql_find_contradictions, &self->due) &&
         run(self, bf_sql_end_cross_check, &self->due, read_has_contradictions);
}

static bool read_refetch(bf_record *record, void *context) {
  bf_cross_check *check = ((checker *)context)->check;
  bf_want refetch = {.benchmark = bf_read_text(check->arena, record)};
  refetch.row.ordinal = bf_record_integer(record);
  refetch.row.listed_at = bf_record_time(record);
  refetch.row.participant_id = bf_read_text(check->arena, record);
  refetch.is_entry = bf_record_boolean(record);
  refetch.may_ask[BF_BY_DATE] = bf_record_boolean(record);
  refetch.may_ask[BF_BY_PARTICIPANT] = bf_record_boolean(record);
  bf_time observed_at = bf_record_time(record);
  if (observed_at == BF_NONE || bf_period_contains(check->period, observed_at))
    BF_PUSH(check->arena, check->wants, refetch);
  return true;
}

static bool load_refetches(checker *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (entry, self->check->benchmarks) {
    bf_start_row(&params, entry->key);
    bf_params_boolean(&params, entry->value != NULL);
  }
  self->check->wants = (bf_wants){0};
  return bf_store_run_rows(self->store, bf_sql_load_refetches, &params, read_refetch, self, self->error);
}

bool bf_cross_check_begin(bf_store *store, bf_cross_check *check, bf_error *error) {
  checker self = {store, check, error};
  if (!bf_store_run_keys(store, bf_sql_load_cross_checks_due, &check->benchmarks, bf_read_key,
                         &(bf_key_set){check->arena, &self.due}, error))
    return false;
  if (self.due.count && !commit(&self, compare(&self)))
    return false;
  return load_refetches(&self);
}

static bf_params answers_of(const checker *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (refetch, self->check->wants) {
    for (int filter = 0; filter < BF_ROW_FILTER_COUNT; filter++) {
      /* A pass with a period may have found the row and yet left it out. */
      if (!refetch->asked_at[filter] ||
          (refetch->answers[filter] == BF_FOUND && !bf_period_is_all(self->check->period)))
        continue;
      bf_start_row(&params, refetch->benchmark);
      bf_params_integer(&params, refetch->row.ordinal);
      bf_params_text(&params, bf_row_filter_names[filter]);
      bf_params_text(&params, bf_answer_names[refetch->answers[filter]]);
      bf_params_time(&params, refetch->asked_at[filter]);
    }
  }
  return params;
}

bool bf_cross_check_finish(bf_store *store, bf_cross_check *check, bf_error *error) {
  checker self = {store, check, error};
  bf_params answers = answers_of(&self);
  bool done = true;
  if (answers.rows || check->has_contradictions) {
    done = bf_store_lock(store, error) && bf_store_write_rows(store, bf_sql_save_answers, &answers, error) &&
           apply_findings(&self, bf_sql_settle_contradictions, &check->benchmarks);
    done = commit(&self, done);
  }
  bf_params_free(&answers);
  return done;
}
