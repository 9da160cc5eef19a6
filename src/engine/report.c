#include "engine/report.h"

#include "base/log.h"

#include <inttypes.h>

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

int bf_report_exit_code(const bf_report *report, bool strict) {
  if (report->error.kind)
    return bf_error_exit_code(&report->error);
  return report->failed || (strict && report->tally.rejected);
}
