#include "private.h"

/* ---- What is believed ---- */

/* A cut board needs a second reading that agrees: in its own stretch, in the one before or in the next. */
static bool is_doubted(const bf_stretch *previous, const bf_stretch *this, const bf_stretch *next) {
  return this->first_read_at == this->last_read_at && bf_board_is_cut(this->content, &previous->believed) &&
         !(previous->doubted && !bf_board_is_cut(this->content, &previous->content->entries)) &&
         !(next && bf_board_confirms(this->content, next->content, &previous->believed));
}

static void judge_stretches(bf_board_window *self, bf_entries *unsure) {
  bf_stretch previous = {0};
  if (self->before)
    previous =
        (bf_stretch){.content = bf_window_content_of(self, self->before),
                     .doubted = self->before->doubted,
                     .believed = bf_board_entries_at(self->arena, self->board, self->before->first_read_at)};
  BF_EACH (each, self->stretches) {
    const bf_stretch *next = each + 1 < self->stretches.items + self->stretches.count ? each + 1 : NULL;
    *unsure = (bf_entries){0};
    if (!next && self->settled) {
      each->doubted = self->settled->doubted;
      each->believed = bf_board_entries_at(self->arena, self->board, self->settled->first_read_at);
    } else {
      each->doubted = is_doubted(&previous, each, next);
      each->believed =
          each->doubted
              ? bf_believe_presence(self->arena, &self->board->board, each->content, &previous.believed)
              : bf_believe_board(self->arena, &self->board->board, each->content, &previous.believed, unsure);
    }
    previous = *each;
  }
}

/* ---- Spans ---- */

static bf_time last_poll_in(const bf_board_window *self, const bf_stretch *within) {
  bf_time last = BF_NONE;
  BF_EACH (at, self->polls)
    if (within->first_read_at <= *at && *at <= within->last_read_at)
      last = BF_MAX(last, *at);
  BF_EACH (span, self->board->spans)
    if (within->first_read_at <= span->polled_at && span->polled_at <= within->last_read_at)
      last = BF_MAX(last, span->polled_at);
  return last;
}

static bf_ledger_span span_of(const bf_stretch *from, bf_time polled_at, const bf_ledger_span *stored) {
  return (bf_ledger_span){!stored || stored->first_read_at != from->first_read_at ||
                              stored->polled_at != polled_at || stored->last_read_at != from->last_read_at ||
                              stored->doubted != from->doubted,
                          stored ? stored->id : BF_NONE,
                          from->first_read_at,
                          from->last_read_at,
                          from->doubted,
                          from->content->unreadable.count > 0,
                          polled_at,
                          *from->content};
}

static bool continues(const bf_stretch *added, const bf_ledger_span *stored) {
  return added->first_read_at <= stored->last_read_at && stored->first_read_at <= added->last_read_at &&
         bf_digest_equal(added->content->fingerprint, stored->content.fingerprint);
}

static void replace_spans(bf_board_window *self) {
  const bf_ledger_spans *stored = &self->board->spans;
  bf_ledger_spans spans = {0};
  size_t next = 0;
  for (; next < self->first; next++)
    BF_PUSH(self->arena, spans, stored->items[next]);
  BF_EACH (each, self->stretches) {
    const bf_ledger_span *same = NULL;
    for (; next < self->end && stored->items[next].first_read_at <= each->last_read_at; next++) {
      if (!same && continues(each, &stored->items[next]))
        same = &stored->items[next];
      else
        BF_PUSH(self->arena, self->board->dropped_spans, stored->items[next].id);
    }
    self->step->outcome.changed |= !same || same->doubted != each->doubted;
    BF_PUSH(self->arena, spans, span_of(each, last_poll_in(self, each), same));
  }
  for (; next < stored->count; next++)
    BF_PUSH(self->arena, spans, stored->items[next]);
  self->board->spans = spans;
}

static void derive(bf_board_window *self, bf_entries *unsure) {
  bf_window_join_readings(self);
  judge_stretches(self, unsure);
  bf_replace_standings(self);
  replace_spans(self);
}

bool bf_board_add_reading(bf_step *step, bf_ledger_board *board, const bf_board_content *content,
                          bf_entries *unsure) {
  bf_board_window self = {step, &step->ledger->arena, board};
  bf_window_choose_spans(&self, step->reading->seen_at, step->reading->seen_at);
  bf_window_list_readings(&self);
  if (!bf_window_insert_reading(&self, (bf_dated_content){step->reading->seen_at, content}))
    return false;
  if (bf_reading_is_live(step->reading))
    self.polls = board->new_read_times;
  derive(&self, unsure);
  return true;
}

static const bf_entry *find_same_result(const bf_entries *entries, const bf_entry *wanted) {
  BF_EACH (each, *entries)
    if (each->entry.submission_id == wanted->submission_id && each->entry.rank == wanted->rank &&
        each->entry.score == wanted->score)
      return &each->entry;
  return NULL;
}

static bool only_adds_participants(const bf_board_content *added, const bf_board_content *stored) {
  bool adds = false;
  BF_EACH (mapped, added->entries) {
    const bf_entry *was = find_same_result(&stored->entries, &mapped->entry);
    if (!was || (was->participant_id && !bf_text_equal(was->participant_id, mapped->entry.participant_id)))
      return false;
    adds |= !was->participant_id && mapped->entry.participant_id;
  }
  return adds && added->entries.count == stored->entries.count &&
         added->unreadable.count == stored->unreadable.count;
}

bool bf_board_add_participants(bf_step *step, bf_ledger_board *board, const bf_board_content *content) {
  bf_board_window self = {step, &step->ledger->arena, board};
  bf_time at = step->reading->seen_at;
  const bf_ledger_span *span = NULL;
  BF_EACH (each, board->spans)
    if (each->first_read_at == at && each->polled_at == BF_NONE)
      span = each;
  if (!span || !only_adds_participants(content, bf_window_content_of(&self, span)))
    return false;
  bf_window_choose_spans(&self, at, at);
  bf_window_list_readings(&self);
  BF_EACH (reading, self.readings)
    if (at <= reading->at && reading->at <= span->last_read_at)
      reading->content = content;
  derive(&self, &(bf_entries){0});
  return true;
}

void bf_board_add_readings(bf_step *step, bf_ledger_board *board, const bf_board_readings *all, bool cuts) {
  bf_board_window self = {step, &step->ledger->arena, board, .cuts = cuts};
  bf_window_choose_spans(&self, board->since, board->until);
  bf_window_list_readings(&self);
  bf_window_insert_readings(&self, all);
  if (board->new_read_times.count)
    derive(&self, &(bf_entries){0});
}

bf_board_readings bf_board_list_readings(bf_arena *arena, bf_ledger_board *board) {
  bf_board_window self = {NULL, arena, board};
  bf_board_readings all = {0};
  BF_EACH (span, board->spans) {
    if (span->first_read_at < board->since || span->first_read_at > board->until)
      continue;
    self.first = (size_t)(span - board->spans.items);
    self.end = self.first + 1;
    self.readings.count = 0;
    bf_window_list_readings(&self);
    bf_equal_readings equal = {.polled_at = span->polled_at, .content = *bf_window_content_of(&self, span)};
    BF_EACH (reading, self.readings)
      BF_PUSH(arena, equal.read_times, reading->at);
    BF_PUSH(arena, all, equal);
  }
  return all;
}
