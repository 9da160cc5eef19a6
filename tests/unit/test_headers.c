#include "http/private.h"
#include "unit.h"

#include <stdlib.h>

TEST(the_wait_is_that_of_the_spent_quotas) {
  assert_int_equal(bf_rate_limit_wait("\"resolvers\";r=0;t=55"), 55);
  assert_int_equal(bf_rate_limit_wait("\"a,b;t=9\"; t=7; r=0, \"day\";r=12;t=8000, \"c\";r=0;t=3"), 7);
  assert_int_equal(bf_rate_limit_wait("\"api\";r=0;t=-4"), 0);
  assert_int_equal(bf_rate_limit_wait("\"cut;,;"), 0);
  assert_int_equal(bf_rate_limit_wait(NULL), 0);
}

TEST(the_next_page_is_found_among_other_links) {
  char *next = bf_next_link("<http://h/1>; rel=\"prev\", <http://h/t?cursor=a,b;c>; title=\"x\"; rel=next");
  assert_string_equal(next, "http://h/t?cursor=a,b;c");
  free(next);
  assert_null(bf_next_link("<http://h/>; rel=\"next-archive\", <http://h/2>"));
  assert_null(bf_next_link(NULL));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_wait_is_that_of_the_spent_quotas),
      cmocka_unit_test(the_next_page_is_found_among_other_links),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
