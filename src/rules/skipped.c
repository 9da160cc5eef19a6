#include "private.h"

static bf_skipped_kind kind_of(const bf_step *step, const bf_mapped_row *row) {
  if (!row->rejected && !bf_row_has_verdict(row) && row->skip == BF_SKIP_UNJUDGED)
    return BF_IGNORED;
  if (!bf_ledger_row_in_period(step->ledger, step->reading, &row->row))
    return BF_LEFT_OUT;
  return row->skip == BF_SKIP_DEFERRED ? BF_DEFERRED : BF_AWAITED;
}

/* That a filter left a row out says nothing about the row, so any other reading of it counts for more. */
static bool outweighs(bf_skipped_kind kind, bf_time at, const bf_skipped_row *known) {
  if ((kind == BF_LEFT_OUT) != (known->kind == BF_LEFT_OUT))
    return known->kind == BF_LEFT_OUT;
  return at > known->seen_at;
}

static void keep(bf_step *step, bf_list_state *list, const bf_mapped_row *row, bf_skipped_kind kind) {
  bf_time at = step->reading->effective_at;
  bf_skipped_row *known = bf_map_get(&list->skipped, row->row.external_id);
  if (known && !known->answered && !outweighs(kind, at, known))
    return;
  bf_time withdrawn_at = known && known->withdrawn_at > at ? known->withdrawn_at : BF_NONE;
  if (!known) {
    known = BF_NEW(&step->ledger->arena, bf_skipped_row);
    bf_map_put(&list->skipped, &step->ledger->arena, row->row.external_id, known);
  }
  *known = (bf_skipped_row){.dirty = true,
                            .row = row->row,
                            .kind = kind,
                            .reason = kind == BF_LEFT_OUT ? "left_out" : row->reason,
                            .seen_at = at,
                            .withdrawn_at = withdrawn_at};
}

/* A replay maps a deferred row's own reply again, so a verdict of the same time answers it too. */
static bool answers(const bf_ledger_result *result, bf_skipped_kind kind, bf_time seen_at) {
  return result && result->verdict_at != BF_NONE && (kind == BF_LEFT_OUT || result->verdict_at >= seen_at);
}

static void track(bf_step *step, const bf_mapped_row *row) {
  bf_list_state *list = &bf_ledger_benchmark_of(step->ledger, row->row.benchmark)->list;
  bf_ledger_result *result = bf_map_get(&step->ledger->results, row->row.external_id);
  bf_skipped_row *known = bf_map_get(&list->skipped, row->row.external_id);
  bf_skipped_kind kind = kind_of(step, row);
  if (kind != BF_LEFT_OUT && bf_row_has_verdict(row)) {
    if (known && answers(result, known->kind, known->seen_at))
      known->answered = known->dirty = true;
    return;
  }
  /* It is among the rejects. */
  if (kind != BF_LEFT_OUT && row->rejected)
    return;
  if (result)
    bf_inherit_listing_time(result);
  if (answers(result, kind, step->reading->effective_at))
    return;
  step->outcome.tally.left_out += kind == BF_LEFT_OUT;
  keep(step, list, row, kind);
}

void bf_track_skipped_rows(bf_step *step) {
  BF_EACH (row, step->reading->reply->rows)
    track(step, row);
}

bool bf_skipped_row_is_answered(const bf_ledger *ledger, const bf_skipped_row *skipped) {
  return answers(bf_map_get(&ledger->results, skipped->row.external_id), skipped->kind, skipped->seen_at);
}

static void merge(bf_step *step, bf_list_state *list, bf_skipped_row theirs) {
  bf_skipped_row *known = bf_map_get(&list->skipped, theirs.row.external_id);
  bool wins = !known || outweighs(theirs.kind, theirs.seen_at, known);
  bf_skipped_row merged = wins ? theirs : *known;
  bf_time withdrawn_at = BF_MAX(theirs.withdrawn_at, known ? known->withdrawn_at : BF_NONE);
  merged.withdrawn_at = withdrawn_at > merged.seen_at ? withdrawn_at : BF_NONE;
  if (!wins && merged.withdrawn_at == known->withdrawn_at)
    return;
  if (!known) {
    known = BF_NEW(&step->ledger->arena, bf_skipped_row);
    bf_map_put(&list->skipped, &step->ledger->arena, theirs.row.external_id, known);
  }
  *known = merged;
  known->dirty = step->outcome.changed = true;
}

void bf_merge_skipped_rows(bf_step *step, bf_list_state *list, const bf_list_state *theirs) {
  BF_EACH (entry, theirs->skipped)
    if (!bf_skipped_row_is_answered(step->ledger, entry->value))
      merge(step, list, *(const bf_skipped_row *)entry->value);
  BF_EACH (entry, list->skipped) {
    bf_skipped_row *skipped = entry->value;
    if (bf_skipped_row_is_answered(step->ledger, skipped))
      skipped->answered = skipped->dirty = true;
  }
}
