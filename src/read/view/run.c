/* All that is known of one run. */
#include "private.h"

#include <math.h>

static void add_successor(bf_sheet *sheet, const json_t *run, const json_t *successor) {
  bf_arena *arena = &sheet->arena;
  const char *changes = bf_format_or(bf_format_changes(arena, run, successor, bf_score_unit(run)),
                                     bf_format_changed_metrics(arena, successor));
  bf_sheet_text(
      sheet, BF_TONE_WARNING,
      BF_JOIN(arena, "", "This run is superseded, so it has no rank. ",
              changes ? "Its figures changed: " : "Its successor has the same latency and score", changes,
              bf_format_around(arena, "; that run is ", bf_cell_of_state(successor).text, ""), "."));
  bf_sheet_link(sheet, (bf_cell){BF_JOIN(arena, ": ", "The current run",
                                         bf_format_latency(arena, successor, "latency_ns")),
                                 bf_link_run(arena, bf_json_text(successor, "digest"))});
}

static void add_standing_notice(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_cell state = bf_cell_of_state(run);
  bool live = bf_text_equal(bf_json_text(run, "state"), "live");
  if (bf_json_get(run, "successor"))
    add_successor(sheet, run, bf_json_get(run, "successor"));
  else if (state.text)
    bf_sheet_text(
        sheet, state.tone,
        bf_format_sentence(arena, BF_JOIN(arena, "", live ? "This run's status is " : "This run is ",
                                          state.text, ", so it is not ranked",
                                          bf_format_around(arena, ": ", bf_json_text(run, "reason"), ""))));
}

static void add_gap_to_first(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *rival = bf_json_get(run, "best_rival");
  double latency = bf_json_number(run, "latency_ns"), best = bf_json_number(rival, "latency_ns");
  const char *who = bf_format_or(bf_json_text(rival, "participant"), bf_cell_of_run(sheet, rival).text);
  if (!bf_json_get(run, "latency_rank"))
    return;
  bf_sheet_figure(sheet, "Gap to latency rank 1", bf_format_or(bf_format_lag(arena, latency, best), "none"),
                  !rival ? "it is the only ranked run"
                  : latency > best
                      ? bf_arena_format(arena, "behind the %s of %s", bf_format_nanoseconds(arena, best), who)
                  : latency < best
                      ? bf_arena_format(arena, "%s follows at %s", who, bf_format_lag(arena, best, latency))
                      : bf_arena_format(arena, "level with %s", who));
}

static void add_figures(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *official = bf_json_get(run, "official");
  double times_bound = bf_json_number(run, "latency_ns") / (bf_json_number(run, "bound_ms") * 1e6);
  bf_sheet_figure(sheet, "Latency", bf_format_or(bf_format_latency(arena, run, "latency_ns"), "not measured"),
                  bf_json_text_at(run, "manifest.run.spec.timing.primaryStatistic"));
  bf_sheet_figure(sheet, "Latency rank", bf_format_latency_rank(sheet, run), "in its comparison group");
  bf_sheet_figure(sheet, "Official rank", bf_format_member(arena, official, "rank"),
                  bf_json_holds(official, "by_this_run") ? "by score, with this run"
                                                         : "the entrant's, by score, with another run");
  add_gap_to_first(sheet, run);
  if (isfinite(times_bound))
    bf_sheet_figure(sheet, "Speed-of-light bound", bf_arena_format(arena, "%.2f×", times_bound),
                    bf_arena_format(arena, "%sthe bound of %s", times_bound < 1 ? "under " : "",
                                    bf_format_milliseconds(arena, run, "bound_ms")));
  bf_sheet_text(sheet, BF_TONE_STRONG, bf_format_metrics(arena, run));
  bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_metrics(arena, run));
}

static void add_links(bf_sheet *sheet, const json_t *run) {
  bf_query group = BF_QUERY, board = BF_QUERY;
  group.shape = bf_json_text(run, "shape");
  group.group = group.shape ? NULL : bf_json_text(run, "comparison_key");
  board.stack = bf_json_text(run, "stack");
  board.gpu = bf_json_text(run, "gpu");
  if (bf_json_get(run, "best_rival"))
    bf_sheet_link(sheet,
                  (bf_cell){bf_json_integer(run, "latency_rank") == 1 ? "Compare with the next best"
                                                                      : "Compare with latency rank 1",
                            bf_format_around(&sheet->arena, "/compare/", bf_json_text(run, "digest"), "")});
  bf_sheet_link(sheet, (bf_cell){group.shape ? "All runs of its shape" : "Its comparison group",
                                 bf_link_own_benchmark(sheet, "/benchmarks", run, &group)});
  if (bf_json_holds(run, "has_board"))
    bf_sheet_link(sheet, (bf_cell){"Official board", bf_link_own_benchmark(sheet, "/boards", run, &board)});
}

static void add_identity(bf_sheet *sheet, const json_t *run) {
  const json_t *metadata = bf_json_at(run, "related.implementation.metadata"),
               *revision = bf_json_at(run, "related.implementation.spec.projectRevision");
  const char *author = bf_json_text(json_array_get(json_object_get(metadata, "authors"), 0), "name"),
             *current = bf_json_text(run, "current_run");
  bf_sheet_section(sheet, "Identity");
  bf_sheet_linked_fact(sheet, "Participant", bf_cell_of_participant(sheet, bf_json_text(run, "source"), run));
  bf_sheet_linked_fact(
      sheet, "Benchmark",
      (bf_cell){bf_json_text(run, "benchmark"), bf_link_own_benchmark(sheet, "/boards", run, NULL)});
  bf_sheet_fact(sheet, "Implementation",
                bf_format_or(bf_json_text(metadata, "title"), bf_json_text(metadata, "name")));
  bf_sheet_fact(sheet, "Project", bf_format_or(bf_json_text(revision, "repository"), author));
  bf_sheet_fact(sheet, "Revision",
                bf_format_or(bf_json_text(revision, "version"), bf_json_text(revision, "commit")));
  bf_sheet_fact(sheet, "Source", bf_json_text(run, "source_title"));
  bf_sheet_fact(sheet, "Origin", bf_format_or(bf_second_hand(run), "polled from the source"));
  bf_sheet_fact(sheet, "External id", bf_json_text(run, "external_id"));
  bf_sheet_fact(
      sheet, "State",
      BF_JOIN(&sheet->arena, ", ", bf_json_text(run, "state"),
              bf_format_around(&sheet->arena, "", bf_json_text(run, "override"), " by the operator")));
  bf_sheet_fact(sheet, "Digest", bf_json_text(run, "digest"));
  if (!bf_text_equal(current, bf_json_text(run, "digest")))
    bf_sheet_linked_fact(sheet, "Superseded by", (bf_cell){current, bf_link_run(&sheet->arena, current)});
  bf_sheet_fact(sheet, "Comparison key", bf_json_text(run, "comparison_key"));
  bf_sheet_fact(sheet, "Variant", bf_json_text(run, "variant"));
  bf_sheet_fact(sheet, "Comparison",
                bf_second_hand(run) ? "as imported: no poll has confirmed it, and nobody ran it again here"
                                    : "source-native: the source measured it, and nobody ran it again here");
  if (bf_json_get(run, "official"))
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_ranks(&sheet->arena, run));
}

/* Returns how many there were. */
static size_t add_all_facts(bf_sheet *sheet, const char *prefix, const json_t *object) {
  json_t *leaves = bf_json_flatten(object), *value;
  const char *path;
  json_object_foreach (leaves, path, value)
    bf_sheet_fact(sheet, BF_JOIN(&sheet->arena, ".", prefix, path), bf_format_value(&sheet->arena, value));
  size_t count = json_object_size(leaves);
  json_decref(leaves);
  return count;
}

static void add_correctness(bf_sheet *sheet, const json_t *run) {
  const json_t *policy = bf_json_at(run, "related.workload.spec.correctness");
  bool has_tolerance = bf_json_get(policy, "maxAbsoluteError") || bf_json_get(policy, "maxRelativeError");
  bf_sheet_panel(sheet, "Correctness");
  bf_sheet_text(
      sheet, BF_TONE_PLAIN,
      bf_format_around(&sheet->arena,
                       bf_second_hand(run) ? "The imported file marked this run "
                                           : "The source marked this run ",
                       bf_json_text(run, "status"),
                       has_tolerance ? "." : ", and did not publish its correctness policy's tolerances."));
  add_all_facts(sheet, NULL, policy);
  add_all_facts(sheet, "measured", bf_json_at(run, "manifest.run.spec.correctness"));
}

static void add_protocol(bf_sheet *sheet, const json_t *spec) {
  bf_sheet_panel(sheet, "Protocol");
  bf_sheet_fact(sheet, "Harness",
                BF_JOIN(&sheet->arena, " ", bf_json_text_at(spec, "harness.name"),
                        bf_json_text_at(spec, "harness.version")));
  bf_sheet_fact(sheet, "Timer", bf_json_text_at(spec, "measurement.timer"));
  bf_sheet_fact(sheet, "Primary statistic", bf_json_text_at(spec, "measurement.primaryStatistic"));
  bf_sheet_fact(sheet, "Correctness reference", bf_json_text_at(spec, "correctness.reference"));
  bf_sheet_fact(sheet, "Comparability family", bf_json_text_at(spec, "comparability.family"));
}

static void add_environment(bf_sheet *sheet, const json_t *run) {
  const json_t *spec = bf_json_at(run, "manifest.environment.spec");
  bf_sheet_panel(sheet, "Environment");
  bf_sheet_fact(
      sheet, "GPU",
      BF_JOIN(&sheet->arena, " ", bf_json_text_at(spec, "hardware.product"),
              bf_format_around(&sheet->arena, "(", bf_json_text_at(spec, "hardware.architecture"), ")")));
  add_all_facts(sheet, NULL, bf_json_get(spec, "software"));
  add_all_facts(sheet, NULL, bf_json_at(run, "manifest.run.metadata.labels"));
}

static void add_artifacts(bf_sheet *sheet, const json_t *run) {
  bf_sheet_panel(sheet, "Artifacts");
  size_t count = add_all_facts(sheet, "source", bf_json_at(run, "related.implementation.spec.source"));
  count += add_all_facts(sheet, NULL, bf_json_at(run, "manifest.run.spec.evidence"));
  if (!count)
    bf_sheet_text(sheet, BF_TONE_FAINT, "No artifacts were published with this run.");
}

/* A single case has its shapes resolved; a suite's are those of the operation, by axis name. */
static void add_arguments(bf_sheet *sheet, const char *role, const json_t *arguments,
                          const json_t *workload) {
  bf_arena *arena = &sheet->arena;
  BF_JSON_EACH (argument, arguments) {
    const char *name = bf_json_text(argument, "name");
    const json_t *tensor = json_object_get(bf_json_get(workload, "tensors"), name);
    tensor = tensor ? tensor : bf_json_get(argument, "tensor");
    const char *value =
        bf_format_member(arena, json_object_get(bf_json_get(workload, "scalars"), name), "value");
    bf_sheet_fact(
        sheet, BF_JOIN(arena, " ", role, name),
        BF_JOIN(arena, " ", bf_json_text(tensor, "dtype"), bf_json_text_at(argument, "scalar.dtype"),
                bf_format_around(arena, "[", bf_format_list(arena, bf_json_get(tensor, "shape"), ", "), "]"),
                bf_format_around(arena, "= ", value, "")));
  }
}

static const char *fixed_axes(bf_arena *arena, json_t *axes) {
  const char *text = NULL, *name;
  json_t *axis;
  json_object_foreach (axes, name, axis) {
    const char *value =
        bf_format_or(bf_format_member(arena, axis, "value"), bf_json_text(axis, "expression"));
    text = BF_JOIN(arena, ", ", text, value ? BF_JOIN(arena, "=", name, value) : NULL);
  }
  return text;
}

/* Those that the table of cases leaves out, and whose value the operation does not give. */
static const char *shared_axes(bf_arena *arena, const json_t *cases, json_t *of_operation) {
  json_t *shared = json_copy(bf_json_get(json_array_get(cases, 0), "axes")),
         *varying = bf_varying_axes(cases, shared), *value;
  const char *name;
  json_object_foreach (varying, name, value)
    json_object_del(shared, name);
  json_object_foreach (of_operation, name, value)
    if (json_equal(bf_json_get(value, "value"), bf_json_get(shared, name)))
      json_object_del(shared, name);
  const char *text = bf_format_list(arena, shared, ", ");
  json_decref(varying);
  json_decref(shared);
  return text;
}

static void add_cases(bf_sheet *sheet, const json_t *cases, const json_t *bounds) {
  static const bf_heading headings[] = {
      {"Case", BF_FIGURES}, {"Axes", BF_PROSE}, {"Baseline", BF_FIGURES}, {"Bound", BF_FIGURES}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (each, cases) {
    const json_t *bound = json_array_get(bounds, each_index);
    BF_ROW(sheet, {bf_arena_format(arena, "%zu", each_index + 1)},
           {bf_format_varying_axes(arena, cases, bf_json_get(each, "axes"))},
           {bf_format_milliseconds(arena, bound, "baseline_latency_ms")},
           {bf_format_milliseconds(arena, bound, "bound_ms")});
  }
}

static void add_workload(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *workload = bf_json_at(run, "related.workload.spec"),
               *operation = bf_json_at(run, "related.operation.spec"),
               *cases = bf_json_get(workload, "cases");
  const char *size = bf_format_count(arena, (int64_t)json_array_size(cases), "case"),
             *statistic = bf_json_text_at(workload, "aggregation.statistic");
  bf_sheet_section(sheet, "Workload");
  bf_sheet_fact(sheet, "Workload",
                BF_JOIN(arena, " · ",
                        cases ? bf_format_around(arena, "suite of ", size, "") : "a single case",
                        BF_JOIN(arena, " ", bf_text_equal(statistic, "unspecified") ? NULL : statistic,
                                bf_json_text_at(workload, "aggregation.metric"))));
  bf_sheet_listed_fact(sheet, "Axes", bf_format_list(arena, bf_json_get(workload, "axes"), ", "));
  bf_sheet_listed_fact(sheet, "Fixed axes", fixed_axes(arena, bf_json_get(operation, "axes")));
  bf_sheet_listed_fact(sheet, "In every case", shared_axes(arena, cases, bf_json_get(operation, "axes")));
  add_arguments(sheet, "Input", bf_json_get(operation, "inputs"), workload);
  add_arguments(sheet, "Output", bf_json_get(operation, "outputs"), NULL);
  add_cases(sheet, cases, bf_json_get(run, "case_bounds"));
}

static void add_conditions(bf_sheet *sheet, const json_t *run) {
  add_correctness(sheet, run);
  add_protocol(sheet, bf_json_at(run, "manifest.protocol.spec"));
  add_environment(sheet, run);
  add_artifacts(sheet, run);
  add_workload(sheet, run);
}

static void add_history(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_panel(sheet, "History");
  bf_sheet_fact(sheet, "Observed", bf_format_minute(arena, run, "observed_at"));
  bf_sheet_fact(sheet, "First seen", bf_format_minute(arena, run, "first_seen_at"));
  BF_JSON_EACH (event, json_object_get(run, "history"))
    bf_sheet_linked_fact(sheet, bf_format_minute(arena, event, "at"),
                         (bf_cell){bf_json_text(event, "text"),
                                   bf_link_run(arena, bf_json_text_at(event, "detail.previous_run"))});

  bf_sheet_panel(sheet, "Notes");
  BF_JSON_EACH (note, json_object_get(run, "notes"))
    bf_sheet_fact(sheet, BF_JOIN(arena, ", ", bf_json_text(note, "author"), bf_format_day(arena, note, "at")),
                  bf_json_text(note, "text"));
  if (!json_array_size(json_object_get(run, "notes")))
    bf_sheet_text(sheet, BF_TONE_FAINT, "No notes yet. An operator adds one with `benchfeed note`.");
}

void bf_word_run(json_t *run) {
  bf_add_sentences(json_object_get(run, "history"));
  bf_add_citation(run);
}

void bf_lay_out_run(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_title(
      sheet, BF_JOIN(arena, " · ", bf_json_text(run, "participant"), bf_json_text(run, "benchmark")),
      BF_JOIN(arena, " · ", bf_format_or(bf_json_text(run, "solution"), bf_json_text(run, "external_id")),
              bf_format_shape(arena, bf_json_text(run, "shape")), bf_format_platform(sheet, run),
              bf_format_around(arena, "observed ", bf_format_day(arena, run, "observed_at"), "")));
  add_standing_notice(sheet, run);
  bf_lay_out_doubt(sheet, run);
  bf_warn_of_faster_entry(sheet, run, "The latency rank counts stored runs only.");
  add_figures(sheet, run);
  add_links(sheet, run);
  add_identity(sheet, run);
  add_conditions(sheet, run);
  add_history(sheet, run);
  bf_lay_out_citation(sheet, run);
  bf_sheet_section(sheet, "Canonical manifest");
  bf_sheet_code(sheet, "The run, its protocol and its environment", json_object_get(run, "manifest"));
}

const bf_view bf_run_view = {bf_answer_run, bf_word_run, bf_lay_out_run, bf_explain_absent_run};
