/* The command `export`, which writes rows as they come: as JSON Lines, as one JSON array, or as CSV that a
 * spreadsheet opens as it is meant, with a byte order mark, CRLF, and no formulas. */
#include "private.h"

#include <string.h>
#include <unistd.h>

typedef struct {
  enum { JSON_LINES, ONE_ARRAY, CSV } format;
  const char *const *columns; /* of the CSV */
  int64_t rows;
} writer;

static void add_csv_field(bf_buffer *line, const char *text) {
  if (!strpbrk(text, "\",;\t\r\n")) {
    bf_buffer_text(line, text);
    return;
  }
  bf_buffer_char(line, '"');
  for (; *text; text++) {
    if (*text == '"')
      bf_buffer_char(line, '"');
    bf_buffer_char(line, *text);
  }
  bf_buffer_char(line, '"');
}

/* An apostrophe in front keeps a spreadsheet from running the text as a formula. */
static void add_csv_text(bf_buffer *cell, const char *text, bool to_terminal) {
  const char *first = text + strspn(text, " ");
  if (*first && strchr("=+-@\t\r\n", *first))
    bf_buffer_char(cell, '\'');
  if (to_terminal)
    bf_text_add_printable(cell, text);
  else
    bf_buffer_text(cell, text);
}

/* Nested values are written as JSON. Without a row, this is the heading. */
static void print_csv_line(const char *const *columns, const json_t *row) {
  bf_buffer line = {0}, cell = {0};
  bool to_terminal = isatty(STDOUT_FILENO);
  if (!row)
    bf_buffer_text(&line, "\xEF\xBB\xBF");
  for (const char *const *column = columns; *column; column++) {
    const json_t *value = bf_json_get(row, *column);
    bf_buffer_resize(&cell, 0);
    if (!row)
      bf_buffer_text(&cell, *column);
    else if (json_is_string(value))
      add_csv_text(&cell, json_string_value(value), to_terminal);
    else if (value)
      bf_json_write(&cell, value, false);
    if (column != columns)
      bf_buffer_char(&line, ',');
    add_csv_field(&line, bf_buffer_string(&cell));
  }
  bf_buffer_free(&cell);
  bf_buffer_char(&line, '\r');
  bf_print_buffer(&line);
}

/* Called with the first row, so that an error before it leaves the output empty. */
static void write_start(const writer *self) {
  if (self->format == CSV)
    print_csv_line(self->columns, NULL);
  if (self->format == ONE_ARRAY)
    bf_print_line("[");
}

static bool write_row(void *context, json_t *row) {
  writer *self = context;
  if (self->rows++ == 0)
    write_start(self);
  if (self->format == CSV) {
    const json_t *manifest = json_object_get(row, "manifest");
    if (manifest)
      json_object_set(row, "kind", json_object_get(manifest, "kind"));
    print_csv_line(self->columns, row);
  } else {
    bf_buffer line = {0};
    if (self->format == ONE_ARRAY && self->rows > 1)
      bf_buffer_char(&line, ',');
    bf_json_write(&line, row, false);
    bf_print_buffer(&line);
  }
  return bf_output_is_open();
}

int bf_run_export(bf_call *call, bf_error *error) {
  const bf_query *query = &call->query;
  writer self = {JSON_LINES, bf_export_columns(query->view)};
  if (bf_text_equal(query->format, "csv"))
    self.format = CSV;
  else if (!query->format && call->config.settings.json)
    self.format = ONE_ARRAY;
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return 3;
  int64_t cursor = 0;
  bool exported = call->command->question->answer_in_rows(db, query, write_row, &self, &cursor, error);
  bf_db_close(db);
  if (!exported)
    return 1;
  if (!self.rows)
    write_start(&self);
  if (self.format == ONE_ARRAY)
    bf_print_line("]");
  if (query->after != BF_NONE)
    bf_print_cursor(BF_MAX(cursor, query->after));
  return 0;
}
