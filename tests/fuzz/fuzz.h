/* What the libFuzzer targets share. Each target checks properties, besides not crashing. */
#pragma once

#include "base/base.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *property) {
  if (!holds) {
    fprintf(stderr, "does not hold: %s\n", property);
    abort();
  }
}

/* NULL passes, as absent text. */
static inline void require_utf8(const char *text) {
  for (const char *end = text ? text + strlen(text) : NULL; text != end;)
    require(bf_text_next(&text, end) > 0, "text is valid UTF-8");
}

/* An allocation of just that size, so that the sanitizer sees a read past its end. The caller frees it. */
static inline char *copy_as_text(const uint8_t *data, size_t size) {
  char *text = strndup((const char *)data, size);
  require(text, "there is memory");
  return text;
}
