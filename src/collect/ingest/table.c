/* A table's way in: its adapter writes it as JSON Lines, which are then taken in pieces like any others. */
#include "adapter/series.h"
#include "private.h"

#include <string.h>

enum { ROWS_SHOWN = 5 };

bool bf_ingest_table(bf_ingest *ingest, const bf_incoming_reply *incoming, bf_stream *table,
                     bf_receipt *status, bf_error *error) {
  const bf_adapter *adapter = ingest->source->adapter;
  bf_spool lines = {0};
  bool going_on;
  *status = (bf_receipt){BF_NOT_TAKEN, .seen_at = incoming->reading.seen_at, .in_flight = BF_NONE};
  if (adapter->configurable->to_lines(adapter->settings, table, bf_source_now(ingest->source), &lines,
                                      &status->cause))
    going_on =
        bf_ingest_lines(ingest, incoming, bf_spool_read(&lines, BF_STREAM_BYTES, SIZE_MAX), status, error);
  else
    going_on = bf_may_go_on(error);
  bf_spool_free(&lines);
  return going_on;
}

/* Rows without a time come first, so the first piece tells whether the file's own time was used. */
static void count_if_undated(bf_report *report, const bf_pending_reply *pending) {
  bool has_undated_row = false;
  BF_EACH (row, pending->mapped.rows)
    has_undated_row |= row->row.is_undated;
  report->undated += has_undated_row && !pending->piece.lines_before && !pending->reading.replayed &&
                     pending->reading.origin == BF_IMPORTED_UNDATED;
}

void bf_report_table(bf_ingest *ingest, const bf_pending_reply *pending) {
  bf_report *report = ingest->report;
  if (!bf_is_table(ingest->source->adapter, &pending->task))
    return;
  count_if_undated(report, pending);
  if (!ingest->source->store.dry_run)
    return;
  BF_EACH (row, pending->mapped.rows) {
    if (!row->run || json_array_size(report->first_rows) == ROWS_SHOWN)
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
