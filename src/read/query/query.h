#pragma once

#include "db/postgres/postgres.h"

/* ---- query.c ---- */

/* What a reader can ask. Each answer is one JSON document of facts, which view/ words and lays out. */

/* Names are as the reader typed them. Start from BF_QUERY; text is borrowed, and NULL if absent. */
typedef struct {
  const char *sources; /* a JSON array of names */
  const char *source;  /* the one that a page's address names, for its links */
  const char *benchmark, *user, *run, *rival;
  const char *stack, *gpu;
  const char *group;  /* the start of a comparison key */
  const char *shape;  /* axes as batch=8,length=128 */
  const char *search; /* a part of a name */
  const char *sort;   /* of the boards: BF_SORT_GAIN, or else as usual */
  const char *report_url, *public_url;
  bf_time at;
  int64_t limit; /* of a list; 0 is none */
  int64_t page;  /* from 1; 0 where there is no paging */
  /* A page's parameters as they were typed, for its forms: those that count, and those that were mistakes. */
  json_t *parameters, *mistyped;

  /* Only for events. */
  const char *const *patterns; /* benchmarks, by name or glob */
  size_t pattern_count;
  const char *kinds; /* between commas */
  bf_period period;
  int64_t after, before;
  bool no_historic; /* leaves out runs that were found long after they ran */

  bool with_resolved;             /* of the rejects */
  const struct bf_traces *traces; /* to score */
  double slowdown;                /* of their times; 0 if none was given */
} bf_query;

#define BF_SORT_GAIN "gain"
#define BF_SORT_GAP "gap"
#define BF_QUERY ((bf_query){.at = BF_NONE, .period = BF_ALL_TIME, .after = BF_NONE, .before = BF_NONE})

/* The caller owns the document. NULL on an error. */
typedef json_t *bf_answerer(bf_db *, const bf_query *, bf_error *);

/* docs/reading.md describes their documents. */
bf_answerer bf_answer_run, bf_answer_why, bf_answer_comparison, bf_answer_groups, bf_answer_board,
    bf_answer_boards, bf_answer_participant, bf_answer_participant_runs, bf_answer_overview, bf_answer_events,
    bf_answer_find, bf_answer_health;
/* The first of the query's names that does not mean one thing: {role, typed, candidates, more}, or {}. The
 * role is its member in the query. A candidate has a `label`, a `source` and an `exact_name`. */
bf_answerer bf_answer_unresolved;

/* Whether the list of boards can be had in the query's order. */
BF_MUST_CHECK bool bf_check_sort(const bf_query *, bf_error *);

/* Answers from one snapshot. */
json_t *bf_ask(bf_db *, bf_answerer *, const bf_query *, bf_error *);
/* Starts such a snapshot, which bf_db_end ends. */
BF_MUST_CHECK bool bf_begin_asking(bf_db *, bf_error *);

/* For answerers: a query whose names are resolved, and the document that grows from it. After an error, every
 * further step does nothing, so only the end needs checking. */
typedef struct {
  bf_db *db;
  bf_error *error;
  bf_query query;
  bf_arena arena;
  json_t *benchmark, *user; /* as names.h gives them, or NULL */
  json_t *document;         /* NULL after an error */
} bf_query_context;

/* The document starts with the source, the benchmark and the user, as far as the query names them. */
bf_query_context bf_query_begin(bf_db *, const bf_query *, bf_error *);
/* Hands the document over. */
json_t *bf_query_end(bf_query_context *);

/* $1 sources, $2 a source's id, $3 a benchmark's key, $4 a participant's id, $5 stack, $6 GPU, $7 time,
 * $8 limit, $9 offset, $10 the group or the search. The limit is one too many, for bf_cut_to_limit. */
bf_params bf_query_params(const bf_query_context *);
/* Adds the metric that counts a collection's benchmarks, for SQL's collection_size(). */
void bf_params_collection_size(bf_params *, const char *source);
/* Runs a statement with bf_query_params, and adds its result as bf_query_add does. */
void bf_query_fetch(bf_query_context *, const char *member, const char *sql);
/* Takes a value over as a member of the document, or merges it in if there is no name. NULL is an error. */
void bf_query_add(bf_query_context *, const char *member, json_t *value);

/* The limit for a statement: one more than is wanted, or BF_NONE. */
int64_t bf_limit_and_one(int64_t limit);
/* Drops that extra item from a list in the object, and sets the object's `more`. */
void bf_cut_to_limit(json_t *object, const char *list, int64_t limit);

/* ---- backlog.c ---- */

/* The news that a target has not been sent. */

typedef struct {
  const char *name;
  const char *sources; /* a JSON array of names */
  const char *user, *benchmark, *kinds;
  bool only_passed;
} bf_target_filter;

/* The caller owns it; NULL on an error. It has the target's row and:
 *   newest     the last event id handed out
 *   backlog    how many events wait
 *   unmatched  the user or the benchmark, if nothing stored has that name
 *   next       those of the oldest pass among them, and any in between: {id, pass_has_ended, side} */
json_t *bf_backlog(bf_db *, const bf_target_filter *, bf_error *);

/* The first of `next` in full, at most `limit`, as bf_event_page gives them. */
json_t *bf_backlog_events(bf_db *, const json_t *next, size_t limit, bf_error *);

/* ---- contest.c ---- */

/* All that a solution is up against: a benchmark's cases with their baselines and bounds, and its current
 * board. */

/* By the benchmark's whole name, and the GPU as a harness names it. JSON's null for an unknown benchmark, and
 * NULL on an error. Its `gpu` is null if none of its `gpus` is that one. The caller owns it. */
json_t *bf_query_contest(const bf_query_context *, const char *source, const char *name, const char *gpu);

/* ---- document.c ---- */

/* Statements that answer with JSON. Text, JSON and HTML are all made from such documents. */

/* Runs a statement that returns one row with one JSON value. The caller owns the result. NULL on an error;
 * no row, or SQL's NULL, gives JSON's null. */
json_t *bf_query_document(bf_db *, const char *sql, bf_params *, bf_error *);

/* Gets each row, borrowed. Returning false ends the statement early, and closes the connection. */
typedef bool (*bf_row_visitor)(void *context, json_t *row);
/* Streams a statement that returns one JSON value per row. */
BF_MUST_CHECK bool bf_query_rows(bf_db *, const char *sql, bf_params *, bf_row_visitor, void *context,
                                 bf_error *);

/* Every statement until bf_db_end sees the same data. Works on a standby. */
BF_MUST_CHECK bool bf_query_begin_snapshot(bf_db *, bf_error *);

/* ---- names.c ---- */

/* Finds what a user means by a name. No match is BF_ERROR_NOT_FOUND; an ambiguous name is BF_ERROR_USAGE,
 * with the candidates. `sources` is a JSON array of source names, or NULL for all. Results are JSON text in
 * the arena, ready to be a statement's parameter, or NULL on an error. */

/* {source_id, source, key, name} of a benchmark or board. */
const char *bf_resolve_benchmark(bf_db *, bf_arena *, const char *sources, const char *name, bf_error *);

/* {source_id, source, id, name}, from `id:5` or a name. A present name wins over a former one, and the same
 * letter case over another. */
const char *bf_resolve_user(bf_db *, bf_arena *, const char *sources, const char *user, bf_error *);

/* From an external id, its number, or a digest or a prefix of one. An external id means its current run. */
BF_MUST_CHECK bool bf_resolve_run(bf_db *, const char *sources, const char *run, bf_digest *, bf_error *);

/* All that such a name could mean, each with a `digest` and a `label`. The caller owns them. */
json_t *bf_find_runs(bf_db *, const char *sources, const char *run, bf_error *);

/* A query's patterns, as an array of benchmarks, and its user; NULL where it has none. Only a glob may
 * match several benchmarks. */
typedef struct {
  const char *benchmarks, *user;
} bf_names;

BF_MUST_CHECK bool bf_resolve_names(bf_db *, bf_arena *, const bf_query *, bf_names *, bf_error *);

/* ---- events.c ---- */

/* Pages of events. The filter is resolved once, so that a follower outlasts a rename. */

/* {events, more, next}: the oldest events after the query's `after`, or without one the newest, newest
 * first. `next` is the `after` from which to go on. Call it after bf_begin_asking. */
json_t *bf_event_page(bf_db *, const bf_query *, const bf_names *, bf_error *);
/* A step of an answerer: adds the events that `recent` asks for, of the context's sources and user. */
void bf_query_recent_events(bf_query_context *, const char *member, bf_query recent);

/* ---- export.c ---- */

/* Streams a view's rows from one snapshot, in a fixed order. */

typedef struct {
  const char *name, *sql;
  const char *const *columns; /* for CSV; ends with NULL */
} bf_export_view;

/* Ends with a NULL name. The first is the default. */
extern const bf_export_view bf_export_views[];

/* `cursor` gets the `after` with which a later export gives what this one could not have. */
BF_MUST_CHECK bool bf_export(bf_db *, const bf_export_view *, const bf_query *, const bf_names *,
                             bf_row_visitor, void *context, int64_t *cursor, bf_error *);

/* ---- status.c ---- */

/* How the polling is doing, and what is missing. `sources` is a JSON array of names, or NULL for all. The
 * results are arrays that the caller owns. */

/* `max_age` overrides when a source is stale, and `since` adds its passes and outages. Both may be BF_NONE.
 */
json_t *bf_query_status(bf_db *, const char *sources, bf_duration max_age, bf_time since, bf_error *);
json_t *bf_query_rejects(bf_db *, const char *sources, bool with_resolved, bf_error *);

/* ---- verify.c ---- */

/* Recomputes every digest, follows every reference, and holds every column against its manifest. */

typedef struct {
  void (*report)(void *context, const char *subject, const char *problem);
  void *context;
  int64_t manifests, runs, problems;
} bf_verification;

/* Reads one snapshot, row by row. Damage is reported, and is no error. */
BF_MUST_CHECK bool bf_verify(bf_db *, bf_verification *, bf_error *);
