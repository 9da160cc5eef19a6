/* From an address to a question and its query. The paths and their parameters are those of the table of
 * questions. Every path also takes `source`, and ignores a parameter that its question does not have. */
#include "private.h"

#include <string.h>

enum { PAGE_LENGTH = 50 };

#define API_PREFIX "/api"

/* Sets the rendering, and returns the path of the page that has the same content. */
static const char *page_path(bf_route *route) {
  if (strcmp(route->path, "/feed.atom") == 0) {
    route->rendering = BF_AS_FEED;
    return "/events";
  }
  if (strcmp(route->path, API_PREFIX) == 0) {
    route->rendering = BF_AS_JSON;
    return "/";
  }
  if (bf_text_starts_with(route->path, API_PREFIX "/")) {
    route->rendering = BF_AS_JSON;
    return route->path + strlen(API_PREFIX);
  }
  route->rendering = BF_AS_PAGE;
  return route->path;
}

/* The parameter that ends the question's path, or NULL. */
static const bf_parameter *path_parameter(const bf_question *question) {
  BF_EACH_PARAMETER (parameter, &question->usage)
    if (parameter->place == BF_ARGUMENT)
      return parameter;
  return NULL;
}

static const bf_question *question_at(const char *path) {
  for (const bf_question *question = bf_questions; question->usage.name; question++) {
    if (!question->route || !bf_text_starts_with(path, question->route))
      continue;
    if (path_parameter(question) || strcmp(path, question->route) == 0)
      return question;
  }
  return NULL;
}

const char *bf_route_given(const bf_route *route, const char *name) {
  const bf_parameter *parameter = bf_parameter_named(&route->question->usage, name);
  if (!parameter || parameter->place == BF_ARGUMENT || parameter->place == BF_COMMAND_OPTION)
    return NULL;
  if (bf_json_get(route->query.parameters, name))
    return name;
  if (parameter->alias && bf_json_get(route->query.parameters, parameter->alias))
    return parameter->alias;
  return NULL;
}

static bool read_source(bf_route *route, bf_arena *arena, bf_error *error) {
  bf_query *query = &route->query;
  query->source = bf_json_text(query->parameters, "source");
  if (!query->source)
    return true;
  json_t *allowed = bf_json_read_text(query->sources);
  bool shown = !allowed || bf_json_find_text(allowed, query->source) >= 0;
  json_decref(allowed);
  if (!shown) {
    route->unreadable = "source";
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "no source here is called '%s'", query->source);
  }
  query->sources = bf_canonical_text_of_new(arena, json_pack("[s]", query->source));
  return true;
}

static bool read_parameters(bf_route *route, bf_arena *arena, bf_error *error) {
  const bf_usage *usage = &route->question->usage;
  bf_query *query = &route->query;
  query->limit = PAGE_LENGTH;
  query->page = 1;
  /* People are spared the historic runs unless they ask for them. A program gets every event. */
  query->no_historic = route->rendering != BF_AS_JSON && bf_parameter_named(usage, "historic");
  BF_EACH_PARAMETER (parameter, usage) {
    const char *name = bf_route_given(route, parameter->name);
    if (name && !bf_parameter_read(parameter, bf_json_text(query->parameters, name), query, arena, error)) {
      route->unreadable = name;
      bf_error_wrap(error, "%s", name);
      return false;
    }
  }
  return true;
}

static bool check_parameters(bf_route *route, bf_error *error) {
  BF_EACH_PARAMETER (parameter, &route->question->usage) {
    const char *name = bf_route_given(route, parameter->name);
    if (name && parameter->check && !parameter->check(&route->query, error)) {
      route->unreadable = name;
      return false;
    }
  }
  return true;
}

bool bf_route_find(bf_route *route, bf_arena *arena, bf_error *error) {
  const char *path = page_path(route);
  const bf_question *question = route->question = question_at(path);
  if (!question)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "there is no page at this address");
  route->stem = question->route;
  if (route->rendering == BF_AS_JSON)
    route->stem = bf_arena_format(arena, API_PREFIX "%s", question->route);
  if (!read_source(route, arena, error) || !read_parameters(route, arena, error))
    return false;
  /* The link is made before the name is read, which it has in its path already. */
  const char *api_path = bf_arena_format(arena, API_PREFIX "%s", bf_link_encode(arena, path));
  route->api_link = bf_link_query(arena, api_path, &route->query);
  const bf_parameter *name = path_parameter(question);
  if (name && !bf_parameter_read(name, path + strlen(question->route), &route->query, arena, error))
    return false;
  return check_parameters(route, error);
}
