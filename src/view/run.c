/* A run's record. */
#include "base/text.h"
#include "view/layouts.h"
#include "view/link.h"

#include <math.h>

static void add_standing_notice(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_span state = bf_span_of_state(run);
  if (!state.text)
    return;
  bool live = bf_text_equal(bf_json_text(run, "state"), "live");
  bf_sheet_text(sheet, state.tone,
                BF_JOIN(arena, "", live ? "This run's status is " : "This run is ", state.text,
                        ", so it is not ranked",
                        bf_phrase_around(arena, ": ", bf_json_text(run, "reason"), ""), "."));
}

static void add_gap_to_first(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *rival = bf_json_get(run, "best_rival");
  double latency = bf_json_number(run, "latency_ns"), best = bf_json_number(rival, "latency_ns");
  const char *who = bf_phrase_or(bf_json_text(rival, "participant"), bf_span_of_run(sheet, rival).text);
  if (!bf_json_get(run, "latency_rank"))
    return;
  if (latency > best)
    bf_sheet_figure(sheet, "Gap to rank 1",
                    bf_phrase_around(arena, "+", bf_phrase_nanoseconds(arena, latency - best), ""),
                    bf_arena_format(arena, "%.2f× the %s of %s", latency / best,
                                    bf_phrase_nanoseconds(arena, best), who));
  else
    bf_sheet_figure(
        sheet, "Gap to rank 1", "none",
        rival ? bf_arena_format(arena, "%s ahead of %s", bf_phrase_nanoseconds(arena, best - latency), who)
              : "it is the only ranked run");
}

static void add_figures(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  const json_t *official = bf_json_get(run, "official");
  double times_bound = bf_json_number(run, "latency_ns") / (bf_json_number(run, "bound_ms") * 1e6);
  bf_sheet_figure(sheet, "Latency", bf_phrase_or(bf_phrase_latency(arena, run, "latency_ns"), "not measured"),
                  bf_json_text_at(run, "manifest.run.spec.timing.primaryStatistic"));
  bf_sheet_figure(sheet, "Latency rank", bf_phrase_latency_rank(sheet, run), "in its comparison group");
  bf_sheet_figure(sheet, "Official rank", bf_phrase_member(arena, official, "rank"),
                  bf_json_holds(official, "by_this_run") ? "by score, with this run"
                                                         : "the entrant's, by score, with another run");
  add_gap_to_first(sheet, run);
  if (isfinite(times_bound))
    bf_sheet_figure(sheet, "Speed-of-light bound", bf_arena_format(arena, "%.2f×", times_bound),
                    bf_arena_format(arena, "%sthe bound of %s", times_bound < 1 ? "under " : "",
                                    bf_phrase_milliseconds(arena, run, "bound_ms")));
  bf_sheet_text(sheet, BF_TONE_STRONG, bf_phrase_metrics(arena, json_object_get(run, "metrics")));
}

static void add_links(bf_sheet *sheet, const json_t *run) {
  bf_question group = BF_QUESTION, board = BF_QUESTION;
  group.group = bf_json_text(run, "comparison_key");
  board.stack = bf_json_text(run, "stack");
  board.gpu = bf_json_text(run, "gpu");
  if (bf_json_get(run, "best_rival"))
    bf_sheet_link(sheet,
                  (bf_span){bf_json_integer(run, "latency_rank") == 1 ? "Compare with the next best"
                                                                      : "Compare with rank 1",
                            bf_phrase_around(&sheet->arena, "/compare/", bf_json_text(run, "digest"), "")});
  bf_sheet_link(sheet,
                (bf_span){"Its comparison group", bf_link_own_benchmark(sheet, "/benchmarks", run, &group)});
  if (bf_json_get(run, "official"))
    bf_sheet_link(sheet, (bf_span){"Official board", bf_link_own_benchmark(sheet, "/boards", run, &board)});
}

static void add_identity(bf_sheet *sheet, const json_t *run) {
  const json_t *metadata = bf_json_at(run, "related.implementation.metadata"),
               *revision = bf_json_at(run, "related.implementation.spec.projectRevision");
  const char *author = bf_json_text(json_array_get(json_object_get(metadata, "authors"), 0), "name"),
             *current = bf_json_text(run, "current_run");
  bf_sheet_section(sheet, "Identity");
  bf_sheet_linked_fact(sheet, "Participant", bf_span_of_participant(sheet, bf_json_text(run, "source"), run));
  bf_sheet_linked_fact(
      sheet, "Benchmark",
      (bf_span){bf_json_text(run, "benchmark"), bf_link_own_benchmark(sheet, "/boards", run, NULL)});
  bf_sheet_fact(sheet, "Implementation",
                bf_phrase_or(bf_json_text(metadata, "title"), bf_json_text(metadata, "name")));
  bf_sheet_fact(sheet, "Project", bf_phrase_or(bf_json_text(revision, "repository"), author));
  bf_sheet_fact(sheet, "Revision",
                bf_phrase_or(bf_json_text(revision, "version"), bf_json_text(revision, "commit")));
  bf_sheet_fact(sheet, "Source", bf_json_text(run, "source_title"));
  bf_sheet_fact(sheet, "External id", bf_json_text(run, "external_id"));
  bf_sheet_fact(
      sheet, "State",
      BF_JOIN(&sheet->arena, ", ", bf_json_text(run, "state"),
              bf_phrase_around(&sheet->arena, "", bf_json_text(run, "override"), " by the operator")));
  bf_sheet_fact(sheet, "Digest", bf_json_text(run, "digest"));
  if (!bf_text_equal(current, bf_json_text(run, "digest")))
    bf_sheet_linked_fact(sheet, "Superseded by", (bf_span){current, bf_link_run(&sheet->arena, current)});
  bf_sheet_fact(sheet, "Comparison key", bf_json_text(run, "comparison_key"));
  bf_sheet_fact(sheet, "Comparison", "source-native: the source measured it, and nobody ran it again here");
  if (bf_json_get(run, "official"))
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_two_ranks);
}

static void add_history(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_panel(sheet, "History");
  bf_sheet_fact(sheet, "Observed", bf_phrase_minute(arena, run, "observed_at"));
  bf_sheet_fact(sheet, "First seen", bf_phrase_minute(arena, run, "first_seen_at"));
  BF_JSON_EACH (event, json_object_get(run, "history"))
    bf_sheet_linked_fact(sheet, bf_phrase_minute(arena, event, "at"),
                         (bf_span){bf_json_text(event, "text"),
                                   bf_link_run(arena, bf_json_text_at(event, "detail.previous_run"))});

  bf_sheet_panel(sheet, "Notes");
  BF_JSON_EACH (note, json_object_get(run, "notes"))
    bf_sheet_fact(sheet, BF_JOIN(arena, ", ", bf_json_text(note, "author"), bf_phrase_day(arena, note, "at")),
                  bf_json_text(note, "text"));
  if (!json_array_size(json_object_get(run, "notes")))
    bf_sheet_text(sheet, BF_TONE_FAINT, "No notes yet. An operator adds one with `benchfeed note`.");
}

static bool is_address(const char *text) {
  return bf_text_starts_with(text, "https://") || bf_text_starts_with(text, "http://") ||
         bf_text_starts_with(text, "mailto:");
}

static void add_citation(bf_sheet *sheet, const json_t *run) {
  const char *permalink = bf_json_text_at(run, "citation.permalink"),
             *report = bf_phrase_or(bf_json_text(run, "report_url"),
                                    "to the operator of this database (report-url is not set)");
  bf_sheet_section(sheet, "Cite this record");
  bf_sheet_fact(sheet, "Citation", bf_json_text_at(run, "citation.text"));
  bf_sheet_linked_fact(sheet, "Permalink", (bf_span){permalink, permalink});
  bf_sheet_linked_fact(sheet, "Report a problem", (bf_span){report, is_address(report) ? report : NULL});
}

void bf_lay_out_run(bf_sheet *sheet, const json_t *run) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_title(sheet,
                 BF_JOIN(arena, " · ", bf_json_text(run, "participant"), bf_json_text(run, "benchmark")),
                 BF_JOIN(arena, " · ", bf_json_text(run, "external_id"), bf_phrase_platform(sheet, run),
                         bf_phrase_around(arena, "observed ", bf_phrase_day(arena, run, "observed_at"), "")));
  add_standing_notice(sheet, run);
  add_figures(sheet, run);
  add_links(sheet, run);
  add_identity(sheet, run);
  bf_lay_out_conditions(sheet, run);
  add_history(sheet, run);
  add_citation(sheet, run);
  bf_sheet_section(sheet, "Canonical manifest");
  bf_sheet_code(sheet, "The run, its protocol and its environment", json_object_get(run, "manifest"));
}
