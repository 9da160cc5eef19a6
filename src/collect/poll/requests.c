#include "base/stream.h"
#include "collect/ingest/ingest.h"
#include "config/config.h"
#include "db/store/store.h"
#include "private.h"

#include <string.h>
#include <sys/random.h>

#define FIRST_RETRY_DELAY (250 * BF_MILLISECOND)
#define LONGEST_RETRY_DELAY (30 * BF_SECOND)
#define LONGEST_PAUSE_IN_A_PASS (5 * BF_MINUTE)

static const char *url_of(const bf_requests *requests, const bf_job *job, bf_arena *arena) {
  return bf_arena_format(arena, "%s%s", requests->ingest->source->settings->base_url, job->task.path);
}

static bf_notes notes_of(const bf_requests *requests, const bf_job *job) {
  return (bf_notes){
      {[BF_THIS_SCOPE] = job->visit->state.notes, [BF_WHOLE_SOURCE] = requests->source_wide->notes}};
}

/* A cached reply stands for all of its rows, which a filtered pass does not want. */
static const bf_cached_reply *cached_reply_of(const bf_requests *requests, const bf_job *job) {
  return bf_period_is_all(requests->period) ? bf_map_get(&job->visit->state.cached_replies, job->task.key)
                                            : NULL;
}

static json_t *open_cached_reply(const bf_requests *requests, const bf_job *job) {
  bf_arena scratch = {0};
  bf_mapping_inputs inputs = {requests->ingest->source->adapter, &job->task,
                              bf_url_for_display(&scratch, url_of(requests, job, &scratch)),
                              notes_of(requests, job)};
  json_t *content = bf_reply_cache_open(&inputs, cached_reply_of(requests, job));
  bf_arena_free(&scratch);
  return content;
}

static void count_attempt(const bf_requests *requests, bf_job *job) {
  if (!job->visit->tasks_sent)
    job->visit->started_at = bf_source_now(requests->ingest->source);
  job->visit->tasks_sent += job->attempts++ == 0;
}

/* ---- Replies that need no request ---- */

typedef struct {
  const char *version;
  bf_spool *spool;
} wanted_version;

static bool load_version(bf_store *store, void *context, bf_error *error) {
  const wanted_version *wanted = context;
  return bf_store_load_version(store, wanted->version, wanted->spool, error);
}

static bool unpack(const bf_requests *requests, const bf_job *job, bf_response *kept) {
  size_t limit = (size_t)requests->ingest->source->settings->max_reply_size;
  return job->task.lines ||
         bf_read_whole(bf_spool_read(&kept->spool, BF_STREAM_BYTES, limit), limit, &kept->body, &kept->error);
}

bool bf_requests_hold_if_known(bf_requests *requests, bf_job *job, bf_error *error) {
  if (!job->task.pinned || job->state != BF_JOB_WAITING)
    return true;
  json_t *cached = open_cached_reply(requests, job);
  bf_response known = {job, cached ? BF_FETCH_NOT_MODIFIED : BF_FETCH_OK, .started_at = bf_time_monotonic()};
  bool going_on = cached || !job->task.version ||
                  bf_ingest_use_store(requests->ingest, load_version,
                                      &(wanted_version){job->task.version, &known.spool}, error);
  if (going_on && (cached || (known.spool.size && unpack(requests, job, &known)))) {
    count_attempt(requests, job);
    bf_job_hold(job, &known);
    job->held_was_kept = true;
  }
  json_decref(cached);
  bf_response_clear(&known);
  return going_on;
}

/* ---- Sending ---- */

static bool spend_budget(bf_ingest *ingest, const bf_visit *visit) {
  if ((visit->due != BF_DUE_AGAIN && visit->due != BF_DUE_SWEEP) || visit->has_news)
    return true;
  if (ingest->report->budget_used >= ingest->source->settings->budget)
    return false;
  ingest->report->budget_used++;
  bf_committer_spend_budget(ingest->committer);
  return true;
}

bool bf_requests_send(bf_requests *requests, bf_job *job, bf_duration delay) {
  job->state = BF_JOB_DONE;
  job->held_was_kept = false;
  if (!spend_budget(requests->ingest, job->visit)) {
    requests->budget_turned_down = job->visit->held_is_stale = true;
    return false;
  }
  bf_arena scratch = {0};
  const char *url = url_of(requests, job, &scratch);
  json_t *cached = open_cached_reply(requests, job);
  bf_validators validators = bf_reply_cache_validators(cached);
  bf_client_submit(requests->client, &(bf_request){url, validators.etag, validators.last_modified, delay, job,
                                                   .streamed = job->task.lines});
  json_decref(cached);
  bf_arena_free(&scratch);

  count_attempt(requests, job);
  job->state = BF_JOB_SENT;
  requests->out++;
  return true;
}

/* ---- Failures ---- */

typedef struct {
  bf_requests *requests;
  bf_job *job;
  bf_response *response;
  bf_reply_name name;
} arrival;

/* From half of the delay to one and a half, so that clients that failed together do not return together. */
static bf_duration jitter(bf_duration delay) {
  uint16_t random = UINT16_MAX / 2;
  (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
  return delay / 2 + delay * random / UINT16_MAX;
}

/* Where retries have just been of no use, one is left, for a fault that passes. */
static bool has_retry_left(const arrival *self) {
  const bf_source *source = self->requests->ingest->source;
  const bf_job *job = self->job;
  bool unpromising = job->visit->failed ||
                     (source->mode == BF_MODE_DAEMON && job->visit->schedule.failures) ||
                     bf_breaker_distrusts(&self->requests->breaker, job->task.stage);
  return job->attempts <= (unpromising ? BF_MIN(source->settings->retries, 1) : source->settings->retries);
}

static bool retry(const arrival *self) {
  if (self->response->outcome != BF_FETCH_TRANSIENT || self->job->visit->hung || !has_retry_left(self))
    return false;
  int attempt = self->job->attempts;
  bf_duration delay = jitter(bf_backoff(FIRST_RETRY_DELAY, attempt, LONGEST_RETRY_DELAY));
  if (!bf_requests_send(self->requests, self->job, delay))
    return false;
  BF_LOG(bf_faults_has(&self->requests->ingest->source->faults, self->name.task) ? BF_DEBUG : BF_WARN,
         "fetch.retry", BF_TEXT("benchmark", self->name.benchmark), BF_TEXT("url", self->name.url),
         BF_TEXT("error", self->response->error.message), BF_NUMBER("attempt", attempt),
         BF_NUMBER("wait_ms", BF_MAX(delay, self->response->retry_after) / BF_MILLISECOND));
  bf_breaker_retried(&self->requests->breaker);
  return true;
}

static void give_up(const arrival *self, const char *event) {
  const bf_job *job = self->job;
  bf_fetch_outcome outcome = self->response->outcome;
  bool refused = bf_response_is_refusal(self->response, job->task.pinned);
  if (job->is_filtered ? job->is_trial || job->was_ignored : job->task.optional && refused) {
    BF_LOG(BF_DEBUG, "fetch.declined", BF_TEXT("url", self->name.url),
           BF_TEXT("error", self->response->error.message));
    return;
  }
  /* The list of files is whole without one that the root reads, which the next pass asks for again. */
  job->visit->failed |= *job->task.scope || !job->task.version;
  bf_breaker_gave_up(&self->requests->breaker, job->task.stage, outcome);
  bf_ingest_fail(self->requests->ingest, event, self->name, self->response->error.message);
}

static bool stop_for_long_pause(const arrival *self, bf_error *error) {
  bf_ingest *ingest = self->requests->ingest;
  bf_duration pause = ingest->report->retry_after = self->response->retry_after;
  bf_error_wrap(&self->response->error, "the source asks for a pause of %s, until %s",
                bf_duration_format(pause).text, bf_time_format(bf_time_now() + pause, 0).text);
  bf_ingest_fail(ingest, "fetch.failed", self->name, self->response->error.message);
  return BF_FAIL(error, BF_ERROR_SYSTEM, "%s; try again then", self->response->error.message);
}

/* A daemon's next tick waits for this pass, so a scope that is slow to fail gets no more of its time. */
static void note_time_lost(const arrival *self) {
  const bf_source *source = self->requests->ingest->source;
  bf_visit *visit = self->job->visit;
  visit->time_lost += bf_time_monotonic() - self->response->started_at;
  visit->hung |= source->mode == BF_MODE_DAEMON && *visit->scope.key &&
                 visit->time_lost >= source->settings->timeout / 2;
}

static bool handle_failure(const arrival *self, bf_error *error) {
  if (self->response->outcome == BF_FETCH_TRANSIENT)
    note_time_lost(self);
  if (self->response->retry_after > LONGEST_PAUSE_IN_A_PASS)
    return stop_for_long_pause(self, error);
  if (!retry(self))
    give_up(self, "fetch.failed");
  return true;
}

/* ---- Replies ---- */

static bf_incoming_reply incoming_of(const arrival *self, bool older_pages_work) {
  const bf_job *job = self->job;
  const bf_response *response = self->response;
  bf_time seen_at =
      bf_store_time(&self->requests->ingest->source->store, response->started_at) - response->age;
  return (bf_incoming_reply){
      .reply = {&job->task, bf_buffer_bytes(&response->body), false, older_pages_work, has_retry_left(self)},
      .benchmark = self->name.benchmark,
      .url = self->name.url,
      .reading = {.seen_at = seen_at, .effective_at = seen_at, .period = self->requests->period},
      .notes = notes_of(self->requests, job),
      .age = response->age,
      .not_modified = response->outcome == BF_FETCH_NOT_MODIFIED,
      .validators = {response->etag, response->last_modified},
      .is_cacheable = !job->is_filtered,
      .cached = cached_reply_of(self->requests, job),
      .previous_body = job->previous_body,
      .may_be_ignored = job->is_filtered,
      .was_kept = job->held_was_kept,
  };
}

/* For a follow-up that wants the same reply, which takes it from the finished job. */
static void keep_if_wanted(const arrival *self, const bf_mapped_reply *mapped) {
  BF_EACH (task, mapped->tasks) {
    if (task->same_reply && self->response->outcome == BF_FETCH_OK) {
      bf_job_hold(self->job, self->response);
      self->job->state = BF_JOB_DONE;
      return;
    }
  }
}

/* A mirror may pass on its original's links. Their query is then asked of the base URL, and no other host. */
static const char *next_page_of(const arrival *self, bf_arena *arena) {
  const char *link = self->response->next_link, *path = self->job->task.path;
  if (!link)
    return NULL;
  const char *base = bf_arena_format(arena, "%s/", self->requests->ingest->source->settings->base_url);
  return bf_text_starts_with(link, base)
             ? link + strlen(base) - 1
             : bf_arena_format(arena, "%.*s%s", (int)strcspn(path, "?"), path, link + strcspn(link, "?"));
}

static bool hand_in(const arrival *self, bool older_pages_work, bf_receipt *receipt, bf_error *error) {
  bf_ingest *ingest = self->requests->ingest;
  bf_arena scratch = {0};
  bf_incoming_reply incoming = incoming_of(self, older_pages_work);
  incoming.reply.next_page = next_page_of(self, &scratch);
  bool going_on =
      self->job->task.lines && !incoming.not_modified
          ? bf_ingest_lines(ingest, &incoming,
                            bf_spool_read(&self->response->spool, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE),
                            receipt, error)
          : bf_ingest_reply(ingest, &incoming, receipt, error);
  bf_arena_free(&scratch);
  return going_on;
}

static bool handle_reply(const arrival *self, bool older_pages_work, bf_receipt *receipt, bf_error *error) {
  if (!hand_in(self, older_pages_work, receipt, error))
    return false;
  if (receipt->verdict == BF_TAKEN) {
    if (!self->job->held_was_kept)
      bf_breaker_succeeded(&self->requests->breaker, self->job->task.stage);
    keep_if_wanted(self, receipt->mapped);
    return true;
  }
  if (receipt->verdict == BF_NEEDS_BODY) {
    bf_requests_send(self->requests, self->job, 0);
    return true;
  }
  self->job->previous_body = receipt->body_hash;
  self->response->error = receipt->cause;
  if (receipt->cause.kind == BF_ERROR_INVALID) {
    self->job->was_ignored = self->job->is_filtered;
    give_up(self, "schema.drift");
    return true;
  }
  if (receipt->cause.kind == BF_ERROR_MALFORMED)
    bf_response_describe(self->response, &self->response->error);
  /* Only a full parse shows that a body is whole. */
  self->response->outcome = receipt->cause.kind == BF_ERROR_MALFORMED ? BF_FETCH_TRANSIENT : BF_FETCH_FAILED;
  return handle_failure(self, error);
}

/* A glance with news becomes a whole reading. Its reply then waits for the earlier stages, since it must be
 * mapped with what they say today. */
static bool hold_or_handle(const arrival *self, bool older_pages_work, bf_receipt *receipt, bf_error *error) {
  bf_visit *visit = self->job->visit;
  if (visit->is_glance) {
    bf_incoming_reply incoming = incoming_of(self, older_pages_work);
    bf_news news = bf_ingest_peek(self->requests->ingest, &incoming);
    visit->is_glance = news == BF_NO_NEWS;
    visit->has_news = news == BF_NEWS;
  }
  if (!bf_job_awaits_earlier_stage(self->job))
    return handle_reply(self, older_pages_work, receipt, error);
  bf_job_hold(self->job, self->response);
  return true;
}

bool bf_requests_take_held(bf_requests *requests, bf_job *job, bool older_pages_work, bf_receipt *receipt,
                           bf_error *error) {
  bf_arena scratch = {0};
  const char *url = bf_url_for_display(&scratch, url_of(requests, job, &scratch));
  arrival self = {requests, job, job->held, {job->task.key, job->visit->scope.name, url, job->task.scope}};
  job->held = NULL;
  job->state =
      job->visit->held_is_stale && !job->task.same_reply && !job->task.pinned ? BF_JOB_WAITING : BF_JOB_DONE;
  receipt->mapped = NULL;
  bool going_on = job->state == BF_JOB_WAITING || handle_reply(&self, older_pages_work, receipt, error);
  bf_held_response_free(self.response);
  bf_arena_free(&scratch);
  return going_on;
}

bool bf_requests_receive(bf_requests *requests, bf_response *response, bool older_pages_work,
                         bf_receipt *receipt, bf_error *error) {
  bf_arena scratch = {0};
  bf_job *job = response->owner;
  const char *url = bf_url_for_display(&scratch, url_of(requests, job, &scratch));
  arrival self = {requests, job, response, {job->task.key, job->visit->scope.name, url, job->task.scope}};
  job->state = BF_JOB_DONE;
  requests->out--;
  /* However long a cache held it, it is what the path has now. */
  response->age = job->task.pinned ? 0 : response->age;
  job->visit->lags |= job->visit->tasks_sent > 1 && response->age > job->visit->age;
  job->visit->age = BF_MAX(job->visit->age, response->age);
  receipt->mapped = NULL;
  BF_LOG(BF_DEBUG, "fetch.done", BF_TEXT("url", url), BF_NUMBER("status", response->status),
         BF_NUMBER("bytes", response->body.size + response->spool.size));

  bool has_reply = response->outcome == BF_FETCH_OK || response->outcome == BF_FETCH_NOT_MODIFIED;
  bool going_on =
      has_reply ? hold_or_handle(&self, older_pages_work, receipt, error) : handle_failure(&self, error);
  requests->ingest->report->requests++;
  requests->ingest->report->outcomes[response->outcome]++;
  bf_client_release(requests->client, response);
  bf_arena_free(&scratch);
  return going_on;
}
