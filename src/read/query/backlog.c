#include "base/json.h"
#include "manifest/manifest.h"
#include "query_files.h"
#include "read/query/query.h"

enum { PAGE = 1000 };

typedef struct {
  const char *benchmark;
  bf_match best; /* of any benchmark: a lesser match does not count */
  json_t *next;
  json_t *undecided; /* of other passes; they belong to `next` if its pass goes on after them */
  json_int_t count;
} collector;

static bool matches(const collector *self, const json_t *row) {
  const char *key = bf_json_text(row, "benchmark_key"), *name = bf_json_text(row, "benchmark");
  return !self->benchmark ||
         (key && self->best && bf_text_match(self->benchmark, key, name ? name : key) >= self->best);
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
  bf_params_text(&params, !filter->user          ? NULL
                          : json_is_array(users) ? bf_canonical_text(&arena, users)
                                                 : "[]");
  bf_params_text(&params, filter->kinds);
  bf_params_boolean(&params, filter->only_passed);
  bf_arena_free(&arena);
  return bf_query_rows(db, bf_sql_target_backlog, &params, collect, into, error);
}

json_t *bf_backlog(bf_db *db, const bf_target_filter *filter, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, filter->name);
  json_t *state = bf_query_document(db, bf_sql_target_state, &params, error);
  json_t *users = state ? look_up(db, bf_sql_find_users, filter->sources, filter->user, error) : NULL;
  json_t *benchmarks =
      users ? look_up(db, bf_sql_find_benchmarks, filter->sources, filter->benchmark, error) : NULL;
  collector rows = {filter->benchmark, best_match(filter->benchmark, benchmarks), json_array(), json_array(),
                    0};
  bool read = benchmarks && read_rows(db, filter, state, users, &rows, error);
  const char *unmatched = json_is_null(users) ? filter->user : rows.best ? NULL : filter->benchmark;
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
  json_t *events = json_array();
  limit = BF_MIN(limit, json_array_size(next));
  bf_query query = BF_QUERY;
  query.limit = PAGE;
  query.before = bf_json_integer(json_array_get(next, limit - 1), "id") + 1;
  while (json_array_size(events) < limit) {
    query.after = bf_json_integer(json_array_get(next, json_array_size(events)), "id") - 1;
    json_t *page = bf_event_page(db, &query, &(bf_names){0}, error);
    if (!page) {
      json_decref(events);
      return NULL;
    }
    BF_JSON_EACH (event, json_object_get(page, "events"))
      if (bf_json_integer(event, "id") ==
          bf_json_integer(json_array_get(next, json_array_size(events)), "id"))
        json_array_append(events, event);
    json_decref(page);
  }
  return events;
}
