#include "private.h"

/* As any verdict of the source, it holds until a later reading has the row again. */
void bf_apply_displaced(bf_step *step, const bf_displaced *displaced) {
  bf_ledger_result *result = bf_map_get(&step->ledger->results, displaced->external_id);
  result->objection = bf_arena_format(&step->ledger->arena,
                                      "failed later: the source replaced it with a result whose status is %s",
                                      displaced->status);
  result->verdict_at = displaced->at;
  result->dirty = true;
  bf_settle_state(step, result);
}
