/* A daemon's /metrics, in Prometheus's text format, and its /healthz. Both answer from memory, and so also
 * while the database is down. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

enum { HTTP_NOT_FOUND = 404, HTTP_UNAVAILABLE = 503 };

/* The exposition format wants each family's samples together, while they come source by source. */
typedef struct {
  const char *name;
  bf_buffer text;
} family;

typedef struct {
  bf_arena arena;
  BF_LIST(family) families;
  const char *source;
} exposition;

static bf_buffer *text_of(exposition *self, const char *name, const char *type, const char *help) {
  BF_EACH (known, self->families)
    if (strcmp(known->name, name) == 0)
      return &known->text;
  BF_PUSH(&self->arena, self->families, (family){name});
  bf_buffer *text = &self->families.items[self->families.count - 1].text;
  bf_buffer_format(text, "# HELP benchfeed_%s %s\n# TYPE benchfeed_%s %s\n", name, help, name, type);
  return text;
}

static void gauge(exposition *self, const char *name, const char *help, double value) {
  bf_buffer_format(text_of(self, name, "gauge", help), "benchfeed_%s{source=\"%s\"} %.15g\n", name,
                   self->source, value);
}

static void counter(exposition *self, const char *name, const char *help, const char *outcome,
                    int64_t value) {
  bf_buffer *text = text_of(self, name, "counter", help);
  bf_buffer_format(text, "benchfeed_%s{source=\"%s\"", name, self->source);
  if (outcome)
    bf_buffer_format(text, ",outcome=\"%s\"", outcome);
  bf_buffer_format(text, "} %lld\n", (long long)value);
}

static double seconds(bf_duration duration) {
  return (double)duration / (double)BF_SECOND;
}

static void add_state(exposition *self, const bf_health_values *values) {
  gauge(self, "healthy", "0 after three intervals without a successful poll, else 1.",
        bf_health_is_good(values));
  gauge(self, "standby", "1 while another daemon polls the source.", values->standby);
  gauge(self, "database_up", "1 if the last use of the database worked.", values->database_up);
  gauge(self, "poll_interval_seconds", "The time between polls.", seconds(values->interval));
  gauge(self, "pass_duration_seconds", "How long the last pass took.", seconds(values->last_pass_duration));
  gauge(self, "budget_requests", "Requests allowed a day for second readings and the sweep.",
        (double)values->budget);
}

/* Left out while unknown: a zero would make every restart look like new gaps and rejects. */
static void add_totals(exposition *self, const bf_health_values *values) {
  const bf_source_totals *totals = &values->totals;
  if (totals->last_success_at == BF_NONE)
    return;
  gauge(self, "last_success_timestamp_seconds", "When a poll last succeeded.",
        seconds(totals->last_success_at));
  gauge(self, "open_rejects", "Rows and replies that could not be ingested and are not resolved.",
        (double)totals->open_rejects);
  gauge(self, "coverage_gaps", "Ranges between two readings in which rows may have been lost.",
        (double)totals->gaps);
  gauge(self, "incomplete_benchmarks", "Benchmarks with a gap, or whose first rows were never listed.",
        (double)totals->incomplete);
  gauge(self, "budget_used_requests", "Requests taken from the budget today, in UTC.",
        (double)values->budget_used);
  gauge(self, "budget_spent", "1 if the budget has turned a reading down today, in UTC.",
        values->budget_spent);
}

static void add_counters(exposition *self, const bf_health_values *values) {
  const bf_tally *rows = &values->rows;
  const struct {
    const char *outcome;
    int64_t count;
  } row_counts[] = {
      {"new", rows->added},           {"unchanged", rows->unchanged},   {"superseded", rows->superseded},
      {"retracted", rows->retracted}, {"reinstated", rows->reinstated}, {"held", rows->held},
      {"skipped", rows->skipped},     {"rejected", rows->rejected}};
  for (size_t i = 0; i < BF_COUNT(row_counts); i++)
    counter(self, "rows_total", "Rows read, by what came of them.", row_counts[i].outcome,
            row_counts[i].count);
  for (size_t i = 0; i < BF_FETCH_OUTCOME_COUNT; i++)
    counter(self, "requests_total", "Requests to the source, retries included.", bf_fetch_outcome_names[i],
            values->requests[i]);
  const char *passes = "Passes, by whether the source could be read.";
  counter(self, "passes_total", passes, "ok", values->passes - values->failed_passes);
  counter(self, "passes_total", passes, "failed", values->failed_passes);
  counter(self, "failed_replies_total", "Replies that could not be fetched or understood.", NULL,
          values->failed_replies);
}

static void add_target_sample(exposition *self, const bf_sender *sender, const char *name, const char *type,
                              const char *help, int64_t value) {
  bf_buffer_format(text_of(self, name, type, help), "benchfeed_%s{target=\"%s\"} %lld\n", name,
                   sender->target->name, (long long)value);
}

static void add_target(void *self, const bf_sender *sender) {
  if (sender->knows_backlog)
    add_target_sample(self, sender, "notify_backlog", "gauge", "Events that wait for the target.",
                      sender->backlog);
  add_target_sample(self, sender, "notify_stopped", "gauge",
                    "1 while nothing is posted, since the webhook is gone.", sender->is_stopped);
  add_target_sample(self, sender, "notify_events_total", "counter", "Events delivered to the target.",
                    sender->delivered);
  add_target_sample(self, sender, "notify_failures_total", "counter",
                    "Messages that the target did not accept.", sender->failed);
}

static void answer_metrics(bf_monitor *monitor, bf_http_response *response) {
  exposition self = {0};
  for (size_t i = 0; i < monitor->count; i++) {
    bf_health_values values = bf_health_read(&monitor->health[i]);
    if (!values.active)
      continue;
    self.source = values.source;
    add_state(&self, &values);
    add_totals(&self, &values);
    add_counters(&self, &values);
  }
  bf_notifier_visit(&monitor->notifier, add_target, &self);
  response->content_type = "text/plain; version=0.0.4; charset=utf-8";
  bf_buffer_text(&response->body, "# HELP benchfeed_build_info The running release.\n"
                                  "# TYPE benchfeed_build_info gauge\n"
                                  "benchfeed_build_info{version=\"" BF_VERSION "\"} 1\n");
  bf_buffer_format(&response->body,
                   "# HELP benchfeed_config_last_reload_successful 0 while the configuration is rejected.\n"
                   "# TYPE benchfeed_config_last_reload_successful gauge\n"
                   "benchfeed_config_last_reload_successful %d\n",
                   !monitor->config_rejected);
  BF_EACH (each, self.families) {
    bf_buffer_text(&response->body, each->text.data);
    bf_buffer_free(&each->text);
  }
  bf_arena_free(&self.arena);
}

static void answer_health(const bf_monitor *monitor, bf_http_response *response) {
  for (size_t i = 0; i < monitor->count; i++) {
    bf_health_values values = bf_health_read(&monitor->health[i]);
    if (!values.active)
      continue;
    if (!bf_health_describe(&values, &response->body))
      response->status = HTTP_UNAVAILABLE;
    bf_buffer_char(&response->body, '\n');
  }
}

static void answer(void *monitor, bf_http_request *request, bf_http_response *response) {
  if (strcmp(bf_http_path(request), "/metrics") == 0) {
    answer_metrics(monitor, response);
  } else if (strcmp(bf_http_path(request), "/healthz") == 0) {
    answer_health(monitor, response);
  } else {
    response->status = HTTP_NOT_FOUND;
    bf_buffer_text(&response->body,
                   "The daemon has /metrics and /healthz; `benchfeed serve` has the pages.\n");
  }
}

bool bf_monitor_listen(bf_monitor *monitor, const char *address, bf_error *error) {
  if (bf_text_equal(address, monitor->address))
    return true;
  if (!address) {
    bf_monitor_close(monitor);
    return true;
  }
  bf_listener *listener = bf_listener_start(address, (bf_http_service){answer, monitor, 1}, error);
  if (!listener && error->kind == BF_ERROR_USAGE)
    return false;
  bf_monitor_close(monitor);
  if (!listener)
    return false;
  monitor->listener = listener;
  monitor->address = bf_strdup(address);
  return true;
}

void bf_monitor_close(bf_monitor *monitor) {
  bf_listener_stop(monitor->listener);
  free(monitor->address);
  monitor->listener = NULL;
  monitor->address = NULL;
}
