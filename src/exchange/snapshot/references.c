#include "private.h"

#include <stdlib.h>
#include <string.h>

enum { KEPT_BYTES = 8 };

static int by_start(const void *left, const void *right) {
  return memcmp(left, right, KEPT_BYTES);
}

static bool has_manifest(bf_references *self, bf_digest digest, const char *whose, bf_error *error) {
  size_t count = self->manifests.size / KEPT_BYTES;
  if (count && !self->is_sorted)
    qsort(self->manifests.data, count, KEPT_BYTES, by_start);
  self->is_sorted = true;
  return (count && bsearch(digest.bytes, self->manifests.data, count, KEPT_BYTES, by_start)) ||
         BF_FAIL(error, BF_ERROR_INVALID, "it was altered: %s points to the manifest %s, which it lacks",
                 whose, bf_digest_format(digest).text);
}

static bool has_benchmark(const bf_references *self, const char *key, bf_error *error) {
  return bf_map_get(&self->benchmarks, key) ||
         BF_FAIL(error, BF_ERROR_INVALID, "it was altered: it lacks the benchmark %s", key);
}

static bool check_definition(bf_references *self, const bf_ledger_benchmark *benchmark, bf_error *error) {
  bf_map_put(&self->benchmarks, &self->arena, bf_arena_text(&self->arena, benchmark->key), self);
  BF_EACH (suite, benchmark->suites)
    if (!has_manifest(self, suite->digest, benchmark->key, error))
      return false;
  return has_manifest(self, benchmark->operation, benchmark->key, error);
}

static bool check_result(bf_references *self, const bf_result_excerpt *result, bf_error *error) {
  BF_EACH (run, result->runs) {
    const bf_digest parts[] = {run->implementation, run->operation, run->workload, run->protocol,
                               run->environment};
    for (size_t i = 0; i < BF_COUNT(parts); i++)
      if (!has_manifest(self, parts[i], result->facts.external_id, error))
        return false;
  }
  return !result->runs.count || has_benchmark(self, result->benchmark, error);
}

bool bf_references_check(bf_references *self, const bf_excerpt *excerpt, bf_error *error) {
  bool hold = true;
  BF_EACH (manifest, excerpt->manifests) {
    bf_buffer_add(&self->manifests, manifest->digest.bytes, KEPT_BYTES);
    self->is_sorted = false;
  }
  BF_EACH (definition, excerpt->definitions)
    hold = hold && check_definition(self, definition, error);
  BF_EACH (result, excerpt->results)
    hold = hold && check_result(self, result, error);
  BF_EACH (list, excerpt->lists)
    hold = hold && ((!list->coverage.count && list->filled_at == BF_NONE) ||
                    has_benchmark(self, list->benchmark, error));
  return hold;
}

void bf_references_free(bf_references *self) {
  bf_buffer_free(&self->manifests);
  bf_arena_free(&self->arena);
  *self = (bf_references){0};
}
