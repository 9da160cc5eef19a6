/* Reads a file or a pipe far enough to recognise it. A pipe is spooled, since import reads everything twice.
 */
#include "private.h"

enum { SMALL_FILE = 2 << 20 };
/* A large file is refused unless a source knows one of so many lines, within so many times the limit. */
enum { MOST_UNKNOWN_LINES = 100, LIMITS_TO_LOOK_THROUGH = 4 };

bf_stream *bf_input_open(const bf_input *input, size_t limit) {
  if (input->piped)
    return bf_spool_read(input->piped, BF_STREAM_TEXT, limit);
  return bf_stream_of_file(input->path, BF_STREAM_TEXT, limit);
}

bool bf_input_spool(const bf_input *input, size_t size, bf_error *error) {
  for (bf_bytes bytes = {.size = 1}; input->pipe && bytes.size && input->piped->size <= size;)
    if (!bf_stream_read(input->pipe, &bytes, error) || !bf_spool_add(input->piped, bytes, error))
      return false;
  return true;
}

typedef struct {
  const bf_input *input;
  const bf_sources *sources;
  bf_file file;
  size_t limit;
  const bf_adapter *adapter; /* that knows its lines */
  bf_error refusal;          /* of a line, by an adapter that knows what it is */
  bf_buffer *body;
  bf_error *error;
} reader;

static bool read_whole(const reader *self, size_t limit) {
  bool whole = bf_read_whole(bf_input_open(self->input, limit), limit, self->body, self->error);
  if (!whole)
    bf_buffer_free(self->body);
  return whole;
}

/* The scope of a line that the adapter streams, "" if it needs an option to say, or NULL. */
static const char *scope_of(reader *self, const bf_adapter *adapter, const bf_pieces *line, bf_arena *arena) {
  bf_mapped_reply answer = {0};
  bf_error refusal = {0};
  bf_file file = self->file;
  file.body = line->text;
  bool streams = line->piece.kind != BF_TOO_LONG && bf_recognise(&answer, adapter, &file, &refusal) &&
                 answer.tasks.count && answer.tasks.items->lines && !bf_is_table(adapter, answer.tasks.items);
  const char *scope = NULL;
  if (streams)
    scope = bf_arena_text(arena, answer.tasks.items->scope);
  else if (refusal.kind == BF_ERROR_USAGE)
    scope = "";
  if (refusal.kind == BF_ERROR_INVALID)
    self->refusal = refusal;
  bf_mapped_reply_free(&answer);
  return scope;
}

/* Sets the adapter if one knows a line among the first, and returns whether that was the very first. */
static bool find_adapter(reader *self) {
  bf_pieces lines = {bf_input_open(self->input, LIMITS_TO_LOOK_THROUGH * self->limit), 1, self->limit};
  bf_arena scratch = {0};
  bf_error ignored;
  size_t count = 0;
  for (;
       !self->adapter && count < MOST_UNKNOWN_LINES && bf_pieces_next(&lines) && lines.piece.kind != BF_WHOLE;
       count++)
    BF_EACH (source, *self->sources)
      if (!self->adapter && scope_of(self, source->adapter, &lines, &scratch))
        self->adapter = source->adapter;
  bf_pieces_close(&lines, &ignored);
  bf_arena_free(&scratch);
  return self->adapter && count == 1;
}

/* Reads to the end, so that nothing is stored from a damaged file. */
static bool read_first_lines_of_scopes(reader *self) {
  bf_pieces lines = {bf_input_open(self->input, BF_MAX_STREAM_SIZE), 1, self->limit};
  bf_arena arena = {0};
  bf_map scopes = {0};
  bf_spool firsts = {0};
  bool done = true;
  int64_t bad_lines = 0;
  while (done && !bf_stop_requested() && !bf_map_get(&scopes, "") && bf_pieces_next(&lines)) {
    bf_arena scratch = {0};
    const char *scope = scope_of(self, self->adapter, &lines, &scratch);
    done = bf_lines_count_bad(&bad_lines, !scope, self->error);
    if (scope && !bf_map_get(&scopes, scope)) {
      bf_map_put(&scopes, &arena, bf_arena_text(&arena, scope), &scopes);
      done = bf_spool_add(&firsts, lines.text, self->error);
    }
    bf_arena_free(&scratch);
  }
  bf_arena_free(&arena);
  done = bf_pieces_close(&lines, self->error) && done &&
         bf_read_whole(bf_spool_read(&firsts, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE), BF_MAX_STREAM_SIZE,
                       self->body, self->error);
  bf_spool_free(&firsts);
  return done;
}

/* A table is known by its start, which this leaves in the body. */
static bool starts_table(reader *self) {
  bf_stream *start = bf_input_open(self->input, BF_MAX_STREAM_SIZE);
  bf_error ignored;
  for (bf_bytes bytes;
       self->body->size < SMALL_FILE && bf_stream_read(start, &bytes, &ignored) && bytes.size;)
    bf_buffer_add(self->body, bytes.data, bytes.size);
  bf_stream_close(start);
  bool is_table = false;
  BF_EACH (source, *self->sources) {
    if (!source->adapter->configurable)
      continue;
    bf_mapped_reply answer = {0};
    bf_error refusal = {0};
    bf_file file = self->file;
    file.body = bf_buffer_bytes(self->body);
    is_table |= bf_recognise(&answer, source->adapter, &file, &refusal) && answer.tasks.count &&
                bf_is_table(source->adapter, answer.tasks.items);
    if (refusal.kind == BF_ERROR_INVALID && file.is_for_named_source)
      self->refusal = refusal;
    bf_mapped_reply_free(&answer);
  }
  if (!is_table)
    bf_buffer_free(self->body);
  return is_table;
}

static bool read_large_file(reader *self) {
  if (starts_table(self))
    return bf_input_spool(self->input, BF_MAX_STREAM_SIZE, self->error);
  if (!find_adapter(self)) {
    if (read_whole(self, self->limit))
      return true;
    if (!self->adapter && self->refusal.kind && self->error->kind == BF_ERROR_LIMIT)
      *self->error = self->refusal;
    if (!self->adapter || self->error->kind != BF_ERROR_LIMIT)
      return false;
  }
  return bf_input_spool(self->input, BF_MAX_STREAM_SIZE, self->error) && read_first_lines_of_scopes(self);
}

bool bf_input_read(const bf_input *input, const bf_sources *sources, bf_file file, size_t limit,
                   bf_buffer *body, bf_error *error) {
  reader self = {input, sources, file, limit, .body = body, .error = error};
  if (!bf_input_spool(input, LIMITS_TO_LOOK_THROUGH * limit, error))
    return false;
  if (read_whole(&self, BF_MIN(limit, (size_t)SMALL_FILE)))
    return true;
  return error->kind == BF_ERROR_LIMIT && read_large_file(&self);
}
