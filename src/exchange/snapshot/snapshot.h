#pragma once

#include "adapter/core.h"
#include "base/stream.h"
#include "db/postgres/postgres.h"
#include "db/store/store.h"
#include "manifest/manifest.h"
#include "rules/rules.h"

/* ---- fields.c ---- */

/* The members of a JSON object, in both directions: one list of calls writes a record and reads it. What is
 * absent is left out. */

typedef struct {
  bool writes;
  bf_arena *arena;        /* for what is read */
  bf_error fault;         /* the first, if it has a kind */
  bf_time newest_reading; /* of all that have passed */
} bf_codec;

typedef struct {
  bf_codec *codec;
  json_t *object;
} bf_fields;

typedef enum { BF_OPTIONAL, BF_REQUIRED } bf_need;

void bf_field_text(bf_fields, const char *key, const char **, bf_need);
/* Text that the database indexes. */
void bf_field_key(bf_fields, const char *key, const char **, bf_need);
void bf_field_integer(bf_fields, const char *key, int64_t *, bf_need);
void bf_field_number(bf_fields, const char *key, double *);
void bf_field_flag(bf_fields, const char *key, bool *);
void bf_field_digest(bf_fields, const char *key, bf_digest *, bf_need);
/* A time that a source gave. */
void bf_field_time(bf_fields, const char *key, bf_time *);
/* A time by the archive's own clock. */
void bf_field_reading(bf_fields, const char *key, bf_time *, bf_need);
/* Any value, which the program holds as text. */
void bf_field_json(bf_fields, const char *key, const char **);
/* Returns the choice: the one given if it writes. */
int bf_field_choice(bf_fields, const char *key, int choice, const char *const *names, size_t count);
/* An object within this one. */
bf_fields bf_field_object(bf_fields, const char *key);
/* Notes a fault unless the condition holds. */
void bf_field_expect(bf_fields, bool holds, const char *key, const char *problem);

/* Runs `pass(fields, item)` on each object of an array. With a NULL key, the calls above take the item
 * itself. */
#define BF_FIELD_LIST(fields, key, list, pass)                                                               \
  for (size_t index = 0, size = bf_field_array(fields, key, (list).count); index < size; index++) {          \
    if (!(fields).codec->writes)                                                                             \
      BF_PUSH((fields).codec->arena, list, (__typeof__(*(list).items)){0});                                  \
    bf_fields item = bf_field_open_item(fields, key, index);                                                 \
    pass(item, &(list).items[index]);                                                                        \
    bf_field_close_item(fields, key, item);                                                                  \
  }
size_t bf_field_array(bf_fields, const char *key, size_t count);
bf_fields bf_field_open_item(bf_fields, const char *key, size_t index);
void bf_field_close_item(bf_fields, const char *key, bf_fields item);

/* ---- packed_file.c ---- */

/* A Zstandard file that appears whole or not at all. */

typedef struct bf_packed_file bf_packed_file;

bf_packed_file *bf_packed_file_create(const char *path, bf_error *);
/* With `flush`, all up to here can be read even if the file is later cut. */
BF_MUST_CHECK bool bf_packed_file_write(bf_packed_file *, bf_bytes, bool flush, bf_error *);
/* Puts it in place of any file at its path, and gives the digest of its compressed bytes. */
BF_MUST_CHECK bool bf_packed_file_finish(bf_packed_file *, bf_digest *, bf_error *);
/* One that was not finished is gone. Takes NULL. */
void bf_packed_file_free(bf_packed_file *);

/* ---- records.c ---- */

/* The records of a snapshot, as docs/sharing.md describes them. Within a version a record may gain a member,
 * which older releases ignore. Any other change needs a new version, and the old ones must still be read. */

#define BF_SNAPSHOT_FORMAT "benchfeed-snapshot"
enum { BF_SNAPSHOT_VERSION = 1, BF_SNAPSHOT_LONGEST_LINE = 32 << 20 };

/* In the order of the file. */
typedef enum {
  BF_RECORD_SOURCE,
  BF_RECORD_MANIFEST,
  BF_RECORD_PARTICIPANT,
  BF_RECORD_BOARD,
  BF_RECORD_BENCHMARK,
  BF_RECORD_RESULT,
  BF_RECORD_LIST,
  BF_RECORD_REJECT,
  BF_RECORD_END,
  BF_RECORD_TYPE_COUNT,
} bf_record_type;

extern const char *const bf_record_type_names[BF_RECORD_TYPE_COUNT];

/* What a file holds. */
typedef struct {
  int64_t runs;
  bf_time newest_reading;
  bf_digest content; /* of all lines before the last */
} bf_snapshot_end;

void bf_manifest_fields(bf_fields, bf_manifest *);
void bf_participant_fields(bf_fields, bf_ledger_participant *);
/* A record has one stretch of the board's readings. */
void bf_board_fields(bf_fields, bf_board_excerpt *, bf_equal_readings *);
void bf_benchmark_fields(bf_fields, bf_ledger_benchmark *);
void bf_result_fields(bf_fields, bf_result_excerpt *);
void bf_list_fields(bf_fields, bf_list_excerpt *);
void bf_reject_fields(bf_fields, bf_rejected_row *);
void bf_end_fields(bf_fields, bf_snapshot_end *);

/* ---- read.c ---- */

/* Reads a snapshot, and checks all that the file alone can show. */

/* Whether its first line says so, in any version. It closes the stream. */
bool bf_is_snapshot(bf_stream *);
/* Hands over an excerpt of a bounded size at a time; the taker may keep one, and then zeroes it. A fault may
 * come after any number of them, so read the file once before anything is stored. */
BF_MUST_CHECK bool bf_snapshot_read(const char *path, bf_excerpt_taker, void *context, bf_snapshot_end *,
                                    bf_error *);

/* ---- write.c ---- */

/* Writes an archive as one file. The same facts give the same bytes. */

typedef struct {
  bf_snapshot_end end;
  bf_digest file;
  json_t *sources; /* the names of those that it has; the caller releases it */
} bf_written_snapshot;

/* Within a transaction. `sources` is a JSON array of names, or NULL for all. */
BF_MUST_CHECK bool bf_snapshot_write(bf_db *, const json_t *sources, bf_packed_file *, bf_written_snapshot *,
                                     bf_error *);
