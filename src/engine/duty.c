#include "engine/duty.h"

#include "base/stop.h"
#include "engine/poll.h"

#include <stdio.h>
#include <unistd.h>

typedef struct {
  bf_worker *worker;
  bf_lease lease;
  bool stands_by;
} duty;

void bf_name_lease_owner(char name[static BF_LEASE_OWNER_SIZE]) {
  char host[65] = "";
  gethostname(host, sizeof host - 1);
  snprintf(name, BF_LEASE_OWNER_SIZE, "%s (pid %d, since %s)", host, (int)getpid(),
           bf_time_format(bf_time_now(), 6).text);
}

static bool take_lease(bf_store *store, void *context, bf_error *error) {
  duty *self = context;
  const bf_settings *settings = self->worker->settings;
  return bf_store_take_lease(store, settings->interval, settings->budget, &self->lease, error);
}

static void announce_role(duty *self) {
  bool stands_by = !self->lease.held;
  if (stands_by != self->stands_by)
    bf_log(BF_INFO, stands_by ? "lease.standby" : "lease.taken", &(bf_log_field){0});
  self->stands_by = stands_by;
  bf_health_set_standby(self->worker->health, stands_by);
}

/* Returns when to look again. The lease is renewed each interval, even while the source is left alone. */
static bf_time take_turn(duty *self, bf_tick *tick) {
  bf_worker *worker = self->worker;
  bf_duration interval = worker->settings->interval;
  bf_time now = bf_time_monotonic();
  if (!self->lease.held)
    return now + BF_MAX(BF_MIN(self->lease.left, interval), 0) + BF_MILLISECOND;
  if (self->lease.not_before != BF_NONE)
    tick->due_at = BF_MAX(tick->due_at, now + self->lease.not_before - bf_store_time(&worker->store, now));
  if (now >= tick->due_at) {
    bf_poll_tick(worker, tick);
    bf_health_add_pass(worker->health, &worker->report);
  }
  return BF_MIN(tick->due_at, bf_time_monotonic() + interval);
}

void bf_do_duty(bf_worker *worker, uv_async_t *changed) {
  duty self = {.worker = worker};
  bf_tick tick = {0};
  /* Short enough for a standby to take over within three intervals. */
  worker->store.lease_length = worker->settings->interval * 5 / 2;
  bf_log_set_context(worker->adapter->name, BF_NONE);
  while (bf_worker_persist(worker, take_lease, &self)) {
    announce_role(&self);
    bf_time wake_at = take_turn(&self, &tick);
    uv_async_send(changed);
    if (worker->report.error.kind > BF_ERROR_DB_DOWN || !bf_sleep(wake_at - bf_time_monotonic()))
      break;
  }
  bf_stop_request();
  bf_error ignored; /* a lease that is not released ends with the connection */
  if (worker->store.db)
    (void)!bf_store_release_lease(&worker->store, &ignored);
}
