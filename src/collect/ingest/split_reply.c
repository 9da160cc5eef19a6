/* A long reply of JSON Lines comes in pieces, and each is mapped and committed as a reply of its own. This
 * makes them count as one: the last piece gets the follow-ups, the notes and the rejects of all, and of runs
 * with one external id only the first is kept. */
#include "private.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The starts of two digests, since a file can have a million rows. */
typedef struct {
  unsigned char id[12], fingerprint[4];
} seen_run;

static int by_id(const void *left, const void *right) {
  return memcmp(left, right, sizeof((seen_run){0}).id);
}

static bool is_first_with_its_id(bf_split_reply *self, bf_mapped_reply *mapped, const bf_mapped_row *row) {
  bf_digest id = bf_digest_of_bytes(bf_bytes_of(row->row.external_id));
  seen_run *run = BF_NEW(&self->gathered.arena, seen_run);
  memcpy(run->id, &id, sizeof run->id);
  memcpy(run->fingerprint, &row->run->fingerprint, sizeof run->fingerprint);
  seen_run **first = tsearch(run, &self->runs, by_id);
  if (!first)
    abort();
  if (memcmp(*first, run, sizeof *run) != 0)
    bf_reject(mapped, bf_arena_format(&mapped->arena, "another %s", row->row.external_id),
              "an earlier line has another result under this id");
  return *first == run;
}

static void drop_repeated_runs(bf_split_reply *self, bf_mapped_reply *mapped) {
  size_t kept = 0;
  BF_EACH (row, mapped->rows)
    if (!row->run || is_first_with_its_id(self, mapped, row))
      mapped->rows.items[kept++] = *row;
  mapped->rows.count = kept;
}

static void leave_to_arena(void *run) {
  (void)run;
}

static void copy_follow_ups_and_notes(bf_mapped_reply *to, const bf_mapped_reply *from) {
  BF_EACH (scope, from->scopes)
    bf_announce(to, scope);
  BF_EACH (task, from->tasks)
    bf_follow(to, task);
  BF_EACH (note, from->notes)
    bf_recall(to, note->reach, note->key);
}

void bf_split_reply_add(bf_split_reply *self, bf_pending_reply *pending, bf_bytes body) {
  bf_mapped_reply *gathered = &self->gathered;
  pending->is_complete = pending->piece.kind == BF_WHOLE;
  if (pending->is_complete)
    return;
  if (!pending->piece.lines_before || !bf_text_equal(self->task, pending->task.key) ||
      self->seen_at != pending->reading.seen_at) {
    bf_split_reply_clear(self);
    self->task = bf_arena_text(&gathered->arena, pending->task.key);
    self->seen_at = pending->reading.seen_at;
    self->is_unbroken = true;
  }
  drop_repeated_runs(self, &pending->mapped);
  self->is_unbroken &= self->next_line == pending->piece.lines_before && !gathered->error.kind;
  int64_t lines = pending->piece.kind == BF_TOO_LONG ? 1 : (int64_t)bf_bytes_count_newlines(body);
  self->next_line = pending->piece.lines_before + lines;
  self->is_kept_in_part |= pending->piece.kind == BF_TOO_LONG || !pending->compressed_body.size;
  if (!bf_piece_is_last(pending->piece)) {
    copy_follow_ups_and_notes(gathered, &pending->mapped);
    BF_EACH (reject, pending->mapped.rejects)
      if (!reject->is_row)
        bf_reject(gathered, reject->item, NULL);
    return;
  }
  pending->is_complete = self->is_unbroken;
  if (!self->is_unbroken || self->is_kept_in_part)
    pending->kept_version = NULL;
  if (self->is_unbroken) {
    copy_follow_ups_and_notes(&pending->mapped, gathered);
    BF_EACH (reject, gathered->rejects)
      BF_PUSH(&pending->arena, pending->earlier_rejects, bf_arena_text(&pending->arena, reject->item));
  }
  bf_split_reply_clear(self);
}

void bf_split_reply_clear(bf_split_reply *self) {
  tdestroy(self->runs, leave_to_arena);
  bf_mapped_reply_free(&self->gathered);
  *self = (bf_split_reply){0};
}
