#include "private.h"

typedef struct {
  bf_spool *spool;
  bf_error fault;
} kept_body;

static bool read_piece(bf_record *record, void *context) {
  kept_body *body = context;
  if (!body->fault.kind && !bf_spool_add(body->spool, bf_record_bytes(record), &body->fault))
    bf_spool_free(body->spool);
  return true;
}

bool bf_store_load_version(bf_store *store, const char *version, bf_spool *spool, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_row(&params);
  bf_params_text(&params, version);
  bf_spool_free(spool);
  return bf_store_run_rows(store, bf_sql_load_kept_version, &params, read_piece, &(kept_body){spool}, error);
}

typedef struct {
  const bf_map *listed;
  bf_params *unlisted;
} comparison;

static bool read_task(bf_record *record, void *context) {
  const comparison *self = context;
  const char *task = bf_record_text(record);
  if (!bf_map_get(self->listed, task)) {
    bf_params_row(self->unlisted);
    bf_params_text(self->unlisted, task);
  }
  return true;
}

bool bf_store_close_unlisted_rejects(bf_store *store, const bf_map *listed, bf_time at, bf_error *error) {
  bf_params params = bf_source_params(store), unlisted = bf_source_params(store);
  bf_params_time(&params, at);
  bf_params_time(&unlisted, at);
  bool done = bf_db_query(store->db, bf_sql_load_tasks_with_rejects, &params, read_task,
                          &(comparison){listed, &unlisted}, error);
  if (done && unlisted.rows) {
    done = bf_store_lock(store, error) &&
           bf_store_run_rows(store, bf_sql_close_rejects_of_tasks, &unlisted, NULL, NULL, error);
    done = bf_db_end(store->db, done, error);
  }
  bf_params_free(&unlisted);
  return done;
}
