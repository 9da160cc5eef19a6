/* The lines of a stream, plain or compressed, against the same stream read whole. */
#include "base/stream.h"
#include "fuzz.h"

enum { LIMIT = 1 << 18, LONGEST = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bf_bytes bytes = {(const char *)data, size};
  bf_buffer all = {0};
  bf_error error = {0};
  bf_stream *stream = bf_stream_of_bytes(bytes, BF_STREAM_TEXT, LIMIT);
  bool is_whole = bf_stream_read_all(stream, &all, &error);
  bf_stream_close(stream);

  bf_lines lines = {bf_stream_of_bytes(bytes, BF_STREAM_TEXT, LIMIT), LONGEST};
  size_t start = 0, number = 1;
  while (bf_lines_next(&lines)) {
    require(lines.too_long || (lines.text.size && lines.text.size <= LONGEST), "a line keeps to the limit");
    for (; is_whole && number < lines.number && start < all.size; start++)
      number += all.data[start] == '\n';
    require(!is_whole || (lines.text.size <= all.size - start &&
                          memcmp(all.data + start, lines.text.data, lines.text.size) == 0),
            "a line is the text at its number");
  }
  require(bf_lines_close(&lines, &error) == is_whole, "a fault is not lost");
  bf_buffer_free(&all);
  return 0;
}
