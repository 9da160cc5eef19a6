/* Brings in what was saved earlier: tables, files of replies, snapshots and KernelIndex's catalog. Nothing
 * here uses the network. */
#pragma once

#include "collect/ingest/ingest.h"

typedef struct {
  const char *const *paths;
  size_t path_count;
  bf_time fetched_at; /* BF_NONE: each file's own time */
  const char *revision;
} bf_import;

typedef BF_LIST(bf_finished_pass) bf_finished_passes;

/* Finds out what each file is, and then stores them. Fails only before anything is stored; later errors are
 * in the passes. The passes live in the arena. A pass that never began is zeroed. */
BF_MUST_CHECK bool bf_import_run(const bf_sources *, const bf_import *, bf_arena *, bf_finished_passes *,
                                 bf_error *);
