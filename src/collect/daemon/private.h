/* What the files of this folder share. daemon.c is the main thread, and lease.c each source's thread. That
 * writes the source's health (health.c), which metrics.c serves. reload.c is both ends of a reload's signal.
 */
#pragma once

#include "collect/daemon/daemon.h"
#include "collect/poll/poll.h"
#include "serve/notify/notify.h"

#include <pthread.h>
#include <stdatomic.h>

/* ---- How a source is doing ---- */

typedef struct {
  const char *source;
  bool active; /* the source is configured */
  bool standby, database_up;
  bf_duration interval;
  bf_time alive_at; /* monotonic: the start, the last poll that succeeded, or a standby's last look */
  bf_error error;   /* since then */
  int64_t budget, budget_used;
  bool budget_spent;

  /* Since the process started. */
  int64_t passes, failed_passes, failed_replies, requests[BF_FETCH_OUTCOME_COUNT];
  bf_tally rows;
  bf_duration last_pass_duration;

  bf_source_totals totals; /* as of the last pass; unknown while last_success_at is BF_NONE */
} bf_health_values;

typedef struct {
  pthread_mutex_t lock;
  bf_health_values values;
} bf_health;

void bf_health_init(bf_health *, const char *source);
bf_health_values bf_health_read(bf_health *);
void bf_health_configure(bf_health *, const bf_source_config *);

void bf_health_mark_alive(bf_health *);
/* A standby is alive for as long as it can look at the lease. */
void bf_health_set_standby(bf_health *, bool standby);
void bf_health_set_database(bf_health *, const bf_error *outage);
void bf_health_add_pass(bf_health *, const bf_finished_pass *);
/* False after three intervals without a poll that succeeded. */
bool bf_health_is_good(const bf_health_values *);
/* Appends one line that says how it is, and returns whether that is good. */
bool bf_health_describe(const bf_health_values *, bf_buffer *);

/* ---- A source's thread ---- */

typedef struct {
  const char *owner; /* this daemon's name in the lease */
  bf_health *health;
  uv_async_t *health_changed;
  const bf_notifier *notifier;
  bf_error error; /* filled in, if the database needs an operator */
} bf_lease_holder;

/* A bf_source_work, whose context has a bf_lease_holder for each source. It runs until a stop is requested.
 */
void bf_lease_serve(bf_source *, size_t place, bf_client *, void *holders);

/* ---- /metrics and /healthz ---- */

typedef struct {
  bf_health *health; /* one for each of the config's sources, selected or not */
  size_t count;
  atomic_bool config_rejected; /* by the last reload */
  bf_notifier notifier;

  char *address;
  bf_listener *listener;
} bf_monitor;

/* Starts to listen, moves to another address, or stops for NULL. BF_ERROR_USAGE leaves all as it was;
 * after any other failure nothing listens. */
BF_MUST_CHECK bool bf_monitor_listen(bf_monitor *, const char *address, bf_error *);
void bf_monitor_close(bf_monitor *);

/* ---- Reloading ---- */

/* Readable when SIGHUP has come, which then no longer ends the process. Call it before any thread starts. */
int bf_reload_open(void);
/* Takes the signal. `asker` is 0 if its sender waits for no answer. */
bool bf_reload_take(int fd, pid_t *asker);
void bf_reload_answer(pid_t asker, bool accepted);
