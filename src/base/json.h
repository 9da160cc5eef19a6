/* JSON values are jansson's. This adds short ways to get and build them, and a reader for text that comes
 * from outside. */
#pragma once

#include "base/base.h"

#include <jansson.h>

/* ---- Getting and building values ---- */

/* An absent value is NULL, BF_NONE or NAN, depending on the type. */

/* The largest integer that every JSON reader holds exactly. */
#define BF_JSON_MAX_INTEGER INT64_C(9007199254740991)

/* Conversions that give "absent" for any other type. A number may come as a string. Results are borrowed. */
const char *bf_json_as_text(const json_t *);
double bf_json_as_number(const json_t *);
int64_t bf_json_as_integer(const json_t *);
bf_time bf_json_as_time(const json_t *);

/* The same for an object's member. bf_json_get gives NULL for a JSON null too. */
json_t *bf_json_get(const json_t *object, const char *key);
const char *bf_json_text(const json_t *object, const char *key);
double bf_json_number(const json_t *object, const char *key);
int64_t bf_json_integer(const json_t *object, const char *key);
bf_time bf_json_time(const json_t *object, const char *key);

/* New values, or NULL for an absent one, which json_pack's "o*" and json_object_set_new leave out. */
json_t *bf_json_of_number(double);
json_t *bf_json_of_integer(int64_t);
json_t *bf_json_of_time(bf_time);
/* A string cut to a number of characters. */
json_t *bf_json_of_prefix(const char *text, size_t characters);

/* The index of a string in an array, or -1. */
int bf_json_find_text(const json_t *array, const char *text);

/* Over an array's items, which are borrowed. Anything else has none. */
#define BF_JSON_EACH(item, array)                                                                            \
  for (size_t item##_index = 0, item##_done = 0; !item##_done; item##_done = 1)                              \
    for (json_t * (item); ((item) = json_array_get(array, item##_index)); item##_index++)

/* The value at a path such as "manifest.run.spec". NULL if it is absent or null. */
json_t *bf_json_at(const json_t *, const char *path);
const char *bf_json_text_at(const json_t *, const char *path);
/* Whether the value at the path is `true`. */
bool bf_json_holds(const json_t *, const char *path);

/* A new object without nesting: {"a": {"b": 1}, "c": [{"d": 2}]} gives {"a.b": 1, "c[0].d": 2}. Other arrays
 * stay whole. */
json_t *bf_json_flatten(const json_t *);

/* ---- Reading text ---- */

/* JSON text to jansson values. jansson's own reader fails a whole reply for one bad token, and has no bound
 * on memory; this one confines the damage to the value. */

enum { BF_JSON_MAX_DEPTH = 64, BF_JSON_MAX_VALUES = 400000 };

typedef enum {
  /* U+FFFD replaces NUL, lone surrogates and invalid UTF-8. NaN, Infinity and integers past 64 bits become
   * a value for which bf_json_is_unreadable holds. */
  BF_JSON_REPAIR,
  /* All of those but NUL and large integers are errors, and so is a repeated key. */
  BF_JSON_STRICT,
  /* For what this program or the database wrote: any number of values, and large integers as reals. */
  BF_JSON_TRUSTED,
} bf_json_mode;

/* The caller owns the result. A byte order mark is skipped. */
json_t *bf_json_read(bf_bytes, bf_json_mode, bf_error *);
/* For text that this program or the database wrote. NULL if the text is NULL or not JSON. */
json_t *bf_json_read_text(const char *text);
bool bf_json_is_unreadable(const json_t *);

/* ---- Cutting text into parts ---- */

/* Cuts JSON text into its outermost parts without parsing them, so that each keeps its exact bytes. */

typedef struct {
  const char *key; /* of an object's member, as it is written */
  bf_bytes text;
} bf_json_part;

typedef struct {
  /* A series is several objects or arrays in a row, as in JSON Lines. Its parts may be broken. */
  enum { BF_NO_PARTS, BF_OBJECT, BF_ARRAY, BF_SERIES } shape;
  BF_LIST(bf_json_part) list;
} bf_json_parts;

bf_json_parts bf_json_parts_of(bf_arena *, bf_bytes text);
