/* Events page by page, and the ones that a [notify] target has not been sent yet. */
#include "private.h"

#include <inttypes.h>

/* `ids` is an array as PostgreSQL writes it, or NULL for any id. */
static json_t *read_page(bf_db *db, const bf_query *query, const bf_names *filter, bool by_time,
                         const char *ids, bf_error *error) {
  int64_t only_source = BF_NONE;
  if (query->sources && query->no_historic) {
    bf_params sources = {0};
    bf_params_text(&sources, query->sources);
    if (!bf_db_query(db, bf_sql_only_source, &sources, bf_db_read_integer, &only_source, error))
      return NULL;
  }
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, filter->benchmarks);
  bf_params_text(&params, filter->user);
  bf_params_text(&params, query->kinds);
  bf_params_period(&params, query->period);
  bf_params_integer(&params, query->after);
  bf_params_integer(&params, query->before);
  bf_params_integer(&params, bf_limit_and_one(query->limit));
  bf_params_boolean(&params, query->no_historic);
  bf_params_boolean(&params, by_time);
  bf_params_text(&params, ids);
  bf_params_integer(&params, only_source);
  json_t *page = bf_query_document(db, bf_sql_event_page, &params, error);
  bf_cut_to_limit(page, "events", query->limit);

  json_t *events = json_object_get(page, "events");
  if (query->after != BF_NONE && json_is_true(json_object_get(page, "more")))
    json_object_set(page, "next", json_object_get(json_array_get(events, json_array_size(events) - 1), "id"));
  return page;
}

/* The user, the benchmark and the kinds, as far as the filter has them. */
static json_t *names_in(const bf_query *query, const bf_names *filter) {
  json_t *user = bf_json_read_text(filter->user), *benchmarks = bf_json_read_text(filter->benchmarks);
  const char *benchmark = bf_json_text(json_array_get(benchmarks, 0), "name");
  if (json_array_size(benchmarks) > 1)
    benchmark = query->benchmarks.items[0];
  json_t *names = json_pack("[s* s* s*]", bf_json_text(user, "name"), benchmark, query->kinds);
  json_decref(user);
  json_decref(benchmarks);
  return names;
}

/* The same filter by ids and keys, with which a follower outlasts a rename. */
static json_t *ids_in(const bf_names *filter) {
  json_t *user = bf_json_read_text(filter->user), *benchmarks = bf_json_read_text(filter->benchmarks);
  json_t *ids = json_pack("{sO* sO* s[]}", "source", bf_json_get(user, "source"), "participant_id",
                          bf_json_get(user, "id"), "benchmarks");
  BF_JSON_EACH (each, benchmarks)
    json_array_append_new(json_object_get(ids, "benchmarks"),
                          json_pack("{sO sO}", "source", bf_json_get(each, "source"), "benchmark_key",
                                    bf_json_get(each, "key")));
  json_decref(user);
  json_decref(benchmarks);
  return ids;
}

static json_t *reversed(const json_t *list) {
  json_t *copy = json_array();
  for (size_t left = json_array_size(list); left > 0; left--)
    json_array_append(copy, json_array_get(list, left - 1));
  return copy;
}

json_t *bf_answer_events(bf_db *db, const bf_query *query, bf_error *error) {
  bf_arena arena = {0};
  bf_names filter;
  json_t *page = NULL;
  /* An old board that is imported late has its lead changes stored last. */
  bool by_time =
      !query->as_command && query->after == BF_NONE && bf_text_equal(query->kinds, "leader.changed");
  if (bf_resolve_names(db, &arena, query, &filter, error)) {
    page = read_page(db, query, &filter, by_time, NULL, error);
    json_object_set_new(page, "filter", names_in(query, &filter));
    json_object_set_new(page, "filter_ids", ids_in(&filter));
    if (query->as_command && query->after == BF_NONE)
      json_object_set_new(page, "events", reversed(json_object_get(page, "events")));
  }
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

/* A target's backlog */

typedef struct {
  const char *benchmark;
  bf_match best; /* of any benchmark: a lesser match does not count */
  json_t *next;
  json_t *undecided; /* of other passes; they belong to `next` if its pass goes on after them */
  json_int_t count;
} collector;

static bool matches(const collector *self, const json_t *row) {
  const char *key = bf_json_text(row, "benchmark_key"), *name = bf_json_text(row, "benchmark");
  if (!self->benchmark)
    return true;
  return key && self->best && bf_text_match(self->benchmark, key, bf_text_or(name, key)) >= self->best;
}

static bool collect(void *context, json_t *row) {
  collector *self = context;
  if (!matches(self, row))
    return true;
  json_array_append(self->undecided, row);
  if (!self->count++ ||
      bf_text_equal(bf_json_text(row, "pass"), bf_json_text(json_array_get(self->next, 0), "pass"))) {
    json_array_extend(self->next, self->undecided);
    json_array_clear(self->undecided);
  }
  return true;
}

/* JSON's null if nothing has that name, which is no error: the user may not have entered yet. */
static json_t *look_up(bf_db *db, const char *sql, const char *sources, const char *name, bf_error *error) {
  if (!name)
    return json_array();
  bf_params params = {0};
  bf_params_text(&params, sources);
  bf_params_text(&params, name);
  return bf_query_document(db, sql, &params, error);
}

static bf_match best_match(const char *pattern, const json_t *benchmarks) {
  bf_match best = BF_MATCH_NONE;
  BF_JSON_EACH (each, benchmarks) {
    bf_match match = bf_text_match(pattern, bf_json_text(each, "key"), bf_json_text(each, "name"));
    best = BF_MAX(best, match);
  }
  return best;
}

static bool read_rows(bf_db *db, const bf_target_filter *filter, const json_t *state, const json_t *users,
                      collector *into, bf_error *error) {
  bf_arena arena = {0};
  bf_params params = {0};
  bf_params_integer(&params, bf_json_integer(state, "delivered_to"));
  bf_params_integer(&params, bf_json_integer(state, "newest"));
  bf_params_text(&params, filter->sources);
  if (!filter->user)
    bf_params_text(&params, NULL);
  else if (json_is_array(users))
    bf_params_text(&params, bf_canonical_text(&arena, users));
  else
    bf_params_text(&params, "[]");
  bf_params_text(&params, filter->kinds);
  bf_params_boolean(&params, filter->only_passed);
  bf_arena_free(&arena);
  return bf_query_rows(db, bf_sql_target_backlog, &params, collect, into, error);
}

json_t *bf_backlog(bf_db *db, const bf_target_filter *filter, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, filter->name);
  json_t *state = bf_query_document(db, bf_sql_target_state, &params, error);
  if (!state)
    return NULL;
  json_t *users = look_up(db, bf_sql_find_users, filter->sources, filter->user, error), *benchmarks = NULL;
  if (users)
    benchmarks = look_up(db, bf_sql_find_benchmarks, filter->sources, filter->benchmark, error);
  collector rows = {filter->benchmark, best_match(filter->benchmark, benchmarks), json_array(), json_array(),
                    0};
  bool read = benchmarks && read_rows(db, filter, state, users, &rows, error);
  const char *unmatched = NULL;
  if (json_is_null(users))
    unmatched = filter->user;
  else if (!rows.best)
    unmatched = filter->benchmark;
  json_object_update_new(
      state, json_pack("{so sI ss?}", "next", rows.next, "backlog", rows.count, "unmatched", unmatched));
  json_decref(rows.undecided);
  json_decref(users);
  json_decref(benchmarks);
  if (read)
    return state;
  json_decref(state);
  return NULL;
}

json_t *bf_backlog_events(bf_db *db, const json_t *next, size_t limit, bf_error *error) {
  bf_buffer ids = {0};
  bf_buffer_char(&ids, '{');
  for (size_t i = 0; i < BF_MIN(limit, json_array_size(next)); i++)
    bf_buffer_format(&ids, "%s%" PRId64, i ? "," : "", bf_json_integer(json_array_get(next, i), "id"));
  bf_buffer_char(&ids, '}');
  bf_query oldest_first = BF_QUERY;
  oldest_first.after = 0;
  json_t *page = read_page(db, &oldest_first, &(bf_names){0}, false, bf_buffer_string(&ids), error);
  json_t *events = json_incref(json_object_get(page, "events"));
  json_decref(page);
  bf_buffer_free(&ids);
  return events;
}
