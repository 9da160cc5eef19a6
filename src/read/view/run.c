/* One run: its figures and ranks, what was measured and how, what happened to it, and how to cite it. */
#include "private.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* ---- Its state, which lists of runs show too ---- */

bf_cell bf_cell_of_state(const json_t *run) {
  const char *state = bf_json_text(run, "state"), *status = bf_json_text(run, "status");
  if (bf_text_equal(state, "retracted"))
    return (bf_cell){state, NULL, BF_TONE_BAD};
  if (!bf_text_equal(state, "live"))
    return (bf_cell){state, NULL, BF_TONE_WARNING};
  return (bf_cell){bf_text_equal(status, "passed") ? NULL : status, NULL, BF_TONE_BAD};
}

const char *bf_format_latency_rank(bf_arena *arena, const json_t *run) {
  return bf_text_or(bf_phrase(arena, run, "{latency_rank} of {ranked_runs} stored"), "not ranked");
}

/* A figure as it is usually shown, and with all its digits for a change that rounding hides. */
typedef struct {
  const char *rounded, *exact;
} figure;

static const char *change_of(bf_arena *arena, const char *name, figure was, figure is) {
  if (bf_text_equal(was.exact, is.exact) || (!was.rounded && !is.rounded))
    return NULL;
  if (bf_text_equal(was.rounded, is.rounded))
    return bf_phrase(arena, NULL, "%s %s → %s", name, was.exact, is.exact);
  return bf_phrase(arena, NULL, "%s %s → %s", name, bf_text_or(was.rounded, "none"),
                   bf_text_or(is.rounded, "none"));
}

const char *bf_format_changes(bf_arena *arena, const json_t *before, const json_t *after,
                              const char *score_unit) {
  if (!before || !after)
    return NULL;
  figure status[2], latency[2], score[2];
  const json_t *versions[] = {before, after};
  for (size_t i = 0; i < BF_COUNT(versions); i++) {
    const json_t *run = versions[i];
    status[i] = (figure){bf_json_text(run, "status"), bf_json_text(run, "status")};
    latency[i] = (figure){bf_phrase(arena, run, "{latency_ns:ns}"), bf_phrase(arena, run, "{latency_ns} ns")};
    score[i] = (figure){bf_format_score_beside(arena, run, score_unit), bf_phrase(arena, run, "{score}")};
  }
  return BF_JOIN(arena, ", ", change_of(arena, "status", status[0], status[1]),
                 change_of(arena, "latency", latency[0], latency[1]),
                 change_of(arena, "score", score[0], score[1]));
}

/* NULL for a run that was read from its source. */
static const char *how_imported(const json_t *run) {
  const char *origin = bf_json_text(run, "origin");
  if (bf_text_equal(origin, "import"))
    return "imported from a file";
  if (bf_text_equal(origin, "catalog"))
    return "imported from KernelIndex's catalog";
  if (bf_text_equal(origin, "snapshot"))
    return "imported from a snapshot";
  return NULL;
}

/* A manifest needs a value for some members that the source says nothing about. This drops those. */
static const char *if_known(const char *text) {
  return bf_text_is_one_of(text, "unknown Unknown unspecified") ? NULL : text;
}

static const char *known_at(const json_t *object, const char *path) {
  return if_known(bf_json_text_at(object, path));
}

/* ---- The top of the page ---- */

static void add_successor(bf_sheet *sheet, const json_t *run, const json_t *successor) {
  bf_arena *arena = &sheet->arena;
  const char *changes = bf_text_or(bf_format_changes(arena, run, successor, bf_score_unit(run)),
                                   bf_format_changed_metrics(arena, successor));
  changes = bf_text_or(bf_phrase(arena, NULL, "Its figures changed: %s", changes),
                       "Its successor has the same latency and score");
  BF_SAY(sheet, BF_TONE_WARNING, NULL, "This run is superseded, so it has no rank. %s[; that run is %s].",
         changes, bf_cell_of_state(successor).text);
  bf_sheet_link(sheet, (bf_cell){bf_phrase(arena, successor, "The current run[: {latency_ns:ns}]"),
                                 bf_link_run(arena, bf_json_text(successor, "digest"))});
}

static void explain_missing_rank(bf_sheet *sheet, const json_t *run) {
  bf_cell state = bf_cell_of_state(run);
  bf_arena *arena = &sheet->arena;
  const char *subject = bf_text_equal(bf_json_text(run, "state"), "live") ? "This run's status" : "This run";
  const char *reason = bf_json_text(run, "reason");
  if (bf_text_equal(state.text, "outdated"))
    reason = "the same solution has a newer result on this shape";
  else if (!bf_json_get(run, "override"))
    reason = bf_text_or(
        bf_phrase(arena, NULL, "it %s", bf_word_objection(arena, reason, bf_json_text(run, "source_title"))),
        reason);
  const char *text =
      bf_phrase(arena, NULL, "%s is %s, so it is not ranked[: %s]", subject, state.text, reason);
  bf_sheet_text(sheet, state.tone, bf_format_sentence(arena, text));
}

static void add_earlier_figures(bf_sheet *sheet, const json_t *run, const json_t *earlier) {
  bf_arena *arena = &sheet->arena;
  if (!earlier)
    return;
  const char *changes = bf_text_or(bf_format_changes(arena, earlier, run, bf_score_unit(run)),
                                   bf_format_changed_metrics(arena, earlier));
  bf_cell link = {"an earlier version", bf_link_run(arena, bf_json_text(earlier, "digest"))};
  BF_SAY(sheet, BF_TONE_WARNING, NULL, "This run was re-scored at its source, and replaces %s: %s.",
         bf_linked(arena, link), changes);
}

static const char *describe_best_rival(bf_arena *arena, const json_t *rival, double latency) {
  const char *who = bf_text_or(bf_json_text(rival, "participant"), bf_json_text(rival, "solution"));
  who = bf_text_or(who, bf_cell_of_run(arena, rival).text);
  double best = bf_json_number(rival, "latency_ns");
  if (latency > best)
    return bf_phrase(arena, rival, "behind the {latency_ns:ns} of %s", who);
  if (latency < best)
    return bf_phrase(arena, NULL, "%s follows at %s", who, bf_format_lag(arena, best, latency));
  return bf_phrase(arena, NULL, "level with %s", who);
}

static void add_figures(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *rival = bf_json_get(run, "best_rival");
  double latency = bf_json_number(run, "latency_ns"),
         times_bound = latency / (bf_json_number(run, "bound_ms") * 1e6);
  const char *whose = "the participant's, by score, with another run";
  if (bf_json_holds(run, "official.by_this_run"))
    whose = bf_cell_of_state(run).text ? "at the source, though it does not count here"
                                       : "by score, with this run";
  bf_sheet_text(sheet, BF_TONE_STRONG, bf_format_metrics(arena, run));
  bf_sheet_figure(sheet, "Latency", bf_text_or(bf_phrase(arena, run, "{latency_ns:ns}"), "not measured"),
                  known_at(run, "manifest.run.spec.timing.primaryStatistic"));
  bf_sheet_figure(sheet, "Latency rank", bf_format_latency_rank(arena, run),
                  "among runs measured the same way");
  bf_sheet_figure(sheet, "Official rank", bf_phrase(arena, run, "{official.rank}"), whose);
  if (bf_json_get(run, "latency_rank") && rival)
    bf_sheet_figure(sheet, "Gap to latency rank 1",
                    bf_text_or(bf_format_lag(arena, latency, bf_json_number(rival, "latency_ns")), "none"),
                    describe_best_rival(arena, rival, latency));
  if (isfinite(times_bound))
    bf_sheet_figure(sheet, "Speed-of-light bound", bf_arena_format(arena, "%.2f×", times_bound),
                    bf_phrase(arena, run, "%sthe bound of {bound_ms:ms}", times_bound < 1 ? "under " : ""));
  bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_metrics(arena, run));
}

static void add_links(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const char *compare = "Compare with latency rank 1", *peers = "All runs of its shape";
  if (bf_json_integer(run, "latency_rank") == 1)
    compare = "Compare with the next best";
  bf_query group = BF_QUERY, board = BF_QUERY;
  group.shape = bf_json_text(run, "shape");
  if (!group.shape) {
    group.group = bf_json_text(run, "comparison_key");
    peers = "All runs measured the same way";
  }
  board.stack = bf_json_text(run, "stack");
  board.gpu = bf_json_text(run, "gpu");
  if (bf_json_get(run, "best_rival"))
    bf_sheet_link(sheet, (bf_cell){compare, bf_phrase(arena, run, "/compare/{digest}")});
  bf_sheet_link(sheet, (bf_cell){peers, bf_link_own_benchmark(arena, "/benchmarks", run, &group)});
  if (bf_json_holds(run, "has_board"))
    bf_sheet_link(sheet, (bf_cell){"Official board", bf_link_own_benchmark(arena, "/boards", run, &board)});
  bf_link_to_source(sheet, run, bf_json_text(run, "solution_url"));
}

static void add_identity(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *metadata = bf_json_at(run, "related.implementation.metadata");
  const json_t *revision = bf_json_at(run, "related.implementation.spec.projectRevision");
  const char *author = bf_json_text(json_array_get(json_object_get(metadata, "authors"), 0), "name");
  const char *current = bf_json_text(run, "current_run");
  bf_sheet_section(sheet, "Identity");
  bf_sheet_linked_fact(sheet, "Participant", bf_cell_of_participant(arena, run, run));
  bf_sheet_linked_fact(
      sheet, "Benchmark",
      (bf_cell){bf_json_text(run, "benchmark"), bf_link_own_benchmark(arena, "/boards", run, NULL)});
  bf_sheet_linked_fact(sheet, "Solution", bf_cell_of_solution(arena, run, run, NULL));
  bf_sheet_fact(sheet, "Implementation",
                bf_text_or(bf_json_text(metadata, "title"), bf_json_text(metadata, "name")));
  bf_sheet_fact(sheet, "Project", if_known(bf_text_or(bf_json_text(revision, "repository"), author)));
  bf_sheet_fact(sheet, "Revision", bf_text_or(known_at(revision, "version"), known_at(revision, "commit")));
  BF_FACT(sheet, "Source", run, "{source_title}");
  bf_sheet_fact(sheet, "Origin", bf_text_or(how_imported(run), "read from the source"));
  BF_FACT(sheet, "External id", run, "{external_id}");
  BF_FACT(sheet, "State", run, "{state}[, {override} by the operator]");
  BF_FACT(sheet, "Digest", run, "{digest}");
  if (!bf_text_equal(current, bf_json_text(run, "digest")))
    bf_sheet_linked_fact(sheet, "Superseded by", (bf_cell){current, bf_link_run(arena, current)});
  BF_FACT(sheet, "Comparison key", run, "{comparison_key}");
  BF_FACT(sheet, "Variant", run, "{variant}");
  if (how_imported(run))
    bf_sheet_fact(sheet, "Comparison",
                  "as imported: the source has not confirmed it, and nobody ran it again here");
  else
    bf_sheet_fact(sheet, "Comparison", "source-native: the source measured it, and nobody ran it again here");
  if (bf_json_get(run, "official"))
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_ranks(arena, run));
}

/* ---- How it was measured ---- */

/* A path in a manifest as a label: maximumAbsoluteError is "Maximum absolute error". */
static const char *label_of(bf_arena *arena, const char *path) {
  bf_buffer label = {0};
  if (path && bf_text_starts_with(path, "libraries."))
    path += strlen("libraries.");
  for (const char *at = path; at && *at; at++) {
    unsigned char letter = (unsigned char)*at;
    if (at == path)
      bf_buffer_char(&label, (char)toupper(letter));
    else if (letter == '.' || letter == '_')
      bf_buffer_char(&label, ' ');
    else if (isupper(letter) && islower((unsigned char)at[-1]) && islower((unsigned char)at[1]))
      bf_buffer_format(&label, " %c", tolower(letter));
    else
      bf_buffer_char(&label, *at);
  }
  return bf_buffer_finish(&label, arena);
}

/* Returns how many there were. */
static size_t add_all_facts(bf_sheet *sheet, const char *prefix, const json_t *object) {
  json_t *leaves = bf_json_flatten(object), *value;
  const char *path;
  size_t count = 0;
  json_object_foreach (leaves, path, value) {
    const char *text = if_known(bf_format_value(&sheet->arena, value));
    bf_sheet_fact(sheet, label_of(&sheet->arena, BF_JOIN(&sheet->arena, ".", prefix, path)), text);
    count += text != NULL;
  }
  json_decref(leaves);
  return count;
}

static void add_correctness(bf_sheet *sheet, const json_t *run) {
  const json_t *policy = bf_json_at(run, "related.workload.spec.correctness");
  const char *judge = how_imported(run) ? "The imported file" : "The source", *lack = NULL;
  if (!bf_json_get(policy, "maxAbsoluteError") && !bf_json_get(policy, "maxRelativeError"))
    lack = "did not publish the tolerances that it checks with";
  bf_sheet_panel(sheet, "Correctness");
  BF_SAY(sheet, BF_TONE_PLAIN, run, "%s marked this run {status}[, and %s].", judge, lack);
  add_all_facts(sheet, NULL, policy);
  add_all_facts(sheet, "measured", bf_json_at(run, "manifest.run.spec.correctness"));
}

static void add_conditions(bf_sheet *sheet, const json_t *run) {
  const json_t *protocol = bf_json_at(run, "manifest.protocol.spec");
  bf_sheet_panel(sheet, "Protocol");
  BF_FACT(sheet, "Harness", NULL, "%s[ %s]", known_at(protocol, "harness.name"),
          known_at(protocol, "harness.version"));
  bf_sheet_fact(sheet, "Timer", known_at(protocol, "measurement.timer"));
  bf_sheet_fact(sheet, "Primary statistic", known_at(protocol, "measurement.primaryStatistic"));
  bf_sheet_fact(sheet, "Correctness reference", known_at(protocol, "correctness.reference"));
  bf_sheet_fact(sheet, "Comparability family", known_at(protocol, "comparability.family"));

  const json_t *environment = bf_json_at(run, "manifest.environment.spec");
  bf_sheet_panel(sheet, "Environment");
  BF_FACT(sheet, "GPU", environment, "{hardware.product}[ (%s)]",
          known_at(environment, "hardware.architecture"));
  add_all_facts(sheet, NULL, bf_json_get(environment, "software"));
  add_all_facts(sheet, NULL, bf_json_at(run, "manifest.run.metadata.labels"));

  bf_sheet_panel(sheet, "Artifacts");
  size_t count = add_all_facts(sheet, "source", bf_json_at(run, "related.implementation.spec.source"));
  count += add_all_facts(sheet, NULL, bf_json_at(run, "manifest.run.spec.evidence"));
  if (!count)
    bf_sheet_text(sheet, BF_TONE_FAINT, "No artifacts were published with this run.");
}

/* ---- What was measured ---- */

/* A single case has its shapes resolved; a suite's are those of the operation, by axis name. */
static void add_arguments(bf_sheet *sheet, const char *role, const json_t *arguments,
                          const json_t *workload) {
  bf_arena *arena = &sheet->arena;
  BF_JSON_EACH (argument, arguments) {
    const char *name = known_at(argument, "name");
    if (!name)
      continue;
    const json_t *scalar = json_object_get(bf_json_get(workload, "scalars"), name);
    const json_t *tensor = json_object_get(bf_json_get(workload, "tensors"), name);
    if (!tensor)
      tensor = bf_json_get(argument, "tensor");
    bf_sheet_fact(sheet, BF_JOIN(arena, " ", role, name),
                  BF_JOIN(arena, " ", known_at(tensor, "dtype"), known_at(argument, "scalar.dtype"),
                          bf_phrase(arena, tensor, "%s{shape:list}%s", "[", "]"),
                          bf_phrase(arena, scalar, "= {value}")));
  }
}

static const char *fixed_axes(bf_arena *arena, json_t *axes) {
  const char *text = NULL, *name;
  json_t *axis;
  json_object_foreach (axes, name, axis) {
    const char *value = bf_text_or(bf_phrase(arena, axis, "{value}"), bf_json_text(axis, "expression"));
    text = BF_JOIN(arena, ", ", text, bf_phrase(arena, NULL, "%s=%s", name, value));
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

static void add_workload(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *workload = bf_json_at(run, "related.workload.spec"), *cases = bf_json_get(workload, "cases");
  const json_t *operation = bf_json_at(run, "related.operation.spec");
  const char *size = bf_text_or(bf_phrase(arena, workload, "suite of {cases:#case}"), "a single case");
  const char *statistic = known_at(workload, "aggregation.statistic");
  bf_sheet_section(sheet, "Workload");
  BF_FACT(sheet, "Workload", NULL, "%s[ · %s]", size,
          BF_JOIN(arena, " ", statistic, bf_json_text_at(workload, "aggregation.metric")));
  bf_sheet_listed_fact(
      sheet, "Axes",
      BF_JOIN(arena, ", ", bf_phrase(arena, workload, "{axes:list}"),
              bf_format_list(arena, bf_json_at(run, "related.workload.metadata.labels"), ", ")));
  bf_sheet_listed_fact(sheet, "Fixed axes", fixed_axes(arena, bf_json_get(operation, "axes")));
  bf_sheet_listed_fact(sheet, "In every case", shared_axes(arena, cases, bf_json_get(operation, "axes")));
  add_arguments(sheet, "Input", bf_json_get(operation, "inputs"), workload);
  add_arguments(sheet, "Output", bf_json_get(operation, "outputs"), NULL);
  bf_sheet_table(sheet);
  BF_JSON_EACH (each, cases) {
    const json_t *bounds = json_array_get(bf_json_get(run, "case_bounds"), each_index);
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "Case", BF_FIGURES, (bf_cell){bf_arena_format(arena, "%zu", each_index + 1)});
    bf_sheet_cell(sheet, "Axes", BF_PROSE,
                  (bf_cell){bf_format_varying_axes(arena, cases, bf_json_get(each, "axes"))});
    bf_sheet_time(sheet, "Baseline", 0, bf_json_number(bounds, "baseline_latency_ms") * 1e6, (bf_cell){0});
    bf_sheet_time(sheet, "Bound", 0, bf_json_number(bounds, "bound_ms") * 1e6, (bf_cell){0});
  }
}

/* ---- Its history and its citation ---- */

static void add_history(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_panel(sheet, "History");
  BF_FACT(sheet, "Observed", run, "{observed_at:minute}");
  BF_FACT(sheet, "First seen", run, "{first_seen_at:minute}");
  BF_JSON_EACH (event, json_object_get(run, "history"))
    bf_sheet_fact(sheet, bf_phrase(arena, event, "{at:minute}"), bf_linked_sentence(arena, event));

  bf_sheet_panel(sheet, "Notes");
  BF_JSON_EACH (note, json_object_get(run, "notes"))
    BF_FACT(sheet, bf_phrase(arena, note, "[{author}, ]{at:day}"), note, "{text}");
  if (!json_array_size(json_object_get(run, "notes")))
    bf_sheet_text(sheet, BF_TONE_FAINT, "Nobody has added a note to this run.");
}

/* What whoever follows the citation should know before trusting its figure. */
static const char *citation_warning(bf_arena *arena, const json_t *run) {
  const char *state = bf_json_text(run, "state");
  if (bf_text_equal(state, "live"))
    return bf_phrase(arena, NULL, "Not passed: %s", bf_cell_of_state(run).text);
  if (bf_text_equal(state, "superseded"))
    return bf_phrase(arena, run, "Superseded[ by {current_run}]");
  if (bf_text_equal(state, "held"))
    return bf_phrase(arena, run, "Held[: {reason}]");
  if (bf_text_equal(state, "outdated"))
    return "Outdated by a newer result";
  return bf_phrase(arena, run, "Retracted[: {reason}]");
}

static json_t *citation_of(bf_arena *arena, const json_t *run) {
  const char *permalink = bf_phrase(arena, run, "[{public_url}]/runs/{digest}"), *text = NULL;
  const char *today = bf_arena_format(arena, "%.10s", bf_time_format(bf_time_now(), 0).text);
  const char *parts[] = {bf_json_text(run, "participant"),
                         bf_phrase(arena, run, "[{solution}, ][{benchmark}][, {gpu}][, {latency_ns:ns}]"),
                         bf_phrase(arena, run, "[{source_title}][, {external_id}][, {observed_at:day}][, %s]",
                                   how_imported(run)),
                         bf_json_text(run, "digest"),
                         citation_warning(arena, run),
                         bf_phrase(arena, NULL, "Accessed %s", today),
                         bf_phrase(arena, run, "Data: {attribution}")};
  for (size_t i = 0; i < BF_COUNT(parts); i++)
    text = BF_JOIN(arena, " ", text, bf_format_sentence(arena, parts[i]));
  if (bf_json_get(run, "public_url"))
    text = BF_JOIN(arena, " ", text, permalink);
  return json_pack("{ss ss ss}", "text", text, "permalink", permalink, "accessed", today);
}

static void add_citation(bf_sheet *sheet, const json_t *run) {
  const char *permalink = bf_json_text_at(run, "citation.permalink");
  bf_cell report = {bf_text_or(bf_json_text(run, "report_url"), "to whoever runs this site")};
  if (bf_text_starts_with(report.text, "https://") || bf_text_starts_with(report.text, "http://") ||
      bf_text_starts_with(report.text, "mailto:"))
    report.link = report.text;
  bf_sheet_section(sheet, "Cite this run");
  BF_FACT(sheet, "Citation", run, "{citation.text}");
  bf_sheet_linked_fact(sheet, "Permalink", (bf_cell){permalink, permalink});
  bf_sheet_linked_fact(sheet, "Report a problem", report);
}

void bf_word_run(json_t *run) {
  bf_arena arena = {0};
  bf_add_sentences(json_object_get(run, "history"));
  bf_word_legend(run);
  json_object_set_new(run, "citation", citation_of(&arena, run));
  bf_arena_free(&arena);
}

void bf_lay_out_run(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const char *name = bf_text_or(bf_json_text(run, "solution"), bf_json_text(run, "external_id"));
  bf_sheet_title(sheet,
                 BF_JOIN(arena, " · ", bf_json_text(run, "participant"), bf_json_text(run, "benchmark")),
                 bf_phrase(arena, run, "[%s][ · {shape:shape}][ · %s][ · observed {observed_at:day}]", name,
                           bf_format_platform(arena, run)));
  if (bf_json_get(run, "successor"))
    add_successor(sheet, run, bf_json_get(run, "successor"));
  else
    explain_missing_rank(sheet, run);
  add_earlier_figures(sheet, run, bf_json_get(run, "earlier"));
  bf_lay_out_warnings(sheet, run);
  bf_warn_of_faster_entry(sheet, run, "The latency rank counts stored runs only.");
  add_figures(sheet, run);
  add_links(sheet, run);
  add_identity(sheet, run);
  add_correctness(sheet, run);
  add_conditions(sheet, run);
  add_workload(sheet, run);
  add_history(sheet, run);
  add_citation(sheet, run);
  bf_sheet_section(sheet, "Canonical manifest");
  bf_sheet_code(sheet, "The run, its protocol and its environment", json_object_get(run, "manifest"));
}
