/* The daemon's main thread. It starts a thread for each source and runs the libuv loop, on which it reports
 * to systemd and takes reloads. A reload stops the sources' threads, and starts them again with the new
 * settings. */
#include "private.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { LISTEN_AGAIN_MS = 2000 };

typedef struct {
  const bf_config_input *input;
  bf_config *config;
  bf_monitor monitor;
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
  char lease_owner[160];
} service;

/* ---- systemd ---- */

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

static void send_status(service *self) {
  bf_buffer line = {0};
  bf_buffer_text(&line, "STATUS=");
  add_problem(&line, "configuration rejected, and a restart would fail: ", &self->rejection);
  add_problem(&line, "", &self->not_listening);
  const char *separator = "";
  for (size_t i = 0; i < self->config->sources.count; i++) {
    bf_health_values values = bf_health_read(&self->monitor.health[i]);
    if (!values.active)
      continue;
    bf_buffer_text(&line, separator);
    separator = " | ";
    bf_health_describe(&values, &line);
  }
  bf_notifier_visit(&self->monitor.notifier, add_failing_target, &line);
  bf_service_notify(bf_buffer_string(&line));
  bf_buffer_free(&line);
}

static void on_status_changed(uv_async_t *handle) {
  send_status(handle->data);
}

/* Fed whether or not the database is up: a restart cannot mend that. */
static void on_watchdog(uv_timer_t *handle) {
  bf_service_notify("WATCHDOG=1");
  send_status(handle->data);
}

/* ---- Taking a configuration ---- */

static void on_listen_again(uv_timer_t *);

/* Only an address that can never work is a failure. One that is busy or not up yet is tried again. */
static bool listen_at(service *self, const char *address, bf_error *error) {
  bf_error failure = {0};
  if (bf_monitor_listen(&self->monitor, address, &failure)) {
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
  const bf_config *config = self->reloading ? &self->next : self->config;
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
  bool accepted = bf_config_load(&fresh, self->input, &error) && accept_config(self, &fresh, &error);
  self->monitor.config_rejected = !accepted;
  if (!accepted) {
    self->rejection = error;
    BF_LOG(BF_ERROR, "config.rejected", BF_TEXT("error", error.message),
           BF_TEXT("action", "the old configuration stays in force"));
    bf_config_free(&fresh);
    send_status(self);
    bf_reload_answer(asker, false);
    return;
  }
  self->rejection.kind = BF_ERROR_NONE;
  bf_service_notify("RELOADING=1");
  bf_reload_answer(asker, true);
  bf_config_free(&self->next);
  self->next = fresh;
  self->reloading = true;
  bf_stop_request();
}

/* ---- Running ---- */

/* None of these keeps the loop alive; the sources' threads do. */
static void start_handles(service *self) {
  uint64_t watchdog_microseconds = (uint64_t)bf_service_watchdog();
  uv_loop_init(&self->loop);
  self->hangup_fd = bf_reload_open();
  uv_poll_init(&self->loop, &self->hangup, self->hangup_fd);
  uv_timer_init(&self->loop, &self->listen_again);
  uv_timer_init(&self->loop, &self->watchdog);
  uv_async_init(&self->loop, &self->status_changed, on_status_changed);
  self->hangup.data = self->watchdog.data = self->listen_again.data = self->status_changed.data = self;
  uv_poll_start(&self->hangup, UV_READABLE, on_hangup);
  if (watchdog_microseconds)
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

/* Until a signal, a reload, or a database that needs an operator. */
static bool run_sources(service *self, bf_error *error) {
  const bf_config *config = self->config;
  bf_sources sources = bf_sources_new(config, BF_MODE_DAEMON, false);
  bf_lease_holder *holders = bf_alloc(sources.count * sizeof *holders);
  for (size_t i = 0, selected = 0; i < config->sources.count; i++) {
    bf_health_configure(&self->monitor.health[i], &config->sources.items[i]);
    if (config->sources.items[i].selected)
      holders[selected++] = (bf_lease_holder){self->lease_owner, &self->monitor.health[i],
                                              &self->status_changed, &self->monitor.notifier};
  }
  bf_service_notify("READY=1");
  send_status(self);
  bf_notifier_start(&self->monitor.notifier, config, BF_NOTIFY_AFTER_PASSES);
  bf_threads_run(&sources, &self->loop, bf_lease_serve, holders);
  bf_notifier_join(&self->monitor.notifier);
  bf_notifier_clear(&self->monitor.notifier);
  bool fine = true;
  for (size_t i = 0; i < sources.count; i++) {
    if (holders[i].error.kind) {
      *error = holders[i].error;
      fine = false;
    }
  }
  free(holders);
  bf_sources_free(&sources);
  return fine;
}

static void take_new_config(service *self) {
  bf_config *config = self->config;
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
  bf_service_notify("STOPPING=1");
  if (fine)
    bf_log(BF_INFO, "daemon.stopped", &(bf_log_field){0});
  return fine;
}

bool bf_daemon_run(const bf_config_input *input, bf_config *config, bf_error *error) {
  size_t count = config->sources.count;
  service self = {input, config, {bf_alloc(count * sizeof(bf_health)), count, .notifier = BF_NOTIFIER}};
  for (size_t i = 0; i < count; i++)
    bf_health_init(&self.monitor.health[i], config->sources.items[i].name);
  /* With the time, since two containers may have the same host name and process id. */
  char host[65] = "";
  gethostname(host, sizeof host - 1);
  snprintf(self.lease_owner, sizeof self.lease_owner, "%s (pid %d, since %s)", host, (int)getpid(),
           bf_time_format(bf_time_now(), 6).text);

  start_handles(&self);
  bool fine = accept_config(&self, config, error) && run_until_stopped(&self, error);
  close_handles(&self);
  bf_monitor_close(&self.monitor);
  free(self.monitor.health);
  bf_config_free(&self.next);
  return fine;
}
