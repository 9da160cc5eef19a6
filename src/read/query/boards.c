/* Questions across benchmarks: the list of boards, a participant's pages, a search, and the overview. */
#include "private.h"

#include <string.h>

enum { RECENT_EVENTS = 8, RECENT_RUNS = 10, LONGEST_SEARCH = 300, SHORTEST_DIGEST_LISTED = 8 };

/* The {source_id, key} of each collection that has the query's name for one, as JSON text. NULL on an error.
 */
static const char *resolve_collection(bf_query_context *self) {
  bf_query_context named = *self;
  named.query.search = self->query.collection;
  bf_params params = bf_query_params(&named);
  json_t *all = bf_query_document(self->db, bf_sql_collections, &params, self->error), *found = json_array();
  bf_buffer known = {0};
  BF_JSON_EACH (each, all) {
    bf_buffer_format(&known, "%s%s", known.size ? ", " : "", bf_json_text(each, "name"));
    if (bf_json_holds(each, "is_named"))
      json_array_append(found, each);
  }
  const char *text = NULL;
  if (json_array_size(found))
    text = bf_canonical_text(&self->arena, found);
  else if (all)
    bf_error_set(self->error, BF_ERROR_NOT_FOUND, "no collection matches '%s'; the stored ones are: %s",
                 self->query.collection, known.size ? known.data : "none");
  bf_buffer_free(&known);
  json_decref(found);
  json_decref(all);
  return text;
}

static void add_boards(bf_query_context *self) {
  const char *collections = NULL;
  if (self->document && self->query.collection && !(collections = resolve_collection(self)))
    bf_query_add(self, NULL, NULL);
  if (!self->document)
    return;
  bf_params params = bf_query_params(self);
  bf_params_boolean(&params, bf_text_equal(self->query.sort, BF_SORT_GAIN));
  bf_params_collection_sizes(&params);
  bf_params_text(&params, collections);
  bf_query_add(self, "boards", bf_query_document(self->db, bf_sql_boards, &params, self->error));
  bf_cut_to_limit(self->document, "boards", self->query.limit);
}

json_t *bf_answer_boards(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  add_boards(&self);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  return bf_query_end(&self);
}

json_t *bf_answer_participant_runs(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch_page(&self, "runs", bf_sql_participant_runs);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  return bf_query_end(&self);
}

json_t *bf_answer_participant(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, NULL, bf_sql_participant);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  bf_query recent = BF_QUERY;
  recent.no_historic = true;
  recent.limit = RECENT_EVENTS;
  bf_query_recent_events(&self, "events", recent);
  self.query.limit = RECENT_RUNS;
  self.query.page = 1;
  bf_query_fetch_page(&self, "runs", bf_sql_participant_runs);
  self.query.limit = query->limit;
  self.query.page = query->page;
  add_boards(&self);
  return bf_query_end(&self);
}

/* A word such as bf16 is the start of many digests, and means none of them. */
static void add_runs_named(bf_query_context *self) {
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

json_t *bf_answer_find(bf_db *db, const bf_query *query, bf_error *error) {
  if (!bf_text_is_utf8(query->search) || bf_text_length(query->search) > LONGEST_SEARCH) {
    bf_error_set(error, BF_ERROR_USAGE, "a search is UTF-8 text of at most %d characters", LONGEST_SEARCH);
    return NULL;
  }
  bf_query words = *query;
  words.user = NULL;
  bf_query_context self = bf_query_begin(db, &words, error);
  bool more = bf_query_fetch_page(&self, "benchmarks", bf_sql_find_kernels);
  more |= bf_query_fetch_page(&self, "participants", bf_sql_find_participants);
  bf_query_add(&self, "more", json_boolean(more));
  bf_query_fetch(&self, "collections", bf_sql_find_collections);
  add_runs_named(&self);
  BF_JSON_EACH (benchmark, json_object_get(self.document, "benchmarks"))
    bf_query_warnings(&self, benchmark);
  return bf_query_end(&self);
}

json_t *bf_answer_overview(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, "sources", bf_sql_source_health);
  bf_query recent = BF_QUERY;
  recent.kinds = "leader.changed";
  recent.limit = RECENT_EVENTS;
  bf_query_recent_events(&self, "lead_changes", recent);
  bf_query_add(&self, "participants", json_array());
  if (self.document)
    bf_query_add(&self, NULL, bf_answer_boards(db, query, error));
  bool more = bf_json_holds(self.document, "more");
  if (self.document && query->search)
    bf_query_add(&self, NULL, bf_answer_find(db, query, error));
  if (more)
    bf_query_add(&self, "more", json_true());
  return bf_query_end(&self);
}
