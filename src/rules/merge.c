/* Merges a batch from another archive into a ledger. Every fact merges by a minimum, a maximum or a union,
 * and the rest is derived by the rules of a poll, so archives may be merged in any order, and twice. */
#include "private.h"

/* ---- Runs ---- */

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
  bf_run_label label = other->label;
  if (!bf_digest_equal(run->implementation, other->implementation))
    label.solution_url = NULL;
  bf_take_label(run, label, other->first_seen_at < run->first_seen_at);
  if (other->first_seen_at < run->first_seen_at) {
    run->first_seen_at = other->first_seen_at;
    run->revision = other->revision;
  }
  if (other->participant_id && (is_newer || !run->participant_id))
    run->participant_id = other->participant_id;
  run->variant = bf_text_or(run->variant, other->variant);
  run->origin = BF_MIN(run->origin, other->origin);
}

/* NULL if the same run is stored under another external id. */
static candidate *offer(merger *self, bf_ledger_run run, bool is_newer) {
  run.origin = BF_FROM_SNAPSHOT;
  candidate *known = find(self, run.digest);
  if (!known && !bf_find_run(self->result, run.digest) &&
      bf_ledger_has_run_digest(self->step->ledger, run.digest))
    return NULL;
  if (!known)
    known = add(self, run);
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
  run.label.solution_url = first->label.solution_url;
  run.comparison_key = first->comparison_key;
  run.operation = first->operation;
  run.workload = first->workload;
  run.protocol = first->protocol;
  run.environment = first->environment;
  candidate *right = find(self, run.digest);
  if (!right)
    right = add(self, run);
  right->run.basis = first->basis;
  right->run.reason = NULL;
  right->stand_in = NULL;
  return right;
}

/* A measurement keeps the basis of its earliest reading. Two runs that one archive has side by side have been
 * compared there already. */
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

static void add_to_ledger(merger *self, const bf_ledger_run *expected) {
  bf_ledger *ledger = self->step->ledger;
  bf_ledger_run *run = bf_ledger_add_run(ledger, self->result), *next = run->next;
  *run = *expected;
  run->next = next;
  run->fresh = run->whole;
  run->under_floor = bf_is_under_floor(self->result->benchmark, run);
  bf_ledger_note_run_digest(ledger, run->digest);
  bf_ledger_add_manifest(ledger, run->whole->manifest);
  self->step->outcome.tally.added++;
}

static void update(bf_ledger_run *stored, const bf_ledger_run *expected) {
  stored->dirty |= bf_is_replaced(stored) != bf_is_replaced(expected) ||
                   stored->first_seen_at != expected->first_seen_at || stored->origin != expected->origin ||
                   !bf_digest_equal(stored->basis, expected->basis) ||
                   !bf_text_equal(stored->variant, expected->variant) ||
                   !bf_text_equal(stored->participant_id, expected->participant_id);
  if (bf_is_replaced(stored) || bf_is_replaced(expected)) {
    stored->state = BF_SUPERSEDED;
    stored->reason = expected->reason;
  }
  stored->first_seen_at = expected->first_seen_at;
  stored->origin = expected->origin;
  stored->variant = expected->variant;
  bf_take_label(stored, expected->label, true);
  stored->basis = expected->basis;
  stored->revision = expected->revision;
  stored->participant_id = expected->participant_id;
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
  if (theirs->facts.figures_at != ours->figures_at)
    return theirs->facts.figures_at > ours->figures_at;
  return bf_run_wins_tie(&theirs->runs.items[theirs->runs.count - 1], ours->current);
}

/* Gives the result the runs that one archive with the readings of both would have. Returns the run that is to
 * be current, or NULL. Call it before the result takes the other's times. */
static bf_ledger_run *merge_runs(bf_step *step, bf_ledger_result *result, const bf_result_excerpt *theirs) {
  merger self = {step, result};
  bool is_newer = has_newer_figures(result, theirs);
  for (const bf_ledger_run *run = result->runs; run; run = run->next)
    if (!bf_is_replaced(run))
      add(&self, *run)->sides = OURS;
  candidate *current = result->current ? find(&self, result->current->digest) : NULL;
  BF_EACH (run, theirs->runs) {
    candidate *offered = offer(&self, *run, is_newer);
    if (offered && is_newer)
      current = offered;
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

/* ---- Results: the newer verdict wins ---- */

/* An absence holds until the row is seen again. A withdrawal counts for more than a doubt. */
static void merge_presence(bf_ledger_result *ours, const bf_ledger_result *theirs) {
  const bf_ledger_result *both[] = {ours, theirs};
  bf_time verdict_at = BF_MAX(ours->verdict_at, theirs->verdict_at), absent_at = BF_NONE;
  bf_presence presence = BF_LISTED;
  for (size_t i = 0; i < BF_COUNT(both); i++) {
    const bf_ledger_result *each = both[i];
    if (each->presence == BF_LISTED || each->absent_at < verdict_at)
      continue;
    if (each->presence > presence || (each->presence == presence && each->absent_at > absent_at)) {
      presence = each->presence;
      absent_at = each->absent_at;
    }
  }
  ours->dirty |= presence != ours->presence || absent_at != ours->absent_at;
  ours->presence = presence;
  ours->absent_at = absent_at;
}

static void merge_verdict(bf_step *step, bf_ledger_result *ours, const bf_ledger_result *theirs,
                          const char *participant_id) {
  bool is_newer = theirs->verdict_at > ours->verdict_at;
  if (theirs->verdict_at == ours->verdict_at)
    is_newer = bf_verdict_wins_tie(theirs->objection, theirs->participant_name, ours);
  bf_ledger_result earlier = *theirs, later = *ours;
  if (is_newer) {
    earlier = *ours;
    later = *theirs;
  }
  if (!bf_is_catalog_time(earlier.verdict_at))
    bf_note_renaming(step, participant_id, earlier.participant_name, later.participant_name);
  const char *name = bf_text_or(later.participant_name, earlier.participant_name);
  bf_time listed_at = bf_integer_or(later.listed_at, earlier.listed_at);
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

static void merge_result(bf_step *step, bf_ledger_result *ours, const bf_result_excerpt *theirs) {
  ours->dirty |= !ours->stored;
  bf_inherit_listing_time(ours);
  bf_ledger_run *current = merge_runs(step, ours, theirs);
  merge_presence(ours, &theirs->facts);
  merge_verdict(step, ours, &theirs->facts, current ? current->participant_id : NULL);
  merge_hold(ours, &theirs->facts);
  bf_fill_participant_id(ours, ours->objected_participant_id);
  if (current && !ours->current) {
    /* A result that is new here raises no event: it is history. */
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

/* ---- Boards ---- */

static bf_time end_of(const bf_equal_readings *equal) {
  return equal->read_times.items[equal->read_times.count - 1];
}

static void note_renamings(bf_step *step, const bf_entries *earlier, const bf_entries *later) {
  BF_EACH (mapped, *later) {
    const bf_entry *entry = &mapped->entry;
    const bf_mapped_entry *was = bf_find_entrant(earlier, entry);
    if (was && was->entry.submission_id == entry->submission_id)
      bf_note_renaming(step, entry->participant_id, was->entry.participant, entry->participant);
  }
}

/* Where one archive's readings end and the other's go on, neither may have seen an entry change its name. */
static void find_renamings_between(bf_step *step, const bf_ledger_board *ours, const bf_board_excerpt *theirs,
                                   bf_time our_end) {
  bf_arena *arena = &step->ledger->arena;
  BF_EACH (equal, theirs->readings) {
    if (end_of(equal) > our_end) {
      bf_entries last = bf_board_entries_at(arena, ours, our_end);
      note_renamings(step, &last, &equal->content.entries);
      return;
    }
  }
  BF_EACH (period, ours->periods) {
    if (ours->until == theirs->last_read_at && period->last_read_at > ours->until) {
      bf_entries next = bf_board_entries_at(arena, ours, period->first_read_at);
      note_renamings(step, &theirs->readings.items[theirs->readings.count - 1].content.entries, &next);
      return;
    }
  }
}

/* A standing has the name that its last reading gave. */
static void take_later_names(bf_ledger_board *ours, const bf_board_excerpt *theirs, bf_time our_end) {
  BF_EACH (standing, ours->standings) {
    const bf_equal_readings *last = NULL;
    BF_EACH (equal, theirs->readings)
      if (end_of(equal) > our_end && standing->valid_from <= end_of(equal) &&
          end_of(equal) < standing->valid_to)
        last = equal;
    if (!last)
      continue;
    bf_entry *entry = &standing->mapped.entry;
    const bf_mapped_entry *seen = bf_find_entrant(&last->content.entries, entry);
    if (seen && !bf_text_equal(seen->entry.participant, entry->participant)) {
      entry->participant = seen->entry.participant;
      standing->dirty = true;
    }
  }
}

static void merge_description(bf_ledger_board *ours, const bf_board_excerpt *theirs, bool is_newer) {
  bool polled_earlier = theirs->first_poll_at != BF_NONE &&
                        (ours->first_poll_at == BF_NONE || theirs->first_poll_at < ours->first_poll_at);
  if (polled_earlier)
    ours->first_poll_at = theirs->first_poll_at;
  if (is_newer)
    ours->board.name = theirs->board.name;
  ours->became_default = theirs->board.is_default && !ours->board.is_default &&
                         (!ours->default_stack || theirs->last_read_at > ours->default_read_at);
  ours->board.is_default |= ours->became_default;
  ours->dirty = is_newer || polled_earlier || ours->became_default;
}

static void merge_board(bf_step *step, const bf_board_excerpt *theirs) {
  bf_ledger_board *ours = bf_ledger_board_of(step->ledger, &theirs->board);
  bf_time our_end = ours->periods.count ? ours->periods.items[ours->periods.count - 1].last_read_at : BF_NONE;
  merge_description(ours, theirs, ours->until > our_end);
  find_renamings_between(step, ours, theirs, our_end);
  bf_board_add_readings(step, ours, &theirs->readings,
                        theirs->cuts && theirs->first_poll_at == ours->first_poll_at);
  take_later_names(ours, theirs, our_end);
  step->outcome.changed |= ours->dirty || ours->new_read_times.count;
}

/* ---- Lists ---- */

/* More than a poll keeps: were one archive's readings dropped for another's, a third's rows could no longer
 * be judged by them, and the order of the merges would matter. */
enum { MOST_READINGS = 256 };

/* A copy that the rules may change. */
static bf_ledger_benchmark benchmark_of(bf_arena *arena, const bf_list_excerpt *list) {
  bf_ledger_benchmark benchmark = {.list = {{list->readings.items, list->readings.count}, list->filled_at}};
  BF_EACH (range, list->coverage)
    BF_PUSH(arena, benchmark.coverage, *range);
  BF_EACH (skipped, list->skipped)
    bf_map_put(&benchmark.list.skipped, arena, skipped->row.external_id, skipped);
  return benchmark;
}

/* A full page that one archive has seen may show that the other's short pages were cut. */
static void merge_coverage(bf_step *step, bf_ledger_benchmark *ours, bf_ledger_benchmark *theirs) {
  if (theirs->list.filled_at != BF_NONE)
    bf_note_full_page(step, ours, theirs->list.filled_at);
  if (ours->list.filled_at != BF_NONE)
    bf_note_full_page(step, theirs, ours->list.filled_at);
  bf_detect_cut_pages(step, (bf_ledger_benchmark *[]){ours, theirs}, 2);
  BF_EACH (range, theirs->coverage)
    ours->coverage_dirty |= bf_coverage_add(&ours->coverage, &step->ledger->arena, *range);
  step->outcome.changed |= ours->coverage_dirty || ours->listing_dirty;
}

static int by_reading_time(const void *left, const void *right) {
  return BF_COMPARE(((const bf_list_reading *)left)->at, ((const bf_list_reading *)right)->at);
}

static void merge_readings(bf_step *step, bf_list_state *ours, const bf_list_state *theirs) {
  BF_EACH (reading, theirs->readings) {
    if (bf_has_reading_at(ours, reading->at))
      continue;
    BF_PUSH(&step->ledger->arena, ours->readings, *reading);
    ours->readings.items[ours->readings.count - 1].dirty = true;
  }
  BF_SORT(ours->readings, by_reading_time);
  bf_keep_newest_readings(ours, MOST_READINGS);
  BF_EACH (reading, ours->readings)
    step->outcome.changed |= reading->dirty;
}

static void merge_list(bf_step *step, const bf_list_excerpt *list) {
  bf_ledger_benchmark *ours = bf_ledger_benchmark_of(step->ledger, list->benchmark),
                      theirs = benchmark_of(&step->ledger->arena, list);
  BF_EACH (result, ours->results)
    bf_inherit_listing_time(*result);
  bf_keep_repeated_reading(step->ledger, ours);
  size_t fewest = BF_MIN(ours->list.readings.count, list->readings.count);
  merge_coverage(step, ours, &theirs);
  merge_readings(step, &ours->list, &theirs.list);
  bf_merge_skipped_rows(step, &ours->list, &theirs.list);
  /* Unless readings of both archives meet here, the omissions have been judged already. */
  if (fewest && ours->list.readings.count > fewest)
    bf_judge_omissions(step, ours);
}

/* ---- A batch ---- */

/* A removal stands until someone reads the definition again. Returns whether it changed. */
static bool merge_removal(bf_ledger_benchmark *ours, const bf_ledger_benchmark *theirs) {
  bf_time was = ours->removed_at;
  if (theirs->removed_at > BF_MAX(was, ours->definition_at))
    ours->removed_at = theirs->removed_at;
  else if (theirs->definition_at >= was && ours->dirty)
    ours->removed_at = BF_NONE;
  return ours->removed_at != was;
}

bf_merged bf_merge(bf_ledger *ledger, const bf_excerpt *batch, bf_time now) {
  static const bf_mapped_reply no_rows;
  /* As in a replay, every kept reading of a list may be judged again. */
  bf_step step = {ledger, &(bf_reading){&no_rows, BF_IMPORTED, true, now, BF_NONE, BF_ALL_TIME}};
  bf_merged merged = {0};
  BF_EACH (manifest, batch->manifests)
    bf_ledger_add_manifest(ledger, manifest);
  BF_EACH (participant, batch->participants)
    bf_merge_names(&step, participant);
  BF_EACH (board, batch->boards)
    merge_board(&step, board);
  BF_EACH (theirs, batch->definitions) {
    bf_ledger_benchmark *ours = bf_ledger_benchmark_of(ledger, theirs->key);
    bf_merge_benchmark(&step, theirs);
    if (merge_removal(ours, theirs)) {
      BF_PUSH(&ledger->arena, merged.removals, ours);
      step.outcome.changed = true;
    }
  }
  BF_EACH (theirs, batch->results) {
    bf_ledger_result *ours = bf_ledger_result_of(ledger, theirs->facts.external_id, theirs->benchmark);
    bf_time contradicted_at = ours->contradicted_at;
    merge_result(&step, ours, theirs);
    if (ours->contradicted_at != contradicted_at)
      BF_PUSH(&ledger->arena, merged.held, ours);
  }
  BF_EACH (list, batch->lists)
    merge_list(&step, list);
  merged.outcome = step.outcome;
  return merged;
}
