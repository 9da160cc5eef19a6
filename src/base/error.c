#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void bf_error_set(bf_error *error, bf_error_kind kind, const char *format, ...) {
  char raw[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(raw, sizeof raw, format, arguments);
  va_end(arguments);

  bf_buffer valid = {0};
  bf_text_add_valid(&valid, bf_bytes_of(raw));
  size_t size = bf_text_prefix_bytes(bf_buffer_string(&valid), sizeof error->message - 1);
  memcpy(error->message, bf_buffer_string(&valid), size);
  error->message[size] = '\0';
  error->kind = kind;
  bf_buffer_free(&valid);
}

void bf_error_wrap(bf_error *error, const char *format, ...) {
  char context[sizeof error->message / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(context, sizeof context, format, arguments);
  va_end(arguments);
  bf_error_set(error, error->kind, "%s: %s", context, error->message);
}

int bf_error_exit_code(const bf_error *error) {
  switch (error->kind) {
  case BF_ERROR_NONE:
    return 0;
  case BF_ERROR_USAGE:
    return 2;
  case BF_ERROR_DB_DOWN:
  case BF_ERROR_DB_REFUSED:
  case BF_ERROR_DB_VALUE:
    return 3;
  default:
    return 1;
  }
}
