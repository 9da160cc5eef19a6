/* What a new solution would be up against: a benchmark's cases with their bounds, and its board. */
#include "private.h"

json_t *bf_query_contest(bf_query_context *context, const char *source, const char *name, const char *gpu) {
  bf_query_context narrowed = *context;
  narrowed.query.search = name;
  narrowed.query.gpu = gpu;
  bf_params params = bf_query_params(&narrowed);
  bf_params_text(&params, source);
  bf_params_collection_sizes(&params);
  json_t *contest = bf_query_document(context->db, bf_sql_contest, &params, context->error);
  if (json_is_object(contest))
    bf_query_warnings(context, contest);
  return contest;
}

json_t *bf_query_cases(const bf_query_context *context) {
  bf_params params = bf_query_params(context);
  return bf_query_document(context->db, bf_sql_benchmark_cases, &params, context->error);
}
