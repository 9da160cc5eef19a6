/* Turns the text of a parameter into a value and back, in the same way for a command line, an address and a
 * tool's call. */
#include "read/questions/questions.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    if (!text[strspn(text, ", \t")])
      return BF_FAIL(error, BF_ERROR_USAGE, "'%s' names nothing", text);
    *string = BF_JOIN(arena, ",", *string, text);
    break;
  case BF_TYPE_LIST:
    BF_PUSH(arena, *(bf_texts *)member, text);
    break;
  case BF_TYPE_FLAG:
    if (!bf_text_is_one_of(text, "true 1 false 0"))
      return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is neither true nor false", text);
    *(bool *)member = bf_text_is_one_of(text, "true 1");
    break;
  case BF_TYPE_ZERO_SETS:
    if (!read_integer(text, 0, 1, &number, error))
      return false;
    *(bool *)member = number == 0;
    break;
  case BF_TYPE_COUNT:
    return read_integer(text, 0, INT64_MAX, member, error);
  case BF_TYPE_PAGE:
    return read_integer(text, 1, BF_LAST_POSITION, member, error);
  case BF_TYPE_LENGTH:
    return read_integer(text, 1, BF_LONGEST_LIST, member, error);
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

static const char *write_integer(bf_parameter_type type, int64_t value, bf_arena *arena) {
  if (type == BF_TYPE_TIME)
    return bf_arena_text(arena, bf_time_format(value, value % BF_SECOND ? 6 : 0).text);
  if (type == BF_TYPE_DURATION)
    return bf_arena_format(arena, "%" PRId64 "ms", value / BF_MILLISECOND);
  return bf_arena_format(arena, "%" PRId64, value);
}

bf_texts bf_parameter_write(const bf_parameter *parameter, const bf_query *query, bf_arena *arena) {
  const bf_query blank = BF_QUERY;
  const void *member = (const char *)query + parameter->member,
             *unset = (const char *)&blank + parameter->member;
  const char *text = NULL;
  switch (parameter->type) {
  case BF_TYPE_LIST:
    return *(const bf_texts *)member;
  case BF_TYPE_TEXT:
  case BF_TYPE_WORDS:
  case BF_TYPE_COMMAS:
    text = *(const char *const *)member;
    break;
  case BF_TYPE_FLAG:
  case BF_TYPE_ZERO_SETS:
    if (*(const bool *)member)
      text = parameter->type == BF_TYPE_FLAG ? "true" : "0";
    break;
  case BF_TYPE_FACTOR:
    if (*(const double *)member != 0)
      text = bf_canonical_text_of_new(arena, json_real(*(const double *)member));
    break;
  case BF_TYPE_COUNT:
  case BF_TYPE_PAGE:
  case BF_TYPE_LENGTH:
  case BF_TYPE_TIME:
  case BF_TYPE_DURATION:
    if (*(const int64_t *)member != *(const int64_t *)unset)
      text = write_integer(parameter->type, *(const int64_t *)member, arena);
  }
  bf_texts texts = {0};
  if (text)
    BF_PUSH(arena, texts, text);
  return texts;
}

static json_t *schema_of_text(const char *placeholder) {
  if (!strchr(placeholder, '|'))
    return json_pack("{ss}", "type", "string");
  json_t *choices = json_array();
  for (size_t size; *(placeholder += strspn(placeholder, "|")); placeholder += size) {
    size = strcspn(placeholder, "|");
    json_array_append_new(choices, json_stringn(placeholder, size));
  }
  return json_pack("{ss so}", "type", "string", "enum", choices);
}

json_t *bf_parameter_schema(const bf_parameter *parameter) {
  switch (parameter->type) {
  case BF_TYPE_LIST:
    return json_pack("{ss s{ss}}", "type", "array", "items", "type", "string");
  case BF_TYPE_FLAG:
    return json_pack("{ss}", "type", "boolean");
  case BF_TYPE_ZERO_SETS:
    return json_pack("{ss s[ii]}", "type", "integer", "enum", 0, 1);
  case BF_TYPE_COUNT:
    return json_pack("{ss si}", "type", "integer", "minimum", 0);
  case BF_TYPE_PAGE:
    return json_pack("{ss si si}", "type", "integer", "minimum", 1, "maximum", BF_LAST_POSITION);
  case BF_TYPE_LENGTH:
    return json_pack("{ss si si si}", "type", "integer", "minimum", 1, "maximum", BF_LONGEST_LIST, "default",
                     BF_PAGE_LENGTH);
  case BF_TYPE_FACTOR:
    return json_pack("{ss si}", "type", "number", "exclusiveMinimum", 0);
  case BF_TYPE_TIME:
    return json_pack("{ss s[sss]}", "type", "string", "examples", "2026-07-05", "2026-07-05T12:00:00Z", "7d");
  case BF_TYPE_DURATION:
    return json_pack("{ss s[ss]}", "type", "string", "examples", "90m", "2d");
  default:
    return schema_of_text(parameter->placeholder);
  }
}

bool bf_is_argument(const bf_parameter *parameter) {
  return parameter->place == BF_ARGUMENT || parameter->place == BF_OPTIONAL_ARGUMENT;
}

bool bf_is_option(const bf_parameter *parameter) {
  return parameter->place == BF_OPTION || parameter->place == BF_COMMAND_OPTION;
}

bool bf_takes_several(const bf_parameter *parameter) {
  return parameter->type == BF_TYPE_LIST || parameter->type == BF_TYPE_WORDS ||
         parameter->type == BF_TYPE_COMMAS;
}

const bf_parameter bf_source_parameter = {
    "source",          BF_TYPE_COMMAS, BF_IN_QUERY(source),
    BF_ADDRESS_OPTION, "NAME",         "Only this source, or these between commas"};

bool bf_narrow_sources(bf_query *query, bf_arena *arena, bf_error *error) {
  if (!query->source)
    return true;
  json_t *allowed = bf_json_read_text(query->sources), *named = json_array();
  const char *hidden = NULL;
  for (char *rest = bf_arena_text(arena, query->source), *name; (name = strsep(&rest, ", \t"));) {
    if (*name && allowed && bf_json_find_text(allowed, name) < 0)
      hidden = name;
    if (*name)
      json_array_append_new(named, json_string(name));
  }
  json_decref(allowed);
  query->sources = bf_canonical_text_of_new(arena, named);
  return !hidden || BF_FAIL(error, BF_ERROR_NOT_FOUND, "no source here is called '%s'", hidden);
}

void bf_read_fallbacks(const bf_usage *usage, void *values, bf_arena *arena) {
  bf_error error;
  BF_EACH_PARAMETER (parameter, usage)
    if (parameter->fallback && !bf_parameter_read(parameter, parameter->fallback, values, arena, &error))
      abort(); /* a slip in a table, which any call of that command finds */
}

const bf_parameter *bf_parameter_named(const bf_usage *usage, const char *name) {
  BF_EACH_PARAMETER (parameter, usage)
    if (bf_text_equal(parameter->name, name))
      return parameter;
  return NULL;
}
