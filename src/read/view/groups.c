/* A benchmark's comparison groups. */
#include "private.h"

#include <string.h>

enum { MOST_DIFFERENCES_NAMED = 4 };

/* On a phone there is room for one name: the solution's, if it has one. */
static void start_table(bf_sheet *sheet, const json_t *group) {
  bool has_solutions = bf_json_get(json_array_get(bf_json_get(group, "runs"), 0), "solution");
  const bf_heading headings[] = {{"Latency rank", BF_FIGURES},
                                 {"Official rank", BF_FIGURES | BF_MINOR},
                                 {"Participant", has_solutions ? BF_MINOR : BF_WORDS},
                                 {"Solution"},
                                 {"Latency", BF_FIGURES},
                                 {"Gap", BF_FIGURES | BF_MINOR},
                                 {"Score", BF_FIGURES | BF_MINOR},
                                 {"Observed", BF_MINOR},
                                 {"Run", BF_MINOR}};
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
}

/* Returns whether an official rank is among them. */
static bool add_runs(bf_sheet *sheet, const json_t *document, const json_t *group) {
  bf_arena *arena = &sheet->arena;
  bool any_official = false;
  BF_JSON_EACH (run, bf_json_get(group, "runs")) {
    bf_cell id = bf_cell_of_run(sheet, run);
    any_official |= bf_json_get(run, "official_rank") != NULL;
    BF_ROW(sheet, {bf_format_member(arena, run, "latency_rank"), NULL, BF_TONE_STRONG},
           {bf_format_member(arena, run, "official_rank")},
           bf_cell_of_participant(sheet, bf_json_text(document, "source"), run),
           {bf_json_text(run, "solution"), id.link},
           {bf_format_or(bf_format_latency(arena, run, "latency_ns"), "no timing"), id.link},
           {bf_json_get(run, "latency_rank") ? bf_format_lag(arena, bf_json_number(run, "latency_ns"),
                                                             bf_json_number(group, "best_latency_ns"))
                                             : NULL},
           {bf_format_score_beside(arena, run, "score", "latency_ns", bf_score_unit(group))},
           {bf_format_day(arena, run, "observed_at")}, id);
    bf_cell state = bf_cell_of_state(run);
    const char *changes = bf_format_changes(arena, bf_json_get(run, "earlier"), run, bf_score_unit(group));
    state.tone = state.text ? state.tone : BF_TONE_FAINT;
    state.text = BF_JOIN(arena, " · ", BF_JOIN(arena, ": ", state.text, bf_json_text(run, "reason")),
                         bf_format_around(arena, "re-scored: ", changes, ""));
    bf_sheet_remark(sheet, state);
  }
  return any_official;
}

/* The end of a path names a condition well enough: libraries.triton, and not environment.software before it.
 */
static const char *short_path(const char *path) {
  static const char *const starts[] = {"environment.", "software.", "libraries.", "protocol.",
                                       "workload.",    "scalars.",  "tensors."};
  for (size_t i = 0; i < BF_COUNT(starts); i++)
    path += bf_text_starts_with(path, starts[i]) ? strlen(starts[i]) : 0;
  return path;
}

static const char *differences_of(bf_arena *arena, const json_t *group) {
  json_t *differences = bf_json_get(group, "differs_in"), *value;
  const char *text = NULL, *path;
  int64_t count = 0;
  json_object_foreach (differences, path, value) {
    const char *shown = bf_format_value(arena, value);
    const char *name = bf_text_equal(path, "gpu")                                    ? NULL
                       : shown && bf_text_equal(shown, bf_json_text(group, "stack")) ? "stack"
                                                                                     : short_path(path);
    if (++count <= MOST_DIFFERENCES_NAMED)
      text = BF_JOIN(arena, ", ", text, BF_JOIN(arena, " ", shown ? NULL : "no", name, shown));
  }
  return BF_JOIN(arena, ", and ", text,
                 count > MOST_DIFFERENCES_NAMED
                     ? bf_format_count(arena, count - MOST_DIFFERENCES_NAMED, "more difference")
                     : NULL);
}

static void add_heading(bf_sheet *sheet, const json_t *group) {
  bf_arena *arena = &sheet->arena;
  bool outdated = json_is_false(json_object_get(group, "is_current_suite"));
  const char *shape = bf_format_shape(arena, bf_json_text(group, "shape")),
             *platform = bf_format_platform(sheet, group);
  bf_sheet_section(sheet, BF_JOIN(arena, " · ", bf_format_or(shape, platform),
                                  outdated ? "an earlier definition" : NULL, differences_of(arena, group)));
  bf_sheet_text(
      sheet, BF_TONE_FAINT,
      BF_JOIN(arena, " · ", shape ? platform : NULL,
              bf_format_around(arena, "", bf_format_member(arena, group, "ranked_runs"), " ranked"),
              bf_format_around(arena, "speed-of-light bound ",
                               bf_format_milliseconds(arena, group, "bound_ms"), ""),
              bf_format_around(arena, "comparison key ",
                               bf_format_digest(arena, bf_json_text(group, "comparison_key")), "")));
  bf_warn_of_faster_entry(sheet, group, "The latency ranks count stored runs only.");
}

/* Runs without a timing have a key of their own, and belong under the ranking that they would have been in.
 */
static bool continues(const json_t *previous, const json_t *group) {
  return bf_json_integer(group, "ranked_runs") == 0 &&
         bf_json_integer(previous, "section") == bf_json_integer(group, "section") &&
         json_equal(bf_json_get(previous, "differs_in"), bf_json_get(group, "differs_in"));
}

static void add_shape_form(bf_sheet *sheet, const json_t *shapes) {
  if (json_array_size(shapes) < 2 && !sheet->query->shape)
    return;
  bf_sheet_form(sheet, "Show");
  bf_form_keep(sheet, "group", NULL);
  bf_form_field(sheet, "shape", "Shape", NULL);
  bf_form_choice(sheet, "", bf_arena_format(&sheet->arena, "All %zu", json_array_size(shapes)));
  BF_JSON_EACH (shape, shapes)
    bf_form_choice(sheet, json_string_value(shape), bf_format_shape(&sheet->arena, json_string_value(shape)));
}

static void add_boards_without_runs(bf_sheet *sheet, const json_t *document) {
  BF_JSON_EACH (board, bf_json_get(document, "boards"))
    bf_warn_of_faster_entry(sheet, board,
                            bf_format_around(&sheet->arena, "That is on ", bf_format_platform(sheet, board),
                                             ", which has no ranking here."));
}

void bf_lay_out_group_list(bf_sheet *sheet, const json_t *document) {
  const json_t *groups = bf_json_get(document, "groups");
  bf_query one = *sheet->query;
  bool pages_groups = one.page && !one.group, any_official = false;
  add_shape_form(sheet, bf_json_get(document, "shapes"));
  BF_JSON_EACH (group, groups) {
    if (!continues(json_array_get(groups, group_index - 1), group)) {
      add_heading(sheet, group);
      start_table(sheet, group);
    }
    any_official |= add_runs(sheet, document, group);
    one.group = bf_json_text(group, "comparison_key");
    one.page = 2;
    if (!pages_groups)
      bf_sheet_pager(sheet, group);
    else if (bf_json_holds(group, "more"))
      bf_sheet_link(sheet, (bf_cell){bf_json_integer(group, "ranked_runs") ? "More of this group →"
                                                                           : "More unranked runs →",
                                     bf_link_own_benchmark(sheet, "/benchmarks", document, &one)});
  }
  bf_sheet_section(sheet, NULL);
  if (!json_array_size(groups))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored runs match.");
  if (pages_groups)
    bf_sheet_pager(sheet, document);
  bf_sheet_text(sheet, BF_TONE_FAINT, any_official ? bf_explain_ranks(&sheet->arena, document) : NULL);
}

void bf_lay_out_groups(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, bf_json_text(document, "benchmark"),
                 BF_JOIN(&sheet->arena, " by ", "Stored runs", bf_json_text(document, "participant")));
  bf_query same = BF_QUERY;
  same.stack = sheet->query->stack;
  same.gpu = sheet->query->gpu;
  same.user = sheet->query->user;
  if (json_array_size(bf_json_get(document, "boards")))
    bf_sheet_link(sheet,
                  (bf_cell){"Official board", bf_link_own_benchmark(sheet, "/boards", document, &same)});
  bf_sheet_link(sheet,
                (bf_cell){"Runs by latency", bf_link_own_benchmark(sheet, "/benchmarks", document, NULL),
                          BF_TONE_STRONG});
  bf_link_events(sheet, document);
  bf_lay_out_doubt(sheet, document);
  add_boards_without_runs(sheet, document);
  bf_lay_out_group_list(sheet, document);
}

const bf_view bf_groups_view = {bf_answer_groups, NULL, bf_lay_out_groups};

void bf_word_groups(json_t *document) {
  (void)document;
}
