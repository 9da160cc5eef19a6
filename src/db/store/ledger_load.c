#include "private.h"

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  bf_error *error;
  bf_map wanted_results, asked_benchmarks;
} loader;

static const char *read_text(const loader *self, bf_record *record) {
  return bf_arena_text(&self->ledger->arena, bf_record_text(record));
}

static int read_choice(bf_record *record, const char *const *names, size_t count) {
  int index = bf_text_choice(bf_record_text(record), names, count);
  return BF_MAX(index, 0);
}

static bool run_for_keys(loader *self, const char *sql, const bf_map *keys, bf_record_reader reader) {
  return bf_store_run_keys(self->store, sql, keys, reader, self, self->error);
}

/* Runs a statement that returns external ids. */
static bool want_results(loader *self, const char *sql, bf_params *params) {
  return bf_store_run_rows(self->store, sql, params, bf_read_key,
                           &(bf_key_set){&self->ledger->arena, &self->wanted_results}, self->error);
}

static bool read_benchmark(bf_record *record, void *context) {
  loader *self = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(self->ledger, bf_record_text(record));
  benchmark->name = read_text(self, record);
  benchmark->operation = bf_record_digest(record);
  benchmark->suite = bf_record_digest(record);
  benchmark->definition_at = bf_record_time(record);
  benchmark->listing_at = bf_record_time(record);
  benchmark->removed_at = bf_record_time(record);
  benchmark->list.filled_at = bf_record_time(record);
  benchmark->confirmed = bf_read_ordinals(&self->ledger->arena, record);
  benchmark->facts = read_text(self, record);
  return true;
}

static bool read_suite(bf_record *record, void *context) {
  loader *self = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(self->ledger, bf_record_text(record));
  bf_ledger_suite suite = {.digest = bf_record_digest(record)};
  suite.floor_ms = bf_record_number(record);
  suite.bound_ms = bf_record_number(record);
  suite.read_at = bf_record_time(record);
  BF_PUSH(&self->ledger->arena, benchmark->suites, suite);
  return true;
}

bf_range bf_read_range(bf_record *record) {
  bf_range range;
  range.from = bf_record_integer(record);
  range.to = bf_record_integer(record);
  range.from_at = bf_record_time(record);
  range.to_at = bf_record_time(record);
  return range;
}

void bf_params_range(bf_params *params, bf_range range) {
  bf_params_integer(params, range.from);
  bf_params_integer(params, range.to);
  bf_params_time(params, range.from_at);
  bf_params_time(params, range.to_at);
}

static bool read_coverage(bf_record *record, void *context) {
  loader *self = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(self->ledger, bf_record_text(record));
  BF_PUSH(&self->ledger->arena, benchmark->coverage, bf_read_range(record));
  return true;
}

/* Loads the ledger's benchmarks that have not been asked for yet. */
static bool load_benchmarks(loader *self) {
  bf_map missing = {0};
  BF_EACH (entry, self->ledger->benchmarks) {
    if (!bf_map_get(&self->asked_benchmarks, entry->key))
      bf_map_put(&missing, &self->ledger->arena, entry->key, self);
    bf_map_put(&self->asked_benchmarks, &self->ledger->arena, entry->key, self);
  }
  return run_for_keys(self, bf_sql_load_benchmarks, &missing, read_benchmark) &&
         run_for_keys(self, bf_sql_load_suites, &missing, read_suite) &&
         run_for_keys(self, bf_sql_load_coverage, &missing, read_coverage);
}

static void read_run(loader *self, bf_record *record, bf_ledger_result *result, bf_digest digest) {
  bf_ledger_run *run = bf_ledger_add_run(self->ledger, result);
  run->digest = digest;
  run->fingerprint = bf_record_digest(record);
  run->basis = bf_record_digest(record);
  run->measurement = bf_record_digest(record);
  run->revision = bf_record_digest(record);
  run->implementation = bf_record_digest(record);
  run->comparison_key = bf_record_digest(record);
  run->operation = bf_record_digest(record);
  run->workload = bf_record_digest(record);
  run->protocol = bf_record_digest(record);
  run->environment = bf_record_digest(record);
  run->participant_id = read_text(self, record);
  run->latency_ns = bf_record_integer(record);
  run->latency_ms = bf_record_number(record);
  run->score = bf_record_number(record);
  run->observed_at = bf_record_time(record);
  run->first_seen_at = bf_record_time(record);
  run->under_floor = bf_record_boolean(record);
  run->state = (bf_state)read_choice(record, bf_state_names, BF_STATE_COUNT);
  run->reason = read_text(self, record);
  run->origin = (bf_run_origin)read_choice(record, bf_run_origin_names, BF_RUN_ORIGIN_COUNT);
  run->variant = read_text(self, record);
  if (run->state != BF_SUPERSEDED)
    result->current = run;
  if (run->participant_id)
    bf_ledger_participant_of(self->ledger, run->participant_id);
  bf_ledger_note_run_digest(self->ledger, digest);
}

static bool read_result(bf_record *record, void *context) {
  loader *self = context;
  const char *external_id = bf_record_text(record);
  bf_ledger_result *result = bf_ledger_result_of(self->ledger, external_id, bf_record_text(record));
  result->stored = true;
  result->ordinal = bf_record_integer(record);
  result->listed_at = bf_record_time(record);
  result->absent_at = bf_record_time(record);
  result->objection = read_text(self, record);
  result->presence = (bf_presence)read_choice(record, bf_presence_names, BF_PRESENCE_COUNT);
  result->override = (bf_override)read_choice(record, bf_override_names, BF_OVERRIDE_COUNT);
  result->override_reason = read_text(self, record);
  result->participant_name = read_text(self, record);
  result->verdict_at = bf_record_time(record);
  result->figures_at = bf_record_time(record);
  result->task = read_text(self, record);
  result->slot = bf_record_digest(record);
  result->last_revision = bf_record_digest(record);
  result->objected_participant_id = read_text(self, record);
  if (result->objected_participant_id)
    bf_ledger_participant_of(self->ledger, result->objected_participant_id);
  bf_digest digest = bf_record_digest(record);
  if (bf_digest_is_set(digest))
    read_run(self, record, result, digest);
  return true;
}

static bool load_wanted_results(loader *self) {
  return run_for_keys(self, bf_sql_load_results, &self->wanted_results, read_result) &&
         bf_holds_load(self->store, self->ledger, self->error) && load_benchmarks(self) &&
         bf_participants_load(self->store, self->ledger, self->error);
}

static void want_what_it_names(loader *self, const bf_mapped_reply *reply) {
  BF_EACH (defined, reply->benchmarks)
    bf_ledger_benchmark_of(self->ledger, defined->benchmark.key);
  if (reply->listing)
    bf_ledger_benchmark_of(self->ledger, reply->listing->benchmark);
  BF_EACH (mapped, reply->rows) {
    bf_ledger_benchmark_of(self->ledger, mapped->row.benchmark);
    bf_map_put(&self->wanted_results, &self->ledger->arena, mapped->row.external_id, self);
    if (mapped->row.participant_id)
      bf_ledger_participant_of(self->ledger, mapped->row.participant_id);
  }
  BF_EACH (board, reply->boards)
    BF_EACH (mapped, board->entries)
      if (mapped->entry.participant_id)
        bf_ledger_participant_of(self->ledger, mapped->entry.participant_id);
}

static void want_judged_rows(loader *self, bf_params *params, const char *key, const bf_reading *reading) {
  const bf_ledger_benchmark *known = bf_ledger_benchmark_of(self->ledger, key);
  int64_t lowest = known->name ? bf_lowest_judged_ordinal(known, reading) : BF_NEVER;
  if (lowest == BF_NEVER)
    return;
  bf_params_row(params);
  bf_params_text(params, key);
  bf_params_integer(params, lowest);
}

static void want_listed_rows(loader *self, bf_params *params, const bf_reading *reading) {
  const char *asked = reading->reply->listing ? reading->reply->listing->benchmark : NULL;
  if (asked)
    want_judged_rows(self, params, asked, reading);
  BF_EACH (row, reading->reply->rows) {
    if (!bf_text_equal(asked, row->row.benchmark))
      want_judged_rows(self, params, row->row.benchmark, reading);
    asked = row->row.benchmark;
  }
}

static void want_rows_under_floor(loader *self, bf_params *params, const bf_benchmark *defined) {
  if (!defined->suite || !bf_ledger_benchmark_of(self->ledger, defined->key)->name)
    return;
  bf_params_row(params);
  bf_params_text(params, defined->key);
  bf_params_digest(params, defined->suite->digest);
  bf_params_number(params, defined->floor_ms);
}

static bool want_histories(loader *self, const bf_batch *batch) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (pending, batch->replies) {
    BF_EACH (history, (*pending)->mapped.histories) {
      bf_params_row(&params);
      bf_params_text(&params, history->benchmark);
      bf_params_text(&params, history->participant_id);
    }
  }
  return want_results(self, bf_sql_find_results_of_participants, &params);
}

/* A reading bears on the rows that lists from its time on could omit; a floor on its runs. */
static bool want_what_it_implies(loader *self, const bf_batch *batch) {
  bf_params listed = bf_source_params(self->store), judged = bf_source_params(self->store);
  BF_EACH (pending, batch->replies) {
    want_listed_rows(self, &listed, &(*pending)->reading);
    BF_EACH (defined, (*pending)->mapped.benchmarks)
      want_rows_under_floor(self, &judged, &defined->benchmark);
  }
  bool found = want_results(self, bf_sql_find_listed_results, &listed) &&
               want_results(self, bf_sql_find_results_to_judge, &judged);
  bf_params_free(&judged);
  return found && want_histories(self, batch);
}

static bool read_run_digest(bf_record *record, void *context) {
  bf_ledger_note_run_digest(context, bf_record_digest(record));
  return true;
}

bool bf_ledger_load_run_digests(bf_store *store, bf_ledger *ledger, bf_params *digests, bf_error *error) {
  return bf_store_run_rows(store, bf_sql_find_run_digests, digests, read_run_digest, ledger, error);
}

static bool find_runs_under_other_ids(loader *self, const bf_batch *batch) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (pending, batch->replies) {
    BF_EACH (row, (*pending)->mapped.rows) {
      if (!row->run ||
          bf_map_get(&self->ledger->run_digests, bf_digest_format(row->run->manifest->digest).text))
        continue;
      bf_params_row(&params);
      bf_params_digest(&params, row->run->manifest->digest);
    }
  }
  return bf_ledger_load_run_digests(self->store, self->ledger, &params, self->error);
}

bool bf_ledger_load(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  loader self = {store, ledger, error};
  BF_EACH (pending, batch->replies)
    want_what_it_names(&self, &(*pending)->mapped);
  return load_benchmarks(&self) && bf_lists_load(store, ledger, batch, error) &&
         want_what_it_implies(&self, batch) && load_wanted_results(&self) &&
         find_runs_under_other_ids(&self, batch) && bf_boards_load(store, ledger, batch, error);
}

bool bf_ledger_load_results(bf_store *store, bf_ledger *ledger, const bf_map *external_ids, bf_error *error) {
  loader self = {store, ledger, error, .wanted_results = *external_ids};
  return load_wanted_results(&self);
}
