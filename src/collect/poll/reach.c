#include "private.h"

/* So that a tick stays short, and new rows do not wait for old ones. */
enum { MOST_ROWS_PER_TICK = 50 };

static bool is_daemon(const bf_plan *plan) {
  return plan->source->mode == BF_MODE_DAEMON;
}

/* Takes what the adapter followed. NULL if that is nothing new. */
static bf_job *add_job(bf_reach *reach, bf_plan *plan, bf_visit *visit, bf_row_filter filter,
                       bf_mapped_reply *asked) {
  bf_job *job = asked->tasks.count ? bf_plan_add_job(plan, visit, asked->tasks.items) : NULL;
  bf_mapped_reply_free(asked);
  if (job) {
    job->is_filtered = true;
    job->filter = filter;
    job->is_trial = bf_trial_start(&reach->trials[filter]);
  }
  return job;
}

static bool ask_for_older_page(bf_reach *reach, bf_plan *plan, bf_visit *visit, bf_report *report) {
  const bf_adapter *adapter = plan->source->adapter;
  const bf_trial *trial = &reach->trials[BF_BY_DATE];
  const bf_range *above = bf_older_pages_next(plan, visit);
  if (!above || !adapter->lists || trial->state == BF_REFUSED)
    return false;
  if (trial->state == BF_ON_TRIAL)
    return true;
  if (!bf_older_pages_turn(visit, above, report))
    return false;
  bf_mapped_reply asked = {.adapter = plan->source->adapter};
  adapter->lists->older(&visit->scope, above, &asked);
  return add_job(reach, plan, visit, BF_BY_DATE, &asked);
}

/* Old entries can wait, so they leave half of the budget to what cannot. */
static bool can_afford(const bf_plan *plan, const bf_want *want, const bf_report *report) {
  return !is_daemon(plan) || !want->is_entry || 2 * report->budget_used < plan->source->settings->budget;
}

static bool ask_for_row(bf_reach *reach, bf_plan *plan, bf_visit *visit, bf_want *want) {
  for (bf_row_filter filter = 0; filter < BF_ROW_FILTER_COUNT; filter++) {
    const bf_trial *trial = &reach->trials[filter];
    if (!want->may_ask[filter] || trial->state == BF_REFUSED)
      continue;
    if (trial->state == BF_ON_TRIAL)
      return true;
    if (is_daemon(plan) && reach->rows_asked_for == MOST_ROWS_PER_TICK) {
      reach->has_backlog = true;
      return false;
    }
    want->may_ask[filter] = false;
    bf_mapped_reply asked = {.adapter = plan->source->adapter};
    plan->source->adapter->lists->find(&visit->scope, &want->row, filter, &asked);
    bf_job *job = add_job(reach, plan, visit, filter, &asked);
    if (job) {
      job->wanted_row = &want->row;
      reach->rows_asked_for++;
      return true;
    }
  }
  return false;
}

bool bf_reach_ask(bf_reach *reach, bf_plan *plan, bf_visit *visit, bf_report *report) {
  if (visit->failed || visit->is_glance || visit->hung)
    return false;
  if (!visit->wants.count)
    return ask_for_older_page(reach, plan, visit, report);
  /* What is stored and in doubt goes before what was never stored. */
  for (int entries = 0; entries <= 1; entries++)
    BF_EACH (want, visit->wants)
      if (want->is_entry == entries && can_afford(plan, want, report) &&
          ask_for_row(reach, plan, visit, want))
        return true;
  return false;
}

void bf_reach_done(bf_reach *reach, const bf_job *job, const bf_mapped_reply *mapped, bf_time seen_at) {
  bf_trial_result result = BF_TRIAL_FAILED;
  if (mapped && job->wanted_row) {
    BF_EACH (want, job->visit->wants)
      bf_want_take_answer(want, job->wanted_row, job->filter, mapped, seen_at);
    result = bf_page_reaches(mapped, job->wanted_row) ? BF_TRIAL_PASSED : BF_TRIAL_INCONCLUSIVE;
  } else if (mapped) {
    result = bf_older_pages_judge(job->visit, mapped->listing);
  }
  if (job->is_trial)
    bf_trial_end(&reach->trials[job->filter], result);
  else if (job->was_ignored)
    bf_trial_reopen(&reach->trials[job->filter]);
}

void bf_reach_stop(bf_reach *reach) {
  for (size_t i = 0; i < BF_COUNT(reach->trials); i++)
    reach->trials[i].state = BF_REFUSED;
}

static bool begin_check(bf_store *store, void *check, bf_error *error) {
  return bf_cross_check_begin(store, check, error);
}

static bool finish_check(bf_store *store, void *check, bf_error *error) {
  return bf_cross_check_finish(store, check, error);
}

static void add_visits(const bf_reach *reach, bf_plan *plan) {
  bf_visit *visit = NULL;
  BF_EACH (want, reach->check.wants) {
    if (!visit || !bf_text_equal(visit->scope.key, want->benchmark)) {
      const bf_visit *first = bf_map_get(&plan->visits, want->benchmark);
      visit = BF_NEW(&plan->arena, bf_visit);
      *visit = (bf_visit){.scope = first->scope,
                          .schedule = first->schedule,
                          .due = is_daemon(plan) ? BF_DUE_SWEEP : BF_DUE_ASKED,
                          .wants = {want}};
      BF_PUSH(&plan->arena, plan->order, visit);
    }
    visit->wants.count++;
  }
}

/* Not while the usual reading, or older pages, may still bring their rows. */
static bool wants_entries(const bf_visit *visit) {
  return !visit->is_glance && !visit->failed && !bf_older_pages_hit_limit(visit);
}

bool bf_reach_plan_wanted_rows(bf_reach *reach, bf_plan *plan, bf_ingest *ingest, bool everything,
                               bf_error *error) {
  reach->check = (bf_cross_check){&plan->arena, plan->filter->period};
  BF_EACH (entry, plan->visits) {
    bf_visit *visit = entry->value;
    if ((everything || visit->tasks_sent) && !visit->hung)
      bf_map_put(&reach->check.benchmarks, &plan->arena, entry->key,
                 everything || wants_entries(visit) ? visit : NULL);
  }
  /* A dry run has stored nothing to compare. */
  if (!reach->check.benchmarks.count || plan->source->store.dry_run)
    return true;
  if (!bf_ingest_use_store(ingest, begin_check, &reach->check, error))
    return false;
  if (plan->source->adapter->lists)
    add_visits(reach, plan);
  return true;
}

bool bf_reach_settle(bf_reach *reach, bf_ingest *ingest, bf_error *error) {
  bool settled = (!reach->check.has_contradictions && !reach->rows_asked_for) ||
                 bf_ingest_use_store(ingest, finish_check, &reach->check, error);
  bf_tally_add(&ingest->report->tally, &reach->check.tally);
  return settled;
}
