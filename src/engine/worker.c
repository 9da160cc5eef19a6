#include "engine/worker.h"

#include "base/stop.h"
#include "lifecycle/schedule.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define BRIEF_OUTAGE (10 * BF_SECOND)

void bf_worker_init(bf_worker *worker, const bf_config *config, const bf_source_config *source) {
  const bf_adapter *const *adapter = bf_adapters;
  while (strcmp((*adapter)->name, source->name) != 0)
    adapter++;
  *worker = (bf_worker){
      .adapter = *adapter,
      .settings = &source->settings,
      .store = {.options = {config->settings.database, config->password, true, source->settings.timeout},
                .source = source->name,
                .title = (*adapter)->title},
      .repeats = json_object(),
      .report = bf_report_start(source->name),
  };
}

void bf_worker_free(bf_worker *worker) {
  bf_store_close(&worker->store);
  json_decref(worker->repeats);
}

static void publish_database_state(const bf_worker *worker, const bf_error *outage) {
  if (!worker->health)
    return;
  bf_health_values *values = bf_health_edit(worker->health);
  values->database_up = !outage;
  if (outage)
    values->error = *outage;
  bf_health_done(worker->health);
}

bool bf_worker_persist(bf_worker *worker, bf_store_operation operation, void *context) {
  bf_error error;
  bf_time lost_at = BF_NONE;
  for (int64_t failures = 0;;) {
    bool open = bf_store_open(&worker->store, &error);
    worker->has_connected |= open;
    bool done = open && operation(&worker->store, context, &error);
    if (done || error.kind == BF_ERROR_DB_VALUE) {
      if (failures)
        BF_LOG(BF_INFO, "db.restored",
               BF_NUMBER("after_ms", (bf_time_monotonic() - lost_at) / BF_MILLISECOND));
      publish_database_state(worker, NULL);
    }
    if (done)
      return true;
    if (error.kind != BF_ERROR_DB_DOWN)
      break;
    bf_store_close(&worker->store);
    publish_database_state(worker, &error);
    lost_at = failures++ ? lost_at : bf_time_monotonic();
    if (!worker->health && (!worker->has_connected || bf_time_monotonic() - lost_at > BRIEF_OUTAGE))
      break;
    /* The first tries come in quick succession, and one line covers them. */
    if (bf_log_is_due(failures) && (failures == 1 || failures > 4))
      BF_LOG(BF_ERROR, "db.lost", BF_TEXT("error", error.message), BF_NUMBER("attempt", failures));
    if (!bf_sleep(bf_backoff(100 * BF_MILLISECOND, failures, 2 * BF_SECOND))) {
      bf_error_set(&error, BF_ERROR_INTERRUPTED, "interrupted");
      break;
    }
  }
  worker->report.error = error;
  return false;
}

typedef struct {
  bool polls;
  bf_source_state *state;
} beginning;

static bool begin_pass(bf_store *store, void *context, bf_error *error) {
  const beginning *asked = context;
  return bf_store_begin_pass(store, asked->polls, asked->state, error);
}

bool bf_worker_begin_pass(bf_worker *worker, bool polls, bf_source_state *state) {
  bf_source_totals totals = worker->report.totals;
  worker->report = bf_report_start(worker->adapter->name);
  worker->report.totals = totals;
  bf_log_set_context(worker->adapter->name, BF_NONE);
  if (!bf_worker_persist(worker, begin_pass, &(beginning){polls, state}))
    return false;
  worker->report.cycle = state->cycle;
  worker->report.budget_used = state->budget_used;
  bf_log_set_context(worker->adapter->name, state->cycle);
  return true;
}

typedef struct {
  const bf_pass_record *record;
  bf_source_totals *totals;
} ending;

static bool end_pass(bf_store *store, void *context, bf_error *error) {
  const ending *asked = context;
  return bf_store_end_pass(store, asked->record, asked->totals, error);
}

void bf_worker_end_pass(bf_worker *worker, bf_pass_record record) {
  bf_report *report = &worker->report;
  bf_error ended_by = report->error;
  record.error = ended_by.kind ? ended_by.message : report->failed ? report->last_failure.message : NULL;
  /* A replay or an import must not remove what it is there to read. */
  record.keep_replies = worker->client ? worker->settings->keep_replies : BF_NEVER;
  /* Only what the source did is worth recording, and only a working database can take it. */
  if (ended_by.kind == BF_ERROR_NONE || ended_by.kind == BF_ERROR_SYSTEM)
    (void)!bf_worker_persist(worker, end_pass, &(ending){&record, &report->totals});
  bf_report_finish(report);
  bf_log_set_context(worker->adapter->name, BF_NONE);
}

bf_log_level bf_worker_count_fault(bf_worker *worker, const char *key, bf_log_level level) {
  if (!worker->health)
    return level;
  json_int_t count = json_integer_value(json_object_get(worker->repeats, key)) + 1;
  json_object_set_new(worker->repeats, key, json_integer(count));
  return bf_log_is_due(count) ? level : BF_DEBUG;
}

bool bf_worker_has_fault(const bf_worker *worker, const char *key) {
  return json_object_get(worker->repeats, key);
}

void bf_worker_clear_fault(bf_worker *worker, const char *key, const char *url) {
  json_int_t count = json_integer_value(json_object_get(worker->repeats, key));
  if (count && json_object_del(worker->repeats, key) == 0)
    BF_LOG(BF_INFO, "fetch.recovered", BF_TEXT("url", url), BF_NUMBER("failures", count));
}

void bf_worker_show_progress(const bf_worker *worker, int64_t done, int64_t total, const char *of_what) {
  static _Thread_local bf_time shown_at;
  bf_time now = bf_time_monotonic();
  if (worker->health || !done || now - shown_at < 100 * BF_MILLISECOND)
    return;
  shown_at = now;
  if (!bf_log_has_terminal())
    return;
  char line[160];
  bf_duration left = (now - worker->report.started_at) / done * BF_MAX(total - done, 0);
  snprintf(line, sizeof line, "%s: %" PRId64 "/%" PRId64 " %s, %" PRId64 " new runs, %s left",
           worker->adapter->name, done, total, of_what, worker->report.tally.added,
           bf_duration_format(left).text);
  bf_log_progress(line);
}
