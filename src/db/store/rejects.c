/* Rejects: rows and replies that were not understood. Each is stored once, however often it is seen, and
 * resolved when a later reply no longer has the fault. */
#include "manifest/manifest.h"
#include "private.h"

static bool save_rejects(bf_store *store, bf_batch *batch, bool *any, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    BF_EACH (reject, (*each)->mapped.rejects) {
      if (!bf_reading_covers(&(*each)->reading, reject->observed_at))
        continue;
      bf_start_row(&params, reject->item);
      bf_params_text(&params, (*each)->task.key);
      bf_params_boolean(&params, reject->is_row);
      bf_params_text(&params, (*each)->url);
      bf_params_text(&params, reject->reason);
      bf_params_time(&params, (*each)->reading.seen_at);
      bf_params_digest(&params, (*each)->body_hash);
      *any = true;
    }
  }
  return bf_store_run_rows(store, bf_sql_save_rejects, &params, bf_read_key,
                           &(bf_key_set){&batch->arena, &batch->new_rejects}, error);
}

static bool resolve_rows(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    BF_EACH (row, (*each)->mapped.rows) {
      if (row->rejected || !bf_reading_covers(&(*each)->reading, row->row.observed_at))
        continue;
      bf_start_row(&params, row->row.external_id);
      bf_params_time(&params, (*each)->reading.seen_at);
    }
  }
  return bf_store_write_rows(store, bf_sql_resolve_rows, &params, error);
}

static bool resolve_tasks(bf_store *store, bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    if (!(*each)->is_complete)
      continue;
    json_t *items = json_array();
    BF_EACH (reject, (*each)->mapped.rejects)
      json_array_append_new(items, json_string(reject->item));
    BF_EACH (item, (*each)->earlier_rejects)
      json_array_append_new(items, json_string(*item));
    bf_start_row(&params, (*each)->task.key);
    bf_params_time(&params, (*each)->reading.seen_at);
    bf_params_text(&params, bf_canonical_text_of_new(&batch->arena, items));
  }
  return bf_store_write_rows(store, bf_sql_resolve_tasks, &params, error);
}

bool bf_rejects_save(bf_store *store, bf_batch *batch, bf_error *error) {
  bool has_open_rejects = batch->has_open_rejects;
  return save_rejects(store, batch, &has_open_rejects, error) &&
         (!has_open_rejects || (resolve_rows(store, batch, error) && resolve_tasks(store, batch, error)));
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
           bf_store_write_rows(store, bf_sql_close_rejects_of_tasks, &unlisted, error);
    done = bf_db_end(store->db, done, error);
  }
  bf_params_free(&unlisted);
  return done;
}
