#include "base/json.h"
#include "manifest/manifest.h"
#include "private.h"
#include "read/view/view.h"

#include <stddef.h>
#include <string.h>

enum { PAGE_LENGTH = 50, LAST_PAGE = 1000000 };

#define FEED_PATH "/feed.atom"
#define API_PREFIX "/api"

/* A path that ends in a slash is followed by a name, which goes to `subject` in the query. */
static const struct {
  const char *path;
  const bf_view *view;
  size_t subject;
} routes[] = {{"", &bf_overview_view},
              {"/boards", &bf_boards_view},
              {"/runs", &bf_participant_runs_view},
              {"/status", &bf_health_view},
              {"/events", &bf_events_view},
              {"/boards/", &bf_board_view, offsetof(bf_query, benchmark)},
              {"/benchmarks/", &bf_groups_view, offsetof(bf_query, benchmark)},
              {"/users/", &bf_participant_view, offsetof(bf_query, user)},
              {"/runs/", &bf_run_view, offsetof(bf_query, run)},
              {"/why/", &bf_why_view, offsetof(bf_query, run)},
              {"/compare/", &bf_comparison_view, offsetof(bf_query, run)}};

static const char *parameter(const bf_route *route, const char *name) {
  return bf_json_text(route->query.parameters, name);
}

static bool blame(bf_route *route, const char *name, bool is_read) {
  route->unreadable = is_read ? NULL : name;
  return is_read;
}

static bool read_time(bf_route *route, const char *name, bf_time *time, bf_error *error) {
  const char *text = parameter(route, name);
  if (blame(route, name, !text || bf_time_parse_when(text, bf_time_now(), time, error)))
    return true;
  bf_error_wrap(error, "%s", name);
  return false;
}

static bool read_count(bf_route *route, const char *name, int64_t least, int64_t most, int64_t *count,
                       bf_error *error) {
  const char *text = parameter(route, name);
  return blame(route, name,
               !text || (bf_text_to_integer(text, count) && *count >= least && *count <= most)) ||
         BF_FAIL(error, BF_ERROR_USAGE, "%s: '%s' is not a whole number in its range", name, text);
}

/* A program that reads the JSON gets every event unless it asks for fewer. */
static bool read_historic(bf_route *route, bf_error *error) {
  int64_t included = route->rendering == BF_AS_JSON || route->view != &bf_events_view;
  bool is_read = read_count(route, "historic", 0, 1, &included, error);
  route->query.no_historic = !included;
  return is_read;
}

static bool narrow_sources(bf_arena *arena, bf_query *query, bf_error *error) {
  if (!query->source)
    return true;
  json_t *allowed = bf_json_read_text(query->sources);
  bool shown = !allowed || bf_json_find_text(allowed, query->source) >= 0;
  query->sources = bf_canonical_text_of_new(arena, json_pack("[s]", query->source));
  json_decref(allowed);
  return shown || BF_FAIL(error, BF_ERROR_NOT_FOUND, "no source here is called '%s'", query->source);
}

static bool read_query(bf_route *route, bf_arena *arena, bf_error *error) {
  bf_query *query = &route->query;
  const char **pattern = BF_NEW(arena, const char *);
  *pattern = bf_format_or(parameter(route, "benchmark"), parameter(route, "kernel"));
  query->patterns = pattern;
  query->pattern_count = *pattern != NULL;
  query->source = parameter(route, "source");
  query->user = parameter(route, "user");
  query->rival = parameter(route, "with");
  query->stack = parameter(route, "stack");
  query->gpu = parameter(route, "gpu");
  query->shape = parameter(route, "shape");
  query->group = parameter(route, "group");
  query->search = parameter(route, "q");
  query->sort = parameter(route, "sort");
  query->kinds = parameter(route, "kind");
  query->limit = PAGE_LENGTH;
  query->page = 1;
  return blame(route, "source", narrow_sources(arena, query, error)) &&
         read_time(route, "at", &query->at, error) &&
         read_time(route, "since", &query->period.since, error) &&
         read_time(route, "until", &query->period.until, error) &&
         read_count(route, "page", 1, LAST_PAGE, &query->page, error) &&
         read_count(route, "after", 0, INT64_MAX, &query->after, error) &&
         read_count(route, "before", 0, INT64_MAX, &query->before, error) && read_historic(route, error);
}

/* Other pages ignore these parameters. */
static bool check_choices(bf_route *route, bf_error *error) {
  const bf_view *view = route->view;
  if (view == &bf_events_view)
    return blame(route, "kind", bf_check_event_kinds(route->query.kinds, error));
  bool lists_boards = view == &bf_overview_view || view == &bf_boards_view || view == &bf_participant_view;
  return !lists_boards || blame(route, "sort", bf_check_sort(&route->query, error));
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

bool bf_route_find(const char *address, json_t *parameters, const char *sources, bf_arena *arena,
                   bf_route *route, bf_error *error) {
  *route = (bf_route){.query = BF_QUERY, .path = address};
  route->query.parameters = parameters;
  route->query.sources = sources;
  const char *path = path_within(address, &route->rendering);
  for (size_t i = 0; i < BF_COUNT(routes); i++) {
    if (!(routes[i].subject ? bf_text_starts_with(path, routes[i].path)
                            : bf_text_equal(path, routes[i].path)))
      continue;
    route->view = routes[i].view;
    route->stem = BF_JOIN(arena, "", route->rendering == BF_AS_JSON ? API_PREFIX : NULL, routes[i].path);
    if (!read_query(route, arena, error))
      return false;
    route->api_link = bf_link_query(
        arena, BF_JOIN(arena, "", API_PREFIX, bf_link_encode(arena, *path ? path : "/")), &route->query);
    if (routes[i].subject)
      *(const char **)((char *)&route->query + routes[i].subject) = path + strlen(routes[i].path);
    return check_choices(route, error);
  }
  return BF_FAIL(error, BF_ERROR_NOT_FOUND, "there is no page at this address");
}

const char *bf_route_parameter(const bf_route *route, const char *member) {
  static const struct {
    const char *member, *parameter;
  } origins[] = {{"patterns", "benchmark"}, {"patterns", "kernel"}, {"user", "user"},
                 {"rival", "with"},         {NULL, "stack"},        {NULL, "gpu"}};
  if (route->view == &bf_participant_view && bf_text_equal(member, "user"))
    return NULL;
  for (size_t i = 0; i < BF_COUNT(origins); i++)
    if (bf_text_equal(member, origins[i].member) && parameter(route, origins[i].parameter))
      return origins[i].parameter;
  return NULL;
}
