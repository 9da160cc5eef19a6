#pragma once

#include "collect/ingest/ingest.h"
#include "config/config.h"
#include "http/http.h"
#include "serve/notify/notify.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/types.h>

/* ---- health.c ---- */

/* How a daemon's source is doing, shared between its thread and whoever reports on it. */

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
/* Locks, until bf_health_done. */
bf_health_values *bf_health_edit(bf_health *);
void bf_health_done(bf_health *);

void bf_health_mark_alive(bf_health *);
/* A standby is alive for as long as it can look at the lease. */
void bf_health_set_standby(bf_health *, bool standby);
void bf_health_set_database(bf_health *, const bf_error *outage);
void bf_health_add_pass(bf_health *, const bf_finished_pass *);
/* False after three intervals without a poll that succeeded. */
bool bf_health_is_good(const bf_health_values *);
/* Appends one line that says how it is, and returns whether that is good. */
bool bf_health_describe(const bf_health_values *, bf_buffer *);

/* ---- daemon.c ---- */

/* Polls every selected source until a signal stops it. */

typedef struct {
  const bf_config_input *input; /* read again on SIGHUP */
  bf_config *config;            /* replaced by a reload */
  bf_health *health;            /* one for each of the config's sources, selected or not */
  atomic_bool *config_rejected; /* by the last reload */
  bf_notifier *notifier;

  /* Moves the metrics to an address, or ends them for NULL. BF_ERROR_USAGE refuses the config; after any
   * other failure it is called again. */
  bool (*listen)(void *context, const char *address, bf_error *);
  void *context;
} bf_daemon;

/* True after a stop signal. */
BF_MUST_CHECK bool bf_daemon_run(bf_daemon *, bf_error *);

/* ---- metrics.c ---- */

/* A daemon's /metrics and /healthz. They answer from memory, so also while the database is down. */

typedef struct {
  /* Set these, then listen. They must outlive the monitor. */
  bf_health *health;
  size_t count;
  atomic_bool config_rejected;
  bf_notifier notifier;

  char *address;
  bf_listener *listener;
} bf_monitor;

/* Starts to listen, moves to another address, or stops for NULL. BF_ERROR_USAGE leaves all as it was;
 * after any other failure nothing listens. */
BF_MUST_CHECK bool bf_monitor_listen(bf_monitor *, const char *address, bf_error *);
void bf_monitor_close(bf_monitor *);

/* ---- reload.c ---- */

/* SIGHUP with an answer, so that whoever asks for a reload learns whether it took effect. */

/* Readable when SIGHUP has come, which then no longer ends the process. Call it before any thread starts. */
int bf_reload_open(void);
/* Takes the signal. `asker` is 0 if its sender waits for no answer. */
bool bf_reload_take(int fd, pid_t *asker);
void bf_reload_answer(pid_t asker, bool accepted);

/* Signals a daemon and waits. The error is BF_ERROR_USAGE if it keeps its old configuration. */
BF_MUST_CHECK bool bf_reload_ask(pid_t daemon, bf_error *);
