/* What the files of the store share, from the bottom up: each file uses only those before it.
 *
 * The statements of x.c are in sql/x.sql, where `-- name: y` starts bf_sql_y. $1 is the source's id unless a
 * statement says otherwise. */
#pragma once

#include "db/store/store.h"
#include "store_files.h"

/* ---- Statements ---- */

/* Parameters that start with the source's id; and with that and the transaction's cursor. */
bf_params bf_source_params(const bf_store *);
bf_params bf_cursor_params(const bf_store *, int64_t cursor);
void bf_start_row(bf_params *, const char *first);

/* Runs a statement over rows of parameters, unless there are none, or no source to read from. */
BF_MUST_CHECK bool bf_store_run_rows(bf_store *, const char *sql, bf_params *, bf_record_reader,
                                     void *context, bf_error *);
/* The same for one that returns nothing. */
BF_MUST_CHECK bool bf_store_write_rows(bf_store *, const char *sql, bf_params *, bf_error *);
/* The same with a row for each key. */
BF_MUST_CHECK bool bf_store_run_keys(bf_store *, const char *sql, const bf_map *keys, bf_record_reader,
                                     void *context, bf_error *);

/* A map that a reader fills. bf_read_key adds each row's one text to it. */
typedef struct {
  bf_arena *arena;
  bf_map *keys;
} bf_key_set;

bool bf_read_key(bf_record *, void *key_set);
/* The next column, copied into the arena. */
const char *bf_read_text(bf_arena *, bf_record *);

/* One function lists a struct's columns for both loading and saving. A new column takes a line there, and the
 * same place in the statements. */
typedef struct {
  bf_record *record;
  bf_arena *arena;
  bf_params *params;
} bf_columns;

#define BF_LOADING(from, into) ((bf_columns){.record = (from), .arena = (into)})
#define BF_SAVING(into) ((bf_columns){.params = (into)})

void bf_column_text(bf_columns, const char **);
void bf_column_integer(bf_columns, int64_t *);
void bf_column_number(bf_columns, double *);
void bf_column_boolean(bf_columns, bool *);
void bf_column_time(bf_columns, bf_time *);
void bf_column_digest(bf_columns, bf_digest *);
/* An enum, which is stored by name. */
void bf_column_choice(bf_columns, unsigned *, const char *const *names, size_t count);
void bf_column_range(bf_columns, bf_range *);

/* A ledger that is being saved. */
typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_error *error;
  int64_t cursor;
  bool uses_cursor; /* something was written that `export --after` must find */
} bf_saver;

BF_MUST_CHECK bool bf_save_exported_rows(bf_saver *, const char *sql, bf_params *);

/* ---- The connection ---- */

/* Reads the database's clock, and compares it with the host's and with the stored readings. */
BF_MUST_CHECK bool bf_clock_read(bf_store *, bf_error *);
/* The same, and fails unless they agree. A poll asks the source whether to believe the host. */
BF_MUST_CHECK bool bf_clock_check(bf_store *, bool asks_source, bf_error *);
/* These begin a transaction with the source's row locked, with or without a batch. End it either way. */
BF_MUST_CHECK bool bf_store_lock_for(bf_store *, bf_batch *, bool *was_committed, bf_error *);
BF_MUST_CHECK bool bf_store_lock(bf_store *, bf_error *);

/* ---- The ledger. Add blank items to it, and these fill them in ---- */

/* Adds a blank participant, unless the id is NULL. */
void bf_need_participant(bf_ledger *, const char *id);
BF_MUST_CHECK bool bf_participants_load(bf_store *, bf_ledger *, bf_error *);
BF_MUST_CHECK bool bf_participants_save(bf_store *, bf_ledger *, int64_t cursor, bf_error *);

BF_MUST_CHECK bool bf_benchmarks_load(bf_store *, bf_ledger *, bf_error *);
/* The last readings and the skipped rows of these benchmarks. */
BF_MUST_CHECK bool bf_lists_load(bf_store *, bf_ledger *, const bf_map *benchmarks, bf_error *);
void bf_list_skipped_ids(bf_ledger *, bf_map *external_ids);
BF_MUST_CHECK bool bf_benchmarks_save(bf_store *, bf_ledger *, bf_error *);

/* With their runs, and all the ledger's benchmarks and participants. */
BF_MUST_CHECK bool bf_results_load(bf_store *, bf_ledger *, const bf_map *external_ids, bf_error *);
/* Notes those of the digests, a row each, that a stored run has. */
BF_MUST_CHECK bool bf_ledger_load_run_digests(bf_store *, bf_ledger *, bf_params *, bf_error *);
/* Gives the runs of these results of the ledger their `whole`. */
BF_MUST_CHECK bool bf_whole_runs_load(bf_store *, bf_ledger *, const bf_map *results, bf_error *);
/* With its variant. */
void bf_label_columns(bf_columns, bf_ledger_run *);
const bf_manifest *bf_stored_manifest(bf_arena *, const char *kind, const char *body, const char *metadata);
BF_MUST_CHECK bool bf_waiting_runs_load(bf_store *, bf_ledger *, const bf_map *external_ids, bf_error *);
BF_MUST_CHECK bool bf_waiting_runs_save(bf_store *, bf_ledger *, bf_error *);
BF_MUST_CHECK bool bf_results_save(bf_saver *);

/* Before and after loading them: for the readings that a dry run has kept. */
void bf_dry_run_widen_boards(const bf_store *, bf_ledger *);
void bf_dry_run_restore_boards(const bf_store *, bf_ledger *);
/* Each with its history from its `since` to its `until`. */
BF_MUST_CHECK bool bf_boards_load(bf_store *, bf_ledger *, bf_error *);
BF_MUST_CHECK bool bf_boards_save(bf_saver *);

/* Applies the rules of each series in which the ledger has a change. Save the series with the ledger. */
BF_MUST_CHECK bool bf_series_apply(bf_store *, bf_ledger *, bf_map *series, bf_error *);
BF_MUST_CHECK bool bf_series_save(bf_saver *, const bf_map *series);
/* At the start of a pass: sets `all_is_news`. */
BF_MUST_CHECK bool bf_series_note_news(bf_store *, bf_error *);

BF_MUST_CHECK bool bf_ledger_save(bf_store *, bf_ledger *, bf_error *);

/* A statement that finds results to correct, and the rule that corrects them. */
typedef struct {
  const char *sql;
  bf_record_reader read; /* puts each row in a bf_key_set, under its external id */
  void (*apply)(bf_step *, const bf_map *found);
  bf_time at; /* dates the events */
} bf_corrector;

/* Finds, loads, corrects and saves. It adds to the tally. */
BF_MUST_CHECK bool bf_store_correct(bf_store *, const bf_corrector *, bf_params *, bf_tally *, bf_error *);

/* ---- The other steps of a batch or a merge ---- */

/* Something to be stored that names a benchmark, with what else may identify that benchmark. */
typedef struct {
  bf_arena *arena; /* lasts as long as the key must */
  const char **key;
  const char *name, *external_id; /* may be NULL */
  const int64_t *ordinal;         /* of a row, or of a board's submission; may be NULL */
} bf_key_use;

typedef BF_LIST(bf_key_use) bf_key_uses;

/* As bf_catalog_match_batch. A dry run moves nothing. */
BF_MUST_CHECK bool bf_catalog_match(bf_store *, const bf_key_uses *, bf_error *);
/* After a ledger is saved: gives the catalog's runs in its benchmarks their participant ids and floors. */
BF_MUST_CHECK bool bf_catalog_complete_runs(bf_store *, const bf_ledger *saved, bf_error *);

BF_MUST_CHECK bool bf_indexed_scopes_save(bf_store *, const bf_batch *, bf_error *);
/* Marks the benchmarks that left the index or returned, and adds their events to the ledger. */
BF_MUST_CHECK bool bf_index_compare(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
/* After a ledger is saved: these retract passed rows whose slot a failed row has taken. */
BF_MUST_CHECK bool bf_slots_retract_displaced(bf_store *, bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_slots_retract_in(bf_store *, const bf_map *benchmarks, bool all_were_read, bf_tally *,
                                       bf_error *);

/* A copy that an HTTP cache has served before gets the date that it had then. */
BF_MUST_CHECK bool bf_aged_replies_date(bf_store *, bf_batch *, bf_error *);
/* Counts each reply that equals the cached one as another reading of its definitions, list and boards. */
BF_MUST_CHECK bool bf_reply_cache_confirm(bf_store *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_reply_cache_save(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_replies_save(bf_store *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_rejects_save(bf_store *, bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_notes_save(bf_store *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_cross_check_make_due(bf_store *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_store_save_schedules(bf_store *, const bf_schedule_updates *, bf_error *);

/* store.c: saves the source's title and credit, if they differ from those stored. */
bool bf_credit_save(bf_store *, const char *title, bf_credit, bf_error *);
