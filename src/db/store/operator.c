/* An operator's corrections to a run, and notes on it. */
#include "private.h"

typedef struct {
  bf_store store;
  bf_ledger ledger;
  const char *external_id;
  bf_time now;
} correction_work;

static bool read_location(bf_record *record, void *context) {
  correction_work *work = context;
  work->store.source_id = bf_record_integer(record);
  work->external_id = bf_read_text(&work->ledger.arena, record);
  work->now = bf_record_time(record);
  return true;
}

static bool correct(correction_work *work, bf_digest run, bf_override override, const char *reason,
                    bf_correction *done, bf_error *error) {
  bf_map ids = {0};
  bf_map_put(&ids, &work->ledger.arena, work->external_id, work);
  if (!bf_store_lock(&work->store, error) || !bf_clock_check(&work->store, false, error) ||
      !bf_results_load(&work->store, &work->ledger, &ids, error))
    return false;
  bf_ledger_result *result = bf_map_get(&work->ledger.results, work->external_id);
  if (!result || !result->current)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "%s has no current run; run `benchfeed verify`",
                   work->external_id);
  if (!bf_digest_equal(result->current->digest, run))
    return BF_FAIL(error, BF_ERROR_INVALID, "that run is superseded; name %s to correct its current run",
                   work->external_id);
  done->before = result->current->state;
  bf_ledger_override(&work->ledger, result, override, reason, work->now);
  done->after = result->current->state;
  return bf_ledger_save(&work->store, &work->ledger, error);
}

bool bf_store_override(bf_db *db, bf_digest run, bf_override override, const char *reason,
                       bf_correction *done, bf_error *error) {
  correction_work work = {.store = {.db = db, .finds_news = true}};
  bf_params params = {0};
  bf_params_digest(&params, run);
  bool corrected = bf_db_query(db, bf_sql_locate_run, &params, read_location, &work, error);
  if (corrected && !work.external_id)
    corrected = BF_FAIL(error, BF_ERROR_NOT_FOUND, "no run has that digest");
  if (corrected)
    corrected = bf_db_end(db, correct(&work, run, override, reason, done, error), error);
  bf_ledger_free(&work.ledger);
  return corrected;
}

bool bf_store_add_note(bf_db *db, bf_digest run, const char *author, const char *text, bf_error *error) {
  if (!bf_clock_check(&(bf_store){.db = db}, false, error))
    return false;
  bf_params params = {0};
  bf_params_digest(&params, run);
  bf_params_text(&params, author);
  bf_params_text(&params, text);
  return bf_db_query(db, bf_sql_add_note, &params, NULL, NULL, error);
}
