/* The building blocks of a layout: sections, paragraphs, facts, tables, links and forms. Each adds a piece of
 * JSON, whose members the terminal's printer and the HTML templates read. */
#include "manifest/manifest.h"
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_WHOLE_WORD = 10 };

const char *const bf_tone_names[BF_TONE_COUNT] = {"plain", "strong", "faint", "good", "warning", "bad"};

void bf_sheet_title(bf_sheet *sheet, const char *title, const char *subtitle) {
  json_object_update_new(sheet->root, json_pack("{ss* ss*}", "title", title, "subtitle", subtitle));
}

static json_t *last_of(const json_t *object, const char *list) {
  const json_t *array = json_object_get(object, list);
  return json_array_get(array, json_array_size(array) - 1);
}

static json_t *last_section(const bf_sheet *sheet) {
  return last_of(sheet->root, "sections");
}

/* The content of the last block, if it is of that kind. */
static json_t *open_block(const bf_sheet *sheet, const char *kind) {
  return json_object_get(last_of(last_section(sheet), "blocks"), kind);
}

void bf_sheet_section(bf_sheet *sheet, const char *title) {
  json_array_append_new(json_object_get(sheet->root, "sections"),
                        json_pack("{ss* s[]}", "title", title, "blocks"));
}

void bf_sheet_linked_section(bf_sheet *sheet, const char *title, const char *link) {
  bf_sheet_section(sheet, title);
  json_object_set_new(last_section(sheet), "link", json_string(link));
}

void bf_sheet_panel(bf_sheet *sheet, const char *title) {
  bf_sheet_section(sheet, title);
  json_object_set_new(last_section(sheet), "is_panel", json_true());
}

void bf_sheet_block(bf_sheet *sheet, const char *kind, json_t *content) {
  json_array_append_new(json_object_get(last_section(sheet), "blocks"), json_pack("{so}", kind, content));
}

/* A page with a mistake has no anchors, so that it opens at its top, where the mistake is explained. */
void bf_sheet_anchor(bf_sheet *sheet, const char *name) {
  sheet->anchor = name;
  if (json_object_size(sheet->query->mistyped))
    return;
  if (json_array_size(json_object_get(last_section(sheet), "blocks")))
    bf_sheet_block(sheet, "anchor", json_pack("{ss}", "name", name));
  else
    json_object_set_new(last_section(sheet), "anchor", json_string(name));
}

/* ---- Paragraphs, facts and links ---- */

/* A link to the same page leads to the last anchor. */
static const char *landing(bf_sheet *sheet, const char *link) {
  if (!link || *link != '?' || strchr(link, '#'))
    return link;
  return BF_JOIN(&sheet->arena, "#", link, sheet->anchor);
}

/* A sentence with links in it also has its `parts`. */
static json_t *cell_json(bf_sheet *sheet, bf_cell cell) {
  const char *plain = bf_without_links(&sheet->arena, cell.text);
  json_t *parts = plain == cell.text ? NULL : json_array();
  for (const char *rest = cell.text; parts && *rest;) {
    bf_cell part = bf_take_words(&sheet->arena, &rest);
    json_array_append_new(parts, json_pack("{ss ss*}", "text", part.text, "link", part.link));
  }
  return json_pack("{ss* ss* ss so*}", "text", plain, "link", plain ? landing(sheet, cell.link) : NULL,
                   "tone", bf_tone_names[cell.tone], "parts", parts);
}

/* Items of one kind that follow each other share a block. Returns the item, borrowed, if there is one. */
static json_t *add_item(bf_sheet *sheet, const char *kind, const char *label, bf_cell cell) {
  if (!cell.text)
    return NULL;
  if (!open_block(sheet, kind))
    bf_sheet_block(sheet, kind, json_pack("{s[]}", "items"));
  json_t *item = cell_json(sheet, cell);
  json_object_set_new(item, "label", json_string(label));
  json_array_append_new(json_object_get(open_block(sheet, kind), "items"), item);
  return item;
}

void bf_sheet_text(bf_sheet *sheet, bf_tone tone, const char *text) {
  add_item(sheet, "paragraphs", NULL, (bf_cell){text, NULL, tone});
}

void bf_sheet_figure(bf_sheet *sheet, const char *label, const char *value, const char *remark) {
  json_t *item = add_item(sheet, "figures", label, (bf_cell){value, NULL, BF_TONE_STRONG});
  json_object_set_new(item, "remark", json_string(remark));
}

void bf_sheet_fact(bf_sheet *sheet, const char *label, const char *text) {
  add_item(sheet, "facts", label, (bf_cell){text});
}

void bf_sheet_listed_fact(bf_sheet *sheet, const char *label, const char *text) {
  json_object_set_new(add_item(sheet, "facts", label, (bf_cell){text}), "is_list", json_true());
}

void bf_sheet_linked_fact(bf_sheet *sheet, const char *label, bf_cell cell) {
  add_item(sheet, "facts", label, cell);
}

void bf_sheet_link(bf_sheet *sheet, bf_cell cell) {
  add_item(sheet, "links", NULL, cell);
}

void bf_sheet_tab(bf_sheet *sheet, const char *text, const char *link, bool is_shown) {
  bf_sheet_link(sheet, (bf_cell){text, link, is_shown ? BF_TONE_STRONG : BF_TONE_PLAIN});
}

void bf_sheet_timeline_item(bf_sheet *sheet, const char *time, bf_cell cell) {
  add_item(sheet, "timeline", time, cell);
}

void bf_sheet_code(bf_sheet *sheet, const char *summary, const json_t *value) {
  bf_buffer text = {0};
  bf_json_write(&text, value, true);
  bf_sheet_block(sheet, "code", json_pack("{ss ss}", "summary", summary, "text", text.data));
  bf_buffer_free(&text);
}

/* An address may come from a snapshot that someone else wrote, so only one of the web becomes a link. */
static void link_outside(bf_sheet *sheet, const char *text, const char *url) {
  if (!text || !url || !(bf_text_starts_with(url, "https://") || bf_text_starts_with(url, "http://")))
    return;
  if (sheet->query->page)
    bf_sheet_link(sheet, (bf_cell){bf_phrase(&sheet->arena, NULL, "%s ↗", text), url});
  else
    bf_sheet_fact(sheet, text, url);
}

void bf_link_to_source(bf_sheet *sheet, const json_t *document, const char *code_url) {
  link_outside(sheet, "Its code", code_url);
  link_outside(sheet, bf_phrase(&sheet->arena, document, "On {source_title}"), bf_json_text(document, "url"));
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

/* ---- Tables ---- */

void bf_sheet_table(bf_sheet *sheet) {
  sheet->table = json_pack("{s[] s[]}", "columns", "rows");
  bf_sheet_block(sheet, "table", sheet->table);
}

void bf_sheet_row(bf_sheet *sheet) {
  json_object_set_new(sheet->table, "has_rows", json_true());
  json_array_append_new(json_object_get(sheet->table, "rows"), json_pack("{s[]}", "cells"));
}

static json_t *column_json(const char *title, unsigned traits) {
  return json_pack("{ss sb sb ss++}", "title", title, "right", traits & BF_FIGURES, "is_ranked",
                   traits & BF_RANKED, "class", traits & BF_FIGURES ? "figure" : "words",
                   traits & BF_MINOR ? " minor" : "", traits & BF_PROSE ? " prose" : "");
}

/* Only such a cell may break within a word, or a narrow column would cut numbers in two. */
static bool has_long_word(const char *text) {
  for (; text && *text; text += strspn(text, " ")) {
    size_t size = strcspn(text, " ");
    if (size > LONGEST_WHOLE_WORD)
      return true;
    text += size;
  }
  return false;
}

void bf_sheet_cell(bf_sheet *sheet, const char *column, unsigned traits, bf_cell cell) {
  json_t *columns = json_object_get(sheet->table, "columns");
  json_t *cells = json_object_get(last_of(sheet->table, "rows"), "cells");
  if (json_array_size(cells) == json_array_size(columns))
    json_array_append_new(columns, column_json(column, traits));
  json_t *heading = json_array_get(columns, json_array_size(cells)), *item = cell_json(sheet, cell);
  if (cell.text)
    json_object_set_new(heading, "used", json_true());
  if (has_long_word(bf_json_text(item, "text")))
    json_object_set_new(item, "has_long_word", json_true());
  json_object_set(item, "column", heading);
  json_array_append_new(cells, item);
}

static json_t *last_cell(const bf_sheet *sheet) {
  return last_of(last_of(sheet->table, "rows"), "cells");
}

/* Its text is made once the table is whole. */
void bf_sheet_time(bf_sheet *sheet, const char *column, unsigned traits, double nanoseconds, bf_cell cell) {
  if (isfinite(nanoseconds))
    cell.text = "";
  bf_sheet_cell(sheet, column, traits | BF_FIGURES, cell);
  json_object_set_new(last_cell(sheet), "nanoseconds", json_real(nanoseconds));
}

void bf_sheet_lag(bf_sheet *sheet, const char *column, unsigned traits, double nanoseconds, double best) {
  bf_sheet_time(sheet, column, traits, nanoseconds > best ? nanoseconds - best : NAN, (bf_cell){0});
  json_object_update_new(
      last_cell(sheet),
      json_pack("{ss ss*}", "sign", "+", "share", bf_format_share(&sheet->arena, nanoseconds - best, best)));
}

void bf_sheet_score(bf_sheet *sheet, const char *column, unsigned traits, double score, const char *unit,
                    bf_cell cell) {
  cell.text = bf_text_or(bf_format_gap(&sheet->arena, score, unit), cell.text);
  bf_sheet_time(sheet, column, traits, score * bf_nanoseconds_in(unit), cell);
}

void bf_sheet_remark(bf_sheet *sheet, bf_tone tone, const char *text) {
  if (text)
    json_object_set_new(last_of(sheet->table, "rows"), "remark",
                        cell_json(sheet, (bf_cell){text, NULL, tone}));
}

void bf_sheet_mark(bf_sheet *sheet) {
  json_object_set_new(last_of(sheet->table, "rows"), "is_marked", json_true());
}

/* ---- Forms ---- */

void bf_sheet_form(bf_sheet *sheet, const char *button) {
  const char *name;
  json_t *value;
  if (!sheet->anchor)
    bf_sheet_anchor(sheet, "results");
  bf_sheet_block(
      sheet, "form",
      json_pack("{ss ss+ s[] s[]}", "button", button, "action", "#", sheet->anchor, "fields", "kept"));
  /* Another filter starts its list from the top. */
  json_object_foreach (sheet->query->parameters, name, value)
    if (!bf_text_is_one_of(name, "page before after"))
      bf_form_keep(sheet, name, json_string_value(value));
}

void bf_form_keep(bf_sheet *sheet, const char *name, const char *value) {
  json_t *kept = json_object_get(open_block(sheet, "form"), "kept");
  for (size_t i = json_array_size(kept); i--;)
    if (bf_text_equal(bf_json_text(json_array_get(kept, i), "name"), name))
      json_array_remove(kept, i);
  if (value)
    json_array_append_new(kept, json_pack("{ss ss}", "name", name, "value", value));
}

void bf_form_field(bf_sheet *sheet, const char *name, const char *label, const char *hint) {
  const char *mistyped = bf_json_text(sheet->query->mistyped, name);
  bf_form_keep(sheet, name, NULL);
  json_array_append_new(json_object_get(open_block(sheet, "form"), "fields"),
                        json_pack("{ss ss ss* ss* sb s[]}", "name", name, "label", label, "hint", hint,
                                  "value", bf_text_or(mistyped, bf_json_text(sheet->query->parameters, name)),
                                  "is_wrong", mistyped != NULL, "choices"));
}

void bf_form_choice(bf_sheet *sheet, const char *value, const char *text) {
  json_t *field = last_of(open_block(sheet, "form"), "fields");
  bool chosen = bf_text_equal(value, bf_text_or(bf_json_text(field, "value"), ""));
  json_object_set_new(field, "is_list", json_true());
  if (chosen || bf_json_holds(field, "is_wrong"))
    json_object_set_new(field, "is_listed", json_true());
  json_array_append_new(json_object_get(field, "choices"),
                        json_pack("{ss ss sb}", "value", value, "text", text, "chosen", chosen));
}

void bf_form_help(bf_sheet *sheet, const char *text) {
  json_object_set_new(open_block(sheet, "form"), "help", json_string(text));
}

/* ---- The finished sheet ---- */

static json_t *cell_at(const json_t *rows, size_t row, size_t column) {
  return json_array_get(bf_json_get(json_array_get(rows, row), "cells"), column);
}

static int by_size(const void *one, const void *other) {
  return BF_COMPARE(*(const double *)one, *(const double *)other);
}

/* That of the median; a smaller one if the shortest time would start with 0.0, and a larger one if the
 * longest would have six digits. NULL if the column has no times. */
static const char *unit_of_column(bf_arena *arena, const json_t *rows, size_t column) {
  BF_LIST(double) times = {0};
  bool has_times = false;
  for (size_t row = 0; row < json_array_size(rows); row++) {
    double time = fabs(bf_json_number(cell_at(rows, row, column), "nanoseconds"));
    has_times |= !isnan(time);
    if (time > 0)
      BF_PUSH(arena, times, time);
  }
  if (!times.count)
    return has_times ? "us" : NULL;
  BF_SORT(times, by_size);
  double shortest = times.items[0], median = times.items[(times.count - 1) / 2],
         longest = times.items[times.count - 1];
  if (bf_text_equal(bf_unit_for(longest), "ns"))
    return "ns";
  double typical = fmax(fmin(median, 10 * shortest), fmin(longest / 100, 1000 * median));
  return bf_unit_for(fmax(typical, 1e3));
}

static bool looks_like_a_tie(bf_arena *arena, double time, const json_t *neighbour, const char *unit) {
  double other = bf_json_number(neighbour, "nanoseconds");
  if (isnan(other) || round(other) == round(time))
    return false;
  return bf_text_equal(bf_format_time_in(arena, time, unit, false),
                       bf_format_time_in(arena, other, unit, false));
}

static void word_times(bf_arena *arena, const json_t *rows, size_t column) {
  const char *unit = unit_of_column(arena, rows, column);
  for (size_t row = 0; unit && row < json_array_size(rows); row++) {
    json_t *cell = cell_at(rows, row, column);
    double time = bf_json_number(cell, "nanoseconds");
    if (isnan(time))
      continue;
    bool is_exact = bf_json_holds(cell, "column.is_ranked") &&
                    (looks_like_a_tie(arena, time, cell_at(rows, row - 1, column), unit) ||
                     looks_like_a_tie(arena, time, cell_at(rows, row + 1, column), unit));
    const char *text =
        bf_phrase(arena, cell, "[{sign}]%s[ ({share})]", bf_format_time_in(arena, time, unit, is_exact));
    json_object_set_new(cell, "text", json_string(text));
  }
}

json_t *bf_sheet_of(bf_layout *lay_out, const bf_query *query, const json_t *document) {
  bf_sheet sheet = {.query = query, .root = json_pack("{s[]}", "sections")};
  bf_sheet_section(&sheet, NULL);
  lay_out(&sheet, document);
  BF_JSON_EACH (section, json_object_get(sheet.root, "sections"))
    BF_JSON_EACH (block, json_object_get(section, "blocks"))
      for (size_t i = 0; i < json_array_size(bf_json_at(block, "table.columns")); i++)
        word_times(&sheet.arena, bf_json_at(block, "table.rows"), i);
  bf_arena_free(&sheet.arena);
  return sheet.root;
}
