/* How the polling is doing, what is missing, and which notifications wait. */
#include "private.h"

#include <inttypes.h>

static bf_cell last_success(bf_arena *arena, const json_t *source) {
  int64_t age = bf_json_integer(source, "last_success_age_ms");
  bool stale = bf_json_holds(source, "stale");
  if (age != BF_NONE && bf_json_get(source, "clock_skew_ms"))
    return (bf_cell){
        bf_arena_format(arena, "dated %s, but the database's clock has gone back; the next pass mends that",
                        bf_format_second(arena, source, "last_success_at")),
        NULL, BF_TONE_BAD};
  const char *text =
      age == BF_NONE
          ? "never"
          : bf_arena_format(arena, "%s (%s ago%s)", bf_format_second(arena, source, "last_success_at"),
                            bf_duration_format(age * BF_MILLISECOND).text, stale ? ", stale" : "");
  return (bf_cell){text, NULL, stale ? BF_TONE_BAD : BF_TONE_GOOD};
}

static void add_polling(bf_sheet *sheet, const json_t *source) {
  bf_arena *arena = &sheet->arena;
  const json_t *budget = bf_json_get(source, "budget");
  const char *daemon = bf_json_text(source, "polled_by"), *error = bf_json_text(source, "last_error");
  const char *next =
      bf_json_get(source, "next_attempt_at") ? bf_format_second(arena, source, "next_attempt_at") : "now";
  bf_sheet_linked_fact(sheet, "Last success", last_success(arena, source));
  bf_sheet_fact(sheet, "Last error",
                error ? BF_JOIN(arena, ": ", bf_format_second(arena, source, "last_error_at"), error)
                      : "none");
  bool by_timer = bf_text_equal(bf_json_text(source, "fed_by"), "timer");
  bf_sheet_fact(sheet, "Next attempt",
                daemon     ? BF_JOIN(arena, ", by ", next, daemon)
                : by_timer ? "the next backfill: no daemon is polling"
                           : "none: no daemon is polling");
  if (bf_json_get(budget, "limit"))
    bf_sheet_fact(sheet, "Budget",
                  bf_arena_format(arena, "%" PRId64 " of %" PRId64 " requests used today (UTC)",
                                  bf_json_integer(budget, "used"), bf_json_integer(budget, "limit")));
  if (bf_json_holds(source, "budget_spent"))
    bf_sheet_linked_fact(
        sheet, "Budget spent",
        (bf_cell){"readings are left out until midnight UTC, so results may be found late; raise `budget`",
                  NULL, BF_TONE_WARNING});
  if (bf_json_holds(source, "lacks_counts"))
    bf_sheet_linked_fact(
        sheet, "Counts",
        (bf_cell){"the index has no counts, so only the sweep finds new rows; it uses the budget", NULL,
                  BF_TONE_WARNING});
}

static const char *list_counts(bf_arena *arena, const json_t *counts, const char *const *keys, size_t count) {
  const char *text = NULL;
  for (size_t i = 0; i < count; i++)
    text = BF_JOIN(arena, ", ", text,
                   bf_arena_format(arena, "%" PRId64 " %s", bf_json_integer(counts, keys[i]), keys[i]));
  return text;
}

static void add_stored(bf_sheet *sheet, const json_t *source) {
  static const char *const things[] = {"runs", "benchmarks", "boards", "participants"};
  static const char *const states[] = {"live", "held", "retracted", "superseded"};
  bf_arena *arena = &sheet->arena;
  const json_t *counts = bf_json_get(source, "counts");
  int64_t rejects = bf_json_integer(source, "open_rejects");
  bf_sheet_fact(sheet, "Stored", list_counts(arena, counts, things, BF_COUNT(things)));
  bf_sheet_fact(sheet, "Runs", list_counts(arena, counts, states, BF_COUNT(states)));
  bf_sheet_linked_fact(
      sheet, "Open rejects",
      (bf_cell){bf_arena_format(arena, "%" PRId64 "%s", rejects, rejects ? ": see `benchfeed rejects`" : ""),
                NULL, rejects ? BF_TONE_WARNING : BF_TONE_PLAIN});
  if (!bf_lacks_something(source))
    bf_sheet_fact(sheet, "History", "nothing is known to be missing");
}

static const char *describe_failing(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "%" PRId64 " in a row, the last at %s", bf_json_integer(item, "failures"),
                         bf_format_second(arena, item, "last_tried_at"));
}

static const char *describe_since(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "since %s", bf_format_second(arena, item, "since"));
}

static const char *describe_vanished(bf_arena *arena, const json_t *item) {
  return BF_JOIN(arena, ", since ", bf_json_text(item, "external_id"),
                 bf_format_second(arena, item, "since"));
}

static const char *describe_unresolved(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "%s, %s at %s", bf_json_text(item, "external_id"),
                         bf_json_text(item, "reason"), bf_format_second(arena, item, "seen_at"));
}

static const char *describe_left_out(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "%s left out, observed from %s to %s",
                         bf_format_count(arena, bf_json_integer(item, "rows"), "row"),
                         bf_format_second(arena, item, "first_observed_at"),
                         bf_format_second(arena, item, "last_observed_at"));
}

static const char *describe_board_only(bf_arena *arena, const json_t *item) {
  const json_t *ids = bf_json_get(item, "submission_ids");
  return bf_arena_format(arena, "%s, the last being %" JSON_INTEGER_FORMAT,
                         bf_format_count(arena, (int64_t)json_array_size(ids), "submission"),
                         json_integer_value(json_array_get(ids, json_array_size(ids) - 1)));
}

static const char *describe_doubted_board(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "%s: showed %" PRId64 " of %" PRId64 " entrants at %s",
                         BF_JOIN(arena, ", ", bf_json_text(item, "gpu"), bf_json_text(item, "stack")),
                         bf_json_integer(item, "entrants_shown"), bf_json_integer(item, "entrants_kept"),
                         bf_format_second(arena, item, "read_at"));
}

static const char *describe_contradicted(bf_arena *arena, const json_t *item) {
  return bf_arena_format(arena, "%s%s: %s, since %s", bf_json_text(item, "external_id"),
                         bf_json_holds(item, "held") ? ", held" : "", bf_json_text(item, "reason"),
                         bf_format_second(arena, item, "since"));
}

static const char *describe_incomplete(bf_arena *arena, const json_t *item) {
  const json_t *gaps = bf_json_get(item, "gaps"), *last = json_array_get(gaps, json_array_size(gaps) - 1);
  const char *whole = bf_arena_format(arena, "whole from %s", bf_format_second(arena, item, "whole_from"));
  if (!last)
    return whole;
  return bf_arena_format(arena, "%s; %s, the last between ids %" PRId64 " and %" PRId64, whole,
                         bf_format_count(arena, (int64_t)json_array_size(gaps), "gap"),
                         bf_json_integer(last, "after_id"), bf_json_integer(last, "before_id"));
}

/* Each is a list in a source's status. */
static const struct {
  const char *key, *title;
  const char *(*describe)(bf_arena *, const json_t *item);
} problems[] = {
    {"failing", "Readings that fail", describe_failing},
    {"unindexed", "Missing from the index, and removed if the next reading agrees", describe_since},
    {"unanswered", "Changed, but a cache still answers with older replies", describe_since},
    {"doubted_boards", "Boards in doubt until a second reading", describe_doubted_board},
    {"vanished", "Vanished in bulk and not withdrawn; decide with `retract` or `reinstate`",
     describe_vanished},
    {"unresolved", "Rows whose result is missing", describe_unresolved},
    {"left_out", "Benchmarks with rows that --since or --until left out; a pass without them stores those",
     describe_left_out},
    {"board_only", "Benchmarks with board entries whose run is missing", describe_board_only},
    {"contradicted", "Runs that their board contradicts", describe_contradicted},
    {"incomplete", "Benchmarks whose history is incomplete", describe_incomplete},
};

bool bf_lacks_something(const json_t *source) {
  for (size_t i = 0; i < BF_COUNT(problems); i++)
    if (json_array_size(bf_json_get(source, problems[i].key)))
      return true;
  return bf_json_integer(source, "open_rejects") > 0;
}

static void add_problems(bf_sheet *sheet, const json_t *source) {
  for (size_t i = 0; i < BF_COUNT(problems); i++) {
    const json_t *items = bf_json_get(source, problems[i].key);
    if (json_array_size(items))
      bf_sheet_text(sheet, BF_TONE_WARNING,
                    bf_arena_format(&sheet->arena, "%s (%zu):", problems[i].title, json_array_size(items)));
    BF_JSON_EACH (item, items)
      bf_sheet_fact(sheet, bf_json_text(item, "benchmark"), problems[i].describe(&sheet->arena, item));
  }
}

static const char *describe_target(bf_arena *arena, const json_t *target) {
  const char *failures = bf_arena_format(
      arena, "%s in a row: ", bf_format_count(arena, bf_json_integer(target, "failures"), "failure"));
  return BF_JOIN(
      arena, "; ",
      bf_format_around(arena, "backlog of ",
                       bf_format_count(arena, bf_json_integer(target, "backlog"), "event"), ""),
      bf_format_around(arena, "last delivery ", bf_format_minute(arena, target, "delivered_at"), ""),
      bf_format_around(arena, failures, bf_json_text(target, "last_error"), ""),
      bf_format_around(arena, "asked to wait until ", bf_format_minute(arena, target, "not_before"), ""),
      bf_format_around(arena, "nothing stored matches '", bf_json_text(target, "unmatched"), "'"));
}

static void add_targets(bf_sheet *sheet, const json_t *targets) {
  if (json_array_size(targets))
    bf_sheet_section(sheet, "Notifications");
  BF_JSON_EACH (target, targets) {
    bool needs_care = bf_json_get(target, "last_error") || bf_json_get(target, "unmatched");
    bf_sheet_linked_fact(sheet, bf_json_text(target, "name"),
                         (bf_cell){describe_target(&sheet->arena, target), NULL,
                                   needs_care ? BF_TONE_WARNING : BF_TONE_PLAIN});
  }
}

void bf_lay_out_status(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, "Status", NULL);
  if (!json_array_size(bf_json_get(document, "sources")))
    bf_sheet_text(sheet, BF_TONE_PLAIN,
                  "Nothing has been polled yet. Run `benchfeed backfill`, or start the daemon.");
  BF_JSON_EACH (source, bf_json_get(document, "sources")) {
    bf_sheet_section(sheet, bf_json_text(source, "source"));
    add_polling(sheet, source);
    add_stored(sheet, source);
    add_problems(sheet, source);
    bf_add_passes(sheet, source);
  }
  add_targets(sheet, bf_json_get(document, "targets"));
}
