/* Questions across benchmarks: the list of boards, a participant's pages, and the overview. */
#include "private.h"

enum { RECENT_EVENTS = 8, RECENT_RUNS = 10 };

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
  if (!text)
    bf_blame(&self->query, "collection");
  bf_buffer_free(&known);
  json_decref(found);
  json_decref(all);
  return text;
}

static void add_boards(bf_query_context *self) {
  const char *collections = NULL;
  if (self->document && self->query.collection && !(collections = resolve_collection(self)))
    bf_query_fail(self);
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

json_t *bf_answer_overview(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, "sources", bf_sql_source_health);
  bf_query recent = BF_QUERY;
  recent.kinds = "leader.changed";
  recent.limit = RECENT_EVENTS;
  bf_query_recent_events(&self, "lead_changes", recent);
  recent.kinds = "run.regressed";
  recent.no_historic = true;
  bf_query_recent_events(&self, "regressions", recent);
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
