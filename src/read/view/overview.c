/* The first page, and the page that tells a visitor how far the archive can be trusted. The command `status`
 * tells its operator more. */
#include "private.h"

static const char *age_of(bf_arena *arena, const json_t *source) {
  bf_time read_at = bf_json_time(source, "last_success_at");
  if (read_at == BF_NONE)
    return NULL;
  return bf_arena_format(arena, "%s ago",
                         bf_duration_format(BF_MAX(bf_time_now() - read_at, BF_SECOND)).text);
}

/* NULL if all is well. */
static const char *troubles_of(bf_arena *arena, const json_t *source) {
  const char *stale = NULL, *rejects = NULL;
  if (bf_json_holds(source, "stale") && bf_json_get(source, "fed_by"))
    stale = bf_text_or(bf_phrase(arena, NULL, "last polled %s, so ranks and leaders may be out of date",
                                 age_of(arena, source)),
                       "no poll has succeeded yet");
  if (bf_json_integer(source, "open_rejects") > 0)
    rejects = bf_phrase(arena, source, "{open_rejects:#item} could not be understood");
  return BF_JOIN(arena, "; ", stale, bf_phrase(arena, source, "{failing?}the latest attempt failed"),
                 bf_count_warnings(arena, source), rejects);
}

/* When each source was polled, and a warning for each that has troubles. Returns whether any has. */
static bool add_sources(bf_sheet *sheet, const json_t *sources) {
  bf_arena *arena = &sheet->arena;
  BF_JSON_EACH (source, sources) {
    const char *polled = bf_phrase(arena, NULL, "polled %s", age_of(arena, source));
    const char *remark = "imported; the source may have more";
    if (bf_json_get(source, "fed_by"))
      remark = bf_phrase(arena, source, "{last_success_at:minute}");
    bf_sheet_figure(sheet, bf_json_text(source, "title"), bf_text_or(polled, "not polled yet"), remark);
  }
  bool has_troubles = false;
  BF_JSON_EACH (source, sources) {
    const char *troubles = troubles_of(arena, source);
    BF_SAY(sheet, BF_TONE_WARNING, source, "{title}: %s.", troubles);
    has_troubles |= troubles != NULL;
  }
  if (!json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_WARNING, "Nothing is stored yet. `benchfeed backfill` fills the database.");
  return has_troubles;
}

void bf_lay_out_health(bf_sheet *sheet, const json_t *document) {
  const json_t *sources = bf_json_get(document, "sources");
  bf_sheet_title(sheet, "Status", NULL);
  if (!add_sources(sheet, sources) && json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_GOOD, "Nothing is known to be missing.");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, bf_json_get(document, "benchmarks")) {
    bf_cell name = {bf_json_text(each, "benchmark"),
                    bf_link_own_benchmark(&sheet->arena, "/boards", each, NULL)};
    if (!name.text)
      name = (bf_cell){bf_json_text(each, "benchmark_key")};
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Benchmark", BF_WORDS, name);
    BF_CELL(sheet, "Source", BF_MINOR, each, "{source}");
    bf_sheet_cell(sheet, "What is in doubt", BF_PROSE, (bf_cell){bf_explain_warnings(&sheet->arena, each)});
  }
  bf_sheet_pager(sheet, document);
}

/* In the list itself, one source's boards may start many pages down. */
static void link_sources(bf_sheet *sheet, const json_t *sources) {
  BF_JSON_EACH (source, sources) {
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
  const json_t *sources = bf_json_get(document, "sources"), *changes = bf_json_get(document, "lead_changes");
  if (sheet->query->search) {
    bf_lay_out_find(sheet, document);
    return;
  }
  bf_sheet_title(sheet, "Overview", NULL);
  if (add_sources(sheet, sources))
    bf_sheet_link(sheet, (bf_cell){"What is missing or out of date", "/status"});
  if (sheet->query->page <= 1) {
    bf_sheet_section(sheet, "Recent lead changes");
    bf_lay_out_event_list(sheet, changes);
    if (json_array_size(changes))
      bf_sheet_link(sheet, (bf_cell){"All lead changes", "/events?kind=leader.changed"});
  }
  bf_sheet_section(sheet, "Boards");
  if (json_array_size(sources) > 1)
    link_sources(sheet, sources);
  bf_lay_out_board_list(sheet, document);
}
