/* The traces that the harness writes on a competitor's machine, and the score that the site gives them. */
#include "private.h"

#include <math.h>

static const char *failure_of(bf_arena *arena, const json_t *evaluation, double latency_ms) {
  const char *status = bf_json_text(evaluation, "status");
  if (!status)
    return "has no status";
  if (!bf_text_equal(status, "PASSED"))
    return bf_arena_format(arena, "failed with %.100s", status);
  /* The harness writes zero for what it did not measure. */
  if (latency_ms <= 0 || bf_nanoseconds(latency_ms) == BF_NONE)
    return "has no usable latency_ms";
  return NULL;
}

/* A harness that could not ask the driver writes this word. */
static const char *gpu_of(const json_t *evaluation) {
  const char *hardware = bf_json_text_at(evaluation, "environment.hardware");
  if (bf_text_equal(hardware, "unknown"))
    return NULL;
  return hardware;
}

static bool read_trace(bf_arena *arena, const json_t *given, bf_trace *trace, bf_error *error) {
  const json_t *evaluation = bf_json_get(given, "evaluation"), *workload = bf_json_get(given, "workload");
  if (!evaluation || !(workload || bf_json_get(given, "definition")))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "not an evaluated trace");
  *trace = (bf_trace){
      .benchmark = bf_arena_text(arena, bf_json_text(given, "definition")),
      .solution = bf_arena_text(arena, bf_json_text(given, "solution")),
      .case_id = bf_arena_text(arena, bf_json_text(workload, "uuid")),
      .gpu = bf_arena_text(arena, gpu_of(evaluation)),
      .latency_ms = bf_json_as_number(bf_json_at(evaluation, "performance.latency_ms")),
      .measured_at = bf_json_time(evaluation, "timestamp"),
  };
  trace->failure = failure_of(arena, evaluation, trace->latency_ms);
  if (!trace->benchmark)
    return BF_FAIL(error, BF_ERROR_INVALID, "the trace names no definition");
  if (bf_json_get(evaluation, "timestamp") && trace->measured_at == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "the trace's timestamp is not an ISO 8601 time");
  trace->axes = bf_workload_axes(arena, workload, error);
  return trace->axes;
}

/* The harness's formula goes on rising under the bound, but the site stops at 1 for each workload. */
static double score_of(const bf_timed_case *timed) {
  double room = timed->baseline_ms - timed->bound_ms;
  if (!bf_is_above(timed->latency_ms, timed->bound_ms))
    return 1;
  if (room <= 0)
    return 0;
  return 1 / (1 + (timed->latency_ms - timed->bound_ms) / room);
}

static bf_estimate estimate(bf_timed_case *cases, size_t count) {
  double scores = 0, logarithms = 0;
  for (size_t i = 0; i < count; i++) {
    cases[i].score = score_of(&cases[i]);
    scores += cases[i].score;
    logarithms += log(cases[i].latency_ms);
  }
  return (bf_estimate){scores / (double)count, exp(logarithms / (double)count)};
}

const bf_scoring sol_scoring = {
    .read_trace = read_trace,
    .trace_mark = "\"evaluation\"",
    .estimate = estimate,
    .about_slowdown = "The site locks its GPUs' clocks, and its times tend to be 1.2 times the local ones",
    .collection_size = "solved_total",
};
