/* Runs saved files through the engine. */
#pragma once

#include "engine/crew.h"

typedef struct {
  const char *const *paths;
  size_t path_count;
  bf_time fetched_at; /* BF_NONE: each file's own time */
  const char *revision;
} bf_import;

/* Offers each file to the crew's sources in turn. A worker that got no file has no cycle in its report;
 * one report also counts the files that none understood. Fails only before anything is stored. */
BF_MUST_CHECK bool bf_import_run(bf_crew *, const bf_import *, bf_error *);
