#include "query_files.h"
#include "read/query/query.h"

json_t *bf_query_contest(const bf_query_context *context, const char *source, const char *name,
                         const char *gpu) {
  bf_query_context narrowed = *context;
  narrowed.query.search = name;
  narrowed.query.gpu = gpu;
  bf_params params = bf_query_params(&narrowed);
  bf_params_text(&params, source);
  bf_params_collection_size(&params, source);
  return bf_query_document(context->db, bf_sql_contest, &params, context->error);
}
