#include "db/store/store.h"
#include "store_files.h"

bool bf_store_add_targets(bf_db *db, const char *names, bf_error *error) {
  if (!names)
    return true;
  bf_params params = {0};
  bf_params_text(&params, names);
  return bf_db_query(db, bf_sql_add_targets, &params, NULL, NULL, error);
}

bool bf_store_skip_events(bf_db *db, const char *target, int64_t to, bf_error *error) {
  bf_params params = {0};
  bf_params_text(&params, target);
  bf_params_integer(&params, to);
  return bf_db_query(db, bf_sql_skip_for_target, &params, NULL, NULL, error);
}

static bf_params params_of(const bf_claim *claim, int64_t cursor) {
  bf_params params = {0};
  bf_params_text(&params, claim->target);
  bf_params_text(&params, claim->sender);
  bf_params_integer(&params, cursor);
  return params;
}

bool bf_store_take_claim(bf_db *db, bf_claim *claim, bf_error *error) {
  bf_params params = params_of(claim, claim->delivered_to);
  bf_params_integer(&params, BF_CLAIM_LENGTH);
  if (!bf_db_query(db, bf_sql_claim_target, &params, NULL, NULL, error))
    return false;
  claim->held = bf_db_row_count(db) > 0;
  return true;
}

bool bf_store_release_claim(bf_db *db, const bf_claim *claim, bf_claim_outcome outcome, bf_error *error) {
  bf_params params = params_of(claim, outcome.delivered_to);
  bf_params_text(&params, outcome.error);
  bf_params_integer(&params, outcome.retry_after);
  return bf_db_query(db, bf_sql_release_target, &params, NULL, NULL, error);
}
