/* UTF-8 text: repairing, escaping, cutting and comparing it. Nothing here can fail, since error.c uses it. */
#include "base/base.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

static bool is_continuation(char byte) {
  return ((unsigned char)byte & 0xC0) == 0x80;
}

int32_t bf_text_next(const char **at, const char *end) {
  int32_t character = -1;
  utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)*at, end - *at, &character);
  *at += BF_MAX(size, 1);
  return character;
}

size_t bf_text_valid_size(bf_bytes text) {
  for (size_t i = 0; i < text.size; i++) {
    if ((signed char)text.data[i] >= 0)
      continue;
    const char *at = text.data + i;
    if (bf_text_next(&at, text.data + text.size) < 0)
      return i;
    i = (size_t)(at - text.data) - 1;
  }
  return text.size;
}

bool bf_text_is_utf8(const char *text) {
  return !text[bf_text_valid_size(bf_bytes_of(text))];
}

void bf_text_add_character(bf_buffer *out, int32_t character) {
  utf8proc_uint8_t bytes[4];
  bf_buffer_add(out, bytes, (size_t)utf8proc_encode_char(character, bytes));
}

void bf_text_add_valid(bf_buffer *out, bf_bytes bytes) {
  for (const char *at = bytes.data, *end = at + bytes.size; at < end;) {
    int32_t character = bf_text_next(&at, end);
    if (character <= 0)
      character = BF_REPLACEMENT_CHARACTER;
    bf_text_add_character(out, character);
  }
}

const char *bf_text_valid_copy(bf_arena *arena, const char *text) {
  bf_buffer valid = {0};
  bf_text_add_valid(&valid, bf_bytes_of(text));
  return bf_buffer_finish(&valid, arena);
}

/* Controls, line separators, and the overrides that reverse the rest of a line. */
static bool steers_output(int32_t c) {
  return c < 0x20 || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static bool never_needs_escape(char byte) {
  return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

static void add_escaped(bf_buffer *out, const char *text, bool quoted) {
  for (const char *end = text + strlen(text); text < end;) {
    const char *plain = text;
    while (never_needs_escape(*text))
      text++;
    bf_buffer_add(out, plain, (size_t)(text - plain));
    if (text == end)
      break;
    int32_t character = bf_text_next(&text, end);
    if (character < 0)
      bf_text_add_character(out, BF_REPLACEMENT_CHARACTER);
    else if (character == '\n')
      bf_buffer_text(out, "\\n");
    else if (steers_output(character))
      bf_buffer_format(out, "\\u%04x", (unsigned)character);
    else if (quoted && (character == '"' || character == '\\'))
      bf_buffer_format(out, "\\%c", character);
    else
      bf_text_add_character(out, character);
  }
}

void bf_text_add_printable(bf_buffer *out, const char *text) {
  add_escaped(out, text, false);
}

void bf_text_add_quoted(bf_buffer *out, const char *text) {
  bf_buffer_char(out, '"');
  add_escaped(out, text, true);
  bf_buffer_char(out, '"');
}

const char *bf_url_escape(bf_arena *arena, const char *text, const char *kept) {
  if (!text)
    return NULL;
  bf_buffer escaped = {0};
  for (; *text; text++) {
    if (strchr(BF_URL_UNRESERVED, *text) || strchr(kept, *text))
      bf_buffer_char(&escaped, *text);
    else
      bf_buffer_format(&escaped, "%%%02X", (unsigned char)*text);
  }
  return bf_buffer_finish(&escaped, arena);
}

size_t bf_text_length(const char *text) {
  size_t length = 0;
  for (; *text; text++)
    length += !is_continuation(*text);
  return length;
}

size_t bf_text_prefix_characters(const char *text, size_t characters) {
  size_t size = 0;
  for (; text[size]; size++)
    if (!is_continuation(text[size]) && characters-- == 0)
      break;
  return size;
}

size_t bf_text_prefix_bytes(const char *text, size_t bytes) {
  size_t size = strnlen(text, bytes);
  while (size > 0 && is_continuation(text[size]))
    size--;
  return size;
}

bool bf_text_equal(const char *a, const char *b) {
  return a == b || (a && b && strcmp(a, b) == 0);
}

/* UTF-8 sorts like UTF-16, except that U+E000 to U+FFFF (lead bytes EE and EF) follow the surrogate pairs. */
static int utf16_weight(char byte) {
  int value = (unsigned char)byte;
  if (value == 0xEE || value == 0xEF)
    return value + 0x100;
  return value;
}

int bf_text_compare_utf16(bf_bytes a, bf_bytes b) {
  for (size_t i = 0; i < a.size && i < b.size; i++)
    if (a.data[i] != b.data[i])
      return utf16_weight(a.data[i]) - utf16_weight(b.data[i]);
  return BF_COMPARE(a.size, b.size);
}

bool bf_text_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

char *bf_lower_case(bf_arena *arena, const char *text) {
  char *lower = bf_arena_text(arena, text);
  for (char *at = lower; *at; at++)
    *at = (char)tolower((unsigned char)*at);
  return lower;
}

int bf_text_choice(const char *text, const char *const *choices, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (bf_text_equal(text, choices[i]))
      return (int)i;
  return -1;
}

bool bf_text_is_one_of(const char *text, const char *words) {
  while (text && *words) {
    size_t size = strcspn(words, " ");
    if (size && strlen(text) == size && memcmp(words, text, size) == 0)
      return true;
    words += size + strspn(words + size, " ");
  }
  return false;
}

bool bf_text_to_integer(const char *text, int64_t *value) {
  const char *digits = text + (*text == '-' || *text == '+');
  if (!*digits || digits[strspn(digits, "0123456789")])
    return false;
  errno = 0;
  *value = strtoll(text, NULL, 10);
  return errno == 0;
}

bf_match bf_text_match(const char *pattern, const char *key, const char *name) {
  if (strcmp(pattern, key) == 0 || strcasecmp(pattern, name) == 0)
    return BF_MATCH_EXACT;
  bool is_glob = strpbrk(pattern, "*?[");
  if (is_glob && (fnmatch(pattern, name, FNM_CASEFOLD) == 0 || fnmatch(pattern, key, 0) == 0))
    return BF_MATCH_GLOB;
  if (!is_glob && strcasestr(name, pattern))
    return BF_MATCH_PART;
  return BF_MATCH_NONE;
}
