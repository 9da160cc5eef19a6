/* The parts of a pass. pass.c calls the others, and is the place to start reading.
 *
 *   schedule.c    when one scope is due (no I/O)
 *   plan.c        the scopes and tasks of this pass, and their order (no I/O)
 *   recheck.c     which unchanged scopes a daemon reads anyway, within its budget (no I/O)
 *   breaker.c     how many requests may be out, and whether the source is down (no I/O)
 *   clock.c       whether our clock agrees with the source's, and how old a cached copy is
 *   older_rows.c  requests for rows that have scrolled off a list
 *   unindexed.c   requests for benchmarks that a cut index lacks
 *   queue.c       opens scopes, picks the next task, and closes scopes
 *   requests.c    one task, from its request to its follow-ups
 *
 * A scope's "hint" is what the index says about it, such as its number of submissions. A source may withhold
 * a result for hours after the hint has moved, so the scope then gets "second readings" at growing gaps. The
 * "sweep" reads every scope once in a while, for changes that move no hint. */
#pragma once

#include "collect/poll/poll.h"

/* ---- When a scope is due ---- */

/* A source may withhold a result for six hours, but most come within one. */
#define BF_SECOND_READINGS_LAST (7 * BF_HOUR)
#define BF_USUAL_WAIT BF_HOUR

#define BF_NEVER_READ                                                                                        \
  ((bf_schedule){NULL, BF_NONE, 0, 0, BF_NONE, BF_NONE, BF_NONE, BF_NONE, NULL, BF_NONE, BF_NONE, BF_NONE,   \
                 BF_NONE, .unanswered_since = BF_NONE})

/* Why a scope is read, in order of urgency. */
typedef enum {
  BF_DUE_CHANGED, /* its hint has moved */
  BF_DUE_ASKED,   /* by a backfill */
  BF_DUE_LIVE,    /* it is read in every pass until its deadline */
  BF_DUE_RETRY,
  BF_DUE_AGAIN, /* a second reading; this and the sweep count against the budget */
  BF_DUE_SWEEP,
  BF_NOT_DUE
} bf_due;

/* How the reading of a scope went. */
typedef struct {
  const bf_scope *scope;
  bf_time at;
  bf_duration interval;
  int64_t requests;
  int64_t in_flight; /* the highest row that has no result yet, or BF_NONE */
  bool failed;
  bool first_pass;      /* everything is new then, and nothing was just submitted */
  bool was_partial;     /* only the watched tasks were read, or those that cannot wait */
  bool has_news;        /* a watched task showed a new result */
  bool moved_together;  /* its hint moved in the same pass as many others' */
  bool was_sample;      /* it was read on behalf of those others */
  bool is_one_of_many;  /* its hint moved while many scopes wait for results */
  bool lags;            /* a live scope showed a change, and a cache answered the follow-up */
  bf_duration hung_for; /* how long it took, if a request hung */
  bf_duration age;      /* the longest that a cache had held one of its replies */
} bf_scope_reading;

bool bf_schedule_hint_moved(const bf_schedule *, const char *hint);
/* Never BF_DUE_ASKED, BF_DUE_LIVE or BF_DUE_SWEEP, which depend on the pass. */
bf_due bf_schedule_due(const bf_schedule *, const char *hint, bf_time now, bf_duration interval);
bf_schedule bf_schedule_after(bf_schedule, const bf_scope_reading *);
/* A rare task is read once, and then at most weekly. The schedule's new text is in the arena. */
bool bf_rare_is_due(const bf_schedule *, const char *task, bf_time now);
void bf_rare_note_reading(bf_schedule *, bf_arena *, const char *task, bf_time now);

/* ---- The plan ---- */

typedef struct bf_planned_scope bf_planned_scope;
typedef struct bf_moved_together bf_moved_together;

typedef struct {
  bf_task info; /* as the adapter gave it */
  bf_planned_scope *scope;
  enum { BF_TASK_WAITING, BF_TASK_SENT, BF_TASK_HELD, BF_TASK_DONE } state;
  bf_response *held;    /* it came before an earlier stage was done, and is mapped after that */
  bool was_kept;        /* the held response is from the database, and took no request */
  bf_response *lagging; /* its Date is old, and the task is asked again to see why */
  int attempts;

  /* For an older page or a single row. */
  bool is_filtered;
  bf_row_filter filter;
  const bf_wanted_row *wanted_row;
  bool tests_filter;   /* it finds out whether the source has the filter, so a refusal is no failure */
  bool filter_ignored; /* by the source, which is no failure either */
} bf_planned_task;

struct bf_planned_scope {
  bf_scope info; /* as the adapter announced it */
  size_t place;  /* in the order of announcement */
  bf_schedule schedule;
  bf_due due;
  BF_LIST(bf_planned_task *) tasks;
  bf_scope_state state; /* loaded while the scope is open */
  bool done;

  /* How it is read. */
  bool watched_only;    /* only the watched tasks are fetched, until one of them has news */
  bool all_at_once;     /* no stage waits to be sent, so that several that hang cost one timeout */
  bool only_definition; /* it is read once more, for rows that wait; the schedule stays as it is */
  bf_moved_together *sample_of;
  bf_wants refetches; /* if it has any, only these rows are asked for, and the schedule stays as it is */

  bf_scope_reading reading; /* filled in as the replies come */
  bool hung;                /* nothing more is sent */
  bf_duration time_lost;    /* on requests that failed */
  bool held_is_stale;       /* what a held reply is mapped with has changed, or could not be checked */

  /* How far down its list has been read. */
  bool is_first_listing;
  int older_pages;
  int64_t older_below;        /* older pages have been asked for down to this row */
  bf_time lowest_observed_at; /* of the last page's lowest row */
};

typedef BF_LIST(bf_planned_scope *) bf_planned_scopes;

/* It points into itself, so it must not move. */
typedef struct {
  const bf_source *source;
  const bf_filter *filter;
  bf_arena arena;
  bf_planned_scope root;   /* the index; its state holds the source-wide notes */
  bf_map schedules;        /* by scope; the caller loads them */
  bf_map scopes, tasks;    /* by key, due or not */
  bf_planned_scopes order; /* the root, and once `chosen`, the scopes that are due */
  bool chosen;
  bf_planned_scopes open;
  size_t opened, finished; /* how many of `order` */
} bf_plan;

/* Starts with the root's task alone. */
void bf_plan_init(bf_plan *, const bf_source *, const bf_filter *);
void bf_plan_free(bf_plan *);
/* Adds the scopes and tasks that a task's reply named. Fails past the limit of tasks in a pass. */
BF_MUST_CHECK bool bf_plan_add_follow_ups(bf_plan *, bf_planned_task *, const bf_mapped_reply *, bf_error *);
/* NULL if the task is known already, or is rare and not due, or if the scope is NULL or done. */
bf_planned_task *bf_plan_add_task(bf_plan *, bf_planned_scope *, const bf_task *);
/* Has the scope's first task, which gives its definition, requested once more, unless that is of no use. */
void bf_plan_definition_again(bf_plan *, const char *key);
/* Gives each exact scope without a hint the digest of its tasks' versions. Returns whether there was one. */
bool bf_plan_hint_by_versions(bf_plan *);
/* Leaves only the scopes due that --benchmark names. */
BF_MUST_CHECK bool bf_plan_filter(bf_plan *, bf_error *);
/* Puts the scopes that are due in order. */
void bf_plan_choose(bf_plan *);

/* Whether the task is still to be sent or mapped in this pass. */
bool bf_task_is_left(const bf_planned_task *);
/* The earliest stage with a task left, or BF_NO_STAGE. */
enum { BF_NO_STAGE = INT32_MAX };
int bf_scope_stage(const bf_planned_scope *);
bool bf_scope_has_versions(const bf_planned_scope *);
bool bf_scope_has_watched_task(const bf_planned_scope *);
/* These take over the response's body and texts. */
bf_response *bf_held_response_new(bf_response *);
void bf_task_hold(bf_planned_task *, bf_response *);
void bf_held_response_free(bf_response *);

/* ---- Reading unchanged scopes ---- */

/* Marks the scopes whose hints moved together in this pass, or while many others wait for results. */
void bf_recheck_mark_moved(bf_plan *);
/* For a daemon: makes samples and the sweep's share due, drops what the budget cannot pay for, and moves the
 * state's `swept_until`. `since_last_pass` is zero if unknown. */
bf_pace bf_recheck_plan(bf_plan *, bf_source_state *, bf_duration since_last_pass);
/* If the scope was a sample and had news, more of those that moved with it are opened next. */
void bf_recheck_follow_news(bf_plan *, const bf_planned_scope *);

bool bf_samples_are_due(bf_time moved_at, bf_time sampled_at, bf_time now, bf_duration interval);
/* How long one sweep must take for the rest of the day's budget to pay for it. */
bf_duration bf_sweep_within_budget(int64_t sweep_cost, int64_t budget_left, bf_time now);
/* How many of `scopes` the sweep has to read now. Moves `swept_until` past them. */
size_t bf_sweep_share(bf_time *swept_until, size_t scopes, bf_time now, bf_duration sweep,
                      bf_duration longest_catch_up);

/* ---- The circuit breaker ---- */

enum { BF_MOST_REQUESTS_AT_ONCE = 16, BF_BREAKER_STAGES = 8 };

/* Zeroed is a fresh start. */
typedef struct {
  int extra_slots;
  int64_t successes;
  bool is_probing, probe_is_next;
  int probes;
  int exhausted[BF_BREAKER_STAGES]; /* by stage: tasks in a row that used up their tries */
} bf_breaker;

/* How many requests may be out. Zero once the probes are spent: the source is down if the rest fail too. */
int bf_breaker_slots(const bf_breaker *);
void bf_breaker_sent(bf_breaker *, bool is_probe);
void bf_breaker_succeeded(bf_breaker *, int stage);
void bf_breaker_retried(bf_breaker *);
void bf_breaker_gave_up(bf_breaker *, int stage, bf_fetch_outcome);
/* Whether retries have lately been of no use to this stage's tasks. */
bool bf_breaker_distrusts(const bf_breaker *, int stage);

/* ---- The source's clock ---- */

/* How long it takes to see whether a Date advances. */
#define BF_CLOCK_WATCH (2 * BF_SECOND)

typedef enum {
  BF_CLOCK_AGREES,
  BF_CLOCK_OLD_COPY,
  BF_CLOCK_UNSURE, /* a reply after BF_CLOCK_WATCH will tell */
  BF_CLOCK_WRONG,  /* ours, for all that is known */
} bf_clock_verdict;

/* Takes in the Date of an index, and our time less that. It does no I/O. */
bf_clock_verdict bf_clock_judge(bf_source_clock *, bf_time date, bf_duration offset, bool host_agrees);

/* ---- The pass, and the steps that need all of it ---- */

/* What this pass has found out about one of the source's row filters. */
typedef struct {
  enum { BF_FILTER_UNTESTED, BF_FILTER_TESTING, BF_FILTER_WORKS, BF_FILTER_REFUSED } state;
  int inconclusive_tests;
} bf_filter_support;

typedef struct {
  bf_ingest ingest;
  bf_client *client;
  bf_plan plan;
  bf_digest root_notes; /* of the source-wide notes as the root left them, if it lists files */

  bf_source_clock clock;
  bf_time date_of_last_pass; /* by the source's clock */
  bool has_asked_the_time;   /* by requesting the index a second time */
  bool has_met_cache;        /* that sends no Age */
  bf_duration slow_offset;   /* of a server whose clock is behind the index's; zero until one is met */

  const char *indexed_prefix, *indexed_path; /* as the index gave them to bf_announced_all */
  bf_map unindexed;

  bf_breaker breaker;
  int requests_out;
  bool budget_turned_down;

  bf_filter_support filters[BF_ROW_FILTER_COUNT];
  bf_cross_check cross_check;
  int rows_asked_for;
  bool leaves_backlog; /* of single rows, to the next pass */

  const bf_poller *poller; /* NULL in a backfill */
  bf_pace pace;
} bf_pass;

/* For each response to the index, before anything is stored. Fails if our clock cannot be trusted. */
BF_MUST_CHECK bool bf_clock_check_index(bf_pass *, const bf_response *, bool *ask_again, bf_error *);
/* How long a cache had held the response when it was requested, by its Age or its Date. */
bf_duration bf_clock_age_of(const bf_pass *, const bf_response *);
/* Whether only its Date says that the response is old, which a server's slow clock would explain too. */
bool bf_clock_may_be_slow(const bf_pass *, const bf_response *);
/* Whether a second answer, BF_CLOCK_WATCH later, shows that such a response was current. */
bool bf_clock_was_current(bf_pass *, const bf_response *first, const bf_response *second);

/* Notes how much of its scope's list a reply has shown. */
void bf_older_rows_note_page(bf_planned_scope *, const bf_mapped_reply *);
/* For a scope without tasks left. True if it now has a filtered task, or must wait for a filter's test. */
bool bf_older_rows_ask(bf_pass *, bf_planned_scope *);
/* When such a task is done. `mapped` is NULL if it brought nothing. */
void bf_older_rows_done(bf_pass *, const bf_planned_task *, const bf_mapped_reply *mapped, bf_time seen_at);
/* Counts in the report what a finished scope still lacks. */
void bf_older_rows_report_missing(const bf_pass *, const bf_planned_scope *);
/* Compares the committed lists with their boards, and plans the rows that must be asked for singly. */
BF_MUST_CHECK bool bf_older_rows_plan_single(bf_pass *, bool all_scopes, bf_error *);
/* Once those are committed too: stores the answers, and withdraws, holds or releases runs. */
BF_MUST_CHECK bool bf_older_rows_settle(bf_pass *, bf_error *);

/* Once the index is committed. */
BF_MUST_CHECK bool bf_unindexed_ask(bf_pass *, bf_error *);

/* Closes and opens scopes, and starts tasks, until no more requests may be out or none is left. */
BF_MUST_CHECK bool bf_queue_advance(bf_pass *, bf_error *);

/* Sends the task's request, or maps its reply at once if that is at hand. These fail if the pass must end. */
BF_MUST_CHECK bool bf_requests_start(bf_pass *, bf_planned_task *, bool is_probe, bool *sent, bf_error *);
/* Deals with a response and releases it. Its task is then done, held or sent again. */
BF_MUST_CHECK bool bf_requests_receive(bf_pass *, bf_response *, bf_error *);
