#pragma once

#include "collect/ingest/ingest.h"
#include "collect/poll/poll.h"
#include "db/store/store.h"
#include "http/http.h"

#include <stdbool.h>

/* ---- breaker.c ---- */

/* Tells a source that is down from a few benchmarks or one endpoint that fail.
 *
 * Once a request has failed for good, every second one is a probe: the first of a scope far down the queue.
 * The others go on in order, and so reach the failing scopes' other endpoints. Any success ends the doubt. */

enum { BF_MOST_REQUESTS_AT_ONCE = 16, BF_BREAKER_STAGES = 8 };

/* Zeroed is a fresh start. */
typedef struct {
  int extra_slots;
  int64_t successes;
  bool in_doubt, probe_is_next;
  int probes;
  int exhausted[BF_BREAKER_STAGES]; /* by stage: tasks in a row that used up their tries */
} bf_breaker;

/* How many requests may be out. None once the probes are spent: if those still out fail too, the source is
 * down. */
int bf_breaker_slots(const bf_breaker *);
void bf_breaker_sent(bf_breaker *, bool is_probe);
void bf_breaker_succeeded(bf_breaker *, int stage);
void bf_breaker_retried(bf_breaker *);
void bf_breaker_gave_up(bf_breaker *, int stage, bf_fetch_outcome);
/* Whether retries have lately been of no use to this stage's tasks. */
bool bf_breaker_distrusts(const bf_breaker *, int stage);

/* ---- groups.c ---- */

/* Scopes whose hints moved in the same pass probably wait for the same submission. They are a group, and a
 * few of them at a time, the scouts, have second readings for all. No I/O. */

/* Makes a group of the scopes that have moved in this pass, if there are enough, and notes whether the
 * source is busy. */
void bf_groups_form(bf_plan *);
/* Makes scouts due in each group whose turn it is: those that were looked at longest ago. */
void bf_groups_send_scouts(bf_plan *);
/* If the visit was a scout's and found news, puts more of its group into the plan's order, at `place`. So
 * a release of all reaches all within the pass, and a lone result costs few requests. */
void bf_groups_follow_news(bf_plan *, const bf_visit *, size_t place);

/* ---- trial.c ---- */

/* Whether the source takes a filter is found out once per pass, by one request, while the others wait. */

/* Zeroed is a fresh start. */
typedef struct {
  enum { BF_UNTRIED, BF_ON_TRIAL, BF_WORKS, BF_REFUSED } state;
  int inconclusive;
} bf_trial;

typedef enum {
  BF_TRIAL_PASSED,       /* the reply shows that the filter was applied */
  BF_TRIAL_NOT_NEEDED,   /* it gave what was asked for, but so would a filter that does not work */
  BF_TRIAL_INCONCLUSIVE, /* it proves nothing */
  BF_TRIAL_FAILED,       /* the filter was ignored or refused, or no reply came */
} bf_trial_result;

/* For a request that is about to use the filter. Returns whether it is the trial. */
bool bf_trial_start(bf_trial *);
void bf_trial_end(bf_trial *, bf_trial_result);
/* When a filter that had passed is ignored. The next request is a trial again. */
void bf_trial_reopen(bf_trial *);

/* ---- older_pages.c ---- */

/* Which older pages of a list a visit reads: those in a hole, and in a backfill those read before too. */

/* The range that the next page lies just below, or NULL. */
const bf_range *bf_older_pages_next(const bf_plan *, const bf_visit *);
/* Moves on to that page. False, with a failure in the report, past the limit of pages. */
bool bf_older_pages_turn(bf_visit *, const bf_range *above, bf_report *);
bool bf_older_pages_hit_limit(const bf_visit *);
/* What the page that it last turned to says about the date filter. The listing may be NULL. */
bf_trial_result bf_older_pages_judge(const bf_visit *, const bf_listing *);
/* Counts in the report what a finished visit still lacks. */
void bf_older_pages_report_missing(const bf_plan *, const bf_visit *, bf_report *);

/* ---- reach.c ---- */

/* Reaches for rows that a list's newest page no longer has: older pages, and single rows that are wanted.
 * Both need a filter, which is on trial once per pass. */

/* Zeroed is a fresh start. */
typedef struct {
  bf_trial trials[BF_ROW_FILTER_COUNT];
  bf_cross_check check;
  int rows_asked_for;
  bool has_backlog; /* a daemon has left wanted rows to its next tick */
} bf_reach;

/* For a visit without jobs left. True if it now has a filtered page to read, or must wait for a trial. */
bool bf_reach_ask(bf_reach *, bf_plan *, bf_visit *, bf_report *);
/* When such a job is done. `mapped` is NULL if it brought nothing. */
void bf_reach_done(bf_reach *, const bf_job *, const bf_mapped_reply *mapped, bf_time seen_at);
/* When the budget turns one down. */
void bf_reach_stop(bf_reach *);

/* Once the plan's visits are done and committed: compares what they read, or `everything`, and adds a visit
 * for each benchmark with wanted rows. */
BF_MUST_CHECK bool bf_reach_plan_wanted_rows(bf_reach *, bf_plan *, bf_ingest *, bool everything, bf_error *);
/* Once those are done and committed too. */
BF_MUST_CHECK bool bf_reach_settle(bf_reach *, bf_ingest *, bf_error *);

/* ---- queue.c ---- */

/* Works through a plan's visits: opens them a group at a time, picks the next job, and closes them. */

/* Set the first two, and zero the rest. */
typedef struct {
  bf_plan *plan;
  bf_ingest *ingest;
  BF_LIST(bf_visit *) open;
  size_t opened, finished; /* of the plan's order */
} bf_queue;

/* Closes the visits that have nothing left to ask for, and schedules their next reading. */
void bf_queue_close_finished(bf_queue *, bf_reach *);
/* Whether there is room for another group, and one to open. */
bool bf_queue_can_open(const bf_queue *);
BF_MUST_CHECK bool bf_queue_open_group(bf_queue *, bf_error *);

/* These return NULL if there is none to send. */
bf_job *bf_queue_next_job(const bf_queue *);
/* The job that says most about whether the whole source is down, given the pass's successes so far. */
bf_job *bf_queue_next_probe(const bf_queue *, int64_t successes);

/* ---- rare.c ---- */

/* Tasks that are read once, and then at most weekly. */

bool bf_rare_is_due(const bf_schedule *, const char *task, bf_time now);
/* The schedule's new text is in the arena. */
void bf_rare_note_reading(bf_schedule *, bf_arena *, const char *task, bf_time now);

/* ---- requests.c ---- */

/* A pass's requests: sends a job within the budget, and hands its response to the ingest, tries it again, or
 * gives up on it. */

/* Set the first four, which are borrowed, and zero the rest. */
typedef struct {
  bf_ingest *ingest;
  bf_client *client;
  const bf_scope_state *source_wide;
  bf_period period;
  bf_breaker breaker;
  int out;
  bool budget_turned_down;
} bf_requests;

/* Has the job of a pinned task hold its reply, if the reply cache or the kept replies have it. */
BF_MUST_CHECK bool bf_requests_hold_if_known(bf_requests *, bf_job *, bf_error *);
/* False if the budget does not allow it; the job is then done. */
bool bf_requests_send(bf_requests *, bf_job *, bf_duration delay);
/* Deals with a response and releases it. Its job is then done, held or sent again, and the receipt has
 * `mapped` if a reply was taken. False if the pass must end. */
BF_MUST_CHECK bool bf_requests_receive(bf_requests *, bf_response *, bool older_pages_work, bf_receipt *,
                                       bf_error *);
/* The same for the response that a job holds. */
BF_MUST_CHECK bool bf_requests_take_held(bf_requests *, bf_job *, bool older_pages_work, bf_receipt *,
                                         bf_error *);

/* ---- sweep.c ---- */

/* A daemon's sweep, and what its budget pays for. No I/O. */

/* Hands the sweep's share to the scopes that have waited longest, drops what the budget cannot pay for, and
 * moves the state's `swept_until`. `since_last_tick` is zero if unknown. */
bf_pace bf_sweep_plan(bf_plan *, bf_source_state *, bf_duration since_last_tick);
