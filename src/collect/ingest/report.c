/* The last part of a reply's way: once it is committed or has failed, it is counted in the pass's report and
 * logged. A daemon meets the same fault in pass after pass, and logs it at growing gaps. */
#include "adapter/series.h"
#include "private.h"

#include <inttypes.h>
#include <stdio.h>

#include <string.h>

enum { TABLE_ROWS_SHOWN = 5 };

void bf_report_fail(bf_report *report, const char *url, const char *cause) {
  report->failed++;
  bf_error_set(&report->last_failure, BF_ERROR_SYSTEM, "%s: %s", url, cause);
}

bf_reply_name bf_pending_reply_name(const bf_pending_reply *pending) {
  return (bf_reply_name){pending->task.key, pending->benchmark, pending->url, pending->task.scope};
}

void bf_ingest_fail(bf_ingest *ingest, const char *event, bf_reply_name name, const char *cause) {
  bf_report *report = ingest->report;
  bf_report_fail(report, name.url, cause);
  snprintf(report->last_failed_scope, sizeof report->last_failed_scope, "%s", bf_text_or(name.scope, ""));
  int64_t failures = bf_source_failures_of(ingest->source, name.task) + 1;
  if (ingest->source->mode == BF_MODE_DAEMON)
    json_object_set_new(ingest->source->failures, name.task, json_integer(failures));
  BF_LOG(bf_log_is_due(failures) ? BF_ERROR : BF_DEBUG, event, BF_TEXT("benchmark", name.benchmark),
         BF_TEXT("url", name.url), BF_TEXT("error", cause));
}

/* ---- A committed batch ---- */

static void log_rejects(const bf_source *source, const bf_batch *batch, const bf_pending_reply *pending) {
  BF_EACH (reject, pending->mapped.rejects) {
    if (!bf_reading_covers(&pending->reading, reject->observed_at))
      continue;
    bool is_news = source->mode != BF_MODE_DAEMON || bf_map_get(&batch->new_rejects, reject->item);
    BF_LOG(is_news ? BF_WARN : BF_DEBUG, "row.rejected", BF_TEXT("benchmark", pending->benchmark),
           BF_TEXT(reject->is_row ? "external_id" : "item", reject->item), BF_TEXT("url", pending->url),
           BF_TEXT("reason", reject->reason));
  }
}

static void log_skipped_rows(const bf_pending_reply *pending) {
  BF_EACH (row, pending->mapped.rows) {
    bool left_out = !bf_reading_covers(&pending->reading, row->row.observed_at);
    if (left_out || (!row->run && !row->rejected))
      BF_LOG(BF_DEBUG, "row.skipped", BF_TEXT("benchmark", pending->benchmark),
             BF_TEXT("external_id", row->row.external_id), BF_TEXT("url", pending->url),
             BF_TEXT("reason", left_out ? "left_out" : row->reason));
  }
}

static void log_gap(const bf_pending_reply *pending) {
  const bf_range *gap = &pending->outcome.gap;
  BF_LOG(BF_WARN, "coverage.gap", BF_TEXT("benchmark", pending->benchmark), BF_TEXT("url", pending->url),
         BF_NUMBER("after_id", gap->from), BF_NUMBER("before_id", gap->to),
         BF_TEXT("after", gap->from_at == BF_NONE ? NULL : bf_time_format(gap->from_at, 0).text),
         BF_TEXT("before", gap->to_at == BF_NONE ? NULL : bf_time_format(gap->to_at, 0).text));
}

/* Rows without a time come first, so the first piece tells whether the file's own time was used. */
static void count_if_undated(bf_report *report, const bf_pending_reply *pending) {
  bool has_undated_row = false;
  BF_EACH (row, pending->mapped.rows)
    has_undated_row |= row->row.is_undated;
  report->undated += has_undated_row && !pending->piece.lines_before && !pending->reading.replayed &&
                     pending->reading.origin == BF_IMPORTED_UNDATED;
}

/* For a table: counts it if its file dated it, and in a dry run adds to `first_rows`. */
static void report_table(bf_ingest *ingest, const bf_pending_reply *pending) {
  bf_report *report = ingest->report;
  if (!bf_is_table(ingest->source->adapter, &pending->task))
    return;
  count_if_undated(report, pending);
  if (!ingest->source->store.dry_run)
    return;
  BF_EACH (row, pending->mapped.rows) {
    if (!row->run || json_array_size(report->first_rows) == TABLE_ROWS_SHOWN)
      continue;
    if (!report->first_rows)
      report->first_rows = json_array();
    json_t *shown = json_pack("{ss}", "benchmark", strchr(row->row.benchmark, '/') + 1);
    json_object_update_new(shown, bf_describe_run(row->run));
    json_object_update_new(shown,
                           json_pack("{sI so ss* sb}", "latency_ns", (json_int_t)row->run->latency_ns,
                                     "observed_at", bf_json_of_time(row->row.observed_at), "participant",
                                     row->row.participant, "is_baseline", row->run->label.is_baseline));
    json_array_append_new(report->first_rows, shown);
  }
}

static void report_reply(bf_ingest *ingest, const bf_batch *batch, bf_pending_reply *pending) {
  bf_source *source = ingest->source;
  bf_report *report = ingest->report;
  const bf_outcome *outcome = &pending->outcome;
  const char *drift = pending->mapped.drift;
  bf_tally_add(&report->tally, &outcome->tally);
  report->boards_left_out += outcome->board_left_out;
  log_rejects(source, batch, pending);
  log_skipped_rows(pending);
  report_table(ingest, pending);
  if (outcome->board_doubted)
    BF_LOG(BF_WARN, "board.doubted", BF_TEXT("benchmark", pending->benchmark), BF_TEXT("url", pending->url));
  report->doubted_scopes += pending->doubted_scopes;
  if (pending->doubted_scopes)
    BF_LOG(BF_WARN, "index.doubted", BF_TEXT("url", pending->url),
           BF_NUMBER("missing", pending->doubted_scopes),
           BF_TEXT("reason",
                   "the index lacks most benchmarks; each is removed after a 404 of its own, or a day"));
  if (outcome->has_gap)
    log_gap(pending);
  if (outcome->doubted)
    drift = bf_arena_format(&pending->arena,
                            "%" PRId64 " stored rows vanished from the list at once, so none is withdrawn; "
                            "`benchfeed status` lists them",
                            outcome->doubted);
  if (drift) {
    bf_ingest_fail(ingest, "schema.drift", bf_pending_reply_name(pending), drift);
    return;
  }
  report->replies++;
  int64_t failures = bf_source_failures_of(source, pending->task.key);
  if (failures) {
    json_object_del(source->failures, pending->task.key);
    BF_LOG(BF_INFO, "fetch.recovered", BF_TEXT("url", pending->url), BF_NUMBER("failures", failures));
  }
}

void bf_report_batch(bf_ingest *ingest, const bf_batch *committed) {
  BF_EACH (pending, committed->replies)
    if ((*pending)->fate != BF_REPLY_NOT_UNDERSTOOD)
      report_reply(ingest, committed, *pending);
  bf_tally_add(&ingest->report->tally, &committed->tally);
  bf_tally_add(&ingest->report->tally, &committed->waited);
  BF_EACH (run, committed->new_runs) {
    json_object_del(ingest->waiting, run->external_id);
    BF_LOG(BF_DEBUG, "run.stored", BF_TEXT("external_id", run->external_id),
           BF_TEXT("run", bf_digest_format(run->digest).text));
  }
  BF_EACH (row, committed->waiting)
    json_object_set_new(ingest->waiting, row->key, json_string(row->value));
}

/* ---- The whole pass ---- */

void bf_report_show_progress(const bf_report *report, int64_t done, int64_t total, const char *of_what) {
  static _Thread_local bf_time shown_at;
  bf_time now = bf_time_monotonic();
  if (!done || now - shown_at < 100 * BF_MILLISECOND)
    return;
  shown_at = now;
  if (!bf_log_has_terminal())
    return;
  char line[160];
  bf_duration left = (now - report->started_at) / done * BF_MAX(total - done, 0);
  snprintf(line, sizeof line, "%s: %" PRId64 "/%" PRId64 " %s, %" PRId64 " new runs, %s left", report->source,
           done, total, of_what, report->tally.added, bf_duration_format(left).text);
  bf_log_progress(line);
}

void bf_source_report_clock(bf_source *source, const bf_error *ended_by) {
  const bf_store *store = &source->store;
  bool has_stopped = ended_by->kind == BF_ERROR_CLOCK;
  if (!has_stopped && !store->host_ahead) {
    source->passes_with_skew = 0;
    return;
  }
  if (!bf_log_is_due(++source->passes_with_skew))
    return;
  if (has_stopped)
    BF_LOG(BF_WARN, "clock.skew", BF_NUMBER("ahead_ms", store->skew / BF_MILLISECOND),
           BF_TEXT("reason", ended_by->message), BF_TEXT("action", "polling waits for the right time"));
  else
    BF_LOG(BF_WARN, "clock.skew", BF_NUMBER("ahead_ms", store->host_ahead / BF_MILLISECOND),
           BF_TEXT("reason", "this host's clock differs from the database's, which the source confirms"),
           BF_TEXT("action", "polling goes on by the database's clock"));
}

void bf_report_finish(bf_report *report) {
  const bf_tally *tally = &report->tally;
  bf_buffer skips = {0};
  for (size_t i = 0; i < BF_MAX_SKIP_REASONS && tally->skips[i].count; i++)
    bf_buffer_format(&skips, "%s%s:%" PRId64, i ? "," : "", tally->skips[i].reason, tally->skips[i].count);
  report->duration = bf_time_monotonic() - report->started_at;
  bf_log_progress(NULL);
  BF_LOG(BF_INFO, "cycle.done", BF_NUMBER("requests", report->requests), BF_NUMBER("new", tally->added),
         BF_NUMBER("unchanged", tally->unchanged), BF_NUMBER("superseded", tally->superseded),
         BF_NUMBER("retracted", tally->retracted), BF_NUMBER("held", tally->held),
         BF_NUMBER("skipped", tally->skipped), BF_NUMBER("rejected", tally->rejected),
         BF_NUMBER("failed", report->failed), BF_NUMBER("duration_ms", report->duration / BF_MILLISECOND),
         BF_TEXT("skipped_as", skips.data));
  bf_buffer_free(&skips);
}

int bf_pass_exit_code(const bf_finished_pass *pass, bool strict) {
  if (pass->error.kind)
    return bf_error_exit_code(&pass->error);
  return pass->report.failed || (strict && pass->report.tally.rejected);
}
