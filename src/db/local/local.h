/* A PostgreSQL of the user's own, for `local start` and `local stop`. It listens on a private socket only.
 * All of it is in DIR/postgres:
 *
 *   data/     the cluster. It is made as new/, and renamed when it is whole
 *   log       the server's log
 *   busy      locked by a command, and by the initdb that it may leave behind when it is killed
 *   running   locked by the server's processes, which another machine that shares the folder can see
 *
 * Each step looks at what is there and does what is missing, so a command can be interrupted anywhere. */
#pragma once

#include "db/postgres/postgres.h"

typedef struct {
  /* Set these. */
  const char *dir;  /* becomes absolute */
  const char *name; /* of the database; needs no quoting */

  /* What was done. */
  const char *url;
  bool was_running;
} bf_local;

/* Afterwards the database exists, and has a schema. */
BF_MUST_CHECK bool bf_local_start(bf_local *, bf_arena *, bf_error *);
BF_MUST_CHECK bool bf_local_stop(bf_local *, bf_arena *, bf_error *);
/* Whether an earlier start gave this URL for the same database, whose socket has had to move since. */
bool bf_local_has_moved(const bf_local *, bf_arena *, const char *url);
