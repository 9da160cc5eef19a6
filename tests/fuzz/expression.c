/* The arithmetic of derived axes. */
#include "trace_format/expression.h"
#include "base/json.h"
#include "fuzz.h"

static bool resolve(void *context, bf_bytes name, int64_t *value, bf_error *error) {
  static const int64_t values[] = {0,         1,        -1, 7, BF_JSON_MAX_INTEGER, -BF_JSON_MAX_INTEGER,
                                   INT64_MIN, INT64_MAX};
  (void)context;
  *value = values[(unsigned char)*name.data % BF_COUNT(values)];
  return name.size == 1 || BF_FAIL(error, BF_ERROR_INVALID, "an unknown name");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = copy_as_text(data, size);
  int64_t value;
  bf_error error = {0};
  if (bf_expression_evaluate(text, resolve, NULL, &value, &error))
    require(llabs(value) <= BF_JSON_MAX_INTEGER, "JSON holds the result exactly");
  else
    require(error.kind == BF_ERROR_INVALID, "a failure has a cause");
  require_utf8(error.message);
  free(text);
  return 0;
}
