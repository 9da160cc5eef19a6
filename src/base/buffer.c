/* Borrowed bytes, and the buffer in which all text is built. */
#include "base/base.h"

#include <ctype.h>
#include <string.h>

bf_bytes bf_bytes_of(const char *text) {
  return (bf_bytes){text, strlen(text)};
}

bf_bytes bf_bytes_take_line(bf_bytes *rest) {
  bf_bytes line = *rest;
  if (!line.size)
    return line;
  const char *newline = memchr(line.data, '\n', line.size);
  if (newline)
    line.size = (size_t)(newline + 1 - line.data);
  *rest = (bf_bytes){rest->data + line.size, rest->size - line.size};
  return line;
}

bf_bytes bf_bytes_trim_end(bf_bytes bytes) {
  while (bytes.size && isspace((unsigned char)bytes.data[bytes.size - 1]))
    bytes.size--;
  return bytes;
}

size_t bf_bytes_count_newlines(bf_bytes bytes) {
  size_t count = 0;
  for (size_t i = 0; i < bytes.size; i++)
    count += bytes.data[i] == '\n';
  return count;
}

bf_bytes bf_buffer_bytes(const bf_buffer *buffer) {
  return (bf_bytes){bf_buffer_string(buffer), buffer->size};
}

const char *bf_buffer_string(const bf_buffer *buffer) {
  return bf_text_or(buffer->data, "");
}

char *bf_buffer_reserve(bf_buffer *buffer, size_t size) {
  if (!buffer->data || buffer->capacity - buffer->size <= size) {
    buffer->capacity = BF_MAX(buffer->size + size + 1, buffer->capacity + buffer->capacity / 2 + 128);
    buffer->data = bf_realloc(buffer->data, buffer->capacity);
    buffer->data[buffer->size] = '\0';
  }
  return buffer->data + buffer->size;
}

void bf_buffer_resize(bf_buffer *buffer, size_t size) {
  buffer->size = size;
  if (buffer->data)
    buffer->data[size] = '\0';
}

void bf_buffer_add(bf_buffer *buffer, const void *data, size_t size) {
  char *end = bf_buffer_reserve(buffer, size);
  if (size)
    memcpy(end, data, size);
  bf_buffer_resize(buffer, buffer->size + size);
}

void bf_buffer_char(bf_buffer *buffer, char character) {
  *bf_buffer_reserve(buffer, 1) = character;
  bf_buffer_resize(buffer, buffer->size + 1);
}

void bf_buffer_text(bf_buffer *buffer, const char *text) {
  bf_buffer_add(buffer, text, strlen(text));
}

void bf_buffer_format(bf_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  bf_buffer_text(buffer, text);
  free(text);
}

char *bf_buffer_finish(bf_buffer *buffer, bf_arena *arena) {
  char *text = bf_arena_copy(arena, buffer->data, buffer->size);
  bf_buffer_free(buffer);
  return text;
}

void bf_buffer_free(bf_buffer *buffer) {
  free(buffer->data);
  *buffer = (bf_buffer){0};
}
