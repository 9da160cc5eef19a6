/* Which entries count after one reading of a board. Mostly those that it shows. But an entrant is not dropped
 * just because the board came cut short, or because their entry could not be read: they keep their last
 * figures, and are ranked among the others. */
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

/* By participant id, or where one has none, by name or submission. */
bool bf_same_entrant(const bf_entry *a, const bf_entry *b) {
  if (a->is_reference != b->is_reference)
    return false;
  if (a->participant_id && b->participant_id)
    return bf_text_equal(a->participant_id, b->participant_id);
  bool one_has_id = a->participant_id || b->participant_id;
  return bf_text_equal(a->participant, b->participant) ||
         (one_has_id && a->submission_id != BF_NONE && a->submission_id == b->submission_id);
}

const bf_mapped_entry *bf_find_entrant(const bf_entries *entries, const bf_entry *entrant) {
  BF_EACH (mapped, *entries)
    if (bf_same_entrant(&mapped->entry, entrant))
      return mapped;
  return NULL;
}

bool bf_entry_competes(const bf_entry *entry) {
  return !entry->is_reference && entry->rank != BF_NONE;
}

static bool score_differs(const bf_entry *a, const bf_entry *b) {
  return a->score < b->score || a->score > b->score;
}

bool bf_result_differs(const bf_entry *a, const bf_entry *b) {
  return !a || !b || a->submission_id != b->submission_id || score_differs(a, b);
}

/* ---- Who is absent ---- */

static bool is_anonymous(const bf_entry *unreadable) {
  return !unreadable->participant_id && !unreadable->participant && unreadable->submission_id == BF_NONE;
}

static bool belongs_to(const bf_entry *unreadable, const bf_entry *entrant) {
  if (unreadable->participant_id)
    return bf_text_equal(unreadable->participant_id, entrant->participant_id);
  if (unreadable->submission_id != BF_NONE && unreadable->submission_id == entrant->submission_id)
    return true;
  return unreadable->is_reference == entrant->is_reference &&
         bf_text_equal(unreadable->participant, entrant->participant);
}

static const bf_entry *unreadable_entry_of(const bf_board_content *seen, const bf_entry *entrant) {
  BF_EACH (mapped, seen->unreadable)
    if (belongs_to(&mapped->entry, entrant))
      return &mapped->entry;
  return NULL;
}

static bool lacks(const bf_board_content *seen, const bf_entry *entrant) {
  return bf_entry_competes(entrant) && !bf_find_entrant(&seen->entries, entrant) &&
         !unreadable_entry_of(seen, entrant);
}

static int64_t count_entrants(const bf_entries *entries) {
  int64_t count = 0;
  BF_EACH (mapped, *entries)
    count += !mapped->entry.is_reference;
  return count;
}

static int64_t count_anonymous(const bf_board_content *seen) {
  int64_t count = 0;
  BF_EACH (mapped, seen->unreadable)
    count += !mapped->entry.is_reference && is_anonymous(&mapped->entry);
  return count;
}

bool bf_board_is_cut(const bf_board_content *seen, const bf_entries *before) {
  int64_t absent = -count_anonymous(seen);
  BF_EACH (mapped, *before)
    absent += lacks(seen, &mapped->entry);
  if (!count_entrants(&seen->entries) && !count_entrants(&seen->unreadable))
    return absent > 0;
  return bf_is_mass_loss(absent, count_entrants(before));
}

bool bf_board_confirms(const bf_board_content *first, const bf_board_content *second,
                       const bf_entries *before) {
  BF_EACH (mapped, *before)
    if (lacks(first, &mapped->entry) && !lacks(second, &mapped->entry))
      return false;
  return bf_board_is_cut(second, before);
}

/* ---- Ranking those who are kept ---- */

int bf_compare_by_rank(const void *left, const void *right) {
  const bf_mapped_entry *a = left, *b = right;
  if (a->entry.rank != b->entry.rank)
    return BF_COMPARE(a->entry.rank, b->entry.rank);
  return memcmp(a->fingerprint.bytes, b->fingerprint.bytes, sizeof a->fingerprint.bytes);
}

static bf_entries ranking_of(bf_arena *arena, const bf_entries *entries) {
  bf_entries ranking = {0};
  BF_EACH (mapped, *entries)
    if (bf_entry_competes(&mapped->entry))
      BF_PUSH(arena, ranking, *mapped);
  BF_SORT(ranking, bf_compare_by_rank);
  return ranking;
}

/* Two rankings of one board. */
typedef struct {
  bf_entries seen, before;
  bool lower_wins;
} rankings;

static rankings rankings_of(bf_arena *arena, const bf_board *board, const bf_board_content *seen,
                            const bf_entries *before) {
  return (rankings){ranking_of(arena, &seen->entries), ranking_of(arena, before), board->lower_wins};
}

static bool beats(const rankings *both, const bf_entry *a, const bf_entry *b) {
  if (both->lower_wins)
    return a->score < b->score;
  return a->score > b->score;
}

static bf_mapped_entry at_rank(bf_arena *arena, bf_mapped_entry mapped, int64_t rank) {
  if (mapped.entry.rank == rank)
    return mapped;
  /* PostgreSQL respells JSON, and the fingerprint needs the canonical form. */
  mapped.metrics = bf_canonical_text_of_new(arena, bf_json_read_text(mapped.metrics));
  mapped.entry.rank = rank;
  mapped.fingerprint = bf_entry_fingerprint(&mapped);
  return mapped;
}

static bool stays_ahead(const rankings *both, const bf_entry *kept, const bf_entry *seen) {
  if (score_differs(kept, seen))
    return beats(both, kept, seen);
  const bf_mapped_entry *was = bf_find_entrant(&both->before, seen);
  return !was || kept->rank <= was->entry.rank;
}

static bool has_new_result(const rankings *both) {
  BF_EACH (mapped, both->seen) {
    const bf_mapped_entry *was = bf_find_entrant(&both->before, &mapped->entry);
    if (!was || bf_result_differs(&was->entry, &mapped->entry))
      return true;
  }
  return false;
}

static bf_entries interleave(bf_arena *arena, const rankings *both) {
  bf_entries order = {0};
  size_t next = 0;
  BF_EACH (kept, both->before) {
    if (bf_find_entrant(&both->seen, &kept->entry))
      continue;
    while (next < both->seen.count && !stays_ahead(both, &kept->entry, &both->seen.items[next].entry))
      BF_PUSH(arena, order, both->seen.items[next++]);
    BF_PUSH(arena, order, *kept);
  }
  while (next < both->seen.count)
    BF_PUSH(arena, order, both->seen.items[next++]);
  return order;
}

bf_entries bf_entries_after_cut_reading(bf_arena *arena, const bf_board *board, const bf_board_content *seen,
                                        const bf_entries *before) {
  rankings both = rankings_of(arena, board, seen, before);
  if (!has_new_result(&both))
    return *before;
  bf_entries order = interleave(arena, &both), counted = {0};
  int64_t rank = 0;
  for (size_t i = 0; i < order.count; i++) {
    const bf_mapped_entry *each = &order.items[i];
    bool tied = i && each[-1].entry.rank == each->entry.rank && !score_differs(&each[-1].entry, &each->entry);
    if (!tied)
      rank = (int64_t)i + 1;
    BF_PUSH(arena, counted, at_rank(arena, *each, rank));
  }
  BF_EACH (mapped, seen->entries)
    if (!bf_entry_competes(&mapped->entry))
      BF_PUSH(arena, counted, *mapped);
  BF_EACH (mapped, *before)
    if (!bf_entry_competes(&mapped->entry) && !bf_find_entrant(&seen->entries, &mapped->entry))
      BF_PUSH(arena, counted, *mapped);
  return counted;
}

/* ---- Unreadable entries ---- */

typedef struct {
  bf_arena *arena;
  rankings both;
  BF_LIST(int64_t) free_ranks; /* that the readable entries leave, ascending; BF_NONE once taken */
  bf_entries counted;
} placement;

static void find_free_ranks(placement *self, int64_t unreadable) {
  int64_t rank = 1;
  BF_EACH (mapped, self->both.seen) {
    for (; rank < mapped->entry.rank && (int64_t)self->free_ranks.count < unreadable; rank++)
      BF_PUSH(self->arena, self->free_ranks, rank);
    rank = BF_MIN(BF_MAX(rank, mapped->entry.rank), (int64_t)INT32_MAX) + 1;
  }
  for (; (int64_t)self->free_ranks.count < unreadable; rank++)
    BF_PUSH(self->arena, self->free_ranks, rank);
}

static bool fits(const placement *self, const bf_entry *kept, int64_t rank) {
  BF_EACH (mapped, self->both.seen) {
    bool is_above = mapped->entry.rank < rank;
    if (is_above && beats(&self->both, kept, &mapped->entry))
      return false;
    if (!is_above && beats(&self->both, &mapped->entry, kept))
      return false;
  }
  return true;
}

/* The first free rank that suits the entry's score, or any score if it is NULL. */
static int64_t *free_rank_for(const placement *self, const bf_entry *kept) {
  BF_EACH (rank, self->free_ranks)
    if (*rank != BF_NONE && (!kept || fits(self, kept, *rank)))
      return rank;
  return NULL;
}

static int64_t *find_free_rank(const placement *self, int64_t expected) {
  BF_EACH (rank, self->free_ranks)
    if (*rank != BF_NONE && *rank == expected)
      return rank;
  return NULL;
}

static void place(placement *self, const bf_mapped_entry *kept, int64_t *rank) {
  if (!rank)
    return;
  BF_PUSH(self->arena, self->counted, at_rank(self->arena, *kept, *rank));
  *rank = BF_NONE;
}

static void place_named(placement *self, const bf_board_content *seen) {
  BF_EACH (kept, self->both.before) {
    const bf_entry *unreadable = unreadable_entry_of(seen, &kept->entry);
    if (unreadable && !bf_find_entrant(&self->counted, &kept->entry))
      place(self, kept, find_free_rank(self, unreadable->rank));
  }
  /* A newcomer's rank is not free either. */
  BF_EACH (mapped, seen->unreadable) {
    int64_t *rank = find_free_rank(self, mapped->entry.rank);
    if (rank && !is_anonymous(&mapped->entry))
      *rank = BF_NONE;
  }
  BF_EACH (kept, self->both.before) {
    if (!unreadable_entry_of(seen, &kept->entry) || bf_find_entrant(&self->counted, &kept->entry))
      continue;
    int64_t *rank = free_rank_for(self, &kept->entry);
    if (!rank)
      rank = free_rank_for(self, NULL);
    place(self, kept, rank);
  }
}

/* Whether there is a free rank for each of the absent whose score suits this one. */
static bool has_room(const placement *self, const bf_entry *kept, int64_t rank) {
  int64_t room = 0;
  BF_EACH (each, self->free_ranks)
    room += *each != BF_NONE && fits(self, kept, *each);
  BF_EACH (other, self->both.before)
    room -= !bf_find_entrant(&self->counted, &other->entry) && fits(self, &other->entry, rank);
  return room >= 0;
}

static void place_anonymous(placement *self, bf_entries *unsure) {
  BF_EACH (kept, self->both.before) {
    if (bf_find_entrant(&self->counted, &kept->entry))
      continue;
    int64_t *rank = free_rank_for(self, &kept->entry);
    if (rank && has_room(self, &kept->entry, *rank))
      place(self, kept, rank);
    else if (rank)
      BF_PUSH(self->arena, *unsure, *kept);
  }
}

bf_entries bf_entries_after_reading(bf_arena *arena, const bf_board *board, const bf_board_content *seen,
                                    const bf_entries *before, bf_entries *unsure) {
  if (!seen->unreadable.count)
    return seen->entries;
  placement self = {arena, rankings_of(arena, board, seen, before)};
  bool any_anonymous = count_anonymous(seen) > 0;
  BF_EACH (mapped, seen->entries)
    BF_PUSH(arena, self.counted, *mapped);
  BF_EACH (kept, *before)
    if (!bf_entry_competes(&kept->entry) && !bf_find_entrant(&seen->entries, &kept->entry) &&
        (any_anonymous || unreadable_entry_of(seen, &kept->entry)))
      BF_PUSH(arena, self.counted, *kept);
  find_free_ranks(&self, count_entrants(&seen->unreadable));
  place_named(&self, seen);
  if (any_anonymous)
    place_anonymous(&self, unsure);
  return self.counted;
}
