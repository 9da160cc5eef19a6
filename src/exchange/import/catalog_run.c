#include "private.h"
#include "rules/rules.h"

#include <string.h>

#define NAME_PATH "manifest.run.spec.sourceNative.benchmark"

typedef struct {
  bf_catalog *catalog;
  bf_sink *sink;
  const json_t *published;
  json_t *implementation, *suite, *operation; /* their rows */
  bf_benchmark benchmark;
  bf_row row;
  bf_run run;
  bf_error error;
} mapper;

const char *bf_catalog_key_of(bf_arena *arena, const json_t *row) {
  const char *name = bf_json_text_at(row, NAME_PATH);
  name = name ? name : "";
  return bf_arena_format(arena, BF_CATALOG_PREFIX "%.*s",
                         (int)bf_text_prefix_bytes(name, BF_MAX_KEY_BYTES - strlen(BF_CATALOG_PREFIX)), name);
}

/* NULL unless the document is a valid manifest of that kind and digest. */
static const bf_manifest *seal(mapper *self, bf_kind kind, const json_t *document, const char *digest) {
  if (!digest || !bf_text_equal(bf_json_text(document, "kind"), bf_kind_names[kind]) ||
      !bf_text_equal(bf_json_text(document, "apiVersion"), BF_API_VERSION)) {
    bf_error_set(&self->error, BF_ERROR_INVALID, "the catalog has no %s of %s with the digest %.71s",
                 bf_kind_names[kind], BF_API_VERSION, digest ? digest : "null");
    return NULL;
  }
  const bf_manifest *manifest = bf_manifest_seal(&self->sink->arena, kind, bf_json_get(document, "metadata"),
                                                 bf_json_get(document, "spec"), &self->error);
  if (!manifest || bf_digest_equal(manifest->digest, bf_digest_parse(digest)))
    return manifest;
  bf_error_set(&self->error, BF_ERROR_INVALID,
               "the %s does not match its digest: %.71s was published, not %s", bf_kind_names[kind], digest,
               bf_digest_format(manifest->digest).text);
  return NULL;
}

static const bf_manifest *seal_part(mapper *self, bf_kind kind, const char *digest, json_t **row) {
  const bf_catalog_part *part = bf_catalog_find(self->catalog, digest);
  *row = part ? bf_json_read_text(part->row) : NULL;
  return seal(self, kind, bf_json_get(*row, "manifest"), digest);
}

static bool seal_all(mapper *self) {
  const json_t *held = bf_json_get(self->published, "manifest"), *spec = self->run.spec;
  const bf_manifest **parts = self->run.parts;
  return seal(self, BF_BENCHMARK_RUN, bf_json_get(held, "run"), bf_json_text(self->published, "runDigest")) &&
         (parts[0] = seal(self, BF_BENCHMARK_PROTOCOL, bf_json_get(held, "protocol"),
                          bf_json_text(spec, "protocolDigest"))) &&
         (parts[1] = seal(self, BF_EXECUTION_ENVIRONMENT, bf_json_get(held, "environment"),
                          bf_json_text(spec, "environmentDigest"))) &&
         (parts[2] = seal_part(self, BF_IMPLEMENTATION_REVISION, bf_json_text(spec, "implementationDigest"),
                               &self->implementation)) &&
         (self->benchmark.suite =
              seal_part(self, BF_WORKLOAD_SUITE, bf_json_text(spec, "workloadDigest"), &self->suite)) &&
         (self->benchmark.operation = seal_part(
              self, BF_OPERATION_SPEC,
              bf_json_text_at(self->implementation, "manifest.spec.operation.specDigest"), &self->operation));
}

static bool check_comparison_key(mapper *self) {
  bf_run *run = &self->run;
  const json_t *suite = bf_json_at(self->suite, "manifest.spec");
  run->operation = self->benchmark.operation->digest;
  run->correctness = bf_correctness_digest(suite);
  if (!bf_digest_equal(run->operation, bf_digest_parse(bf_json_text(suite, "operationSpecDigest"))))
    return BF_FAIL(&self->error, BF_ERROR_INVALID, "its implementation and its suite are of two operations");
  bf_digest key = bf_comparison_key(&(bf_comparison){
      run->operation, self->benchmark.suite->digest, run->parts[0]->digest, run->parts[1]->digest,
      run->correctness, bf_json_text_at(run->spec, "timing.primaryStatistic")});
  return bf_digest_equal(key, bf_digest_parse(bf_json_text(self->published, "comparisonKey"))) ||
         BF_FAIL(&self->error, BF_ERROR_INVALID, "its comparisonKey is not %s, which its digests give",
                 bf_digest_format(key).text);
}

/* With the operation's first run alone. */
static void emit_cases(mapper *self) {
  bf_catalog_part *operation = bf_catalog_find(self->catalog, bf_digest_format(self->run.operation).text);
  BF_EACH (text, operation->cases) {
    json_t *row = bf_json_read_text(*text);
    const char *digest = bf_json_text(row, "workloadDigest");
    const bf_manifest *manifest = seal(self, BF_WORKLOAD_CASE, bf_json_get(row, "manifest"), digest);
    if (manifest)
      bf_emit_manifest(self->sink, manifest);
    else
      bf_reject(self->sink,
                bf_arena_format(&self->sink->arena, "%s/case/%s", self->benchmark.key, digest ? digest : ""),
                self->error.message);
    json_decref(row);
  }
  operation->cases.count = 0;
}

static void emit_benchmark(mapper *self) {
  json_t *tags = json_array();
  BF_JSON_EACH (tag, bf_json_get(self->operation, "tags"))
    json_array_append_new(tags, bf_json_of_prefix(bf_json_as_text(tag), 100));
  json_t *facts = json_pack("{so ss*}", "tags", tags, "description",
                            bf_json_text_at(self->operation, "manifest.metadata.description"));
  self->benchmark.facts = facts;
  bf_emit_benchmark(self->sink, &self->benchmark);
  json_decref(facts);
  emit_cases(self);
}

static void emit_run(mapper *self) {
  const json_t *authors = bf_json_at(self->implementation, "manifest.metadata.authors");
  self->row.participant = bf_json_text(json_array_get(authors, 0), "name");
  /* The source's own words are not known, and the suite stands for all that the run was mapped with. */
  self->run.basis = self->benchmark.suite->digest;
  json_incref(self->run.metadata);
  json_incref(self->run.spec);
  bf_emit_run(self->sink, &self->row, &self->run);
  const char *reason = bf_json_text(self->published, "retractionReason");
  if (bf_json_get(self->published, "retractedAt") && self->sink->rows.count)
    self->sink->rows.items->objection =
        bf_arena_format(&self->sink->arena, "retracted in the catalog%s%.*s", reason ? ": " : "",
                        reason ? (int)bf_text_prefix_characters(reason, 1000) : 0, reason ? reason : "");
}

static bool has_usable_name(mapper *self) {
  const char *name = self->benchmark.name;
  return (name && *name && bf_text_equal(name, self->benchmark.key + strlen(BF_CATALOG_PREFIX))) ||
         BF_FAIL(&self->error, BF_ERROR_INVALID, "sourceNative.benchmark is missing or too long");
}

void bf_map_catalog_run(bf_catalog *catalog, const bf_adapter *adapter, const json_t *row, const char *item,
                        bf_mapped_reply *sink) {
  const char *key = bf_catalog_key_of(&sink->arena, row);
  mapper self = {catalog,
                 sink,
                 row,
                 .benchmark = {key, bf_json_text_at(row, NAME_PATH), .floor_ms = NAN, .bound_ms = NAN},
                 .row = {NULL, key, BF_NONE, BF_NONE, BF_NONE},
                 .run = {bf_json_at(row, "manifest.run.metadata"), bf_json_at(row, "manifest.run.spec")}};
  bool is_sound = adapter->files->read_published(bf_json_at(row, "manifest.environment.spec"), &sink->arena,
                                                 &self.row, &self.run, &self.error) &&
                  has_usable_name(&self) && seal_all(&self) && check_comparison_key(&self);
  if (is_sound) {
    emit_benchmark(&self);
    emit_run(&self);
  } else if (self.row.external_id) {
    bf_reject_row(sink, &self.row, self.error.message);
  } else {
    bf_reject_unnamed_row(sink, item, self.error.message);
  }
  json_decref(self.implementation);
  json_decref(self.suite);
  json_decref(self.operation);
}
