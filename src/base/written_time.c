/* Brings each way to write a date, and each way to write a time of day, to the form that bf_time_parse reads.
 */
#include "base/written_time.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define DIGITS "0123456789"

/* From 2001 to 2286, in which a count of seconds has ten digits. */
static bool read_count(const char *text, bf_time *time) {
  char *end;
  long double count = strtold(text, &end);
  for (int smaller = 0; smaller < 3 && count >= 1e10L; smaller++)
    count /= 1000;
  if (!isdigit((unsigned char)*text) || *end || count < 1e9L || count >= 1e10L)
    return false;
  *time = (bf_time)(count * BF_SECOND + 0.5L);
  return true;
}

/* Returns the text after the first of the formats that fits, or NULL. */
static const char *take(const char *text, const char *const *formats, struct tm *parts) {
  for (; *formats; formats++) {
    struct tm tried = *parts;
    const char *end = strptime(text, *formats, &tried);
    if (end && !isdigit((unsigned char)*end) && tried.tm_year > 0) {
      *parts = tried;
      return end;
    }
  }
  return NULL;
}

static bool read_date(const char *text, bf_time *time) {
  static const char *const dates[] = {"%Y-%m-%d",           "%Y/%m/%d",       "%Y.%m.%d",  "%a, %d %b %Y",
                                      "%d %b %Y",           "%d-%b-%Y",       "%b %d, %Y", "%b %d %Y",
                                      "%a %b %d %T UTC %Y", "%a %b %d %T %Y", NULL};
  static const char *const compact[] = {"%Y%m%d%H%M%S", "%Y%m%d", NULL};
  static const char *const clocks[] = {"%I:%M:%S %p", "%I:%M %p", "%H:%M:%S", "%H:%M",
                                       "%H-%M-%S",    "%H%M%S",   NULL};
  struct tm parts = {0};
  size_t digits = strspn(text, DIGITS);
  const char *rest = take(text, digits == 8 || digits == 14 ? compact : dates, &parts);
  if (rest && *rest && strchr("Tt _,-", *rest)) {
    rest += strspn(rest, "Tt _,-");
    bool is_compact = !strchr(":-", rest[BF_MIN(strspn(rest, DIGITS), (size_t)2)]);
    rest = is_compact && strspn(rest, DIGITS) != 6 ? NULL : take(rest, clocks, &parts);
  }
  if (!rest)
    return false;
  if (strcmp(rest, " GMT") == 0)
    rest = "";
  char plain[128];
  snprintf(plain, sizeof plain, "%04d-%02d-%02dT%02d:%02d:%02d%.40s", parts.tm_year + 1900, parts.tm_mon + 1,
           parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec, rest);
  return bf_time_parse(plain, time);
}

bool bf_time_read_written(const char *text, bf_time *time, bf_error *error) {
  if ((bf_time_parse(text, time) || read_date(text, time) || read_count(text, time)) && *time >= 0)
    return true;
  size_t first = strspn(text, DIGITS), second = first && text[first] ? strspn(text + first + 1, DIGITS) : 0;
  bool may_be_swapped = first && first <= 2 && second && second <= 2 && strchr("/.-", text[first]) &&
                        text[first + 1 + second] == text[first];
  return BF_FAIL(error, BF_ERROR_INVALID, "'%.100s' is %s; write the year first, as in 2026-09-06T18:00:00Z",
                 text, may_be_swapped ? "ambiguous, since day and month could be swapped" : "not a time");
}
