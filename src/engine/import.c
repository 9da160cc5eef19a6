#include "engine/import.h"

#include "base/encoding.h"
#include "engine/offline.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Files are read twice, to recognise and to map them, so that only one is in memory at a time. */
typedef struct {
  const char *path;
  bf_bytes piped; /* what cannot be read twice */
  bf_worker *worker;
  bf_task task;
  bf_time seen_at;
} found_file;

typedef struct {
  const char *path, *cause;
} unusable_file;

typedef struct {
  bf_crew *crew;
  const bf_import *asked;
  bf_arena arena;
  BF_LIST(found_file) files;
  BF_LIST(unusable_file) unusable;
  bf_error *usage_error;
} survey;

static void set_aside(survey *self, const char *path, const char *cause) {
  bf_buffer valid = {0};
  bf_text_add_valid(&valid, bf_bytes_of(path));
  BF_PUSH(&self->arena, self->unusable,
          (unusable_file){bf_buffer_finish(&valid, &self->arena), bf_arena_text(&self->arena, cause)});
}

static bool read_file(const bf_worker *worker, const char *path, bf_buffer *body, bf_error *error) {
  return bf_read_text_file(path, (size_t)worker->settings->max_reply_size, body, error);
}

/* Leaves the worker NULL for a file that holds nothing. The first telling error stays. */
static bool recognise(survey *self, found_file *file, bf_bytes body, bf_error *error) {
  bf_error_set(error, BF_ERROR_NOT_FOUND, "not a reply or a file of any known source");
  for (bf_worker *worker = self->crew->workers; worker < self->crew->workers + self->crew->count; worker++) {
    bf_harvest found = {0};
    bf_error refusal = {BF_ERROR_NOT_FOUND};
    bool recognised =
        worker->adapter->recognise &&
        worker->adapter->recognise(&(bf_file){file->path, body, self->asked->revision}, &found, &refusal);
    if (recognised && found.tasks.count) {
      file->worker = worker;
      file->task = bf_task_copy(&self->arena, found.tasks.items);
    }
    bf_harvest_free(&found);
    if (recognised)
      return true;
    if (refusal.kind == BF_ERROR_USAGE ||
        (refusal.kind != BF_ERROR_NOT_FOUND && error->kind == BF_ERROR_NOT_FOUND))
      *error = refusal;
  }
  return false;
}

static bool survey_file(survey *self, const char *path, const struct stat *status) {
  bf_time now = bf_time_now(), modified = status->st_mtim.tv_sec * BF_SECOND + status->st_mtim.tv_nsec / 1000;
  found_file file = {.path = bf_arena_text(&self->arena, path),
                     .seen_at = self->asked->fetched_at == BF_NONE ? BF_MIN(modified, now)
                                                                   : self->asked->fetched_at};
  bf_buffer body = {0};
  bf_error error;
  bool understood = read_file(self->crew->workers, path, &body, &error) &&
                    recognise(self, &file, bf_buffer_bytes(&body), &error);
  if (understood && !S_ISREG(status->st_mode))
    file.piped = (bf_bytes){bf_arena_copy(&self->arena, body.data, body.size), body.size};
  bf_buffer_free(&body);
  if (understood && file.worker)
    BF_PUSH(&self->arena, self->files, file);
  if (!understood && error.kind == BF_ERROR_USAGE)
    return BF_FAIL(self->usage_error, BF_ERROR_USAGE, "%s: %s", path, error.message);
  if (!understood)
    set_aside(self, path, error.message);
  return true;
}

static bool is_folder(survey *self, const char *parent, const char *name) {
  struct stat status;
  return stat(bf_arena_format(&self->arena, "%s/%s", parent, name), &status) == 0 && S_ISDIR(status.st_mode);
}

/* The subfolders that are worth reading if the folder is a source's checkout, else NULL. */
static const char *const *checkout_folders(survey *self, const char *folder) {
  for (size_t i = 0; i < self->crew->count; i++) {
    const char *const *names = self->crew->workers[i].adapter->checkout_folders;
    for (const char *const *name = names; name && *name; name++)
      if (is_folder(self, folder, *name))
        return names;
  }
  return NULL;
}

static bool is_passed_over(const FTSENT *entry) {
  if (entry->fts_level == FTS_ROOTLEVEL)
    return false;
  const char *const *wanted = entry->fts_parent->fts_pointer;
  bool passed_over = entry->fts_name[0] == '.' || wanted;
  for (; wanted && *wanted; wanted++)
    passed_over &= strcmp(*wanted, entry->fts_name) != 0;
  return passed_over;
}

static bool survey_entry(survey *self, FTS *walk, FTSENT *entry) {
  if (entry->fts_info == FTS_DP || entry->fts_info == FTS_DC)
    return true;
  if (is_passed_over(entry))
    fts_set(walk, entry, FTS_SKIP);
  else if (entry->fts_info == FTS_D)
    entry->fts_pointer = (void *)checkout_folders(self, entry->fts_path);
  else if (entry->fts_info == FTS_F || (entry->fts_info == FTS_DEFAULT && entry->fts_level == FTS_ROOTLEVEL))
    return survey_file(self, entry->fts_path, entry->fts_statp);
  else
    set_aside(self, entry->fts_path, entry->fts_errno ? strerror(entry->fts_errno) : "not a regular file");
  return true;
}

static bool survey_path(survey *self, const char *path) {
  char *roots[] = {bf_arena_text(&self->arena, strcmp(path, "-") == 0 ? "/dev/stdin" : path), NULL};
  FTS *walk = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, NULL);
  if (!walk) {
    set_aside(self, path, strerror(errno));
    return true;
  }
  bool usable = true;
  for (FTSENT *entry; usable && (entry = fts_read(walk));)
    usable = survey_entry(self, walk, entry);
  fts_close(walk);
  return usable;
}

/* Definitions before what needs them, and then history in its order. */
static int by_stage_and_date(const void *left, const void *right) {
  const found_file *a = left, *b = right;
  if (a->task.stage != b->task.stage)
    return a->task.stage < b->task.stage ? -1 : 1;
  return a->seen_at != b->seen_at ? (a->seen_at < b->seen_at ? -1 : 1) : strcmp(a->path, b->path);
}

static void report_unusable(bf_worker *worker, const char *path, const char *cause) {
  bf_report_fail(&worker->report, path, cause);
  BF_LOG(BF_ERROR, "import.failed", BF_TEXT("url", path), BF_TEXT("error", cause));
}

static bool import_file(survey *self, bf_offline_pass *pass, const found_file *file) {
  bf_reading reading = {NULL, BF_IMPORTED, false, file->seen_at, file->seen_at, BF_ALL_TIME};
  /* A file's time may be only that of a copy, so it must not outrank any poll. */
  if (self->asked->fetched_at == BF_NONE) {
    reading.origin = BF_IMPORTED_UNDATED;
    if (pass->source.first_poll_at != BF_NONE)
      reading.effective_at = BF_MIN(reading.seen_at, pass->source.first_poll_at - 1);
    file->worker->report.undated++;
  }
  bf_buffer body = {0}, path = {0};
  bf_error error;
  bool going_on = true;
  bf_text_add_valid(&path, bf_bytes_of(file->path));
  if (file->piped.data || read_file(file->worker, file->path, &body, &error))
    going_on = bf_offline_take(pass, bf_delivery_new(&file->task, NULL, path.data, reading),
                               file->piped.data ? file->piped : bf_buffer_bytes(&body));
  else
    report_unusable(file->worker, path.data, error.message);
  bf_buffer_free(&body);
  bf_buffer_free(&path);
  return going_on;
}

static bool import_for(survey *self, bf_worker *worker, bool counts_unusable) {
  bf_offline_pass pass;
  int64_t total = 0, done = 0;
  BF_EACH (file, self->files)
    total += file->worker == worker;
  if (!total && !counts_unusable)
    return true;
  if (!bf_offline_begin(&pass, worker))
    return false;
  for (size_t i = 0; counts_unusable && i < self->unusable.count; i++)
    report_unusable(worker, self->unusable.items[i].path, self->unusable.items[i].cause);
  BF_EACH (file, self->files) {
    if (file->worker != worker)
      continue;
    if (!import_file(self, &pass, file))
      break;
    bf_worker_show_progress(worker, ++done, total, "files");
  }
  bf_offline_end(&pass);
  return !worker->report.error.kind;
}

bool bf_import_run(bf_crew *crew, const bf_import *asked, bf_error *error) {
  survey self = {.crew = crew, .asked = asked, .usage_error = error};
  bool usable = true;
  for (size_t i = 0; usable && i < asked->path_count; i++)
    usable = survey_path(&self, asked->paths[i]);
  if (self.files.count)
    qsort(self.files.items, self.files.count, sizeof *self.files.items, by_stage_and_date);
  const bf_worker *first = self.files.count ? self.files.items[0].worker : crew->workers;
  for (size_t i = 0;
       usable && i < crew->count && import_for(&self, &crew->workers[i], &crew->workers[i] == first);)
    i++;
  bf_arena_free(&self.arena);
  return usable;
}
