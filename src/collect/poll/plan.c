#include "private.h"

#include <stdlib.h>

enum { MOST_CANDIDATES_NAMED = 8, MOST_TASKS_PER_PASS = 4 * BF_MAX_FOLLOW_UPS };

void bf_plan_init(bf_plan *plan, const bf_source *source, const bf_filter *filter) {
  *plan = (bf_plan){source, filter, .root = {.scope.key = "", .due = BF_DUE_ASKED}};
  bf_plan_add_job(plan, &plan->root, &source->adapter->root);
  BF_PUSH(&plan->arena, plan->order, &plan->root);
}

void bf_plan_free(bf_plan *plan) {
  BF_EACH (job, plan->jobs)
    bf_held_response_free(((bf_job *)job->value)->held);
  BF_EACH (visit, plan->order)
    bf_scope_state_clear(&(*visit)->state);
  bf_arena_free(&plan->arena);
}

static bf_due why_due(const bf_plan *plan, const bf_visit *visit, const bf_visit *announcer) {
  const bf_settings *settings = plan->source->settings;
  bf_time now = bf_source_now(plan->source);
  bf_due due = bf_schedule_due(&visit->schedule, visit->scope.hint, now, settings->interval);
  /* The hint of an old copy would have an earlier content read, and dated now. */
  if (visit->scope.exact && announcer->age && !visit->schedule.failures &&
      announcer->started_at - announcer->age < visit->schedule.read_at)
    return BF_NOT_DUE;
  if (plan->source->mode == BF_MODE_BACKFILL)
    return visit->scope.exact && due == BF_NOT_DUE && !visit->schedule.failures ? BF_NOT_DUE : BF_DUE_ASKED;
  /* The sweep was shared out before this scope was known, so it takes its turn with its announcer. */
  bool swept = plan->chosen && !visit->scope.exact &&
               (announcer->due == BF_DUE_SWEEP || visit->schedule.read_at + settings->sweep <= now);
  return swept && due > BF_DUE_RETRY ? BF_DUE_SWEEP : due;
}

/* After the sweep has had its pick, since that reads more of a live scope. */
static void choose(bf_plan *plan, bf_visit *visit) {
  if (visit->due == BF_NOT_DUE && plan->source->mode == BF_MODE_DAEMON &&
      bf_schedule_is_live(&visit->schedule, &visit->scope))
    visit->due = BF_DUE_LIVE;
  if (visit->due != BF_NOT_DUE)
    BF_PUSH(&plan->arena, plan->order, visit);
}

static void add_visit(bf_plan *plan, const bf_scope *scope, const bf_visit *announcer) {
  if (!*scope->key || bf_map_get(&plan->visits, scope->key))
    return;
  bf_visit *visit = BF_NEW(&plan->arena, bf_visit);
  const bf_schedule *known = bf_map_get(&plan->schedules, scope->key);
  *visit = (bf_visit){.scope = bf_scope_copy(&plan->arena, scope),
                      .place = plan->visits.count,
                      .schedule = known ? *known : BF_NEVER_READ};
  /* What was read with another mapping is not what the hint stands for. */
  if (scope->exact && scope->hint)
    visit->scope.hint =
        bf_arena_format(&plan->arena, "%s (mapping %u)", scope->hint, plan->source->adapter->version);
  visit->due = why_due(plan, visit, announcer);
  bf_map_put(&plan->visits, &plan->arena, visit->scope.key, visit);
  if (plan->chosen && !plan->filter->benchmark_count)
    choose(plan, visit);
}

bf_job *bf_plan_add_job(bf_plan *plan, bf_visit *visit, const bf_task *task) {
  if (!visit || visit->done || bf_map_get(&plan->jobs, task->key))
    return NULL;
  if (task->rare && !bf_rare_is_due(&visit->schedule, task->key, bf_source_now(plan->source)))
    return NULL;
  bf_job *job = BF_NEW(&plan->arena, bf_job);
  *job = (bf_job){.visit = visit, .task = bf_task_copy(&plan->arena, task)};
  bf_map_put(&plan->jobs, &plan->arena, job->task.key, job);
  BF_PUSH(&plan->arena, visit->jobs, job);
  return job;
}

bool bf_plan_add_follow_ups(bf_plan *plan, bf_job *done, const bf_mapped_reply *mapped, bf_error *error) {
  BF_EACH (scope, mapped->scopes)
    add_visit(plan, scope, done->visit);
  BF_EACH (task, mapped->tasks) {
    bf_job *job =
        bf_plan_add_job(plan, *task->scope ? bf_map_get(&plan->visits, task->scope) : &plan->root, task);
    if (job && task->same_reply && done->held) {
      job->state = BF_JOB_HELD;
      job->held = done->held;
      done->held = NULL;
    }
  }
  return plan->jobs.count <= MOST_TASKS_PER_PASS ||
         BF_FAIL(error, BF_ERROR_SYSTEM, "gave up: more follow-ups than the limit of %d in one pass",
                 MOST_TASKS_PER_PASS);
}

/* In whichever order the pages came. What a limit left out is read once that is raised. */
static const char *hint_of_versions(bf_plan *plan, const bf_visit *visit) {
  json_t *versions = json_object();
  BF_EACH (job, visit->jobs)
    json_object_set_new(versions, (*job)->task.key, json_pack("s?", (*job)->task.version));
  bf_digest digest = bf_digest_of_new_json(json_pack("[o i I]", versions, (int)plan->source->adapter->version,
                                                     (json_int_t)plan->source->settings->max_reply_size));
  return bf_arena_text(&plan->arena, bf_digest_format(digest).text);
}

bool bf_plan_hint_by_versions(bf_plan *plan) {
  bool any = false;
  BF_EACH (entry, plan->visits) {
    bf_visit *visit = entry->value;
    if (!visit->scope.exact || visit->scope.hint)
      continue;
    visit->scope.hint = hint_of_versions(plan, visit);
    visit->due = why_due(plan, visit, &plan->root);
    any = true;
  }
  return any;
}

static bf_match match(const char *pattern, const bf_visit *visit) {
  return visit->scope.name ? bf_text_match(pattern, visit->scope.key, visit->scope.name) : BF_MATCH_NONE;
}

static bool select_by_pattern(bf_plan *plan, const char *pattern, bf_map *selected, bf_error *error) {
  bf_match best = BF_MATCH_NONE;
  BF_EACH (entry, plan->visits)
    best = BF_MAX(best, match(pattern, entry->value));
  if (best == BF_MATCH_NONE)
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "no benchmark of %s matches '%s'", plan->source->adapter->name,
                   pattern);

  bf_buffer names = {0};
  int count = 0;
  BF_EACH (entry, plan->visits) {
    const bf_visit *visit = entry->value;
    if (match(pattern, visit) != best)
      continue;
    bf_map_put(selected, &plan->arena, entry->key, entry->value);
    if (count++ < MOST_CANDIDATES_NAMED)
      bf_buffer_format(&names, "%s%s (%s)", names.size ? ", " : "", visit->scope.name, visit->scope.key);
  }
  bool clear =
      best != BF_MATCH_PART || count == 1 ||
      BF_FAIL(error, BF_ERROR_USAGE, "'%s' is ambiguous; write '*%s*' for all %d, or name one of: %s%s",
              pattern, pattern, count, names.data, count > MOST_CANDIDATES_NAMED ? ", ..." : "");
  bf_buffer_free(&names);
  return clear;
}

bool bf_plan_filter(bf_plan *plan, bf_error *error) {
  bf_map selected = {0};
  for (size_t i = 0; i < plan->filter->benchmark_count; i++)
    if (!select_by_pattern(plan, plan->filter->benchmarks[i], &selected, error))
      return false;
  BF_EACH (entry, plan->visits)
    if (plan->filter->benchmark_count && !bf_map_get(&selected, entry->key))
      ((bf_visit *)entry->value)->due = BF_NOT_DUE;
  return true;
}

static int compare(int64_t a, int64_t b) {
  return (a > b) - (a < b);
}

/* Scopes that failed last time go last, so that a run of them cannot make the source look down. */
static int by_turn(const void *left, const void *right) {
  const bf_visit *a = *(bf_visit *const *)left, *b = *(bf_visit *const *)right;
  const int orders[] = {compare(a->scope.late, b->scope.late),
                        compare(a->schedule.failures > 0, b->schedule.failures > 0), compare(a->due, b->due),
                        compare((int64_t)a->place, (int64_t)b->place)};
  size_t i = 0;
  while (i + 1 < BF_COUNT(orders) && !orders[i])
    i++;
  return orders[i];
}

void bf_plan_choose(bf_plan *plan) {
  BF_EACH (entry, plan->visits)
    choose(plan, entry->value);
  qsort(plan->order.items + 1, plan->order.count - 1, sizeof(bf_visit *), by_turn);
  plan->chosen = true;
}
