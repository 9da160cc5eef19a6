/* How far the archive can be trusted, for a visitor. `status` tells its operator more. */
#include "private.h"

static const char *age_of(bf_arena *arena, const json_t *source) {
  bf_time read_at = bf_json_time(source, "last_success_at");
  return read_at == BF_NONE
             ? NULL
             : bf_format_around(arena, "",
                                bf_duration_format(BF_MAX(bf_time_now() - read_at, BF_SECOND)).text, " ago");
}

/* NULL if all is well. */
static const char *troubles_of(bf_arena *arena, const json_t *source) {
  static const char *const kinds[][2] = {{"failing", "readings fail for "},
                                         {"doubted_board", "a board is in doubt for "},
                                         {"unanswered", "newer results are awaited for "},
                                         {"unindexed", "the source may have removed "},
                                         {"incomplete", "history is incomplete for "},
                                         {"missing_rows", "listed results are not stored for "},
                                         {"vanished", "results have vanished from "},
                                         {"contradicted", "the board contradicts runs of "}};
  const char *age = age_of(arena, source), *text = NULL;
  int64_t rejects = bf_json_integer(source, "open_rejects");
  if (bf_json_holds(source, "stale") && bf_json_get(source, "fed_by"))
    text = age ? bf_format_around(arena, "last polled ", age, ", so ranks and leaders may be out of date")
               : "no poll has succeeded yet";
  text = BF_JOIN(arena, "; ", text, bf_json_holds(source, "failing") ? "the latest attempt failed" : NULL);
  for (size_t i = 0; i < BF_COUNT(kinds); i++) {
    int64_t count = bf_json_integer(bf_json_get(source, "doubts"), kinds[i][0]);
    text = BF_JOIN(arena, "; ", text,
                   bf_format_around(arena, kinds[i][1], bf_format_count(arena, count, "benchmark"), ""));
  }
  return BF_JOIN(arena, "; ", text,
                 rejects > 0 ? bf_format_around(arena, "", bf_format_count(arena, rejects, "item"),
                                                " could not be understood")
                             : NULL);
}

bool bf_add_health(bf_sheet *sheet, const json_t *sources) {
  bf_arena *arena = &sheet->arena;
  bool troubled = false;
  BF_JSON_EACH (source, sources)
    bf_sheet_figure(
        sheet, bf_json_text(source, "title"),
        bf_format_or(bf_format_around(arena, "polled ", age_of(arena, source), ""), "not polled yet"),
        bf_json_get(source, "fed_by") ? bf_format_minute(arena, source, "last_success_at")
                                      : "imported; the source may have more");
  BF_JSON_EACH (source, sources) {
    const char *troubles = troubles_of(arena, source);
    if (troubles)
      bf_sheet_text(sheet, BF_TONE_WARNING,
                    bf_arena_format(arena, "%s: %s.", bf_json_text(source, "title"), troubles));
    troubled |= troubles != NULL;
  }
  if (!json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_WARNING, "Nothing is stored yet. `benchfeed backfill` fills the database.");
  return troubled;
}

void bf_lay_out_health(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Benchmark"}, {"Source", BF_MINOR}, {"What is in doubt", BF_PROSE}};
  const json_t *sources = bf_json_get(document, "sources");
  bf_sheet_title(sheet, "Status", NULL);
  if (!bf_add_health(sheet, sources) && json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_GOOD, "Nothing is known to be missing.");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (each, bf_json_get(document, "benchmarks")) {
    const char *name = bf_json_text(each, "benchmark");
    BF_ROW(sheet,
           {bf_format_or(name, bf_json_text(each, "benchmark_key")),
            name ? bf_link_own_benchmark(sheet, "/boards", each, NULL) : NULL},
           {bf_json_text(each, "source")}, {bf_explain_doubt(&sheet->arena, each)});
  }
  bf_sheet_pager(sheet, document);
}

const bf_view bf_health_view = {bf_answer_health, NULL, bf_lay_out_health};
