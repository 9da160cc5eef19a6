/* The store: all SQL that writes.
 *
 * Whatever changes results or boards takes three steps in one transaction: load a ledger with all that may
 * change, let the rules decide (rules/rules.h), and save the ledger. A batch of replies, a merge, a
 * cross-check and an operator's correction each do so. The rest is the poller's own state. */
#pragma once

#include "base/stream.h"
#include "db/postgres/postgres.h"
#include "rules/rules.h"

/* ---- One source's connection for writing ---- */

typedef struct {
  /* Set these, then open. */
  bf_db_options options;
  const char *source, *title;
  bf_credit credit;
  bool dry_run;            /* read what there is, and write nothing */
  const char *lease_owner; /* a daemon's: its writes fail once another daemon polls the source */
  bf_duration lease_length;
  const char *targets; /* names between commas, or NULL: new ones start before this writer's first event */
  bool is_own;         /* a source of one's own (adapter/settings.h), for which the next two count */
  bool brings_news;    /* it neither replays nor merges */
  double regression;

  bf_db *db;         /* NULL while closed */
  int64_t source_id; /* BF_NONE in a dry run on a database that does not have the source */
  bf_duration clock_offset;
  bf_duration host_ahead,
      stored_ahead; /* of the database's clock when it was last read; zero if they agree */
  bf_duration skew; /* as the last BF_ERROR_CLOCK has it */
  int64_t transactions;
  bool finds_news;  /* its events may notify: it polls, or acts for an operator */
  bool all_is_news; /* whatever its times: an earlier pass has brought the history */
  int64_t cycle;
  struct bf_unwritten_boards *unwritten; /* of a dry run's pass */
} bf_store;

/* Connects and migrates, unless it is open. Call it before anything else below. */
BF_MUST_CHECK bool bf_store_open(bf_store *, bf_error *);
void bf_store_close(bf_store *);
/* The database's clock at a monotonic time, so that hosts with different clocks agree on what is newer. */
bf_time bf_store_time(const bf_store *, bf_time monotonic);
bf_time bf_store_now(const bf_store *);
/* Fails with BF_ERROR_CLOCK: the witness is that far ahead of the database's clock. */
bool bf_store_distrust_clock(bf_store *, bf_duration ahead, const char *witness, bf_error *);

/* What the Date headers of a source's index have shown. An offset is our time less the source's. Each member
 * is BF_NONE until there is one. */
typedef struct {
  bf_time date; /* the last that was believed */
  bf_duration offset;
  bf_time odd_date; /* one that did not fit, and is being watched */
  bf_duration odd_offset;
} bf_source_clock;

BF_MUST_CHECK bool bf_store_load_clock(bf_store *, bf_source_clock *, bf_error *);
BF_MUST_CHECK bool bf_store_save_clock(bf_store *, bf_source_clock *, bf_error *);

/* ---- Passes, outages and the daemon's lease ---- */

typedef struct {
  int64_t cycle;
  bf_time first_poll_at; /* or the oldest reading that was merged in */
  bool first_pass_done;
  bf_time swept_until;
  int64_t budget_used; /* today, in UTC */
} bf_source_state;

BF_MUST_CHECK bool bf_store_begin_pass(bf_store *, bool polls, bf_source_state *, bf_error *);

typedef struct {
  const char *kind; /* as the view `passes` has it */
  int64_t cycle, requests, added, failed;
  bf_duration duration;
  bool ended_early;
} bf_pass_counts;

typedef struct {
  bool poll_succeeded, read_everything;
  const char *error, *error_scope;
  bf_time next_attempt_at, not_before;
  bf_duration keep_replies;
  bf_pass_counts counts;
} bf_pass_summary;

typedef struct {
  int64_t open_rejects;
  int64_t gaps;       /* between two readings */
  int64_t incomplete; /* benchmarks with a gap or a missing row, or whose first rows were never listed */
  int64_t unresolved; /* rows that were seen without a verdict, and whose result is missing */
  bf_time last_success_at;
} bf_source_totals;

BF_MUST_CHECK bool bf_store_end_pass(bf_store *, const bf_pass_summary *, bf_source_totals *, bf_error *);

/* A time without the database, by the monotonic clock. Zeroed, there was no outage. */
typedef struct {
  bf_time started_at, ended_at;
  bf_error cause;
} bf_outage;

BF_MUST_CHECK bool bf_store_record_outage(bf_store *, const bf_outage *, bf_error *);

typedef struct {
  bool held;
  bf_duration left;   /* of another daemon's */
  bf_time not_before; /* the source asked to be left alone until then */
} bf_lease;

/* Takes or renews the lease, and notes the daemon's settings for `status`. */
BF_MUST_CHECK bool bf_store_take_lease(bf_store *, bf_duration interval, int64_t budget, bf_lease *,
                                       bf_error *);
BF_MUST_CHECK bool bf_store_release_lease(bf_store *, bf_error *);

/* What keeps a daemon from reading as soon as it would, for `status`. */
typedef struct {
  bool lacks_hints;
  bool turned_down; /* the budget did not pay for a reading of this pass */
  /* Filled in. */
  bool budget_spent, newly_spent; /* today, under the present limit */
} bf_pace;

BF_MUST_CHECK bool bf_store_note_pace(bf_store *, bf_pace *, bf_error *);

/* ---- What the poller knows of each scope ---- */

/* When a scope was read, and when it is due again. collect/poll decides that. */
typedef struct {
  const char *hint; /* at the last attempt */
  bf_time read_at;  /* BF_NONE before the first attempt */
  int64_t cost;     /* the requests that it took */
  int64_t failures;
  bf_time retry_at;
  bf_time again_from, again_at; /* while a new result is expected, the scope is read again and again */
  int64_t in_flight;            /* the row that started the series, if one did */
  const char *rare_reads;       /* when its seldom-read tasks were read, as collect/poll writes it */
  bf_time looked_at;            /* as read_at, but a reading of the watched tasks alone counts too */
  bf_time news_at;              /* when a second reading last found a result */
  bf_time together_at;          /* scopes with the same time moved together, and are a group */
  bf_time scouted_at;           /* when it was last checked on behalf of its group */
  bool hung;                    /* the last attempt was cut short, since a request hung */
  bf_time unanswered_since;     /* a change was seen then, and no reply has been new enough since */
  bool has_doubted_board;       /* its last reading left one waiting for a second; not saved */
} bf_schedule;

typedef struct {
  const char *scope;
  bf_schedule schedule;
} bf_schedule_update;

typedef BF_LIST(bf_schedule_update) bf_schedule_updates;

/* Adds each scope's bf_schedule to the map. */
BF_MUST_CHECK bool bf_store_load_schedules(bf_store *, bf_arena *, bf_map *, bf_error *);

typedef struct {
  bf_digest body_hash;
  const char *content; /* as collect/ingest writes it */
} bf_cached_reply;

/* What is known of one scope. */
typedef struct {
  const char *scope;
  bf_arena arena;
  json_t *notes;
  bf_map cached_replies; /* by task */
  bf_coverage coverage;
  bf_range last_page;      /* where the page that was read last starts; at first, the newest page */
  bool last_page_is_short; /* so the list seems to end with it */
  bool has_filled_page;
  int64_t lowest_stored;        /* of the results that the source is believed to list */
  int64_t lowest_of_whole_list; /* if the newest page looked like the whole list */
} bf_scope_state;

/* Fills states that have their scope set, given as a map by scope. Notes are those in force at `as_of`. */
BF_MUST_CHECK bool bf_store_load_scopes(bf_store *, const bf_map *states, bf_time as_of, bf_error *);
/* Leaves the scope set. */
void bf_scope_state_clear(bf_scope_state *);

/* Adds the notes that have changed since `as_of` to two objects, with the values that they had then. */
BF_MUST_CHECK bool bf_store_load_replaced_notes(bf_store *, const char *scope, bf_time as_of, bf_notes into,
                                                bf_error *);

/* Fills the objects for the task's scope, for a reply with this date: `of[BF_THIS_SCOPE]` and `left`. */
BF_MUST_CHECK bool bf_store_load_notes_for(bf_store *, const bf_task *, bf_time as_of, bf_notes *,
                                           bf_error *);

/* ---- A batch: replies and all that came of them, in one transaction ---- */

typedef enum {
  BF_REPLY_MAPPED,
  BF_REPLY_SAME,           /* as the reply cache has it, so it was not mapped */
  BF_REPLY_NOT_UNDERSTOOD, /* only kept for a replay */
} bf_reply_fate;

typedef struct {
  bf_arena arena;
  bf_reply_fate fate;
  bf_task task;
  const char *benchmark; /* its name, for logs */
  const char *url;       /* or a file's path */
  bf_digest body_hash;
  bf_bytes compressed_body;
  bf_mapped_reply mapped;
  bf_reading reading;
  bf_duration age;      /* in a cache on the way */
  bool is_filtered;     /* its pass, by benchmark or by time */
  bf_time mapped_at;    /* dates the source-wide notes of a poll, whose replies are not mapped in order */
  const char *to_cache; /* in place of what the reply cache has for the task; may be NULL */
  bf_piece piece;
  bool is_complete;                      /* it is whole, or the last piece of an unbroken series */
  BF_LIST(const char *) earlier_rejects; /* the items of the pieces before */
  const char *kept_version;              /* the task's, if this reply is to stand in for it from now on */
  bf_outcome outcome;
  int64_t doubted_scopes; /* after the commit: an index lacks so many that they are not removed yet */
} bf_pending_reply;

typedef struct {
  const char *external_id;
  bf_digest digest;
} bf_new_run;

typedef struct {
  bf_arena arena;
  BF_LIST(bf_pending_reply *) replies;
  bf_schedule_updates schedules;
  bf_map finished_scopes;    /* with slots: the pass has handed in its last reply of each */
  bool read_all_their_tasks; /* a poll has; an import may have been given some files only */
  int64_t budget_spent;
  bf_time swept_until; /* zero leaves it */
  int64_t token;       /* random, and the same in each attempt to commit it; zero for none */

  bool has_open_rejects;        /* the source, when the transaction began */
  bf_map new_rejects;           /* after the commit: the items that were not open before */
  BF_LIST(bf_new_run) new_runs; /* after the commit */
  bf_map waiting;               /* after the commit: the benchmarks of rows that wait, by external id */
  bf_tally waited;              /* after the commit: what came of rows that had waited */
  bf_tally tally;               /* after the commit: what came of no single reply */
} bf_batch;

/* Begins a transaction with the source's row locked. Sets `*was_committed` if an earlier attempt got through,
 * though its answer did not. End the transaction either way. */
BF_MUST_CHECK bool bf_batch_begin(bf_store *, bf_batch *, bool *was_committed, bf_error *);
/* Before loading: replaces each catalog key whose real one is known, and moves what is stored under it. */
BF_MUST_CHECK bool bf_catalog_match_batch(bf_store *, bf_batch *, bf_error *);
/* Before loading: gives each undated row of a series its time. */
BF_MUST_CHECK bool bf_series_date_batch(bf_store *, bf_batch *, bf_error *);
/* Loads all that the batch's replies may change. It writes nothing, so it needs no transaction. */
BF_MUST_CHECK bool bf_ledger_load(bf_store *, bf_ledger *, const bf_batch *, bf_error *);
/* After the rules: gives the runs that waited or must move their definitions. It writes nothing. */
BF_MUST_CHECK bool bf_ledger_assign_definitions(bf_store *, bf_step *, bf_error *);
/* In a dry run, after the rules: later ledgers of this pass get the boards' readings as if stored. */
void bf_dry_run_keep_boards(bf_store *, bf_ledger *);
void bf_dry_run_forget_boards(bf_store *);
/* Writes the ledger and all else that came of the replies, whose outcomes must be filled in. */
BF_MUST_CHECK bool bf_batch_save(bf_store *, bf_ledger *, bf_batch *, bf_error *);

/* ---- The raw replies that are kept ---- */

/* With only `seen_at` set, it stands before the first of that time; with BF_NONE there, before all. */
typedef struct {
  bf_arena arena;
  bool found;
  bf_time seen_at, effective_at;
  int64_t id;
  bf_origin origin;
  bf_task task;
  const char *url;
  bf_bytes compressed_body;
  bf_piece piece;
} bf_stored_reply;

BF_MUST_CHECK bool bf_store_count_replies(bf_store *, int64_t *count, bf_error *);
/* Replaces the reply with the next one that was seen. Free the arena at the end. */
BF_MUST_CHECK bool bf_store_next_reply(bf_store *, bf_stored_reply *, bf_error *);

/* Puts the kept reply with that version in the spool, compressed. It stays empty if there is none. */
BF_MUST_CHECK bool bf_store_load_version(bf_store *, const char *version, bf_spool *, bf_error *);
/* Closes the rejects of polled tasks that an index of that time no longer has `listed`. */
BF_MUST_CHECK bool bf_store_close_unlisted_rejects(bf_store *, const bf_map *listed, bf_time, bf_error *);

/* ---- Scopes that the index lacks ---- */

/* Adds a bf_absence for each that is not yet removed. */
BF_MUST_CHECK bool bf_store_load_absent_scopes(bf_store *, bf_arena *, bf_map *absent, bf_error *);
/* One transaction: removes those that the caller has found denied. */
BF_MUST_CHECK bool bf_store_remove_denied_scopes(bf_store *, const bf_map *absent, bf_time, bf_error *);

/* ---- The cross-check of lists against boards, at the end of a pass ---- */

/* Set the first three, and zero the rest. */
typedef struct {
  bf_arena *arena;
  bf_period period;  /* no run outside it changes */
  bf_map benchmarks; /* by key: whether its board entries are fetched again too, as a non-null value */

  bool has_contradictions;
  bool cannot_ask; /* set it before finishing, if the source has refused every filter */
  bf_wants wants;  /* by benchmark, and newest first */
  bf_tally tally;
} bf_cross_check;

/* Notes where lists and boards disagree, and lists the rows to fetch again. */
BF_MUST_CHECK bool bf_cross_check_begin(bf_store *, bf_cross_check *, bf_error *);
/* Once the pages that answered are committed: stores the answers, and withdraws, holds or releases runs. */
BF_MUST_CHECK bool bf_cross_check_finish(bf_store *, bf_cross_check *, bf_error *);

/* ---- Snapshots: reading an archive, and merging one ---- */

/* A snapshot of which an archive has only a part. */
typedef struct {
  bf_digest content;
  const char *file; /* without its folder */
  bf_time started_at;
} bf_unfinished_merge;

typedef struct {
  const char *name;
  bool is_own;
  BF_LIST(bf_unfinished_merge) unfinished_merges;
} bf_archived_source;

/* Gets each batch, borrowed. Returning false ends the reading, and must set the error. */
typedef bool (*bf_excerpt_taker)(void *context, const bf_archived_source *, bf_excerpt *, bf_error *);

/* Within a transaction, source by source. `sources` is a JSON array of names, or NULL for all. */
BF_MUST_CHECK bool bf_excerpts_read(bf_db *, const json_t *sources, bf_excerpt_taker, void *context,
                                    bf_error *);

/* One transaction. Doing it again changes nothing more. A dry run only counts. */
BF_MUST_CHECK bool bf_store_merge(bf_store *, bf_excerpt *, bf_tally *, bf_error *);
/* After a source's last batch: retracts what one archive has as passed, where the other saw a failure take
 * its place, and closes the rejects of rows that the other understood. `results` counts the merged ones. */
BF_MUST_CHECK bool bf_store_end_merge(bf_store *, int64_t results, bf_tally *, bf_error *);

/* From a source's first batch until the whole file is stored, `status` names the merge as unfinished. */
BF_MUST_CHECK bool bf_store_begin_merge(bf_store *, bf_digest content, const char *file, bf_error *);
/* It names one that the snapshot's author had left unfinished too, unless this archive has that file whole.
 */
BF_MUST_CHECK bool bf_store_inherit_merge(bf_store *, const bf_unfinished_merge *, bool *is_missing,
                                          bf_error *);
BF_MUST_CHECK bool bf_store_finish_merge(bf_store *, bf_digest content, const bf_ordinals *source_ids,
                                         bf_error *);

/* ---- An operator's corrections and notes ---- */

typedef struct {
  bf_state before, after;
} bf_correction;

/* The override belongs to the run's external id, so it outlasts polls and new figures. */
BF_MUST_CHECK bool bf_store_override(bf_db *, bf_digest run, bf_override, const char *reason, bf_correction *,
                                     bf_error *);
BF_MUST_CHECK bool bf_store_add_note(bf_db *, bf_digest run, const char *author, const char *text,
                                     bf_error *);

/* ---- Notification targets ---- */

/* One sender at a time posts to a target. Its lease lapses after this long, unless it is taken again. */
#define BF_CLAIM_LENGTH (5 * BF_SECOND)

/* `names` are between commas, or NULL. Those that are new start from now. */
BF_MUST_CHECK bool bf_store_add_targets(bf_db *, const char *names, bf_error *);
/* Forgets that its webhook was gone. */
BF_MUST_CHECK bool bf_store_resume_target(bf_db *, const char *target, bf_error *);
/* Moves the cursor over events of which none is for the target. */
BF_MUST_CHECK bool bf_store_skip_events(bf_db *, const char *target, int64_t to, bf_error *);

typedef struct {
  const char *target, *sender;
  int64_t delivered_to; /* as the sender read it */
  const char *url_hash;
  bool held;
} bf_claim;

/* Sets `held`, unless another sender is at work, has moved the cursor, or was told to keep away. */
BF_MUST_CHECK bool bf_store_take_claim(bf_db *, bf_claim *, bf_error *);

typedef struct {
  int64_t delivered_to; /* BF_NONE if the message did not arrive */
  const char *error;
  bf_duration retry_after;
  const char *gone_url_hash; /* if the webhook is gone */
} bf_claim_outcome;

BF_MUST_CHECK bool bf_store_release_claim(bf_db *, const bf_claim *, bf_claim_outcome, bf_error *);
