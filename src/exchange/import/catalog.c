/* Imports KernelIndex's catalog export, for the sources whose adapters can read it. It is JSON Lines of
 * {table, row}, mostly of other sources. So it is read several times: to choose the runs, to load their
 * manifests, and to store them. */
#include "private.h"
#include "rules/rules.h"

#include <string.h>

/* ---- The file ---- */

enum { LONGEST_FIRST_LINE = 1 << 18 };

typedef struct {
  const char *path;
  size_t longest_line;
  size_t refused_line; /* where a reading has met a limit, so that the next stop there too */
  bf_arena arena;
  bf_map parts;   /* from a published digest to a catalog_part */
  bf_error fault; /* the first line that could not be read, or what cut the file short */
} catalog_file;

/* A manifest that a run to be stored points to, directly or not. */
typedef struct {
  const char *row;             /* JSON; NULL if the file lacks it */
  BF_LIST(const char *) cases; /* of an operation: rows, as JSON */
} catalog_part;

/* Returns whether to go on. The row is borrowed. */
typedef bool (*row_visitor)(void *context, json_t *row, size_t line);

/* NULL, with the error set, unless the line is a {table, row}. */
static json_t *read_line(const bf_lines *lines, bf_error *error) {
  if (lines->too_long) {
    bf_error_set(error, BF_ERROR_LIMIT, "longer than the limit of %zu bytes (max-reply-size)",
                 lines->longest);
    return NULL;
  }
  if (!bf_text_check_part(lines->text, error))
    return NULL;
  json_t *line = bf_json_read(lines->text, BF_JSON_REPAIR, error);
  if (!line || (bf_json_text(line, "table") && json_is_object(json_object_get(line, "row"))))
    return line;
  bf_error_set(error, BF_ERROR_INVALID, "not an object with a table and a row");
  json_decref(line);
  return NULL;
}

static bool is_catalog(bf_stream *stream) {
  bf_error ignored;
  bf_lines lines = {stream, LONGEST_FIRST_LINE};
  json_t *line = bf_lines_next(&lines) ? read_line(&lines, &ignored) : NULL;
  bool is_row = line;
  json_decref(line);
  (void)!bf_lines_close(&lines, &ignored);
  return is_row;
}

/* Only the lines that have the table's name anywhere are parsed, unless `checks_all`. */
static void each_row(catalog_file *self, const char *table, bool checks_all, row_visitor visit,
                     void *context) {
  bf_error error = {0};
  bf_lines lines = {bf_stream_of_file(self->path, BF_STREAM_TEXT, BF_MAX_STREAM_SIZE), self->longest_line};
  bool going_on = true;
  int64_t bad_lines = 0;
  while (going_on && !bf_stop_requested() && bf_lines_next(&lines) && lines.number < self->refused_line) {
    if (!checks_all && !memmem(lines.text.data, lines.text.size, table, strlen(table)))
      continue;
    json_t *line = read_line(&lines, &error);
    if (!line && !self->fault.kind)
      bf_error_set(&self->fault, error.kind, "line %zu: %s", lines.number, error.message);
    going_on = bf_lines_count_bad(&bad_lines, !line, &lines.fault);
    if (bf_text_equal(bf_json_text(line, "table"), table))
      going_on = visit(context, json_object_get(line, "row"), lines.number);
    json_decref(line);
  }
  if (lines.fault.kind == BF_ERROR_LIMIT)
    self->refused_line = lines.number + 1;
  if (!bf_lines_close(&lines, &error))
    self->fault = error;
}

/* ---- The manifests that runs point to. No other row stays in memory ---- */

static catalog_part *find_part(const catalog_file *self, const char *digest) {
  return digest ? bf_map_get(&self->parts, digest) : NULL;
}

static void need_part(catalog_file *self, const char *digest) {
  if (digest && !find_part(self, digest))
    bf_map_put(&self->parts, &self->arena, bf_arena_text(&self->arena, digest),
               BF_NEW(&self->arena, catalog_part));
}

static const char *as_text(catalog_file *self, const json_t *row) {
  char *dumped = json_dumps(row, JSON_COMPACT);
  const char *text = bf_arena_text(&self->arena, dumped);
  free(dumped);
  return text;
}

static bool keep_if_needed(catalog_file *self, const json_t *row, const char *digest_column) {
  catalog_part *part = find_part(self, bf_json_text(row, digest_column));
  if (part && !part->row)
    part->row = as_text(self, row);
  return part;
}

static bool keep_implementation(void *self, json_t *row, size_t line) {
  (void)line;
  if (keep_if_needed(self, row, "implementationDigest"))
    need_part(self, bf_json_text_at(row, "manifest.spec.operation.specDigest"));
  return true;
}

static bool keep_workload(void *context, json_t *row, size_t line) {
  (void)line;
  catalog_file *self = context;
  catalog_part *operation = find_part(self, bf_json_text_at(row, "manifest.spec.operationSpecDigest"));
  if (!keep_if_needed(self, row, "workloadDigest") && operation &&
      bf_text_equal(bf_json_text_at(row, "manifest.kind"), "WorkloadCase"))
    BF_PUSH(&self->arena, operation->cases, as_text(self, row));
  return true;
}

static bool keep_operation(void *self, json_t *row, size_t line) {
  (void)line;
  keep_if_needed(self, row, "semanticDigest");
  return true;
}

/* A row points only to earlier tables, so the tables are read from last to first. */
static void load_parts(catalog_file *self) {
  each_row(self, "implementations", false, keep_implementation, self);
  each_row(self, "workloads", false, keep_workload, self);
  each_row(self, "operations", false, keep_operation, self);
}

/* ---- One run, with every digest checked ---- */

#define NAME_PATH "manifest.run.spec.sourceNative.benchmark"

typedef struct {
  catalog_file *catalog;
  bf_sink *sink;
  const json_t *published;
  json_t *implementation, *suite, *operation; /* their rows */
  bf_benchmark benchmark;
  bf_row row;
  bf_run run;
  bf_error error;
} mapper;

/* The key of a run's benchmark, until the source's own is known. */
static const char *benchmark_key(bf_arena *arena, const json_t *row) {
  const char *name = bf_text_or(bf_json_text_at(row, NAME_PATH), "");
  return bf_arena_format(arena, BF_CATALOG_PREFIX "%.*s",
                         (int)bf_text_prefix_bytes(name, BF_MAX_KEY_BYTES - strlen(BF_CATALOG_PREFIX)), name);
}

/* NULL unless the document is a valid manifest of that kind and digest. */
static const bf_manifest *seal(mapper *self, bf_kind kind, const json_t *document, const char *digest) {
  if (!digest || !bf_text_equal(bf_json_text(document, "kind"), bf_kind_names[kind]) ||
      !bf_text_equal(bf_json_text(document, "apiVersion"), BF_API_VERSION)) {
    bf_error_set(&self->error, BF_ERROR_INVALID, "the catalog has no %s of %s with the digest %.71s",
                 bf_kind_names[kind], BF_API_VERSION, bf_text_or(digest, "null"));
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
  const catalog_part *part = find_part(self->catalog, digest);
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
  if (bf_digest_equal(key, bf_digest_parse(bf_json_text(self->published, "comparisonKey"))))
    return true;
  return BF_FAIL(&self->error, BF_ERROR_INVALID, "its comparisonKey is not %s, which its digests give",
                 bf_digest_format(key).text);
}

/* Emits the operation's workload cases, once. */
static void emit_cases(mapper *self) {
  catalog_part *operation = find_part(self->catalog, bf_digest_format(self->run.operation).text);
  BF_EACH (text, operation->cases) {
    json_t *row = bf_json_read_text(*text);
    const char *digest = bf_json_text(row, "workloadDigest");
    const bf_manifest *manifest = seal(self, BF_WORKLOAD_CASE, bf_json_get(row, "manifest"), digest);
    if (manifest)
      bf_emit_manifest(self->sink, manifest);
    else
      bf_reject(
          self->sink,
          bf_arena_format(&self->sink->arena, "%s/case/%s", self->benchmark.key, bf_text_or(digest, "")),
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
  /* The catalog lacks the source's own definition, so the suite stands in for it. */
  self->run.basis = self->benchmark.suite->digest;
  json_incref(self->run.metadata);
  json_incref(self->run.spec);
  bf_emit_run(self->sink, &self->row, &self->run);
  const char *reason = bf_json_text(self->published, "retractionReason");
  if (!bf_json_get(self->published, "retractedAt") || !self->sink->rows.count)
    return;
  const char *objection = "retracted in the catalog";
  if (reason)
    objection = bf_arena_format(&self->sink->arena, "%s: %.*s", objection,
                                (int)bf_text_prefix_characters(reason, 1000), reason);
  self->sink->rows.items->objection = objection;
}

static bool has_usable_name(mapper *self) {
  const char *name = self->benchmark.name;
  if (name && *name && bf_text_equal(name, self->benchmark.key + strlen(BF_CATALOG_PREFIX)))
    return true;
  return BF_FAIL(&self->error, BF_ERROR_INVALID, "sourceNative.benchmark is missing or too long");
}

/* Emits the run with its benchmark, or rejects it. `item` names it if it has no external id. */
static void map_run(catalog_file *catalog, const bf_adapter *adapter, const json_t *row, const char *item,
                    bf_mapped_reply *sink) {
  const char *key = benchmark_key(&sink->arena, row);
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

/* ---- A pass for each source ---- */

typedef struct {
  const bf_whole_file *file;
  const bf_adapter *adapter;
  catalog_file catalog;
  bf_ingest ingest;
  bf_tally skipped;
  int64_t done, total;
  bf_error *error;
} importer;

/* NULL for a run that is to be stored. */
static const char *reason_to_skip(const importer *self, const json_t *row) {
  if (!bf_text_equal(bf_json_text_at(row, "manifest.run.spec.sourceNative.source"), self->adapter->name))
    return "other_source";
  if (json_is_null(json_object_get(row, "publishedAt")))
    return "unpublished";
  return NULL;
}

static bool choose_run(void *context, json_t *row, size_t line) {
  (void)line;
  importer *self = context;
  const char *reason = reason_to_skip(self, row);
  if (reason) {
    bf_tally_skip(&self->skipped, reason, 1);
    return true;
  }
  need_part(&self->catalog, bf_json_text_at(row, "manifest.run.spec.implementationDigest"));
  need_part(&self->catalog, bf_json_text_at(row, "manifest.run.spec.workloadDigest"));
  self->total++;
  return true;
}

/* KernelIndex saw the run no later than it published it, so the file's own date does not matter. */
static bf_reading reading_of(const importer *self, const json_t *row) {
  bf_time at = bf_json_time(row, "publishedAt");
  if (at == BF_NONE || at > bf_source_now(self->ingest.source))
    at = self->file->seen_at;
  return (bf_reading){NULL, BF_CATALOG, false, at, at, BF_ALL_TIME};
}

/* Each run is a reading of its own, since each has its own date. */
static bool ingest_run(void *context, json_t *row, size_t line) {
  importer *self = context;
  if (reason_to_skip(self, row))
    return true;
  bf_arena scratch = {0};
  const char *id = bf_json_text(row, "id"), *key = benchmark_key(&scratch, row);
  bf_task task = {id ? bf_arena_format(&scratch, "catalog run %.*s", (int)bf_text_prefix_bytes(id, 100), id)
                     : bf_arena_format(&scratch, "catalog line %zu", line),
                  key, ""};
  bf_pending_reply *pending = bf_pending_reply_new(&task, key + sizeof BF_CATALOG_PREFIX - 1,
                                                   self->file->shown, reading_of(self, row));
  pending->body_hash = bf_digest_of_json(row);
  pending->is_complete = true;
  map_run(&self->catalog, self->adapter, row, task.key, &pending->mapped);
  bf_arena_free(&scratch);
  bf_report_show_progress(self->ingest.report, ++self->done, self->total, "runs");
  return bf_committer_add(self->ingest.committer, pending, self->error);
}

static void import_for(bf_source *source, const bf_whole_file *file, bf_finished_pass *pass) {
  importer self = {file,
                   source->adapter,
                   {file->path, (size_t)source->settings->max_reply_size, SIZE_MAX},
                   .error = &pass->error};
  if (!bf_ingest_begin(&self.ingest, source, &pass->report, self.error))
    return;
  each_row(&self.catalog, "benchmark_runs", true, choose_run, &self);
  if (self.total) {
    load_parts(&self.catalog);
    each_row(&self.catalog, "benchmark_runs", false, ingest_run, &self);
  }
  if (bf_stop_requested() && !self.error->kind)
    bf_error_set(self.error, BF_ERROR_INTERRUPTED, "interrupted");
  bf_ingest_commit_the_rest(&self.ingest, self.error);
  bf_tally_add(&pass->report.tally, &self.skipped);
  pass->report.replies = !self.catalog.fault.kind;
  if (self.catalog.fault.kind)
    bf_ingest_fail(&self.ingest, "import.failed", (bf_reply_name){file->shown, NULL, file->shown},
                   self.catalog.fault.message);
  bf_ingest_end(&self.ingest, (bf_pass_summary){.next_attempt_at = BF_NONE, .not_before = BF_NONE},
                self.error);
  bf_arena_free(&self.catalog.arena);
}

static void import_catalog(const bf_sources *sources, const bf_whole_file *file, bf_arena *arena,
                           bf_finished_passes *all) {
  bf_finished_pass *passes = bf_add_passes(arena, all, sources->count);
  bool has_reader = false;
  BF_EACH (source, *sources) {
    if (!source->adapter->files || !source->adapter->files->read_published)
      continue;
    has_reader = true;
    import_for(source, file, &passes[source - sources->items]);
    bf_store_close(&source->store); /* a snapshot may come next, which copies the source */
  }
  if (!has_reader)
    bf_error_set(&passes->error, BF_ERROR_NOT_FOUND,
                 "%s is a catalog export, which is not read for the sources that --source names",
                 file->shown);
}

const bf_file_reader bf_catalog_reader = {is_catalog, import_catalog};
