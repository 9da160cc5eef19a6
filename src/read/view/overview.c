/* The first page, which is also where a search ends. */
#include "read/view/view.h"

static void add_lead_changes(bf_sheet *sheet, const json_t *events) {
  bf_sheet_section(sheet, "Recent lead changes");
  bf_lay_out_event_list(sheet, events);
  if (json_array_size(events))
    bf_sheet_link(sheet, (bf_cell){"All lead changes", "/events?kind=leader.changed"});
}

/* In the list itself, one source's boards may start many pages down. */
static void link_sources(bf_sheet *sheet, const json_t *sources) {
  BF_JSON_EACH (source, json_array_size(sources) > 1 ? sources : NULL) {
    bf_query only = BF_QUERY;
    only.source = bf_json_text(source, "source");
    bf_sheet_link(sheet,
                  (bf_cell){bf_json_text(source, "title"), bf_link_query(&sheet->arena, "/boards", &only)});
  }
}

void bf_word_overview(json_t *document) {
  bf_add_sentences(json_object_get(document, "lead_changes"));
}

void bf_lay_out_overview(bf_sheet *sheet, const json_t *document) {
  if (sheet->query->search) {
    bf_find_view.lay_out(sheet, document);
    return;
  }
  bf_sheet_title(sheet, "Overview", NULL);
  if (bf_add_health(sheet, bf_json_get(document, "sources")))
    bf_sheet_link(sheet, (bf_cell){"What is missing or out of date", "/status"});
  if (sheet->query->page <= 1)
    add_lead_changes(sheet, bf_json_get(document, "lead_changes"));
  bf_sheet_section(sheet, "Boards");
  link_sources(sheet, bf_json_get(document, "sources"));
  bf_lay_out_board_list(sheet, document);
}

const bf_view bf_overview_view = {bf_answer_overview, bf_word_overview, bf_lay_out_overview};
