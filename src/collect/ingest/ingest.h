/* Ingesting: the way of a reply into the database. Polls, imports and replays all hand their replies in here.
 *
 *   bf_ingest_begin             starts a pass over a source
 *   bf_ingest_reply             for each reply:
 *                                 ingest.c  maps it with the adapter, unless it is the same as last time
 *                                 commit.c  gathers it into a batch, applies the rules, and commits
 *                                 report.c  counts and logs what came of it
 *   bf_ingest_commit_the_rest
 *   bf_ingest_end               stores and logs how the pass went
 *
 * Nothing is counted or logged as stored before its commit. */
#pragma once

#include "config/config.h"
#include "db/store/store.h"
#include "http/http.h"

/* ---- A source ---- */

typedef enum { BF_MODE_DAEMON, BF_MODE_BACKFILL, BF_MODE_IMPORT, BF_MODE_REPLAY } bf_mode;

/* A source as one command works on it: its adapter, its settings and its connection. One thread uses it. */
typedef struct {
  const bf_adapter *adapter;
  const bf_settings *settings;
  bf_mode mode;
  bf_store store;
  bool trusts_clock; /* the operator says that ours is right, whatever the source's shows */
  bool has_connected;
  bf_outage outage;         /* until the database has taken note of it */
  json_t *failures;         /* a daemon's count for each task, since that last succeeded */
  int64_t passes_with_skew; /* in a row */

  /* Optional. Told after each use of the database, with NULL if that answered. */
  void (*on_database)(void *observer, const bf_error *outage);
  void *observer;
} bf_source;

typedef BF_LIST(bf_source) bf_sources;

/* The selected sources, not yet connected. The config must outlive them. */
bf_sources bf_sources_new(const bf_config *, bf_mode, bool dry_run);
void bf_sources_free(bf_sources *);
/* By the database's clock. */
bf_time bf_source_now(const bf_source *);
/* How often in a row the task has failed in a daemon. */
int64_t bf_source_failures_of(const bf_source *, const char *task);

/* Runs an operation that can be repeated, reconnecting as needed. A daemon waits out an outage of any length,
 * other commands a few seconds. Within a pass, use bf_ingest_use_store instead. */
typedef bool (*bf_store_operation)(bf_store *, void *context, bf_error *);
BF_MUST_CHECK bool bf_source_use_store(bf_source *, bf_store_operation, void *context, bf_error *);

/* ---- The report of a pass ---- */

typedef struct {
  const char *source;
  int64_t cycle;      /* the pass's number, under its name in logs and JSON */
  bf_time started_at; /* monotonic */
  bf_duration duration;

  int64_t requests, outcomes[BF_FETCH_OUTCOME_COUNT];
  int64_t replies; /* that were understood */
  int64_t failed;  /* replies that could not be fetched or understood */
  bf_error last_failure;
  char last_failed_scope[BF_MAX_KEY_BYTES + 1];
  bf_tally tally;

  int64_t starts_late;    /* benchmarks whose first reading did not reach their first row */
  int64_t short_of_since; /* benchmarks that no longer list everything since --since */
  bf_time whole_from;     /* from when all of those are whole */
  int64_t doubted_scopes; /* the index lacks them, and too many to be believed */
  int64_t undated, boards_left_out;
  bf_source_totals totals;
  int64_t budget_used;
  bool budget_spent;       /* it has turned a reading down today */
  bf_duration retry_after; /* the source asked for a pause too long to wait out within a pass */
  json_t *first_rows; /* of a table in a dry run, as they were understood; whoever prints them frees them */
} bf_report;

typedef struct {
  bf_report report; /* its `cycle` is zero if the pass never began */
  bf_error error;   /* why it ended early, if it did */
} bf_finished_pass;

/* Counts a failure without logging it. */
void bf_report_fail(bf_report *, const char *url, const char *cause);
/* On a terminal: how far the pass is, and how long the rest should take. */
void bf_report_show_progress(const bf_report *, int64_t done, int64_t total, const char *of_what);
int bf_pass_exit_code(const bf_finished_pass *, bool strict);

/* ---- A pass ---- */

typedef struct bf_committer bf_committer;

/* It must not move between bf_ingest_begin and bf_ingest_end. */
typedef struct {
  bf_source *source;
  bf_report *report;
  bf_source_state state; /* when the pass began */
  bf_committer *committer;
  struct bf_split_reply *split;
  json_t *waiting;  /* the scopes of its rows that wait for their definition, by external id */
  bool is_filtered; /* the pass was asked for some benchmarks or some period only */
  bool reads_again; /* it has begun anew from the index, which may close its own rejects */

  /* For saved replies. */
  bf_scope_state source_wide;
  json_t *unwritten_notes; /* of a dry run, by scope */
} bf_ingest;

/* Starts the report, and numbers the pass in the database. After success, end it. */
BF_MUST_CHECK bool bf_ingest_begin(bf_ingest *, bf_source *, bf_report *, bf_error *);
/* In both, `ended_by` says why the pass ended early, or has no kind, and gets any new error. What has been
 * seen is committed however the pass ends, if the database can take it. */
void bf_ingest_commit_the_rest(bf_ingest *, bf_error *ended_by);
void bf_ingest_end(bf_ingest *, bf_pass_summary, bf_error *ended_by);

/* As bf_source_use_store, after the commit that may be using the connection. */
BF_MUST_CHECK bool bf_ingest_use_store(bf_ingest *, bf_store_operation, void *context, bf_error *);
/* Fills bf_scope_states, given as a map by scope, with the notes in force at `as_of`. */
BF_MUST_CHECK bool bf_ingest_load_scopes(bf_ingest *, const bf_map *states, bf_time as_of, bf_error *);

/* ---- A reply ---- */

typedef struct {
  const char *etag, *last_modified;
} bf_validators;

/* All of it is borrowed. */
typedef struct {
  bf_reply reply;              /* as the adapter gets it */
  const char *benchmark, *url; /* for logs */
  bf_reading reading;
  bf_notes notes;
  bf_piece piece;

  /* For a poll alone. */
  bf_duration age;   /* in a cache on the way; the reading's times allow for it */
  bool not_modified; /* the server sent no body */
  bf_validators validators;
  bool is_cacheable;
  const bf_cached_reply *cached; /* the task's last, if it may stand in for an equal one */
  bool may_be_ignored;           /* a reply that is not understood is then not kept */
  bool was_kept;                 /* it comes from the kept replies, by its version */
} bf_incoming_reply;

/* What became of a reply that was handed in. */
typedef struct {
  enum {
    BF_TAKEN,
    BF_NEEDS_BODY, /* it was a 304, but a note has changed, so it must be mapped again */
    BF_NOT_TAKEN
  } verdict;
  bf_error cause;  /* why it was not taken. The caller decides whether that is a failure */
  bf_time seen_at; /* the date of the reading */
  /* Of a reply that was taken, until the ingest is next used. A cached one has only its follow-ups. */
  const bf_mapped_reply *mapped;
  int64_t in_flight; /* the highest row that has no result yet, or BF_NONE */
} bf_receipt;

/* Maps a reply and queues it for the commit. False if the pass must end. */
BF_MUST_CHECK bool bf_ingest_reply(bf_ingest *, const bf_incoming_reply *, bf_receipt *, bf_error *);
/* The same for JSON Lines of any length, which are mapped in pieces. It closes the stream. The status is that
 * of the last piece, or else of the first that was not taken; the others are stored all the same. */
BF_MUST_CHECK bool bf_ingest_lines(bf_ingest *, const bf_incoming_reply *, bf_stream *, bf_receipt *,
                                   bf_error *);
/* The same for the text of a table (adapter/settings.h). */
BF_MUST_CHECK bool bf_ingest_table(bf_ingest *, const bf_incoming_reply *, bf_stream *, bf_receipt *,
                                   bf_error *);

typedef struct {
  const char *task, *benchmark, *url, *scope;
} bf_reply_name;

/* Logs and counts a reply that could not be fetched, understood or stored. */
void bf_ingest_fail(bf_ingest *, const char *event, bf_reply_name, const char *cause);

/* ---- Saved replies, each with its own date (saved.c) ---- */

typedef struct {
  const bf_task *task;
  const char *url; /* or a file's path */
  bf_reading reading;
  bf_bytes body;
  bf_piece piece;                             /* of a stored reply */
  bf_stream *(*open_lines)(const void *file); /* if set, the body is streamed from there */
  const void *file;
} bf_saved_reply;

/* Hands a reply in with the notes of its time. False if the pass must end. */
BF_MUST_CHECK bool bf_ingest_saved(bf_ingest *, const bf_saved_reply *, bf_error *);
/* The same for each kept reply from that time on, or for all with BF_NONE. */
BF_MUST_CHECK bool bf_ingest_kept(bf_ingest *, bf_time from, bf_error *);
/* Commits and ends a pass that does not poll. The error says why it did not run to its end, unless `whole`.
 * Returns whether all went well. */
BF_MUST_CHECK bool bf_ingest_end_saved(bf_ingest *, bool whole, bf_error *);
/* A whole pass over the kept replies. Fills in the report, and fails if it ends early. */
BF_MUST_CHECK bool bf_replay(bf_source *, bf_report *, bf_error *);

/* ---- The reply cache: what came of a task's last reply, so that an equal one is not mapped again ---- */

/* All that a mapping depends on besides the body. */
typedef struct {
  const bf_adapter *adapter;
  const bf_task *task;
  const char *url;
  bf_notes notes;
} bf_mapping_inputs;

/* The cached reply's content if its inputs still hold, else NULL. The caller owns it. */
json_t *bf_reply_cache_open(const bf_mapping_inputs *, const bf_cached_reply *);
bf_validators bf_reply_cache_validators(const json_t *content);

typedef enum {
  BF_NO_NEWS,      /* at most rows without a result have come or changed */
  BF_NEWS_UNKNOWN, /* there is nothing to compare with, or the list goes on in another reply */
  BF_NEWS,
} bf_news;

/* Compares a watched task's reply with the cached one, without taking it. */
bf_news bf_ingest_peek(const bf_ingest *, const bf_incoming_reply *);

/* ---- The batch that is being gathered ---- */

/* For replies that no adapter maps. Text is copied. */
bf_pending_reply *bf_pending_reply_new(const bf_task *, const char *benchmark, const char *url, bf_reading);
void bf_pending_reply_free(bf_pending_reply *);
/* Takes the reply, even on failure. After success it stays readable until the committer is next used. */
BF_MUST_CHECK bool bf_committer_add(bf_committer *, bf_pending_reply *, bf_error *);

/* The poller's own state goes into the same transaction as the replies that it describes. */
void bf_committer_set_schedule(bf_committer *, const char *scope, bf_schedule);
void bf_committer_set_swept_until(bf_committer *, bf_time);
void bf_committer_spend_budget(bf_committer *);
/* Call it after a scope's last reply, if none failed: a row may have moved to another task's reply. */
void bf_committer_finish_scope(bf_committer *, const char *scope);

/* Commits all that it holds. Even an empty commit renews a daemon's lease. */
BF_MUST_CHECK bool bf_committer_flush(bf_committer *, bf_error *);
/* The monotonic time by which to flush, or BF_NEVER while it holds nothing. */
bf_time bf_committer_due_at(const bf_committer *);
/* Whether a reply that is not committed yet changed one of the scope's notes. */
bool bf_committer_has_notes(const bf_committer *, const char *scope);
