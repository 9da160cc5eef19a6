#include "read/view/view.h"

#include <inttypes.h>
#include <string.h>

const char *bf_link_encode(bf_arena *arena, const char *text) {
  return bf_url_escape(arena, text, ":/,");
}

static const char *parameter(bf_arena *arena, const char *name, const char *value) {
  return value ? bf_arena_format(arena, "%s=%s", name, bf_link_encode(arena, value)) : NULL;
}

static const char *time_parameter(bf_arena *arena, const char *name, bf_time time) {
  return time == BF_NONE || time == BF_NEVER
             ? NULL
             : parameter(arena, name, bf_time_format(time, time % BF_SECOND ? 6 : 0).text);
}

static const char *count_parameter(bf_arena *arena, const char *name, int64_t count, int64_t least) {
  return count < least ? NULL : bf_arena_format(arena, "%s=%" PRId64, name, count);
}

const char *bf_link_parameters(bf_arena *arena, const char *path, json_t *parameters) {
  const char *all = NULL, *name;
  json_t *value;
  json_object_foreach (parameters, name, value) {
    all = BF_JOIN(arena, "&", all, parameter(arena, bf_link_encode(arena, name), json_string_value(value)));
  }
  return BF_JOIN(arena, "?", path, all);
}

const char *bf_link_query(bf_arena *arena, const char *path, const bf_query *query) {
  const char *parameters = BF_JOIN(
      arena, "&", parameter(arena, "source", query->source), parameter(arena, "q", query->search),
      parameter(arena, "stack", query->stack), parameter(arena, "gpu", query->gpu),
      parameter(arena, "group", query->group), parameter(arena, "shape", query->shape),
      parameter(arena, "user", query->user),
      parameter(arena, "benchmark", query->pattern_count ? query->patterns[0] : NULL),
      parameter(arena, "with", query->rival), parameter(arena, "kind", query->kinds),
      parameter(arena, "sort", query->sort), query->no_historic ? "historic=0" : NULL,
      time_parameter(arena, "at", query->at), time_parameter(arena, "since", query->period.since),
      time_parameter(arena, "until", query->period.until), count_parameter(arena, "after", query->after, 0),
      count_parameter(arena, "before", query->before, 0),
      count_parameter(arena, "page", query->page, *path ? 2 : 1));
  return parameters ? bf_arena_format(arena, "%s?%s", path, parameters) : path;
}

const char *bf_link_filter(bf_arena *arena, const char *path, const bf_query *query) {
  static const char *const typed[] = {"since", "until", "historic"};
  const char *all =
      BF_JOIN(arena, "&", parameter(arena, "source", query->source), parameter(arena, "user", query->user),
              parameter(arena, "benchmark", query->pattern_count ? query->patterns[0] : NULL),
              parameter(arena, "kind", query->kinds));
  for (size_t i = 0; i < BF_COUNT(typed); i++)
    all = BF_JOIN(arena, "&", all, parameter(arena, typed[i], bf_json_text(query->parameters, typed[i])));
  return BF_JOIN(arena, "?", path, all);
}

const char *bf_link_run(bf_arena *arena, const char *digest) {
  return bf_format_around(arena, "/runs/", digest, "");
}

const char *bf_link_participant(bf_arena *arena, const char *source, const json_t *object) {
  const char *id = bf_link_encode(arena, bf_json_text(object, "participant_id"));
  return id ? bf_arena_format(arena, "/users/id:%s?source=%s", id, bf_link_encode(arena, source)) : NULL;
}

const char *bf_link_benchmark(bf_arena *arena, const char *route, const char *source, const char *name,
                              const char *key, const bf_query *query) {
  bool suits = name && *name && *name != '.' && !name[strspn(name, BF_URL_UNRESERVED)];
  if (!key)
    return NULL;
  bf_query narrowed = query ? *query : BF_QUERY;
  narrowed.source = source;
  return bf_link_query(
      arena, bf_arena_format(arena, "%s/%s", route, bf_link_encode(arena, suits ? name : key)), &narrowed);
}

const char *bf_link_event(bf_arena *arena, const json_t *event) {
  const json_t *detail = bf_json_get(event, "detail");
  const char *source = bf_json_text(event, "source"), *run = bf_link_run(arena, bf_json_text(detail, "run"));
  bf_query board = BF_QUERY;
  board.stack = bf_json_text(detail, "stack");
  board.gpu = bf_json_text(detail, "gpu");
  /* By key, since the name may have changed since. */
  const char *benchmark =
      bf_link_benchmark(arena, "/boards", source, NULL, bf_json_text(event, "benchmark_key"), &board);
  return bf_format_or(run, bf_format_or(benchmark, bf_link_participant(arena, source, detail)));
}
