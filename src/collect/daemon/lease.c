/* A source's thread in a daemon. While it holds the source's lease it makes a pass at each interval. While
 * another daemon holds it, it stands by, and takes over when that lease runs out. */
#include "private.h"

typedef struct {
  bf_source *source;
  bf_client *client;
  bf_health *health;
  const bf_notifier *notifier;
  bf_poller poller;
  bf_lease lease;
  bool stands_by;
} lease_state;

static bool take_lease(bf_store *store, void *context, bf_error *error) {
  lease_state *self = context;
  const bf_settings *settings = self->source->settings;
  return bf_store_take_lease(store, settings->interval, settings->budget, &self->lease, error);
}

static void announce_role(lease_state *self) {
  bool stands_by = !self->lease.held;
  if (stands_by != self->stands_by)
    bf_log(BF_INFO, stands_by ? "lease.standby" : "lease.taken", &(bf_log_field){0});
  self->stands_by = stands_by;
  bf_health_set_standby(self->health, stands_by);
}

/* Returns when to look again. The lease is renewed each interval, even while the source is left alone. */
static bf_time take_turn(lease_state *self, bf_error *error) {
  bf_poller *poller = &self->poller;
  bf_duration interval = self->source->settings->interval;
  bf_time now = bf_time_monotonic();
  if (!self->lease.held)
    return now + BF_MAX(BF_MIN(self->lease.left, interval), 0) + BF_MILLISECOND;
  if (self->lease.not_before != BF_NONE && !self->source->store.stored_ahead)
    poller->due_at =
        BF_MAX(poller->due_at, now + self->lease.not_before - bf_store_time(&self->source->store, now));
  if (now >= poller->due_at) {
    bf_finished_pass pass = {0};
    if (!bf_poll_due(self->source, self->client, poller, &pass.report, &pass.error))
      *error = pass.error;
    bf_health_add_pass(self->health, &pass);
  }
  /* Also without a pass: a backlog must not wait for a source that has asked for a pause. */
  bf_notifier_wake(self->notifier);
  return BF_MIN(poller->due_at, bf_time_monotonic() + interval);
}

static void on_database(void *health, const bf_error *outage) {
  bf_health_set_database(health, outage);
}

static void on_progress(void *health) {
  bf_health_mark_alive(health);
}

static bool needs_operator(const bf_error *error) {
  return error->kind > BF_ERROR_DB_DOWN;
}

void bf_lease_serve(bf_source *source, size_t place, bf_client *client, void *holders) {
  bf_lease_holder *holder = (bf_lease_holder *)holders + place;
  bf_error *error = &holder->error;
  lease_state self = {source,
                      client,
                      holder->health,
                      holder->notifier,
                      {.on_progress = on_progress, .observer = holder->health}};
  source->on_database = on_database;
  source->observer = holder->health;
  source->store.lease_owner = holder->owner;
  /* Short enough for a standby to take over within three intervals. */
  source->store.lease_length = source->settings->interval * 5 / 2;
  bf_log_set_context(source->adapter->name, BF_NONE);
  while (bf_source_use_store(source, take_lease, &self, error)) {
    announce_role(&self);
    bf_time wake_at = take_turn(&self, error);
    uv_async_send(holder->health_changed);
    if (needs_operator(error) || !bf_sleep(wake_at - bf_time_monotonic()))
      break;
  }
  bf_error ignored; /* a lease that is not released ends with the connection */
  if (source->store.db)
    (void)!bf_store_release_lease(&source->store, &ignored);
  if (!needs_operator(error))
    error->kind = BF_ERROR_NONE;
  bf_stop_request();
}
