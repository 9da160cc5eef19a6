/* Tells a competitor where the traces of a local harness would rank, before they submit. traces.c finds the
 * traces in their files, and estimate.c scores them against the stored board. Nothing is stored. */
#pragma once

#include "adapter/core.h"
#include "read/query/query.h"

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

/* {source, slowdown, note, estimates, problems} for the query's traces, as docs/how-to/compete.md describes
 * it. */
bf_answerer bf_answer_score;
