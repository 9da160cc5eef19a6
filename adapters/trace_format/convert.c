/* Names, dtypes and GPUs as KernelIndex spells them, and small helpers for reading replies. Most results
 * enter a digest, so they must not change. */
#include "trace_format/trace_format.h"

#include <ctype.h>
#include <string.h>

const char *bf_token(bf_arena *arena, const char *text) {
  char *token = bf_arena_alloc(arena, strlen(text) + 1), *to = token;
  for (const char *end = text + strlen(text); text < end; to++) {
    int32_t character = bf_text_next(&text, end);
    *to = '_';
    if (character > 0 && character < 0x80 && isalnum(character))
      *to = (char)tolower(character);
  }
  return token;
}

const char *bf_argument_name(bf_arena *arena, const char *text) {
  const char *token = bf_token(arena, text);
  if (isalpha((unsigned char)*token))
    return token;
  return bf_arena_format(arena, "x_%s", token);
}

const char *bf_dtype(bf_arena *arena, const char *text) {
  static const char *const aliases[][2] = {{"bfloat16", "bf16"},
                                           {"float16", "fp16"},
                                           {"half", "fp16"},
                                           {"float32", "fp32"},
                                           {"float", "fp32"},
                                           {"float64", "fp64"},
                                           {"double", "fp64"},
                                           {"float8_e4m3fn", "fp8_e4m3"},
                                           {"float8_e4m3", "fp8_e4m3"},
                                           {"float8_e5m2", "fp8_e5m2"},
                                           {"float4_e2m1", "fp4_e2m1"}};
  for (size_t i = 0; i < BF_COUNT(aliases); i++)
    if (strcmp(text, aliases[i][0]) == 0)
      return aliases[i][1];
  return bf_token(arena, text);
}

bf_gpu bf_hardware_of(bf_arena *arena, const char *name) {
  bf_gpu gpu = bf_gpu_of(name);
  if (bf_text_is_one_of(name, "B200 NVIDIA_B200 GB200 H100 NVIDIA_H100 H200 A100"))
    return gpu;
  char *product = bf_arena_text(arena, name);
  for (char *at = product; (at = strchr(at, '_'));)
    *at = ' ';
  return (bf_gpu){gpu.vendor, product, "unknown", gpu.model};
}

json_t *bf_hardware_json(bf_gpu gpu) {
  return json_pack("{ss ss ss}", "vendor", gpu.vendor, "product", gpu.product, "architecture",
                   gpu.architecture);
}

void bf_set_add(json_t *set, const char *text) {
  size_t at = 0;
  int order = -1;
  while (at < json_array_size(set) &&
         (order = bf_text_compare_utf16(bf_bytes_of(json_string_value(json_array_get(set, at))),
                                        bf_bytes_of(text))) < 0)
    at++;
  if (order != 0)
    json_array_insert_new(set, at, json_string(text));
}

json_t *bf_data_member(const json_t *data, const char *key, json_type type, bf_error *error) {
  json_t *member = json_object_get(data, key);
  if (member && json_typeof(member) == type)
    return member;
  bf_fail_value(error, key, member, type == JSON_ARRAY ? "a list" : "an object");
  bf_error_set(error, BF_ERROR_INVALID, "data.%s", error->message);
  return NULL;
}

const char *bf_unnamed_item(bf_arena *arena, const char *owner, const json_t *row) {
  return bf_arena_format(arena, "%s row %s", owner, bf_digest_start(arena, bf_digest_of_json(row), 12));
}

void bf_reject_member(bf_sink *sink, const char *owner, const json_t *row, const char *key,
                      const char *expected) {
  bf_error error;
  bf_fail_member(&error, row, key, expected);
  bf_reject(sink, bf_unnamed_item(bf_sink_arena(sink), owner, row), error.message);
}

json_t *bf_noted_digest(const json_t *note, const char *key) {
  const char *noted = bf_json_text(note, key);
  if (noted)
    return json_string(noted);
  return json_string(bf_digest_format(bf_digest_of_bytes(bf_bytes_of(key))).text);
}
