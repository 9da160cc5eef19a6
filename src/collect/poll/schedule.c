/* When one scope is due, given its stored schedule, and how a reading changes that schedule. It does no I/O.
 *
 * A scope is due when its hint moves. That starts a series of second readings, in case the result is still
 * withheld. A failed reading is retried at growing gaps, and so is one that a cache answered with old copies.
 */
#include "private.h"

#define WEEK (7 * BF_DAY)

enum { INTERVALS_IN_A_LONG_FIRST_GAP = 15 };

/* A scope that moved together with many others has one second reading of its own, at the very end. */
static bool last_reading_is_due(const bf_schedule *schedule, bf_time now) {
  return schedule->together_at != BF_NONE && schedule->together_at + BF_SECOND_READINGS_LAST <= now;
}

bool bf_schedule_hint_moved(const bf_schedule *schedule, const char *hint) {
  return schedule->read_at == BF_NONE || (hint && !bf_text_equal(hint, schedule->hint));
}

/* A cache does not say when its copy ends, so the gaps grow slowly. */
static bool asks_cache_again(const bf_schedule *schedule, bf_time now) {
  return schedule->unanswered_since != BF_NONE &&
         schedule->read_at + BF_MIN((schedule->read_at - schedule->unanswered_since) / 4, BF_HOUR) <= now;
}

bf_due bf_schedule_due(const bf_schedule *schedule, const char *hint, bf_time now, bf_duration interval) {
  /* What falls due between two passes goes to the nearer one. */
  now += interval / 2;
  if (bf_schedule_hint_moved(schedule, hint))
    return BF_DUE_CHANGED;
  if (schedule->failures && schedule->retry_at <= now)
    return BF_DUE_RETRY;
  if (!schedule->failures && (schedule->has_doubted_board || asks_cache_again(schedule, now)))
    return BF_DUE_RETRY;
  if (last_reading_is_due(schedule, now) || (schedule->again_at != BF_NONE && schedule->again_at <= now))
    return BF_DUE_AGAIN;
  return BF_NOT_DUE;
}

/* The gaps double: one interval after the start, then three, then seven, and a last reading at the end. Once
 * a result has come, the series goes on for the usual wait alone, in case it was not the only one. */
static void continue_series(bf_schedule *schedule, bf_time now, bf_duration interval) {
  if (schedule->again_at == BF_NONE || schedule->again_at > now + interval / 2)
    return;
  bf_time end = schedule->again_from + BF_SECOND_READINGS_LAST;
  now = BF_MAX(now, schedule->again_at);
  bf_duration waited = now - schedule->again_from;
  bool is_over = now >= end || (schedule->news_at > schedule->again_from && waited >= BF_USUAL_WAIT);
  if (is_over)
    schedule->again_at = BF_NONE;
  else
    schedule->again_at = BF_MIN(end, now + waited + interval);
}

static void plan_second_readings(bf_schedule *schedule, const bf_scope_reading *reading) {
  const bf_scope *scope = reading->scope;
  if (last_reading_is_due(schedule, reading->at + reading->interval / 2))
    schedule->together_at = BF_NONE;
  bool new_in_flight = reading->in_flight != BF_NONE && reading->in_flight != schedule->in_flight &&
                       schedule->together_at == BF_NONE;
  bool moved = scope->hint && bf_schedule_hint_moved(schedule, scope->hint) && !reading->moved_together;
  bool is_new = schedule->read_at == BF_NONE && scope->name;
  if (reading->first_pass || scope->exact || scope->live_until || !(moved || is_new || new_in_flight)) {
    continue_series(schedule, reading->at, reading->interval);
    return;
  }
  schedule->again_from = reading->at;
  /* A late scope sums up others, so its hint moves with each of theirs, and that reads it often enough. */
  bf_duration gap = reading->interval;
  if (scope->late || reading->is_one_of_many)
    gap *= INTERVALS_IN_A_LONG_FIRST_GAP;
  schedule->again_at = reading->at + BF_MIN(gap, BF_SECOND_READINGS_LAST);
  schedule->in_flight = reading->in_flight;
}

/* When a change was seen that no reply has been new enough to show yet, or BF_NONE. */
static bf_time unanswered_since(const bf_schedule *schedule, const bf_scope_reading *reading) {
  bf_time since = schedule->unanswered_since;
  if (reading->lags || bf_schedule_hint_moved(schedule, reading->scope->hint))
    since = reading->at;
  bool answered = (!reading->was_partial || since == reading->at) && reading->at - reading->age >= since;
  if (reading->scope->exact || answered)
    return BF_NONE;
  return since;
}

bf_schedule bf_schedule_after(bf_schedule schedule, const bf_scope_reading *reading) {
  schedule.unanswered_since = unanswered_since(&schedule, reading);
  if (reading->has_news)
    schedule.news_at = reading->at;
  if (reading->was_sample)
    schedule.scouted_at = reading->at;
  plan_second_readings(&schedule, reading);
  if (reading->scope->hint)
    schedule.hint = reading->scope->hint;
  schedule.looked_at = reading->at;
  if (!reading->was_partial || reading->failed) {
    schedule.read_at = reading->at;
    schedule.cost = reading->requests;
  }
  schedule.hung = reading->hung_for > 0;
  if (reading->failed) {
    schedule.failures++;
    /* Counted from the end of a reading that hung, so that the pass which it held up does not hang too. */
    schedule.retry_at =
        reading->at + reading->hung_for + bf_backoff(reading->interval, schedule.failures, BF_HOUR);
  } else {
    schedule.failures = 0;
    schedule.retry_at = BF_NONE;
  }
  return schedule;
}

bool bf_rare_is_due(const bf_schedule *schedule, const char *task, bf_time now) {
  json_t *reads = bf_json_read_text(schedule->rare_reads);
  bf_time read_at = bf_json_time(reads, task);
  json_decref(reads);
  return read_at == BF_NONE || read_at + WEEK <= now || read_at - WEEK > now;
}

void bf_rare_note_reading(bf_schedule *schedule, bf_arena *arena, const char *task, bf_time now) {
  json_t *reads = schedule->rare_reads ? bf_json_read_text(schedule->rare_reads) : json_object();
  json_object_set_new(reads, task, bf_json_of_time(now));
  schedule->rare_reads = bf_canonical_text_of_new(arena, reads);
}
