/* The runs of a result. Each version of its figures is a run, one of them is the current one, and that run's
 * state follows from the result's facts.
 *
 * A measurement keeps the definition and the code with which it was first seen, whatever its row says later.
 */
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

/* ---- State ---- */

static void set_state(bf_ledger_run *run, bf_state state, const char *reason) {
  run->dirty |= run->state != state || !bf_text_equal(run->reason, reason);
  run->state = state;
  run->reason = reason;
}

void bf_derive_state(const bf_ledger_result *result, bf_ledger_run *run) {
  bool follows_source = result->override == BF_NO_OVERRIDE;
  if (run != result->current)
    set_state(run, BF_SUPERSEDED, NULL);
  else if (result->override == BF_OVERRIDE_RETRACTED)
    set_state(run, BF_RETRACTED, result->override_reason);
  else if (follows_source && result->objection)
    set_state(run, BF_RETRACTED, result->objection);
  else if (follows_source && result->presence == BF_WITHDRAWN)
    set_state(run, BF_RETRACTED, "withdrawn: the source no longer lists it");
  else if (follows_source && run->under_floor)
    set_state(run, BF_HELD,
              "its latency is under the floor: the speed-of-light bound of the easiest workload");
  else if (follows_source && result->contradiction && result->verdict_at < result->contradicted_at)
    set_state(run, BF_HELD, result->contradiction);
  else if (run->state != BF_OUTDATED) /* series.c chooses between those two */
    set_state(run, BF_LIVE, NULL);
}

static void add_run_event(bf_step *step, const char *kind, const bf_ledger_result *result,
                          const bf_ledger_run *run, json_t *extra) {
  const bf_ledger_participant *participant = bf_find_participant(step->ledger, run->participant_id);
  json_t *detail = json_pack("{ss ss* ss* ss* so* so* ss*}", "run", bf_digest_format(run->digest).text,
                             "benchmark", result->benchmark->name, "participant",
                             participant ? participant->name : result->participant_name, "participant_id",
                             run->participant_id, "latency_ns", bf_json_of_integer(run->latency_ns), "score",
                             bf_json_of_number(run->score), "reason", run->reason);
  if (extra)
    json_object_update_new(detail, extra);
  bf_event event = {step->reading->seen_at, kind, result->external_id, result->benchmark->key,
                    run->participant_id};
  bf_ledger_add_event(step->ledger, event, detail, NULL);
}

bool bf_settle_state(bf_step *step, bf_ledger_result *result) {
  static const char *const kinds[BF_STATE_COUNT] = {"run.reinstated", "run.held", "run.retracted",
                                                    "run.superseded"};
  bf_ledger_run *run = result->current;
  if (!run)
    return false;
  bf_state before = run->state;
  bf_derive_state(result, run);
  if (run->state == before)
    return false;
  step->outcome.tally.reinstated += run->state == BF_LIVE;
  step->outcome.tally.held += run->state == BF_HELD;
  step->outcome.tally.retracted += run->state == BF_RETRACTED;
  add_run_event(step, kinds[run->state], result, run,
                json_pack("{ss ss}", "was", bf_state_names[before], "by",
                          step->reading->reply ? "source" : "operator"));
  return true;
}

/* ---- The first run of a measurement ---- */

bool bf_is_replaced(const bf_ledger_run *run) {
  return run->state == BF_SUPERSEDED && run->reason;
}

static bool same_measurement(const bf_ledger_run *run, const bf_mapped_run *seen) {
  if (bf_digest_is_set(run->measurement) && bf_digest_is_set(seen->measurement))
    return bf_digest_equal(run->measurement, seen->measurement);
  return run->latency_ms == seen->latency_ms &&
         bf_digest_equal(run->environment, seen->comparison.environment);
}

static bool is_earlier(const bf_ledger_run *a, const bf_ledger_run *b) {
  if (a->first_seen_at != b->first_seen_at)
    return a->first_seen_at < b->first_seen_at;
  return memcmp(&a->basis, &b->basis, sizeof a->basis) < 0;
}

const bf_ledger_run *bf_first_of_measurement(const bf_ledger_result *result, const bf_mapped_run *seen,
                                             const bf_ledger_run *but) {
  const bf_ledger_run *first = NULL;
  for (const bf_ledger_run *run = result->runs; run; run = run->next) {
    if (run != but && !bf_is_replaced(run) && same_measurement(run, seen) &&
        (!first || is_earlier(run, first)))
      first = run;
  }
  return first;
}

static void point_to(json_t *spec, const char *key, bf_digest digest) {
  json_object_set_new(spec, key, json_string(bf_digest_format(digest).text));
}

const bf_mapped_run *bf_as_measured(bf_arena *arena, const bf_mapped_run *seen, const bf_ledger_run *first) {
  json_t *document = bf_json_read_text(seen->manifest->body), *spec = json_object_get(document, "spec");
  point_to(spec, "implementationDigest", first->implementation);
  point_to(spec, "workloadDigest", first->workload);
  point_to(spec, "protocolDigest", first->protocol);
  point_to(spec, "environmentDigest", first->environment);
  bf_manifest *manifest = bf_arena_copy(arena, seen->manifest, sizeof *manifest);
  manifest->body = bf_canonical_text(arena, document);
  manifest->digest = bf_digest_of_bytes(bf_bytes_of(manifest->body));
  json_decref(document);

  bf_mapped_run *run = bf_arena_copy(arena, seen, sizeof *run);
  run->manifest = manifest;
  run->basis = first->basis;
  run->label.solution_url = first->label.solution_url;
  run->implementation = first->implementation;
  run->comparison_key = first->comparison_key;
  run->comparison = (bf_comparison){first->operation, first->workload, first->protocol, first->environment};
  for (size_t i = 0; i < BF_MAX_RUN_PARTS; i++)
    run->parts[i] = NULL;
  return run;
}

/* ---- Adding runs ---- */

void bf_take_label(bf_ledger_run *run, bf_run_label label, bool is_first_sighting) {
  bf_run_label kept = run->label;
  /* A solution's address and its role come from one file. */
  bool replaces = label.solution && (!kept.solution_url || (is_first_sighting && label.solution_url));
  run->label.solution = bf_text_or(kept.solution, label.solution);
  if (replaces) {
    run->label.is_baseline = label.is_baseline;
    run->label.solution_url = label.solution_url;
  }
  if (label.url && (is_first_sighting || !kept.url))
    run->label.url = label.url;
  run->dirty |= !bf_text_equal(kept.solution, run->label.solution) ||
                kept.is_baseline != run->label.is_baseline || !bf_text_equal(kept.url, run->label.url) ||
                !bf_text_equal(kept.solution_url, run->label.solution_url);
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
  if (reading->origin == BF_POLLED)
    return BF_FROM_POLL;
  if (reading->from_catalog)
    return BF_FROM_CATALOG;
  return BF_FROM_IMPORT;
}

/* NULL if the same run is already stored under another external id. */
static bf_ledger_run *add_run(bf_step *step, bf_ledger_result *result, const bf_row *row,
                              const bf_mapped_run *seen) {
  if (bf_ledger_has_run_digest(step->ledger, seen->manifest->digest))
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
                         .label = seen->label,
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
  if (!run)
    return add_run(step, result, row, seen);
  if (bf_is_replaced(run)) {
    run->reason = NULL;
    run->basis = seen->basis;
    run->first_seen_at = step->reading->seen_at;
    run->dirty = step->outcome.changed = true;
  }
  return run;
}

void bf_fill_participant_id(bf_ledger_result *result, const char *id) {
  for (const bf_ledger_run *run = result->runs; run && !id; run = run->next)
    id = run->participant_id;
  for (bf_ledger_run *run = result->runs; run; run = run->next) {
    if (id && !run->participant_id) {
      run->participant_id = id;
      run->dirty = true;
    }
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
  add_run_event(step, "run.superseded", result, result->current, detail);
}

/* The status comes from the row: `run` may be a stored one, which has no `fresh`. */
static void add_first_event(bf_step *step, const bf_ledger_result *result, const char *status) {
  const bf_ledger_run *run = result->current;
  add_run_event(step, run->state == BF_HELD ? "run.held" : "run.new", result, run,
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

/* What a sighting that gives the run `expected` says of the stored run with the same facts. */
static judgement judge(const bf_reading *reading, const bf_ledger_run *known, const bf_mapped_run *seen,
                       const bf_mapped_run *expected, bool has_first_run) {
  if (bf_digest_equal(known->digest, expected->manifest->digest))
    return STANDS;
  bool is_first = is_first_sighting(reading, known, seen);
  if (!bf_digest_equal(known->basis, expected->basis))
    return is_first || has_first_run ? MISPLACED : STANDS;
  return is_first || expected == seen ? MAPPED_WRONGLY : STANDS;
}

/* The reply that gave the current run now gives other facts, so the mapping has changed. */
static bool corrects_facts(const bf_reading *reading, const bf_ledger_run *current,
                           const bf_mapped_run *expected) {
  return current && reading->replayed && current->first_seen_at == reading->seen_at &&
         bf_digest_equal(current->basis, expected->basis);
}

bool bf_apply_run(bf_step *step, bf_ledger_result *result, const bf_mapped_row *row) {
  const bf_reading *reading = step->reading;
  const bf_mapped_run *seen = row->run, *expected = seen;
  bf_ledger_run *known = find_by_facts(result, seen), *run = known;
  const bf_ledger_run *first = find_first_run(reading, result, seen, known);
  if (first && !bf_digest_equal(first->basis, seen->basis))
    expected = bf_as_measured(&step->ledger->arena, seen, first);

  judgement verdict = known ? judge(reading, known, seen, expected, first) : STANDS;
  bool corrects = known ? verdict == MAPPED_WRONGLY && known == result->current
                        : corrects_facts(reading, result->current, expected);
  if (!known || corrects || verdict == MISPLACED)
    run = find_or_add(step, result, &row->row, expected);
  if (!run)
    return false;
  if (known && verdict == MISPLACED)
    replace(step, result, known, run);
  bf_run_label label = expected->label;
  if (bf_digest_equal(run->digest, expected->manifest->digest))
    confirm(step, run, expected);
  else
    label.solution_url = NULL; /* it is other code than was measured */
  bf_take_label(run, label, is_first_sighting(reading, run, seen));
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
