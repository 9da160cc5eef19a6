/* The core's calls into an adapter, and questions about what came back. */
#include "adapter/core.h"

/* If no row at all is understood, the format has changed, and the reply proves nothing about the list. */
static void find_drift(bf_mapped_reply *mapped) {
  size_t rows = mapped->rows.count + mapped->unnamed_rows, rejected = mapped->unnamed_rows;
  BF_EACH (row, mapped->rows)
    rejected += row->rejected && !row->orphan;
  if (rows < 2 || rejected < rows || !mapped->rejects.count)
    return;
  mapped->drift = bf_arena_format(&mapped->arena, "all %zu rows were rejected, the first because: %s", rows,
                                  mapped->rejects.items[0].reason);
  mapped->listing = NULL;
}

bool bf_map_reply(bf_mapped_reply *mapped, const bf_adapter *adapter, const bf_reply *reply, bf_notes notes,
                  bf_error *error) {
  mapped->task = bf_arena_text(&mapped->arena, reply->task->key);
  mapped->adapter = adapter;
  mapped->known = notes;
  if (!adapter->map(reply, mapped, error))
    return false;
  if (mapped->error.kind) {
    *error = mapped->error;
    return false;
  }
  if (!reply->is_piece)
    find_drift(mapped);
  BF_EACH (note, mapped->notes)
    if (note->value)
      json_object_set_new(notes.of[note->reach], note->key, bf_json_read_text(note->value));
  return true;
}

bool bf_recognise(bf_mapped_reply *found, const bf_adapter *adapter, const bf_file *file, bf_error *error) {
  if (!adapter->files)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a reply of this source");
  found->adapter = adapter;
  return adapter->files->recognise(file, found, error);
}

const bf_adapter *bf_adapter_make(bf_arena *arena, const bf_adapter *type, const char *name,
                                  const bf_map *values, bf_error *error) {
  bf_adapter *copy = bf_arena_copy(arena, type, sizeof *type);
  copy->name = name;
  copy->title = name;
  copy->settings = type->configurable->configure(copy, values, arena, error);
  if (!copy->settings)
    return NULL;
  return copy;
}

void bf_mapped_reply_free(bf_mapped_reply *mapped) {
  bf_arena_free(&mapped->arena);
  *mapped = (bf_mapped_reply){0};
}

bf_digest bf_reply_digest(const bf_adapter *adapter, const bf_reply *reply) {
  if (adapter->polling && adapter->polling->digest)
    return adapter->polling->digest(reply);
  return bf_digest_of_bytes(reply->body);
}

bool bf_row_has_verdict(const bf_mapped_row *row) {
  return row->run || row->objection;
}

bool bf_row_is_in_flight(const bf_mapped_row *row) {
  return !row->run && !row->rejected && row->skip == BF_SKIP_IN_FLIGHT;
}

int64_t bf_mapped_reply_in_flight(const bf_mapped_reply *mapped) {
  int64_t highest = BF_NONE;
  BF_EACH (row, mapped->rows)
    if (bf_row_is_in_flight(row))
      highest = BF_MAX(highest, row->row.ordinal);
  return highest;
}

bool bf_same_board(const bf_board *a, const bf_board *b) {
  return bf_text_equal(a->key, b->key) && bf_text_equal(a->gpu, b->gpu) && bf_text_equal(a->stack, b->stack);
}

bf_task bf_task_copy(bf_arena *arena, const bf_task *task) {
  bf_task copy = *task;
  copy.key = bf_arena_text(arena, task->key);
  copy.scope = bf_arena_text(arena, task->scope);
  copy.path = bf_arena_text(arena, task->path);
  copy.context = bf_arena_text(arena, task->context);
  copy.version = bf_arena_text(arena, task->version);
  return copy;
}

bf_scope bf_scope_copy(bf_arena *arena, const bf_scope *scope) {
  bf_scope copy = *scope;
  copy.key = bf_arena_text(arena, scope->key);
  copy.name = bf_arena_text(arena, scope->name);
  copy.hint = bf_arena_text(arena, scope->hint);
  return copy;
}
