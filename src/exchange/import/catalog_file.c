#include "base/json.h"
#include "base/stream.h"
#include "private.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_FIRST_LINE = 1 << 18 };

/* NULL, with the error set, unless the line is a {table, row}. */
static json_t *read_line(const bf_lines *lines, bf_error *error) {
  json_t *line = !lines->too_long && bf_text_check_part(lines->text, error)
                     ? bf_json_read(lines->text, BF_JSON_REPAIR, error)
                     : NULL;
  if (bf_json_text(line, "table") && json_is_object(json_object_get(line, "row")))
    return line;
  if (lines->too_long)
    bf_error_set(error, BF_ERROR_LIMIT, "longer than the limit of %zu bytes (max-reply-size)",
                 lines->longest);
  else if (line)
    bf_error_set(error, BF_ERROR_INVALID, "not an object with a table and a row");
  json_decref(line);
  return NULL;
}

bool bf_is_catalog(bf_stream *stream) {
  bf_error ignored;
  bf_lines lines = {stream, LONGEST_FIRST_LINE};
  json_t *line = bf_lines_next(&lines) ? read_line(&lines, &ignored) : NULL;
  bool is_catalog = line;
  json_decref(line);
  (void)!bf_lines_close(&lines, &ignored);
  return is_catalog;
}

/* Only the lines that have the table's name anywhere are parsed, unless `checks_all`. */
static void each_row(bf_catalog *self, const char *table, bool checks_all, bf_catalog_visitor visit,
                     void *context) {
  bf_error error = {0};
  bf_lines lines = {bf_stream_of_file(self->path, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE), self->longest_line};
  bool going_on = true;
  while (going_on && !bf_stop_requested() && bf_lines_next(&lines)) {
    if (!checks_all && !memmem(lines.text.data, lines.text.size, table, strlen(table)))
      continue;
    json_t *line = read_line(&lines, &error);
    if (!line && !self->fault.kind)
      bf_error_set(&self->fault, error.kind, "line %zu: %s", lines.number, error.message);
    if (bf_text_equal(bf_json_text(line, "table"), table))
      going_on = visit(context, json_object_get(line, "row"), lines.number);
    json_decref(line);
  }
  if (!bf_lines_close(&lines, &error))
    self->fault = error;
}

void bf_catalog_each_run(bf_catalog *self, bf_catalog_visitor visit, void *context) {
  each_row(self, "benchmark_runs", !self->parts.count, visit, context);
}

/* ---- Parts ---- */

static bf_catalog_part *wanted(const bf_catalog *self, const char *digest) {
  return digest ? bf_map_get(&self->parts, digest) : NULL;
}

static void want(bf_catalog *self, const char *digest) {
  if (digest && !wanted(self, digest))
    bf_map_put(&self->parts, &self->arena, bf_arena_text(&self->arena, digest),
               BF_NEW(&self->arena, bf_catalog_part));
}

void bf_catalog_want_parts(bf_catalog *self, const json_t *run_row) {
  want(self, bf_json_text_at(run_row, "manifest.run.spec.implementationDigest"));
  want(self, bf_json_text_at(run_row, "manifest.run.spec.workloadDigest"));
}

static const char *as_text(bf_catalog *self, const json_t *row) {
  char *dumped = json_dumps(row, JSON_COMPACT);
  const char *text = bf_arena_text(&self->arena, dumped);
  free(dumped);
  return text;
}

static bool keep_if_wanted(bf_catalog *self, const json_t *row, const char *digest_column) {
  bf_catalog_part *part = wanted(self, bf_json_text(row, digest_column));
  if (part && !part->row)
    part->row = as_text(self, row);
  return part;
}

static bool keep_implementation(void *self, json_t *row, size_t line) {
  (void)line;
  if (keep_if_wanted(self, row, "implementationDigest"))
    want(self, bf_json_text_at(row, "manifest.spec.operation.specDigest"));
  return true;
}

static bool keep_workload(void *context, json_t *row, size_t line) {
  (void)line;
  bf_catalog *self = context;
  bf_catalog_part *operation = wanted(self, bf_json_text_at(row, "manifest.spec.operationSpecDigest"));
  if (!keep_if_wanted(self, row, "workloadDigest") && operation &&
      bf_text_equal(bf_json_text_at(row, "manifest.kind"), "WorkloadCase"))
    BF_PUSH(&self->arena, operation->cases, as_text(self, row));
  return true;
}

static bool keep_operation(void *self, json_t *row, size_t line) {
  (void)line;
  keep_if_wanted(self, row, "semanticDigest");
  return true;
}

/* A row comes after those that it points to, so which are needed is learnt from the last table backwards. */
void bf_catalog_load_parts(bf_catalog *self) {
  each_row(self, "implementations", false, keep_implementation, self);
  each_row(self, "workloads", false, keep_workload, self);
  each_row(self, "operations", false, keep_operation, self);
}

bf_catalog_part *bf_catalog_find(const bf_catalog *self, const char *digest) {
  bf_catalog_part *part = wanted(self, digest);
  return part && part->row ? part : NULL;
}
