#include "private.h"

const char *bf_second_hand(const json_t *run) {
  const char *origin = bf_json_text(run, "origin");
  return bf_text_equal(origin, "import")     ? "imported from a file"
         : bf_text_equal(origin, "catalog")  ? "imported from KernelIndex's catalog"
         : bf_text_equal(origin, "snapshot") ? "imported from a snapshot"
                                             : NULL;
}

/* What whoever follows the citation should know before trusting its figure. */
static const char *caveat_of(bf_arena *arena, const json_t *run) {
  const char *state = bf_json_text(run, "state"), *status = bf_json_text(run, "status");
  if (bf_text_equal(state, "live"))
    return bf_text_equal(status, "passed") ? NULL : bf_format_around(arena, "Not passed: ", status, "");
  if (bf_text_equal(state, "superseded"))
    return BF_JOIN(arena, " by ", "Superseded", bf_json_text(run, "current_run"));
  return BF_JOIN(arena, ": ", bf_text_equal(state, "held") ? "Held" : "Retracted",
                 bf_json_text(run, "reason"));
}

void bf_add_citation(json_t *run) {
  bf_arena arena = {0};
  const char *digest = bf_json_text(run, "digest"), *site = bf_json_text(run, "public_url");
  const char *permalink = BF_JOIN(&arena, "", site, bf_link_run(&arena, digest)),
             *accessed = bf_arena_format(&arena, "%.10s", bf_time_format(bf_time_now(), 0).text),
             *text = NULL;
  const char *parts[] = {bf_json_text(run, "participant"),
                         BF_JOIN(&arena, ", ", bf_json_text(run, "solution"), bf_json_text(run, "benchmark"),
                                 bf_json_text(run, "gpu"), bf_format_latency(&arena, run, "latency_ns")),
                         BF_JOIN(&arena, ", ", bf_json_text(run, "source_title"),
                                 bf_json_text(run, "external_id"), bf_format_day(&arena, run, "observed_at"),
                                 bf_second_hand(run)),
                         digest,
                         caveat_of(&arena, run),
                         bf_format_around(&arena, "Accessed ", accessed, "")};
  for (size_t i = 0; i < BF_COUNT(parts); i++)
    text = BF_JOIN(&arena, " ", text, bf_format_sentence(&arena, parts[i]));
  json_object_set_new(run, "citation",
                      json_pack("{ss ss ss}", "text", BF_JOIN(&arena, " ", text, site ? permalink : NULL),
                                "permalink", permalink, "accessed", accessed));
  bf_arena_free(&arena);
}

static bool is_address(const char *text) {
  return bf_text_starts_with(text, "https://") || bf_text_starts_with(text, "http://") ||
         bf_text_starts_with(text, "mailto:");
}

void bf_lay_out_citation(bf_sheet *sheet, const json_t *run) {
  const char *permalink = bf_json_text_at(run, "citation.permalink"),
             *report = bf_format_or(bf_json_text(run, "report_url"),
                                    "to the operator of this database (report-url is not set)");
  bf_sheet_section(sheet, "Cite this run");
  bf_sheet_fact(sheet, "Citation", bf_json_text_at(run, "citation.text"));
  bf_sheet_linked_fact(sheet, "Permalink", (bf_cell){permalink, permalink});
  bf_sheet_linked_fact(sheet, "Report a problem", (bf_cell){report, is_address(report) ? report : NULL});
}
