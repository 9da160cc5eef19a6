/* The archive as a whole: its first page, and how far it can be trusted. */
#include "base/json.h"
#include "query_files.h"
#include "read/query/query.h"

enum { LEAD_CHANGES = 8 };

static void add_lead_changes(bf_query_context *self) {
  bf_query recent = BF_QUERY;
  recent.kinds = "leader.changed";
  recent.limit = LEAD_CHANGES;
  bf_query_recent_events(self, "lead_changes", recent);
}

json_t *bf_answer_overview(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, "sources", bf_sql_source_health);
  add_lead_changes(&self);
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

json_t *bf_answer_health(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = bf_query_begin(db, query, error);
  bf_query_fetch(&self, "sources", bf_sql_source_health);
  bf_query_fetch(&self, "benchmarks", bf_sql_doubted_benchmarks);
  bf_cut_to_limit(self.document, "benchmarks", query->limit);
  return bf_query_end(&self);
}
