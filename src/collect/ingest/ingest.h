#pragma once

#include "adapter/adapter.h"
#include "base/json.h"
#include "config/config.h"
#include "db/store/store.h"
#include "http/http.h"
#include "rules/rules.h"

/* ---- report.c ---- */

/* What one pass over one source came to. */

typedef struct {
  const char *source;
  int64_t cycle;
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
  int64_t undated, boards_left_out;
  bf_source_totals totals;
  int64_t budget_used;
  bool budget_spent; /* it has turned a reading down today */

  bf_duration retry_after; /* the source asked for a pause too long to wait out within a pass */
} bf_report;

/* For a command that makes one pass over each source, and prints them all at its end. */
typedef struct {
  bf_report report; /* without a cycle if the pass never began */
  bf_error error;   /* why it ended early, if it did */
} bf_finished_pass;

bf_report bf_report_start(const char *source);
void bf_report_fail(bf_report *, const char *url, const char *cause);
/* On a terminal: how far the pass is, and how long the rest should take. */
void bf_report_show_progress(const bf_report *, int64_t done, int64_t total, const char *of_what);
/* Notes the duration, and logs cycle.done. */
void bf_report_finish(bf_report *);
int bf_pass_exit_code(const bf_finished_pass *, bool strict);

/* ---- faults.c ---- */

/* The tasks that keep failing. A daemon meets the same fault tick after tick, and says so at growing gaps. */

typedef struct {
  json_t *counts; /* by task, since it last succeeded */
  bool recur;     /* false for a command that makes one pass, and so logs each fault */
} bf_faults;

bf_faults bf_faults_new(bool recur);
void bf_faults_free(bf_faults *);

/* Counts a fault, and gives the level to log it at. */
bf_log_level bf_faults_count(bf_faults *, const char *task);
bool bf_faults_has(const bf_faults *, const char *task);
/* Logs fetch.recovered if the task had one. */
void bf_faults_clear(bf_faults *, const char *task, const char *url);

/* ---- source.c ---- */

/* A source as one command works on it: its adapter, its settings and its connection. One thread uses it. */

typedef enum { BF_MODE_DAEMON, BF_MODE_BACKFILL, BF_MODE_IMPORT, BF_MODE_REPLAY } bf_mode;

typedef struct {
  const bf_adapter *adapter;
  const bf_settings *settings;
  bf_mode mode;
  bf_store store;
  bool has_connected;
  bf_outage outage; /* until the database has taken note of it */
  bf_faults faults;

  /* Optional. Told after each use of the database, with NULL if that answered. */
  void (*on_database)(void *observer, const bf_error *outage);
  void *observer;
} bf_source;

typedef BF_LIST(bf_source) bf_sources;

/* The selected sources, not yet connected. The config must outlive them. */
bf_sources bf_sources_new(const bf_config *, bf_mode, bool dry_run);
void bf_sources_free(bf_sources *);

/* Whether its replies come from the network. */
bool bf_source_is_polled(const bf_source *);
/* By the database's clock. */
bf_time bf_source_now(const bf_source *);

typedef bool (*bf_store_operation)(bf_store *, void *context, bf_error *);
/* Runs an operation that can be repeated, reconnecting as needed. A daemon waits out an outage of any length,
 * other commands a few seconds. Within a pass, use bf_ingest_use_store instead. */
BF_MUST_CHECK bool bf_source_use_store(bf_source *, bf_store_operation, void *context, bf_error *);

/* ---- account.c ---- */

/* Counts and logs what became of a reply. Nothing counts as stored before its commit. */

/* How logs name a reply. */
typedef struct {
  const char *task, *benchmark, *url, *scope;
} bf_reply_name;

bf_reply_name bf_pending_reply_name(const bf_pending_reply *);

/* A reply that could not be fetched, understood or stored. */
void bf_account_failure(bf_source *, bf_report *, const char *event, bf_reply_name, const char *cause);
void bf_account_batch(bf_source *, bf_report *, const bf_batch *committed);

/* ---- commit.c ---- */

/* The one owner of the commit and its thread. Replies are gathered into a batch. A full batch is committed on
 * a second thread while the next is gathered, and that thread has the connection until it is waited for. */

typedef struct bf_committer bf_committer;

/* Borrows both. What is committed is counted in the report. */
bf_committer *bf_committer_new(bf_source *, bf_report *);
/* Drops what has not been committed. */
void bf_committer_free(bf_committer *);

/* Takes the reply, even on failure. After success it stays readable until the committer is next used. */
BF_MUST_CHECK bool bf_committer_add(bf_committer *, bf_pending_reply *, bf_error *);
/* The poller's own state goes into the transaction of the replies that it describes. */
void bf_committer_set_schedule(bf_committer *, const char *scope, bf_schedule);
/* After a scope's last reply, if none failed: a row may have been displaced from another task's reply. */
void bf_committer_finish_scope(bf_committer *, const char *scope);
void bf_committer_set_swept_until(bf_committer *, bf_time);
void bf_committer_spend_budget(bf_committer *);

/* Finishes the commit that is under way, if one is. The connection is free afterwards. */
BF_MUST_CHECK bool bf_committer_wait(bf_committer *, bf_error *);
/* Commits all that it holds. Even an empty commit renews a daemon's lease. */
BF_MUST_CHECK bool bf_committer_flush(bf_committer *, bf_error *);
/* The monotonic time by which to flush, or BF_NEVER while it holds nothing. */
bf_time bf_committer_due_at(const bf_committer *);
/* Whether a reply that is not committed yet changed one of the scope's notes. */
bool bf_committer_has_notes(const bf_committer *, const char *scope);

/* Text is copied. */
bf_pending_reply *bf_pending_reply_new(const bf_task *, const char *benchmark, const char *url, bf_reading);
void bf_pending_reply_free(bf_pending_reply *);

/* ---- reply_cache.c ---- */

/* What came of a task's last reply, kept so that the same reply need not be fetched or mapped again. */

/* All that a mapping depends on besides the body. */
typedef struct {
  const bf_adapter *adapter;
  const bf_task *task;
  const char *url;
  bf_notes notes;
} bf_mapping_inputs;

typedef struct {
  const char *etag, *last_modified;
} bf_validators;

/* After mapping, when the notes are up to date. The caller owns the result. */
json_t *bf_reply_cache_make(const bf_mapping_inputs *, const bf_mapped_reply *);
/* The cached reply's content if its inputs still hold, else NULL. The caller owns it. */
json_t *bf_reply_cache_open(const bf_mapping_inputs *, const bf_cached_reply *);

bf_validators bf_reply_cache_validators(const json_t *content);
/* Returns whether they differ from those it had. */
bool bf_reply_cache_set_validators(json_t *content, bf_validators);

/* Emits the scopes and tasks again, and gives the rows as unchanged or skipped. */
bf_tally bf_reply_cache_repeat(const json_t *content, bf_sink *);
int64_t bf_reply_cache_in_flight(const json_t *content);

/* ---- split_reply.c ---- */

/* A reply of JSON Lines that comes in pieces, each mapped and committed as a reply of its own. Its last piece
 * speaks for all of them: it gets their follow-ups, the notes that they used, and what they rejected.
 * Of runs with one external id the first counts, as within one reply. */

/* Zeroed is ready. */
typedef struct {
  bf_mapped_reply gathered;
  void *runs; /* a search tree of those seen so far */
  const char *task;
  bf_time seen_at;
  int64_t next_line;
  bool is_unbroken; /* no piece so far is missing, or was not understood */
  bool is_kept_in_part;
} bf_split_reply;

/* Call it with every reply that was mapped, in order. It sets `is_complete` and `earlier_rejects`. */
void bf_split_reply_add(bf_split_reply *, bf_pending_reply *, bf_bytes body);
void bf_split_reply_free(bf_split_reply *);

/* ---- ingest.c ---- */

/* The door through which polls, imports and replays hand in their replies, for the length of one pass. */

typedef struct {
  bf_source *source;
  bf_report *report;
  bf_source_state state; /* when the pass began */
  bf_committer *committer;
  bool is_filtered; /* the pass was asked for some benchmarks or some time only */
  bool reads_again; /* it has begun anew from the root, which may close its own rejects */
  bf_split_reply split;
} bf_ingest;

/* Starts the report, and a new cycle in the database. After success, end it. */
BF_MUST_CHECK bool bf_ingest_begin(bf_ingest *, bf_source *, bf_report *, bf_error *);
/* Commits what has been seen, however the pass ends, if the database can take it. `ended_by` says why the
 * pass ended early, or has no kind, and gets any new error. The same holds below. */
void bf_ingest_commit_the_rest(bf_ingest *, bf_error *ended_by);
/* Records how the pass went, and logs it. */
void bf_ingest_end(bf_ingest *, bf_pass_summary, bf_error *ended_by);

/* As bf_source_use_store, after the commit that may be using the connection. */
BF_MUST_CHECK bool bf_ingest_use_store(bf_ingest *, bf_store_operation, void *context, bf_error *);
/* Fills bf_scope_states, given as a map by scope, with the notes in force at `as_of`. */
BF_MUST_CHECK bool bf_ingest_load_scopes(bf_ingest *, const bf_map *states, bf_time as_of, bf_error *);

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
  bf_digest previous_body;       /* asking again is of no use once the same body has come twice */
  bool may_be_ignored;           /* a reply that is not understood is then not kept */
  bool was_kept;                 /* it comes from the kept replies, by its version */
} bf_incoming_reply;

/* What the door answers. */
typedef struct {
  enum { BF_TAKEN, BF_NEEDS_BODY, BF_NOT_TAKEN } verdict;
  bf_error cause; /* why it was not taken. The caller decides whether that is a failure */
  bf_digest body_hash;
  bf_time seen_at; /* the date of the reading */
  /* Of a reply that was taken, until the ingest is next used. A cached one has only its follow-ups. */
  const bf_mapped_reply *mapped;
  int64_t in_flight;
} bf_receipt;

/* Maps a reply, unless it is the same as last time, and hands it on to be committed. False if the pass must
 * end. */
BF_MUST_CHECK bool bf_ingest_reply(bf_ingest *, const bf_incoming_reply *, bf_receipt *, bf_error *);
/* The same for a task with lines, whose body is the stream, which this closes. The receipt is that of the
 * last piece, or else of the first that was not taken; the others are stored all the same. */
BF_MUST_CHECK bool bf_ingest_lines(bf_ingest *, const bf_incoming_reply *, bf_stream *, bf_receipt *,
                                   bf_error *);
/* Logs and counts a reply that could not be fetched or understood. */
void bf_ingest_fail(bf_ingest *, const char *event, bf_reply_name, const char *cause);

/* ---- news.c ---- */

/* Whether a list has changed in a way that makes the rest of its scope worth reading. */

typedef enum {
  BF_NO_NEWS,      /* at most rows in flight have come or changed */
  BF_NEWS_UNKNOWN, /* there is nothing to compare with, or the list goes on in another reply */
  BF_NEWS,
} bf_news;

/* Looks at a reply without taking it. */
bf_news bf_ingest_peek(const bf_ingest *, const bf_incoming_reply *);
/* Adds to a reply's cached content what the next one is compared with. */
void bf_news_remember(json_t *content, const bf_mapped_reply *);
