/* A batch of replies on its way into the database, in one transaction. The caller begins it, loads a ledger,
 * lets the rules apply each reading to that, and saves. This file finds out what the readings can change, and
 * has the order of the writes. */
#include "private.h"

bool bf_batch_begin(bf_store *store, bf_batch *batch, bool *was_committed, bf_error *error) {
  if (!bf_store_lock_for(store, batch, was_committed, error))
    return false;
  if (*was_committed)
    return true;
  return bf_aged_replies_date(store, batch, error) && bf_reply_cache_confirm(store, batch, error);
}

/* ---- Loading ---- */

typedef struct {
  bf_store *store;
  bf_ledger *ledger;
  const bf_batch *batch;
  bf_error *error;
  bf_map results, lists; /* to be loaded */
} loader;

/* Adds blank items to the ledger for all that the reply names. Returns how many boards it has. */
static size_t need_named_items(loader *self, const bf_pending_reply *pending) {
  const bf_mapped_reply *reply = &pending->mapped;
  bf_ledger *ledger = self->ledger;
  BF_EACH (defined, reply->benchmarks)
    bf_ledger_benchmark_of(ledger, defined->benchmark.key);
  if (reply->listing)
    bf_map_put(&self->lists, &ledger->arena, reply->listing->benchmark,
               bf_ledger_benchmark_of(ledger, reply->listing->benchmark));
  BF_EACH (mapped, reply->rows) {
    bf_map_put(&self->lists, &ledger->arena, mapped->row.benchmark,
               bf_ledger_benchmark_of(ledger, mapped->row.benchmark));
    bf_map_put(&self->results, &ledger->arena, mapped->row.external_id, self);
    bf_need_participant(ledger, mapped->row.participant_id);
  }
  BF_EACH (shown, reply->boards) {
    bf_ledger_board *board = bf_ledger_board_of(ledger, &shown->board);
    board->scope = pending->task.scope;
    board->since = board->until = pending->reading.seen_at;
    BF_EACH (mapped, shown->entries)
      bf_need_participant(ledger, mapped->entry.participant_id);
  }
  return reply->boards.count;
}

static void add_list(loader *self, bf_params *params, const char *key, const bf_reading *reading) {
  const bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(self->ledger, key);
  int64_t lowest = bf_lowest_judged_ordinal(benchmark, reading);
  if (!benchmark->name || lowest == BF_NEVER)
    return;
  bf_start_row(params, key);
  bf_params_integer(params, lowest);
}

/* The results that a list could omit, from the reading's time on. */
static void add_lists(loader *self, bf_params *params, const bf_pending_reply *pending) {
  const char *added = NULL;
  if (pending->mapped.listing) {
    added = pending->mapped.listing->benchmark;
    add_list(self, params, added, &pending->reading);
  }
  BF_EACH (row, pending->mapped.rows) {
    if (!bf_text_equal(added, row->row.benchmark))
      add_list(self, params, row->row.benchmark, &pending->reading);
    added = row->row.benchmark;
  }
}

/* The results that an older page could omit. */
static void add_older_page(loader *self, bf_params *params, const bf_pending_reply *pending) {
  const bf_listing *listing = pending->mapped.listing;
  (void)self;
  if (!listing || listing->newest || !listing->withdraws)
    return;
  bf_start_row(params, listing->benchmark);
  bf_params_integer(params, BF_MAX(listing->range.from, BF_NONE + 1));
  bf_params_integer(params, listing->range.to);
}

/* The results that a new floor holds or releases. */
static void add_floors(loader *self, bf_params *params, const bf_pending_reply *pending) {
  BF_EACH (mapped, pending->mapped.benchmarks) {
    const bf_benchmark *defined = &mapped->benchmark;
    if (!defined->suite || !bf_ledger_benchmark_of(self->ledger, defined->key)->name)
      continue;
    bf_start_row(params, defined->key);
    bf_params_digest(params, defined->suite->digest);
    bf_params_number(params, defined->floor_ms);
  }
}

/* The results that a participant's history could omit. */
static void add_histories(loader *self, bf_params *params, const bf_pending_reply *pending) {
  (void)self;
  BF_EACH (history, pending->mapped.histories) {
    bf_start_row(params, history->benchmark);
    bf_params_text(params, history->participant_id);
  }
}

/* Runs a statement that finds more results to load. */
static bool find_results(loader *self, const char *sql,
                         void (*add_rows)(loader *, bf_params *, const bf_pending_reply *)) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (pending, self->batch->replies)
    add_rows(self, &params, *pending);
  return bf_store_run_rows(self->store, sql, &params, bf_read_key,
                           &(bf_key_set){&self->ledger->arena, &self->results}, self->error);
}

static bool find_runs_under_other_ids(loader *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (pending, self->batch->replies) {
    BF_EACH (row, (*pending)->mapped.rows) {
      if (!row->run || bf_ledger_has_run_digest(self->ledger, row->run->manifest->digest))
        continue;
      bf_params_row(&params);
      bf_params_digest(&params, row->run->manifest->digest);
    }
  }
  return bf_ledger_load_run_digests(self->store, self->ledger, &params, self->error);
}

bool bf_ledger_load(bf_store *store, bf_ledger *ledger, const bf_batch *batch, bf_error *error) {
  loader self = {store, ledger, batch, error};
  size_t board_readings = 0;
  BF_EACH (pending, batch->replies)
    board_readings += need_named_items(&self, *pending);
  if (board_readings != ledger->boards.count)
    return BF_FAIL(error, BF_ERROR_DB_VALUE, "one transaction cannot take two readings of a board");
  return bf_benchmarks_load(store, ledger, error) && bf_lists_load(store, ledger, &self.lists, error) &&
         find_results(&self, bf_sql_find_listed_results, add_lists) &&
         find_results(&self, bf_sql_find_results_in_ranges, add_older_page) &&
         find_results(&self, bf_sql_find_results_to_judge, add_floors) &&
         find_results(&self, bf_sql_find_results_of_participants, add_histories) &&
         bf_results_load(store, ledger, &self.results, error) && find_runs_under_other_ids(&self) &&
         bf_boards_load(store, ledger, error);
}

/* ---- Saving ---- */

bool bf_batch_save(bf_store *store, bf_ledger *ledger, bf_batch *batch, bf_error *error) {
  return bf_index_compare(store, ledger, batch, error) && bf_ledger_save(store, ledger, error) &&
         bf_catalog_complete_runs(store, ledger, error) && bf_slots_retract_displaced(store, batch, error) &&
         bf_rejects_save(store, batch, error) && bf_replies_save(store, batch, error) &&
         bf_cross_check_make_due(store, batch, error) && bf_notes_save(store, batch, error) &&
         bf_reply_cache_save(store, ledger, batch, error) &&
         bf_store_save_schedules(store, &batch->schedules, error) &&
         bf_indexed_scopes_save(store, batch, error);
}
