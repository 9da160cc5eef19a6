#include "query/question.h"

#include "query/document.h"
#include "query_files.h"

bool bf_begin_asking(bf_db *db, bf_error *error) {
  return bf_query_begin_snapshot(db, error) && bf_db_script(db, bf_sql_plan_with_values, error);
}

json_t *bf_ask(bf_db *db, bf_answerer *answer, const bf_question *question, bf_error *error) {
  json_t *document = bf_begin_asking(db, error) ? answer(db, question, error) : NULL;
  if (bf_db_end(db, document, error))
    return document;
  json_decref(document);
  return NULL;
}
