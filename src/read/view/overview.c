/* The front page, and the page that tells a visitor how far the archive can be trusted. The command `status`
 * tells its operator more. */
#include "private.h"

enum { EVENTS_SHOWN = 5 };

/* A card for each source, which leads to its benchmarks. */
static void add_sources(bf_sheet *sheet, const json_t *sources) {
  bf_arena *arena = &sheet->arena;
  BF_JSON_EACH (source, sources) {
    /* A failed import leaves such a source behind, perhaps under a mistyped name. */
    if (!bf_json_get(source, "fed_by") && !bf_json_integer(source, "benchmarks"))
      continue;
    bf_query only = BF_QUERY;
    only.source = bf_json_text(source, "source");
    const char *updated = "Imported from files";
    if (bf_json_get(source, "fed_by"))
      updated = bf_text_or(bf_phrase(arena, source, "Updated {last_success_at:ago}"), "Not updated yet");
    bf_cell title = {bf_json_text(source, "title"), bf_link_query(arena, "/boards", &only)};
    bf_sheet_figure(sheet, updated, bf_linked(arena, title),
                    bf_phrase(arena, source, "{benchmarks:#benchmark} · {runs:#run}"));
  }
}

/* NULL if all is well. */
static const char *troubles_of(bf_arena *arena, const json_t *source) {
  const char *text = NULL;
  if (bf_json_holds(source, "stale") && bf_json_get(source, "fed_by"))
    text =
        bf_text_or(bf_phrase(arena, source,
                             "It was last read {last_success_at:ago}, so all its ranks may be out of date."),
                   "It has not been read to the end yet.");
  text = BF_JOIN(arena, " ", text, bf_phrase(arena, source, "{failing?}The last try to read it failed."));
  bf_source_warnings warnings = bf_warnings_of_source(arena, source);
  BF_EACH (warning, warnings)
    text = BF_JOIN(arena, " ", text,
                   bf_format_sentence(arena, BF_JOIN(arena, ": ", warning->heading, warning->names)));
  return text;
}

/* One line if all is well, or else a paragraph for each source that has warnings. Returns whether any has. */
static bool add_health(bf_sheet *sheet, const json_t *sources) {
  bool has_troubles = false;
  BF_JSON_EACH (source, sources) {
    const char *troubles = troubles_of(&sheet->arena, source);
    BF_SAY(sheet, BF_TONE_WARNING, source, "{title}: %s", troubles);
    has_troubles |= troubles != NULL;
  }
  if (!json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_WARNING,
                  "Nothing is stored here yet. Results appear once a source has been read.");
  else if (!has_troubles)
    bf_sheet_text(sheet, BF_TONE_GOOD, "Nothing is known to be missing or out of date.");
  return has_troubles;
}

void bf_lay_out_health(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *sources = bf_json_get(document, "sources"), *benchmarks = bf_json_get(document, "benchmarks");
  bf_sheet_title(sheet, "Status", "When each source was read, and what is missing here");
  add_sources(sheet, sources);
  add_health(sheet, sources);
  if (!json_array_size(benchmarks) && sheet->query->page <= 1)
    return;
  bf_sheet_section(sheet, "Benchmarks with a warning");
  bf_sheet_anchor(sheet, "results");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, benchmarks) {
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Benchmark", BF_WORDS, bf_cell_of_warned(arena, bf_json_text(each, "source"), each));
    BF_CELL(sheet, "Source", BF_MINOR, each, "{source}");
    bf_sheet_cell(sheet, "Warning", BF_PROSE, (bf_cell){bf_explain_warnings(arena, each)});
  }
  bf_sheet_pager(sheet, document);
}

void bf_word_overview(json_t *document) {
  bf_add_sentences(json_object_get(document, "lead_changes"));
  bf_add_sentences(json_object_get(document, "regressions"));
  bf_word_find(document);
}

static void add_latest(bf_sheet *sheet, const json_t *events, bf_cell link_to_all) {
  if (!json_array_size(events))
    return;
  json_t *latest = json_array();
  BF_JSON_EACH (event, events)
    if (event_index < EVENTS_SHOWN)
      json_array_append(latest, event);
  bf_lay_out_event_list(sheet, latest);
  bf_sheet_link(sheet, link_to_all);
  json_decref(latest);
}

/* Each kind has a list of its own, so that a busy leaderboard does not push last night's regression out. */
static void add_news(bf_sheet *sheet, const json_t *document) {
  const json_t *regressions = bf_json_get(document, "regressions"),
               *leads = bf_json_get(document, "lead_changes");
  bf_sheet_section(sheet, "What changed");
  add_latest(sheet, regressions, (bf_cell){"All regressions", "/events?kind=run.regressed"});
  add_latest(sheet, leads, (bf_cell){"All lead changes", "/events?kind=leader.changed"});
  if (!json_array_size(regressions) && !json_array_size(leads))
    bf_sheet_text(sheet, BF_TONE_FAINT, "No new leader and no regression has been seen.");
  bf_sheet_link(sheet, (bf_cell){"Everything this week", "/events?since=7d"});
}

void bf_lay_out_overview(bf_sheet *sheet, const json_t *document) {
  const json_t *sources = bf_json_get(document, "sources");
  if (sheet->query->search) {
    bf_lay_out_find(sheet, document);
    return;
  }
  bf_sheet_title(sheet, "GPU kernel leaderboards",
                 "Find the fastest known kernel, who wrote it, and how the record moved.");
  json_object_set_new(sheet->root, "is_front", json_true());
  add_sources(sheet, sources);
  if (add_health(sheet, sources))
    bf_sheet_link(sheet, (bf_cell){"What is missing or out of date", "/status"});
  if (!json_array_size(sources))
    return;
  if (sheet->query->page <= 1)
    add_news(sheet, document);
  bf_sheet_section(sheet, "Who leads");
  bf_sheet_anchor(sheet, "results");
  bf_lay_out_board_list(sheet, document);
}
