/* The queue between a source's thread and the loop, with the pacing and the deadlines. */
#include "private.h"

#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct bf_client {
  bf_client_options options;
  bf_multi multi;
  uv_async_t wake_loop;
  uv_timer_t pace;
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

static void end_hop(bf_client *client, bf_transfer *transfer) {
  if (!transfer->easy)
    return;
  curl_multi_remove_handle(client->multi.handle, transfer->easy);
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
    bf_time due = each->state == BF_TRANSFER_QUEUED    ? BF_MAX(each->not_before, client->next_start)
                  : each->state == BF_TRANSFER_RUNNING ? each->deadline
                                                       : BF_NEVER;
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
      curl_multi_add_handle(client->multi.handle, bf_transfer_start(transfer));
    }
  }
  uv_update_time(client->pace.loop);
  if (wake_at == BF_NEVER)
    uv_timer_stop(&client->pace);
  else
    uv_timer_start(&client->pace, on_pace, (uint64_t)BF_MAX(wake_at - bf_time_monotonic(), 0) / 1000 + 1, 0);
}

static void on_pace(uv_timer_t *timer) {
  serve_queue(((bf_multi *)timer->data)->owner);
}

static void on_wake(uv_async_t *async) {
  serve_queue(((bf_multi *)async->data)->owner);
}

static void collect_finished(void *owner) {
  bf_client *client = owner;
  int left;
  bool any = false;
  for (CURLMsg *message; (message = curl_multi_info_read(client->multi.handle, &left)); any = true) {
    char *transfer = NULL;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
    finish_hop(client, (bf_transfer *)(void *)transfer, message->data.result);
  }
  if (any)
    serve_queue(client);
}

bf_client *bf_client_open(uv_loop_t *loop, const bf_client_options *options) {
  bf_client *client = bf_alloc(sizeof *client);
  client->options = *options;
  client->wake_source_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  pthread_mutex_init(&client->lock, NULL);
  bf_multi_init(&client->multi, loop, collect_finished, client);
  uv_async_init(loop, &client->wake_loop, on_wake);
  uv_timer_init(loop, &client->pace);
  client->wake_loop.data = client->pace.data = &client->multi;
  client->open_handles = 3;
  return client;
}

static void on_handle_closed(uv_handle_t *handle) {
  bf_client *client = ((bf_multi *)handle->data)->owner;
  if (--client->open_handles > 0)
    return;
  close(client->wake_source_fd);
  pthread_mutex_destroy(&client->lock);
  free(client);
}

void bf_client_close(bf_client *client) {
  bf_client_cancel(client);
  serve_queue(client);
  bf_multi_close(&client->multi, on_handle_closed);
  uv_close((uv_handle_t *)&client->wake_loop, on_handle_closed);
  uv_close((uv_handle_t *)&client->pace, on_handle_closed);
}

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
