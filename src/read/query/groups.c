#include "base/json.h"
#include "private.h"
#include "query_files.h"

enum { SECTIONS_PER_PAGE = 20 };

/* Those of the group's conditions that another group of its section does not share. */
static json_t *differences_of(const json_t *groups, const json_t *group) {
  json_t *own = bf_json_get(group, "conditions"), *differences = json_object(), *value;
  const char *path;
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
    json_object_set_new(group, "differs_in",
                        bf_json_get(group, "conditions") ? differences_of(groups, group) : json_object());
  BF_JSON_EACH (group, groups)
    json_object_del(group, "conditions");
}

/* A page is one of sections, unless a single group is asked for: then it is one of runs. */
void bf_query_groups(bf_query_context *self) {
  bf_query *query = &self->query;
  if (!self->document)
    return;
  int64_t page = query->group ? 0 : query->page;
  query->page -= page;
  bf_params params = bf_query_params(self);
  bf_params_integer(&params, page ? (page - 1) * SECTIONS_PER_PAGE : 0);
  bf_params_integer(&params, page ? page * SECTIONS_PER_PAGE : INT32_MAX);
  bf_params_text(&params, query->shape);
  bf_query_add(self, NULL, bf_query_document(self->db, bf_sql_comparison_groups, &params, self->error));
  const json_t *groups = json_object_get(self->document, "groups");
  BF_JSON_EACH (group, groups)
    bf_cut_to_limit(group, "runs", query->limit);
  tell_apart(groups);
}

json_t *bf_answer_groups(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_groups(&self);
  bf_query_fetch(&self, "boards", bf_sql_boards_of_groups);
  bf_query_doubt(&self);
  return bf_query_end(&self);
}
