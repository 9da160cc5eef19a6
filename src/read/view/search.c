/* What a search found: runs, collections, participants, and benchmarks with their best known results. */
#include "private.h"

static const char *link_result(bf_arena *arena, const json_t *benchmark, const json_t *result) {
  bf_query board = BF_QUERY;
  board.gpu = bf_json_text(result, "gpu");
  board.stack = bf_json_text(result, "stack");
  return bf_text_or(bf_link_run(arena, bf_json_text(result, "digest")),
                    bf_link_own_benchmark(arena, "/boards", benchmark, &board));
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
      bf_text_or(bf_format_varying_axes(arena, results, axes), bf_format_list(arena, axes, ", "));
  const char *name = BF_JOIN(arena, " · ", shape, variant_of(results, result),
                             bf_phrase(arena, result, "{is_outdated?}an earlier definition"));
  if (name || bf_json_integer(result, "rankings") < 2)
    return name;
  return bf_phrase(arena, result, "key {comparison_key:digest}");
}

static void add_result(bf_sheet *sheet, const json_t *benchmark, const json_t *result) {
  bf_arena *arena = &sheet->arena;
  const char *ranking = name_ranking(arena, bf_json_get(benchmark, "results"), result);
  bf_cell best = {bf_phrase(arena, result, "{latency_ns:ns}"), link_result(arena, benchmark, result),
                  BF_TONE_STRONG};
  if (!best.text)
    best.text = bf_phrase(arena, NULL, "score %s", bf_format_score(arena, result, bf_score_unit(result)));
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Platform", BF_WORDS, (bf_cell){bf_format_platform(arena, result)});
  bf_sheet_cell(sheet, "Ranking", BF_PROSE, (bf_cell){ranking});
  bf_sheet_cell(sheet, "Best known", BF_FIGURES, best);
  bf_sheet_cell(sheet, "By", BF_WORDS, bf_cell_of_participant(arena, benchmark, result));
  bf_sheet_cell(sheet, "Run", BF_MINOR, bf_cell_of_run(arena, result));
  const char *remark = bf_json_get(result, "digest") ? NULL : "on the board only";
  if (bf_json_holds(result, "under_bound"))
    bf_sheet_remark(sheet, BF_TONE_WARNING, BF_JOIN(arena, "; ", remark, BF_UNDER_BOUND));
  else
    bf_sheet_remark(sheet, BF_TONE_FAINT, remark);
}

static void add_benchmark(bf_sheet *sheet, const json_t *benchmark) {
  bf_arena *arena = &sheet->arena;
  const json_t *results = bf_json_get(benchmark, "results");
  int64_t rankings = BF_NONE;
  BF_JSON_EACH (result, results)
    if (bf_json_integer(result, "rankings") > 1)
      rankings = BF_MAX(rankings, bf_json_integer(result, "rankings"));
  bf_sheet_linked_section(sheet, bf_json_text(benchmark, "benchmark"),
                          bf_link_own_benchmark(arena, "/boards", benchmark, NULL));
  BF_SAY(sheet, BF_TONE_FAINT, benchmark, "{source}[ · {tags:list}][ · %s]",
         bf_format_count(arena, rankings, "separate ranking"));
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_warnings(arena, benchmark));
  bf_sheet_table(sheet);
  BF_JSON_EACH (result, results)
    add_result(sheet, benchmark, result);
  const char *stack = bf_phrase(arena, NULL, "stack %s", sheet->query->stack);
  if (!json_array_size(results))
    BF_SAY(sheet, BF_TONE_FAINT, NULL, "No result is known[ on %s].",
           BF_JOIN(arena, " with ", sheet->query->gpu, stack));
}

static void add_participants(bf_sheet *sheet, const json_t *participants) {
  bf_sheet_section(sheet, "Participants");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, participants) {
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Name", BF_WORDS, bf_cell_of_participant(&sheet->arena, each, each));
    BF_CELL(sheet, "Id", BF_WORDS, each, "id:{participant_id}");
    BF_CELL(sheet, "Source", BF_WORDS, each, "{source}");
    BF_CELL(sheet, "Formerly", BF_PROSE, each, "{former_name}");
  }
}

void bf_lay_out_find(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *runs = bf_json_get(document, "runs"), *participants = bf_json_get(document, "participants");
  const json_t *collections = bf_json_get(document, "collections");
  const json_t *benchmarks = bf_json_get(document, "benchmarks");
  bf_sheet_title(sheet, "Search", sheet->query->search);
  if (!json_array_size(runs) && !json_array_size(participants) && !json_array_size(collections) &&
      !json_array_size(benchmarks))
    bf_sheet_text(sheet, BF_TONE_PLAIN,
                  "Nothing was found. Each word must fit a kernel's name, a tag, a dtype or an axis value.");
  BF_JSON_EACH (run, runs)
    bf_sheet_linked_fact(sheet, "Run",
                         (bf_cell){bf_json_text(run, "label"), bf_cell_of_run(arena, run).link});
  BF_JSON_EACH (each, collections)
    bf_sheet_linked_fact(sheet, "Collection",
                         (bf_cell){bf_phrase(arena, each, "{benchmark} of {source}"),
                                   bf_link_own_benchmark(arena, "/boards", each, NULL)});
  if (json_array_size(participants))
    add_participants(sheet, participants);
  BF_JSON_EACH (benchmark, benchmarks)
    add_benchmark(sheet, benchmark);
  bf_sheet_section(sheet, NULL);
  if (json_array_size(benchmarks))
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "Each row is the lowest latency of its own ranking, for up to three rankings of a "
                  "platform. Rows were measured in different ways and do not compare.");
  bf_sheet_pager(sheet, document);
}
