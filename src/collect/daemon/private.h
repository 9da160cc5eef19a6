#pragma once

#include "collect/daemon/daemon.h"
#include "collect/ingest/ingest.h"
#include "serve/notify/notify.h"

/* A source's thread in a daemon: holds the source's lease and ticks, or stands by. */

enum { BF_LEASE_OWNER_SIZE = 160 };

/* The host, the process, and its start, since two containers may share the first two. */
void bf_name_lease_owner(char name[static BF_LEASE_OWNER_SIZE]);

/* All of it is borrowed. */
typedef struct {
  const char *owner;
  bf_health *health;
  uv_async_t *health_changed;
  const bf_notifier *notifier;
} bf_lease_holder;

/* Runs until a stop is requested. Fails if the database needs an operator. */
BF_MUST_CHECK bool bf_lease_serve(bf_source *, bf_client *, const bf_lease_holder *, bf_error *);
