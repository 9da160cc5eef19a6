/* The adapter of every source of one's own. Such a source takes tables, and also traces in FlashInfer-Bench's
 * format, which that adapter maps. A table's task has no scope, and a trace file's has one. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

extern const bf_adapter bf_flashinfer_bench_adapter;

static const void *configure(bf_adapter *copy, const bf_map *values, bf_arena *arena, bf_error *error) {
  const table_section *section = table_section_read(values, arena, error);
  /* With the section in the task, an unchanged table is mapped again when the section changes. */
  copy->root.context = section ? section->mark : NULL;
  copy->dataset = bf_flashinfer_bench_adapter.dataset;
  return section;
}

static double regression(const void *section) {
  return ((const table_section *)section)->regression;
}

/* ---- Files ---- */

/* Only --source tells one's own traces from the public dataset's. For any other file, the error stays. */
static bool recognise_traces(const bf_file *file, bf_sink *sink, bf_error *error) {
  bf_error refusal = {BF_ERROR_NOT_FOUND};
  if (file->is_for_named_source && bf_flashinfer_bench_adapter.files->recognise(file, sink, &refusal))
    return true;
  if (refusal.kind != BF_ERROR_NOT_FOUND)
    *error = refusal;
  return false;
}

static bool recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  bf_stream *text = bf_stream_of_bytes(file->body, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE);
  if (!table_read_rows(bf_sink_settings(sink), text, NULL, NULL, error))
    return recognise_traces(file, sink, error);
  if (file->revision && file->is_for_named_source)
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "--revision is the commit of a public dataset, and a table has none");
  /* Each file is a task, so that mending it closes its own rejects and no other file's. */
  const char *key = bf_arena_format(
      arena, "table %s", bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(file->location)), 16));
  const table_section *section = bf_sink_settings(sink);
  bf_follow(sink, &(bf_task){key, "", "", section->mark, .lines = true});
  return true;
}

/* ---- Rows ---- */

/* By content, since a row's number changes when others are added. */
static void reject(bf_sink *sink, const bf_reply *reply, bf_arena *arena, const table_row *row,
                   const char *fault) {
  json_t *content = json_pack("[s]", reply->task->key);
  BF_EACH (cell, row->cells)
    json_array_append_new(content, json_string(cell->text));
  const char *item =
      bf_arena_format(arena, "row %s", bf_digest_start(arena, bf_digest_of_new_json(content), 16));
  bf_reject_unnamed_row(sink, item, table_row_message(arena, row->number, fault));
}

static bool is_unambiguous(const table_row *row, const table_result *result, bf_error *error) {
  if (result->latency.is_ambiguous)
    return BF_FAIL(
        error, BF_ERROR_INVALID,
        "column %.100s: '%.100s' is ambiguous, since its mark could be decimal or group thousands; "
        "write it as 1.2345 or 1234",
        result->latency_column, result->latency_text);
  if (!row->rival)
    return true;
  return BF_FAIL(
      error, BF_ERROR_INVALID,
      "column %.100s: it has %.100s, and row %" PRId64 " has a different latency or version for the "
      "same result at the same time, so neither is taken; give them a time each, or add to the shape "
      "what tells them apart",
      result->latency_column, result->latency_text, row->rival);
}

static void map_row(bf_sink *sink, const bf_reply *reply, bf_arena *arena, const table_row *row) {
  const table_section *section = bf_sink_settings(sink);
  if (row->fault) {
    reject(sink, reply, arena, row, row->fault);
    return;
  }
  if (!table_row_is_wanted(section, arena, row))
    return;
  table_result result;
  bf_error error;
  if (table_result_read(section, arena, row, &result, &error) && is_unambiguous(row, &result, &error))
    bf_emit_timing(sink, &result.timing);
  else
    reject(sink, reply, arena, row, error.message);
  table_result_free(&result);
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (*reply->task->scope)
    return bf_flashinfer_bench_adapter.map(reply, sink, error);
  /* The standard columns would give rejects, or worse, other results. */
  const table_section *section = bf_sink_settings(sink);
  if (reply->task->context && !section->mark)
    return BF_FAIL(
        error, BF_ERROR_USAGE,
        "its table was read with the columns that a section [source %s] named, and the configuration "
        "has none now; give that file with --config",
        bf_sink_source(sink));
  bool is_row = true;
  for (bf_bytes rest = reply->body; is_row && rest.size;) {
    bf_arena arena = {0};
    table_row row;
    is_row = table_row_of_line(&arena, bf_bytes_take_line(&rest), &row);
    if (is_row)
      map_row(sink, reply, &arena, &row);
    bf_arena_free(&arena);
  }
  return is_row || BF_FAIL(error, BF_ERROR_INVALID, "not the rows of a table");
}

const bf_adapter bf_table_adapter = {
    .name = BF_TABLE_TYPE,
    .version = 1,
    .root = {"table", "", "", .lines = true},
    .map = map,
    .files = &(const bf_files){recognise},
    .configurable = &(const bf_configurable){table_keys, configure, table_to_lines, regression},
};
