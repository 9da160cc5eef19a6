#include "../private.h"
#include "read/query/query.h"

#include <inttypes.h>

enum { MOST_PROBLEMS_IN_JSON = 1000 };

static void report(void *problems, const char *subject, const char *problem) {
  if (!problems)
    bf_print_line("%s: %s", subject, problem);
  else if (json_array_size(problems) < MOST_PROBLEMS_IN_JSON)
    json_array_append_new(problems, json_pack("{ss ss}", "subject", subject, "problem", problem));
}

static void print_result(const bf_verification *done) {
  if (!done->context) {
    bf_print_line("Checked %" PRId64 " manifests and %" PRId64 " runs: %" PRId64 " problem%s.",
                  done->manifests, done->runs, done->problems, done->problems == 1 ? "" : "s");
    return;
  }
  json_t *result = json_pack("{sb sI sI sI sO}", "ok", !done->problems, "manifests",
                             (json_int_t)done->manifests, "runs", (json_int_t)done->runs, "problem_count",
                             (json_int_t)done->problems, "problems", (json_t *)done->context);
  bf_print_json(result);
  json_decref(result);
}

static int run(bf_call *call, bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return 3;
  /* A check that finds nothing is silent until it has read a whole table. */
  bf_db_set_patience(db, BF_HOUR);
  json_t *problems = call->config.settings.json ? json_array() : NULL;
  bf_verification verification = {.report = report, .context = problems};
  if (bf_verify(db, &verification, error))
    print_result(&verification);
  json_decref(problems);
  bf_db_close(db);
  return verification.problems > 0;
}

const bf_command bf_verify_command = {
    .name = "verify",
    .summary = "Recompute every digest and check every reference",
    .details = "Finds a manifest that was changed or is missing, and a column that disagrees with its "
               "manifest. Exits with 1 if there is damage.",
    .examples = "benchfeed verify\nbenchfeed verify --json",
    .run = run,
};
