#include "../private.h"
#include "collect/daemon/daemon.h"

static int run(bf_call *call, bf_error *error) {
  int64_t pid;
  if (bf_text_to_integer(call->arguments.items[0], &pid) && pid > 0 && pid <= INT32_MAX)
    return !bf_reload_ask((pid_t)pid, error);
  bf_error_set(error, BF_ERROR_USAGE, "'%s' is not a process id", call->arguments.items[0]);
  return 2;
}

const bf_command bf_reload_command = {
    .name = "reload",
    .arguments = "PID",
    .summary = "Make a daemon read its configuration again",
    .details = "It sends SIGHUP, waits for the daemon's answer, and exits with 2 if the new configuration is "
               "wrong. Run it as the daemon's user, as `systemctl reload benchfeed` does.",
    .examples = "benchfeed reload 4242",
    .least_arguments = 1,
    .most_arguments = 1,
    .skips_config = true,
    .run = run,
};
