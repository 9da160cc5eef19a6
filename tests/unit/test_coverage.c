#include "rules/rules.h"
#include "unit.h"

static bf_range range_of(int64_t from, int64_t to) {
  return (bf_range){from, to, from == BF_NONE ? BF_NONE : from * BF_HOUR, to * BF_HOUR};
}

static bool covers(const bf_coverage *coverage, int64_t from, int64_t to) {
  BF_EACH (range, *coverage)
    if (range->from <= from && to <= range->to)
      return true;
  return false;
}

/* The model has a bit for each ordinal, and one for the space up to the next: 1-2 and 3-4 do not touch. */
TEST(random_ranges_cover_what_a_set_of_bits_does) {
  enum { TOP = 30, ROUNDS = 300, RANGES = 12 };
  for (int round = 0; round < ROUNDS; round++) {
    bf_arena arena = {0};
    bf_coverage coverage = {0};
    uint64_t model = 0;
    for (int i = 0; i < RANGES; i++) {
      int64_t from = random_between(0, TOP - 5), to = from + random_between(0, 5);
      uint64_t bits = (UINT64_C(2) << 2 * to) - (UINT64_C(1) << 2 * from);
      assert_int_equal(bf_coverage_add(&coverage, &arena, range_of(from, to)), (bits & ~model) != 0);
      model |= bits;
      for (int bit = 0; bit <= 2 * TOP; bit++)
        assert_int_equal(covers(&coverage, bit / 2, (bit + 1) / 2), model >> bit & 1);
      BF_EACH (range, coverage) {
        assert_true(range == coverage.items || range[-1].to < range->from);
        assert_int_equal(range->from_at, range->from * BF_HOUR);
        assert_int_equal(range->to_at, range->to * BF_HOUR);
      }
    }
    bf_arena_free(&arena);
  }
}

static int64_t above_hole(const bf_coverage *coverage, int64_t below) {
  const bf_range *range = bf_coverage_above_hole(coverage, below);
  return range ? range->from : BF_NONE;
}

TEST(holes_are_found_from_the_top_until_the_first_row_is_reached) {
  bf_arena arena = {0};
  bf_coverage coverage = {0};
  assert_int_equal(above_hole(&coverage, BF_NEVER), BF_NONE);
  bf_coverage_add(&coverage, &arena, range_of(30, 40));
  bf_coverage_add(&coverage, &arena, range_of(10, 20));
  assert_int_equal(above_hole(&coverage, BF_NEVER), 30);
  assert_int_equal(above_hole(&coverage, 30), 10);
  bf_coverage_add(&coverage, &arena, range_of(BF_NONE, 10));
  assert_int_equal(above_hole(&coverage, 30), BF_NONE);
  bf_coverage_add(&coverage, &arena, range_of(20, 30));
  assert_int_equal(above_hole(&coverage, BF_NEVER), BF_NONE);
  bf_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_ranges_cover_what_a_set_of_bits_does),
      cmocka_unit_test(holes_are_found_from_the_top_until_the_first_row_is_reached),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
