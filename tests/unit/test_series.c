/* Results without a time, read on random days and in a random order. */
#include "adapter/series.h"
#include "rules/series.h"
#include "unit.h"

enum { DAYS = 7, LIVES = 400 };

/* Reads that many milliseconds on that day, and returns the series. */
static const bf_series *read_on(bf_map *all, bf_arena *arena, int day, int milliseconds) {
  bf_mapped_reply reply = {.adapter = &(const bf_adapter){"lab"}};
  bf_emit_timing(
      &reply, &(bf_timing){NULL, "softmax", "mine", "H100", NULL, milliseconds, BF_NONE, .in_series = true});
  bf_series_date_rows(all, arena, &reply,
                      &(bf_reading){.origin = BF_IMPORTED, .seen_at = (20000 + day) * BF_DAY});
  bf_mapped_reply_free(&reply);
  return all->items->value;
}

TEST(the_last_reading_gives_the_newest_result_and_nothing_is_made_up) {
  for (int life = 0; life < LIVES; life++) {
    int figures[DAYS], order[DAYS] = {0}, changes = 0;
    bool is_shuffled = life % 4;
    for (int day = 0; day < DAYS; day++) {
      figures[day] = (int)random_between(1, 3);
      changes += !day || figures[day] != figures[day - 1];
      int place = is_shuffled ? (int)random_between(0, day) : day;
      order[day] = order[place];
      order[place] = day;
    }
    bf_arena arena = {0};
    bf_map all = {0};
    const bf_series *series = NULL;
    for (int i = 0; i < DAYS; i++)
      series = read_on(&all, &arena, order[i], figures[order[i]]);
    const bf_series_run *newest = series->items;
    BF_EACH (run, *series) {
      assert_int_equal(run->latency_ns, figures[run->observed_at / BF_DAY - 20000] * 1000000);
      if (run->observed_at > newest->observed_at)
        newest = run;
    }
    assert_int_equal(newest->latency_ns, figures[DAYS - 1] * 1000000);
    assert_true(is_shuffled ? (int)series->count <= changes : (int)series->count == changes);
    bf_arena_free(&arena);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_last_reading_gives_the_newest_result_and_nothing_is_made_up)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
