/* What libcurl leaves unread in a response: the Age, RateLimit and Link headers, and the first words of a
 * body that turns out to be a login page or a proxy's refusal. */
#include "private.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OPENING_BYTES = 100, TITLE_WITHIN_BYTES = 8192 };

/* ---- Time ---- */

bf_duration bf_age_of(const char *header) {
  if (!header)
    return 0;
  size_t digits = strspn(header, "0123456789");
  char after = header[digits + strspn(header + digits, " \t")];
  int64_t seconds = strtoll(header, NULL, 10);
  /* Of a list, the first member counts (RFC 9111, 5.1). */
  if (!digits || !seconds || (after && after != ','))
    return 0;
  /* Age is rounded down. Without one more second, a copy could seem newer than its original. */
  return (BF_MIN(seconds, BF_GREATEST_AGE / BF_SECOND - 1) + 1) * BF_SECOND;
}

bool bf_is_in_the_future(const char *last_modified, const char *date) {
  if (!last_modified)
    return false;
  time_t modified = curl_getdate(last_modified, NULL);
  time_t sent = date ? curl_getdate(date, NULL) : -1;
  return modified > bf_time_now() / BF_SECOND || (sent != -1 && modified > sent);
}

/* ---- RateLimit and Link ---- */

/* Both headers are lists of members, each an item and then parameters. This is where one of those ends. */
static const char *end_of_part(const char *at) {
  for (; *at && *at != ',' && *at != ';'; at++) {
    if (*at == '"')
      at = bf_text_or(strchr(at + 1, '"'), at);
    else if (*at == '<')
      at = bf_text_or(strchr(at, '>'), at);
  }
  return at;
}

/* Where the value of a member's parameter starts, or NULL. */
static const char *parameter(const char *member, const char *name) {
  for (const char *at = end_of_part(member); *at == ';'; at = end_of_part(at)) {
    at += strspn(at, "; \t");
    if (strncasecmp(at, name, strlen(name)) == 0 && at[strlen(name)] == '=')
      return at + strlen(name) + 1;
  }
  return NULL;
}

static const char *next_member(const char *member) {
  const char *at = end_of_part(member);
  while (*at == ';')
    at = end_of_part(at + 1);
  return *at ? at + strspn(at, ", \t") : NULL;
}

int64_t bf_rate_limit_wait(const char *value) {
  int64_t longest = 0;
  for (const char *member = value; member; member = next_member(member)) {
    const char *left = parameter(member, "r"), *reset = parameter(member, "t");
    if (reset && (!left || strtoll(left, NULL, 10) <= 0))
      longest = BF_MAX(longest, strtoll(reset, NULL, 10));
  }
  return longest;
}

char *bf_next_link(const char *value) {
  for (const char *member = value; member; member = next_member(member)) {
    const char *relation = parameter(member, "rel");
    if (!relation || *member != '<')
      continue;
    relation += *relation == '"';
    if (strncasecmp(relation, "next", strlen("next")) == 0 && strchr("\";, ", relation[strlen("next")]))
      return strndup(member + 1, strcspn(member + 1, ">"));
  }
  return NULL;
}

/* ---- The first words of a body ---- */

/* Returns where it stopped. */
static const char *add_words(bf_buffer *out, const char *at, const char *end, const char *secret) {
  size_t limit = out->size + OPENING_BYTES, secret_size = secret ? strlen(secret) : 0;
  while (at < end && out->size < limit) {
    if (secret_size && (size_t)(end - at) >= secret_size && memcmp(at, secret, secret_size) == 0) {
      bf_buffer_text(out, "***");
      at += secret_size;
    } else if (isspace((unsigned char)*at)) {
      if (++at < end && out->size && !isspace((unsigned char)*at))
        bf_buffer_char(out, ' ');
    } else {
      int32_t character = bf_text_next(&at, end);
      bf_text_add_character(out, character >= ' ' ? character : BF_REPLACEMENT_CHARACTER);
    }
  }
  return at;
}

void bf_first_words(bf_bytes body, const char *secret, char words[static BF_FIRST_WORDS_SIZE]) {
  *words = '\0';
  if (!body.size)
    return;
  bf_buffer out = {0};
  const char *end = body.data + body.size, *rest = add_words(&out, body.data, end, secret);
  size_t head = *bf_buffer_string(&out) == '<' ? BF_MIN(body.size, (size_t)TITLE_WITHIN_BYTES) : 0;
  const char *title = memmem(body.data, head, "<title", strlen("<title")),
             *title_end = memmem(body.data, head, "</title", strlen("</title"));
  if (title && title_end > title && title_end > rest) {
    if (title > rest)
      bf_buffer_text(&out, " ... ");
    add_words(&out, BF_MAX(title, rest), title_end, secret);
  }
  snprintf(words, BF_FIRST_WORDS_SIZE, "%s", bf_buffer_string(&out));
  bf_buffer_free(&out);
}
