/* A board's history. Its readings are the evidence: equal readings in a row form a period, and the standings
 * follow from the periods. A reading may arrive with any date, so adding one takes the periods around it
 * apart, puts the reading in its place, and derives that window of the history again. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  bf_time at;
  const bf_board_content *content;
} dated_content;

/* A period as it should be, before it is compared with the stored ones. */
typedef struct {
  bf_time first_read_at, last_read_at;
  const bf_board_content *content;
  bool doubted;
  bf_entries counted;
} derived_period;

/* The stored periods from `first` up to `end`, which are all that the new readings can change. */
typedef struct {
  bf_step *step;
  bf_arena *arena;
  bf_ledger_board *board;
  size_t first, end;
  const bf_board_period *before;  /* the one before them, if any */
  const bf_board_period *settled; /* the last of them, if what precedes it cannot change its standings */
  BF_LIST(dated_content) readings;
  BF_LIST(derived_period) derived;
  bf_times polls; /* the times of the new readings that came straight from the source */
  bool cuts;      /* every standing begins anew with the first poll */
} window;

static bool standing_holds_at(const bf_ledger_standing *standing, bf_time at) {
  return standing->valid_from <= at && at < standing->valid_to;
}

bf_entries bf_board_entries_at(bf_arena *arena, const bf_ledger_board *board, bf_time at) {
  bf_entries entries = {0};
  BF_EACH (standing, board->standings)
    if (standing_holds_at(standing, at))
      BF_PUSH(arena, entries, standing->mapped);
  return entries;
}

/* ---- The readings of a window ---- */

/* Readings with the same date are stored microseconds apart, and so within this of that date. */
#define TIE_REACH BF_SECOND

/* What the period's readings showed. Where that equals the standings, it is not stored a second time. */
static const bf_board_content *window_content_of(const window *self, const bf_board_period *period) {
  bf_board_content *content = bf_arena_copy(self->arena, &period->content, sizeof *content);
  if (!period->doubted && !period->has_unreadable)
    content->entries = bf_board_entries_at(self->arena, self->board, period->first_read_at);
  return content;
}

/* Whether the reading is dated only by a file's modification time, which must not change what polls found. */
static bool window_spares_polls(const window *self) {
  return self->step->reading->origin == BF_IMPORTED_UNDATED && self->board->first_poll_at != BF_NONE;
}

/* Whether the period's standings are the same whatever precedes it. */
static bool is_settled(const window *self, const bf_board_period *period) {
  return (period->first_read_at < period->last_read_at && !period->has_unreadable) ||
         (window_spares_polls(self) && period->last_read_at >= self->board->first_poll_at);
}

/* A period's doubt depends on the one before, but dies out at once unless that one lost most entrants too. So
 * after this many that were believed and whole, new readings before them change nothing. */
enum { PERIODS_TO_SETTLE = 4 };

/* The statement load_board_periods must load at least these. */
static void window_choose_periods(window *self, bf_time since, bf_time until) {
  const bf_board_periods *periods = &self->board->periods;
  int plain = 0;
  for (; self->end < periods->count && !self->settled; self->end++) {
    const bf_board_period *period = &periods->items[self->end];
    if (period->first_read_at < since - TIE_REACH)
      self->first = self->end;
    if (period->first_read_at <= until)
      continue;
    plain = period->doubted || period->has_unreadable ? 0 : plain + 1;
    if (plain == PERIODS_TO_SETTLE || is_settled(self, period))
      self->settled = period;
  }
  self->before = self->first ? &periods->items[self->first - 1] : NULL;
}

static void window_list_readings(window *self) {
  for (size_t i = self->first; i < self->end; i++) {
    const bf_board_period *period = &self->board->periods.items[i];
    const bf_board_content *content = window_content_of(self, period);
    BF_PUSH(self->arena, self->readings, (dated_content){period->first_read_at, content});
    BF_EACH (time, self->board->read_times)
      if (period->first_read_at < *time && *time < period->last_read_at)
        BF_PUSH(self->arena, self->readings, (dated_content){*time, content});
    if (period->last_read_at > period->first_read_at)
      BF_PUSH(self->arena, self->readings, (dated_content){period->last_read_at, content});
  }
}

static dated_content *reading_at(const window *self, bf_time at) {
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
  const dated_content *a = left, *b = right;
  return BF_COMPARE(a->at, b->at);
}

static void push_reading(window *self, dated_content added) {
  BF_PUSH(self->arena, self->readings, added);
  BF_PUSH(self->arena, self->board->read_times, added.at);
  BF_PUSH(self->arena, self->board->new_read_times, added.at);
}

/* Readings with the same date go a microsecond apart, the newest on the date itself. False if it is known. */
static bool window_insert_reading(window *self, dated_content added) {
  for (dated_content *other; (other = reading_at(self, added.at)); added.at--) {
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

/* The same for many, which are sorted once. */
static void window_insert_readings(window *self, const bf_board_readings *all) {
  size_t known = self->readings.count;
  BF_LIST(dated_content) ties = {0};
  BF_EACH (equal, *all) {
    BF_PUSH(self->arena, self->polls, equal->polled_at);
    BF_EACH (time, equal->read_times) {
      dated_content added = {*time, &equal->content};
      const dated_content *there =
          known ? bsearch(&added, self->readings.items, known, sizeof added, by_time) : NULL;
      if (!there)
        push_reading(self, added);
      else if (!bf_digest_equal(there->content->fingerprint, added.content->fingerprint))
        BF_PUSH(self->arena, ties, added);
    }
  }
  BF_SORT(self->readings, by_time);
  BF_EACH (tie, ties)
    window_insert_reading(self, *tie);
}

/* Makes a period of each series of equal readings. */
static void window_join_readings(window *self) {
  derived_period *last = NULL;
  BF_EACH (reading, self->readings) {
    if (last && bf_digest_equal(last->content->fingerprint, reading->content->fingerprint)) {
      last->last_read_at = reading->at;
      last->content = reading->content;
    } else {
      BF_PUSH(self->arena, self->derived, (derived_period){reading->at, reading->at, reading->content});
      last = &self->derived.items[self->derived.count - 1];
    }
  }
}

/* ---- Standings ---- */

static const char *key_of(const window *self, const bf_mapped_entry *mapped) {
  return bf_arena_text(self->arena, bf_digest_format(mapped->fingerprint).text);
}

static const bf_ledger_standing *find_standing(const window *self, const bf_mapped_entry *mapped,
                                               bf_time at) {
  BF_EACH (standing, self->board->standings)
    if (standing_holds_at(standing, at) && bf_digest_equal(standing->mapped.fingerprint, mapped->fingerprint))
      return standing;
  return NULL;
}

/* A standing that began with the first poll is never dated back to an undated file. */
static bool begins_anew(const window *self, const bf_mapped_entry *mapped) {
  bf_time at = self->board->first_poll_at;
  const bf_ledger_standing *stored = find_standing(self, mapped, at);
  return self->cuts || (stored && stored->valid_from == at &&
                        (window_spares_polls(self) || find_standing(self, mapped, at - 1)));
}

typedef BF_LIST(bf_ledger_standing *) intervals;

static bf_ledger_standing *begin_interval(window *self, intervals *all, const bf_mapped_entry *mapped,
                                          bf_time from, bf_time to) {
  bf_ledger_standing *interval = BF_NEW(self->arena, bf_ledger_standing);
  *interval = (bf_ledger_standing){true, BF_NONE, *mapped, from, to};
  BF_PUSH(self->arena, *all, interval);
  return interval;
}

/* Every standing that touches the window, as it should be. */
static intervals derive_intervals(window *self) {
  intervals all = {0};
  bf_map latest = {0};
  BF_EACH (standing, self->board->standings)
    if (self->before && standing_holds_at(standing, self->before->first_read_at))
      bf_map_put(&latest, self->arena, key_of(self, &standing->mapped),
                 begin_interval(self, &all, &standing->mapped, standing->valid_from,
                                self->derived.items[0].first_read_at));
  BF_EACH (each, self->derived) {
    bool is_last = each + 1 == self->derived.items + self->derived.count;
    bf_time from = each->first_read_at, to = is_last ? BF_NEVER : each[1].first_read_at;
    BF_EACH (mapped, each->counted) {
      bf_ledger_standing *interval = bf_map_get(&latest, bf_digest_format(mapped->fingerprint).text);
      if (!interval || interval->valid_to < from) {
        interval = begin_interval(self, &all, mapped, from, to);
        bf_map_put(&latest, self->arena, key_of(self, mapped), interval);
      }
      interval->valid_to = to;
      if (is_last && self->settled)
        interval->valid_to = find_standing(self, mapped, self->settled->first_read_at)->valid_to;
    }
  }
  return all;
}

static void cut_at_first_poll(window *self, intervals *all) {
  bf_time at = self->board->first_poll_at;
  for (size_t i = 0, count = all->count; i < count; i++) {
    bf_ledger_standing *interval = all->items[i];
    if (interval->valid_from < at && at < interval->valid_to && begins_anew(self, &interval->mapped)) {
      begin_interval(self, all, &interval->mapped, at, interval->valid_to);
      interval->valid_to = at;
    }
  }
}

static bool touches_window(const window *self, const bf_ledger_standing *standing) {
  return (!self->before || standing->valid_to > self->before->first_read_at) &&
         (!self->settled || standing->valid_from <= self->settled->first_read_at);
}

/* From an entry's fingerprint to its intervals. */
static bf_map index_intervals(const window *self, const intervals *all) {
  bf_map by_entry = {0};
  BF_EACH (interval, *all) {
    const char *key = key_of(self, &(*interval)->mapped);
    if (!bf_map_get(&by_entry, key))
      bf_map_put(&by_entry, self->arena, key, BF_NEW(self->arena, intervals));
    intervals *known = bf_map_get(&by_entry, key);
    BF_PUSH(self->arena, *known, *interval);
  }
  return by_entry;
}

/* An interval is dirty until a stored standing has taken it. */
static bf_ledger_standing *take_successor(const bf_map *by_entry, const bf_ledger_standing *stored) {
  const intervals *candidates = bf_map_get(by_entry, bf_digest_format(stored->mapped.fingerprint).text);
  for (size_t i = 0; candidates && i < candidates->count; i++) {
    bf_ledger_standing *interval = candidates->items[i];
    if (interval->dirty && interval->valid_from < stored->valid_to &&
        stored->valid_from < interval->valid_to) {
      interval->dirty = false;
      return interval;
    }
  }
  return NULL;
}

/* A standing that still holds keeps its id. */
static void replace_standings(window *self) {
  bf_outcome *outcome = &self->step->outcome;
  intervals all = derive_intervals(self);
  cut_at_first_poll(self, &all);
  bf_map by_entry = index_intervals(self, &all);
  bf_ledger_standings standings = {0};
  BF_EACH (stored, self->board->standings) {
    const bf_ledger_standing *expected = stored;
    if (touches_window(self, stored))
      expected = take_successor(&by_entry, stored);
    bool differs =
        !expected || expected->valid_from != stored->valid_from || expected->valid_to != stored->valid_to;
    outcome->changed |= differs;
    if (expected)
      BF_PUSH(self->arena, standings,
              (bf_ledger_standing){stored->dirty || differs, stored->id, stored->mapped, expected->valid_from,
                                   expected->valid_to});
    else
      BF_PUSH(self->arena, self->board->dropped_standings, stored->id);
  }
  for (size_t i = 0; i < all.count; i++) {
    if (!all.items[i]->dirty)
      continue;
    BF_PUSH(self->arena, standings, *all.items[i]);
    outcome->tally.standings++;
    outcome->changed = true;
  }
  self->board->standings = standings;
}

/* ---- Which entries count in each period ---- */

/* A reading that has lost most of its entrants waits for a second that agrees: an equal one, the one before
 * or the next. */
static bool is_doubted(const derived_period *previous, const derived_period *this,
                       const derived_period *next) {
  bool is_cut = bf_board_is_cut(this->content, &previous->counted);
  if (bf_is_gone(
          (bf_absence){this->first_read_at, this->last_read_at, .is_exact = true, .is_mass_loss = is_cut}))
    return false;
  if (previous->doubted && !bf_board_is_cut(this->content, &previous->content->entries))
    return false;
  return !next || !bf_board_confirms(this->content, next->content, &previous->counted);
}

static void judge_periods(window *self, bf_entries *unsure) {
  derived_period previous = {0};
  if (self->before)
    previous = (derived_period){
        .content = window_content_of(self, self->before),
        .doubted = self->before->doubted,
        .counted = bf_board_entries_at(self->arena, self->board, self->before->first_read_at)};
  BF_EACH (each, self->derived) {
    const derived_period *next = each + 1 < self->derived.items + self->derived.count ? each + 1 : NULL;
    *unsure = (bf_entries){0};
    if (!next && self->settled) {
      each->doubted = self->settled->doubted;
      each->counted = bf_board_entries_at(self->arena, self->board, self->settled->first_read_at);
    } else if (is_doubted(&previous, each, next)) {
      each->doubted = true;
      each->counted =
          bf_entries_after_cut_reading(self->arena, &self->board->board, each->content, &previous.counted);
    } else {
      each->counted = bf_entries_after_reading(self->arena, &self->board->board, each->content,
                                               &previous.counted, unsure);
    }
    previous = *each;
  }
}

/* ---- Periods ---- */

static bf_time last_poll_in(const window *self, const derived_period *within) {
  bf_time last = BF_NONE;
  BF_EACH (at, self->polls)
    if (within->first_read_at <= *at && *at <= within->last_read_at)
      last = BF_MAX(last, *at);
  BF_EACH (period, self->board->periods)
    if (within->first_read_at <= period->polled_at && period->polled_at <= within->last_read_at)
      last = BF_MAX(last, period->polled_at);
  return last;
}

static bf_board_period period_of(const derived_period *from, bf_time polled_at,
                                 const bf_board_period *stored) {
  bf_board_period period = {.dirty = true,
                            .id = BF_NONE,
                            .first_read_at = from->first_read_at,
                            .last_read_at = from->last_read_at,
                            .doubted = from->doubted,
                            .has_unreadable = from->content->unreadable.count > 0,
                            .polled_at = polled_at,
                            .content = *from->content};
  if (stored) {
    period.id = stored->id;
    period.dirty = stored->first_read_at != period.first_read_at ||
                   stored->last_read_at != period.last_read_at || stored->polled_at != polled_at ||
                   stored->doubted != period.doubted;
  }
  return period;
}

static bool continues(const derived_period *added, const bf_board_period *stored) {
  return added->first_read_at <= stored->last_read_at && stored->first_read_at <= added->last_read_at &&
         bf_digest_equal(added->content->fingerprint, stored->content.fingerprint);
}

static void replace_periods(window *self) {
  const bf_board_periods *stored = &self->board->periods;
  bf_board_periods periods = {0};
  size_t next = 0;
  for (; next < self->first; next++)
    BF_PUSH(self->arena, periods, stored->items[next]);
  BF_EACH (each, self->derived) {
    const bf_board_period *same = NULL;
    for (; next < self->end && stored->items[next].first_read_at <= each->last_read_at; next++) {
      if (!same && continues(each, &stored->items[next]))
        same = &stored->items[next];
      else
        BF_PUSH(self->arena, self->board->dropped_periods, stored->items[next].id);
    }
    self->step->outcome.changed |= !same || same->doubted != each->doubted;
    BF_PUSH(self->arena, periods, period_of(each, last_poll_in(self, each), same));
  }
  for (; next < stored->count; next++)
    BF_PUSH(self->arena, periods, stored->items[next]);
  self->board->periods = periods;
}

static void derive(window *self, bf_entries *unsure) {
  window_join_readings(self);
  judge_periods(self, unsure);
  replace_standings(self);
  replace_periods(self);
}

bool bf_board_add_reading(bf_step *step, bf_ledger_board *board, const bf_board_content *content,
                          bf_entries *unsure) {
  window self = {step, &step->ledger->arena, board};
  window_choose_periods(&self, step->reading->seen_at, step->reading->seen_at);
  window_list_readings(&self);
  if (!window_insert_reading(&self, (dated_content){step->reading->seen_at, content}))
    return false;
  if (bf_reading_is_live(step->reading))
    self.polls = board->new_read_times;
  derive(&self, unsure);
  return true;
}

static const bf_entry *find_same_result(const bf_entries *entries, const bf_entry *expected) {
  BF_EACH (each, *entries)
    if (each->entry.submission_id == expected->submission_id && each->entry.rank == expected->rank &&
        each->entry.score == expected->score)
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
  window self = {step, &step->ledger->arena, board};
  bf_time at = step->reading->seen_at;
  const bf_board_period *period = NULL;
  BF_EACH (each, board->periods)
    if (each->first_read_at == at && each->polled_at == BF_NONE)
      period = each;
  if (!period || !only_adds_participants(content, window_content_of(&self, period)))
    return false;
  window_choose_periods(&self, at, at);
  window_list_readings(&self);
  BF_EACH (reading, self.readings)
    if (at <= reading->at && reading->at <= period->last_read_at)
      reading->content = content;
  derive(&self, &(bf_entries){0});
  return true;
}

void bf_board_add_readings(bf_step *step, bf_ledger_board *board, const bf_board_readings *all, bool cuts) {
  window self = {step, &step->ledger->arena, board, .cuts = cuts};
  window_choose_periods(&self, board->since, board->until);
  window_list_readings(&self);
  window_insert_readings(&self, all);
  if (board->new_read_times.count)
    derive(&self, &(bf_entries){0});
}

bf_board_readings bf_board_list_readings(bf_arena *arena, bf_ledger_board *board) {
  window self = {NULL, arena, board};
  bf_board_readings all = {0};
  BF_EACH (period, board->periods) {
    if (period->first_read_at < board->since || period->first_read_at > board->until)
      continue;
    self.first = (size_t)(period - board->periods.items);
    self.end = self.first + 1;
    self.readings.count = 0;
    window_list_readings(&self);
    bf_equal_readings equal = {.polled_at = period->polled_at, .content = *window_content_of(&self, period)};
    BF_EACH (reading, self.readings)
      BF_PUSH(arena, equal.read_times, reading->at);
    BF_PUSH(arena, all, equal);
  }
  return all;
}
