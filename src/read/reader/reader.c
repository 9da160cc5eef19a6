/* Sends each question to the database or to the server. */
#include "private.h"
#include "read/estimate/estimate.h"

static bool connect_to_database(bf_reader *self, bf_error *error) {
  bf_db_options options = bf_db_options_from(self->config, false);
  if (!self->db)
    self->db = bf_schema_open(&options, error);
  if (self->db && self->patience)
    bf_db_set_patience(self->db, self->patience);
  return self->db;
}

static json_t *ask(bf_reader *self, const bf_question *question, const bf_query *query, bf_error *error) {
  if (self->server)
    return bf_server_ask(self, question, query, error);
  json_t *document = NULL;
  if (connect_to_database(self, error))
    document = bf_question_ask(self->db, question, query, error);
  if (!document)
    bf_reader_close(self);
  return document;
}

json_t *bf_reader_ask(bf_reader *self, const bf_question *question, const bf_query *query, bf_error *error) {
  if (!question->takes_traces)
    return ask(self, question, query, error);
  bf_traces traces;
  bf_query with_traces = *query;
  with_traces.traces = &traces;
  json_t *document = NULL;
  if (bf_traces_init(&traces, query->sources, error)) {
    bf_traces_read(&traces, query->paths);
    document = ask(self, question, &with_traces, error);
  }
  bf_traces_free(&traces);
  return document;
}

bool bf_reader_rows(bf_reader *self, const bf_question *question, const bf_query *query, bf_row_visitor visit,
                    void *context, int64_t *cursor, bf_error *error) {
  if (self->server)
    return bf_server_rows(self, question, query, visit, context, cursor, error);
  bool is_whole = connect_to_database(self, error) &&
                  question->answer_in_rows(self->db, query, visit, context, cursor, error);
  bf_reader_close(self);
  return is_whole;
}

void bf_reader_close(bf_reader *self) {
  bf_db_close(self->db);
  self->db = NULL;
}
