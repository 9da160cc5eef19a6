/* Loads and saves a ledger's boards. Only the part of a board's history that the new readings can change is
 * loaded: the periods around them, and the standings in those. */
#include "private.h"

static void period_columns(bf_columns columns, bf_board_period *period) {
  bf_column_time(columns, &period->first_read_at);
  bf_column_time(columns, &period->last_read_at);
  bf_column_boolean(columns, &period->doubted);
  bf_column_time(columns, &period->polled_at);
  bf_column_boolean(columns, &period->has_unreadable);
  bf_column_time(columns, &period->content.newest_submission_at);
  bf_column_digest(columns, &period->content.fingerprint);
}

static void entry_columns(bf_columns columns, bf_mapped_entry *mapped) {
  bf_column_text(columns, &mapped->entry.participant);
  bf_column_text(columns, &mapped->entry.participant_id);
  bf_column_boolean(columns, &mapped->entry.is_reference);
  bf_column_integer(columns, &mapped->entry.rank);
  bf_column_number(columns, &mapped->entry.score);
  bf_column_integer(columns, &mapped->entry.latency_ns);
  bf_column_integer(columns, &mapped->entry.submission_id);
  bf_column_time(columns, &mapped->entry.submitted_at);
  bf_column_digest(columns, &mapped->fingerprint);
  bf_column_text(columns, &mapped->metrics);
}

/* ---- Loading ---- */

/* Each row starts with its board's place in the ledger, from 1. */
static bf_ledger_board *read_place(bf_record *record, const bf_ledger *ledger) {
  return ledger->boards.items[bf_record_integer(record) - 1].value;
}

static bool read_board(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  board->default_stack = bf_read_text(&ledger->arena, record);
  board->default_read_at = bf_record_time(record);
  board->id = bf_record_integer(record);
  if (board->id == BF_NONE)
    return true;
  board->board.name = bf_read_text(&ledger->arena, record);
  board->board.is_default = bf_record_boolean(record);
  board->first_poll_at = bf_record_time(record);
  board->unreported_since = bf_record_time(record);
  /* Whether the adapter describes the board's scores differently by now. */
  board->dirty |= bf_record_boolean(record);
  return true;
}

static bool read_period(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  bf_board_period period = {.id = bf_record_integer(record)};
  period_columns(BF_LOADING(record, &ledger->arena), &period);
  BF_PUSH(&ledger->arena, board->periods, period);
  return true;
}

static bool read_standing(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  bf_ledger_standing standing = {0};
  entry_columns(BF_LOADING(record, &ledger->arena), &standing.mapped);
  standing.id = bf_record_integer(record);
  standing.valid_from = bf_record_time(record);
  standing.valid_to = bf_record_time(record);
  BF_PUSH(&ledger->arena, board->standings, standing);
  return true;
}

static bool read_reported_entry(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  bf_mapped_entry mapped = {0};
  entry_columns(BF_LOADING(record, &ledger->arena), &mapped);
  BF_PUSH(&ledger->arena, board->reported, mapped);
  return true;
}

static bool read_shown_entry(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  bf_mapped_entry mapped = {0};
  entry_columns(BF_LOADING(record, &ledger->arena), &mapped);
  bf_board_content *content = &board->periods.items[bf_record_integer(record)].content;
  bf_entries *entries = bf_record_boolean(record) ? &content->unreadable : &content->entries;
  BF_PUSH(&ledger->arena, *entries, mapped);
  return true;
}

static bool read_time(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_board *board = read_place(record, ledger);
  bf_time time = bf_record_time(record);
  BF_PUSH(&ledger->arena, board->read_times, time);
  return true;
}

static void add_identity(bf_params *params, const bf_board *board) {
  bf_start_row(params, board->key);
  bf_params_text(params, board->gpu);
  bf_params_text(params, board->stack);
}

static void add_scoring(bf_params *params, const bf_board *board) {
  bf_params_boolean(params, board->lower_wins);
  bf_params_text(params, board->unit);
  bf_params_number(params, board->bound_score == 0 ? NAN : board->bound_score);
}

static void ask_between(bf_params *params, const bf_ledger_board *board, int64_t place, bf_time since,
                        bf_time until) {
  bf_params_row(params);
  bf_params_integer(params, place);
  bf_params_integer(params, board->id);
  bf_params_time(params, since);
  bf_params_time(params, until);
}

static void ask_for_periods(bf_params *params, const bf_ledger_board *board, int64_t place) {
  ask_between(params, board, place, board->since, board->until);
}

static void ask_for_standings(bf_params *params, const bf_ledger_board *board, int64_t place) {
  const bf_board_periods *periods = &board->periods;
  if (periods->count)
    ask_between(params, board, place, periods->items[0].first_read_at,
                periods->items[periods->count - 1].last_read_at);
}

static void ask_for_reported(bf_params *params, const bf_ledger_board *board, int64_t place) {
  if (board->unreported_since != BF_NONE)
    ask_between(params, board, place, board->unreported_since, board->unreported_since);
}

static bool differs_from_standings(const bf_board_period *period) {
  return period->doubted || period->has_unreadable;
}

static void ask_for_shown_entries(bf_params *params, const bf_ledger_board *board, int64_t place) {
  BF_EACH (period, board->periods) {
    if (!differs_from_standings(period))
      continue;
    bf_params_row(params);
    bf_params_integer(params, place);
    bf_params_integer(params, period - board->periods.items);
    bf_params_integer(params, board->id);
    bf_params_digest(params, period->content.fingerprint);
  }
}

/* Only a reading that falls within a period needs the times between its ends. */
static void ask_for_read_times(bf_params *params, const bf_ledger_board *board, int64_t place) {
  bool within = false;
  BF_EACH (period, board->periods)
    within |= period->first_read_at < board->until && board->since <= period->last_read_at;
  if (within)
    ask_for_periods(params, board, place);
}

static bool load_history(bf_store *store, bf_ledger *ledger, bf_error *error) {
  static const struct {
    const char *sql;
    void (*add_rows)(bf_params *, const bf_ledger_board *, int64_t place);
    bf_record_reader reader;
  } steps[] = {{bf_sql_load_board_periods, ask_for_periods, read_period},
               {bf_sql_load_standings, ask_for_standings, read_standing},
               {bf_sql_load_standings, ask_for_reported, read_reported_entry},
               {bf_sql_load_shown_entries, ask_for_shown_entries, read_shown_entry},
               {bf_sql_load_read_times, ask_for_read_times, read_time}};
  bool loaded = true;
  for (size_t i = 0; loaded && i < BF_COUNT(steps); i++) {
    bf_params params = bf_source_params(store);
    int64_t place = 0;
    BF_EACH (entry, ledger->boards)
      steps[i].add_rows(&params, entry->value, ++place);
    loaded = bf_store_run_rows(store, steps[i].sql, &params, steps[i].reader, ledger, error);
  }
  return loaded;
}

bool bf_boards_load(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (entry, ledger->boards) {
    const bf_ledger_board *board = entry->value;
    add_identity(&params, &board->board);
    add_scoring(&params, &board->board);
  }
  bf_dry_run_widen_boards(store, ledger);
  if (!bf_store_run_rows(store, bf_sql_load_boards, &params, read_board, ledger, error) ||
      !load_history(store, ledger, error))
    return false;
  bf_dry_run_restore_boards(store, ledger);
  return true;
}

/* ---- Saving ---- */

static bool read_board_id(bf_record *record, void *context) {
  bf_board identity = {.key = bf_record_text(record)};
  identity.gpu = bf_record_text(record);
  identity.stack = bf_record_text(record);
  bf_ledger_board_of(context, &identity)->id = bf_record_integer(record);
  return true;
}

static void add_board(bf_params *params, const bf_ledger_board *board) {
  if (!board->dirty)
    return;
  add_identity(params, &board->board);
  bf_params_text(params, board->board.name);
  bf_params_boolean(params, board->board.is_collection);
  bf_params_boolean(params, board->board.is_default);
  bf_params_time(params, board->first_poll_at);
  bf_params_time(params, board->unreported_since);
  bf_params_text(params, board->needs_second_reading ? board->scope : NULL);
  add_scoring(params, &board->board);
}

static void add_default(bf_params *params, const bf_ledger_board *board) {
  if (board->became_default)
    add_identity(params, &board->board);
}

static void add_periods(bf_params *params, const bf_ledger_board *board, bool stored) {
  BF_EACH (period, board->periods) {
    if (!period->dirty || (period->id != BF_NONE) != stored)
      continue;
    bf_params_row(params);
    bf_params_integer(params, stored ? period->id : board->id);
    period_columns(BF_SAVING(params), period);
  }
}

static bool is_first_of_its_content(const bf_ledger_board *board, const bf_board_period *period) {
  for (const bf_board_period *other = board->periods.items; other < period; other++)
    if (other->dirty && differs_from_standings(other) &&
        bf_digest_equal(other->content.fingerprint, period->content.fingerprint))
      return false;
  return true;
}

static void add_shown_entries(bf_params *params, const bf_ledger_board *board) {
  BF_EACH (period, board->periods) {
    if (!period->dirty || !differs_from_standings(period) || !is_first_of_its_content(board, period))
      continue;
    const bf_entries *lists[] = {&period->content.entries, &period->content.unreadable};
    int64_t place = 0;
    for (size_t i = 0; i < BF_COUNT(lists); i++) {
      BF_EACH (mapped, *lists[i]) {
        bf_params_row(params);
        bf_params_integer(params, board->id);
        bf_params_digest(params, period->content.fingerprint);
        bf_params_integer(params, place++);
        bf_params_boolean(params, lists[i] == &period->content.unreadable);
        entry_columns(BF_SAVING(params), mapped);
      }
    }
  }
}

static void add_standings(bf_params *params, const bf_ledger_board *board, bool stored) {
  BF_EACH (standing, board->standings) {
    if (!standing->dirty || (standing->id != BF_NONE) != stored)
      continue;
    bf_params_row(params);
    bf_params_integer(params, stored ? standing->id : board->id);
    bf_params_time(params, standing->valid_from);
    bf_params_time(params, standing->valid_to == BF_NEVER ? BF_NONE : standing->valid_to);
    entry_columns(BF_SAVING(params), &standing->mapped);
  }
}

static void add_ids(bf_params *params, const bf_dropped_ids *ids) {
  BF_EACH (id, *ids) {
    bf_params_row(params);
    bf_params_integer(params, *id);
  }
}

static void add_dropped_periods(bf_params *params, const bf_ledger_board *board) {
  add_ids(params, &board->dropped_periods);
}

static void add_changed_periods(bf_params *params, const bf_ledger_board *board) {
  add_periods(params, board, true);
}

static void add_new_periods(bf_params *params, const bf_ledger_board *board) {
  add_periods(params, board, false);
}

static void add_dropped_standings(bf_params *params, const bf_ledger_board *board) {
  add_ids(params, &board->dropped_standings);
}

static void add_changed_standings(bf_params *params, const bf_ledger_board *board) {
  add_standings(params, board, true);
}

static void add_new_standings(bf_params *params, const bf_ledger_board *board) {
  add_standings(params, board, false);
}

static void add_read_times(bf_params *params, const bf_ledger_board *board) {
  BF_EACH (time, board->new_read_times) {
    bf_params_row(params);
    bf_params_integer(params, board->id);
    bf_params_time(params, *time);
  }
}

static bool save_identities(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_params boards = bf_source_params(store), defaults = bf_source_params(store);
  BF_EACH (entry, ledger->boards) {
    add_board(&boards, entry->value);
    add_default(&defaults, entry->value);
  }
  bool saved = bf_store_run_rows(store, bf_sql_save_boards, &boards, read_board_id, ledger, error) &&
               bf_store_write_rows(store, bf_sql_clear_other_defaults, &defaults, error);
  bf_params_free(&defaults);
  return saved;
}

bool bf_boards_save(bf_saver *saver) {
  static const struct {
    const char *sql;
    void (*add_rows)(bf_params *, const bf_ledger_board *);
    bool is_exported;
  } steps[] = {{bf_sql_delete_board_periods, add_dropped_periods},
               {bf_sql_update_board_periods, add_changed_periods},
               {bf_sql_insert_board_periods, add_new_periods},
               {bf_sql_insert_shown_entries, add_shown_entries},
               {bf_sql_note_read_times, add_read_times},
               {bf_sql_delete_standings, add_dropped_standings, true},
               {bf_sql_update_standings, add_changed_standings, true},
               {bf_sql_insert_standings, add_new_standings, true}};
  bool saved = save_identities(saver->store, saver->ledger, saver->error);
  for (size_t i = 0; saved && i < BF_COUNT(steps); i++) {
    bf_params params = bf_cursor_params(saver->store, saver->cursor);
    BF_EACH (entry, saver->ledger->boards)
      steps[i].add_rows(&params, entry->value);
    saver->uses_cursor |= params.rows && steps[i].is_exported;
    saved = bf_store_write_rows(saver->store, steps[i].sql, &params, saver->error);
  }
  return saved;
}
