#include "../private.h"

/* A withdrawal or a doubt holds until the row is seen again. One from schema 2 has its time in the verdict's.
 */
static bf_presence presence_as_of(const bf_ledger_result *result, bf_time verdict_at) {
  return BF_MAX(result->absent_at, result->verdict_at) >= verdict_at ? result->presence : BF_LISTED;
}

static void merge_presence(bf_ledger_result *ours, const bf_ledger_result *theirs) {
  bf_time verdict_at = BF_MAX(ours->verdict_at, theirs->verdict_at);
  bf_presence our = presence_as_of(ours, verdict_at), their = presence_as_of(theirs, verdict_at),
              presence = BF_MAX(our, their);
  bf_time absent_at = presence == BF_LISTED ? BF_NONE
                                            : BF_MAX(our == presence ? ours->absent_at : BF_NONE,
                                                     their == presence ? theirs->absent_at : BF_NONE);
  ours->dirty |= presence != ours->presence || absent_at != ours->absent_at;
  ours->presence = presence;
  ours->absent_at = absent_at;
}

static void merge_verdict(bf_step *step, bf_ledger_result *ours, const bf_ledger_result *theirs,
                          const char *participant_id) {
  bool is_newer = theirs->verdict_at != ours->verdict_at
                      ? theirs->verdict_at > ours->verdict_at
                      : bf_verdict_wins_tie(theirs->objection, theirs->participant_name, ours);
  const bf_ledger_result earlier = is_newer ? *ours : *theirs, later = is_newer ? *theirs : *ours;
  if (!bf_is_catalog_time(earlier.verdict_at))
    bf_note_renaming(step, participant_id, earlier.participant_name, later.participant_name);
  const char *name = later.participant_name ? later.participant_name : earlier.participant_name;
  bf_time listed_at = later.listed_at != BF_NONE ? later.listed_at : earlier.listed_at;
  ours->dirty |= is_newer || !bf_text_equal(name, ours->participant_name) || listed_at != ours->listed_at ||
                 theirs->figures_at > ours->figures_at;
  if (theirs->task && (is_newer || !ours->task)) {
    ours->task = theirs->task;
    ours->slot = theirs->slot;
    ours->last_revision = theirs->last_revision;
    ours->dirty = true;
  }
  ours->ordinal = later.ordinal;
  ours->listed_at = listed_at;
  ours->objection = later.objection;
  ours->objected_participant_id = later.objected_participant_id;
  ours->participant_name = name;
  ours->verdict_at = later.verdict_at;
  ours->figures_at = BF_MAX(ours->figures_at, theirs->figures_at);
}

static void merge_hold(bf_ledger_result *ours, const bf_ledger_result *theirs) {
  if (!theirs->contradiction || theirs->contradicted_at <= BF_MAX(ours->verdict_at, ours->contradicted_at))
    return;
  ours->contradiction = theirs->contradiction;
  ours->contradicted_at = theirs->contradicted_at;
  ours->dirty = true;
}

void bf_merge_result(bf_step *step, bf_ledger_result *ours, const bf_result_excerpt *theirs) {
  ours->dirty |= !ours->stored;
  bf_inherit_listing_time(ours);
  bf_ledger_run *current = bf_merge_runs(step, ours, theirs);
  merge_presence(ours, &theirs->facts);
  merge_verdict(step, ours, &theirs->facts, current ? current->participant_id : NULL);
  merge_hold(ours, &theirs->facts);
  bf_fill_participant_id(ours, ours->objected_participant_id);
  if (current && !ours->current) {
    /* History is no news. */
    ours->current = current;
    bf_derive_state(ours, current);
    step->outcome.tally.held += current->state == BF_HELD;
  } else if (current != ours->current) {
    bf_ledger_run *old = ours->current;
    const char *replaced = old->state == BF_SUPERSEDED ? old->reason : NULL;
    bf_make_current(step, ours, current, NULL, replaced ? "replaced" : NULL);
    old->reason = replaced;
  }
  bf_settle_state(step, ours);
  step->outcome.changed |= ours->dirty;
}
