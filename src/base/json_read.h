/* JSON text to jansson values. jansson's own reader fails a whole reply for one bad token, and has no bound
 * on memory; this one confines the damage to the value. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <jansson.h>

enum { BF_JSON_MAX_DEPTH = 64, BF_JSON_MAX_VALUES = 400000 };

typedef enum {
  /* U+FFFD replaces NUL, lone surrogates and invalid UTF-8. NaN, Infinity and integers past 64 bits become
   * a value for which bf_json_is_unreadable holds. */
  BF_JSON_REPAIR,
  /* All of those but NUL and large integers are errors, and so is a repeated key. */
  BF_JSON_STRICT,
  /* For what this program or the database wrote: any number of values, and large integers as reals. */
  BF_JSON_TRUSTED,
} bf_json_mode;

/* The caller owns the result. A byte order mark is skipped. */
json_t *bf_json_read(bf_bytes, bf_json_mode, bf_error *);
/* For text that this program or the database wrote. NULL if the text is NULL or not JSON. */
json_t *bf_json_read_text(const char *text);
bool bf_json_is_unreadable(const json_t *);
