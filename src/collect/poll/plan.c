/* The scopes and tasks of one pass. The plan starts with the source's index, and grows by what each reply
 * names. Once the index is read, it puts the scopes that are due in order. It does no I/O. */
#include "private.h"

#include <stdlib.h>

enum { MOST_CANDIDATES_NAMED = 8, MOST_TASKS_PER_PASS = 4 * BF_MAX_FOLLOW_UPS };

void bf_plan_init(bf_plan *plan, const bf_source *source, const bf_filter *filter) {
  *plan = (bf_plan){source, filter, .root = {.info.key = "", .due = BF_DUE_ASKED}};
  bf_plan_add_task(plan, &plan->root, &source->adapter->root);
  BF_PUSH(&plan->arena, plan->order, &plan->root);
}

void bf_plan_free(bf_plan *plan) {
  BF_EACH (task, plan->tasks) {
    bf_held_response_free(((bf_planned_task *)task->value)->held);
    bf_held_response_free(((bf_planned_task *)task->value)->lagging);
  }
  BF_EACH (scope, plan->order)
    bf_scope_state_clear(&(*scope)->state);
  bf_arena_free(&plan->arena);
}

/* `announcer` is the scope whose reply named this one. */
static bf_due why_due(const bf_plan *plan, const bf_planned_scope *scope, const bf_planned_scope *announcer) {
  const bf_settings *settings = plan->source->settings;
  const bf_schedule *schedule = &scope->schedule;
  bf_time now = bf_source_now(plan->source);
  bf_due due = bf_schedule_due(schedule, scope->info.hint, now, settings->interval);
  if (scope->info.exact && !schedule->failures) {
    /* Following an old copy of the index would read an earlier content, and date it now. */
    bf_duration age = announcer->reading.age;
    if (due == BF_NOT_DUE || (age && announcer->reading.at - age < schedule->read_at))
      return BF_NOT_DUE;
  }
  if (plan->source->mode == BF_MODE_BACKFILL)
    return BF_DUE_ASKED;
  /* A scope that is announced after the sweep was shared out takes its turn with its announcer. */
  if (plan->chosen && !scope->info.exact && due > BF_DUE_RETRY &&
      (announcer->due == BF_DUE_SWEEP || schedule->read_at + settings->sweep <= now))
    return BF_DUE_SWEEP;
  return due;
}

/* The sweep picks first, because it reads more of a live scope than BF_DUE_LIVE does. */
static void choose(bf_plan *plan, bf_planned_scope *scope) {
  bf_time live_until = scope->info.live_until;
  bool is_live = live_until && scope->schedule.looked_at < live_until && !scope->schedule.failures;
  if (is_live && scope->due == BF_NOT_DUE && plan->source->mode == BF_MODE_DAEMON)
    scope->due = BF_DUE_LIVE;
  if (scope->due != BF_NOT_DUE)
    BF_PUSH(&plan->arena, plan->order, scope);
}

static void add_scope(bf_plan *plan, const bf_scope *info, const bf_planned_scope *announcer) {
  if (!*info->key || bf_map_get(&plan->scopes, info->key))
    return;
  bf_planned_scope *scope = BF_NEW(&plan->arena, bf_planned_scope);
  const bf_schedule *known = bf_map_get(&plan->schedules, info->key);
  *scope = (bf_planned_scope){.info = bf_scope_copy(&plan->arena, info),
                              .place = plan->scopes.count,
                              .schedule = known ? *known : BF_NEVER_READ};
  /* A new mapping must have the scope read again, though its content is the same. */
  if (info->exact && info->hint)
    scope->info.hint =
        bf_arena_format(&plan->arena, "%s (mapping %u)", info->hint, plan->source->adapter->version);
  scope->due = why_due(plan, scope, announcer);
  bf_map_put(&plan->scopes, &plan->arena, scope->info.key, scope);
  if (plan->chosen && !plan->filter->benchmark_count)
    choose(plan, scope);
}

bf_planned_task *bf_plan_add_task(bf_plan *plan, bf_planned_scope *scope, const bf_task *info) {
  if (!scope || scope->done || bf_map_get(&plan->tasks, info->key))
    return NULL;
  if (info->rare && !bf_rare_is_due(&scope->schedule, info->key, bf_source_now(plan->source)))
    return NULL;
  bf_planned_task *task = BF_NEW(&plan->arena, bf_planned_task);
  *task = (bf_planned_task){bf_task_copy(&plan->arena, info), scope};
  if (info->waits_until &&
      info->waits_until <= bf_source_now(plan->source) + plan->source->settings->interval / 2)
    task->info.can_wait = false;
  bf_map_put(&plan->tasks, &plan->arena, task->info.key, task);
  BF_PUSH(&plan->arena, scope->tasks, task);
  return task;
}

bool bf_plan_add_follow_ups(bf_plan *plan, bf_planned_task *done, const bf_mapped_reply *mapped,
                            bf_error *error) {
  BF_EACH (info, mapped->scopes)
    add_scope(plan, info, done->scope);
  BF_EACH (info, mapped->tasks) {
    bf_planned_scope *scope = *info->scope ? bf_map_get(&plan->scopes, info->scope) : &plan->root;
    bf_planned_task *task = bf_plan_add_task(plan, scope, info);
    if (task && info->same_reply && done->held) {
      task->state = BF_TASK_HELD;
      task->held = done->held;
      done->held = NULL;
    }
  }
  if (plan->tasks.count > MOST_TASKS_PER_PASS)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "gave up: more follow-ups than the limit of %d in one pass",
                   MOST_TASKS_PER_PASS);
  return true;
}

void bf_plan_definition_again(bf_plan *plan, const char *key) {
  const bf_planned_scope *first = bf_map_get(&plan->scopes, key);
  if (!first || !first->tasks.count || first->reading.failed || first->hung)
    return;
  for (size_t i = plan->opened; i < plan->order.count; i++)
    if (bf_text_equal(plan->order.items[i]->info.key, key))
      return;
  bf_planned_scope *scope = BF_NEW(&plan->arena, bf_planned_scope);
  bf_planned_task *task = BF_NEW(&plan->arena, bf_planned_task);
  *scope =
      (bf_planned_scope){first->info, .schedule = first->schedule, BF_DUE_ASKED, .only_definition = true};
  *task = (bf_planned_task){first->tasks.items[0]->info, scope};
  BF_PUSH(&plan->arena, scope->tasks, task);
  BF_PUSH(&plan->arena, plan->order, scope);
}

/* ---- Choosing, once the index is read ---- */

/* It includes max-reply-size, so that a file that was too large is read once the limit is raised. */
static const char *hint_of_versions(bf_plan *plan, const bf_planned_scope *scope) {
  json_t *versions = json_object();
  BF_EACH (task, scope->tasks)
    json_object_set_new(versions, (*task)->info.key, json_pack("s?", (*task)->info.version));
  bf_digest digest = bf_digest_of_new_json(json_pack("[o i I]", versions, (int)plan->source->adapter->version,
                                                     (json_int_t)plan->source->settings->max_reply_size));
  return bf_arena_text(&plan->arena, bf_digest_format(digest).text);
}

bool bf_plan_hint_by_versions(bf_plan *plan) {
  bool any = false;
  BF_EACH (entry, plan->scopes) {
    bf_planned_scope *scope = entry->value;
    if (!scope->info.exact || scope->info.hint)
      continue;
    scope->info.hint = hint_of_versions(plan, scope);
    scope->due = why_due(plan, scope, &plan->root);
    any = true;
  }
  return any;
}

static bf_match match(const char *pattern, const bf_planned_scope *scope) {
  if (!scope->info.name)
    return BF_MATCH_NONE;
  return bf_text_match(pattern, scope->info.key, scope->info.name);
}

static bool select_by_pattern(bf_plan *plan, const char *pattern, bf_map *selected, bf_error *error) {
  bf_match best = BF_MATCH_NONE;
  BF_EACH (entry, plan->scopes)
    best = BF_MAX(best, match(pattern, entry->value));
  if (best == BF_MATCH_NONE)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "no benchmark of %s matches '%s'", plan->source->adapter->name,
                   pattern);

  bf_buffer names = {0};
  int count = 0;
  BF_EACH (entry, plan->scopes) {
    const bf_planned_scope *scope = entry->value;
    if (match(pattern, scope) != best)
      continue;
    bf_map_put(selected, &plan->arena, entry->key, entry->value);
    if (count++ < MOST_CANDIDATES_NAMED)
      bf_buffer_format(&names, "%s%s (%s)", names.size ? ", " : "", scope->info.name, scope->info.key);
  }
  bool clear = best != BF_MATCH_PART || count == 1;
  if (!clear)
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is ambiguous; write '*%s*' for all %d, or name one of: %s%s",
                 pattern, pattern, count, names.data, count > MOST_CANDIDATES_NAMED ? ", ..." : "");
  bf_buffer_free(&names);
  return clear;
}

bool bf_plan_filter(bf_plan *plan, bf_error *error) {
  bf_map selected = {0};
  for (size_t i = 0; i < plan->filter->benchmark_count; i++)
    if (!select_by_pattern(plan, plan->filter->benchmarks[i], &selected, error))
      return false;
  BF_EACH (entry, plan->scopes)
    if (plan->filter->benchmark_count && !bf_map_get(&selected, entry->key))
      ((bf_planned_scope *)entry->value)->due = BF_NOT_DUE;
  return true;
}

/* Scopes that failed last time go last, so that several in a row cannot make the source look down. */
static int by_turn(const void *left, const void *right) {
  const bf_planned_scope *a = *(bf_planned_scope *const *)left, *b = *(bf_planned_scope *const *)right;
  if (a->info.late != b->info.late)
    return BF_COMPARE(a->info.late, b->info.late);
  int by_failure = (a->schedule.failures > 0) - (b->schedule.failures > 0);
  if (by_failure)
    return by_failure;
  if (a->due != b->due)
    return BF_COMPARE(a->due, b->due);
  return BF_COMPARE(a->place, b->place);
}

void bf_plan_choose(bf_plan *plan) {
  BF_EACH (entry, plan->scopes)
    choose(plan, entry->value);
  qsort(plan->order.items + 1, plan->order.count - 1, sizeof(bf_planned_scope *), by_turn);
  plan->chosen = true;
}

/* ---- A scope's tasks ---- */

bool bf_task_is_left(const bf_planned_task *task) {
  const bf_planned_scope *scope = task->scope;
  if (task->state != BF_TASK_WAITING)
    return task->state != BF_TASK_DONE;
  if (scope->hung || (scope->watched_only && !task->info.watched))
    return false;
  return !task->info.can_wait || scope->due != BF_DUE_LIVE;
}

int bf_scope_stage(const bf_planned_scope *scope) {
  int stage = BF_NO_STAGE;
  BF_EACH (task, scope->tasks)
    if (bf_task_is_left(*task))
      stage = BF_MIN(stage, (*task)->info.stage);
  return stage;
}

bool bf_scope_has_versions(const bf_planned_scope *scope) {
  BF_EACH (task, scope->tasks)
    if ((*task)->info.version)
      return true;
  return false;
}

bool bf_scope_has_watched_task(const bf_planned_scope *scope) {
  BF_EACH (task, scope->tasks)
    if ((*task)->info.watched)
      return true;
  return false;
}

bf_response *bf_held_response_new(bf_response *response) {
  bf_response *held = bf_alloc(sizeof *held);
  *held = *response;
  *response = (bf_response){response->owner, response->outcome};
  return held;
}

void bf_task_hold(bf_planned_task *task, bf_response *response) {
  task->state = BF_TASK_HELD;
  task->held = bf_held_response_new(response);
}

void bf_held_response_free(bf_response *response) {
  if (!response)
    return;
  bf_response_clear(response);
  free(response);
}
