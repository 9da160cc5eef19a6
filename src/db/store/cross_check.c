#include "private.h"
#include "rules/rules.h"

/* ---- With each batch ---- */

static bool read_hold(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_result *result = bf_map_get(&ledger->results, bf_record_text(record));
  if (result) {
    result->contradiction = bf_arena_text(&ledger->arena, bf_record_text(record));
    result->contradicted_at = bf_record_time(record);
  }
  return true;
}

bool bf_holds_load(bf_store *store, bf_ledger *ledger, bf_error *error) {
  if (!ledger->results.count)
    return true;
  return bf_store_run_keys(store, bf_sql_load_holds, &ledger->benchmarks, read_hold, ledger, error);
}

static void add_benchmark(bf_params *params, const char *key) {
  bf_params_row(params);
  bf_params_text(params, key);
}

bool bf_cross_check_make_due(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (pending, batch->replies) {
    const bf_mapped_reply *reply = &(*pending)->mapped;
    BF_EACH (shown, reply->boards)
      if (!shown->board.is_collection)
        add_benchmark(&params, shown->board.key);
    if (reply->rows.count && reply->rows.items->row.ordinal != BF_NONE)
      add_benchmark(&params, reply->rows.items->row.benchmark);
  }
  return bf_store_run_rows(store, bf_sql_make_cross_check_due, &params, NULL, NULL, error);
}

/* ---- At the end of a pass ---- */

typedef struct {
  bf_store *store;
  bf_cross_check *check;
  bf_error *error;
  bf_map due;      /* benchmarks */
  bf_map findings; /* by external id */
  bf_tally tally;
} checker;

static bool run(checker *self, const char *sql, const bf_map *benchmarks, bf_record_reader reader) {
  return bf_store_run_keys(self->store, sql, benchmarks, reader, self, self->error);
}

static bool read_finding(bf_record *record, void *context) {
  checker *self = context;
  bf_arena *arena = self->check->arena;
  bf_finding *finding = BF_NEW(arena, bf_finding);
  finding->external_id = bf_arena_text(arena, bf_record_text(record));
  finding->reason = bf_arena_text(arena, bf_record_text(record));
  finding->first_read_at = bf_record_time(record);
  finding->absent_at = bf_record_time(record);
  bf_map_put(&self->findings, arena, finding->external_id, finding);
  return true;
}

/* Runs a statement that returns findings, and brings their runs in line. */
static bool apply_findings(checker *self, const char *sql, const bf_map *benchmarks) {
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, self->check->period.since);
  bf_params_time(&params, self->check->period.until);
  bf_params_key_rows(&params, benchmarks);
  bf_ledger ledger = {0};
  bf_time now = bf_store_now(self->store);
  static const bf_mapped_reply no_rows;
  bf_step step = {&ledger, &(bf_reading){.reply = &no_rows, .seen_at = now}};
  bool loaded = bf_store_run_rows(self->store, sql, &params, read_finding, self, self->error) &&
                bf_ledger_load_results(self->store, &ledger, &self->findings, self->error);
  for (size_t i = 0; loaded && i < self->findings.count; i++)
    bf_apply_finding(&step, self->findings.items[i].value);
  self->tally = step.outcome.tally;
  bool saved = loaded && bf_ledger_save(self->store, &ledger, self->error);
  bf_ledger_free(&ledger);
  return saved;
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

static bool read_want(bf_record *record, void *context) {
  bf_cross_check *check = ((checker *)context)->check;
  bf_want want = {.benchmark = bf_arena_text(check->arena, bf_record_text(record))};
  want.row.ordinal = bf_record_integer(record);
  want.row.listed_at = bf_record_time(record);
  want.row.participant_id = bf_arena_text(check->arena, bf_record_text(record));
  want.is_entry = bf_record_boolean(record);
  want.may_ask[BF_BY_DATE] = bf_record_boolean(record);
  want.may_ask[BF_BY_PARTICIPANT] = bf_record_boolean(record);
  bf_time observed_at = bf_record_time(record);
  if (observed_at == BF_NONE || bf_period_contains(check->period, observed_at))
    BF_PUSH(check->arena, check->wants, want);
  return true;
}

static bool load_wants(checker *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (entry, self->check->benchmarks) {
    bf_params_row(&params);
    bf_params_text(&params, entry->key);
    bf_params_boolean(&params, entry->value != NULL);
  }
  self->check->wants = (bf_wants){0};
  return bf_store_run_rows(self->store, bf_sql_load_wants, &params, read_want, self, self->error);
}

bool bf_cross_check_begin(bf_store *store, bf_cross_check *check, bf_error *error) {
  checker self = {store, check, error};
  return bf_store_run_keys(store, bf_sql_load_cross_checks_due, &check->benchmarks, bf_read_key,
                           &(bf_key_set){check->arena, &self.due}, error) &&
         (!self.due.count || commit(&self, compare(&self))) && load_wants(&self);
}

static bf_params answers_of(const checker *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (want, self->check->wants) {
    for (int filter = 0; filter < BF_ROW_FILTER_COUNT; filter++) {
      /* A pass with a period may have found the row and yet left it out. */
      if (!want->asked_at[filter] ||
          (want->answers[filter] == BF_FOUND && !bf_period_is_all(self->check->period)))
        continue;
      bf_params_row(&params);
      bf_params_text(&params, want->benchmark);
      bf_params_integer(&params, want->row.ordinal);
      bf_params_text(&params, bf_row_filter_names[filter]);
      bf_params_text(&params, bf_answer_names[want->answers[filter]]);
      bf_params_time(&params, want->asked_at[filter]);
    }
  }
  return params;
}

bool bf_cross_check_finish(bf_store *store, bf_cross_check *check, bf_error *error) {
  checker self = {store, check, error};
  bf_params answers = answers_of(&self);
  bool finished =
      (!answers.rows && !check->has_contradictions) ||
      commit(&self, bf_store_lock(store, error) &&
                        bf_store_run_rows(store, bf_sql_save_answers, &answers, NULL, NULL, error) &&
                        apply_findings(&self, bf_sql_settle_contradictions, &check->benchmarks));
  bf_params_free(&answers);
  return finished;
}
