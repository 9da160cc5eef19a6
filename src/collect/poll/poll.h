/* Polling: one pass over a source through the network.
 *
 * A pass reads the source's index, decides which scopes (as a rule, benchmarks) are due, requests their tasks
 * and hands each reply to collect/ingest. private.h describes the steps. */
#pragma once

#include "collect/ingest/ingest.h"
#include "http/http.h"

/* What a backfill is limited to. */
typedef struct {
  bf_period period;
  const char *const *benchmarks; /* names, parts of names, keys or globs; none means all */
  size_t benchmark_count;
} bf_filter;

/* Reads every scope that the filter lets through. Fills in the report, and fails if the pass ends early. */
BF_MUST_CHECK bool bf_poll_backfill(bf_source *, bf_client *, const bf_filter *, bf_report *, bf_error *);

/* What a daemon carries from one pass to the next. */
typedef struct {
  bf_time due_at, last_started_at;     /* monotonic */
  int64_t failures;                    /* passes in a row */
  bool has_backlog;                    /* single rows are still to be asked for */
  void (*on_progress)(void *observer); /* called while a long pass makes progress */
  void *observer;
} bf_poller;

/* A daemon's pass: reads only what is due, and sets when the next pass is. */
BF_MUST_CHECK bool bf_poll_due(bf_source *, bf_client *, bf_poller *, bf_report *, bf_error *);

/* Calls `work` for each source on a thread of its own, and runs the loop that does their HTTP until all have
 * returned. `place` is the source's index in the list. The client lasts until `work` returns. */
typedef void (*bf_source_work)(bf_source *, size_t place, bf_client *, void *context);
void bf_threads_run(const bf_sources *, uv_loop_t *, bf_source_work, void *context);
