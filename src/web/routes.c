#include "web/routes.h"

#include "base/json_read.h"
#include "base/text.h"
#include "manifest/canonical.h"
#include "view/layouts.h"
#include "view/link.h"

#include <stddef.h>
#include <string.h>

enum { PAGE_LENGTH = 50, LAST_PAGE = 1000000 };

#define FEED_PATH "/feed.atom"
#define API_PREFIX "/api"

/* A path that ends in a slash is followed by a name, which goes to `subject` in the question. */
static const struct {
  const char *path;
  bf_answerer *answer;
  bf_layout *lay_out;
  size_t subject;
} routes[] = {{"", bf_answer_overview, bf_lay_out_overview},
              {"/boards", bf_answer_boards, bf_lay_out_boards},
              {"/events", bf_answer_events, bf_lay_out_events},
              {"/boards/", bf_answer_board, bf_lay_out_board, offsetof(bf_question, benchmark)},
              {"/benchmarks/", bf_answer_groups, bf_lay_out_groups, offsetof(bf_question, benchmark)},
              {"/users/", bf_answer_participant, bf_lay_out_participant, offsetof(bf_question, user)},
              {"/runs/", bf_answer_run, bf_lay_out_run, offsetof(bf_question, run)},
              {"/compare/", bf_answer_comparison, bf_lay_out_comparison, offsetof(bf_question, run)}};

/* A form sends its empty fields too. */
static const char *parameter(const bf_http_request *request, const char *name) {
  const char *value = bf_http_parameter(request, name);
  return value && *value ? value : NULL;
}

static bool read_time(const bf_http_request *request, const char *name, bf_time *time, bf_error *error) {
  const char *text = parameter(request, name);
  if (!text || bf_time_parse_when(text, bf_time_now(), time, error))
    return true;
  bf_error_wrap(error, "%s", name);
  return false;
}

static bool read_count(const bf_http_request *request, const char *name, int64_t least, int64_t most,
                       int64_t *count, bf_error *error) {
  const char *text = parameter(request, name);
  return !text || (bf_text_to_integer(text, count) && *count >= least && *count <= most) ||
         BF_FAIL(error, BF_ERROR_USAGE, "%s: '%s' is not a whole number in its range", name, text);
}

static bool narrow_sources(bf_arena *arena, bf_question *question, bf_error *error) {
  if (!question->source)
    return true;
  json_t *allowed = bf_json_read_text(question->sources), *only = json_pack("[s]", question->source);
  bool shown = !allowed || bf_json_find_text(allowed, question->source) >= 0;
  question->sources = bf_canonical_text(arena, only);
  json_decref(allowed);
  json_decref(only);
  return shown || BF_FAIL(error, BF_ERROR_NOT_FOUND, "no source here is called '%s'", question->source);
}

static bool read_question(const bf_http_request *request, bf_arena *arena, bf_question *question,
                          bf_error *error) {
  const char **pattern = BF_NEW(arena, const char *);
  *pattern = bf_phrase_or(parameter(request, "benchmark"), parameter(request, "kernel"));
  question->patterns = pattern;
  question->pattern_count = *pattern != NULL;
  question->source = parameter(request, "source");
  question->user = parameter(request, "user");
  question->rival = parameter(request, "with");
  question->stack = parameter(request, "stack");
  question->gpu = parameter(request, "gpu");
  question->group = parameter(request, "group");
  question->search = parameter(request, "q");
  question->kinds = parameter(request, "kind");
  question->limit = PAGE_LENGTH;
  question->page = 1;
  return narrow_sources(arena, question, error) && read_time(request, "at", &question->at, error) &&
         read_time(request, "since", &question->period.since, error) &&
         read_time(request, "until", &question->period.until, error) &&
         read_count(request, "page", 1, LAST_PAGE, &question->page, error) &&
         read_count(request, "after", 0, INT64_MAX, &question->after, error) &&
         read_count(request, "before", 0, INT64_MAX, &question->before, error);
}

static const char *path_within(const char *path, bf_rendering *rendering) {
  if (strcmp(path, FEED_PATH) == 0) {
    *rendering = BF_AS_FEED;
    return "/events";
  }
  bool api = strcmp(path, API_PREFIX) == 0 || bf_text_starts_with(path, API_PREFIX "/");
  *rendering = api ? BF_AS_JSON : BF_AS_PAGE;
  path += api ? strlen(API_PREFIX) : 0;
  return strcmp(path, "/") == 0 ? "" : path;
}

bool bf_route_find(const bf_http_request *request, const char *sources, bf_arena *arena, bf_route *route,
                   bf_error *error) {
  *route = (bf_route){.question = BF_QUESTION};
  route->question.sources = sources;
  const char *path = path_within(bf_http_path(request), &route->rendering);
  for (size_t i = 0; i < BF_COUNT(routes); i++) {
    if (!(routes[i].subject ? bf_text_starts_with(path, routes[i].path)
                            : bf_text_equal(path, routes[i].path)))
      continue;
    route->answer = routes[i].answer;
    route->lay_out = routes[i].lay_out;
    if (!read_question(request, arena, &route->question, error))
      return false;
    route->api_link = bf_link_question(
        arena, BF_JOIN(arena, "", API_PREFIX, bf_link_encode(arena, *path ? path : "/")), &route->question);
    if (routes[i].subject)
      *(const char **)((char *)&route->question + routes[i].subject) = path + strlen(routes[i].path);
    return true;
  }
  return BF_FAIL(error, BF_ERROR_NOT_FOUND, "there is no page at this address");
}
