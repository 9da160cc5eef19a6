/* What decides a result's verdict: a row of a reply, its board, a later failure in its slot, or an operator.
 * Each changes the result's facts, and run.c derives the state of its run from those. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

static int compare_texts(const char *a, const char *b) {
  if (!a || !b)
    return (a && *a) - (b && *b);
  return strcmp(a, b);
}

/* Of two verdicts with one date an objection wins, and failing that always the same one. */
bool bf_is_newest_verdict(const bf_reading *reading, const bf_ledger_result *result, const char *objection,
                          const char *name) {
  int order = bf_compare_reading(reading, result->verdict_at, result->from_catalog);
  if (!order)
    order = compare_texts(objection, result->objection);
  if (!order)
    order = compare_texts(name, result->participant_name);
  return order > 0;
}

static void apply_name(bf_step *step, const bf_ledger_result *result, const bf_row *row, bool newest) {
  /* A catalog's name has no id, so it says nothing about the participant's names. */
  const char *was = result->from_catalog ? NULL : result->participant_name;
  if (newest)
    bf_apply_name(step, row->participant_id, row->participant, was, row->ordinal);
  else
    bf_apply_earlier_name(step, row->participant_id, row->participant, result->participant_name,
                          result->verdict_at, row->ordinal);
}

/* A name counts only once its result has a run. Here a catalog brings the first run of a result that the
 * source has disqualified, so the name from that reading counts at last. */
static void apply_objected_name(bf_step *step, const bf_ledger_result *result) {
  bf_reading then = *step->reading;
  then.effective_at = result->verdict_at;
  bf_apply_name(&(bf_step){step->ledger, &then}, result->objected_participant_id, result->participant_name,
                NULL, result->ordinal);
}

static void apply_verdict(bf_step *step, bf_ledger_result *result, const bf_mapped_row *row) {
  const char *name = bf_text_or(row->row.participant, result->participant_name);
  bool differs = result->verdict_at == BF_NONE || result->from_catalog || result->presence != BF_LISTED ||
                 !bf_text_equal(result->objection, row->objection) ||
                 !bf_text_equal(result->participant_name, name);
  step->outcome.changed |= differs;
  /* An unchanged row on the list's newest page is not written: the list's own time stands for it. */
  result->dirty |= differs || !bf_replaces_listing(step);
  result->ordinal = row->row.ordinal;
  result->objection = row->objection;
  result->objected_participant_id = row->objection ? row->row.participant_id : NULL;
  result->dirty |= result->listed_at != row->row.listed_at;
  result->listed_at = row->row.listed_at;
  if (step->reading->effective_at > result->absent_at) {
    result->presence = BF_LISTED;
    result->absent_at = BF_NONE;
  }
  result->participant_name = name;
  result->verdict_at = step->reading->effective_at;
  result->from_catalog = step->reading->origin == BF_CATALOG;
}

/* Only the source knows a run's variant and slot, so any reading gives them to a result that lacks them. */
static void apply_variant_and_slot(const bf_step *step, bf_ledger_result *result, const bf_mapped_run *seen,
                                   bool newest) {
  for (bf_ledger_run *run = result->runs; run; run = run->next) {
    if (seen->variant && !run->variant) {
      run->variant = seen->variant;
      run->dirty = true;
    }
  }
  if (bf_digest_is_set(seen->slot) && (newest || !result->task)) {
    result->task = step->reading->reply->task;
    result->slot = seen->slot;
    result->last_revision = seen->revision;
    result->dirty = true;
  }
}

/* The time by our clock, or BF_NONE if the source's agrees. A Date is cut to the second, and takes a moment.
 */
static bf_time by_our_clock(const bf_reading *reading, bf_time at) {
  if (reading->source_behind == BF_NONE || llabs(reading->source_behind) <= 3 * BF_SECOND || at < 0)
    return BF_NONE;
  return BF_MIN(at + reading->source_behind, reading->seen_at);
}

static bf_ledger_run run_of_row(const bf_reading *reading, const bf_mapped_row *row) {
  const bf_mapped_run *seen = row->run;
  bool was_visited = reading->visited_at && reading->visited_at < reading->seen_at;
  return (bf_ledger_run){.whole = seen,
                         .digest = seen->manifest->digest,
                         .fingerprint = seen->fingerprint,
                         .basis = seen->basis,
                         .definition_name = seen->definition_name,
                         .measurement = seen->measurement,
                         .revision = seen->revision,
                         .implementation = seen->implementation,
                         .comparison_key = seen->comparison_key,
                         .operation = seen->comparison.operation,
                         .workload = seen->comparison.workload,
                         .protocol = seen->comparison.protocol,
                         .environment = seen->comparison.environment,
                         .participant_id = row->row.participant_id,
                         .variant = seen->variant,
                         .label = seen->label,
                         .latency_ns = seen->latency_ns,
                         .latency_ms = seen->latency_ms,
                         .score = seen->score,
                         .observed_at = row->row.observed_at,
                         .finished_at = by_our_clock(reading, row->row.observed_at),
                         .first_seen_at = reading->seen_at,
                         .visited_at = was_visited && seen->definition_name ? reading->visited_at : BF_NONE,
                         .origin = reading->origin == BF_IMPORTED_UNDATED ? BF_IMPORTED : reading->origin,
                         .may_wait = reading->origin == BF_POLLED};
}

/* Returns whether they are news, or still wait. */
static bool apply_figures(bf_step *step, bf_ledger_result *result, const bf_mapped_row *row) {
  const bf_reading *reading = step->reading;
  const bf_ledger_run *current = result->current, *runs = result->runs;
  bf_ledger_run seen = run_of_row(reading, row);
  seen.is_newest = bf_are_newest_figures(reading, result, &seen);
  if (reading->origin != BF_CATALOG)
    result->figures_at = BF_MAX(result->figures_at, reading->effective_at);
  bf_ledger_add_manifest(step->ledger, row->run->project);
  bf_match_run(step, result, seen, false);
  bf_assign_definitions(step, result);
  bool waits = result->waiting && (result->waiting->may_wait || !result->current);
  step->outcome.unsettled |= waits;
  return waits || result->current != current || result->runs != runs;
}

void bf_apply_row(bf_step *step, const bf_mapped_row *row) {
  if (row->rejected || !bf_ledger_row_in_period(step->ledger, step->reading, &row->row))
    return;
  if (!row->run)
    bf_tally_skip(&step->outcome.tally, row->reason, 1);
  if (!bf_row_has_verdict(row))
    return;
  bf_ledger_result *result = bf_ledger_result_of(step->ledger, row->row.external_id, row->row.benchmark);
  bf_inherit_listing_time(result);
  bool newest = bf_is_newest_verdict(step->reading, result, row->objection, row->row.participant);
  if (row->run || bf_newest_figures(result))
    apply_name(step, result, &row->row, newest);
  if (step->reading->origin == BF_CATALOG && !result->current)
    apply_objected_name(step, result);
  if (newest)
    apply_verdict(step, result, row);
  else
    step->outcome.unsettled = true;

  bool changed = false;
  if (row->run) {
    changed = apply_figures(step, result, row);
    apply_variant_and_slot(step, result, row->run, newest);
  }
  bf_fill_participant_id(result, bf_text_or(row->row.participant_id, result->objected_participant_id));
  changed |= bf_settle_state(step, result);
  step->outcome.tally.unchanged += row->run && !changed;
}

/* ---- Verdicts from elsewhere ---- */

void bf_ledger_override(bf_ledger *ledger, bf_ledger_result *result, bf_override override, const char *reason,
                        bf_time at) {
  bf_step step = {ledger, &(bf_reading){.seen_at = at}};
  result->override = override;
  result->override_reason = reason;
  result->dirty = true;
  bf_settle_state(&step, result);
}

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
