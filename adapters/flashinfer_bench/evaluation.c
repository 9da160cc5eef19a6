/* A trace's `evaluation`: what a BenchmarkRun says of its own. */
#include "flashinfer_bench/fib.h"

#include <math.h>

bool fib_copy_number(json_t *to, const char *new_name, const json_t *from, const char *name,
                     bf_error *error) {
  static const char *const not_finite[] = {"NaN", "Infinity", "-Infinity"};
  const json_t *value = bf_json_get(from, name);
  if (!value || bf_json_is_unreadable(value) ||
      bf_text_choice(bf_json_as_text(value), not_finite, BF_COUNT(not_finite)) >= 0)
    return true;
  return json_object_set_new(to, new_name, bf_json_of_number(bf_json_as_number(value))) == 0 ||
         BF_FAIL(error, BF_ERROR_INVALID, "%s is not a number", name);
}

static bool add_status(bf_arena *arena, json_t *spec, const char *status, bf_error *error) {
  static const char *const known[] = {"PASSED",          "INCORRECT_SHAPE",  "INCORRECT_NUMERICAL",
                                      "INCORRECT_DTYPE", "RUNTIME_ERROR",    "COMPILE_ERROR",
                                      "TIMEOUT",         "INVALID_REFERENCE"};
  bool is_hack = bf_text_equal(status, "REWARD_HACK");
  if (!is_hack && bf_text_choice(status, known, BF_COUNT(known)) < 0)
    return status ? BF_FAIL(error, BF_ERROR_INVALID, "unknown status '%.100s'", status)
                  : BF_FAIL(error, BF_ERROR_INVALID, "status is missing or not text");
  json_object_set_new(spec, "status",
                      json_string(is_hack ? "suspected_reward_hack" : bf_lower_case(arena, status)));
  return true;
}

static bool add_correctness(json_t *spec, const json_t *given, bf_error *error) {
  if (!json_is_object(given))
    return !given || BF_FAIL(error, BF_ERROR_INVALID, "correctness is not an object");
  json_t *correctness = json_pack("{ss}", "comparator", "sol_execbench_eval");
  json_object_set_new(spec, "correctness", correctness);
  return fib_copy_number(correctness, "maximumAbsoluteError", given, "max_absolute_error", error) &&
         fib_copy_number(correctness, "maximumRelativeError", given, "max_relative_error", error);
}

static bool add_performance(json_t *spec, const json_t *given, bf_error *error) {
  static const char *const metric_names[] = {"latency_ms", "reference_latency_ms", "speedup_factor"};
  if (!given)
    return true;
  double latency = bf_json_number(given, "latency_ms");
  if (bf_nanoseconds(latency) == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "latency_ms is %s",
                   isnan(latency) ? "missing or not a finite number" : "negative or too large");
  /* The harness writes zero for what it did not measure, and that would rank first. */
  if (latency == 0 && bf_text_equal(bf_json_text(spec, "status"), "passed"))
    return BF_FAIL(error, BF_ERROR_INVALID, "latency_ms is not positive");
  json_object_set_new(spec, "timing",
                      json_pack("{ss s{sI}}", "primaryStatistic", "mean", "latencyNs", "mean",
                                (json_int_t)bf_nanoseconds(latency)));
  json_t *metrics = json_object();
  json_object_set_new(json_object_get(spec, "sourceNative"), "metrics", metrics);
  for (size_t i = 0; i < BF_COUNT(metric_names); i++)
    if (!fib_copy_number(metrics, metric_names[i], given, metric_names[i], error))
      return false;
  return true;
}

static bool add_log(json_t *spec, const json_t *log, bf_error *error) {
  const char *text = bf_json_as_text(log);
  if (text && *text) {
    bf_digest_text digest = bf_digest_format(bf_digest_of_bytes(bf_bytes_of(text)));
    json_object_set_new(
        spec, "evidence",
        json_pack("{s{ss ss+}}", "logs", "digest", digest.text, "uri", "kernelindex:artifact/", digest.text));
  }
  return text || !log || BF_FAIL(error, BF_ERROR_INVALID, "log is not text");
}

json_t *fib_outcome(const fib_file *file, const json_t *evaluation, bf_error *error) {
  json_t *spec = json_pack("{s{ss ss} so}", "sourceNative", "source", FIB_SOURCE, "benchmark",
                           file->definition, "observedAt", bf_instant(bf_json_time(evaluation, "timestamp")));
  if (add_status(file->arena, spec, bf_json_text(evaluation, "status"), error) &&
      add_correctness(spec, bf_json_get(evaluation, "correctness"), error) &&
      add_performance(spec, bf_json_get(evaluation, "performance"), error) &&
      add_log(spec, bf_json_get(evaluation, "log"), error))
    return spec;
  json_decref(spec);
  return NULL;
}
