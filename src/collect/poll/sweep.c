#include "private.h"

typedef BF_LIST(bf_visit *) visits;

static int by_last_reading(const void *left, const void *right) {
  const bf_visit *a = *(bf_visit *const *)left, *b = *(bf_visit *const *)right;
  if (a->schedule.read_at != b->schedule.read_at)
    return a->schedule.read_at < b->schedule.read_at ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

static int64_t whole_cost_of(const bf_visit *visit) {
  return BF_MAX(visit->schedule.cost, (int64_t)visit->jobs.count);
}

static bool lacks_hints(const visits *swept) {
  size_t with = 0, without = 0;
  BF_EACH (each, *swept) {
    const bf_scope *scope = &(*each)->scope;
    if (!scope->name || scope->late)
      continue;
    with += scope->hint != NULL;
    without += scope->hint == NULL;
  }
  return without > with;
}

/* How many must be read now for the others to have their turn in time. On a busy day that is few, since
 * changes have had most of them read. */
static size_t count_pressing(const visits *swept, bf_time next_tick, bf_duration sweep) {
  bf_duration step = sweep / (int64_t)BF_MAX(swept->count, 1U);
  size_t pressing = 0;
  for (size_t i = 0; i < swept->count; i++)
    pressing += next_tick + (int64_t)(i + 2 - pressing) * step > swept->items[i]->schedule.read_at + sweep;
  return pressing;
}

/* Returns whether one was turned down. */
static bool keep_within(const visits *swept, int64_t left, int64_t reserve) {
  bool turned_down = false;
  BF_EACH (each, *swept) {
    bf_visit *visit = *each;
    bool again = visit->due == BF_DUE_AGAIN;
    if (!again && visit->due != BF_DUE_SWEEP)
      continue;
    int64_t cost = again && bf_visit_has_watched_task(visit) ? 1 : whole_cost_of(visit);
    if (cost <= left - (again ? reserve : 0)) {
      left -= cost;
    } else {
      visit->due = BF_NOT_DUE;
      turned_down = true;
    }
  }
  return turned_down;
}

bf_pace bf_sweep_plan(bf_plan *plan, bf_source_state *state, bf_duration since_last_tick) {
  bf_time now = bf_source_now(plan->source);
  const bf_settings *settings = plan->source->settings;
  visits swept = {0};
  int64_t sweep_cost = 0, left = settings->budget - state->budget_used;
  BF_EACH (entry, plan->visits) {
    bf_visit *visit = entry->value;
    if (!visit->scope.exact && visit->jobs.count) {
      BF_PUSH(&plan->arena, swept, visit);
      sweep_cost += whole_cost_of(visit);
    }
  }
  BF_SORT(swept, by_last_reading);

  bf_pace pace = {.lacks_hints = lacks_hints(&swept)};
  bf_duration sweep = settings->sweep;
  if (pace.lacks_hints)
    sweep = BF_MIN(sweep, bf_sweep_within_budget(sweep_cost, left, now));
  size_t share = bf_sweep_share(&state->swept_until, swept.count, now, sweep,
                                BF_MAX(settings->interval, BF_MIN(since_last_tick, 10 * settings->interval)));
  share = BF_MIN(share, count_pressing(&swept, now + settings->interval, sweep));
  for (size_t i = 0; i < share && i < swept.count; i++)
    if (swept.items[i]->due > BF_DUE_RETRY)
      swept.items[i]->due = BF_DUE_SWEEP;

  /* Second readings leave the sweep what it needs for the rest of the day, up to half of the budget. */
  double sweeps_left = (double)(BF_DAY - now % BF_DAY) / (double)settings->sweep;
  int64_t reserve = (int64_t)BF_MIN((double)sweep_cost * sweeps_left, (double)settings->budget / 2);
  pace.turned_down = keep_within(&swept, left, reserve);
  return pace;
}
