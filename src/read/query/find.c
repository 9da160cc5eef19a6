/* What a few words find: kernels with their best results, collections, participants and runs. */
#include "base/json.h"
#include "private.h"
#include "query_files.h"

#include <string.h>

enum { LONGEST_SEARCH = 300, SHORTEST_DIGEST_LISTED = 8 };

/* A word such as bf16 is the start of many digests, and means none of them. */
static void add_runs(bf_query_context *self) {
  const char *typed = self->query.search;
  if (!self->document)
    return;
  json_t *runs = bf_find_runs(self->db, self->query.sources, typed, self->error);
  bool is_word = strlen(typed) < SHORTEST_DIGEST_LISTED && strpbrk(typed, "abcdefABCDEF");
  if (json_array_size(runs) == 1)
    bf_query_add(self, "run", json_incref(json_object_get(json_array_get(runs, 0), "digest")));
  else if (is_word)
    json_array_clear(runs);
  bf_query_add(self, "runs", json_is_null(runs) ? json_array() : runs);
}

static bool add_page(bf_query_context *self, const char *list, const char *sql) {
  bf_query_fetch(self, list, sql);
  bf_cut_to_limit(self->document, list, self->query.limit);
  return bf_json_holds(self->document, "more");
}

json_t *bf_answer_find(bf_db *db, const bf_query *query, bf_error *error) {
  if (!bf_text_is_utf8(query->search) || bf_text_length(query->search) > LONGEST_SEARCH) {
    bf_error_set(error, BF_ERROR_USAGE, "a search is UTF-8 text of at most %d characters", LONGEST_SEARCH);
    return NULL;
  }
  bf_query words = *query;
  words.user = words.group = NULL;
  bf_query_context self = bf_query_begin(db, &words, error);
  bool more = add_page(&self, "benchmarks", bf_sql_find_kernels);
  more |= add_page(&self, "participants", bf_sql_find_participants);
  bf_query_add(&self, "more", json_boolean(more));
  bf_query_fetch(&self, "collections", bf_sql_find_collections);
  add_runs(&self);
  BF_JSON_EACH (benchmark, json_object_get(self.document, "benchmarks"))
    if (!bf_add_doubt(db, benchmark, error))
      bf_query_add(&self, NULL, NULL);
  return bf_query_end(&self);
}
