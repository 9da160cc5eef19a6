/* A source's scoring formula, in both directions. `score` goes from the traces of a local harness to a score
 * and a rank: traces.c finds the traces, attempts.c sorts them into runs of the harness, and estimate.c
 * scores those against the stored board. `beat` (beat.c) goes from a score to the times that it takes.
 * Nothing is stored. */
#pragma once

#include "adapter/core.h"
#include "read/query/query.h"

typedef struct {
  bf_trace trace;
  const char *file;
  size_t number;      /* in the order of reading */
  bf_time file_began; /* the earliest time in its file */
} bf_found_trace;

typedef struct bf_traces {
  const bf_adapter *adapter; /* that of the source that scores them */
  const char *sources;       /* that source, as a query names it */
  bf_arena arena;
  BF_LIST(bf_found_trace) list; /* the oldest file first, each in its own order */
  BF_LIST(const char *) problems;
} bf_traces;

/* Starts without traces, for the first of a query's `sources` that has a formula. Free them either way. */
BF_MUST_CHECK bool bf_traces_init(bf_traces *, const char *sources, bf_error *);
/* Each path is a file, a folder, or "-" for standard input. What cannot be read becomes a problem, but for a
 * folder's files of other kinds. */
void bf_traces_read(bf_traces *, bf_texts paths);
void bf_traces_free(bf_traces *);

/* The limit on a request's body, also once it is decompressed. */
enum { BF_LARGEST_POST = 16 << 20 };

/* Writes a request's body that has only what scoring needs: the figures, the files' names and the problems.
 */
void bf_traces_pack(const bf_traces *, bf_buffer *);
/* Reads such a body, or what a file would hold. It fails if there are no traces, or too many bytes. */
BF_MUST_CHECK bool bf_traces_read_body(bf_traces *, bf_bytes, bf_error *);

bf_answerer bf_answer_score, bf_answer_beat;
