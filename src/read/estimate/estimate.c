/* Groups traces into solutions, pairs each solution's traces with the cases of its benchmark, has the
 * source's adapter score them, and finds the place that the score would have on the board. */
#include "read/estimate/estimate.h"
#include "read/view/view.h"

#include <math.h>
#include <string.h>

#define FETCH_IT "'benchfeed backfill' fetches"

typedef BF_LIST(const bf_trace *) trace_list;

typedef struct {
  const json_t *contest;    /* the benchmark and its board, from bf_query_contest */
  trace_list traces;        /* at least one */
  const bf_trace **of_case; /* the trace that counts for each case; NULL for one that was not measured */
  trace_list strays;        /* those that fit no case */
} solution;

typedef struct {
  bf_query_context asking;
  const bf_scoring *scoring;
  double slowdown;
  json_t *contests; /* by benchmark and GPU, as the traces name them */
  bf_map solutions;
} estimator;

/* ---- Which trace counts for each case ---- */

/* A trace may leave out the axes that the operation fixes or derives, and so may a case. */
static bool fits(const bf_trace *trace, json_t *axes, const json_t *declared) {
  const char *name;
  json_t *value;
  json_object_foreach (trace->axes, name, value) {
    const json_t *expected = bf_json_get(axes, name);
    if (!expected)
      expected = bf_json_get(bf_json_get(declared, name), "value");
    if (expected && bf_json_as_integer(expected) != json_integer_value(value))
      return false;
  }
  json_object_foreach (axes, name, value) {
    const json_t *axis = bf_json_get(declared, name);
    bool is_free = axis && !bf_json_get(axis, "value") && !bf_json_get(axis, "expression");
    if (is_free && !bf_json_get(trace->axes, name))
      return false;
  }
  return true;
}

/* Among the traces with one set of axes: a known id keeps its turn, and any other trace takes the next. */
static size_t turn_of(bf_arena *arena, trace_list *seen, const bf_trace *trace) {
  for (size_t i = 0; trace->case_id && i < seen->count; i++)
    if (bf_text_equal(seen->items[i]->case_id, trace->case_id))
      return i;
  BF_PUSH(arena, *seen, trace);
  return seen->count - 1;
}

/* Cases with equal axes pair up in order. Of two traces for one case, the later counts. */
static void pair_traces(bf_arena *arena, solution *self) {
  const json_t *cases = bf_json_get(self->contest, "cases"), *declared = bf_json_get(self->contest, "axes");
  size_t count = json_array_size(cases), *fitting = bf_arena_alloc(arena, count * sizeof *fitting);
  self->of_case = bf_arena_alloc(arena, count * sizeof(const bf_trace *));
  trace_list *seen = bf_arena_alloc(arena, count * sizeof *seen);
  BF_EACH (item, self->traces) {
    const bf_trace *trace = *item;
    size_t found = 0;
    BF_JSON_EACH (each, cases)
      if (fits(trace, bf_json_get(each, "axes"), declared))
        fitting[found++] = each_index;
    if (!found) {
      BF_PUSH(arena, self->strays, trace);
      continue;
    }
    size_t turn = 0;
    if (found > 1)
      turn = turn_of(arena, &seen[fitting[0]], trace) % found;
    const bf_trace **kept = &self->of_case[fitting[turn]];
    if (!*kept || trace->measured_at == BF_NONE || trace->measured_at >= (*kept)->measured_at)
      *kept = trace;
  }
}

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
                   self->traces.items[0]->gpu, bf_format_list(arena, gpus, ", "));
  size_t count = json_array_size(bf_json_get(contest, "cases"));
  if (!count || count != json_array_size(bf_json_get(contest, "case_bounds")))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "its baselines and bounds are not stored; " FETCH_IT " them");
  return true;
}

static const char *name_case(bf_arena *arena, const json_t *cases, size_t index) {
  const char *axes = bf_format_varying_axes(arena, cases, bf_json_get(json_array_get(cases, index), "axes"));
  return bf_phrase(arena, NULL, "%s[ (%s)]", bf_arena_format(arena, "workload %zu", index + 1), axes);
}

static const char *about_strays(bf_arena *arena, trace_list strays) {
  if (!strays.count)
    return NULL;
  return bf_arena_format(arena, "%s with axes that no workload has, such as {%s}",
                         bf_format_count(arena, (int64_t)strays.count, "trace"),
                         bf_text_or(bf_format_list(arena, strays.items[0]->axes, ", "), ""));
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
static bool time_cases(const solution *self, bf_arena *arena, double slowdown, bf_timed_case *timed,
                       bf_error *error) {
  const json_t *cases = bf_json_get(self->contest, "cases");
  size_t faults = 0, named = 0;
  BF_JSON_EACH (bounds, bf_json_get(self->contest, "case_bounds")) {
    const bf_trace *trace = self->of_case[bounds_index];
    timed[bounds_index] =
        (bf_timed_case){trace ? trace->latency_ms * slowdown : NAN,
                        bf_json_number(bounds, "baseline_latency_ms"), bf_json_number(bounds, "bound_ms")};
    if (!fault_of(trace, &timed[bounds_index]))
      continue;
    if (!faults || (trace && !self->of_case[named]))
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
                           fault_of(self->of_case[named], &timed[named]), total,
                           about_strays(arena, self->strays)));
}

/* ---- One solution's estimate ---- */

static int by_score(const void *left, const void *right, void *timed) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  const bf_timed_case *cases = timed;
  if (cases[a].score != cases[b].score)
    return BF_COMPARE(cases[a].score, cases[b].score);
  return BF_COMPARE(a, b);
}

static json_t *nanoseconds(double milliseconds) {
  return json_integer(llround(milliseconds * 1e6));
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
                  nanoseconds(each->latency_ms), "baseline_ns", nanoseconds(each->baseline_ms), "bound_ns",
                  nanoseconds(each->bound_ms), "score", each->score, "loss",
                  (1 - each->score) / (double)count, "under_bound", each->latency_ms < each->bound_ms));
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

/* An equal score that came earlier stays ahead. */
static json_t *place_of(const json_t *contest, bool has_user, double score) {
  const json_t *own = NULL, *leader = NULL, *next = NULL;
  json_int_t rank = 1, rivals = 0;
  BF_JSON_EACH (entry, bf_json_get(contest, "standings")) {
    if (bf_json_holds(entry, "is_own")) {
      if (!own)
        own = entry;
      continue;
    }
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

static json_t *warnings_of(bf_arena *arena, const solution *self) {
  json_t *warnings =
      json_pack("[s*]", bf_phrase(arena, NULL, "Left out: %s.", about_strays(arena, self->strays)));
  if (!bf_json_holds(self->contest, "has_board"))
    json_array_append_new(warnings, json_string("No board is stored, so there is no rank; " FETCH_IT " it."));
  if (!bf_json_get(self->contest, "bound_ms"))
    json_array_append_new(
        warnings, json_string("The source's bounds for this benchmark are provisional or incomplete."));
  if (bf_json_get(self->contest, "removed_at"))
    json_array_append_new(warnings, json_string("The source has removed this benchmark."));
  return warnings;
}

/* A new item of `estimates`, or NULL with the cause. */
static json_t *estimate_solution(estimator *all, solution *self, bf_error *error) {
  bf_arena *arena = &all->asking.arena;
  if (!check_contest(self, arena, error))
    return NULL;
  const json_t *contest = self->contest, *cases = bf_json_get(contest, "cases");
  size_t count = json_array_size(cases);
  pair_traces(arena, self);
  bf_timed_case *timed = bf_arena_alloc(arena, count * sizeof *timed);
  if (!time_cases(self, arena, all->slowdown, timed, error))
    return NULL;
  bf_estimate estimate = all->scoring->estimate(timed, count);
  for (size_t i = 0; i < count; i++) {
    if (!isfinite(timed[i].score)) {
      bf_error_set(error, BF_ERROR_INVALID, "%s is so far under its bound that it has no score",
                   name_case(arena, cases, i));
      return NULL;
    }
  }

  json_t *result =
      json_pack("{sO sO ss? sO? sO? sf so?}", "benchmark", bf_json_get(contest, "benchmark"), "benchmark_key",
                bf_json_get(contest, "benchmark_key"), "solution", self->traces.items[0]->solution, "gpu",
                bf_json_get(contest, "gpu"), "stack", bf_json_get(contest, "stack"), "score", estimate.score,
                "latency_ns", nanoseconds(estimate.latency_ms));
  json_object_update_new(result, place_of(contest, all->asking.query.user != NULL, estimate.score));
  json_object_set_new(result, "warnings", warnings_of(arena, self));
  json_object_set_new(result, "workloads", workloads_of(arena, cases, timed));
  return result;
}

/* ---- All solutions ---- */

static const char *key_of(bf_arena *arena, const char *first, const char *second) {
  return bf_arena_format(arena, "%zu %s%s", strlen(first), first, bf_text_or(second, ""));
}

static const json_t *contest_of(estimator *self, const bf_trace *trace) {
  const char *key = key_of(&self->asking.arena, trace->benchmark, trace->gpu);
  if (!json_object_get(self->contests, key))
    json_object_set_new(
        self->contests, key,
        bf_query_contest(&self->asking, self->asking.query.source, trace->benchmark, trace->gpu));
  return json_object_get(self->contests, key);
}

/* Traces from another GPU form a solution of their own, so that they displace none from the right one. */
static bool add_trace(estimator *self, const bf_trace *trace) {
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
  BF_PUSH(arena, found->traces, trace);
  return true;
}

static void add_estimates(estimator *self, const bf_traces *traces) {
  json_t *estimates = json_array(), *problems = json_array();
  BF_EACH (problem, traces->problems)
    json_array_append_new(problems, json_pack("{ss}", "error", *problem));
  BF_EACH (entry, self->solutions) {
    solution *each = entry->value;
    const bf_trace *first = each->traces.items[0];
    bf_error cause;
    if (json_array_append_new(estimates, estimate_solution(self, each, &cause)) != 0)
      json_array_append_new(problems, json_pack("{ss ss? ss}", "benchmark", first->benchmark, "solution",
                                                first->solution, "error", cause.message));
  }
  bf_query_add(&self->asking, NULL, json_pack("{so so}", "estimates", estimates, "problems", problems));
}

json_t *bf_answer_score(bf_db *db, const bf_query *query, bf_error *error) {
  estimator self = {bf_query_begin(db, query, error), query->traces->scoring, 1, json_object()};
  const char *note = bf_arena_format(
      &self.asking.arena, "This is an estimate from local times. %s: --slowdown FACTOR allows for that.",
      self.scoring->about_slowdown);
  if (query->slowdown != 0) {
    self.slowdown = query->slowdown;
    note = bf_arena_format(&self.asking.arena, "This is an estimate from local times, multiplied by %g.",
                           self.slowdown);
  }
  bf_query_add(&self.asking, NULL,
               json_pack("{ss sf ss}", "source", query->source, "slowdown", self.slowdown, "note", note));
  BF_EACH (found, query->traces->list)
    if (self.asking.document && !add_trace(&self, &found->trace))
      bf_query_add(&self.asking, NULL, NULL);
  if (self.asking.document)
    add_estimates(&self, query->traces);
  json_decref(self.contests);
  return bf_query_end(&self.asking);
}
