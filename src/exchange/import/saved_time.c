/* Finds the time at which a reply was saved, among the members that someone wrote around it. Only the names
 * that docs/reference/files.md lists count: a wrapper may hold other times, such as a contest's start. */

#include "base/written_time.h"
#include "private.h"

#include <ctype.h>
#include <string.h>

/* How surely a member's name means the time of saving. */
typedef enum { ANOTHER_NAME, SOME_TIME, TIME_OF_SAVING } meaning;

/* So that fetched_at, fetchedAt and Fetched-At are one name. */
static const char *letters_of(bf_arena *arena, const char *key) {
  char *letters = bf_arena_text(arena, key), *end = letters;
  for (; *key; key++)
    if (isalpha((unsigned char)*key))
      *end++ = (char)tolower((unsigned char)*key);
  *end = '\0';
  return letters;
}

static meaning meaning_of(const char *name) {
  static const char *const verbs[] = {"fetched", "retrieved", "saved", "captured", "downloaded", "scraped"};
  for (size_t i = 0; i < BF_COUNT(verbs); i++) {
    if (!bf_text_starts_with(name, verbs[i]))
      continue;
    const char *ending = name + strlen(verbs[i]);
    if (!*ending || bf_text_is_one_of(ending, "at utc ms atutc atms"))
      return TIME_OF_SAVING;
  }
  return *name && bf_text_is_one_of(name, "timestamp time date ts createdat") ? SOME_TIME : ANOTHER_NAME;
}

/* A number that is no count since 1970 is some other count, or a duration. */
static bf_time time_in(bf_arena *arena, const json_t *value) {
  bf_time time;
  bf_error ignored;
  const char *text = bf_text_or(bf_json_as_text(value), bf_canonical_text(arena, value));
  return bf_time_read_written(text, &time, &ignored) ? time : BF_NONE;
}

typedef struct {
  bf_arena *arena;
  meaning least;
  int rank;
  const char *key;
  bf_saved_time best;
} search;

static void consider(search *self, const char *key, meaning meant, const json_t *value) {
  const char *text = bf_json_as_text(value);
  bf_saved_time found = {time_in(self->arena, value)};
  bool is_time = found.time != BF_NONE;
  if (!is_time && !(text && strpbrk(text, "0123456789")))
    return;
  /* For equal names, a time of day beats a date alone, which beats a value that cannot be read. */
  int rank = 3 * (int)meant + is_time + (is_time && found.time % BF_DAY);
  if (rank < self->rank || (rank == self->rank && self->best.fault))
    return;
  if (found.time == BF_NONE)
    found.fault = bf_arena_format(self->arena,
                                  "its %.50s '%.100s' is not a time such as 2026-09-06T18:00:00Z", key, text);
  else if (found.time > bf_time_now())
    found.fault = bf_arena_format(self->arena, "its %.50s, %s, lies in the future", key,
                                  bf_time_format(found.time, 0).text);
  else if (rank == self->rank &&
           BF_MAX(found.time, self->best.time) - BF_MIN(found.time, self->best.time) > BF_MINUTE)
    found.fault =
        bf_arena_format(self->arena, "its %.50s and its %.50s give different times", self->key, key);
  else if (rank == self->rank)
    found.time = BF_MIN(found.time, self->best.time);
  *self = (search){self->arena, self->least, rank, key, found};
}

static void consider_members(search *self, const bf_json_parts *object) {
  BF_EACH (member, object->list) {
    meaning meant = meaning_of(letters_of(self->arena, member->key));
    bf_error ignored;
    if (meant < self->least || strchr("{[", *member->text.data))
      continue;
    json_t *value = bf_json_read(member->text, BF_JSON_REPAIR, &ignored);
    if (value && !bf_json_is_unreadable(value))
      consider(self, member->key, meant, value);
    json_decref(value);
  }
}

bf_saved_time bf_saved_time_of(bf_arena *arena, const bf_json_parts *object, bool is_reply,
                               bf_saved_time outer) {
  static const char *const about[] = {"meta", "metadata", "provenance", "source", "request", "headers"};
  bool has_url = false;
  BF_EACH (member, object->list)
    has_url |= strcasestr(member->key, "url") != NULL;
  /* A reply has times of its own, so there the name must be clear, unless a URL shows that it was annotated.
   */
  meaning least = is_reply && !has_url ? TIME_OF_SAVING : SOME_TIME;
  search self = {arena, least, .best = outer};
  consider_members(&self, object);
  BF_EACH (member, object->list) {
    if (bf_text_choice(letters_of(arena, member->key), about, BF_COUNT(about)) < 0)
      continue;
    bf_json_parts inner = bf_json_parts_of(arena, member->text);
    consider_members(&self, &inner);
  }
  return self.best;
}
