/* The addresses of pages, and the cells that lead to them. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

const char *bf_link_encode(bf_arena *arena, const char *text) {
  /* A browser would take a name such as a/../b for a way through folders. */
  bool has_dot_segment = text && (strstr(text, "/.") || strstr(text, "./"));
  return bf_url_escape(arena, text, has_dot_segment ? ":," : ":/,");
}

static const char *parameter(bf_arena *arena, const char *name, const char *value) {
  return bf_phrase(arena, NULL, "%s=%s", name, bf_link_encode(arena, value));
}

static const char *time_parameter(bf_arena *arena, const char *name, bf_time time) {
  if (time == BF_NONE || time == BF_NEVER)
    return NULL;
  return parameter(arena, name, bf_time_format(time, time % BF_SECOND ? 6 : 0).text);
}

static const char *count_parameter(bf_arena *arena, const char *name, int64_t count, int64_t least) {
  if (count < least)
    return NULL;
  return bf_arena_format(arena, "%s=%" PRId64, name, count);
}

static const char *benchmark_parameter(bf_arena *arena, const bf_query *query) {
  return query->benchmarks.count ? parameter(arena, "benchmark", query->benchmarks.items[0]) : NULL;
}

const char *bf_link_parameters(bf_arena *arena, const char *path, json_t *parameters) {
  const char *all = NULL, *name;
  json_t *value;
  json_object_foreach (parameters, name, value) {
    all = BF_JOIN(arena, "&", all, parameter(arena, bf_link_encode(arena, name), json_string_value(value)));
  }
  return bf_phrase(arena, NULL, "[%s][?%s]", path, all);
}

const char *bf_link_query(bf_arena *arena, const char *path, const bf_query *query) {
  /* A link to the same page always names its number, or it might be empty. */
  int64_t first_page_named = *path ? 2 : 1;
  const char *parameters = BF_JOIN(
      arena, "&", parameter(arena, "source", query->source), parameter(arena, "q", query->search),
      parameter(arena, "stack", query->stack), parameter(arena, "gpu", query->gpu),
      parameter(arena, "group", query->group), parameter(arena, "shape", query->shape),
      parameter(arena, "solution", query->solution), parameter(arena, "user", query->user),
      benchmark_parameter(arena, query), parameter(arena, "with", query->rival),
      parameter(arena, "kind", query->kinds), parameter(arena, "collection", query->collection),
      parameter(arena, "sort", query->sort), query->no_historic ? "historic=0" : NULL,
      time_parameter(arena, "at", query->at), time_parameter(arena, "since", query->period.since),
      time_parameter(arena, "until", query->period.until), count_parameter(arena, "after", query->after, 0),
      count_parameter(arena, "before", query->before, 0),
      count_parameter(arena, "page", query->page, first_page_named));
  if (!parameters)
    return path;
  return bf_arena_format(arena, "%s?%s", path, parameters);
}

const char *bf_link_filter(bf_arena *arena, const char *path, const bf_query *query) {
  static const char *const typed[] = {"since", "until", "historic"};
  const char *all =
      BF_JOIN(arena, "&", parameter(arena, "source", query->source), parameter(arena, "user", query->user),
              benchmark_parameter(arena, query), parameter(arena, "kind", query->kinds));
  for (size_t i = 0; i < BF_COUNT(typed); i++)
    all = BF_JOIN(arena, "&", all, parameter(arena, typed[i], bf_json_text(query->parameters, typed[i])));
  return BF_JOIN(arena, "?", path, all);
}

const char *bf_link_run(bf_arena *arena, const char *digest) {
  return bf_phrase(arena, NULL, "/runs/%s", digest);
}

bf_cell bf_cell_of_run(bf_arena *arena, const json_t *run) {
  const char *digest = bf_json_text(run, "digest");
  return (bf_cell){bf_format_run(arena, bf_json_text(run, "external_id"), digest),
                   bf_link_run(arena, digest)};
}

const char *bf_format_user_id(bf_arena *arena, const json_t *object) {
  return bf_phrase(arena, object, "id:{participant_id}");
}

bf_cell bf_cell_of_participant(bf_arena *arena, const json_t *owner, const json_t *object) {
  const char *user = bf_link_encode(arena, bf_format_user_id(arena, object));
  const char *source = bf_link_encode(arena, bf_json_text(owner, "source"));
  return (bf_cell){bf_json_text(object, "participant"),
                   bf_phrase(arena, NULL, "/users/%s?source=%s", user, source)};
}

const char *bf_link_benchmark(bf_arena *arena, const char *route, const char *source, const char *name,
                              const char *key, const bf_query *query) {
  if (!key)
    return NULL;
  bool suits_a_path = name && *name && *name != '.' && !name[strspn(name, BF_URL_UNRESERVED)];
  if (!suits_a_path)
    name = bf_link_encode(arena, key);
  bf_query narrowed = query ? *query : BF_QUERY;
  narrowed.source = source;
  return bf_link_query(arena, bf_arena_format(arena, "%s/%s", route, name), &narrowed);
}

const char *bf_link_own_benchmark(bf_arena *arena, const char *route, const json_t *object,
                                  const bf_query *query) {
  return bf_link_benchmark(arena, route, bf_json_text(object, "source"), bf_json_text(object, "benchmark"),
                           bf_json_text(object, "benchmark_key"), query);
}

bf_cell bf_cell_of_solution(bf_arena *arena, const json_t *benchmark, const json_t *object, const char *gpu) {
  bf_query one = BF_QUERY;
  one.solution = bf_json_text(object, "solution");
  one.gpu = gpu;
  return (bf_cell){one.solution, bf_link_own_benchmark(arena, "/benchmarks", benchmark, &one)};
}

const char *bf_link_event(bf_arena *arena, const json_t *event) {
  const json_t *detail = bf_json_get(event, "detail");
  const char *key = bf_json_text(event, "benchmark_key");
  if (bf_json_text(detail, "run"))
    return bf_link_run(arena, bf_json_text(detail, "run"));
  if (!key)
    return bf_cell_of_participant(arena, event, detail).link;
  bf_query board = BF_QUERY;
  board.stack = bf_json_text(detail, "stack");
  board.gpu = bf_json_text(detail, "gpu");
  /* By key, since the name may have changed since. */
  return bf_link_benchmark(arena, "/boards", bf_json_text(event, "source"), NULL, key, &board);
}
