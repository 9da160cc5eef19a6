#include "cli/reading.h"

#include "cli/output.h"
#include "cli/sheet_text.h"

bool bf_call_question(bf_call *call, int64_t default_limit, bf_question *question, bf_error *error) {
  bf_texts patterns = bf_call_options(call, "benchmark"), kinds = bf_call_options(call, "kind");
  *question = BF_QUESTION;
  question->sources = bf_call_sources(call);
  question->user = bf_call_option(call, "user");
  question->stack = bf_call_option(call, "stack");
  question->gpu = bf_call_option(call, "gpu");
  question->group = bf_call_option(call, "group");
  question->report_url = call->config.settings.report_url;
  question->limit = default_limit;
  question->patterns = patterns.items;
  question->pattern_count = patterns.count;
  question->kinds = bf_phrase_join(&call->arena, ",", kinds.items, kinds.count);
  return bf_call_time(call, "at", &question->at, error) && bf_call_period(call, &question->period, error) &&
         bf_call_count(call, "limit", &question->limit, error) &&
         bf_call_count(call, "after", &question->after, error);
}

int bf_print_answer(bf_call *call, const bf_question *question, bf_answerer *answer, bf_layout *lay_out,
                    bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *document = db ? bf_ask(db, answer, question, error) : NULL;
  bf_db_close(db);
  if (!document)
    return 1;
  if (call->config.settings.json) {
    bf_print_json(document);
  } else {
    json_t *sheet = bf_sheet_of(lay_out, question, document);
    bf_print_sheet(sheet);
    json_decref(sheet);
  }
  json_decref(document);
  return 0;
}
