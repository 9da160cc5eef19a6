/* The daemon's loop thread: reloads, and the conversation with systemd. */
#include "collect/poll/poll.h"
#include "config/config.h"
#include "private.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

enum { LISTEN_AGAIN_MS = 2000 };

typedef struct {
  bf_daemon *daemon;
  uv_loop_t loop;
  int hangup_fd;
  uv_poll_t hangup;
  uv_timer_t watchdog, listen_again;
  uv_async_t status_changed;
  bool reloading;
  bf_config next;
  bf_error rejection;         /* of the last reload */
  bf_error not_listening;     /* why, while it lasts */
  int64_t failures_to_listen; /* in a row */
  char lease_owner[BF_LEASE_OWNER_SIZE];
} service;

static void add_problem(bf_buffer *line, const char *prefix, const bf_error *problem) {
  if (!problem->kind)
    return;
  bf_buffer_text(line, prefix);
  bf_text_add_printable(line, problem->message);
  bf_buffer_text(line, " | ");
}

static void add_failing_target(void *line, const bf_sender *sender) {
  if (sender->failures)
    bf_buffer_format(line, " | [notify %s] fails; see `benchfeed status`", sender->target->name);
}

static void send_status(const service *self) {
  bf_buffer line = {0};
  bf_buffer_text(&line, "STATUS=");
  add_problem(&line, "configuration rejected, and a restart would fail: ", &self->rejection);
  add_problem(&line, "", &self->not_listening);
  const char *separator = "";
  for (size_t i = 0; i < self->daemon->config->sources.count; i++) {
    bf_health_values values = bf_health_read(&self->daemon->health[i]);
    if (!values.active)
      continue;
    bf_buffer_text(&line, separator);
    separator = " | ";
    bf_health_describe(&values, &line);
  }
  bf_notifier_visit(self->daemon->notifier, add_failing_target, &line);
  sd_notify(0, bf_buffer_string(&line));
  bf_buffer_free(&line);
}

static void on_status_changed(uv_async_t *handle) {
  send_status(handle->data);
}

/* Fed whether or not the database is up: a restart cannot mend that. */
static void on_watchdog(uv_timer_t *handle) {
  sd_notify(0, "WATCHDOG=1");
  send_status(handle->data);
}

static void on_listen_again(uv_timer_t *);

/* Only an address that can never work is a failure. One that is busy or not up yet is tried again. */
static bool listen_at(service *self, const char *address, bf_error *error) {
  bf_error failure = {0};
  if (self->daemon->listen(self->daemon->context, address, &failure)) {
    self->not_listening.kind = BF_ERROR_NONE;
    self->failures_to_listen = 0;
    uv_timer_stop(&self->listen_again);
    return true;
  }
  if (failure.kind == BF_ERROR_USAGE) {
    *error = failure;
    return false;
  }
  self->not_listening = failure;
  if (bf_log_is_due(++self->failures_to_listen))
    BF_LOG(BF_WARN, "http.unavailable", BF_TEXT("error", failure.message),
           BF_TEXT("action", "polling goes on, and the address is tried again"));
  uv_timer_start(&self->listen_again, on_listen_again, LISTEN_AGAIN_MS, LISTEN_AGAIN_MS);
  return true;
}

static void on_listen_again(uv_timer_t *handle) {
  service *self = handle->data;
  const bf_config *config = self->reloading ? &self->next : self->daemon->config;
  listen_at(self, config->settings.listen, &self->not_listening);
  send_status(self);
}

static bool accept_config(service *self, bf_config *config, bf_error *error) {
  return bf_config_check_rates(config, error) && bf_config_check_ca_files(config, error) &&
         bf_config_read_tokens(config, error) && bf_notify_check(config, error) &&
         listen_at(self, config->settings.listen, error);
}

static void on_hangup(uv_poll_t *handle, int status, int events) {
  service *self = handle->data;
  bf_config fresh;
  bf_error error;
  pid_t asker;
  (void)status;
  (void)events;
  if (!bf_reload_take(self->hangup_fd, &asker))
    return;
  bool accepted = bf_config_load(&fresh, self->daemon->input, &error) && accept_config(self, &fresh, &error);
  self->rejection = accepted ? (bf_error){0} : error;
  *self->daemon->config_rejected = !accepted;
  if (!accepted) {
    BF_LOG(BF_ERROR, "config.rejected", BF_TEXT("error", error.message),
           BF_TEXT("action", "the old configuration stays in force"));
    bf_config_free(&fresh);
    send_status(self);
    bf_reload_answer(asker, false);
    return;
  }
  sd_notify(0, "RELOADING=1");
  bf_reload_answer(asker, true);
  bf_config_free(&self->next);
  self->next = fresh;
  self->reloading = true;
  bf_stop_request();
}

/* None of these keeps the loop alive; the sources' threads do. */
static void start_handles(service *self) {
  uint64_t watchdog_microseconds = 0;
  uv_loop_init(&self->loop);
  self->hangup_fd = bf_reload_open();
  uv_poll_init(&self->loop, &self->hangup, self->hangup_fd);
  uv_timer_init(&self->loop, &self->listen_again);
  uv_timer_init(&self->loop, &self->watchdog);
  uv_async_init(&self->loop, &self->status_changed, on_status_changed);
  self->hangup.data = self->watchdog.data = self->listen_again.data = self->status_changed.data = self;
  uv_poll_start(&self->hangup, UV_READABLE, on_hangup);
  if (sd_watchdog_enabled(0, &watchdog_microseconds) > 0)
    uv_timer_start(&self->watchdog, on_watchdog, 0, BF_MAX(watchdog_microseconds / 3000, 1U));
  uv_unref((uv_handle_t *)&self->hangup);
  uv_unref((uv_handle_t *)&self->watchdog);
  uv_unref((uv_handle_t *)&self->listen_again);
  uv_unref((uv_handle_t *)&self->status_changed);
}

static void close_handles(service *self) {
  uv_close((uv_handle_t *)&self->hangup, NULL);
  uv_close((uv_handle_t *)&self->watchdog, NULL);
  uv_close((uv_handle_t *)&self->listen_again, NULL);
  uv_close((uv_handle_t *)&self->status_changed, NULL);
  uv_run(&self->loop, UV_RUN_DEFAULT);
  uv_loop_close(&self->loop);
  close(self->hangup_fd);
}

typedef struct {
  bf_lease_holder holder;
  bf_error error;
} source_service;

static void serve_source(bf_source *source, size_t place, bf_client *client, void *context) {
  source_service *self = (source_service *)context + place;
  if (bf_lease_serve(source, client, &self->holder, &self->error))
    self->error.kind = BF_ERROR_NONE;
  bf_stop_request();
}

static void configure_health(bf_health *health, const bf_source_config *source) {
  bf_health_values *values = bf_health_edit(health);
  if (source->selected && (!values->active || values->interval != source->settings.interval))
    values->alive_at = bf_time_monotonic();
  values->active = source->selected;
  values->interval = source->settings.interval;
  values->budget = source->settings.budget;
  bf_health_done(health);
}

/* Until a signal, a reload, or a database that needs an operator. */
static bool run_sources(service *self, bf_error *error) {
  const bf_config *config = self->daemon->config;
  bf_sources sources = bf_sources_new(config, BF_MODE_DAEMON, false);
  source_service *services = bf_alloc(sources.count * sizeof *services);
  for (size_t i = 0, selected = 0; i < config->sources.count; i++) {
    configure_health(&self->daemon->health[i], &config->sources.items[i]);
    if (config->sources.items[i].selected)
      services[selected++].holder = (bf_lease_holder){self->lease_owner, &self->daemon->health[i],
                                                      &self->status_changed, self->daemon->notifier};
  }
  sd_notify(0, "READY=1");
  send_status(self);
  bf_notifier_start(self->daemon->notifier, config, BF_NOTIFY_AFTER_PASSES);
  bf_threads_run(&sources, &self->loop, serve_source, services);
  bf_notifier_join(self->daemon->notifier);
  bf_notifier_clear(self->daemon->notifier);
  bool fine = true;
  for (size_t i = 0; i < sources.count; i++) {
    if (services[i].error.kind) {
      *error = services[i].error;
      fine = false;
    }
  }
  free(services);
  bf_sources_free(&sources);
  return fine;
}

static void take_new_config(service *self) {
  bf_config *config = self->daemon->config;
  bf_config_free(config);
  *config = self->next;
  self->next = (bf_config){0};
  self->reloading = false;
  bf_log_configure((bf_log_format)config->settings.log_format, (bf_log_level)config->settings.log_level);
  bf_log(BF_INFO, "config.reloaded", &(bf_log_field){0});
}

static bool run_until_stopped(service *self, bf_error *error) {
  BF_LOG(BF_INFO, "daemon.started", BF_TEXT("version", BF_VERSION));
  bool fine;
  while ((fine = run_sources(self, error)) && self->reloading && bf_stop_withdraw())
    take_new_config(self);
  sd_notify(0, "STOPPING=1");
  if (fine)
    bf_log(BF_INFO, "daemon.stopped", &(bf_log_field){0});
  return fine;
}

bool bf_daemon_run(bf_daemon *daemon, bf_error *error) {
  service self = {.daemon = daemon};
  bf_name_lease_owner(self.lease_owner);
  start_handles(&self);
  bool fine = accept_config(&self, daemon->config, error) && run_until_stopped(&self, error);
  close_handles(&self);
  bf_config_free(&self.next);
  return fine;
}
