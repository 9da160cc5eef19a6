#include "base/json.h"
#include "cli/commands.h"
#include "cli/table.h"
#include "query/status.h"

static void print_rejects(const json_t *rejects) {
  static const bf_column columns[] = {{"First seen"}, {"Source"}, {"Item"}, {"State"}, {"Reason"}};
  bf_table table = BF_TABLE(columns);
  for (size_t i = 0; i < json_array_size(rejects); i++) {
    const json_t *reject = json_array_get(rejects, i);
    bool open = !bf_json_get(reject, "resolved_at");
    bf_table_add(&table, BF_PLAIN, bf_time_format(bf_json_time(reject, "first_seen_at"), 0).text);
    bf_table_add(&table, BF_PLAIN, bf_json_text(reject, "source"));
    bf_table_add(&table, BF_PLAIN, bf_json_text(reject, "item"));
    bf_table_add(&table, open ? BF_WARNING : BF_DIM, open ? "open" : "resolved");
    bf_table_add(&table, BF_PLAIN, bf_json_text(reject, "reason"));
  }
  bf_table_print(&table);
}

static int run(bf_call *call, bf_error *error) {
  bool all = bf_call_option(call, "all");
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *rejects = db ? bf_query_rejects(db, bf_call_sources(call), all, error) : NULL;
  bf_db_close(db);
  if (!rejects)
    return 3;
  if (call->config.settings.json)
    bf_print_json(rejects);
  else if (json_array_size(rejects))
    print_rejects(rejects);
  else
    bf_print_line("No %srejects.", all ? "" : "open ");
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
