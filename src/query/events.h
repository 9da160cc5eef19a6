/* Pages of events. The filter is resolved once, so that a follower outlasts a rename. */
#pragma once

#include "query/names.h"

/* bf_resolve_names, after checking the kinds. */
BF_MUST_CHECK bool bf_event_filter_resolve(bf_db *, bf_arena *, const bf_question *, bf_names *, bf_error *);

/* {events, more, next}: the oldest events after the question's `after`, or without one the newest, newest
 * first. `next` is the `after` from which to go on. Call it after bf_begin_asking. */
json_t *bf_event_page(bf_db *, const bf_question *, const bf_names *, bf_error *);
