/* From an address to a question and its query. The paths and their parameters are those of the table of
 * questions. A page ignores a parameter that its question does not have, since links and forms carry such
 * along. Under /api that is an error, since a program would take the answer for the one that it meant. */
#include "private.h"

#include <string.h>

#define FEED_PATH "/feed.atom"

bool bf_is_api_path(const char *path) {
  return strcmp(path, BF_API_PREFIX) == 0 || bf_text_starts_with(path, BF_API_PREFIX "/");
}

/* The path as the table has it. */
static const char *plain_path(const char *path) {
  if (strcmp(path, FEED_PATH) == 0)
    return "/events";
  if (strcmp(path, BF_API_PREFIX) == 0)
    return "/";
  return bf_is_api_path(path) ? path + strlen(BF_API_PREFIX) : path;
}

const bf_question *bf_question_at(const char *path) {
  const char *plain = plain_path(path);
  for (const bf_question *question = bf_questions; question->usage.name; question++) {
    if (!bf_text_starts_with(plain, question->route) || (question->has_no_page && !bf_is_api_path(path)))
      continue;
    if (bf_path_parameter(question) || strcmp(plain, question->route) == 0)
      return question;
  }
  return NULL;
}

static bool is_called(const bf_parameter *parameter, const char *name) {
  return name && (bf_text_equal(parameter->name, name) || bf_text_equal(parameter->alias, name));
}

static const char *given_name(const bf_route *route, const bf_parameter *parameter) {
  if (bf_json_get(route->query.parameters, parameter->name))
    return parameter->name;
  if (parameter->alias && bf_json_get(route->query.parameters, parameter->alias))
    return parameter->alias;
  return NULL;
}

const char *bf_route_given(const bf_route *route, const char *name) {
  if (is_called(&bf_source_parameter, name))
    return given_name(route, &bf_source_parameter);
  BF_EACH_PARAMETER (parameter, &route->question->usage)
    if (is_called(parameter, name) && parameter != bf_path_parameter(route->question))
      return given_name(route, parameter);
  return NULL;
}

static bool read_value(bf_route *route, const bf_parameter *parameter, const char *name, const char *text,
                       bf_arena *arena, bf_error *error) {
  if (bf_parameter_read(parameter, text, &route->query, arena, error))
    return true;
  route->unreadable = name;
  bf_error_wrap(error, "%s", name);
  return false;
}

static bool read_for_page(bf_route *route, bf_parameter_list known, bf_arena *arena, bf_error *error) {
  /* People are spared the historic runs unless they ask for them. A program gets every event. */
  route->query.no_historic = bf_parameter_named(&route->question->usage, "historic");
  BF_EACH (parameter, known) {
    const char *name = given_name(route, *parameter);
    if (name &&
        !read_value(route, *parameter, name, bf_json_text(route->query.parameters, name), arena, error))
      return false;
  }
  return true;
}

static const char *part_of(const json_t *pair, size_t index) {
  return json_string_value(json_array_get(pair, index));
}

static bool refuse_unknown(bf_route *route, bf_parameter_list known, bf_arena *arena, bf_error *error) {
  BF_JSON_EACH (pair, route->pairs) {
    bool is_known = false;
    BF_EACH (parameter, known)
      is_known |= is_called(*parameter, part_of(pair, 0));
    if (is_known)
      continue;
    route->unreadable = part_of(pair, 0);
    BF_EACH (parameter, known)
      BF_PUSH(arena, route->known, (*parameter)->name);
    return BF_FAIL(error, BF_ERROR_USAGE, "unknown parameter '%.100s'; this route takes %s",
                   route->unreadable, bf_format_join(arena, ", ", route->known.items, route->known.count));
  }
  return true;
}

/* A blank value stands for none, as from a form, unless the parameter is required. */
static bool read_each_value(bf_route *route, const bf_parameter *parameter, bf_arena *arena,
                            bf_error *error) {
  bool is_given = false, is_required = parameter->place == BF_ARGUMENT;
  BF_JSON_EACH (pair, route->pairs) {
    const char *name = part_of(pair, 0), *text = part_of(pair, 1);
    if (!is_called(parameter, name) || (!is_required && !text[strspn(text, " \t")]))
      continue;
    if (is_given && !bf_takes_several(parameter)) {
      route->unreadable = name;
      return BF_FAIL(error, BF_ERROR_USAGE, "%s is given twice, and takes one value", name);
    }
    if (!read_value(route, parameter, name, text, arena, error))
      return false;
    is_given = true;
  }
  if (is_given || !is_required)
    return true;
  route->unreadable = parameter->name;
  return BF_FAIL(error, BF_ERROR_USAGE, "the parameter %s is required", parameter->name);
}

static bool read_for_api(bf_route *route, bf_parameter_list known, bf_arena *arena, bf_error *error) {
  bf_query *query = &route->query;
  if (!refuse_unknown(route, known, arena, error))
    return false;
  BF_EACH (parameter, known)
    if (!read_each_value(route, *parameter, arena, error))
      return false;
  if (!bf_json_get(query->parameters, BF_UNPAGED))
    return true;
  query->as_command = true;
  query->page = 0;
  if (!bf_json_get(query->parameters, "limit") && !bf_json_get(query->parameters, "page"))
    return true;
  route->unreadable = BF_UNPAGED;
  return BF_FAIL(error, BF_ERROR_USAGE, BF_UNPAGED " goes with neither limit nor page");
}

static bool check_parameters(bf_route *route, bf_parameter_list known, bf_arena *arena, bf_error *error) {
  BF_EACH (parameter, known) {
    const char *name = given_name(route, *parameter);
    if (name && (*parameter)->check && !(*parameter)->check(&route->query, error)) {
      route->unreadable = name;
      return false;
    }
  }
  if (bf_narrow_sources(&route->query, arena, error))
    return true;
  route->unreadable = "source";
  return false;
}

static bool read_path(bf_route *route, bf_arena *arena, bf_error *error) {
  const bf_parameter *parameter = bf_path_parameter(route->question);
  if (!parameter)
    return true;
  const char *text = plain_path(route->path) + strlen(route->question->route);
  if (!bf_parameter_read(parameter, text, &route->query, arena, error))
    return false;
  if (!parameter->check || parameter->check(&route->query, error))
    return true;
  route->unreadable = parameter->name;
  return false;
}

bool bf_route_find(bf_route *route, bf_arena *arena, bf_error *error) {
  bool is_api = bf_is_api_path(route->path);
  route->rendering = is_api ? BF_AS_JSON : BF_AS_PAGE;
  if (strcmp(route->path, FEED_PATH) == 0)
    route->rendering = BF_AS_FEED;
  const bf_question *question = route->question = bf_question_at(route->path);
  if (!question && is_api)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "there is no such route; " BF_OPENAPI_PATH " lists them");
  if (!question)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "there is no page at this address");
  route->stem = BF_JOIN(arena, "", is_api ? BF_API_PREFIX : NULL, question->route);
  route->query.limit = BF_PAGE_LENGTH;
  route->query.page = 1;
  bf_parameter_list known = bf_address_parameters(question, is_api, arena);
  bool is_read =
      is_api ? read_for_api(route, known, arena, error) : read_for_page(route, known, arena, error);
  if (!is_read || !read_path(route, arena, error) || !check_parameters(route, known, arena, error))
    return false;
  route->api_link = bf_api_address(question, &route->query, arena);
  return true;
}
