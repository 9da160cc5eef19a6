/* Makes the manifests of a stored run again, for another definition or implementation. They come out as an
 * adapter would have sealed them, and keep their metadata. */
#include "base/json.h"
#include "manifest/manifest.h"

#include <string.h>

/* Takes the document. */
static const bf_manifest *with_document(bf_arena *arena, const bf_manifest *old, json_t *document) {
  bf_manifest *manifest = bf_arena_copy(arena, old, sizeof *old);
  manifest->body = bf_canonical_text_of_new(arena, document);
  manifest->digest = bf_digest_of_bytes(bf_bytes_of(manifest->body));
  return manifest;
}

static void point_to(json_t *object, const char *key, bf_digest digest) {
  json_object_set_new(object, key, json_string(bf_digest_format(digest).text));
}

/* As a sorted set. */
static json_t *dtypes_of(const json_t *inputs) {
  json_t *dtypes = json_array();
  BF_JSON_EACH (input, inputs) {
    const char *dtype =
        bf_text_or(bf_json_text_at(input, "tensor.dtype"), bf_json_text_at(input, "scalar.dtype"));
    if (!dtype || bf_json_find_text(dtypes, dtype) >= 0)
      continue;
    size_t place = 0;
    BF_JSON_EACH (other, dtypes)
      place += strcmp(json_string_value(other), dtype) < 0;
    json_array_insert_new(dtypes, place, json_string(dtype));
  }
  return dtypes;
}

const bf_manifest *bf_rewrite_implementation(bf_arena *arena, const bf_manifest *implementation,
                                             const bf_manifest *operation) {
  json_t *document = bf_json_read_text(implementation->body), *spec = json_object_get(document, "spec"),
         *defined = bf_json_read_text(operation->body);
  point_to(json_object_get(spec, "operation"), "specDigest", operation->digest);
  json_object_set_new(json_object_get(spec, "support"), "dtypes",
                      dtypes_of(bf_json_at(defined, "spec.inputs")));
  json_decref(defined);
  return with_document(arena, implementation, document);
}

const bf_manifest *bf_rewrite_run(bf_arena *arena, const bf_manifest *run, bf_digest implementation,
                                  const bf_comparison *parts, const char *benchmark) {
  json_t *document = bf_json_read_text(run->body), *spec = json_object_get(document, "spec");
  point_to(spec, "implementationDigest", implementation);
  point_to(spec, "workloadDigest", parts->workload);
  point_to(spec, "protocolDigest", parts->protocol);
  point_to(spec, "environmentDigest", parts->environment);
  if (benchmark)
    json_object_set_new(json_object_get(spec, "sourceNative"), "benchmark", json_string(benchmark));
  return with_document(arena, run, document);
}

bf_digest bf_comparison_key_of_run(const bf_manifest *run, const bf_manifest *workload, bf_comparison parts) {
  json_t *figures = bf_json_read_text(run->body), *cases = bf_json_read_text(workload->body);
  parts.correctness = bf_correctness_digest(bf_json_get(cases, "spec"));
  parts.statistic = bf_json_text_at(figures, "spec.timing.primaryStatistic");
  bf_digest key = bf_comparison_key(&parts);
  json_decref(figures);
  json_decref(cases);
  return key;
}
