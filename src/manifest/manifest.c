/* Validates and hashes manifests, and derives the key under which runs are ranked together. */
#include "manifest/manifest.h"
#include "base/json.h"

const char *const bf_kind_names[BF_KIND_COUNT] = {
    "SoftwareProject",        "OperationSpec",     "WorkloadCase",         "WorkloadSuite",
    "ImplementationRevision", "BenchmarkProtocol", "ExecutionEnvironment", "BenchmarkRun"};

/* The three keys are in canonical order as written. */
static void add_hashed_text(bf_buffer *out, const char *api_version, const char *kind, const json_t *spec) {
  bf_buffer_text(out, "{\"apiVersion\":");
  bf_canonical_add_string(out, bf_bytes_of(api_version));
  bf_buffer_text(out, ",\"kind\":");
  bf_canonical_add_string(out, bf_bytes_of(kind));
  bf_buffer_text(out, ",\"spec\":");
  bf_canonical_add(out, spec);
  bf_buffer_char(out, '}');
}

const bf_manifest *bf_manifest_seal(bf_arena *arena, bf_kind kind, json_t *metadata, const json_t *spec,
                                    bf_error *error) {
  if (!bf_validate_spec(kind, spec, error) || !bf_fit_metadata(metadata, error)) {
    bf_error_wrap(error, "not a valid %s", bf_kind_names[kind]);
    return NULL;
  }
  bf_buffer body = {0};
  bf_buffer_reserve(&body, 1024);
  add_hashed_text(&body, BF_API_VERSION, bf_kind_names[kind], spec);
  bf_manifest *manifest = BF_NEW(arena, bf_manifest);
  manifest->kind = kind;
  manifest->digest = bf_digest_of_bytes(bf_buffer_bytes(&body));
  manifest->body = bf_buffer_finish(&body, arena);
  manifest->metadata = bf_canonical_text(arena, metadata);
  return manifest;
}

bool bf_manifest_digest(const json_t *manifest, bf_digest *digest, bf_error *error) {
  const char *api_version = bf_json_text(manifest, "apiVersion"), *kind = bf_json_text(manifest, "kind");
  const json_t *spec = bf_json_get(manifest, "spec");
  if (!api_version)
    return BF_FAIL(error, BF_ERROR_INVALID, "not a manifest: it has no apiVersion");
  if (!kind)
    return BF_FAIL(error, BF_ERROR_INVALID, "not a manifest: it has no kind");
  if (!spec)
    return BF_FAIL(error, BF_ERROR_INVALID, "not a manifest: it has no spec");
  bf_buffer text = {0};
  add_hashed_text(&text, api_version, kind, spec);
  *digest = bf_digest_of_bytes(bf_buffer_bytes(&text));
  bf_buffer_free(&text);
  return true;
}

const char *bf_latency_member(const char *statistic) {
  return bf_text_equal(statistic, "unspecified") ? "mean" : statistic;
}

int64_t bf_run_latency_ns(const json_t *run_spec) {
  const char *statistic = bf_json_text_at(run_spec, "timing.primaryStatistic");
  if (!statistic)
    return BF_NONE;
  return bf_json_integer(bf_json_at(run_spec, "timing.latencyNs"), bf_latency_member(statistic));
}

bf_digest bf_correctness_digest(const json_t *workload_spec) {
  return bf_digest_of_new_json(
      json_pack("{sO*}", "correctness", json_object_get(workload_spec, "correctness")));
}

bf_digest bf_comparison_key(const bf_comparison *of) {
  json_t *metric = of->statistic ? json_sprintf("latency:%s:ns", of->statistic) : json_string("none");
  return bf_digest_of_new_json(
      json_pack("{si ss ss ss ss ss so}", "v", 1, "operation", bf_digest_format(of->operation).text,
                "workload", bf_digest_format(of->workload).text, "protocol",
                bf_digest_format(of->protocol).text, "environment", bf_digest_format(of->environment).text,
                "correctness", bf_digest_format(of->correctness).text, "metric", metric));
}
