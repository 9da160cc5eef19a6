#include "adapter/harvest.h"

static void find_drift(bf_harvest *harvest) {
  size_t rows = harvest->rows.count + harvest->unnamed_rows, rejected = harvest->unnamed_rows;
  BF_EACH (row, harvest->rows)
    rejected += row->rejected && !row->orphan;
  if (rows < 2 || rejected < rows || !harvest->rejects.count)
    return;
  harvest->drift = bf_arena_format(&harvest->arena, "all %zu rows were rejected, the first because: %s", rows,
                                   harvest->rejects.items[0].reason);
  harvest->listing = NULL;
}

bool bf_harvest_reply(bf_harvest *harvest, const bf_adapter *adapter, const bf_reply *reply, bf_notes notes,
                      bf_error *error) {
  harvest->known = notes;
  if (!adapter->map(reply, harvest, error))
    return false;
  if (harvest->error.kind) {
    *error = harvest->error;
    return false;
  }
  find_drift(harvest);
  BF_EACH (note, harvest->notes)
    if (note->value)
      json_object_set_new(notes.of[note->reach], note->key, bf_json_read_text(note->value));
  return true;
}

void bf_harvest_free(bf_harvest *harvest) {
  bf_arena_free(&harvest->arena);
  *harvest = (bf_harvest){0};
}

bool bf_row_has_verdict(const bf_mapped_row *row) {
  return row->run || row->objection;
}

int64_t bf_harvest_in_flight(const bf_harvest *harvest) {
  int64_t highest = BF_NONE;
  BF_EACH (row, harvest->rows)
    if (!row->run && !row->rejected && row->skip == BF_SKIP_IN_FLIGHT)
      highest = BF_MAX(highest, row->row.ordinal);
  return highest;
}

bf_task bf_task_copy(bf_arena *arena, const bf_task *task) {
  return (bf_task){bf_arena_text(arena, task->key),
                   bf_arena_text(arena, task->scope),
                   bf_arena_text(arena, task->path),
                   bf_arena_text(arena, task->context),
                   task->stage,
                   task->optional};
}

bf_scope bf_scope_copy(bf_arena *arena, const bf_scope *scope) {
  return (bf_scope){bf_arena_text(arena, scope->key), bf_arena_text(arena, scope->name),
                    bf_arena_text(arena, scope->hint), scope->exact, scope->late};
}
