/* Lists of events on pages. */
#include "view/layouts.h"
#include "view/link.h"

void bf_link_events(bf_sheet *sheet, const json_t *document) {
  const char *key = bf_json_text(document, "benchmark_key");
  bf_question filter = BF_QUESTION;
  filter.source = bf_json_text(document, "source");
  filter.user = bf_phrase_user_id(sheet, document);
  filter.patterns = &key;
  filter.pattern_count = key != NULL;
  bf_sheet_link(sheet, (bf_span){"Events", bf_link_question(&sheet->arena, "/events", &filter)});
  bf_sheet_link(sheet, (bf_span){"Atom feed", bf_link_question(&sheet->arena, "/feed.atom", &filter)});
}

void bf_lay_out_event_list(bf_sheet *sheet, const json_t *events) {
  BF_JSON_EACH (event, events)
    bf_sheet_entry(sheet, bf_phrase_minute(&sheet->arena, event, "at"),
                   (bf_span){bf_json_text(event, "text"), bf_link_event(&sheet->arena, event)});
  if (!json_array_size(events))
    bf_sheet_text(sheet, BF_TONE_FAINT, "None so far.");
}

static void link_next_page(bf_sheet *sheet, const json_t *events) {
  bf_question next = *sheet->question;
  bool forwards = next.after != BF_NONE;
  *(forwards ? &next.after : &next.before) =
      bf_json_integer(json_array_get(events, json_array_size(events) - 1), "id");
  bf_sheet_link(sheet, (bf_span){forwards ? "Newer events →" : "Older events →",
                                 bf_link_question(&sheet->arena, "/events", &next)});
}

void bf_lay_out_events(bf_sheet *sheet, const json_t *document) {
  bf_question filter = *sheet->question;
  filter.after = filter.before = BF_NONE;
  bf_sheet_title(sheet, "Events", bf_json_text(document, "about"));
  bf_sheet_link(sheet, (bf_span){"Atom feed", bf_link_question(&sheet->arena, "/feed.atom", &filter)});
  bf_lay_out_event_list(sheet, bf_json_get(document, "events"));
  if (bf_json_holds(document, "more"))
    link_next_page(sheet, bf_json_get(document, "events"));
}
