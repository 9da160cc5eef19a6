#include "base/json.h"
#include "private.h"
#include "query_files.h"

bool bf_add_doubt(bf_db *db, json_t *document, bf_error *error) {
  static const char *const members[] = {"source", "benchmark_key", "gpu", "stack"};
  bf_params params = {0};
  for (size_t i = 0; i < BF_COUNT(members); i++)
    bf_params_text(&params, bf_json_text(document, members[i]));
  return json_object_set_new(document, "doubt", bf_query_document(db, bf_sql_doubt, &params, error)) == 0;
}

void bf_query_doubt(bf_query_context *self) {
  if (self->document && !bf_add_doubt(self->db, self->document, self->error))
    bf_query_add(self, NULL, NULL);
}
