#include "base/stream.h"
#include "unit.h"

/* Each line as "number:text", with a "+" if it was too long, and then the fault. */
static void expect_lines(bf_bytes input, size_t longest, size_t limit, const char *expected) {
  bf_lines lines = {bf_stream_of_bytes(input, BF_STREAM_TEXT, limit), longest};
  bf_buffer found = {0};
  bf_error error;
  while (bf_lines_next(&lines))
    bf_buffer_format(&found, "%zu:%.*s%s ", lines.number, (int)BF_MIN(lines.text.size, 8U), lines.text.data,
                     lines.too_long ? "+" : "");
  if (!bf_lines_close(&lines, &error))
    bf_buffer_text(&found, error.message);
  assert_string_equal(bf_buffer_string(&found), expected);
  bf_buffer_free(&found);
}

#define BYTES(literal) ((bf_bytes){literal, sizeof(literal) - 1})
#define GZIP_OF_A_B "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\xe4\x4a\xe2\x02\0\x97\x2a\x57\x18\x04\0\0\0"

TEST(blank_lines_and_line_ends_are_left_out) {
  expect_lines(BYTES("\xEF\xBB\xBFone\r\n\r\n \t\n two \nthree"), 10, 100, "1:one 4: two 5:three ");
  expect_lines(BYTES(""), 10, 100, "");
  expect_lines(BYTES("\xFF\xFE"
                     "a\0\n\0b\0"),
               10, 100, "1:a 2:b ");
}

TEST(a_line_past_the_limit_costs_no_other) {
  expect_lines(BYTES("abc\nabcd\nab\n"), 3, 100, "1:abc 2:abc+ 3:ab ");
  bf_buffer text = {0};
  for (int i = 0; i < 100000; i++)
    bf_buffer_text(&text, "€é");
  bf_buffer_text(&text, "\nlast");
  expect_lines(bf_buffer_bytes(&text), 500000, SIZE_MAX, "1:€é€ 2:last ");
  expect_lines(bf_buffer_bytes(&text), 70000, SIZE_MAX, "1:€é€+ 2:last ");
  expect_lines(bf_buffer_bytes(&text), 500000, 70000, "larger than the limit of 70000 bytes");
  bf_buffer_free(&text);
}

TEST(gzip_may_have_several_members_and_must_be_whole) {
  expect_lines(BYTES(GZIP_OF_A_B GZIP_OF_A_B "\0\0"), 10, 100, "1:a 2:b 3:a 4:b ");
  expect_lines((bf_bytes){GZIP_OF_A_B, 20}, 10, 100, "1:a 2:b the gzip stream is cut short or damaged");
}

TEST(zstandard_may_have_several_frames_and_must_be_whole) {
  bf_buffer frames = {0};
  bf_compress(BYTES("a\nb"), &frames);
  bf_compress(BYTES("c\nd"), &frames);
  expect_lines(bf_buffer_bytes(&frames), 10, 100, "1:a 2:bc 3:d ");
  expect_lines((bf_bytes){frames.data, frames.size - 1}, 10, 100,
               "1:a 2:bc the Zstandard stream is cut short or damaged");
  bf_buffer_free(&frames);
}

TEST(bytes_that_are_not_text_are_placed) {
  bf_error error;
  assert_true(bf_text_check(BYTES("a\n€\0é"), &error));
  assert_false(bf_text_check(BYTES("é\nb\xE9z\n"), &error));
  assert_string_equal(
      error.message,
      "not valid UTF-8 at line 2, byte 5 of the file: save it as UTF-8, or as UTF-16 with a byte order mark");
  expect_lines(BYTES("a\nb\xE9z\nc"), 10, 100, "1:a 2:b\xE9z 3:c ");
  expect_lines(
      BYTES("\xFE\xFF\0a\0\n\xDC\0\0b"), 10, 100,
      "1:a not valid UTF-16BE at line 2, byte 7 of the file: it is damaged, or its byte order mark is wrong");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(blank_lines_and_line_ends_are_left_out),
      cmocka_unit_test(a_line_past_the_limit_costs_no_other),
      cmocka_unit_test(gzip_may_have_several_members_and_must_be_whole),
      cmocka_unit_test(zstandard_may_have_several_frames_and_must_be_whole),
      cmocka_unit_test(bytes_that_are_not_text_are_placed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
