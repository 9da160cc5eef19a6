/* How each source of a daemon is doing. The source's thread writes it; the metrics and systemd's status read
 * it. */
#include "private.h"

void bf_health_init(bf_health *health, const char *source) {
  pthread_mutex_init(&health->lock, NULL);
  health->values = (bf_health_values){
      .source = source, .alive_at = bf_time_monotonic(), .totals.last_success_at = BF_NONE};
}

static bf_health_values *lock(bf_health *health) {
  pthread_mutex_lock(&health->lock);
  return &health->values;
}

static void unlock(bf_health *health) {
  pthread_mutex_unlock(&health->lock);
}

bf_health_values bf_health_read(bf_health *health) {
  bf_health_values values = *lock(health);
  unlock(health);
  return values;
}

void bf_health_configure(bf_health *health, const bf_source_config *source) {
  bf_health_values *values = lock(health);
  if (source->selected && (!values->active || values->interval != source->settings.interval))
    values->alive_at = bf_time_monotonic();
  values->active = source->selected;
  values->interval = source->settings.interval;
  values->budget = source->settings.budget;
  unlock(health);
}

void bf_health_mark_alive(bf_health *health) {
  bf_health_values *values = lock(health);
  values->alive_at = bf_time_monotonic();
  values->error.kind = BF_ERROR_NONE;
  unlock(health);
}

void bf_health_set_standby(bf_health *health, bool standby) {
  bf_health_values *values = lock(health);
  values->standby = standby;
  if (standby)
    values->totals.last_success_at = BF_NONE; /* another daemon changes them now */
  unlock(health);
  if (standby)
    bf_health_mark_alive(health);
}

void bf_health_set_database(bf_health *health, const bf_error *outage) {
  bf_health_values *values = lock(health);
  values->database_up = !outage;
  if (outage)
    values->error = *outage;
  unlock(health);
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
  bf_health_values *values = lock(health);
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
  unlock(health);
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
    bf_buffer_format(line, "polling every %s, %lld new %s since the start",
                     bf_duration_format(values->interval).text, (long long)values->rows.added,
                     bf_plural(values->rows.added, "run", "runs"));
  if (values->error.kind) {
    bf_buffer_text(line, "; last error: ");
    bf_text_add_printable(line, values->error.message);
  }
  return healthy;
}
