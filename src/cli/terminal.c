/* Prints a document that a layout has arranged, as text for a terminal: paragraphs, and facts and tables in
 * aligned columns. The site renders the same blocks as HTML. */
#include "private.h"

#include <string.h>
#include <utf8proc.h>

enum { PARAGRAPH_BYTES = 108, LIST_BYTES = 72, INDENT = 2 };

typedef struct {
  const char *title; /* NULL in every column: no heading */
  bool right;
} grid_column;

typedef struct {
  const char *text;
  bf_style style;
} styled;

/* Aligned columns, measured in terminal cells so that wide characters line up. Cells follow row by row. */
typedef struct {
  const grid_column *columns;
  size_t column_count;
  bf_arena arena;
  BF_LIST(styled) cells;
} text_grid;

/* The text is copied; NULL is an empty cell. */
static void grid_add(text_grid *grid, bf_style style, const char *text) {
  bf_buffer printable = {0};
  bf_text_add_printable(&printable, text ? text : "");
  BF_PUSH(&grid->arena, grid->cells, (styled){bf_buffer_finish(&printable, &grid->arena), style});
}

static int width_of(const char *text) {
  int width = 0;
  for (const char *end = text + strlen(text); text < end;)
    width += utf8proc_charwidth(bf_text_next(&text, end));
  return width;
}

static void print_row(const text_grid *grid, const styled *cells, const int *widths) {
  bf_buffer line = {0};
  int owed = INDENT; /* spaces are written only before text, so that no line ends in them */
  for (size_t i = 0; i < grid->column_count; i++) {
    int slack = widths[i] - width_of(cells[i].text);
    owed += grid->columns[i].right ? slack : 0;
    if (*cells[i].text) {
      bf_buffer_format(&line, "%*s", owed, "");
      bf_add_styled(&line, cells[i].style, cells[i].text);
      owed = 0;
    }
    owed += 2 + (grid->columns[i].right ? 0 : slack);
  }
  bf_print_buffer(&line);
}

/* Also frees the grid. */
static void grid_print(text_grid *grid) {
  size_t columns = grid->column_count;
  int *widths = bf_arena_alloc(&grid->arena, columns * sizeof *widths);
  styled *heading = bf_arena_alloc(&grid->arena, columns * sizeof *heading);
  bool has_heading = false;
  for (size_t i = 0; i < columns; i++) {
    heading[i] = (styled){grid->columns[i].title ? grid->columns[i].title : "", BF_BOLD};
    has_heading |= grid->columns[i].title != NULL;
    widths[i] = width_of(heading[i].text);
    for (size_t at = i; at < grid->cells.count; at += columns)
      widths[i] = BF_MAX(widths[i], width_of(grid->cells.items[at].text));
  }
  if (has_heading)
    print_row(grid, heading, widths);
  for (size_t at = 0; at + columns <= grid->cells.count && bf_output_is_open(); at += columns)
    print_row(grid, &grid->cells.items[at], widths);
  bf_arena_free(&grid->arena);
}

static bf_style style_of(const json_t *cell) {
  static const bf_style styles[BF_TONE_COUNT] = {BF_PLAIN, BF_BOLD, BF_DIM, BF_GOOD, BF_WARNING, BF_BAD};
  int tone = bf_text_choice(bf_json_text(cell, "tone"), bf_tone_names, BF_TONE_COUNT);
  return tone < 0 ? BF_PLAIN : styles[tone];
}

/* Only explanations are wrapped, so that a search finds any other sentence on one line. */
static void print_paragraphs(const json_t *block) {
  BF_JSON_EACH (item, bf_json_get(block, "items")) {
    const char *text = bf_json_text(item, "text"), *space;
    while (style_of(item) == BF_DIM && strlen(text) > PARAGRAPH_BYTES &&
           (space = memrchr(text, ' ', PARAGRAPH_BYTES))) {
      bf_buffer line = {0};
      bf_buffer_add(&line, text, (size_t)(space - text));
      bf_print_styled(BF_DIM, bf_buffer_string(&line));
      bf_buffer_free(&line);
      text = space + 1;
    }
    bf_print_styled(style_of(item), text);
  }
}

static void print_facts(const json_t *block) {
  static const grid_column columns[3] = {0};
  text_grid grid = {columns, BF_COUNT(columns)};
  BF_JSON_EACH (item, bf_json_get(block, "items")) {
    const char *text = bf_json_text(item, "text"), *comma;
    grid_add(&grid, BF_DIM, bf_json_text(item, "label"));
    while (bf_json_holds(item, "is_list") && strlen(text) > LIST_BYTES &&
           (comma = memrchr(text, ',', LIST_BYTES))) {
      grid_add(&grid, style_of(item), bf_arena_copy(&grid.arena, text, (size_t)(comma + 1 - text)));
      grid_add(&grid, BF_PLAIN, NULL);
      grid_add(&grid, BF_PLAIN, NULL);
      text = comma + 1 + strspn(comma + 1, " ");
    }
    grid_add(&grid, style_of(item), text);
    grid_add(&grid, BF_PLAIN, bf_json_text(item, "remark"));
  }
  grid_print(&grid);
}

static void print_table(const json_t *block) {
  text_grid grid = {0};
  BF_LIST(grid_column) columns = {0};
  BF_JSON_EACH (column, bf_json_get(block, "columns"))
    if (bf_json_holds(column, "used"))
      BF_PUSH(&grid.arena, columns,
              (grid_column){bf_json_text(column, "title"), bf_json_holds(column, "right")});
  BF_PUSH(&grid.arena, columns, (grid_column){0});
  grid.columns = columns.items;
  grid.column_count = columns.count;
  BF_JSON_EACH (row, bf_json_get(block, "rows")) {
    BF_JSON_EACH (cell, bf_json_get(row, "cells"))
      if (bf_json_holds(cell, "column.used"))
        grid_add(&grid, style_of(cell), bf_json_text(cell, "text"));
    grid_add(&grid, style_of(bf_json_get(row, "remark")),
             BF_JOIN(&grid.arena, " ", bf_json_holds(row, "is_marked") ? "←" : NULL,
                     bf_json_text_at(row, "remark.text")));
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

static block_printer *printer_of(const char *kind, const json_t *content) {
  static const struct {
    const char *kind;
    block_printer *print;
  } printers[] = {{"paragraphs", print_paragraphs},
                  {"figures", print_facts},
                  {"facts", print_facts},
                  {"table", print_table},
                  {"code", print_code}};
  if (bf_text_equal(kind, "table") && !bf_json_holds(content, "has_rows"))
    return NULL;
  for (size_t i = 0; i < BF_COUNT(printers); i++)
    if (bf_text_equal(kind, printers[i].kind))
      return printers[i].print;
  return NULL;
}

static void print_section(const json_t *section) {
  const char *title = bf_json_text(section, "title");
  BF_JSON_EACH (block, bf_json_get(section, "blocks")) {
    void *only = json_object_iter(block);
    block_printer *print = printer_of(json_object_iter_key(only), json_object_iter_value(only));
    if (!print || !bf_output_is_open())
      continue;
    bf_print_styled(BF_PLAIN, "");
    if (title)
      bf_print_styled(BF_BOLD, title);
    title = NULL;
    print(json_object_iter_value(only));
  }
}

void bf_print_sheet(const json_t *sheet) {
  bf_print_styled(BF_BOLD, bf_json_text(sheet, "title"));
  if (bf_json_get(sheet, "subtitle"))
    bf_print_styled(BF_PLAIN, bf_json_text(sheet, "subtitle"));
  BF_JSON_EACH (section, bf_json_get(sheet, "sections"))
    print_section(section);
}
