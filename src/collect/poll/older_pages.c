#include "private.h"

enum { MOST_OLDER_PAGES = 200 };

static bool goes_on_below(const bf_coverage *coverage, int64_t ordinal) {
  BF_EACH (range, *coverage)
    if (range->from < ordinal && ordinal <= range->to)
      return true;
  return false;
}

/* Rows that have scrolled out can still get another verdict. */
static const bf_range *range_above_page_to_read_again(const bf_visit *visit) {
  const bf_range *page = &visit->state.last_page;
  /* That the list ends here has been confirmed before. */
  if (visit->page_was_short && !bf_coverage_above_hole(&visit->state.coverage, page->from + 1))
    return NULL;
  return page->from < visit->older_below && goes_on_below(&visit->state.coverage, page->from) ? page : NULL;
}

/* A period goes by when a row was observed, which after a long queue is well past its place in the list. */
static bool begins_before(const bf_visit *visit, const bf_range *range, bf_time since) {
  return range->from_at != BF_NONE && range->from_at < since &&
         (range->from != visit->state.last_page.from || visit->lowest_observed_at < since);
}

/* A daemon only closes gaps between its own readings. */
const bf_range *bf_older_pages_next(const bf_plan *plan, const bf_visit *visit) {
  const bf_coverage *coverage = &visit->state.coverage;
  bool is_daemon = plan->source->mode == BF_MODE_DAEMON;
  const bf_range *range = is_daemon ? NULL : range_above_page_to_read_again(visit);
  range = range ? range : bf_coverage_above_hole(coverage, visit->older_below);
  if (!range || range->from_at == BF_NONE || begins_before(visit, range, plan->filter->period.since))
    return NULL;
  return is_daemon && (range == coverage->items || visit->due == BF_DUE_AGAIN) ? NULL : range;
}

static void report_endless(bf_report *report, const bf_visit *visit) {
  bf_error cause;
  bf_error_set(&cause, BF_ERROR_LIMIT,
               "more older pages than the limit of %d in one pass; the next backfill goes on from there",
               MOST_OLDER_PAGES);
  bf_report_fail(report, visit->scope.key, cause.message);
  BF_LOG(BF_ERROR, "fetch.failed", BF_TEXT("benchmark", visit->scope.name), BF_TEXT("error", cause.message));
}

bool bf_older_pages_turn(bf_visit *visit, const bf_range *above, bf_report *report) {
  /* Pages that are read again do not count, or no later backfill would get past them. */
  if (!goes_on_below(&visit->state.coverage, above->from) && visit->older_pages++ == MOST_OLDER_PAGES) {
    report_endless(report, visit);
    return false;
  }
  visit->older_below = above->from;
  return true;
}

bool bf_older_pages_hit_limit(const bf_visit *visit) {
  return visit->older_pages > MOST_OLDER_PAGES;
}

bf_trial_result bf_older_pages_judge(const bf_visit *visit, const bf_listing *listing) {
  for (size_t i = 0; listing && i < listing->count; i++)
    if (listing->ordinals[i] < visit->older_below)
      return BF_TRIAL_PASSED;
  return listing ? BF_TRIAL_NOT_NEEDED : BF_TRIAL_INCONCLUSIVE;
}

void bf_older_pages_report_missing(const bf_plan *plan, const bf_visit *visit, bf_report *report) {
  const bf_range *range = bf_coverage_above_hole(&visit->state.coverage, BF_NEVER);
  bf_time since = plan->filter->period.since;
  if (!range || begins_before(visit, range, since))
    return;
  report->starts_late += visit->is_first_listing;
  report->short_of_since += since != BF_NONE;
  report->whole_from = BF_MAX(report->whole_from, range->from_at);
}
