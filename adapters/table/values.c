/* Names, numbers, units and shapes as people and their programs write them. */
#include "private.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

/* ---- Names ---- */

/* The size of the white space character at the start or the end of the text, or 0. */
static size_t space_at(bf_bytes text, bool at_end) {
  static const char *const wide[] = {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x8B", "\xEF\xBB\xBF"};
  if (!text.size)
    return 0;
  unsigned char edge = (unsigned char)text.data[at_end ? text.size - 1 : 0];
  if (edge < 0x80)
    return isspace(edge) != 0;
  for (size_t i = 0; i < BF_COUNT(wide); i++) {
    size_t size = strlen(wide[i]);
    if (size <= text.size && memcmp(text.data + (at_end ? text.size - size : 0), wide[i], size) == 0)
      return size;
  }
  return 0;
}

char *table_trim(bf_arena *arena, bf_bytes text) {
  for (size_t size; (size = space_at(text, false));)
    text = (bf_bytes){text.data + size, text.size - size};
  for (size_t size; (size = space_at(text, true));)
    text.size -= size;
  return bf_arena_copy(arena, text.size ? text.data : "", text.size);
}

/* So that latency_us, "Latency (µs)" and "LATENCY US" are one name. */
table_name table_name_of(bf_arena *arena, const char *text) {
  const char *name = table_trim(arena, bf_bytes_of(text));
  char *folded = bf_arena_text(arena, name), *to = folded;
  for (const char *at = name, *end = name + strlen(name); at < end;) {
    size_t space = space_at((bf_bytes){at, (size_t)(end - at)}, false);
    if (space || strchr("_-()[]#", *at)) {
      at += BF_MAX(space, 1);
    } else if (bf_text_starts_with(at, "µ") || bf_text_starts_with(at, "μ")) {
      *to++ = 'u';
      at += strlen("µ");
    } else {
      *to++ = (char)tolower((unsigned char)*at++);
    }
  }
  *to = '\0';
  return (table_name){name, folded};
}

/* ---- Units and numbers ---- */

double table_unit_size(bf_arena *arena, const char *unit) {
  static const struct {
    const char *names;
    double size;
  } units[] = {{"s sec secs second seconds", 1e9},
               {"ms msec msecs msecond millisecond milliseconds", 1e6},
               {"us usec usecs usecond microsecond microseconds", 1e3},
               {"ns nsec nsecs nsecond nanosecond nanoseconds", 1}};
  const char *folded = table_name_of(arena, unit).folded;
  for (size_t i = 0; *folded && i < BF_COUNT(units); i++)
    if (bf_text_is_one_of(folded, units[i].names))
      return units[i].size;
  return 0;
}

/* The size of a mark that can only group digits, as in 1 234 and 1'234, or 0. */
static size_t group_mark_at(const char *text) {
  static const char *const marks[] = {" ", "'", "’", "\xC2\xA0", "\xE2\x80\xAF"};
  for (size_t i = 0; i < BF_COUNT(marks); i++)
    if (bf_text_starts_with(text, marks[i]) && strspn(text + strlen(marks[i]), DIGITS) == 3)
      return strlen(marks[i]);
  return 0;
}

/* Whether the first `size` characters are like 12,345,678, with that mark. */
static bool is_grouped(const char *digits, size_t size, char mark) {
  size_t at = strspn(digits, DIGITS);
  if (!at || at > 3 || *digits == '0' || at >= size)
    return false;
  while (at < size && digits[at] == mark && strspn(digits + at + 1, DIGITS) == 3)
    at += 4;
  return at == size;
}

/* Which of the marks in the digits is the decimal one: '.' or ',', 0 for none, and '?' for no number. */
static int decimal_mark(const char *digits, table_comma comma, table_number *number) {
  size_t size = strlen(digits), first = strcspn(digits, ".,"), last = size;
  if (first == size)
    return 0;
  while (isdigit((unsigned char)digits[--last]))
    continue;
  char mark = digits[last];
  table_comma if_decimal = mark == ',' ? TABLE_COMMA_DECIMAL : TABLE_COMMA_GROUPS;
  if (digits[first] != mark) {
    number->shows = if_decimal;
    return is_grouped(digits, last, digits[first]) ? mark : '?';
  }
  bool may_group = is_grouped(digits, size, mark);
  if (first != last) {
    number->shows = mark == ',' ? TABLE_COMMA_GROUPS : TABLE_COMMA_DECIMAL;
    return may_group ? 0 : '?';
  }
  if (mark == '.') {
    number->is_ambiguous = may_group && comma == TABLE_COMMA_DECIMAL;
    return mark;
  }
  if (!may_group)
    number->shows = TABLE_COMMA_DECIMAL;
  number->is_ambiguous = may_group && comma == TABLE_COMMA_UNKNOWN;
  return may_group && comma == TABLE_COMMA_GROUPS ? 0 : mark;
}

bool table_read_number(bf_arena *arena, const char *text, table_comma comma, table_number *number) {
  *number = (table_number){0};
  char *plain = bf_arena_text(arena, text), *to = plain;
  if (*text == '-' || *text == '+')
    *to++ = *text++;
  char *digits = to;
  while (*text && strchr(DIGITS ".,", *text)) {
    *to++ = *text++;
    text += group_mark_at(text);
  }
  *to = '\0';
  int mark = decimal_mark(digits, comma, number);
  if (mark == '?' || !strpbrk(digits, DIGITS))
    return false;
  to = digits;
  for (const char *at = digits; *at; at++)
    if (*at == mark || isdigit((unsigned char)*at))
      *to++ = (char)(*at == mark ? '.' : *at);
  if (*text == 'e' || *text == 'E') {
    size_t start = text[1] == '-' || text[1] == '+' ? 2 : 1, size = strspn(text + start, DIGITS);
    size = size ? start + size : 0;
    to = mempcpy(to, text, size);
    text += size;
  }
  *to = '\0';
  number->value = strtold(plain, NULL);
  number->rest = table_trim(arena, bf_bytes_of(text));
  return true;
}

/* ---- Shapes ---- */

/* A new value, or NULL for an absent one. The text decides, so that 4096, 4096.0 and "4096" are one size. */
static json_t *value_of(bf_arena *arena, const char *text, table_comma comma) {
  if (!*text || bf_text_is_one_of(text, "null NULL None"))
    return NULL;
  if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
    return json_boolean(strcasecmp(text, "true") == 0);
  /* "2,4" is a pair, and "1.0.2" a version, unless the table is known to write numbers in that way. */
  table_number number;
  bool is_plain = !strchr(text, ' ') && (comma || !strchr(text, ','));
  if (!is_plain || !table_read_number(arena, text, comma, &number) || *number.rest ||
      (number.shows && number.shows != comma) || !(fabsl(number.value) <= (long double)BF_JSON_MAX_INTEGER))
    return json_string(text);
  if (number.value == floorl(number.value))
    return json_integer((json_int_t)number.value);
  return json_real((double)number.value);
}

bool table_shape_add(bf_arena *arena, json_t *shape, const char *name, const char *text, table_comma comma,
                     bf_error *error) {
  json_t *value = value_of(arena, text, comma), *before = json_object_get(shape, name);
  if (!value)
    return true;
  bool differs = before && !json_equal(before, value);
  json_object_set_new(shape, name, value);
  if (!*name)
    return BF_FAIL(error, BF_ERROR_INVALID, "the value '%.100s' has no name", text);
  if (strchr(name, '\x1B') || strchr(text, '\x1B'))
    return BF_FAIL(error, BF_ERROR_INVALID, "it has a terminal's colour codes");
  if (differs)
    return BF_FAIL(error, BF_ERROR_INVALID, "the shape has two different values for %.100s", name);
  return true;
}

static bool add_members(bf_arena *arena, json_t *shape, const json_t *object, bf_error *error) {
  json_t *leaves = bf_json_flatten(object), *leaf;
  const char *name;
  bool done = true;
  json_object_foreach (leaves, name, leaf) {
    const char *text = json_string_value(leaf);
    if (!text)
      text = bf_canonical_text(arena, leaf);
    done = done && table_shape_add(arena, shape, table_trim(arena, bf_bytes_of(name)),
                                   table_trim(arena, bf_bytes_of(text)), TABLE_COMMA_UNKNOWN, error);
  }
  json_decref(leaves);
  return done;
}

static const char *unquoted(bf_arena *arena, const char *start, const char *end) {
  char *text = table_trim(arena, (bf_bytes){start, (size_t)(end - start)});
  size_t size = strlen(text);
  if (size < 2 || !strchr("'\"", *text) || text[size - 1] != *text)
    return text;
  text[size - 1] = '\0';
  return text + 1;
}

/* Whether a name and the sign come next. */
static bool starts_pair(const char *text, char sign) {
  size_t size = strcspn(text, ",; \t\n=:");
  return size && text[size + strspn(text + size, " ")] == sign;
}

/* A value ends where the next pair begins, so that dims=(1, 2) and dtype=torch.float16 stay whole. */
static const char *end_of_value(const char *at, char sign) {
  for (int depth = 0; *at; at++) {
    depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    size_t gap = strspn(at, ",; \t\n");
    if (gap && depth <= 0 && (!at[gap] || starts_pair(at + gap, sign)))
      break;
    at += gap ? gap - 1 : 0;
  }
  return at;
}

static bool add_pairs(bf_arena *arena, json_t *shape, const char *text, char sign, bf_error *error) {
  while (*(text += strspn(text, ",; \t\n"))) {
    const char *middle = strchr(text, sign), *end = middle ? end_of_value(middle + 1, sign) : NULL;
    if (!middle)
      return BF_FAIL(error, BF_ERROR_INVALID, "'%.100s' is not name=value", text);
    if (!table_shape_add(arena, shape, unquoted(arena, text, middle), unquoted(arena, middle + 1, end),
                         TABLE_COMMA_UNKNOWN, error))
      return false;
    text = end;
  }
  return true;
}

bool table_shape_add_cell(bf_arena *arena, json_t *shape, const char *column, const char *text,
                          table_comma comma, bf_error *error) {
  if (*text != '{' && strchr(text, '='))
    return add_pairs(arena, shape, text, '=', error);
  if (*text != '{')
    return table_shape_add(arena, shape, column, text, comma, error);
  json_t *object = bf_json_read(bf_bytes_of(text), BF_JSON_STRICT, error);
  size_t size = strlen(text);
  bool done = object && add_members(arena, shape, object, error);
  /* Python's csv module writes a dictionary as Python does. */
  if (!object && text[1] == '\'' && text[size - 1] == '}')
    done = add_pairs(arena, shape, bf_arena_copy(arena, text + 1, size - 2), ':', error);
  json_decref(object);
  return done;
}
