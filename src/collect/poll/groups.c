#include "private.h"

#include <inttypes.h>

enum { SMALLEST_GROUP = 8, SCOUTS = 3, WAITING_WHEN_BUSY = 10 };

struct bf_group {
  bf_time together_at, scouted_at;
  BF_LIST(bf_visit *) waiting;
  size_t sent;
};

static bool has_moved(const bf_visit *visit) {
  return visit->due != BF_NOT_DUE && !visit->scope.exact && visit->schedule.read_at != BF_NONE &&
         bf_schedule_hint_moved(&visit->schedule, visit->scope.hint) && bf_visit_has_watched_task(visit);
}

void bf_groups_form(bf_plan *plan) {
  size_t moved = 0, waiting = 0;
  bf_time now = bf_source_now(plan->source);
  BF_EACH (entry, plan->visits) {
    const bf_visit *visit = entry->value;
    moved += has_moved(visit);
    waiting += !visit->scope.late && visit->schedule.again_at != BF_NONE &&
               visit->schedule.again_from + BF_USUAL_WAIT > now;
  }
  BF_EACH (entry, plan->visits) {
    bf_visit *visit = entry->value;
    visit->joins_group = moved >= SMALLEST_GROUP && has_moved(visit);
    visit->is_one_of_many = waiting >= WAITING_WHEN_BUSY && has_moved(visit);
    if (visit->joins_group)
      visit->schedule.together_at = now;
  }
}

static int by_last_look(const void *left, const void *right) {
  const bf_visit *a = *(bf_visit *const *)left, *b = *(bf_visit *const *)right;
  if (a->schedule.looked_at != b->schedule.looked_at)
    return a->schedule.looked_at < b->schedule.looked_at ? -1 : 1;
  return (a->place > b->place) - (a->place < b->place);
}

static bf_visit *next_scout(bf_group *group) {
  /* The sweep may have taken one since. */
  while (group->sent < group->waiting.count && group->waiting.items[group->sent]->due != BF_NOT_DUE)
    group->sent++;
  if (group->sent == group->waiting.count)
    return NULL;
  bf_visit *visit = group->waiting.items[group->sent++];
  visit->due = BF_DUE_AGAIN;
  visit->scouts_for = group;
  return visit;
}

static void add_member(bf_plan *plan, bf_map *groups, bf_visit *visit) {
  bf_time together_at = visit->schedule.together_at;
  const char *key = bf_arena_format(&plan->arena, "%" PRId64, together_at);
  bf_group *group = bf_map_get(groups, key);
  if (!group) {
    group = BF_NEW(&plan->arena, bf_group);
    *group = (bf_group){together_at, together_at};
    bf_map_put(groups, &plan->arena, key, group);
  }
  group->scouted_at = BF_MAX(group->scouted_at, visit->schedule.scouted_at);
  if (visit->due == BF_NOT_DUE && !visit->schedule.failures)
    BF_PUSH(&plan->arena, group->waiting, visit);
}

void bf_groups_send_scouts(bf_plan *plan) {
  bf_map groups = {0};
  BF_EACH (entry, plan->visits)
    if (((bf_visit *)entry->value)->schedule.together_at != BF_NONE)
      add_member(plan, &groups, entry->value);
  BF_EACH (entry, groups) {
    bf_group *group = entry->value;
    if (!group->waiting.count ||
        !bf_scouts_are_due(group->together_at, group->scouted_at, bf_source_now(plan->source),
                           plan->source->settings->interval))
      continue;
    BF_SORT(group->waiting, by_last_look);
    for (int i = 0; i < SCOUTS; i++)
      next_scout(group);
  }
}

void bf_groups_follow_news(bf_plan *plan, const bf_visit *visit, size_t place) {
  if (!visit->scouts_for || !visit->has_news)
    return;
  bf_visit *scout;
  for (int i = 0; i < SCOUTS && (scout = next_scout(visit->scouts_for)); i++) {
    BF_PUSH(&plan->arena, plan->order, scout);
    for (size_t at = plan->order.count - 1; at > place; at--)
      plan->order.items[at] = plan->order.items[at - 1];
    plan->order.items[place] = scout;
  }
}
