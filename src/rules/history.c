#include "private.h"

/* More participants than this who lose every row, if they are also most of the reply's, look like a fault at
 * the source. */
enum { MOST_PLAUSIBLE_DEPARTURES = 5 };

typedef BF_LIST(bf_ledger_result *) results;

/* Adds the stored rows that the history lacks. Returns whether it lacks some and has none. */
static bool find_omitted(bf_step *step, const bf_history *history, results *omitted, size_t *staying) {
  const bf_reading *reading = step->reading;
  size_t before = omitted->count;
  bool has_rows = false;
  BF_EACH (each, bf_ledger_benchmark_of(step->ledger, history->benchmark)->results) {
    bf_ledger_result *result = *each;
    if (!result->current || !bf_text_equal(result->current->participant_id, history->participant_id))
      continue;
    if (bf_map_get(&reading->reply->row_ids, result->external_id))
      has_rows = true;
    else if (result->presence != BF_WITHDRAWN && bf_reading_covers(reading, result->current->observed_at) &&
             BF_MAX(result->verdict_at, result->absent_at) < reading->effective_at)
      BF_PUSH(&step->ledger->arena, *omitted, result);
  }
  *staying += has_rows;
  return omitted->count > before && !has_rows;
}

void bf_apply_histories(bf_step *step) {
  const bf_reading *reading = step->reading;
  if (reading->origin != BF_POLLED || reading->reply->drift)
    return;
  results omitted = {0};
  size_t departing = 0, staying = 0;
  BF_EACH (history, reading->reply->histories)
    departing += find_omitted(step, history, &omitted, &staying);
  bool plausible = departing <= MOST_PLAUSIBLE_DEPARTURES || departing <= staying;
  BF_EACH (each, omitted) {
    bf_ledger_result *result = *each;
    result->presence = plausible || result->presence == BF_DOUBTED ? BF_WITHDRAWN : BF_DOUBTED;
    result->absent_at = reading->effective_at;
    result->dirty = step->outcome.changed = true;
    step->outcome.doubted += result->presence == BF_DOUBTED;
    bf_settle_state(step, result);
  }
  step->outcome.unsettled |= step->outcome.doubted > 0;
}
