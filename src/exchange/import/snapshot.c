/* Merges a snapshot into the archive. The whole file is checked first, and then stored a batch at a time. */
#include "exchange/snapshot/snapshot.h"
#include "private.h"

#include <pthread.h>
#include <string.h>

/* Two hosts' clocks never quite agree. A reading that is further ahead would outrank the polls until then. */
#define CLOCK_TOLERANCE (2 * BF_SECOND)

typedef struct {
  const char *file;   /* as it is shown */
  bf_arena *lasting;  /* for what the passes point to */
  bf_sources sources; /* copies, which are connected only meanwhile */
  bf_finished_pass *passes;
  bf_arena arena;
  bf_ordinals begun; /* the ids of the sources so far */
  bf_snapshot_end end;
  bool has_chosen_source;
  int64_t runs_done;

  bf_finished_pass *pass; /* the one under way, if any */
  bf_ingest ingest;
  int64_t results;

  /* One batch is stored on a second thread while the next is read. The thread has the connection. */
  bf_excerpt batch;
  bool is_storing;
  pthread_t thread;
  bf_tally tally;
  bf_error fault;
} importer;

/* NULL for one that --source leaves out. */
static bf_source *find_source(const importer *self, const char *name) {
  BF_EACH (source, self->sources)
    if (bf_text_equal(source->adapter->name, name))
      return source;
  return NULL;
}

/* A source of someone's own needs no section here. It works as the first source would, but for its name. */
static void add_own_source(importer *self, const char *name) {
  const bf_adapter *type = bf_table_type(bf_adapters);
  bf_source added = *self->sources.items;
  if (added.settings->sources || !type || !bf_is_source_name(name))
    return;
  bf_error ignored;
  name = bf_arena_text(self->lasting, name);
  added.adapter = bf_adapter_make(self->lasting, type, name, &(bf_map){0}, &ignored);
  added.store.source = added.store.title = name;
  added.store.credit = (bf_credit){0};
  added.store.is_own = true;
  added.store.regression = NAN;
  BF_PUSH(&self->arena, self->sources, added);
}

static bool check_source(void *context, const bf_archived_source *source, bf_excerpt *batch,
                         bf_error *error) {
  importer *self = context;
  const char *name = source->name;
  (void)batch;
  if (source->is_own && !find_source(self, name))
    add_own_source(self, name);
  self->has_chosen_source |= find_source(self, name) != NULL;
  return bf_adapter_named(name) || find_source(self, name) || self->sources.items->settings->sources ||
         BF_FAIL(
             error, BF_ERROR_INVALID,
             "this release does not know its source %s; upgrade benchfeed, or choose others with --source",
             name);
}

/* ---- Storing ---- */

static bool merge_batch(bf_store *store, void *context, bf_error *error) {
  importer *self = context;
  return bf_store_merge(store, &self->batch, &self->tally, error);
}

static void *store_batch(void *context) {
  importer *self = context;
  bf_log_set_context(self->pass->report.source, self->pass->report.cycle);
  if (bf_source_use_store(self->ingest.source, merge_batch, self, &self->fault))
    self->fault.kind = BF_ERROR_NONE;
  return NULL;
}

static bool wait_for_store(importer *self, bf_error *error) {
  if (!self->is_storing)
    return true;
  pthread_join(self->thread, NULL);
  self->is_storing = false;
  bf_arena_free(&self->batch.arena);
  if (self->fault.kind) {
    *error = self->fault;
    return false;
  }
  bf_tally_add(&self->pass->report.tally, &self->tally);
  self->runs_done += self->tally.added + self->tally.unchanged;
  bf_report_show_progress(&self->pass->report, self->runs_done, self->end.runs, "runs");
  return true;
}

/* ---- A pass for each source ---- */

static bool begin_merge(bf_store *store, void *context, bf_error *error) {
  importer *self = context;
  const char *slash = strrchr(self->file, '/');
  BF_PUSH(&self->arena, self->begun, store->source_id);
  return bf_store_begin_merge(store, self->end.content, slash ? slash + 1 : self->file, error);
}

static bool finish_merge(bf_store *store, void *context, bf_error *error) {
  const importer *self = context;
  return bf_store_finish_merge(store, self->end.content, &self->begun, error);
}

static bool begin_pass(importer *self, bf_source *source, bf_error *error) {
  bf_finished_pass *pass = &self->passes[source - self->sources.items];
  source->store.brings_news = false;
  if (!bf_ingest_begin(&self->ingest, source, &pass->report, error))
    return false;
  self->pass = pass;
  self->results = 0;
  pass->report.replies = 1;
  bf_time now = bf_source_now(source);
  if (self->end.newest_reading <= now + CLOCK_TOLERANCE)
    return bf_source_use_store(source, begin_merge, self, error);
  return BF_FAIL(error, BF_ERROR_INVALID,
                 "it is dated in the future: it has a reading of %s, and the database's clock says %s",
                 bf_time_format(self->end.newest_reading, 0).text, bf_time_format(now, 0).text);
}

static bool end_merge(bf_store *store, void *context, bf_error *error) {
  importer *self = context;
  return bf_store_end_merge(store, self->results, &self->tally, error);
}

/* The error says why the pass did not run to its end, if it has a kind. */
static bool end_pass(importer *self, bf_error *error) {
  if (!self->pass)
    return !error->kind;
  if (wait_for_store(self, error) && !error->kind &&
      bf_source_use_store(self->ingest.source, end_merge, self, error))
    bf_tally_add(&self->pass->report.tally, &self->tally);
  bf_ingest_end(&self->ingest, (bf_pass_summary){.next_attempt_at = BF_NONE, .not_before = BF_NONE}, error);
  self->pass = NULL;
  return !error->kind;
}

static bool inherit_merges(bf_store *store, void *context, bf_error *error) {
  const bf_archived_source *archived = context;
  BF_EACH (merge, archived->unfinished_merges) {
    bool is_missing;
    if (!bf_store_inherit_merge(store, merge, &is_missing, error))
      return false;
    if (is_missing)
      BF_LOG(BF_WARN, "import.incomplete", BF_TEXT("file", merge->file),
             BF_TEXT("reason", "the snapshot's author had merged only a part of this file; import it too"));
  }
  return true;
}

static bool take_batch(void *context, const bf_archived_source *archived, bf_excerpt *batch,
                       bf_error *error) {
  importer *self = context;
  bf_source *source = find_source(self, archived->name);
  if (!source)
    return true;
  bool is_under_way = self->pass && self->ingest.source == source;
  if (!wait_for_store(self, error))
    return false;
  if (!is_under_way && !(end_pass(self, error) && begin_pass(self, source, error) &&
                         bf_source_use_store(source, inherit_merges, (void *)archived, error)))
    return false;
  self->batch = *batch;
  self->results += (int64_t)batch->results.count;
  self->is_storing = pthread_create(&self->thread, NULL, store_batch, self) == 0;
  if (!self->is_storing)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot start a thread");
  *batch = (bf_excerpt){0};
  return true;
}

static void import_snapshot(const bf_sources *sources, const bf_whole_file *file, bf_arena *arena,
                            bf_finished_passes *passes) {
  importer self = {file->shown, arena};
  BF_EACH (source, *sources)
    BF_PUSH(&self.arena, self.sources, *source);
  bf_error error = {0};
  bf_snapshot_end read_again;
  bool is_sound = bf_snapshot_read(file->path, check_source, &self, &self.end, &error);
  self.passes = bf_add_passes(arena, passes, self.sources.count);
  if (is_sound && self.has_chosen_source)
    (void)!bf_snapshot_read(file->path, take_batch, &self, &read_again, &error);
  else if (is_sound && !self.end.runs)
    (void)!begin_pass(&self, self.sources.items, &error);
  else if (is_sound)
    bf_error_set(&error, BF_ERROR_NOT_FOUND, "it has nothing of the sources that --source names");
  bf_finished_pass *last = self.pass ? self.pass : self.passes;
  bool is_done = end_pass(&self, &error) &&
                 (!self.begun.count || bf_source_use_store(self.ingest.source, finish_merge, &self, &error));
  BF_EACH (source, self.sources)
    bf_store_close(&source->store);
  bf_arena_free(&self.arena);
  if (is_done)
    return;
  bf_error_wrap(&error, "cannot merge the snapshot %s", file->shown);
  last->error = error;
}

const bf_file_reader bf_snapshot_reader = {bf_is_snapshot, import_snapshot};
