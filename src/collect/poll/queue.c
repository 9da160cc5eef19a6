#include "private.h"

/* State is held per open scope. Opening several at once saves round trips to the database. */
enum { SCOPES_PER_GROUP = 32 };
enum { SCOPES_WORTH_FINISHING = 20 };

static void close_visit(bf_queue *queue, bf_visit *visit) {
  const bf_plan *plan = queue->plan;
  visit->done = true;
  queue->finished++;
  if (visit == &plan->root)
    return;
  if (visit->wants.count) {
    bf_scope_state_clear(&visit->state);
    return;
  }
  bf_older_pages_report_missing(plan, visit, queue->ingest->report);
  /* A reading that left rows out by their time has not dealt with the hint. */
  if (visit->tasks_sent && bf_period_is_all(plan->filter->period)) {
    bf_scope_reading reading = {.scope = &visit->scope,
                                .at = visit->started_at,
                                .interval = plan->source->settings->interval,
                                .requests = visit->tasks_sent,
                                .in_flight = visit->in_flight_row,
                                .failed = visit->failed || visit->hung,
                                .first_pass = !queue->ingest->state.first_pass_done,
                                .was_glance = visit->is_glance || visit->due == BF_DUE_LIVE,
                                .age = visit->age,
                                .lags = visit->lags && visit->due == BF_DUE_LIVE,
                                .has_news = visit->has_news,
                                .joined_group = visit->joins_group,
                                .is_one_of_many = visit->is_one_of_many,
                                .scouted = visit->scouts_for != NULL,
                                .hung_for =
                                    visit->hung ? bf_source_now(plan->source) - visit->started_at : 0};
    bf_committer_set_schedule(queue->ingest->committer, visit->scope.key,
                              bf_schedule_after(visit->schedule, &reading));
    if (!reading.failed && !reading.was_glance && bf_visit_has_versions(visit))
      bf_committer_finish_scope(queue->ingest->committer, visit->scope.key);
  }
  bf_groups_follow_news(queue->plan, visit, queue->opened);
  bf_scope_state_clear(&visit->state);
}

void bf_queue_close_finished(bf_queue *queue, bf_reach *reach) {
  size_t kept = 0;
  BF_EACH (visit, queue->open) {
    if (bf_visit_has_jobs_left(*visit) || bf_reach_ask(reach, queue->plan, *visit, queue->ingest->report))
      queue->open.items[kept++] = *visit;
    else
      close_visit(queue, *visit);
  }
  queue->open.count = kept;
}

static bool may_open_next(const bf_queue *queue) {
  if (queue->opened == queue->plan->order.count)
    return false;
  return !queue->plan->order.items[queue->opened]->scope.late || !queue->open.count ||
         queue->open.items[0]->scope.late;
}

bool bf_queue_can_open(const bf_queue *queue) {
  return queue->open.count <= SCOPES_PER_GROUP && may_open_next(queue);
}

bool bf_queue_open_group(bf_queue *queue, bf_error *error) {
  bf_arena scratch = {0};
  bf_map states = {0};
  while (may_open_next(queue) && states.count < SCOPES_PER_GROUP) {
    bf_visit *visit = queue->plan->order.items[queue->opened++];
    visit->state.scope = visit->scope.key;
    visit->in_flight_row = BF_NONE;
    visit->older_below = BF_NEVER;
    BF_PUSH(&queue->plan->arena, queue->open, visit);
    bf_map_put(&states, &scratch, visit->scope.key, &visit->state);
  }
  bool loaded = bf_ingest_load_scopes(queue->ingest, &states, BF_NEVER, error);
  if (queue->plan->source->mode == BF_MODE_DAEMON)
    BF_EACH (entry, states)
      bf_visit_choose_manner(*entry->key ? bf_map_get(&queue->plan->visits, entry->key) : &queue->plan->root);
  bf_arena_free(&scratch);
  return loaded;
}

bf_job *bf_queue_next_job(const bf_queue *queue) {
  bf_job *job = NULL;
  for (size_t i = 0; !job && i < queue->open.count; i++)
    job = bf_visit_next_job(queue->open.items[i]);
  return job;
}

/* Giving up would save little near the end of a pass that has worked beyond its root, or when only the few
 * scopes that failed last time are left, and it would starve the late scopes behind them. */
static bool is_worth_finishing(const bf_queue *queue, const bf_visit *visit, int64_t successes) {
  size_t left = queue->plan->order.count - queue->finished;
  return (successes > 1 && left <= SCOPES_WORTH_FINISHING) ||
         (visit->schedule.failures && left <= queue->plan->visits.count / 3);
}

/* Broken scopes tend to be neighbours, so it is the first job of the farthest untouched one. */
bf_job *bf_queue_next_probe(const bf_queue *queue, int64_t successes) {
  for (size_t i = queue->open.count; i-- > 0;) {
    const bf_visit *visit = queue->open.items[i];
    if (!visit->tasks_sent && !is_worth_finishing(queue, visit, successes))
      return bf_visit_next_job(visit);
  }
  return NULL;
}
