/* One worker per selected source, each on a thread of its own, around a loop that does their HTTP. */
#pragma once

#include "engine/worker.h"

typedef struct {
  bf_worker *workers;
  size_t count;
} bf_crew;

void bf_crew_init(bf_crew *, const bf_config *);
/* Runs the loop until every worker has returned. */
void bf_crew_run(bf_crew *, uv_loop_t *, void (*work)(bf_worker *, void *context), void *context);
void bf_crew_free(bf_crew *);
