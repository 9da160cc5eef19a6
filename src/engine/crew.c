#include "engine/crew.h"

#include <stdlib.h>

typedef struct {
  bf_worker *worker;
  void (*work)(bf_worker *, void *context);
  void *context;
  pthread_t thread;
  uv_async_t returned;
} shift;

void bf_crew_init(bf_crew *crew, const bf_config *config) {
  *crew = (bf_crew){.workers = bf_alloc(config->sources.count * sizeof *crew->workers)};
  BF_EACH (source, config->sources)
    if (source->selected)
      bf_worker_init(&crew->workers[crew->count++], config, source);
}

static void *run_shift(void *argument) {
  shift *self = argument;
  self->work(self->worker, self->context);
  uv_async_send(&self->returned);
  return NULL;
}

static void end_shift(uv_async_t *handle) {
  shift *self = handle->data;
  pthread_join(self->thread, NULL);
  bf_client_close(self->worker->client);
  self->worker->client = NULL;
  uv_close((uv_handle_t *)handle, NULL);
}

void bf_crew_run(bf_crew *crew, uv_loop_t *loop, void (*work)(bf_worker *, void *context), void *context) {
  shift *shifts = bf_alloc(crew->count * sizeof *shifts);
  for (size_t i = 0; i < crew->count; i++) {
    bf_worker *worker = &crew->workers[i];
    const bf_settings *settings = worker->settings;
    worker->client =
        bf_client_open(loop, &(bf_client_options){settings->rate, settings->timeout,
                                                  (size_t)settings->max_reply_size, settings->ca_file});
    shifts[i] = (shift){worker, work, context};
    uv_async_init(loop, &shifts[i].returned, end_shift);
    shifts[i].returned.data = &shifts[i];
    if (pthread_create(&shifts[i].thread, NULL, run_shift, &shifts[i]) != 0)
      abort();
  }
  uv_run(loop, UV_RUN_DEFAULT);
  free(shifts);
}

void bf_crew_free(bf_crew *crew) {
  for (size_t i = 0; i < crew->count; i++)
    bf_worker_free(&crew->workers[i]);
  free(crew->workers);
}
