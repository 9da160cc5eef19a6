/* Makes the manifests of a plain timing, and has the conversions that all manifests need.
 *
 * The manifests claim only what the source said. Where a schema requires more, they say "unspecified" or
 * "unknown". */
#include "adapter/core.h"

#include <ctype.h>

enum { KEBAB_LIMIT = 100 };

const char *bf_kebab(bf_arena *arena, const char *text) {
  char *kebab = bf_arena_alloc(arena, KEBAB_LIMIT + 2);
  size_t size = 0;
  for (bool gap = false; *text && size < KEBAB_LIMIT; text++) {
    bool kept = isalnum((unsigned char)*text);
    if (kept && gap && size)
      kebab[size++] = '-';
    if (kept)
      kebab[size++] = (char)tolower((unsigned char)*text);
    gap = !kept;
  }
  kebab[KEBAB_LIMIT] = '\0';
  return kebab;
}

const char *bf_name_part(bf_arena *arena, const char *text) {
  const char *kebab = bf_kebab(arena, text);
  if (!*kebab)
    return "unnamed";
  return kebab;
}

json_t *bf_instant(bf_time time) {
  return json_string(bf_time_format(time, 3).text);
}

/* Halves go up. round() does so for what is not negative; floor(x + 0.5) would be wrong just below a half. */
int64_t bf_nanoseconds(double milliseconds) {
  double nanoseconds = round(milliseconds * 1e6);
  if (milliseconds >= 0 && nanoseconds <= (double)BF_JSON_MAX_INTEGER)
    return (int64_t)nanoseconds;
  return BF_NONE;
}

/* Takes the spec. A reply's timings share most of their parts, so each is kept once. */
static const bf_manifest *seal_once(bf_sink *sink, bf_kind kind, const char *title, json_t *spec,
                                    bf_error *error) {
  bf_digest_text key = bf_digest_format(bf_digest_of_json(spec));
  const bf_manifest *part = bf_map_get(&sink->timing_parts, key.text);
  if (part) {
    json_decref(spec);
    return part;
  }
  part = bf_seal(sink, kind, json_pack("{ss ss}", "name", bf_name_part(&sink->arena, title), "title", title),
                 spec, error);
  bf_map_put(&sink->timing_parts, &sink->arena, bf_arena_text(&sink->arena, key.text), (void *)part);
  return part;
}

/* Only the family tells operations apart, so it ends in a digest: a_b and a-b must not be ranked together. */
static const bf_manifest *seal_operation(bf_sink *sink, const char *name, bf_error *error) {
  bf_arena scratch = {0};
  const char *family = bf_arena_format(&scratch, "%.80s-%s", bf_name_part(&scratch, name),
                                       bf_digest_start(&scratch, bf_digest_of_bytes(bf_bytes_of(name)), 12));
  json_t *arguments = json_pack("[{ss s{ss}}]", "name", "unspecified", "scalar", "dtype", "unknown");
  json_t *spec =
      json_pack("{ss s{} sO so s{ss ss}}", "family", family, "axes", "inputs", arguments, "outputs",
                arguments, "semantics", "mutation", "none", "determinism", "unspecified");
  bf_arena_free(&scratch);
  return seal_once(sink, BF_OPERATION_SPEC, name, spec, error);
}

static bool seal_parts(bf_sink *sink, const bf_timing *timing, bf_run *run, bf_error *error) {
  bf_digest_text operation = bf_digest_format(run->operation);
  const char *source = sink->adapter->name;
  json_t *workload = json_pack("{ss s{} s{} s{ss}}", "operationSpecDigest", operation.text, "axes", "tensors",
                               "correctness", "comparator", "unspecified");
  json_object_set(workload, "axes", timing->shape);
  run->correctness = bf_correctness_digest(workload);
  run->parts[0] = seal_once(sink, BF_IMPLEMENTATION_REVISION, timing->solution,
                            json_pack("{s{ss*} s{ss} s{ss ss} s{s[] s[]} s{}}", "projectRevision", "version",
                                      timing->version, "operation", "specDigest", operation.text, "callable",
                                      "language", "unknown", "symbol", timing->solution, "support",
                                      "hardwareArchitectures", "dtypes", "licensing"),
                            error);
  run->parts[1] = seal_once(sink, BF_WORKLOAD_CASE, timing->benchmark, workload, error);
  run->parts[2] = seal_once(sink, BF_BENCHMARK_PROTOCOL, source,
                            json_pack("{s{ss} s{ss ss}}", "harness", "name", source, "measurement", "timer",
                                      "unspecified", "primaryStatistic", timing->statistic),
                            error);
  run->parts[3] = seal_once(sink, BF_EXECUTION_ENVIRONMENT, timing->gpu,
                            json_pack("{s{ss ss ss} s{}}", "hardware", "vendor", "unknown", "product",
                                      timing->gpu, "architecture", "unknown", "software"),
                            error);
  return run->parts[0] && run->parts[1] && run->parts[2] && run->parts[3];
}

static bool emit_run(bf_sink *sink, const bf_timing *timing, const bf_row *row, bf_error *error) {
  int64_t latency_ns = bf_nanoseconds(timing->latency_ms);
  if (!timing->solution || !timing->gpu || !timing->statistic || timing->measured_at == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "it lacks its solution, GPU, statistic or time");
  if (latency_ns <= 0)
    return BF_FAIL(error, BF_ERROR_INVALID, "its latency is not a positive number of ms");
  const bf_manifest *operation = seal_operation(sink, timing->benchmark, error);
  if (!operation)
    return false;
  bf_run run = {.operation = operation->digest,
                .basis = operation->digest,
                .gpu = timing->gpu,
                .label = {timing->solution, timing->is_baseline},
                .latency_ms = timing->latency_ms,
                .score = NAN};
  if (!seal_parts(sink, timing, &run, error))
    return false;
  run.metadata = json_pack("{ss ss++}", "name", bf_name_part(&sink->arena, timing->id), "title",
                           timing->solution, " · ", timing->benchmark);
  run.spec = json_pack("{ss s{ss s{sI}} s{ss ss} so}", "status", "passed", "timing", "primaryStatistic",
                       timing->statistic, "latencyNs", timing->statistic, (json_int_t)latency_ns,
                       "sourceNative", "source", sink->adapter->name, "externalId", timing->id, "observedAt",
                       bf_instant(timing->measured_at));
  /* All of it is the row's own, so any change makes a new run with new parts. */
  run.fingerprint =
      bf_digest_of_new_json(json_pack("[O s s s? s O?]", run.spec, timing->benchmark, timing->solution,
                                      timing->version, timing->gpu, timing->shape));
  run.measurement = run.fingerprint;
  json_t *facts = json_object();
  bf_emit_benchmark(sink,
                    &(bf_benchmark){row->benchmark, timing->benchmark, operation, NULL, NAN, NAN, facts});
  json_decref(facts);
  bf_emit_run(sink, row, &run);
  return true;
}

void bf_emit_timing(bf_sink *sink, const bf_timing *timing) {
  if (!timing->id || !timing->benchmark || bf_text_length(timing->benchmark) > 140) {
    bf_reject_unnamed_row(sink, timing->id ? timing->id : "rows without an id",
                          "it needs an id, and a benchmark of at most 140 characters");
    return;
  }
  const char *key = bf_arena_format(&sink->arena, "benchmark/%s", timing->benchmark);
  bf_row row = {timing->id,         key, BF_NONE, BF_NONE, timing->measured_at, timing->participant,
                timing->participant};
  bf_error error;
  if (!emit_run(sink, timing, &row, &error))
    bf_reject_row(sink, &row, error.message);
}
