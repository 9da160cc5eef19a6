#include "rules/rules.h"

static bf_range join(bf_range a, bf_range b) {
  const bf_range *low = b.from < a.from ? &b : &a, *high = b.to > a.to ? &b : &a;
  return (bf_range){low->from, high->to, low->from_at, high->to_at};
}

bool bf_coverage_add(bf_coverage *coverage, bf_arena *arena, bf_range added) {
  BF_EACH (range, *coverage)
    if (range->from <= added.from && added.to <= range->to)
      return false;
  bf_coverage joined = {0};
  BF_EACH (range, *coverage) {
    if (range->to < added.from)
      BF_PUSH(arena, joined, *range);
    else if (range->from <= added.to)
      added = join(*range, added);
  }
  BF_PUSH(arena, joined, added);
  BF_EACH (range, *coverage)
    if (range->from > added.to)
      BF_PUSH(arena, joined, *range);
  *coverage = joined;
  return true;
}

const bf_range *bf_coverage_above_hole(const bf_coverage *coverage, int64_t below) {
  const bf_range *highest = NULL;
  BF_EACH (range, *coverage)
    if (range->from != BF_NONE && range->from < below)
      highest = range;
  return highest;
}

void bf_coverage_cut(bf_coverage *coverage, int64_t ordinal, bf_time listed_at) {
  size_t kept = 0;
  BF_EACH (range, *coverage) {
    if (range->to <= ordinal)
      continue;
    coverage->items[kept++] =
        range->from < ordinal ? (bf_range){ordinal, range->to, listed_at, range->to_at} : *range;
  }
  coverage->count = kept;
}

bool bf_range_begin_at(bf_range *range, int64_t lowest, bf_time lowest_at) {
  if (range->from == BF_NONE)
    *range = (bf_range){lowest, range->to, lowest_at, range->to_at};
  return range->from != BF_NONE;
}
