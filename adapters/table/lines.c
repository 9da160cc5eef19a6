/* Writes a table as JSON Lines, one for each row:
 *
 *   {"row":2,"cells":["benchmark","softmax","latency_us","10.5"]}
 *
 * The core cuts those into pieces, and maps and keeps each alone. So whatever takes the whole table is
 * settled here: the rows are put in the order of their times, `rival` names a row that contradicts this one,
 * and `comma` says what a comma in a number means. Memory grows by one small entry for each row. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

/* A table in which so many rows are bad, and none is good, fails with one message. */
enum { MOST_BAD_ROWS_ALONE = 100, CHUNK = 1 << 16 };

typedef struct {
  bf_time time;             /* BF_NONE for a row without one, and for a bad row */
  uint64_t series, figures; /* the starts of digests; no series for a bad row */
  int64_t offset;           /* of its line in the draft */
  uint32_t size, number;
  uint32_t rival; /* a row with other figures for the same result, or 0 */
} entry;

typedef struct {
  const table_section *section;
  bf_time now;
  bf_spool draft;
  bf_buffer unwritten;
  bf_buffer entries;
  size_t good, passed_over, without_unit;
  bf_error first_fault;
  bool has_comma[TABLE_COMMA_GROUPS + 1];
} writer;

/* ---- The draft, in the table's own order ---- */

static bool flush(bf_buffer *text, bf_spool *spool, size_t least, bf_error *error) {
  if (!text->size || text->size < least)
    return true;
  bool added = bf_spool_add(spool, bf_buffer_bytes(text), error);
  bf_buffer_resize(text, 0);
  return added && bf_may_go_on(error);
}

static void add_fault(bf_buffer *line, const char *fault) {
  bf_buffer_text(line, ",\"fault\":");
  bf_canonical_add_string(line, bf_bytes_of(fault));
}

/* It lacks its closing brace, since members may follow. */
static void add_line(bf_buffer *line, const table_row *row) {
  bf_buffer_format(line, "{\"row\":%" PRId64 ",\"cells\":[", row->number);
  BF_EACH (cell, row->cells) {
    if (cell > row->cells.items)
      bf_buffer_char(line, ',');
    bf_canonical_add_string(line, bf_bytes_of(cell->column.name));
    bf_buffer_char(line, ',');
    bf_canonical_add_string(line, bf_bytes_of(cell->text));
  }
  bf_buffer_char(line, ']');
  if (row->fault)
    add_fault(line, row->fault);
}

static uint64_t start_of(bf_digest digest) {
  uint64_t start;
  memcpy(&start, digest.bytes, sizeof start);
  return start | 1;
}

/* A time far ahead would stay the newest for good. A day allows for local times that have no zone. */
static void judge(writer *self, bf_arena *arena, table_row *row, entry *noted, bf_error *fault) {
  table_result result;
  const bf_timing *timing = &result.timing;
  bool is_good = table_result_read(self->section, arena, row, &result, fault);
  if (is_good && timing->measured_at > self->now + BF_DAY) {
    bf_error_set(fault, BF_ERROR_INVALID, "column %.100s: %s lies in the future",
                 bf_text_or(result.time_column, "time"), bf_time_format(timing->measured_at, 0).text);
    row->fault = bf_arena_text(arena, fault->message);
  } else if (is_good) {
    if (timing->measured_at != BF_NONE)
      noted->time = timing->measured_at - timing->measured_at % BF_MILLISECOND;
    noted->series = start_of(bf_timing_series(timing, ""));
    noted->figures =
        start_of(bf_digest_of_new_json(json_pack("[f s?]", timing->latency_ms, timing->version)));
    self->has_comma[result.latency.shows] = true;
    self->good++;
  }
  self->without_unit += result.lacks_unit;
  table_result_free(&result);
}

static bool take_row(void *context, bf_arena *arena, table_row *row, bf_error *error) {
  writer *self = context;
  if (!row->fault && !table_row_is_wanted(self->section, arena, row)) {
    self->passed_over++;
    return true;
  }
  size_t start = self->unwritten.size;
  entry noted = {BF_NONE, .offset = (int64_t)(self->draft.size + start), .number = (uint32_t)row->number};
  bf_error fault;
  if (!row->fault)
    judge(self, arena, row, &noted, &fault);
  if (!noted.series && !self->first_fault.kind)
    bf_error_set(&self->first_fault, BF_ERROR_INVALID, "%s",
                 table_row_message(arena, row->number, bf_text_or(row->fault, fault.message)));
  add_line(&self->unwritten, row);
  noted.size = (uint32_t)(self->unwritten.size - start);
  bf_buffer_add(&self->entries, &noted, sizeof noted);
  return flush(&self->unwritten, &self->draft, CHUNK, error);
}

/* ---- The table as a whole ---- */

static int by_time_and_row(const void *left, const void *right) {
  const entry *a = left, *b = right;
  if (a->time != b->time)
    return BF_COMPARE(a->time, b->time);
  return BF_COMPARE(a->offset, b->offset);
}

static int by_result(const void *left, const void *right) {
  const entry *a = left, *b = right;
  if (a->series != b->series)
    return BF_COMPARE(a->series, b->series);
  return by_time_and_row(a, b);
}

/* Neither figure is taken: which row comes first is chance. */
static void find_rivals(entry *entries, size_t count) {
  qsort(entries, count, sizeof *entries, by_result);
  for (size_t first = 0, end = 0; first < count; first = end) {
    const entry *one = &entries[first], *other = NULL;
    for (; end < count && entries[end].series == one->series && entries[end].time == one->time; end++)
      if (!other && entries[end].figures != one->figures)
        other = &entries[end];
    for (size_t i = first; other && i < end; i++)
      entries[i].rival = entries[i].figures == one->figures ? other->number : one->number;
  }
}

static bool write_lines(writer *self, bf_spool *lines, bf_error *error) {
  entry *entries = (entry *)(void *)self->entries.data;
  size_t count = self->entries.size / sizeof *entries;
  find_rivals(entries, count);
  qsort(entries, count, sizeof *entries, by_time_and_row);
  table_comma comma = TABLE_COMMA_UNKNOWN;
  if (self->has_comma[TABLE_COMMA_DECIMAL] != self->has_comma[TABLE_COMMA_GROUPS])
    comma = self->has_comma[TABLE_COMMA_DECIMAL] ? TABLE_COMMA_DECIMAL : TABLE_COMMA_GROUPS;
  bf_buffer *text = &self->unwritten;
  for (const entry *each = entries; each < entries + count; each++) {
    if (!bf_spool_copy(&self->draft, each->offset, each->size, text, error))
      return false;
    if (comma)
      bf_buffer_format(text, ",\"comma\":%d", comma);
    if (each->rival)
      bf_buffer_format(text, ",\"rival\":%" PRIu32, each->rival);
    bf_buffer_text(text, "}\n");
    if (!flush(text, lines, CHUNK, error))
      return false;
  }
  return flush(text, lines, 0, error);
}

static bool finish(writer *self, bf_spool *lines, bf_error *error) {
  size_t count = self->entries.size / sizeof(entry);
  if (!self->good && count && (count > MOST_BAD_ROWS_ALONE || self->without_unit == count)) {
    *error = self->first_fault;
    return false;
  }
  if (!count && self->passed_over) {
    bf_arena arena = {0};
    table_row row = {.fault = bf_arena_format(&arena, "none of the table's %zu rows has %s",
                                              self->passed_over, self->section->where_text)};
    bool taken = take_row(self, &arena, &row, error);
    bf_arena_free(&arena);
    if (!taken)
      return false;
  }
  return !self->entries.size ||
         (flush(&self->unwritten, &self->draft, 0, error) && write_lines(self, lines, error));
}

bool table_to_lines(const void *section, bf_stream *table, bf_time now, bf_spool *lines, bf_error *error) {
  writer self = {section, now};
  bool done = table_read_rows(section, table, take_row, &self, error) && finish(&self, lines, error);
  bf_spool_free(&self.draft);
  bf_buffer_free(&self.unwritten);
  bf_buffer_free(&self.entries);
  return done;
}

/* ---- Reading a line ---- */

const char *table_row_message(bf_arena *arena, int64_t number, const char *fault) {
  if (number <= 0)
    return fault;
  return bf_arena_format(arena, "row %" PRId64 "%s %s", number,
                         bf_text_starts_with(fault, "column ") ? "," : ":", fault);
}

bool table_row_of_line(bf_arena *arena, bf_bytes text, table_row *row) {
  bf_error ignored;
  json_t *line = bf_json_read(text, BF_JSON_TRUSTED, &ignored), *cells = bf_json_get(line, "cells");
  *row = (table_row){bf_json_integer(line, "row"), .fault = bf_arena_text(arena, bf_json_text(line, "fault")),
                     .comma = (table_comma)json_integer_value(json_object_get(line, "comma")),
                     .rival = json_integer_value(json_object_get(line, "rival"))};
  for (size_t i = 0; i + 1 < json_array_size(cells); i += 2) {
    const char *name = bf_text_or(json_string_value(json_array_get(cells, i)), "");
    const char *value = bf_text_or(json_string_value(json_array_get(cells, i + 1)), "");
    BF_PUSH(arena, row->cells, (table_cell){table_name_of(arena, name), bf_arena_text(arena, value)});
  }
  bool is_row = cells;
  json_decref(line);
  return is_row;
}
