#include "http/private.h"
#include "unit.h"

TEST(an_age_includes_the_second_that_has_begun) {
  assert_int_equal(bf_age_of("600"), 601 * BF_SECOND);
  assert_int_equal(bf_age_of("600 , 5"), 601 * BF_SECOND);
  assert_int_equal(bf_age_of("0"), 0);
}

TEST(an_absurd_age_is_bounded_and_a_malformed_one_ignored) {
  static const char *const malformed[] = {NULL, "", "-5", "+5", "1.5", "5 minutes", "0x10", ",5"};
  assert_int_equal(bf_age_of("99999999999999999999999999"), BF_GREATEST_AGE);
  for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
    assert_int_equal(bf_age_of(malformed[i]), 0);
}

TEST(a_validator_must_not_be_later_than_its_reply_or_than_now) {
  const char *early = "Wed, 01 Jan 2020 00:00:00 GMT", *late = "Wed, 01 Jan 2020 00:00:01 GMT";
  const char *future = "Fri, 31 Dec 9999 23:59:59 GMT";
  assert_true(bf_is_in_the_future(late, early));
  assert_true(bf_is_in_the_future(future, future));
  assert_true(bf_is_in_the_future(future, NULL));
  assert_false(bf_is_in_the_future(early, late));
  assert_false(bf_is_in_the_future(late, late));
  assert_false(bf_is_in_the_future(late, "no date"));
  assert_false(bf_is_in_the_future(NULL, early));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_age_includes_the_second_that_has_begun),
      cmocka_unit_test(an_absurd_age_is_bounded_and_a_malformed_one_ignored),
      cmocka_unit_test(a_validator_must_not_be_later_than_its_reply_or_than_now),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
