/* Any text as a table with the standard columns, from its bytes to its runs. */
#include "adapter/series.h"
#include "fuzz.h"

static const bf_time now = 30000 * BF_DAY;

static void check_mapped(bf_mapped_reply *mapped, size_t lines) {
  require(mapped->rows.count + mapped->unnamed_rows <= lines, "a row gives one result at most");
  require(!lines || mapped->rows.count + mapped->unnamed_rows, "no row is lost in silence");
  BF_EACH (reject, mapped->rejects)
    require_utf8(reject->reason);
  bf_time last = BF_NONE;
  BF_EACH (row, mapped->rows) {
    require(row->run, "what the adapter accepts gives valid manifests");
    require(row->run->latency_ns > 0 && row->row.observed_at <= now + BF_DAY, "its figures are plausible");
    require(row->row.observed_at >= last, "rows are in the order of their times");
    last = row->row.observed_at;
    require_utf8(row->run->manifest->body);
    require_utf8(row->row.benchmark);
    bf_mapped_row again =
        bf_timing_again(&mapped->arena, row, last, row->run->latency_ns, row->run->implementation);
    require(bf_digest_equal(again.run->manifest->digest, row->run->manifest->digest),
            "a run is the same when it is dated again");
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bf_mapped_reply mapped = {0};
  bf_error error = {0};
  bf_spool spool = {0};
  bf_buffer lines = {0};
  const bf_adapter *table =
      bf_adapter_make(&mapped.arena, bf_table_type(bf_adapters), "lab", &(bf_map){0}, &error);
  bf_stream *text = bf_stream_of_bytes((bf_bytes){(const char *)data, size}, BF_STREAM_TEXT, 1 << 18);
  if (table->configurable->to_lines(table->settings, text, now, &spool, &error)) {
    require(bf_read_whole(bf_spool_read(&spool, BF_STREAM_BYTES, SIZE_MAX), SIZE_MAX, &lines, &error) &&
                bf_text_check(bf_buffer_bytes(&lines), &error),
            "the lines are text");
    bf_reply reply = {&table->root, bf_buffer_bytes(&lines)};
    require(bf_map_reply(&mapped, table, &reply, (bf_notes){0}, &error), "the lines can be mapped");
    check_mapped(&mapped, bf_bytes_count_newlines(reply.body));
  } else {
    require(error.kind, "a failure has a cause");
  }
  bf_buffer_free(&lines);
  bf_spool_free(&spool);
  bf_mapped_reply_free(&mapped);
  return 0;
}
