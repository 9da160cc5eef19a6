/* The raw replies that are kept: for a replay, to stand in for a file whose version is unchanged, and to
 * recognise a copy that an HTTP cache serves again. */
#include "private.h"

static const char *const origin_names[] = {"poll", "import", "undated import"};
static const char *const piece_names[BF_PIECE_KIND_COUNT] = {"whole", "more", "last", "too long"};

/* A dated import that changes nothing today may matter once an older one has come. A catalog's runs are
 * stored as they were published, so there is nothing to map again. */
static bool is_worth_keeping(const bf_pending_reply *pending) {
  return !pending->reading.replayed && pending->reading.origin != BF_CATALOG &&
         (pending->fate == BF_REPLY_NOT_UNDERSTOOD || pending->reading.origin == BF_IMPORTED ||
          pending->kept_version || pending->outcome.changed || pending->outcome.unfinished);
}

bool bf_replies_save(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    const bf_pending_reply *pending = *each;
    if (!is_worth_keeping(pending))
      continue;
    bf_params_row(&params);
    bf_params_time(&params, pending->reading.seen_at);
    bf_params_time(&params, pending->reading.effective_at);
    bf_params_integer(&params, pending->task.stage);
    bf_params_text(&params, origin_names[pending->reading.origin]);
    bf_params_text(&params, pending->task.scope);
    bf_params_text(&params, pending->task.key);
    bf_params_text(&params, pending->task.path);
    bf_params_text(&params, pending->task.context);
    bf_params_text(&params, pending->url);
    bf_params_digest(&params, pending->body_hash);
    bf_params_bytes(&params, pending->compressed_body);
    bf_params_text(&params, pending->kept_version);
    bf_params_text(&params, piece_names[pending->piece.kind]);
    bf_params_integer(&params, pending->piece.lines_before);
  }
  return bf_store_write_rows(store, bf_sql_keep_replies, &params, error);
}

bool bf_store_count_replies(bf_store *store, int64_t *count, bf_error *error) {
  bf_params params = bf_source_params(store);
  return bf_db_query(store->db, bf_sql_count_replies, &params, bf_db_read_integer, count, error);
}

static bool read_reply(bf_record *record, void *context) {
  bf_stored_reply *reply = context;
  bf_arena *arena = &reply->arena;
  reply->found = true;
  reply->seen_at = bf_record_time(record);
  reply->task.stage = (int)bf_record_integer(record);
  reply->id = bf_record_integer(record);
  reply->effective_at = bf_record_time(record);
  reply->origin = (bf_origin)bf_text_choice(bf_record_text(record), origin_names, BF_COUNT(origin_names));
  reply->task.scope = bf_read_text(arena, record);
  reply->task.key = bf_read_text(arena, record);
  reply->task.path = bf_read_text(arena, record);
  reply->task.context = bf_read_text(arena, record);
  reply->url = bf_read_text(arena, record);
  bf_bytes body = bf_record_bytes(record);
  reply->compressed_body = (bf_bytes){bf_arena_copy(arena, body.data, body.size), body.size};
  reply->piece.kind =
      (bf_piece_kind)bf_text_choice(bf_record_text(record), piece_names, BF_COUNT(piece_names));
  reply->piece.lines_before = bf_record_integer(record);
  return true;
}

bool bf_store_next_reply(bf_store *store, bf_stored_reply *reply, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_time(&params, reply->seen_at);
  bf_params_integer(&params, reply->task.stage);
  bf_params_integer(&params, reply->id);
  bf_stored_reply next = {0};
  if (!bf_db_query(store->db, bf_sql_load_next_reply, &params, read_reply, &next, error)) {
    bf_arena_free(&next.arena);
    return false;
  }
  bf_arena_free(&reply->arena);
  *reply = next;
  return true;
}

/* ---- Files with a version ---- */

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
  bf_start_row(&params, version);
  bf_spool_free(spool);
  return bf_store_run_rows(store, bf_sql_load_kept_version, &params, read_piece, &(kept_body){spool}, error);
}

/* ---- Copies from an HTTP cache ---- */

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
    bf_start_row(&copies, pending->task.key);
    bf_params_digest(&copies, pending->body_hash);
    bf_params_time(&copies, pending->reading.seen_at);
    bf_params_time(&copies, pending->reading.seen_at + pending->age);
    bf_start_row(&tasks, pending->task.key);
  }
  if (bf_store_write_rows(store, bf_sql_date_aged_replies, &copies, error))
    return bf_store_run_rows(store, bf_sql_load_aged_replies, &tasks, read_date, batch, error);
  bf_params_free(&tasks);
  return false;
}
