/* One source's worker: sequential code with its own connection, and in a daemon its own thread for life. */
#pragma once

#include "config/config.h"
#include "engine/health.h"

typedef struct {
  const bf_adapter *adapter;
  const bf_settings *settings;
  bf_store store;
  bf_client *client; /* NULL for import and replay */
  bf_health *health; /* NULL unless it is a daemon's */
  bool has_connected;
  json_t *repeats; /* how often each fault has come up since it last did not */
  bf_report report;
} bf_worker;

/* The config must outlive the worker. */
void bf_worker_init(bf_worker *, const bf_config *, const bf_source_config *);
void bf_worker_free(bf_worker *);

typedef bool (*bf_store_operation)(bf_store *, void *context, bf_error *);
/* Runs an operation that can be repeated, reconnecting as needed. A daemon waits out an outage of any length,
 * other commands a few seconds. On failure the report has the error. */
BF_MUST_CHECK bool bf_worker_persist(bf_worker *, bf_store_operation, void *context);

/* Starts a new report, and a new cycle in the database. */
BF_MUST_CHECK bool bf_worker_begin_pass(bf_worker *, bool polls, bf_source_state *);
/* Records how the pass went, and logs it. */
void bf_worker_end_pass(bf_worker *, bf_pass_record);

/* Counts a fault, and gives the level to log it at: a daemon that meets it again and again says so at
 * growing gaps. */
bf_log_level bf_worker_count_fault(bf_worker *, const char *key, bf_log_level);
bool bf_worker_has_fault(const bf_worker *, const char *key);
/* Logs fetch.recovered if there was such a fault. */
void bf_worker_clear_fault(bf_worker *, const char *key, const char *url);

/* On a terminal: how far the pass is, and how long the rest should take. */
void bf_worker_show_progress(const bf_worker *, int64_t done, int64_t total, const char *of_what);
