#include "manifest/manifest.h"
#include "private.h"

#include <string.h>
#include <unistd.h>

static void add_field(bf_buffer *line, const char *text) {
  bool quoted = strpbrk(text, "\",;\t\r\n");
  bf_buffer_text(line, quoted ? "\"" : "");
  for (; *text; text++) {
    if (*text == '"')
      bf_buffer_char(line, '"');
    bf_buffer_char(line, *text);
  }
  bf_buffer_text(line, quoted ? "\"" : "");
}

/* An apostrophe in front keeps a spreadsheet from running the text as a formula. */
static void add_text(bf_buffer *cell, const char *text, bool to_terminal) {
  const char *first = text + strspn(text, " ");
  if (*first && strchr("=+-@\t\r\n", *first))
    bf_buffer_char(cell, '\'');
  if (to_terminal)
    bf_text_add_printable(cell, text);
  else
    bf_buffer_text(cell, text);
}

static void end_line(bf_buffer *line) {
  bf_buffer_char(line, '\r');
  bf_print_buffer(line);
}

void bf_print_csv_heading(const char *const *columns) {
  bf_buffer line = {0};
  for (const char *const *column = columns; *column; column++)
    bf_buffer_format(&line, "%s%s", column == columns ? "\xEF\xBB\xBF" : ",", *column);
  end_line(&line);
}

void bf_print_csv_row(const char *const *columns, const json_t *row) {
  bf_buffer line = {0}, cell = {0};
  bool to_terminal = isatty(STDOUT_FILENO);
  for (const char *const *column = columns; *column; column++) {
    const json_t *value = json_object_get(row, *column);
    bf_buffer_resize(&cell, 0);
    if (json_is_string(value))
      add_text(&cell, json_string_value(value), to_terminal);
    else if (value && !json_is_null(value))
      bf_json_write(&cell, value, false);
    bf_buffer_text(&line, column == columns ? "" : ",");
    add_field(&line, bf_buffer_string(&cell));
  }
  bf_buffer_free(&cell);
  end_line(&line);
}
