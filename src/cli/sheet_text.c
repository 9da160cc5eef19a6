#include "cli/sheet_text.h"

#include "base/text.h"
#include "cli/table.h"
#include "view/sheet.h"

#include <string.h>

enum { PARAGRAPH_BYTES = 108 };

static bf_style style_of(const json_t *span) {
  static const bf_style styles[BF_TONE_COUNT] = {BF_PLAIN, BF_BOLD, BF_DIM, BF_GOOD, BF_WARNING, BF_BAD};
  int tone = bf_text_choice(bf_json_text(span, "tone"), bf_tone_names, BF_TONE_COUNT);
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
  static const bf_column columns[3] = {0};
  bf_table table = BF_TABLE(columns);
  table.indent = 2;
  BF_JSON_EACH (item, bf_json_get(block, "items")) {
    bf_table_add(&table, BF_DIM, bf_json_text(item, "label"));
    bf_table_add(&table, style_of(item), bf_json_text(item, "text"));
    bf_table_add(&table, BF_PLAIN, bf_json_text(item, "remark"));
  }
  bf_table_print(&table);
}

static void print_table(const json_t *block) {
  bf_table table = {.indent = 2};
  BF_LIST(bf_column) columns = {0};
  BF_JSON_EACH (column, bf_json_get(block, "columns"))
    if (bf_json_holds(column, "used"))
      BF_PUSH(&table.arena, columns,
              (bf_column){bf_json_text(column, "title"), bf_json_holds(column, "right")});
  BF_PUSH(&table.arena, columns, (bf_column){0});
  table.columns = columns.items;
  table.column_count = columns.count;
  BF_JSON_EACH (row, bf_json_get(block, "rows")) {
    BF_JSON_EACH (cell, bf_json_get(row, "cells"))
      if (bf_json_holds(cell, "column.used"))
        bf_table_add(&table, style_of(cell), bf_json_text(cell, "text"));
    bf_table_add(&table, style_of(bf_json_get(row, "remark")), bf_json_text_at(row, "remark.text"));
  }
  bf_table_print(&table);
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
