/* Checks the targets, and runs their senders on threads: for the daemon after each pass, or once. */
#include "private.h"
#include "read/view/view.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct bf_sender_thread {
  bf_sender sender;
  bf_notify_mode mode;
  pthread_t thread;
  int wake_fd;
} sender_thread;

static bool check_source(const char *name, bf_error *error) {
  return !name || bf_is_source_name(name) || BF_FAIL(error, BF_ERROR_USAGE, "unknown source '%.100s'", name);
}

bool bf_notify_check(const bf_config *config, bf_error *error) {
  BF_EACH (target, config->targets) {
    bf_arena arena = {0};
    bf_webhook webhook;
    bool fine = bf_check_event_kinds(target->kinds, error) && check_source(target->source, error) &&
                bf_webhook_read(&arena, target, &webhook, error);
    bf_arena_free(&arena);
    if (!fine) {
      bf_error_wrap(error, "%s: [notify %s]", target->origin, target->name);
      return false;
    }
  }
  return true;
}

json_t *bf_notify_status(bf_db *db, const bf_config *config, bf_error *error) {
  static const char *const shown[] = {"backlog",      "failures",   "last_error",
                                      "delivered_at", "not_before", "unmatched"};
  json_t *all = json_array();
  BF_EACH (target, config->targets) {
    bf_error ignored; /* if the database has failed, so does the next step */
    bool has_source = bf_check_target_source(db, config, target, &ignored);
    json_t *backlog = bf_target_backlog(db, target, error);
    if (!backlog) {
      json_decref(all);
      return NULL;
    }
    json_t *one = json_pack("{ss}", "name", target->name);
    for (size_t i = 0; i < BF_COUNT(shown); i++)
      json_object_set(one, shown[i], json_object_get(backlog, shown[i]));
    if (!has_source)
      json_object_set_new(one, "unmatched", json_string(target->source));
    json_object_set_new(one, "stopped", json_boolean(bf_json_text(backlog, "gone_url_hash")));
    json_array_append_new(all, one);
    json_decref(backlog);
  }
  return all;
}

static void deliver_after_passes(sender_thread *self) {
  eventfd_t count;
  for (bf_time again_at = BF_NEVER; bf_wait(self->wake_fd, POLLIN, again_at, 0) != BF_WAIT_STOPPED;) {
    eventfd_read(self->wake_fd, &count);
    again_at = bf_sender_deliver(&self->sender, true);
  }
}

/* Waits only as the target asks, or for another sender: the next call of the command tries again anyway. */
static void deliver_once(bf_sender *sender) {
  const bf_settings *settings = &sender->config->settings;
  bf_time progress_at = bf_time_monotonic();
  for (;;) {
    int64_t delivered = sender->delivered;
    bf_time again_at = bf_sender_deliver(sender, false);
    if (sender->delivered > delivered)
      progress_at = bf_time_monotonic();
    bool has_failed = sender->error.kind && !sender->was_told_to_wait;
    if (again_at == BF_NEVER || has_failed || sender->is_stopped ||
        again_at > progress_at + settings->timeout)
      return;
    if (!bf_sleep(again_at - bf_time_monotonic()))
      return;
  }
}

static void *run(void *argument) {
  sender_thread *self = argument;
  if (self->mode == BF_NOTIFY_AFTER_PASSES)
    deliver_after_passes(self);
  else if (self->mode == BF_NOTIFY_ONCE)
    deliver_once(&self->sender);
  else
    bf_sender_send_test(&self->sender);
  bf_sender_close(&self->sender);
  return NULL;
}

void bf_notifier_start(bf_notifier *self, const bf_config *config, bf_notify_mode mode) {
  pthread_mutex_lock(&self->lock);
  self->count = config->targets.count;
  self->threads = bf_alloc(self->count * sizeof *self->threads);
  for (size_t i = 0; i < self->count; i++) {
    sender_thread *each = &self->threads[i];
    *each = (sender_thread){{config, &config->targets.items[i], .resumes = self->has_run},
                            mode,
                            .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    if (each->wake_fd < 0 || pthread_create(&each->thread, NULL, run, each) != 0)
      abort();
  }
  self->has_run = true;
  pthread_mutex_unlock(&self->lock);
}

void bf_notifier_wake(const bf_notifier *self) {
  for (size_t i = 0; i < self->count; i++)
    eventfd_write(self->threads[i].wake_fd, 1);
}

void bf_notifier_join(const bf_notifier *self) {
  for (size_t i = 0; i < self->count; i++)
    pthread_join(self->threads[i].thread, NULL);
}

void bf_notifier_clear(bf_notifier *self) {
  pthread_mutex_lock(&self->lock);
  for (; self->count; self->count--)
    close(self->threads[self->count - 1].wake_fd);
  free(self->threads);
  self->threads = NULL;
  pthread_mutex_unlock(&self->lock);
}

void bf_notifier_visit(bf_notifier *self, void (*visit)(void *context, const bf_sender *), void *context) {
  pthread_mutex_lock(&self->lock);
  for (size_t i = 0; i < self->count; i++)
    visit(context, &self->threads[i].sender);
  pthread_mutex_unlock(&self->lock);
}
