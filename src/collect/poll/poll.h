#pragma once

#include "adapter/adapter.h"
#include "collect/ingest/ingest.h"
#include "db/store/store.h"
#include "http/http.h"
#include "rules/rules.h"

/* ---- schedule.c ---- */

/* When a scope is read. */

/* A source may withhold a result for six hours. */
#define BF_SECOND_READINGS_LAST (7 * BF_HOUR)
/* Most results are withheld for no longer. */
#define BF_USUAL_WAIT BF_HOUR

#define BF_NEVER_READ                                                                                        \
  ((bf_schedule){NULL, BF_NONE, 0, 0, BF_NONE, BF_NONE, BF_NONE, BF_NONE, NULL, BF_NONE, BF_NONE, BF_NONE,   \
                 BF_NONE, .unanswered_since = BF_NONE})

/* In order of urgency. The last two count against the budget. */
typedef enum {
  BF_DUE_CHANGED,
  BF_DUE_ASKED,
  BF_DUE_LIVE,
  BF_DUE_RETRY,
  BF_DUE_AGAIN,
  BF_DUE_SWEEP,
  BF_NOT_DUE
} bf_due;

bool bf_schedule_hint_moved(const bf_schedule *, const char *hint);
/* Whether it is read at every tick, unless it is due for more. */
bool bf_schedule_is_live(const bf_schedule *, const bf_scope *);
/* Never BF_DUE_ASKED, BF_DUE_LIVE or BF_DUE_SWEEP, which the pass hands out. */
bf_due bf_schedule_due(const bf_schedule *, const char *hint, bf_time now, bf_duration interval);

typedef struct {
  const bf_scope *scope;
  bf_time at;
  bf_duration interval;
  int64_t requests, in_flight;
  bool failed;
  bool first_pass; /* everything is new then, and nothing was just submitted */
  bool was_glance; /* only the watched tasks were read, or those that cannot wait */
  bool has_news, joined_group, scouted, is_one_of_many;
  bf_duration hung_for; /* how long it took, if a request hung */
  bf_duration age;      /* the greatest of its replies' */
  bool lags;            /* a live scope showed a change, and a cache answered what that led to */
} bf_scope_reading;

bf_schedule bf_schedule_after(bf_schedule, const bf_scope_reading *);

/* Whether a group that formed at the first time, and last sent scouts at the second, sends some now. */
bool bf_scouts_are_due(bf_time together_at, bf_time scouted_at, bf_time now, bf_duration interval);

/* The time for one sweep where nothing else would find a change: what the day's budget still pays for. */
bf_duration bf_sweep_within_budget(int64_t sweep_cost, int64_t budget_left, bf_time now);
/* How many of `scopes` the sweep owes, and moves `swept_until` past them. */
size_t bf_sweep_share(bf_time *swept_until, size_t scopes, bf_time now, bf_duration sweep,
                      bf_duration longest_catch_up);

/* ---- visit.c ---- */

/* A visit is one pass's reading of one scope. Its jobs are the scope's tasks on their way. */

typedef struct bf_visit bf_visit;
typedef struct bf_group bf_group;

typedef struct {
  bf_visit *visit;
  bf_task task;
  enum { BF_JOB_WAITING, BF_JOB_SENT, BF_JOB_HELD, BF_JOB_DONE } state;
  bf_response *held;  /* it came before an earlier stage was done, and is mapped after that */
  bool held_was_kept; /* or else it is the kept reply with the task's version */
  int attempts;
  bf_digest previous_body; /* of the last attempt that had one */
  bool is_filtered;        /* an older page, or one for a wanted row */
  bf_row_filter filter;
  const bf_wanted_row *wanted_row;
  bool is_trial;    /* it finds out whether the source takes such a request at all, so it cannot fail */
  bool was_ignored; /* its filter, which is no failure even after a trial that passed */
} bf_job;

struct bf_visit {
  bf_scope scope;
  size_t place; /* in the order of announcement */
  bf_schedule schedule;
  bf_due due;
  bool done;
  BF_LIST(bf_job *) jobs;
  bf_scope_state state; /* while it is open */
  bf_time started_at;
  int64_t tasks_sent, in_flight_row;
  bool failed, is_first_listing;
  bool page_was_short; /* the last one was an older page, and not full */
  int older_pages;
  int64_t older_below;        /* older pages have been asked for down to here */
  bf_time lowest_observed_at; /* of the last page's lowest row */
  bf_wants wants;             /* a visit that has some asks for these alone, and is no reading of the scope */

  bool is_glance;        /* only the watched tasks are fetched, until one of them has news */
  bool has_news;         /* a glance found some */
  bool all_at_once;      /* no stage waits to be sent, so that several that hang cost one timeout */
  bool hung;             /* nothing more is sent */
  bf_duration time_lost; /* on requests that failed */
  bool held_is_stale;    /* what it would be mapped with has changed since, or could not be checked */
  bf_duration age;       /* the longest that a cache had held one of its replies */
  bool lags;             /* a follow-up's reply was older than those before it */
  bool joins_group;
  bool is_one_of_many; /* its hint moved while many scopes wait for results */
  bf_group *scouts_for;
};

/* The job that may be sent now or whose held response may be taken, or NULL: a stage waits until the earlier
 * ones are done. */
bf_job *bf_visit_next_job(const bf_visit *);
bool bf_visit_has_jobs_left(const bf_visit *);
bool bf_visit_has_versions(const bf_visit *);
bool bf_visit_has_watched_task(const bf_visit *);
bool bf_job_awaits_earlier_stage(const bf_job *);
/* Takes over the response's body and texts. */
void bf_job_hold(bf_job *, bf_response *);
void bf_held_response_free(bf_response *);
/* For a daemon, once the scope's state is loaded: decides how much is fetched, and in which order. */
void bf_visit_choose_manner(bf_visit *);
/* Notes what one of its replies showed. */
void bf_visit_note_reply(bf_visit *, const bf_mapped_reply *, int64_t in_flight);

/* ---- plan.c ---- */

/* Which scopes a pass reads, and in which order. No I/O. */

typedef struct {
  bf_period period;
  const char *const *benchmarks; /* names, parts of names, keys or globs; none means all */
  size_t benchmark_count;
} bf_filter;

/* It must not move while in use. */
typedef struct {
  const bf_source *source;
  const bf_filter *filter;
  bf_arena arena;
  bf_visit root;             /* its state holds the source-wide notes */
  bf_map schedules;          /* by scope; the caller loads them */
  bf_map visits;             /* by scope, due or not */
  bf_map jobs;               /* by task */
  BF_LIST(bf_visit *) order; /* the root, and once they are chosen, the visits that are due */
  bool chosen;
} bf_plan;

/* Starts with the root's task alone. */
void bf_plan_init(bf_plan *, const bf_source *, const bf_filter *);
void bf_plan_free(bf_plan *);

/* Takes the scopes and tasks that a reply of the visit named. Fails past the limit of tasks in a pass. */
BF_MUST_CHECK bool bf_plan_add_follow_ups(bf_plan *, bf_job *done, const bf_mapped_reply *, bf_error *);
/* NULL if the task is known already or rare and not due, or its scope is unknown or done. */
bf_job *bf_plan_add_job(bf_plan *, bf_visit *, const bf_task *);

/* Once the root is read, gives each exact scope that lacks a hint that of its tasks' versions. Returns
 * whether there was one. */
bool bf_plan_hint_by_versions(bf_plan *);
/* Then makes the scopes due that the filter lets through. */
BF_MUST_CHECK bool bf_plan_filter(bf_plan *, bf_error *);
/* Puts the visits that are due in order. */
void bf_plan_choose(bf_plan *);

/* ---- pass.c ---- */

/* One pass over a source through the network. Both kinds fill in the report, and fail if they end early. */

/* Reads every scope that the filter lets through. */
BF_MUST_CHECK bool bf_poll_backfill(bf_source *, bf_client *, const bf_filter *, bf_report *, bf_error *);

/* What a daemon carries from tick to tick. */
typedef struct {
  bf_time due_at, last_started_at;     /* monotonic */
  int64_t failures;                    /* passes in a row */
  void (*on_progress)(void *observer); /* called while a long pass is getting on */
  void *observer;
  bool has_backlog; /* of wanted rows */
} bf_tick;

/* Reads what is due, and sets when the next tick is. */
BF_MUST_CHECK bool bf_poll_tick(bf_source *, bf_client *, bf_tick *, bf_report *, bf_error *);

/* ---- threads.c ---- */

/* Gives each source a thread of its own, around a loop that does their HTTP. */

/* `place` is the source's in the list. The client lasts until it returns. */
typedef void (*bf_source_work)(bf_source *, size_t place, bf_client *, void *context);

/* Runs the loop until every thread has returned. */
void bf_threads_run(const bf_sources *, uv_loop_t *, bf_source_work, void *context);
