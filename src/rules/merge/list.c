#include "../private.h"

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

/* Each archive first takes back what it believed before it knew of the other's full page. */
static void merge_coverage(bf_step *step, bf_ledger_benchmark *ours, bf_ledger_benchmark *theirs) {
  if (theirs->list.filled_at != BF_NONE)
    bf_note_full_page(step, ours, theirs->list.filled_at);
  if (ours->list.filled_at != BF_NONE)
    bf_note_full_page(step, theirs, ours->list.filled_at);
  bf_doubt_cut_pages(step, (bf_ledger_benchmark *[]){ours, theirs}, 2);
  BF_EACH (range, theirs->coverage)
    ours->coverage_dirty |= bf_coverage_add(&ours->coverage, &step->ledger->arena, *range);
  step->outcome.changed |= ours->coverage_dirty || ours->listing_dirty;
}

static void merge_readings(bf_step *step, bf_list_state *ours, const bf_list_state *theirs) {
  bf_list_state all = {0};
  size_t i = 0, j = 0;
  while (i < ours->readings.count || j < theirs->readings.count) {
    bf_time our = i < ours->readings.count ? ours->readings.items[i].at : BF_NEVER,
            their = j < theirs->readings.count ? theirs->readings.items[j].at : BF_NEVER;
    bf_list_reading next = our <= their ? ours->readings.items[i] : theirs->readings.items[j];
    next.dirty |= their < our;
    BF_PUSH(&step->ledger->arena, all.readings, next);
    i += our <= their;
    j += their <= our;
  }
  ours->readings.items = NULL;
  ours->readings.count = 0;
  for (i = all.readings.count - BF_MIN(all.readings.count, (size_t)MOST_READINGS); i < all.readings.count;
       i++) {
    BF_PUSH(&step->ledger->arena, ours->readings, all.readings.items[i]);
    step->outcome.changed |= all.readings.items[i].dirty;
  }
}

void bf_merge_list(bf_step *step, const bf_list_excerpt *list) {
  bf_ledger_benchmark *ours = bf_ledger_benchmark_of(step->ledger, list->benchmark),
                      theirs = benchmark_of(&step->ledger->arena, list);
  BF_EACH (result, ours->results)
    bf_inherit_listing_time(*result);
  bf_keep_repeated_reading(step->ledger, ours);
  size_t fewest = BF_MIN(ours->list.readings.count, list->readings.count);
  merge_coverage(step, ours, &theirs);
  merge_readings(step, &ours->list, &theirs.list);
  bf_merge_skipped_rows(step, &ours->list, &theirs.list);
  /* What an archive's own readings say of its own rows, it has judged. */
  if (fewest && ours->list.readings.count > fewest)
    bf_judge_omissions(step, ours);
}
