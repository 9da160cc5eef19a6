/* Checks our clock against the source's, and dates the copies that a cache serves without an Age.
 *
 * Each pass compares the Date of the index with the database's time. The difference is the source's offset,
 * which may be anything as long as it stays the same. When it changes, there are three causes:
 *
 *   A cache serves an old copy.     Its Date stands still. The reading is dated back, and undoes nothing.
 *   The source's clock has changed. Its Date keeps advancing. The new offset is taken.
 *   Our clock has changed.          The same, but the source's Date never went back.
 *
 * While the last cannot be ruled out, as with an offset of over a day at the first poll, our clock is in
 * doubt. The source is still read, but its replies wait, with both clocks' times, until one is known right.
 */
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

static bool is_answer(const bf_response *response) {
  return response->outcome == BF_FETCH_OK || response->outcome == BF_FETCH_NOT_MODIFIED;
}

static bool has_date(const bf_response *response) {
  return response->date != BF_NONE && is_answer(response);
}

/* Replies that wait are mapped without a filter in the end. */
static bool may_keep_replies(const bf_pass *pass) {
  return !pass->ingest.source->store.dry_run && bf_period_is_all(pass->plan.filter->period);
}

static void note_agreement(bf_pass *pass) {
  pass->ingest.is_in_doubt = false;
  pass->ends_doubt =
      may_keep_replies(pass) && (pass->doubt.last_offset != BF_NONE || pass->doubt.replay_from != BF_NONE);
}

static bool take_offset(bf_pass *pass, bf_duration offset, bf_error *error) {
  bf_time date = bf_source_now(pass->ingest.source) - offset - DATE_TOLERANCE;
  pass->clock = (bf_source_clock){date, offset, BF_NONE, BF_NONE};
  pass->date_of_last_pass = BF_NONE;
  note_agreement(pass);
  return bf_ingest_use_store(&pass->ingest, save, &pass->clock, error);
}

static bf_duration usual_offset(const bf_pass *pass) {
  return bf_integer_or(pass->clock.offset, 0);
}

/* The source's Date speaks against the database's clock. Only one that keeps step with ours can date replies.
 */
static bool doubt_clock(bf_pass *pass, bf_duration offset, bool keeps_step, bf_error *error) {
  bf_source *source = pass->ingest.source;
  bf_duration change = offset - usual_offset(pass);
  /* Another source does not notice a smaller jump of ours for good. */
  bool is_confirmed = pass->doubt.is_confirmed && keeps_step && llabs(change) > GREATEST_OFFSET;
  if (!source->store.host_ahead && (is_confirmed || source->trusts_clock))
    return take_offset(pass, offset, error);
  if (source->store.host_ahead || !keeps_step || !may_keep_replies(pass))
    return bf_store_distrust_clock(&source->store, -change, "the source's", error);
  /* The same value from pass to pass keeps the replies in order. */
  bf_duration last = pass->doubt.last_offset;
  pass->ingest.doubted_offset = last != BF_NONE && llabs(offset - last) <= DATE_TOLERANCE ? last : offset;
  pass->ingest.is_in_doubt = true;
  return true;
}

bool bf_clock_check_index(bf_pass *pass, const bf_response *response, bool *ask_again, bf_error *error) {
  bf_store *store = &pass->ingest.source->store;
  *ask_again = false;
  if (!has_date(response)) {
    if (is_answer(response))
      note_agreement(pass);
    return !store->host_ahead ||
           bf_store_distrust_clock(store, store->host_ahead, "this host's clock", error);
  }

  /* A cache that sends an Age may pass on the old Date or write its own, so the truth lies between. */
  bf_source_clock clock = pass->clock;
  bf_duration most = offset_of(pass, response);
  bf_duration offset = BF_MIN(most, BF_MAX(usual_offset(pass), most - response->age));
  bf_clock_verdict verdict =
      bf_clock_judge(&clock, response->date + most - offset, offset, !store->host_ahead);
  pass->date_of_last_pass = BF_MIN(pass->clock.date, clock.date);
  if (!response->age || pass->clock.offset != BF_NONE || verdict != BF_CLOCK_AGREES)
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
    return doubt_clock(pass, offset, verdict == BF_CLOCK_WRONG, error);
  if (verdict == BF_CLOCK_AGREES)
    note_agreement(pass);
  /* A copy does not end a doubt. */
  bool is_still_in_doubt = verdict != BF_CLOCK_AGREES && pass->doubt.last_offset != BF_NONE;
  return !is_still_in_doubt || doubt_clock(pass, offset, false, error);
}

/* ---- The end of a doubt ---- */

void bf_clock_note_rows(bf_pass *pass, const bf_mapped_reply *mapped) {
  bf_time now = bf_source_now(pass->ingest.source);
  BF_EACH (each, mapped->rows)
    if (!each->row.is_undated && each->row.observed_at <= now + SMALL_CHANGE)
      pass->newest_row_at = BF_MAX(pass->newest_row_at, each->row.observed_at);
}

bool bf_clock_check_rows(bf_pass *pass, bf_error *error) {
  bf_source *source = pass->ingest.source;
  bf_duration offset = pass->ingest.doubted_offset, change = offset - usual_offset(pass);
  /* A source that lists a result from after its own Date has shown that to be wrong. Once it has a usual
   * offset, that is no news, and says nothing about a jump. */
  bf_time date = bf_source_now(source) - offset;
  if (pass->clock.offset == BF_NONE && pass->newest_row_at > date + GREATEST_OFFSET)
    return take_offset(pass, offset, error);
  source->store.skew = -change;
  return BF_FAIL(error, BF_ERROR_CLOCK,
                 "the database's clock is %s %s the source's, so the replies are kept and give no runs until "
                 "they can be dated. It is %s by that clock: put it right, or if it is right, run `benchfeed "
                 "backfill --source %s --trust-clock`",
                 bf_duration_format(llabs(change)).text, change < 0 ? "behind" : "ahead of",
                 bf_time_format(bf_source_now(source), 0).text, source->adapter->name);
}

static bool date_replies(bf_store *store, void *context, bf_error *error) {
  bf_pass *pass = context;
  return bf_store_date_waiting_replies(store, usual_offset(pass), &pass->doubt, error);
}

static bool end_doubt(bf_store *store, void *doubt, bf_error *error) {
  return bf_store_end_clock_doubt(store, doubt, error);
}

bool bf_clock_end_doubt(bf_pass *pass, bf_error *error) {
  bf_ingest *ingest = &pass->ingest;
  pass->ends_doubt = false;
  if (!bf_ingest_use_store(ingest, date_replies, pass, error))
    return false;
  return pass->doubt.replay_from == BF_NONE || (bf_ingest_kept(ingest, pass->doubt.replay_from, error) &&
                                                bf_committer_flush(ingest->committer, error) &&
                                                bf_ingest_use_store(ingest, end_doubt, &pass->doubt, error));
}

/* ---- The age of a reply ---- */

bf_duration bf_clock_age_of(const bf_pass *pass, const bf_response *response) {
  bf_duration usual = pass->ingest.is_in_doubt ? pass->ingest.doubted_offset : pass->clock.offset;
  if (!has_date(response) || usual == BF_NONE)
    return response->age;
  bf_duration offset = offset_of(pass, response), lag = offset - usual;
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
