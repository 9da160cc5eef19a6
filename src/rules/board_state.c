#include "rules/rules.h"

bool bf_standing_holds_at(const bf_ledger_standing *standing, bf_time at) {
  return standing->valid_from <= at && at < standing->valid_to;
}

bf_entries bf_board_entries_at(bf_arena *arena, const bf_ledger_board *board, bf_time at) {
  bf_entries entries = {0};
  BF_EACH (standing, board->standings)
    if (bf_standing_holds_at(standing, at))
      BF_PUSH(arena, entries, standing->mapped);
  return entries;
}
