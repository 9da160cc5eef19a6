#include "query/status.h"

#include "query/document.h"
#include "query_files.h"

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

json_t *bf_query_status(bf_db *db, const char *sources, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, sources);
  return collect(db, bf_sql_status, &params, error);
}

json_t *bf_query_rejects(bf_db *db, const char *sources, bool with_resolved, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, sources);
  bf_params_boolean(&params, with_resolved);
  return collect(db, bf_sql_rejects, &params, error);
}
