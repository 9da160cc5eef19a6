#include "private.h"

static const char *key_of(const bf_board_window *self, const bf_mapped_entry *mapped) {
  return bf_arena_text(self->arena, bf_digest_format(mapped->fingerprint).text);
}

static const bf_ledger_standing *find_standing(const bf_board_window *self, const bf_mapped_entry *mapped,
                                               bf_time at) {
  BF_EACH (standing, self->board->standings)
    if (bf_standing_holds_at(standing, at) &&
        bf_digest_equal(standing->mapped.fingerprint, mapped->fingerprint))
      return standing;
  return NULL;
}

/* A standing that began with the first poll is not dated back to an undated file, now or later. */
static bool begins_anew(const bf_board_window *self, const bf_mapped_entry *mapped) {
  bf_time at = self->board->first_poll_at;
  const bf_ledger_standing *stored = find_standing(self, mapped, at);
  return self->cuts || (stored && stored->valid_from == at &&
                        (bf_window_spares_polls(self) || find_standing(self, mapped, at - 1)));
}

typedef BF_LIST(bf_ledger_standing *) intervals;

static bf_ledger_standing *begin_interval(bf_board_window *self, intervals *all,
                                          const bf_mapped_entry *mapped, bf_time from, bf_time to) {
  bf_ledger_standing *interval = BF_NEW(self->arena, bf_ledger_standing);
  *interval = (bf_ledger_standing){true, BF_NONE, *mapped, from, to};
  BF_PUSH(self->arena, *all, interval);
  return interval;
}

/* Every standing that touches the window, as it should be. */
static intervals derive_intervals(bf_board_window *self) {
  intervals all = {0};
  bf_map latest = {0};
  BF_EACH (standing, self->board->standings)
    if (self->before && bf_standing_holds_at(standing, self->before->first_read_at))
      bf_map_put(&latest, self->arena, key_of(self, &standing->mapped),
                 begin_interval(self, &all, &standing->mapped, standing->valid_from,
                                self->stretches.items[0].first_read_at));
  BF_EACH (each, self->stretches) {
    bool is_last = each + 1 == self->stretches.items + self->stretches.count;
    bf_time from = each->first_read_at, to = is_last ? BF_NEVER : each[1].first_read_at;
    BF_EACH (mapped, each->believed) {
      const char *key = key_of(self, mapped);
      bf_ledger_standing *interval = bf_map_get(&latest, key);
      if (!interval || interval->valid_to < from)
        interval = begin_interval(self, &all, mapped, from, to);
      bf_map_put(&latest, self->arena, key, interval);
      interval->valid_to =
          is_last && self->settled ? find_standing(self, mapped, self->settled->first_read_at)->valid_to : to;
    }
  }
  return all;
}

static void cut_at_first_poll(bf_board_window *self, intervals *all) {
  bf_time at = self->board->first_poll_at;
  for (size_t i = 0, count = all->count; i < count; i++) {
    bf_ledger_standing *interval = all->items[i];
    if (interval->valid_from < at && at < interval->valid_to && begins_anew(self, &interval->mapped)) {
      begin_interval(self, all, &interval->mapped, at, interval->valid_to);
      interval->valid_to = at;
    }
  }
}

static bool touches_window(const bf_board_window *self, const bf_ledger_standing *standing) {
  return (!self->before || standing->valid_to > self->before->first_read_at) &&
         (!self->settled || standing->valid_from <= self->settled->first_read_at);
}

static bf_ledger_standing *find_successor(const intervals *all, const bf_ledger_standing *stored,
                                          bool *taken) {
  for (size_t i = 0; i < all->count; i++) {
    bf_ledger_standing *interval = all->items[i];
    if (!taken[i] && interval->valid_from < stored->valid_to && stored->valid_from < interval->valid_to &&
        bf_digest_equal(interval->mapped.fingerprint, stored->mapped.fingerprint)) {
      taken[i] = true;
      return interval;
    }
  }
  return NULL;
}

void bf_replace_standings(bf_board_window *self) {
  bf_outcome *outcome = &self->step->outcome;
  intervals all = derive_intervals(self);
  cut_at_first_poll(self, &all);
  bool *taken = bf_arena_alloc(self->arena, all.count + 1);
  bf_ledger_standings standings = {0};
  BF_EACH (stored, self->board->standings) {
    const bf_ledger_standing *wanted =
        touches_window(self, stored) ? find_successor(&all, stored, taken) : stored;
    bool differs =
        !wanted || wanted->valid_from != stored->valid_from || wanted->valid_to != stored->valid_to;
    outcome->changed |= differs;
    if (wanted)
      BF_PUSH(self->arena, standings,
              (bf_ledger_standing){stored->dirty || differs, stored->id, stored->mapped, wanted->valid_from,
                                   wanted->valid_to});
    else
      BF_PUSH(self->arena, self->board->dropped_standings, stored->id);
  }
  for (size_t i = 0; i < all.count; i++) {
    if (taken[i])
      continue;
    BF_PUSH(self->arena, standings, *all.items[i]);
    outcome->tally.standings++;
    outcome->changed = true;
  }
  self->board->standings = standings;
}
