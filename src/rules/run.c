#include "private.h"

#include <string.h>

bf_ledger_run *bf_find_run(const bf_ledger_result *result, bf_digest digest) {
  bf_ledger_run *run = result->runs;
  while (run && !bf_digest_equal(run->digest, digest))
    run = run->next;
  return run;
}

/* The stored run that stands for these facts, even if it was mapped with another definition. */
static bf_ledger_run *find_by_facts(const bf_ledger_result *result, const bf_mapped_run *seen) {
  if (result->current && bf_digest_equal(result->current->fingerprint, seen->fingerprint))
    return result->current;
  bf_ledger_run *found = bf_find_run(result, seen->manifest->digest);
  if (found && !bf_is_replaced(found))
    return found;
  for (bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run) && bf_digest_equal(run->fingerprint, seen->fingerprint))
      return run;
  return NULL;
}

static bf_run_origin origin_of(const bf_reading *reading) {
  return reading->origin == BF_POLLED ? BF_FROM_POLL
         : reading->from_catalog      ? BF_FROM_CATALOG
                                      : BF_FROM_IMPORT;
}

/* NULL if the same run is already stored under another external id. */
static bf_ledger_run *add_run(bf_step *step, bf_ledger_result *result, const bf_row *row,
                              const bf_mapped_run *seen) {
  if (bf_map_get(&step->ledger->run_digests, bf_digest_format(seen->manifest->digest).text))
    return NULL;
  bf_ledger_note_run_digest(step->ledger, seen->manifest->digest);
  bf_ledger_add_manifest(step->ledger, seen->manifest);
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    bf_ledger_add_manifest(step->ledger, seen->parts[i]);

  bf_ledger_run *run = bf_ledger_add_run(step->ledger, result);
  *run = (bf_ledger_run){.next = run->next,
                         .fresh = seen,
                         .digest = seen->manifest->digest,
                         .fingerprint = seen->fingerprint,
                         .basis = seen->basis,
                         .measurement = seen->measurement,
                         .revision = seen->revision,
                         .implementation = seen->implementation,
                         .comparison_key = seen->comparison_key,
                         .operation = seen->comparison.operation,
                         .workload = seen->comparison.workload,
                         .protocol = seen->comparison.protocol,
                         .environment = seen->comparison.environment,
                         .participant_id = row->participant_id,
                         .latency_ns = seen->latency_ns,
                         .latency_ms = seen->latency_ms,
                         .score = seen->score,
                         .observed_at = row->observed_at,
                         .first_seen_at = step->reading->seen_at,
                         .origin = origin_of(step->reading),
                         .state = BF_SUPERSEDED};
  run->under_floor = bf_is_under_floor(result->benchmark, run);
  step->outcome.tally.added++;
  return run;
}

static bf_ledger_run *find_or_add(bf_step *step, bf_ledger_result *result, const bf_row *row,
                                  const bf_mapped_run *seen) {
  bf_ledger_run *run = bf_find_run(result, seen->manifest->digest);
  if (run && bf_is_replaced(run)) {
    run->reason = NULL;
    run->basis = seen->basis;
    run->first_seen_at = step->reading->seen_at;
    run->dirty = step->outcome.changed = true;
  }
  return run ? run : add_run(step, result, row, seen);
}

void bf_fill_participant_id(bf_ledger_result *result, const char *id) {
  for (const bf_ledger_run *run = result->runs; run && !id; run = run->next)
    id = run->participant_id;
  for (bf_ledger_run *run = result->runs; run && id; run = run->next) {
    run->dirty |= !run->participant_id;
    run->participant_id = run->participant_id ? run->participant_id : id;
  }
}

/* ---- Which run is the current one ---- */

/* `flag` names what is special about it, and may be NULL. */
static void add_superseded_event(bf_step *step, const bf_ledger_result *result, const bf_ledger_run *old,
                                 const char *flag) {
  json_t *detail = json_pack("{ss so* so* ss}", "previous_run", bf_digest_format(old->digest).text,
                             "previous_latency_ns", bf_json_of_integer(old->latency_ns), "previous_score",
                             bf_json_of_number(old->score), "state", bf_state_names[result->current->state]);
  if (flag)
    json_object_set_new(detail, flag, json_true());
  bf_add_run_event(step, "run.superseded", result, result->current, detail);
}

/* The status comes from the row: `run` may be a stored one, which has no `fresh`. */
static void add_first_event(bf_step *step, const bf_ledger_result *result, const char *status) {
  const bf_ledger_run *run = result->current;
  bf_add_run_event(step, run->state == BF_HELD ? "run.held" : "run.new", result, run,
                   json_pack("{ss* so* sb}", "status", bf_text_equal(status, "passed") ? NULL : status,
                             "observed_at", bf_json_of_time(run->observed_at), "historic",
                             run->observed_at < step->reading->seen_at - BF_DAY));
}

void bf_make_current(bf_step *step, bf_ledger_result *result, bf_ledger_run *run, const char *status,
                     const char *flag) {
  bf_ledger_run *old = result->current;
  result->current = run;
  result->dirty = true;
  bf_derive_state(result, run);
  step->outcome.tally.held += run->state == BF_HELD;
  if (old) {
    bf_derive_state(result, old);
    step->outcome.tally.superseded++;
    add_superseded_event(step, result, old, flag);
  } else {
    add_first_event(step, result, status);
  }
}

bool bf_run_wins_tie(const bf_ledger_run *run, const bf_ledger_run *other) {
  if (run->observed_at != other->observed_at)
    return run->observed_at > other->observed_at;
  return memcmp(&run->fingerprint, &other->fingerprint, sizeof run->fingerprint) > 0;
}

static bool is_newest(const bf_step *step, const bf_ledger_result *result, const bf_ledger_run *run) {
  const bf_ledger_run *current = result->current;
  if (step->reading->effective_at != result->figures_at || step->reading->origin != BF_IMPORTED || !current)
    return step->reading->effective_at > result->figures_at;
  return bf_run_wins_tie(run, current);
}

/* ---- Which run stands for a row's facts ---- */

/* Whether no reading before this one showed the run's facts. A poll is mapped with today's definition even if
 * a cache dates it back, and a file's time may be that of a copy, so neither can say so. */
static bool precedes(const bf_reading *reading, const bf_ledger_run *run) {
  return reading->seen_at < run->first_seen_at && !bf_reading_is_live(reading) &&
         reading->origin != BF_IMPORTED_UNDATED;
}

static bool is_first_sighting(const bf_reading *reading, const bf_ledger_run *run,
                              const bf_mapped_run *seen) {
  return precedes(reading, run) || (reading->seen_at == run->first_seen_at && !bf_reading_is_live(reading) &&
                                    bf_digest_equal(run->revision, seen->revision));
}

/* The earlier run whose definition these figures keep, or NULL. */
static const bf_ledger_run *find_first_run(const bf_reading *reading, const bf_ledger_result *result,
                                           const bf_mapped_run *seen, const bf_ledger_run *known) {
  bf_time since = known && !precedes(reading, known) ? known->first_seen_at : reading->seen_at;
  const bf_ledger_run *first = bf_first_of_measurement(result, seen, known);
  if (!first || first->first_seen_at < since || (!known && bf_reading_is_live(reading)))
    return first;
  /* Revisions with one date have no order, so the one that was stored first stands. */
  bool stands = first->first_seen_at == since && !bf_digest_equal(first->revision, seen->revision) &&
                (!known || bf_digest_equal(known->basis, first->basis));
  return stands ? first : NULL;
}

/* `wrong` has the same facts as `right`, under a definition that they were not measured with. */
static void replace(bf_step *step, bf_ledger_result *result, bf_ledger_run *wrong, bf_ledger_run *right) {
  if (wrong->first_seen_at < right->first_seen_at) {
    right->first_seen_at = wrong->first_seen_at;
    right->revision = wrong->revision;
  }
  right->origin = BF_MIN(right->origin, wrong->origin);
  if (wrong == result->current)
    bf_make_current(step, result, right, NULL, "replaced");
  wrong->reason = BF_REPLACED;
  wrong->dirty = right->dirty = step->outcome.changed = true;
}

static void confirm(bf_step *step, bf_ledger_run *run, const bf_mapped_run *seen) {
  if (precedes(step->reading, run)) {
    run->first_seen_at = step->reading->seen_at;
    run->revision = seen->revision;
    run->dirty = step->outcome.changed = true;
  }
  if (is_first_sighting(step->reading, run, seen)) {
    run->dirty |= !bf_digest_equal(run->basis, seen->basis);
    run->basis = seen->basis;
  }
}

typedef enum { STANDS, MISPLACED, MAPPED_WRONGLY } judgement;

/* What a sighting that gives the run `wanted` says of the stored run with the same facts. */
static judgement judge(const bf_reading *reading, const bf_ledger_run *known, const bf_mapped_run *seen,
                       const bf_mapped_run *wanted, bool has_first_run) {
  if (bf_digest_equal(known->digest, wanted->manifest->digest))
    return STANDS;
  bool is_first = is_first_sighting(reading, known, seen);
  if (!bf_digest_equal(known->basis, wanted->basis))
    return is_first || has_first_run ? MISPLACED : STANDS;
  return is_first || wanted == seen ? MAPPED_WRONGLY : STANDS;
}

/* The reply that gave the current run now gives other facts, so the mapping has changed. */
static bool corrects_facts(const bf_reading *reading, const bf_ledger_run *current,
                           const bf_mapped_run *wanted) {
  return current && reading->replayed && current->first_seen_at == reading->seen_at &&
         bf_digest_equal(current->basis, wanted->basis);
}

bool bf_apply_run(bf_step *step, bf_ledger_result *result, const bf_mapped_row *row) {
  const bf_reading *reading = step->reading;
  const bf_mapped_run *seen = row->run, *wanted = seen;
  bf_ledger_run *known = find_by_facts(result, seen), *run = known;
  const bf_ledger_run *first = find_first_run(reading, result, seen, known);
  if (first && !bf_digest_equal(first->basis, seen->basis))
    wanted = bf_as_measured(&step->ledger->arena, seen, first);

  judgement verdict = known ? judge(reading, known, seen, wanted, first) : STANDS;
  bool corrects = known ? verdict == MAPPED_WRONGLY && known == result->current
                        : corrects_facts(reading, result->current, wanted);
  if (!known || corrects || verdict == MISPLACED)
    run = find_or_add(step, result, &row->row, wanted);
  if (!run)
    return false;
  if (known && verdict == MISPLACED)
    replace(step, result, known, run);
  if (bf_digest_equal(run->digest, wanted->manifest->digest))
    confirm(step, run, wanted);
  if (origin_of(reading) < run->origin) {
    run->origin = origin_of(reading);
    run->dirty = step->outcome.changed = true;
  }

  const char *participant_id = row->row.participant_id;
  bool newest = is_newest(step, result, run);
  if (newest && participant_id && !bf_text_equal(run->participant_id, participant_id)) {
    run->participant_id = participant_id;
    run->dirty = true;
  }
  if (run != result->current && (newest || corrects || !result->current)) {
    bf_make_current(step, result, run, seen->status, NULL);
    return true;
  }
  if (!known && run != result->current)
    add_superseded_event(step, result, run, "found_late");
  return run != known;
}
