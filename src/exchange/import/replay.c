#include "base/stream.h"
#include "db/store/store.h"
#include "private.h"

static bool count_replies(bf_store *store, void *count, bf_error *error) {
  return bf_store_count_replies(store, count, error);
}

static bool next_reply(bf_store *store, void *reply, bf_error *error) {
  return bf_store_next_reply(store, reply, error);
}

static bool replay_one(bf_saved_pass *pass, const bf_stored_reply *stored, bf_error *error) {
  bf_reading reading = {NULL, stored->origin, true, stored->seen_at, stored->effective_at, BF_ALL_TIME};
  bf_buffer body = {0};
  bf_error cause;
  bool going_on = true;
  if (bf_decompress(stored->compressed_body, &body, &cause))
    going_on = bf_saved_pass_add(
        pass, &(bf_saved_reply){&stored->task, stored->url, reading, bf_buffer_bytes(&body), stored->piece},
        error);
  else
    bf_ingest_fail(&pass->ingest, "replay.failed", (bf_reply_name){stored->task.key, NULL, stored->url},
                   cause.message);
  bf_buffer_free(&body);
  return going_on;
}

bool bf_replay(bf_source *source, bf_report *report, bf_error *error) {
  bf_saved_pass pass;
  if (!bf_saved_pass_begin(&pass, source, report, error))
    return false;
  bf_stored_reply stored = {0};
  int64_t total = 0, done = 0;
  bool going_on = bf_ingest_use_store(&pass.ingest, count_replies, &total, error);
  while (going_on && (going_on = bf_ingest_use_store(&pass.ingest, next_reply, &stored, error)) &&
         stored.found) {
    going_on = replay_one(&pass, &stored, error);
    bf_report_show_progress(report, ++done, total, "replies");
  }
  bf_arena_free(&stored.arena);
  return bf_saved_pass_end(&pass, going_on, error);
}
