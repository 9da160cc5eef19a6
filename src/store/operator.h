/* An operator's corrections and notes, on a connection that can write. */
#pragma once

#include "db/db.h"
#include "lifecycle/ledger.h"

typedef struct {
  bf_state before, after;
} bf_correction;

/* The override belongs to the run's external id, so it outlasts polls and new figures. */
BF_MUST_CHECK bool bf_store_override(bf_db *, bf_digest run, bf_override, const char *reason, bf_correction *,
                                     bf_error *);
BF_MUST_CHECK bool bf_store_add_note(bf_db *, bf_digest run, const char *author, const char *text,
                                     bf_error *);
