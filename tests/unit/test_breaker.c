#include "collect/poll/private.h"
#include "unit.h"

TEST(slots_grow_with_success_and_shrink_with_trouble) {
  bf_breaker breaker = {0};
  assert_int_equal(bf_breaker_slots(&breaker), 4);
  bf_breaker_succeeded(&breaker, 0);
  assert_int_equal(bf_breaker_slots(&breaker), 5);
  for (int i = 0; i < 100; i++)
    bf_breaker_succeeded(&breaker, 0);
  assert_int_equal(bf_breaker_slots(&breaker), BF_MOST_REQUESTS_AT_ONCE);
  bf_breaker_retried(&breaker);
  assert_int_equal(bf_breaker_slots(&breaker), 10);
  bf_breaker_gave_up(&breaker, 0, BF_FETCH_TRANSIENT);
  assert_int_equal(bf_breaker_slots(&breaker), 7);
  for (int i = 0; i < 100; i++)
    bf_breaker_retried(&breaker);
  assert_int_equal(bf_breaker_slots(&breaker), 4);
}

TEST(a_retry_alone_starts_no_probes) {
  bf_breaker breaker = {0};
  bf_breaker_retried(&breaker);
  bf_breaker_sent(&breaker, false);
  assert_false(breaker.probe_is_next);
}

TEST(after_a_failure_every_second_request_probes_until_four_are_spent) {
  bf_breaker breaker = {0};
  bf_breaker_gave_up(&breaker, 0, BF_FETCH_TRANSIENT);
  for (int sent = 0; sent < 8; sent++) {
    assert_true(bf_breaker_slots(&breaker) > 0);
    assert_int_equal(breaker.probe_is_next, sent % 2);
    bf_breaker_sent(&breaker, breaker.probe_is_next);
  }
  assert_int_equal(bf_breaker_slots(&breaker), 0);

  bf_breaker_succeeded(&breaker, 1);
  assert_true(bf_breaker_slots(&breaker) > 0);
  bf_breaker_sent(&breaker, false);
  assert_false(breaker.probe_is_next);
}

TEST(three_exhausted_tasks_lose_a_stage_its_retries_until_it_succeeds) {
  bf_breaker breaker = {0};
  for (int i = 0; i < 3; i++) {
    assert_false(bf_breaker_distrusts(&breaker, 1));
    bf_breaker_gave_up(&breaker, 1, BF_FETCH_TRANSIENT);
    bf_breaker_succeeded(&breaker, 0);
  }
  assert_true(bf_breaker_distrusts(&breaker, 1));
  assert_false(bf_breaker_distrusts(&breaker, 0));
  bf_breaker_succeeded(&breaker, 1);
  assert_false(bf_breaker_distrusts(&breaker, 1));
}

TEST(a_refusal_says_nothing_about_retries) {
  bf_breaker breaker = {0};
  for (int i = 0; i < 10; i++)
    bf_breaker_gave_up(&breaker, 1, BF_FETCH_REFUSED);
  assert_false(bf_breaker_distrusts(&breaker, 1));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(slots_grow_with_success_and_shrink_with_trouble),
      cmocka_unit_test(a_retry_alone_starts_no_probes),
      cmocka_unit_test(after_a_failure_every_second_request_probes_until_four_are_spent),
      cmocka_unit_test(three_exhausted_tasks_lose_a_stage_its_retries_until_it_succeeds),
      cmocka_unit_test(a_refusal_says_nothing_about_retries),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
