/* What the poller knows of a scope before it requests anything: its notes, how much of its list has been
 * read, and the reply cache. That has the hash of each task's last reply, so that an equal one need not be
 * mapped. */
#include "manifest/manifest.h"
#include "private.h"

void bf_scope_state_clear(bf_scope_state *state) {
  json_decref(state->notes);
  bf_arena_free(&state->arena);
  *state = (bf_scope_state){
      .scope = state->scope, .last_page = {.from = BF_NONE, .from_at = BF_NONE}, .lowest_stored = BF_NONE};
}

static bool read_note(bf_record *record, void *states) {
  bf_scope_state *state = bf_map_get(states, bf_record_text(record));
  const char *key = bf_record_text(record);
  json_object_set_new(state->notes, key, bf_json_read_text(bf_record_text(record)));
  return true;
}

static bool read_cached_reply(bf_record *record, void *states) {
  bf_scope_state *state = bf_map_get(states, bf_record_text(record));
  const char *task = bf_read_text(&state->arena, record);
  bf_cached_reply *cached = BF_NEW(&state->arena, bf_cached_reply);
  cached->body_hash = bf_record_digest(record);
  cached->content = bf_read_text(&state->arena, record);
  bf_map_put(&state->cached_replies, &state->arena, task, cached);
  return true;
}

static bool read_coverage(bf_record *record, void *states) {
  bf_scope_state *state = bf_map_get(states, bf_record_text(record));
  bf_range range = {0};
  bf_column_range(BF_LOADING(record, &state->arena), &range);
  BF_PUSH(&state->arena, state->coverage, range);
  state->has_filled_page = bf_record_boolean(record);
  return true;
}

static bool read_last_page(bf_record *record, void *states) {
  bf_scope_state *state = bf_map_get(states, bf_record_text(record));
  state->last_page_is_short = bf_record_boolean(record);
  state->last_page.from = bf_record_integer(record);
  state->last_page.from_at = bf_record_time(record);
  state->lowest_stored = bf_record_integer(record);
  if (state->last_page_is_short)
    state->lowest_of_whole_list = state->last_page.from;
  return true;
}

static bool load(bf_store *store, const char *sql, bf_params params, const bf_map *states,
                 bf_record_reader reader, bf_error *error) {
  bf_params_key_rows(&params, states);
  return bf_store_run_rows(store, sql, &params, reader, (void *)states, error);
}

bool bf_store_load_scopes(bf_store *store, const bf_map *states, bf_time as_of, bf_error *error) {
  BF_EACH (entry, *states) {
    bf_scope_state_clear(entry->value);
    ((bf_scope_state *)entry->value)->notes = json_object();
  }
  bf_params dated = bf_source_params(store);
  bf_params_time(&dated, as_of);
  if (!load(store, bf_sql_load_notes, dated, states, read_note, error))
    return false;
  /* Only a poll, which wants the newest notes, has a use for the rest. */
  return as_of != BF_NEVER ||
         (load(store, bf_sql_load_cached_replies, bf_source_params(store), states, read_cached_reply,
               error) &&
          load(store, bf_sql_load_last_pages, bf_source_params(store), states, read_last_page, error) &&
          load(store, bf_sql_load_coverage, bf_source_params(store), states, read_coverage, error));
}

/* ---- The reply cache ---- */

bool bf_reply_cache_confirm(bf_store *store, const bf_batch *batch, bf_error *error) {
  static const char *const statements[] = {bf_sql_confirm_cached_replies, bf_sql_confirm_cached_boards};
  for (size_t i = 0; i < BF_COUNT(statements); i++) {
    bf_params params = bf_source_params(store);
    BF_EACH (each, batch->replies) {
      if ((*each)->fate != BF_REPLY_SAME)
        continue;
      bf_start_row(&params, (*each)->task.scope);
      bf_params_text(&params, (*each)->task.key);
      bf_params_digest(&params, (*each)->body_hash);
      bf_params_time(&params, (*each)->reading.seen_at);
      bf_params_text(&params, (*each)->to_cache);
    }
    if (!bf_store_write_rows(store, statements[i], &params, error))
      return false;
  }
  return true;
}

static bool is_cached(const bf_pending_reply *pending) {
  return pending->fate == BF_REPLY_MAPPED && pending->to_cache && !pending->outcome.unsettled;
}

/* A cached reply says that the database agrees with that reply. After a poll that is not cached, its task's
 * no longer does. After a change from an import or a replay, none of its scope's may. */
static bool forget_cached_replies(bf_store *store, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    const bf_pending_reply *pending = *each;
    bool polled = bf_reading_is_live(&pending->reading);
    if (polled && pending->fate != BF_REPLY_SAME && !is_cached(pending)) {
      bf_start_row(&params, pending->task.scope);
      bf_params_text(&params, pending->task.key);
    } else if (!polled && pending->outcome.changed) {
      bf_start_row(&params, pending->task.scope);
      bf_params_text(&params, NULL);
    }
  }
  return bf_store_write_rows(store, bf_sql_forget_cached_replies, &params, error);
}

static const char *list_text(bf_arena *arena, json_t *list) {
  const char *text = json_array_size(list) ? bf_canonical_text(arena, list) : NULL;
  json_decref(list);
  return text;
}

static const char *defined_benchmarks(bf_arena *arena, const bf_mapped_reply *reply) {
  json_t *keys = json_array();
  BF_EACH (defined, reply->benchmarks)
    json_array_append_new(keys, json_string(defined->benchmark.key));
  return list_text(arena, keys);
}

static const char *shown_boards(bf_ledger *ledger, const bf_mapped_reply *reply) {
  json_t *boards = json_array();
  BF_EACH (shown, reply->boards) {
    const bf_ledger_board *board = bf_ledger_board_of(ledger, &shown->board);
    if (board->id != BF_NONE)
      json_array_append_new(
          boards, json_pack("[I s]", (json_int_t)board->id,
                            bf_digest_format(board->fingerprint).text + sizeof BF_DIGEST_PREFIX - 1));
  }
  return list_text(&ledger->arena, boards);
}

static bool save_cached_replies(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  bf_params params = bf_source_params(store);
  BF_EACH (each, batch->replies) {
    const bf_mapped_reply *reply = &(*each)->mapped;
    if (!is_cached(*each))
      continue;
    bf_start_row(&params, (*each)->task.scope);
    bf_params_text(&params, (*each)->task.key);
    bf_params_digest(&params, (*each)->body_hash);
    bf_params_text(&params, defined_benchmarks(&ledger->arena, reply));
    bf_params_text(&params, reply->listing ? reply->listing->benchmark : NULL);
    bf_params_text(&params, shown_boards(ledger, reply));
    bf_params_text(&params, (*each)->to_cache);
  }
  return bf_store_write_rows(store, bf_sql_save_cached_replies, &params, error);
}

bool bf_reply_cache_save(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  return forget_cached_replies(store, batch, error) && save_cached_replies(store, ledger, batch, error);
}
