/* Which scopes a daemon reads although their hints have not moved, and how the day's budget is shared between
 * them. It does no I/O.
 *
 * When the hints of many benchmarks move in one pass, they probably wait for the same submission. Three of
 * them at a time then get a second reading as samples, and the rest only if one of those has new results.
 * Apart from that, the sweep reads the scopes that have waited longest, a few in each pass. */
#include "private.h"

#include <inttypes.h>

enum { FEWEST_TOGETHER = 8, SAMPLES = 3, WAITING_WHEN_BUSY = 10 };
enum { MOST_INTERVALS_BETWEEN_SAMPLES = 10 };

/* ---- Scopes that moved together ---- */

struct bf_moved_together {
  bf_time moved_at, sampled_at;
  bf_planned_scopes waiting;
  size_t sent; /* how many of those have been passed in the search for samples */
};

static bool has_moved(const bf_planned_scope *scope) {
  return scope->due != BF_NOT_DUE && !scope->info.exact && scope->schedule.read_at != BF_NONE &&
         bf_schedule_hint_moved(&scope->schedule, scope->info.hint) && bf_scope_has_watched_task(scope);
}

void bf_recheck_mark_moved(bf_plan *plan) {
  size_t moved = 0, waiting = 0;
  bf_time now = bf_source_now(plan->source);
  BF_EACH (entry, plan->scopes) {
    const bf_planned_scope *scope = entry->value;
    moved += has_moved(scope);
    waiting += !scope->info.late && scope->schedule.again_at != BF_NONE &&
               scope->schedule.again_from + BF_USUAL_WAIT > now;
  }
  BF_EACH (entry, plan->scopes) {
    bf_planned_scope *scope = entry->value;
    scope->reading.moved_together = moved >= FEWEST_TOGETHER && has_moved(scope);
    scope->reading.is_one_of_many = waiting >= WAITING_WHEN_BUSY && has_moved(scope);
    if (scope->reading.moved_together)
      scope->schedule.together_at = now;
  }
}

static int by_last_look(const void *left, const void *right) {
  const bf_planned_scope *a = *(bf_planned_scope *const *)left, *b = *(bf_planned_scope *const *)right;
  if (a->schedule.looked_at != b->schedule.looked_at)
    return BF_COMPARE(a->schedule.looked_at, b->schedule.looked_at);
  return BF_COMPARE(a->place, b->place);
}

static bf_planned_scope *next_sample(bf_moved_together *together) {
  /* The sweep may have taken one since. */
  while (together->sent < together->waiting.count &&
         together->waiting.items[together->sent]->due != BF_NOT_DUE)
    together->sent++;
  if (together->sent == together->waiting.count)
    return NULL;
  bf_planned_scope *scope = together->waiting.items[together->sent++];
  scope->due = BF_DUE_AGAIN;
  scope->sample_of = together;
  return scope;
}

static void add_member(bf_plan *plan, bf_map *by_time, bf_planned_scope *scope) {
  bf_time together_at = scope->schedule.together_at;
  const char *key = bf_arena_format(&plan->arena, "%" PRId64, together_at);
  bf_moved_together *together = bf_map_get(by_time, key);
  if (!together) {
    together = BF_NEW(&plan->arena, bf_moved_together);
    *together = (bf_moved_together){together_at, together_at};
    bf_map_put(by_time, &plan->arena, key, together);
  }
  together->sampled_at = BF_MAX(together->sampled_at, scope->schedule.scouted_at);
  if (scope->due == BF_NOT_DUE && !scope->schedule.failures)
    BF_PUSH(&plan->arena, together->waiting, scope);
}

bool bf_samples_are_due(bf_time moved_at, bf_time sampled_at, bf_time now, bf_duration interval) {
  bf_duration gap = BF_MIN(sampled_at - moved_at + interval, MOST_INTERVALS_BETWEEN_SAMPLES * interval);
  return sampled_at + gap <= now + interval / 2;
}

static void choose_samples(bf_plan *plan) {
  bf_map by_time = {0};
  BF_EACH (entry, plan->scopes)
    if (((bf_planned_scope *)entry->value)->schedule.together_at != BF_NONE)
      add_member(plan, &by_time, entry->value);
  BF_EACH (entry, by_time) {
    bf_moved_together *together = entry->value;
    if (!together->waiting.count ||
        !bf_samples_are_due(together->moved_at, together->sampled_at, bf_source_now(plan->source),
                            plan->source->settings->interval))
      continue;
    BF_SORT(together->waiting, by_last_look);
    for (int i = 0; i < SAMPLES; i++)
      next_sample(together);
  }
}

void bf_recheck_follow_news(bf_plan *plan, const bf_planned_scope *scope) {
  if (!scope->sample_of || !scope->reading.has_news)
    return;
  bf_planned_scope *sample;
  for (int i = 0; i < SAMPLES && (sample = next_sample(scope->sample_of)); i++) {
    BF_PUSH(&plan->arena, plan->order, sample);
    for (size_t at = plan->order.count - 1; at > plan->opened; at--)
      plan->order.items[at] = plan->order.items[at - 1];
    plan->order.items[plan->opened] = sample;
  }
}

/* ---- The sweep ---- */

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
  /* Time spent stopped earns no turns: only what is overdue is read at once. */
  *swept_until = BF_MAX(*swept_until, now - longest_catch_up - step);
  int64_t share = (now - *swept_until) / step;
  *swept_until += share * step;
  return BF_MIN((size_t)share, scopes);
}

static int by_last_reading(const void *left, const void *right) {
  const bf_planned_scope *a = *(bf_planned_scope *const *)left, *b = *(bf_planned_scope *const *)right;
  if (a->schedule.read_at != b->schedule.read_at)
    return BF_COMPARE(a->schedule.read_at, b->schedule.read_at);
  return BF_COMPARE(a->place, b->place);
}

static int64_t whole_cost_of(const bf_planned_scope *scope) {
  return BF_MAX(scope->schedule.cost, (int64_t)scope->tasks.count);
}

static bool lacks_hints(const bf_planned_scopes *swept) {
  size_t with = 0, without = 0;
  BF_EACH (each, *swept) {
    const bf_scope *scope = &(*each)->info;
    if (!scope->name || scope->late)
      continue;
    with += scope->hint != NULL;
    without += scope->hint == NULL;
  }
  return without > with;
}

/* How many must be read now for the others to have their turn in time. On a busy day that is few, since
 * changes have had most of them read. */
static size_t count_pressing(const bf_planned_scopes *swept, bf_time next_pass, bf_duration sweep) {
  bf_duration step = sweep / (int64_t)BF_MAX(swept->count, 1U);
  size_t pressing = 0;
  for (size_t i = 0; i < swept->count; i++)
    pressing += next_pass + (int64_t)(i + 2 - pressing) * step > swept->items[i]->schedule.read_at + sweep;
  return pressing;
}

/* Drops the readings that the budget cannot pay for, and returns whether there was one. */
static bool keep_within(const bf_planned_scopes *swept, int64_t left, int64_t reserve) {
  bool turned_down = false;
  BF_EACH (each, *swept) {
    bf_planned_scope *scope = *each;
    bool again = scope->due == BF_DUE_AGAIN;
    if (!again && scope->due != BF_DUE_SWEEP)
      continue;
    int64_t cost = whole_cost_of(scope), available = left;
    if (again)
      available -= reserve;
    if (again && bf_scope_has_watched_task(scope))
      cost = 1;
    if (cost <= available) {
      left -= cost;
    } else {
      scope->due = BF_NOT_DUE;
      turned_down = true;
    }
  }
  return turned_down;
}

bf_pace bf_recheck_plan(bf_plan *plan, bf_source_state *state, bf_duration since_last_pass) {
  choose_samples(plan);
  bf_time now = bf_source_now(plan->source);
  const bf_settings *settings = plan->source->settings;
  bf_planned_scopes swept = {0};
  int64_t sweep_cost = 0, left = settings->budget - state->budget_used;
  BF_EACH (entry, plan->scopes) {
    bf_planned_scope *scope = entry->value;
    if (!scope->info.exact && scope->tasks.count) {
      BF_PUSH(&plan->arena, swept, scope);
      sweep_cost += whole_cost_of(scope);
    }
  }
  BF_SORT(swept, by_last_reading);

  bf_pace pace = {.lacks_hints = lacks_hints(&swept)};
  bf_duration sweep = settings->sweep;
  /* Without hints only the sweep finds changes, so it goes as fast as the budget allows. */
  if (pace.lacks_hints)
    sweep = BF_MIN(sweep, bf_sweep_within_budget(sweep_cost, left, now));
  size_t share = bf_sweep_share(&state->swept_until, swept.count, now, sweep,
                                BF_MAX(settings->interval, BF_MIN(since_last_pass, 10 * settings->interval)));
  share = BF_MIN(share, count_pressing(&swept, now + settings->interval, sweep));
  /* After an outage, those that are overdue do not wait for their turn. */
  for (size_t i = 0; i < swept.count; i++) {
    bf_planned_scope *scope = swept.items[i];
    bool is_overdue = scope->schedule.read_at + settings->sweep <= now;
    if ((i < share || is_overdue) && scope->due > BF_DUE_RETRY)
      scope->due = BF_DUE_SWEEP;
  }

  /* Second readings leave the sweep what it needs for the rest of the day, up to half of the budget. */
  double sweeps_left = (double)(BF_DAY - now % BF_DAY) / (double)settings->sweep;
  int64_t reserve = (int64_t)BF_MIN((double)sweep_cost * sweeps_left, (double)settings->budget / 2);
  pace.turned_down = keep_within(&swept, left, reserve);
  return pace;
}
