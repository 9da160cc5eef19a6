/* The second half of an import: puts the files that were found in order, and stores them in a pass for each
 * source. */

#include "private.h"

#include <string.h>

static int newest_first(const void *left, const void *right) {
  const bf_found_file *a = left, *b = right;
  return BF_COMPARE(b->seen_at, a->seen_at);
}

/* Definitions before what needs them, and then the oldest first. */
static int by_stage_and_date(const void *left, const void *right) {
  const bf_found_file *a = left, *b = right;
  if (a->task.stage != b->task.stage)
    return BF_COMPARE(a->task.stage, b->task.stage);
  if (a->seen_at != b->seen_at)
    return BF_COMPARE(a->seen_at, b->seen_at);
  if (strcmp(a->input.path, b->input.path) != 0)
    return strcmp(a->input.path, b->input.path);
  return strcmp(a->task.path, b->task.path);
}

/* All files of a checkout get its newest file's date, since they show one commit. Other files that were
 * written within a second were copied together, and their order means nothing. A table's own
 * time may date its results, so it is kept. */
static void share_dates(bf_scan *scan, const bf_source *source) {
  bf_time date = BF_NONE;
  BF_EACH (file, scan->files) {
    if (file->source != source || file->is_dated || bf_is_table(source->adapter, &file->task))
      continue;
    if (date == BF_NONE || (!source->adapter->dataset && file->seen_at <= date - BF_SECOND))
      date = file->seen_at;
    file->seen_at = date;
  }
}

static void put_in_order(bf_scan *scan) {
  BF_SORT(scan->files, newest_first);
  for (size_t i = 0; i < scan->sources->count; i++)
    share_dates(scan, &scan->sources->items[i]);
  BF_SORT(scan->files, by_stage_and_date);
}

static void report_unusable(bf_report *report, const char *path, const char *cause) {
  bf_report_fail(report, path, cause);
  BF_LOG(BF_ERROR, "import.failed", BF_TEXT("url", path), BF_TEXT("error", cause));
}

static bf_stream *open_lines(const void *input) {
  return bf_input_open(input, BF_MAX_STREAM_SIZE);
}

static bool import_file(bf_ingest *ingest, const bf_found_file *file, bf_error *error) {
  bf_reading reading = {NULL, BF_IMPORTED, false, file->seen_at, file->seen_at, BF_ALL_TIME};
  /* A file's time may be only that of a copy, so it must not outrank any poll. */
  if (!file->is_dated) {
    reading.origin = BF_IMPORTED_UNDATED;
    if (ingest->state.first_poll_at != BF_NONE)
      reading.effective_at = BF_MIN(reading.seen_at, ingest->state.first_poll_at - 1);
    ingest->report->undated += !bf_is_table(file->source->adapter, &file->task); /* its rows may have times */
  }
  bf_buffer body = {0};
  bf_error cause;
  bool going_on = true, is_read = true;
  size_t limit = (size_t)file->source->settings->max_reply_size;
  bf_saved_reply saved = {&file->task, file->shown, reading, .file = &file->input};
  if (file->inner.data)
    is_read = bf_decompress(file->inner, &body, &cause);
  else if (file->task.lines)
    saved.open_lines = open_lines;
  else
    is_read = bf_read_whole(bf_input_open(&file->input, limit), limit, &body, &cause);
  saved.body = bf_buffer_bytes(&body);
  if (is_read)
    going_on = bf_ingest_saved(ingest, &saved, error);
  else
    report_unusable(ingest->report, file->shown, cause.message);
  bf_buffer_free(&body);
  return going_on;
}

static bool finish_scopes(const bf_scan *scan, bf_ingest *ingest, bf_error *error) {
  if (!bf_committer_flush(ingest->committer, error))
    return false;
  BF_EACH (file, scan->files)
    if (file->source == ingest->source && !ingest->report->failed && *file->task.scope)
      bf_committer_finish_scope(ingest->committer, file->task.scope);
  return true;
}

static bool has_only_tables_without_source(const bf_scan *scan) {
  BF_EACH (file, scan->unusable)
    if (!file->needs_source)
      return false;
  return scan->unusable.count && !scan->files.count && !scan->handed.count;
}

static bool import_for(const bf_scan *scan, bf_source *source, bf_report *report, bf_error *error) {
  /* Files that no source understood are counted in one pass only. */
  const bf_source *first = scan->sources->items;
  if (scan->files.count)
    first = scan->files.items->source;
  bool counts_unusable = scan->unusable.count && source == first;
  /* A pass would create the first leaderboard's source, and leave this mistake as its last error. */
  if (has_only_tables_without_source(scan)) {
    *report = (bf_report){
        .source = source->adapter->name, .whole_from = BF_NONE, .failed = (int64_t)scan->unusable.count};
    return BF_FAIL(error, BF_ERROR_INVALID, "%s: %s", scan->unusable.items->shown,
                   scan->unusable.items->cause);
  }
  bf_ingest ingest;
  int64_t total = 0, done = 0;
  BF_EACH (file, scan->files)
    total += file->source == source;
  bool found_nothing = !scan->files.count && !scan->handed.count && source == first;
  if (!total && !counts_unusable && !found_nothing)
    return true;
  if (!bf_ingest_begin(&ingest, source, report, error))
    return false;
  for (size_t i = 0; counts_unusable && i < scan->unusable.count; i++)
    report_unusable(report, scan->unusable.items[i].shown, scan->unusable.items[i].cause);
  bool going_on = true;
  BF_EACH (file, scan->files) {
    if (!going_on || file->source != source)
      continue;
    going_on = import_file(&ingest, file, error);
    bf_report_show_progress(report, ++done, total, "files");
  }
  if (going_on && source->adapter->dataset)
    going_on = finish_scopes(scan, &ingest, error);
  return bf_ingest_end_saved(&ingest, going_on, error);
}

bool bf_import_run(const bf_sources *sources, const bf_import *asked, bf_arena *arena,
                   bf_finished_passes *passes, bf_error *error) {
  bf_scan scan = {sources, asked->fetched_at, asked->revision};
  bool usable = true;
  for (size_t i = 0; usable && i < asked->path_count; i++)
    usable = bf_scan_add(&scan, asked->paths[i], error);
  put_in_order(&scan);
  for (size_t i = 0; usable && i < scan.handed.count && !bf_stop_requested(); i++)
    scan.handed.items[i].reader->import(sources, &scan.handed.items[i].file, arena, passes);
  bf_finished_pass *next = bf_add_passes(arena, passes, sources->count);
  bool going_on = usable;
  for (size_t i = 0; going_on && i < sources->count; i++)
    going_on = import_for(&scan, &sources->items[i], &next[i].report, &next[i].error);
  BF_EACH (file, scan.files)
    if (file->input.piped)
      bf_spool_free(file->input.piped);
  BF_EACH (handed, scan.handed)
    if (handed->piped)
      bf_spool_free(handed->piped);
  bf_arena_free(&scan.arena);
  return usable;
}
