/* The start and the end of a pass, and the first part of a reply's way: from its body to a mapped reply that
 * waits for its commit. bf_ingest_reply() has the steps. */
#include "private.h"

#include <inttypes.h>
#include <stdlib.h>

/* On its way to the database and back, a body is held several times over. */
enum { LARGEST_KEPT_PIECE = 6 << 20 };
/* What is mapped from this much fills about one batch. */
enum { PIECE_SIZE = 1 << 19 };
/* After so many pieces that were not understood, the rest of a file is not tried. */
enum { MOST_REFUSED_PIECES = 3 };

/* ---- The pass ---- */

static bool begin_pass(bf_store *store, void *context, bf_error *error) {
  bf_ingest *ingest = context;
  return bf_store_begin_pass(store, bf_source_is_polled(ingest->source), &ingest->state, error);
}

bool bf_ingest_begin(bf_ingest *ingest, bf_source *source, bf_report *report, bf_error *error) {
  *ingest = (bf_ingest){source, report};
  *report = (bf_report){.source = source->adapter->name,
                        .started_at = bf_time_monotonic(),
                        .whole_from = BF_NONE,
                        .totals.last_success_at = BF_NONE};
  bf_log_set_context(source->adapter->name, BF_NONE);
  if (!bf_source_use_store(source, begin_pass, ingest, error)) {
    bf_source_report_clock(source, error);
    return false;
  }
  report->cycle = ingest->state.cycle;
  report->budget_used = ingest->state.budget_used;
  ingest->waiting = json_object();
  ingest->committer = bf_committer_new(ingest);
  ingest->split = bf_alloc(sizeof *ingest->split);
  bf_log_set_context(source->adapter->name, report->cycle);
  return true;
}

void bf_ingest_commit_the_rest(bf_ingest *ingest, bf_error *ended_by) {
  if (ended_by->kind >= BF_ERROR_LEASE)
    return; /* nothing more can be written */
  bf_error error;
  if (!bf_committer_flush(ingest->committer, &error) && ended_by->kind != BF_ERROR_INTERRUPTED)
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
  bf_split_reply_clear(ingest->split);
  free(ingest->split);
  bf_dry_run_forget_boards(&source->store);
  bf_scope_state_clear(&ingest->source_wide);
  json_decref(ingest->unwritten_notes);
  if (json_object_size(ingest->waiting))
    bf_tally_skip(&report->tally, "no_definition", (int64_t)json_object_size(ingest->waiting));
  json_decref(ingest->waiting);
  if (ended_by->kind) {
    summary.error = ended_by->message;
  } else if (report->failed) {
    summary.error = report->last_failure.message;
    summary.error_scope = report->last_failed_scope;
  }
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
  /* A pass that was stopped, or that lost its database, its lease or its clock, says nothing about the
   * source. */
  if (ended_by->kind == BF_ERROR_NONE || ended_by->kind == BF_ERROR_SYSTEM)
    (void)!bf_source_use_store(source, end_pass, &(ending){&summary, &report->totals}, ended_by);
  if (ingest->reads_again && !ended_by->kind)
    report->tally.rejected = BF_MIN(report->tally.rejected, report->totals.open_rejects);
  bf_source_report_clock(source, ended_by);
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
} scopes_to_load;

static bool load_scopes(bf_store *store, void *context, bf_error *error) {
  const scopes_to_load *asked = context;
  return bf_store_load_scopes(store, asked->states, asked->as_of, error);
}

bool bf_ingest_load_scopes(bf_ingest *ingest, const bf_map *states, bf_time as_of, bf_error *error) {
  return bf_ingest_use_store(ingest, load_scopes, &(scopes_to_load){states, as_of}, error);
}

/* ---- One reply ---- */

static bf_mapping_inputs inputs_of(const bf_ingest *ingest, const bf_incoming_reply *incoming) {
  return (bf_mapping_inputs){ingest->source->adapter, incoming->reply.task, incoming->url, incoming->notes};
}

/* Fills in the pending reply from the reply cache, if that has the same body and the same inputs. */
static bool take_from_cache(const bf_ingest *ingest, const bf_incoming_reply *incoming,
                            bf_pending_reply *pending, bf_receipt *status) {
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
  status->in_flight = bf_json_integer(content, "in_flight");
  json_decref(content);
  return true;
}

typedef struct {
  const bf_pending_reply *pending;
  bf_notes into;
} notes_to_load;

static bool load_replaced(bf_store *store, void *context, bf_error *error) {
  const notes_to_load *asked = context;
  return bf_store_load_replaced_notes(store, asked->pending->task.scope, asked->pending->reading.seen_at,
                                      asked->into, error);
}

/* For a reply that a cache had held: the earlier values of the adapter's notes that have changed since. */
static bool find_replaced_notes(bf_ingest *ingest, const bf_pending_reply *pending, bf_notes *notes,
                                bf_error *error) {
  if (!pending->age)
    return true;
  if (bf_committer_has_notes(ingest->committer, pending->task.scope) &&
      !bf_committer_flush(ingest->committer, error))
    return false;
  *notes = (bf_notes){{json_object(), json_object()}};
  return bf_ingest_use_store(ingest, load_replaced, &(notes_to_load){pending, *notes}, error);
}

static bool has_any(bf_notes notes) {
  return json_object_size(notes.of[BF_THIS_SCOPE]) || json_object_size(notes.of[BF_WHOLE_SOURCE]);
}

/* An old reply is mapped with the notes of its time, and does not overwrite later ones. */
static bool map_with_past_notes(bf_mapped_reply *mapped, const bf_adapter *adapter, const bf_reply *reply,
                                bf_notes notes, bf_notes replaced, bf_error *error) {
  bf_notes past = notes;
  for (size_t i = 0; i < BF_COUNT(past.of); i++) {
    past.of[i] = json_copy(notes.of[i]);
    json_object_update(past.of[i], replaced.of[i]);
  }
  bool done = bf_map_reply(mapped, adapter, reply, past, error);
  BF_EACH (note, mapped->notes)
    if (done && note->value && !json_object_get(replaced.of[note->reach], note->key))
      json_object_set(notes.of[note->reach], note->key, json_object_get(past.of[note->reach], note->key));
  for (size_t i = 0; i < BF_COUNT(past.of); i++)
    json_decref(past.of[i]);
  mapped->known = notes;
  return done;
}

/* Returns whether the adapter understood the reply. */
static bool map(const bf_ingest *ingest, const bf_incoming_reply *incoming, bf_notes replaced,
                bf_pending_reply *pending, bf_error *cause) {
  if (incoming->piece.kind == BF_TOO_LONG) {
    bf_arena *arena = &pending->arena;
    const char *item = bf_arena_format(arena, "long line %s of %s",
                                       bf_digest_start(arena, pending->body_hash, 16), pending->task.key);
    bf_reject(&pending->mapped, item,
              bf_arena_format(arena,
                              "line %" PRId64 ": longer than the limit of %" PRId64 " bytes (max-reply-size)",
                              pending->piece.lines_before + 1, ingest->source->settings->max_reply_size));
    return true;
  }
  bf_reply reply = incoming->reply;
  reply.read_at = incoming->reading.seen_at;
  reply.is_piece = incoming->piece.kind != BF_WHOLE;
  reply.lines_before = incoming->piece.lines_before;
  const bf_adapter *adapter = ingest->source->adapter;
  if (has_any(replaced))
    return map_with_past_notes(&pending->mapped, adapter, &reply, incoming->notes, replaced, cause);
  return bf_map_reply(&pending->mapped, adapter, &reply, incoming->notes, cause);
}

/* A file cannot have been saved before its board's newest entry was submitted. */
static void date_after_entries(const bf_ingest *ingest, bf_pending_reply *pending) {
  bf_reading *reading = &pending->reading;
  if (ingest->source->mode != BF_MODE_IMPORT)
    return;
  BF_EACH (board, pending->mapped.boards)
    BF_EACH (mapped, board->entries)
      if (mapped->entry.submitted_at < bf_source_now(ingest->source))
        reading->seen_at = BF_MAX(reading->seen_at, mapped->entry.submitted_at);
  if (reading->origin == BF_IMPORTED)
    reading->effective_at = reading->seen_at;
}

/* Compresses the body, which is stored for a later replay. */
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

/* Adds what is stored beside a mapped reply: its body, and its entry in the reply cache. */
static void keep_mapped(bf_ingest *ingest, const bf_incoming_reply *incoming, bool may_cache,
                        bf_pending_reply *pending) {
  bool is_live = bf_reading_is_live(&pending->reading);
  pending->fate = BF_REPLY_MAPPED;
  keep_body(pending, incoming->reply.body);
  if (is_live && !incoming->was_kept && !pending->mapped.drift && pending->compressed_body.size)
    pending->kept_version = pending->task.version;
  if (is_live && !pending->age)
    pending->mapped_at = bf_source_now(ingest->source);
  bf_split_reply_add(ingest->split, pending, incoming->reply.body);
  if (may_cache && pending->is_complete && !pending->earlier_rejects.count) {
    bf_mapping_inputs inputs = inputs_of(ingest, incoming);
    json_t *content = bf_reply_cache_make(&inputs, &pending->mapped, incoming->validators);
    pending->to_cache = bf_canonical_text_of_new(&pending->arena, content);
  }
}

bool bf_ingest_reply(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_receipt *status,
                     bf_error *error) {
  bf_pending_reply *pending =
      bf_pending_reply_new(incoming->reply.task, incoming->benchmark, incoming->url, incoming->reading);
  pending->body_hash = bf_reply_digest(ingest->source->adapter, &incoming->reply);
  pending->age = incoming->age;
  pending->piece = incoming->piece;
  pending->is_filtered = ingest->is_filtered;
  *status = (bf_receipt){BF_TAKEN, .seen_at = incoming->reading.seen_at, .in_flight = BF_NONE};

  bool going_on = true, is_stored = false;
  bf_notes replaced = {0};
  if (take_from_cache(ingest, incoming, pending, status)) {
    status->mapped = &pending->mapped;
    is_stored = true;
  } else if (incoming->not_modified) {
    status->verdict = BF_NEEDS_BODY;
  } else if (!find_replaced_notes(ingest, pending, &replaced, error)) {
    going_on = false;
  } else if (map(ingest, incoming, replaced, pending, &status->cause)) {
    date_after_entries(ingest, pending);
    keep_mapped(ingest, incoming, incoming->is_cacheable && !has_any(replaced), pending);
    status->mapped = &pending->mapped;
    status->in_flight = bf_mapped_reply_in_flight(&pending->mapped);
    is_stored = true;
  } else {
    status->verdict = BF_NOT_TAKEN;
    pending->fate = BF_REPLY_NOT_UNDERSTOOD;
    bf_mapped_reply_free(&pending->mapped);
    /* A whole reply in an unknown format is kept, so that a corrected adapter can replay it. */
    is_stored = status->cause.kind == BF_ERROR_INVALID && !incoming->may_be_ignored;
    if (is_stored)
      keep_body(pending, incoming->reply.body);
  }
  json_decref(replaced.of[BF_THIS_SCOPE]);
  json_decref(replaced.of[BF_WHOLE_SOURCE]);

  if (is_stored)
    return bf_committer_add(ingest->committer, pending, error);
  bf_pending_reply_free(pending);
  return going_on;
}

bool bf_ingest_lines(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_stream *stream,
                     bf_receipt *status, bf_error *error) {
  bf_pieces pieces = {stream, PIECE_SIZE, (size_t)ingest->source->settings->max_reply_size};
  if (bf_is_table(ingest->source->adapter, incoming->reply.task))
    pieces.size /= 4; /* a short row gives as many manifests as a long trace */
  bf_receipt refused = {BF_TAKEN};
  bool going_on = true;
  for (int refusals = 0; going_on && refusals < MOST_REFUSED_PIECES && bf_pieces_next(&pieces);) {
    bf_incoming_reply piece = *incoming;
    piece.reply.body = pieces.text;
    piece.piece = pieces.piece;
    if (pieces.piece.kind != BF_WHOLE)
      piece.cached = NULL;
    going_on = bf_ingest_reply(ingest, &piece, status, error);
    if (status->verdict != BF_TAKEN && !refusals++)
      refused = *status;
    if (!going_on || bf_piece_is_last(pieces.piece))
      continue;
    /* A long line is not left to wait in memory beside the next. */
    if (pieces.text.size >= 4 * (size_t)PIECE_SIZE)
      going_on = bf_committer_flush(ingest->committer, error);
    going_on = going_on && bf_may_go_on(error);
  }
  if (!bf_pieces_close(&pieces, &refused.cause))
    refused.verdict = BF_NOT_TAKEN;
  if (refused.verdict != BF_TAKEN)
    *status = refused;
  return going_on;
}
