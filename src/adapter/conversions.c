/* Names, times and latencies in the form that manifests take. */
#include "adapter/runs.h"

#include <ctype.h>
#include <math.h>

enum { KEBAB_LIMIT = 100 };

const char *bf_kebab(bf_arena *arena, const char *text) {
  char *kebab = bf_arena_alloc(arena, KEBAB_LIMIT + 2);
  size_t size = 0;
  for (bool gap = false; *text && size < KEBAB_LIMIT; text++) {
    bool kept = isalnum((unsigned char)*text);
    if (kept && gap && size)
      kebab[size++] = '-';
    if (kept)
      kebab[size++] = (char)tolower((unsigned char)*text);
    gap = !kept;
  }
  kebab[KEBAB_LIMIT] = '\0';
  return kebab;
}

const char *bf_name_part(bf_arena *arena, const char *text) {
  const char *kebab = bf_kebab(arena, text);
  if (!*kebab)
    return "unnamed";
  return kebab;
}

json_t *bf_instant(bf_time time) {
  return json_string(bf_time_format(time, 3).text);
}

/* Halves go up. round() does so for what is not negative; floor(x + 0.5) would be wrong just below a half. */
int64_t bf_nanoseconds(double milliseconds) {
  double nanoseconds = round(milliseconds * 1e6);
  if (milliseconds >= 0 && nanoseconds <= (double)BF_JSON_MAX_INTEGER)
    return (int64_t)nanoseconds;
  return BF_NONE;
}
