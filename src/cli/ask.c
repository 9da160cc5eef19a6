#include "private.h"

bool bf_call_query(bf_call *call, int64_t default_limit, bf_query *query, bf_error *error) {
  bf_texts patterns = bf_call_options(call, "benchmark"), kinds = bf_call_options(call, "kind");
  *query = BF_QUERY;
  query->sources = bf_call_sources(call);
  query->user = bf_call_option(call, "user");
  query->stack = bf_call_option(call, "stack");
  query->gpu = bf_call_option(call, "gpu");
  query->group = bf_call_option(call, "group");
  query->sort = bf_call_option(call, "sort");
  query->report_url = call->config.settings.report_url;
  query->public_url = call->config.settings.public_url;
  query->limit = default_limit;
  query->patterns = patterns.items;
  query->pattern_count = patterns.count;
  query->kinds = bf_format_join(&call->arena, ",", kinds.items, kinds.count);
  return bf_call_time(call, "at", &query->at, error) && bf_call_period(call, &query->period, error) &&
         bf_call_count(call, "limit", &query->limit, error) &&
         bf_call_count(call, "after", &query->after, error);
}

void bf_print_document(const bf_call *call, bf_layout *lay_out, const bf_query *query,
                       const json_t *document) {
  if (call->config.settings.json) {
    bf_print_json(document);
    return;
  }
  json_t *sheet = bf_sheet_of(lay_out, query, document);
  bf_print_sheet(sheet);
  json_decref(sheet);
}

int bf_print_answer(bf_call *call, const bf_query *query, const bf_view *view, bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *document = db ? bf_view_ask(db, view, query, error) : NULL;
  bf_db_close(db);
  if (!document)
    return 1;
  bf_print_document(call, view->lay_out, query, document);
  json_decref(document);
  return 0;
}
