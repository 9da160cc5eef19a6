#pragma once

#include "adapter/adapter.h"
#include "read/estimate/estimate.h"

/* ---- pairing.c ---- */

/* Which of a solution's traces counts for each case of a suite. */

typedef BF_LIST(const bf_trace *) bf_trace_list;

typedef struct {
  const bf_trace **of_case; /* NULL for one that was not measured */
  bf_trace_list strays;     /* those that fit no case */
} bf_pairing;

/* `cases` are the suite's, and `declared` is the operation's `axes`. Cases with equal axes pair up in order.
 * Of two traces for one case, the later counts. */
bf_pairing bf_pair_traces(bf_arena *, const json_t *cases, const json_t *declared, bf_trace_list);

/* ---- solution.c ---- */

/* One solution's estimate: its score, its workloads, and its place on the board. */

typedef struct {
  const bf_scoring *scoring;
  double slowdown;
  bool has_user;
  const json_t *contest; /* from bf_query_contest */
  bf_trace_list traces;  /* at least one */
} bf_solution;

/* A new item of `estimates`, or NULL with the cause. */
json_t *bf_estimate_solution(bf_arena *, const bf_solution *, bf_error *);
