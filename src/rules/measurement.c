#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

bool bf_is_replaced(const bf_ledger_run *run) {
  return run->state == BF_SUPERSEDED && run->reason;
}

static bool same_measurement(const bf_ledger_run *run, const bf_mapped_run *seen) {
  if (bf_digest_is_set(run->measurement) && bf_digest_is_set(seen->measurement))
    return bf_digest_equal(run->measurement, seen->measurement);
  return run->latency_ms == seen->latency_ms &&
         bf_digest_equal(run->environment, seen->comparison.environment);
}

static bool is_earlier(const bf_ledger_run *a, const bf_ledger_run *b) {
  return a->first_seen_at != b->first_seen_at ? a->first_seen_at < b->first_seen_at
                                              : memcmp(&a->basis, &b->basis, sizeof a->basis) < 0;
}

const bf_ledger_run *bf_first_of_measurement(const bf_ledger_result *result, const bf_mapped_run *seen,
                                             const bf_ledger_run *but) {
  const bf_ledger_run *first = NULL;
  for (const bf_ledger_run *run = result->runs; run; run = run->next) {
    if (run != but && !bf_is_replaced(run) && same_measurement(run, seen) &&
        (!first || is_earlier(run, first)))
      first = run;
  }
  return first;
}

static void point_to(json_t *spec, const char *key, bf_digest digest) {
  json_object_set_new(spec, key, json_string(bf_digest_format(digest).text));
}

const bf_mapped_run *bf_as_measured(bf_arena *arena, const bf_mapped_run *seen, const bf_ledger_run *first) {
  json_t *document = bf_json_read_text(seen->manifest->body), *spec = json_object_get(document, "spec");
  point_to(spec, "implementationDigest", first->implementation);
  point_to(spec, "workloadDigest", first->workload);
  point_to(spec, "protocolDigest", first->protocol);
  point_to(spec, "environmentDigest", first->environment);
  bf_manifest *manifest = bf_arena_copy(arena, seen->manifest, sizeof *manifest);
  manifest->body = bf_canonical_text(arena, document);
  manifest->digest = bf_digest_of_bytes(bf_bytes_of(manifest->body));
  json_decref(document);

  bf_mapped_run *run = bf_arena_copy(arena, seen, sizeof *run);
  run->manifest = manifest;
  run->basis = first->basis;
  run->implementation = first->implementation;
  run->comparison_key = first->comparison_key;
  run->comparison = (bf_comparison){first->operation, first->workload, first->protocol, first->environment};
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    run->parts[i] = NULL;
  return run;
}
