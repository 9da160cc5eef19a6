/* What a search found. */
#include "private.h"

#include <inttypes.h>

static const char *link_result(bf_sheet *sheet, const json_t *benchmark, const json_t *result) {
  bf_query board = BF_QUERY;
  board.gpu = bf_json_text(result, "gpu");
  board.stack = bf_json_text(result, "stack");
  return bf_format_or(bf_link_run(&sheet->arena, bf_json_text(result, "digest")),
                      bf_link_own_benchmark(sheet, "/boards", benchmark, &board));
}

/* Only where the comparison key does not tell two results apart. */
static const char *variant_of(const json_t *results, const json_t *result) {
  BF_JSON_EACH (other, results)
    if (other != result &&
        json_equal(bf_json_get(other, "comparison_key"), bf_json_get(result, "comparison_key")))
      return bf_json_text(result, "variant");
  return NULL;
}

/* What tells the result's ranking from the others on its GPU and stack. */
static const char *name_ranking(bf_arena *arena, const json_t *results, const json_t *result) {
  const json_t *axes = bf_json_get(result, "axes");
  const char *shape =
      bf_format_or(bf_format_varying_axes(arena, results, axes), bf_format_list(arena, axes, ", "));
  const char *own = BF_JOIN(arena, " · ", shape, variant_of(results, result),
                            bf_json_holds(result, "is_outdated") ? "an earlier definition" : NULL);
  if (own || bf_json_integer(result, "rankings") < 2)
    return own;
  return bf_format_around(arena, "key ", bf_format_digest(arena, bf_json_text(result, "comparison_key")), "");
}

static void add_results(bf_sheet *sheet, const json_t *benchmark) {
  static const bf_heading headings[] = {
      {"Platform"}, {"Ranking", BF_PROSE}, {"Best known", BF_FIGURES}, {"By"}, {"Run", BF_MINOR}};
  bf_arena *arena = &sheet->arena;
  const json_t *results = bf_json_get(benchmark, "results");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (result, results) {
    bool is_stored = bf_json_get(result, "digest");
    const char *best =
        bf_format_or(bf_format_latency(arena, result, "latency_ns"),
                     bf_format_around(arena, "score ",
                                      bf_format_score(arena, result, "score", bf_score_unit(result)), ""));
    BF_ROW(sheet, {bf_format_platform(sheet, result)}, {name_ranking(arena, results, result)},
           {best, link_result(sheet, benchmark, result), BF_TONE_STRONG},
           bf_cell_of_participant(sheet, bf_json_text(benchmark, "source"), result),
           bf_cell_of_run(sheet, result));
    bool under_bound = bf_json_holds(result, "under_bound");
    bf_sheet_remark(sheet, (bf_cell){BF_JOIN(arena, "; ", is_stored ? NULL : "on the board only",
                                             under_bound ? "under the speed-of-light bound" : NULL),
                                     NULL, under_bound ? BF_TONE_WARNING : BF_TONE_FAINT});
  }
  const char *asked =
      BF_JOIN(arena, " with ", sheet->query->gpu, bf_format_around(arena, "stack ", sheet->query->stack, ""));
  if (!json_array_size(results))
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  BF_JOIN(arena, "", "No result is known", bf_format_around(arena, " on ", asked, ""), "."));
}

static void add_benchmark(bf_sheet *sheet, const json_t *benchmark) {
  bf_arena *arena = &sheet->arena;
  int64_t rankings = 0;
  BF_JSON_EACH (result, bf_json_get(benchmark, "results"))
    rankings = BF_MAX(rankings, bf_json_integer(result, "rankings"));
  bf_sheet_linked_section(sheet, bf_json_text(benchmark, "benchmark"),
                          bf_link_own_benchmark(sheet, "/boards", benchmark, NULL));
  bf_sheet_text(
      sheet, BF_TONE_FAINT,
      BF_JOIN(arena, " · ", bf_json_text(benchmark, "source"),
              bf_format_list(arena, bf_json_get(benchmark, "tags"), ", "),
              rankings > 1 ? bf_arena_format(arena, "%" PRId64 " separate rankings", rankings) : NULL));
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_doubt(arena, benchmark));
  add_results(sheet, benchmark);
}

static void add_participants(bf_sheet *sheet, const json_t *participants) {
  static const bf_heading headings[] = {{"Name"}, {"Id"}, {"Source"}, {"Formerly", BF_PROSE}};
  bf_sheet_section(sheet, "Participants");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (each, participants)
    BF_ROW(sheet, bf_cell_of_participant(sheet, bf_json_text(each, "source"), each),
           {bf_format_user_id(sheet, each)}, {bf_json_text(each, "source")},
           {bf_json_text(each, "former_name")});
}

void bf_lay_out_find(bf_sheet *sheet, const json_t *document) {
  const json_t *runs = bf_json_get(document, "runs"), *participants = bf_json_get(document, "participants"),
               *collections = bf_json_get(document, "collections"),
               *benchmarks = bf_json_get(document, "benchmarks");
  bf_sheet_title(sheet, "Search", sheet->query->search);
  if (!json_array_size(runs) && !json_array_size(participants) && !json_array_size(collections) &&
      !json_array_size(benchmarks))
    bf_sheet_text(sheet, BF_TONE_PLAIN,
                  "Nothing was found. Each word must fit a kernel's name, a tag, a dtype or an axis value.");
  BF_JSON_EACH (run, runs)
    bf_sheet_linked_fact(
        sheet, "Run",
        (bf_cell){bf_json_text(run, "label"), bf_link_run(&sheet->arena, bf_json_text(run, "digest"))});
  BF_JSON_EACH (each, collections)
    bf_sheet_linked_fact(sheet, "Collection",
                         (bf_cell){BF_JOIN(&sheet->arena, " of ", bf_json_text(each, "benchmark"),
                                           bf_json_text(each, "source")),
                                   bf_link_own_benchmark(sheet, "/boards", each, NULL)});
  if (json_array_size(participants))
    add_participants(sheet, participants);
  BF_JSON_EACH (benchmark, benchmarks)
    add_benchmark(sheet, benchmark);
  bf_sheet_section(sheet, NULL);
  if (json_array_size(benchmarks))
    bf_sheet_text(
        sheet, BF_TONE_FAINT,
        "Each row is the lowest latency of its own ranking, for up to three rankings of a platform. Rows "
        "were measured in different ways and do not compare.");
  bf_sheet_pager(sheet, document);
}

const bf_view bf_find_view = {bf_answer_find, NULL, bf_lay_out_find};
