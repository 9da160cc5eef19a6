#pragma once

#include "adapter/core.h"
#include "collect/ingest/ingest.h"
#include "db/store/store.h"

/* ---- dry_run.c ---- */

/* A dry run writes nothing, so it keeps the definitions and new runs itself that a later batch would have
 * loaded. */

/* Zeroed is empty. */
typedef struct {
  bf_arena arena;
  bf_map benchmarks, run_digests;
} bf_dry_run;

/* After the rules have run. */
void bf_dry_run_keep(bf_dry_run *, const bf_ledger *);
/* After a ledger is loaded. */
void bf_dry_run_restore(const bf_dry_run *, const bf_batch *, bf_ledger *);
void bf_dry_run_free(bf_dry_run *);

/* ---- past_notes.c ---- */

/* A reply from a cache is mapped with the adapter notes of its time, and replaces no later one. */

/* As bf_map_reply. `replaced` has the earlier values of those `notes` that have changed since the reply. */
BF_MUST_CHECK bool bf_map_with_past_notes(bf_mapped_reply *, const bf_adapter *, const bf_reply *,
                                          bf_notes notes, bf_notes replaced, bf_error *);
