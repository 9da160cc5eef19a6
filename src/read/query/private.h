/* What the answerers share among themselves. The statements in sql/ build most of each document. */
#pragma once

#include "query_files.h"
#include "read/query/query.h"

/* Statements that return JSON */

/* Streams a statement that returns one JSON value per row. */
BF_MUST_CHECK bool bf_query_rows(bf_db *, const char *sql, bf_params *, bf_row_visitor, void *context,
                                 bf_error *);
/* Runs one that returns one row. The caller owns the result. NULL on an error; no row, or SQL's NULL, gives
 * JSON's null. */
json_t *bf_query_document(bf_db *, const char *sql, bf_params *, bf_error *);

/* $1 sources, $2 a source's id, $3 a benchmark's key, $4 a participant's id, $5 stack, $6 GPU, $7 time,
 * $8 limit, $9 offset, $10 the group or the search. The limit is one too many, for bf_cut_to_limit. */
bf_params bf_query_params(const bf_query_context *);
/* Adds a JSON object with each source's metric that counts a collection's benchmarks, for collection_size().
 */
void bf_params_collection_sizes(bf_params *);
/* Adds `since` and `until`, each NULL if the period is open at that end. */
void bf_params_period(bf_params *, bf_period);

/* The limit for a statement: one more than is wanted, or BF_NONE. */
int64_t bf_limit_and_one(int64_t limit);
/* Drops that extra item from a list in the object, and sets the object's `more`. */
void bf_cut_to_limit(json_t *object, const char *list, int64_t limit);

/* Steps of an answerer */

/* Runs a statement with bf_query_params, and adds its result as bf_query_add does. */
void bf_query_fetch(bf_query_context *, const char *member, const char *sql);
/* The same for a list that has pages. Sets the document's `more`, and returns it. */
bool bf_query_fetch_page(bf_query_context *, const char *list, const char *sql);
/* Adds the events that `recent` asks for, of the context's sources and user. */
void bf_query_recent_events(bf_query_context *, const char *member, bf_query recent);
/* Tells an object in the document what is out of date or missing about its `source` and `benchmark_key`. Its
 * `gpu` and `stack`, if it has them, narrow that to one board. The JSON calls these warnings `doubt`. */
void bf_query_warnings(bf_query_context *, json_t *object);
void bf_query_warnings_of_each(bf_query_context *, const json_t *objects);

/* Replaces the `conditions` of each ranking in an array by `differs_in`: those that another ranking with the
 * same `section` does not share. */
void bf_tell_apart(const json_t *rankings);

/* Names */

/* All the runs that a name could mean, each with a `digest` and a `label`. The caller owns them. */
json_t *bf_find_runs(bf_db *, const char *sources, const char *run, bf_error *);
/* A run's name from what people paste: a link to its page, spaces around it, #7 for 7, or Submission-7 for
 * submission/7. */
const char *bf_plain_run_name(bf_arena *, const char *typed);
/* The run's digest in a pasted citation. NULL if the text is none. */
const char *bf_cited_digest(bf_arena *, const char *typed);
