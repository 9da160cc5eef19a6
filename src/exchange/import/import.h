#pragma once

#include "collect/ingest/ingest.h"

/* ---- import.c ---- */

/* Hands saved files to the ingest. */

typedef struct {
  const char *const *paths;
  size_t path_count;
  bf_time fetched_at; /* BF_NONE: each file's own time */
  const char *revision;
} bf_import;

typedef BF_LIST(bf_finished_pass) bf_finished_passes;

/* Offers each file to the file readers and then to the sources. The caller frees the passes' items, of which
 * those that never began are zeroed; one also counts the files that none understood. Fails only before
 * anything is stored. */
BF_MUST_CHECK bool bf_import_run(const bf_sources *, const bf_import *, bf_finished_passes *, bf_error *);

/* ---- replay.c ---- */

/* Maps a source's stored replies again. */

/* Fills in the report, and fails if it ends early. */
BF_MUST_CHECK bool bf_replay(bf_source *, bf_report *, bf_error *);
