/* Cutting JSON into its outermost parts, with the JSON reader as a second opinion. */
#include "base/json.h"
#include "fuzz.h"

static void compare_with_reader(bf_bytes text, const bf_json_parts *parts) {
  bf_error error;
  json_t *whole = bf_json_read(text, BF_JSON_STRICT, &error);
  /* The reader takes a byte order mark too, which a stream has removed before anything is cut. */
  if (json_array_size(whole) && *text.data == '[') {
    require(parts->shape == BF_ARRAY && parts->list.count == json_array_size(whole), "each item is a part");
    for (size_t i = 0; i < parts->list.count; i++) {
      json_t *item = bf_json_read(parts->list.items[i].text, BF_JSON_STRICT, &error);
      require(json_equal(item, json_array_get(whole, i)), "a part reads as its item");
      json_decref(item);
    }
  }
  json_decref(whole);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  bf_bytes text = {(const char *)data, size};
  bf_arena arena = {0};
  bf_json_parts parts = bf_json_parts_of(&arena, text);
  const char *end = text.data;
  BF_EACH (part, parts.list) {
    require(part->text.size && part->text.data >= end, "parts are in order, and none is empty");
    end = part->text.data + part->text.size;
  }
  require(end <= text.data + size, "parts lie within the text");
  compare_with_reader(text, &parts);
  bf_arena_free(&arena);
  return 0;
}
