#include "base/stream.h"
#include "db/store/store.h"
#include "manifest/manifest.h"
#include "private.h"

#include <inttypes.h>
#include <string.h>

/* ---- The pass ---- */

static bool begin_pass(bf_store *store, void *context, bf_error *error) {
  bf_ingest *ingest = context;
  return bf_store_begin_pass(store, bf_source_is_polled(ingest->source), &ingest->state, error);
}

bool bf_ingest_begin(bf_ingest *ingest, bf_source *source, bf_report *report, bf_error *error) {
  *ingest = (bf_ingest){source, report};
  *report = bf_report_start(source->adapter->name);
  bf_log_set_context(source->adapter->name, BF_NONE);
  if (!bf_source_use_store(source, begin_pass, ingest, error))
    return false;
  report->cycle = ingest->state.cycle;
  report->budget_used = ingest->state.budget_used;
  ingest->committer = bf_committer_new(source, report);
  bf_log_set_context(source->adapter->name, report->cycle);
  return true;
}

void bf_ingest_commit_the_rest(bf_ingest *ingest, bf_error *ended_by) {
  bf_error error;
  if (ended_by->kind < BF_ERROR_LEASE && !bf_committer_flush(ingest->committer, &error) &&
      ended_by->kind != BF_ERROR_INTERRUPTED)
    *ended_by = error;
}

typedef struct {
  const bf_pass_summary *summary;
  bf_source_totals *totals;
} ending;

static bool end_pass(bf_store *store, void *context, bf_error *error) {
  const ending *asked = context;
  return bf_store_end_pass(store, asked->summary, asked->totals, error);
}

void bf_ingest_end(bf_ingest *ingest, bf_pass_summary summary, bf_error *ended_by) {
  bf_source *source = ingest->source;
  bf_report *report = ingest->report;
  bf_committer_free(ingest->committer);
  bf_split_reply_free(&ingest->split);
  summary.error = ended_by->kind ? ended_by->message : report->failed ? report->last_failure.message : NULL;
  summary.error_scope = ended_by->kind ? NULL : report->last_failed_scope;
  static const char *const kinds[] = {[BF_MODE_DAEMON] = "tick",
                                      [BF_MODE_BACKFILL] = "backfill",
                                      [BF_MODE_IMPORT] = "import",
                                      [BF_MODE_REPLAY] = "replay"};
  summary.counts = (bf_pass_counts){kinds[source->mode],
                                    report->cycle,
                                    report->requests,
                                    report->tally.added,
                                    report->failed,
                                    bf_time_monotonic() - report->started_at,
                                    ended_by->kind != BF_ERROR_NONE};
  /* A replay or an import must not remove what it is there to read. */
  summary.keep_replies = bf_source_is_polled(source) ? source->settings->keep_replies : BF_NEVER;
  /* Only what the source did is worth recording, and only a working database can take it. */
  if (ended_by->kind == BF_ERROR_NONE || ended_by->kind == BF_ERROR_SYSTEM)
    (void)!bf_source_use_store(source, end_pass, &(ending){&summary, &report->totals}, ended_by);
  if (ingest->reads_again && !ended_by->kind)
    report->tally.rejected = BF_MIN(report->tally.rejected, report->totals.open_rejects);
  bf_report_finish(report);
  bf_log_set_context(source->adapter->name, BF_NONE);
}

bool bf_ingest_use_store(bf_ingest *ingest, bf_store_operation operation, void *context, bf_error *error) {
  return bf_committer_wait(ingest->committer, error) &&
         bf_source_use_store(ingest->source, operation, context, error);
}

typedef struct {
  const bf_map *states;
  bf_time as_of;
} wanted_scopes;

static bool load_scopes(bf_store *store, void *context, bf_error *error) {
  const wanted_scopes *wanted = context;
  return bf_store_load_scopes(store, wanted->states, wanted->as_of, error);
}

bool bf_ingest_load_scopes(bf_ingest *ingest, const bf_map *states, bf_time as_of, bf_error *error) {
  return bf_ingest_use_store(ingest, load_scopes, &(wanted_scopes){states, as_of}, error);
}

/* ---- One reply ---- */

static bf_mapping_inputs inputs_of(const bf_ingest *ingest, const bf_incoming_reply *incoming) {
  return (bf_mapping_inputs){ingest->source->adapter, incoming->reply.task, incoming->url, incoming->notes};
}

static bool take_as_same(const bf_ingest *ingest, const bf_incoming_reply *incoming,
                         bf_pending_reply *pending, bf_receipt *receipt) {
  const bf_cached_reply *cached = incoming->cached;
  if (!cached || (!incoming->not_modified && !bf_digest_equal(cached->body_hash, pending->body_hash)))
    return false;
  bf_mapping_inputs inputs = inputs_of(ingest, incoming);
  json_t *content = bf_reply_cache_open(&inputs, cached);
  if (!content)
    return false;
  pending->fate = BF_REPLY_SAME;
  pending->body_hash = cached->body_hash;
  pending->outcome.tally = bf_reply_cache_repeat(content, &pending->mapped);
  if (!incoming->not_modified && bf_reply_cache_set_validators(content, incoming->validators))
    pending->to_cache = bf_canonical_text(&pending->arena, content);
  receipt->in_flight = bf_reply_cache_in_flight(content);
  json_decref(content);
  return true;
}

/* On its way to the database and back, a body is held several times over. */
enum { LARGEST_KEPT_PIECE = 6 << 20 };

static void keep_body(bf_pending_reply *pending, bf_bytes body) {
  if (pending->reading.replayed)
    return;
  bf_buffer compressed = {0};
  bf_compress(body, &compressed);
  if (pending->task.lines && compressed.size > LARGEST_KEPT_PIECE)
    bf_buffer_free(&compressed);
  pending->compressed_body.size = compressed.size;
  pending->compressed_body.data = bf_buffer_finish(&compressed, &pending->arena);
}

static void cache(const bf_ingest *ingest, const bf_incoming_reply *incoming, bf_pending_reply *pending) {
  bf_mapping_inputs inputs = inputs_of(ingest, incoming);
  json_t *content = bf_reply_cache_make(&inputs, &pending->mapped);
  bf_reply_cache_set_validators(content, incoming->validators);
  if (incoming->reply.task->watched)
    bf_news_remember(content, &pending->mapped);
  pending->to_cache = bf_canonical_text_of_new(&pending->arena, content);
}

typedef struct {
  const bf_pending_reply *pending;
  bf_notes notes;
} replaced_notes;

static bool load_replaced(bf_store *store, void *context, bf_error *error) {
  const replaced_notes *wanted = context;
  return bf_store_load_replaced_notes(store, wanted->pending->task.scope, wanted->pending->reading.seen_at,
                                      wanted->notes, error);
}

static bool find_replaced_notes(bf_ingest *ingest, const bf_pending_reply *pending, bf_notes *notes,
                                bf_error *error) {
  if (!pending->age)
    return true;
  *notes = (bf_notes){{json_object(), json_object()}};
  return (!bf_committer_has_notes(ingest->committer, pending->task.scope) ||
          bf_committer_flush(ingest->committer, error)) &&
         bf_ingest_use_store(ingest, load_replaced, &(replaced_notes){pending, *notes}, error);
}

static bool reject_long_line(const bf_ingest *ingest, bf_pending_reply *pending) {
  bf_arena *arena = &pending->arena;
  bf_reject(&pending->mapped,
            bf_arena_format(arena, "long line %s of %s", bf_digest_start(arena, pending->body_hash, 16),
                            pending->task.key),
            bf_arena_format(arena,
                            "line %" PRId64 ": longer than the limit of %" PRId64 " bytes (max-reply-size)",
                            pending->piece.lines_before + 1, ingest->source->settings->max_reply_size));
  return true;
}

/* Returns whether there is anything to commit: a reply that was not understood is kept for a replay. */
static bool map(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_notes replaced,
                bf_pending_reply *pending, bf_receipt *receipt) {
  bf_reply reply = incoming->reply;
  reply.can_ask_again &= !bf_digest_equal(incoming->previous_body, pending->body_hash);
  reply.is_piece = incoming->piece.kind != BF_WHOLE;
  reply.lines_before = incoming->piece.lines_before;
  const bf_adapter *adapter = ingest->source->adapter;
  bool has_newer_notes =
      json_object_size(replaced.of[BF_THIS_SCOPE]) || json_object_size(replaced.of[BF_WHOLE_SOURCE]);
  if (incoming->piece.kind == BF_TOO_LONG ? reject_long_line(ingest, pending)
      : has_newer_notes ? bf_map_with_past_notes(&pending->mapped, adapter, &reply, incoming->notes, replaced,
                                                 &receipt->cause)
                        : bf_map_reply(&pending->mapped, adapter, &reply, incoming->notes, &receipt->cause)) {
    pending->fate = BF_REPLY_MAPPED;
    keep_body(pending, reply.body);
    if (bf_reading_is_live(&pending->reading) && !incoming->was_kept && !pending->mapped.drift &&
        pending->compressed_body.size)
      pending->kept_version = pending->task.version;
    bf_split_reply_add(&ingest->split, pending, reply.body);
    receipt->in_flight = bf_mapped_reply_in_flight(&pending->mapped);
    if (bf_reading_is_live(&pending->reading) && !pending->age)
      pending->mapped_at = bf_source_now(ingest->source);
    if (incoming->is_cacheable && !has_newer_notes && pending->is_complete && !pending->earlier_rejects.count)
      cache(ingest, incoming, pending);
  } else {
    pending->fate = BF_REPLY_NOT_UNDERSTOOD;
    receipt->verdict = BF_NOT_TAKEN;
    bf_mapped_reply_free(&pending->mapped);
    if (receipt->cause.kind != BF_ERROR_INVALID || incoming->may_be_ignored)
      return false;
    keep_body(pending, reply.body);
  }
  return true;
}

bool bf_ingest_reply(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_receipt *receipt,
                     bf_error *error) {
  bf_pending_reply *pending =
      bf_pending_reply_new(incoming->reply.task, incoming->benchmark, incoming->url, incoming->reading);
  pending->body_hash = bf_reply_digest(ingest->source->adapter, &incoming->reply);
  pending->age = incoming->age;
  pending->piece = incoming->piece;
  pending->is_filtered = ingest->is_filtered;
  *receipt = (bf_receipt){BF_TAKEN, .body_hash = pending->body_hash, .seen_at = incoming->reading.seen_at,
                          .in_flight = BF_NONE};

  bool to_commit = take_as_same(ingest, incoming, pending, receipt), going_on = true;
  bf_notes replaced = {0};
  /* A note changed while the request was out. */
  if (!to_commit && incoming->not_modified)
    receipt->verdict = BF_NEEDS_BODY;
  else if (!to_commit && (going_on = find_replaced_notes(ingest, pending, &replaced, error)))
    to_commit = map(ingest, incoming, replaced, pending, receipt);
  json_decref(replaced.of[BF_THIS_SCOPE]);
  json_decref(replaced.of[BF_WHOLE_SOURCE]);
  if (!to_commit) {
    bf_pending_reply_free(pending);
    return going_on;
  }
  receipt->mapped = receipt->verdict == BF_TAKEN ? &pending->mapped : NULL;
  return bf_committer_add(ingest->committer, pending, error);
}

/* ---- A reply in pieces ---- */

/* What is mapped from this much fills about one batch. */
enum { PIECE_SIZE = 1 << 19 };
/* After so many that were not taken, the file is not of its kind. */
enum { MOST_REFUSED_PIECES = 3 };

bool bf_ingest_lines(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_stream *stream,
                     bf_receipt *receipt, bf_error *error) {
  bf_pieces pieces = {stream, PIECE_SIZE, (size_t)ingest->source->settings->max_reply_size};
  bf_receipt refused = {BF_TAKEN};
  bool going_on = true;
  for (int refusals = 0; going_on && refusals < MOST_REFUSED_PIECES && bf_pieces_next(&pieces);) {
    bf_incoming_reply piece = *incoming;
    piece.reply.body = pieces.text;
    piece.piece = pieces.piece;
    piece.reply.can_ask_again &= bf_piece_is_last(pieces.piece);
    piece.cached = pieces.piece.kind == BF_WHOLE ? incoming->cached : NULL;
    going_on = bf_ingest_reply(ingest, &piece, receipt, error);
    if (receipt->verdict != BF_TAKEN && !refusals++)
      refused = *receipt;
    /* A long line is not left to wait in memory beside the next. */
    if (going_on && !bf_piece_is_last(pieces.piece))
      going_on =
          (pieces.text.size < 4 * (size_t)PIECE_SIZE || bf_committer_flush(ingest->committer, error)) &&
          bf_may_go_on(error);
  }
  if (!bf_pieces_close(&pieces, &refused.cause))
    refused.verdict = BF_NOT_TAKEN;
  if (refused.verdict != BF_TAKEN)
    *receipt = refused;
  return going_on;
}

void bf_ingest_fail(bf_ingest *ingest, const char *event, bf_reply_name name, const char *cause) {
  bf_account_failure(ingest->source, ingest->report, event, name, cause);
}
