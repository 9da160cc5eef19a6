#include "base/base.h"

#include <stdint.h>
#include <string.h>

/* FNV-1a. */
static size_t hash(const char *key) {
  uint64_t state = 0xcbf29ce484222325U;
  for (; *key; key++)
    state = (state ^ (unsigned char)*key) * 0x100000001b3U;
  return (size_t)(state ^ (state >> 32));
}

/* A slot holds an index into the items plus one, or zero when it is free. */
static unsigned *find_slot(const bf_map *map, const char *key) {
  for (size_t at = hash(key);; at++) {
    unsigned *slot = &map->slots[at & (map->slot_count - 1)];
    if (!*slot || strcmp(map->items[*slot - 1].key, key) == 0)
      return slot;
  }
}

void *bf_map_get(const bf_map *map, const char *key) {
  unsigned slot = map->count ? *find_slot(map, key) : 0;
  return slot ? map->items[slot - 1].value : NULL;
}

void bf_map_put(bf_map *map, bf_arena *arena, const char *key, void *value) {
  if (2 * map->count >= map->slot_count) {
    map->slot_count = map->slot_count ? 4 * map->slot_count : 16;
    map->slots = bf_arena_alloc(arena, map->slot_count * sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++)
      *find_slot(map, map->items[i].key) = (unsigned)i + 1;
  }
  unsigned *slot = find_slot(map, key);
  if (!*slot) {
    BF_PUSH(arena, *map, (bf_map_entry){.key = key});
    *slot = (unsigned)map->count;
  }
  map->items[*slot - 1].value = value;
}
