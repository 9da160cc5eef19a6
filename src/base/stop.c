/* Turns a signal into a request to stop. Every wait also polls an eventfd, so the request wakes all threads
 * at once. */
#include "base/base.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <sys/time.h>
#include <unistd.h>

static _Atomic bf_time requested_at = BF_NEVER;
static atomic_bool signalled;
static atomic_int forced_exit_code;
static int wake_fd = -1;
static pthread_once_t wake_fd_once = PTHREAD_ONCE_INIT;

static void open_wake_fd(void) {
  wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

static void wake_waiters(void) {
  bf_time never = BF_NEVER;
  atomic_compare_exchange_strong(&requested_at, &never, bf_time_monotonic());
  eventfd_write(wake_fd, 1);
}

static void on_signal(int number) {
  if (number == SIGALRM)
    _exit(forced_exit_code);
  if (!atomic_exchange(&signalled, true))
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {1, 500000}}, NULL);
  wake_waiters();
}

void bf_stop_on_signals(int exit_code) {
  pthread_once(&wake_fd_once, open_wake_fd);
  forced_exit_code = exit_code;
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
  sigaction(SIGTERM, &action, NULL);
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGALRM, &action, NULL);
}

void bf_stop_request(void) {
  pthread_once(&wake_fd_once, open_wake_fd);
  wake_waiters();
}

bool bf_stop_withdraw(void) {
  eventfd_t count;
  eventfd_read(wake_fd, &count);
  requested_at = BF_NEVER;
  if (signalled)
    wake_waiters();
  return !signalled;
}

bool bf_stop_requested(void) {
  return requested_at != BF_NEVER;
}

bool bf_may_go_on(bf_error *error) {
  return !bf_stop_requested() || BF_FAIL(error, BF_ERROR_INTERRUPTED, "interrupted");
}

bf_wait_result bf_wait(int fd, short events, bf_time deadline, bf_duration grace) {
  pthread_once(&wake_fd_once, open_wake_fd);
  for (;;) {
    bf_time stop = requested_at, now = bf_time_monotonic();
    bf_time give_up = BF_NEVER;
    struct pollfd watched[] = {{fd, events, 0}, {wake_fd, POLLIN, 0}};
    if (stop != BF_NEVER) {
      give_up = stop + grace;
      watched[1].fd = -1; /* it stays readable */
    }
    if (now >= give_up)
      return BF_WAIT_STOPPED;
    bf_duration left = BF_MAX(0, BF_MIN(BF_MIN(deadline, give_up) - now, 365 * BF_DAY));
    struct timespec timeout = {left / BF_SECOND, left % BF_SECOND * 1000};
    if (ppoll(watched, BF_COUNT(watched), &timeout, NULL) > 0 && watched[0].revents)
      return BF_WAIT_READY;
    if (bf_time_monotonic() >= deadline)
      return BF_WAIT_TIMED_OUT;
  }
}

bool bf_sleep(bf_duration duration) {
  return bf_wait(-1, 0, bf_time_monotonic() + duration, 0) != BF_WAIT_STOPPED;
}
