#include "private.h"

#include <stdlib.h>
#include <string.h>

/* Readings with one date lie microseconds apart, and so within this of it. */
#define TIE_REACH BF_SECOND

const bf_board_content *bf_window_content_of(const bf_board_window *self, const bf_ledger_span *span) {
  bf_board_content *content = bf_arena_copy(self->arena, &span->content, sizeof *content);
  if (!span->doubted && !span->has_unreadable)
    content->entries = bf_board_entries_at(self->arena, self->board, span->first_read_at);
  return content;
}

bool bf_window_spares_polls(const bf_board_window *self) {
  return self->step->reading->origin == BF_IMPORTED_UNDATED && self->board->first_poll_at != BF_NONE;
}

static bool is_settled(const bf_board_window *self, const bf_ledger_span *span) {
  return (span->first_read_at < span->last_read_at && !span->has_unreadable) ||
         (bf_window_spares_polls(self) && span->last_read_at >= self->board->first_poll_at);
}

/* load_spans in store/sql/boards.sql loads no less than this. */
void bf_window_choose_spans(bf_board_window *self, bf_time since, bf_time until) {
  const bf_ledger_spans *spans = &self->board->spans;
  for (; self->end < spans->count && !self->settled; self->end++) {
    const bf_ledger_span *span = &spans->items[self->end];
    if (span->first_read_at < since - TIE_REACH)
      self->first = self->end;
    else if (span->first_read_at > until && is_settled(self, span))
      self->settled = span;
  }
  self->before = self->first ? &spans->items[self->first - 1] : NULL;
}

void bf_window_list_readings(bf_board_window *self) {
  for (size_t i = self->first; i < self->end; i++) {
    const bf_ledger_span *span = &self->board->spans.items[i];
    const bf_board_content *content = bf_window_content_of(self, span);
    BF_PUSH(self->arena, self->readings, (bf_dated_content){span->first_read_at, content});
    BF_EACH (time, self->board->read_times)
      if (span->first_read_at < *time && *time < span->last_read_at)
        BF_PUSH(self->arena, self->readings, (bf_dated_content){*time, content});
    if (span->last_read_at > span->first_read_at)
      BF_PUSH(self->arena, self->readings, (bf_dated_content){span->last_read_at, content});
  }
}

static bf_dated_content *reading_at(const bf_board_window *self, bf_time at) {
  BF_EACH (reading, self->readings)
    if (reading->at == at)
      return reading;
  return NULL;
}

static bool is_newer(const bf_board_content *a, const bf_board_content *b) {
  if (a->newest_submission_at != b->newest_submission_at)
    return a->newest_submission_at > b->newest_submission_at;
  return memcmp(a->fingerprint.bytes, b->fingerprint.bytes, sizeof a->fingerprint.bytes) > 0;
}

static int by_time(const void *left, const void *right) {
  const bf_dated_content *a = left, *b = right;
  return (a->at > b->at) - (a->at < b->at);
}

static void push_reading(bf_board_window *self, bf_dated_content added) {
  BF_PUSH(self->arena, self->readings, added);
  BF_PUSH(self->arena, self->board->read_times, added.at);
  BF_PUSH(self->arena, self->board->new_read_times, added.at);
}

bool bf_window_insert_reading(bf_board_window *self, bf_dated_content added) {
  for (bf_dated_content *other; (other = reading_at(self, added.at)); added.at--) {
    const bf_board_content *there = other->content;
    if (bf_digest_equal(there->fingerprint, added.content->fingerprint))
      return false;
    if (is_newer(added.content, there)) {
      other->content = added.content;
      added.content = there;
    }
  }
  push_reading(self, added);
  BF_SORT(self->readings, by_time);
  return true;
}

void bf_window_insert_readings(bf_board_window *self, const bf_board_readings *all) {
  size_t known = self->readings.count;
  BF_LIST(bf_dated_content) ties = {0};
  BF_EACH (equal, *all) {
    BF_PUSH(self->arena, self->polls, equal->polled_at);
    BF_EACH (time, equal->read_times) {
      bf_dated_content added = {*time, &equal->content};
      const bf_dated_content *there =
          known ? bsearch(&added, self->readings.items, known, sizeof added, by_time) : NULL;
      if (!there)
        push_reading(self, added);
      else if (!bf_digest_equal(there->content->fingerprint, added.content->fingerprint))
        BF_PUSH(self->arena, ties, added);
    }
  }
  BF_SORT(self->readings, by_time);
  BF_EACH (tie, ties)
    bf_window_insert_reading(self, *tie);
}

void bf_window_join_readings(bf_board_window *self) {
  bf_stretch *last = NULL;
  BF_EACH (reading, self->readings) {
    if (last && bf_digest_equal(last->content->fingerprint, reading->content->fingerprint)) {
      last->last_read_at = reading->at;
      last->content = reading->content;
    } else {
      BF_PUSH(self->arena, self->stretches, (bf_stretch){reading->at, reading->at, reading->content});
      last = &self->stretches.items[self->stretches.count - 1];
    }
  }
}
