#include "../private.h"
#include "read/estimate/estimate.h"
#include "read/view/view.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_slowdown(const bf_call *call, double *slowdown, bf_error *error) {
  const char *text = bf_call_option(call, "slowdown");
  char *end = NULL;
  *slowdown = text ? strtod(text, &end) : NAN;
  return !text || (!*end && isfinite(*slowdown) && *slowdown > 0) ||
         BF_FAIL(error, BF_ERROR_USAGE, "--slowdown: '%s' is not a positive number, such as 1.2", text);
}

static const bf_adapter *choose_adapter(const char *sources, bf_error *error) {
  json_t *named = bf_json_read_text(sources);
  const bf_adapter *const *each = bf_adapters;
  while (*each && !((*each)->scoring && (!named || bf_json_find_text(named, (*each)->name) >= 0)))
    each++;
  json_decref(named);
  if (!*each)
    bf_error_set(error, BF_ERROR_USAGE, "none of these sources has a formula for scoring traces");
  return *each;
}

static int report(const bf_call *call, const bf_query *query, const json_t *document) {
  const json_t *problems = bf_json_get(document, "problems");
  bf_print_document(call, bf_lay_out_estimates, query, document);
  fflush(stdout); /* so that the problems come last on a screen */
  BF_JSON_EACH (each, problems)
    BF_LOG(BF_ERROR, "score.failed", BF_TEXT("benchmark", bf_json_text(each, "benchmark")),
           BF_TEXT("solution", bf_json_text(each, "solution")),
           BF_TEXT("error", bf_json_text(each, "error")));
  return json_array_size(problems) > 0;
}

static int run(bf_call *call, bf_error *error) {
  bf_query query;
  double slowdown;
  if (!bf_call_query(call, 0, &query, error) || !read_slowdown(call, &slowdown, error))
    return 2;
  const bf_adapter *adapter = choose_adapter(query.sources, error);
  if (!adapter)
    return 2;
  query.sources = bf_arena_format(&call->arena, "[\"%s\"]", adapter->name);

  bf_traces traces = {adapter->scoring};
  bf_traces_read(&traces, call->arguments.items, call->arguments.count);
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *document = db ? bf_estimate_traces(db, &query, adapter, &traces, slowdown, error) : NULL;
  bf_db_close(db);
  int code = document ? report(call, &query, document) : 1;
  json_decref(document);
  bf_traces_free(&traces);
  return code;
}

const bf_command bf_score_command = {
    .name = "score",
    .arguments = "PATH...",
    .summary = "Estimate the score and rank of traces from your own machine",
    .details = "A PATH is a file that the harness wrote, a folder with such files, or - for standard input. "
               "Nothing is stored. A solution with a failed or missing workload, another GPU or an unknown "
               "benchmark gets no estimate, and the exit code is 1; the others are still scored.",
    .examples = "benchfeed score traces.jsonl --slowdown 1.2\nbenchfeed score out/ --user id:5",
    .options =
        (const bf_option[]){{"slowdown", "FACTOR", "Multiply the local times by this"},
                            {"user", "USER", "Show the change for this user, whose own entry is no rival"},
                            {0}},
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
