/* A table's way in: its adapter writes it as JSON Lines, which are then taken in pieces like any others. */
#include "adapter/series.h"
#include "private.h"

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
