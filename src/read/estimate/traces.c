/* Finds the traces in a competitor's files and folders, as harnesses and people leave them: one to a file, as
 * JSON Lines, wrapped in other JSON, or among a program's output. A fault costs only the trace that has it.
 * Traces also travel to a server, in the body of a request.
 */
#include "base/json.h"
#include "base/stream.h"
#include "private.h"

#include <ctype.h>
#include <fts.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20, DEEPEST = 4, MOST_FAULTS_IN_A_FILE = 10 };

#define NO_TRACE "it holds no evaluated trace"
/* The first line of a packed body. Each further line is a file's name, one of its traces, or a problem. */
#define PACKED "{\"packed_traces\":1}\n"

typedef struct {
  bf_traces *found;
  const char *path;
  bf_bytes text;
  size_t faults;
} file;

static void add_problem(bf_traces *self, const char *place, const char *cause) {
  bf_error problem;
  bf_error_set(&problem, BF_ERROR_INVALID, "%s: %s", place, cause);
  BF_PUSH(&self->arena, self->problems, bf_arena_text(&self->arena, problem.message));
}

static void add_fault(file *in, bf_bytes part, const char *cause) {
  size_t line = 1 + bf_bytes_count_newlines((bf_bytes){in->text.data, (size_t)(part.data - in->text.data)});
  add_problem(in->found, bf_arena_format(&in->found->arena, "%s:%zu", in->path, line), cause);
  if (++in->faults == MOST_FAULTS_IN_A_FILE)
    add_problem(in->found, in->path, "too many faults, so the rest of it was not read");
}

/* False if it is JSON of another kind. */
static bool take_trace(file *in, bf_bytes text) {
  bf_traces *self = in->found;
  bf_error error;
  bf_trace trace;
  json_t *value = bf_text_check_part(text, &error) ? bf_json_read(text, BF_JSON_REPAIR, &error) : NULL;
  bool is_read = value && self->adapter->scoring->read_trace(&self->arena, value, &trace, &error);
  json_decref(value);
  if (is_read)
    BF_PUSH(&self->arena, self->list, (bf_found_trace){trace, in->path, self->list.count});
  else if (error.kind != BF_ERROR_NOT_FOUND)
    add_fault(in, text, error.message);
  return is_read || error.kind != BF_ERROR_NOT_FOUND;
}

static bool opens_json(char first) {
  return first == '{' || first == '[';
}

/* Lines that a program printed among the traces are a fault, and cost none of those that follow. */
static bf_bytes after_stray_lines(file *in, bf_bytes text) {
  bf_bytes stray = text;
  while (stray.size && isspace((unsigned char)*stray.data))
    stray = (bf_bytes){stray.data + 1, stray.size - 1};
  bf_bytes rest = stray;
  while (rest.size && !opens_json(*rest.data))
    bf_bytes_take_line(&rest);
  if (!rest.size || rest.data == stray.data)
    return text;
  add_fault(in, stray, "not a trace: JSON starts with { or [");
  return rest;
}

/* A trace, a list of them, or something that wraps those. */
static void search(file *in, bf_bytes text, int depth) {
  text = after_stray_lines(in, text);
  if (in->faults >= MOST_FAULTS_IN_A_FILE)
    return;
  bf_arena scratch = {0};
  bf_json_parts parts = bf_json_parts_of(&scratch, text);
  bool is_list = parts.shape == BF_ARRAY || parts.shape == BF_SERIES;
  if ((is_list || !take_trace(in, text)) && depth < DEEPEST)
    BF_EACH (part, parts.list)
      if (in->faults < MOST_FAULTS_IN_A_FILE && (parts.shape == BF_SERIES || opens_json(*part->text.data)))
        search(in, part->text, depth + (parts.shape != BF_SERIES));
  bf_arena_free(&scratch);
}

static void date_file(bf_traces *self, size_t first) {
  bf_time began = BF_NEVER;
  for (size_t i = first; i < self->list.count; i++)
    began = BF_MIN(began, self->list.items[i].trace.measured_at);
  for (size_t i = first; i < self->list.count; i++)
    self->list.items[i].file_began = began;
}

/* Source code and notes may quote a trace, and a JSON file that cannot be read may hold some. */
static bool may_hold_traces(const bf_traces *self, const char *name, bf_buffer *body, bool is_whole) {
  const char *text = bf_buffer_string(body), *mark = self->adapter->scoring->trace_mark;
  bool has_mark = memmem(text, body->size, mark, strlen(mark));
  if (strcasestr(name, ".json"))
    return has_mark || !is_whole;
  return has_mark && *text && strchr("{[", text[strspn(text, " \t\r\n")]);
}

/* `name` is set for a file that was only found in a folder. */
static void read_file(bf_traces *self, const char *path, const char *name) {
  bf_buffer body = {0};
  bf_error error;
  bf_stream *stream = bf_stream_of_file(path, BF_STREAM_TEXT, LARGEST_FILE);
  bool is_whole = bf_stream_read_all(stream, &body, &error);
  bf_stream_close(stream);
  size_t first = self->list.count;
  if (!name || may_hold_traces(self, name, &body, is_whole)) {
    file in = {self, bf_text_valid_copy(&self->arena, path), bf_buffer_bytes(&body)};
    if (!is_whole)
      add_problem(self, path, error.message);
    else if (body.size)
      search(&in, in.text, 0);
    date_file(self, first);
  }
  bf_buffer_free(&body);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
  return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void read_tree(bf_traces *self, const char *path) {
  char *roots[] = {bf_arena_text(&self->arena, path), NULL};
  FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_name);
  for (FTSENT *entry; walk && (entry = fts_read(walk));) {
    bool is_named = entry->fts_level == FTS_ROOTLEVEL;
    if (!is_named && entry->fts_name[0] == '.')
      fts_set(walk, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_F || (is_named && entry->fts_info == FTS_DEFAULT))
      read_file(self, entry->fts_path, is_named ? NULL : entry->fts_name);
    else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
      add_problem(self, entry->fts_path, strerror(entry->fts_errno));
  }
  if (walk)
    fts_close(walk);
}

static int by_file_and_number(const void *left, const void *right) {
  const bf_found_trace *a = left, *b = right;
  if (a->file_began != b->file_began)
    return BF_COMPARE(a->file_began, b->file_began);
  return BF_COMPARE(a->number, b->number);
}

void bf_traces_read(bf_traces *self, bf_texts paths) {
  BF_EACH (path, paths) {
    size_t before = self->list.count + self->problems.count;
    if (strcmp(*path, "-") == 0)
      read_file(self, *path, NULL);
    else
      read_tree(self, *path);
    if (self->list.count + self->problems.count == before)
      add_problem(self, *path, NO_TRACE);
  }
  BF_SORT(self->list, by_file_and_number);
}

bool bf_traces_init(bf_traces *self, const char *sources, bf_error *error) {
  json_t *named = bf_json_read_text(sources);
  const bf_adapter *const *adapter = bf_adapters;
  for (; *adapter; adapter++) {
    bool is_named = !named || bf_json_find_text(named, (*adapter)->name) >= 0;
    if (is_named && (*adapter)->scoring)
      break;
  }
  json_decref(named);
  *self = (bf_traces){*adapter};
  if (!*adapter)
    return BF_FAIL(error, BF_ERROR_USAGE, "none of these sources has a formula for scoring traces");
  self->sources = bf_one_source(&self->arena, (*adapter)->name);
  return true;
}

void bf_traces_free(bf_traces *self) {
  BF_EACH (found, self->list)
    json_decref(found->trace.axes);
  bf_arena_free(&self->arena);
}

/* ---- In the body of a request ---- */

static void pack_line(bf_buffer *body, json_t *line) {
  bf_json_write(body, line, false);
  bf_buffer_char(body, '\n');
  json_decref(line);
}

void bf_traces_pack(const bf_traces *self, bf_buffer *body) {
  const char *path = NULL;
  bf_buffer_text(body, PACKED);
  BF_EACH (problem, self->problems)
    pack_line(body, json_pack("{ss}", "problem", *problem));
  BF_EACH (found, self->list) {
    const bf_trace *trace = &found->trace;
    if (found->file != path)
      pack_line(body, json_pack("{ss}", "file", found->file));
    path = found->file;
    pack_line(body, json_pack("{ss ss* ss* ss* ss* sO so* so*}", "benchmark", trace->benchmark, "solution",
                              trace->solution, "gpu", trace->gpu, "id", trace->case_id, "failure",
                              trace->failure, "axes", trace->axes, "ms", bf_json_of_number(trace->latency_ms),
                              "at", bf_json_of_time(trace->measured_at)));
  }
}

static const char *text_in(bf_traces *self, const json_t *line, const char *key) {
  return bf_arena_text(&self->arena, bf_json_text(line, key));
}

static bool unpack_trace(bf_traces *self, const json_t *line, const char *path) {
  bf_trace trace = {.benchmark = text_in(self, line, "benchmark"),
                    .solution = text_in(self, line, "solution"),
                    .gpu = text_in(self, line, "gpu"),
                    .case_id = text_in(self, line, "id"),
                    .failure = text_in(self, line, "failure"),
                    .axes = bf_json_get(line, "axes"),
                    .latency_ms = bf_json_number(line, "ms"),
                    .measured_at = bf_json_time(line, "at")};
  if (!path || !trace.benchmark || !json_is_object(trace.axes) || !(trace.failure || trace.latency_ms > 0))
    return false;
  const char *name;
  json_t *value;
  json_object_foreach (trace.axes, name, value)
    if (!json_is_integer(value))
      return false;
  json_incref(trace.axes);
  BF_PUSH(&self->arena, self->list, (bf_found_trace){trace, path});
  return true;
}

static bool unpack(bf_traces *self, bf_bytes rest, bf_error *error) {
  const char *path = NULL;
  bf_bytes_take_line(&rest);
  for (size_t number = 2; rest.size; number++) {
    bf_error ignored;
    json_t *line = bf_json_read(bf_bytes_take_line(&rest), BF_JSON_REPAIR, &ignored);
    bool is_read = true;
    if (bf_json_text(line, "problem"))
      BF_PUSH(&self->arena, self->problems, text_in(self, line, "problem"));
    else if (bf_json_text(line, "file"))
      path = text_in(self, line, "file");
    else
      is_read = unpack_trace(self, line, path);
    json_decref(line);
    if (!is_read)
      return BF_FAIL(error, BF_ERROR_USAGE, "line %zu of the body is not a packed trace", number);
  }
  return true;
}

static bool search_body(bf_traces *self, bf_bytes text, bf_error *error) {
  file in = {self, "the body", text};
  if (!bf_bytes_trim_end(text).size)
    return BF_FAIL(error, BF_ERROR_USAGE, "the body is empty; send the traces that the harness wrote");
  search(&in, text, 0);
  if (self->list.count)
    return true;
  if (self->problems.count)
    return BF_FAIL(error, BF_ERROR_USAGE, "no trace could be read; %s", self->problems.items[0]);
  return BF_FAIL(error, BF_ERROR_USAGE, "the body: " NO_TRACE);
}

bool bf_traces_read_body(bf_traces *self, bf_bytes body, bf_error *error) {
  bf_buffer text = {0};
  bf_stream *stream = bf_stream_of_bytes(body, BF_STREAM_TEXT, BF_LARGEST_POST);
  bool is_read = bf_stream_read_all(stream, &text, error);
  bf_stream_close(stream);
  if (!is_read)
    bf_error_set(error, error->kind == BF_ERROR_LIMIT ? BF_ERROR_LIMIT : BF_ERROR_USAGE, "the body: %s",
                 error->message);
  else if (bf_text_starts_with(bf_buffer_string(&text), PACKED))
    is_read = unpack(self, bf_buffer_bytes(&text), error);
  else
    is_read = search_body(self, bf_buffer_bytes(&text), error);
  bf_buffer_free(&text);
  return is_read;
}
