/* For the operator: how the polling is doing, what is missing, which notifications wait, and what was
 * rejected. */
#include "adapter/core.h"
#include "private.h"

#include <inttypes.h>

enum { MOST_FAILURES = 20 };

static void add_warning(bf_sheet *sheet, const char *label, const char *text) {
  bf_sheet_linked_fact(sheet, label, (bf_cell){text, NULL, BF_TONE_WARNING});
}

static const char *format_duration(bf_arena *arena, const json_t *object, const char *key_in_ms) {
  return bf_arena_text(arena, bf_duration_format(bf_json_integer(object, key_in_ms) * BF_MILLISECOND).text);
}

/* ---- Polling ---- */

static bf_cell last_success(bf_arena *arena, const json_t *source) {
  bf_cell cell = {"never", NULL, bf_json_holds(source, "stale") ? BF_TONE_BAD : BF_TONE_GOOD};
  if (!bf_json_get(source, "last_success_age_ms"))
    return cell;
  cell.text = bf_phrase(arena, source, "{last_success_at:second} ({last_success_at:ago}[{stale?}, stale])");
  if (bf_json_get(source, "clock_skew_ms")) {
    cell.text = bf_phrase(arena, source,
                          "dated {last_success_at:second}, but the database's clock has gone back; "
                          "nothing is stored until it is right");
    cell.tone = BF_TONE_BAD;
  }
  return cell;
}

static const char *next_attempt(bf_arena *arena, const json_t *source) {
  if (bf_json_get(source, "polled_by") && bf_json_get(source, "next_attempt_at"))
    return bf_phrase(arena, source, "{next_attempt_at:second}, by {polled_by}");
  if (bf_json_get(source, "polled_by"))
    return bf_phrase(arena, source, "now, by {polled_by}");
  if (bf_text_equal(bf_json_text(source, "fed_by"), "timer"))
    return "the next backfill: no daemon is polling";
  return "none: no daemon is polling";
}

static void add_polling(bf_sheet *sheet, const json_t *source) {
  bf_arena *arena = &sheet->arena;
  const char *error = bf_phrase(arena, source, "{last_error_at:second}: {last_error}");
  if (bf_json_get(source, "last_import_at") && !bf_adapter_named(bf_json_text(source, "source"))) {
    BF_FACT(sheet, "Last import", source, "{last_import_at:second} ({last_import_at:ago})");
    bf_sheet_fact(sheet, "Last error", bf_text_or(error, "none"));
    return;
  }
  bf_sheet_linked_fact(sheet, "Last success", last_success(arena, source));
  bf_sheet_fact(sheet, "Last error", bf_text_or(error, "none"));
  bf_sheet_fact(sheet, "Next attempt", next_attempt(arena, source));
  BF_FACT(sheet, "Budget", source, "{budget.used} of {budget.limit} requests used today (UTC)");
  if (bf_json_holds(source, "budget_spent"))
    add_warning(sheet, "Budget spent",
                "readings are left out until midnight UTC, so results may be found late; raise `budget`");
  if (bf_json_holds(source, "lacks_counts"))
    add_warning(sheet, "Counts",
                "the source's index has no counts of submissions, so every benchmark is read in turn; that "
                "uses the budget");
}

/* ---- What is stored, and what is missing ---- */

static const char *describe_board_only(bf_arena *arena, const json_t *item) {
  const json_t *ids = bf_json_get(item, "submission_ids");
  const char *last = bf_format_value(arena, json_array_get(ids, json_array_size(ids) - 1));
  return bf_phrase(arena, item, "{submission_ids:#submission}[, the last being %s]", last);
}

static const char *describe_contradicted(bf_arena *arena, const json_t *item) {
  if (bf_json_holds(item, "held"))
    return NULL;
  return bf_phrase(arena, item, "{external_id}[: {reason}][, since {since:second}]");
}

static const char *describe_incomplete(bf_arena *arena, const json_t *item) {
  const json_t *gaps = bf_json_get(item, "gaps"), *last = json_array_get(gaps, json_array_size(gaps) - 1);
  return bf_phrase(arena, item, "whole from %s[; {gaps:#gap}, the last %s]",
                   bf_text_or(bf_phrase(arena, item, "{whole_from:second}"), "an unknown time"),
                   bf_phrase(arena, last, "[between ids {after_id} and ]{before_id}"));
}

/* The lists in a source's status that give the details of a warning. A template or a function describes each
 * item. */
static const struct {
  const char *kind, *list, *template;
  const char *(*describe)(bf_arena *, const json_t *item);
} details[] = {
    {"failing", "failing", "{failures:#failure} in a row[, the last at {last_tried_at:second}]"},
    {"unindexed", "unindexed", "not in its index[ since {since:second}]; removed once that is confirmed"},
    {"unanswered", "unanswered", "changed[ at {since:second}], but a cache still answers with older replies"},
    {"doubted_board", "doubted_boards",
     "[{gpu}][, {stack}]: showed {entrants_shown} of {entrants_kept} participants[ at {read_at:second}]"},
    {"vanished", "vanished",
     "{external_id}[, since {since:second}]; withdrawn once that is confirmed, unless you `reinstate` it"},
    {"missing_rows", "unresolved", "{external_id},[ {reason}][ at {seen_at:second}]"},
    {"missing_rows", "left_out",
     "{rows:#row} left out by --since or --until[, run from {first_observed_at:second} to "
     "{last_observed_at:second}]; a pass without them stores these"},
    {"board_only", "board_only", NULL, describe_board_only},
    {"contradicted", "contradicted", NULL, describe_contradicted},
    {"held", "contradicted", "{external_id}, held{held?}[: {reason}][, since {since:second}]"},
    {"unfinished_merge", "unfinished_merges", "{file}, begun at {started_at:second}; import it again"},
    {"incomplete", "incomplete", NULL, describe_incomplete},
};

static void add_stored(bf_sheet *sheet, const json_t *source) {
  const json_t *counts = bf_json_get(source, "counts");
  BF_FACT(sheet, "Stored", counts,
          "{runs:#run}, {benchmarks:#benchmark}, {boards:#board}, {participants:#participant}");
  const char *outdated = NULL; /* only a source of one's own has any */
  if (bf_json_integer(counts, "outdated") > 0)
    outdated = bf_phrase(&sheet->arena, counts, "{outdated} outdated");
  BF_FACT(sheet, "Runs", counts,
          "{live} live[, %s], {held} held, {retracted} retracted, {superseded} superseded", outdated);
  if (!json_array_size(bf_json_get(source, "warnings")) && !bf_json_holds(source, "stale"))
    bf_sheet_fact(sheet, "History", "nothing is known to be missing");
}

/* Returns whether that kind of warning has any. */
static bool add_details(bf_sheet *sheet, const json_t *source, const char *kind) {
  bool has_details = false;
  for (size_t i = 0; i < BF_COUNT(details); i++) {
    if (!bf_text_equal(details[i].kind, kind))
      continue;
    BF_JSON_EACH (item, bf_json_get(source, details[i].list)) {
      const char *text = details[i].template ? bf_fill(&sheet->arena, item, details[i].template)
                                             : details[i].describe(&sheet->arena, item);
      bf_sheet_fact(sheet, bf_json_text(item, "benchmark"), text);
      has_details = true;
    }
  }
  return has_details;
}

static void add_warnings(bf_sheet *sheet, const json_t *source) {
  bf_source_warnings warnings = bf_warnings_of_source(&sheet->arena, source);
  BF_EACH (warning, warnings) {
    BF_SAY(sheet, warning->is_new ? BF_TONE_WARNING : BF_TONE_PLAIN, source, "%s[%s]%s", warning->heading,
           warning->is_new ? NULL : bf_phrase(&sheet->arena, source, ", from before {since:second}"),
           warning->names ? ":" : ".");
    if (!add_details(sheet, source, warning->kind))
      bf_sheet_listed_fact(sheet, NULL, warning->names);
    if (bf_text_equal(warning->kind, "rejects"))
      bf_sheet_text(sheet, BF_TONE_FAINT, "`benchfeed rejects` lists them, with the reasons.");
  }
}

/* ---- A look back at passes, failures and outages ---- */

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
    BF_FACT(sheet, "Oldest pass kept", source, "{passes_kept_from:second}");
  if (!bf_lacks_something(source) && !bf_json_holds(source, "stale"))
    bf_sheet_fact(sheet, "Went missing", "nothing");
  if (!json_array_size(bf_json_get(source, "outages")))
    bf_sheet_fact(sheet, "Outages", "none");
}

static void add_outages(bf_sheet *sheet, const json_t *outages) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet);
  BF_JSON_EACH (outage, outages) {
    const char *what = "nothing polled, or it could not reach the database";
    if (bf_text_equal(bf_json_text(outage, "kind"), "database"))
      what = "the database was away";
    else if (bf_text_equal(bf_json_text(outage, "kind"), "source"))
      what = "every pass failed";
    const char *until = bf_text_or(bf_phrase(arena, outage, "{ended_at?}{ended_at:second}"), "now");
    bf_sheet_row(sheet);
    BF_CELL(sheet, "Outage from", BF_WORDS, outage, "{started_at:second}");
    bf_sheet_cell(sheet, "Until", BF_MINOR, (bf_cell){until});
    bf_sheet_cell(sheet, "For", BF_FIGURES, (bf_cell){format_duration(arena, outage, "duration_ms")});
    bf_sheet_cell(sheet, "What", BF_PROSE,
                  (bf_cell){bf_phrase(arena, outage, "%s[: {error}]", what), NULL, BF_TONE_WARNING});
  }
}

static void add_failures(bf_sheet *sheet, const json_t *failures) {
  size_t count = json_array_size(failures), shown = BF_MIN(count, (size_t)MOST_FAILURES);
  bf_sheet_table(sheet);
  for (size_t i = 0; i < shown; i++) {
    const json_t *failure = json_array_get(failures, i);
    bf_sheet_row(sheet);
    BF_CELL(sheet, "Failure from", BF_WORDS, failure, "{first_at:second}");
    BF_CELL(sheet, "Last", BF_MINOR, failure, "{last_at:second}");
    BF_CELL(sheet, "Passes", BF_FIGURES, failure, "{passes}");
    BF_CELL(sheet, "Error", BF_PROSE, failure, "{error}");
  }
  if (count > shown)
    bf_sheet_text(
        sheet, BF_TONE_FAINT,
        bf_arena_format(&sheet->arena, "And %zu more, which the view `passes` has.", count - shown));
}

/* ---- The pages ---- */

static void add_target(bf_sheet *sheet, const json_t *target) {
  const char *text =
      bf_phrase(&sheet->arena, target,
                "backlog of {backlog:#event}[; last delivery {delivered_at:minute}]"
                "[; {failures:#failure} in a row: {last_error}][; asked to wait until {not_before:minute}]"
                "[; nothing stored matches '{unmatched}']");
  if (bf_json_holds(target, "stopped"))
    text = BF_JOIN(&sheet->arena, "; ", text, BF_WEBHOOK_IS_GONE);
  if (bf_json_get(target, "last_error") || bf_json_get(target, "unmatched"))
    add_warning(sheet, bf_json_text(target, "name"), text);
  else
    bf_sheet_fact(sheet, bf_json_text(target, "name"), text);
}

void bf_lay_out_status(bf_sheet *sheet, const json_t *document) {
  const json_t *sources = bf_json_get(document, "sources"), *targets = bf_json_get(document, "targets");
  bf_sheet_title(sheet, "Status", NULL);
  if (!json_array_size(sources))
    bf_sheet_text(sheet, BF_TONE_PLAIN,
                  "Nothing has been polled yet. Run `benchfeed backfill`, or start the daemon.");
  BF_JSON_EACH (source, sources) {
    bf_sheet_section(sheet, bf_json_text(source, "source"));
    add_polling(sheet, source);
    add_stored(sheet, source);
    add_warnings(sheet, source);
    if (bf_json_get(source, "since")) {
      bf_sheet_section(sheet, bf_phrase(&sheet->arena, source, "{source} since {since:second}"));
      add_totals(sheet, source);
      add_outages(sheet, bf_json_get(source, "outages"));
      add_failures(sheet, bf_json_get(source, "failures"));
    }
  }
  if (json_array_size(targets))
    bf_sheet_section(sheet, "Notifications");
  BF_JSON_EACH (target, targets)
    add_target(sheet, target);
}

void bf_lay_out_rejects(bf_sheet *sheet, const json_t *rejects) {
  const char *if_none = sheet->query->with_resolved ? "No rejects." : "No open rejects.";
  bf_sheet_title(sheet, "Rejects", json_array_size(rejects) ? NULL : if_none);
  bf_sheet_table(sheet);
  BF_JSON_EACH (reject, rejects) {
    bf_cell state = {"open", NULL, BF_TONE_WARNING};
    if (bf_json_get(reject, "resolved_at"))
      state = (bf_cell){"resolved", NULL, BF_TONE_FAINT};
    bf_sheet_row(sheet);
    BF_CELL(sheet, "First seen", BF_WORDS, reject, "{first_seen_at:second}");
    BF_CELL(sheet, "Source", BF_MINOR, reject, "{source}");
    BF_CELL(sheet, "Item", BF_WORDS, reject, "{item}");
    bf_sheet_cell(sheet, "State", BF_WORDS, state);
    BF_CELL(sheet, "Reason", BF_PROSE, reject, "{reason}");
  }
}
