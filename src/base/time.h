/* Instants and durations, both in microseconds. Neither the locale nor TZ has any effect. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef int64_t bf_time; /* since 1970, UTC */
typedef int64_t bf_duration;

/* An absent integer or time. It sorts before every other, and is NULL in the database. */
#define BF_NONE INT64_MIN
#define BF_NEVER INT64_MAX

#define BF_MILLISECOND INT64_C(1000)
#define BF_SECOND (1000 * BF_MILLISECOND)
#define BF_MINUTE (60 * BF_SECOND)
#define BF_HOUR (60 * BF_MINUTE)
#define BF_DAY (24 * BF_HOUR)

bf_time bf_time_now(void);
/* For deadlines: it never jumps. */
bf_time bf_time_monotonic(void);

/* A date and a time of day, with `T` or a space between them; UTC unless it has a zone. Digits past the
 * microsecond are cut. */
BF_MUST_CHECK bool bf_time_parse(const char *text, bf_time *);
/* What a user may type: the above, a date alone, or an age such as 7d. */
BF_MUST_CHECK bool bf_time_parse_when(const char *text, bf_time now, bf_time *, bf_error *);
BF_MUST_CHECK bool bf_duration_parse(const char *text, bf_duration *);

typedef struct {
  char text[48];
} bf_time_text;

/* RFC 3339 in UTC, with 0, 3 or 6 fractional digits, cut rather than rounded. */
bf_time_text bf_time_format(bf_time, int digits);
/* Rounded for people: 250ms, 4.2s, 3m20s, 5h10m, 12d. */
bf_time_text bf_duration_format(bf_duration);

/* A filter on time: `since` is inclusive and `until` exclusive. */
typedef struct {
  bf_time since, until;
} bf_period;

#define BF_ALL_TIME ((bf_period){BF_NONE, BF_NEVER})

bool bf_period_is_all(bf_period);
bool bf_period_contains(bf_period, bf_time);
