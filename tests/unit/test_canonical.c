#include "base/json.h"
#include "base/stream.h"
#include "manifest/manifest.h"
#include "unit.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bf_arena arena;

static const char *canonical(json_t *taken) {
  assert_non_null(taken);
  return bf_canonical_text_of_new(&arena, taken);
}

static const char *canonical_of(const char *text, bf_json_mode mode) {
  bf_error error;
  return canonical(bf_json_read(bf_bytes_of(text), mode, &error));
}

static double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* Any bits, a measurement with a few decimals, or a power of two. */
static double random_double(void) {
  switch (random_between(0, 2)) {
  case 0: {
    double value = double_of(random_bits());
    return isfinite(value) ? value : DBL_MAX;
  }
  case 1:
    return (double)random_between(-99999999999, 99999999999) / pow(10, (double)random_between(0, 12));
  default:
    return ldexp(1, (int)random_between(-1074, 1023));
  }
}

static const char *random_text(void) {
  static const int32_t ranges[][2] = {
      {1, 0x7F}, {'a', 'c'}, {0x80, 0xD7FF}, {0xE000, 0xFFFF}, {0x10000, 0x10FFFF}};
  bf_buffer text = {0};
  for (int64_t left = random_between(0, 4); left > 0; left--) {
    const int32_t *range = ranges[random_bits() % BF_COUNT(ranges)];
    bf_text_add_character(&text, (int32_t)random_between(range[0], range[1]));
  }
  return bf_buffer_finish(&text, &arena);
}

static json_t *random_value(int depth) {
  int64_t kind = random_between(0, depth ? 5 : 3);
  if (kind < 2)
    return kind ? json_string(random_text()) : json_real(random_double());
  if (kind < 4)
    return kind == 2 ? json_null() : json_boolean(random_between(0, 1));
  json_t *container = kind == 4 ? json_array() : json_object();
  for (int64_t left = random_between(0, 20); left > 0; left--) {
    json_t *member = random_value(depth - 1);
    assert_int_equal(kind == 4 ? json_array_append_new(container, member)
                               : json_object_set_new(container, random_text(), member),
                     0);
  }
  return container;
}

static int significant_digits(const char *number) {
  int count = 0, zeros = 0;
  for (number += strspn(number, "-0."); *number && *number != 'e'; number++) {
    count += *number != '.';
    zeros = *number == '0' ? zeros + 1 : *number == '.' ? zeros : 0;
  }
  return count - zeros;
}

TEST(numbers_read_back_and_no_shorter_one_does) {
  for (int i = 0; i < 20000; i++) {
    double value = random_double();
    const char *text = canonical(json_real(value));
    assert_true(strtod(text, NULL) == value);
    int digits = significant_digits(text);
    if (digits > 1)
      assert_true(strtod(bf_arena_format(&arena, "%.*e", digits - 2, value), NULL) != value);
  }
}

TEST(notation_changes_where_ecmascript_does) {
  assert_string_equal(canonical_of("[1e21,1e20,1e-6,1e-7,-0.0,1.0,6e-08]", BF_JSON_STRICT),
                      "[1e+21,100000000000000000000,0.000001,1e-7,0,1,6e-8]");
}

TEST(spelling_and_key_order_make_no_difference) {
  static const size_t spellings[] = {JSON_INDENT(2), JSON_ENSURE_ASCII | JSON_ESCAPE_SLASH, JSON_SORT_KEYS};
  for (int i = 0; i < 300; i++) {
    json_t *value = random_value(2);
    const char *expected = bf_canonical_text(&arena, value);
    for (size_t j = 0; j < BF_COUNT(spellings); j++) {
      char *spelt = json_dumps(value, spellings[j] | JSON_ENCODE_ANY);
      assert_string_equal(canonical_of(spelt, BF_JSON_STRICT), expected);
      free(spelt);
    }
    json_t *read_by_jansson = json_loads(expected, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    assert_true(json_equal(read_by_jansson, value));
    json_decref(read_by_jansson);
    json_decref(value);
  }
}

TEST(keys_sort_by_utf16_code_unit) {
  assert_string_equal(
      canonical_of("{\"\\uffee\":1,\"\\ud83d\\ude00\":2,\"a\":3,\"\":4,\"B\":5}", BF_JSON_STRICT),
      "{\"\":4,\"B\":5,\"a\":3,\"\U0001F600\":2,\"\uFFEE\":1}");
}

TEST(no_cut_document_reads_as_whole) {
  for (int i = 0; i < 100; i++) {
    const char *text = canonical(json_pack("[o]", random_value(1)));
    for (size_t size = 0; size < strlen(text); size++) {
      bf_error error;
      assert_null(bf_json_read((bf_bytes){text, size}, BF_JSON_REPAIR, &error));
      assert_int_equal(error.kind, BF_ERROR_MALFORMED);
    }
  }
}

static char *read_vectors(const char *name) {
  const char *folder = getenv("BENCHFEED_CONFORMANCE_DIR");
  bf_buffer text = {0};
  bf_error error;
  if (!folder || !*folder)
    skip();
  assert_true(bf_read_text_file(bf_arena_format(&arena, "%s/jcs/%s", folder, name), 1 << 20, &text, &error));
  assert_true(text.size > 0);
  return bf_buffer_finish(&text, &arena);
}

TEST(rfc_8785_documents) {
  static const char *const names[] = {"arrays", "french", "structures", "unicode", "values", "weird"};
  for (size_t i = 0; i < BF_COUNT(names); i++)
    assert_string_equal(
        canonical_of(read_vectors(bf_arena_format(&arena, "input/%s.json", names[i])), BF_JSON_STRICT),
        read_vectors(bf_arena_format(&arena, "output/%s.json", names[i])));
}

TEST(rfc_8785_numbers) {
  char *rest = read_vectors("numbers.csv");
  for (char *line; (line = strtok_r(rest, "\r\n", &rest));) {
    char *comma;
    double value = double_of(strtoull(line, &comma, 16));
    assert_string_equal(canonical(json_real(value)), comma + 1);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_read_back_and_no_shorter_one_does),
      cmocka_unit_test(notation_changes_where_ecmascript_does),
      cmocka_unit_test(spelling_and_key_order_make_no_difference),
      cmocka_unit_test(keys_sort_by_utf16_code_unit),
      cmocka_unit_test(no_cut_document_reads_as_whole),
      cmocka_unit_test(rfc_8785_documents),
      cmocka_unit_test(rfc_8785_numbers),
  };
  int failed = cmocka_run_group_tests(tests, NULL, NULL);
  bf_arena_free(&arena);
  return failed;
}
