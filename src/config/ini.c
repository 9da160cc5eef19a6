/* Splits INI text into sections and keys. inih does not report a section without keys, which here enables a
 * source. */
#include "private.h"

#include <ctype.h>
#include <string.h>

/* Text pasted from a page brings no-break spaces. */
static bool is_no_break_space(const char *text) {
  return strncmp(text, "\xC2\xA0", 2) == 0;
}

static char *trim(char *text) {
  while (isspace((unsigned char)*text) || is_no_break_space(text))
    text += is_no_break_space(text) ? 2 : 1;
  char *end = text + strlen(text);
  while (end > text) {
    if (isspace((unsigned char)end[-1]))
      end--;
    else if (end - text >= 2 && is_no_break_space(end - 2))
      end -= 2;
    else
      break;
  }
  *end = '\0';
  return text;
}

static bool is_blank_or_comment(const char *text) {
  text += strspn(text, " \t");
  return !*text || *text == '#' || *text == ';';
}

/* A comment after a value needs a space in front, so that a # in a password or URL stays. */
static char *parse_value(char *text) {
  text = trim(text);
  if (*text == '"' || *text == '\'') {
    for (char *closer = text; (closer = strchr(closer + 1, *text));) {
      if (is_blank_or_comment(closer + 1)) {
        *closer = '\0';
        return text + 1;
      }
    }
    return NULL;
  }
  bool quoted = false; /* as a value in a libpq keyword string may be */
  for (char *at = text; *at; at++) {
    quoted ^= *at == '\'';
    if (!quoted && isblank((unsigned char)*at) && is_blank_or_comment(at)) {
      *at = '\0';
      break;
    }
  }
  return text;
}

static bool parse_line(char *text, bf_ini_line *line, bf_error *error) {
  char *end = strchr(text, *text == '[' ? ']' : '=');
  if (*text == '[') {
    if (!end || !is_blank_or_comment(end + 1))
      return BF_FAIL(error, BF_ERROR_USAGE, "expected a section such as [source NAME]");
    *end = '\0';
    line->section = trim(text + 1);
    return true;
  }
  if (!end)
    return BF_FAIL(error, BF_ERROR_USAGE, "expected key = value");
  *end = '\0';
  line->key = trim(text);
  line->value = parse_value(end + 1);
  return line->value || BF_FAIL(error, BF_ERROR_USAGE, "a quote is not closed");
}

bool bf_ini_parse(bf_arena *arena, bf_bytes text, bf_ini *ini, bf_error *error) {
  char *at = bf_arena_copy(arena, text.data, text.size), *end = at + text.size;
  for (int number = 1; at < end; number++) {
    char *start = at;
    at += strcspn(at, "\r\n");
    bool has_nul = at < end && !*at, crlf = at[0] == '\r' && at[1] == '\n';
    *at = '\0';
    at += 1 + crlf;
    start = trim(start);
    if (!has_nul && is_blank_or_comment(start))
      continue;
    BF_PUSH(arena, *ini, (bf_ini_line){.number = number});
    if (has_nul)
      return BF_FAIL(error, BF_ERROR_USAGE, "a NUL byte: this is not a text file");
    if (!parse_line(start, &ini->items[ini->count - 1], error))
      return false;
  }
  return true;
}
