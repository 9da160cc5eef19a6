/* Asks the questions of a command or a tool: of the database, or with the setting `server` of a `benchfeed
 * serve`. That only replaces the answerer by a request, so the answers and the kinds of error are the same. A
 * server that cannot be used is BF_ERROR_DB_DOWN. */
#pragma once

#include "read/questions/questions.h"

/* Set the first two, and zero the rest. It connects when it has to, and again after a lost connection. */
typedef struct {
  const bf_config *config;
  const char *server;   /* its URL, or NULL for the database */
  bf_duration patience; /* if set, it replaces that of the configuration */
  bf_db *db;
} bf_reader;

/* The caller owns the document. NULL on an error. For a question that takes traces, it reads the `paths`. */
json_t *bf_reader_ask(bf_reader *, const bf_question *, const bf_query *, bf_error *);
/* As a bf_row_answerer. It fails if the rows are cut short, after those that came whole. */
BF_MUST_CHECK bool bf_reader_rows(bf_reader *, const bf_question *, const bf_query *, bf_row_visitor,
                                  void *context, int64_t *cursor, bf_error *);
void bf_reader_close(bf_reader *);
