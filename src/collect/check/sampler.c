#include "base/stream.h"
#include "private.h"

/* Of a file of lines, whose start is enough to judge by. */
#define SAMPLE_BYTES ((size_t)1 << 20)

bf_response *bf_sampler_request(bf_sampler *self, bf_request request) {
  if (self->requests == BF_MOST_CHECK_REQUESTS || self->must_stop)
    return NULL;
  request.most_hops = BF_MOST_CHECK_REQUESTS - self->requests;
  bf_client_submit(self->client, &request);
  bf_response *response = bf_client_next(self->client, BF_NEVER);
  self->requests += BF_MIN(BF_MIN(response->redirects, BF_MAX_REDIRECTS) + 1, request.most_hops);
  self->must_stop = response->retry_after > 0;
  if (response->redirects < request.most_hops)
    return response;
  bf_client_release(self->client, response);
  return NULL;
}

static void note_headers(bf_sampler *self, bf_request request, const bf_task *task,
                         const bf_response *response) {
  bf_arena *arena = &self->findings->arena;
  self->replies++;
  /* A date is cut to the second, and a cache may pass on an old one: the latest is nearest to the truth. */
  if (response->date != BF_NONE)
    self->clock_ahead = BF_MAX(self->clock_ahead, response->date - bf_time_now());
  if (task->pinned)
    return;
  self->oldest_copy = BF_MAX(self->oldest_copy, response->age);
  request.etag = bf_arena_text(arena, response->etag);
  request.last_modified = bf_arena_text(arena, response->last_modified);
  if (!self->conditional.url && (request.etag || request.last_modified))
    self->conditional = request;
}

static void take_first_lines(const bf_sampler *self, bf_response *response) {
  bf_lines lines = {bf_spool_read(&response->spool, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE),
                    (size_t)self->source->settings->max_reply_size};
  while (response->body.size < SAMPLE_BYTES && bf_lines_next(&lines)) {
    bf_buffer_add(&response->body, lines.text.data, lines.text.size);
    bf_buffer_char(&response->body, '\n');
  }
  (void)!bf_lines_close(&lines, &response->error); /* a spool is known to decode */
}

static void save(bf_sampler *self, const bf_task *task, bf_bytes body) {
  bf_error error;
  if (!bf_save_reply(self->folder, task, body, &error)) {
    bf_findings_add(self->findings, BF_PROBLEM, "%s", error.message);
    return;
  }
  self->saved++;
  if (self->source->adapter->dataset && task->context)
    self->revision = bf_arena_text(&self->findings->arena, task->context);
}

static bf_sample map(bf_sampler *self, const bf_task *task, bf_notes notes, bf_bytes body) {
  bf_sample sample = {BF_SAMPLE_FAILED};
  if (bf_map_reply(&sample.mapped, self->source->adapter, &(bf_reply){task, body}, notes, &sample.cause))
    sample.outcome = BF_SAMPLE_MAPPED;
  BF_EACH (next, sample.mapped.tasks)
    if (next->same_reply)
      self->kept = (bf_bytes){bf_arena_copy(&self->findings->arena, body.data, body.size), body.size};
  return sample;
}

static bf_sample take_reply(bf_sampler *self, const bf_task *task, bf_notes notes, bf_response *response) {
  if (task->lines)
    take_first_lines(self, response);
  bf_bytes body = bf_buffer_bytes(&response->body);
  if (self->folder)
    save(self, task, body);
  bf_sample sample = map(self, task, notes, body);
  if (sample.outcome == BF_SAMPLE_FAILED && sample.cause.kind == BF_ERROR_MALFORMED)
    bf_response_describe(response, &sample.cause);
  /* Below the root, its scope numbers the stages in a way of its own. */
  if (*task->scope || bf_text_equal(task->key, self->source->adapter->root.key))
    sample.unknown_fields =
        bf_unknown_fields(&self->findings->arena, self->source->adapter, task->stage, body);
  return sample;
}

bf_sample bf_sampler_read(bf_sampler *self, const bf_task *task, bf_notes notes) {
  if (task->same_reply && self->kept.data)
    return map(self, task, notes, self->kept);
  bf_request request = {
      bf_arena_format(&self->findings->arena, "%s%s", self->source->settings->base_url, task->path),
      .streamed = task->lines};
  bf_response *response = bf_sampler_request(self, request);
  if (!response)
    return (bf_sample){BF_SAMPLE_NOT_TRIED, {BF_ERROR_LIMIT, "no request was left for it"}};
  bf_sample sample = {bf_response_is_refusal(response, task->pinned) ? BF_SAMPLE_DECLINED : BF_SAMPLE_FAILED,
                      response->error};
  if (response->outcome == BF_FETCH_OK) {
    note_headers(self, request, task, response);
    sample = take_reply(self, task, notes, response);
  } else if (response->retry_after) {
    bf_error_wrap(&sample.cause, "the source asks for a pause of %s",
                  bf_duration_format(response->retry_after).text);
  }
  bf_client_release(self->client, response);
  return sample;
}
