#pragma once

#include "read/query/query.h"

/* ---- doubt.c ---- */

/* What the archive knows to be out of date or missing about one benchmark. */

/* Sets the document's `doubt`, by its `source` and `benchmark_key`. Its `gpu` and `stack`, if it has them,
 * narrow that to one board. */
BF_MUST_CHECK bool bf_add_doubt(bf_db *, json_t *document, bf_error *);
/* The same as a step of an answerer. */
void bf_query_doubt(bf_query_context *);

/* ---- groups.c ---- */

/* A benchmark's comparison groups, for its own page and for a board's page that has no board. */

/* Adds `groups`, `shapes` and `more`. */
void bf_query_groups(bf_query_context *);

/* ---- run_name.c ---- */

/* A run's name as people paste it. */

/* The name in a link to a page, without spaces around it, with 7 for #7, and submission/7 for Submission-7.
 */
const char *bf_plain_run_name(bf_arena *, const char *typed);
