#include "collect/daemon/daemon.h"
#include "../private.h"

static bool listen_at(void *monitor, const char *address, bf_error *error) {
  return bf_monitor_listen(monitor, address, error);
}

static int run(bf_call *call, bf_error *error) {
  size_t count = call->config.sources.count;
  bf_health *health = bf_arena_alloc(&call->arena, count * sizeof *health);
  for (size_t i = 0; i < count; i++)
    bf_health_init(&health[i], call->config.sources.items[i].name);
  bf_stop_on_signals(0);
  bf_fetch_init();
  bf_monitor monitor = {.health = health, .count = count, .notifier = BF_NOTIFIER};
  bf_daemon daemon = {&call->input,      &call->config, health,  &monitor.config_rejected,
                      &monitor.notifier, listen_at,     &monitor};
  bool stopped = bf_daemon_run(&daemon, error);
  bf_monitor_close(&monitor);
  return !stopped;
}

const bf_command bf_daemon_command = {
    .name = "daemon",
    .summary = "Poll until stopped, in the foreground",
    .details = "Each tick reads the source's index, and then only what has changed or is due. Of several "
               "daemons on one database, one polls a source and the others stand by. SIGHUP reloads the "
               "configuration.",
    .examples = "benchfeed daemon\nbenchfeed daemon --interval 2m --listen 9464",
    .audiences = BF_FOR_FETCHING | BF_FOR_DAEMON,
    .run = run,
};
