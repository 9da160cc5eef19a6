/* A daemon's worker: holds the source's lease and ticks, or stands by. */
#pragma once

#include "engine/worker.h"

enum { BF_LEASE_OWNER_SIZE = 160 };

/* The host, the process, and its start, since two containers may share the first two. */
void bf_name_lease_owner(char name[static BF_LEASE_OWNER_SIZE]);
/* Returns after a stop request, or after making one because the database needs an operator. `changed` is
 * signalled when the worker's health has. */
void bf_do_duty(bf_worker *, uv_async_t *changed);
