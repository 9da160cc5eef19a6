/* What a dry run would have stored of each board. It writes nothing, so without these readings every batch
 * would take a board's standings for new ones. */
#include "private.h"

#include <stdlib.h>

/* Readings come oldest first, and a new one changes no more than the last few periods. */
enum { KEPT_PERIODS = 4 };

typedef struct {
  bf_arena arena;
  bf_board_readings readings;
} unwritten_board;

struct bf_unwritten_boards {
  bf_arena arena;
  bf_map boards; /* by their keys in a ledger */
};

static const unwritten_board *find(const bf_store *store, const char *key) {
  return store->unwritten ? bf_map_get(&store->unwritten->boards, key) : NULL;
}

static bf_entries copy_entries(bf_arena *arena, const bf_entries *entries) {
  bf_entries copies = {0};
  BF_EACH (each, *entries) {
    bf_mapped_entry copy = *each;
    copy.entry.participant_id = bf_arena_text(arena, copy.entry.participant_id);
    copy.entry.participant = bf_arena_text(arena, copy.entry.participant);
    copy.entry.metrics = NULL;
    copy.metrics = bf_arena_text(arena, copy.metrics);
    BF_PUSH(arena, copies, copy);
  }
  return copies;
}

/* The ends of a period are enough. */
static bf_equal_readings copy_period(bf_arena *arena, const bf_equal_readings *equal) {
  const bf_times *times = &equal->read_times;
  bf_equal_readings copy = {.polled_at = equal->polled_at, .content = equal->content};
  BF_PUSH(arena, copy.read_times, times->items[0]);
  if (times->count > 1)
    BF_PUSH(arena, copy.read_times, times->items[times->count - 1]);
  copy.content.entries = copy_entries(arena, &equal->content.entries);
  copy.content.unreadable = copy_entries(arena, &equal->content.unreadable);
  return copy;
}

void bf_dry_run_keep_boards(bf_store *store, bf_ledger *ledger) {
  if (!store->unwritten)
    store->unwritten = bf_alloc(sizeof *store->unwritten);
  struct bf_unwritten_boards *all = store->unwritten;
  BF_EACH (entry, ledger->boards) {
    bf_board_readings readings = bf_board_list_readings(&ledger->arena, entry->value);
    unwritten_board fresh = {0}, *kept = bf_map_get(&all->boards, entry->key);
    for (size_t i = readings.count - BF_MIN(readings.count, (size_t)KEPT_PERIODS); i < readings.count; i++) {
      bf_equal_readings copy = copy_period(&fresh.arena, &readings.items[i]);
      BF_PUSH(&fresh.arena, fresh.readings, copy);
    }
    if (!kept) {
      kept = BF_NEW(&all->arena, unwritten_board);
      bf_map_put(&all->boards, &all->arena, bf_arena_text(&all->arena, entry->key), kept);
    }
    bf_arena_free(&kept->arena);
    *kept = fresh;
  }
}

void bf_dry_run_widen_boards(const bf_store *store, bf_ledger *ledger) {
  BF_EACH (entry, ledger->boards) {
    const unwritten_board *kept = find(store, entry->key);
    bf_ledger_board *board = entry->value;
    if (!kept)
      continue;
    BF_EACH (equal, kept->readings) {
      board->since = BF_MIN(board->since, equal->read_times.items[0]);
      board->until = BF_MAX(board->until, equal->read_times.items[equal->read_times.count - 1]);
    }
  }
}

void bf_dry_run_restore_boards(const bf_store *store, bf_ledger *ledger) {
  bf_step uncounted = {ledger, &(bf_reading){.origin = BF_SNAPSHOT}};
  BF_EACH (entry, ledger->boards) {
    const unwritten_board *kept = find(store, entry->key);
    if (kept)
      bf_board_add_readings(&uncounted, entry->value, &kept->readings, false);
  }
}

void bf_dry_run_forget_boards(bf_store *store) {
  if (!store->unwritten)
    return;
  BF_EACH (entry, store->unwritten->boards)
    bf_arena_free(&((unwritten_board *)entry->value)->arena);
  bf_arena_free(&store->unwritten->arena);
  free(store->unwritten);
  store->unwritten = NULL;
}
