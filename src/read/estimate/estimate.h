#pragma once

#include "adapter/core.h"
#include "read/query/query.h"

/* ---- traces.c ---- */

/* Finds the traces in a competitor's files and folders. */

typedef struct {
  bf_trace trace;
  size_t number;      /* in the order of reading */
  bf_time file_began; /* the earliest time in its file */
} bf_found_trace;

/* Set the scoring, and zero the rest. */
typedef struct bf_traces {
  const bf_scoring *scoring;
  bf_arena arena;
  BF_LIST(bf_found_trace) list; /* the oldest file first, each in its own order */
  BF_LIST(const char *) problems;
} bf_traces;

/* Each path is a file, a folder, or "-" for standard input. What cannot be read becomes a problem, but for a
 * folder's files of other kinds. */
void bf_traces_read(bf_traces *, const char *const *paths, size_t count);
void bf_traces_free(bf_traces *);

/* ---- estimate.c ---- */

/* Where local traces would rank. Nothing is stored. */

/* {source, slowdown, note, estimates, problems} from one snapshot, as docs/competing.md describes it. The
 * slowdown is NAN if none was given. The caller owns the result. NULL on an error. */
json_t *bf_estimate_traces(bf_db *, const bf_query *, const bf_adapter *, const bf_traces *, double slowdown,
                           bf_error *);

bf_answerer bf_answer_score;
