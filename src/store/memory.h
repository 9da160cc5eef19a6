/* What the poller remembers between passes. */
#pragma once

#include "store/batch.h"

typedef struct {
  bf_digest body_hash;
  const char *content; /* the engine's */
} bf_memo;

/* One scope's share. */
typedef struct {
  const char *scope;
  bf_arena arena;
  json_t *notes;
  bf_map memos; /* by task */
  bf_coverage coverage;
} bf_memory;

/* Fills memories that have their scope set, given as a map by scope. Notes are those in force at `as_of`. */
BF_MUST_CHECK bool bf_store_recall(bf_store *, const bf_map *memories, bf_time as_of, bf_error *);
/* Leaves the scope set. */
void bf_memory_clear(bf_memory *);

/* Adds each scope's bf_schedule to the map. */
BF_MUST_CHECK bool bf_store_load_schedules(bf_store *, bf_arena *, bf_map *, bf_error *);
