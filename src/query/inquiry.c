#include "query/inquiry.h"

#include "base/json.h"
#include "base/json_read.h"
#include "manifest/canonical.h"
#include "query/document.h"
#include "query/names.h"

static void resolve_benchmark(bf_inquiry *self) {
  bf_question *question = &self->question;
  json_t *found = self->benchmark = bf_json_read_text(
      bf_resolve_benchmark(self->db, &self->arena, question->sources, question->benchmark, self->error));
  bf_inquiry_add(self, NULL,
                 json_pack("{sO sO sO}", "source", json_object_get(found, "source"), "benchmark",
                           json_object_get(found, "name"), "benchmark_key", json_object_get(found, "key")));
  /* A namesake in another source is then no candidate. */
  json_t *only = json_pack("[O]", json_object_get(found, "source"));
  question->sources = bf_canonical_text(&self->arena, only);
  json_decref(only);
}

static void resolve_user(bf_inquiry *self) {
  json_t *found = self->user = bf_json_read_text(
      bf_resolve_user(self->db, &self->arena, self->question.sources, self->question.user, self->error));
  bf_inquiry_add(self, NULL,
                 json_pack("{sO sO sO}", "source", json_object_get(found, "source"), "participant_id",
                           json_object_get(found, "id"), "participant", json_object_get(found, "name")));
}

bf_inquiry bf_inquiry_begin(bf_db *db, const bf_question *question, bf_error *error) {
  bf_inquiry self = {db, error, *question, .document = json_object()};
  if (question->benchmark)
    resolve_benchmark(&self);
  if (question->user && self.document)
    resolve_user(&self);
  return self;
}

json_t *bf_inquiry_end(bf_inquiry *self) {
  json_decref(self->benchmark);
  json_decref(self->user);
  bf_arena_free(&self->arena);
  return self->document;
}

bf_params bf_inquiry_params(const bf_inquiry *self) {
  const bf_question *question = &self->question;
  bf_params params = {0};
  bf_params_text(&params, question->sources);
  bf_params_integer(&params, bf_json_integer(self->benchmark ? self->benchmark : self->user, "source_id"));
  bf_params_text(&params, bf_json_text(self->benchmark, "key"));
  bf_params_text(&params, bf_json_text(self->user, "id"));
  bf_params_text(&params, question->stack);
  bf_params_text(&params, question->gpu);
  bf_params_time(&params, question->at);
  bf_params_integer(&params, bf_limit_and_one(question->limit));
  bf_params_integer(&params, BF_MAX(question->page - 1, 0) * question->limit);
  bf_params_text(&params, question->group ? question->group : question->search);
  return params;
}

void bf_inquiry_fetch(bf_inquiry *self, const char *member, const char *sql) {
  if (!self->document)
    return;
  bf_params params = bf_inquiry_params(self);
  bf_inquiry_add(self, member, bf_query_document(self->db, sql, &params, self->error));
}

void bf_inquiry_add(bf_inquiry *self, const char *member, json_t *value) {
  if (!value) {
    json_decref(self->document);
    self->document = NULL;
  } else if (member) {
    json_object_set_new(self->document, member, value);
  } else {
    json_object_update_new(self->document, value);
  }
}

int64_t bf_limit_and_one(int64_t limit) {
  return limit && limit < INT32_MAX ? limit + 1 : BF_NONE;
}

void bf_cut_to_limit(json_t *object, const char *list, int64_t limit) {
  bool more = limit && json_array_remove(json_object_get(object, list), (size_t)limit) == 0;
  json_object_set_new(object, "more", json_boolean(more));
}
