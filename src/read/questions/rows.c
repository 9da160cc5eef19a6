/* Writes rows as they come: as JSON Lines, as one JSON array, or as CSV that a spreadsheet opens as it is
 * meant, with a byte order mark, CRLF, and no formulas. */
#include "read/questions/questions.h"

#include <string.h>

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
static void add_csv_line(const bf_row_writer *self, const json_t *row, bf_buffer *out) {
  const char *const *columns = bf_export_columns(self->view);
  bf_buffer cell = {0};
  for (const char *const *column = columns; *column; column++) {
    const json_t *value = bf_json_get(row, *column);
    bf_buffer_resize(&cell, 0);
    if (!row)
      bf_buffer_text(&cell, *column);
    else if (json_is_string(value))
      add_csv_text(&cell, json_string_value(value), self->to_terminal);
    else if (value)
      bf_json_write(&cell, value, false);
    if (column != columns)
      bf_buffer_char(out, ',');
    add_csv_field(out, bf_buffer_string(&cell));
  }
  bf_buffer_free(&cell);
  bf_buffer_text(out, "\r\n");
}

static void write_start(const bf_row_writer *self, bf_buffer *out) {
  if (self->format == BF_CSV) {
    bf_buffer_text(out, "\xEF\xBB\xBF");
    add_csv_line(self, NULL, out);
  }
  if (self->format == BF_ONE_ARRAY)
    bf_buffer_text(out, "[\n");
}

void bf_write_row(bf_row_writer *self, json_t *row, bf_buffer *out) {
  if (self->rows++ == 0)
    write_start(self, out);
  if (self->format == BF_CSV) {
    const json_t *manifest = json_object_get(row, "manifest");
    if (manifest)
      json_object_set(row, "kind", json_object_get(manifest, "kind"));
    add_csv_line(self, row, out);
    return;
  }
  if (self->format == BF_ONE_ARRAY && self->rows > 1)
    bf_buffer_char(out, ',');
  bf_json_write(out, row, false);
  bf_buffer_char(out, '\n');
}

void bf_write_end(const bf_row_writer *self, bf_buffer *out) {
  if (!self->rows)
    write_start(self, out);
  if (self->format == BF_ONE_ARRAY)
    bf_buffer_text(out, "]\n");
}
