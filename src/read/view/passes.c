#include "private.h"

#include <inttypes.h>

enum { MOST_FAILURES = 20 };

static void add_totals(bf_sheet *sheet, const json_t *source) {
  bf_arena *arena = &sheet->arena;
  const json_t *passes = bf_json_get(source, "passes");
  int64_t failed = 0, requests = 0, added = 0;
  BF_JSON_EACH (pass, passes) {
    failed += bf_json_get(pass, "error") != NULL;
    requests += bf_json_integer(pass, "requests");
    added += bf_json_integer(pass, "new");
  }
  bf_sheet_fact(sheet, "Passes",
                bf_arena_format(arena, "%zu, %" PRId64 " with a failure; %s, %s", json_array_size(passes),
                                failed, bf_format_count(arena, requests, "request"),
                                bf_format_count(arena, added, "new run")));
  if (bf_json_time(source, "passes_kept_from") > bf_json_time(source, "since"))
    bf_sheet_fact(sheet, "Oldest pass kept", bf_format_second(arena, source, "passes_kept_from"));
  if (!json_array_size(bf_json_get(source, "outages")))
    bf_sheet_fact(sheet, "Outages", "none");
}

static const char *describe_outage(bf_arena *arena, const json_t *outage) {
  const char *kind = bf_json_text(outage, "kind");
  return BF_JOIN(arena, ": ",
                 bf_text_equal(kind, "database") ? "the database was away"
                 : bf_text_equal(kind, "source") ? "every pass failed"
                                                 : "nothing polled, or it could not reach the database",
                 bf_json_text(outage, "error"));
}

static void add_outages(bf_sheet *sheet, const json_t *outages) {
  static const bf_heading headings[] = {
      {"Outage from"}, {"Until", BF_MINOR}, {"For", BF_FIGURES}, {"What", BF_PROSE}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (outage, outages)
    BF_ROW(sheet, {bf_format_second(arena, outage, "started_at")},
           {bf_json_get(outage, "ended_at") ? bf_format_second(arena, outage, "ended_at") : "now"},
           {bf_arena_text(arena,
                          bf_duration_format(bf_json_integer(outage, "duration_ms") * BF_MILLISECOND).text)},
           {describe_outage(arena, outage), NULL, BF_TONE_WARNING});
}

static void add_failures(bf_sheet *sheet, const json_t *failures) {
  static const bf_heading headings[] = {
      {"Failure from"}, {"Last", BF_MINOR}, {"Passes", BF_FIGURES}, {"Error", BF_PROSE}};
  bf_arena *arena = &sheet->arena;
  size_t count = json_array_size(failures), shown = BF_MIN(count, (size_t)MOST_FAILURES);
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  for (size_t i = 0; i < shown; i++) {
    const json_t *failure = json_array_get(failures, i);
    BF_ROW(sheet, {bf_format_second(arena, failure, "first_at")},
           {bf_format_second(arena, failure, "last_at")}, {bf_format_member(arena, failure, "passes")},
           {bf_json_text(failure, "error")});
  }
  if (count > shown)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  bf_arena_format(arena, "And %zu more, which the view `passes` has.", count - shown));
}

void bf_add_passes(bf_sheet *sheet, const json_t *source) {
  if (!bf_json_get(source, "since"))
    return;
  bf_sheet_section(sheet, BF_JOIN(&sheet->arena, " since ", bf_json_text(source, "source"),
                                  bf_format_second(&sheet->arena, source, "since")));
  add_totals(sheet, source);
  add_outages(sheet, bf_json_get(source, "outages"));
  add_failures(sheet, bf_json_get(source, "failures"));
}
