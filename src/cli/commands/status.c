#include "query/status.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/table.h"

#include <inttypes.h>

static const bf_source_config *config_of(const bf_call *call, const json_t *source) {
  BF_EACH (known, call->config.sources)
    if (bf_text_equal(known->name, bf_json_text(source, "source")))
      return known;
  return NULL;
}

/* Stale is three intervals without a success: the daemon's own interval, if one has polled. */
static bool is_stale(const bf_call *call, const json_t *source, bf_duration max_age) {
  const bf_source_config *config = config_of(call, source);
  int64_t age = bf_json_integer(source, "last_success_age_ms"),
          interval = bf_json_integer(source, "interval_ms");
  if (max_age == BF_NONE)
    max_age = 3 * (interval != BF_NONE ? interval * BF_MILLISECOND
                                       : (config ? &config->settings : &call->config.settings)->interval);
  return age == BF_NONE || age * BF_MILLISECOND > max_age;
}

/* Judges the configured sources or, if the database has none of those, all that were ever polled. */
static bool mark_stale(const bf_call *call, json_t *sources, bf_duration max_age) {
  size_t configured = 0, stale_configured = 0, polled = 0, stale_polled = 0, i;
  json_t *source;
  json_array_foreach (sources, i, source) {
    const bf_source_config *config = config_of(call, source);
    bool stale = is_stale(call, source, max_age), selected = config && config->selected,
         was_polled = bf_json_get(source, "first_poll_at");
    json_object_set_new(source, "stale", json_boolean(stale));
    configured += selected;
    stale_configured += selected && stale;
    polled += was_polled;
    stale_polled += was_polled && stale;
  }
  return configured ? stale_configured > 0 : !polled || stale_polled > 0;
}

static const char *time_of(bf_table *table, const json_t *object, const char *key) {
  bf_time time = bf_json_time(object, key);
  return time == BF_NONE ? "unknown" : bf_arena_text(&table->arena, bf_time_format(time, 0).text);
}

static void add_fact(bf_table *table, const char *label, bf_style style, const char *text) {
  bf_table_add(table, BF_DIM, label);
  bf_table_add(table, style, text);
}

static void add_polling(bf_table *table, const json_t *source) {
  bf_arena *arena = &table->arena;
  int64_t age = bf_json_integer(source, "last_success_age_ms");
  bool stale = json_is_true(json_object_get(source, "stale"));
  const json_t *budget = json_object_get(source, "budget");
  const char *daemon = bf_json_text(source, "polled_by"), *error = bf_json_text(source, "last_error");
  add_fact(table, "Last success", stale ? BF_BAD : BF_GOOD,
           age == BF_NONE
               ? "never"
               : bf_arena_format(arena, "%s (%s ago%s)", time_of(table, source, "last_success_at"),
                                 bf_duration_format(age * BF_MILLISECOND).text, stale ? ", stale" : ""));
  add_fact(table, "Last error", BF_PLAIN,
           error ? bf_arena_format(arena, "%s: %s", time_of(table, source, "last_error_at"), error) : "none");
  add_fact(table, "Next attempt", BF_PLAIN,
           !daemon ? "none: no daemon is polling"
                   : bf_arena_format(arena, "%s, by %s",
                                     bf_json_get(source, "next_attempt_at")
                                         ? time_of(table, source, "next_attempt_at")
                                         : "now",
                                     daemon));
  if (bf_json_get(budget, "limit"))
    add_fact(table, "Budget", BF_PLAIN,
             bf_arena_format(arena, "%" PRId64 " of %" PRId64 " requests used today (UTC)",
                             bf_json_integer(budget, "used"), bf_json_integer(budget, "limit")));
}

static const char *list_counts(bf_table *table, const json_t *counts, const char *const *keys, size_t count) {
  bf_buffer line = {0};
  for (size_t i = 0; i < count; i++)
    bf_buffer_format(&line, "%s%" PRId64 " %s", i ? ", " : "", bf_json_integer(counts, keys[i]), keys[i]);
  return bf_buffer_finish(&line, &table->arena);
}

static void print_facts(const json_t *source) {
  static const bf_column columns[2] = {{NULL}};
  static const char *const states[] = {"live", "held", "retracted", "superseded"}, *const things[] = {
                                                                                       "runs", "benchmarks",
                                                                                       "boards",
                                                                                       "participants"};
  bf_table table = BF_TABLE(columns);
  table.indent = 2;
  const json_t *counts = json_object_get(source, "counts");
  int64_t rejects = bf_json_integer(source, "open_rejects");
  add_polling(&table, source);
  add_fact(&table, "Stored", BF_PLAIN, list_counts(&table, counts, things, BF_COUNT(things)));
  add_fact(&table, "Runs", BF_PLAIN, list_counts(&table, counts, states, BF_COUNT(states)));
  add_fact(
      &table, "Open rejects", rejects ? BF_WARNING : BF_PLAIN,
      bf_arena_format(&table.arena, "%" PRId64 "%s", rejects, rejects ? ": see `benchfeed rejects`" : ""));
  if (!json_array_size(json_object_get(source, "incomplete")))
    add_fact(&table, "History", BF_PLAIN, "nothing is known to be missing");
  bf_table_print(&table);
}

static void describe_failing(bf_table *table, const json_t *item) {
  bf_table_add(table, BF_PLAIN,
               bf_arena_format(&table->arena, "%" PRId64 " in a row, the last at %s",
                               bf_json_integer(item, "failures"), time_of(table, item, "last_tried_at")));
}

static void describe_incomplete(bf_table *table, const json_t *item) {
  bf_buffer text = {0};
  const json_t *gaps = json_object_get(item, "gaps"), *last = json_array_get(gaps, json_array_size(gaps) - 1);
  bf_buffer_format(&text, "whole from %s", time_of(table, item, "whole_from"));
  if (last)
    bf_buffer_format(&text, "; %zu gap%s, the last between ids %" PRId64 " and %" PRId64,
                     json_array_size(gaps), json_array_size(gaps) == 1 ? "" : "s",
                     bf_json_integer(last, "after_id"), bf_json_integer(last, "before_id"));
  bf_table_add(table, BF_PLAIN, bf_buffer_finish(&text, &table->arena));
}

static void describe_vanished(bf_table *table, const json_t *item) {
  bf_table_add(table, BF_PLAIN,
               bf_arena_format(&table->arena, "%s, since %s", bf_json_text(item, "external_id"),
                               time_of(table, item, "since")));
}

static void print_list(const json_t *items, const char *title, void (*describe)(bf_table *, const json_t *)) {
  static const bf_column columns[2] = {{NULL}};
  if (!json_array_size(items))
    return;
  bf_table table = BF_TABLE(columns);
  table.indent = 4;
  bf_print_styled(BF_WARNING, bf_arena_format(&table.arena, "  %s (%zu):", title, json_array_size(items)));
  for (size_t i = 0; i < json_array_size(items); i++) {
    bf_table_add(&table, BF_PLAIN, bf_json_text(json_array_get(items, i), "benchmark"));
    describe(&table, json_array_get(items, i));
  }
  bf_table_print(&table);
}

static void print_sources(const json_t *sources) {
  if (!json_array_size(sources))
    bf_print_line("Nothing has been polled yet. Run `benchfeed backfill`, or start the daemon.");
  for (size_t i = 0; i < json_array_size(sources); i++) {
    const json_t *source = json_array_get(sources, i);
    bf_print_styled(BF_BOLD, bf_json_text(source, "source"));
    print_facts(source);
    print_list(json_object_get(source, "failing"), "Readings that fail", describe_failing);
    print_list(json_object_get(source, "vanished"),
               "Vanished in bulk and not withdrawn; decide with `retract` or `reinstate`", describe_vanished);
    print_list(json_object_get(source, "incomplete"), "Benchmarks whose history is incomplete",
               describe_incomplete);
  }
}

static int run(bf_call *call, bf_error *error) {
  const char *age = bf_call_option(call, "max-age");
  bf_duration max_age = BF_NONE;
  if (age && !bf_duration_parse(age, &max_age))
    return BF_FAIL(error, BF_ERROR_USAGE, "--max-age: '%s' is not a duration that ends in ms, s, m, h or d",
                   age);
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *sources = db ? bf_query_status(db, bf_call_sources(call), error) : NULL;
  bf_db_close(db);
  if (!sources)
    return 3;
  bool stale = mark_stale(call, sources, max_age);
  json_t *document = json_pack("{sb so}", "stale", stale, "sources", sources);
  if (call->config.settings.json)
    bf_print_json(document);
  else
    print_sources(sources);
  json_decref(document);
  return stale && bf_call_option(call, "check");
}

const bf_command bf_status_command = {
    .name = "status",
    .summary = "Show how polling is doing, and what history is missing",
    .examples = "benchfeed status\nbenchfeed status --check --max-age 2h",
    .options =
        (const bf_option[]){{"check", NULL, "Exit with 1 if polling is stale"},
                            {"max-age", "DURATION",
                             "Stale is this long without a successful poll (default: three intervals)"},
                            {0}},
    .run = run,
};
