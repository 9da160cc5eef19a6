/* Groups traces into solutions, has the source's adapter score each attempt of a solution, and finds the
 * place that the score would have on the board. */
#include "private.h"
#include "read/view/view.h"

#include <string.h>

#define FETCH_IT "'benchfeed backfill' fetches"

/* Each costs statements, or room in the answer. */
enum { MOST_CONTESTS = 1000, MOST_ATTEMPTS = 10000 };

typedef struct {
  const json_t *contest; /* the benchmark and its board, from bf_query_contest */
  bf_trace_list traces;  /* at least one */
  bf_attempts attempts;
} solution;

typedef struct {
  bf_query_context asking;
  const bf_scoring *scoring;
  double slowdown;
  json_t *contests; /* by benchmark and GPU, as the traces name them */
  bf_map solutions;
  size_t attempt_count;
} estimator;

/* ---- What keeps a solution from being scored ---- */

static bool check_contest(const solution *self, bf_arena *arena, bf_error *error) {
  const json_t *contest = self->contest, *gpus = bf_json_get(contest, "gpus");
  if (!json_is_object(contest))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND,
                   "unknown benchmark: none that is stored has this name; " FETCH_IT " new ones");
  if (bf_json_integer(contest, "namesakes") > 1)
    return BF_FAIL(error, BF_ERROR_INVALID, "several stored benchmarks have this name");
  if (json_array_size(gpus) && !bf_json_get(contest, "gpu"))
    return BF_FAIL(error, BF_ERROR_INVALID, "measured on another GPU: %.100s, while the board is for %s",
                   self->traces.items[0]->trace.gpu, bf_format_list(arena, gpus, ", "));
  size_t count = json_array_size(bf_json_get(contest, "cases"));
  if (!count || count != json_array_size(bf_json_get(contest, "case_bounds")))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "its baselines and bounds are not stored; " FETCH_IT " them");
  return true;
}

static const char *name_case(bf_arena *arena, const json_t *cases, size_t index) {
  const char *axes = bf_format_varying_axes(arena, cases, bf_json_get(json_array_get(cases, index), "axes"));
  return bf_phrase(arena, NULL, "%s[ (%s)]", bf_arena_format(arena, "workload %zu", index + 1), axes);
}

static const char *about_strays(bf_arena *arena, bf_trace_list strays) {
  if (!strays.count)
    return NULL;
  return bf_arena_format(arena, "%s with axes that no workload has, such as {%s}",
                         bf_format_count(arena, (int64_t)strays.count, "trace"),
                         bf_text_or(bf_format_list(arena, strays.items[0]->trace.axes, ", "), ""));
}

static const char *fault_of(const bf_trace *trace, const bf_timed_case *timed) {
  if (!trace)
    return "is missing";
  if (trace->failure || !trace->gpu)
    return bf_text_or(trace->failure, "names no GPU");
  if (isnan(timed->baseline_ms) || isnan(timed->bound_ms))
    return "has no baseline or no bound at the source";
  if (timed->latency_ms * 1e6 > (double)BF_JSON_MAX_INTEGER)
    return "is too slow to be scored";
  return NULL;
}

/* The error names the first fault, but a failed case before a missing one: a harness may stop at a failure.
 */
static bool time_cases(const solution *self, const bf_attempt *attempt, bf_arena *arena, double slowdown,
                       bf_timed_case *timed, bf_error *error) {
  const json_t *cases = bf_json_get(self->contest, "cases");
  size_t faults = 0, named = 0;
  BF_JSON_EACH (bounds, bf_json_get(self->contest, "case_bounds")) {
    const bf_trace *trace = attempt->of_case[bounds_index];
    timed[bounds_index] =
        (bf_timed_case){trace ? trace->latency_ms * slowdown : NAN,
                        bf_json_number(bounds, "baseline_latency_ms"), bf_json_number(bounds, "bound_ms")};
    if (!fault_of(trace, &timed[bounds_index]))
      continue;
    if (!faults || (trace && !attempt->of_case[named]))
      named = bounds_index;
    faults++;
  }
  if (!faults)
    return true;
  const char *total = NULL;
  if (faults > 1)
    total = bf_arena_format(arena, "%zu of %zu workloads cannot be scored", faults, json_array_size(cases));
  return BF_FAIL(error, BF_ERROR_INVALID, "%s",
                 bf_phrase(arena, NULL, "%s %s[; %s][; %s]", name_case(arena, cases, named),
                           fault_of(attempt->of_case[named], &timed[named]), total,
                           about_strays(arena, self->attempts.strays)));
}

/* ---- One attempt's estimate ---- */

static int by_score(const void *left, const void *right, void *timed) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  const bf_timed_case *cases = timed;
  if (cases[a].score != cases[b].score)
    return BF_COMPARE(cases[a].score, cases[b].score);
  return BF_COMPARE(a, b);
}

static json_t *workloads_of(bf_arena *arena, const json_t *cases, bf_timed_case *timed) {
  size_t count = json_array_size(cases), *order = bf_arena_alloc(arena, count * sizeof *order);
  for (size_t i = 0; i < count; i++)
    order[i] = i;
  qsort_r(order, count, sizeof *order, by_score, timed);
  json_t *workloads = json_array();
  for (size_t i = 0; i < count; i++) {
    const bf_timed_case *each = &timed[order[i]];
    json_array_append_new(
        workloads,
        json_pack("{sI so so? so? so? sf sf sb}", "position", (json_int_t)order[i] + 1, "axes",
                  bf_varying_axes(cases, bf_json_get(json_array_get(cases, order[i]), "axes")), "latency_ns",
                  bf_nanoseconds_of(each->latency_ms), "baseline_ns", bf_nanoseconds_of(each->baseline_ms),
                  "bound_ns", bf_nanoseconds_of(each->bound_ms), "score", each->score, "loss",
                  (1 - each->score) / (double)count, "under_bound",
                  bf_is_above(each->bound_ms, each->latency_ms)));
  }
  return workloads;
}

/* A board keeps each entrant's best, so a worse score costs the collection nothing. */
static json_t *change_for_user(const json_t *contest, const json_t *own, double score) {
  const json_t *collection = bf_json_get(contest, "collection");
  double change = score - (own ? bf_json_number(own, "score") : 0),
         gain = fmax(change, 0) / bf_json_number(collection, "size");
  return json_pack("{sO? sO? sf sO? sO? so?}", "rank", bf_json_get(own, "rank"), "score",
                   bf_json_get(own, "score"), "score_change", change, "collection",
                   bf_json_get(collection, "name"), "collection_score", bf_json_get(collection, "own_score"),
                   "collection_change", bf_json_of_number(gain));
}

/* An equal score that came earlier stays ahead. An entry whose run was retracted is no rival. */
static json_t *place_of(const json_t *contest, bool has_user, double score) {
  const json_t *own = NULL, *leader = NULL, *next = NULL;
  json_int_t rank = 1, rivals = 0;
  BF_JSON_EACH (entry, bf_json_get(contest, "standings")) {
    if (bf_json_holds(entry, "is_own")) {
      if (!own)
        own = entry;
      continue;
    }
    if (bf_json_holds(entry, "retracted"))
      continue;
    if (++rivals == 1)
      leader = entry;
    if (bf_json_number(entry, "score") >= score) {
      next = entry;
      rank++;
    }
  }
  json_t *place = json_pack("{sn sI sO? sO? so? sn sn}", "rank", "rivals", rivals, "next", next, "leader",
                            leader, "gap_to_next", bf_json_of_number(bf_json_number(next, "score") - score),
                            "gap_to_leader", "own");
  if (!bf_json_holds(contest, "has_board"))
    return place;
  json_object_set_new(place, "rank", json_integer(rank));
  json_object_set_new(place, "gap_to_leader", json_real(next ? bf_json_number(leader, "score") - score : 0));
  if (has_user)
    json_object_set_new(place, "own", change_for_user(contest, own, score));
  return place;
}

static const char *about_bound(bf_arena *arena, const json_t *workloads) {
  int64_t under = 0;
  BF_JSON_EACH (each, workloads)
    under += bf_json_holds(each, "under_bound");
  if (!under)
    return NULL;
  return bf_phrase(
      arena, NULL,
      "%s ran under the speed-of-light bound, which scores 1 and no more. Check the measurement.",
      bf_format_count(arena, under, "workload"));
}

static const char *about_retracted(bf_arena *arena, const json_t *contest, double score) {
  int64_t ahead = 0;
  BF_JSON_EACH (entry, bf_json_get(contest, "standings"))
    ahead += bf_json_holds(entry, "retracted") && !bf_json_holds(entry, "is_own") &&
             bf_json_number(entry, "score") >= score;
  if (!ahead)
    return NULL;
  return bf_phrase(arena, NULL, "The rank leaves out %s retracted here, which the source still ranks higher.",
                   bf_format_count(arena, ahead, "run"));
}

static json_t *warnings_of(bf_arena *arena, const solution *self, const json_t *estimate) {
  json_t *warnings =
      json_pack("[s* s* s*]", about_bound(arena, bf_json_get(estimate, "workloads")),
                about_retracted(arena, self->contest, bf_json_number(estimate, "score")),
                bf_phrase(arena, NULL, "Left out: %s.", about_strays(arena, self->attempts.strays)));
  if (!bf_json_holds(self->contest, "has_board"))
    json_array_append_new(warnings, json_string("No board is stored, so there is no rank; " FETCH_IT " it."));
  if (!bf_json_get(self->contest, "bound_ms"))
    json_array_append_new(warnings, json_string(BF_PROVISIONAL_BOUNDS));
  if (bf_json_get(self->contest, "removed_at"))
    json_array_append_new(warnings, json_string("The source has removed this benchmark."));
  return warnings;
}

/* A new item of `estimates`, or NULL with the cause. */
static json_t *estimate_attempt(estimator *all, const solution *self, const bf_attempt *attempt,
                                bf_error *error) {
  bf_arena *arena = &all->asking.arena;
  const json_t *contest = self->contest, *cases = bf_json_get(contest, "cases");
  size_t count = json_array_size(cases);
  bf_timed_case *timed = bf_arena_alloc(arena, count * sizeof *timed);
  if (!time_cases(self, attempt, arena, all->slowdown, timed, error))
    return NULL;
  bf_estimate estimate = all->scoring->estimate(timed, count);
  json_t *result = json_pack("{sO sO ss? ss? sO? sO? sf so?}", "benchmark", bf_json_get(contest, "benchmark"),
                             "benchmark_key", bf_json_get(contest, "benchmark_key"), "solution",
                             attempt->first->trace.solution, "attempt", attempt->name, "gpu",
                             bf_json_get(contest, "gpu"), "stack", bf_json_get(contest, "stack"), "score",
                             estimate.score, "latency_ns", bf_nanoseconds_of(estimate.latency_ms));
  json_object_update_new(result, place_of(contest, all->asking.query.user != NULL, estimate.score));
  json_object_set(result, "doubt", bf_json_get(contest, "doubt"));
  json_object_set_new(result, "workloads", workloads_of(arena, cases, timed));
  json_object_set_new(result, "warnings", warnings_of(arena, self, result));
  return result;
}

/* ---- All solutions ---- */

static const char *key_of(bf_arena *arena, const char *first, const char *second) {
  return bf_arena_format(arena, "%zu %s%s", strlen(first), first, bf_text_or(second, ""));
}

static const json_t *contest_of(estimator *self, const bf_trace *trace) {
  const char *key = key_of(&self->asking.arena, trace->benchmark, trace->gpu);
  if (json_object_get(self->contests, key))
    return json_object_get(self->contests, key);
  if (json_object_size(self->contests) == MOST_CONTESTS) {
    bf_error_set(self->asking.error, BF_ERROR_LIMIT,
                 "the traces name more benchmarks and GPUs than the limit of %d", MOST_CONTESTS);
    return NULL;
  }
  json_object_set_new(
      self->contests, key,
      bf_query_contest(&self->asking, self->asking.query.source, trace->benchmark, trace->gpu));
  return json_object_get(self->contests, key);
}

/* Traces from another GPU form a solution of their own, so that they displace none from the right one. */
static bool add_trace(estimator *self, const bf_found_trace *each) {
  const bf_trace *trace = &each->trace;
  bf_arena *arena = &self->asking.arena;
  const json_t *contest = contest_of(self, trace);
  if (!contest)
    return false;
  const char *benchmark = bf_text_or(bf_json_text(contest, "benchmark_key"), trace->benchmark);
  const char *gpu = bf_text_or(bf_json_text(contest, "gpu"), trace->gpu);
  const char *key = key_of(arena, key_of(arena, benchmark, gpu), trace->solution);
  solution *found = bf_map_get(&self->solutions, key);
  if (!found) {
    found = BF_NEW(arena, solution);
    found->contest = contest;
    bf_map_put(&self->solutions, arena, key, found);
  }
  BF_PUSH(arena, found->traces, each);
  return true;
}

static void add_problem(estimator *self, const bf_trace *trace, const char *attempt, const char *cause) {
  json_array_append_new(json_object_get(self->asking.document, "problems"),
                        json_pack("{ss ss? ss* ss}", "benchmark", trace->benchmark, "solution",
                                  trace->solution, "attempt", attempt, "error", cause));
}

static bool add_solution(estimator *all, solution *self) {
  bf_arena *arena = &all->asking.arena;
  bf_error cause;
  if (check_contest(self, arena, &cause))
    self->attempts = bf_attempts_of(arena, self->contest, self->traces);
  else
    add_problem(all, &self->traces.items[0]->trace, NULL, cause.message);
  all->attempt_count += BF_MAX(self->attempts.list.count, 1);
  if (all->attempt_count > MOST_ATTEMPTS)
    return BF_FAIL(all->asking.error, BF_ERROR_LIMIT, "the traces hold more attempts than the limit of %d",
                   MOST_ATTEMPTS);
  BF_EACH (attempt, self->attempts.list) {
    json_t *estimate = estimate_attempt(all, self, attempt, &cause);
    if (estimate)
      json_array_append_new(json_object_get(all->asking.document, "estimates"), estimate);
    else
      add_problem(all, &attempt->first->trace, attempt->name, cause.message);
  }
  return true;
}

json_t *bf_answer_score(bf_db *db, const bf_query *asked, bf_error *error) {
  const bf_traces *traces = asked->traces;
  bf_query query = *asked;
  query.source = traces->adapter->name;
  query.sources = traces->sources;
  estimator self = {bf_query_begin(db, &query, error), traces->adapter->scoring, 1, json_object()};
  const char *note = bf_arena_format(
      &self.asking.arena, "This is an estimate from local times. %s: --slowdown FACTOR allows for that.",
      self.scoring->about_slowdown);
  if (query.slowdown != 0) {
    self.slowdown = query.slowdown;
    note = bf_arena_format(&self.asking.arena, "This is an estimate from local times, multiplied by %g.",
                           self.slowdown);
  }
  json_t *problems = json_array();
  BF_EACH (problem, traces->problems)
    json_array_append_new(problems, json_pack("{ss}", "error", *problem));
  bf_query_add(&self.asking, NULL,
               json_pack("{ss sf ss s[] so}", "source", query.source, "slowdown", self.slowdown, "note", note,
                         "estimates", "problems", problems));
  BF_EACH (found, traces->list)
    if (self.asking.document && !add_trace(&self, found))
      bf_query_fail(&self.asking);
  BF_EACH (entry, self.solutions)
    if (self.asking.document && !add_solution(&self, entry->value))
      bf_query_fail(&self.asking);
  json_decref(self.contests);
  return bf_query_end(&self.asking);
}
