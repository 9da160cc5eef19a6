#include "private.h"

typedef struct {
  const char *scope;
  bf_notes notes;
} wanted_notes;

static bool read_note(bf_record *record, void *context) {
  const wanted_notes *wanted = context;
  const char *scope = bf_record_text(record), *key = bf_record_text(record);
  json_t *value = bf_json_read_text(bf_record_text(record));
  if (bf_text_equal(scope, wanted->scope))
    json_object_set(wanted->notes.of[BF_THIS_SCOPE], key, value);
  if (!*scope)
    json_object_set(wanted->notes.of[BF_WHOLE_SOURCE], key, value);
  json_decref(value);
  return true;
}

bool bf_store_load_replaced_notes(bf_store *store, const char *scope, bf_time as_of, bf_notes into,
                                  bf_error *error) {
  if (store->source_id == BF_NONE)
    return true;
  bf_params params = bf_source_params(store);
  bf_params_time(&params, as_of);
  bf_params_text(&params, scope);
  return bf_db_query(store->db, bf_sql_load_replaced_notes, &params, read_note, &(wanted_notes){scope, into},
                     error);
}

static bool read_date(bf_record *record, void *context) {
  const bf_batch *batch = context;
  const char *task = bf_record_text(record);
  bf_digest body_hash = bf_record_digest(record);
  bf_time seen_at = bf_record_time(record);
  BF_EACH (each, batch->replies)
    if ((*each)->age && bf_text_equal((*each)->task.key, task) &&
        bf_digest_equal((*each)->body_hash, body_hash))
      (*each)->reading.seen_at = (*each)->reading.effective_at = (*each)->mapped_at = seen_at;
  return true;
}

bool bf_aged_replies_date(bf_store *store, bf_batch *batch, bf_error *error) {
  bf_params copies = bf_source_params(store), tasks = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    const bf_pending_reply *pending = *each;
    if (!pending->age)
      continue;
    bf_params_row(&copies);
    bf_params_text(&copies, pending->task.key);
    bf_params_digest(&copies, pending->body_hash);
    bf_params_time(&copies, pending->reading.seen_at);
    bf_params_time(&copies, pending->reading.seen_at + pending->age);
    bf_params_row(&tasks);
    bf_params_text(&tasks, pending->task.key);
  }
  if (bf_store_run_rows(store, bf_sql_date_aged_replies, &copies, NULL, NULL, error))
    return bf_store_run_rows(store, bf_sql_load_aged_replies, &tasks, read_date, batch, error);
  bf_params_free(&tasks);
  return false;
}
