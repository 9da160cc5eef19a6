/* The commands that come from the table of questions. Each asks its reader, and prints the answer: a
 * document, or rows as they come. */
#include "private.h"

#include <unistd.h>

/* After the answer, so that they come last on a screen. */
static void log_problems(const json_t *document) {
  bf_output_flush();
  BF_JSON_EACH (problem, bf_json_get(document, "problems"))
    BF_LOG(BF_ERROR, "score.failed", BF_TEXT("benchmark", bf_json_text(problem, "benchmark")),
           BF_TEXT("solution", bf_json_text(problem, "solution")),
           BF_TEXT("attempt", bf_json_text(problem, "attempt")),
           BF_TEXT("error", bf_json_text(problem, "error")));
}

static int run_question(bf_call *call, bf_error *error) {
  const bf_question *question = call->command->question;
  json_t *document = bf_reader_ask(&call->reader, question, &call->query, error);
  if (!document)
    return 1;
  if (call->config.settings.json) {
    bf_print_json(document);
  } else {
    json_t *sheet = bf_sheet_of(question->lay_out, &call->query, document);
    bf_print_sheet(sheet);
    json_decref(sheet);
  }
  if (question->takes_traces)
    log_problems(document);
  int code = question->fails && question->fails(&call->query, document);
  json_decref(document);
  return code;
}

static bool print_row(void *writer, json_t *row) {
  bf_buffer lines = {0};
  bf_write_row(writer, row, &lines);
  bf_print_lines(&lines);
  return bf_output_is_open();
}

static int run_export(bf_call *call, bf_error *error) {
  const bf_query *query = &call->query;
  bf_row_writer writer = {BF_JSON_LINES, query->view, isatty(STDOUT_FILENO)};
  if (bf_text_equal(query->format, "csv"))
    writer.format = BF_CSV;
  else if (!query->format && call->config.settings.json)
    writer.format = BF_ONE_ARRAY;
  int64_t cursor = 0;
  if (!bf_reader_rows(&call->reader, call->command->question, query, print_row, &writer, &cursor, error))
    return 1;
  bf_buffer end = {0};
  bf_write_end(&writer, &end);
  bf_print_lines(&end);
  if (query->after != BF_NONE)
    bf_print_cursor(BF_MAX(cursor, query->after));
  return 0;
}

bf_command bf_command_of(const bf_question *question) {
  bf_command command = {question->usage, run_question, .question = question};
  command.usage.audiences |= BF_FOR_ASKING;
  if (question->answer == bf_answer_events)
    command.run = bf_run_events;
  else if (question->answer_in_rows)
    command.run = run_export;
  return command;
}

bf_db *bf_call_open_db(const bf_call *call, bool writes, bf_error *error) {
  bf_db_options options = bf_db_options_from(&call->config, writes);
  bf_db *db = bf_schema_open(&options, error);
  if (!db || bf_check_sources(db, &call->query, error))
    return db;
  bf_db_close(db);
  return NULL;
}
