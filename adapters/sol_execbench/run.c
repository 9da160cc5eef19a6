/* An accepted submission's manifests, and the way back from those that KernelIndex published. Every
 * string in a spec enters a digest that must equal KernelIndex's. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

json_t *sol_metrics(const json_t *row, const char *const *names, size_t count) {
  json_t *metrics = json_object();
  for (size_t i = 0; i < count; i++)
    json_object_set_new_nocheck(metrics, names[i], bf_json_of_number(bf_json_number(row, names[i])));
  return metrics;
}

static const bf_manifest *seal_protocol(const sol_reply *in, const char *stack, bf_error *error) {
  json_t *metadata = json_pack("{ss+ ss+}", "name", "sol-execbench-leaderboard-", bf_kebab(in->arena, stack),
                               "title", "SOL-ExecBench evaluation stack ", stack);
  json_t *spec =
      json_pack("{s{ss ss} s{ss ss} s{ss ss} s{ss ss}}", "harness", "name", "SOL-ExecBench evaluation stack",
                "version", stack, "measurement", "timer", "harness_reported", "primaryStatistic", "mean",
                "correctness", "reference", "definition reference implementation", "comparator",
                "sol_execbench_eval", "comparability", "family", "sol_execbench_leaderboard", "notes",
                "Suite-mean latency and SOL-Score as published by the SOL-ExecBench leaderboard. Comparable "
                "only within one definition, GPU type, and evaluation stack version.");
  return bf_seal(in->sink, BF_BENCHMARK_PROTOCOL, metadata, spec, error);
}

static const bf_manifest *seal_environment(const sol_reply *in, const char *gpu, const char *stack,
                                           bf_error *error) {
  bf_gpu hardware = bf_hardware_of(in->arena, gpu);
  json_t *metadata =
      json_pack("{ss+++ ss+++}", "name", "sol-execbench-", bf_kebab(in->arena, gpu), "-",
                bf_kebab(in->arena, stack), "title", "SOL-ExecBench ", hardware.product, ", stack ", stack);
  json_t *spec = json_pack("{so s{s{ss}}}", "hardware", bf_hardware_json(hardware), "software", "libraries",
                           "evaluation_stack", stack);
  return bf_seal(in->sink, BF_EXECUTION_ENVIRONMENT, metadata, spec, error);
}

static bool use_stack(sol_page *page, const char *gpu, const char *stack, bf_error *error) {
  if (page->environment && bf_text_equal(page->gpu, gpu) && bf_text_equal(page->stack, stack))
    return true;
  page->gpu = gpu;
  page->stack = stack;
  page->protocol = seal_protocol(page->in, stack, error);
  page->environment = NULL;
  if (page->protocol)
    page->environment = seal_environment(page->in, gpu, stack, error);
  return page->environment;
}

static const bf_manifest *seal_implementation(const sol_page *page, const json_t *fields, const char *id,
                                              bf_error *error) {
  const char *user = bf_json_text(fields, "username");
  bf_gpu hardware = bf_hardware_of(page->in->arena, page->gpu);
  json_t *dtypes = json_array();
  json_array_extend(dtypes, json_object_get(page->definition, "dtypes"));
  json_t *metadata = json_pack("{ss+ ss++ s[{ss}]}", "name", "sol-submission-", id, "title", user, " · ",
                               bf_json_text(fields, "kernel_name"), "authors", "name", user);
  json_t *spec =
      json_pack("{s{ss+} s{so} s{ss} s{} s{s[s] s[s] so}}", "projectRevision", "version", "submission-", id,
                "operation", "specDigest", bf_noted_digest(page->definition, "operation"), "callable",
                "language", "unknown", "licensing", "support", "hardwareArchitectures", hardware.architecture,
                "productsTested", hardware.product, "dtypes", dtypes);
  return bf_seal(page->in->sink, BF_IMPLEMENTATION_REVISION, metadata, spec, error);
}

/* No run depends on it, so one that cannot be made costs nothing else. */
static const bf_manifest *seal_project(const sol_reply *in, const bf_row *row) {
  enum { LIMIT = 200 };
  if (!row->participant_id)
    return NULL;
  bf_error ignored;
  const char *host_id = bf_arena_format(in->arena, SOL_SOURCE "/user/%.1000s", row->participant);
  json_t *spec = json_pack("{so ss s{ss so}}", "name", bf_json_of_prefix(row->participant, LIMIT), "kind",
                           "individual", "host", "kind", "other", "id", bf_json_of_prefix(host_id, LIMIT));
  return bf_seal(in->sink, BF_SOFTWARE_PROJECT, json_pack("{ss+}", "name", "sol-user-", row->participant_id),
                 spec, &ignored);
}

static json_t *run_metadata(const json_t *fields, const char *id) {
  const char *worker = bf_json_text(fields, "worker_id");
  return json_pack("{ss+ ss++++ so*}", "name", "sol-submission-", id, "title",
                   bf_json_text(fields, "username"), " · ", bf_json_text(fields, "kernel_name"), " · ",
                   bf_json_text(fields, "gpu_type"), "labels",
                   worker && *worker ? json_pack("{ss}", "worker", worker) : NULL);
}

static bf_digest noted_digest(const sol_page *page, const char *key) {
  return bf_digest_parse(bf_json_text(page->definition, key));
}

static bf_digest fingerprint_of(const json_t *metrics, const json_t *observed_at, const char *gpu,
                                const char *stack) {
  return bf_digest_of_new_json(json_pack("[O O? s s]", metrics, observed_at, gpu, stack));
}

bool sol_emit_run(sol_page *page, const json_t *fields, const bf_row *row, bf_error *error) {
  static const char *const metric_names[] = {"latency_ms", "sol_score", "avg_speedup", "fast_1_count",
                                             "fast_1_total"};
  const char *gpu = bf_json_text(fields, "gpu_type"),
             *stack = bf_json_text(fields, "evaluation_stack_version");
  const char *id = bf_arena_format(page->in->arena, "%" PRId64, row->ordinal);
  if (!use_stack(page, gpu, bf_text_or(stack, "unknown"), error))
    return false;
  const bf_manifest *implementation = seal_implementation(page, fields, id, error);
  if (!implementation)
    return false;

  json_t *metrics = sol_metrics(fields, metric_names, BF_COUNT(metric_names)),
         *observed_at = bf_instant(row->observed_at);
  bf_run run = {
      .metadata = run_metadata(fields, id),
      .parts = {implementation, page->protocol, page->environment},
      .project = seal_project(page->in, row),
      .operation = noted_digest(page, "operation"),
      .correctness = noted_digest(page, "correctness"),
      .gpu = gpu,
      .stack = page->stack,
      .latency_ms = bf_json_number(fields, "latency_ms"),
      .score = bf_json_number(fields, "sol_score"),
      .fingerprint = fingerprint_of(metrics, observed_at, gpu, page->stack),
      .follows_definition = true,
  };
  run.spec = json_pack(
      "{so ss s{ss s{sI}} s{ss ss ss so} so}", "workloadDigest", bf_noted_digest(page->definition, "suite"),
      "status", "passed", "timing", "primaryStatistic", "mean", "latencyNs", "mean",
      (json_int_t)bf_nanoseconds(run.latency_ms), "sourceNative", "source", SOL_SOURCE, "benchmark",
      bf_json_text(fields, "kernel_name"), "externalId", id, "metrics", metrics, "observedAt", observed_at);
  bf_emit_run(page->in->sink, row, &run);
  return true;
}

/* ---- Published runs ---- */

/* The GPU as a row spells it. */
static const char *gpu_type(bf_arena *arena, const char *product) {
  if (!bf_text_starts_with(product, "NVIDIA "))
    return product;
  const char *model = product + strlen("NVIDIA ");
  if (bf_text_equal(bf_hardware_of(arena, model).product, product))
    return model;
  return product;
}

bool sol_read_published(const json_t *environment, bf_arena *arena, bf_row *row, bf_run *run,
                        bf_error *error) {
  const json_t *native = bf_json_get(run->spec, "sourceNative"), *metrics = bf_json_get(native, "metrics");
  row->ordinal = sol_id(native, "externalId");
  if (row->ordinal == BF_NONE)
    return bf_fail_member(error, native, "externalId", "a submission's id");
  row->external_id = bf_arena_format(arena, "submission/%" PRId64, row->ordinal);

  const char *product = bf_json_text_at(environment, "hardware.product");
  run->stack = bf_json_text_at(environment, "software.libraries.evaluation_stack");
  run->latency_ms = bf_json_number(metrics, "latency_ms");
  run->score = bf_json_number(metrics, "sol_score");
  if (!product || !run->stack)
    return BF_FAIL(error, BF_ERROR_INVALID, "its environment does not name both a GPU and a stack");
  if (bf_nanoseconds(run->latency_ms) <= 0)
    return bf_fail_member(error, metrics, "latency_ms", "a positive number");
  run->gpu = gpu_type(arena, product);
  run->fingerprint = fingerprint_of(metrics, bf_json_get(run->spec, "observedAt"), run->gpu, run->stack);
  return true;
}
