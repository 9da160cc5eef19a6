#include "../private.h"
#include "base/json.h"
#include "read/query/query.h"
#include "serve/notify/notify.h"

static bool is_configured(const bf_call *call, const json_t *source) {
  BF_EACH (known, call->config.sources)
    if (bf_text_equal(known->name, bf_json_text(source, "source")))
      return known->selected;
  return false;
}

typedef struct {
  size_t sources;
  bool stale, incomplete;
} verdict;

static void judge(verdict *so_far, const json_t *source) {
  so_far->sources++;
  so_far->stale |= bf_json_holds(source, "stale");
  so_far->incomplete |= bf_lacks_something(source);
}

/* Judges the configured sources or, if the database has none of those, all that were ever polled. */
static verdict judge_all(const bf_call *call, const json_t *sources) {
  verdict configured = {0}, polled = {0};
  BF_JSON_EACH (source, sources) {
    if (is_configured(call, source))
      judge(&configured, source);
    if (bf_json_get(source, "first_poll_at"))
      judge(&polled, source);
  }
  polled.stale |= !polled.sources;
  return configured.sources ? configured : polled;
}

static int run(bf_call *call, bf_error *error) {
  const char *age = bf_call_option(call, "max-age");
  bf_duration max_age = BF_NONE;
  bf_time since = BF_NONE;
  if (age && !bf_duration_parse(age, &max_age))
    return BF_FAIL(error, BF_ERROR_USAGE, "--max-age: '%s' is not a duration that ends in ms, s, m, h or d",
                   age);
  if (!bf_call_time(call, "since", &since, error))
    return 2;
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *sources = db ? bf_query_status(db, bf_call_sources(call), max_age, since, error) : NULL;
  json_t *targets = sources ? bf_notify_status(db, &call->config, error) : NULL;
  bf_db_close(db);
  if (!targets) {
    json_decref(sources);
    return 3;
  }
  verdict found = judge_all(call, sources);
  json_t *document = json_pack("{sb sb so so}", "stale", found.stale, "incomplete", found.incomplete,
                               "sources", sources, "targets", targets);
  bf_print_document(call, bf_lay_out_status, &BF_QUERY, document);
  json_decref(document);
  if (bf_call_option(call, "strict"))
    return found.stale || found.incomplete;
  return found.stale && bf_call_option(call, "check");
}

const bf_command bf_status_command = {
    .name = "status",
    .summary = "Show how polling is doing, and what history is missing",
    .examples = "benchfeed status\nbenchfeed status --since 12h\nbenchfeed status --check --strict",
    .options =
        (const bf_option[]){
            {"since", "WHEN", "Add the passes, failures and outages from this time on"},
            {"check", NULL, "Exit with 1 if polling is stale"},
            {"strict", NULL, "As --check, and also if anything is missing or in doubt, or a reject is open"},
            {"max-age", "DURATION",
             "Stale is this long without a successful poll (default: three of the daemon's intervals, or 18h "
             "with the timer)"},
            {0}},
    .run = run,
};
