#include "manifest/manifest.h"
#include "query_files.h"
#include "read/query/query.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

const bf_export_view bf_export_views[] = {
    {"manifests", bf_sql_export_manifests, COLUMNS("digest", "kind", "manifest")},
    {"runs", bf_sql_export_runs,
     COLUMNS("digest", "source", "external_id", "benchmark", "participant_id", "participant", "gpu", "stack",
             "comparison_key", "status", "state", "latency_rank", "latency_ns", "score", "metrics",
             "observed_at", "first_seen_at", "reason", "benchmark_key", "origin", "under_bound", "variant")},
    {"standings", bf_sql_export_standings,
     COLUMNS("source", "board", "gpu", "stack", "participant_id", "participant", "is_reference", "rank",
             "score", "latency_ns", "metrics", "submission_id", "submitted_at", "valid_from", "valid_to",
             "board_key", "under_bound")},
    {"events", bf_sql_export_events, COLUMNS("id", "at", "source", "kind", "subject", "detail")},
    {"benchmarks", bf_sql_export_benchmarks,
     COLUMNS("source", "benchmark", "benchmark_key", "collection", "tags", "bound_ns", "removed_at",
             "suite")},
    {"workloads", bf_sql_export_workloads,
     COLUMNS("source", "benchmark", "suite", "position", "axes", "baseline_ns", "bound_ns", "benchmark_key")},
    {0},
};

bool bf_export(bf_db *db, const bf_export_view *view, const bf_query *query, const bf_names *names,
               bf_row_visitor visit, void *context, int64_t *cursor, bf_error *error) {
  if (!bf_query_begin_snapshot(db, error) ||
      !bf_db_query(db, bf_sql_export_cursor, NULL, bf_db_read_integer, cursor, error))
    return false;
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, names->benchmarks);
  bf_params_text(&params, names->user);
  bf_params_time(&params, query->period.since);
  bf_params_time(&params, query->period.until == BF_NEVER ? BF_NONE : query->period.until);
  bf_params_integer(&params, query->after);
  for (size_t kind = 0; kind < BF_KIND_COUNT; kind++) {
    bf_params_row(&params);
    bf_params_text(&params, bf_kind_names[kind]);
  }
  return bf_query_rows(db, view->sql, &params, visit, context, error);
}
