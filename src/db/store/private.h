#pragma once

#include "db/store/store.h"
#include "store_files.h"

/* ---- lists.c ---- */

/* Loads and saves the last readings of lists, and the rows that were seen without a verdict. */

/* For the benchmarks that the batch has rows or a listing of. */
BF_MUST_CHECK bool bf_lists_load(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_lists_load_named(bf_store *, bf_ledger *, const bf_map *benchmarks, bf_error *);
BF_MUST_CHECK bool bf_lists_save(bf_store *, const bf_ledger *, bf_error *);
/* The lowest ordinal that a list must show, if it begins at `lowest`. */
int64_t bf_lowest_due_ordinal(bool claims_start, int64_t lowest);
/* The lowest ordinal that a reading, and the kept ones after it, can judge; BF_NEVER if none. */
int64_t bf_lowest_judged_ordinal(const bf_ledger_benchmark *, const bf_reading *);

/* From a JSON array, and to the text of an SQL one. */
bf_ordinals bf_read_ordinals(bf_arena *, bf_record *);
void bf_params_ordinals(bf_params *, const bf_ordinals *);

/* ---- statement.c ---- */

/* What the files of this folder share. */

/* Parameters that start with the source's id. */
bf_params bf_source_params(const bf_store *);
/* Parameters that start with the source's id and the transaction's cursor. */
bf_params bf_cursor_params(const bf_store *, int64_t cursor);
/* Runs a statement over rows of parameters, unless there are none, or no source to read from. */
BF_MUST_CHECK bool bf_store_run_rows(bf_store *, const char *sql, bf_params *, bf_record_reader,
                                     void *context, bf_error *);
/* The same with a row for each key, after the source's id. */
BF_MUST_CHECK bool bf_store_run_keys(bf_store *, const char *sql, const bf_map *keys, bf_record_reader,
                                     void *context, bf_error *);

/* A reader that adds each record's one text to a set. The context is a bf_key_set *. */
typedef struct {
  bf_arena *arena;
  bf_map *keys;
} bf_key_set;
bool bf_read_key(bf_record *, void *context);

/* batch.c: begins a transaction without replies, with the source's row locked. End it either way. */
BF_MUST_CHECK bool bf_store_lock(bf_store *, bf_error *);

/* ledger_load.c: results, with what they refer to. */
BF_MUST_CHECK bool bf_ledger_load_results(bf_store *, bf_ledger *, const bf_map *external_ids, bf_error *);
bf_range bf_read_range(bf_record *);
void bf_params_range(bf_params *, bf_range);
/* Notes those of the digests, a row each, that a stored run has. */
BF_MUST_CHECK bool bf_ledger_load_run_digests(bf_store *, bf_ledger *, bf_params *, bf_error *);
/* ledger_save.c */
BF_MUST_CHECK bool bf_ledger_save(bf_store *, bf_ledger *, bf_error *);

/* clock.c: reads the clock. If stored readings lie in its future, moves them back and logs clock.skew. */
BF_MUST_CHECK bool bf_clock_check(bf_store *, bf_error *);
/* aged_replies.c: gives a copy that a cache has served before the date that it had then. */
BF_MUST_CHECK bool bf_aged_replies_date(bf_store *, bf_batch *, bf_error *);
/* index.c: marks the benchmarks that left the index or returned, and adds their events to the ledger. */
BF_MUST_CHECK bool bf_index_compare(bf_store *, bf_ledger *, const bf_batch *, bf_error *);

/* participants.c */
BF_MUST_CHECK bool bf_participants_load(bf_store *, bf_ledger *, bf_error *);
BF_MUST_CHECK bool bf_participants_save(bf_store *, bf_ledger *, int64_t cursor, bf_error *);
/* slots.c: after the ledger is saved. */
BF_MUST_CHECK bool bf_slots_retract_displaced(bf_store *, bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_slots_retract_in(bf_store *, const bf_map *benchmarks, bool all_tasks_were_read,
                                       bf_tally *, bf_error *);
/* notes.c */
BF_MUST_CHECK bool bf_notes_save(bf_store *, const bf_batch *, bf_error *);
/* cross_check.c */
BF_MUST_CHECK bool bf_holds_load(bf_store *, bf_ledger *, bf_error *);
BF_MUST_CHECK bool bf_cross_check_make_due(bf_store *, const bf_batch *, bf_error *);

/* boards.c */
BF_MUST_CHECK bool bf_boards_load(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
/* The same for the boards that the ledger names, each from its `since` to its `until`. */
BF_MUST_CHECK bool bf_boards_load_named(bf_store *, bf_ledger *, bf_error *);
/* Notes the boards among the replies that were the same as last time as read again. */
BF_MUST_CHECK bool bf_boards_confirm(bf_store *, const bf_batch *, bf_error *);
/* Sets `*wrote` if a standing was added or changed. */
BF_MUST_CHECK bool bf_boards_save(bf_store *, bf_ledger *, int64_t cursor, bool *wrote, bf_error *);

/* poll_state.c, rejects.c, replies.c */
BF_MUST_CHECK bool bf_poll_state_confirm(bf_store *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_poll_state_save(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_rejects_save(bf_store *, bf_batch *, bf_error *);
BF_MUST_CHECK bool bf_replies_save(bf_store *, const bf_batch *, bf_error *);
