#include "base/stream.h"

#include <ctype.h>
#include <string.h>

/* Takes what the stream has ready of the current line. False at the end or a fault. */
static bool take_part(bf_lines *lines, bf_bytes *part) {
  bf_bytes *unread = &lines->unread;
  if (!unread->size && (!bf_stream_read(lines->stream, unread, &lines->fault) || !unread->size))
    return false;
  const char *newline = memchr(unread->data, '\n', unread->size);
  *part = (bf_bytes){unread->data, newline ? (size_t)(newline - unread->data) : unread->size};
  size_t taken = part->size + (newline != NULL);
  *unread = (bf_bytes){unread->data + taken, unread->size - taken};
  lines->within_line = !newline;
  return true;
}

static bool take_line(bf_lines *lines) {
  bf_bytes part;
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
  bf_bytes *text = &lines->text;
  while (take_line(lines)) {
    while (text->size && isspace((unsigned char)text->data[text->size - 1]))
      text->size--;
    if (text->size || lines->too_long)
      return true;
  }
  return false;
}

bool bf_lines_close(bf_lines *lines, bf_error *error) {
  bf_stream_close(lines->stream);
  bf_buffer_free(&lines->joined);
  if (lines->fault.kind)
    *error = lines->fault;
  return !lines->fault.kind;
}
