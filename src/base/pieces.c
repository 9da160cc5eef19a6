#include "base/stream.h"

#include <string.h>

enum { SHOWN_OF_A_LONG_LINE = 1024 };

static bool has_more(bf_pieces *self) {
  return self->unread.size ||
         (bf_stream_read(self->stream, &self->unread, &self->fault) && self->unread.size);
}

/* What is ready of the current line, with its newline. */
static bf_bytes take_part(bf_pieces *self, bool *ends_line) {
  const char *newline = memchr(self->unread.data, '\n', self->unread.size);
  bf_bytes part = {self->unread.data,
                   newline ? (size_t)(newline + 1 - self->unread.data) : self->unread.size};
  self->unread = (bf_bytes){part.data + part.size, self->unread.size - part.size};
  *ends_line = newline;
  return part;
}

/* False for a line past the limit, of which only the start is held. */
static bool hold_line(bf_pieces *self) {
  size_t start = self->held.size;
  for (bool ended = false; !ended && has_more(self);) {
    bf_bytes part = take_part(self, &ended);
    if (self->held.size - start + part.size - ended > self->longest) {
      bf_buffer_add(&self->held, part.data, part.size);
      bf_buffer_resize(&self->held, BF_MIN(self->held.size, start + SHOWN_OF_A_LONG_LINE));
      self->skipping = !ended;
      return false;
    }
    bf_buffer_add(&self->held, part.data, part.size);
  }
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
  if (rest.size)
    return give(self, BF_TOO_LONG, rest.size);
  for (bool ended = !self->skipping; !ended && has_more(self);)
    take_part(self, &ended);
  self->skipping = false;
  while (has_more(self)) {
    size_t size = self->held.size;
    if (size >= self->size && (*self->unread.data == '{' || size > BF_MAX(self->longest, self->size)))
      return give(self, BF_MORE_FOLLOW, size);
    self->lines++;
    if (!hold_line(self))
      return size ? give(self, BF_MORE_FOLLOW, size) : give(self, BF_TOO_LONG, self->held.size);
  }
  return give(self, self->started ? BF_LAST_PIECE : BF_WHOLE, self->held.size);
}

bool bf_pieces_close(bf_pieces *self, bf_error *error) {
  bf_stream_close(self->stream);
  bf_buffer_free(&self->held);
  if (self->fault.kind)
    *error = self->fault;
  return !self->fault.kind;
}
