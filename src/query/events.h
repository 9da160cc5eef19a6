/* Pages of events. The filter is resolved once, so that a follower outlasts a rename. */
#pragma once

#include "query/question.h"

typedef struct {
  const char *benchmarks, *user; /* as names.h gives them, or NULL */
} bf_event_filter;

/* Also checks the kinds. The filter's text lives in the arena. */
BF_MUST_CHECK bool bf_event_filter_resolve(bf_db *, bf_arena *, const bf_question *, bf_event_filter *,
                                           bf_error *);

/* {events, more, next}: the oldest events after the question's `after`, or without one the newest, newest
 * first. `next` is the `after` from which to go on. Call it after bf_begin_asking. */
json_t *bf_event_page(bf_db *, const bf_question *, const bf_event_filter *, bf_error *);
