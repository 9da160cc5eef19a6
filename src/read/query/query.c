/* What all answerers share: the snapshot that they read from, statements that return JSON, and the steps by
 * which a document grows. */
#include "adapter/core.h"
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

typedef struct {
  bf_row_visitor visit;
  void *context;
  bf_error *error;
  bool unreadable;
} stream;

static bool read_row(bf_record *record, void *context) {
  stream *self = context;
  const char *text = bf_record_text(record);
  json_t *row = json_null();
  if (text)
    row = bf_json_read(bf_bytes_of(text), BF_JSON_TRUSTED, self->error);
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

/* Every statement until bf_db_end sees the same data. */
static bool begin_snapshot(bf_db *db, bf_error *error) {
  return bf_db_script(db, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", error);
}

bool bf_begin_long_read(bf_db *db, bf_error *error) {
  bf_db_set_patience(db, BF_HOUR);
  return begin_snapshot(db, error);
}

bool bf_begin_asking(bf_db *db, bf_error *error) {
  return begin_snapshot(db, error) && bf_db_script(db, bf_sql_plan_with_values, error);
}

json_t *bf_ask(bf_db *db, bf_answerer *answer, const bf_query *query, bf_error *error) {
  json_t *document = NULL;
  if (bf_begin_asking(db, error))
    document = answer(db, query, error);
  if (bf_db_end(db, document, error))
    return document;
  json_decref(document);
  return NULL;
}

void bf_blame(const bf_query *query, const char *parameter) {
  json_object_set_new(query->fault, "parameter", json_string(parameter));
}

const char *bf_one_source(bf_arena *arena, const char *name) {
  return bf_canonical_text_of_new(arena, json_pack("[s]", name));
}

bool bf_check_source_name(bf_db *db, const bf_config *config, const char *name, bf_error *error) {
  if (!name || bf_config_has_source(config, name))
    return true;
  json_t *stored = bf_query_document(db, bf_sql_source_names, NULL, error);
  bool is_stored = bf_json_find_text(stored, name) >= 0;
  bf_buffer known = {0};
  BF_JSON_EACH (each, stored)
    bf_buffer_format(&known, ", %s", json_string_value(each));
  BF_EACH (source, config->sources)
    if (!source->lacks_section && bf_json_find_text(stored, source->name) < 0)
      bf_buffer_format(&known, ", %s", source->name);
  if (stored && !is_stored)
    bf_error_set(error, BF_ERROR_USAGE, "unknown source '%.100s'; the sources are %s", name,
                 known.size ? known.data + strlen(", ") : "none");
  bf_buffer_free(&known);
  json_decref(stored);
  return is_stored;
}

bool bf_check_sources(bf_db *db, const bf_query *query, bf_error *error) {
  json_t *named = bf_json_read_text(query->sources);
  bool are_known = true;
  BF_JSON_EACH (each, named)
    are_known = are_known && bf_check_source_name(db, query->config, json_string_value(each), error);
  json_decref(named);
  if (!are_known)
    bf_blame(query, "source");
  return are_known;
}

bf_params bf_query_params(const bf_query_context *self) {
  const bf_query *query = &self->query;
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_integer(&params, bf_json_integer(self->benchmark ? self->benchmark : self->user, "source_id"));
  bf_params_text(&params, bf_json_text(self->benchmark, "key"));
  bf_params_text(&params, bf_json_text(self->user, "id"));
  bf_params_text(&params, query->stack);
  bf_params_text(&params, query->gpu);
  bf_params_time(&params, query->at);
  bf_params_integer(&params, bf_limit_and_one(query->limit));
  bf_params_integer(&params, BF_MAX(query->page - 1, 0) * query->limit);
  bf_params_text(&params, bf_text_or(query->group, query->search));
  return params;
}

void bf_params_collection_sizes(bf_params *params) {
  bf_arena arena = {0};
  json_t *metrics = json_object();
  for (const bf_adapter *const *adapter = bf_adapters; *adapter; adapter++)
    if ((*adapter)->scoring)
      json_object_set_new(metrics, (*adapter)->name, json_string((*adapter)->scoring->collection_size));
  bf_params_text(params, bf_canonical_text_of_new(&arena, metrics));
  bf_arena_free(&arena);
}

void bf_params_period(bf_params *params, bf_period period) {
  bf_params_time(params, period.since);
  bf_params_time(params, period.until == BF_NEVER ? BF_NONE : period.until);
}

void bf_query_fetch(bf_query_context *self, const char *member, const char *sql) {
  if (!self->document)
    return;
  bf_params params = bf_query_params(self);
  bf_query_add(self, member, bf_query_document(self->db, sql, &params, self->error));
}

bool bf_query_fetch_page(bf_query_context *self, const char *list, const char *sql) {
  bf_query_fetch(self, list, sql);
  bf_cut_to_limit(self->document, list, self->query.limit);
  return bf_json_holds(self->document, "more");
}

void bf_query_fail(bf_query_context *self) {
  json_decref(self->document);
  self->document = NULL;
}

void bf_query_add(bf_query_context *self, const char *member, json_t *value) {
  if (!value)
    bf_query_fail(self);
  else if (member)
    json_object_set_new(self->document, member, value);
  else
    json_object_update_new(self->document, value);
}

int64_t bf_limit_and_one(int64_t limit) {
  if (!limit || limit >= INT32_MAX)
    return BF_NONE;
  return limit + 1;
}

void bf_cut_to_limit(json_t *object, const char *list, int64_t limit) {
  bool more = limit && json_array_remove(json_object_get(object, list), (size_t)limit) == 0;
  json_object_set_new(object, "more", json_boolean(more));
}

void bf_query_warnings_of_each(bf_query_context *self, const json_t *objects) {
  if (!self->document || !json_array_size(objects))
    return;
  json_t *asked = json_array();
  BF_JSON_EACH (each, objects)
    json_array_append_new(asked, json_pack("[s? s? s? s?]", bf_json_text(each, "source"),
                                           bf_json_text(each, "benchmark_key"), bf_json_text(each, "gpu"),
                                           bf_json_text(each, "stack")));
  bf_params params = {0};
  bf_params_text(&params, bf_canonical_text_of_new(&self->arena, asked));
  json_t *warnings = bf_query_document(self->db, bf_sql_warnings, &params, self->error);
  BF_JSON_EACH (each, objects)
    json_object_set(each, "doubt", json_array_get(warnings, each_index));
  if (!warnings)
    bf_query_fail(self);
  json_decref(warnings);
}

void bf_query_warnings(bf_query_context *self, json_t *object) {
  json_t *one = json_pack("[O?]", object);
  bf_query_warnings_of_each(self, one);
  json_decref(one);
}
