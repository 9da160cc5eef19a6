/* Questions about one benchmark: its solutions, its stored runs in their comparison groups, its official
 * board, and all that a new solution would be up against. */
#include "adapter/core.h"
#include "private.h"

enum { SECTIONS_PER_PAGE = 20, SHAPES_OF_A_SOLUTION_PER_PAGE = 200 };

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

void bf_tell_apart(const json_t *rankings) {
  BF_JSON_EACH (group, rankings)
    if (bf_json_get(group, "conditions"))
      json_object_set_new(group, "conditions", bf_json_flatten(bf_json_get(group, "conditions")));
  BF_JSON_EACH (group, rankings)
    json_object_set_new(group, "differs_in", differences_of(rankings, group));
  BF_JSON_EACH (group, rankings)
    json_object_del(group, "conditions");
}

/* A page is one of sections, unless a single group is asked for: then it is one of runs. */
static void add_groups(bf_query_context *self) {
  bf_query *query = &self->query;
  if (!self->document)
    return;
  int64_t sections_before = 0, last_section = INT32_MAX;
  if (query->page && !query->group) {
    int64_t length = query->solution ? SHAPES_OF_A_SOLUTION_PER_PAGE : SECTIONS_PER_PAGE;
    last_section = query->page * length;
    sections_before = last_section - length;
    query->page = 0;
  }
  bf_params params = bf_query_params(self);
  bf_params_integer(&params, sections_before);
  bf_params_integer(&params, last_section);
  bf_params_text(&params, query->shape);
  bf_params_text(&params, query->solution);
  bf_query_add(self, NULL, bf_query_document(self->db, bf_sql_comparison_groups, &params, self->error));
  const json_t *groups = json_object_get(self->document, "groups");
  BF_JSON_EACH (group, groups)
    bf_cut_to_limit(group, "runs", query->limit);
  bf_tell_apart(groups);
}

/* Those of all adapters: a source of one's own may have any adapter's format under its own name. */
static const char *reference_metrics(bf_arena *arena) {
  bf_buffer keys = {0};
  for (const bf_adapter *const *each = bf_adapters; *each; each++)
    if ((*each)->display && (*each)->display->reference_metric)
      bf_buffer_format(&keys, "%s%s", keys.size ? "|" : "", (*each)->display->reference_metric);
  return bf_buffer_finish(&keys, arena);
}

/* Runs a statement of sql/solutions.sql. */
static json_t *ask_of_solutions(bf_query_context *self, const char *sql) {
  if (!self->document)
    return NULL;
  bf_params params = bf_query_params(self);
  bf_params_text(&params, self->query.solution);
  bf_params_text(&params, self->query.shape);
  bf_params_text(&params, reference_metrics(&self->arena));
  return bf_query_document(self->db, sql, &params, self->error);
}

/* Replaces what was typed by the solution's whole name. */
static void resolve_solution(bf_query_context *self) {
  const char *typed = self->query.solution, *benchmark = bf_json_text(self->benchmark, "name");
  self->query.solution = bf_text_valid_copy(&self->arena, typed);
  json_t *names = ask_of_solutions(self, bf_sql_solutions_named), *only = NULL;
  const char *first = json_string_value(json_array_get(names, 0));
  if (json_array_size(names) == 1)
    only = json_string(first);
  else if (first)
    bf_error_set(self->error, BF_ERROR_USAGE,
                 "'%s' is a part of the names of %zu solutions, such as %s and %s", typed,
                 json_array_size(names), first, json_string_value(json_array_get(names, 1)));
  else if (names)
    bf_error_set(self->error, BF_ERROR_NOT_FOUND, "no solution of %s matches '%s'", benchmark, typed);
  if (!only)
    bf_blame(&self->query, "solution");
  self->query.solution = bf_arena_text(&self->arena, first);
  bf_query_add(self, "solution", only);
  json_decref(names);
}

static void add_solutions_and_groups(bf_query_context *self) {
  if (self->query.solution) {
    resolve_solution(self);
    bf_query_add(self, NULL, ask_of_solutions(self, bf_sql_solution_history));
  }
  bf_query_add(self, NULL, ask_of_solutions(self, bf_sql_solutions));
  bf_cut_to_limit(self->document, "solutions", self->query.limit);
  bf_query_add(self, "more_solutions", json_boolean(bf_json_holds(self->document, "more")));
  add_groups(self);
}

json_t *bf_answer_groups(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  add_solutions_and_groups(&self);
  bf_query_fetch(&self, NULL, bf_sql_page_at_source);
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
  bf_blame(&self->query, self->query.stack ? "stack" : "gpu");
  return BF_FAIL(self->error, BF_ERROR_NOT_FOUND, "the benchmark %s has no such board; it has %s",
                 bf_json_text(self->benchmark, "name"), bf_buffer_finish(&known, &self->arena));
}

json_t *bf_answer_board(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, NULL, bf_sql_board_choices);
  bf_query_fetch(&self, NULL, bf_sql_page_at_source);
  const json_t *boards = json_object_get(self.document, "boards");
  if (!json_array_size(boards)) {
    bf_query_add(&self, "standings", json_array());
    add_solutions_and_groups(&self);
  } else if (choose_board(&self, boards)) {
    bf_query_fetch(&self, NULL, bf_sql_board_standings);
    bf_cut_to_limit(self.document, "standings", query->limit);
    bf_query_fetch(&self, NULL, bf_sql_board_records);
    if (query->at != BF_NONE)
      bf_query_fetch(&self, NULL, bf_sql_board_at);
  } else {
    bf_query_fail(&self);
  }
  json_object_del(self.document, "chosen");
  bf_query_warnings(&self, self.document);
  return bf_query_end(&self);
}
