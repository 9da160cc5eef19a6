#include "collect/daemon/daemon.h"

void bf_health_init(bf_health *health, const char *source) {
  pthread_mutex_init(&health->lock, NULL);
  health->values = (bf_health_values){
      .source = source, .alive_at = bf_time_monotonic(), .totals.last_success_at = BF_NONE};
}

bf_health_values *bf_health_edit(bf_health *health) {
  pthread_mutex_lock(&health->lock);
  return &health->values;
}

void bf_health_done(bf_health *health) {
  pthread_mutex_unlock(&health->lock);
}

bf_health_values bf_health_read(bf_health *health) {
  bf_health_values values = *bf_health_edit(health);
  bf_health_done(health);
  return values;
}

void bf_health_mark_alive(bf_health *health) {
  bf_health_values *values = bf_health_edit(health);
  values->alive_at = bf_time_monotonic();
  values->error.kind = BF_ERROR_NONE;
  bf_health_done(health);
}

void bf_health_set_standby(bf_health *health, bool standby) {
  bf_health_values *values = bf_health_edit(health);
  values->standby = standby;
  if (standby)
    values->totals.last_success_at = BF_NONE; /* another daemon changes them now */
  bf_health_done(health);
  if (standby)
    bf_health_mark_alive(health);
}

void bf_health_set_database(bf_health *health, const bf_error *outage) {
  bf_health_values *values = bf_health_edit(health);
  values->database_up = !outage;
  if (outage)
    values->error = *outage;
  bf_health_done(health);
}

static void note_verdict(bf_health_values *values, const bf_finished_pass *pass) {
  values->passes++;
  values->failed_passes += pass->error.kind != BF_ERROR_NONE;
  values->last_pass_duration = pass->report.duration;
  values->error = pass->error;
  if (!pass->error.kind)
    values->alive_at = bf_time_monotonic();
}

void bf_health_add_pass(bf_health *health, const bf_finished_pass *pass) {
  const bf_report *report = &pass->report;
  bf_health_values *values = bf_health_edit(health);
  values->failed_replies += report->failed;
  for (size_t i = 0; i < BF_FETCH_OUTCOME_COUNT; i++)
    values->requests[i] += report->outcomes[i];
  bf_tally_add(&values->rows, &report->tally);
  values->budget_used = report->budget_used;
  if (!pass->error.kind)
    values->budget_spent = report->budget_spent;
  if (report->totals.last_success_at != BF_NONE)
    values->totals = report->totals;
  /* A pass that a reload or another daemon cut short says nothing about the source. */
  if (pass->error.kind != BF_ERROR_INTERRUPTED && pass->error.kind != BF_ERROR_LEASE)
    note_verdict(values, pass);
  bf_health_done(health);
}

bool bf_health_is_good(const bf_health_values *values) {
  return bf_time_monotonic() - values->alive_at <= 3 * values->interval;
}

bool bf_health_describe(const bf_health_values *values, bf_buffer *line) {
  bool healthy = bf_health_is_good(values);
  bf_buffer_format(line, "%s: ", values->source);
  if (!healthy)
    bf_buffer_format(line, "no successful poll for %s",
                     bf_duration_format(bf_time_monotonic() - values->alive_at).text);
  else if (values->standby)
    bf_buffer_text(line, "standing by");
  else
    bf_buffer_format(line, "polling every %s, %lld new run%s since the start",
                     bf_duration_format(values->interval).text, (long long)values->rows.added,
                     values->rows.added == 1 ? "" : "s");
  if (values->error.kind) {
    bf_buffer_text(line, "; last error: ");
    bf_text_add_printable(line, values->error.message);
  }
  return healthy;
}
