/* One benchmark's official board. */
#include "base/json.h"
#include "private.h"
#include "query_files.h"

/* Narrows the query to one stack and one GPU. */
static bool choose_board(bf_query_context *self, const json_t *boards) {
  const json_t *chosen = bf_json_get(self->document, "chosen");
  if (chosen) {
    self->query.stack = bf_arena_text(&self->arena, bf_json_text(chosen, "stack"));
    self->query.gpu = bf_arena_text(&self->arena, bf_json_text(chosen, "gpu"));
    return true;
  }
  bf_buffer known = {0};
  BF_JSON_EACH (board, boards) {
    const char *stack = bf_json_text(board, "stack");
    bf_buffer_format(&known, "%s%s%s", known.size ? ", " : "",
                     stack ? bf_arena_format(&self->arena, "stack %s on ", stack) : "one on ",
                     bf_json_text(board, "gpu"));
  }
  return BF_FAIL(self->error, BF_ERROR_NOT_FOUND, "the benchmark %s has no such board; it has %s",
                 bf_json_text(self->benchmark, "name"), bf_buffer_finish(&known, &self->arena));
}

json_t *bf_answer_board(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, NULL, bf_sql_board_choices);
  const json_t *boards = json_object_get(self.document, "boards");
  if (!json_array_size(boards)) {
    bf_query_add(&self, "standings", json_array());
    bf_query_groups(&self);
  } else if (choose_board(&self, boards)) {
    bf_query_fetch(&self, NULL, bf_sql_board_standings);
    bf_cut_to_limit(self.document, "standings", query->limit);
    bf_query_fetch(&self, "lower_bound", bf_sql_board_lower_bound);
    if (query->at != BF_NONE)
      bf_query_fetch(&self, NULL, bf_sql_board_at);
  } else {
    bf_query_add(&self, NULL, NULL);
  }
  json_object_del(self.document, "chosen");
  bf_query_doubt(&self);
  return bf_query_end(&self);
}
