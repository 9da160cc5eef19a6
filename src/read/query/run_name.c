#include "private.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void unescape(char *text) {
  char *out = text;
  for (; *text; text++, out++) {
    bool is_escape = *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
    *out = *text;
    if (is_escape)
      *out = (char)strtol((char[]){text[1], text[2], 0}, NULL, 16);
    text += is_escape ? 2 : 0;
  }
  *out = 0;
}

static char *name_in_link(char *link) {
  static const char *const routes[] = {"/runs/", "/compare/", "/why/"};
  for (size_t i = 0; i < BF_COUNT(routes); i++) {
    char *name = strstr(link, routes[i]);
    if (name) {
      name += strlen(routes[i]);
      name[strcspn(name, "?#")] = 0;
      unescape(name);
      return name;
    }
  }
  return link;
}

/* Spaces include those that do not break, which come along when text is copied from a page. */
static char *without_padding(char *text) {
  const char *end = text + strlen(text), *start = NULL, *stop = text;
  for (const char *at = text; at < end;) {
    const char *before = at;
    int32_t character = bf_text_next(&at, end);
    if (character != 0xA0 && (character < 0 || character > ' ')) {
      start = start ? start : before;
      stop = at;
    }
  }
  text[stop - text] = 0;
  return start ? text + (start - text) : text;
}

/* From #7 or 007. Anything but a number stays as it is. */
static const char *plain_number(const char *text) {
  const char *digits = text + (*text == '#');
  if (!*digits || digits[strspn(digits, "0123456789")])
    return text;
  while (*digits == '0' && digits[1])
    digits++;
  return digits;
}

const char *bf_plain_run_name(bf_arena *arena, const char *typed) {
  char *name = name_in_link(without_padding(bf_arena_text(arena, typed)));
  char *joint = name + strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (joint == name || !*joint || !strchr("-_ /", *joint))
    return plain_number(name);
  const char *rest = plain_number(joint + 1);
  if (!isdigit((unsigned char)*rest))
    return name;
  *joint = 0;
  for (char *at = name; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return bf_arena_format(arena, "%s/%s", name, rest);
}
