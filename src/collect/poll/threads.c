/* A thread for each source, so that a pass is plain sequential code. One libuv loop does all their HTTP. */
#include "collect/poll/poll.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
  bf_source *source;
  size_t place;
  bf_source_work work;
  void *context;
  bf_client *client;
  pthread_t thread;
  uv_async_t returned;
} source_thread;

static void *run(void *argument) {
  source_thread *self = argument;
  self->work(self->source, self->place, self->client, self->context);
  uv_async_send(&self->returned);
  return NULL;
}

static void on_returned(uv_async_t *handle) {
  source_thread *self = handle->data;
  pthread_join(self->thread, NULL);
  bf_client_close(self->client);
  uv_close((uv_handle_t *)handle, NULL);
}

void bf_threads_run(const bf_sources *sources, uv_loop_t *loop, bf_source_work work, void *context) {
  source_thread *threads = bf_alloc(sources->count * sizeof *threads);
  for (size_t i = 0; i < sources->count; i++) {
    const bf_settings *settings = sources->items[i].settings;
    bf_client_options options = {settings->rate,    settings->timeout, (size_t)settings->max_reply_size,
                                 settings->ca_file, settings->token,   settings->base_url};
    threads[i] = (source_thread){&sources->items[i], i, work, context, bf_client_open(loop, &options)};
    uv_async_init(loop, &threads[i].returned, on_returned);
    threads[i].returned.data = &threads[i];
    if (pthread_create(&threads[i].thread, NULL, run, &threads[i]) != 0)
      abort();
  }
  uv_run(loop, UV_RUN_DEFAULT);
  free(threads);
}
