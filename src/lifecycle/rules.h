/* What the files of this folder share while they apply one reading. */
#pragma once

#include "lifecycle/ledger.h"

typedef struct {
  bf_ledger *ledger;
  const bf_reading *reading;
  bf_outcome outcome;
} bf_step;

/* state.c */
void bf_derive_state(const bf_ledger_result *, bf_ledger_run *);
/* Brings the current run's state in line with the result's facts, with an event if it changes. */
bool bf_settle_state(bf_step *, bf_ledger_result *);
/* `extra` is taken, and may be NULL. */
void bf_add_run_event(bf_step *, const char *kind, const bf_ledger_result *, const bf_ledger_run *,
                      json_t *extra);

/* benchmark.c */
void bf_apply_benchmark(bf_step *);
bool bf_is_under_floor(const bf_ledger_benchmark *, const bf_ledger_run *);

/* row.c */
void bf_apply_row(bf_step *, const bf_mapped_row *);
bool bf_row_is_in_period(const bf_step *, const bf_row *);

/* participant.c. `was` is the name that the same row or entry had before, if it is known. */
void bf_apply_name(bf_step *, const char *id, const char *name, const char *was, int64_t ordinal);

/* listing.c */
bool bf_replaces_listing(const bf_step *);
/* Moves the result's times up to those of the last listing, if that had its row. */
void bf_inherit_listing_time(bf_ledger_result *);
void bf_apply_listing(bf_step *);

/* board.c, board_events.c */
typedef BF_LIST(bf_mapped_entry) bf_entries;
void bf_apply_board(bf_step *);
void bf_add_board_events(bf_step *, const bf_board *, const bf_entries *before, const bf_entries *after);
bool bf_same_entrant(const bf_entry *, const bf_entry *);
