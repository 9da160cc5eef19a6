/* Questions about one benchmark: its stored runs in their comparison groups, its official board, and all that
 * a new solution would be up against. */
#include "private.h"

enum { SECTIONS_PER_PAGE = 20 };

/* Those of the group's conditions that another group of its section does not share. */
static json_t *differences_of(const json_t *groups, const json_t *group) {
  json_t *own = bf_json_get(group, "conditions"), *differences = json_object(), *value;
  const char *path;
  if (!own)
    return differences;
  BF_JSON_EACH (other, groups) {
    if (bf_json_integer(other, "section") != bf_json_integer(group, "section"))
      continue;
    json_object_foreach (bf_json_get(other, "conditions"), path, value)
      if (!json_equal(value, json_object_get(own, path)))
        json_object_set_new(differences, path, json_pack("O?", json_object_get(own, path)));
    json_object_foreach (own, path, value)
      if (!json_object_get(bf_json_get(other, "conditions"), path))
        json_object_set(differences, path, value);
  }
  return differences;
}

static void tell_apart(const json_t *groups) {
  BF_JSON_EACH (group, groups)
    if (bf_json_get(group, "conditions"))
      json_object_set_new(group, "conditions", bf_json_flatten(bf_json_get(group, "conditions")));
  BF_JSON_EACH (group, groups)
    json_object_set_new(group, "differs_in", differences_of(groups, group));
  BF_JSON_EACH (group, groups)
    json_object_del(group, "conditions");
}

/* A page is one of sections, unless a single group is asked for: then it is one of runs. */
static void add_groups(bf_query_context *self) {
  bf_query *query = &self->query;
  if (!self->document)
    return;
  int64_t sections_before = 0, last_section = INT32_MAX;
  if (query->page && !query->group) {
    last_section = query->page * SECTIONS_PER_PAGE;
    sections_before = last_section - SECTIONS_PER_PAGE;
    query->page = 0;
  }
  bf_params params = bf_query_params(self);
  bf_params_integer(&params, sections_before);
  bf_params_integer(&params, last_section);
  bf_params_text(&params, query->shape);
  bf_query_add(self, NULL, bf_query_document(self->db, bf_sql_comparison_groups, &params, self->error));
  const json_t *groups = json_object_get(self->document, "groups");
  BF_JSON_EACH (group, groups)
    bf_cut_to_limit(group, "runs", query->limit);
  tell_apart(groups);
}

json_t *bf_answer_groups(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  add_groups(&self);
  bf_query_fetch(&self, "boards", bf_sql_boards_of_groups);
  bf_query_warnings(&self, self.document);
  return bf_query_end(&self);
}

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
    const char *stack = bf_json_text(board, "stack"), *gpu = bf_json_text(board, "gpu");
    if (known.size)
      bf_buffer_text(&known, ", ");
    if (stack)
      bf_buffer_format(&known, "stack %s on %s", stack, gpu);
    else
      bf_buffer_format(&known, "one on %s", gpu);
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
    add_groups(&self);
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
  bf_query_warnings(&self, self.document);
  return bf_query_end(&self);
}
