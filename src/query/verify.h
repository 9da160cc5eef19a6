/* Recomputes every digest, follows every reference, and holds every column against its manifest. */
#pragma once

#include "db/db.h"

typedef struct {
  void (*report)(void *context, const char *subject, const char *problem);
  void *context;
  int64_t manifests, runs, problems;
} bf_verification;

/* Reads one snapshot, row by row. Damage is reported, and is no error. */
BF_MUST_CHECK bool bf_verify(bf_db *, bf_verification *, bf_error *);
