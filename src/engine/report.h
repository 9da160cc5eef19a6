/* What one pass over one source came to. */
#pragma once

#include "fetch/fetch.h"
#include "lifecycle/reading.h"
#include "store/store.h"

typedef struct {
  const char *source;
  int64_t cycle;
  bf_time started_at; /* monotonic */
  bf_duration duration;

  int64_t requests, outcomes[BF_FETCH_OUTCOME_COUNT];
  int64_t replies; /* that were understood */
  int64_t failed;  /* replies that could not be fetched or understood */
  bf_error last_failure;
  bf_tally tally;

  int64_t starts_late;    /* benchmarks whose first reading did not reach their first row */
  int64_t short_of_since; /* benchmarks that no longer list everything since --since */
  bf_time whole_from;     /* from when all of those are whole */
  int64_t undated, boards_left_out;
  bf_source_totals totals;
  int64_t budget_used;

  bf_duration retry_after; /* the source asked for a pause too long to wait out within a pass */
  bf_error error;          /* why the pass ended early */
} bf_report;

bf_report bf_report_start(const char *source);
void bf_report_fail(bf_report *, const char *url, const char *cause);
/* Notes the duration, and logs cycle.done. */
void bf_report_finish(bf_report *);
int bf_report_exit_code(const bf_report *, bool strict);
