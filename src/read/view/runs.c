/* A benchmark's runs, ranked by latency. Only runs that were measured in the same way compare, so each
 * comparison group has a table of its own. */
#include "private.h"

#include <inttypes.h>
#include <math.h>

static void add_run(bf_sheet *sheet, const json_t *document, const json_t *group, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const char *unit = bf_score_unit(group);
  double latency = bf_json_number(run, "latency_ns"), score = bf_json_number(run, "score");
  if (bf_score_is_latency(run, unit))
    score = NAN;
  bf_cell id = bf_cell_of_run(arena, run), state = bf_cell_of_state(run);
  bf_cell solution = bf_cell_of_solution(arena, document, run, sheet->query->gpu);
  solution.text = bf_phrase(arena, run, "{solution}[{is_baseline?} (baseline)]");
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Latency rank", BF_FIGURES,
                (bf_cell){bf_phrase(arena, run, "{latency_rank}"), NULL, BF_TONE_STRONG});
  BF_CELL(sheet, "Official rank", BF_FIGURES | BF_MINOR, run, "{official_rank}");
  /* On a phone there is room for one name: the solution's, if it has one. */
  bf_sheet_cell(sheet, "Participant", bf_json_get(run, "solution") ? BF_MINOR : BF_WORDS,
                bf_cell_of_participant(arena, document, run));
  bf_sheet_cell(sheet, "Solution", BF_WORDS, solution);
  bf_sheet_time(sheet, "Latency", BF_RANKED, latency, (bf_cell){"no timing", id.link});
  bf_sheet_lag(sheet, "Gap", BF_MINOR, bf_json_get(run, "latency_rank") ? latency : NAN,
               bf_json_number(group, "best_latency_ns"));
  bf_sheet_score(sheet, "Score", BF_MINOR, score, unit, (bf_cell){0});
  BF_CELL(sheet, "Observed", BF_MINOR, run, "{observed_at:day}");
  bf_sheet_cell(sheet, "Run", BF_MINOR, id);
  const char *changes = bf_format_changes(arena, bf_json_get(run, "earlier"), run, unit);
  bf_sheet_remark(sheet, state.text ? state.tone : BF_TONE_FAINT,
                  BF_JOIN(arena, " · ", BF_JOIN(arena, ": ", state.text, bf_json_text(run, "reason")),
                          bf_phrase(arena, NULL, "re-scored: %s", changes)));
}

/* Runs without a timing have a key of their own, but belong under the ranking that they would be in. */
static bool continues(const json_t *previous, const json_t *group) {
  return bf_json_integer(group, "ranked_runs") == 0 &&
         bf_json_integer(previous, "section") == bf_json_integer(group, "section") &&
         json_equal(bf_json_get(previous, "differs_in"), bf_json_get(group, "differs_in"));
}

/* NULL if all of the group's runs are ranked, and no group continues it. */
static const char *count_unranked(bf_arena *arena, const json_t *groups, size_t index) {
  int64_t count = bf_json_integer(json_array_get(groups, index), "unranked_runs");
  while (continues(json_array_get(groups, index), json_array_get(groups, index + 1)))
    count += bf_json_integer(json_array_get(groups, ++index), "unranked_runs");
  if (count <= 0)
    return NULL;
  return bf_arena_format(arena, "%" PRId64 " not ranked (failed, held or retracted)", count);
}

static void start_group(bf_sheet *sheet, const json_t *groups, size_t index) {
  bf_arena *arena = &sheet->arena;
  const json_t *group = json_array_get(groups, index);
  const char *title = bf_format_platform(arena, group), *subtitle = NULL;
  const char *shape = bf_phrase(arena, group, "{shape:shape}");
  if (shape) {
    subtitle = title;
    title = shape;
  }
  if (json_is_false(json_object_get(group, "is_current_suite")))
    title = BF_JOIN(arena, " · ", title, "an earlier definition");
  bf_sheet_section(sheet, BF_JOIN(arena, " · ", title, bf_format_differences(arena, group)));
  BF_SAY(sheet, BF_TONE_FAINT, group,
         "[%s · ]{ranked_runs} ranked[ · %s][ · speed-of-light bound {bound_ms:ms}]"
         "[ · comparison key {comparison_key:digest}]",
         subtitle, count_unranked(arena, groups, index));
  bf_warn_of_faster_entry(sheet, group, "The latency ranks count stored runs only.");
  bf_sheet_table(sheet);
}

static void link_rest_of_group(bf_sheet *sheet, const json_t *document, const json_t *group) {
  bf_query rest = *sheet->query;
  rest.group = bf_json_text(group, "comparison_key");
  rest.page = 2;
  const char *text = bf_json_integer(group, "ranked_runs") ? "More of this group →" : "More unranked runs →";
  bf_sheet_link(sheet, (bf_cell){text, bf_link_own_benchmark(&sheet->arena, "/benchmarks", document, &rest)});
}

void bf_lay_out_group_list(bf_sheet *sheet, const json_t *document) {
  const json_t *groups = bf_json_get(document, "groups");
  /* Page numbers count groups, unless one group was asked for: then they count its runs. */
  bool pages_groups = sheet->query->page && !sheet->query->group, has_official_ranks = false;
  if (json_array_size(bf_json_get(document, "solutions")) && sheet->query->page <= 1 &&
      !sheet->query->group) {
    bf_lay_out_solutions(sheet, document);
    bf_sheet_section(sheet, "Shape by shape");
  }
  bf_lay_out_shape_form(sheet, document);
  BF_JSON_EACH (group, groups) {
    if (!continues(json_array_get(groups, group_index - 1), group))
      start_group(sheet, groups, group_index);
    BF_JSON_EACH (run, bf_json_get(group, "runs")) {
      add_run(sheet, document, group, run);
      has_official_ranks |= bf_json_get(run, "official_rank") != NULL;
    }
    if (!pages_groups)
      bf_sheet_pager(sheet, group);
    else if (bf_json_holds(group, "more"))
      link_rest_of_group(sheet, document, group);
  }
  BF_JSON_EACH (group, groups)
    if (json_array_size(bf_json_get(group, "records")) > 1)
      bf_lay_out_records(sheet, document, group);
  bf_sheet_section(sheet, NULL);
  if (!json_array_size(groups))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored runs match.");
  if (pages_groups)
    bf_sheet_pager(sheet, document);
  if (has_official_ranks)
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_ranks(&sheet->arena, document));
}

void bf_lay_out_groups(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *boards = bf_json_get(document, "boards");
  if (bf_json_get(document, "solution")) {
    bf_lay_out_solution(sheet, document);
    return;
  }
  bf_query same = BF_QUERY;
  same.stack = sheet->query->stack;
  same.gpu = sheet->query->gpu;
  same.user = sheet->query->user;
  bf_sheet_title(sheet, bf_json_text(document, "benchmark"),
                 bf_phrase(arena, document, "Stored runs[ by {participant}]"));
  if (json_array_size(boards))
    bf_sheet_tab(sheet, "Official board", bf_link_own_benchmark(arena, "/boards", document, &same), false);
  bf_sheet_tab(sheet, "Runs by latency", bf_link_own_benchmark(arena, "/benchmarks", document, NULL), true);
  bf_lay_out_event_links(sheet, document);
  bf_link_to_source(sheet, document, NULL);
  bf_lay_out_warnings(sheet, document);
  BF_JSON_EACH (board, boards)
    bf_warn_of_faster_entry(sheet, board,
                            bf_phrase(arena, NULL, "That is on %s, which has no ranking here.",
                                      bf_format_platform(arena, board)));
  bf_lay_out_group_list(sheet, document);
}
