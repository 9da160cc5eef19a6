/* Streams the rows of a view from one snapshot, in a fixed order. */
#include "private.h"

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
  const char *name, *sql;
  const char *const *columns;
} export_view;

/* BF_EXPORT_VIEWS has their names too. */
static const export_view views[] = {
    {"manifests", bf_sql_export_manifests, COLUMNS("digest", "kind", "manifest")},
    {"runs", bf_sql_export_runs,
     COLUMNS("digest", "source", "external_id", "benchmark", "participant_id", "participant", "gpu", "stack",
             "comparison_key", "status", "state", "latency_rank", "latency_ns", "score", "metrics",
             "observed_at", "first_seen_at", "reason", "benchmark_key", "origin", "under_bound", "variant",
             "solution", "is_baseline", "url", "solution_url", "shape")},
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
    {"sources", bf_sql_export_sources, COLUMNS("source", "title", "url", "attribution", "terms")},
    {"boards", bf_sql_export_boards,
     COLUMNS("source", "board", "board_key", "gpu", "stack", "is_collection", "first_read_at", "last_read_at",
             "lower_wins", "score_unit", "url")},
    {"participants", bf_sql_export_participants,
     COLUMNS("source", "participant_id", "participant", "former_names")},
    {"gaps", bf_sql_export_gaps,
     COLUMNS("source", "benchmark", "after_id", "after_at", "before_id", "before_at", "reason",
             "external_id")},
    {"records", bf_sql_export_records,
     COLUMNS("source", "benchmark", "benchmark_key", "gpu", "stack", "participant_id", "participant", "score",
             "latency_ns", "set_at", "beaten_at", "run", "submission_id", "solution", "comparison_key",
             "variant", "axes")},
    {0},
};

static const export_view *view_named(const char *name) {
  const export_view *view = views;
  while (view->name && !bf_text_equal(view->name, name))
    view++;
  return view;
}

const char *const *bf_export_columns(const char *view) {
  return view_named(view)->columns;
}

bool bf_answer_export(bf_db *db, const bf_query *query, bf_row_visitor visit, void *context, int64_t *cursor,
                      bf_error *error) {
  bf_arena arena = {0};
  bf_names names;
  if (!bf_check_sources(db, query, error) || !bf_begin_long_read(db, error) ||
      !bf_resolve_names(db, &arena, query, &names, error) ||
      !bf_db_query(db, bf_sql_export_cursor, NULL, bf_db_read_integer, cursor, error)) {
    bf_arena_free(&arena);
    return false;
  }
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, names.benchmarks);
  bf_params_text(&params, names.user);
  bf_arena_free(&arena);
  bf_params_period(&params, query->period);
  bf_params_integer(&params, query->after);
  for (size_t kind = 0; kind < BF_KIND_COUNT; kind++) {
    bf_params_row(&params);
    bf_params_text(&params, bf_kind_names[kind]);
  }
  return bf_query_rows(db, view_named(query->view)->sql, &params, visit, context, error);
}
