#include "private.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

bf_duration bf_age_of(const char *header) {
  size_t digits = header ? strspn(header, "0123456789") : 0;
  /* Of a list, the first member counts (RFC 9111, 5.1). */
  if (!digits || !strchr(",", header[digits + strspn(header + digits, " \t")]))
    return 0;
  int64_t seconds = strtoll(header, NULL, 10);
  /* It counts whole seconds. Without the one begun, a copy could seem newer than its original. */
  return seconds ? (BF_MIN(seconds, BF_GREATEST_AGE / BF_SECOND - 1) + 1) * BF_SECOND : 0;
}

bool bf_is_in_the_future(const char *last_modified, const char *date) {
  time_t modified = last_modified ? curl_getdate(last_modified, NULL) : -1;
  time_t sent = date ? curl_getdate(date, NULL) : -1;
  return modified > bf_time_now() / BF_SECOND || (sent != -1 && modified > sent);
}
