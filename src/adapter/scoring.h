/* For a source whose scores follow from its cases' latencies, with the highest winning.
 *
 * `score` then estimates the score and rank of traces from a competitor's own machine. A collection has the
 * benchmarks that are tagged with its name, and its score is the mean of theirs. */
#pragma once

#include "adapter/adapter.h"

/* One workload as a competitor measured it. Text is in the arena. */
typedef struct {
  const char *benchmark; /* its name */
  const char *solution, *gpu;
  const char *case_id; /* tells apart workloads with equal axes */
  const char *failure; /* ends a sentence about the workload; NULL if the latency counts */
  json_t *axes;        /* named as in the suite; the caller owns them */
  double latency_ms;
  bf_time measured_at;
} bf_trace;

typedef struct {
  double latency_ms, baseline_ms, bound_ms, score;
} bf_timed_case;

/* A time that was only converted between units is still the same time. */
static inline bool bf_is_above(double time, double other) {
  return time > other * (1 + 1e-12);
}

typedef struct {
  double score, latency_ms;
} bf_estimate;

typedef struct bf_scoring {
  /* BF_ERROR_NOT_FOUND says that the value is no trace. */
  bool (*read_trace)(bf_arena *, const json_t *, bf_trace *, bf_error *);
  const char *trace_mark; /* text that every trace has, by which a folder's files are chosen */
  /* Of a whole suite. Sets each case's score, which falls from 1 at or under its bound towards 0. */
  bf_estimate (*estimate)(bf_timed_case *, size_t count);
  const char *about_slowdown;  /* why the source's times differ from local ones; no full stop */
  const char *collection_size; /* optional: the metric of a collection's entry that counts its benchmarks */
} bf_scoring;
