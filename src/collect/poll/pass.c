#include "db/store/store.h"
#include "private.h"

#define LONGEST_BACKOFF (15 * BF_MINUTE)

typedef struct {
  bf_ingest ingest;
  bf_plan plan;
  bf_queue queue;
  bf_requests requests;
  bf_reach reach;
  bf_tick tick;         /* a daemon's */
  bf_pace pace;         /* likewise */
  bf_digest root_notes; /* of the source-wide notes as the root left them, if it lists files */
} pass;

static bool is_daemon(const pass *self) {
  return self->ingest.source->mode == BF_MODE_DAEMON;
}

/* Without a response, takes the one that the job holds. */
static bool receive(pass *self, bf_job *job, bf_response *response, bf_error *error) {
  bool older_pages_work = self->reach.trials[BF_BY_DATE].state == BF_WORKS;
  bf_receipt receipt = {0};
  int64_t failed = self->ingest.report->failed;
  if (response ? !bf_requests_receive(&self->requests, response, older_pages_work, &receipt, error)
               : !bf_requests_take_held(&self->requests, job, older_pages_work, &receipt, error))
    return false;
  if (job->task.rare && job->state == BF_JOB_DONE && self->ingest.report->failed == failed)
    bf_rare_note_reading(&job->visit->schedule, &self->plan.arena, job->task.key, job->visit->started_at);
  if (job->is_filtered && job->state == BF_JOB_DONE)
    bf_reach_done(&self->reach, job, receipt.mapped, receipt.seen_at);
  if (!receipt.mapped)
    return true;
  bf_visit_note_reply(job->visit, receipt.mapped, receipt.in_flight);
  return bf_plan_add_follow_ups(&self->plan, job, receipt.mapped, error);
}

/* Sets `*moved` if a job ended without a request, which may have finished its visit. */
static bool fill_slots(pass *self, bool *moved, bf_error *error) {
  bf_breaker *breaker = &self->requests.breaker;
  while (self->requests.out < bf_breaker_slots(breaker)) {
    bf_job *probe = breaker->probe_is_next ? bf_queue_next_probe(&self->queue, breaker->successes) : NULL;
    bf_job *job = probe ? probe : bf_queue_next_job(&self->queue);
    if (!job)
      break;
    if (!bf_requests_hold_if_known(&self->requests, job, error))
      return false;
    if (job->state == BF_JOB_HELD) {
      *moved = true;
      if (!receive(self, job, NULL, error))
        return false;
      continue;
    }
    if (bf_requests_send(&self->requests, job, 0)) {
      bf_breaker_sent(breaker, probe);
      continue;
    }
    *moved = true;
    if (job->is_filtered)
      bf_reach_stop(&self->reach);
  }
  return true;
}

/* Closes, opens and advances visits until the slots are full. */
static bool dispatch(pass *self, bf_error *error) {
  for (bool moved = true; moved;) {
    bf_queue_close_finished(&self->queue, &self->reach);
    moved = bf_queue_can_open(&self->queue);
    if (moved && !bf_queue_open_group(&self->queue, error))
      return false;
    if (!fill_slots(self, &moved, error))
      return false;
  }
  return self->requests.out || bf_breaker_slots(&self->requests.breaker) ||
         BF_FAIL(error, BF_ERROR_SYSTEM, "gave up, since every request fails; the last: %s",
                 self->ingest.report->last_failure.message);
}

/* A commit also renews a daemon's lease, so one is due even with nothing to store. */
static bf_time commit_deadline(const pass *self, bf_time committed_at) {
  bf_time renewal = is_daemon(self) ? committed_at + self->ingest.source->settings->interval / 2 : BF_NEVER;
  return BF_MIN(renewal, bf_committer_due_at(self->ingest.committer));
}

static bool commit(pass *self, bf_error *error) {
  const bf_report *report = self->ingest.report;
  int64_t replies = report->replies;
  if (!bf_committer_flush(self->ingest.committer, error))
    return false;
  /* A long pass is healthy once it has read the index; after a failed one, only while it gets on. */
  if (is_daemon(self) && self->plan.chosen && (!self->tick.failures || report->replies > replies + 1))
    self->tick.on_progress(self->tick.observer);
  return true;
}

static bool run_queue_dry(pass *self, bf_error *error) {
  bf_time committed_at = bf_time_monotonic();
  while (dispatch(self, error)) {
    if (!self->requests.out)
      return true;
    bf_response *response = bf_client_next(self->requests.client, commit_deadline(self, committed_at));
    if (response && !receive(self, response->owner, response, error))
      return false;
    if (!bf_may_go_on(error))
      return false;
    if (bf_time_monotonic() >= commit_deadline(self, committed_at)) {
      if (!commit(self, error))
        return false;
      committed_at = bf_time_monotonic();
    }
    if (self->plan.chosen && !is_daemon(self))
      bf_report_show_progress(self->ingest.report, (int64_t)self->queue.finished - 1,
                              (int64_t)self->plan.order.count - 1, "read");
  }
  return false;
}

static bool load_schedules(bf_store *store, void *context, bf_error *error) {
  bf_plan *plan = context;
  return bf_store_load_schedules(store, &plan->arena, &plan->schedules, error);
}

static bool read_root(pass *self, bf_error *error) {
  const bf_report *report = self->ingest.report;
  return bf_ingest_use_store(&self->ingest, load_schedules, &self->plan, error) &&
         run_queue_dry(self, error) &&
         (!self->plan.root.failed ||
          BF_FAIL(error, BF_ERROR_SYSTEM, "cannot read the source: %s",
                  report->failed ? report->last_failure.message : "its index was not understood"));
}

static bool close_unlisted_rejects(bf_store *store, void *context, bf_error *error) {
  const bf_plan *plan = context;
  return bf_store_close_unlisted_rejects(store, &plan->jobs, plan->root.started_at - plan->root.age, error);
}

/* Before any file is read, since one that was renamed brings its rejects again. The commit lets a file that
 * the root has read stand in for itself. */
static bool note_listed_files(pass *self, bf_error *error) {
  if (!bf_plan_hint_by_versions(&self->plan))
    return true;
  self->root_notes = bf_digest_of_json(self->plan.root.state.notes);
  if (bf_visit_has_versions(&self->plan.root) && !commit(self, error))
    return false;
  return self->ingest.is_filtered || self->ingest.source->store.dry_run || self->ingest.report->failed ||
         bf_ingest_use_store(&self->ingest, close_unlisted_rejects, &self->plan, error);
}

static bool choose_visits(pass *self, bf_error *error) {
  if (!note_listed_files(self, error) || !bf_plan_filter(&self->plan, error))
    return false;
  bf_groups_form(&self->plan);
  if (is_daemon(self)) {
    const bf_tick *tick = &self->tick;
    bf_source_state *state = &self->ingest.state;
    bf_groups_send_scouts(&self->plan);
    self->pace = bf_sweep_plan(
        &self->plan, state,
        tick->last_started_at && !tick->failures ? bf_time_monotonic() - tick->last_started_at : 0);
    bf_committer_set_swept_until(self->ingest.committer, state->swept_until);
  }
  bf_plan_choose(&self->plan);
  return true;
}

/* Lists and boards can be compared only once both are stored. */
static bool cross_check(pass *self, bf_error *error) {
  if (self->plan.order.count == 1 && !self->tick.has_backlog)
    return true;
  return commit(self, error) &&
         bf_reach_plan_wanted_rows(&self->reach, &self->plan, &self->ingest, self->tick.has_backlog, error) &&
         run_queue_dry(self, error) && (!self->reach.rows_asked_for || commit(self, error)) &&
         bf_reach_settle(&self->reach, &self->ingest, error);
}

static void log_late_starts(const bf_report *report) {
  if (report->starts_late)
    BF_LOG(BF_WARN, "coverage.gap", BF_NUMBER("benchmarks", report->starts_late),
           BF_TEXT("whole_from",
                   report->whole_from == BF_NONE ? NULL : bf_time_format(report->whole_from, 0).text),
           BF_TEXT("reason", "full pages at the first reading: the source no longer lists the earlier rows"));
}

static bool store_pace(bf_store *store, void *pace, bf_error *error) {
  return bf_store_note_pace(store, pace, error);
}

static bool note_pace(pass *self, bf_error *error) {
  bf_report *report = self->ingest.report;
  self->pace.turned_down |= self->requests.budget_turned_down;
  if (!bf_ingest_use_store(&self->ingest, store_pace, &self->pace, error))
    return false;
  report->budget_spent = self->pace.budget_spent;
  if (self->pace.newly_spent)
    BF_LOG(BF_WARN, "budget.spent", BF_NUMBER("budget", self->ingest.source->settings->budget),
           BF_NUMBER("used", report->budget_used),
           BF_TEXT("effect",
                   "withheld results may be found late until midnight UTC; moved counts are still read"));
  return true;
}

static bool read_scopes(pass *self, bf_client *client, const bf_filter *filter, bf_error *error) {
  bf_plan_init(&self->plan, self->ingest.source, filter);
  self->queue = (bf_queue){&self->plan, &self->ingest};
  self->requests = (bf_requests){&self->ingest, client, &self->plan.root.state, filter->period};
  return read_root(self, error) && choose_visits(self, error) && run_queue_dry(self, error);
}

/* A listed file may leave a note for the root. A dry run does not keep it. */
static bool read_again_if_stale(pass *self, bf_client *client, const bf_filter *filter, bf_error *error) {
  if (!bf_digest_is_set(self->root_notes) || self->ingest.source->store.dry_run ||
      bf_digest_equal(self->root_notes, bf_digest_of_json(self->plan.root.state.notes)))
    return true;
  if (!commit(self, error))
    return false;
  bf_plan_free(&self->plan);
  self->ingest.reads_again = true;
  return read_scopes(self, client, filter, error);
}

/* Leaves the ingest to be ended with the summary. `ended_by` has no kind if the pass ran to its end. */
static bf_pass_summary read_source(pass *self, bf_client *client, const bf_filter *filter,
                                   bf_error *ended_by) {
  self->ingest.is_filtered = filter->benchmark_count || !bf_period_is_all(filter->period);
  if (read_scopes(self, client, filter, ended_by) && read_again_if_stale(self, client, filter, ended_by) &&
      cross_check(self, ended_by) && (!is_daemon(self) || note_pace(self, ended_by)))
    ended_by->kind = BF_ERROR_NONE;
  bf_client_cancel(client);
  bf_ingest_commit_the_rest(&self->ingest, ended_by);
  log_late_starts(self->ingest.report);
  bool succeeded = !ended_by->kind;
  return (bf_pass_summary){succeeded,
                           succeeded && !filter->benchmark_count && bf_period_is_all(filter->period),
                           .next_attempt_at = BF_NONE, .not_before = BF_NONE};
}

static bool end(pass *self, bf_pass_summary summary, bf_error *ended_by) {
  bf_ingest_end(&self->ingest, summary, ended_by);
  bf_plan_free(&self->plan);
  return !ended_by->kind;
}

bool bf_poll_backfill(bf_source *source, bf_client *client, const bf_filter *filter, bf_report *report,
                      bf_error *error) {
  pass self = {0};
  return bf_ingest_begin(&self.ingest, source, report, error) &&
         end(&self, read_source(&self, client, filter, error), error);
}

bool bf_poll_tick(bf_source *source, bf_client *client, bf_tick *tick, bf_report *report, bf_error *error) {
  const bf_filter everything = {.period = BF_ALL_TIME};
  bf_duration interval = source->settings->interval;
  bf_time started_at = bf_time_monotonic();
  pass self = {.tick = *tick};
  if (!bf_ingest_begin(&self.ingest, source, report, error))
    return false;
  bf_pass_summary summary = read_source(&self, client, &everything, error);

  bf_time now = bf_time_monotonic();
  tick->last_started_at = started_at;
  tick->has_backlog = self.reach.has_backlog || (error->kind && tick->has_backlog);
  tick->failures = error->kind == BF_ERROR_SYSTEM ? tick->failures + 1 : 0;
  tick->due_at = BF_MAX(started_at + interval, now);
  if (tick->failures)
    tick->due_at = now + bf_backoff(interval, tick->failures, BF_MIN(16 * interval, LONGEST_BACKOFF));
  if (report->retry_after) {
    tick->due_at = now + BF_MIN(report->retry_after, BF_LONGEST_HOLD);
    summary.not_before = bf_store_time(&source->store, tick->due_at);
  }
  summary.next_attempt_at = bf_store_time(&source->store, tick->due_at);
  return end(&self, summary, error);
}
