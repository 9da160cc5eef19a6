/* Reads a source's section: which columns of a table give which part of a result. A key that the section
 * lacks stands for the column of its own name, so a table with those names needs no section. */
#include "private.h"

#include <ctype.h>
#include <string.h>

const char *const table_keys[] = {"benchmark", "solution", "gpu",         "latency",   "unit",
                                  "time",      "version",  "participant", "statistic", "baseline",
                                  "shape",     "where",    "regression",  NULL};

enum { DEFAULT_REGRESSION = 10 };

/* ---- Names ---- */

bool table_column_is(table_name column, table_name wanted) {
  if (*column.folded != *wanted.folded)
    return false;
  if (strcmp(column.folded, wanted.folded) == 0)
    return true;
  return strcmp(wanted.folded, "latency") == 0 &&
         bf_text_is_one_of(column.folded, "latencys latencyms latencyus latencyns");
}

/* ---- Templates ---- */

typedef struct {
  table_section *section;
  bf_arena *arena;
  bf_error *error;
} reader;

static bool is_used(const table_section *section, table_name column) {
  BF_EACH (used, section->used)
    if (strcmp(used->folded, column.folded) == 0)
      return true;
  return false;
}

static table_name use_column(const reader *self, const char *name, bool is_needed) {
  table_name column = table_name_of(self->arena, name);
  if (is_used(self->section, column))
    return column;
  BF_PUSH(self->arena, self->section->used, column);
  if (is_needed)
    BF_PUSH(self->arena, self->section->needed, column);
  return column;
}

static bool read_template(const reader *self, const char *text, table_template *template) {
  while (*text) {
    size_t plain = strcspn(text, "{}");
    table_piece piece = {bf_arena_copy(self->arena, text, plain)};
    text += plain;
    if (*text) {
      size_t size = strcspn(text + 1, "{}");
      if (*text != '{' || !size || text[1 + size] != '}')
        return BF_FAIL(self->error, BF_ERROR_USAGE, "braces go around a column's name, as in {kernel}");
      piece.column = use_column(self, bf_arena_copy(self->arena, text + 1, size), true);
      text += size + 2;
    }
    BF_PUSH(self->arena, *template, piece);
  }
  return true;
}

/* The size of the text before the first such character outside braces. */
static size_t size_before(const char *text, char wanted) {
  size_t size = 0;
  for (bool within = false; text[size] && (within || text[size] != wanted); size++)
    within = text[size] == '{' || (within && text[size] != '}');
  return size;
}

static bool is_one_column(table_template template) {
  return template.count == 1 && template.items->column.name && !*template.items->text;
}

static bool read_item(const reader *self, table_key key, const char *text) {
  size_t size = size_before(text, '=');
  const char *name = table_trim(self->arena, (bf_bytes){text, size}), *value = text;
  bool is_pair = text[size] && *name;
  table_item item = {0};
  if (is_pair)
    value = table_trim(self->arena, bf_bytes_of(text + size + 1));
  if (is_pair && key == TABLE_WHERE && *name != '{')
    name = bf_arena_format(self->arena, "{%s}", name);
  if ((is_pair && !read_template(self, name, &item.name)) || !read_template(self, value, &item.value))
    return false;
  if (key == TABLE_WHERE && !is_pair)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "'%.100s' is not column=value", text);
  if (!is_pair && !is_one_column(item.value))
    return BF_FAIL(self->error, BF_ERROR_USAGE, "'%.100s' is neither name=value nor a {column} alone", text);
  if (key == TABLE_WHERE)
    BF_PUSH(self->arena, self->section->where, item);
  else
    BF_PUSH(self->arena, self->section->shape, item);
  return true;
}

static bool read_items(const reader *self, table_key key, const char *text) {
  for (size_t size; *(text += strspn(text, ", \t")); text += size) {
    size = size_before(text, ',');
    if (!read_item(self, key, table_trim(self->arena, (bf_bytes){text, size})))
      return false;
  }
  return true;
}

/* ---- Keys ---- */

/* A bare 0.1 could be a share or a percentage. */
static bool read_regression(const reader *self, const char *text) {
  table_number number;
  if (!table_read_number(self->arena, text, TABLE_COMMA_DECIMAL, &number) || number.value < 0 ||
      !bf_text_equal(number.rest, "%"))
    return BF_FAIL(self->error, BF_ERROR_USAGE, "'%.100s' is not a percentage such as 10%%", text);
  self->section->regression = (double)number.value;
  return true;
}

static bool read_key(const reader *self, table_key key, const char *text) {
  if (key == TABLE_REGRESSION)
    return read_regression(self, text);
  if (key == TABLE_SHAPE || key == TABLE_WHERE)
    return read_items(self, key, text);
  if (!*text && key <= TABLE_LATENCY)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "it is required, and cannot be empty");
  bool has_column = strchr(text, '{');
  if (key == TABLE_LATENCY && !has_column)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "name its column in braces, as in {%.100s}", text);
  if (key == TABLE_UNIT && *text && !has_column && table_unit_size(self->arena, text) == 0)
    return BF_FAIL(self->error, BF_ERROR_USAGE, "'%.100s' is not s, ms, us, ns or a {column}", text);
  return read_template(self, text, &self->section->of[key]);
}

/* A column that the section gives a meaning has no other: `latency = {time}` dates nothing. */
static void use_standard_column(const reader *self, table_key key) {
  bool is_needed = key <= TABLE_LATENCY;
  if (!is_needed && is_used(self->section, table_name_of(self->arena, table_keys[key])))
    return;
  table_template template = {0};
  BF_PUSH(self->arena, template, (table_piece){"", use_column(self, table_keys[key], is_needed)});
  if (key == TABLE_SHAPE)
    BF_PUSH(self->arena, self->section->shape, (table_item){.value = template});
  else
    self->section->of[key] = template;
}

static const char *mark_of(const bf_map *values, bf_arena *arena) {
  json_t *given = json_object();
  for (table_key key = 0; key < TABLE_REGRESSION; key++)
    if (bf_map_get(values, table_keys[key]))
      json_object_set_new(given, table_keys[key], json_string(bf_map_get(values, table_keys[key])));
  bool says_nothing = !json_object_size(given);
  bf_digest digest = bf_digest_of_new_json(given);
  return says_nothing ? NULL : bf_digest_start(arena, digest, 16);
}

const table_section *table_section_read(const bf_map *values, bf_arena *arena, bf_error *error) {
  reader self = {BF_NEW(arena, table_section), arena, error};
  self.section->regression = DEFAULT_REGRESSION;
  self.section->mark = mark_of(values, arena);
  self.section->where_text = bf_map_get(values, table_keys[TABLE_WHERE]);
  for (table_key key = 0; key < TABLE_KEY_COUNT; key++) {
    const char *text = bf_map_get(values, table_keys[key]);
    self.section->is_given[key] = text;
    if (text && !read_key(&self, key, table_trim(arena, bf_bytes_of(text)))) {
      bf_error_wrap(error, "%s", table_keys[key]);
      return NULL;
    }
  }
  for (table_key key = 0; key <= TABLE_SHAPE; key++)
    if (!self.section->is_given[key])
      use_standard_column(&self, key);
  return self.section;
}
