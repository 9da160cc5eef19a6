/* One request of a check. Its reply goes through the real mapping, is searched for members that the adapter
 * does not know, and may be saved as a file that `import` reads. */
#include "private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Of a file of lines, whose start is enough to judge by. */
#define SAMPLE_BYTES ((size_t)1 << 20)

/* ---- Unknown members: the first sign that a source has changed ---- */

enum { MOST_NAMED = 20, MOST_LINES = 1000, NAME_CHARACTERS = 60 };

typedef struct {
  const bf_known_fields *known;
  json_t *unknown; /* a set of names */
} search;

/* Follows a dotted path through objects and lists, and collects the unknown names at its end. */
static void descend(const search *self, json_t *value, const char *path) {
  BF_JSON_EACH (item, value)
    descend(self, item, path);
  size_t size = strcspn(path, ".");
  const char *key;
  json_t *member;
  json_object_foreach (value, key, member) {
    if (!*path && !bf_text_is_one_of(key, self->known->names))
      json_object_set_new(self->unknown, key, json_null());
    else if (*path && (*path == '*' || (strlen(key) == size && memcmp(key, path, size) == 0)))
      descend(self, member, path + size + (path[size] == '.'));
  }
}

static json_t *read_documents(bf_bytes body) {
  bf_error ignored;
  json_t *documents = json_array();
  if (json_array_append_new(documents, bf_json_read(body, BF_JSON_REPAIR, &ignored)) == 0)
    return documents;
  bf_lines lines = {bf_stream_of_bytes(body, BF_STREAM_BYTES, body.size), body.size};
  while (lines.number < MOST_LINES && bf_lines_next(&lines))
    json_array_append_new(documents, bf_json_read(lines.text, BF_JSON_REPAIR, &ignored));
  (void)!bf_lines_close(&lines, &ignored);
  return documents;
}

/* Their paths on one line, or NULL if there are none. The body is JSON or JSON Lines. */
static const char *unknown_fields(bf_arena *arena, const bf_adapter *adapter, int stage, bf_bytes body) {
  json_t *documents = read_documents(body);
  bf_buffer line = {0};
  size_t count = 0;
  const bf_known_fields *all = adapter->polling ? adapter->polling->known_fields : NULL;
  for (const bf_known_fields *known = all; known && known->path; known++) {
    search self = {known, json_object()};
    if (known->stage == stage)
      descend(&self, documents, known->path);
    const char *name;
    json_t *unused;
    json_object_foreach (self.unknown, name, unused) {
      if (count++ < MOST_NAMED)
        bf_buffer_format(&line, "%s%s%s%.*s", line.size ? ", " : "", known->path, *known->path ? "." : "",
                         (int)bf_text_prefix_characters(name, NAME_CHARACTERS), name);
    }
    json_decref(self.unknown);
  }
  json_decref(documents);
  if (count > MOST_NAMED)
    bf_buffer_format(&line, ", and %zu more", count - MOST_NAMED);
  return count ? bf_buffer_finish(&line, arena) : NULL;
}

/* ---- Saving ---- */

static bool make_parents(char *path) {
  for (char *slash = path + (*path == '/'); (slash = strchr(slash, '/')); slash++) {
    *slash = '\0';
    bool exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    *slash = '/';
    if (!exists)
      return false;
  }
  return true;
}

bool bf_make_folder(const char *path, bf_error *error) {
  bf_arena scratch = {0};
  errno = ENOENT; /* for an empty path */
  bool made = *path && make_parents(bf_arena_format(&scratch, "%s/./", path));
  if (!made)
    bf_error_set(error, BF_ERROR_USAGE, "cannot make the folder '%s': %s", path, strerror(errno));
  bf_arena_free(&scratch);
  return made;
}

/* A key comes from the source. It must neither lead out of the folder nor hide its file from import. */
static char *path_of(bf_arena *arena, const char *folder, const char *key) {
  char *path = bf_arena_format(arena, "%s/%s%s", folder, key, strstr(basename(key), ".json") ? "" : ".json");
  for (char *at = path + strlen(folder); (at = strstr(at, "/."));)
    *++at = '_';
  return path;
}

static bool write_file(char *path, bf_bytes body) {
  if (!make_parents(path))
    return false;
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  if (!file)
    return false;
  bool written = !body.size || fwrite(body.data, body.size, 1, file) == 1;
  return fclose(file) == 0 && written;
}

static void save(bf_sampler *self, const bf_task *task, bf_bytes body) {
  char *path = path_of(&self->findings->arena, self->folder, task->key);
  if (!write_file(path, body)) {
    bf_findings_add(self->findings, BF_PROBLEM, "cannot write %s: %s", path, strerror(errno));
    return;
  }
  self->saved++;
  if (self->source->adapter->dataset && task->context)
    self->revision = bf_arena_text(&self->findings->arena, task->context);
}

/* ---- Requesting ---- */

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

/* Puts the table's lines in its place. */
static bool take_table(const bf_adapter *adapter, bf_response *response, bf_error *error) {
  bf_spool lines = {0};
  bool is_table = adapter->configurable->to_lines(
      adapter->settings, bf_spool_read(&response->spool, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE), bf_time_now(),
      &lines, error);
  bf_spool_free(&response->spool);
  response->spool = lines;
  return is_table;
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
  bool is_table = bf_is_table(self->source->adapter, task);
  bf_sample failed = {BF_SAMPLE_FAILED};
  if (is_table && !take_table(self->source->adapter, response, &failed.cause))
    return failed;
  if (task->lines)
    take_first_lines(self, response);
  bf_bytes body = bf_buffer_bytes(&response->body);
  if (self->folder && !is_table)
    save(self, task, body);
  bf_sample sample = map(self, task, notes, body);
  if (sample.outcome == BF_SAMPLE_FAILED && sample.cause.kind == BF_ERROR_MALFORMED)
    bf_response_describe(response, &sample.cause);
  /* The known members are listed by stage, but the root's follow-ups number their stages differently. */
  if (*task->scope || bf_text_equal(task->key, self->source->adapter->root.key))
    sample.unknown_fields = unknown_fields(&self->findings->arena, self->source->adapter, task->stage, body);
  return sample;
}

bf_sample bf_sampler_read(bf_sampler *self, const bf_task *task, bf_notes notes) {
  if (task->same_reply && self->kept.data)
    return map(self, task, notes, self->kept);
  bf_request request = {
      bf_arena_format(&self->findings->arena, "%s%s", self->source->settings->base_url, task->path),
      .streamed = task->lines, .version = task->version};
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
