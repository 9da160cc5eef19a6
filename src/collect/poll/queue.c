/* Works through the plan's order. A scope is opened by loading its state, its tasks are started stage by
 * stage, and it is closed by saving when it is due next. Only a few dozen are open, which bounds memory. */
#include "private.h"

/* Opening several at once saves round trips to the database. */
enum { SCOPES_OPENED_AT_ONCE = 32 };
enum { SCOPES_WORTH_FINISHING = 20 };

/* ---- Opening ---- */

/* Late scopes wait until all others are closed. */
static bool may_open_next(const bf_plan *plan) {
  if (plan->opened == plan->order.count)
    return false;
  return !plan->order.items[plan->opened]->info.late || !plan->open.count || plan->open.items[0]->info.late;
}

/* A reply that still has to be confirmed is not cached, and must not be left out of the next reading. */
static bool is_settled(const bf_planned_scope *scope) {
  BF_EACH (each, scope->tasks) {
    const bf_task *task = &(*each)->info;
    if (!task->optional && !task->rare && !bf_map_get(&scope->state.cached_replies, task->key))
      return false;
  }
  return !scope->schedule.failures;
}

static bool open_scopes(bf_pass *pass, bf_error *error) {
  bf_plan *plan = &pass->plan;
  bf_arena scratch = {0};
  bf_map states = {0};
  size_t first = plan->open.count;
  while (may_open_next(plan) && states.count < SCOPES_OPENED_AT_ONCE) {
    bf_planned_scope *scope = plan->order.items[plan->opened++];
    scope->state.scope = scope->info.key;
    scope->reading.in_flight = BF_NONE;
    scope->older_below = BF_NEVER;
    BF_PUSH(&plan->arena, plan->open, scope);
    bf_map_put(&states, &scratch, scope->info.key, &scope->state);
  }
  bool loaded = bf_ingest_load_scopes(&pass->ingest, &states, BF_NEVER, error);
  bf_arena_free(&scratch);

  for (size_t i = first; pass->poller && i < plan->open.count; i++) {
    bf_planned_scope *scope = plan->open.items[i];
    if (scope->refetches.count || scope->only_definition)
      continue;
    bool may_have_no_news =
        scope->due == BF_DUE_AGAIN || scope->reading.moved_together || scope->reading.is_one_of_many;
    scope->watched_only = may_have_no_news && bf_scope_has_watched_task(scope) && is_settled(scope);
    scope->all_at_once = scope->schedule.hung;
  }
  return loaded;
}

/* ---- Closing ---- */

static void save_schedule(bf_pass *pass, const bf_planned_scope *scope) {
  bf_scope_reading reading = scope->reading;
  reading.scope = &scope->info;
  reading.interval = pass->ingest.source->settings->interval;
  reading.failed |= scope->hung;
  reading.first_pass = !pass->ingest.state.first_pass_done;
  reading.was_partial = scope->watched_only || scope->due == BF_DUE_LIVE;
  reading.was_sample = scope->sample_of != NULL;
  reading.lags &= scope->due == BF_DUE_LIVE;
  if (scope->hung)
    reading.hung_for = bf_source_now(pass->ingest.source) - reading.at;
  bf_committer_set_schedule(pass->ingest.committer, scope->info.key,
                            bf_schedule_after(scope->schedule, &reading));
  if (!reading.failed && !reading.was_partial && bf_scope_has_versions(scope))
    bf_committer_finish_scope(pass->ingest.committer, scope->info.key);
}

static void close_scope(bf_pass *pass, bf_planned_scope *scope) {
  scope->done = true;
  pass->plan.finished++;
  if (scope == &pass->plan.root)
    return;
  if (!scope->refetches.count && !scope->only_definition) {
    bf_older_rows_report_missing(pass, scope);
    /* A reading that left rows out by their time has not dealt with the hint. */
    if (scope->reading.requests && bf_period_is_all(pass->plan.filter->period))
      save_schedule(pass, scope);
    bf_recheck_follow_news(&pass->plan, scope);
  }
  bf_scope_state_clear(&scope->state);
}

static void close_finished_scopes(bf_pass *pass) {
  bf_planned_scopes *open = &pass->plan.open;
  size_t kept = 0;
  BF_EACH (scope, *open) {
    if (bf_scope_stage(*scope) != BF_NO_STAGE || bf_older_rows_ask(pass, *scope))
      open->items[kept++] = *scope;
    else
      close_scope(pass, *scope);
  }
  open->count = kept;
}

/* ---- The next task; these return NULL if there is none ---- */

static bf_planned_task *next_task_of(const bf_planned_scope *scope) {
  int stage = bf_scope_stage(scope);
  BF_EACH (each, scope->tasks) {
    bf_planned_task *task = *each;
    if (!bf_task_is_left(task) || task->state == BF_TASK_SENT)
      continue;
    bool may_go_early = scope->all_at_once && task->state == BF_TASK_WAITING && !task->info.pinned;
    if (task->info.stage == stage || may_go_early)
      return task;
  }
  return NULL;
}

static bf_planned_task *next_task(const bf_plan *plan) {
  bf_planned_task *task = NULL;
  for (size_t i = 0; !task && i < plan->open.count; i++)
    task = next_task_of(plan->open.items[i]);
  return task;
}

/* Giving up would save little near the end of a pass that has worked beyond its root, or when only the few
 * scopes that failed last time are left, and it would starve the late scopes behind them. */
static bool is_worth_finishing(const bf_pass *pass, const bf_planned_scope *scope) {
  size_t left = pass->plan.order.count - pass->plan.finished;
  if (pass->breaker.successes > 1 && left <= SCOPES_WORTH_FINISHING)
    return true;
  return scope->schedule.failures && left <= pass->plan.scopes.count / 3;
}

/* Broken scopes tend to be neighbours, so the farthest untouched one says most about the whole source. */
static bf_planned_task *next_probe(const bf_pass *pass) {
  if (!pass->breaker.probe_is_next)
    return NULL;
  for (size_t i = pass->plan.open.count; i-- > 0;) {
    const bf_planned_scope *scope = pass->plan.open.items[i];
    if (!scope->reading.requests && !is_worth_finishing(pass, scope))
      return next_task_of(scope);
  }
  return NULL;
}

static int most_requests(const bf_pass *pass) {
  const bf_polling *polling = pass->ingest.source->adapter->polling;
  if (polling && polling->most_requests)
    return BF_MIN(bf_breaker_slots(&pass->breaker), polling->most_requests);
  return bf_breaker_slots(&pass->breaker);
}

bool bf_queue_advance(bf_pass *pass, bf_error *error) {
  for (bool again = true; again;) {
    close_finished_scopes(pass);
    again = pass->plan.open.count <= SCOPES_OPENED_AT_ONCE && may_open_next(&pass->plan);
    if (again && !open_scopes(pass, error))
      return false;
    while (pass->requests_out < most_requests(pass)) {
      bf_planned_task *task = next_probe(pass);
      bool is_probe = task != NULL, sent;
      if (!task)
        task = next_task(&pass->plan);
      if (!task)
        break;
      if (!bf_requests_start(pass, task, is_probe, &sent, error))
        return false;
      /* A task that ended without a request may have finished its scope. */
      again |= !sent;
    }
  }
  return true;
}
