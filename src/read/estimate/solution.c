#include "private.h"
#include "read/view/view.h"

#include <math.h>
#include <stdlib.h>

#define FETCH_IT "'benchfeed backfill' fetches"

static bool check_contest(const bf_solution *self, bf_arena *arena, bf_error *error) {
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
  return (count && count == json_array_size(bf_json_get(contest, "case_bounds"))) ||
         BF_FAIL(error, BF_ERROR_NOT_FOUND, "its baselines and bounds are not stored; " FETCH_IT " them");
}

static const char *name_case(bf_arena *arena, const json_t *cases, size_t index) {
  const char *axes = bf_format_varying_axes(arena, cases, bf_json_get(json_array_get(cases, index), "axes"));
  return BF_JOIN(arena, " ", bf_arena_format(arena, "workload %zu", index + 1),
                 bf_format_around(arena, "(", axes, ")"));
}

static const char *about_strays(bf_arena *arena, bf_trace_list strays) {
  return strays.count ? bf_arena_format(arena, "%s with axes that no workload has, such as {%s}",
                                        bf_format_count(arena, (int64_t)strays.count, "trace"),
                                        bf_format_or(bf_format_list(arena, strays.items[0]->axes, ", "), ""))
                      : NULL;
}

static const char *fault_of(const bf_trace *trace, const bf_timed_case *timed) {
  if (!trace)
    return "is missing";
  if (trace->failure || !trace->gpu)
    return bf_format_or(trace->failure, "names no GPU");
  if (isnan(timed->baseline_ms) || isnan(timed->bound_ms))
    return "has no baseline or no bound at the source";
  return timed->latency_ms * 1e6 > (double)BF_JSON_MAX_INTEGER ? "is too slow to be scored" : NULL;
}

/* Names the first fault, or the first failure if there is one: a harness may stop there. */
static bool time_cases(const bf_solution *self, bf_arena *arena, const bf_pairing *pairing,
                       bf_timed_case *timed, bf_error *error) {
  const json_t *cases = bf_json_get(self->contest, "cases");
  size_t faults = 0, named = 0;
  BF_JSON_EACH (bounds, bf_json_get(self->contest, "case_bounds")) {
    const bf_trace *trace = pairing->of_case[bounds_index];
    timed[bounds_index] =
        (bf_timed_case){trace ? trace->latency_ms * self->slowdown : NAN,
                        bf_json_number(bounds, "baseline_latency_ms"), bf_json_number(bounds, "bound_ms")};
    if (fault_of(trace, &timed[bounds_index]) && (!faults++ || (trace && !pairing->of_case[named])))
      named = bounds_index;
  }
  return !faults ||
         BF_FAIL(error, BF_ERROR_INVALID, "%s",
                 BF_JOIN(arena, "; ",
                         BF_JOIN(arena, " ", name_case(arena, cases, named),
                                 fault_of(pairing->of_case[named], &timed[named])),
                         faults > 1 ? bf_arena_format(arena, "%zu of %zu workloads cannot be scored", faults,
                                                      json_array_size(cases))
                                    : NULL,
                         about_strays(arena, pairing->strays)));
}

static int by_score(const void *left, const void *right, void *timed) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  double difference = ((bf_timed_case *)timed)[a].score - ((bf_timed_case *)timed)[b].score;
  return difference != 0 ? (difference > 0) - (difference < 0) : (a > b) - (a < b);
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
static json_t *place_of(const bf_solution *self, double score) {
  const json_t *own = NULL, *leader = NULL, *next = NULL;
  json_int_t rank = 1, rivals = 0;
  BF_JSON_EACH (entry, bf_json_get(self->contest, "standings")) {
    if (bf_json_holds(entry, "is_own")) {
      own = own ? own : entry;
      continue;
    }
    leader = rivals++ ? leader : entry;
    if (bf_json_number(entry, "score") >= score) {
      next = entry;
      rank++;
    }
  }
  bool has_board = bf_json_holds(self->contest, "has_board");
  return json_pack("{so? sI sO? sO? so? so? so?}", "rank", has_board ? json_integer(rank) : NULL, "rivals",
                   rivals, "next", next, "leader", leader, "gap_to_next",
                   bf_json_of_number(bf_json_number(next, "score") - score), "gap_to_leader",
                   has_board ? json_real(next ? bf_json_number(leader, "score") - score : 0) : NULL, "own",
                   has_board && self->has_user ? change_for_user(self->contest, own, score) : NULL);
}

static json_t *warnings_of(bf_arena *arena, const json_t *contest, const bf_pairing *pairing) {
  return json_pack(
      "[s* s* s* s*]", bf_format_around(arena, "Left out: ", about_strays(arena, pairing->strays), "."),
      bf_json_holds(contest, "has_board") ? NULL
                                          : "No board is stored, so there is no rank; " FETCH_IT " it.",
      bf_json_get(contest, "bound_ms")
          ? NULL
          : "The source's bounds for this benchmark are provisional or incomplete.",
      bf_json_get(contest, "removed_at") ? "The source has removed this benchmark." : NULL);
}

json_t *bf_estimate_solution(bf_arena *arena, const bf_solution *self, bf_error *error) {
  if (!check_contest(self, arena, error))
    return NULL;
  const json_t *contest = self->contest, *cases = bf_json_get(contest, "cases");
  size_t count = json_array_size(cases);
  bf_pairing pairing = bf_pair_traces(arena, cases, bf_json_get(contest, "axes"), self->traces);
  bf_timed_case *timed = bf_arena_alloc(arena, count * sizeof *timed);
  if (!time_cases(self, arena, &pairing, timed, error))
    return NULL;
  bf_estimate estimate = self->scoring->estimate(timed, count);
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
  json_object_update_new(result, place_of(self, estimate.score));
  json_object_set_new(result, "warnings", warnings_of(arena, contest, &pairing));
  json_object_set_new(result, "workloads", workloads_of(arena, cases, timed));
  return result;
}
