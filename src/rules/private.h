#pragma once

#include "rules/rules.h"

/* ---- board.c ---- */

/* Fits one reading of a board into its history, at any date. */

void bf_apply_board(bf_step *, const bf_mapped_board *);

/* ---- board_belief.c ---- */

/* How far one reading of a board is believed, given the entries that were held before it. */

const bf_mapped_entry *bf_find_entrant(const bf_entries *, const bf_entry *);
/* Whether it has a rank to lose or gain. */
bool bf_entry_competes(const bf_entry *);
/* Whether it is another submission or score. Either may be NULL. */
bool bf_result_differs(const bf_entry *, const bf_entry *);
/* For qsort, of bf_mapped_entry. Ties always fall the same way. */
int bf_compare_by_rank(const void *, const void *);

/* Whether the reading is empty, or lacks over five and over half of the entrants. */
bool bf_board_is_cut(const bf_board_content *, const bf_entries *held);
/* Whether the second reading lacks every entrant that the first does. */
bool bf_board_confirms(const bf_board_content *first, const bf_board_content *second, const bf_entries *held);

/* Believes what the reading has and not what it lacks: the absent stay, ranked among the others. */
bf_entries bf_believe_presence(bf_arena *, const bf_board *, const bf_board_content *,
                               const bf_entries *held);
/* Believes the reading. An unreadable entry keeps its entrant's last figures, at the rank left for it. Those
 * who may or may not be behind one are left out, and added to `unsure`. */
bf_entries bf_believe_board(bf_arena *, const bf_board *, const bf_board_content *, const bf_entries *held,
                            bf_entries *unsure);

/* ---- board_events.c ---- */

/* Who passed whom between two readings of a board. One event tells a move; those who were merely pushed
 * down a place are its rivals. */

void bf_add_board_events(bf_step *, const bf_board *, const bf_entries *before, const bf_entries *after);
/* The board has become the one that the source shows by default. */
void bf_add_stack_event(bf_step *, const bf_board *, const char *previous_stack);

/* ---- board_history.c ---- */

/* Adds a reading to a board's spans, and derives the standings around it again. */

/* False if the board has that reading already. `unsure` is as in bf_believe_board, for the last span. */
bool bf_board_add_reading(bf_step *, bf_ledger_board *, const bf_board_content *, bf_entries *unsure);
/* Adds another archive's readings. `cuts` says that its standings began anew with the board's first poll. */
void bf_board_add_readings(bf_step *, bf_ledger_board *, const bf_board_readings *, bool cuts);
/* The readings of the spans that begin from the board's `since` to its `until`. */
bf_board_readings bf_board_list_readings(bf_arena *, bf_ledger_board *);
/* Where the step's reading is stored, but lacks participants' ids that `content` has. False if that is not
 * so. */
bool bf_board_add_participants(bf_step *, bf_ledger_board *, const bf_board_content *content);

/* ---- board_window.c ---- */

/* The part of a board's history that new readings can change, as readings in the order of their dates. */

typedef struct {
  bf_time at;
  const bf_board_content *content;
} bf_dated_content;

typedef struct {
  bf_time first_read_at, last_read_at;
  const bf_board_content *content;
  bool doubted;
  bf_entries believed;
} bf_stretch;

/* The spans from `first` up to `end`, which are all that the reading can change. */
typedef struct {
  bf_step *step;
  bf_arena *arena;
  bf_ledger_board *board;
  size_t first, end;
  const bf_ledger_span *before;  /* the one before them, if any */
  const bf_ledger_span *settled; /* the last of them, if what precedes it cannot change its standings */
  BF_LIST(bf_dated_content) readings;
  BF_LIST(bf_stretch) stretches;
  bf_times polls; /* of the new readings */
  bool cuts;
} bf_board_window;

void bf_window_choose_spans(bf_board_window *, bf_time since, bf_time until);
void bf_window_list_readings(bf_board_window *);
/* Readings with one date go a microsecond apart, the newest on the date itself. False if it is known. */
bool bf_window_insert_reading(bf_board_window *, bf_dated_content);
/* The same for many, which are sorted once. */
void bf_window_insert_readings(bf_board_window *, const bf_board_readings *);
/* Makes a stretch of each row of equal readings. */
void bf_window_join_readings(bf_board_window *);

const bf_board_content *bf_window_content_of(const bf_board_window *, const bf_ledger_span *);
/* A file's time changes no poll. */
bool bf_window_spares_polls(const bf_board_window *);

/* ---- board_standings.c ---- */

/* Derives a board's standings from what is believed of each stretch. */

/* A standing that still holds keeps its id. */
void bf_replace_standings(bf_board_window *);

/* ---- history.c ---- */

/* What it means when a participant's whole history lacks a stored row. */

/* After the reply's rows. */
void bf_apply_histories(bf_step *);

/* ---- listing.c ---- */

/* What a listing proves: that its rows are still the same, and which stretch of the history has been read. */

/* Whether the reading is a poll of the listing's top, and later than the last one. */
bool bf_replaces_listing(const bf_step *);
/* Moves the result's times up to those of the last listing, if that had its row. */
void bf_inherit_listing_time(bf_ledger_result *);
/* A full page may arrive after later, short ones. What those were believed for is taken back. */
void bf_note_full_page(bf_step *, bf_ledger_benchmark *, bf_time at);
/* A full page that reaches below all that gave themselves out as the whole list shows that those were cut.
 * The benchmarks are one benchmark, as each archive knows it. */
void bf_doubt_cut_pages(bf_step *, bf_ledger_benchmark *const *, size_t count);
/* After the rows of any reading, since later listings bear on rows that came without one too. */
void bf_apply_listing(bf_step *);

/* ---- measurement.c ---- */

/* A measurement keeps the definition and the code of its first sighting, whatever else its row later says. */

/* Whether the run gave way to the same figures under the right definition, and so is no part of history. */
bool bf_is_replaced(const bf_ledger_run *);
/* The run in which this measurement was first seen, other than `but`; or NULL. */
const bf_ledger_run *bf_first_of_measurement(const bf_ledger_result *, const bf_mapped_run *,
                                             const bf_ledger_run *but);
/* The seen figures with the definition and the code of `first`. It lives in the arena. */
const bf_mapped_run *bf_as_measured(bf_arena *, const bf_mapped_run *seen, const bf_ledger_run *first);

/* ---- board.c ---- */

/* Two archives' readings of a board become one history. It raises no events. */

void bf_merge_board(bf_step *, const bf_board_excerpt *);

/* ---- list.c ---- */

/* Two archives' readings of a list: what they cover together, and what they leave out. */

/* After the results of both. */
void bf_merge_list(bf_step *, const bf_list_excerpt *);

/* ---- result.c ---- */

/* Of two archives' verdicts on a result, the newer wins. */

void bf_merge_result(bf_step *, bf_ledger_result *, const bf_result_excerpt *);

/* ---- runs.c ---- */

/* Two archives' runs of one result become those that one archive with all their readings would have. */

/* Before the result takes the times of the excerpt. Returns the run that is to be current, or NULL for none.
 */
bf_ledger_run *bf_merge_runs(bf_step *, bf_ledger_result *, const bf_result_excerpt *);

/* ---- omissions.c ---- */

/* What a list says by leaving rows out. It is derived from the last few readings, in the order of their
 * dates. */

/* Puts a reading in its place. One that is older than all that are kept is dropped. */
void bf_keep_list_reading(bf_ledger *, bf_ledger_benchmark *, bf_list_reading);
/* A reply that was the same as the one before is not mapped, and only moves the listing's time. This adds it.
 */
void bf_keep_repeated_reading(bf_ledger *, bf_ledger_benchmark *);
/* Whether the reading is believed to reach the list's very first row. */
bool bf_reaches_start(const bf_list_state *, const bf_list_reading *);
/* Decides again all that the readings from the step's time on have decided. */
void bf_judge_omissions(bf_step *, bf_ledger_benchmark *);

/* ---- participant.c ---- */

/* A participant is an id; names come and go. The name follows from the set of sightings, in any order. */

/* `was` is the name that the same row or entry had in an earlier reading, if it is known. */
void bf_apply_name(bf_step *, const char *id, const char *name, const char *was, int64_t ordinal);
/* For a reading that came late: the same row is known to have had the name `became` at `became_at`. */
void bf_apply_earlier_name(bf_step *, const char *id, const char *name, const char *became, bf_time became_at,
                           int64_t ordinal);
/* Adds another archive's sightings. */
void bf_merge_names(bf_step *, const bf_ledger_participant *theirs);
/* One archive saw a row or an entry under one name, and another later saw it under a second. */
void bf_note_renaming(bf_step *, const char *id, const char *was, const char *became);

/* ---- row.c ---- */

/* What one row does to its result: a verdict, and perhaps a run. */

void bf_apply_row(bf_step *, const bf_mapped_row *);
/* Of two verdicts with one date an objection wins, and failing that always the same one. */
bool bf_verdict_wins_tie(const char *objection, const char *name, const bf_ledger_result *);

/* ---- skipped.c ---- */

/* Rows that were seen without a verdict, which are kept until one comes. */

/* After the reading's rows have been applied. */
void bf_track_skipped_rows(bf_step *);
/* Adds another archive's skipped rows, and drops those of both that the ledger's results answer. */
void bf_merge_skipped_rows(bf_step *, bf_list_state *, const bf_list_state *theirs);
/* Whether one of the ledger's results has answered it. */
bool bf_skipped_row_is_answered(const bf_ledger *, const bf_skipped_row *);

/* ---- state.c ---- */

/* A run's state follows from five facts: the operator's override, the source's objection, whether the
 * source still lists the row, the floor, and whether its board contradicts it. */

void bf_derive_state(const bf_ledger_result *, bf_ledger_run *);
/* Brings the current run's state in line with the result's facts, with an event if it changes. */
bool bf_settle_state(bf_step *, bf_ledger_result *);
/* `extra` is taken, and may be NULL. */
void bf_add_run_event(bf_step *, const char *kind, const bf_ledger_result *, const bf_ledger_run *,
                      json_t *extra);
