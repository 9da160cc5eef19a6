/* What a page of a benchmark's list proves: that its rows are still the same, and that a range of the list
 * has been read. A newest page that starts above all that was read before leaves a gap. */
#include "private.h"

bool bf_replaces_listing(const bf_step *step) {
  const bf_reading *reading = step->reading;
  const bf_listing *listing = reading->reply->listing;
  return listing && listing->newest && bf_reading_is_live(reading) &&
         reading->effective_at > bf_ledger_benchmark_of(step->ledger, listing->benchmark)->listing_at;
}

static void replace_listing(bf_step *step, bf_ledger_benchmark *benchmark) {
  const bf_mapped_reply *reply = step->reading->reply;
  bf_ordinals confirmed = {0};
  BF_EACH (row, reply->rows)
    if (bf_row_has_verdict(row) && bf_ledger_row_in_period(step->ledger, step->reading, &row->row))
      BF_PUSH(&step->ledger->arena, confirmed, row->row.ordinal);
  /* A row that has left the page can no longer take its time from the list, so it is written. */
  BF_EACH (result, benchmark->results) {
    if (bf_has_ordinal(&benchmark->confirmed, (*result)->ordinal) &&
        !bf_has_ordinal(&confirmed, (*result)->ordinal)) {
      bf_inherit_listing_time(*result);
      (*result)->dirty = true;
    }
  }
  benchmark->confirmed = confirmed;
  benchmark->listing_at = step->reading->effective_at;
  benchmark->listing_dirty = benchmark->checked_dirty = true;
}

/* A pass with --since or --until covers only the range in which it stored every row. False if there is none.
 */
static bool narrow_to_period(const bf_step *step, bf_range *range) {
  const bf_reading *reading = step->reading;
  int64_t too_early = BF_NONE, too_late = BF_NEVER;
  BF_EACH (row, reading->reply->rows) {
    if (row->row.observed_at >= reading->period.until)
      too_late = BF_MIN(too_late, row->row.ordinal);
    else if (!bf_ledger_row_in_period(step->ledger, step->reading, &row->row))
      too_early = BF_MAX(too_early, row->row.ordinal);
  }
  if (!reading->reply->listing->newest && too_early == BF_NONE && too_late == BF_NEVER)
    return true;
  const bf_row *lowest = NULL, *highest = NULL;
  BF_EACH (mapped, reading->reply->rows) {
    const bf_row *row = &mapped->row;
    if (row->ordinal <= too_early || row->ordinal >= too_late)
      continue;
    if (!lowest || row->ordinal < lowest->ordinal)
      lowest = row;
    if (!highest || row->ordinal > highest->ordinal)
      highest = row;
  }
  if (!lowest)
    return false;
  if (too_early != BF_NONE)
    *range = (bf_range){lowest->ordinal, range->to, lowest->listed_at, range->to_at};
  if (too_late != BF_NEVER || (reading->reply->listing->newest && reading->period.until != BF_NEVER))
    *range = (bf_range){range->from, highest->ordinal, range->from_at, highest->listed_at};
  return true;
}

static void report_gap(bf_step *step, const bf_ledger_benchmark *benchmark, bf_range gap) {
  step->outcome.has_gap = true;
  step->outcome.gap = gap;
  bf_ledger_add_event(step->ledger,
                      (bf_event){step->reading->seen_at, "coverage.gap", benchmark->name, benchmark->key},
                      json_pack("{ss sI sI so* so*}", "benchmark", benchmark->name, "after_id",
                                (json_int_t)gap.from, "before_id", (json_int_t)gap.to, "after_at",
                                bf_json_of_time(gap.from_at), "before_at", bf_json_of_time(gap.to_at)),
                      NULL);
}

static bf_list_reading list_reading_of(const bf_step *step) {
  const bf_listing *listing = step->reading->reply->listing;
  bool claims_start = listing->range.from == BF_NONE;
  bf_list_reading reading = {.at = step->reading->effective_at,
                             .claims_start = claims_start,
                             .withdraws = listing->withdraws,
                             .lowest = listing->range.from,
                             .lowest_at = listing->range.from_at,
                             .period = step->reading->period,
                             .covers = listing->range};
  if (claims_start) {
    reading.lowest = listing->lowest;
    reading.lowest_at = listing->lowest_at;
  }
  for (size_t i = 0; i < listing->count; i++)
    BF_PUSH(&step->ledger->arena, reading.ordinals, listing->ordinals[i]);
  if (!bf_period_is_all(reading.period) && !narrow_to_period(step, &reading.covers))
    reading.covers.to = BF_NONE;
  return reading;
}

/* The range that the reading covers, given what is known of full pages. False if there is none. */
static bool find_proven_range(const bf_list_state *list, const bf_list_reading *reading, bf_range *range) {
  *range = reading->covers;
  return range->to != BF_NONE &&
         (bf_reaches_start(list, reading) || bf_range_begin_at(range, reading->lowest, reading->lowest_at));
}

static void cover(bf_step *step, bf_ledger_benchmark *benchmark, bf_range range) {
  benchmark->coverage_dirty |= bf_coverage_add(&benchmark->coverage, &step->ledger->arena, range);
}

void bf_note_full_page(bf_step *step, bf_ledger_benchmark *benchmark, bf_time at) {
  bf_list_state *list = &benchmark->list;
  if (list->filled_at != BF_NONE && list->filled_at <= at)
    return;
  bool takes_back = false;
  BF_EACH (reading, list->readings) {
    if (reading->at < at || !bf_reaches_start(list, reading) || reading->covers.from != BF_NONE)
      continue;
    bf_coverage_cut(&benchmark->coverage, reading->covers.to, reading->covers.to_at);
    takes_back = benchmark->coverage_dirty = true;
  }
  list->filled_at = at;
  benchmark->listing_dirty = true;
  bf_range range;
  BF_EACH (reading, list->readings)
    if (takes_back && find_proven_range(list, reading, &range))
      cover(step, benchmark, range);
}

void bf_detect_cut_pages(bf_step *step, bf_ledger_benchmark *const *benchmarks, size_t count) {
  int64_t lowest_of_whole = BF_NEVER, lowest_of_full = BF_NEVER;
  bf_time first_at = BF_NEVER;
  for (size_t i = 0; i < count; i++) {
    BF_EACH (reading, benchmarks[i]->list.readings) {
      if (reading->lowest == BF_NONE || !reading->lowest_at)
        continue;
      if (bf_reaches_start(&benchmarks[i]->list, reading)) {
        lowest_of_whole = BF_MIN(lowest_of_whole, reading->lowest);
        first_at = BF_MIN(first_at, reading->at);
      } else if (!reading->claims_start) {
        lowest_of_full = BF_MIN(lowest_of_full, reading->lowest);
      }
    }
  }
  for (size_t i = 0; i < count && first_at != BF_NEVER && lowest_of_full < lowest_of_whole; i++)
    bf_note_full_page(step, benchmarks[i], first_at);
}

static void apply_top_page(bf_step *step, bf_ledger_benchmark *benchmark, bf_list_reading reading) {
  bool is_latest = bf_replaces_listing(step);
  bf_keep_list_reading(step->ledger, benchmark, reading);
  bf_detect_cut_pages(step, &benchmark, 1);
  if (is_latest)
    replace_listing(step, benchmark);
  else
    step->outcome.unsettled = true;
  bf_range range;
  if (!find_proven_range(&benchmark->list, &reading, &range))
    return;
  if (is_latest && benchmark->coverage.count) {
    bf_range top = benchmark->coverage.items[benchmark->coverage.count - 1];
    /* Rows that a filter left out are not lost. */
    if (range.from > top.to && !bf_reaches_start(&benchmark->list, &reading) && reading.lowest > top.to)
      report_gap(step, benchmark, (bf_range){top.to, reading.lowest, top.to_at, reading.lowest_at});
  }
  cover(step, benchmark, range);
}

static void apply_page(bf_step *step, bf_ledger_benchmark *benchmark) {
  const bf_listing *listing = step->reading->reply->listing;
  /* An undated file is no older than its modification time, for all that is known. */
  if (listing->full)
    bf_note_full_page(step, benchmark, BF_MAX(step->reading->seen_at, step->reading->effective_at));
  if (step->reading->origin != BF_POLLED)
    return;
  bf_list_reading reading = list_reading_of(step);
  if (listing->newest) {
    apply_top_page(step, benchmark, reading);
    return;
  }
  step->outcome.unsettled = true;
  if (reading.covers.to != BF_NONE)
    cover(step, benchmark, reading.covers);
  bf_judge_older_page(step, benchmark, &reading);
}

void bf_apply_listing(bf_step *step) {
  const bf_mapped_reply *reply = step->reading->reply;
  bf_ledger_benchmark *judged = NULL;
  if (reply->listing) {
    judged = bf_ledger_benchmark_of(step->ledger, reply->listing->benchmark);
    if (!judged->name)
      return;
    apply_page(step, judged);
    bf_judge_omissions(step, judged);
  }
  BF_EACH (row, reply->rows) {
    bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(step->ledger, row->row.benchmark);
    if (benchmark != judged)
      bf_judge_omissions(step, benchmark);
    judged = benchmark;
  }
}
