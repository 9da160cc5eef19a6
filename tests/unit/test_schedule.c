#include "collect/poll/private.h"
#include "unit.h"

#define INTERVAL BF_MINUTE

static bf_scope_reading reading_of(const bf_scope *scope, bf_time at) {
  return (bf_scope_reading){scope, at, INTERVAL, .requests = 3, .in_flight = BF_NONE};
}

static const bf_scope one = {"key", "gemm", "1"}, two = {"key", "gemm", "2"};

static bf_schedule after_first_pass(void) {
  bf_scope_reading reading = reading_of(&one, 0);
  reading.first_pass = true;
  return bf_schedule_after(BF_NEVER_READ, &reading);
}

static bf_schedule after(bf_schedule schedule, const bf_scope *scope, bf_time at) {
  bf_scope_reading reading = reading_of(scope, at);
  return bf_schedule_after(schedule, &reading);
}

TEST(a_scope_is_due_when_it_is_unread_or_its_hint_moves) {
  assert_int_equal(bf_schedule_due(&BF_NEVER_READ, NULL, 0, INTERVAL), BF_DUE_CHANGED);
  bf_schedule schedule = after_first_pass();
  assert_int_equal(schedule.cost, 3);
  assert_int_equal(bf_schedule_due(&schedule, "1", BF_DAY, INTERVAL), BF_NOT_DUE);
  assert_int_equal(bf_schedule_due(&schedule, NULL, BF_DAY, INTERVAL), BF_NOT_DUE);
  assert_int_equal(bf_schedule_due(&schedule, "2", 1, INTERVAL), BF_DUE_CHANGED);
}

TEST(second_readings_double_their_gaps_and_end_after_seven_hours) {
  static const int64_t expected[] = {1, 3, 7, 15, 31, 63, 127, 255, 420};
  bf_schedule schedule = after(after_first_pass(), &two, BF_DAY);
  size_t count = 0;
  for (bf_time now = BF_DAY; now < 2 * BF_DAY; now += INTERVAL) {
    if (bf_schedule_due(&schedule, "2", now, INTERVAL) == BF_NOT_DUE)
      continue;
    assert_true(count < BF_COUNT(expected));
    assert_int_equal(now - BF_DAY, expected[count++] * BF_MINUTE);
    schedule = after(schedule, &two, now);
  }
  assert_int_equal(count, BF_COUNT(expected));
}

TEST(what_falls_between_two_passes_goes_to_the_nearer) {
  bf_schedule schedule = after(after_first_pass(), &two, BF_DAY);
  assert_int_equal(bf_schedule_due(&schedule, "2", BF_DAY + 29 * BF_SECOND, INTERVAL), BF_NOT_DUE);
  assert_int_equal(bf_schedule_due(&schedule, "2", BF_DAY + 31 * BF_SECOND, INTERVAL), BF_DUE_AGAIN);
}

TEST(an_exact_hint_needs_no_second_reading) {
  static const bf_scope exact = {"key", "gemm", "2", .exact = true};
  assert_int_equal(after(after_first_pass(), &exact, BF_DAY).again_at, BF_NONE);
}

TEST(a_row_in_flight_starts_one_series) {
  bf_scope_reading reading = reading_of(&one, BF_DAY);
  reading.in_flight = 7;
  bf_schedule schedule = bf_schedule_after(after_first_pass(), &reading);
  assert_int_equal(schedule.again_at, BF_DAY + INTERVAL);
  reading.at += INTERVAL;
  assert_int_equal(bf_schedule_after(schedule, &reading).again_from, BF_DAY);
  reading.in_flight = 8;
  assert_int_equal(bf_schedule_after(schedule, &reading).again_from, reading.at);
}

TEST(failures_back_off_to_an_hour_until_a_success) {
  static const int64_t minutes[] = {1, 2, 4, 8, 16, 32, 60, 60};
  bf_schedule schedule = after_first_pass();
  bf_scope_reading reading = reading_of(&one, BF_DAY);
  reading.failed = true;
  for (size_t i = 0; i < BF_COUNT(minutes); i++) {
    schedule = bf_schedule_after(schedule, &reading);
    reading.at += minutes[i] * BF_MINUTE;
    assert_int_equal(bf_schedule_due(&schedule, "1", reading.at - INTERVAL, INTERVAL), BF_NOT_DUE);
    assert_int_equal(bf_schedule_due(&schedule, "1", reading.at, INTERVAL), BF_DUE_RETRY);
  }
  schedule = after(schedule, &one, reading.at);
  assert_int_equal(schedule.failures, 0);
  assert_int_equal(bf_schedule_due(&schedule, "1", 2 * BF_DAY, INTERVAL), BF_NOT_DUE);
}

TEST(a_backoff_neither_overflows_nor_falls_below_its_start) {
  assert_int_equal(bf_backoff(BF_SECOND, INT64_MAX, BF_HOUR), BF_HOUR);
  assert_int_equal(bf_backoff(BF_DAY, 3, BF_HOUR), BF_DAY);
}

TEST(a_sweep_reaches_each_scope_once_in_its_time) {
  bf_time swept_until = BF_NONE;
  size_t total = 0;
  for (bf_time now = 0; now <= 6 * BF_HOUR; now += INTERVAL) {
    size_t share = bf_sweep_share(&swept_until, 235, now, 6 * BF_HOUR, INTERVAL);
    assert_true(share <= 1);
    total += share;
  }
  assert_int_equal(total, 235);
}

TEST(a_sweep_makes_up_neither_for_a_stop_nor_for_a_clock_set_back) {
  bf_time swept_until = 0;
  assert_int_equal(bf_sweep_share(&swept_until, 60, BF_DAY, BF_HOUR, 2 * INTERVAL), 3);
  assert_int_equal(bf_sweep_share(&swept_until, 60, BF_HOUR, BF_HOUR, 2 * INTERVAL), 0);
  assert_int_equal(bf_sweep_share(&swept_until, 60, BF_HOUR + INTERVAL, BF_HOUR, 2 * INTERVAL), 1);
  assert_int_equal(bf_sweep_share(&swept_until, 0, BF_DAY, BF_HOUR, 2 * INTERVAL), 0);
}

TEST(a_moved_hint_stays_due_until_the_replies_are_as_new) {
  bf_scope_reading cached = reading_of(&two, BF_DAY);
  cached.age = 10 * BF_MINUTE;
  bf_schedule schedule = bf_schedule_after(after_first_pass(), &cached);
  assert_int_equal(bf_schedule_due(&schedule, "2", BF_DAY + INTERVAL, INTERVAL), BF_DUE_RETRY);
  cached.at += 8 * BF_MINUTE;
  schedule = bf_schedule_after(schedule, &cached);
  assert_int_equal(bf_schedule_due(&schedule, "2", cached.at + INTERVAL, INTERVAL), BF_NOT_DUE);
  assert_int_equal(bf_schedule_due(&schedule, "2", cached.at + 2 * INTERVAL, INTERVAL), BF_DUE_RETRY);
  cached.at += 2 * BF_MINUTE;
  assert_int_equal(bf_schedule_after(schedule, &cached).unanswered_since, BF_NONE);
}

TEST(a_series_that_found_a_result_ends_after_the_first_hour) {
  bf_schedule schedule = after(after_first_pass(), &two, BF_DAY);
  while (schedule.again_at != BF_NONE) {
    bf_scope_reading reading = reading_of(&two, schedule.again_at);
    reading.was_partial = true;
    reading.has_news = reading.at == BF_DAY + 3 * INTERVAL;
    schedule = bf_schedule_after(schedule, &reading);
  }
  assert_int_equal(schedule.looked_at, BF_DAY + 63 * INTERVAL);
  assert_int_equal(schedule.read_at, BF_DAY);
}

TEST(a_scope_that_moved_with_others_has_one_second_reading_of_its_own) {
  bf_schedule schedule = after_first_pass();
  bf_scope_reading reading = reading_of(&two, BF_DAY);
  reading.moved_together = true;
  reading.in_flight = 7;
  schedule.together_at = BF_DAY;
  schedule = bf_schedule_after(schedule, &reading);
  bf_time end = BF_DAY + BF_SECOND_READINGS_LAST;
  assert_int_equal(bf_schedule_due(&schedule, "2", end - INTERVAL, INTERVAL), BF_NOT_DUE);
  assert_int_equal(bf_schedule_due(&schedule, "2", end, INTERVAL), BF_DUE_AGAIN);
  schedule = after(schedule, &two, end);
  assert_int_equal(bf_schedule_due(&schedule, "2", end + BF_DAY, INTERVAL), BF_NOT_DUE);
}

TEST(samples_double_their_gaps_up_to_ten_intervals) {
  static const int64_t expected[] = {1, 3, 7, 15, 25, 35};
  bf_time last = 0, now = 0;
  for (size_t i = 0; i < BF_COUNT(expected); i++, last = now) {
    while (!bf_samples_are_due(0, last, now, INTERVAL))
      now += INTERVAL;
    assert_int_equal(now, expected[i] * INTERVAL);
  }
}

TEST(a_rare_task_is_read_once_and_then_weekly) {
  bf_arena arena = {0};
  bf_schedule schedule = BF_NEVER_READ;
  assert_true(bf_rare_is_due(&schedule, "a", BF_DAY));
  bf_rare_note_reading(&schedule, &arena, "a", BF_DAY);
  assert_false(bf_rare_is_due(&schedule, "a", 8 * BF_DAY - 1));
  assert_true(bf_rare_is_due(&schedule, "a", 8 * BF_DAY));
  assert_true(bf_rare_is_due(&schedule, "b", BF_DAY));
  bf_arena_free(&arena);
}

TEST(without_hints_a_sweep_takes_what_is_left_of_the_budget) {
  assert_int_equal(bf_sweep_within_budget(900, 12000, 0), 2 * BF_HOUR);
  assert_int_equal(bf_sweep_within_budget(900, 6000, BF_DAY / 2), 2 * BF_HOUR);
  assert_true(bf_sweep_within_budget(900, -5, 0) > BF_DAY);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_scope_is_due_when_it_is_unread_or_its_hint_moves),
      cmocka_unit_test(second_readings_double_their_gaps_and_end_after_seven_hours),
      cmocka_unit_test(what_falls_between_two_passes_goes_to_the_nearer),
      cmocka_unit_test(an_exact_hint_needs_no_second_reading),
      cmocka_unit_test(a_moved_hint_stays_due_until_the_replies_are_as_new),
      cmocka_unit_test(a_row_in_flight_starts_one_series),
      cmocka_unit_test(failures_back_off_to_an_hour_until_a_success),
      cmocka_unit_test(a_backoff_neither_overflows_nor_falls_below_its_start),
      cmocka_unit_test(a_sweep_reaches_each_scope_once_in_its_time),
      cmocka_unit_test(a_sweep_makes_up_neither_for_a_stop_nor_for_a_clock_set_back),
      cmocka_unit_test(a_series_that_found_a_result_ends_after_the_first_hour),
      cmocka_unit_test(a_scope_that_moved_with_others_has_one_second_reading_of_its_own),
      cmocka_unit_test(samples_double_their_gaps_up_to_ten_intervals),
      cmocka_unit_test(a_rare_task_is_read_once_and_then_weekly),
      cmocka_unit_test(without_hints_a_sweep_takes_what_is_left_of_the_budget),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
