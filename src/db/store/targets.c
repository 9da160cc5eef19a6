/* Notification targets: how far each has been told of the events, and the lease that lets one sender at a
 * time post to it. */
#include "private.h"

bool bf_store_add_targets(bf_db *db, const char *names, bf_error *error) {
  if (!names)
    return true;
  bf_params params = {0};
  bf_params_text(&params, names);
  return bf_db_query(db, bf_sql_add_targets, &params, NULL, NULL, error);
}

bool bf_store_resume_target(bf_db *db, const char *target, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, target);
  return bf_db_query(db, bf_sql_resume_target, &params, NULL, NULL, error);
}

bool bf_store_skip_events(bf_db *db, const char *target, int64_t to, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, target);
  bf_params_integer(&params, to);
  return bf_db_query(db, bf_sql_skip_for_target, &params, NULL, NULL, error);
}

static bf_params params_of(const bf_claim *lease, int64_t cursor) {
  bf_params params = {0};
  bf_params_text(&params, lease->target);
  bf_params_text(&params, lease->sender);
  bf_params_integer(&params, cursor);
  return params;
}

bool bf_store_take_claim(bf_db *db, bf_claim *lease, bf_error *error) {
  bf_params params = params_of(lease, lease->delivered_to);
  bf_params_integer(&params, BF_CLAIM_LENGTH);
  bf_params_text(&params, lease->url_hash);
  if (!bf_db_query(db, bf_sql_lease_target, &params, NULL, NULL, error))
    return false;
  lease->held = bf_db_row_count(db) > 0;
  return true;
}

bool bf_store_release_claim(bf_db *db, const bf_claim *lease, bf_claim_outcome outcome, bf_error *error) {
  bf_params params = params_of(lease, outcome.delivered_to);
  bf_params_text(&params, outcome.error);
  bf_params_integer(&params, outcome.retry_after);
  bf_params_text(&params, outcome.gone_url_hash);
  return bf_db_query(db, bf_sql_release_target, &params, NULL, NULL, error);
}
