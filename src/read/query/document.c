#include "base/json.h"
#include "read/query/query.h"

typedef struct {
  bf_row_visitor visit;
  void *context;
  bf_error *error;
  bool unreadable;
} stream;

static bool read_row(bf_record *record, void *context) {
  stream *self = context;
  const char *text = bf_record_text(record);
  json_t *row = text ? bf_json_read(bf_bytes_of(text), BF_JSON_TRUSTED, self->error) : json_null();
  self->unreadable = !row;
  bool going_on = row && self->visit(self->context, row);
  json_decref(row);
  return going_on;
}

bool bf_query_rows(bf_db *db, const char *sql, bf_params *params, bf_row_visitor visit, void *context,
                   bf_error *error) {
  stream self = {visit, context, error, false};
  return bf_db_query(db, sql, params, read_row, &self, error) && !self.unreadable;
}

static bool keep_row(void *context, json_t *row) {
  json_t **document = context;
  json_decref(*document);
  *document = json_incref(row);
  return true;
}

json_t *bf_query_document(bf_db *db, const char *sql, bf_params *params, bf_error *error) {
  json_t *document = json_null();
  if (bf_query_rows(db, sql, params, keep_row, &document, error))
    return document;
  json_decref(document);
  return NULL;
}

bool bf_query_begin_snapshot(bf_db *db, bf_error *error) {
  return bf_db_script(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error);
}
