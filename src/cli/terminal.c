/* Prints a document that a layout has arranged, as text for a terminal: paragraphs, and facts and tables in
 * aligned columns. The site renders the same blocks as HTML. */
#include "private.h"

#include <string.h>
#include <utf8proc.h>

enum { PARAGRAPH_BYTES = 108, LIST_BYTES = 72, INDENT = 2 };

typedef struct {
  const char *text;
  bf_tone tone;
  bool right; /* aligned so, as figures are */
} grid_cell;

/* Aligned columns, measured in terminal cells so that wide characters line up. Cells follow row by row. */
typedef struct {
  size_t columns;
  bf_arena arena;
  BF_LIST(grid_cell) cells;
} text_grid;

/* The text is copied; NULL is an empty cell. */
static void grid_add(text_grid *grid, grid_cell cell) {
  bf_buffer printable = {0};
  bf_text_add_printable(&printable, bf_text_or(cell.text, ""));
  cell.text = bf_buffer_finish(&printable, &grid->arena);
  BF_PUSH(&grid->arena, grid->cells, cell);
}

static int width_of(const char *text) {
  int width = 0;
  for (const char *end = text + strlen(text); text < end;)
    width += utf8proc_charwidth(bf_text_next(&text, end));
  return width;
}

static void print_row(const grid_cell *cells, const int *widths, size_t count) {
  bf_buffer line = {0};
  int column_start = INDENT, written = 0;
  for (size_t i = 0; i < count; i++) {
    int width = width_of(cells[i].text), start = column_start;
    if (cells[i].right)
      start += widths[i] - width;
    /* Spaces are written only before text, so that no line ends in them. */
    if (*cells[i].text) {
      bf_buffer_format(&line, "%*s", start - written, "");
      bf_add_styled(&line, cells[i].tone, cells[i].text);
      written = start + width;
    }
    column_start += widths[i] + 2;
  }
  bf_print_buffer(&line);
}

/* Also frees the grid. */
static void grid_print(text_grid *grid) {
  size_t columns = grid->columns;
  int *widths = bf_arena_alloc(&grid->arena, columns * sizeof *widths);
  for (size_t at = 0; at < grid->cells.count; at++)
    widths[at % columns] = BF_MAX(widths[at % columns], width_of(grid->cells.items[at].text));
  for (size_t at = 0; at + columns <= grid->cells.count && bf_output_is_open(); at += columns)
    print_row(&grid->cells.items[at], widths, columns);
  bf_arena_free(&grid->arena);
}

static bf_tone tone_of(const json_t *cell) {
  int tone = bf_text_choice(bf_json_text(cell, "tone"), bf_tone_names, BF_TONE_COUNT);
  return (bf_tone)BF_MAX(tone, BF_TONE_PLAIN);
}

/* Only explanations are wrapped, so that a search finds any other sentence on one line. */
static void print_paragraphs(const json_t *block) {
  BF_JSON_EACH (item, bf_json_get(block, "items")) {
    const char *text = bf_json_text(item, "text"), *space;
    while (tone_of(item) == BF_TONE_FAINT && strlen(text) > PARAGRAPH_BYTES &&
           (space = memrchr(text, ' ', PARAGRAPH_BYTES))) {
      bf_buffer line = {0};
      bf_buffer_add(&line, text, (size_t)(space - text));
      bf_print_styled(BF_TONE_FAINT, bf_buffer_string(&line));
      bf_buffer_free(&line);
      text = space + 1;
    }
    bf_print_styled(tone_of(item), text);
  }
}

/* Three columns: the label, the text and a remark. A long list goes on in the next row. */
static void print_facts(const json_t *block) {
  text_grid grid = {3};
  BF_JSON_EACH (item, bf_json_get(block, "items")) {
    const char *text = bf_json_text(item, "text"), *comma;
    grid_add(&grid, (grid_cell){bf_json_text(item, "label"), BF_TONE_FAINT});
    while (bf_json_holds(item, "is_list") && strlen(text) > LIST_BYTES &&
           (comma = memrchr(text, ',', LIST_BYTES))) {
      grid_add(&grid,
               (grid_cell){bf_arena_copy(&grid.arena, text, (size_t)(comma + 1 - text)), tone_of(item)});
      grid_add(&grid, (grid_cell){0});
      grid_add(&grid, (grid_cell){0});
      text = comma + 1 + strspn(comma + 1, " ");
    }
    grid_add(&grid, (grid_cell){text, tone_of(item)});
    grid_add(&grid, (grid_cell){bf_json_text(item, "remark")});
  }
  grid_print(&grid);
}

/* The columns that are used, and one more for a row's mark and remark. */
static void print_table(const json_t *block) {
  text_grid grid = {0};
  BF_JSON_EACH (column, bf_json_get(block, "columns"))
    if (bf_json_holds(column, "used"))
      grid_add(&grid,
               (grid_cell){bf_json_text(column, "title"), BF_TONE_STRONG, bf_json_holds(column, "right")});
  grid_add(&grid, (grid_cell){0});
  grid.columns = grid.cells.count;
  BF_JSON_EACH (row, bf_json_get(block, "rows")) {
    BF_JSON_EACH (cell, bf_json_get(row, "cells"))
      if (bf_json_holds(cell, "column.used"))
        grid_add(&grid,
                 (grid_cell){bf_json_text(cell, "text"), tone_of(cell), bf_json_holds(cell, "column.right")});
    const char *remark = bf_json_text_at(row, "remark.text");
    if (bf_json_holds(row, "is_marked"))
      remark = BF_JOIN(&grid.arena, " ", "←", remark);
    grid_add(&grid, (grid_cell){remark, tone_of(bf_json_get(row, "remark"))});
  }
  grid_print(&grid);
}

/* The JSON writer has already escaped what could steer a terminal. */
static void print_code(const json_t *block) {
  bf_buffer text = {0};
  bf_buffer_text(&text, bf_json_text(block, "text"));
  bf_print_buffer(&text);
}

typedef void block_printer(const json_t *);

/* NULL for a block that only pages show. */
static block_printer *printer_of(const char *kind, const json_t *content) {
  if (bf_text_equal(kind, "paragraphs"))
    return print_paragraphs;
  if (bf_text_equal(kind, "facts") || bf_text_equal(kind, "figures"))
    return print_facts;
  if (bf_text_equal(kind, "table") && bf_json_holds(content, "has_rows"))
    return print_table;
  if (bf_text_equal(kind, "code"))
    return print_code;
  return NULL;
}

static void print_section(const json_t *section) {
  const char *title = bf_json_text(section, "title");
  BF_JSON_EACH (block, bf_json_get(section, "blocks")) {
    void *only = json_object_iter(block);
    block_printer *print = printer_of(json_object_iter_key(only), json_object_iter_value(only));
    if (!print || !bf_output_is_open())
      continue;
    bf_print_styled(BF_TONE_PLAIN, "");
    if (title)
      bf_print_styled(BF_TONE_STRONG, title);
    title = NULL;
    print(json_object_iter_value(only));
  }
}

void bf_print_sheet(const json_t *sheet) {
  bf_print_styled(BF_TONE_STRONG, bf_json_text(sheet, "title"));
  if (bf_json_get(sheet, "subtitle"))
    bf_print_styled(BF_TONE_PLAIN, bf_json_text(sheet, "subtitle"));
  BF_JSON_EACH (section, bf_json_get(sheet, "sections"))
    print_section(section);
}
