#include "../private.h"

enum { OURS = 1, THEIRS = 2 };

/* A copy of a run, while it is open whether it is part of the merged history. */
typedef struct candidate {
  bf_ledger_run run;
  unsigned sides;             /* the archives that have it */
  struct candidate *stand_in; /* the run that replaces it, if one does */
} candidate;

typedef struct {
  bf_step *step;
  bf_ledger_result *result;
  bf_ledger_result pool; /* its runs are the candidates */
} merger;

static candidate *find(const merger *self, bf_digest digest) {
  return (candidate *)bf_find_run(&self->pool, digest);
}

static candidate *add(merger *self, bf_ledger_run run) {
  candidate *added = BF_NEW(&self->step->ledger->arena, candidate);
  added->run = run;
  added->run.next = self->pool.runs;
  added->run.state = BF_SUPERSEDED;
  added->run.reason = NULL;
  self->pool.runs = &added->run;
  return added;
}

/* The earlier sighting counts. */
static void absorb(bf_ledger_run *run, const bf_ledger_run *other, bool is_newer) {
  if (other->first_seen_at < run->first_seen_at) {
    run->first_seen_at = other->first_seen_at;
    run->revision = other->revision;
  }
  if (other->participant_id && (is_newer || !run->participant_id))
    run->participant_id = other->participant_id;
  run->variant = run->variant ? run->variant : other->variant;
  run->origin = BF_MIN(run->origin, other->origin);
}

static bool is_under_another_id(const merger *self, bf_digest digest) {
  return !bf_find_run(self->result, digest) &&
         bf_map_get(&self->step->ledger->run_digests, bf_digest_format(digest).text);
}

/* NULL if the same run is stored under another external id. */
static candidate *offer(merger *self, bf_ledger_run run, bool is_newer) {
  run.origin = BF_FROM_SNAPSHOT;
  candidate *known = find(self, run.digest);
  if (!known && is_under_another_id(self, run.digest))
    return NULL;
  known = known ? known : add(self, run);
  if (run.first_seen_at < known->run.first_seen_at)
    known->run.basis = run.basis;
  absorb(&known->run, &run, is_newer);
  known->sides |= THEIRS;
  return known;
}

/* The run with the same facts, and the definition and code of `first`. */
static candidate *as_measured(merger *self, const bf_ledger_run *wrong, const bf_ledger_run *first) {
  for (bf_ledger_run *run = self->pool.runs; run; run = run->next)
    if (!bf_is_replaced(run) && bf_digest_equal(run->fingerprint, wrong->fingerprint) &&
        bf_digest_equal(run->basis, first->basis))
      return (candidate *)run;
  bf_ledger_run run = *wrong;
  run.whole = bf_as_measured(&self->step->ledger->arena, wrong->whole, first);
  run.digest = run.whole->manifest->digest;
  run.implementation = first->implementation;
  run.comparison_key = first->comparison_key;
  run.operation = first->operation;
  run.workload = first->workload;
  run.protocol = first->protocol;
  run.environment = first->environment;
  candidate *right = find(self, run.digest);
  right = right ? right : add(self, run);
  right->run.basis = first->basis;
  right->run.reason = NULL;
  right->stand_in = NULL;
  return right;
}

/* A measurement keeps the basis of its earliest reading. What one archive has side by side, it has judged. */
static void place(merger *self, candidate *each, bool is_newer) {
  const candidate *first = (const candidate *)bf_first_of_measurement(&self->pool, each->run.whole, NULL);
  if (!first || (first->sides & each->sides) || bf_digest_equal(first->run.basis, each->run.basis))
    return;
  candidate *right = as_measured(self, &each->run, &first->run);
  if (right == each)
    return;
  absorb(&right->run, &each->run, is_newer);
  each->stand_in = right;
  each->run.reason = BF_REPLACED;
}

static void add_to_ledger(merger *self, const bf_ledger_run *wanted) {
  bf_ledger *ledger = self->step->ledger;
  bf_ledger_run *run = bf_ledger_add_run(ledger, self->result), *next = run->next;
  *run = *wanted;
  run->next = next;
  run->fresh = run->whole;
  run->under_floor = bf_is_under_floor(self->result->benchmark, run);
  bf_ledger_note_run_digest(ledger, run->digest);
  bf_ledger_add_manifest(ledger, run->whole->manifest);
  self->step->outcome.tally.added++;
}

static void update(bf_ledger_run *stored, const bf_ledger_run *wanted) {
  stored->dirty |= bf_is_replaced(stored) != bf_is_replaced(wanted) ||
                   stored->first_seen_at != wanted->first_seen_at || stored->origin != wanted->origin ||
                   !bf_digest_equal(stored->basis, wanted->basis) ||
                   !bf_text_equal(stored->variant, wanted->variant) ||
                   !bf_text_equal(stored->participant_id, wanted->participant_id);
  if (bf_is_replaced(stored) || bf_is_replaced(wanted)) {
    stored->state = BF_SUPERSEDED;
    stored->reason = wanted->reason;
  }
  stored->first_seen_at = wanted->first_seen_at;
  stored->origin = wanted->origin;
  stored->variant = wanted->variant;
  stored->basis = wanted->basis;
  stored->revision = wanted->revision;
  stored->participant_id = wanted->participant_id;
}

static void write_back(merger *self) {
  for (const bf_ledger_run *run = self->pool.runs; run; run = run->next) {
    bf_ledger_run *stored = bf_find_run(self->result, run->digest);
    unsigned sides = ((const candidate *)run)->sides;
    if (!stored && !bf_is_replaced(run))
      add_to_ledger(self, run);
    else if (stored && ((sides & OURS) || !bf_is_replaced(run)))
      update(stored, run);
    self->step->outcome.changed |= stored && stored->dirty;
  }
}

static bool has_newer_figures(const bf_ledger_result *ours, const bf_result_excerpt *theirs) {
  if (!theirs->runs.count || !ours->current)
    return theirs->runs.count;
  return theirs->facts.figures_at != ours->figures_at
             ? theirs->facts.figures_at > ours->figures_at
             : bf_run_wins_tie(&theirs->runs.items[theirs->runs.count - 1], ours->current);
}

bf_ledger_run *bf_merge_runs(bf_step *step, bf_ledger_result *result, const bf_result_excerpt *theirs) {
  merger self = {step, result};
  bool is_newer = has_newer_figures(result, theirs);
  for (const bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run))
      add(&self, *run)->sides = OURS;
  candidate *current = result->current ? find(&self, result->current->digest) : NULL;
  BF_EACH (run, theirs->runs) {
    candidate *offered = offer(&self, *run, is_newer);
    current = offered && is_newer ? offered : current;
  }
  for (bf_ledger_run *run = self.pool.runs; run; run = run->next)
    place(&self, (candidate *)run, (candidate *)run == current);

  bf_tally *tally = &step->outcome.tally;
  int64_t added_before = tally->added;
  write_back(&self);
  tally->unchanged += BF_MAX((int64_t)theirs->runs.count - (tally->added - added_before), 0);
  while (current && current->stand_in)
    current = current->stand_in;
  return current ? bf_find_run(result, current->run.digest) : NULL;
}
