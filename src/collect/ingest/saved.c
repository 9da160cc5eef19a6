/* Saved replies, from an import or a replay. Each is mapped with the notes that its adapter had at the
 * reply's date. */
#include "private.h"

/* The source-wide notes can be large, so they are read once and then follow the replies. */
static bool load_source_wide_notes(bf_ingest *ingest, bf_time as_of, bf_error *error) {
  if (ingest->source_wide.notes)
    return true;
  bf_arena scratch = {0};
  bf_map states = {0};
  ingest->source_wide.scope = "";
  bf_map_put(&states, &scratch, "", &ingest->source_wide);
  bool loaded = bf_ingest_load_scopes(ingest, &states, as_of, error);
  bf_arena_free(&scratch);
  return loaded;
}

typedef struct {
  const bf_saved_reply *saved;
  bf_notes *notes;
} notes_request;

static bool load_scope_notes(bf_store *store, void *context, bf_error *error) {
  const notes_request *request = context;
  const bf_reading *reading = &request->saved->reading;
  bf_task task = *request->saved->task;
  /* Without a date to trust, no note is known to come after the reply. */
  if (reading->origin == BF_IMPORTED_UNDATED)
    task.key = "";
  return bf_store_load_notes_for(store, &task, reading->effective_at, request->notes, error);
}

static bool load_notes(bf_ingest *ingest, const bf_saved_reply *saved, bf_notes *notes, bf_error *error) {
  bf_committer *committer = ingest->committer;
  const char *scope = saved->task->scope;
  if ((bf_committer_has_notes(committer, scope) && !bf_committer_flush(committer, error)) ||
      !load_source_wide_notes(ingest, saved->reading.effective_at, error))
    return false;
  notes->of[BF_WHOLE_SOURCE] = ingest->source_wide.notes;
  notes->of[BF_THIS_SCOPE] = *scope ? json_object() : json_incref(ingest->source_wide.notes);
  notes->left = json_object();
  if (*scope && !bf_ingest_use_store(ingest, load_scope_notes, &(notes_request){saved, notes}, error))
    return false;
  json_object_update(notes->of[BF_THIS_SCOPE], json_object_get(ingest->unwritten_notes, scope));
  return true;
}

static void keep_unwritten_notes(bf_ingest *ingest, const char *scope, const bf_mapped_reply *mapped) {
  if (!ingest->unwritten_notes)
    ingest->unwritten_notes = json_object();
  BF_EACH (note, mapped->notes) {
    if (!note->value || note->reach != BF_THIS_SCOPE)
      continue;
    if (!json_object_get(ingest->unwritten_notes, scope))
      json_object_set_new(ingest->unwritten_notes, scope, json_object());
    json_object_set_new(json_object_get(ingest->unwritten_notes, scope), note->key,
                        bf_json_read_text(note->value));
  }
}

static bf_stream *open_text(const bf_saved_reply *saved) {
  if (saved->open_lines)
    return saved->open_lines(saved->file);
  return bf_stream_of_bytes(saved->body, BF_STREAM_BYTES, BF_MAX_STREAM_SIZE);
}

static bool hand_in(bf_ingest *ingest, const bf_saved_reply *saved, bf_notes notes, bf_error *error) {
  bf_incoming_reply incoming = {.reply = {saved->task, saved->body, saved->reading.origin != BF_POLLED, true,
                                          .replayed = saved->reading.replayed},
                                .url = saved->url,
                                .reading = saved->reading,
                                .notes = notes,
                                .piece = saved->piece};
  bf_receipt receipt;
  bool going_on;
  /* A table is kept as lines, so a replay takes it like any other reply. */
  if (bf_is_table(ingest->source->adapter, saved->task) && !saved->reading.replayed)
    going_on = bf_ingest_table(ingest, &incoming, open_text(saved), &receipt, error);
  else if (saved->open_lines)
    going_on = bf_ingest_lines(ingest, &incoming, open_text(saved), &receipt, error);
  else
    going_on = bf_ingest_reply(ingest, &incoming, &receipt, error);
  if (!going_on)
    return false;
  if (receipt.verdict != BF_TAKEN && receipt.cause.kind == BF_ERROR_USAGE && saved->reading.replayed)
    return BF_FAIL(error, BF_ERROR_USAGE, "cannot replay %s: %s", saved->url, receipt.cause.message);
  if (receipt.verdict != BF_TAKEN)
    bf_ingest_fail(ingest, "schema.drift", (bf_reply_name){saved->task->key, NULL, saved->url},
                   receipt.cause.message);
  else if (ingest->source->store.dry_run)
    keep_unwritten_notes(ingest, saved->task->scope, receipt.mapped);
  return true;
}

static bool add(bf_ingest *ingest, const bf_saved_reply *saved, bf_error *error) {
  bf_notes notes = {0};
  bool going_on = load_notes(ingest, saved, &notes, error) && hand_in(ingest, saved, notes, error);
  json_decref(notes.of[BF_THIS_SCOPE]);
  json_decref(notes.left);
  return going_on && bf_may_go_on(error);
}

bool bf_ingest_saved(bf_ingest *ingest, const bf_saved_reply *saved, bf_error *error) {
  const bf_adapter *adapter = ingest->source->adapter;
  if (!adapter->files || !adapter->files->place || saved->reading.replayed)
    return add(ingest, saved, error);
  if (!load_source_wide_notes(ingest, saved->reading.effective_at, error))
    return false;
  bf_mapped_reply found = {.adapter = adapter, .known.of[BF_WHOLE_SOURCE] = ingest->source_wide.notes};
  bf_saved_reply placed = *saved;
  bf_error cause;
  bool going_on = true;
  if (adapter->files->place(saved->task, &found, &cause)) {
    if (found.tasks.count)
      placed.task = found.tasks.items;
    going_on = add(ingest, &placed, error);
  } else {
    bf_ingest_fail(ingest, "import.failed", (bf_reply_name){saved->url, NULL, saved->url}, cause.message);
  }
  bf_mapped_reply_free(&found);
  return going_on;
}

bool bf_ingest_end_saved(bf_ingest *ingest, bool whole, bf_error *error) {
  if (whole)
    error->kind = BF_ERROR_NONE;
  bf_ingest_commit_the_rest(ingest, error);
  bf_ingest_end(ingest, (bf_pass_summary){.next_attempt_at = BF_NONE, .not_before = BF_NONE}, error);
  return !error->kind;
}

/* ---- Replay ---- */

static bool count_replies(bf_store *store, void *count, bf_error *error) {
  return bf_store_count_replies(store, count, error);
}

static bool next_reply(bf_store *store, void *reply, bf_error *error) {
  return bf_store_next_reply(store, reply, error);
}

static bool replay_one(bf_ingest *ingest, const bf_stored_reply *stored, bf_error *error) {
  bf_reading reading = {NULL, stored->origin, true, stored->seen_at, stored->effective_at, BF_ALL_TIME};
  bf_buffer body = {0};
  bf_error cause;
  bool going_on = true;
  if (bf_decompress(stored->compressed_body, &body, &cause))
    going_on = bf_ingest_saved(
        ingest, &(bf_saved_reply){&stored->task, stored->url, reading, bf_buffer_bytes(&body), stored->piece},
        error);
  else
    bf_ingest_fail(ingest, "replay.failed", (bf_reply_name){stored->task.key, NULL, stored->url},
                   cause.message);
  bf_buffer_free(&body);
  return going_on;
}

bool bf_ingest_kept(bf_ingest *ingest, bf_time from, bf_error *error) {
  bf_stored_reply stored = {.seen_at = from};
  int64_t total = 0, done = 0;
  bool going_on = bf_ingest_use_store(ingest, count_replies, &total, error);
  while (going_on) {
    going_on = bf_ingest_use_store(ingest, next_reply, &stored, error);
    if (!going_on || !stored.found)
      break;
    going_on = replay_one(ingest, &stored, error);
    if (ingest->source->mode == BF_MODE_REPLAY)
      bf_report_show_progress(ingest->report, ++done, total, "replies");
  }
  bf_arena_free(&stored.arena);
  return going_on;
}

bool bf_replay(bf_source *source, bf_report *report, bf_error *error) {
  bf_ingest ingest;
  return bf_ingest_begin(&ingest, source, report, error) &&
         bf_ingest_end_saved(&ingest, bf_ingest_kept(&ingest, BF_NONE, error), error);
}
