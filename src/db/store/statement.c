/* Helpers for running statements, and for moving a struct to and from a row of SQL. */
#include "private.h"

bf_params bf_source_params(const bf_store *store) {
  bf_params params = {0};
  bf_params_integer(&params, store->source_id);
  return params;
}

bf_params bf_cursor_params(const bf_store *store, int64_t cursor) {
  bf_params params = bf_source_params(store);
  bf_params_integer(&params, cursor);
  return params;
}

void bf_start_row(bf_params *params, const char *first) {
  bf_params_row(params);
  bf_params_text(params, first);
}

bool bf_store_run_rows(bf_store *store, const char *sql, bf_params *params, bf_record_reader reader,
                       void *context, bf_error *error) {
  if (params->rows && store->source_id != BF_NONE)
    return bf_db_query(store->db, sql, params, reader, context, error);
  bf_params_free(params);
  return true;
}

bool bf_store_write_rows(bf_store *store, const char *sql, bf_params *params, bf_error *error) {
  if (params->rows && store->source_id != BF_NONE)
    return bf_db_send(store->db, sql, params, error);
  bf_params_free(params);
  return true;
}

bool bf_save_exported_rows(bf_saver *saver, const char *sql, bf_params *params) {
  saver->uses_cursor |= params->rows > 0;
  return bf_store_write_rows(saver->store, sql, params, saver->error);
}

bool bf_store_run_keys(bf_store *store, const char *sql, const bf_map *keys, bf_record_reader reader,
                       void *context, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_key_rows(&params, keys);
  return bf_store_run_rows(store, sql, &params, reader, context, error);
}

const char *bf_read_text(bf_arena *arena, bf_record *record) {
  return bf_arena_text(arena, bf_record_text(record));
}

bool bf_read_key(bf_record *record, void *context) {
  const bf_key_set *into = context;
  bf_map_put(into->keys, into->arena, bf_read_text(into->arena, record), into->keys);
  return true;
}

/* ---- Columns ---- */

#define DEFINE_COLUMN(kind, type, loaded)                                                                    \
  void bf_column_##kind(bf_columns columns, __typeof__(type) *value) {                                       \
    if (columns.params)                                                                                      \
      bf_params_##kind(columns.params, *value);                                                              \
    else                                                                                                     \
      *value = (loaded);                                                                                     \
  }

DEFINE_COLUMN(text, const char *, bf_read_text(columns.arena, columns.record))
DEFINE_COLUMN(integer, int64_t, bf_record_integer(columns.record))
DEFINE_COLUMN(number, double, bf_record_number(columns.record))
DEFINE_COLUMN(boolean, bool, bf_record_boolean(columns.record))
DEFINE_COLUMN(time, bf_time, bf_record_time(columns.record))
DEFINE_COLUMN(digest, bf_digest, bf_record_digest(columns.record))

void bf_column_choice(bf_columns columns, unsigned *value, const char *const *names, size_t count) {
  if (columns.params) {
    bf_params_text(columns.params, names[*value]);
    return;
  }
  int index = bf_text_choice(bf_record_text(columns.record), names, count);
  *value = (unsigned)BF_MAX(index, 0);
}

void bf_column_range(bf_columns columns, bf_range *range) {
  bf_column_integer(columns, &range->from);
  bf_column_integer(columns, &range->to);
  bf_column_time(columns, &range->from_at);
  bf_column_time(columns, &range->to_at);
}
