#include "base/json.h"
#include "query_files.h"
#include "read/query/query.h"

static json_t *read_page(bf_db *db, const bf_query *query, const bf_names *filter, bool by_time,
                         bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, filter->benchmarks);
  bf_params_text(&params, filter->user);
  bf_params_text(&params, query->kinds);
  bf_params_time(&params, query->period.since);
  bf_params_time(&params, query->period.until == BF_NEVER ? BF_NONE : query->period.until);
  bf_params_integer(&params, query->after);
  bf_params_integer(&params, query->before);
  bf_params_integer(&params, bf_limit_and_one(query->limit));
  bf_params_boolean(&params, query->no_historic);
  bf_params_boolean(&params, by_time);
  json_t *page = bf_query_document(db, bf_sql_event_page, &params, error);
  bf_cut_to_limit(page, "events", query->limit);

  json_t *events = json_object_get(page, "events");
  if (query->after != BF_NONE && json_is_true(json_object_get(page, "more")))
    json_object_set(page, "next", json_object_get(json_array_get(events, json_array_size(events) - 1), "id"));
  return page;
}

json_t *bf_event_page(bf_db *db, const bf_query *query, const bf_names *filter, bf_error *error) {
  return read_page(db, query, filter, false, error);
}

/* The user, the benchmark and the kinds, as far as the filter has them. */
static json_t *names_in(const bf_query *query, const bf_names *filter) {
  json_t *user = bf_json_read_text(filter->user), *benchmarks = bf_json_read_text(filter->benchmarks);
  const char *benchmark = json_array_size(benchmarks) > 1
                              ? query->patterns[0]
                              : bf_json_text(json_array_get(benchmarks, 0), "name");
  json_t *names = json_pack("[s* s* s*]", bf_json_text(user, "name"), benchmark, query->kinds);
  json_decref(user);
  json_decref(benchmarks);
  return names;
}

json_t *bf_answer_events(bf_db *db, const bf_query *query, bf_error *error) {
  bf_arena arena = {0};
  bf_names filter;
  bool resolved = bf_resolve_names(db, &arena, query, &filter, error);
  /* An old board that is imported late has its lead changes stored last. */
  bool by_time = query->after == BF_NONE && bf_text_equal(query->kinds, "leader.changed");
  json_t *page = resolved ? read_page(db, query, &filter, by_time, error) : NULL;
  json_object_set_new(page, "filter", resolved ? names_in(query, &filter) : NULL);
  bf_arena_free(&arena);
  return page;
}

void bf_query_recent_events(bf_query_context *self, const char *member, bf_query recent) {
  if (!self->document)
    return;
  recent.sources = self->query.sources;
  recent.user = self->query.user;
  json_t *page = bf_answer_events(self->db, &recent, self->error);
  bf_query_add(self, member, json_incref(json_object_get(page, "events")));
  json_decref(page);
}
