/* Merges a batch from another archive into a ledger. Every fact merges by a minimum, a maximum or a union,
 * and the rest is derived by the rules of a poll, so archives may be merged in any order, and twice. */
#include "private.h"

/* ---- Results: the newer verdict wins ---- */

/* A fact of the other archive, as the reading that it came from. */
static bf_reading reading_at(bf_time at, bool from_catalog) {
  return (bf_reading){.origin = from_catalog ? BF_CATALOG : BF_SNAPSHOT, .effective_at = at};
}

static const bf_ledger_run *their_newest_figures(const bf_result_excerpt *theirs) {
  BF_EACH (run, theirs->waiting)
    if (run->is_newest)
      return run;
  return theirs->runs.count ? &theirs->runs.items[theirs->runs.count - 1] : NULL;
}

/* A corrected mapping leaves two runs with the same figures, and both are kept. If each archive has one of
 * them, only the environment tells that from another definition or commit. */
static bool has_twin(const bf_ledger_result *ours, const bf_result_excerpt *theirs,
                     const bf_ledger_run *run) {
  BF_EACH (other, theirs->runs)
    if (other != run && bf_digest_equal(other->fingerprint, run->fingerprint))
      return true;
  for (const bf_ledger_run *other = ours->runs; other; other = other->next)
    if (bf_digest_equal(other->fingerprint, run->fingerprint) &&
        !bf_digest_equal(other->environment, run->environment))
      return true;
  return false;
}

static void match(bf_step *step, bf_ledger_result *ours, bf_ledger_run run, bool is_newest, bool by_digest) {
  run.origin = BF_SNAPSHOT;
  run.is_newest = is_newest;
  bf_match_run(step, ours, run, by_digest);
}

static void merge_figures(bf_step *step, bf_ledger_result *ours, const bf_result_excerpt *theirs) {
  const bf_ledger_run *newest = their_newest_figures(theirs);
  if (!newest)
    return;
  bf_time at = theirs->facts.figures_at;
  bf_reading then = reading_at(bf_integer_or(at, newest->first_seen_at), at == BF_NONE);
  if (!bf_are_newest_figures(&then, ours, newest))
    newest = NULL;
  ours->dirty |= at > ours->figures_at;
  ours->figures_at = BF_MAX(ours->figures_at, at);
  BF_EACH (run, theirs->runs)
    match(step, ours, *run, run == newest, has_twin(ours, theirs, run));
  BF_EACH (run, theirs->waiting)
    match(step, ours, *run, run == newest, false);
}

/* An absence holds until the row is seen again. A withdrawal counts for more than a doubt. */
static void merge_presence(bf_ledger_result *ours, const bf_ledger_result *theirs) {
  const bf_ledger_result *both[] = {ours, theirs};
  bf_time absent_at = BF_NONE;
  bf_presence presence = BF_LISTED;
  for (size_t i = 0; i < BF_COUNT(both); i++) {
    const bf_ledger_result *each = both[i];
    if (each->presence == BF_LISTED || each->absent_at < ours->verdict_at)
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
  bf_reading then = reading_at(theirs->verdict_at, theirs->from_catalog);
  bool is_newer = bf_is_newest_verdict(&then, ours, theirs->objection, theirs->participant_name);
  bf_ledger_result earlier = *theirs, later = *ours;
  if (is_newer) {
    earlier = *ours;
    later = *theirs;
  }
  if (!earlier.from_catalog)
    bf_note_renaming(step, participant_id, earlier.participant_name, later.participant_name);
  const char *name = bf_text_or(later.participant_name, earlier.participant_name);
  bf_time listed_at = bf_integer_or(later.listed_at, earlier.listed_at);
  ours->dirty |= is_newer || !bf_text_equal(name, ours->participant_name) || listed_at != ours->listed_at;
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
  ours->from_catalog = later.from_catalog;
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
  ours->is_history = !ours->current;
  const bf_ledger_run *any = their_newest_figures(theirs);
  if (!any || !any->participant_id)
    any = bf_newest_figures(ours);
  merge_figures(step, ours, theirs);
  merge_verdict(step, ours, &theirs->facts, any ? any->participant_id : NULL);
  merge_presence(ours, &theirs->facts);
  merge_hold(ours, &theirs->facts);
  bf_tally *tally = &step->outcome.tally;
  int64_t added_before = tally->added;
  bf_assign_definitions(step, ours);
  tally->unchanged += BF_MAX((int64_t)theirs->runs.count - (tally->added - added_before), 0);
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
  /* A merge is silent, so the next poll reports what has changed since here. */
  if (ours->until > our_end)
    ours->unreported_since = bf_integer_or(ours->unreported_since, our_end);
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

bf_merged bf_merge(bf_step *step, const bf_excerpt *batch) {
  bf_ledger *ledger = step->ledger;
  bf_merged merged = {0};
  BF_EACH (manifest, batch->manifests)
    bf_ledger_add_manifest(ledger, manifest);
  BF_EACH (participant, batch->participants)
    bf_merge_names(step, participant);
  BF_EACH (board, batch->boards)
    merge_board(step, board);
  BF_EACH (theirs, batch->definitions) {
    bf_ledger_benchmark *ours = bf_ledger_benchmark_of(ledger, theirs->key);
    bf_merge_benchmark(step, theirs);
    if (merge_removal(ours, theirs)) {
      BF_PUSH(&ledger->arena, merged.removals, ours);
      step->outcome.changed = true;
    }
  }
  BF_EACH (theirs, batch->results) {
    bf_ledger_result *ours = bf_ledger_result_of(ledger, theirs->facts.external_id, theirs->benchmark);
    bf_time contradicted_at = ours->contradicted_at;
    merge_result(step, ours, theirs);
    if (ours->contradicted_at != contradicted_at)
      BF_PUSH(&ledger->arena, merged.held, ours);
  }
  BF_EACH (list, batch->lists)
    merge_list(step, list);
  return merged;
}
