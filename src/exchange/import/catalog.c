#include "collect/ingest/ingest.h"
#include "private.h"
#include "rules/rules.h"

typedef struct {
  const bf_whole_file *file;
  const bf_adapter *adapter;
  bf_catalog catalog;
  bf_ingest ingest;
  bf_tally skipped;
  int64_t done, total;
  bf_error *error;
} importer;

/* NULL for a run that is to be stored. */
static const char *reason_to_skip(const importer *self, const json_t *row) {
  if (!bf_text_equal(bf_json_text_at(row, "manifest.run.spec.sourceNative.source"), self->adapter->name))
    return "other_source";
  return json_is_null(json_object_get(row, "publishedAt")) ? "unpublished" : NULL;
}

static bool survey_run(void *context, json_t *row, size_t line) {
  (void)line;
  importer *self = context;
  const char *reason = reason_to_skip(self, row);
  if (reason)
    bf_tally_skip(&self->skipped, reason, 1);
  else
    bf_catalog_want_parts(&self->catalog, row);
  self->total += !reason;
  return true;
}

/* KernelIndex saw the run no later than it published it, so the file's own date does not matter. */
static bf_reading reading_of(const importer *self, const json_t *row) {
  bf_time at = bf_json_time(row, "publishedAt");
  if (at == BF_NONE || bf_is_catalog_time(at) || at > bf_source_now(self->ingest.source))
    at = self->file->seen_at;
  return (bf_reading){NULL, BF_IMPORTED, false, at, bf_catalog_time(at), BF_ALL_TIME, .from_catalog = true};
}

/* Each run is a reading of its own, since each has its own date. */
static bool ingest_run(void *context, json_t *row, size_t line) {
  importer *self = context;
  if (reason_to_skip(self, row))
    return true;
  bf_arena scratch = {0};
  const char *id = bf_json_text(row, "id"), *key = bf_catalog_key_of(&scratch, row);
  bf_task task = {id ? bf_arena_format(&scratch, "catalog run %.*s", (int)bf_text_prefix_bytes(id, 100), id)
                     : bf_arena_format(&scratch, "catalog line %zu", line),
                  key, ""};
  bf_pending_reply *pending = bf_pending_reply_new(&task, key + sizeof BF_CATALOG_PREFIX - 1,
                                                   self->file->shown, reading_of(self, row));
  pending->body_hash = bf_digest_of_json(row);
  pending->is_complete = true;
  bf_map_catalog_run(&self->catalog, self->adapter, row, task.key, &pending->mapped);
  bf_arena_free(&scratch);
  bf_report_show_progress(self->ingest.report, ++self->done, self->total, "runs");
  return bf_committer_add(self->ingest.committer, pending, self->error);
}

static void import_for(bf_source *source, const bf_whole_file *file, bf_finished_pass *pass) {
  importer self = {
      file, source->adapter, {file->path, (size_t)source->settings->max_reply_size}, .error = &pass->error};
  if (!bf_ingest_begin(&self.ingest, source, &pass->report, self.error))
    return;
  bf_catalog_each_run(&self.catalog, survey_run, &self);
  if (self.total) {
    bf_catalog_load_parts(&self.catalog);
    bf_catalog_each_run(&self.catalog, ingest_run, &self);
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

static void import_catalog(const bf_sources *sources, const bf_whole_file *file, bf_finished_pass *passes) {
  bool has_reader = false;
  BF_EACH (source, *sources) {
    if (!source->adapter->files || !source->adapter->files->read_published)
      continue;
    has_reader = true;
    import_for(source, file, &passes[source - sources->items]);
  }
  if (!has_reader)
    bf_error_set(&passes->error, BF_ERROR_NOT_FOUND,
                 "%s is a catalog export, which is not read for the sources that --source names",
                 file->shown);
}

const bf_file_reader bf_catalog_reader = {bf_is_catalog, import_catalog};
