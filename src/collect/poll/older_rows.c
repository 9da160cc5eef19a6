/* Rows that have scrolled off a list's newest page. They are reached through the source's filters: page by
 * page where a part of the list is missing, and singly where a list and its board disagree.
 *
 * A source may ignore a filter or refuse it. So the first filtered request of a pass tests the filter, and
 * the others wait for its answer. */
#include "private.h"

enum { MOST_OLDER_PAGES = 200, MOST_INCONCLUSIVE_TESTS = 3 };
/* So that a daemon's pass stays short, and new rows do not wait for old ones. */
enum { MOST_ROWS_PER_PASS = 50 };

/* Adds the task that the adapter put into `asked`, and frees that. NULL if it is nothing new. */
static bf_planned_task *add_task(bf_pass *pass, bf_planned_scope *scope, bf_row_filter filter,
                                 bf_mapped_reply *asked) {
  bf_planned_task *task = NULL;
  if (asked->tasks.count)
    task = bf_plan_add_task(&pass->plan, scope, asked->tasks.items);
  bf_mapped_reply_free(asked);
  if (!task)
    return NULL;
  task->is_filtered = true;
  task->filter = filter;
  task->tests_filter = pass->filters[filter].state == BF_FILTER_UNTESTED;
  if (task->tests_filter)
    pass->filters[filter].state = BF_FILTER_TESTING;
  return task;
}

/* ---- Older pages ---- */

/* This follows what the rules will conclude at the commit, because the next page is chosen before that. */
void bf_older_rows_note_page(bf_planned_scope *scope, const bf_mapped_reply *mapped) {
  const bf_listing *listing = mapped->listing;
  bf_scope_state *state = &scope->state;
  if (!listing)
    return;
  state->last_page = listing->range;
  scope->is_first_listing |= !state->coverage.count;
  state->last_page_is_short = !listing->newest && !listing->full;
  if (listing->newest && listing->range.from == BF_NONE)
    state->last_page_is_short = bf_range_begin_at(&state->last_page, listing->lowest, listing->lowest_at);
  scope->lowest_observed_at = BF_NONE;
  BF_EACH (each, mapped->rows)
    if (each->row.ordinal == listing->range.from)
      scope->lowest_observed_at = each->row.observed_at;

  bool is_first_full_page = listing->newest && listing->full && !state->has_filled_page;
  if (is_first_full_page && listing->lowest != BF_NONE && listing->lowest < state->lowest_of_whole_list)
    bf_coverage_cut(&state->coverage, listing->lowest, listing->lowest_at);
  bf_range range = listing->range;
  if (!listing->newest || !state->has_filled_page ||
      bf_range_begin_at(&range, listing->lowest, listing->lowest_at))
    bf_coverage_add(&state->coverage, &state->arena, range);
}

static bool was_read_below(const bf_coverage *coverage, int64_t ordinal) {
  BF_EACH (range, *coverage)
    if (range->from < ordinal && ordinal <= range->to)
      return true;
  return false;
}

/* A backfill reads older pages again, since their rows can still get another verdict. */
static bool rereads_next_page(const bf_planned_scope *scope) {
  const bf_scope_state *state = &scope->state;
  const bf_range *page = &state->last_page;
  /* An earlier pass has confirmed that the list ends here, unless its first rows have gone since. */
  bool lacks_first_rows =
      state->has_filled_page && state->lowest_stored != BF_NONE && state->lowest_stored < page->from;
  if (state->last_page_is_short && !lacks_first_rows &&
      !bf_coverage_above_hole(&state->coverage, page->from + 1))
    return false;
  return page->from < scope->older_below && was_read_below(&scope->state.coverage, page->from);
}

/* --since goes by when a row was observed. After a long queue, that is much later than it was listed. */
static bool begins_before(const bf_planned_scope *scope, const bf_range *range, bf_time since) {
  if (range->from_at == BF_NONE || range->from_at >= since)
    return false;
  return range->from != scope->state.last_page.from || scope->lowest_observed_at < since;
}

/* The range that the next page lies just below, or NULL. */
static const bf_range *range_above_next_page(const bf_pass *pass, const bf_planned_scope *scope) {
  const bf_coverage *coverage = &scope->state.coverage;
  const bf_range *range = bf_coverage_above_hole(coverage, scope->older_below);
  if (!pass->poller && rereads_next_page(scope))
    range = &scope->state.last_page;
  if (!range || range->from_at == BF_NONE || begins_before(scope, range, pass->plan.filter->period.since))
    return NULL;
  /* A daemon only closes gaps between its own readings, and not during a second reading. */
  if (pass->poller && (range == coverage->items || scope->due == BF_DUE_AGAIN))
    return NULL;
  return range;
}

static bool ask_for_older_page(bf_pass *pass, bf_planned_scope *scope) {
  const bf_adapter *adapter = pass->ingest.source->adapter;
  const bf_range *above = range_above_next_page(pass, scope);
  if (!above || !adapter->lists || pass->filters[BF_BY_DATE].state == BF_FILTER_REFUSED)
    return false;
  if (pass->filters[BF_BY_DATE].state == BF_FILTER_TESTING)
    return true;
  /* Pages that are read again do not count, or no later backfill would get past them. */
  if (!was_read_below(&scope->state.coverage, above->from) && scope->older_pages++ == MOST_OLDER_PAGES) {
    const char *cause = bf_arena_format(
        &pass->plan.arena,
        "more older pages than the limit of %d in one pass; the next backfill goes on from there",
        MOST_OLDER_PAGES);
    bf_report_fail(pass->ingest.report, scope->info.key, cause);
    BF_LOG(BF_ERROR, "fetch.failed", BF_TEXT("benchmark", scope->info.name), BF_TEXT("error", cause));
    return false;
  }
  scope->older_below = above->from;
  bf_mapped_reply asked = {.adapter = pass->ingest.source->adapter};
  adapter->lists->older(&scope->info, above, &asked);
  return add_task(pass, scope, BF_BY_DATE, &asked);
}

void bf_older_rows_report_missing(const bf_pass *pass, const bf_planned_scope *scope) {
  bf_report *report = pass->ingest.report;
  const bf_range *range = bf_coverage_above_hole(&scope->state.coverage, BF_NEVER);
  bf_time since = pass->plan.filter->period.since;
  if (!range || begins_before(scope, range, since))
    return;
  report->starts_late += scope->is_first_listing;
  report->short_of_since += since != BF_NONE;
  report->whole_from = BF_MAX(report->whole_from, range->from_at);
}

/* ---- Single rows ---- */

static bool begin_check(bf_store *store, void *check, bf_error *error) {
  return bf_cross_check_begin(store, check, error);
}

static bool finish_check(bf_store *store, void *check, bf_error *error) {
  return bf_cross_check_finish(store, check, error);
}

/* Puts each benchmark that has rows to ask for into the plan's order once more. They come sorted. */
static void plan_scopes_again(bf_pass *pass) {
  bf_plan *plan = &pass->plan;
  bf_planned_scope *scope = NULL;
  BF_EACH (refetch, pass->cross_check.wants) {
    if (!scope || !bf_text_equal(scope->info.key, refetch->benchmark)) {
      const bf_planned_scope *first = bf_map_get(&plan->scopes, refetch->benchmark);
      scope = BF_NEW(&plan->arena, bf_planned_scope);
      *scope = (bf_planned_scope){.info = first->info,
                                  .schedule = first->schedule,
                                  .due = pass->poller ? BF_DUE_SWEEP : BF_DUE_ASKED,
                                  .refetches = {refetch}};
      BF_PUSH(&plan->arena, plan->order, scope);
    }
    scope->refetches.count++;
  }
}

bool bf_older_rows_plan_single(bf_pass *pass, bool all_scopes, bf_error *error) {
  bf_plan *plan = &pass->plan;
  pass->cross_check = (bf_cross_check){&plan->arena, plan->filter->period};
  BF_EACH (entry, plan->scopes) {
    bf_planned_scope *scope = entry->value;
    if (scope->hung || (!all_scopes && !scope->reading.requests))
      continue;
    /* Board entries are not asked for while a usual reading, or older pages, may still bring their rows. */
    bool was_read_whole =
        !scope->watched_only && !scope->reading.failed && scope->older_pages <= MOST_OLDER_PAGES;
    bf_map_put(&pass->cross_check.benchmarks, &plan->arena, entry->key,
               all_scopes || was_read_whole ? scope : NULL);
  }
  /* A dry run has stored nothing to compare. */
  if (!pass->cross_check.benchmarks.count || plan->source->store.dry_run)
    return true;
  if (!bf_ingest_use_store(&pass->ingest, begin_check, &pass->cross_check, error))
    return false;
  if (plan->source->adapter->lists)
    plan_scopes_again(pass);
  return true;
}

static bool ask_for_row(bf_pass *pass, bf_planned_scope *scope, bf_want *refetch) {
  const bf_source *source = pass->ingest.source;
  /* Old board entries can wait, so they leave half of a daemon's budget to what cannot. */
  if (pass->poller && refetch->is_entry && 2 * pass->ingest.report->budget_used >= source->settings->budget)
    return false;
  for (bf_row_filter filter = 0; filter < BF_ROW_FILTER_COUNT; filter++) {
    if (!refetch->may_ask[filter] || pass->filters[filter].state == BF_FILTER_REFUSED)
      continue;
    if (pass->filters[filter].state == BF_FILTER_TESTING)
      return true;
    if (pass->poller && pass->rows_asked_for == MOST_ROWS_PER_PASS) {
      pass->leaves_backlog = true;
      return false;
    }
    refetch->may_ask[filter] = false;
    bf_mapped_reply asked = {.adapter = pass->ingest.source->adapter};
    source->adapter->lists->find(&scope->info, &refetch->row, filter, &asked);
    bf_planned_task *task = add_task(pass, scope, filter, &asked);
    if (task) {
      task->wanted_row = &refetch->row;
      pass->rows_asked_for++;
      return true;
    }
  }
  return false;
}

bool bf_older_rows_settle(bf_pass *pass, bf_error *error) {
  bool settled = true;
  pass->cross_check.cannot_ask = pass->filters[BF_BY_DATE].state == BF_FILTER_REFUSED &&
                                 pass->filters[BF_BY_PARTICIPANT].state == BF_FILTER_REFUSED;
  if (pass->cross_check.has_contradictions || pass->rows_asked_for)
    settled = bf_ingest_use_store(&pass->ingest, finish_check, &pass->cross_check, error);
  bf_tally_add(&pass->ingest.report->tally, &pass->cross_check.tally);
  return settled;
}

/* ---- Both kinds ---- */

bool bf_older_rows_ask(bf_pass *pass, bf_planned_scope *scope) {
  if (scope->reading.failed || scope->watched_only || scope->hung || scope->only_definition)
    return false;
  if (!scope->refetches.count)
    return ask_for_older_page(pass, scope);
  /* A stored run that may be wrong goes before a board entry that was never stored. */
  for (int entries = 0; entries <= 1; entries++)
    BF_EACH (refetch, scope->refetches)
      if (refetch->is_entry == entries && ask_for_row(pass, scope, refetch))
        return true;
  return false;
}

static bool shows_that_filter_works(const bf_planned_task *task, const bf_mapped_reply *mapped) {
  if (task->wanted_row)
    return bf_page_reaches(mapped, task->wanted_row);
  for (size_t i = 0; mapped->listing && i < mapped->listing->count; i++)
    if (mapped->listing->ordinals[i] < task->scope->older_below)
      return true;
  return false;
}

void bf_older_rows_done(bf_pass *pass, const bf_planned_task *task, const bf_mapped_reply *mapped,
                        bf_time seen_at) {
  bf_filter_support *filter = &pass->filters[task->filter];
  if (mapped && task->wanted_row)
    BF_EACH (refetch, task->scope->refetches)
      bf_want_take_answer(refetch, task->wanted_row, task->filter, mapped, seen_at);
  if (!task->tests_filter) {
    if (task->filter_ignored && filter->state == BF_FILTER_WORKS)
      filter->state = BF_FILTER_UNTESTED;
  } else if (!mapped) {
    filter->state = BF_FILTER_REFUSED;
  } else if (shows_that_filter_works(task, mapped)) {
    filter->state = BF_FILTER_WORKS;
  } else {
    /* A page that confirms the list's end has done its job, so it does not count against the filter. */
    if (task->wanted_row || !mapped->listing)
      filter->inconclusive_tests++;
    filter->state =
        filter->inconclusive_tests == MOST_INCONCLUSIVE_TESTS ? BF_FILTER_REFUSED : BF_FILTER_UNTESTED;
  }
}
