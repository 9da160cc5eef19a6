/* Makes the manifests of a plain timing.
 *
 * The manifests claim only what the source said. Where a schema requires more, they say "unspecified" or
 * "unknown". */
#include "adapter/gpus.h"
#include "adapter/series.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_SYMBOL = 200 };

/* ---- Shapes ---- */

/* A manifest's names are in lower case, with underscores. `lossy` says that more than that was changed. */
static char *plain_name(bf_arena *arena, const char *name, bool *lossy) {
  char *plain = bf_arena_format(arena, "%s%.60s", isalpha((unsigned char)*name) ? "" : "x_", name);
  *lossy = strlen(name) > 60;
  for (char *at = plain; *at; at++) {
    *lossy |= (unsigned char)*at >= 0x80;
    *at = (char)(isalnum((unsigned char)*at) ? tolower((unsigned char)*at) : '_');
  }
  return plain;
}

/* A new object with the names that a manifest takes. N and n are one name, unless a shape has both:
 * then N is n_upper. */
static json_t *with_plain_names(json_t *shape) {
  bf_arena arena = {0};
  json_t *plain = json_object(), *uses = json_object(), *value;
  const char *name;
  bool lossy;
  json_object_foreach (shape, name, value) {
    const char *key = plain_name(&arena, name, &lossy);
    json_object_set_new(uses, key, json_boolean(json_object_get(uses, key)));
  }
  json_object_foreach (shape, name, value) {
    const char *key = plain_name(&arena, name, &lossy);
    bool is_shared = json_is_true(json_object_get(uses, key)) && strcmp(key, name) != 0;
    const char *upper = bf_arena_format(&arena, "%s_upper", key);
    if (is_shared && !lossy && !name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] &&
        !json_object_get(uses, upper))
      key = upper;
    else if (is_shared || lossy)
      key = bf_arena_format(&arena, "%s_%s", key,
                            bf_digest_start(&arena, bf_digest_of_bytes(bf_bytes_of(name)), 6));
    json_object_set(plain, key, value);
  }
  json_decref(uses);
  bf_arena_free(&arena);
  return plain;
}

/* A scalar holds only a number, so text stands there as the start of its digest. */
static json_t *scalar_of(const json_t *value) {
  if (json_is_boolean(value))
    return json_pack("{ss si}", "dtype", "bool", "value", json_is_true(value));
  if (json_is_number(value))
    return json_pack("{ss sO}", "dtype", "number", "value", value);
  bf_digest digest = bf_digest_of_json(value);
  json_int_t start = 0;
  for (size_t i = 0; i < 6; i++)
    start = start << 8 | digest.bytes[i];
  return json_pack("{ss sI}", "dtype", "text_digest", "value", start);
}

/* Integers are axes. Any other value is a scalar, and a label shows it. A null makes the case invalid. */
static void add_shape(json_t *workload, json_t *labels, json_t *shape) {
  bf_arena arena = {0};
  json_t *plain = with_plain_names(shape), *scalars = json_object(), *value;
  const char *name;
  json_object_foreach (plain, name, value) {
    if (json_is_integer(value) || json_is_null(value)) {
      json_object_set(json_object_get(workload, "axes"), name, value);
      continue;
    }
    json_object_set_new(scalars, name, scalar_of(value));
    json_object_set_new(labels, name,
                        json_string(bf_text_or(bf_json_as_text(value), bf_canonical_text(&arena, value))));
  }
  if (json_object_size(scalars))
    json_object_set(workload, "scalars", scalars);
  json_decref(scalars);
  json_decref(plain);
  bf_arena_free(&arena);
}

bf_digest bf_timing_series(const bf_timing *timing, const char *source) {
  return bf_digest_of_new_json(json_pack("[s s s? s? s? s? o]", source, timing->benchmark, timing->solution,
                                         timing->participant, timing->gpu, timing->statistic,
                                         with_plain_names(timing->shape)));
}

/* ---- A timing's manifests ---- */

/* Takes the spec. A reply's timings share most of their parts, so each is kept once. */
static const bf_manifest *seal_once(bf_sink *sink, bf_kind kind, const char *title, json_t *labels,
                                    json_t *spec, bf_error *error) {
  bf_digest_text key = bf_digest_format(bf_digest_of_json(spec));
  const bf_manifest *part = bf_map_get(&sink->timing_parts, key.text);
  if (part) {
    json_decref(spec);
    return part;
  }
  part = bf_seal(sink, kind,
                 json_pack("{ss ss sO*}", "name", bf_name_part(&sink->arena, title), "title", title, "labels",
                           json_object_size(labels) ? labels : NULL),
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
  return seal_once(sink, BF_OPERATION_SPEC, name, NULL, spec, error);
}

static bool seal_parts(bf_sink *sink, const bf_timing *timing, bf_run *run, bf_error *error) {
  bf_digest_text operation = bf_digest_format(run->operation);
  const char *source = sink->adapter->name;
  json_t *labels = json_object();
  json_t *workload = json_pack("{ss s{} s{} s{ss}}", "operationSpecDigest", operation.text, "axes", "tensors",
                               "correctness", "comparator", "unspecified");
  add_shape(workload, labels, timing->shape);
  run->correctness = bf_correctness_digest(workload);
  run->parts[0] = seal_once(sink, BF_IMPLEMENTATION_REVISION, timing->solution, NULL,
                            json_pack("{s{ss*} s{ss} s{ss ss} s{s[] s[]} s{}}", "projectRevision", "version",
                                      timing->version, "operation", "specDigest", operation.text, "callable",
                                      "language", "unknown", "symbol", timing->solution, "support",
                                      "hardwareArchitectures", "dtypes", "licensing"),
                            error);
  run->parts[1] = seal_once(sink, BF_WORKLOAD_CASE, timing->benchmark, labels, workload, error);
  json_decref(labels);
  /* The source's name keeps its runs from being ranked against another's. */
  run->parts[2] = seal_once(sink, BF_BENCHMARK_PROTOCOL, source, NULL,
                            json_pack("{s{ss} s{ss ss}}", "harness", "name", source, "measurement", "timer",
                                      "unspecified", "primaryStatistic", timing->statistic),
                            error);
  /* The product stays as it is spelt: an H100 PCIe is not an H100 SXM. */
  bf_gpu gpu = bf_gpu_of(timing->gpu);
  run->parts[3] = seal_once(sink, BF_EXECUTION_ENVIRONMENT, timing->gpu, NULL,
                            json_pack("{s{ss ss ss} s{}}", "hardware", "vendor", gpu.vendor, "product",
                                      timing->gpu, "architecture", gpu.architecture, "software"),
                            error);
  return run->parts[0] && run->parts[1] && run->parts[2] && run->parts[3];
}

/* Sets what differs among the results of a series, and returns the run's fingerprint. All of a timing is the
 * row's own, so any change makes a new run with new parts. */
static bf_digest set_figures(json_t *spec, const bf_row *row, int64_t latency_ns, bf_digest implementation) {
  json_t *timing = json_object_get(spec, "timing");
  json_object_set_new(
      timing, "latencyNs",
      json_pack("{sI}", bf_latency_member(bf_json_text(timing, "primaryStatistic")), (json_int_t)latency_ns));
  json_object_set_new(json_object_get(spec, "sourceNative"), "externalId", json_string(row->external_id));
  json_object_set_new(spec, "observedAt", bf_instant(row->observed_at));
  json_object_set_new(spec, "implementationDigest", json_string(bf_digest_format(implementation).text));
  return bf_digest_of_json(spec);
}

static void emit_benchmark(bf_sink *sink, const bf_timing *timing, const char *key,
                           const bf_manifest *operation) {
  json_t *facts = json_pack("{sO*}", "baselines", timing->baselines);
  bf_emit_benchmark(sink, &(bf_benchmark){key, timing->benchmark, operation, NULL, NAN, NAN, facts});
  json_decref(facts);
}

static bool emit_run(bf_sink *sink, const bf_timing *timing, const bf_row *row, bf_error *error) {
  int64_t latency_ns = bf_nanoseconds(timing->latency_ms);
  if (!timing->solution || !timing->gpu || row->observed_at == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "it lacks its solution, GPU or time");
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
  run.metadata = json_pack("{ss ss++}", "name",
                           bf_name_part(&sink->arena, timing->in_series ? timing->solution : timing->id),
                           "title", timing->solution, " · ", timing->benchmark);
  run.spec = json_pack("{ss s{ss} s{ss} ss ss ss}", "status", "passed", "timing", "primaryStatistic",
                       timing->statistic, "sourceNative", "source", sink->adapter->name, "workloadDigest",
                       bf_digest_format(run.parts[1]->digest).text, "protocolDigest",
                       bf_digest_format(run.parts[2]->digest).text, "environmentDigest",
                       bf_digest_format(run.parts[3]->digest).text);
  run.measurement = run.fingerprint = set_figures(run.spec, row, latency_ns, run.parts[0]->digest);
  emit_benchmark(sink, timing, row->benchmark, operation);
  bf_emit_run(sink, row, &run);
  return true;
}

/* Generated kernels have names that a manifest cannot hold, and that differ only at their ends. */
static const char *shortened(bf_arena *arena, const char *name) {
  if (!name || (bf_text_length(name) <= LONGEST_SYMBOL && strlen(name) <= BF_MAX_KEY_BYTES))
    return name;
  return bf_arena_format(arena, "%.*s…%s", (int)bf_text_prefix_bytes(name, LONGEST_SYMBOL - 13), name,
                         bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(name)), 12));
}

void bf_emit_timing(bf_sink *sink, const bf_timing *given) {
  bool has_id = given->id || (given->in_series && given->solution);
  if (!has_id || !given->benchmark || bf_text_length(given->benchmark) > BF_LONGEST_TIMED_BENCHMARK) {
    bf_reject_unnamed_row(sink, bf_text_or(given->id, "rows without an id"),
                          "it needs an id, and a benchmark of at most 140 characters");
    return;
  }
  bf_arena scratch = {0};
  bf_timing timing = *given;
  timing.solution = shortened(&scratch, given->solution);
  timing.statistic = bf_text_or(given->statistic, "unspecified");
  timing.is_baseline |= given->solution && bf_json_find_text(given->baselines, given->solution) >= 0;
  bf_row row = {timing.id,
                bf_arena_format(&scratch, "benchmark/%s", timing.benchmark),
                BF_NONE,
                BF_NONE,
                timing.measured_at,
                timing.participant,
                timing.participant};
  if (timing.in_series) {
    row.is_undated = timing.measured_at == BF_NONE;
    row.observed_at = bf_integer_or(timing.measured_at, 0);
    row.external_id = bf_series_id(&scratch, timing.solution, bf_timing_series(given, sink->adapter->name),
                                   row.observed_at);
  }
  bf_error error;
  if (!emit_run(sink, &timing, &row, &error))
    bf_reject_row(sink, &row, error.message);
  bf_arena_free(&scratch);
}

bf_mapped_row bf_timing_again(bf_arena *arena, const bf_mapped_row *like, bf_time at, int64_t latency_ns,
                              bf_digest implementation) {
  bf_mapped_row again = *like;
  again.row.observed_at = at;
  again.row.external_id =
      bf_arena_format(arena, "%s%s", bf_series_of(arena, like->row.external_id), bf_time_format(at, 3).text);
  bf_mapped_run *run = bf_arena_copy(arena, like->run, sizeof *run);
  bf_manifest *manifest = bf_arena_copy(arena, run->manifest, sizeof *manifest);
  json_t *document = bf_json_read_text(manifest->body);
  run->measurement = run->fingerprint =
      set_figures(json_object_get(document, "spec"), &again.row, latency_ns, implementation);
  manifest->body = bf_canonical_text_of_new(arena, document);
  manifest->digest = bf_digest_of_bytes(bf_bytes_of(manifest->body));
  run->manifest = manifest;
  run->implementation = implementation;
  run->latency_ns = latency_ns;
  run->latency_ms = (double)latency_ns / 1e6;
  again.run = run;
  return again;
}
