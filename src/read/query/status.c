/* How far the archive can be trusted: `status` and `rejects` for its operator, and the health for visitors.
 */
#include "private.h"

static bool append_row(void *array, json_t *row) {
  return json_array_append(array, row) == 0;
}

static json_t *collect(bf_db *db, const char *sql, bf_params *params, bf_error *error) {
  json_t *rows = json_array();
  if (bf_query_rows(db, sql, params, append_row, rows, error))
    return rows;
  json_decref(rows);
  return NULL;
}

static bool look_back(bf_db *db, json_t *source, bf_time since, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, bf_json_text(source, "source"));
  bf_params_time(&params, since);
  json_t *past = bf_query_document(db, bf_sql_look_back, &params, error);
  return past && json_object_update_new(source, past) == 0;
}

/* An array of the sources. With a `since`, each has its passes and outages from then on. */
json_t *bf_answer_status(bf_db *db, const bf_query *query, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_integer(&params, query->max_age);
  bf_params_time(&params, query->period.since);
  json_t *sources = collect(db, bf_sql_status, &params, error);
  BF_JSON_EACH (source, sources) {
    if (query->period.since != BF_NONE && !look_back(db, source, query->period.since, error)) {
      json_decref(sources);
      return NULL;
    }
  }
  return sources;
}

json_t *bf_answer_rejects(bf_db *db, const bf_query *query, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_boolean(&params, query->with_resolved);
  return collect(db, bf_sql_rejects, &params, error);
}

json_t *bf_answer_health(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, "sources", bf_sql_source_health);
  bf_query_fetch_page(&self, "benchmarks", bf_sql_benchmarks_with_warnings);
  return bf_query_end(&self);
}

/* An array of the sources that are to be credited, with `attribution`, `url` and `terms`. */
json_t *bf_answer_credits(bf_db *db, const bf_query *query, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  return collect(db, bf_sql_credits, &params, error);
}
