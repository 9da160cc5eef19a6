/* Takes one reading through the rules, in their order. Start reading the folder here. */
#include "private.h"

static void count_rejects(bf_step *step) {
  BF_EACH (reject, step->reading->reply->rejects)
    if (bf_reading_covers(step->reading, reject->observed_at))
      step->outcome.tally.rejected++;
}

/* Oldest first, so that a follower hears of runs in the order in which they were submitted. */
static void apply_rows(bf_step *step) {
  const bf_mapped_reply *reply = step->reading->reply;
  size_t count = reply->rows.count;
  bool newest_first = count && reply->rows.items[0].row.ordinal > reply->rows.items[count - 1].row.ordinal;
  for (size_t i = 0; i < count; i++) {
    size_t next = newest_first ? count - 1 - i : i;
    bf_apply_row(step, &reply->rows.items[next]);
  }
}

/* A list that was read before its benchmark had any definition proved nothing, and a replay leaves it so. */
static bool replays_undefined_list(bf_ledger *ledger, const bf_reading *reading) {
  const bf_listing *listing = reading->reply->listing;
  if (!listing || !reading->replayed || reading->origin != BF_POLLED)
    return false;
  const bf_definition_periods *periods = &bf_ledger_benchmark_of(ledger, listing->benchmark)->periods;
  return periods->count && reading->effective_at < periods->items[0].read_times.items[0];
}

bf_outcome bf_ledger_apply(bf_ledger *ledger, const bf_reading *reading) {
  const bf_mapped_reply *reply = reading->reply;
  bf_step step = {ledger, reading, {.unsettled = reply->drift || !bf_period_is_all(reading->period)}};
  size_t events_before = ledger->events.count;

  BF_EACH (manifest, reply->manifests)
    bf_ledger_add_manifest(ledger, *manifest);
  BF_EACH (note, reply->notes)
    step.outcome.changed |= note->value != NULL;
  BF_EACH (benchmark, reply->benchmarks)
    bf_apply_benchmark(&step, benchmark);
  apply_rows(&step);
  bf_track_skipped_rows(&step);
  if (reading->origin != BF_CATALOG && !replays_undefined_list(ledger, reading))
    bf_apply_listing(&step);
  bf_apply_histories(&step);
  BF_EACH (board, reply->boards)
    bf_apply_board(&step, board);
  count_rejects(&step);

  step.outcome.changed |= ledger->events.count > events_before;
  step.outcome.unfinished |= reply->rejects.count > 0;
  step.outcome.unsettled |= step.outcome.unfinished;
  return step.outcome;
}
