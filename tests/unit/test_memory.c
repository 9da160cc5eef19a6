/* Running out of memory ends the process, wherever the allocation is made. */
#include "base/base.h"
#include "unit.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Read at run time, since the compiler refuses a constant of this size. */
static volatile size_t too_much = SIZE_MAX / 4;

/* AddressSanitizer would otherwise end the process itself. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__asan_default_options(void);
const char *__asan_default_options(void) {
  return "allocator_may_return_null=1";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void assert_aborts(void (*allocate)(void)) {
  int ends[2], status;
  char said[1024] = "";
  assert_int_equal(pipe(ends), 0);
  pid_t child = fork();
  if (child == 0) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(ends[1], STDERR_FILENO);
    allocate();
    _exit(0);
  }
  close(ends[1]);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
  assert_true(read(ends[0], said, sizeof said - 1) > 0);
  assert_non_null(strstr(said, "out of memory"));
  close(ends[0]);
}

static void allocate_a_block(void) {
  free(bf_alloc(too_much));
}

/* jansson allocates before it copies, so the text is never read. */
static void add_a_member(void) {
  json_object_set_new(json_object(), "member", json_stringn_nocheck("", too_much));
}

TEST(a_failed_allocation_aborts) {
  assert_aborts(allocate_a_block);
}

TEST(a_failed_allocation_inside_jansson_aborts) {
  assert_aborts(add_a_member);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_failed_allocation_aborts),
      cmocka_unit_test(a_failed_allocation_inside_jansson_aborts),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
