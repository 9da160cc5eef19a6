/* A source's HTTP client. The source's thread puts transfers into a list and takes finished ones out. The
 * loop's thread starts them at the allowed rate, ends them at their deadlines, and drives libcurl from libuv.
 */
#include "private.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { KEPT_CONNECTIONS = 32 };

struct bf_client {
  bf_client_options options;
  CURLM *multi;
  uv_async_t wake_loop;
  uv_timer_t pace, curl_timer;
  int open_handles;
  int wake_source_fd;
  bf_time next_start;

  /* Guards the list, and each transfer's state and `cancelled`. Only the loop's thread removes a transfer
   * that is queued or running. */
  pthread_mutex_t lock;
  bf_transfer *transfers; /* oldest first */
};

void bf_fetch_init(void) {
  if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
    abort();
}

static void unlink_and_free(bf_client *client, bf_transfer *transfer) {
  bf_transfer **link = &client->transfers;
  while (*link && *link != transfer)
    link = &(*link)->next;
  *link = transfer->next;
  bf_transfer_free(transfer);
}

/* ---- The queue, on the loop's thread ---- */

static void end_hop(bf_client *client, bf_transfer *transfer) {
  if (!transfer->easy)
    return;
  curl_multi_remove_handle(client->multi, transfer->easy);
  curl_easy_cleanup(transfer->easy);
  transfer->easy = NULL;
}

static void finish_hop(bf_client *client, bf_transfer *transfer, CURLcode code) {
  bool done = bf_transfer_finish(transfer, code);
  end_hop(client, transfer);
  if (transfer->response.retry_after)
    client->next_start = BF_MAX(
        client->next_start, bf_time_monotonic() + BF_MIN(transfer->response.retry_after, BF_LONGEST_HOLD));
  pthread_mutex_lock(&client->lock);
  transfer->state = done ? BF_TRANSFER_DONE : BF_TRANSFER_QUEUED;
  pthread_mutex_unlock(&client->lock);
  if (done)
    eventfd_write(client->wake_source_fd, 1);
}

static void on_pace(uv_timer_t *timer);

/* The first transfer that needs the loop now. Otherwise `wake_at` says when one will. */
static bf_transfer *next_to_handle(bf_client *client, bf_time *wake_at) {
  bf_time now = bf_time_monotonic();
  bf_transfer *found = NULL;
  *wake_at = BF_NEVER;
  pthread_mutex_lock(&client->lock);
  for (bf_transfer *each = client->transfers; each && !found; each = each->next) {
    bf_time due = BF_NEVER;
    if (each->state == BF_TRANSFER_QUEUED)
      due = BF_MAX(each->not_before, client->next_start);
    else if (each->state == BF_TRANSFER_RUNNING)
      due = each->deadline;
    *wake_at = BF_MIN(*wake_at, due);
    if (each->cancelled || due <= now)
      found = each;
  }
  if (found)
    found->state = found->cancelled ? BF_TRANSFER_DROPPED : BF_TRANSFER_RUNNING;
  pthread_mutex_unlock(&client->lock);
  return found;
}

static void serve_queue(bf_client *client) {
  bf_time wake_at;
  for (bf_transfer *transfer; (transfer = next_to_handle(client, &wake_at));) {
    if (transfer->state == BF_TRANSFER_DROPPED) {
      end_hop(client, transfer);
      pthread_mutex_lock(&client->lock);
      unlink_and_free(client, transfer);
      pthread_mutex_unlock(&client->lock);
    } else if (transfer->easy) {
      finish_hop(client, transfer, CURLE_OPERATION_TIMEDOUT);
    } else {
      if (client->options.rate > 0)
        client->next_start = bf_time_monotonic() + (bf_duration)((double)BF_SECOND / client->options.rate);
      curl_multi_add_handle(client->multi, bf_transfer_start(transfer));
    }
  }
  uv_update_time(client->pace.loop);
  if (wake_at == BF_NEVER)
    uv_timer_stop(&client->pace);
  else
    uv_timer_start(&client->pace, on_pace, (uint64_t)BF_MAX(wake_at - bf_time_monotonic(), 0) / 1000 + 1, 0);
}

static void on_pace(uv_timer_t *timer) {
  serve_queue(timer->data);
}

static void on_wake(uv_async_t *async) {
  serve_queue(async->data);
}

/* ---- libcurl on libuv ---- */

/* Lets libcurl work, and then takes the transfers that it has finished. */
static void act(bf_client *client, curl_socket_t socket, int events) {
  int running, left;
  bool any = false;
  curl_multi_socket_action(client->multi, socket, events, &running);
  for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &left)); any = true) {
    char *transfer = NULL;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    finish_hop(client, (bf_transfer *)(void *)transfer, message->data.result);
  }
  if (any)
    serve_queue(client);
}

typedef struct {
  uv_poll_t poll; /* first, so that the handle leads back here */
  curl_socket_t socket;
  bf_client *client;
} watcher;

/* A refused connection arrives as an error status; libcurl must still hear of it. */
static void on_socket_ready(uv_poll_t *poll, int status, int events) {
  const watcher *self = (watcher *)poll;
  int flags = 0;
  if (status < 0 || (events & UV_READABLE))
    flags |= CURL_CSELECT_IN;
  if (status < 0 || (events & UV_WRITABLE))
    flags |= CURL_CSELECT_OUT;
  act(self->client, self->socket, flags);
}

static void free_watcher(uv_handle_t *handle) {
  free(handle);
}

static int on_socket_change(CURL *easy, curl_socket_t socket, int what, void *owner, void *known) {
  bf_client *client = owner;
  watcher *self = known;
  (void)easy;
  if (what == CURL_POLL_REMOVE) {
    if (self)
      uv_close((uv_handle_t *)&self->poll, free_watcher);
    return 0;
  }
  if (!self) {
    self = bf_alloc(sizeof *self);
    *self = (watcher){.socket = socket, .client = client};
    if (uv_poll_init_socket(client->curl_timer.loop, &self->poll, socket) != 0) {
      free(self);
      return 0; /* the transfer then ends at its timeout */
    }
    curl_multi_assign(client->multi, socket, self);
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
  bf_client *client = owner;
  (void)handle;
  if (milliseconds < 0)
    uv_timer_stop(&client->curl_timer);
  else
    uv_timer_start(&client->curl_timer, on_timeout, (uint64_t)milliseconds, 0);
  return 0;
}

bf_client *bf_client_open(uv_loop_t *loop, const bf_client_options *options) {
  bf_client *client = bf_alloc(sizeof *client);
  client->options = *options;
  client->wake_source_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  pthread_mutex_init(&client->lock, NULL);
  client->multi = curl_multi_init();
  if (!client->multi)
    abort();
  curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
  curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
  curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, on_timer_change);
  curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
  curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, (long)KEPT_CONNECTIONS);
  uv_timer_init(loop, &client->curl_timer);
  uv_async_init(loop, &client->wake_loop, on_wake);
  uv_timer_init(loop, &client->pace);
  client->wake_loop.data = client->pace.data = client->curl_timer.data = client;
  client->open_handles = 3;
  return client;
}

static void on_handle_closed(uv_handle_t *handle) {
  bf_client *client = handle->data;
  if (--client->open_handles > 0)
    return;
  close(client->wake_source_fd);
  pthread_mutex_destroy(&client->lock);
  free(client);
}

void bf_client_close(bf_client *client) {
  bf_client_cancel(client);
  serve_queue(client);
  curl_multi_cleanup(client->multi);
  uv_close((uv_handle_t *)&client->curl_timer, on_handle_closed);
  uv_close((uv_handle_t *)&client->wake_loop, on_handle_closed);
  uv_close((uv_handle_t *)&client->pace, on_handle_closed);
}

/* ---- On the source's thread ---- */

void bf_client_submit(bf_client *client, const bf_request *request) {
  bf_transfer *transfer = bf_transfer_new(request, &client->options);
  pthread_mutex_lock(&client->lock);
  bf_transfer **link = &client->transfers;
  while (*link)
    link = &(*link)->next;
  *link = transfer;
  pthread_mutex_unlock(&client->lock);
  uv_async_send(&client->wake_loop);
}

static bf_transfer *take_finished(bf_client *client) {
  pthread_mutex_lock(&client->lock);
  bf_transfer *transfer = client->transfers;
  while (transfer && (transfer->state != BF_TRANSFER_DONE || transfer->cancelled))
    transfer = transfer->next;
  if (transfer)
    transfer->state = BF_TRANSFER_TAKEN;
  pthread_mutex_unlock(&client->lock);
  return transfer;
}

bf_response *bf_client_next(bf_client *client, bf_time deadline) {
  bf_transfer *transfer;
  while (!(transfer = take_finished(client))) {
    eventfd_t count;
    if (bf_wait(client->wake_source_fd, POLLIN, deadline, 0) != BF_WAIT_READY)
      return NULL;
    eventfd_read(client->wake_source_fd, &count);
  }
  bf_transfer_decode(transfer);
  return &transfer->response;
}

void bf_client_release(bf_client *client, bf_response *response) {
  pthread_mutex_lock(&client->lock);
  unlink_and_free(client, (bf_transfer *)response);
  pthread_mutex_unlock(&client->lock);
}

void bf_client_cancel(bf_client *client) {
  bool any = false;
  pthread_mutex_lock(&client->lock);
  for (bf_transfer *each = client->transfers; each; each = each->next) {
    each->cancelled = each->state != BF_TRANSFER_TAKEN;
    any |= each->cancelled;
  }
  pthread_mutex_unlock(&client->lock);
  if (any)
    uv_async_send(&client->wake_loop);
}
