/* A hash map from text to pointers that lives in an arena and keeps insertion order. Zeroed is empty. */
#pragma once

#include "base/memory.h"

typedef struct {
  const char *key;
  void *value;
} bf_map_entry;

/* BF_EACH walks a map. */
typedef struct {
  bf_map_entry *items;
  size_t count;
  unsigned *slots;
  size_t slot_count;
} bf_map;

void *bf_map_get(const bf_map *, const char *key);
/* The key is borrowed and must outlive the map. */
void bf_map_put(bf_map *, bf_arena *, const char *key, void *value);
