/* What the files of the rules share, from the bottom up: each file uses only those before it. */
#pragma once

#include "rules/rules.h"

/* ---- The ledger ---- */

/* Above zero if the reading is newer than what is known, which dates from `at`. Zero for a tie that the
 * content must break, so that the order of two imports does not matter. */
int bf_compare_reading(const bf_reading *, bf_time at, bool from_catalog);
/* Whether the reading's period holds both the row and the stored run that it would change. */
bool bf_ledger_row_in_period(const bf_ledger *, const bf_reading *, const bf_row *);
bf_ledger_suite *bf_find_suite(const bf_ledger_benchmark *, bf_digest);
bool bf_is_under_floor(const bf_ledger_benchmark *, const bf_ledger_run *);
bool bf_has_ordinal(const bf_ordinals *, int64_t ordinal);
/* Unchanged rows are not written at each poll. This brings a result's times up to its list's last reading, if
 * that had its row. */
void bf_inherit_listing_time(bf_ledger_result *);

/* ---- Participants ---- */

/* NULL if the id is NULL or unknown. */
bf_ledger_participant *bf_find_participant(const bf_ledger *, const char *id);
/* `was` is the name that the same row or entry had in an earlier reading, if it is known. */
void bf_apply_name(bf_step *, const char *id, const char *name, const char *was, int64_t ordinal);
/* For a reading that came late: the same row is known to have had the name `became` at `became_at`. */
void bf_apply_earlier_name(bf_step *, const char *id, const char *name, const char *became, bf_time became_at,
                           int64_t ordinal);
void bf_merge_names(bf_step *, const bf_ledger_participant *theirs);
/* One archive saw a row or an entry under one name, and another later saw it under a second. */
void bf_note_renaming(bf_step *, const char *id, const char *was, const char *became);

/* ---- Runs ---- */

/* Sets the run's state by the operator's override, the source's verdict, the floor and the board. */
void bf_derive_state(const bf_ledger_result *, bf_ledger_run *);
/* The same for the current run, with an event if its state changes. Returns whether it did. */
bool bf_settle_state(bf_step *, bf_ledger_result *);
/* With its event. `flag` names what is special about it, and may be NULL. */
void bf_make_current(bf_step *, bf_ledger_result *, bf_ledger_run *, const char *flag);
/* For a new run that newer figures have superseded already. */
void bf_report_late_run(bf_step *, const bf_ledger_result *, const bf_ledger_run *);

/* Whether the run gave way to the same figures under the right definition. Then this is its reason. */
bool bf_is_replaced(const bf_ledger_run *);
#define BF_REPLACED "replaced: an older reading shows that it was measured with another definition"

/* ---- Definitions over time ---- */

int bf_compare_definitions(const bf_definition *, const bf_definition *);
/* The first that was read at or after the time, else the last before it, else NULL. */
const bf_definition *bf_definition_at(const bf_ledger_benchmark *, bf_time);
bf_time bf_last_definition_reading(const bf_ledger_benchmark *);
/* The first at or after the time, or BF_NEVER. */
bf_time bf_next_definition_reading(const bf_ledger_benchmark *, bf_time);
/* Whether the readings on both sides of the time agree on another suite. */
bool bf_readings_exclude(const bf_ledger_benchmark *, bf_digest suite, bf_time);
/* By the archive's clock, and no later than it was first seen. */
bf_time bf_finished_at(const bf_ledger_run *);
bool bf_has_definition(const bf_ledger_run *, const bf_definition *);
bool bf_same_definition(const bf_ledger_run *, const bf_ledger_run *);
void bf_note_definition(bf_step *, bf_ledger_benchmark *, bf_definition);
void bf_add_definition_readings(bf_arena *, bf_ledger_benchmark *, const bf_definition_period *);
/* A reply that equals the one before is not mapped, and only moves `definition_at`. This adds its reading. */
void bf_keep_repeated_definition(bf_arena *, bf_ledger_benchmark *);

/* ---- Matching runs ---- */

/* Whether figures that the reading gave are newer than all of the result's. */
bool bf_are_newest_figures(const bf_reading *, const bf_ledger_result *, const bf_ledger_run *);
/* Adds what another run with the same figures knows, but for its definition. */
void bf_merge_run(bf_ledger_run *, const bf_ledger_run *seen, bool is_first);
/* Call bf_assign_definitions next. With `by_digest`, a run with the same figures does not stand for it. */
void bf_match_run(bf_step *, bf_ledger_result *, bf_ledger_run seen, bool by_digest);

/* ---- Benchmarks ---- */

void bf_apply_benchmark(bf_step *, const bf_mapped_benchmark *);
void bf_merge_benchmark(bf_step *, const bf_ledger_benchmark *theirs);
/* The newest reading of a suite's bounds. */
bf_time bf_suite_read_at(const bf_ledger_benchmark *, const bf_ledger_suite *);

/* ---- Gaps ---- */

/* Keeps the reading's rows that have no verdict, until one comes. Call it after the rows are applied. */
void bf_track_skipped_rows(bf_step *);
/* Adds another archive's skipped rows, and drops those of both that have a verdict by now. */
void bf_merge_skipped_rows(bf_step *, bf_list_state *, const bf_list_state *theirs);
bool bf_skipped_row_is_answered(const bf_ledger *, const bf_skipped_row *);

/* ---- Absence ---- */

bool bf_has_reading_at(const bf_list_state *, bf_time);
void bf_keep_newest_readings(bf_list_state *, size_t most);
/* Puts a reading in its place. One that is older than all that are kept is dropped. */
void bf_keep_list_reading(bf_ledger *, bf_ledger_benchmark *, bf_list_reading);
/* A reply that equals the one before is not mapped, and only moves `listing_at`. This adds its reading. */
void bf_keep_repeated_reading(bf_ledger *, bf_ledger_benchmark *);
/* Whether the reading reaches the list's first row. Once a page was full, a short one may just be cut. */
bool bf_reaches_start(const bf_list_state *, const bf_list_reading *);
/* Decides again which rows are withdrawn, by the kept readings from the step's time on. */
void bf_judge_omissions(bf_step *, bf_ledger_benchmark *);
/* Judges the stored rows that an older page of the list lacks. Call it after the rows are applied. */
void bf_judge_older_page(bf_step *, bf_ledger_benchmark *, const bf_list_reading *);
/* Withdraws the stored rows that a participant's whole history lacks. Call it after the rows are applied. */
void bf_apply_histories(bf_step *);

/* ---- Lists ---- */

/* Call it after the rows of any reading: later pages bear on rows that came without a list too. */
void bf_apply_listing(bf_step *);
/* Whether the reading is a poll of the list's newest page, and later than the last one. */
bool bf_replaces_listing(const bf_step *);
/* Notes that a page was full at a time. Later short pages then no longer cover the whole list. */
void bf_note_full_page(bf_step *, bf_ledger_benchmark *, bf_time at);
/* A full page that reaches below every page that looked like the whole list shows that those were cut. The
 * benchmarks are the same one, as each archive knows it. */
void bf_detect_cut_pages(bf_step *, bf_ledger_benchmark *const *, size_t count);

/* ---- Results ---- */

void bf_apply_row(bf_step *, const bf_mapped_row *);
/* Whether a verdict that the reading gave is newer than the result's. */
bool bf_is_newest_verdict(const bf_reading *, const bf_ledger_result *, const char *objection,
                          const char *name);

/* ---- A board's entries ---- */

bool bf_same_entrant(const bf_entry *, const bf_entry *);
const bf_mapped_entry *bf_find_entrant(const bf_entries *, const bf_entry *);
/* Whether it has a rank to lose or gain. */
bool bf_entry_competes(const bf_entry *);
/* Whether it is another submission or score. Either may be NULL. */
bool bf_result_differs(const bf_entry *, const bf_entry *);
/* For qsort, of bf_mapped_entry. Ties always fall the same way. */
int bf_compare_by_rank(const void *, const void *);

/* Whether the reading is empty, or has lost too many of the entrants that counted `before` it. */
bool bf_board_is_cut(const bf_board_content *, const bf_entries *before);
/* Whether the second reading lacks every entrant that the first does. */
bool bf_board_confirms(const bf_board_content *first, const bf_board_content *second,
                       const bf_entries *before);
/* The entries that count after a cut reading: its own, and the absent ones ranked among them. */
bf_entries bf_entries_after_cut_reading(bf_arena *, const bf_board *, const bf_board_content *,
                                        const bf_entries *before);
/* The entries that count after any other. An unreadable entry keeps its entrant's last figures. Entrants who
 * may or may not be behind one are left out, and added to `unsure`. */
bf_entries bf_entries_after_reading(bf_arena *, const bf_board *, const bf_board_content *,
                                    const bf_entries *before, bf_entries *unsure);

/* ---- A board's history and events ---- */

bf_entries bf_board_entries_at(bf_arena *, const bf_ledger_board *, bf_time);
/* False if the board has that reading already. `unsure` is as above, for the last period. */
bool bf_board_add_reading(bf_step *, bf_ledger_board *, const bf_board_content *, bf_entries *unsure);
/* If the step's reading is stored without the participant ids that `content` has, adds them. Else false. */
bool bf_board_add_participants(bf_step *, bf_ledger_board *, const bf_board_content *content);

void bf_add_board_events(bf_step *, const bf_board *, const bf_entries *before, const bf_entries *after);
/* The board has become the one that the source shows by default. */
void bf_add_stack_event(bf_step *, const bf_board *, const char *previous_stack);
void bf_apply_board(bf_step *, const bf_mapped_board *);
