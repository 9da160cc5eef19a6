/* The commands that come from the table of questions. Most only ask, and print the answer. `score` and
 * `status` also need what this host alone has: the traces, and the configuration. */
#include "private.h"
#include "read/estimate/estimate.h"
#include "serve/notify/notify.h"

static json_t *ask(const bf_call *call, bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return NULL;
  json_t *document = bf_question_ask(db, call->command->question, &call->query, error);
  bf_db_close(db);
  return document;
}

/* Returns the exit code. */
static int print_answer(const bf_call *call, const json_t *document) {
  const bf_question *question = call->command->question;
  if (!document)
    return 1;
  if (call->config.settings.json) {
    bf_print_json(document);
  } else {
    json_t *sheet = bf_sheet_of(question->lay_out, &call->query, document);
    bf_print_sheet(sheet);
    json_decref(sheet);
  }
  return question->fails && question->fails(&call->query, document);
}

static int run_question(bf_call *call, bf_error *error) {
  json_t *document = ask(call, error);
  int code = print_answer(call, document);
  json_decref(document);
  return code;
}

/* The first of the sources that can score traces, or NULL. */
static const bf_adapter *scoring_adapter(const char *sources) {
  json_t *named = bf_json_read_text(sources);
  const bf_adapter *const *adapter = bf_adapters;
  for (; *adapter; adapter++) {
    bool is_named = !named || bf_json_find_text(named, (*adapter)->name) >= 0;
    if (is_named && (*adapter)->scoring)
      break;
  }
  json_decref(named);
  return *adapter;
}

static int run_score(bf_call *call, bf_error *error) {
  bf_query *query = &call->query;
  const bf_adapter *adapter = scoring_adapter(query->sources);
  if (!adapter)
    return BF_FAIL(error, BF_ERROR_USAGE, "none of these sources has a formula for scoring traces");
  bf_traces *traces = BF_NEW(&call->arena, bf_traces);
  traces->scoring = adapter->scoring;
  bf_traces_read(traces, query->paths.items, query->paths.count);
  query->traces = traces;
  query->source = adapter->name;
  query->sources = bf_arena_format(&call->arena, "[\"%s\"]", adapter->name);

  json_t *document = ask(call, error);
  int code = print_answer(call, document);
  bf_output_flush(); /* so that the problems come last on a screen */
  BF_JSON_EACH (problem, bf_json_get(document, "problems"))
    BF_LOG(BF_ERROR, "score.failed", BF_TEXT("benchmark", bf_json_text(problem, "benchmark")),
           BF_TEXT("solution", bf_json_text(problem, "solution")),
           BF_TEXT("error", bf_json_text(problem, "error")));
  json_decref(document);
  bf_traces_free(traces);
  return code;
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
static verdict judge_all(const bf_config *config, const json_t *sources) {
  verdict configured = {0}, polled = {0};
  BF_JSON_EACH (source, sources) {
    BF_EACH (known, config->sources)
      if (known->selected && bf_text_equal(known->name, bf_json_text(source, "source")))
        judge(&configured, source);
    if (bf_json_get(source, "first_poll_at"))
      judge(&polled, source);
  }
  if (configured.sources)
    return configured;
  polled.stale |= !polled.sources;
  return polled;
}

static int run_status(bf_call *call, bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return 3;
  json_t *sources = bf_question_ask(db, call->command->question, &call->query, error), *targets = NULL;
  if (sources)
    targets = bf_notify_status(db, &call->config, error);
  bf_db_close(db);
  verdict found = judge_all(&call->config, sources);
  /* After an error one of the two is NULL, and so is the document. */
  json_t *document = json_pack("{sb sb so so}", "stale", found.stale, "incomplete", found.incomplete,
                               "sources", sources, "targets", targets);
  int code = print_answer(call, document);
  json_decref(document);
  return code;
}

bf_command bf_command_of(const bf_question *question) {
  bf_command command = {question->usage, run_question, .question = question};
  if (question->answer == bf_answer_score)
    command.run = run_score;
  else if (question->answer == bf_answer_status)
    command.run = run_status;
  else if (question->answer == bf_answer_events)
    command.run = bf_run_events;
  else if (question->answer_in_rows)
    command.run = bf_run_export;
  return command;
}

bf_db *bf_call_open_db(const bf_call *call, bool writes, bf_error *error) {
  bf_db_options options = bf_db_options_from(&call->config, writes);
  return bf_schema_open(&options, error);
}
