/* Borrowed bytes, and a growing buffer that always ends in a NUL. */
#pragma once

#include "base/memory.h"

typedef struct {
  const char *data;
  size_t size;
} bf_bytes;

/* Zeroed is empty; `data` is NULL until something is added. */
typedef struct {
  char *data;
  size_t size, capacity;
} bf_buffer;

bf_bytes bf_bytes_of(const char *text);
bf_bytes bf_buffer_bytes(const bf_buffer *);
/* Never NULL. */
const char *bf_buffer_string(const bf_buffer *);

/* Returns room for `size` more bytes; bf_buffer_resize then says how much is in use. */
char *bf_buffer_reserve(bf_buffer *, size_t size);
void bf_buffer_resize(bf_buffer *, size_t size);
void bf_buffer_add(bf_buffer *, const void *data, size_t size);
void bf_buffer_char(bf_buffer *, char);
void bf_buffer_text(bf_buffer *, const char *text);
void bf_buffer_format(bf_buffer *, const char *format, ...) BF_PRINTF(2, 3);
/* Moves the text into the arena and frees the buffer. */
char *bf_buffer_finish(bf_buffer *, bf_arena *);
void bf_buffer_free(bf_buffer *);
