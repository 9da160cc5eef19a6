#include "db/postgres/postgres.h"

#include <endian.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Oid value, array;
} type;

static const type BOOLEAN = {16, 1000}, BYTEA = {17, 1001}, BIGINT = {20, 1016}, TEXT = {25, 1009},
                  DOUBLE = {701, 1022}, TIMESTAMPTZ = {1184, 1185};

/* An array starts with: dimensions, whether it has nulls, the element type, its length, its first index. */
enum { ARRAY_LENGTH_AT = 12 };

static void add_word(bf_buffer *out, uint32_t word) {
  word = htobe32(word);
  bf_buffer_add(out, &word, sizeof word);
}

static void add_element(bf_params *params, bf_buffer *array, type of, bf_bytes value) {
  if (params->rows == 1) {
    const uint32_t header[] = {1, 1, of.value, 0, 1};
    for (size_t i = 0; i < BF_COUNT(header); i++)
      add_word(array, header[i]);
  }
  uint32_t length = htobe32((uint32_t)params->rows);
  memcpy(array->data + ARRAY_LENGTH_AT, &length, sizeof length);
  add_word(array, value.data ? (uint32_t)value.size : UINT32_MAX);
  if (value.data)
    bf_buffer_add(array, value.data, value.size);
}

static void add(bf_params *params, type of, bf_bytes value) {
  int at = params->column++;
  if (at >= BF_MAX_PARAMS)
    abort();
  params->count = BF_MAX(params->count, params->column);
  params->types[at] = params->rows ? of.array : of.value;
  if (params->rows)
    add_element(params, &params->values[at], of, value);
  else if (value.data)
    bf_buffer_add(&params->values[at], value.data, value.size);
}

static void add_eight_bytes(bf_params *params, type of, bool present, uint64_t bits) {
  bits = htobe64(bits);
  add(params, of, (bf_bytes){present ? (const char *)&bits : NULL, sizeof bits});
}

void bf_params_row(bf_params *params) {
  if (params->rows++ == 0)
    params->first_column = params->count;
  params->column = params->first_column;
}

void bf_params_text(bf_params *params, const char *text) {
  add(params, TEXT, (bf_bytes){text, text ? strlen(text) : 0});
}

void bf_params_integer(bf_params *params, int64_t integer) {
  add_eight_bytes(params, BIGINT, integer != BF_NONE, (uint64_t)integer);
}

void bf_params_number(bf_params *params, double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  add_eight_bytes(params, DOUBLE, !isnan(number), bits);
}

void bf_params_boolean(bf_params *params, bool value) {
  add(params, BOOLEAN, (bf_bytes){value ? "\1" : "", 1});
}

void bf_params_time(bf_params *params, bf_time time) {
  add_eight_bytes(params, TIMESTAMPTZ, time != BF_NONE,
                  (uint64_t)time - (time == BF_NEVER ? 0 : BF_POSTGRES_EPOCH));
}

void bf_params_digest(bf_params *params, bf_digest digest) {
  add(params, BYTEA,
      (bf_bytes){bf_digest_is_set(digest) ? (const char *)digest.bytes : NULL, sizeof digest.bytes});
}

void bf_params_bytes(bf_params *params, bf_bytes bytes) {
  add(params, BYTEA, bytes);
}

void bf_params_key_rows(bf_params *params, const bf_map *map) {
  BF_EACH (entry, *map) {
    bf_params_row(params);
    bf_params_text(params, entry->key);
  }
}

void bf_params_free(bf_params *params) {
  for (int i = 0; i < params->count; i++)
    bf_buffer_free(&params->values[i]);
  *params = (bf_params){0};
}
