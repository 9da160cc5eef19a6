/* How a snapshot's lines are written and read. */
#pragma once

#include "exchange/snapshot/snapshot.h"

#define BF_SNAPSHOT_FORMAT "benchfeed-snapshot"
enum { BF_SNAPSHOT_LONGEST_LINE = 32 << 20 };

/* ---- Fields (fields.c) ---- */

/* The members of a JSON object, in both directions: the same list of calls writes a line and reads it. What
 * is absent is left out. */

typedef struct {
  bool writes;
  bf_arena *arena;        /* for what is read */
  bf_error fault;         /* the first one; without a kind if there is none */
  int64_t version;        /* of the file that is read */
  bf_time newest_reading; /* of all fields so far */
  bf_buffer text;         /* what is written */
} bf_codec;

typedef struct {
  bf_codec *codec;
  json_t *object; /* that is read */
} bf_fields;

typedef enum { BF_OPTIONAL, BF_REQUIRED } bf_need;

void bf_field_text(bf_fields, const char *key, const char **, bf_need);
/* Text that the database indexes. */
void bf_field_key(bf_fields, const char *key, const char **, bf_need);
/* An optional address that pages link to. */
void bf_field_url(bf_fields, const char *key, const char **);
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
/* The same for a benchmark's facts, which are read without the bounds that are not plausible. */
void bf_field_facts(bf_fields, const char *key, const char **);
/* Writes `choice`, or reads one, and returns it.  */
int bf_field_choice(bf_fields, const char *key, int choice, const char *const *names, size_t count);
/* A manifest's body and metadata as one object. It only writes. */
void bf_field_manifest(bf_fields, const char *key, const bf_manifest *);
/* An object within this one, up to bf_field_close_object. */
bf_fields bf_field_object(bf_fields, const char *key);
void bf_field_close_object(bf_fields object);
/* Notes a fault unless the condition holds. */
void bf_field_expect(bf_fields, bool holds, const char *key, const char *problem);

/* Runs `item_fields(fields, item)` on each object of an array. */
#define BF_FIELD_LIST(fields, key, list, item_fields) BF_FIELD_ITEMS(fields, key, list, item_fields, true)
/* The same for an array of plain values, which the calls above take with a NULL key. */
#define BF_FIELD_VALUES(fields, key, list, item_fields) BF_FIELD_ITEMS(fields, key, list, item_fields, false)

#define BF_FIELD_ITEMS(fields, key, list, item_fields, are_objects)                                          \
  for (size_t index = 0, size = bf_field_array(fields, key, (list).count); index < size; index++) {          \
    if (!(fields).codec->writes)                                                                             \
      BF_PUSH((fields).codec->arena, list, (__typeof__(*(list).items)){0});                                  \
    item_fields(bf_field_open_item(fields, key, index, are_objects), &(list).items[index]);                  \
    bf_field_close_item(fields, are_objects, index + 1 == size);                                             \
  }
size_t bf_field_array(bf_fields, const char *key, size_t count);
bf_fields bf_field_open_item(bf_fields, const char *key, size_t index, bool is_object);
void bf_field_close_item(bf_fields, bool is_object, bool is_last);

/* ---- Lines (format.c) ---- */

/* In the order of the file. */
typedef enum {
  BF_LINE_SOURCE,
  BF_LINE_MANIFEST,
  BF_LINE_PARTICIPANT,
  BF_LINE_BOARD,
  BF_LINE_BENCHMARK,
  BF_LINE_RESULT,
  BF_LINE_LIST,
  BF_LINE_REJECT,
  BF_LINE_END,
  BF_LINE_TYPE_COUNT,
} bf_line_type;

extern const char *const bf_line_type_names[BF_LINE_TYPE_COUNT];

void bf_source_fields(bf_fields, bf_archived_source *, const char **title, bf_credit *);
void bf_manifest_fields(bf_fields, bf_manifest *);
void bf_participant_fields(bf_fields, bf_ledger_participant *);
/* A line has one period in which the board's readings were equal. */
void bf_board_fields(bf_fields, bf_board_excerpt *, bf_equal_readings *);
void bf_benchmark_fields(bf_fields, bf_ledger_benchmark *);
void bf_result_fields(bf_fields, bf_result_excerpt *);
void bf_list_fields(bf_fields, bf_list_excerpt *);
void bf_reject_fields(bf_fields, bf_rejected_row *);
void bf_end_fields(bf_fields, bf_snapshot_end *);
