/* One pass over a source through the network. */
#pragma once

#include "engine/worker.h"

typedef struct {
  bf_period period;
  const char *const *benchmarks; /* names, parts of names, keys or globs; none means all */
  size_t benchmark_count;
} bf_filter;

/* Reads every scope that the filter lets through. The worker's report says how it went. */
void bf_backfill(bf_worker *, const bf_filter *);

typedef struct {
  bf_time due_at, last_started_at; /* monotonic */
  int64_t failures;                /* passes in a row */
} bf_tick;

/* Reads what is due, and sets when the next tick is. */
void bf_poll_tick(bf_worker *, bf_tick *);
