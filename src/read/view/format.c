#include "manifest/manifest.h"
#include "read/view/view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_ID_SHOWN = 32, SHORT_DIGEST = 23, LONGEST_EXCERPT = 300 };

const char *bf_format_nanoseconds(bf_arena *arena, double nanoseconds) {
  if (isnan(nanoseconds))
    return NULL;
  if (nanoseconds != 0 && fabs(nanoseconds) < 10)
    return bf_arena_format(arena, "%.2g ns", nanoseconds);
  /* As a latency is stored, so that a score that is a time reads the same as its run. */
  nanoseconds = round(nanoseconds);
  if (nanoseconds >= 1e10)
    return bf_arena_format(arena, "%.3f s", nanoseconds / 1e9);
  if (nanoseconds >= 1e8)
    return bf_arena_format(arena, "%.2f ms", nanoseconds / 1e6);
  return bf_arena_format(arena, "%.*f µs", nanoseconds < 1e4 ? 2 : 1, nanoseconds / 1e3);
}

const char *bf_format_latency(bf_arena *arena, const json_t *object, const char *key) {
  return bf_format_nanoseconds(arena, bf_json_number(object, key));
}

const char *bf_format_milliseconds(bf_arena *arena, const json_t *object, const char *key) {
  return bf_format_nanoseconds(arena, bf_json_number(object, key) * 1e6);
}

const char *bf_format_lag(bf_arena *arena, double nanoseconds, double best) {
  double percent = 100 * (nanoseconds - best) / best;
  if (!(nanoseconds > best))
    return NULL;
  return BF_JOIN(
      arena, " ", bf_format_around(arena, "+", bf_format_nanoseconds(arena, nanoseconds - best), ""),
      isfinite(percent) ? bf_arena_format(arena, "(%.*f%%)", bf_decimals_for(percent, 1), percent) : NULL);
}

int bf_decimals_for(double number, int usual) {
  return number != 0 && fabs(number) < pow(10, -usual) ? (int)ceil(-log10(fabs(number))) : usual;
}

const char *bf_format_count(bf_arena *arena, int64_t count, const char *noun) {
  return count == BF_NONE ? NULL
                          : bf_arena_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *bf_format_day(bf_arena *arena, const json_t *object, const char *key) {
  const char *minute = bf_format_minute(arena, object, key);
  return minute ? bf_arena_format(arena, "%.10s", minute) : NULL;
}

const char *bf_format_minute(bf_arena *arena, const json_t *object, const char *key) {
  bf_time time = bf_json_time(object, key);
  if (time == BF_NONE)
    return NULL;
  bf_time_text full = bf_time_format(time, 0);
  return bf_arena_format(arena, "%.10s %.5s UTC", full.text, full.text + 11);
}

const char *bf_format_second(bf_arena *arena, const json_t *object, const char *key) {
  bf_time time = bf_json_time(object, key);
  return time == BF_NONE ? "unknown" : bf_arena_text(arena, bf_time_format(time, 0).text);
}

const char *bf_format_value(bf_arena *arena, const json_t *value) {
  if (json_is_string(value))
    return bf_arena_text(arena, json_string_value(value));
  return json_is_null(value) ? NULL : bf_canonical_text(arena, value);
}

const char *bf_format_member(bf_arena *arena, const json_t *object, const char *key) {
  return bf_format_value(arena, json_object_get(object, key));
}

static void add_part(bf_buffer *out, const char *separator, const char *part) {
  if (part)
    bf_buffer_format(out, "%s%s", out->size ? separator : "", part);
}

static const char *finish(bf_buffer *text, bf_arena *arena) {
  const char *whole = bf_buffer_finish(text, arena);
  return *whole ? whole : NULL;
}

const char *bf_format_list(bf_arena *arena, const json_t *values, const char *separator) {
  bf_buffer text = {0};
  const char *key;
  json_t *value;
  BF_JSON_EACH (item, values)
    add_part(&text, separator, bf_format_value(arena, item));
  json_object_foreach ((json_t *)values, key, value) {
    add_part(&text, separator, BF_JOIN(arena, "=", key, bf_format_value(arena, value)));
  }
  return finish(&text, arena);
}

const char *bf_format_run(bf_arena *arena, const char *external_id, const char *digest) {
  return external_id && strlen(external_id) <= LONGEST_ID_SHOWN ? external_id
                                                                : bf_format_digest(arena, digest);
}

const char *bf_format_digest(bf_arena *arena, const char *digest) {
  return digest ? bf_arena_format(arena, "%.*s", SHORT_DIGEST, digest) : NULL;
}

const char *bf_format_shape(bf_arena *arena, const char *shape) {
  bf_buffer text = {0};
  for (; shape && *shape; shape++)
    bf_buffer_format(&text, "%c%s", *shape, *shape == ',' ? " " : "");
  return finish(&text, arena);
}

const char *bf_format_excerpt(bf_arena *arena, const char *text) {
  bf_buffer words = {0};
  for (char *rest = bf_arena_text(arena, text), *word; (word = strsep(&rest, " \t\r\n"));)
    add_part(&words, " ", *word ? word : NULL);
  const char *line = finish(&words, arena);
  size_t shown = line ? bf_text_prefix_characters(line, LONGEST_EXCERPT) : 0;
  return line && line[shown] ? bf_arena_format(arena, "%.*s…", (int)shown, line) : line;
}

const char *bf_format_around(bf_arena *arena, const char *prefix, const char *text, const char *suffix) {
  return text ? bf_arena_format(arena, "%s%s%s", prefix, text, suffix) : NULL;
}

const char *bf_format_sentence(bf_arena *arena, const char *text) {
  return text && *text && strchr(".!?", text[strlen(text) - 1]) ? text
                                                                : bf_format_around(arena, "", text, ".");
}

const char *bf_format_join(bf_arena *arena, const char *separator, const char *const *parts, size_t count) {
  bf_buffer text = {0};
  for (size_t i = 0; i < count; i++)
    add_part(&text, separator, parts[i]);
  return finish(&text, arena);
}

const char *bf_format_or(const char *text, const char *fallback) {
  return text ? text : fallback;
}
