/* A trace's manifests: what its BenchmarkRun says of its own, and the parts that it points to. A file has
 * thousands of traces and only a few distinct parts, so each part is sealed once. */
#include "private.h"

#include <math.h>

/* ---- The run ---- */

/* Copies a number under a new name. One that is absent or not finite is left out. */
static bool copy_number(json_t *to, const char *new_name, const json_t *from, const char *name,
                        bf_error *error) {
  const json_t *value = bf_json_get(from, name);
  if (!value || bf_json_is_unreadable(value) ||
      bf_text_is_one_of(bf_json_as_text(value), "NaN Infinity -Infinity"))
    return true;
  if (json_object_set_new(to, new_name, bf_json_of_number(bf_json_as_number(value))) != 0)
    return bf_fail_value(error, name, value, "a number");
  return true;
}

static bool add_status(bf_arena *arena, json_t *spec, const json_t *evaluation, bf_error *error) {
  const char *status = bf_json_text(evaluation, "status");
  if (!status)
    return bf_fail_member(error, evaluation, "status", "text");
  if (bf_text_equal(status, "REWARD_HACK"))
    status = "suspected_reward_hack";
  else if (!bf_text_is_one_of(status, "PASSED INCORRECT_SHAPE INCORRECT_NUMERICAL INCORRECT_DTYPE "
                                      "RUNTIME_ERROR COMPILE_ERROR TIMEOUT INVALID_REFERENCE"))
    return BF_FAIL(error, BF_ERROR_INVALID, "unknown status '%.100s'", status);
  json_object_set_new(spec, "status", json_string(bf_lower_case(arena, status)));
  return true;
}

static bool add_correctness(json_t *spec, const json_t *given, bf_error *error) {
  if (!json_is_object(given))
    return !given || bf_fail_value(error, "correctness", given, "an object");
  json_t *correctness = json_pack("{ss}", "comparator", "sol_execbench_eval");
  json_object_set_new(spec, "correctness", correctness);
  return copy_number(correctness, "maximumAbsoluteError", given, "max_absolute_error", error) &&
         copy_number(correctness, "maximumRelativeError", given, "max_relative_error", error);
}

static bool add_performance(json_t *spec, const json_t *given, bf_error *error) {
  static const char *const metric_names[] = {"latency_ms", "reference_latency_ms", "speedup_factor"};
  if (!given)
    return true;
  if (!json_is_object(given))
    return bf_fail_value(error, "performance", given, "an object");
  double latency = bf_json_number(given, "latency_ms");
  if (isnan(latency))
    return bf_fail_member(error, given, "latency_ms", "a finite number");
  if (bf_nanoseconds(latency) == BF_NONE)
    return bf_fail_member(error, given, "latency_ms", "between 0 and 2^53 ns");
  /* The harness writes zero for what it did not measure, and that would rank first. */
  if (latency == 0 && bf_text_equal(bf_json_text(spec, "status"), "passed"))
    return bf_fail_member(error, given, "latency_ms", "positive");
  json_object_set_new(spec, "timing",
                      json_pack("{ss s{sI}}", "primaryStatistic", "mean", "latencyNs", "mean",
                                (json_int_t)bf_nanoseconds(latency)));
  json_t *metrics = json_object();
  json_object_set_new(json_object_get(spec, "sourceNative"), "metrics", metrics);
  for (size_t i = 0; i < BF_COUNT(metric_names); i++)
    if (!copy_number(metrics, metric_names[i], given, metric_names[i], error))
      return false;
  return true;
}

static bool add_log(json_t *spec, const json_t *log, bf_error *error) {
  const char *text = bf_json_as_text(log);
  if (log && !text)
    return bf_fail_value(error, "log", log, "text");
  if (text && *text) {
    bf_digest_text digest = bf_digest_format(bf_digest_of_bytes(bf_bytes_of(text)));
    json_object_set_new(
        spec, "evidence",
        json_pack("{s{ss ss+}}", "logs", "digest", digest.text, "uri", "kernelindex:artifact/", digest.text));
  }
  return true;
}

json_t *fib_outcome(const fib_file *file, const json_t *evaluation, bf_error *error) {
  json_t *spec = json_pack("{s{ss ss} so}", "sourceNative", "source",
                           bf_text_or(file->own_source, FIB_SOURCE), "benchmark", file->definition,
                           "observedAt", bf_instant(bf_json_time(evaluation, "timestamp")));
  if (add_status(file->arena, spec, evaluation, error) &&
      add_correctness(spec, bf_json_get(evaluation, "correctness"), error) &&
      add_performance(spec, bf_json_get(evaluation, "performance"), error) &&
      add_log(spec, bf_json_get(evaluation, "log"), error))
    return spec;
  json_decref(spec);
  return NULL;
}

/* ---- Its parts ---- */

/* Takes `more`. */
static void merge(json_t *object, json_t *more) {
  json_object_update_recursive(object, more);
  json_decref(more);
}

static const fib_part *keep(const fib_parts *parts, bf_map *kept, const char *key, fib_part part) {
  bf_arena *arena = parts->file->arena;
  if (!part.manifest)
    return NULL;
  fib_part *copy = bf_arena_copy(arena, &part, sizeof part);
  copy->label = bf_arena_text(arena, part.label);
  bf_map_put(kept, arena, bf_arena_text(arena, key), copy);
  return copy;
}

const fib_part *fib_implementation(fib_parts *parts, const char *name, bf_error *error) {
  const fib_file *file = parts->file;
  const fib_part *known = bf_map_get(&parts->implementations, name);
  if (known)
    return known;
  parts->definition = fib_recall(file, FIB_THE_DEFINITION, error);
  if (!parts->definition)
    return NULL;
  const json_t *solution = fib_recall(file, fib_solution_subject(file->arena, name), error);
  if (!solution)
    return NULL;
  fib_part part = {fib_seal_implementation(file->sink, parts->definition, solution, error),
                   bf_digest_of_new_json(json_pack("[O O O]", json_object_get(parts->definition, "content"),
                                                   json_object_get(solution, "content"),
                                                   json_object_get(solution, "commit"))),
                   .label = bf_json_text_at(solution, "metadata.labels.author"), .solution = solution};
  return keep(parts, &parts->implementations, name, part);
}

/* A new reference, or NULL. A number that was saved as text is that number, as everywhere else. */
static json_t *value_of(const json_t *description) {
  json_t *value = json_object_get(description, "value");
  if (json_is_string(value) && !isnan(bf_json_as_number(value)))
    return json_real(bf_json_as_number(value));
  return json_incref(value);
}

/* Not where a tensor's file lies, which may change while the workload does not. */
static bf_digest workload_facts(const json_t *workload) {
  json_t *inputs = json_object(), *input;
  const char *name;
  json_object_foreach (json_object_get(workload, "inputs"), name, input)
    json_object_set_new(inputs, name, json_pack("[O? o?]", json_object_get(input, "type"), value_of(input)));
  return bf_digest_of_new_json(json_pack("[O? o O?]", json_object_get(workload, "axes"), inputs,
                                         json_object_get(workload, "tolerance")));
}

static const json_t *description_of(bf_arena *arena, const json_t *workload, const char *argument) {
  json_t *description;
  const char *name;
  json_object_foreach (json_object_get(workload, "inputs"), name, description)
    if (json_is_object(description) && bf_text_equal(bf_argument_name(arena, name), argument))
      return description;
  return NULL;
}

static void describe_input(json_t *spec, const json_t *input, const json_t *description) {
  const char *name = bf_json_text(input, "name"), *type = bf_json_text(description, "type");
  json_t *tensors = json_object_get(spec, "tensors"), *value = value_of(description);
  if (!bf_text_equal(type, "scalar") || !json_is_number(value)) {
    json_object_set_new(json_object_get(tensors, name), "data",
                        json_pack("{ss}", "generator", bf_text_equal(type, "safetensors") ? type : "random"));
    json_decref(value);
    return;
  }
  json_object_del(tensors, name);
  merge(spec, json_pack("{s{s{ss so}}}", "scalars", name, "dtype", bf_input_dtype(input), "value", value));
}

static json_t *case_spec(const fib_parts *parts, const json_t *workload, bf_error *error) {
  bf_arena *arena = parts->file->arena;
  const json_t *operation = json_object_get(parts->definition, "spec"),
               *tolerance = json_object_get(workload, "tolerance");
  json_t *spec = bf_case_spec(arena, operation, bf_digest_parse(bf_json_text(parts->definition, "operation")),
                              workload, error),
         *correctness = json_object_get(spec, "correctness");
  if (!spec || !copy_number(correctness, "maxAbsoluteError", tolerance, "max_atol", error) ||
      !copy_number(correctness, "maxRelativeError", tolerance, "max_rtol", error)) {
    json_decref(spec);
    return NULL;
  }
  BF_JSON_EACH (input, json_object_get(operation, "inputs")) {
    const json_t *description = description_of(arena, workload, bf_json_text(input, "name"));
    if (description)
      describe_input(spec, input, description);
  }
  return spec;
}

const fib_part *fib_case(fib_parts *parts, const json_t *workload, bf_error *error) {
  const fib_file *file = parts->file;
  fib_part part = {.facts = workload_facts(workload)};
  bf_digest_text key = bf_digest_format(part.facts);
  const fib_part *known = bf_map_get(&parts->cases, key.text);
  if (known)
    return known;
  json_t *spec = case_spec(parts, workload, error);
  if (!spec)
    return NULL;
  part.correctness = bf_correctness_digest(spec);
  part.manifest = bf_seal_case(file->sink, file->definition, bf_case_key(file->arena, workload), spec, error);
  return keep(parts, &parts->cases, key.text, part);
}

static json_t *software_of(bf_arena *arena, json_t *libs) {
  json_t *software = json_object(), *version;
  const char *name;
  json_object_foreach (libs, name, version) {
    if (json_is_null(version))
      continue;
    if (bf_text_equal(name, "cuda"))
      json_object_set(software, "cudaToolkit", version);
    else if (bf_text_equal(name, "torch"))
      json_object_set_new(software, "framework", json_pack("{ss sO}", "name", "pytorch", "version", version));
    else
      merge(software, json_pack("{s{sO}}", "libraries", fib_language(arena, name), version));
  }
  return software;
}

const fib_part *fib_environment(fib_parts *parts, const json_t *environment, bf_error *error) {
  bf_arena *arena = parts->file->arena;
  json_t *libs = bf_json_get(environment, "libs");
  const char *gpu = bf_json_text(environment, "hardware");
  fib_part part = {.facts = bf_digest_of_new_json(json_pack("[s O?]", gpu, libs))};
  bf_digest_text key = bf_digest_format(part.facts);
  const fib_part *known = bf_map_get(&parts->environments, key.text);
  if (known)
    return known;
  if (libs && !json_is_object(libs)) {
    bf_fail_value(error, "libs", libs, "an object");
    return NULL;
  }
  bf_gpu hardware = bf_hardware_of(arena, gpu);
  part.label = bf_json_text(libs, "torch");
  part.manifest = bf_seal(
      parts->file->sink, BF_EXECUTION_ENVIRONMENT,
      json_pack("{ss+ ss}", "name", parts->file->own_source ? "" : FIB_SOURCE "-", bf_name_part(arena, gpu),
                "title", hardware.product),
      json_pack("{so so}", "hardware", bf_hardware_json(hardware), "software", software_of(arena, libs)),
      error);
  return keep(parts, &parts->environments, key.text, part);
}

const bf_manifest *fib_protocol(fib_parts *parts, bf_error *error) {
  const char *own = parts->file->own_source;
  if (!parts->protocol && own)
    parts->protocol =
        bf_seal(parts->file->sink, BF_BENCHMARK_PROTOCOL, json_pack("{ss ss}", "name", own, "title", own),
                json_pack("{s{ss} s{ss ss}}", "harness", "name", own, "measurement", "timer",
                          "harness_reported", "primaryStatistic", "mean"),
                error);
  else if (!parts->protocol)
    parts->protocol =
        bf_seal(parts->file->sink, BF_BENCHMARK_PROTOCOL,
                json_pack("{ss ss}", "name", FIB_SOURCE "-trace", "title", "FlashInfer-Bench evaluation"),
                json_pack("{s{ss ss} s{ss ss} s{ss ss} s{ss}}", "harness", "name", FIB_SOURCE, "repository",
                          "https://github.com/flashinfer-ai/flashinfer-bench", "measurement", "timer",
                          "harness_reported", "primaryStatistic", "mean", "correctness", "reference",
                          "definition reference implementation", "comparator", "flashinfer_bench_eval",
                          "comparability", "family", "flashinfer_bench_trace"),
                error);
  return parts->protocol;
}
