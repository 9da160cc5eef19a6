/* Parses JSON text into jansson values, repairing or refusing what is wrong as the mode says. Every function
 * moves `at` past what it takes. */
#include "base/json.h"

#include <math.h>

#include <string.h>

typedef struct {
  const char *start, *at, *end;
  bf_json_mode mode;
  size_t values;
  bf_buffer scratch; /* a stack: the keys of the open objects, then the token being read */
  bf_error *error;
} reader;

static json_t *read_value(reader *, int depth);

static json_t *malformed(reader *in, const char *expected) {
  if (in->at >= in->end)
    bf_error_set(in->error, BF_ERROR_MALFORMED, "the JSON is cut short after %td bytes", in->end - in->start);
  else
    bf_error_set(in->error, BF_ERROR_MALFORMED, "not JSON: expected %s at byte %td", expected,
                 in->at - in->start);
  return NULL;
}

static bool is_strict(const reader *in) {
  return in->mode == BF_JSON_STRICT;
}

static int peek(const reader *in) {
  return in->at < in->end ? (unsigned char)*in->at : -1;
}

static void skip_space(reader *in) {
  while (peek(in) == ' ' || peek(in) == '\n' || peek(in) == '\r' || peek(in) == '\t')
    in->at++;
}

static bool take(reader *in, char character) {
  bool found = peek(in) == character;
  in->at += found;
  return found;
}

static bool take_token(reader *in, char character) {
  skip_space(in);
  return take(in, character);
}

static bool take_word(reader *in, const char *word) {
  size_t size = strlen(word);
  bool found = (size_t)(in->end - in->at) >= size && memcmp(in->at, word, size) == 0;
  if (found)
    in->at += size;
  return found;
}

static bool take_digits(reader *in) {
  const char *first = in->at;
  while (peek(in) >= '0' && peek(in) <= '9')
    in->at++;
  return in->at > first;
}

/* Returns the code unit of a \uXXXX escape, or -1. */
static int32_t take_code_unit(reader *in) {
  char digits[5] = {0};
  if (in->end - in->at < 6 || memcmp(in->at, "\\u", 2) != 0)
    return -1;
  memcpy(digits, in->at + 2, 4);
  if (strspn(digits, "0123456789abcdefABCDEF") != 4)
    return -1;
  in->at += 6;
  return (int32_t)strtol(digits, NULL, 16);
}

enum { LONE_SURROGATE = -1, BAD_ESCAPE = -2 };

static int32_t take_escape(reader *in) {
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  if (in->end - in->at < 2)
    return BAD_ESCAPE;
  const char *letter = memchr(letters, in->at[1], sizeof letters - 1);
  if (letter) {
    in->at += 2;
    return meanings[letter - letters];
  }
  int32_t high = take_code_unit(in);
  if (high < 0)
    return BAD_ESCAPE;
  if (high < 0xD800 || high > 0xDFFF)
    return high;
  const char *after_high = in->at;
  int32_t low = take_code_unit(in);
  if (high < 0xDC00 && low >= 0xDC00 && low <= 0xDFFF)
    return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
  in->at = after_high;
  return LONE_SURROGATE;
}

/* Appends the rest of a string, after its opening quote, to the scratch buffer. False if it is broken. */
static bool read_characters(reader *in) {
  for (;;) {
    const char *plain = in->at, *at = in->at;
    while (at < in->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
      at++;
    bf_buffer_add(&in->scratch, plain, (size_t)(at - plain));
    in->at = at;
    if (take(in, '"'))
      return true;
    if (at == in->end || (is_strict(in) && peek(in) < ' '))
      return malformed(in, "a closing quote");
    int32_t character = peek(in) == '\\' ? take_escape(in) : bf_text_next(&in->at, in->end);
    if (character == BAD_ESCAPE || (is_strict(in) && character < 0))
      return malformed(in, "a valid character");
    if (character <= 0 && !is_strict(in))
      character = BF_REPLACEMENT_CHARACTER;
    bf_text_add_character(&in->scratch, character);
  }
}

static json_t *read_string(reader *in) {
  size_t mark = in->scratch.size;
  if (!read_characters(in))
    return NULL;
  json_t *string = json_stringn_nocheck(in->scratch.data + mark, in->scratch.size - mark);
  bf_buffer_resize(&in->scratch, mark);
  return string;
}

/* No repaired string holds a NUL, so one made of a NUL alone can stand for an unreadable number. */
static json_t *unreadable(reader *in) {
  if (is_strict(in))
    return malformed(in, "a finite number");
  return json_stringn_nocheck("", 1);
}

bool bf_json_is_unreadable(const json_t *value) {
  return json_is_string(value) && json_string_length(value) == 1 && !*json_string_value(value);
}

static json_t *convert_number(reader *in, const char *digits, bool whole) {
  int64_t integer;
  if (whole && bf_text_to_integer(digits, &integer))
    return json_integer(integer);
  double real = strtod(digits, NULL);
  if (!isfinite(real) || (whole && in->mode == BF_JSON_REPAIR))
    return unreadable(in);
  return json_real(real);
}

static json_t *read_number(reader *in) {
  const char *first = in->at;
  take(in, '-');
  if (!take(in, '0') && !take_digits(in)) {
    if (take_word(in, "NaN") || take_word(in, "Infinity"))
      return unreadable(in);
    return malformed(in, "a value");
  }
  const char *after_whole = in->at;
  if (take(in, '.') && !take_digits(in))
    return malformed(in, "a digit");
  if (take(in, 'e') || take(in, 'E')) {
    if (!take(in, '+'))
      take(in, '-');
    if (!take_digits(in))
      return malformed(in, "a digit");
  }
  size_t mark = in->scratch.size;
  bf_buffer_add(&in->scratch, first, (size_t)(in->at - first));
  json_t *number = convert_number(in, in->scratch.data + mark, in->at == after_whole);
  bf_buffer_resize(&in->scratch, mark);
  return number;
}

static bool read_element(reader *in, json_t *array, int depth) {
  return json_array_append_new(array, read_value(in, depth)) == 0;
}

static bool read_member(reader *in, json_t *object, int depth) {
  size_t mark = in->scratch.size;
  if (!take_token(in, '"'))
    return malformed(in, "a key");
  if (!read_characters(in))
    return false;
  size_t key_size = in->scratch.size - mark;
  if (is_strict(in) && json_object_getn(object, in->scratch.data + mark, key_size))
    return malformed(in, "each key once");
  if (!take_token(in, ':'))
    return malformed(in, "':'");
  json_t *value = read_value(in, depth);
  bool added = json_object_setn_new_nocheck(object, in->scratch.data + mark, key_size, value) == 0;
  bf_buffer_resize(&in->scratch, mark);
  return added;
}

static json_t *read_container(reader *in, char closer, int depth) {
  if (depth > BF_JSON_MAX_DEPTH) {
    bf_error_set(in->error, BF_ERROR_LIMIT, "the JSON nests deeper than the limit of %d", BF_JSON_MAX_DEPTH);
    return NULL;
  }
  json_t *container = closer == ']' ? json_array() : json_object();
  if (take_token(in, closer))
    return container;
  while (closer == ']' ? read_element(in, container, depth) : read_member(in, container, depth)) {
    if (take_token(in, closer))
      return container;
    if (!take(in, ',')) {
      malformed(in, "','");
      break;
    }
  }
  json_decref(container);
  return NULL;
}

static json_t *read_value(reader *in, int depth) {
  if (++in->values > BF_JSON_MAX_VALUES && in->mode != BF_JSON_TRUSTED) {
    bf_error_set(in->error, BF_ERROR_LIMIT, "the JSON has more values than the limit of %d",
                 BF_JSON_MAX_VALUES);
    return NULL;
  }
  if (take_token(in, '"'))
    return read_string(in);
  if (take(in, '{'))
    return read_container(in, '}', depth + 1);
  if (take(in, '['))
    return read_container(in, ']', depth + 1);
  if (take_word(in, "null"))
    return json_null();
  if (take_word(in, "true"))
    return json_true();
  if (take_word(in, "false"))
    return json_false();
  return read_number(in);
}

json_t *bf_json_read(bf_bytes text, bf_json_mode mode, bf_error *error) {
  reader in = {text.data, text.data, text.data + text.size, .mode = mode, .error = error};
  take_word(&in, "\xEF\xBB\xBF");
  json_t *value = read_value(&in, 0);
  skip_space(&in);
  if (value && in.at < in.end) {
    json_decref(value);
    value = malformed(&in, "the end");
  }
  bf_buffer_free(&in.scratch);
  return value;
}

json_t *bf_json_read_text(const char *text) {
  bf_error ignored;
  if (!text)
    return NULL;
  return bf_json_read(bf_bytes_of(text), BF_JSON_TRUSTED, &ignored);
}
