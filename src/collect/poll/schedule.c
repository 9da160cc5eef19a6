#include "collect/poll/poll.h"

/* In intervals. */
enum { LONG_FIRST_GAP = 15, LONGEST_GAP_OF_SCOUTS = 10 };

static bool group_has_ended(const bf_schedule *schedule, bf_time now) {
  return schedule->together_at != BF_NONE && schedule->together_at + BF_SECOND_READINGS_LAST <= now;
}

bool bf_schedule_hint_moved(const bf_schedule *schedule, const char *hint) {
  return schedule->read_at == BF_NONE || (hint && !bf_text_equal(hint, schedule->hint));
}

bool bf_schedule_is_live(const bf_schedule *schedule, const bf_scope *scope) {
  return scope->live_until && schedule->looked_at < scope->live_until && !schedule->failures;
}

/* A cache does not say when its copy ends, so the gaps grow slowly. */
static bool asks_cache_again(const bf_schedule *schedule, bf_time now) {
  return schedule->unanswered_since != BF_NONE &&
         schedule->read_at + BF_MIN((schedule->read_at - schedule->unanswered_since) / 4, BF_HOUR) <= now;
}

bf_due bf_schedule_due(const bf_schedule *schedule, const char *hint, bf_time now, bf_duration interval) {
  /* What falls due between two ticks goes to the nearer one. */
  now += interval / 2;
  if (bf_schedule_hint_moved(schedule, hint))
    return BF_DUE_CHANGED;
  if (schedule->failures ? schedule->retry_at <= now : schedule->has_doubted_board)
    return BF_DUE_RETRY;
  if (!schedule->failures && asks_cache_again(schedule, now))
    return BF_DUE_RETRY;
  if (group_has_ended(schedule, now))
    return BF_DUE_AGAIN;
  return schedule->again_at != BF_NONE && schedule->again_at <= now ? BF_DUE_AGAIN : BF_NOT_DUE;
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
  schedule->again_at = is_over ? BF_NONE : BF_MIN(end, now + waited + interval);
}

static void plan_second_readings(bf_schedule *schedule, const bf_scope_reading *reading) {
  const bf_scope *scope = reading->scope;
  if (group_has_ended(schedule, reading->at + reading->interval / 2))
    schedule->together_at = BF_NONE;
  bool new_in_flight = reading->in_flight != BF_NONE && reading->in_flight != schedule->in_flight &&
                       schedule->together_at == BF_NONE;
  bool moved = scope->hint && bf_schedule_hint_moved(schedule, scope->hint) && !reading->joined_group;
  bool is_new = schedule->read_at == BF_NONE && scope->name;
  if (reading->first_pass || scope->exact || scope->live_until || !(moved || is_new || new_in_flight)) {
    continue_series(schedule, reading->at, reading->interval);
    return;
  }
  schedule->again_from = reading->at;
  /* A late scope sums up others, so its hint moves with each of theirs, and that reads it often enough. */
  bool can_wait = scope->late || reading->is_one_of_many;
  schedule->again_at =
      reading->at + BF_MIN((can_wait ? LONG_FIRST_GAP : 1) * reading->interval, BF_SECOND_READINGS_LAST);
  schedule->in_flight = reading->in_flight;
}

static bf_time unanswered_since(const bf_schedule *schedule, const bf_scope_reading *reading) {
  const bf_scope *scope = reading->scope;
  bool changed = reading->lags || bf_schedule_hint_moved(schedule, scope->hint);
  bf_time since = changed ? reading->at : schedule->unanswered_since;
  bool answered = (!reading->was_glance || since == reading->at) && reading->at - reading->age >= since;
  return scope->exact || answered ? BF_NONE : since;
}

bf_schedule bf_schedule_after(bf_schedule schedule, const bf_scope_reading *reading) {
  schedule.unanswered_since = unanswered_since(&schedule, reading);
  schedule.news_at = reading->has_news ? reading->at : schedule.news_at;
  schedule.scouted_at = reading->scouted ? reading->at : schedule.scouted_at;
  plan_second_readings(&schedule, reading);
  schedule.hint = reading->scope->hint ? reading->scope->hint : schedule.hint;
  schedule.looked_at = reading->at;
  if (!reading->was_glance || reading->failed) {
    schedule.read_at = reading->at;
    schedule.cost = reading->requests;
  }
  schedule.hung = reading->hung_for > 0;
  schedule.failures = reading->failed ? schedule.failures + 1 : 0;
  /* From the end of a reading that hung, so that the tick which it held up does not hang as well. */
  schedule.retry_at = reading->failed ? reading->at + reading->hung_for +
                                            bf_backoff(reading->interval, schedule.failures, BF_HOUR)
                                      : BF_NONE;
  return schedule;
}

bool bf_scouts_are_due(bf_time together_at, bf_time scouted_at, bf_time now, bf_duration interval) {
  bf_duration gap = BF_MIN(scouted_at - together_at + interval, LONGEST_GAP_OF_SCOUTS * interval);
  return scouted_at + gap <= now + interval / 2;
}

bf_duration bf_sweep_within_budget(int64_t sweep_cost, int64_t budget_left, bf_time now) {
  /* A tenth is left for second readings, and what is left near midnight is not spent in a burst. */
  double sweeps = 0.9 * (double)budget_left / (double)BF_MAX(sweep_cost, 1);
  return (bf_duration)((double)BF_MAX(BF_DAY - now % BF_DAY, BF_HOUR) / BF_MAX(sweeps, 0.01));
}

size_t bf_sweep_share(bf_time *swept_until, size_t scopes, bf_time now, bf_duration sweep,
                      bf_duration longest_catch_up) {
  if (!scopes || *swept_until == BF_NONE || *swept_until > now) {
    *swept_until = now;
    return 0;
  }
  bf_duration step = BF_MAX(sweep / (int64_t)scopes, 1);
  /* Time spent stopped is not made up for at once. */
  *swept_until = BF_MAX(*swept_until, now - longest_catch_up - step);
  int64_t share = (now - *swept_until) / step;
  *swept_until += share * step;
  return BF_MIN((size_t)share, scopes);
}
