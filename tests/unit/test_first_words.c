#include "http/private.h"
#include "unit.h"

static void expect_words(const char *body, const char *secret, const char *expected) {
  char words[BF_FIRST_WORDS_SIZE];
  bf_first_words(bf_bytes_of(body), secret, words);
  assert_string_equal(words, expected);
}

#define TEN "0123456789"
#define NINETY TEN TEN TEN TEN TEN TEN TEN TEN TEN

TEST(the_words_are_one_line_of_valid_text) {
  expect_words("", NULL, "");
  expect_words(" \r\n", NULL, "");
  expect_words("\n Bad \r\n\tgateway\n", NULL, "Bad gateway");
  expect_words("a\x1b\xff", NULL, "a\uFFFD\uFFFD");
  expect_words(NINETY "012345678\u5F20\u91CF", NULL, NINETY "012345678\u5F20");
}

TEST(a_later_title_is_added) {
  expect_words("<title>Log in</title>", NULL, "<title>Log in</title>");
  expect_words("<" NINETY TEN TEN "<title>Log in</title><body>", NULL,
               "<" NINETY "012345678 ... <title>Log in");
}

TEST(a_secret_is_left_out_even_where_the_words_end) {
  expect_words(NINETY "hf_0123456789abcdef", "hf_0123456789abcdef", NINETY "***");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_words_are_one_line_of_valid_text),
      cmocka_unit_test(a_later_title_is_added),
      cmocka_unit_test(a_secret_is_left_out_even_where_the_words_end),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
