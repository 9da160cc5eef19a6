#include "private.h"

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_error *error;
  int64_t last_event, cursor, new_manifests;
  bool exportable; /* something was written that `export --after` must find */
} saver;

static bf_params start(const saver *self) {
  return bf_cursor_params(self->store, self->cursor);
}

static bool run(saver *self, const char *sql, bf_params *params) {
  return bf_store_run_rows(self->store, sql, params, NULL, NULL, self->error);
}

static bool run_exportable(saver *self, const char *sql, bf_params *params) {
  bool has_rows = params->rows, done = run(self, sql, params);
  self->exportable |= done && has_rows && bf_db_row_count(self->store->db) > 0;
  return done;
}

/* In slices, since one large reply's manifests would else be in memory three times over. */
static bool insert_manifests(saver *self) {
  enum { SLICE = 4000 };
  const bf_map *manifests = &self->ledger->manifests;
  for (size_t first = 0; first < manifests->count; first += SLICE) {
    bf_params params = start(self);
    for (size_t i = first; i < BF_MIN(first + SLICE, manifests->count); i++) {
      const bf_manifest *manifest = manifests->items[i].value;
      bf_params_row(&params);
      bf_params_digest(&params, manifest->digest);
      bf_params_text(&params, bf_kind_names[manifest->kind]);
      bf_params_text(&params, manifest->body);
      bf_params_text(&params, manifest->metadata);
    }
    if (!run_exportable(self, bf_sql_insert_manifests, &params))
      return false;
    self->new_manifests += bf_db_row_count(self->store->db);
  }
  return true;
}

static void start_row(bf_params *params, const char *key) {
  bf_params_row(params);
  bf_params_text(params, key);
}

static void add_definition(bf_params *params, const bf_ledger_benchmark *benchmark) {
  if (!benchmark->dirty)
    return;
  start_row(params, benchmark->key);
  bf_params_text(params, benchmark->name);
  bf_params_digest(params, benchmark->operation);
  bf_params_digest(params, benchmark->suite);
  bf_params_text(params, benchmark->facts);
}

static void add_suites(bf_params *params, const bf_ledger_benchmark *benchmark) {
  BF_EACH (suite, benchmark->suites) {
    if (!suite->dirty)
      continue;
    start_row(params, benchmark->key);
    bf_params_digest(params, suite->digest);
    bf_params_number(params, suite->floor_ms);
    bf_params_number(params, suite->bound_ms);
    bf_params_time(params, suite->read_at);
  }
}

static void add_checked(bf_params *params, const bf_ledger_benchmark *benchmark) {
  if (!benchmark->checked_dirty)
    return;
  start_row(params, benchmark->key);
  bf_params_time(params, benchmark->definition_at);
  bf_params_time(params, benchmark->listing_at);
}

static void add_listing(bf_params *params, const bf_ledger_benchmark *benchmark) {
  if (!benchmark->listing_dirty)
    return;
  start_row(params, benchmark->key);
  bf_params_time(params, benchmark->list.filled_at);
  bf_params_ordinals(params, &benchmark->confirmed);
}

static void add_stale_coverage(bf_params *params, const bf_ledger_benchmark *benchmark) {
  if (benchmark->coverage_dirty)
    start_row(params, benchmark->key);
}

static void add_coverage(bf_params *params, const bf_ledger_benchmark *benchmark) {
  for (size_t i = 0; benchmark->coverage_dirty && i < benchmark->coverage.count; i++) {
    start_row(params, benchmark->key);
    bf_params_range(params, benchmark->coverage.items[i]);
  }
}

static bool save_benchmarks(saver *self) {
  static const struct {
    const char *sql;
    void (*add_rows)(bf_params *, const bf_ledger_benchmark *);
  } tables[] = {{bf_sql_save_benchmarks, add_definition},    {bf_sql_save_suites, add_suites},
                {bf_sql_save_checked, add_checked},          {bf_sql_save_listings, add_listing},
                {bf_sql_clear_coverage, add_stale_coverage}, {bf_sql_insert_coverage, add_coverage}};
  for (size_t i = 0; i < BF_COUNT(tables); i++) {
    bf_params params = start(self);
    BF_EACH (entry, self->ledger->benchmarks)
      tables[i].add_rows(&params, entry->value);
    if (!run(self, tables[i].sql, &params))
      return false;
  }
  return true;
}

static bool save_results(saver *self, bool stored) {
  bf_params params = start(self);
  BF_EACH (entry, self->ledger->results) {
    const bf_ledger_result *result = entry->value;
    if (!result->dirty || result->stored != stored)
      continue;
    start_row(&params, result->external_id);
    bf_params_text(&params, result->benchmark->key);
    bf_params_integer(&params, result->ordinal);
    bf_params_time(&params, result->listed_at);
    bf_params_time(&params, result->absent_at);
    bf_params_text(&params, result->objection);
    bf_params_text(&params, bf_presence_names[result->presence]);
    bf_params_text(&params, bf_override_names[result->override]);
    bf_params_text(&params, result->override_reason);
    bf_params_text(&params, result->participant_name);
    bf_params_time(&params, result->verdict_at);
    bf_params_time(&params, result->figures_at);
    bf_params_text(&params, result->task);
    bf_params_digest(&params, result->slot);
    bf_params_digest(&params, result->last_revision);
    bf_params_text(&params, result->objected_participant_id);
  }
  return run(self, stored ? bf_sql_update_results : bf_sql_insert_results, &params);
}

static bool insert_groups(saver *self) {
  bf_params params = start(self);
  const bf_mapped_run *previous = NULL;
  const bf_ledger_benchmark *previous_benchmark = NULL;
  BF_EACH (entry, self->ledger->results) {
    const bf_ledger_result *result = entry->value;
    for (const bf_ledger_run *each = result->runs; each; each = each->next) {
      const bf_mapped_run *fresh = each->fresh;
      if (!fresh || (previous && previous_benchmark == result->benchmark &&
                     bf_digest_equal(previous->comparison_key, fresh->comparison_key)))
        continue;
      previous = fresh;
      previous_benchmark = result->benchmark;
      start_row(&params, result->benchmark->key);
      bf_params_digest(&params, fresh->comparison_key);
      bf_params_digest(&params, fresh->comparison.operation);
      bf_params_digest(&params, fresh->comparison.workload);
      bf_params_digest(&params, fresh->comparison.protocol);
      bf_params_digest(&params, fresh->comparison.environment);
      bf_params_text(&params, fresh->gpu);
      bf_params_text(&params, fresh->stack);
    }
  }
  return run(self, bf_sql_insert_groups, &params);
}

static void add_run_state(bf_params *params, const bf_ledger_run *each) {
  bf_params_row(params);
  bf_params_digest(params, each->digest);
  bf_params_text(params, each->participant_id);
  bf_params_boolean(params, each->under_floor);
  bf_params_text(params, bf_state_names[each->state]);
  bf_params_text(params, each->reason);
  bf_params_time(params, each->first_seen_at);
  bf_params_digest(params, each->basis);
  bf_params_digest(params, each->revision);
  bf_params_text(params, bf_run_origin_names[each->origin]);
  bf_params_text(params, each->variant);
}

/* Called for the superseded runs first: at no moment may an external id have two others. */
static bool update_runs(saver *self, bool superseded) {
  bf_params params = start(self);
  BF_EACH (entry, self->ledger->results)
    for (const bf_ledger_run *each = ((bf_ledger_result *)entry->value)->runs; each; each = each->next)
      if (each->dirty && !each->fresh && (each->state == BF_SUPERSEDED) == superseded)
        add_run_state(&params, each);
  return run_exportable(self, bf_sql_update_runs, &params);
}

static bool insert_runs(saver *self) {
  bf_params params = start(self);
  BF_EACH (entry, self->ledger->results) {
    const bf_ledger_result *result = entry->value;
    for (const bf_ledger_run *each = result->runs; each; each = each->next) {
      if (!each->fresh)
        continue;
      add_run_state(&params, each);
      bf_params_text(&params, result->external_id);
      bf_params_text(&params, result->benchmark->key);
      bf_params_digest(&params, each->fresh->comparison_key);
      bf_params_digest(&params, each->fresh->implementation);
      bf_params_text(&params, each->fresh->status);
      bf_params_integer(&params, each->latency_ns);
      bf_params_number(&params, each->latency_ms);
      bf_params_number(&params, each->score);
      bf_params_time(&params, each->observed_at);
      bf_params_digest(&params, each->fingerprint);
      bf_params_digest(&params, each->measurement);
    }
  }
  return run_exportable(self, bf_sql_insert_runs, &params);
}

static bool insert_events(saver *self) {
  bf_params params = start(self);
  bf_params_integer(&params, self->store->finds_news ? self->store->cycle : BF_NONE);
  BF_EACH (event, self->ledger->events) {
    bf_params_row(&params);
    bf_params_integer(&params, self->last_event + params.rows);
    bf_params_time(&params, event->at);
    bf_params_text(&params, event->kind);
    bf_params_text(&params, event->subject);
    bf_params_text(&params, event->benchmark);
    bf_params_text(&params, event->participant_id);
    bf_params_text(&params, event->rival_ids);
    bf_params_text(&params, event->detail);
  }
  return run_exportable(self, bf_sql_insert_events, &params);
}

/* A change without an event, such as a board's first reading, takes one id too: it needs a cursor. */
static bool take_cursor(saver *self) {
  if (!bf_db_query(self->store->db, bf_sql_lock_counter, NULL, bf_db_read_integer, &self->last_event,
                   self->error))
    return false;
  self->cursor = self->last_event + BF_MAX((int64_t)self->ledger->events.count, 1);
  return true;
}

static bool advance_counter(saver *self) {
  if (!self->exportable)
    return true;
  bf_params params = start(self);
  bf_params_integer(&params, self->new_manifests);
  return bf_db_query(self->store->db, bf_sql_advance_counter, &params, NULL, NULL, self->error);
}

bool bf_ledger_save(bf_store *store, bf_ledger *ledger, bf_error *error) {
  if (!ledger->benchmarks.count && !ledger->boards.count && !ledger->participants.count &&
      !ledger->manifests.count && !ledger->events.count)
    return true;
  saver self = {store, ledger, error};
  return take_cursor(&self) && insert_manifests(&self) && save_benchmarks(&self) &&
         bf_lists_save(store, ledger, error) && bf_participants_save(store, ledger, self.cursor, error) &&
         save_results(&self, true) && save_results(&self, false) && insert_groups(&self) &&
         update_runs(&self, true) && update_runs(&self, false) && insert_runs(&self) &&
         bf_boards_save(store, ledger, self.cursor, &self.exportable, error) && insert_events(&self) &&
         advance_counter(&self);
}
