/* Allocation that cannot fail, and the arenas, lists and maps that are built on it. */
#include "base/base.h"

#include <jansson.h>
#include <malloc.h>
#include <stdalign.h>
#include <stdio.h>

#include <string.h>

enum { SMALLEST_BLOCK = 1024, LARGEST_BLOCK = 32768, SMALLEST_LIST = 4, LARGE_BUFFER = 4 << 20 };

struct bf_arena_block {
  struct bf_arena_block *next;
  size_t used, capacity;
  alignas(max_align_t) char data[];
};

static void *checked(void *memory) {
  if (!memory) {
    fputs("benchfeed: out of memory\n", stderr);
    abort();
  }
  return memory;
}

void *bf_alloc(size_t size) {
  return checked(calloc(1, BF_MAX(size, 1)));
}

void *bf_realloc(void *memory, size_t size) {
  /* Otherwise glibc raises its threshold once a large buffer is freed, and later ones fragment the heap. */
  if (size >= LARGE_BUFFER)
    mallopt(M_MMAP_THRESHOLD, LARGE_BUFFER);
  return checked(realloc(memory, BF_MAX(size, 1)));
}

char *bf_strdup(const char *text) {
  return text ? checked(strdup(text)) : NULL;
}

char *bf_vformat(const char *format, va_list arguments) {
  char *text;
  return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

static void *alloc_for_jansson(size_t size) {
  return checked(malloc(size));
}

/* jansson would return NULL, which its setters and json_pack take for a value that is absent. */
__attribute__((constructor)) static void make_jansson_abort(void) {
  json_set_alloc_funcs(alloc_for_jansson, free);
}

static struct bf_arena_block *add_block(bf_arena *arena, size_t size) {
  size_t usual = BF_MIN(arena->size + SMALLEST_BLOCK, (size_t)LARGEST_BLOCK);
  struct bf_arena_block *block = bf_alloc(sizeof *block + BF_MAX(size, usual));
  block->capacity = BF_MAX(size, usual);
  arena->size += block->capacity;
  /* An oversized block is full at once, so the current one stays in front. */
  struct bf_arena_block **link = &arena->blocks;
  if (size > usual && arena->blocks)
    link = &arena->blocks->next;
  block->next = *link;
  *link = block;
  return block;
}

void *bf_arena_alloc(bf_arena *arena, size_t size) {
  size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
  struct bf_arena_block *block = arena->blocks;
  if (!block || block->capacity - block->used < size)
    block = add_block(arena, size);
  block->used += size;
  return block->data + block->used - size;
}

void *bf_arena_copy(bf_arena *arena, const void *data, size_t size) {
  void *copy = bf_arena_alloc(arena, size + 1);
  if (size)
    memcpy(copy, data, size);
  return copy;
}

char *bf_arena_text(bf_arena *arena, const char *text) {
  return text ? bf_arena_copy(arena, text, strlen(text)) : NULL;
}

char *bf_arena_format(bf_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = bf_vformat(format, arguments);
  va_end(arguments);
  char *copy = bf_arena_copy(arena, text, strlen(text));
  free(text);
  return copy;
}

void bf_arena_free(bf_arena *arena) {
  for (struct bf_arena_block *block = arena->blocks, *next; block; block = next) {
    next = block->next;
    free(block);
  }
  *arena = (bf_arena){0};
}

/* The capacity is not stored: it is the next power of two. */
void *bf_list_make_room(bf_arena *arena, void *items, size_t count, size_t item_size) {
  if (items && (count < SMALLEST_LIST || (count & (count - 1)) != 0))
    return items;
  void *grown = bf_arena_alloc(arena, BF_MAX(2 * count, (size_t)SMALLEST_LIST) * item_size);
  if (items)
    memcpy(grown, items, count * item_size);
  return grown;
}

/* ---- Maps ---- */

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
  if (!map->count)
    return NULL;
  unsigned slot = *find_slot(map, key);
  return slot ? map->items[slot - 1].value : NULL;
}

void bf_map_put(bf_map *map, bf_arena *arena, const char *key, void *value) {
  if (2 * map->count >= map->slot_count) {
    map->slot_count = BF_MAX(4 * map->slot_count, 16);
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
