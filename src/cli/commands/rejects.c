#include "../private.h"
#include "read/query/query.h"

static int run(bf_call *call, bf_error *error) {
  bool all = bf_call_option(call, "all");
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *rejects = db ? bf_query_rejects(db, bf_call_sources(call), all, error) : NULL;
  bf_db_close(db);
  if (!rejects)
    return 3;
  bf_print_document(call, all ? bf_lay_out_all_rejects : bf_lay_out_open_rejects, &BF_QUERY, rejects);
  json_decref(rejects);
  return 0;
}

const bf_command bf_rejects_command = {
    .name = "rejects",
    .summary = "List what could not be ingested, and why",
    .details = "A reject is resolved when the source mends the row, or when a replay understands it. --json "
               "adds each one's URL.",
    .examples = "benchfeed rejects\nbenchfeed rejects --all --json",
    .options = (const bf_option[]){{"all", NULL, "Include the resolved ones"}, {0}},
    .run = run,
};
