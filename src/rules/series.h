/* The rules of a series (adapter/series.h): when a result without a time is a new one, which result is
 * ranked, and when one is a regression. They need only a few of a series' runs, however long it is. */
#pragma once

#include "rules/rules.h"

/* The present run of one result. */
typedef struct {
  const char *external_id;
  bf_digest digest, implementation;
  int64_t latency_ns;
  bool has_passed;
  bf_state state;
  bf_time observed_at, first_seen_at, last_seen_at;
  const char *implementation_body;

  const bf_ledger_result *result; /* if the ledger has it */
  bool changes;                   /* its state must be saved, and it is not in the ledger */
} bf_series_run;

typedef BF_LIST(bf_series_run) bf_series;

/* The series of that external id in a map of them, which gains it if need be. NULL for an id outside any. */
bf_series *bf_series_in(bf_map *, bf_arena *, const char *external_id);

/* Files that were written in one instant are told apart by a millisecond each, within this time. */
#define BF_SERIES_INSTANT BF_SECOND

/* Gives the reply's undated rows their times, and may add rows. Each series must have its runs within an
 * instant of the reading, and the one before and after those. It gains what the reply adds. */
void bf_series_date_rows(bf_map *all, bf_arena *, bf_mapped_reply *, const bf_reading *);

enum { BF_SERIES_HEADS = 4 };

/* Makes the newest run of each series the live one, and the others outdated. Each series must have its two
 * newest stored runs that are live or outdated, and the two newest of those that passed. A new run that is
 * slower than the one before by more than `regression` per cent raises run.regressed; NAN raises none. */
void bf_series_settle(bf_map *all, bf_ledger *, double regression);
