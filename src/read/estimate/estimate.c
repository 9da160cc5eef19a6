#include "adapter/core.h"
#include "private.h"
#include "read/query/query.h"
#include "read/view/view.h"

#include <math.h>
#include <string.h>

typedef struct {
  bf_query_context asking;
  const bf_adapter *adapter;
  json_t *contests; /* by benchmark and GPU, as the traces name them */
  bf_map solutions;
} estimator;

static const char *key_of(bf_arena *arena, const char *first, const char *second) {
  return bf_arena_format(arena, "%zu %s%s", strlen(first), first, bf_format_or(second, ""));
}

static const json_t *contest_of(estimator *self, const bf_trace *trace) {
  const char *key = key_of(&self->asking.arena, trace->benchmark, trace->gpu);
  if (!json_object_get(self->contests, key))
    json_object_set_new(self->contests, key,
                        bf_query_contest(&self->asking, self->adapter->name, trace->benchmark, trace->gpu));
  return json_object_get(self->contests, key);
}

/* Traces from another GPU form a solution of their own, so that they displace none from the right one. */
static bool add_trace(estimator *self, const bf_trace *trace, bf_solution blank) {
  bf_arena *arena = &self->asking.arena;
  blank.contest = contest_of(self, trace);
  if (!blank.contest)
    return false;
  const char *board =
                 key_of(arena, bf_format_or(bf_json_text(blank.contest, "benchmark_key"), trace->benchmark),
                        bf_format_or(bf_json_text(blank.contest, "gpu"), trace->gpu)),
             *key = key_of(arena, board, trace->solution);
  bf_solution *solution = bf_map_get(&self->solutions, key);
  if (!solution) {
    solution = bf_arena_copy(arena, &blank, sizeof blank);
    bf_map_put(&self->solutions, arena, key, solution);
  }
  BF_PUSH(arena, solution->traces, trace);
  return true;
}

static void add_estimates(estimator *self, const bf_traces *traces) {
  json_t *estimates = json_array(), *problems = json_array();
  BF_EACH (problem, traces->problems)
    json_array_append_new(problems, json_pack("{ss}", "error", *problem));
  BF_EACH (entry, self->solutions) {
    const bf_solution *solution = entry->value;
    const bf_trace *first = solution->traces.items[0];
    bf_error cause;
    if (json_array_append_new(estimates, bf_estimate_solution(&self->asking.arena, solution, &cause)) != 0)
      json_array_append_new(problems, json_pack("{ss ss? ss}", "benchmark", first->benchmark, "solution",
                                                first->solution, "error", cause.message));
  }
  bf_query_add(&self->asking, NULL, json_pack("{so so}", "estimates", estimates, "problems", problems));
}

static const char *note_on(bf_arena *arena, const bf_scoring *scoring, double slowdown) {
  return slowdown == 0
             ? bf_arena_format(arena,
                               "This is an estimate from local times. %s: --slowdown FACTOR allows for that.",
                               scoring->about_slowdown)
             : bf_arena_format(arena, "This is an estimate from local times, multiplied by %g.", slowdown);
}

json_t *bf_answer_score(bf_db *db, const bf_query *query, bf_error *error) {
  const bf_adapter *adapter = bf_adapter_named(query->source);
  estimator self = {bf_query_begin(db, query, error), adapter, json_object()};
  bf_solution blank = {adapter->scoring, query->slowdown == 0 ? 1 : query->slowdown, query->user};
  bf_query_add(&self.asking, NULL,
               json_pack("{ss sf ss}", "source", adapter->name, "slowdown", blank.slowdown, "note",
                         note_on(&self.asking.arena, adapter->scoring, query->slowdown)));
  BF_EACH (found, query->traces->list)
    if (self.asking.document && !add_trace(&self, &found->trace, blank))
      bf_query_add(&self.asking, NULL, NULL);
  if (self.asking.document)
    add_estimates(&self, query->traces);
  json_decref(self.contests);
  return bf_query_end(&self.asking);
}

json_t *bf_estimate_traces(bf_db *db, const bf_query *query, const bf_adapter *adapter,
                           const bf_traces *traces, double slowdown, bf_error *error) {
  bf_query with_traces = *query;
  with_traces.source = adapter->name;
  with_traces.traces = traces;
  with_traces.slowdown = isnan(slowdown) ? 0 : slowdown;
  return bf_ask(db, bf_answer_score, &with_traces, error);
}
