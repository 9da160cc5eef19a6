/* Opens scopes a group at a time, and sends their tasks stage by stage. */
#include "config/address.h"
#include "engine/pass.h"

/* Memory is held per open scope. Opening several at once saves round trips to the database. */
enum { SCOPES_PER_GROUP = 32 };
enum { SCOPES_WORTH_FINISHING = 20 };

bf_memo_inputs bf_job_inputs(const bf_pass *pass, const bf_job *job, bf_arena *arena) {
  const char *url = bf_arena_format(arena, "%s%s", pass->worker->settings->base_url, job->task.path);
  return (bf_memo_inputs){
      pass->worker->adapter,
      &job->task,
      bf_url_for_display(arena, url),
      {{[BF_THIS_SCOPE] = job->visit->memory.notes, [BF_WHOLE_SOURCE] = pass->root.memory.notes}}};
}

json_t *bf_job_open_memo(const bf_pass *pass, const bf_job *job, const bf_memo_inputs *inputs) {
  if (!bf_period_is_all(pass->filter->period))
    return NULL;
  return bf_memo_open(inputs, bf_map_get(&job->visit->memory.memos, job->task.key));
}

static bool spend_budget(bf_pass *pass, const bf_visit *visit) {
  bf_report *report = &pass->worker->report;
  if (visit->due != BF_DUE_AGAIN && visit->due != BF_DUE_SWEEP)
    return true;
  if (report->budget_used >= pass->worker->settings->budget)
    return false;
  report->budget_used++;
  pass->intake.batch.budget_spent++;
  return true;
}

bool bf_pass_send(bf_pass *pass, bf_job *job, bf_duration delay) {
  job->state = BF_JOB_DONE;
  if (!spend_budget(pass, job->visit))
    return false;
  bf_arena scratch = {0};
  bf_memo_inputs inputs = bf_job_inputs(pass, job, &scratch);
  json_t *memo = bf_job_open_memo(pass, job, &inputs);
  bf_validators validators = bf_memo_validators(memo);
  const char *url = bf_arena_format(&scratch, "%s%s", pass->worker->settings->base_url, job->task.path);
  bf_client_submit(pass->worker->client,
                   &(bf_request){url, validators.etag, validators.last_modified, delay, job});
  json_decref(memo);
  bf_arena_free(&scratch);

  if (!job->visit->tasks_sent)
    job->visit->started_at = bf_store_time(&pass->worker->store, bf_time_monotonic());
  job->visit->tasks_sent += job->attempts++ == 0;
  job->state = BF_JOB_SENT;
  pass->requests_out++;
  return true;
}

/* Sets `*finished` if the visit has no job left at all. */
static bf_job *next_job(const bf_visit *visit, bool *finished) {
  bf_job *next = NULL;
  int stage = INT32_MAX;
  BF_EACH (each, visit->jobs) {
    bf_job *job = *each;
    if (job->state == BF_JOB_DONE || job->task.stage > stage)
      continue;
    if (job->task.stage < stage || !next)
      next = job->state == BF_JOB_WAITING ? job : NULL;
    stage = job->task.stage;
  }
  *finished = stage == INT32_MAX;
  return next;
}

static void close_visit(bf_pass *pass, bf_visit *visit) {
  visit->done = true;
  pass->finished++;
  if (visit == &pass->root)
    return;
  bf_pass_note_missing_history(pass, visit);
  /* A reading that left rows out by their time has not dealt with the hint. */
  if (visit->tasks_sent && bf_period_is_all(pass->filter->period)) {
    bf_scope_reading reading = {
        &visit->scope,        visit->started_at, pass->worker->settings->interval, visit->tasks_sent,
        visit->in_flight_row, visit->failed,     !pass->source.first_pass_done};
    bf_intake_schedule(&pass->intake, visit->scope.key, bf_schedule_after(visit->schedule, &reading));
  }
  bf_memory_clear(&visit->memory);
}

static void close_finished_visits(bf_pass *pass) {
  size_t kept = 0;
  BF_EACH (each, pass->open) {
    bool finished;
    next_job(*each, &finished);
    if (finished && !bf_pass_reach_back(pass, *each))
      close_visit(pass, *each);
    else
      pass->open.items[kept++] = *each;
  }
  pass->open.count = kept;
}

static bool recall(bf_store *store, void *memories, bf_error *error) {
  return bf_store_recall(store, memories, BF_NEVER, error);
}

static bool may_open(const bf_pass *pass) {
  if (pass->opened == pass->queue.count)
    return false;
  return !pass->queue.items[pass->opened]->scope.late || !pass->open.count || pass->open.items[0]->scope.late;
}

static bool open_group(bf_pass *pass) {
  bf_arena scratch = {0};
  bf_map memories = {0};
  while (may_open(pass) && memories.count < SCOPES_PER_GROUP) {
    bf_visit *visit = pass->queue.items[pass->opened++];
    visit->memory.scope = visit->scope.key;
    visit->in_flight_row = BF_NONE;
    visit->older_below = BF_NEVER;
    BF_PUSH(&pass->arena, pass->open, visit);
    bf_map_put(&memories, &scratch, visit->scope.key, &visit->memory);
  }
  bool loaded = bf_worker_persist(pass->worker, recall, &memories);
  bf_arena_free(&scratch);
  return loaded;
}

static bf_job *pick_job(const bf_pass *pass) {
  bool finished;
  bf_job *job = NULL;
  for (size_t i = 0; !job && i < pass->open.count; i++)
    job = next_job(pass->open.items[i], &finished);
  return job;
}

/* Giving up would save little near the end of a pass that has worked beyond its root, or when only the few
 * scopes that failed last time are left, and it would starve the late scopes behind them. */
static bool is_worth_finishing(const bf_pass *pass, const bf_visit *visit) {
  size_t left = pass->queue.count - pass->finished;
  return (pass->breaker.successes > 1 && left <= SCOPES_WORTH_FINISHING) ||
         (visit->schedule.failures && left <= pass->visits.count / 3);
}

/* Broken scopes tend to be neighbours, so the farthest untouched one says most about the whole source. */
static bf_job *pick_probe(const bf_pass *pass) {
  bool finished;
  for (size_t i = pass->open.count; i-- > 0;) {
    const bf_visit *visit = pass->open.items[i];
    if (!visit->tasks_sent && !is_worth_finishing(pass, visit))
      return next_job(visit, &finished);
  }
  return NULL;
}

/* Returns whether the budget turned a job down, which may have finished its visit. */
static bool fill_slots(bf_pass *pass) {
  bool dropped = false;
  while (pass->requests_out < bf_breaker_slots(&pass->breaker)) {
    bf_job *probe = pass->breaker.probe_is_next ? pick_probe(pass) : NULL,
           *job = probe ? probe : pick_job(pass);
    if (!job)
      break;
    if (bf_pass_send(pass, job, 0)) {
      bf_breaker_sent(&pass->breaker, probe);
      continue;
    }
    dropped = true;
    if (job->is_older_page)
      pass->older = BF_OLDER_REFUSED;
  }
  return dropped;
}

bool bf_pass_dispatch(bf_pass *pass) {
  bf_report *report = &pass->worker->report;
  for (bool moved = true; moved;) {
    close_finished_visits(pass);
    moved = pass->open.count <= SCOPES_PER_GROUP && may_open(pass);
    if (moved && !open_group(pass))
      return false;
    moved |= fill_slots(pass);
  }
  return pass->requests_out || bf_breaker_slots(&pass->breaker) ||
         BF_FAIL(&report->error, BF_ERROR_SYSTEM, "gave up, since every request fails; the last: %s",
                 report->last_failure.message);
}
