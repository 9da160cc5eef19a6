/* SIGHUP with an answer, so that `benchfeed reload` learns whether the new configuration took effect. */
#include "private.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* Ignored by default, so a late answer harms no other process that has got the asker's id. */
#define ANSWER SIGURG

enum { PATIENCE_SECONDS = 30 };

static sigset_t block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  pthread_sigmask(SIG_BLOCK, &set, NULL);
  return set;
}

int bf_reload_open(void) {
  sigset_t hangup = block(SIGHUP);
  return signalfd(-1, &hangup, SFD_CLOEXEC | SFD_NONBLOCK);
}

bool bf_reload_take(int fd, pid_t *asker) {
  struct signalfd_siginfo hangup;
  if (read(fd, &hangup, sizeof hangup) != sizeof hangup)
    return false;
  *asker = hangup.ssi_code == SI_QUEUE ? (pid_t)hangup.ssi_pid : 0;
  return true;
}

void bf_reload_answer(pid_t asker, bool accepted) {
  if (asker)
    sigqueue(asker, ANSWER, (union sigval){.sival_int = accepted});
}

bool bf_reload_ask(pid_t daemon, bf_error *error) {
  sigset_t awaited = block(ANSWER);
  siginfo_t answer;
  if (sigqueue(daemon, SIGHUP, (union sigval){0}) != 0)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot signal process %d: %s", (int)daemon, strerror(errno));
  if (sigtimedwait(&awaited, &answer, &(struct timespec){PATIENCE_SECONDS}) < 0)
    return BF_FAIL(error, BF_ERROR_SYSTEM,
                   "process %d did not answer in %ds; it must be a benchfeed daemon of the same user",
                   (int)daemon, PATIENCE_SECONDS);
  if (!answer.si_value.sival_int)
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "the daemon keeps its old configuration; config.rejected in its log says what is wrong");
  return true;
}
