/* Reads the clocks, and parses and formats times and durations. strptime is too lenient for this, and has no
 * fractions of a second. */
#include "base/base.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include <string.h>
#include <sys/random.h>
#include <time.h>

/* 0001-01-01 and 10000-01-01: what four digits can write. */
#define EARLIEST (INT64_C(-62135596800) * BF_SECOND)
#define LATEST (INT64_C(253402300800) * BF_SECOND)
#define LONGEST_DURATION (36500 * BF_DAY)

/* Under a zone such as right/UTC, timegm and gmtime_r count leap seconds. Nothing here uses local time. */
__attribute__((constructor)) static void ignore_time_zone(void) {
  setenv("TZ", "UTC0", 1);
}

static bf_time read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * BF_SECOND + now.tv_nsec / 1000;
}

bf_time bf_time_now(void) {
  return read_clock(CLOCK_REALTIME);
}

bf_time bf_time_monotonic(void) {
  return read_clock(CLOCK_MONOTONIC);
}

static bool take(const char **at, const char *any_of) {
  bool found = **at && strchr(any_of, **at);
  *at += found;
  return found;
}

static bool take_number(const char **at, int digits, int highest, int *value) {
  for (*value = 0; digits > 0; digits--, (*at)++) {
    if (!isdigit((unsigned char)**at))
      return false;
    *value = *value * 10 + (**at - '0');
  }
  return *value <= highest;
}

/* Reads ".25" as a share of the unit. No fraction is zero. */
static bool take_fraction(const char **at, bf_duration unit, bf_duration *value) {
  *value = 0;
  if (!take(at, "."))
    return true;
  const char *first = *at;
  for (; isdigit((unsigned char)**at); (*at)++) {
    unit /= 10;
    *value += (**at - '0') * unit;
  }
  return *at > first;
}

static bool take_date(const char **at, bf_time *midnight) {
  int year, month, day;
  if (!take_number(at, 4, 9999, &year) || !take(at, "-") || !take_number(at, 2, 12, &month) ||
      !take(at, "-") || !take_number(at, 2, 31, &day) || !year || !month || !day)
    return false;
  struct tm date = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
  *midnight = timegm(&date) * BF_SECOND;
  /* timegm moves a day that its month lacks into the next. */
  return date.tm_mday == day;
}

static bool take_clock(const char **at, bf_duration *since_midnight) {
  int hour, minute, second = 0;
  bf_duration fraction = 0;
  if (!take_number(at, 2, 23, &hour) || !take(at, ":") || !take_number(at, 2, 59, &minute))
    return false;
  if (take(at, ":") && !(take_number(at, 2, 59, &second) && take_fraction(at, BF_SECOND, &fraction)))
    return false;
  *since_midnight = hour * BF_HOUR + minute * BF_MINUTE + second * BF_SECOND + fraction;
  return true;
}

static bool take_zone(const char **at, bf_duration *offset) {
  int hours, minutes = 0;
  *offset = 0;
  if (!**at)
    return true;
  take(at, " ");
  if (strcmp(*at, "UTC") == 0) {
    *at += 3;
    return true;
  }
  if (take(at, "Zz"))
    return true;
  int sign = **at == '-' ? -1 : 1;
  if (!take(at, "+-") || !take_number(at, 2, 23, &hours))
    return false;
  if ((take(at, ":") || **at) && !take_number(at, 2, 59, &minutes))
    return false;
  *offset = sign * (hours * BF_HOUR + minutes * BF_MINUTE);
  return true;
}

bool bf_time_parse(const char *text, bf_time *time) {
  bf_time midnight;
  bf_duration since_midnight, offset;
  if (!take_date(&text, &midnight) || !take(&text, "Tt ") || !take_clock(&text, &since_midnight) ||
      !take_zone(&text, &offset) || *text)
    return false;
  *time = midnight + since_midnight - offset;
  return *time >= EARLIEST && *time < LATEST;
}

static bool parse_trimmed(const char *text, bf_time now, bf_time *time, bf_error *error) {
  const char *at = text;
  bf_duration age = 0;
  if (bf_time_parse(text, time) || (take_date(&at, time) && !*at))
    return true;
  if (strcasecmp(text, "now") == 0 || bf_duration_parse(text, &age)) {
    *time = now - age;
    return true;
  }
  return BF_FAIL(error, BF_ERROR_USAGE,
                 "'%s' is %s; write 2026-07-05, '2026-07-05 17:49', RFC 3339 or an age like 7d", text,
                 strchr(text, '/') ? "ambiguous, since day and month could be swapped" : "not a time");
}

bool bf_time_parse_when(const char *text, bf_time now, bf_time *time, bf_error *error) {
  char *trimmed = bf_strdup(text + strspn(text, " \t"));
  for (size_t size = strlen(trimmed); size && strchr(" \t", trimmed[size - 1]);)
    trimmed[--size] = '\0';
  bool parsed = parse_trimmed(trimmed, now, time, error);
  free(trimmed);
  return parsed;
}

bool bf_duration_parse(const char *text, bf_duration *duration) {
  static const struct {
    const char *suffix;
    bf_duration size;
  } units[] = {{"ms", BF_MILLISECOND}, {"s", BF_SECOND}, {"m", BF_MINUTE}, {"h", BF_HOUR}, {"d", BF_DAY}};
  const char *suffix = text + strspn(text, "0123456789.");
  for (size_t i = 0; i < BF_COUNT(units) && isdigit((unsigned char)*text); i++) {
    if (strcasecmp(suffix, units[i].suffix) != 0)
      continue;
    bf_duration whole = 0, fraction;
    for (; isdigit((unsigned char)*text) && whole <= LONGEST_DURATION; text++)
      whole = whole * 10 + (*text - '0') * units[i].size;
    if (!take_fraction(&text, units[i].size, &fraction))
      return false;
    *duration = whole + fraction;
    return text == suffix && *duration <= LONGEST_DURATION;
  }
  return false;
}

bf_time_text bf_time_format(bf_time time, int digits) {
  time = BF_MAX(EARLIEST, BF_MIN(time, LATEST - 1));
  bf_duration fraction = (time - EARLIEST) % BF_SECOND;
  struct tm parts;
  gmtime_r(&(time_t){(time - fraction) / BF_SECOND}, &parts);
  bf_time_text out;
  snprintf(out.text, sizeof out.text, "%04d-%02d-%02dT%02d:%02d:%02d.%06d", (parts.tm_year + 1900) % 10000,
           (parts.tm_mon + 1) % 100, parts.tm_mday % 100, parts.tm_hour % 100, parts.tm_min % 100,
           parts.tm_sec % 100, (int)fraction);
  memcpy(out.text + strlen("2026-07-05T17:49:49") + (digits ? digits + 1 : 0), "Z", 2);
  return out;
}

bf_time_text bf_duration_format(bf_duration d) {
  bf_time_text out;
  if (d < BF_SECOND)
    snprintf(out.text, sizeof out.text, "%" PRId64 "ms", d / BF_MILLISECOND);
  else if (d < BF_MINUTE)
    snprintf(out.text, sizeof out.text, "%.1fs", (double)d / (double)BF_SECOND);
  else if (d < BF_HOUR)
    snprintf(out.text, sizeof out.text, "%" PRId64 "m%02" PRId64 "s", d / BF_MINUTE, d / BF_SECOND % 60);
  else if (d < 2 * BF_DAY)
    snprintf(out.text, sizeof out.text, "%" PRId64 "h%02" PRId64 "m", d / BF_HOUR, d / BF_MINUTE % 60);
  else
    snprintf(out.text, sizeof out.text, "%" PRId64 "d", d / BF_DAY);
  return out;
}

bool bf_period_is_all(bf_period period) {
  return period.since == BF_NONE && period.until == BF_NEVER;
}

bool bf_period_contains(bf_period period, bf_time time) {
  return time >= period.since && time < period.until;
}

bf_duration bf_backoff(bf_duration first, int64_t failures, bf_duration limit) {
  bf_duration delay = first;
  for (; failures > 1 && delay < limit; failures--)
    delay *= 2;
  return BF_MAX(first, BF_MIN(delay, limit));
}

bf_duration bf_jitter(bf_duration most) {
  uint16_t random = UINT16_MAX / 2;
  (void)!getrandom(&random, sizeof random, GRND_NONBLOCK);
  return (bf_duration)((double)most * random / UINT16_MAX);
}
