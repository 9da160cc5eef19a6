#include "private.h"

void bf_apply_finding(bf_step *step, const bf_finding *finding) {
  bf_ledger_result *result = bf_map_get(&step->ledger->results, finding->external_id);
  if (!result)
    return;
  result->contradiction = finding->reason;
  result->contradicted_at = finding->first_read_at;
  /* The board was the first reading to miss it, so this is the second. */
  if (finding->absent_at > result->verdict_at) {
    result->presence = BF_WITHDRAWN;
    result->absent_at = finding->absent_at;
    result->dirty = true;
  }
  bf_settle_state(step, result);
}
