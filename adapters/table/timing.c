/* From a row to a timing, by the section's templates. What could be read in two ways is an error that names
 * the column and says what to write instead. */
#include "base/written_time.h"
#include "private.h"

#include <math.h>
#include <string.h>

typedef struct {
  const table_section *section;
  bf_arena *arena;
  const table_row *row;
  bf_error *error;
} reader;

/* A template, filled in from the row. */
typedef struct {
  const char *text;   /* NULL if it has columns and all are empty */
  const char *column; /* the last of them, as the file names it; NULL if the row has none */
} value;

/* ---- Templates ---- */

static bool fail(const reader *self, const char *column) {
  if (column)
    bf_error_wrap(self->error, "column %.100s", column);
  return false;
}

#define FAIL_AT(self, column, ...)                                                                           \
  (bf_error_set((self)->error, BF_ERROR_INVALID, __VA_ARGS__), fail(self, column))

/* The exact name counts first, since K and k may be two columns. Otherwise they must agree. */
static bool find_cell(const reader *self, table_name wanted, const table_cell **found) {
  bool has_exact = false;
  BF_EACH (cell, self->row->cells)
    has_exact |= strcmp(cell->column.name, wanted.name) == 0 && *cell->text;
  *found = NULL;
  BF_EACH (cell, self->row->cells) {
    if (!table_column_is(cell->column, wanted) || (has_exact && strcmp(cell->column.name, wanted.name) != 0))
      continue;
    if (!*found || !*(*found)->text)
      *found = cell;
    else if (*cell->text && (strcmp(cell->text, (*found)->text) != 0 ||
                             strcmp(cell->column.folded, (*found)->column.folded) != 0))
      return FAIL_AT(self, cell->column.name, "both it and an earlier column %.100s could be the %s",
                     (*found)->column.name, wanted.name);
  }
  return true;
}

static bool fill(const reader *self, table_template template, value *filled) {
  const char *text = "";
  bool has_column = false, has_text = false;
  *filled = (value){0};
  BF_EACH (piece, template) {
    const table_cell *cell = NULL;
    if (piece->column.name && !find_cell(self, piece->column, &cell))
      return false;
    has_column |= piece->column.name != NULL;
    has_text |= cell && *cell->text;
    if (cell)
      filled->column = cell->column.name;
    if (cell && template.count == 1 && !*piece->text)
      text = cell->text;
    else
      text = bf_arena_format(self->arena, "%s%s%s", text, piece->text, cell ? cell->text : "");
  }
  if (*text && (has_text || !has_column))
    filled->text = text;
  return true;
}

/* For a message about a value that is not there. */
static const char *column_of(const reader *self, table_key key, value filled) {
  BF_EACH (piece, self->section->of[key])
    filled.column = bf_text_or(filled.column, piece->column.name);
  return filled.column;
}

static bool read_text(const reader *self, table_key key, size_t longest, const char **text) {
  value filled;
  if (!fill(self, self->section->of[key], &filled))
    return false;
  *text = filled.text;
  if (!*text && key <= TABLE_LATENCY)
    return FAIL_AT(self, column_of(self, key, filled), "it is empty, and a result needs its %s",
                   table_keys[key]);
  if (*text && bf_text_length(*text) > longest)
    return FAIL_AT(self, filled.column, "the %s is longer than the limit of %zu characters", table_keys[key],
                   longest);
  return true;
}

bool table_row_is_wanted(const table_section *section, bf_arena *arena, const table_row *row) {
  bf_error ignored;
  reader self = {section, arena, row, &ignored};
  BF_EACH (item, section->where) {
    value is, wanted;
    if (fill(&self, item->name, &is) && fill(&self, item->value, &wanted) &&
        strcasecmp(bf_text_or(is.text, ""), bf_text_or(wanted.text, "")) != 0)
      return false;
  }
  return true;
}

/* ---- The latency ---- */

/* The unit may stand after the figure, in the column's name, and in `unit`. All that do must agree. */
static bool read_unit(const reader *self, table_result *result, double *size) {
  value unit;
  if (!fill(self, self->section->of[TABLE_UNIT], &unit))
    return false;
  table_name column = table_name_of(self->arena, result->latency_column);
  value given[] = {{result->latency.rest, column.name}, {NULL, column.name}, unit};
  if (table_column_is(column, (table_name){"latency", "latency"}))
    given[1].text = column.folded + strlen("latency");
  const char *first = NULL;
  for (const value *each = given; each < given + BF_COUNT(given); each++) {
    if (!each->text || !*each->text)
      continue;
    double own = table_unit_size(self->arena, each->text);
    if (own == 0 && each == given)
      return FAIL_AT(self, column.name, "'%.100s' is not a number", result->latency_text);
    if (own == 0)
      return FAIL_AT(self, each->column, "the unit '%.100s' is not s, ms, us or ns", each->text);
    if (first && own != *size)
      return FAIL_AT(self, column.name, "it has two units, %.20s and %.20s", first, each->text);
    first = each->text;
    *size = own;
  }
  result->lacks_unit = !first;
  if (first)
    return true;
  if (unit.column)
    return FAIL_AT(self, unit.column, "it is empty, so the latency %.100s has no unit", result->latency_text);
  return FAIL_AT(self, column.name,
                 "%.100s has no unit; name the column latency_s, latency_ms, latency_us or latency_ns, add a "
                 "column unit, or set unit in the source's section",
                 result->latency_text);
}

static bool read_latency(const reader *self, table_result *result) {
  value latency;
  if (!fill(self, self->section->of[TABLE_LATENCY], &latency))
    return false;
  const char *column = result->latency_column = column_of(self, TABLE_LATENCY, latency);
  result->latency_text = latency.text;
  if (!latency.text)
    return FAIL_AT(self, column, "it is empty, and a result needs its latency");
  if (!table_read_number(self->arena, latency.text, self->row->comma, &result->latency))
    return FAIL_AT(self, column, "'%.100s' is not a number", latency.text);
  double unit = 0;
  if (!read_unit(self, result, &unit))
    return false;
  /* A decimal half, such as 0.0105005 ms, must go up in whichever unit it is written. */
  long double nanoseconds = floorl(result->latency.value * unit + 0.500001L);
  if (!(nanoseconds >= 1 && nanoseconds <= 24 * 3600e9L))
    return FAIL_AT(self, column, "'%.100s' is not a positive latency from 1 ns to a day", latency.text);
  result->timing.latency_ms = (double)nanoseconds / 1e6;
  return true;
}

/* ---- The rest ---- */

/* An empty cell is no reason to take a row for the newest. */
static bool read_time(const reader *self, table_result *result) {
  bf_timing *timing = &result->timing;
  value time;
  if (!fill(self, self->section->of[TABLE_TIME], &time))
    return false;
  timing->measured_at = BF_NONE;
  result->time_column = time.column;
  bool is_expected =
      time.column || (self->section->is_given[TABLE_TIME] && self->section->of[TABLE_TIME].count);
  if (!time.text && is_expected)
    return FAIL_AT(self, column_of(self, TABLE_TIME, time), "it is empty, and the table dates its rows");
  if (time.text && !bf_time_read_written(time.text, &timing->measured_at, self->error))
    return fail(self, time.column);
  return true;
}

static bool read_statistic(const reader *self, bf_timing *timing) {
  static const char *const statistics[][2] = {
      {"mean", "mean average avg"}, {"median", "median p50"}, {"minimum", "minimum min"},
      {"maximum", "maximum max"},   {"p05", "p05 p5"},        {"p95", "p95"}};
  value given;
  if (!fill(self, self->section->of[TABLE_STATISTIC], &given))
    return false;
  if (!given.text)
    return true;
  const char *folded = table_name_of(self->arena, given.text).folded;
  for (size_t i = 0; i < BF_COUNT(statistics); i++)
    if (bf_text_is_one_of(folded, statistics[i][1]))
      timing->statistic = statistics[i][0];
  return timing->statistic ||
         FAIL_AT(self, given.column,
                 "the statistic '%.100s' is not mean, median, minimum, maximum, p05 or p95", given.text);
}

/* Names between commas; or, in a column, whether the row's own solution is one. */
static bool read_baselines(const reader *self, bf_timing *timing) {
  value given;
  if (!fill(self, self->section->of[TABLE_BASELINE], &given))
    return false;
  const char *text = bf_text_or(given.text, ""), *folded = table_name_of(self->arena, text).folded;
  timing->is_baseline = bf_text_is_one_of(folded, "true yes 1");
  if (!*text || timing->is_baseline || bf_text_is_one_of(folded, "false no 0"))
    return true;
  timing->baselines = json_array();
  for (size_t size; *(text += strspn(text, ", ")); text += size) {
    size = strcspn(text, ",");
    json_array_append_new(timing->baselines, json_string(table_trim(self->arena, (bf_bytes){text, size})));
  }
  return true;
}

static bool read_shape_item(const reader *self, const table_item *item, json_t *shape) {
  value name, given;
  if (!fill(self, item->name, &name) || !fill(self, item->value, &given))
    return false;
  if (!given.text)
    return true;
  table_comma comma = self->row->comma;
  bool added;
  if (item->name.count)
    added = table_shape_add(self->arena, shape, bf_text_or(name.text, ""), given.text, comma, self->error);
  else
    added = table_shape_add_cell(self->arena, shape, item->value.items->column.name, given.text, comma,
                                 self->error);
  return added || fail(self, given.column);
}

bool table_result_read(const table_section *section, bf_arena *arena, const table_row *row,
                       table_result *result, bf_error *error) {
  reader self = {section, arena, row, error};
  bf_timing *timing = &result->timing;
  *result = (table_result){.timing = {.shape = json_object(), .in_series = true}};
  if (!read_text(&self, TABLE_BENCHMARK, BF_LONGEST_TIMED_BENCHMARK, &timing->benchmark) ||
      !read_text(&self, TABLE_SOLUTION, 1000, &timing->solution) ||
      !read_text(&self, TABLE_GPU, 100, &timing->gpu) || !read_latency(&self, result) ||
      !read_time(&self, result) || !read_text(&self, TABLE_VERSION, 100, &timing->version) ||
      !read_text(&self, TABLE_PARTICIPANT, 100, &timing->participant) || !read_statistic(&self, timing) ||
      !read_baselines(&self, timing))
    return false;
  BF_EACH (item, section->shape)
    if (!read_shape_item(&self, item, timing->shape))
      return false;
  return true;
}

void table_result_free(table_result *result) {
  json_decref(result->timing.shape);
  json_decref(result->timing.baselines);
}
