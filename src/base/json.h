/* Short ways to read and build jansson values. Absent is NULL, BF_NONE or NAN, by type. */
#pragma once

#include "base/time.h"

#include <jansson.h>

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
