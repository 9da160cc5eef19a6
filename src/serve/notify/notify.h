/* Posts events to the [notify NAME] targets: Slack, Discord, or any receiver of JSON.
 *
 * Each target has a cursor in the database, which moves only when a message has arrived, so an outage loses
 * nothing. A webhook that says it is gone gets no more posts until its URL changes, a reload or a trial. A
 * notifier runs one sender for each target on a thread of its own, so that no target waits for another or
 * holds up a poll. */
#pragma once

#include "config/config.h"
#include "db/postgres/postgres.h"

#include <jansson.h>
#include <pthread.h>
#include <stdatomic.h>

/* Brings one target its backlog, a message at a time, over a database connection of its own. */
typedef struct {
  /* Set these three, and zero the rest. */
  const bf_config *config;
  const bf_target *target;
  bool resumes; /* after a reload, a webhook that was gone gets another try */

  bf_db *db;
  size_t most_events;    /* in a message, since a longer one of this backlog was too large; else 0 */
  bf_time retry_at;      /* monotonic; nothing is posted before it */
  bool was_told_to_wait; /* that time is the target's wish */
  bf_error error;        /* of the last attempt, or without a kind */

  /* Other threads may read these. */
  atomic_bool knows_backlog;
  atomic_bool is_stopped;                     /* its webhook is gone */
  _Atomic int64_t failures;                   /* in a row */
  _Atomic int64_t backlog, delivered, failed; /* events, events, and posts */
} bf_sender;

/* Whether each target can be served: its URL, its secret, its kinds and the form of its source's name. It
 * needs no database, and sends nothing. */
BF_MUST_CHECK bool bf_notify_check(const bf_config *, bf_error *);

/* A mistyped source would silence its target. One's own needs no section, so only the database can tell.
 * Fails as BF_ERROR_USAGE. */
BF_MUST_CHECK bool bf_check_target_source(bf_db *, const bf_config *, const bf_target *, bf_error *);

/* For `status`: [{name, backlog, failures, last_error, delivered_at, not_before, unmatched, stopped}].
 * The caller owns it; NULL on an error. */
json_t *bf_notify_status(bf_db *, const bf_config *, bf_error *);

typedef enum {
  BF_NOTIFY_AFTER_PASSES, /* until a stop request; asleep but for bf_notifier_wake and retries */
  BF_NOTIFY_ONCE,
  BF_NOTIFY_TRIAL,
} bf_notify_mode;

typedef struct {
  pthread_mutex_t lock; /* for bf_notifier_visit */
  struct bf_sender_thread *threads;
  size_t count;
  bool has_run;
} bf_notifier;

#define BF_NOTIFIER ((bf_notifier){PTHREAD_MUTEX_INITIALIZER})

/* The config must last until bf_notifier_clear, after which it can be started again: that is a reload. */
void bf_notifier_start(bf_notifier *, const bf_config *, bf_notify_mode);
/* A pass has ended. */
void bf_notifier_wake(const bf_notifier *);
void bf_notifier_join(const bf_notifier *);
void bf_notifier_clear(bf_notifier *);
/* From any thread, at any time. */
void bf_notifier_visit(bf_notifier *, void (*visit)(void *context, const bf_sender *), void *context);
