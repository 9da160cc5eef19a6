/* Where a competitor's local traces would rank, and which workloads cost them the most. */
#include "private.h"

#include <inttypes.h>

/* With all of a board's digits, since ranks turn on them. */
static const char *exact(bf_arena *arena, const json_t *object, const char *key) {
  return bf_format_quantity(arena, bf_json_number(object, key), 6, NULL);
}

static const char *rank_of(bf_arena *arena, const json_t *estimate) {
  if (!bf_json_get(estimate, "rank"))
    return NULL;
  return bf_arena_format(arena, "%" PRId64 " of %" PRId64, bf_json_integer(estimate, "rank"),
                         bf_json_integer(estimate, "rivals") + 1);
}

static void add_gap(bf_sheet *sheet, const char *label, const char *gap, const json_t *rival) {
  BF_FACT(sheet, label, rival, "%s behind[ {participant}][{under_bound?} (" BF_UNDER_BOUND ")]", gap);
}

static const char *change_of(bf_arena *arena, const json_t *own, const char *change, const char *before) {
  if (!bf_json_get(own, change))
    return NULL;
  return bf_arena_format(arena, "%+.6f from %s", bf_json_number(own, change),
                         bf_text_or(exact(arena, own, before), "no entry"));
}

static void add_workload(bf_sheet *sheet, const json_t *workload) {
  const char *loss = bf_format_quantity(&sheet->arena, bf_json_number(workload, "loss"), 4, NULL);
  bf_sheet_row(sheet);
  BF_CELL(sheet, "Workload", BF_FIGURES, workload, "{position}");
  BF_CELL(sheet, "Axes", BF_PROSE, workload, "{axes:list}");
  bf_sheet_time(sheet, "Latency", BF_FIGURES, bf_json_number(workload, "latency_ns"), (bf_cell){0});
  bf_sheet_time(sheet, "Baseline", BF_FIGURES, bf_json_number(workload, "baseline_ns"), (bf_cell){0});
  bf_sheet_time(sheet, "Bound", BF_FIGURES, bf_json_number(workload, "bound_ns"), (bf_cell){0});
  bf_sheet_cell(sheet, "Score", BF_FIGURES, (bf_cell){bf_format_score(&sheet->arena, workload, NULL)});
  bf_sheet_cell(sheet, "Loses", BF_FIGURES | BF_MINOR, (bf_cell){loss});
  if (bf_json_holds(workload, "under_bound"))
    bf_sheet_remark(sheet, BF_TONE_WARNING, BF_UNDER_BOUND);
}

static void add_estimate(bf_sheet *sheet, const json_t *estimate) {
  bf_arena *arena = &sheet->arena;
  const json_t *own = bf_json_get(estimate, "own"), *next = bf_json_get(estimate, "next");
  bf_sheet_section(sheet, bf_phrase(arena, estimate, "{benchmark}[ · {solution}][ · {attempt}]"));
  bf_sheet_fact(sheet, "Estimated score", exact(arena, estimate, "score"));
  BF_FACT(sheet, "Latency", estimate, "{latency_ns:ns}");
  bf_sheet_fact(sheet, "Board", bf_format_platform(arena, estimate));
  bf_sheet_fact(sheet, "Would rank", rank_of(arena, estimate));
  if (next) {
    add_gap(sheet, "Gap to next", exact(arena, estimate, "gap_to_next"), next);
    add_gap(sheet, "Gap to leader", exact(arena, estimate, "gap_to_leader"), bf_json_get(estimate, "leader"));
  }
  BF_FACT(sheet, "Score change", own, "%s[ at rank {rank}]", change_of(arena, own, "score_change", "score"));
  BF_FACT(sheet, "Collection change", own, "[%s in ]{collection}",
          change_of(arena, own, "collection_change", "collection_score"));
  bf_lay_out_warnings(sheet, estimate);
  BF_JSON_EACH (warning, bf_json_get(estimate, "warnings"))
    bf_sheet_text(sheet, BF_TONE_WARNING, json_string_value(warning));
  bf_sheet_table(sheet);
  BF_JSON_EACH (workload, bf_json_get(estimate, "workloads"))
    add_workload(sheet, workload);
}

static void add_summary(bf_sheet *sheet, const json_t *estimates) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_section(sheet, "Summary");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, estimates) {
    const char *change = exact(arena, bf_json_get(each, "own"), "collection_change");
    bf_sheet_row(sheet);
    BF_CELL(sheet, "Benchmark", BF_WORDS, each, "{benchmark}");
    BF_CELL(sheet, "Solution", BF_WORDS, each, "{solution}");
    BF_CELL(sheet, "Attempt", BF_WORDS, each, "{attempt}");
    bf_sheet_cell(sheet, "Score", BF_FIGURES, (bf_cell){exact(arena, each, "score")});
    bf_sheet_cell(sheet, "Would rank", BF_FIGURES, (bf_cell){rank_of(arena, each)});
    bf_sheet_cell(sheet, "Collection change", BF_FIGURES, (bf_cell){change});
  }
}

void bf_lay_out_estimates(bf_sheet *sheet, const json_t *document) {
  const json_t *estimates = bf_json_get(document, "estimates");
  bf_sheet_title(sheet, bf_phrase(&sheet->arena, document, "Estimates[ for {participant}]"), NULL);
  if (json_array_size(estimates))
    BF_SAY(sheet, BF_TONE_PLAIN, document, "{note}");
  else
    bf_sheet_text(sheet, BF_TONE_PLAIN, "Nothing could be scored.");
  BF_JSON_EACH (estimate, estimates)
    add_estimate(sheet, estimate);
  if (json_array_size(estimates) > 1)
    add_summary(sheet, estimates);
}
