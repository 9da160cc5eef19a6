/* One pass over a source, for a backfill or a daemon. read_source() near the end lists the steps. */
#include "private.h"

#define LONGEST_BACKOFF (15 * BF_MINUTE)

/* ---- Working through the plan ---- */

/* A commit also renews a daemon's lease, so one is due even with nothing to store. */
static bf_time commit_deadline(const bf_pass *pass, bf_time committed_at) {
  bf_time due_at = bf_committer_due_at(pass->ingest.committer);
  if (pass->poller)
    return BF_MIN(due_at, committed_at + pass->ingest.source->settings->interval / 2);
  return due_at;
}

static bool commit(bf_pass *pass, bf_error *error) {
  const bf_report *report = pass->ingest.report;
  int64_t replies = report->replies;
  if (!bf_committer_flush(pass->ingest.committer, error))
    return false;
  /* A long pass is healthy once it has read the index. After a failed pass, it must also bring replies. */
  if (pass->poller && pass->plan.chosen && (!pass->poller->failures || report->replies > replies + 1))
    pass->poller->on_progress(pass->poller->observer);
  return true;
}

/* Sends requests and takes their responses until every scope in the plan's order is finished. */
static bool run_plan(bf_pass *pass, bf_error *error) {
  const bf_plan *plan = &pass->plan;
  bf_time committed_at = bf_time_monotonic();
  for (;;) {
    if (!bf_queue_advance(pass, error))
      return false;
    if (!pass->requests_out)
      break;
    bf_response *response = bf_client_next(pass->client, commit_deadline(pass, committed_at));
    if (response && !bf_requests_receive(pass, response, error))
      return false;
    if (!bf_may_go_on(error))
      return false;
    if (bf_time_monotonic() >= commit_deadline(pass, committed_at)) {
      if (!commit(pass, error))
        return false;
      committed_at = bf_time_monotonic();
    }
    if (plan->chosen && !pass->poller)
      bf_report_show_progress(pass->ingest.report, (int64_t)plan->finished - 1,
                              (int64_t)plan->order.count - 1, "read");
  }
  if (!bf_breaker_slots(&pass->breaker))
    return BF_FAIL(error, BF_ERROR_SYSTEM, "gave up, since every request fails; the last: %s",
                   pass->ingest.report->last_failure.message);
  return true;
}

/* ---- The steps ---- */

static bool load_state(bf_store *store, void *context, bf_error *error) {
  bf_pass *pass = context;
  return bf_store_load_clock(store, &pass->clock, error) &&
         bf_store_load_schedules(store, &pass->plan.arena, &pass->plan.schedules, error);
}

static bool read_root(bf_pass *pass, bf_error *error) {
  const bf_report *report = pass->ingest.report;
  if (!bf_ingest_use_store(&pass->ingest, load_state, pass, error) || !run_plan(pass, error))
    return false;
  if (!pass->plan.root.reading.failed)
    return true;
  if (!report->failed)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot read the source: its index was not understood");
  return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot read the source: %s", report->last_failure.message);
}

static bool close_unlisted_rejects(bf_store *store, void *context, bf_error *error) {
  const bf_plan *plan = context;
  return bf_store_close_unlisted_rejects(store, &plan->tasks, plan->root.reading.at - plan->root.reading.age,
                                         error);
}

/* For a source whose index lists files. The rejects of files that are gone are closed before any file is
 * read, because a file that was only renamed brings its rejects again. */
static bool note_listed_files(bf_pass *pass, bf_error *error) {
  if (!bf_plan_hint_by_versions(&pass->plan))
    return true;
  pass->root_notes = bf_digest_of_json(pass->plan.root.state.notes);
  /* Once committed, a file that the root has read need not be fetched a second time. */
  if (bf_scope_has_versions(&pass->plan.root) && !commit(pass, error))
    return false;
  if (pass->ingest.is_filtered || pass->ingest.source->store.dry_run || pass->ingest.report->failed)
    return true;
  return bf_ingest_use_store(&pass->ingest, close_unlisted_rejects, &pass->plan, error);
}

static bool read_scopes(bf_pass *pass, const bf_filter *filter, bf_error *error) {
  bf_plan_init(&pass->plan, pass->ingest.source, filter);
  if (!read_root(pass, error) || !note_listed_files(pass, error) || !bf_plan_filter(&pass->plan, error))
    return false;
  bf_recheck_mark_moved(&pass->plan);
  if (pass->poller) {
    bf_duration since_last_pass = 0;
    if (pass->poller->last_started_at && !pass->poller->failures)
      since_last_pass = bf_time_monotonic() - pass->poller->last_started_at;
    pass->pace = bf_recheck_plan(&pass->plan, &pass->ingest.state, since_last_pass);
    bf_committer_set_swept_until(pass->ingest.committer, pass->ingest.state.swept_until);
  }
  bf_plan_choose(&pass->plan);
  return run_plan(pass, error);
}

/* A listed file may change a note that the root was mapped with. A dry run does not keep that note. */
static bool read_again_if_stale(bf_pass *pass, const bf_filter *filter, bf_error *error) {
  if (!bf_digest_is_set(pass->root_notes) || pass->ingest.source->store.dry_run ||
      bf_digest_equal(pass->root_notes, bf_digest_of_json(pass->plan.root.state.notes)))
    return true;
  if (!commit(pass, error))
    return false;
  bf_plan_free(&pass->plan);
  pass->indexed_path = NULL;
  pass->breaker = (bf_breaker){0};
  pass->budget_turned_down = false;
  pass->ingest.reads_again = true;
  return read_scopes(pass, filter, error);
}

/* Commits. A row that finished after its definition was read waits for the next reading, which is made now.
 */
static bool commit_and_define(bf_pass *pass, bf_error *error) {
  if (!commit(pass, error))
    return false;
  const char *row;
  json_t *scope;
  json_object_foreach (pass->ingest.waiting, row, scope)
    bf_plan_definition_again(&pass->plan, json_string_value(scope));
  return pass->plan.opened == pass->plan.order.count || (run_plan(pass, error) && commit(pass, error));
}

/* Asks for the rows on which lists and boards disagree. They can be compared only once both are stored. */
static bool cross_check(bf_pass *pass, bf_error *error) {
  bool has_backlog = pass->poller && pass->poller->has_backlog;
  if (pass->plan.order.count == 1 && !has_backlog)
    return true;
  if (!commit_and_define(pass, error) || !bf_older_rows_plan_single(pass, has_backlog, error) ||
      !run_plan(pass, error))
    return false;
  if (pass->rows_asked_for && !commit_and_define(pass, error))
    return false;
  return bf_older_rows_settle(pass, error);
}

static bool store_pace(bf_store *store, void *pace, bf_error *error) {
  return bf_store_note_pace(store, pace, error);
}

/* Tells `status` whether the budget has held a daemon back. */
static bool note_pace(bf_pass *pass, bf_error *error) {
  if (!pass->poller)
    return true;
  bf_report *report = pass->ingest.report;
  pass->pace.turned_down |= pass->budget_turned_down;
  if (!bf_ingest_use_store(&pass->ingest, store_pace, &pass->pace, error))
    return false;
  report->budget_spent = pass->pace.budget_spent;
  if (pass->pace.newly_spent)
    BF_LOG(BF_WARN, "budget.spent", BF_NUMBER("budget", pass->ingest.source->settings->budget),
           BF_NUMBER("used", report->budget_used),
           BF_TEXT("effect",
                   "withheld results may be found late until midnight UTC; moved counts are still read"));
  return true;
}

/* The caller ends the ingest with the summary. `ended_by` has no kind if the pass ran to its end. */
static bf_pass_summary read_source(bf_pass *pass, const bf_filter *filter, bf_error *ended_by) {
  pass->ingest.is_filtered = filter->benchmark_count || !bf_period_is_all(filter->period);
  if (read_scopes(pass, filter, ended_by) && read_again_if_stale(pass, filter, ended_by) &&
      cross_check(pass, ended_by) && note_pace(pass, ended_by))
    ended_by->kind = BF_ERROR_NONE;
  bf_client_cancel(pass->client);
  bf_ingest_commit_the_rest(&pass->ingest, ended_by);
  if (!ended_by->kind && bf_unindexed_ask(pass, ended_by))
    ended_by->kind = BF_ERROR_NONE;

  const bf_report *report = pass->ingest.report;
  if (report->starts_late)
    BF_LOG(BF_WARN, "coverage.gap", BF_NUMBER("benchmarks", report->starts_late),
           BF_TEXT("whole_from",
                   report->whole_from == BF_NONE ? NULL : bf_time_format(report->whole_from, 0).text),
           BF_TEXT("reason", "full pages at the first reading: the source no longer lists the earlier rows"));
  return (bf_pass_summary){.poll_succeeded = !ended_by->kind,
                           .read_everything = !ended_by->kind && !pass->ingest.is_filtered,
                           .next_attempt_at = BF_NONE,
                           .not_before = BF_NONE};
}

static bool end(bf_pass *pass, bf_pass_summary summary, bf_error *ended_by) {
  bf_ingest_end(&pass->ingest, summary, ended_by);
  bf_plan_free(&pass->plan);
  return !ended_by->kind;
}

bool bf_poll_backfill(bf_source *source, bf_client *client, const bf_filter *filter, bf_report *report,
                      bf_error *error) {
  bf_pass pass = {.client = client};
  if (!bf_ingest_begin(&pass.ingest, source, report, error))
    return false;
  return end(&pass, read_source(&pass, filter, error), error);
}

bool bf_poll_due(bf_source *source, bf_client *client, bf_poller *poller, bf_report *report,
                 bf_error *error) {
  const bf_filter everything = {.period = BF_ALL_TIME};
  bf_duration interval = source->settings->interval;
  bf_time started_at = bf_time_monotonic();
  bf_pass pass = {.client = client, .poller = poller};
  poller->due_at = started_at + interval;
  if (!bf_ingest_begin(&pass.ingest, source, report, error))
    return false;
  bf_pass_summary summary = read_source(&pass, &everything, error);

  bf_time now = bf_time_monotonic();
  poller->last_started_at = started_at;
  poller->has_backlog = pass.leaves_backlog || (error->kind && poller->has_backlog);
  if (error->kind == BF_ERROR_SYSTEM) {
    poller->failures++;
    poller->due_at = now + bf_backoff(interval, poller->failures, BF_MIN(16 * interval, LONGEST_BACKOFF));
  } else {
    poller->failures = 0;
    poller->due_at = BF_MAX(started_at + interval, now);
  }
  if (report->retry_after) {
    poller->due_at = now + BF_MIN(report->retry_after, BF_LONGEST_HOLD);
    summary.not_before = bf_store_time(&source->store, poller->due_at);
  }
  summary.next_attempt_at = bf_store_time(&source->store, poller->due_at);
  return end(&pass, summary, error);
}
