/* What a search found: runs, collections, participants, solutions, and benchmarks with their best known
 * results. Or why it found nothing. */
#include "private.h"

static const char *link_result(bf_arena *arena, const json_t *benchmark, const json_t *result) {
  bf_query board = BF_QUERY;
  board.gpu = bf_json_text(result, "gpu");
  board.stack = bf_json_text(result, "stack");
  return bf_text_or(bf_link_run(arena, bf_json_text(result, "digest")),
                    bf_link_own_benchmark(arena, "/boards", benchmark, &board));
}

/* What tells the result's ranking from the others on its GPU and stack. */
static const char *name_ranking(bf_arena *arena, const json_t *results, const json_t *result) {
  const json_t *axes = bf_json_get(result, "axes");
  const char *shape =
      bf_text_or(bf_format_varying_axes(arena, results, axes), bf_format_list(arena, axes, ", "));
  const char *name = BF_JOIN(arena, " · ", shape, bf_format_differences(arena, result),
                             bf_phrase(arena, result, "{is_outdated?}an earlier definition"));
  if (name || bf_json_integer(result, "rankings") < 2)
    return name;
  return bf_phrase(arena, result, "key {comparison_key:digest}");
}

static void add_result(bf_sheet *sheet, const json_t *benchmark, const json_t *result) {
  bf_arena *arena = &sheet->arena;
  const char *ranking = name_ranking(arena, bf_json_get(benchmark, "results"), result);
  bf_cell best = {bf_phrase(arena, NULL, "score %s", bf_format_score(arena, result, bf_score_unit(result))),
                  link_result(arena, benchmark, result), BF_TONE_STRONG};
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Measured on", BF_PROSE,
                (bf_cell){BF_JOIN(arena, " · ", bf_format_platform(arena, result), ranking)});
  bf_sheet_time(sheet, "Best known", 0, bf_json_number(result, "latency_ns"), best);
  bf_sheet_cell(sheet, "By", BF_WORDS, bf_cell_of_participant(arena, benchmark, result));
  bf_sheet_cell(sheet, "Solution", BF_MINOR, bf_cell_of_solution(arena, benchmark, result, NULL));
  bf_sheet_cell(sheet, "Run", BF_MINOR, bf_cell_of_run(arena, result));
  const char *remark = bf_json_get(result, "digest") ? NULL : "on the board only";
  if (bf_json_holds(result, "under_bound"))
    bf_sheet_remark(sheet, BF_TONE_WARNING, BF_JOIN(arena, "; ", remark, BF_UNDER_BOUND));
  else
    bf_sheet_remark(sheet, BF_TONE_FAINT, remark);
}

static void add_benchmark(bf_sheet *sheet, const json_t *document, const json_t *benchmark) {
  bf_arena *arena = &sheet->arena;
  const json_t *results = bf_json_get(benchmark, "results");
  int64_t rankings = BF_NONE;
  BF_JSON_EACH (result, results)
    if (bf_json_integer(result, "rankings") > 1)
      rankings = BF_MAX(rankings, bf_json_integer(result, "rankings"));
  bf_query there = BF_QUERY;
  if (bf_json_get(document, "gpu"))
    there.gpu = bf_json_text(json_array_get(results, 0), "gpu");
  bf_sheet_linked_section(sheet, bf_json_text(benchmark, "benchmark"),
                          bf_link_own_benchmark(arena, "/boards", benchmark, &there));
  BF_SAY(sheet, BF_TONE_FAINT, benchmark,
         "{source}[ · {tags:list}][ · %s][{states_no_dtype?} · states no dtype]",
         bf_format_count(arena, rankings, "separate ranking"));
  bf_sheet_text(sheet, BF_TONE_WARNING, bf_explain_warnings(arena, benchmark));
  bf_sheet_table(sheet);
  BF_JSON_EACH (result, results)
    add_result(sheet, benchmark, result);
}

/* Benchmarks without a result take one line each, below the others. */
static void add_benchmarks(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *benchmarks = bf_json_get(document, "benchmarks");
  size_t with_results = 0;
  BF_JSON_EACH (benchmark, benchmarks) {
    if (json_array_size(bf_json_get(benchmark, "results"))) {
      add_benchmark(sheet, document, benchmark);
      with_results++;
    }
  }
  bf_sheet_section(sheet, NULL);
  if (with_results)
    bf_sheet_text(
        sheet, BF_TONE_FAINT,
        "Each row is the fastest result of one ranking, and a GPU shows up to three. Different rows "
        "were measured in different ways, so do not compare them.");
  if (with_results == json_array_size(benchmarks))
    return;
  bf_sheet_section(sheet, with_results ? "Other kernels that fit" : "Kernels that fit");
  BF_SAY(sheet, BF_TONE_FAINT, document, "No result is known[ on {gpu}][ with stack %s].",
         sheet->query->stack);
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, benchmarks) {
    if (json_array_size(bf_json_get(each, "results")))
      continue;
    bf_sheet_row(sheet);
    bf_sheet_cell(
        sheet, "Kernel", BF_WORDS,
        (bf_cell){bf_json_text(each, "benchmark"), bf_link_own_benchmark(arena, "/boards", each, NULL)});
    BF_CELL(sheet, "Source", BF_MINOR, each, "{source}");
    bf_sheet_remark(sheet, BF_TONE_WARNING, bf_label_warnings(arena, each));
  }
}

static void add_solutions(bf_sheet *sheet, const json_t *solutions) {
  bf_arena *arena = &sheet->arena;
  if (!json_array_size(solutions))
    return;
  bf_sheet_section(sheet, "Solutions");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, solutions) {
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Solution", BF_WORDS, bf_cell_of_solution(arena, each, each, NULL));
    bf_sheet_cell(
        sheet, "Kernel", BF_WORDS,
        (bf_cell){bf_json_text(each, "benchmark"), bf_link_own_benchmark(arena, "/benchmarks", each, NULL)});
    BF_CELL(sheet, "Source", BF_MINOR, each, "{source}");
  }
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

static void explain_failure(bf_sheet *sheet, const json_t *document) {
  const json_t *failed = bf_json_get(document, "failed_words"), *first = json_array_get(failed, 0);
  const char *words = NULL;
  BF_JSON_EACH (each, failed)
    words = BF_JOIN(&sheet->arena, " or ", words, bf_phrase(&sheet->arena, each, "'{word}'"));
  if (bf_json_holds(first, "is_gpu"))
    BF_SAY(sheet, BF_TONE_PLAIN, first,
           "Nothing was found on {word}. The other words fit kernels that have no result on that GPU.");
  else if (bf_json_holds(first, "fits_nothing"))
    BF_SAY(sheet, BF_TONE_PLAIN, NULL,
           "Nothing was found: no kernel has %s in its name, its tags, its dtypes or its sizes.", words);
  else if (words)
    BF_SAY(sheet, BF_TONE_PLAIN, NULL, "Nothing was found: no kernel fits every word. Try without %s.",
           words);
  else
    bf_sheet_text(
        sheet, BF_TONE_PLAIN,
        "Nothing was found. Each word must fit one kernel's name, tags, dtypes or sizes, so try fewer.");
}

/* The list overrides a GPU among the words. */
static void add_gpu_form(bf_sheet *sheet, const json_t *document) {
  const json_t *gpus = bf_json_get(document, "known_gpus");
  const char *typed = sheet->query->gpu ? NULL : bf_json_text(document, "gpu");
  if (!json_array_size(gpus))
    return;
  bf_sheet_form(sheet, "Show");
  bf_form_field(sheet, "gpu", "GPU", NULL);
  bf_form_choice(sheet, "", bf_text_or(typed, "Any"));
  BF_JSON_EACH (gpu, gpus)
    bf_form_choice(sheet, json_string_value(gpu), json_string_value(gpu));
}

void bf_word_find(json_t *document) {
  if (bf_json_get(document, "why"))
    bf_word_why(bf_json_get(document, "why"));
}

void bf_lay_out_find(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *participants = bf_json_get(document, "participants"), *why = bf_json_get(document, "why");
  bf_sheet_title(sheet, "Search", sheet->query->search);
  if (json_array_size(bf_json_get(document, "benchmarks")) || bf_json_get(document, "gpu"))
    add_gpu_form(sheet, document);
  if (bf_json_get(document, "failed_words") && !json_array_size(bf_json_get(why, "results")))
    explain_failure(sheet, document);
  BF_SAY(sheet, BF_TONE_PLAIN, why, "{text}");
  bf_sheet_link(
      sheet, (bf_cell){bf_phrase(arena, why, "What became of {run}"),
                       bf_phrase(arena, NULL, "/why/%s", bf_link_encode(arena, bf_json_text(why, "run")))});
  BF_JSON_EACH (run, bf_json_get(document, "runs"))
    bf_sheet_linked_fact(sheet, "Run",
                         (bf_cell){bf_json_text(run, "label"), bf_cell_of_run(arena, run).link});
  BF_JSON_EACH (each, bf_json_get(document, "collections"))
    bf_sheet_linked_fact(sheet, "Collection",
                         (bf_cell){bf_phrase(arena, each, "{benchmark} of {source}"),
                                   bf_link_own_benchmark(arena, "/boards", each, NULL)});
  if (json_array_size(participants))
    add_participants(sheet, participants);
  add_benchmarks(sheet, document);
  add_solutions(sheet, bf_json_get(document, "solutions"));
  bf_sheet_pager(sheet, document);
}
