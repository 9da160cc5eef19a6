#include "../private.h"

/* A removal stands until someone reads the definition again. Returns whether it changed. */
static bool merge_removal(bf_ledger_benchmark *ours, const bf_ledger_benchmark *theirs) {
  bf_time was = ours->removed_at;
  if (theirs->removed_at > BF_MAX(was, ours->definition_at))
    ours->removed_at = theirs->removed_at;
  else if (theirs->definition_at >= was && ours->dirty)
    ours->removed_at = BF_NONE;
  return ours->removed_at != was;
}

bf_merged bf_merge(bf_ledger *ledger, const bf_excerpt *excerpt, bf_time now) {
  static const bf_mapped_reply no_rows;
  /* As in a replay, every kept reading of a list may be judged again. */
  bf_step step = {ledger, &(bf_reading){&no_rows, BF_IMPORTED, true, now, BF_NONE, BF_ALL_TIME}};
  bf_merged merged = {0};
  BF_EACH (manifest, excerpt->manifests)
    bf_ledger_add_manifest(ledger, manifest);
  BF_EACH (participant, excerpt->participants)
    bf_merge_names(&step, participant);
  BF_EACH (board, excerpt->boards)
    bf_merge_board(&step, board);
  BF_EACH (theirs, excerpt->definitions) {
    bf_ledger_benchmark *ours = bf_ledger_benchmark_of(ledger, theirs->key);
    bf_merge_benchmark(&step, theirs);
    if (merge_removal(ours, theirs)) {
      BF_PUSH(&ledger->arena, merged.removals, ours);
      step.outcome.changed = true;
    }
  }
  BF_EACH (theirs, excerpt->results) {
    bf_ledger_result *ours = bf_ledger_result_of(ledger, theirs->facts.external_id, theirs->benchmark);
    bf_time contradicted_at = ours->contradicted_at;
    bf_merge_result(&step, ours, theirs);
    if (ours->contradicted_at != contradicted_at)
      BF_PUSH(&ledger->arena, merged.held, ours);
  }
  BF_EACH (list, excerpt->lists)
    bf_merge_list(&step, list);
  merged.outcome = step.outcome;
  return merged;
}
