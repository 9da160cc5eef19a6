/* Which solution to use, where a benchmark's shapes are ranked one by one; and the page of one solution. */
#include "private.h"

#include <math.h>

enum { RUNS_OVER_TIME_LISTED = 10 };

static const char *format_factor(bf_arena *arena, double factor) {
  if (!isfinite(factor))
    return NULL;
  if (factor < 0.1)
    return bf_arena_format(arena, "%.2g×", factor);
  return bf_arena_format(arena, "%.*f×", factor < 100 ? 2 : 0, factor);
}

void bf_lay_out_shape_form(bf_sheet *sheet, const json_t *document) {
  const json_t *shapes = bf_json_get(document, "shapes");
  if (json_array_size(shapes) < 2 && !sheet->query->shape)
    return;
  bf_sheet_form(sheet, "Show");
  bf_form_keep(sheet, "group", NULL);
  bf_form_field(sheet, "shape", "Shape", NULL);
  bf_form_choice(sheet, "", bf_arena_format(&sheet->arena, "All %zu", json_array_size(shapes)));
  BF_JSON_EACH (shape, shapes)
    bf_form_choice(sheet, json_string_value(shape), bf_format_shape(&sheet->arena, shape));
}

/* ---- The solutions, best first ---- */

static bool is_on(const json_t *solution, const char *gpu) {
  return bf_text_equal(bf_json_text(solution, "gpu"), gpu);
}

static const char *format_speedup(bf_arena *arena, const json_t *solution, const char *over) {
  if (!bf_text_equal(bf_json_text(solution, "speedup_over"), over))
    return NULL;
  return format_factor(arena, bf_json_number(solution, "speedup"));
}

static const char *format_wins(bf_arena *arena, const json_t *solution) {
  double wins = bf_json_number(solution, "beats_baseline"),
         shapes = bf_json_number(solution, "baseline_shapes");
  if (isnan(wins) || (bf_json_holds(solution, "is_baseline") && wins == 0))
    return NULL;
  return bf_arena_format(arena, "%.0f%%", floor(100 * wins / shapes));
}

/* NULL if it passes every shape. */
static const char *format_shortfall(bf_arena *arena, const json_t *solution) {
  int64_t failed = bf_json_integer(solution, "failed");
  int64_t untried = bf_json_integer(solution, "shapes") - bf_json_integer(solution, "passed") - failed;
  return BF_JOIN(arena, ", ", failed ? bf_phrase(arena, solution, "fails on {failed:#shape}") : NULL,
                 untried
                     ? bf_phrase(arena, NULL, "has no result on %s", bf_format_count(arena, untried, "shape"))
                     : NULL);
}

static void add_solution(bf_sheet *sheet, const json_t *document, const json_t *solution, bool has_speedups) {
  bf_arena *arena = &sheet->arena;
  bf_cell name = bf_cell_of_solution(arena, document, solution, sheet->query->gpu);
  const char *shortfall = format_shortfall(arena, solution);
  bf_cell passed = {bf_phrase(arena, solution, "{passed} of {shapes}"), NULL,
                    shortfall ? BF_TONE_WARNING : BF_TONE_PLAIN};
  name.text = bf_phrase(arena, solution, "{solution}[{is_baseline?} (baseline)]");
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Solution", BF_WORDS, name);
  bf_sheet_cell(sheet, "By", BF_MINOR, bf_cell_of_participant(arena, document, solution));
  bf_sheet_cell(sheet, "Shapes passed", BF_FIGURES, passed);
  bf_sheet_cell(sheet, "Speedup over baseline", BF_FIGURES,
                (bf_cell){format_speedup(arena, solution, "baseline"), NULL, BF_TONE_STRONG});
  bf_sheet_cell(sheet, "Speedup over reference", BF_FIGURES,
                (bf_cell){format_speedup(arena, solution, "reference"), NULL, BF_TONE_STRONG});
  bf_sheet_cell(
      sheet, "Time against fastest", BF_FIGURES,
      (bf_cell){has_speedups ? NULL : format_factor(arena, bf_json_number(solution, "behind_best"))});
  bf_sheet_cell(sheet, "Beats baseline on", BF_FIGURES, (bf_cell){format_wins(arena, solution)});
  bf_sheet_remark(sheet, BF_TONE_WARNING, shortfall);
}

/* Which of `baseline` and `reference` the speedups on a GPU are over. */
static bool any_is_over(const json_t *solutions, const char *gpu, const char *over) {
  BF_JSON_EACH (each, solutions)
    if (is_on(each, gpu) && bf_text_equal(bf_json_text(each, "speedup_over"), over))
      return true;
  return false;
}

static void explain_speedups(bf_sheet *sheet, const json_t *solutions, const char *gpu) {
  bf_arena *arena = &sheet->arena;
  const char *over_baseline = NULL, *over_reference = NULL;
  json_t *names = json_array();
  BF_JSON_EACH (each, solutions)
    BF_JSON_EACH (name, bf_json_get(each, "baselines"))
      if (is_on(each, gpu) && bf_json_find_text(names, json_string_value(name)) < 0)
        json_array_append(names, name);
  if (json_array_size(names))
    over_baseline = bf_phrase(arena, NULL, "The baseline is %s.", bf_format_list(arena, names, " or "));
  json_decref(names);
  if (any_is_over(solutions, gpu, "reference"))
    over_reference =
        "Where no baseline ran with the same software, the speedup is over the source's reference time.";
  const char *how = BF_JOIN(arena, " ", over_baseline, over_reference);
  BF_SAY(sheet, BF_TONE_FAINT, NULL,
         "A speedup is the geometric mean over the shapes that a solution passed. %s", how);
}

static void add_gpu(bf_sheet *sheet, const json_t *document, const char *gpu) {
  const json_t *solutions = bf_json_get(document, "solutions");
  bool has_speedups = any_is_over(solutions, gpu, "baseline") || any_is_over(solutions, gpu, "reference");
  bf_sheet_section(sheet, bf_phrase(&sheet->arena, NULL, "Solutions on %s", gpu));
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, solutions)
    if (is_on(each, gpu))
      add_solution(sheet, document, each, has_speedups);
  if (has_speedups)
    explain_speedups(sheet, solutions, gpu);
  else
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "No baseline is known, so each solution is held against the fastest on each shape that it "
                  "passed, as a geometric mean.");
}

static void add_plot_across(bf_sheet *sheet, const json_t *across) {
  bf_arena *arena = &sheet->arena;
  bf_plot plot = {bf_phrase(
      arena, across, "Latency across {axis} on {gpu}[{is_mean?}, as a geometric mean over the other axes]")};
  BF_JSON_EACH (each, bf_json_get(across, "lines")) {
    bf_plot_line line = {bf_phrase(arena, each, "{solution}[{is_baseline?} (baseline)]")};
    BF_JSON_EACH (point, bf_json_get(each, "points"))
      BF_PUSH(arena, line.points,
              (bf_plot_point){bf_json_number(point, "size"), bf_json_number(point, "latency_ns"),
                              bf_phrase(arena, point, "%s · %s={size} · {latency_ns:ns}", line.name,
                                        bf_json_text(across, "axis"))});
    if (line.points.count)
      BF_PUSH(arena, plot.lines, line);
  }
  bf_sheet_plot(sheet, &plot);
}

void bf_lay_out_solutions(bf_sheet *sheet, const json_t *document) {
  bf_map shown = {0};
  BF_JSON_EACH (each, bf_json_get(document, "solutions")) {
    const char *gpu = bf_json_text(each, "gpu");
    if (!bf_map_get(&shown, gpu))
      add_gpu(sheet, document, gpu);
    bf_map_put(&shown, &sheet->arena, gpu, each);
  }
  if (bf_json_holds(document, "more_solutions"))
    BF_SAY(sheet, BF_TONE_FAINT, document,
           "The list stops at {solutions:#solution}. A search finds the others.");
  add_plot_across(sheet, bf_json_get(document, "across"));
}

/* ---- One solution ---- */

static void add_summary(bf_sheet *sheet, const json_t *solution) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_section(sheet, bf_phrase(arena, solution, "On {gpu}"));
  bf_sheet_figure(sheet, "Shapes passed", bf_phrase(arena, solution, "{passed} of {shapes}"),
                  format_shortfall(arena, solution));
  bf_sheet_figure(sheet, "Speedup over the baseline", format_speedup(arena, solution, "baseline"),
                  bf_phrase(arena, solution, "{baselines:list}; geometric mean"));
  bf_sheet_figure(sheet, "Speedup over the reference", format_speedup(arena, solution, "reference"),
                  "the source's reference time; geometric mean");
  bf_sheet_figure(sheet, "Beats the baseline on", format_wins(arena, solution),
                  bf_phrase(arena, solution, "{beats_baseline} of {baseline_shapes:#shape}"));
}

static void add_run_on_shape(bf_sheet *sheet, const json_t *group, const json_t *run, bool has_several_gpus) {
  bf_arena *arena = &sheet->arena;
  const char *link = bf_cell_of_run(arena, run).link;
  double latency = bf_json_number(run, "latency_ns");
  bool is_ranked = bf_json_get(run, "latency_rank");
  bf_cell state = bf_cell_of_state(run);
  const char *differences = bf_format_differences(arena, group);
  if (!differences && has_several_gpus)
    differences = bf_json_text(group, "gpu");
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Shape", BF_PROSE, (bf_cell){bf_phrase(arena, group, "{shape:shape}")});
  bf_sheet_cell(sheet, "Measured on", BF_PROSE, (bf_cell){differences});
  bf_sheet_time(sheet, "Latency", 0, latency, (bf_cell){"no timing", link});
  BF_CELL(sheet, "Rank", BF_FIGURES, run, "{latency_rank} of %s", bf_phrase(arena, group, "{ranked_runs}"));
  bf_sheet_lag(sheet, "Behind the fastest", BF_MINOR, is_ranked ? latency : NAN,
               bf_json_number(group, "best_latency_ns"));
  bf_sheet_cell(
      sheet, "Speedup", BF_FIGURES,
      (bf_cell){is_ranked ? format_factor(arena, bf_json_number(group, "baseline_ns") / latency) : NULL});
  BF_CELL(sheet, "Observed", BF_MINOR, run, "{observed_at:day}");
  bf_sheet_remark(sheet, state.tone, BF_JOIN(arena, ": ", state.text, bf_json_text(run, "reason")));
}

/* A version is named where it first ran. */
static void add_plot_over_time(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bf_plot plot = {"Latency over time", .is_over_time = true};
  BF_JSON_EACH (each, bf_json_get(document, "history")) {
    bf_plot_line line = {bf_phrase(arena, each, "[{shape:shape} on ]{gpu}")};
    const char *last_version = NULL;
    BF_JSON_EACH (run, bf_json_get(each, "runs")) {
      const char *version = bf_json_text(run, "version");
      bf_plot_point point = {
          (double)bf_json_time(run, "observed_at"), bf_json_number(run, "latency_ns"),
          bf_phrase(arena, run, "{observed_at:minute}[ · version {version}] · {latency_ns:ns}")};
      if (each_index == 0 && !bf_text_equal(version, last_version))
        point.milestone = version;
      last_version = version;
      BF_PUSH(arena, line.points, point);
    }
    BF_PUSH(arena, plot.lines, line);
  }
  bf_sheet_plot(sheet, &plot);
}

static void add_runs_over_time(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *history = bf_json_get(document, "history");
  if (bf_json_integer(document, "shapes_with_history") > (int64_t)json_array_size(history))
    BF_SAY(sheet, BF_TONE_FAINT, document,
           "Of {shapes_with_history:#shape}, these are the {history:#shape} on which its last run did worst "
           "against the one before.");
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, history) {
    const json_t *runs = bf_json_get(each, "runs");
    for (size_t age = 1; age <= BF_MIN(json_array_size(runs), RUNS_OVER_TIME_LISTED); age++) {
      const json_t *run = json_array_get(runs, json_array_size(runs) - age);
      double latency = bf_json_number(run, "latency_ns");
      double change = 100 * (latency / bf_json_number(run, "previous_latency_ns") - 1);
      bf_sheet_row(sheet);
      bf_sheet_cell(sheet, "Shape", BF_PROSE,
                    (bf_cell){age == 1 ? bf_phrase(arena, each, "[{shape:shape} on ]{gpu}") : NULL});
      BF_CELL(sheet, "Observed", BF_PROSE, run, "{observed_at:minute}");
      BF_CELL(sheet, "Version", BF_WORDS, run, "{version}");
      bf_sheet_time(sheet, "Latency", 0, latency, (bf_cell){NULL, bf_cell_of_run(arena, run).link});
      bf_sheet_cell(sheet, "Change", BF_FIGURES,
                    (bf_cell){isfinite(change) ? bf_arena_format(arena, "%+.1f%%", change) : NULL});
    }
  }
}

void bf_lay_out_solution(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *summaries = bf_json_get(document, "solutions"), *first = json_array_get(summaries, 0);
  bf_query others = BF_QUERY;
  others.gpu = sheet->query->gpu;
  bf_sheet_title(sheet, bf_json_text(document, "solution"),
                 bf_phrase(arena, document, "A %s for {benchmark}[ by %s][ · version {version}]",
                           bf_json_holds(first, "is_baseline") ? "baseline" : "solution",
                           bf_json_text(first, "participant")));
  bf_sheet_link(sheet,
                (bf_cell){"All solutions", bf_link_own_benchmark(arena, "/benchmarks", document, &others)});
  bf_link_to_source(sheet, document, bf_json_text(first, "solution_url"));
  bf_lay_out_warnings(sheet, document);
  BF_JSON_EACH (each, summaries)
    add_summary(sheet, each);
  add_plot_over_time(sheet, document);
  add_runs_over_time(sheet, document);
  add_plot_across(sheet, bf_json_get(document, "across"));
  bf_sheet_section(sheet, "Shape by shape");
  bf_lay_out_shape_form(sheet, document);
  bf_sheet_table(sheet);
  BF_JSON_EACH (group, bf_json_get(document, "groups"))
    BF_JSON_EACH (run, bf_json_get(group, "runs"))
      add_run_on_shape(sheet, group, run, json_array_size(summaries) > 1);
  if (!json_array_size(bf_json_get(document, "groups")))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored runs match.");
  bf_sheet_pager(sheet, document);
}
