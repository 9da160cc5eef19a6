/* An adapter's notes: what it remembers from one reply for mapping another. Each note is kept in dated
 * versions, so that an old reply is mapped with the notes of its time. */
#include "private.h"

static bool read_note(bf_record *record, void *context) {
  bf_notes *notes = context;
  const char *key = bf_record_text(record);
  json_t *into = bf_record_boolean(record) ? notes->left : notes->of[BF_THIS_SCOPE];
  json_object_set_new(into, key, bf_json_read_text(bf_record_text(record)));
  return true;
}

bool bf_store_load_notes_for(bf_store *store, const bf_task *task, bf_time as_of, bf_notes *notes,
                             bf_error *error) {
  if (store->source_id == BF_NONE) /* a dry run, before the source's first pass */
    return true;
  bf_params params = bf_source_params(store);
  bf_params_text(&params, task->scope);
  bf_params_text(&params, task->key);
  bf_params_text(&params, task->path);
  bf_params_time(&params, as_of);
  return bf_db_query(store->db, bf_sql_load_notes_for_reply, &params, read_note, notes, error);
}

static void start_note_row(bf_params *params, const bf_pending_reply *pending, const bf_note *note) {
  const char *scope = "";
  bf_time at = pending->mapped_at;
  if (note->reach == BF_THIS_SCOPE) {
    scope = pending->task.scope;
    at = pending->reading.effective_at;
  }
  bf_start_row(params, scope);
  bf_params_text(params, note->key);
  bf_params_time(params, at);
}

bool bf_notes_save(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    const bf_pending_reply *pending = *each;
    BF_EACH (note, pending->mapped.notes) {
      if (!note->value)
        continue;
      start_note_row(&params, pending, note);
      bf_params_text(&params, note->value);
      bf_params_text(&params, pending->task.key);
      bf_params_text(&params, pending->task.path);
      bf_params_digest(&params, pending->reading.origin == BF_IMPORTED ? pending->body_hash : (bf_digest){0});
    }
  }
  return bf_store_write_rows(store, bf_sql_save_notes, &params, error);
}

typedef struct {
  const char *scope;
  bf_notes notes;
} scope_notes;

static bool read_replaced_note(bf_record *record, void *context) {
  const scope_notes *into = context;
  const char *scope = bf_record_text(record), *key = bf_record_text(record);
  json_t *value = bf_json_read_text(bf_record_text(record));
  if (bf_text_equal(scope, into->scope))
    json_object_set(into->notes.of[BF_THIS_SCOPE], key, value);
  if (!*scope)
    json_object_set(into->notes.of[BF_WHOLE_SOURCE], key, value);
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
  return bf_db_query(store->db, bf_sql_load_replaced_notes, &params, read_replaced_note,
                     &(scope_notes){scope, into}, error);
}
