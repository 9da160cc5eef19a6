#include "base/stop.h"
#include "engine/pass.h"

/* How long what has been seen may wait for more to share its transaction. */
#define COMMIT_DELAY (250 * BF_MILLISECOND)
#define LONGEST_BACKOFF (15 * BF_MINUTE)

static bool load_schedules(bf_store *store, void *context, bf_error *error) {
  bf_pass *pass = context;
  return bf_store_load_schedules(store, &pass->arena, &pass->schedules, error);
}

/* A commit also renews a daemon's lease, so one is due even with nothing to store. */
static bf_time commit_deadline(const bf_pass *pass, bf_time committed_at) {
  bf_time renewal = pass->tick ? committed_at + pass->worker->settings->interval / 2 : BF_NEVER;
  return pass->intake.waiting_since ? BF_MIN(renewal, pass->intake.waiting_since + COMMIT_DELAY) : renewal;
}

/* Runs the queue dry. False if the pass must end. */
static bool read_queue(bf_pass *pass) {
  bf_worker *worker = pass->worker;
  bf_time committed_at = bf_time_monotonic();
  while (!worker->report.error.kind && bf_pass_dispatch(pass) && pass->requests_out) {
    bf_time deadline = commit_deadline(pass, committed_at);
    bf_response *response = bf_client_next(worker->client, deadline);
    if (response && !bf_pass_receive(pass, response))
      return false;
    if (bf_stop_requested())
      return BF_FAIL(&worker->report.error, BF_ERROR_INTERRUPTED, "interrupted");
    if (!worker->report.error.kind && bf_time_monotonic() >= commit_deadline(pass, committed_at)) {
      int64_t replies = worker->report.replies;
      if (!bf_intake_commit(&pass->intake))
        return false;
      committed_at = bf_time_monotonic();
      /* A long pass is healthy once it has read the index; after a failed one, only while it gets on. */
      if (pass->tick && pass->planned && (!pass->tick->failures || worker->report.replies > replies + 1))
        bf_health_mark_alive(worker->health);
    }
    if (pass->planned)
      bf_worker_show_progress(worker, (int64_t)pass->finished, (int64_t)pass->queue.count, "read");
  }
  return !worker->report.error.kind;
}

static bool read_root(bf_pass *pass) {
  bf_report *report = &pass->worker->report;
  pass->root = (bf_visit){.scope.key = "", .due = BF_DUE_ASKED};
  bf_pass_add_job(pass, &pass->root, &pass->worker->adapter->root);
  BF_PUSH(&pass->arena, pass->queue, &pass->root);
  if (!bf_worker_persist(pass->worker, load_schedules, pass) || !read_queue(pass))
    return false;
  pass->queue.count = pass->opened = pass->finished = 0;
  return !pass->root.failed ||
         BF_FAIL(&report->error, BF_ERROR_SYSTEM, "cannot read the source: %s",
                 report->failed ? report->last_failure.message : "its index was not understood");
}

/* What has been seen is committed however the pass ends, if the database can take it. */
static void commit_the_rest(bf_pass *pass) {
  bf_error *error = &pass->worker->report.error, ended_by = *error;
  if (ended_by.kind >= BF_ERROR_LEASE)
    return;
  error->kind = BF_ERROR_NONE;
  if (bf_intake_commit(&pass->intake) || ended_by.kind == BF_ERROR_INTERRUPTED)
    *error = ended_by;
}

static void log_late_starts(const bf_report *report) {
  if (report->starts_late)
    BF_LOG(BF_WARN, "coverage.gap", BF_NUMBER("benchmarks", report->starts_late),
           BF_TEXT("whole_from",
                   report->whole_from == BF_NONE ? NULL : bf_time_format(report->whole_from, 0).text),
           BF_TEXT("reason", "full pages at the first reading: the source no longer lists the earlier rows"));
}

static bool run_pass(bf_worker *worker, const bf_filter *filter, const bf_tick *tick) {
  bf_pass pass = {.worker = worker, .filter = filter, .tick = tick, .intake.worker = worker};
  if (!bf_worker_begin_pass(worker, true, &pass.source))
    return false;
  (void)(read_root(&pass) && bf_pass_plan(&pass) && read_queue(&pass));
  bf_client_cancel(worker->client);
  commit_the_rest(&pass);
  log_late_starts(&worker->report);

  BF_EACH (visit, pass.open)
    bf_memory_clear(&(*visit)->memory);
  bf_memory_clear(&pass.root.memory);
  bf_intake_free(&pass.intake);
  bf_arena_free(&pass.arena);
  return true;
}

static bf_pass_record record_of(const bf_worker *worker, const bf_filter *filter) {
  bool succeeded = !worker->report.error.kind;
  return (bf_pass_record){succeeded,
                          succeeded && !filter->benchmark_count && bf_period_is_all(filter->period),
                          .next_attempt_at = BF_NONE, .not_before = BF_NONE};
}

void bf_backfill(bf_worker *worker, const bf_filter *filter) {
  if (run_pass(worker, filter, NULL))
    bf_worker_end_pass(worker, record_of(worker, filter));
}

void bf_poll_tick(bf_worker *worker, bf_tick *tick) {
  const bf_filter everything = {.period = BF_ALL_TIME};
  const bf_report *report = &worker->report;
  bf_duration interval = worker->settings->interval;
  bf_time started_at = bf_time_monotonic();
  if (!run_pass(worker, &everything, tick))
    return;

  bf_time now = bf_time_monotonic();
  bf_pass_record record = record_of(worker, &everything);
  tick->last_started_at = started_at;
  tick->failures = report->error.kind == BF_ERROR_SYSTEM ? tick->failures + 1 : 0;
  tick->due_at = BF_MAX(started_at + interval, now);
  if (tick->failures)
    tick->due_at = now + bf_backoff(interval, tick->failures, BF_MIN(16 * interval, LONGEST_BACKOFF));
  if (report->retry_after) {
    tick->due_at = now + BF_MIN(report->retry_after, BF_LONGEST_HOLD);
    record.not_before = bf_store_time(&worker->store, tick->due_at);
  }
  record.next_attempt_at = bf_store_time(&worker->store, tick->due_at);
  bf_worker_end_pass(worker, record);
}
