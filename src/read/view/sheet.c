#include "manifest/manifest.h"
#include "read/view/view.h"

#include <inttypes.h>

const char *const bf_tone_names[BF_TONE_COUNT] = {"plain", "strong", "faint", "good", "warning", "bad"};

json_t *bf_sheet_of(bf_layout *lay_out, const bf_query *query, const json_t *document) {
  bf_sheet sheet = {.query = query, .root = json_pack("{s[]}", "sections")};
  bf_sheet_section(&sheet, NULL);
  lay_out(&sheet, document);
  bf_arena_free(&sheet.arena);
  return sheet.root;
}

void bf_sheet_title(bf_sheet *sheet, const char *title, const char *subtitle) {
  json_object_update_new(sheet->root, json_pack("{ss* ss*}", "title", title, "subtitle", subtitle));
}

static void add_section(bf_sheet *sheet, const char *title, bool is_panel) {
  sheet->blocks = json_array();
  json_array_append_new(
      json_object_get(sheet->root, "sections"),
      json_pack("{ss* sb so}", "title", title, "is_panel", is_panel, "blocks", sheet->blocks));
}

void bf_sheet_section(bf_sheet *sheet, const char *title) {
  add_section(sheet, title, false);
}

void bf_sheet_linked_section(bf_sheet *sheet, const char *title, const char *link) {
  const json_t *sections = json_object_get(sheet->root, "sections");
  add_section(sheet, title, false);
  json_object_set_new(json_array_get(sections, json_array_size(sections) - 1), "link", json_string(link));
}

void bf_sheet_panel(bf_sheet *sheet, const char *title) {
  add_section(sheet, title, true);
}

void bf_sheet_block(bf_sheet *sheet, const char *kind, json_t *content) {
  json_array_append_new(sheet->blocks, json_pack("{so}", kind, content));
}

static json_t *cell_json(bf_cell cell) {
  return json_pack("{ss* ss* ss}", "text", cell.text, "link", cell.text ? cell.link : NULL, "tone",
                   bf_tone_names[cell.tone]);
}

/* Items of one kind that follow each other share a block. Returns the item, borrowed, if there is one. */
static json_t *add_item(bf_sheet *sheet, const char *kind, bf_cell cell, const char *label,
                        const char *remark) {
  if (!cell.text)
    return NULL;
  json_t *block = json_object_get(json_array_get(sheet->blocks, json_array_size(sheet->blocks) - 1), kind);
  if (!block) {
    block = json_pack("{s[]}", "items");
    bf_sheet_block(sheet, kind, block);
  }
  json_t *item = cell_json(cell);
  json_object_update_new(item, json_pack("{ss* ss*}", "label", label, "remark", remark));
  json_array_append_new(json_object_get(block, "items"), item);
  return item;
}

void bf_sheet_text(bf_sheet *sheet, bf_tone tone, const char *text) {
  add_item(sheet, "paragraphs", (bf_cell){text, NULL, tone}, NULL, NULL);
}

void bf_sheet_figure(bf_sheet *sheet, const char *label, const char *value, const char *remark) {
  add_item(sheet, "figures", (bf_cell){value, NULL, BF_TONE_STRONG}, label, remark);
}

void bf_sheet_fact(bf_sheet *sheet, const char *label, const char *text) {
  bf_sheet_linked_fact(sheet, label, (bf_cell){text});
}

void bf_sheet_listed_fact(bf_sheet *sheet, const char *label, const char *text) {
  json_object_set_new(add_item(sheet, "facts", (bf_cell){text}, label, NULL), "is_list", json_true());
}

void bf_sheet_linked_fact(bf_sheet *sheet, const char *label, bf_cell cell) {
  add_item(sheet, "facts", cell, label, NULL);
}

void bf_sheet_link(bf_sheet *sheet, bf_cell cell) {
  add_item(sheet, "links", cell, NULL, NULL);
}

void bf_sheet_entry(bf_sheet *sheet, const char *time, bf_cell cell) {
  add_item(sheet, "timeline", cell, time, NULL);
}

void bf_sheet_code(bf_sheet *sheet, const char *summary, const json_t *value) {
  bf_buffer text = {0};
  bf_json_write(&text, value, true);
  bf_sheet_block(sheet, "code", json_pack("{ss ss}", "summary", summary, "text", text.data));
  bf_buffer_free(&text);
}

void bf_sheet_table(bf_sheet *sheet, const bf_heading *headings, size_t count) {
  json_t *columns = json_array();
  for (size_t i = 0; i < count; i++) {
    unsigned traits = headings[i].traits;
    json_array_append_new(columns,
                          json_pack("{ss sb ss++}", "title", headings[i].title, "right", traits & BF_FIGURES,
                                    "class", traits & BF_FIGURES ? "figure" : "words",
                                    traits & BF_MINOR ? " minor" : "", traits & BF_PROSE ? " prose" : ""));
  }
  sheet->table = json_pack("{so s[]}", "columns", columns, "rows");
  bf_sheet_block(sheet, "table", sheet->table);
}

void bf_sheet_row(bf_sheet *sheet, const bf_cell *cells, size_t count) {
  json_t *row = json_array();
  for (size_t i = 0; i < count; i++) {
    json_t *cell = cell_json(cells[i]), *column = json_array_get(json_object_get(sheet->table, "columns"), i);
    if (cells[i].text)
      json_object_set_new(column, "used", json_true());
    json_object_set(cell, "column", column);
    json_array_append_new(row, cell);
  }
  json_object_set_new(sheet->table, "has_rows", json_true());
  json_array_append_new(json_object_get(sheet->table, "rows"), json_pack("{so}", "cells", row));
}

static json_t *last_row(const bf_sheet *sheet) {
  const json_t *rows = json_object_get(sheet->table, "rows");
  return json_array_get(rows, json_array_size(rows) - 1);
}

void bf_sheet_remark(bf_sheet *sheet, bf_cell cell) {
  if (cell.text)
    json_object_set_new(last_row(sheet), "remark", cell_json(cell));
}

void bf_sheet_mark(bf_sheet *sheet) {
  json_object_set_new(last_row(sheet), "is_marked", json_true());
}

static void link_page(bf_sheet *sheet, const char *text, int64_t page) {
  bf_query other = *sheet->query;
  other.page = page;
  bf_sheet_link(sheet, (bf_cell){text, bf_link_query(&sheet->arena, "", &other)});
}

void bf_sheet_pager(bf_sheet *sheet, const json_t *list_owner) {
  int64_t page = sheet->query->page;
  bool more = bf_json_holds(list_owner, "more");
  if (page > 1)
    link_page(sheet, "← Previous page", page - 1);
  if (page && more)
    link_page(sheet, "Next page →", page + 1);
  if (!page && more)
    bf_sheet_text(sheet, BF_TONE_WARNING,
                  bf_arena_format(&sheet->arena,
                                  "There are more than these %" PRId64 "; --limit 0 shows all.",
                                  sheet->query->limit));
}
