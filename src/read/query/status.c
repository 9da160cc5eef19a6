#include "base/json.h"
#include "query_files.h"
#include "read/query/query.h"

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

json_t *bf_query_status(bf_db *db, const char *sources, bf_duration max_age, bf_time since, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, sources);
  bf_params_integer(&params, max_age);
  json_t *found = collect(db, bf_sql_status, &params, error);
  for (size_t i = 0; since != BF_NONE && i < json_array_size(found); i++) {
    if (!look_back(db, json_array_get(found, i), since, error)) {
      json_decref(found);
      return NULL;
    }
  }
  return found;
}

json_t *bf_query_rejects(bf_db *db, const char *sources, bool with_resolved, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, sources);
  bf_params_boolean(&params, with_resolved);
  return collect(db, bf_sql_rejects, &params, error);
}
