/* Across benchmarks: the list of boards, and a participant's documents. */
#include "base/json.h"
#include "query_files.h"
#include "read/query/query.h"

enum { RECENT_EVENTS = 8, RECENT_RUNS = 10 };

bool bf_check_sort(const bf_query *query, bf_error *error) {
  if (bf_text_equal(query->sort, BF_SORT_GAIN))
    return query->user || BF_FAIL(error, BF_ERROR_USAGE, "sorting by gain needs a user");
  return !query->sort || bf_text_equal(query->sort, BF_SORT_GAP) ||
         BF_FAIL(error, BF_ERROR_USAGE, "sort: '%s' is neither gap nor gain", query->sort);
}

static void add_boards(bf_query_context *self) {
  if (self->document && !bf_check_sort(&self->query, self->error))
    bf_query_add(self, NULL, NULL);
  if (!self->document)
    return;
  bf_params params = bf_query_params(self);
  bf_params_boolean(&params, bf_text_equal(self->query.sort, BF_SORT_GAIN));
  bf_params_collection_size(&params, bf_json_text(self->user, "source"));
  bf_query_add(self, "boards", bf_query_document(self->db, bf_sql_boards, &params, self->error));
  bf_cut_to_limit(self->document, "boards", self->query.limit);
}

static void add_runs(bf_query_context *self) {
  bf_query_fetch(self, "runs", bf_sql_participant_runs);
  bf_cut_to_limit(self->document, "runs", self->query.limit);
}

static void add_recent_events(bf_query_context *self) {
  bf_query recent = BF_QUERY;
  recent.no_historic = true;
  recent.limit = RECENT_EVENTS;
  bf_query_recent_events(self, "events", recent);
}

json_t *bf_answer_boards(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  add_boards(&self);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  return bf_query_end(&self);
}

json_t *bf_answer_participant_runs(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  add_runs(&self);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  return bf_query_end(&self);
}

json_t *bf_answer_participant(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, NULL, bf_sql_participant);
  bf_query_fetch(&self, NULL, bf_sql_board_list_context);
  add_recent_events(&self);
  self.query.limit = RECENT_RUNS;
  self.query.page = 1;
  add_runs(&self);
  self.query.limit = query->limit;
  self.query.page = query->page;
  add_boards(&self);
  return bf_query_end(&self);
}
