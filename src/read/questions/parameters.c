/* Turns the text of a parameter into a value, in the same way for a command line and for an address. */
#include "read/questions/questions.h"

#include <inttypes.h>
#include <math.h>

enum { LAST_PAGE = 1000000 };

static bool read_integer(const char *text, int64_t least, int64_t most, int64_t *number, bf_error *error) {
  if (bf_text_to_integer(text, number) && *number >= least && *number <= most)
    return true;
  if (most == INT64_MAX)
    return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is not a whole number, %" PRId64 " or more", text, least);
  return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is not a whole number from %" PRId64 " to %" PRId64, text,
                 least, most);
}

static bool read_factor(const char *text, double *factor, bf_error *error) {
  char *end;
  *factor = strtod(text, &end);
  if (*end || !isfinite(*factor) || *factor <= 0)
    return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is not a positive number, such as 1.2", text);
  return true;
}

bool bf_parameter_read(const bf_parameter *parameter, const char *text, void *values, bf_arena *arena,
                       bf_error *error) {
  void *member = (char *)values + parameter->member;
  const char **string = member;
  int64_t number;
  switch (parameter->type) {
  case BF_TYPE_TEXT:
    *string = text;
    break;
  case BF_TYPE_WORDS:
    *string = BF_JOIN(arena, " ", *string, text);
    break;
  case BF_TYPE_COMMAS:
    *string = BF_JOIN(arena, ",", *string, text);
    break;
  case BF_TYPE_LIST:
    BF_PUSH(arena, *(bf_texts *)member, text);
    break;
  case BF_TYPE_FLAG:
    *(bool *)member = true;
    break;
  case BF_TYPE_ZERO_SETS:
    if (!read_integer(text, 0, 1, &number, error))
      return false;
    *(bool *)member = number == 0;
    break;
  case BF_TYPE_COUNT:
    return read_integer(text, 0, INT64_MAX, member, error);
  case BF_TYPE_PAGE:
    return read_integer(text, 1, LAST_PAGE, member, error);
  case BF_TYPE_FACTOR:
    return read_factor(text, member, error);
  case BF_TYPE_TIME:
    return bf_time_parse_when(text, bf_time_now(), member, error);
  case BF_TYPE_DURATION:
    if (!bf_duration_parse(text, member))
      return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is not a duration that ends in ms, s, m, h or d", text);
  }
  return true;
}

const bf_parameter *bf_parameter_named(const bf_usage *usage, const char *name) {
  BF_EACH_PARAMETER (parameter, usage)
    if (bf_text_equal(parameter->name, name))
      return parameter;
  return NULL;
}
