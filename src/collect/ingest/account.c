#include "collect/ingest/ingest.h"

#include <inttypes.h>
#include <stdio.h>

bf_reply_name bf_pending_reply_name(const bf_pending_reply *pending) {
  return (bf_reply_name){pending->task.key, pending->benchmark, pending->url, pending->task.scope};
}

void bf_account_failure(bf_source *source, bf_report *report, const char *event, bf_reply_name name,
                        const char *cause) {
  bf_report_fail(report, name.url, cause);
  snprintf(report->last_failed_scope, sizeof report->last_failed_scope, "%s", name.scope ? name.scope : "");
  BF_LOG(bf_faults_count(&source->faults, name.task), event, BF_TEXT("benchmark", name.benchmark),
         BF_TEXT("url", name.url), BF_TEXT("error", cause));
}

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

static void account_for(bf_source *source, bf_report *report, const bf_batch *batch,
                        bf_pending_reply *pending) {
  const bf_outcome *outcome = &pending->outcome;
  const char *drift = pending->mapped.drift;
  bf_tally_add(&report->tally, &outcome->tally);
  report->boards_left_out += outcome->board_left_out;
  log_rejects(source, batch, pending);
  log_skipped_rows(pending);
  if (outcome->board_doubted)
    BF_LOG(BF_WARN, "board.doubted", BF_TEXT("benchmark", pending->benchmark), BF_TEXT("url", pending->url));
  if (outcome->has_gap)
    log_gap(pending);
  if (outcome->doubted)
    drift = bf_arena_format(&pending->arena,
                            "%" PRId64 " stored rows vanished from the list at once, so none is withdrawn; "
                            "`benchfeed status` lists them",
                            outcome->doubted);
  report->replies += !drift;
  if (drift)
    bf_account_failure(source, report, "schema.drift", bf_pending_reply_name(pending), drift);
  else
    bf_faults_clear(&source->faults, pending->task.key, pending->url);
}

void bf_account_batch(bf_source *source, bf_report *report, const bf_batch *committed) {
  BF_EACH (pending, committed->replies)
    if ((*pending)->fate != BF_REPLY_NOT_UNDERSTOOD)
      account_for(source, report, committed, *pending);
  bf_tally_add(&report->tally, &committed->tally);
  BF_EACH (run, committed->new_runs)
    BF_LOG(BF_DEBUG, "run.stored", BF_TEXT("external_id", run->external_id),
           BF_TEXT("run", bf_digest_format(run->digest).text));
}
