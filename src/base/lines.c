/* Cuts a stream at its newlines: into single lines, or into pieces of many. A line may lie across several of
 * the stream's chunks, so it is taken a part at a time. */
#include "base/stream.h"

/* Reads the next chunk if `unread` is empty. False at the end or a fault. */
static bool has_more(bf_stream *stream, bf_bytes *unread, bf_error *fault) {
  if (fault->kind)
    return false;
  return unread->size || (bf_stream_read(stream, unread, fault) && unread->size);
}

static bool ends_line(bf_bytes part) {
  return part.data[part.size - 1] == '\n';
}

static bool finish(bf_stream *stream, bf_buffer *buffer, const bf_error *fault, bf_error *error) {
  bf_stream_close(stream);
  bf_buffer_free(buffer);
  if (fault->kind)
    *error = *fault;
  return !fault->kind;
}

enum { MOST_PADDING = 16 << 20, COST_OF_A_LINE = 32, MOST_BAD_LINES = 10000 };

/* Keeps the balance of white space against text. A short line takes longer to read than its few bytes. */
static bool count_padding(int64_t *padding, bf_bytes line, bf_error *fault) {
  size_t text = bf_bytes_trim_end(line).size;
  *padding += COST_OF_A_LINE + (int64_t)(line.size - text) - (int64_t)text;
  if (*padding <= MOST_PADDING)
    return true;
  return BF_FAIL(fault, BF_ERROR_LIMIT, "it is mostly short lines and white space, past the limit of %d MiB",
                 MOST_PADDING >> 20);
}

bool bf_lines_count_bad(int64_t *balance, bool is_bad, bf_error *fault) {
  *balance += is_bad ? 1 : -1;
  if (*balance <= MOST_BAD_LINES)
    return true;
  return BF_FAIL(fault, BF_ERROR_LIMIT, "most of its lines are not understood, past the limit of %d",
                 MOST_BAD_LINES);
}

/* ---- Lines ---- */

/* Takes what the stream has ready of the current line, without the newline. */
static bool take_part(bf_lines *lines, bf_bytes *part) {
  if (!has_more(lines->stream, &lines->unread, &lines->fault))
    return false;
  *part = bf_bytes_take_line(&lines->unread);
  lines->within_line = !ends_line(*part);
  if (!lines->within_line)
    part->size--;
  return true;
}

static bool take_line(bf_lines *lines) {
  bf_bytes part;
  /* The rest of a line that was too long. */
  while (lines->within_line && take_part(lines, &part))
    continue;
  if (!take_part(lines, &lines->text))
    return false;
  lines->number++;
  if (lines->within_line) {
    bf_buffer_resize(&lines->joined, 0);
    part = lines->text;
    do
      bf_buffer_add(&lines->joined, part.data, part.size);
    while (lines->within_line && lines->joined.size <= lines->longest && take_part(lines, &part));
    lines->text = bf_buffer_bytes(&lines->joined);
  }
  lines->too_long = lines->text.size > lines->longest;
  lines->text.size = BF_MIN(lines->text.size, lines->longest);
  return !lines->fault.kind;
}

bool bf_lines_next(bf_lines *lines) {
  while (take_line(lines)) {
    if (!lines->too_long && !count_padding(&lines->padding, lines->text, &lines->fault))
      return false;
    lines->text = bf_bytes_trim_end(lines->text);
    if (lines->text.size || lines->too_long)
      return true;
  }
  return false;
}

bool bf_lines_close(bf_lines *lines, bf_error *error) {
  return finish(lines->stream, &lines->joined, &lines->fault, error);
}

/* ---- Pieces ---- */

enum { SHOWN_OF_A_LONG_LINE = 1024 };

/* False for a line past the limit, of which only the start is held. */
static bool hold_line(bf_pieces *self) {
  size_t start = self->held.size;
  for (bool ended = false; !ended && has_more(self->stream, &self->unread, &self->fault);) {
    bf_bytes part = bf_bytes_take_line(&self->unread);
    ended = ends_line(part);
    size_t size = self->held.size - start + part.size - ended;
    bf_buffer_add(&self->held, part.data, part.size);
    if (size > self->longest) {
      bf_buffer_resize(&self->held, BF_MIN(self->held.size, start + SHOWN_OF_A_LONG_LINE));
      self->skipping = !ended;
      return false;
    }
  }
  bf_bytes line = {bf_buffer_string(&self->held) + start, self->held.size - start};
  count_padding(&self->padding, line, &self->fault);
  return true;
}

static bool give(bf_pieces *self, bf_piece_kind kind, size_t size) {
  self->piece.kind = kind;
  self->text = (bf_bytes){bf_buffer_string(&self->held), size};
  self->started = true;
  return !self->fault.kind;
}

bool bf_pieces_next(bf_pieces *self) {
  if (self->started && bf_piece_is_last(self->piece))
    return false;
  /* Freed, not reused: after a long line the buffer is large. */
  bf_buffer rest = {0};
  bf_buffer_add(&rest, bf_buffer_string(&self->held) + self->text.size, self->held.size - self->text.size);
  bf_buffer_free(&self->held);
  self->held = rest;
  self->piece.lines_before = self->lines - (rest.size > 0);
  /* Only the start of a line that was too long is ever left over. */
  if (rest.size)
    return give(self, BF_TOO_LONG, rest.size);
  while (self->skipping && has_more(self->stream, &self->unread, &self->fault))
    self->skipping = !ends_line(bf_bytes_take_line(&self->unread));
  while (has_more(self->stream, &self->unread, &self->fault)) {
    size_t size = self->held.size;
    if (size >= self->size && (*self->unread.data == '{' || size > BF_MAX(self->longest, self->size)))
      return give(self, BF_MORE_FOLLOW, size);
    self->lines++;
    if (hold_line(self))
      continue;
    if (size)
      return give(self, BF_MORE_FOLLOW, size);
    return give(self, BF_TOO_LONG, self->held.size);
  }
  return give(self, self->started ? BF_LAST_PIECE : BF_WHOLE, self->held.size);
}

bool bf_pieces_close(bf_pieces *self, bf_error *error) {
  return finish(self->stream, &self->held, &self->fault, error);
}
