/* Lists of events on pages. */
#include "private.h"

/* For people, and in the page's head for feed readers. */
static void link_feed(bf_sheet *sheet, const char *link) {
  bf_sheet_link(sheet, (bf_cell){"Atom feed", link});
  json_object_set_new(sheet->root, "feed", json_string(link));
}

void bf_link_events(bf_sheet *sheet, const json_t *document) {
  const char *key = bf_json_text(document, "benchmark_key");
  bf_query filter = BF_QUERY;
  filter.source = bf_json_text(document, "source");
  filter.user = bf_format_user_id(sheet, document);
  filter.patterns = &key;
  filter.pattern_count = key != NULL;
  bf_sheet_link(sheet, (bf_cell){"Events", bf_link_query(&sheet->arena, "/events", &filter)});
  link_feed(sheet, bf_link_query(&sheet->arena, "/feed.atom", &filter));
}

void bf_lay_out_event_list(bf_sheet *sheet, const json_t *events) {
  BF_JSON_EACH (event, events)
    bf_sheet_entry(sheet, bf_format_minute(&sheet->arena, event, "at"),
                   (bf_cell){bf_json_text(event, "text"), bf_link_event(&sheet->arena, event)});
  if (!json_array_size(events))
    bf_sheet_text(sheet, BF_TONE_FAINT, "None so far.");
}

static void link_next_page(bf_sheet *sheet, const json_t *events) {
  bool forwards = sheet->query->after != BF_NONE;
  json_t *next = json_copy(sheet->query->parameters);
  const char *last =
      bf_format_member(&sheet->arena, json_array_get(events, json_array_size(events) - 1), "id");
  json_object_set_new(next, forwards ? "after" : "before", json_string(last));
  bf_sheet_link(sheet, (bf_cell){forwards ? "Newer events →" : "Older events →",
                                 bf_link_parameters(&sheet->arena, "/events", next)});
  json_decref(next);
}

static void add_form(bf_sheet *sheet) {
  const char *kind, *label;
  bf_sheet_form(sheet, "Show");
  bf_form_field(sheet, "since", "From", "7d, or 2026-07-05");
  bf_form_field(sheet, "until", "Until", "now");
  bf_form_field(sheet, "kind", "Kind", NULL);
  bf_form_choice(sheet, "", "All kinds");
  for (size_t i = 0; (kind = bf_event_kind(i, &label)); i++)
    bf_form_choice(sheet, kind, label);
  bf_form_field(sheet, "user", "Participant", "a name, or id:5");
  bf_form_field(sheet, bf_json_get(sheet->query->parameters, "kernel") ? "kernel" : "benchmark", "Benchmark",
                "a name, or *norm*");
  bf_form_field(sheet, "historic", "Historic runs", NULL);
  bf_form_choice(sheet, "", "Left out");
  bf_form_choice(sheet, "1", "Included");
  bf_form_help(
      sheet,
      "A date means its start in UTC. A run is historic if it was found more than a day after it ran.");
}

void bf_word_events(json_t *document) {
  bf_arena arena = {0};
  bf_add_sentences(json_object_get(document, "events"));
  json_object_set_new(document, "about",
                      json_string(bf_format_list(&arena, json_object_get(document, "filter"), " · ")));
  json_object_del(document, "filter");
  bf_arena_free(&arena);
}

void bf_lay_out_events(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, "Events", bf_json_text(document, "about"));
  add_form(sheet);
  link_feed(sheet, bf_link_filter(&sheet->arena, "/feed.atom", sheet->query));
  bf_lay_out_event_list(sheet, bf_json_get(document, "events"));
  if (bf_json_holds(document, "more"))
    link_next_page(sheet, bf_json_get(document, "events"));
}

const bf_view bf_events_view = {bf_answer_events, bf_word_events, bf_lay_out_events};
