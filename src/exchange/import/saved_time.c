/* Finds the time at which a reply was saved, among the members that someone wrote around it. A member counts
 * by what its name suggests and by whether its value is a time. */

#include "private.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

/* How surely a member's name means the time of saving. An unknown name leaves that to its value. */
typedef enum { ANOTHER_TIME, UNKNOWN, SOME_TIME, TIME_OF_SAVING } meaning;

/* Moves past every one of the words that comes next, and says whether any did. */
static bool skip_words(const char **at, const char *words) {
  const char *start = *at;
  for (const char *word = words; *word;) {
    size_t size = strcspn(word, " ");
    bool found = strncmp(*at, word, size) == 0;
    *at += found ? size : 0;
    word = found ? words : word + size + (word[size] == ' ');
  }
  return *at > start;
}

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
  static const char time_words[] = "timestamp time date at on utc iso unix epoch ms ts when asof";
  static const char *const of_other_times[] = {"expir", "modif", "submi",   "since",
                                               "until", "next",  "deadline"};
  for (size_t i = 0; i < BF_COUNT(of_other_times); i++)
    if (strstr(name, of_other_times[i]))
      return ANOTHER_TIME;
  bool says_time = skip_words(&name, time_words);
  bool says_saving =
      skip_words(&name, "fetched fetch retrieved retrieval saved captured capture downloaded "
                        "download scraped scrape crawled accessed collected snapshotted snapshot "
                        "pulled polled queried requested received archived checked");
  says_time |= skip_words(&name, "created generated recorded observed exported");
  says_time |= skip_words(&name, time_words);
  if (*name || (!says_saving && !says_time))
    return UNKNOWN;
  return says_saving ? TIME_OF_SAVING : SOME_TIME;
}

/* Only forms that can be read in one way: day and month never stand as two numbers before the year. */
static bf_time time_in_text(const char *text) {
  static const char *const formats[] = {"%Y-%m-%d",          "%Y%m%dT%H%M%SZ",      "%Y-%m-%dT%H-%M-%SZ",
                                        "%Y/%m/%d %H:%M:%S", "%a, %d %b %Y %T GMT", "%a %b %d %T UTC %Y"};
  bf_time time;
  if (bf_time_parse(text, &time))
    return time;
  for (size_t i = 0; i < BF_COUNT(formats); i++) {
    struct tm parts = {0};
    const char *end = strptime(text, formats[i], &parts);
    int day = parts.tm_mday;
    time = timegm(&parts) * BF_SECOND;
    if (end && !*end && time > 0 && parts.tm_mday == day)
      return time;
  }
  return BF_NONE;
}

/* Seconds or milliseconds since 1970. Any other number is a count or a duration. */
static bf_time time_in(const json_t *value) {
  double number = bf_json_as_number(value);
  if (number >= 1e9 && number < 1e10)
    return (bf_time)(number * 1e6 + 0.5);
  if (number >= 1e12 && number < 1e13)
    return (bf_time)(number * 1e3);
  return bf_json_as_text(value) ? time_in_text(bf_json_as_text(value)) : BF_NONE;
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
  bf_saved_time found = {time_in(value)};
  bool is_time = found.time != BF_NONE;
  if (meant == UNKNOWN && (!is_time || found.time > bf_time_now()))
    return;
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
    bool may_be_time = meant >= self->least && (meant != UNKNOWN || *member->text.data == '"');
    json_t *value = may_be_time ? bf_json_read(member->text, BF_JSON_REPAIR, &ignored) : NULL;
    if (value)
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
  /* A reply has other times too, so there the name must be clear. In a wrapper with a URL, any time will do.
   */
  meaning least = SOME_TIME;
  if (is_reply && !has_url)
    least = TIME_OF_SAVING;
  else if (!is_reply && has_url && outer.time == BF_NONE)
    least = UNKNOWN;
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
