#include "base/stream.h"

#include <stdint.h>
#include <zstd.h>

enum { COMPRESSION_LEVEL = 1 };

void bf_compress(bf_bytes bytes, bf_buffer *out) {
  size_t room = ZSTD_compressBound(bytes.size);
  size_t size = ZSTD_compress(bf_buffer_reserve(out, room), room, bytes.data, bytes.size, COMPRESSION_LEVEL);
  bf_buffer_resize(out, out->size + (ZSTD_isError(size) ? 0 : size));
}

bool bf_decompress(bf_bytes bytes, bf_buffer *out, bf_error *error) {
  unsigned long long room = ZSTD_getFrameContentSize(bytes.data, bytes.size);
  if (room > INT32_MAX || ZSTD_decompress(bf_buffer_reserve(out, room), room, bytes.data, bytes.size) != room)
    return BF_FAIL(error, BF_ERROR_MALFORMED, "the compressed data is damaged");
  bf_buffer_resize(out, out->size + room);
  return true;
}

bool bf_read_whole(bf_stream *stream, size_t limit, bf_buffer *out, bf_error *error) {
  bool whole = bf_stream_read_all(stream, out, error);
  bf_stream_close(stream);
  if (!whole && error->kind == BF_ERROR_LIMIT)
    bf_error_set(error, BF_ERROR_LIMIT, "larger than the limit of %zu bytes (max-reply-size)", limit);
  return whole;
}

bool bf_read_text_file(const char *path, size_t limit, bf_buffer *out, bf_error *error) {
  return bf_read_whole(bf_stream_of_file(path, BF_STREAM_TEXT, limit), limit, out, error) &&
         bf_text_check(bf_buffer_bytes(out), error);
}
