/* What it takes to pass an entry of a board: the goal, and the time that each workload needs for it. */
#include "private.h"

static void add_goal(bf_sheet *sheet, const json_t *document, bool by_formula) {
  bf_arena *arena = &sheet->arena;
  const json_t *target = bf_json_get(document, "target");
  const char *unit = bf_score_unit(document);
  bf_cell entry = bf_cell_of_participant(arena, document, target);
  entry.text = bf_phrase(arena, target, "[{participant}][, rank {rank}]");
  if (!target)
    entry = (bf_cell){by_formula ? "the baseline, as there is no entry to pass" : "nobody yet"};
  bf_sheet_linked_fact(sheet, "To pass", entry);
  bf_sheet_fact(sheet, "Its score", bf_format_quantity(arena, bf_json_number(target, "score"), 6, unit));
  if (by_formula)
    bf_sheet_fact(sheet, "Score needed",
                  bf_format_quantity(arena, bf_json_number(document, "score"), 6, unit));
  BF_FACT(sheet, by_formula ? "Mean time needed" : "Time to beat", document, "{needed_ns:ns}");
}

static void add_form(bf_sheet *sheet) {
  bf_sheet_form(sheet, "Work it out");
  bf_form_field(sheet, "rank", "Rank to pass", "such as 3");
  bf_form_field(sheet, "rival", "Or a participant", "a name");
  bf_form_field(sheet, "slowdown", "Slowdown", "such as 1.2");
  bf_form_help(sheet,
               "The slowdown is how many times longer a kernel takes at the source than on your machine.");
}

static void add_workloads(bf_sheet *sheet, const json_t *workloads) {
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, workloads) {
    const char *axes = bf_format_varying_axes(&sheet->arena, workloads, bf_json_get(each, "axes"));
    bf_sheet_row(sheet);
    BF_CELL(sheet, "Workload", BF_FIGURES | BF_MINOR, each, "{position}");
    bf_sheet_cell(sheet, "Axes", BF_PROSE,
                  (bf_cell){bf_text_or(axes, bf_phrase(&sheet->arena, each, "{axes:list}"))});
    bf_sheet_time(sheet, "Baseline", BF_FIGURES, bf_json_number(each, "baseline_ns"), (bf_cell){0});
    bf_sheet_time(sheet, "Bound", BF_FIGURES, bf_json_number(each, "bound_ns"), (bf_cell){0});
    bf_sheet_time(sheet, "Needed", BF_FIGURES, bf_json_number(each, "needed_ns"), (bf_cell){0});
  }
}

void bf_lay_out_needs(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *workloads = bf_json_get(document, "workloads");
  bool by_formula = bf_json_get(json_array_get(workloads, 0), "needed_ns");
  bf_query same_board = BF_QUERY;
  same_board.gpu = sheet->query->gpu;
  same_board.stack = sheet->query->stack;
  bf_sheet_title(sheet, bf_phrase(arena, document, "What it takes on {benchmark}"),
                 bf_format_platform(arena, document));
  bf_lay_out_warnings(sheet, document);
  BF_JSON_EACH (warning, bf_json_get(document, "warnings"))
    bf_sheet_text(sheet, BF_TONE_WARNING, json_string_value(warning));
  bf_sheet_link(sheet,
                (bf_cell){"Standings", bf_link_own_benchmark(arena, "/boards", document, &same_board)});
  add_goal(sheet, document, by_formula);
  add_form(sheet);
  bf_sheet_section(sheet, "Workloads");
  add_workloads(sheet, workloads);
  if (by_formula)
    bf_sheet_text(
        sheet, BF_TONE_FAINT,
        "At these times all workloads score alike. Time that is saved on one can be spent on another.");
  if (bf_json_number(document, "slowdown") != 1)
    BF_SAY(sheet, BF_TONE_FAINT, document,
           "Needed times are for your machine: the source's, divided by {slowdown}.");
  BF_SAY(sheet, BF_TONE_FAINT, document,
         "{note} These times are the site's; a slowdown turns them into yours.");
}
