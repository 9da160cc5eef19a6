/* Builds error values. Messages quote outside input, so they are repaired into valid UTF-8 here. */
#include "base/base.h"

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

#define SAVE_AGAIN "save it as UTF-8, or as UTF-16 with a byte order mark"

bool bf_text_check(bf_bytes text, bf_error *error) {
  size_t valid = bf_text_valid_size(text);
  if (valid == text.size)
    return true;
  return BF_FAIL(error, BF_ERROR_MALFORMED, "not valid UTF-8 at line %zu, byte %zu of the file: " SAVE_AGAIN,
                 bf_bytes_count_newlines((bf_bytes){text.data, valid}) + 1, valid + 1);
}

bool bf_text_check_part(bf_bytes part, bf_error *error) {
  size_t valid = bf_text_valid_size(part);
  if (valid == part.size)
    return true;
  return BF_FAIL(error, BF_ERROR_MALFORMED, "not valid UTF-8 at its byte %zu: " SAVE_AGAIN, valid + 1);
}
