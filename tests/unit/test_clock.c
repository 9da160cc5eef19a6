#include "collect/poll/private.h"
#include "unit.h"

#define START (20000 * BF_DAY)

static bf_source_clock usual(bf_duration offset) {
  return (bf_source_clock){START, offset, BF_NONE, BF_NONE};
}

/* The source's clock says `date` while ours says `now`. Both count from START. */
static bf_clock_verdict see(bf_source_clock *clock, bf_duration date, bf_duration now) {
  return bf_clock_judge(clock, START + date, now - date, true);
}

TEST(a_copy_that_is_served_for_hours_stays_a_copy) {
  bf_source_clock clock = usual(0);
  for (bf_duration now = 4 * BF_SECOND; now < 3 * BF_HOUR; now += BF_SECOND)
    assert_int_equal(see(&clock, 0, now), BF_CLOCK_OLD_COPY);
  assert_int_equal(clock.offset, 0);
}

TEST(a_fresh_reply_in_the_second_of_one_with_an_age_is_no_copy) {
  bf_source_clock clock = usual(0);
  bf_duration worked_out = BF_MINUTE + BF_SECOND / 2;
  assert_int_equal(see(&clock, worked_out, worked_out), BF_CLOCK_AGREES);
  assert_int_equal(see(&clock, BF_MINUTE, worked_out + BF_SECOND / 4), BF_CLOCK_AGREES);
  assert_int_equal(see(&clock, BF_MINUTE - BF_SECOND, BF_MINUTE + BF_SECOND), BF_CLOCK_OLD_COPY);
}

TEST(a_clock_that_drifts_is_followed) {
  bf_source_clock clock = usual(0);
  for (int64_t day = 1; day <= 300; day++)
    assert_int_equal(see(&clock, day * BF_DAY, day * (BF_DAY + BF_SECOND)), BF_CLOCK_AGREES);
}

TEST(an_hour_that_either_clock_may_have_jumped_is_settled_by_time) {
  bf_source_clock clock = usual(0);
  assert_int_equal(see(&clock, 5 * BF_HOUR, 6 * BF_HOUR), BF_CLOCK_UNSURE);
  assert_int_equal(see(&clock, 5 * BF_HOUR + BF_MINUTE, 6 * BF_HOUR + BF_MINUTE), BF_CLOCK_WRONG);
  assert_int_equal(see(&clock, 6 * BF_HOUR, 7 * BF_HOUR), BF_CLOCK_AGREES);
  assert_int_equal(clock.offset, BF_HOUR);
}

TEST(time_never_settles_a_jump_far_ahead) {
  bf_source_clock clock = usual(0);
  assert_int_equal(see(&clock, BF_MINUTE, BF_MINUTE + 400 * BF_DAY), BF_CLOCK_UNSURE);
  assert_int_equal(see(&clock, 30 * BF_DAY, 430 * BF_DAY), BF_CLOCK_WRONG);
  assert_int_equal(see(&clock, 31 * BF_DAY, 31 * BF_DAY), BF_CLOCK_AGREES);
}

TEST(a_source_that_confirms_the_database_outvotes_the_host) {
  bf_source_clock clock = usual(BF_HOUR);
  assert_int_equal(bf_clock_judge(&clock, START + BF_MINUTE, BF_HOUR, false), BF_CLOCK_AGREES);
  assert_int_equal(bf_clock_judge(&clock, START + BF_DAY, 0, false), BF_CLOCK_WRONG);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_copy_that_is_served_for_hours_stays_a_copy),
      cmocka_unit_test(a_fresh_reply_in_the_second_of_one_with_an_age_is_no_copy),
      cmocka_unit_test(a_clock_that_drifts_is_followed),
      cmocka_unit_test(an_hour_that_either_clock_may_have_jumped_is_settled_by_time),
      cmocka_unit_test(time_never_settles_a_jump_far_ahead),
      cmocka_unit_test(a_source_that_confirms_the_database_outvotes_the_host)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
