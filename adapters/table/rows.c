/* Reads CSV, JSON Lines or a JSON array as rows of cells, with only a window of the text in memory.
 *
 * The content says which form it is: the table starts at the first line that is a header with the needed
 * columns, or that opens a JSON object. A row that cannot be read costs only itself, so after a stray quote
 * or brace the reading goes on at the next line. */
#include "private.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { ROWS_TO_SEARCH = 1000, LONGEST_HEADER = 1 << 16, MOST_COLUMNS_SHOWN = 60 };
/* Of text that was read twice because a quote in it was stray. */
#define MOST_READ_AGAIN ((size_t)256 << 20)

typedef BF_LIST(const char *) texts;
typedef BF_LIST(table_name) names;

typedef struct {
  const table_section *section;
  bf_stream *stream;
  bf_error *error;
  bf_buffer window;
  size_t taken; /* of the window */
  bool has_ended, has_failed;
  int64_t number; /* of the last row */

  bf_arena arena;
  char delimiter; /* 0 for JSON */
  bool is_array, is_closed;
  names header;
  size_t read_again;
} reader;

/* ---- The window ---- */

/* The text that comes next: more than the longest row, unless that is all. */
static bf_bytes ahead(reader *self) {
  bf_buffer *window = &self->window;
  if (!self->has_ended && window->size - self->taken <= TABLE_LONGEST_ROW) {
    if (self->taken)
      memmove(window->data, window->data + self->taken, window->size - self->taken);
    bf_buffer_resize(window, window->size - self->taken);
    self->taken = 0;
    while (!self->has_ended && window->size < 2 * (size_t)TABLE_LONGEST_ROW) {
      bf_bytes more = {0};
      self->has_failed = !bf_stream_read(self->stream, &more, self->error);
      self->has_ended = self->has_failed || !more.size;
      if (!self->has_ended)
        bf_buffer_add(window, more.data, more.size);
    }
  }
  return (bf_bytes){bf_buffer_string(window) + self->taken, window->size - self->taken};
}

static bf_bytes after(bf_bytes text, size_t size) {
  return (bf_bytes){text.data + size, text.size - size};
}

static bool is_break(char character) {
  return character == '\n' || character == '\r';
}

/* With its line break, which is LF, CR or both. Python on Windows may write CR twice before the LF. */
static size_t size_of_line(bf_bytes text) {
  size_t size = 0;
  while (size < text.size && !is_break(text.data[size]))
    size++;
  for (size_t end = size; end < text.size && end <= size + 2 && is_break(text.data[end]); end++)
    if (text.data[end] == '\n')
      return end + 1;
  return BF_MIN(size + 1, text.size);
}

static void skip_line(reader *self) {
  for (bf_bytes text; (text = ahead(self)).size;) {
    size_t size = size_of_line(text);
    self->taken += size;
    if (is_break(text.data[size - 1]))
      return;
  }
}

static const char *fault_of_bytes(bf_bytes text) {
  if (memchr(text.data, '\0', text.size))
    return "it has a NUL byte";
  if (bf_text_valid_size(text) < text.size)
    return "it is not valid UTF-8; save the file as UTF-8";
  return NULL;
}

/* A row that cannot be cut into cells is known by its text. */
static void keep_start(bf_arena *arena, table_row *row, bf_bytes text) {
  bf_buffer valid = {0};
  bf_text_add_valid(&valid, bf_bytes_trim_end((bf_bytes){text.data, BF_MIN(text.size, (size_t)1000)}));
  row->cells.count = 0;
  BF_PUSH(arena, row->cells, (table_cell){{"", ""}, bf_buffer_finish(&valid, arena)});
}

/* ---- Columns ---- */

static bool has_column(names columns, table_name wanted) {
  BF_EACH (column, columns)
    if (table_column_is(*column, wanted))
      return true;
  return false;
}

static size_t count_needed(const table_section *section, names columns) {
  size_t count = 0;
  BF_EACH (wanted, section->needed)
    count += has_column(columns, *wanted);
  return count;
}

static bool is_used(const table_section *section, table_name column) {
  BF_EACH (wanted, section->used)
    if (table_column_is(column, *wanted))
      return true;
  return false;
}

static bool fail_for_columns(const reader *self, names columns) {
  bf_buffer lacks = {0}, has = {0};
  size_t lacking = 0;
  BF_EACH (wanted, self->section->needed)
    if (!has_column(columns, *wanted))
      bf_buffer_format(&lacks, "%s%s", lacking++ ? ", " : "", wanted->name);
  for (size_t i = 0; i < BF_MIN(columns.count, (size_t)MOST_COLUMNS_SHOWN); i++)
    bf_buffer_format(&has, "%s%.*s", i ? ", " : "", (int)bf_text_prefix_characters(columns.items[i].name, 40),
                     columns.items[i].name);
  bf_error_set(self->error, BF_ERROR_INVALID,
               "the table lacks the %s %s; a [source] section can map other names. Its columns are: %s%s",
               bf_plural((int64_t)lacking, "column", "columns"), lacks.data, bf_buffer_string(&has),
               columns.count > MOST_COLUMNS_SHOWN ? ", …" : "");
  bf_buffer_free(&lacks);
  bf_buffer_free(&has);
  return false;
}

/* ---- CSV ---- */

typedef struct {
  texts cells;
  size_t size; /* with its line break */
  const char *fault;
} record;

static size_t skip_padding(bf_bytes text, size_t at, char delimiter) {
  while (at < text.size && text.data[at] != delimiter && (text.data[at] == ' ' || text.data[at] == '\t'))
    at++;
  return at;
}

/* From after the opening quote to after the closing one. False if there is none. */
static bool take_quoted(bf_bytes text, size_t *at, bf_buffer *cell) {
  while (*at < text.size) {
    char next = text.data[(*at)++], following = '\0';
    if (*at < text.size)
      following = text.data[*at];
    if (next == '"' && following != '"')
      return true;
    *at += next == '"';
    if (next != '\r')
      bf_buffer_char(cell, next);
    else if (!is_break(following))
      bf_buffer_char(cell, '\n');
  }
  return false;
}

static record read_record(bf_arena *arena, bf_bytes text, char delimiter) {
  record read = {0};
  bf_buffer quoted = {0};
  size_t at = 0;
  for (bool more = true; more && !read.fault; at += more) {
    size_t start = at = skip_padding(text, at, delimiter);
    bool is_quoted = at < text.size && text.data[at] == '"';
    if (is_quoted) {
      at++;
      bf_buffer_resize(&quoted, 0);
      if (!take_quoted(text, &at, &quoted))
        read.fault = "a quote is not closed";
      start = at = skip_padding(text, at, delimiter);
    }
    while (at < text.size && text.data[at] != delimiter && !is_break(text.data[at]))
      at++;
    bf_bytes cell = {text.data + start, at - start};
    if (is_quoted && cell.size)
      read.fault = "a quote is not closed, or text follows it";
    BF_PUSH(arena, read.cells, table_trim(arena, is_quoted ? bf_buffer_bytes(&quoted) : cell));
    more = at < text.size && text.data[at] == delimiter;
  }
  bf_buffer_free(&quoted);
  read.size = at + size_of_line(after(text, at));
  return read;
}

static names names_of(bf_arena *arena, texts cells) {
  names columns = {0};
  BF_EACH (cell, cells)
    BF_PUSH(arena, columns, table_name_of(arena, bf_text_valid_copy(arena, *cell)));
  while (columns.count && !*columns.items[columns.count - 1].name)
    columns.count--;
  return columns;
}

/* Tables that were joined end to end have a header each. */
static bool take_if_header(reader *self, bf_arena *scratch, texts cells) {
  BF_EACH (cell, cells)
    if (isdigit((unsigned char)**cell) && strchr(*cell, '.'))
      return false;
  if (count_needed(self->section, names_of(scratch, cells)) < self->section->needed.count)
    return false;
  bf_arena_free(&self->arena);
  self->header = names_of(&self->arena, cells);
  return true;
}

/* Without the empty ones at its end. */
static size_t count_filled(texts cells) {
  while (cells.count && !*cells.items[cells.count - 1])
    cells.count--;
  return cells.count;
}

/* Cells may have moved if there are too many, or too few for the columns in use. */
static const char *fault_of_width(const reader *self, bf_arena *arena, texts cells) {
  const names *header = &self->header;
  if (count_filled(cells) > header->count)
    return bf_arena_format(arena, "it has %zu cells, and the header %zu; a value with a %s needs quotes",
                           cells.count, header->count, self->delimiter == ',' ? "comma" : "delimiter");
  for (size_t i = cells.count; i < header->count; i++)
    if (is_used(self->section, header->items[i]))
      return bf_arena_format(arena, "it ends before the column %.100s, with %zu of %zu cells",
                             header->items[i].name, cells.count, header->count);
  return NULL;
}

/* Leaves the row without cells if there is nothing in it. */
static void read_csv_row(reader *self, bf_arena *arena, table_row *row) {
  bf_bytes text = ahead(self);
  text.size = BF_MIN(text.size, (size_t)TABLE_LONGEST_ROW + 1);
  record read = read_record(arena, text, self->delimiter);
  bf_bytes whole = {text.data, read.size}, first_line = {text.data, size_of_line(text)};
  row->number = ++self->number;
  row->fault = read.fault;
  if (!read.fault && read.size > TABLE_LONGEST_ROW)
    row->fault = "it is longer than the limit of 1 MiB";
  bool is_comment = *text.data == '#' && read.cells.count < self->header.count;
  if (!row->fault && (!count_filled(read.cells) || is_comment || take_if_header(self, arena, read.cells))) {
    self->taken += read.size;
    return;
  }
  if (!row->fault)
    row->fault = fault_of_width(self, arena, read.cells);
  if (row->fault) {
    self->read_again += read.size - first_line.size;
    keep_start(arena, row, first_line);
    skip_line(self);
    return;
  }
  self->taken += read.size;
  if ((row->fault = fault_of_bytes(whole)))
    keep_start(arena, row, whole);
  for (size_t i = 0; !row->fault && i < BF_MIN(read.cells.count, self->header.count); i++)
    BF_PUSH(arena, row->cells, (table_cell){self->header.items[i], read.cells.items[i]});
}

/* ---- JSON ---- */

/* Of the object at the start. One that was cut short ends before the next line that opens an object. */
static size_t size_of_object(bf_bytes text) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t at = 0; at < text.size; at++) {
    char next = text.data[at];
    if (is_break(next) && (in_string || (at + 1 < text.size && text.data[at + 1] == '{')))
      return at;
    if (in_string && next == '\\')
      at++;
    else if (next == '"')
      in_string = !in_string;
    else if (!in_string && next == '{')
      depth++;
    else if (!in_string && next == '}' && --depth == 0)
      return at + 1;
  }
  return text.size;
}

/* A string's text. Anything else is kept as it is written, so that the version 1.10 keeps its zero. */
static const char *text_of_value(bf_arena *arena, bf_bytes written) {
  if (*written.data != '"') {
    const char *text = table_trim(arena, written);
    return strcmp(text, "null") == 0 ? "" : text;
  }
  bf_error ignored;
  json_t *string = bf_json_read(written, BF_JSON_REPAIR, &ignored);
  const char *text = table_trim(arena, bf_bytes_of(bf_text_or(json_string_value(string), "")));
  json_decref(string);
  return text;
}

static void read_members(bf_arena *arena, bf_bytes text, table_row *row) {
  bf_error error;
  if ((row->fault = fault_of_bytes(text)))
    return;
  json_t *object = bf_json_read(text, BF_JSON_REPAIR, &error);
  if (!object)
    row->fault = bf_arena_text(arena, error.message);
  json_decref(object);
  if (row->fault)
    return;
  bf_json_parts members = bf_json_parts_of(arena, text);
  BF_EACH (member, members.list) {
    const char *name = member->key;
    if (strchr(name, '\\'))
      name = text_of_value(arena, bf_bytes_of(bf_arena_format(arena, "\"%s\"", name)));
    BF_PUSH(arena, row->cells, (table_cell){table_name_of(arena, name), text_of_value(arena, member->text)});
  }
}

static size_t size_of_other_item(const reader *self, bf_bytes text) {
  size_t size = 1;
  while (size < text.size && !is_break(text.data[size]) && !(self->is_array && strchr("{]", text.data[size])))
    size++;
  return size;
}

/* Takes what stands between two items, or else one item. */
static void read_json_row(reader *self, bf_arena *arena, table_row *row) {
  bf_bytes text = ahead(self);
  char first = *text.data;
  if (isspace((unsigned char)first) || first == ',' || (self->is_array && (first == '[' || first == ']'))) {
    self->number += first == '\n' && !self->is_array;
    if (first == '[' || first == ']')
      self->is_closed = first == ']';
    self->taken++;
    return;
  }
  if (text.size >= 3 && memcmp(text.data, "\xEF\xBB\xBF", 3) == 0) {
    self->taken += 3;
    return;
  }
  text.size = BF_MIN(text.size, (size_t)TABLE_LONGEST_ROW + 1);
  text.size = first == '{' ? size_of_object(text) : size_of_other_item(self, text);
  row->number = self->number + 1;
  self->number += self->is_array ? 1 : (int64_t)bf_bytes_count_newlines(text);
  if (text.size > TABLE_LONGEST_ROW)
    row->fault = "it is longer than the limit of 1 MiB";
  else if (first != '{')
    row->fault = "it is not a JSON object";
  else
    read_members(arena, text, row);
  if (row->fault)
    keep_start(arena, row, text);
  self->taken += text.size;
  if (text.size > TABLE_LONGEST_ROW && !self->is_array) {
    skip_line(self);
    self->number++;
  }
}

/* Objects need not have the same members, so those of the first many together are the columns. */
static names json_columns(const reader *self, bf_arena *arena, bf_bytes text) {
  reader probe = {self->section, .window = {(char *)text.data, text.size}, .has_ended = true,
                  .is_array = *text.data == '['};
  bf_map seen = {0};
  names columns = {0};
  for (size_t rows = 0; probe.taken < text.size && rows < ROWS_TO_SEARCH;) {
    bf_arena scratch = {0};
    table_row row = {0};
    read_json_row(&probe, &scratch, &row);
    rows += row.cells.count > 0;
    BF_EACH (cell, row.cells) {
      if (row.fault || bf_map_get(&seen, cell->column.name))
        continue;
      BF_PUSH(arena, columns, table_name_of(arena, cell->column.name));
      bf_map_put(&seen, arena, columns.items[columns.count - 1].name, arena);
    }
    bf_arena_free(&scratch);
    if (row.cells.count && count_needed(self->section, columns) == self->section->needed.count)
      break;
  }
  return columns;
}

/* ---- Where the table starts ---- */

/* The size of the indent, if the line opens an object or an array of objects; else -1. */
static int json_indent(bf_bytes text) {
  size_t indent = skip_padding(text, 0, '\n'), at = indent;
  if (at < text.size && text.data[at] == '[')
    for (at++; at < text.size && isspace((unsigned char)text.data[at]);)
      at++;
  return at < text.size && text.data[at] == '{' ? (int)indent : -1;
}

/* Keeps the likeliest header: it has the most of the needed columns, and then the most columns. */
static bool consider(reader *self, names columns, char delimiter) {
  size_t found = count_needed(self->section, columns), best = count_needed(self->section, self->header);
  if (found < best || (found == best && columns.count <= self->header.count))
    return false;
  bf_arena_free(&self->arena);
  self->header = (names){0};
  BF_EACH (column, columns)
    BF_PUSH(&self->arena, self->header, table_name_of(&self->arena, column->name));
  self->delimiter = delimiter;
  return found == self->section->needed.count;
}

/* Moves past the header if the text starts with it. */
static bool starts_csv(reader *self, bf_bytes text) {
  bool found = false;
  text.size = BF_MIN(text.size, (size_t)LONGEST_HEADER);
  for (const char *delimiter = ",;\t"; !found && *delimiter; delimiter++) {
    bf_arena scratch = {0};
    record read = read_record(&scratch, text, *delimiter);
    found = !read.fault && consider(self, names_of(&scratch, read.cells), *delimiter);
    if (found) {
      self->taken += read.size;
      self->number++;
    }
    bf_arena_free(&scratch);
  }
  return found;
}

/* Gives the columns, for none if the text is not JSON after all. */
static size_t consider_json(reader *self, bf_bytes text) {
  bf_arena scratch = {0};
  names columns = json_columns(self, &scratch, text);
  if (consider(self, columns, '\0')) {
    self->is_array = *text.data == '[';
    if (self->is_array)
      self->number = 0;
  }
  bf_arena_free(&scratch);
  return columns.count;
}

static bool find_start(reader *self) {
  bf_bytes start = ahead(self), text = start;
  size_t needed = self->section->needed.count;
  bool has_tried_json = false;
  if (self->has_failed)
    return false;
  bf_bytes trimmed = bf_bytes_trim_end(start);
  self->is_array = trimmed.size == 2 && memcmp(trimmed.data, "[]", 2) == 0;
  if (self->is_array)
    return true;
  for (; text.size && self->number < ROWS_TO_SEARCH; self->number++) {
    int indent = json_indent(text);
    if (indent >= 0 && !has_tried_json) {
      has_tried_json = true;
      size_t columns = consider_json(self, after(text, (size_t)indent));
      if (count_needed(self->section, self->header) == needed)
        return true;
      if (columns && *text.data == '[')
        break;
    }
    /* JSON has commas too, and is not to be shown as a header. */
    bool is_json =
        indent >= 0 || (has_tried_json && self->header.count && !self->delimiter && *text.data == ' ');
    if (!is_json && starts_csv(self, text))
      return true;
    self->taken += size_of_line(text);
    text = after(start, self->taken);
  }
  if (memchr(start.data, '\0', start.size))
    return BF_FAIL(self->error, BF_ERROR_NOT_FOUND,
                   "it is not text; save a spreadsheet as CSV, and UTF-16 with a byte order mark");
  if (self->header.count < 2 && !count_needed(self->section, self->header))
    return BF_FAIL(self->error, BF_ERROR_NOT_FOUND, "%s",
                   start.size ? "it is not a table: CSV, JSON Lines or a JSON array of objects"
                              : "it is empty");
  return fail_for_columns(self, self->header);
}

static bool take_rows(reader *self, table_row_taker take, void *context) {
  bool going_on = true;
  enum { MOST_ROWS = 2000000 };
  for (int64_t rows = 0; going_on && ahead(self).size && !self->has_failed; rows++) {
    bf_arena arena = {0};
    table_row row = {0};
    if (self->delimiter)
      read_csv_row(self, &arena, &row);
    else
      read_json_row(self, &arena, &row);
    /* The line that closes an array is no row. */
    if (rows >= MOST_ROWS + !row.cells.count)
      going_on =
          BF_FAIL(self->error, BF_ERROR_LIMIT, "the table has more rows than the limit of %d", MOST_ROWS);
    else if (row.cells.count)
      going_on = take(context, &arena, &row, self->error);
    bf_arena_free(&arena);
    if (self->read_again > MOST_READ_AGAIN)
      return BF_FAIL(self->error, BF_ERROR_LIMIT, "row %" PRId64 ": too many quotes are not closed",
                     row.number);
  }
  if (!going_on || self->has_failed)
    return false;
  if (!self->is_array || self->is_closed)
    return true;
  table_row missing = {self->number + 1, .fault = "the array ends without its ], so the file was cut short"};
  return take(context, &self->arena, &missing, self->error);
}

bool table_read_rows(const table_section *section, bf_stream *stream, table_row_taker take, void *context,
                     bf_error *error) {
  reader self = {section, stream, error};
  bool done = find_start(&self) && (!take || take_rows(&self, take, context));
  bf_stream_close(stream);
  bf_buffer_free(&self.window);
  bf_arena_free(&self.arena);
  return done;
}
