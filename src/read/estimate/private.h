/* What the files of this folder share. */
#pragma once

#include "read/estimate/estimate.h"

#include <math.h>

typedef BF_LIST(const bf_found_trace *) bf_trace_list;

/* One run of the harness over a benchmark's cases. */
typedef struct {
  const bf_trace **of_case; /* NULL for a case that was not measured */
  const bf_found_trace *first;
  const char *name; /* NULL if its solution has no other attempt */
} bf_attempt;

typedef struct {
  BF_LIST(bf_attempt) list; /* at least one, the oldest first */
  bf_trace_list strays;     /* the traces that fit no case */
} bf_attempts;

/* Of one solution's traces, which are at least one. The contest has the benchmark's `cases` and `axes`. */
bf_attempts bf_attempts_of(bf_arena *, const json_t *contest, bf_trace_list);

/* NULL for NAN. */
static inline json_t *bf_nanoseconds_of(double milliseconds) {
  return isnan(milliseconds) ? NULL : json_integer(llround(milliseconds * 1e6));
}

#define BF_PROVISIONAL_BOUNDS "The source's bounds for this benchmark are provisional or incomplete."
