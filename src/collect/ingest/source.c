/* A source as a command works on it, and its connection to the database. Every use of the database goes
 * through bf_source_use_store(), which is the one place that reconnects and waits out an outage. */
#include "private.h"

#include <stdlib.h>

#define BRIEF_OUTAGE (10 * BF_SECOND)

static void note_if_own(bf_source *source) {
  const bf_configurable *type = source->adapter->configurable;
  source->store.is_own = type && type->regression;
  source->store.brings_news = source->mode != BF_MODE_REPLAY;
  if (source->store.is_own)
    source->store.regression = type->regression(source->adapter->settings);
}

bf_sources bf_sources_new(const bf_config *config, bf_mode mode, bool dry_run) {
  bf_sources sources = {bf_alloc(config->sources.count * sizeof *sources.items), 0};
  BF_EACH (each, config->sources) {
    if (!each->selected)
      continue;
    const bf_adapter *adapter = each->adapter;
    bf_db_options options = bf_db_options_from(config, true);
    options.patience = each->settings.timeout;
    sources.items[sources.count++] = (bf_source){
        .adapter = adapter,
        .settings = &each->settings,
        .mode = mode,
        .store = {.options = options,
                  .source = each->name,
                  .title = adapter->title,
                  .credit = adapter->credit,
                  .dry_run = dry_run,
                  .targets = config->target_names},
        .failures = json_object(),
    };
    note_if_own(&sources.items[sources.count - 1]);
  }
  return sources;
}

void bf_sources_free(bf_sources *sources) {
  BF_EACH (source, *sources) {
    bf_store_close(&source->store);
    json_decref(source->failures);
  }
  free(sources->items);
}

bool bf_source_is_polled(const bf_source *source) {
  return source->mode == BF_MODE_DAEMON || source->mode == BF_MODE_BACKFILL;
}

bf_time bf_source_now(const bf_source *source) {
  return bf_store_now(&source->store);
}

int64_t bf_source_failures_of(const bf_source *source, const char *task) {
  return json_integer_value(json_object_get(source->failures, task));
}

static void tell_observer(const bf_source *source, const bf_error *outage) {
  if (source->on_database)
    source->on_database(source->observer, outage);
}

static bool is_worth_waiting(const bf_source *source, bf_time lost_at) {
  return source->mode == BF_MODE_DAEMON ||
         (source->has_connected && bf_time_monotonic() - lost_at <= BRIEF_OUTAGE);
}

/* A database that answers reads may still refuse writes, and then the next use tries again. */
static void record_outage(bf_source *source, bool just_ended) {
  bf_error ignored;
  if (just_ended)
    source->outage.ended_at = bf_time_monotonic();
  if (source->outage.cause.kind && bf_store_record_outage(&source->store, &source->outage, &ignored))
    source->outage = (bf_outage){0};
}

bool bf_source_use_store(bf_source *source, bf_store_operation operation, void *context, bf_error *error) {
  bf_error cause;
  bf_time lost_at = BF_NONE;
  for (int64_t failures = 0;;) {
    bool open = bf_store_open(&source->store, &cause);
    source->has_connected |= open;
    bool done = open && operation(&source->store, context, &cause);
    if (done || cause.kind == BF_ERROR_DB_VALUE) {
      if (failures)
        BF_LOG(BF_INFO, "db.restored",
               BF_NUMBER("after_ms", (bf_time_monotonic() - lost_at) / BF_MILLISECOND));
      tell_observer(source, NULL);
    }
    if (done) {
      record_outage(source, failures);
      return true;
    }
    if (cause.kind != BF_ERROR_DB_DOWN)
      break;
    bf_store_close(&source->store);
    tell_observer(source, &cause);
    if (failures++ == 0)
      lost_at = bf_time_monotonic();
    if (!source->outage.cause.kind)
      source->outage = (bf_outage){lost_at, lost_at, cause};
    if (!is_worth_waiting(source, lost_at))
      break;
    /* The first tries come in quick succession, and one line covers them. */
    if (bf_log_is_due(failures) && (failures == 1 || failures > 4))
      BF_LOG(BF_ERROR, "db.lost", BF_TEXT("error", cause.message), BF_NUMBER("attempt", failures));
    if (!bf_sleep(bf_backoff(100 * BF_MILLISECOND, failures, 2 * BF_SECOND)))
      return BF_FAIL(error, BF_ERROR_INTERRUPTED, "interrupted");
  }
  *error = cause;
  return false;
}
