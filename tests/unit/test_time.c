/* Reading and writing times. Instants worked out beforehand pin the calendar; random ones check the rest. */
#include "base/base.h"
#include "unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { ROUNDS = 20000 };

/* In seconds, a day inside the years 1 to 9999, so that any zone can write it. */
static int64_t random_second(void) {
  return random_between(INT64_C(-62135596800) + 86400, INT64_C(253402300799) - 86400);
}

static bf_time_text spell(int64_t second, char separator, const char *ending) {
  struct tm parts;
  bf_time_text out;
  assert_non_null(gmtime_r(&(time_t){second}, &parts));
  int size =
      snprintf(out.text, sizeof out.text, "%04d-%02d-%02d%c%02d:%02d:%02d%s", parts.tm_year + 1900,
               parts.tm_mon + 1, parts.tm_mday, separator, parts.tm_hour, parts.tm_min, parts.tm_sec, ending);
  assert_true(size > 0 && size < (int)sizeof out.text);
  return out;
}

static bf_time parse(const char *text) {
  bf_time time;
  return bf_time_parse(text, &time) ? time : BF_NONE;
}

TEST(known_instants_are_read_and_written) {
  static const struct {
    const char *text;
    bf_time time;
  } known[] = {{"0001-01-01T00:00:00.000000Z", INT64_C(-62135596800000000)},
               {"1900-03-01T00:00:00.000000Z", INT64_C(-2203891200000000)},
               {"1969-12-31T23:59:59.999999Z", -1},
               {"2000-02-29T12:00:00.000000Z", INT64_C(951825600000000)},
               {"2038-01-19T03:14:08.000000Z", INT64_C(2147483648000000)},
               {"9999-12-31T23:59:59.999999Z", INT64_C(253402300799999999)}};
  for (size_t i = 0; i < BF_COUNT(known); i++) {
    assert_int_equal(parse(known[i].text), known[i].time);
    assert_string_equal(bf_time_format(known[i].time, 6).text, known[i].text);
  }
}

TEST(formatting_follows_the_calendar_and_cuts_the_fraction) {
  for (int i = 0; i < ROUNDS; i++) {
    int64_t second = random_second();
    int microsecond = (int)random_between(0, 999999);
    bf_time time = second * BF_SECOND + microsecond;
    char ending[16];
    snprintf(ending, sizeof ending, ".%03dZ", microsecond / 1000);
    assert_string_equal(bf_time_format(time, 3).text, spell(second, 'T', ending).text);
    assert_int_equal(parse(bf_time_format(time, 6).text), time);
    assert_int_equal(parse(bf_time_format(time, 0).text), second * BF_SECOND);
  }
}

TEST(every_spelling_of_an_instant_is_that_instant) {
  for (int i = 0; i < ROUNDS; i++) {
    int64_t second = random_second();
    int offset = (int)random_between(-1439, 1439);
    char zone[32];
    snprintf(zone, sizeof zone, ".250000999%c%02d%s%02d", offset < 0 ? '-' : '+', abs(offset) / 60,
             i % 2 ? ":" : "", abs(offset) % 60);
    assert_int_equal(parse(spell(second + INT64_C(60) * offset, 'T', zone).text),
                     second * BF_SECOND + 250000);
    assert_int_equal(parse(spell(second, ' ', "").text), second * BF_SECOND);
    assert_int_equal(parse(spell(second, 't', ".5z").text), second * BF_SECOND + 500000);
  }
}

TEST(only_days_of_the_calendar_are_read) {
  for (int i = 0; i < ROUNDS; i++) {
    int year = (int)random_between(1, 99) * (i % 2 ? 100 : 21), month = (int)random_between(1, 12);
    int day = (int)random_between(28, 32);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    const int lengths[] = {31, 28 + leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    char text[48];
    snprintf(text, sizeof text, "%04d-%02d-%02dT00:00", year, month, day);
    assert_int_equal(parse(text) != BF_NONE, day <= lengths[month - 1]);
  }
}

TEST(what_is_not_a_time_is_refused) {
  static const char *const wrong[] = {"",
                                      "2026-07-05",
                                      "2026-07-05T24:00:00",
                                      "2026-07-05T17:49:49.",
                                      "2026-07-05T17:49:49Zx",
                                      "2026-07-05T17:49:49+1",
                                      "0000-01-01T00:00:00",
                                      "0001-01-01T00:00:00+01:00",
                                      "05/07/2026 17:49",
                                      "1783273789"};
  for (size_t i = 0; i < BF_COUNT(wrong); i++)
    assert_int_equal(parse(wrong[i]), BF_NONE);
}

TEST(durations_scale_by_their_unit) {
  static const struct {
    const char *suffix;
    bf_duration size;
  } units[] = {{"ms", 1000}, {"s", 1000000}, {"m", 60000000}, {"h", 3600000000}, {"d", 86400000000}};
  for (size_t i = 0; i < ROUNDS; i++) {
    int64_t hundredths = random_between(0, 999999);
    char text[48];
    bf_duration duration;
    snprintf(text, sizeof text, "%" PRId64 ".%02" PRId64 "%s", hundredths / 100, hundredths % 100,
             units[i % BF_COUNT(units)].suffix);
    assert_true(bf_duration_parse(text, &duration));
    assert_int_equal(duration, hundredths * units[i % BF_COUNT(units)].size / 100);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(known_instants_are_read_and_written),
      cmocka_unit_test(formatting_follows_the_calendar_and_cuts_the_fraction),
      cmocka_unit_test(every_spelling_of_an_instant_is_that_instant),
      cmocka_unit_test(only_days_of_the_calendar_are_read),
      cmocka_unit_test(what_is_not_a_time_is_refused),
      cmocka_unit_test(durations_scale_by_their_unit),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
