/* Applies one reading of a board: adds it to the board's history, notes the entrants' names, and raises
 * events if it is the newest. */
#include "private.h"

/* A sum, so that the order of the entries does not count. */
static void add_to_fingerprint(bf_digest *sum, bf_digest part) {
  for (size_t i = 0; i < sizeof sum->bytes; i++)
    sum->bytes[i] = (unsigned char)(sum->bytes[i] + part.bytes[i]);
}

static void add_unreadable(bf_arena *arena, bf_board_content *content, bf_entry entry) {
  bf_mapped_entry unreadable = {entry, "{}"};
  unreadable.fingerprint = bf_entry_fingerprint(&unreadable);
  BF_PUSH(arena, content->unreadable, unreadable);
  add_to_fingerprint(&content->fingerprint,
                     bf_digest_of_bytes(bf_bytes_of(bf_digest_format(unreadable.fingerprint).text)));
}

static bf_board_content content_of(bf_arena *arena, const bf_mapped_reply *reply,
                                   const bf_mapped_board *shown) {
  bf_board_content content = {.entries = {shown->entries.items, shown->entries.count},
                              .fingerprint = bf_digest_of_bytes(bf_bytes_of("board")),
                              .newest_submission_at = BF_NONE};
  BF_EACH (mapped, content.entries) {
    content.newest_submission_at = BF_MAX(content.newest_submission_at, mapped->entry.submitted_at);
    add_to_fingerprint(&content.fingerprint, mapped->fingerprint);
  }
  BF_EACH (entry, shown->unreadable)
    add_unreadable(arena, &content, *entry);
  /* A reject that does not say whose entry it is may be anyone's. */
  BF_EACH (reject, reply->rejects)
    if (!reject->is_entry)
      add_unreadable(arena, &content, BF_BLANK_ENTRY);
  return content;
}

static const bf_board_period *last_period(const bf_ledger_board *board) {
  return board->periods.count ? &board->periods.items[board->periods.count - 1] : NULL;
}

static void apply_names(bf_step *step, bf_ledger_board *board, const bf_mapped_board *shown,
                        const bf_entries *before, bool newest) {
  BF_EACH (mapped, shown->entries) {
    const bf_entry *entry = &mapped->entry;
    const bf_mapped_entry *was = bf_find_entrant(before, entry);
    const char *earlier_name = NULL;
    if (was && was->entry.submission_id == entry->submission_id)
      earlier_name = was->entry.participant;
    bf_apply_name(step, entry->participant_id, entry->participant, earlier_name, entry->submission_id);
    if (!newest || !was || bf_text_equal(was->entry.participant, entry->participant))
      continue;
    BF_EACH (standing, board->standings) {
      if (standing->valid_to == BF_NEVER &&
          bf_digest_equal(standing->mapped.fingerprint, mapped->fingerprint)) {
        standing->mapped.entry.participant = entry->participant;
        standing->dirty = true;
      }
    }
  }
}

/* A replay skips readings that the board has, and an undated file may not change polled standings. */
static bool is_left_out(bf_step *step, const bf_ledger_board *board) {
  const bf_reading *reading = step->reading;
  BF_EACH (period, board->periods)
    if (reading->replayed && period->first_read_at <= reading->seen_at &&
        reading->seen_at <= period->last_read_at)
      return true;
  bool is_undated = reading->origin == BF_IMPORTED_UNDATED && board->first_poll_at != BF_NONE &&
                    reading->seen_at >= board->first_poll_at;
  step->outcome.board_left_out |= is_undated;
  return is_undated || !bf_period_contains(reading->period, reading->seen_at);
}

static void describe_board(bf_step *step, bf_ledger_board *board, const bf_board *seen, bool newest) {
  const bf_reading *reading = step->reading;
  bool polled = reading->origin == BF_POLLED;
  board->dirty |= board->id == BF_NONE;
  if (polled && board->first_poll_at == BF_NONE) {
    board->first_poll_at = reading->seen_at;
    board->dirty = true;
  }
  if (!newest)
    return;
  board->became_default = polled && seen->is_default && !board->board.is_default &&
                          (!board->default_stack || reading->seen_at > board->default_read_at);
  board->dirty |= board->became_default || !bf_text_equal(board->board.name, seen->name);
  board->board.name = seen->name;
  board->board.is_default |= board->became_default;
  if (board->became_default && board->default_stack)
    bf_add_stack_event(step, &board->board, board->default_stack);
}

static void add_events(bf_step *step, const bf_ledger_board *board, const bf_entries *before,
                       const bf_entries *unsure) {
  bf_arena *arena = &step->ledger->arena;
  bf_entries known = {0}, after = bf_board_entries_at(arena, board, step->reading->seen_at);
  BF_EACH (mapped, *before)
    if (!bf_find_entrant(unsure, &mapped->entry))
      BF_PUSH(arena, known, *mapped);
  bf_add_board_events(step, &board->board, &known, &after);
}

void bf_apply_board(bf_step *step, const bf_mapped_board *shown) {
  bf_arena *arena = &step->ledger->arena;
  bf_time at = step->reading->seen_at;
  bf_ledger_board *board = bf_ledger_board_of(step->ledger, &shown->board);
  bf_board_content seen = content_of(arena, step->reading->reply, shown);
  if (step->reading->origin != BF_POLLED && bf_board_add_participants(step, board, &seen)) {
    apply_names(step, board, shown, &(bf_entries){0}, false);
    return;
  }
  if (is_left_out(step, board))
    return;
  bf_entries before = bf_board_entries_at(arena, board, at), unsure = {0};
  bool is_first = !board->periods.count, reaches_the_end = is_first || last_period(board)->last_read_at <= at;
  board->fingerprint = seen.fingerprint;
  bool added = bf_board_add_reading(step, board, &seen, &unsure);

  const bf_board_period *last = last_period(board);
  bool newest = reaches_the_end && bf_digest_equal(last->content.fingerprint, seen.fingerprint);
  /* The reply cache must not stand in for a second reading. */
  step->outcome.unsettled |= !newest || last->doubted;
  /* A copy from a cache is no second reading, so one is still expected. */
  board->needs_second_reading = newest && last->doubted && bf_reading_is_live(step->reading);
  board->dirty |= board->needs_second_reading;
  apply_names(step, board, shown, &before, newest && added);
  if (!added)
    return;
  step->outcome.board_doubted |= newest && last->doubted;
  describe_board(step, board, &shown->board, newest);
  if (newest && board->unreported_since != BF_NONE && bf_reading_is_live(step->reading)) {
    before = board->reported;
    board->unreported_since = BF_NONE;
    board->dirty = true;
  }
  if (newest && !is_first)
    add_events(step, board, &before, &unsure);
}
