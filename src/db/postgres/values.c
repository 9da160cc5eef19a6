/* Values on their way to and from PostgreSQL: the parameters of a statement, and the columns of a row. Both
 * are in its binary format, so that no setting of the server can change how they read. */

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

enum { JSONB_TYPE = 3802 };

/* PostgreSQL counts from the year 2000. */
#define POSTGRES_EPOCH (INT64_C(946684800) * BF_SECOND)

/* ---- Parameters ---- */

/* An array starts with: dimensions, whether it has nulls, the element type, its length, its first index. */
enum { ARRAY_LENGTH_AT = 12 };

static void add_word(bf_buffer *out, uint32_t word) {
  word = htobe32(word);
  bf_buffer_add(out, &word, sizeof word);
}

static void add_element(bf_params *params, bf_buffer *array, type of, bf_bytes value) {
  if (!array->data) {
    const uint32_t header[] = {1, 1, of.value, 0, 1};
    for (size_t i = 0; i < BF_COUNT(header); i++)
      add_word(array, header[i]);
  }
  uint32_t length = htobe32((uint32_t)params->rows);
  memcpy(array->data + ARRAY_LENGTH_AT, &length, sizeof length);
  if (value.data) {
    add_word(array, (uint32_t)value.size);
    bf_buffer_add(array, value.data, value.size);
  } else {
    add_word(array, UINT32_MAX);
  }
}

/* A value without data is NULL. */
static void add(bf_params *params, type of, bf_bytes value) {
  int at = params->column++;
  if (at == params->count) {
    size_t count = (size_t)++params->count;
    params->types = bf_realloc(params->types, count * sizeof *params->types);
    params->values = bf_realloc(params->values, count * sizeof *params->values);
    params->values[at] = (bf_buffer){0};
  }
  if (params->rows) {
    params->types[at] = of.array;
    add_element(params, &params->values[at], of, value);
  } else {
    params->types[at] = of.value;
    if (value.data)
      bf_buffer_add(&params->values[at], value.data, value.size);
  }
}

static void add_unless_null(bf_params *params, type of, bool is_null, const void *data, size_t size) {
  if (is_null)
    data = NULL;
  add(params, of, (bf_bytes){data, size});
}

static void add_eight_bytes(bf_params *params, type of, bool is_null, uint64_t bits) {
  bits = htobe64(bits);
  add_unless_null(params, of, is_null, &bits, sizeof bits);
}

void bf_params_row(bf_params *params) {
  if (params->rows++ == 0)
    params->first_column = params->count;
  params->column = params->first_column;
}

void bf_params_text(bf_params *params, const char *text) {
  bf_bytes value = {text, 0};
  if (text)
    value.size = strlen(text);
  add(params, TEXT, value);
}

void bf_params_integer(bf_params *params, int64_t integer) {
  add_eight_bytes(params, BIGINT, integer == BF_NONE, (uint64_t)integer);
}

void bf_params_number(bf_params *params, double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  add_eight_bytes(params, DOUBLE, isnan(number), bits);
}

void bf_params_boolean(bf_params *params, bool value) {
  char byte = (char)value;
  add(params, BOOLEAN, (bf_bytes){&byte, 1});
}

void bf_params_time(bf_params *params, bf_time time) {
  uint64_t bits = (uint64_t)time;
  if (time != BF_NEVER)
    bits -= POSTGRES_EPOCH;
  add_eight_bytes(params, TIMESTAMPTZ, time == BF_NONE, bits);
}

void bf_params_digest(bf_params *params, bf_digest digest) {
  add_unless_null(params, BYTEA, !bf_digest_is_set(digest), digest.bytes, sizeof digest.bytes);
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
  free(params->types);
  free(params->values);
  *params = (bf_params){0};
}

/* ---- Columns ---- */

bf_bytes bf_record_bytes(bf_record *record) {
  int column = record->column++;
  if (PQgetisnull(record->result, record->row, column))
    return (bf_bytes){0};
  return (bf_bytes){PQgetvalue(record->result, record->row, column),
                    (size_t)PQgetlength(record->result, record->row, column)};
}

const char *bf_record_text(bf_record *record) {
  bool has_version_byte = PQftype(record->result, record->column) == JSONB_TYPE;
  const char *text = bf_record_bytes(record).data;
  if (text && has_version_byte)
    text++;
  return text;
}

/* Big-endian, with its sign extended. */
static uint64_t read_bits(bf_bytes bytes) {
  uint64_t bits = 0;
  if ((signed char)bytes.data[0] < 0)
    bits = UINT64_MAX;
  for (size_t i = 0; i < bytes.size; i++)
    bits = bits << 8 | (unsigned char)bytes.data[i];
  return bits;
}

int64_t bf_record_integer(bf_record *record) {
  bf_bytes bytes = bf_record_bytes(record);
  if (!bytes.data)
    return BF_NONE;
  return (int64_t)read_bits(bytes);
}

double bf_record_number(bf_record *record) {
  bf_bytes bytes = bf_record_bytes(record);
  double number = NAN;
  if (bytes.data) {
    uint64_t bits = read_bits(bytes);
    memcpy(&number, &bits, sizeof number);
  }
  return number;
}

bool bf_record_boolean(bf_record *record) {
  return bf_record_integer(record) == 1;
}

bf_time bf_record_time(bf_record *record) {
  int64_t stored = bf_record_integer(record);
  if (stored == BF_NONE || stored == BF_NEVER)
    return stored;
  return stored + POSTGRES_EPOCH;
}

bf_digest bf_record_digest(bf_record *record) {
  bf_bytes bytes = bf_record_bytes(record);
  bf_digest digest = {0};
  if (bytes.data && bytes.size == sizeof digest.bytes)
    memcpy(digest.bytes, bytes.data, bytes.size);
  return digest;
}

bool bf_db_read_integer(bf_record *record, void *context) {
  *(int64_t *)context = bf_record_integer(record);
  return true;
}
