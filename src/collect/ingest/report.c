#include "collect/ingest/ingest.h"

#include <inttypes.h>
#include <stdio.h>

bf_report bf_report_start(const char *source) {
  return (bf_report){.source = source,
                     .started_at = bf_time_monotonic(),
                     .whole_from = BF_NONE,
                     .totals.last_success_at = BF_NONE};
}

void bf_report_fail(bf_report *report, const char *url, const char *cause) {
  report->failed++;
  bf_error_set(&report->last_failure, BF_ERROR_SYSTEM, "%s: %s", url, cause);
}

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
