/* The part of a run's record that says how it was measured. */
#include "view/layouts.h"

/* Returns how many there were. */
static size_t add_all_facts(bf_sheet *sheet, const char *prefix, const json_t *object) {
  json_t *leaves = bf_json_flatten(object), *value;
  const char *path;
  json_object_foreach (leaves, path, value)
    bf_sheet_fact(sheet, BF_JOIN(&sheet->arena, ".", prefix, path), bf_phrase_value(&sheet->arena, value));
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
      bf_phrase_around(&sheet->arena, "The source marked this run ", bf_json_text(run, "status"),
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
              bf_phrase_around(&sheet->arena, "(", bf_json_text_at(spec, "hardware.architecture"), ")")));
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
        bf_phrase_member(arena, json_object_get(bf_json_get(workload, "scalars"), name), "value");
    bf_sheet_fact(
        sheet, BF_JOIN(arena, " ", role, name),
        BF_JOIN(arena, " ", bf_json_text(tensor, "dtype"), bf_json_text_at(argument, "scalar.dtype"),
                bf_phrase_around(arena, "[", bf_phrase_list(arena, bf_json_get(tensor, "shape"), ", "), "]"),
                bf_phrase_around(arena, "= ", value, "")));
  }
}

static const char *fixed_axes(bf_arena *arena, json_t *axes) {
  const char *text = NULL, *name;
  json_t *axis;
  json_object_foreach (axes, name, axis) {
    const char *value =
        bf_phrase_or(bf_phrase_member(arena, axis, "value"), bf_json_text(axis, "expression"));
    text = BF_JOIN(arena, ", ", text, value ? BF_JOIN(arena, "=", name, value) : NULL);
  }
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
           {bf_phrase_list(arena, bf_json_get(each, "axes"), ", ")},
           {bf_phrase_milliseconds(arena, bound, "baseline_latency_ms")},
           {bf_phrase_milliseconds(arena, bound, "sol_ms")});
  }
}

static void add_workload(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *workload = bf_json_at(run, "related.workload.spec"),
               *operation = bf_json_at(run, "related.operation.spec"),
               *cases = bf_json_get(workload, "cases");
  const char *size = bf_phrase_count(arena, (int64_t)json_array_size(cases), "case");
  bf_sheet_section(sheet, "Workload");
  bf_sheet_fact(sheet, "Workload",
                BF_JOIN(arena, " · ",
                        cases ? bf_phrase_around(arena, "suite of ", size, "") : "a single case",
                        BF_JOIN(arena, " ", bf_json_text_at(workload, "aggregation.statistic"),
                                bf_json_text_at(workload, "aggregation.metric"))));
  bf_sheet_fact(sheet, "Axes", bf_phrase_list(arena, bf_json_get(workload, "axes"), ", "));
  bf_sheet_fact(sheet, "Fixed axes", fixed_axes(arena, bf_json_get(operation, "axes")));
  add_arguments(sheet, "Input", bf_json_get(operation, "inputs"), workload);
  add_arguments(sheet, "Output", bf_json_get(operation, "outputs"), NULL);
  add_cases(sheet, cases, bf_json_get(run, "case_bounds"));
}

void bf_lay_out_conditions(bf_sheet *sheet, const json_t *run) {
  add_correctness(sheet, run);
  add_protocol(sheet, bf_json_at(run, "manifest.protocol.spec"));
  add_environment(sheet, run);
  add_artifacts(sheet, run);
  add_workload(sheet, run);
}
