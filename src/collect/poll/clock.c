/* Checks our clock against the source's, and dates the copies that a cache serves without an Age.
 *
 * Each pass compares the Date of the index with the database's time. The difference is the source's offset,
 * which may be anything up to a day as long as it stays the same. When it changes, there are three causes:
 *
 *   A cache serves an old copy.     Its Date stands still. The reading is dated back, and undoes nothing.
 *   The source's clock has changed. Its Date keeps advancing. The new offset is taken.
 *   Our clock has changed.          The same, but the source's Date never went back. Nothing is stored. */
#include "private.h"

#include <stdlib.h>

/* A Date is cut to the second, and spends a moment on its way. */
#define DATE_TOLERANCE (3 * BF_SECOND)
/* Whoever's clock changed by less, it does no harm. */
#define SMALL_CHANGE BF_MINUTE
/* A wrong time zone is wrong by less. */
#define GREATEST_OFFSET BF_DAY
/* A lasting change that may be either clock's is put down to the source after this long. */
#define SETTLED_AFTER BF_HOUR

static bf_clock_verdict believe(bf_source_clock *clock, bf_time date, bf_duration offset) {
  /* Or a copy that is served again and again would drag the offset along. */
  if (date != clock->date)
    *clock = (bf_source_clock){date, offset, BF_NONE, BF_NONE};
  return BF_CLOCK_AGREES;
}

/* For a clock that has kept a new offset while it advanced. */
static bool is_change_of_source(const bf_source_clock *clock, bf_time date, bf_duration change) {
  bool was_put_right = llabs(clock->odd_offset) <= SMALL_CHANGE;
  bool went_back = clock->date != BF_NONE && clock->odd_date < clock->date;
  /* Readings dated far ahead would outrank every later one, so time never settles that. */
  bool has_lasted = date - clock->odd_date >= SETTLED_AFTER && change <= GREATEST_OFFSET;
  return was_put_right || went_back || has_lasted || llabs(change) <= SMALL_CHANGE;
}

bf_clock_verdict bf_clock_judge(bf_source_clock *clock, bf_time date, bf_duration offset, bool host_agrees) {
  /* A date worked out from an Age has a fraction. Fresh replies in that second must not seem older. */
  date -= date % BF_SECOND;
  bool is_first = clock->offset == BF_NONE;
  bf_duration change = is_first ? offset : offset - clock->offset;
  if (llabs(change) <= DATE_TOLERANCE)
    return date < clock->date ? BF_CLOCK_OLD_COPY : believe(clock, date, offset);
  /* No cache can make a Date later. */
  bool may_be_copy = !is_first && change > 0;
  if (!host_agrees && !(is_first && llabs(change) <= SMALL_CHANGE))
    return BF_CLOCK_WRONG;
  if (!may_be_copy && llabs(change) <= GREATEST_OFFSET)
    return believe(clock, date, offset);

  bool is_watched = clock->odd_date != BF_NONE;
  bool stands_still = is_watched && date == clock->odd_date;
  bool keeps_step = is_watched && llabs(offset - clock->odd_offset) <= DATE_TOLERANCE;
  if (stands_still && offset - clock->odd_offset >= BF_CLOCK_WATCH && change > 0)
    return BF_CLOCK_OLD_COPY;
  if (keeps_step && date - clock->odd_date >= BF_CLOCK_WATCH)
    return is_change_of_source(clock, date, change) ? believe(clock, date, offset) : BF_CLOCK_WRONG;
  if (!stands_still && !keeps_step) {
    clock->odd_date = date;
    clock->odd_offset = offset;
  }
  /* To take a clock that was set back for a copy would date today's replies in the past. */
  return may_be_copy && change <= SMALL_CHANGE ? BF_CLOCK_OLD_COPY : BF_CLOCK_UNSURE;
}

/* ---- In a pass ---- */

static bool save(bf_store *store, void *clock, bf_error *error) {
  return bf_store_save_clock(store, clock, error);
}

static bf_duration offset_of(const bf_pass *pass, const bf_response *response) {
  return bf_store_time(&pass->ingest.source->store, response->answered_at) - response->date;
}

static bool has_date(const bf_response *response) {
  return response->date != BF_NONE &&
         (response->outcome == BF_FETCH_OK || response->outcome == BF_FETCH_NOT_MODIFIED);
}

/* Fails, and names the way out if our two clocks agree with each other. */
static bool distrust_clock(bf_source *source, bf_duration source_ahead, bf_error *error) {
  (void)!bf_store_distrust_clock(&source->store, source_ahead, "the source's", error);
  if (source->store.host_ahead)
    return false;
  return BF_FAIL(error, error->kind,
                 "%s. If it really is %s, run `benchfeed backfill --source %s --trust-clock`", error->message,
                 bf_time_format(bf_source_now(source), 0).text, source->adapter->name);
}

bool bf_clock_check_index(bf_pass *pass, const bf_response *response, bool *ask_again, bf_error *error) {
  bf_store *store = &pass->ingest.source->store;
  *ask_again = false;
  if (!has_date(response))
    return !store->host_ahead ||
           bf_store_distrust_clock(store, store->host_ahead, "this host's clock", error);

  /* A cache that sends an Age may pass on the old Date or write its own, so the truth lies between. */
  bf_source_clock clock = pass->clock;
  bf_duration usual = clock.offset == BF_NONE ? 0 : clock.offset, most = offset_of(pass, response);
  bf_duration offset = BF_MIN(most, BF_MAX(usual, most - response->age));
  bf_clock_verdict verdict =
      bf_clock_judge(&clock, response->date + most - offset, offset, !store->host_ahead);
  /* An Age leaves the offset too vague to be the first. */
  bool is_vague = response->age && pass->clock.offset == BF_NONE && verdict == BF_CLOCK_AGREES;
  if (verdict == BF_CLOCK_WRONG && pass->ingest.source->trusts_clock && !store->host_ahead)
    verdict = believe(&clock, response->date, offset);
  pass->date_of_last_pass = BF_MIN(pass->clock.date, clock.date);
  if (!is_vague)
    pass->clock = clock;
  if (!bf_ingest_use_store(&pass->ingest, save, &pass->clock, error))
    return false;

  if (verdict == BF_CLOCK_UNSURE && !pass->has_asked_the_time) {
    pass->has_asked_the_time = *ask_again = true;
    return true;
  }
  /* Several caches may each have a copy of their own. Our clock cannot make the source's Date go back. */
  bool is_another_copy = response->date < clock.date;
  if (verdict == BF_CLOCK_WRONG || (verdict == BF_CLOCK_UNSURE && !is_another_copy))
    return distrust_clock(pass->ingest.source, usual - offset, error);
  return true;
}

/* ---- The age of a reply ---- */

bf_duration bf_clock_age_of(const bf_pass *pass, const bf_response *response) {
  if (!has_date(response) || pass->clock.offset == BF_NONE)
    return response->age;
  bf_duration offset = offset_of(pass, response), lag = offset - pass->clock.offset;
  if (pass->slow_offset && llabs(offset - pass->slow_offset) <= DATE_TOLERANCE)
    return response->age;
  bool precedes_last_pass = !response->age && response->date < pass->date_of_last_pass;
  if (lag <= response->age + DATE_TOLERANCE && !precedes_last_pass)
    return response->age;
  /* A copy must not seem newer than its original, and both Date and offset may be a second out. */
  bf_duration waited = response->answered_at - response->started_at;
  return BF_MIN(BF_MAX(lag + 2 * BF_SECOND - waited, response->age), BF_GREATEST_AGE);
}

bool bf_clock_may_be_slow(const bf_pass *pass, const bf_response *response) {
  return !pass->has_met_cache && !response->age && bf_clock_age_of(pass, response);
}

bool bf_clock_was_current(bf_pass *pass, const bf_response *first, const bf_response *second) {
  if (!has_date(second) || second->age)
    return false;
  pass->has_met_cache |= second->date == first->date;
  if (second->date - first->date >= BF_CLOCK_WATCH &&
      llabs(offset_of(pass, second) - offset_of(pass, first)) <= DATE_TOLERANCE) {
    pass->slow_offset = offset_of(pass, first);
    return true;
  }
  /* Another server has answered. */
  return !bf_clock_age_of(pass, second) && second->outcome == first->outcome && !first->spool.size &&
         bf_digest_equal(bf_digest_of_bytes(bf_buffer_bytes(&first->body)),
                         bf_digest_of_bytes(bf_buffer_bytes(&second->body)));
}
