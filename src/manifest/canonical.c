/* Writes JSON: in the canonical form that digests are taken of, and in a form for people to read. Numbers are
 * the hard part, since both forms need the shortest decimal that reads back as the same double. */
#include "base/json.h"
#include "manifest/manifest.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include <string.h>

enum { MEMBERS_ON_STACK = 16 };

/* The value is digits * 10^exponent. */
typedef struct {
  uint64_t digits;
  int exponent;
} decimal;

static decimal round_to_digits(double value, int count) {
  char text[32];
  snprintf(text, sizeof text, "%.*e", count - 1, value);
  decimal rounded = {0};
  const char *at = text;
  for (; *at != 'e'; at++)
    if (*at >= '0' && *at <= '9')
      rounded.digits = rounded.digits * 10 + (uint64_t)(*at - '0');
  rounded.exponent = (int)strtol(at + 1, NULL, 10) - (count - 1);
  return rounded;
}

static bool reads_back_as(decimal candidate, double value) {
  char text[40];
  snprintf(text, sizeof text, "%llue%d", (unsigned long long)candidate.digits, candidate.exponent);
  return strtod(text, NULL) == value;
}

/* Most measurements have a few decimals. Both operands are exact, so the division rounds as strtod does. */
static bool find_short_decimal(double value, decimal *found) {
  const double scale = 1e9, scaled = round(value * scale);
  if (scaled >= 1e15)
    return false;
  *found = (decimal){(uint64_t)scaled, -9};
  return scaled / scale == value;
}

static decimal shortest_decimal(double value) {
  decimal found;
  if (value <= (double)BF_JSON_MAX_INTEGER && value == floor(value))
    return (decimal){(uint64_t)value, 0};
  if (find_short_decimal(value, &found))
    return found;
  /* A normal double's shortest form is a prefix of its 15 digits, if it has that few. */
  for (int count = value < DBL_MIN ? 1 : DBL_DIG; count < DBL_DECIMAL_DIG; count++) {
    found = round_to_digits(value, count);
    if (reads_back_as(found, value))
      return found;
    /* Above a power of two the gap is twice as wide, so the farther neighbour may still read back. */
    found.digits++;
    if (reads_back_as(found, value))
      return found;
  }
  return round_to_digits(value, DBL_DECIMAL_DIG);
}

static void add_zeros(bf_buffer *out, int count) {
  for (; count > 0; count--)
    bf_buffer_char(out, '0');
}

void bf_canonical_add_number(bf_buffer *out, double value) {
  if (value < 0)
    bf_buffer_char(out, '-');
  decimal number = shortest_decimal(fabs(value));
  for (; number.digits && number.digits % 10 == 0; number.digits /= 10)
    number.exponent++;
  char room[24] = {0}, *digits = room + sizeof room - 1;
  do
    *--digits = (char)('0' + number.digits % 10);
  while (number.digits /= 10);

  int count = (int)strlen(digits), point = count + number.exponent;
  if (point > 21 || point <= -6) {
    bf_buffer_format(out, "%c%s%se%+d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
  } else if (point >= count) {
    bf_buffer_text(out, digits);
    add_zeros(out, point - count);
  } else if (point > 0) {
    bf_buffer_add(out, digits, (size_t)point);
    bf_buffer_char(out, '.');
    bf_buffer_text(out, digits + point);
  } else {
    bf_buffer_text(out, "0.");
    add_zeros(out, -point);
    bf_buffer_text(out, digits);
  }
}

void bf_canonical_add_string(bf_buffer *out, bf_bytes text) {
  static const char special[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
  size_t plain = 0;
  bf_buffer_char(out, '"');
  for (size_t i = 0; i < text.size; i++) {
    unsigned char byte = (unsigned char)text.data[i];
    if (byte >= ' ' && byte != '"' && byte != '\\')
      continue;
    bf_buffer_add(out, text.data + plain, i - plain);
    plain = i + 1;
    const char *known = memchr(special, byte, sizeof special - 1);
    if (known)
      bf_buffer_format(out, "\\%c", letters[known - special]);
    else
      bf_buffer_format(out, "\\u%04x", byte);
  }
  bf_buffer_add(out, text.data + plain, text.size - plain);
  bf_buffer_char(out, '"');
}

typedef struct {
  bf_bytes key;
  const json_t *value;
} member;

static int compare_members(const void *left, const void *right) {
  return bf_text_compare_utf16(((const member *)left)->key, ((const member *)right)->key);
}

static void add_object(bf_buffer *out, json_t *object) {
  member few[MEMBERS_ON_STACK];
  size_t count = 0, size = json_object_size(object);
  member *members = few;
  if (size > MEMBERS_ON_STACK)
    members = bf_alloc(size * sizeof *members);
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
    members[count++] =
        (member){{json_object_iter_key(at), json_object_iter_key_len(at)}, json_object_iter_value(at)};
  qsort(members, count, sizeof *members, compare_members);

  bf_buffer_char(out, '{');
  for (size_t i = 0; i < count; i++) {
    if (i)
      bf_buffer_char(out, ',');
    bf_canonical_add_string(out, members[i].key);
    bf_buffer_char(out, ':');
    bf_canonical_add(out, members[i].value);
  }
  bf_buffer_char(out, '}');
  if (members != few)
    free(members);
}

static void add_array(bf_buffer *out, const json_t *array) {
  bf_buffer_char(out, '[');
  for (size_t i = 0; i < json_array_size(array); i++) {
    if (i)
      bf_buffer_char(out, ',');
    bf_canonical_add(out, json_array_get(array, i));
  }
  bf_buffer_char(out, ']');
}

void bf_canonical_add(bf_buffer *out, const json_t *value) {
  if (json_is_object(value))
    add_object(out, (json_t *)value);
  else if (json_is_array(value))
    add_array(out, value);
  else if (json_is_string(value))
    bf_canonical_add_string(out, (bf_bytes){json_string_value(value), json_string_length(value)});
  else if (json_is_number(value))
    bf_canonical_add_number(out, json_number_value(value));
  else if (json_is_boolean(value))
    bf_buffer_text(out, json_is_true(value) ? "true" : "false");
  else
    bf_buffer_text(out, "null");
}

char *bf_canonical_text(bf_arena *arena, const json_t *value) {
  if (!value)
    return NULL;
  bf_buffer text = {0};
  bf_canonical_add(&text, value);
  return bf_buffer_finish(&text, arena);
}

char *bf_canonical_text_of_new(bf_arena *arena, json_t *value) {
  char *text = bf_canonical_text(arena, value);
  json_decref(value);
  return text;
}

/* ---- For people ---- */

enum { FLAT = -1 };

static void write_value(bf_buffer *, json_t *, int depth);

static void start_line(bf_buffer *out, int depth) {
  if (depth != FLAT)
    bf_buffer_format(out, "\n%*s", 2 * depth, "");
}

static void write_container(bf_buffer *out, json_t *container, int depth) {
  bool is_object = json_is_object(container);
  size_t count = is_object ? json_object_size(container) : json_array_size(container);
  void *at = json_object_iter(container);
  int inner = depth;
  if (depth != FLAT)
    inner++;
  bf_buffer_char(out, is_object ? '{' : '[');
  for (size_t i = 0; i < count; i++, at = json_object_iter_next(container, at)) {
    if (i)
      bf_buffer_char(out, ',');
    start_line(out, inner);
    if (is_object) {
      bf_text_add_quoted(out, json_object_iter_key(at));
      bf_buffer_text(out, depth == FLAT ? ":" : ": ");
      write_value(out, json_object_iter_value(at), inner);
    } else {
      write_value(out, json_array_get(container, i), inner);
    }
  }
  if (count)
    start_line(out, depth);
  bf_buffer_char(out, is_object ? '}' : ']');
}

static void write_value(bf_buffer *out, json_t *value, int depth) {
  if (json_is_object(value) || json_is_array(value))
    write_container(out, value, depth);
  else if (json_is_string(value))
    bf_text_add_quoted(out, json_string_value(value));
  else if (json_is_integer(value))
    bf_buffer_format(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
  else
    bf_canonical_add(out, value);
}

void bf_json_write(bf_buffer *out, const json_t *value, bool indented) {
  write_value(out, (json_t *)value, indented ? 0 : FLAT);
}
