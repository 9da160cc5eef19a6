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
  bf_map due;        /* benchmarks */
  bf_tally tally;    /* of the open transaction */
  bf_params changed; /* contradictions to save */
  bf_map findings;
} checker;

static bool run(checker *self, const char *sql, const bf_map *benchmarks, bf_record_reader reader) {
  return bf_store_run_keys(self->store, sql, benchmarks, reader, self, self->error);
}

static void contradiction_columns(bf_columns columns, bf_contradiction *contradiction) {
  bf_column_text(columns, &contradiction->reason);
  bf_column_integer(columns, &contradiction->entry_ordinal);
  bf_column_time(columns, &contradiction->first_read_at);
  bf_column_time(columns, &contradiction->read_again_at);
  bf_column_boolean(columns, &contradiction->holds);
}

static void read_figures(bf_record *record, bf_row_figures *figures) {
  figures->ordinal = bf_record_integer(record);
  figures->latency_ns = bf_record_integer(record);
  figures->score = bf_record_number(record);
}

/* Where a contradiction is stored. */
typedef struct {
  const char *external_id, *benchmark;
  int64_t board_id;
} place;

static place read_place(bf_arena *arena, bf_record *record) {
  place where = {bf_read_text(arena, record)};
  where.benchmark = bf_read_text(arena, record);
  where.board_id = bf_record_integer(record);
  return where;
}

static void note_change(checker *self, place where, bf_contradiction contradiction) {
  bf_start_row(&self->changed, where.benchmark);
  bf_params_text(&self->changed, where.external_id);
  bf_params_integer(&self->changed, where.board_id);
  contradiction_columns(BF_SAVING(&self->changed), &contradiction);
}

static void note_finding(checker *self, place where, bf_contradiction contradiction, bf_time absent_at) {
  bf_arena *arena = self->check->arena;
  bf_finding finding = {where.external_id, contradiction.holds ? contradiction.reason : NULL,
                        contradiction.first_read_at, absent_at};
  bf_map_put(&self->findings, arena, where.external_id, bf_arena_copy(arena, &finding, sizeof finding));
}

static bool read_run_and_entry(bf_record *record, void *context) {
  checker *self = context;
  bf_arena *arena = self->check->arena;
  place where = read_place(arena, record);
  bf_run_and_entry pair = {0};
  read_figures(record, &pair.run);
  read_figures(record, &pair.entry);
  pair.has_entry = bf_record_boolean(record);
  pair.has_scrolled_out = bf_record_boolean(record);
  pair.belongs_on_board = bf_record_boolean(record);
  pair.lower_wins = bf_record_boolean(record);
  pair.score_has_unit = bf_record_boolean(record);
  pair.verdict_at = bf_record_time(record);
  pair.board_read_at = bf_record_time(record);
  pair.entry_since = bf_record_time(record);
  contradiction_columns(BF_LOADING(record, arena), &pair.known);

  bf_contradiction known = pair.known, now = bf_compare_with_board(arena, &pair);
  bool is_same = bf_text_equal(now.reason, known.reason) && now.entry_ordinal == known.entry_ordinal &&
                 now.first_read_at == known.first_read_at && now.read_again_at == known.read_again_at;
  if (is_same || (!now.reason && !known.reason))
    return true;
  note_change(self, where, now);
  if (known.holds)
    note_finding(self, where, now, BF_NONE);
  return true;
}

static bool read_open_contradiction(bf_record *record, void *context) {
  checker *self = context;
  place where = read_place(self->check->arena, record);
  bf_contradiction open = {0};
  contradiction_columns(BF_LOADING(record, self->check->arena), &open);
  int64_t ordinal = bf_record_integer(record);
  bf_time absent_at = bf_record_time(record);
  if (!open.holds && bf_contradiction_holds(&open, ordinal, self->check->cannot_ask)) {
    open.holds = true;
    note_change(self, where, open);
  }
  if (open.holds || absent_at != BF_NONE)
    note_finding(self, where, open, absent_at);
  return true;
}

static bool apply_findings(checker *self) {
  static const bf_mapped_reply no_rows;
  bf_ledger ledger = {0};
  bf_step step = {&ledger,
                  &(bf_reading){&no_rows, .seen_at = bf_store_now(self->store), .period = BF_ALL_TIME}};
  bool done = bf_results_load(self->store, &ledger, &self->findings, self->error);
  if (done) {
    BF_EACH (entry, self->findings)
      bf_apply_finding(&step, entry->value);
    self->tally = step.outcome.tally;
    done = bf_ledger_save(self->store, &ledger, self->error);
  }
  bf_ledger_free(&ledger);
  return done;
}

/* Loads what the reader has the rules decide on. Then saves the contradictions, and withdraws, holds or
 * releases their runs. */
static bool judge(checker *self, const char *sql, const bf_map *benchmarks, bf_record_reader reader) {
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, self->check->period.since);
  bf_params_time(&params, self->check->period.until);
  bf_params_key_rows(&params, benchmarks);
  self->changed = bf_source_params(self->store);
  bool done = bf_store_run_rows(self->store, sql, &params, reader, self, self->error) &&
              bf_store_write_rows(self->store, bf_sql_save_contradictions, &self->changed, self->error) &&
              apply_findings(self);
  bf_params_free(&self->changed);
  return done;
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
         judge(self, bf_sql_load_runs_and_entries, &self->due, read_run_and_entry) &&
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
           judge(&self, bf_sql_load_open_contradictions, &check->benchmarks, read_open_contradiction);
    done = commit(&self, done);
  }
  bf_params_free(&answers);
  return done;
}
