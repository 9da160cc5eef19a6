/* What is known to be missing: ranges of a list that were never read, and rows that were seen without a
 * verdict. A missing row can be fetched again with a filter, and the last part says what such a page proves.
 */
#include "private.h"

/* ---- Coverage ---- */

static bf_range join(bf_range a, bf_range b) {
  if (b.from < a.from) {
    a.from = b.from;
    a.from_at = b.from_at;
  }
  if (b.to > a.to) {
    a.to = b.to;
    a.to_at = b.to_at;
  }
  return a;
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
    if (range->from < ordinal)
      *range = (bf_range){ordinal, range->to, listed_at, range->to_at};
    coverage->items[kept++] = *range;
  }
  coverage->count = kept;
}

bool bf_range_begin_at(bf_range *range, int64_t lowest, bf_time lowest_at) {
  if (range->from == BF_NONE)
    *range = (bf_range){lowest, range->to, lowest_at, range->to_at};
  return range->from != BF_NONE;
}

/* ---- Rows without a verdict ---- */

static bf_skipped_kind kind_of(const bf_step *step, const bf_mapped_row *row) {
  if (!row->rejected && !bf_row_has_verdict(row) && row->skip == BF_SKIP_UNJUDGED)
    return BF_IGNORED;
  if (!bf_ledger_row_in_period(step->ledger, step->reading, &row->row))
    return BF_LEFT_OUT;
  return BF_AWAITED;
}

/* That a filter left a row out says nothing about the row, so any other reading of it counts for more. */
static bool outweighs(bf_skipped_kind kind, bf_time at, const bf_skipped_row *known) {
  if ((kind == BF_LEFT_OUT) != (known->kind == BF_LEFT_OUT))
    return known->kind == BF_LEFT_OUT;
  return at > known->seen_at;
}

static bf_skipped_row *find_or_add(bf_step *step, bf_list_state *list, const char *external_id) {
  bf_skipped_row *skipped = bf_map_get(&list->skipped, external_id);
  if (!skipped) {
    skipped = BF_NEW(&step->ledger->arena, bf_skipped_row);
    bf_map_put(&list->skipped, &step->ledger->arena, external_id, skipped);
  }
  return skipped;
}

static void keep(bf_step *step, bf_list_state *list, const bf_mapped_row *row, bf_skipped_kind kind) {
  bf_time at = step->reading->effective_at;
  const bf_skipped_row *known = bf_map_get(&list->skipped, row->row.external_id);
  if (known && !known->answered && !outweighs(kind, at, known))
    return;
  bf_skipped_row seen = {.dirty = true,
                         .row = row->row,
                         .kind = kind,
                         .reason = row->reason,
                         .seen_at = at,
                         .withdrawn_at = BF_NONE};
  if (kind == BF_LEFT_OUT)
    seen.reason = "left_out";
  if (known && known->withdrawn_at > at)
    seen.withdrawn_at = known->withdrawn_at;
  *find_or_add(step, list, row->row.external_id) = seen;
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
  const bf_skipped_row *known = bf_map_get(&list->skipped, theirs.row.external_id);
  bool theirs_wins = !known || outweighs(theirs.kind, theirs.seen_at, known);
  bf_skipped_row merged = theirs;
  if (!theirs_wins)
    merged = *known;
  if (known)
    merged.withdrawn_at = BF_MAX(theirs.withdrawn_at, known->withdrawn_at);
  if (merged.withdrawn_at <= merged.seen_at)
    merged.withdrawn_at = BF_NONE;
  if (!theirs_wins && merged.withdrawn_at == known->withdrawn_at)
    return;
  merged.dirty = step->outcome.changed = true;
  *find_or_add(step, list, theirs.row.external_id) = merged;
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

/* ---- Rows that are fetched again ---- */

const char *const bf_answer_names[BF_ANSWER_COUNT] = {"found", "absent", "out of reach"};
const char *const bf_row_filter_names[BF_ROW_FILTER_COUNT] = {"date", "participant"};

static bool passes(const bf_wanted_row *row, const bf_wanted_row *asked, bf_row_filter filter) {
  if (filter == BF_BY_DATE)
    return row->listed_at != BF_NONE && row->listed_at <= asked->listed_at;
  return bf_text_equal(row->participant_id, asked->participant_id);
}

bool bf_page_reaches(const bf_mapped_reply *page, const bf_wanted_row *row) {
  BF_EACH (mapped, page->rows)
    if (mapped->row.ordinal == row->ordinal || (!mapped->rejected && mapped->row.ordinal < row->ordinal))
      return true;
  return page->no_more_rows;
}

static bf_answer answer_of(const bf_wanted_row *row, bool passes_filter, const bf_mapped_reply *page) {
  BF_EACH (mapped, page->rows)
    if (mapped->row.ordinal == row->ordinal)
      return BF_FOUND;
  /* A row without an id may be the one that is looked for. */
  if (page->unnamed_rows || page->drift)
    return BF_OUT_OF_REACH;
  if (passes_filter && bf_page_reaches(page, row))
    return BF_ABSENT;
  return BF_OUT_OF_REACH;
}

void bf_want_take_answer(bf_want *refetch, const bf_wanted_row *asked, bf_row_filter filter,
                         const bf_mapped_reply *page, bf_time at) {
  bool passes_filter = passes(&refetch->row, asked, filter);
  bf_answer answer = answer_of(&refetch->row, passes_filter, page);
  /* Asking for it in turn would bring the same page. */
  bool same_request = passes_filter && (filter != BF_BY_DATE || refetch->row.listed_at == asked->listed_at);
  if (answer == BF_OUT_OF_REACH && !same_request)
    return;
  refetch->answers[filter] = answer;
  refetch->asked_at[filter] = at;
  for (int each = 0; each < BF_ROW_FILTER_COUNT; each++)
    refetch->may_ask[each] &= each != (int)filter && answer == BF_OUT_OF_REACH;
}
