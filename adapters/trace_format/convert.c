#include "trace_format/convert.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { KEBAB_LIMIT = 100 };

const char *bf_lower_case(bf_arena *arena, const char *text) {
  char *lower = bf_arena_text(arena, text);
  for (char *at = lower; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return lower;
}

const char *bf_kebab(bf_arena *arena, const char *text) {
  char *kebab = bf_arena_alloc(arena, KEBAB_LIMIT + 2);
  size_t size = 0;
  for (bool gap = false; *text && size < KEBAB_LIMIT; text++) {
    bool kept = isalnum((unsigned char)*text);
    if (kept && gap && size)
      kebab[size++] = '-';
    if (kept)
      kebab[size++] = (char)tolower((unsigned char)*text);
    gap = !kept;
  }
  kebab[KEBAB_LIMIT] = '\0';
  return kebab;
}

const char *bf_name_part(bf_arena *arena, const char *text) {
  const char *kebab = bf_kebab(arena, text);
  return *kebab ? kebab : "unnamed";
}

const char *bf_token(bf_arena *arena, const char *text) {
  char *token = bf_arena_alloc(arena, strlen(text) + 1), *to = token;
  for (const char *end = text + strlen(text); text < end;) {
    int32_t character = bf_text_next(&text, end);
    *to++ = (char)(character > 0 && character < 0x80 && isalnum(character) ? tolower(character) : '_');
  }
  return token;
}

const char *bf_argument_name(bf_arena *arena, const char *text) {
  const char *token = bf_token(arena, text);
  return isalpha((unsigned char)*token) ? token : bf_arena_format(arena, "x_%s", token);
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

bf_hardware bf_hardware_of(bf_arena *arena, const char *name) {
  static const struct {
    const char *name;
    bf_hardware hardware;
  } known[] = {{"B200", {"NVIDIA B200", "sm_100"}},       {"NVIDIA_B200", {"NVIDIA B200", "sm_100"}},
               {"GB200", {"NVIDIA GB200", "sm_100"}},     {"H100", {"NVIDIA H100", "sm_90"}},
               {"NVIDIA_H100", {"NVIDIA H100", "sm_90"}}, {"H200", {"NVIDIA H200", "sm_90"}},
               {"A100", {"NVIDIA A100", "sm_80"}}};
  for (size_t i = 0; i < BF_COUNT(known); i++)
    if (strcmp(name, known[i].name) == 0)
      return known[i].hardware;
  char *product = bf_arena_text(arena, name);
  for (char *at = product; (at = strchr(at, '_'));)
    *at = ' ';
  return (bf_hardware){product, "unknown"};
}

json_t *bf_hardware_json(bf_hardware hardware) {
  return json_pack("{ss ss ss}", "vendor", "nvidia", "product", hardware.product, "architecture",
                   hardware.architecture);
}

json_t *bf_instant(bf_time time) {
  return json_string(bf_time_format(time, 3).text);
}

/* Halves go up. round() does so for what is not negative; floor(x + 0.5) would be wrong just below a half. */
int64_t bf_nanoseconds(double milliseconds) {
  double nanoseconds = round(milliseconds * 1e6);
  return milliseconds >= 0 && nanoseconds <= (double)BF_JSON_MAX_INTEGER ? (int64_t)nanoseconds : BF_NONE;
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
