/* The JSON reader and the canonical writer, with jansson's reader as a second opinion. */
#include "base/json.h"
#include "fuzz.h"
#include "manifest/manifest.h"

static void check_canonical_text_is_stable(bf_arena *arena, const json_t *value) {
  bf_error error;
  const char *text = bf_canonical_text(arena, value);
  require_utf8(text);
  json_t *again = bf_json_read(bf_bytes_of(text), BF_JSON_STRICT, &error);
  require(again && bf_text_equal(text, bf_canonical_text(arena, again)),
          "canonical text reads back as itself");
  json_decref(again);
}

static void compare_with_jansson(bf_arena *arena, bf_bytes text, const json_t *ours, const bf_error *error) {
  json_t *theirs = json_loadb(text.data, text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, NULL);
  /* jansson overlooks a NUL byte after a number or a word. */
  if (theirs && !memchr(text.data, 0, text.size) && (ours || error->kind != BF_ERROR_LIMIT))
    require(bf_text_equal(bf_canonical_text(arena, theirs), bf_canonical_text(arena, ours)),
            "what jansson reads, every mode reads alike");
  json_decref(theirs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const bf_json_mode modes[] = {BF_JSON_REPAIR, BF_JSON_STRICT, BF_JSON_TRUSTED};
  bf_bytes text = {(const char *)data, size};
  bf_arena arena = {0};
  for (size_t i = 0; i < BF_COUNT(modes); i++) {
    bf_error error = {0};
    json_t *value = bf_json_read(text, modes[i], &error);
    require(value || error.kind, "a failure has a cause");
    if (value)
      check_canonical_text_is_stable(&arena, value);
    compare_with_jansson(&arena, text, value, &error);
    json_decref(value);
  }
  bf_arena_free(&arena);
  return 0;
}
