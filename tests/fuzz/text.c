/* Decoding a file (gzip, UTF-16, byte order marks), and repairing, cutting and quoting its text. */
#include "base/json.h"
#include "base/stream.h"
#include "fuzz.h"

enum { LIMIT = 1 << 16 };

static void check_repair(bf_bytes bytes) {
  bf_buffer valid = {0}, quoted = {0};
  bf_error error;
  bf_text_add_valid(&valid, bytes);
  const char *text = bf_buffer_string(&valid);
  require(strlen(text) == valid.size, "repaired text has no NUL");
  require_utf8(text);

  bf_text_add_quoted(&quoted, text);
  json_t *read = bf_json_read(bf_buffer_bytes(&quoted), BF_JSON_STRICT, &error);
  require(bf_text_equal(json_string_value(read), text), "quoted text reads back as itself");
  json_decref(read);

  bf_buffer_resize(&valid, bf_text_prefix_bytes(text, valid.size / 2));
  require_utf8(valid.data);
  bf_buffer_free(&valid);
  bf_buffer_free(&quoted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bf_buffer text = {0};
  bf_error error = {0};
  bf_stream *stream = bf_stream_of_bytes((bf_bytes){(const char *)data, size}, BF_STREAM_TEXT, LIMIT);
  if (bf_read_whole(stream, LIMIT, &text, &error)) {
    /* UTF-16 grows by half at most. */
    require(text.size <= 2 * BF_MAX(size, (size_t)LIMIT), "the limit bounds the text");
    check_repair(bf_buffer_bytes(&text));
    if (bf_text_check(bf_buffer_bytes(&text), &error))
      require_utf8(bf_buffer_string(&text));
  } else {
    require(error.kind, "a failure has a cause");
  }
  bf_buffer_free(&text);
  return 0;
}
