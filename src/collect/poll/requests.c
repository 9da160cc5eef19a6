/* One task, from its request to its follow-ups. The request is sent within the budget. Its response is then
 * handed to the ingest, held until the scope's earlier stages are done, tried again, or given up on. */
#include "private.h"

#include <string.h>

#define FIRST_RETRY_DELAY (250 * BF_MILLISECOND)
#define LONGEST_RETRY_DELAY (30 * BF_SECOND)
#define LONGEST_PAUSE_IN_A_PASS (5 * BF_MINUTE)

/* One step in a task's life, such as sending it or taking its response. Free its arena afterwards. */
typedef struct {
  bf_pass *pass;
  const bf_settings *settings;
  bf_planned_task *task;
  bf_planned_scope *scope;
  bf_response *response;
  bf_arena arena;
  const char *url;
  bf_reply_name name;
  bf_notes notes;
  const bf_cached_reply *cached;
  bf_receipt status;
  int64_t failed_before; /* the report's count when the step began */
} step;

static step begin_step(bf_pass *pass, bf_planned_task *task, bf_response *response) {
  bf_planned_scope *scope = task->scope;
  step self = {pass, pass->ingest.source->settings, task, scope, response};
  self.url = bf_arena_format(&self.arena, "%s%s", self.settings->base_url, task->info.path);
  const char *shown = bf_url_for_display(&self.arena, self.settings->base_url);
  self.name = (bf_reply_name){task->info.key, scope->info.name,
                              bf_arena_format(&self.arena, "%s%s", shown, task->info.path), task->info.scope};
  self.notes =
      (bf_notes){{[BF_THIS_SCOPE] = scope->state.notes, [BF_WHOLE_SOURCE] = pass->plan.root.state.notes}};
  /* A cached reply stands for all of its rows, which a pass over a period does not want. */
  if (bf_period_is_all(pass->plan.filter->period))
    self.cached = bf_map_get(&scope->state.cached_replies, task->info.key);
  self.failed_before = pass->ingest.report->failed;
  return self;
}

static json_t *open_cached_reply(const step *self) {
  bf_mapping_inputs inputs = {self->pass->ingest.source->adapter, &self->task->info, self->name.url,
                              self->notes};
  return bf_reply_cache_open(&inputs, self->cached);
}

/* ---- Sending ---- */

static void count_attempt(const step *self) {
  if (!self->scope->reading.requests)
    self->scope->reading.at = bf_source_now(self->pass->ingest.source);
  if (self->task->attempts++ == 0)
    self->scope->reading.requests++;
}

/* Only second readings that have found nothing yet, and the sweep, are paid from the budget. */
static bool spend_budget(const step *self) {
  bf_ingest *ingest = &self->pass->ingest;
  if ((self->scope->due != BF_DUE_AGAIN && self->scope->due != BF_DUE_SWEEP) || self->scope->reading.has_news)
    return true;
  if (ingest->report->budget_used >= self->settings->budget)
    return false;
  ingest->report->budget_used++;
  bf_committer_spend_budget(ingest->committer);
  return true;
}

/* False if the budget does not allow it. The task is then done. */
static bool send_request(const step *self, bf_duration delay) {
  bf_planned_task *task = self->task;
  task->was_kept = false;
  if (!spend_budget(self)) {
    task->state = BF_TASK_DONE;
    self->pass->budget_turned_down = self->scope->held_is_stale = true;
    return false;
  }
  json_t *cached = open_cached_reply(self);
  bf_validators validators = bf_reply_cache_validators(cached);
  count_attempt(self);
  bf_client_submit(self->pass->client,
                   &(bf_request){self->url, validators.etag, validators.last_modified, delay, task,
                                 .streamed = task->info.lines, .version = task->info.version});
  json_decref(cached);
  task->state = BF_TASK_SENT;
  self->pass->requests_out++;
  return true;
}

/* ---- Failures ---- */

/* Where retries have just been of no use, a task gets only one. */
static bool has_retry_left(const step *self) {
  int64_t retries = self->settings->retries;
  bool failed_last_pass = self->pass->poller && self->scope->schedule.failures;
  if (self->scope->reading.failed || failed_last_pass ||
      bf_breaker_distrusts(&self->pass->breaker, self->task->info.stage))
    retries = BF_MIN(retries, 1);
  return self->task->attempts <= retries;
}

static bool retry(const step *self) {
  if (self->response->outcome != BF_FETCH_TRANSIENT || self->scope->hung || !has_retry_left(self))
    return false;
  int attempt = self->task->attempts;
  bf_duration usual = bf_backoff(FIRST_RETRY_DELAY, attempt, LONGEST_RETRY_DELAY);
  bf_duration delay = usual / 2 + bf_jitter(usual);
  if (!send_request(self, delay))
    return false;
  BF_LOG(bf_source_failures_of(self->pass->ingest.source, self->name.task) ? BF_DEBUG : BF_WARN,
         "fetch.retry", BF_TEXT("benchmark", self->name.benchmark), BF_TEXT("url", self->name.url),
         BF_TEXT("error", self->response->error.message), BF_NUMBER("attempt", attempt),
         BF_NUMBER("wait_ms", BF_MAX(delay, self->response->retry_after) / BF_MILLISECOND));
  bf_breaker_retried(&self->pass->breaker);
  return true;
}

static bool is_harmless_refusal(const bf_planned_task *task, const bf_response *response) {
  if (task->is_filtered)
    return task->tests_filter || task->filter_ignored;
  return task->info.optional && bf_response_is_refusal(response, task->info.pinned);
}

static void give_up(const step *self, const char *event) {
  const bf_task *task = &self->task->info;
  const char *cause = self->response->error.message;
  if (is_harmless_refusal(self->task, self->response)) {
    BF_LOG(BF_DEBUG, "fetch.declined", BF_TEXT("url", self->name.url), BF_TEXT("error", cause));
    return;
  }
  /* The index is whole even if a listed file that the root reads has failed. The next pass asks again. */
  if (*task->scope || !task->version)
    self->scope->reading.failed = true;
  bf_breaker_gave_up(&self->pass->breaker, task->stage, self->response->outcome);
  bf_ingest_fail(&self->pass->ingest, event, self->name, cause);
}

/* A reply that is too large is no failure if the adapter can ask for it in parts. */
static bool split_or_give_up(const step *self, bf_error *error) {
  const bf_adapter *adapter = self->pass->ingest.source->adapter;
  bf_mapped_reply parts = {.adapter = adapter};
  if (adapter->polling && adapter->polling->split)
    adapter->polling->split(&self->task->info, &parts);
  if (!parts.tasks.count)
    give_up(self, "fetch.failed");
  bool going_on = bf_plan_add_follow_ups(&self->pass->plan, self->task, &parts, error);
  bf_mapped_reply_free(&parts);
  return going_on;
}

static bool handle_failure(const step *self, bf_error *error) {
  bf_response *response = self->response;
  if (response->error.kind == BF_ERROR_LIMIT && response->outcome == BF_FETCH_FAILED)
    return split_or_give_up(self, error);
  /* A daemon's next pass waits for this one, so a scope that is slow to fail gets no more of its time. */
  if (response->outcome == BF_FETCH_TRANSIENT && self->pass->poller && *self->scope->info.key) {
    self->scope->time_lost += bf_time_monotonic() - response->started_at;
    self->scope->hung = self->scope->time_lost >= self->settings->timeout / 2;
  }
  bf_duration pause = response->retry_after;
  if (pause > LONGEST_PAUSE_IN_A_PASS) {
    self->pass->ingest.report->retry_after = pause;
    bf_error_wrap(&response->error, "the source asks for a pause of %s, until %s",
                  bf_duration_format(pause).text, bf_time_format(bf_time_now() + pause, 0).text);
    bf_ingest_fail(&self->pass->ingest, "fetch.failed", self->name, response->error.message);
    return BF_FAIL(error, BF_ERROR_SYSTEM, "%s; try again then", response->error.message);
  }
  if (!retry(self))
    give_up(self, "fetch.failed");
  return true;
}

/* A body that the adapter could not map. */
static bool handle_refused_reply(const step *self, bf_error *error) {
  bf_response *response = self->response;
  response->error = self->status.cause;
  if (response->error.kind == BF_ERROR_INVALID) {
    self->task->filter_ignored = self->task->is_filtered;
    give_up(self, "schema.drift");
    return true;
  }
  response->outcome = BF_FETCH_FAILED;
  /* A body that does not parse may have been cut short on its way. */
  if (response->error.kind == BF_ERROR_MALFORMED) {
    bf_response_describe(response, &response->error);
    response->outcome = BF_FETCH_TRANSIENT;
  }
  return handle_failure(self, error);
}

/* ---- Replies ---- */

static bf_incoming_reply incoming_of(const step *self) {
  const bf_planned_task *task = self->task;
  const bf_response *response = self->response;
  bf_time seen_at = bf_store_time(&self->pass->ingest.source->store, response->started_at) - response->age;
  return (bf_incoming_reply){
      .reply = {.task = &task->info,
                .body = bf_buffer_bytes(&response->body),
                .older_pages_work = self->pass->filters[BF_BY_DATE].state == BF_FILTER_WORKS},
      .benchmark = self->name.benchmark,
      .url = self->name.url,
      .reading = {.seen_at = seen_at,
                  .effective_at = seen_at,
                  .period = self->pass->plan.filter->period,
                  .visited_at = self->scope->reading.at,
                  .source_behind = self->pass->clock.offset},
      .notes = self->notes,
      .age = response->age,
      .not_modified = response->outcome == BF_FETCH_NOT_MODIFIED,
      .validators = {response->etag, response->last_modified},
      .may_be_ignored = task->is_filtered,
      .is_cacheable = !task->is_filtered,
      .cached = self->cached,
      .was_kept = task->was_kept,
  };
}

/* A mirror may pass on its original's links. Their query is then asked of the base URL, and no other host. */
static const char *next_page_of(step *self) {
  const char *link = self->response->next_link, *path = self->task->info.path;
  if (!link)
    return NULL;
  const char *base = bf_arena_format(&self->arena, "%s/", self->settings->base_url);
  if (bf_text_starts_with(link, base))
    return link + strlen(base) - 1;
  return bf_arena_format(&self->arena, "%.*s%s", (int)strcspn(path, "?"), path, link + strcspn(link, "?"));
}

static bool hand_in(step *self, bf_error *error) {
  bf_incoming_reply incoming = incoming_of(self);
  incoming.reply.next_page = next_page_of(self);
  if (!self->task->info.lines || incoming.not_modified)
    return bf_ingest_reply(&self->pass->ingest, &incoming, &self->status, error);
  if (bf_is_table(self->pass->ingest.source->adapter, &self->task->info)) {
    bf_stream *table = bf_spool_read(&self->response->spool, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE);
    return bf_ingest_table(&self->pass->ingest, &incoming, table, &self->status, error);
  }
  bf_stream *lines = bf_spool_read(&self->response->spool, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE);
  return bf_ingest_lines(&self->pass->ingest, &incoming, lines, &self->status, error);
}

static bool handle_reply(step *self, bf_error *error) {
  bf_planned_task *task = self->task;
  if (!hand_in(self, error))
    return false;
  if (self->status.verdict == BF_NOT_TAKEN)
    return handle_refused_reply(self, error);
  if (self->status.verdict == BF_NEEDS_BODY) {
    send_request(self, 0);
    return true;
  }
  if (!task->was_kept)
    bf_breaker_succeeded(&self->pass->breaker, task->info.stage);
  /* A follow-up that maps the same reply again takes it from this task. */
  BF_EACH (next, self->status.mapped->tasks) {
    if (next->same_reply && self->response->outcome == BF_FETCH_OK) {
      bf_task_hold(task, self->response);
      task->state = BF_TASK_DONE;
      break;
    }
  }
  return true;
}

/* A watched task with news has its whole scope read. Its reply then waits for the earlier stages, since it
 * must be mapped with what they say today. */
static bool hold_or_handle_reply(step *self, bf_error *error) {
  bf_planned_scope *scope = self->scope;
  if (scope->watched_only) {
    bf_incoming_reply incoming = incoming_of(self);
    bf_news news = bf_ingest_peek(&self->pass->ingest, &incoming);
    scope->watched_only = news == BF_NO_NEWS;
    scope->reading.has_news = news == BF_NEWS;
  }
  if (bf_scope_stage(scope) >= self->task->info.stage)
    return handle_reply(self, error);
  bf_task_hold(self->task, self->response);
  return true;
}

/* Puts what came of the response into the plan. */
static bool update_plan(const step *self, bf_error *error) {
  bf_pass *pass = self->pass;
  bf_planned_task *task = self->task;
  bf_planned_scope *scope = self->scope;
  const bf_mapped_reply *mapped = self->status.mapped;
  if (task->state == BF_TASK_DONE && task->info.rare && pass->ingest.report->failed == self->failed_before)
    bf_rare_note_reading(&scope->schedule, &pass->plan.arena, task->info.key, scope->reading.at);
  if (task->state == BF_TASK_DONE && task->is_filtered)
    bf_older_rows_done(pass, task, mapped, self->status.seen_at);
  if (!mapped)
    return true;
  if (mapped->indexed_path) {
    pass->indexed_prefix = bf_arena_text(&pass->plan.arena, mapped->indexed_prefix);
    pass->indexed_path = bf_arena_text(&pass->plan.arena, mapped->indexed_path);
  }
  scope->reading.in_flight = BF_MAX(scope->reading.in_flight, self->status.in_flight);
  scope->reading.failed |= mapped->drift != NULL;
  BF_EACH (note, mapped->notes)
    scope->held_is_stale |= note->value != NULL;
  bf_older_rows_note_page(scope, mapped);
  return bf_plan_add_follow_ups(&pass->plan, task, mapped, error);
}

static bool ask_the_time_again(const step *self) {
  return send_request(self, BF_CLOCK_WATCH + BF_SECOND / 4);
}

/* A reply that brings nothing new may be dated back unchecked, unless rows wait for it. */
static bool needs_exact_date(const step *self) {
  const bf_response *response = self->response;
  if (self->scope->only_definition || !self->cached)
    return true;
  bf_reply reply = {&self->task->info, bf_buffer_bytes(&response->body)};
  return response->outcome == BF_FETCH_OK &&
         !bf_digest_equal(self->cached->body_hash,
                          bf_reply_digest(self->pass->ingest.source->adapter, &reply));
}

static bool handle_dated_response(step *self, bf_duration age, bf_error *error) {
  bf_response *response = self->response;
  bf_scope_reading *reading = &self->scope->reading;
  response->age = age;
  reading->lags |= reading->requests > 1 && age > reading->age;
  reading->age = BF_MAX(reading->age, age);
  if (response->outcome == BF_FETCH_OK || response->outcome == BF_FETCH_NOT_MODIFIED)
    return hold_or_handle_reply(self, error);
  return handle_failure(self, error);
}

/* The second answer only dates the first. */
static bool handle_lagging_response(step *self, bf_error *error) {
  bf_response *first = self->task->lagging;
  bool was_current = bf_clock_was_current(self->pass, first, self->response);
  self->task->lagging = NULL;
  self->response = first;
  bool going_on = handle_dated_response(self, was_current ? 0 : bf_clock_age_of(self->pass, first), error);
  self->response = NULL;
  bf_held_response_free(first);
  return going_on;
}

static bool handle_index(step *self, bf_error *error) {
  bool ask_again;
  if (!bf_clock_check_index(self->pass, self->response, &ask_again, error))
    return false;
  if (ask_again)
    return ask_the_time_again(self);
  return handle_dated_response(self, bf_clock_age_of(self->pass, self->response), error);
}

static bool handle_response(step *self, bf_error *error) {
  bf_planned_task *task = self->task;
  if (task == self->pass->plan.root.tasks.items[0])
    return handle_index(self, error);
  /* A pinned reply never changes, so it is current however long a cache held it. */
  if (task->info.pinned)
    return handle_dated_response(self, 0, error);
  if (task->lagging)
    return handle_lagging_response(self, error);
  if (!bf_clock_may_be_slow(self->pass, self->response) || !needs_exact_date(self) ||
      !ask_the_time_again(self))
    return handle_dated_response(self, bf_clock_age_of(self->pass, self->response), error);
  task->lagging = bf_held_response_new(self->response);
  return true;
}

bool bf_requests_receive(bf_pass *pass, bf_response *response, bf_error *error) {
  step self = begin_step(pass, response->owner, response);
  self.task->state = BF_TASK_DONE;
  pass->requests_out--;
  BF_LOG(BF_DEBUG, "fetch.done", BF_TEXT("url", self.name.url), BF_NUMBER("status", response->status),
         BF_NUMBER("bytes", response->body.size + response->spool.size));
  bool going_on = handle_response(&self, error);
  pass->ingest.report->requests++;
  pass->ingest.report->outcomes[response->outcome]++;
  bf_client_release(pass->client, response);
  going_on = going_on && update_plan(&self, error);
  bf_arena_free(&self.arena);
  return going_on;
}

/* ---- Starting a task, whose reply may be at hand ---- */

static bool load_version(bf_store *store, void *context, bf_error *error) {
  const step *self = context;
  return bf_store_load_version(store, self->task->info.version, &self->response->spool, error);
}

/* Has a pinned task hold its reply, if the reply cache or the kept replies have it. */
static bool hold_if_known(step *self, bf_error *error) {
  bf_planned_task *task = self->task;
  bf_response known = {task, BF_FETCH_NOT_MODIFIED, .started_at = bf_time_monotonic()};
  json_t *cached = open_cached_reply(self);
  bool is_known = cached != NULL, going_on = true;
  json_decref(cached);
  if (!is_known && task->info.version) {
    size_t limit = (size_t)self->settings->max_reply_size;
    known.outcome = BF_FETCH_OK;
    self->response = &known;
    going_on = bf_ingest_use_store(&self->pass->ingest, load_version, self, error);
    self->response = NULL;
    is_known = going_on && known.spool.size;
    if (is_known && !task->info.lines)
      is_known = bf_read_whole(bf_spool_read(&known.spool, BF_STREAM_BYTES, limit), limit, &known.body,
                               &known.error);
  }
  if (is_known) {
    count_attempt(self);
    bf_task_hold(task, &known);
    task->was_kept = true;
  }
  bf_response_clear(&known);
  return going_on;
}

static bool take_held(step *self, bf_error *error) {
  bf_planned_task *task = self->task;
  bool going_on = true;
  self->response = task->held;
  self->failed_before = self->pass->ingest.report->failed;
  task->held = NULL;
  if (self->scope->held_is_stale && !task->info.same_reply && !task->info.pinned) {
    task->state = BF_TASK_WAITING;
  } else {
    task->state = BF_TASK_DONE;
    going_on = handle_reply(self, error) && update_plan(self, error);
  }
  bf_held_response_free(self->response);
  return going_on;
}

bool bf_requests_start(bf_pass *pass, bf_planned_task *task, bool is_probe, bool *sent, bf_error *error) {
  step self = begin_step(pass, task, NULL);
  bool going_on = true;
  *sent = false;
  if (task->info.pinned && task->state == BF_TASK_WAITING)
    going_on = hold_if_known(&self, error);
  if (task->state == BF_TASK_HELD) {
    going_on = take_held(&self, error);
  } else if (going_on && send_request(&self, 0)) {
    *sent = true;
    bf_breaker_sent(&pass->breaker, is_probe);
  } else if (task->is_filtered) {
    /* The budget is spent, so no scope may go on waiting for a filter's test. */
    for (size_t i = 0; i < BF_COUNT(pass->filters); i++)
      pass->filters[i].state = BF_FILTER_REFUSED;
  }
  bf_arena_free(&self.arena);
  return going_on;
}
