#include "read/view/view.h"

#include <inttypes.h>

/* With all of a board's digits, since ranks turn on them. */
static const char *exact(bf_arena *arena, const json_t *object, const char *key) {
  return bf_json_get(object, key) ? bf_arena_format(arena, "%.6f", bf_json_number(object, key)) : NULL;
}

static const char *rank_of(bf_arena *arena, const json_t *estimate) {
  return bf_json_get(estimate, "rank")
             ? bf_arena_format(arena, "%" PRId64 " of %" PRId64, bf_json_integer(estimate, "rank"),
                               bf_json_integer(estimate, "rivals") + 1)
             : NULL;
}

static const char *gap_to(bf_arena *arena, const json_t *estimate, const char *gap, const char *member) {
  const json_t *rival = bf_json_get(estimate, member);
  if (!bf_json_get(estimate, "next"))
    return NULL;
  return BF_JOIN(arena, " ", exact(arena, estimate, gap), "behind", bf_json_text(rival, "participant"),
                 bf_json_holds(rival, "under_bound") ? "(under the speed-of-light bound)" : NULL);
}

static const char *change_of(bf_arena *arena, const json_t *own, const char *change, const char *before) {
  return bf_json_get(own, change) ? bf_arena_format(arena, "%+.6f from %s", bf_json_number(own, change),
                                                    bf_format_or(exact(arena, own, before), "no entry"))
                                  : NULL;
}

static void add_own(bf_sheet *sheet, const json_t *own) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_fact(sheet, "Score change",
                BF_JOIN(arena, " at rank ", change_of(arena, own, "score_change", "score"),
                        bf_format_member(arena, own, "rank")));
  bf_sheet_fact(sheet, "Collection change",
                BF_JOIN(arena, " in ", change_of(arena, own, "collection_change", "collection_score"),
                        bf_json_text(own, "collection")));
}

static void add_workloads(bf_sheet *sheet, const json_t *workloads) {
  static const bf_heading headings[] = {{"Workload", BF_FIGURES},        {"Axes", BF_PROSE},
                                        {"Latency", BF_FIGURES},         {"Baseline", BF_FIGURES},
                                        {"Bound", BF_FIGURES},           {"Score", BF_FIGURES},
                                        {"Loses", BF_FIGURES | BF_MINOR}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (each, workloads) {
    BF_ROW(sheet, {bf_format_member(arena, each, "position")},
           {bf_format_list(arena, bf_json_get(each, "axes"), ", ")},
           {bf_format_latency(arena, each, "latency_ns")}, {bf_format_latency(arena, each, "baseline_ns")},
           {bf_format_latency(arena, each, "bound_ns")}, {bf_format_score(arena, each, "score", NULL)},
           {bf_format_score(arena, each, "loss", NULL)});
    if (bf_json_holds(each, "under_bound"))
      bf_sheet_remark(sheet, (bf_cell){"under the speed-of-light bound", NULL, BF_TONE_WARNING});
  }
}

static void add_estimate(bf_sheet *sheet, const json_t *estimate) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_section(
      sheet, BF_JOIN(arena, " · ", bf_json_text(estimate, "benchmark"), bf_json_text(estimate, "solution")));
  bf_sheet_fact(sheet, "Estimated score", exact(arena, estimate, "score"));
  bf_sheet_fact(sheet, "Latency", bf_format_latency(arena, estimate, "latency_ns"));
  bf_sheet_fact(sheet, "Board", bf_format_platform(sheet, estimate));
  bf_sheet_fact(sheet, "Would rank", rank_of(arena, estimate));
  bf_sheet_fact(sheet, "Gap to next", gap_to(arena, estimate, "gap_to_next", "next"));
  bf_sheet_fact(sheet, "Gap to leader", gap_to(arena, estimate, "gap_to_leader", "leader"));
  add_own(sheet, bf_json_get(estimate, "own"));
  BF_JSON_EACH (warning, bf_json_get(estimate, "warnings"))
    bf_sheet_text(sheet, BF_TONE_WARNING, json_string_value(warning));
  add_workloads(sheet, bf_json_get(estimate, "workloads"));
}

static void add_summary(bf_sheet *sheet, const json_t *estimates) {
  static const bf_heading headings[] = {{"Benchmark"},
                                        {"Solution"},
                                        {"Score", BF_FIGURES},
                                        {"Would rank", BF_FIGURES},
                                        {"Collection change", BF_FIGURES}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_section(sheet, "Summary");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (each, estimates)
    BF_ROW(sheet, {bf_json_text(each, "benchmark")}, {bf_json_text(each, "solution")},
           {exact(arena, each, "score")}, {rank_of(arena, each)},
           {exact(arena, bf_json_get(each, "own"), "collection_change")});
}

void bf_lay_out_estimates(bf_sheet *sheet, const json_t *document) {
  const json_t *estimates = bf_json_get(document, "estimates");
  bf_sheet_title(sheet, BF_JOIN(&sheet->arena, " for ", "Estimates", bf_json_text(document, "participant")),
                 NULL);
  bf_sheet_text(sheet, BF_TONE_PLAIN,
                json_array_size(estimates) ? bf_json_text(document, "note") : "Nothing could be scored.");
  BF_JSON_EACH (estimate, estimates)
    add_estimate(sheet, estimate);
  if (json_array_size(estimates) > 1)
    add_summary(sheet, estimates);
}
