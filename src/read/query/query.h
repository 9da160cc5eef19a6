/* Reads the archive. A query holds what a reader typed, and an answerer turns it into one JSON document of
 * facts. read/view words those documents and lays them out; read/questions says which answerer goes with
 * which command and page. Nothing here writes, so a role that may only SELECT, or a standby, is enough. */
#pragma once

#include "base/json.h"
#include "db/postgres/postgres.h"

/* Queries */

typedef BF_LIST(const char *) bf_texts;

/* The parameters of all questions; read/questions says which has which. Start from BF_QUERY. Names are as the
 * reader typed them. Text is borrowed, and NULL if absent. */
typedef struct {
  const char *sources; /* those to look at, as a JSON array of names; NULL is all */
  const char *source;  /* those that an address or a tool's call names, between commas */
  const char *report_url, *public_url;
  const bf_config *config; /* of the program that answers */
  bool as_command;         /* the answer is a command's: without pages, and with events in their order */
  bool is_public;          /* anybody may be asking, so the operator's details are withheld */

  const char *benchmark, *user, *run, *rival;
  bf_texts benchmarks; /* by name or glob */
  const char *stack, *gpu, *solution;
  const char *group;  /* the start of a comparison key */
  const char *shape;  /* axes as batch=8,length=128 */
  const char *search; /* a part of a name */
  const char *sort;   /* of the boards */
  const char *collection;
  bf_time at;
  bf_period period;
  int64_t limit; /* of a list; 0 is none */
  int64_t page;  /* from 1; 0 where there is no paging */
  /* A page's parameters as they were typed, for its forms: those that count, and those that were mistakes. */
  json_t *parameters, *mistyped;
  /* If this is an object, an answerer that fails for one parameter's value names that `parameter` here. For a
   * name it adds what was `typed`, and the `candidates`, each with a `label`, a `source` and an `exact_name`.
   */
  json_t *fault;

  /* events */
  const char *kinds; /* between commas */
  int64_t after, before;
  bool no_historic; /* leaves out runs that were found long after they ran */
  bool follow;

  /* status and rejects */
  bf_duration max_age; /* overrides when a source is stale */
  bool check, strict, with_resolved;
  json_t *(*ask_targets)(bf_db *, const bf_config *, bf_error *); /* how the notifications are doing */

  /* export */
  const char *view, *format;

  /* score and beat */
  int64_t rank; /* to pass; 0 if none was given */
  bf_texts paths;
  const struct bf_traces *traces; /* read from the paths */
  double slowdown;                /* of their times; 0 if none was given */
} bf_query;

#define BF_QUERY                                                                                             \
  ((bf_query){.at = BF_NONE, .period = BF_ALL_TIME, .after = BF_NONE, .before = BF_NONE, .max_age = BF_NONE})
#define BF_SORT_GAIN "gain"
#define BF_SORT_GAP "gap"

/* Answers that are one document */

/* The caller owns the document. NULL on an error. */
typedef json_t *bf_answerer(bf_db *, const bf_query *, bf_error *);

/* Calls the answerer within one snapshot of the database. */
json_t *bf_ask(bf_db *, bf_answerer *, const bf_query *, bf_error *);
/* Starts such a snapshot, which bf_db_end ends. */
BF_MUST_CHECK bool bf_begin_asking(bf_db *, bf_error *);

/* The JSON Schema of each type that answers/ describes, by its name. One type refers to another by its name
 * after the prefix. The caller owns them. */
json_t *bf_answer_schemas(const char *prefix);
/* The schema of one type, such as Board or [Reject]. With a NULL prefix it stands alone: it has the type's
 * own members, and says of the types within no more than that they are objects. */
json_t *bf_answer_schema(const char *type, const char *prefix);

/* Fails as BF_ERROR_USAGE if the source is neither configured nor stored. The name may be NULL. */
BF_MUST_CHECK bool bf_check_source_name(bf_db *, const bf_config *, const char *name, bf_error *);
/* The same for each of the query's sources. */
BF_MUST_CHECK bool bf_check_sources(bf_db *, const bf_query *, bf_error *);
/* The `sources` of a query that looks at this one alone. */
const char *bf_one_source(bf_arena *, const char *name);

/* answers/ describes their documents. */
bf_answerer bf_answer_groups, bf_answer_board;
bf_answerer bf_answer_boards, bf_answer_participant, bf_answer_participant_runs, bf_answer_find,
    bf_answer_overview;
bf_answerer bf_answer_run, bf_answer_comparison, bf_answer_why;
bf_answerer bf_answer_events;
bf_answerer bf_answer_status, bf_answer_rejects, bf_answer_health, bf_answer_credits;

/* Writing an answerer: begin, add to the document step by step, and end. After an error every further step
 * does nothing, so no step needs checking. */

typedef struct {
  bf_db *db;
  bf_error *error;
  bf_query query;
  bf_arena arena;
  json_t *benchmark, *user; /* what the query's names mean, or NULL */
  json_t *document;         /* NULL after an error */
} bf_query_context;

/* The document starts with the source, the benchmark and the user, as far as the query names them. */
bf_query_context bf_query_begin(bf_db *, const bf_query *, bf_error *);
/* Takes a value over as a member of the document, or merges it in if there is no name. NULL is an error. */
void bf_query_add(bf_query_context *, const char *member, json_t *value);
/* Drops the document, once the error is set. */
void bf_query_fail(bf_query_context *);
/* After an error that one parameter's value has caused: makes that parameter the query's `fault`. */
void bf_blame(const bf_query *, const char *parameter);
/* Hands the document over. */
json_t *bf_query_end(bf_query_context *);

/* All that a solution is up against: a benchmark's cases with their baselines and bounds, and its current
 * board. It takes the benchmark's whole name, and the GPU as a harness names it; `gpu` is null in the result
 * if none of its `gpus` is that one. JSON's null for an unknown benchmark. The caller owns it. */
json_t *bf_query_contest(bf_query_context *, const char *source, const char *name, const char *gpu);
/* {cases, case_bounds, bound_ms, has_board} of the context's benchmark. The caller owns it. */
json_t *bf_query_cases(const bf_query_context *);

/* Answers that come row by row */

/* Gets each row, borrowed. Returning false ends the statement early, and closes the connection. */
typedef bool (*bf_row_visitor)(void *context, json_t *row);
/* `cursor` gets the `after` with which a later call gives what this one could not have. */
typedef bool bf_row_answerer(bf_db *, const bf_query *, bf_row_visitor, void *context, int64_t *cursor,
                             bf_error *);

/* Starts a snapshot in which the server may be silent for long, as while it sorts a whole table. */
BF_MUST_CHECK bool bf_begin_long_read(bf_db *, bf_error *);

#define BF_EXPORT_VIEWS                                                                                      \
  "manifests|runs|standings|events|benchmarks|workloads|sources|boards|participants|gaps|records"

bf_row_answerer bf_answer_export;
/* A view's columns for CSV, which end with NULL. NULL if there is no such view. */
const char *const *bf_export_columns(const char *view);

typedef struct {
  void (*report)(void *context, const char *subject, const char *problem);
  void *context;
  int64_t manifests, runs, problems;
} bf_verification;

/* Checks all that is stored against the manifests. Damage is reported, and is no error. */
BF_MUST_CHECK bool bf_verify(bf_db *, bf_verification *, bf_error *);

/* Names. No match is BF_ERROR_NOT_FOUND. An ambiguous name is BF_ERROR_USAGE. The error names the candidates:
 * what the name could mean, or the benchmarks that are spelt most like it. */

/* The query's `run`: an external id, its number, or a digest or a prefix of one. An external id means its
 * current run. */
BF_MUST_CHECK bool bf_resolve_run(bf_db *, const bf_query *, bf_digest *, bf_error *);

/* A query's `benchmarks` and `user` as JSON text, or NULL where it has none. Only a glob may match several
 * benchmarks. */
typedef struct {
  const char *benchmarks, *user;
} bf_names;

BF_MUST_CHECK bool bf_resolve_names(bf_db *, bf_arena *, const bf_query *, bf_names *, bf_error *);

/* Events for targets. Call these after bf_begin_asking. The caller owns the results. */

typedef struct {
  const char *name;
  const char *sources; /* a JSON array of names */
  const char *user, *benchmark, *kinds;
  bool only_passed;
} bf_target_filter;

/* The events that a target has not been sent. The result has the target's row and:
 *   newest     the last event id handed out
 *   backlog    how many events wait
 *   unmatched  the user or the benchmark, if nothing stored has that name
 *   next       those of the oldest pass among them, and any in between: {id, pass_has_ended, side} */
json_t *bf_backlog(bf_db *, const bf_target_filter *, bf_error *);
/* The first of `next` in full, at most `limit`, as bf_answer_events gives them. */
json_t *bf_backlog_events(bf_db *, const json_t *next, size_t limit, bf_error *);
