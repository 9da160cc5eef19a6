#include "cli/table.h"

#include "base/text.h"

#include <string.h>
#include <utf8proc.h>

void bf_table_add(bf_table *table, bf_style style, const char *text) {
  bf_buffer printable = {0};
  bf_text_add_printable(&printable, text ? text : "");
  BF_PUSH(&table->arena, table->cells, (bf_cell){bf_buffer_finish(&printable, &table->arena), style});
}

static int width_of(const char *text) {
  int width = 0;
  for (const char *end = text + strlen(text); text < end;)
    width += utf8proc_charwidth(bf_text_next(&text, end));
  return width;
}

static void print_row(const bf_table *table, const bf_cell *cells, const int *widths) {
  bf_buffer line = {0};
  int owed = table->indent; /* spaces are written only before text, so that no line ends in them */
  for (size_t i = 0; i < table->column_count; i++) {
    int slack = widths[i] - width_of(cells[i].text);
    owed += table->columns[i].right ? slack : 0;
    if (*cells[i].text) {
      bf_buffer_format(&line, "%*s", owed, "");
      bf_add_styled(&line, cells[i].style, cells[i].text);
      owed = 0;
    }
    owed += 2 + (table->columns[i].right ? 0 : slack);
  }
  bf_print_buffer(&line);
}

void bf_table_print(bf_table *table) {
  size_t columns = table->column_count;
  int *widths = bf_arena_alloc(&table->arena, columns * sizeof *widths);
  bf_cell *heading = bf_arena_alloc(&table->arena, columns * sizeof *heading);
  bool has_heading = false;
  for (size_t i = 0; i < columns; i++) {
    heading[i] = (bf_cell){table->columns[i].title ? table->columns[i].title : "", BF_BOLD};
    has_heading |= table->columns[i].title != NULL;
    widths[i] = width_of(heading[i].text);
    for (size_t at = i; at < table->cells.count; at += columns)
      widths[i] = BF_MAX(widths[i], width_of(table->cells.items[at].text));
  }
  if (has_heading)
    print_row(table, heading, widths);
  for (size_t at = 0; at + columns <= table->cells.count && bf_output_is_open(); at += columns)
    print_row(table, &table->cells.items[at], widths);
  bf_arena_free(&table->arena);
  table->cells.items = NULL;
  table->cells.count = 0;
}
