#include "private.h"

#include <stdlib.h>

enum { KEPT_CONNECTIONS = 32 };

typedef struct {
  uv_poll_t poll; /* first, so that the handle leads back here */
  curl_socket_t socket;
  bf_multi *multi;
} watcher;

static void act(bf_multi *multi, curl_socket_t socket, int events) {
  int running;
  curl_multi_socket_action(multi->handle, socket, events, &running);
  multi->on_progress(multi->owner);
}

/* A refused connection arrives as an error status; libcurl must still hear of it. */
static void on_socket_ready(uv_poll_t *poll, int status, int events) {
  const watcher *self = (watcher *)poll;
  int flags = (events & UV_READABLE ? CURL_CSELECT_IN : 0) | (events & UV_WRITABLE ? CURL_CSELECT_OUT : 0);
  act(self->multi, self->socket, status < 0 ? CURL_CSELECT_IN | CURL_CSELECT_OUT : flags);
}

static void free_watcher(uv_handle_t *handle) {
  free(handle);
}

static int on_socket_change(CURL *easy, curl_socket_t socket, int what, void *owner, void *known) {
  bf_multi *multi = owner;
  watcher *self = known;
  (void)easy;
  if (what == CURL_POLL_REMOVE) {
    if (self)
      uv_close((uv_handle_t *)&self->poll, free_watcher);
    return 0;
  }
  if (!self) {
    self = bf_alloc(sizeof *self);
    *self = (watcher){.socket = socket, .multi = multi};
    if (uv_poll_init_socket(multi->timer.loop, &self->poll, socket) != 0) {
      free(self);
      return 0; /* the transfer then ends at its timeout */
    }
    curl_multi_assign(multi->handle, socket, self);
  }
  uv_poll_start(&self->poll,
                (what & CURL_POLL_IN ? UV_READABLE : 0) | (what & CURL_POLL_OUT ? UV_WRITABLE : 0),
                on_socket_ready);
  return 0;
}

static void on_timeout(uv_timer_t *timer) {
  act(timer->data, CURL_SOCKET_TIMEOUT, 0);
}

/* Even a zero timeout goes through the loop: libcurl must not be called from its own callback. */
static int on_timer_change(CURLM *handle, long milliseconds, void *owner) {
  bf_multi *multi = owner;
  (void)handle;
  if (milliseconds < 0)
    uv_timer_stop(&multi->timer);
  else
    uv_timer_start(&multi->timer, on_timeout, (uint64_t)milliseconds, 0);
  return 0;
}

void bf_multi_init(bf_multi *multi, uv_loop_t *loop, void (*on_progress)(void *owner), void *owner) {
  *multi = (bf_multi){.handle = curl_multi_init(), .on_progress = on_progress, .owner = owner};
  if (!multi->handle)
    abort();
  uv_timer_init(loop, &multi->timer);
  multi->timer.data = multi;
  curl_multi_setopt(multi->handle, CURLMOPT_SOCKETFUNCTION, on_socket_change);
  curl_multi_setopt(multi->handle, CURLMOPT_SOCKETDATA, multi);
  curl_multi_setopt(multi->handle, CURLMOPT_TIMERFUNCTION, on_timer_change);
  curl_multi_setopt(multi->handle, CURLMOPT_TIMERDATA, multi);
  curl_multi_setopt(multi->handle, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
}

void bf_multi_close(bf_multi *multi, uv_close_cb on_closed) {
  curl_multi_cleanup(multi->handle);
  uv_close((uv_handle_t *)&multi->timer, on_closed);
}
