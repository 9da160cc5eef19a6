#include "db/postgres/postgres.h"

#include <math.h>
#include <string.h>

enum { JSONB_TYPE = 3802 };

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
  return text && has_version_byte ? text + 1 : text;
}

/* Big-endian, with its sign extended. */
static uint64_t read_bits(bf_bytes bytes) {
  uint64_t bits = (signed char)bytes.data[0] < 0 ? UINT64_MAX : 0;
  for (size_t i = 0; i < bytes.size; i++)
    bits = bits << 8 | (unsigned char)bytes.data[i];
  return bits;
}

int64_t bf_record_integer(bf_record *record) {
  bf_bytes bytes = bf_record_bytes(record);
  return bytes.data ? (int64_t)read_bits(bytes) : BF_NONE;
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
  return stored == BF_NONE || stored == BF_NEVER ? stored : stored + BF_POSTGRES_EPOCH;
}

bf_digest bf_record_digest(bf_record *record) {
  bf_bytes bytes = bf_record_bytes(record);
  bf_digest digest = {0};
  if (bytes.data && bytes.size == sizeof digest.bytes)
    memcpy(digest.bytes, bytes.data, bytes.size);
  return digest;
}
