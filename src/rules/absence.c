/* What it means when a source stops showing something.
 *
 * A reading vouches for a range: an index for all benchmarks, a page for the rows between its ends, a board
 * for its entrants, a history for one participant's results. bf_is_gone() says when an item that it lacks is
 * believed to be gone. The rest of this file applies that to results.
 *
 * Readings of a list's newest page may arrive late, so the last few are kept and judged again in the order of
 * their dates. Older pages and histories are judged as they come. */
#include "private.h"

/* ---- The rule ---- */

enum { MOST_PLAUSIBLE_LOSSES = 5 };
/* A fault at the source is mended by then. */
#define LONGEST_FAULT BF_DAY

bool bf_is_mass_loss(int64_t lost, int64_t had) {
  return lost > MOST_PLAUSIBLE_LOSSES && 2 * lost > had;
}

/* Each ground for doubt calls for more evidence: one for a second reading, and both for a day of them. */
bool bf_is_gone(bf_absence absence) {
  if (absence.is_denied || (absence.is_exact && !absence.is_mass_loss))
    return true;
  if (absence.is_exact || !absence.is_mass_loss)
    return absence.at > absence.since;
  return absence.at - absence.since >= LONGEST_FAULT;
}

/* ---- A list's last readings ---- */

enum { KEPT_READINGS = 16 };

bool bf_has_reading_at(const bf_list_state *list, bf_time at) {
  BF_EACH (reading, list->readings)
    if (reading->at == at)
      return true;
  return false;
}

void bf_keep_newest_readings(bf_list_state *list, size_t most) {
  if (list->readings.count <= most)
    return;
  size_t dropped = list->readings.count - most;
  list->readings.count = most;
  for (size_t i = 0; i < most; i++)
    list->readings.items[i] = list->readings.items[i + dropped];
}

static void insert(bf_ledger *ledger, bf_list_state *list, bf_list_reading added) {
  added.dirty = true;
  BF_EACH (kept, list->readings) {
    if (kept->at != added.at)
      continue;
    /* A replay has no filter. */
    if (bf_period_is_all(added.period))
      *kept = added;
    return;
  }
  BF_PUSH(&ledger->arena, list->readings, added);
  bf_list_reading *place = &list->readings.items[list->readings.count - 1];
  for (; place > list->readings.items && place[-1].at > added.at; place--)
    place[0] = place[-1];
  *place = added;
  bf_keep_newest_readings(list, KEPT_READINGS);
}

void bf_keep_repeated_reading(bf_ledger *ledger, bf_ledger_benchmark *benchmark) {
  bf_list_state *list = &benchmark->list;
  if (!list->readings.count || list->readings.items[list->readings.count - 1].at >= benchmark->listing_at)
    return;
  bf_list_reading repeated = list->readings.items[list->readings.count - 1];
  repeated.at = benchmark->listing_at;
  insert(ledger, list, repeated);
}

void bf_keep_list_reading(bf_ledger *ledger, bf_ledger_benchmark *benchmark, bf_list_reading added) {
  bf_keep_repeated_reading(ledger, benchmark);
  insert(ledger, &benchmark->list, added);
}

bool bf_reaches_start(const bf_list_state *list, const bf_list_reading *reading) {
  return reading->claims_start && (list->filled_at == BF_NONE || reading->at < list->filled_at);
}

int64_t bf_lowest_due_ordinal(const bf_list_reading *reading) {
  if (reading->claims_start)
    return BF_NONE + 1;
  return BF_MAX(reading->lowest, BF_NONE + 1);
}

int64_t bf_lowest_judged_ordinal(const bf_ledger_benchmark *benchmark, const bf_reading *reading) {
  const bf_listing *listing = reading->reply->listing;
  const bf_list_state *list = &benchmark->list;
  bool is_top = listing && listing->newest;
  int64_t lowest = BF_NEVER;
  if (is_top)
    lowest = BF_MAX(listing->range.from, BF_NONE + 1);
  if (!is_top && benchmark->listing_at < reading->effective_at &&
      (!list->readings.count || list->readings.items[list->readings.count - 1].at < reading->effective_at))
    return lowest;
  /* The reading before this one counts too: it has the first of two misses. */
  for (size_t i = list->readings.count; i-- > 0;) {
    const bf_list_reading *kept = &list->readings.items[i];
    if (kept->withdraws)
      lowest = BF_MIN(lowest, bf_lowest_due_ordinal(kept));
    if (kept->at < reading->effective_at)
      break;
  }
  BF_EACH (ordinal, benchmark->confirmed)
    lowest = BF_MIN(lowest, *ordinal);
  return lowest;
}

/* ---- Rows that a list's newest page leaves out ---- */

/* A row as it was last seen. */
typedef struct {
  int64_t ordinal;
  bf_time observed_at, seen_at;
} sighting;

static bool omits(const bf_list_state *list, const bf_list_reading *reading, sighting row) {
  if (!reading || !reading->withdraws || row.ordinal == BF_NONE || row.seen_at >= reading->at)
    return false;
  bool is_in_range = bf_reaches_start(list, reading) || row.ordinal > reading->lowest;
  return is_in_range && bf_period_contains(reading->period, row.observed_at) &&
         !bf_has_ordinal(&reading->ordinals, row.ordinal);
}

static bool omits_run(const bf_list_reading *reading, const bf_ledger_result *result) {
  const bf_ledger_run *run = bf_newest_figures(result);
  if (!run || result->objection)
    return false;
  return omits(&result->benchmark->list, reading,
               (sighting){result->ordinal, run->observed_at, result->verdict_at});
}

static bool has_mass_loss(const bf_ledger_benchmark *benchmark, const bf_list_reading *previous,
                          const bf_list_reading *reading) {
  int64_t omitted = 0, previous_size = previous ? (int64_t)previous->ordinals.count : 0;
  BF_EACH (result, benchmark->results) {
    if ((*result)->presence != BF_LISTED)
      continue;
    omitted += omits_run(reading, *result);
    /* A second miss is judged against the page from before the first. */
    previous_size += omits_run(previous, *result);
  }
  return !reading->ordinals.count || bf_is_mass_loss(omitted, previous_size);
}

/* Returns whether a row is missed for the first time. */
static bool judge_reading(bf_ledger_benchmark *benchmark, const bf_list_reading *previous,
                          const bf_list_reading *reading) {
  bool is_mass_loss = has_mass_loss(benchmark, previous, reading), first_miss = false;
  BF_EACH (each, benchmark->results) {
    bf_ledger_result *result = *each;
    if (result->presence == BF_WITHDRAWN || !omits_run(reading, result))
      continue;
    /* It keeps the time at which the doubt began, so that judging the later readings again leaves it so. */
    if (result->presence == BF_DOUBTED) {
      if (bf_is_gone((bf_absence){result->absent_at, reading->at, .is_mass_loss = true}))
        result->presence = BF_WITHDRAWN;
    } else if (is_mass_loss) {
      result->presence = BF_DOUBTED;
      result->absent_at = reading->at;
    } else if (omits_run(previous, result) && bf_is_gone((bf_absence){previous->at, reading->at})) {
      result->presence = BF_WITHDRAWN;
      result->absent_at = reading->at;
    } else {
      first_miss = true;
    }
  }
  BF_EACH (entry, benchmark->list.skipped) {
    bf_skipped_row *skipped = entry->value;
    sighting row = {skipped->row.ordinal, skipped->row.observed_at, skipped->seen_at};
    if (skipped->withdrawn_at != BF_NONE || !reading->ordinals.count ||
        !omits(&benchmark->list, reading, row))
      continue;
    if (previous && previous->ordinals.count && omits(&benchmark->list, previous, row)) {
      skipped->withdrawn_at = reading->at;
      skipped->dirty = true;
    } else {
      first_miss |= !skipped->answered;
    }
  }
  return first_miss;
}

typedef struct {
  bf_presence presence;
  bf_time absent_at;
} judgement;
typedef BF_LIST(judgement) judgements;

/* Takes back what the readings from a time on have decided. Returns what each result had before. */
static judgements undo_from(bf_ledger *ledger, bf_ledger_benchmark *benchmark, bf_time from) {
  judgements before = {0};
  BF_EACH (each, benchmark->results) {
    bf_ledger_result *result = *each;
    bf_inherit_listing_time(result);
    BF_PUSH(&ledger->arena, before, (judgement){result->presence, result->absent_at});
    /* A row that a filtered page has withdrawn stays so: that page is not among the readings. */
    if (result->absent_at >= from && bf_has_reading_at(&benchmark->list, result->absent_at)) {
      result->presence = BF_LISTED;
      result->absent_at = BF_NONE;
    }
  }
  BF_EACH (entry, benchmark->list.skipped) {
    bf_skipped_row *skipped = entry->value;
    if (skipped->withdrawn_at >= from) {
      skipped->withdrawn_at = BF_NONE;
      skipped->dirty = true;
    }
  }
  return before;
}

static void settle(bf_step *step, const bf_ledger_benchmark *benchmark, const judgements *before) {
  /* An import withdraws nothing. The next poll or replay judges the rows that it brought. */
  bool only_adds = step->reading->origin != BF_POLLED && !step->reading->replayed;
  for (size_t i = 0; i < before->count; i++) {
    bf_ledger_result *result = benchmark->results.items[i];
    if (only_adds && before->items[i].presence == BF_LISTED) {
      result->presence = BF_LISTED;
      result->absent_at = before->items[i].absent_at;
    }
    result->dirty |= result->absent_at != before->items[i].absent_at;
    if (result->presence == before->items[i].presence)
      continue;
    result->dirty = step->outcome.changed = true;
    bf_settle_state(step, result);
  }
}

static int64_t count_doubted(const bf_ledger_benchmark *benchmark, const bf_list_reading *reading) {
  int64_t count = 0;
  BF_EACH (result, benchmark->results)
    count += (*result)->presence == BF_DOUBTED && (*result)->override == BF_NO_OVERRIDE &&
             omits_run(reading, *result);
  return count;
}

void bf_judge_omissions(bf_step *step, bf_ledger_benchmark *benchmark) {
  const bf_list_state *list = &benchmark->list;
  bf_time at = step->reading->effective_at;
  bf_keep_repeated_reading(step->ledger, benchmark);
  /* The oldest of a full set has lost the reading before it, so what it decided stands. */
  size_t first = list->readings.count >= KEPT_READINGS;
  while (first < list->readings.count && list->readings.items[first].at < at)
    first++;
  if (first == list->readings.count)
    return;

  const bf_list_reading *readings = list->readings.items, *newest = &readings[list->readings.count - 1];
  judgements before = undo_from(step->ledger, benchmark, readings[first].at);
  bool first_miss = false;
  for (size_t i = first; i < list->readings.count; i++)
    first_miss = judge_reading(benchmark, i ? &readings[i - 1] : NULL, &readings[i]);
  settle(step, benchmark, &before);
  if (bf_reading_is_live(step->reading) && step->reading->reply->listing && newest->at == at)
    step->outcome.doubted = count_doubted(benchmark, newest);
  step->outcome.unsettled |= first_miss || step->outcome.doubted;
}

/* ---- Rows that an older page or a participant's history leaves out ---- */

typedef BF_LIST(bf_ledger_result *) results;

/* A result that is not yet gone is doubted, and remembers since when. */
static void judge_omitted(bf_step *step, const results *omitted, bf_absence absence) {
  absence.at = step->reading->effective_at;
  BF_EACH (each, *omitted) {
    bf_ledger_result *result = *each;
    absence.since = result->presence == BF_DOUBTED ? result->absent_at : absence.at;
    bool is_gone = bf_is_gone(absence);
    result->presence = is_gone ? BF_WITHDRAWN : BF_DOUBTED;
    result->absent_at = is_gone ? absence.at : absence.since;
    result->dirty = step->outcome.changed = true;
    step->outcome.doubted += !is_gone && absence.is_mass_loss && result->override == BF_NO_OVERRIDE;
    step->outcome.unsettled |= !is_gone;
    bf_settle_state(step, result);
  }
}

/* The page was cut out by time, and ids need not follow the times. */
static bool lies_within(const bf_range *range, const bf_ledger_result *result) {
  bool is_timely = result->listed_at == BF_NONE ||
                   (range->from_at <= result->listed_at && result->listed_at <= range->to_at);
  return is_timely && range->from < result->ordinal && result->ordinal <= range->to;
}

void bf_judge_older_page(bf_step *step, bf_ledger_benchmark *benchmark, const bf_list_reading *page) {
  const bf_range *range = &step->reading->reply->listing->range;
  bf_list_reading vouched = *page;
  vouched.lowest = range->from;
  results omitted = {0};
  BF_EACH (each, benchmark->results) {
    bf_inherit_listing_time(*each);
    if ((*each)->presence != BF_WITHDRAWN && lies_within(range, *each) && omits_run(&vouched, *each))
      BF_PUSH(&step->ledger->arena, omitted, *each);
  }
  int64_t lost = (int64_t)omitted.count, had = lost + (int64_t)page->ordinals.count;
  judge_omitted(step, &omitted, (bf_absence){.is_mass_loss = bf_is_mass_loss(lost, had)});
}

/* Adds the stored rows that the history lacks. Returns whether it lacks some and has none. */
static bool find_omitted(bf_step *step, const bf_history *history, results *omitted, int64_t *staying) {
  const bf_reading *reading = step->reading;
  size_t before = omitted->count;
  bool has_rows = false;
  BF_EACH (each, bf_ledger_benchmark_of(step->ledger, history->benchmark)->results) {
    bf_ledger_result *result = *each;
    const bf_ledger_run *run = bf_newest_figures(result);
    if (!run || !bf_text_equal(run->participant_id, history->participant_id))
      continue;
    if (bf_map_get(&reading->reply->row_ids, result->external_id))
      has_rows = true;
    else if (result->presence != BF_WITHDRAWN && bf_reading_covers(reading, run->observed_at) &&
             BF_MAX(result->verdict_at, result->absent_at) < reading->effective_at)
      BF_PUSH(&step->ledger->arena, *omitted, result);
  }
  *staying += has_rows;
  return omitted->count > before && !has_rows;
}

void bf_apply_histories(bf_step *step) {
  const bf_reading *reading = step->reading;
  if (reading->origin != BF_POLLED || reading->reply->drift)
    return;
  results omitted = {0};
  int64_t departing = 0, staying = 0;
  BF_EACH (history, reading->reply->histories)
    departing += find_omitted(step, history, &omitted, &staying);
  bool is_mass_loss = bf_is_mass_loss(departing, departing + staying);
  judge_omitted(step, &omitted, (bf_absence){.is_exact = true, .is_mass_loss = is_mass_loss});
}
