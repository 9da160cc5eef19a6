/* All that is known of one run. */
#include "private.h"
#include "query_files.h"

json_t *bf_answer_run(bf_db *db, const bf_query *query, bf_error *error) {
  bf_digest digest;
  if (!bf_resolve_run(db, query->sources, query->run, &digest, error))
    return NULL;
  bf_params params = {0};
  bf_params_digest(&params, digest);
  json_t *run = bf_query_document(db, bf_sql_run_document, &params, error);
  if (json_is_null(run))
    bf_error_set(error, BF_ERROR_NOT_FOUND, "what is stored of %s is not whole; run `benchfeed verify`",
                 query->run);
  if (!json_is_object(run))
    return NULL;
  json_object_update_new(
      run, json_pack("{ss? ss?}", "report_url", query->report_url, "public_url", query->public_url));
  if (bf_add_doubt(db, run, error))
    return run;
  json_decref(run);
  return NULL;
}
