#include "../private.h"

static bf_time end_of(const bf_equal_readings *equal) {
  return equal->read_times.items[equal->read_times.count - 1];
}

static void note_renamings(bf_step *step, const bf_entries *earlier, const bf_entries *later) {
  BF_EACH (mapped, *later) {
    const bf_entry *entry = &mapped->entry;
    const bf_mapped_entry *was = bf_find_entrant(earlier, entry);
    if (was && was->entry.submission_id == entry->submission_id)
      bf_note_renaming(step, entry->participant_id, was->entry.participant, entry->participant);
  }
}

/* Where one archive's readings end and the other's go on, neither may have seen an entry change its name. */
static void compare_at_the_seam(bf_step *step, const bf_ledger_board *ours, const bf_board_excerpt *theirs,
                                bf_time our_end) {
  bf_arena *arena = &step->ledger->arena;
  BF_EACH (equal, theirs->readings) {
    if (end_of(equal) > our_end) {
      bf_entries last = bf_board_entries_at(arena, ours, our_end);
      note_renamings(step, &last, &equal->content.entries);
      return;
    }
  }
  BF_EACH (span, ours->spans) {
    if (ours->until == theirs->last_read_at && span->last_read_at > ours->until) {
      bf_entries next = bf_board_entries_at(arena, ours, span->first_read_at);
      note_renamings(step, &theirs->readings.items[theirs->readings.count - 1].content.entries, &next);
      return;
    }
  }
}

/* A standing has the name that its last reading gave. */
static void take_later_names(bf_ledger_board *ours, const bf_board_excerpt *theirs, bf_time our_end) {
  BF_EACH (standing, ours->standings) {
    const bf_equal_readings *last = NULL;
    BF_EACH (equal, theirs->readings)
      if (end_of(equal) > our_end && standing->valid_from <= end_of(equal) &&
          end_of(equal) < standing->valid_to)
        last = equal;
    bf_entry *entry = &standing->mapped.entry;
    const bf_mapped_entry *seen = last ? bf_find_entrant(&last->content.entries, entry) : NULL;
    if (seen && !bf_text_equal(seen->entry.participant, entry->participant)) {
      entry->participant = seen->entry.participant;
      standing->dirty = true;
    }
  }
}

static void describe(bf_ledger_board *ours, const bf_board_excerpt *theirs, bool is_newer) {
  bool polled_earlier = theirs->first_poll_at != BF_NONE &&
                        (ours->first_poll_at == BF_NONE || theirs->first_poll_at < ours->first_poll_at);
  if (polled_earlier)
    ours->first_poll_at = theirs->first_poll_at;
  if (is_newer)
    ours->board.name = theirs->board.name;
  ours->became_default = theirs->board.is_default && !ours->board.is_default &&
                         (!ours->default_stack || theirs->last_read_at > ours->default_read_at);
  ours->board.is_default |= ours->became_default;
  ours->dirty = is_newer || polled_earlier || ours->became_default;
}

void bf_merge_board(bf_step *step, const bf_board_excerpt *theirs) {
  bf_ledger_board *ours = bf_ledger_board_of(step->ledger, &theirs->board);
  bf_time our_end = ours->spans.count ? ours->spans.items[ours->spans.count - 1].last_read_at : BF_NONE;
  describe(ours, theirs, ours->until > our_end);
  compare_at_the_seam(step, ours, theirs, our_end);
  bf_board_add_readings(step, ours, &theirs->readings,
                        theirs->cuts && theirs->first_poll_at == ours->first_poll_at);
  take_later_names(ours, theirs, our_end);
  step->outcome.changed |= ours->dirty || ours->new_read_times.count;
}
