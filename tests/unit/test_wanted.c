/* What a filtered page says about wanted rows, and what a contradiction does to a run. */
#include "readings.h"
#include "rules/rules.h"

static bf_want want_of(int64_t id, const char *user) {
  return (bf_want){.row = {id, minute(id), user}, .may_ask = {true, true}};
}

static bf_answer answer_to(int64_t id, const draft *page) {
  bf_want want = want_of(id, "ada");
  bf_want_take_answer(&want, &want.row, BF_BY_PARTICIPANT, &page->reply, minute(100));
  assert_false(want.may_ask[BF_BY_PARTICIPANT]);
  assert_int_equal(want.may_ask[BF_BY_DATE], want.answers[BF_BY_PARTICIPANT] == BF_OUT_OF_REACH);
  return want.answers[BF_BY_PARTICIPANT];
}

TEST(a_page_proves_absence_only_as_far_as_it_reaches) {
  draft *page = with_row(with_rows(polled(minute(100)), 7, 9), (made_row){.id = 5});
  assert_int_equal(answer_to(7, page), BF_FOUND);
  assert_int_equal(answer_to(6, page), BF_ABSENT);
  assert_int_equal(answer_to(4, page), BF_OUT_OF_REACH);
  page->reply.no_more_rows = true;
  assert_int_equal(answer_to(4, page), BF_ABSENT);
  page->reply.unnamed_rows = 1;
  assert_int_equal(answer_to(6, page), BF_OUT_OF_REACH);
}

TEST(it_says_nothing_of_a_row_that_the_filter_excludes) {
  const draft *page = with_rows(polled(minute(100)), 3, 5);
  bf_want asked = want_of(5, "ada"), other = want_of(6, "bob");
  for (bf_row_filter filter = 0; filter < BF_ROW_FILTER_COUNT; filter++)
    bf_want_take_answer(&other, &asked.row, filter, &page->reply, minute(100));
  assert_true(other.may_ask[BF_BY_DATE] && other.may_ask[BF_BY_PARTICIPANT]);
}

TEST(only_a_later_verdict_lifts_a_hold) {
  apply(with_rows(with_benchmark(polled(minute(10)), (made_benchmark){0}), 1, 1));
  bf_step step = {&ledger, &polled(minute(30))->reading};
  bf_apply_finding(&step, &(bf_finding){result_of(1)->external_id, "contradicted", minute(20), BF_NONE});
  assert_state(1, "held");
  apply(with_rows(imported(minute(15)), 1, 1));
  assert_state(1, "held");
  apply(with_rows(imported(minute(25)), 1, 1));
  assert_state(1, "live");
}

int main(void) {
  const struct CMUnitTest tests[] = {LEDGER_TEST(a_page_proves_absence_only_as_far_as_it_reaches),
                                     LEDGER_TEST(it_says_nothing_of_a_row_that_the_filter_excludes),
                                     LEDGER_TEST(only_a_later_verdict_lifts_a_hold)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
