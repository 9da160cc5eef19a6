/* Merges a batch from another archive, in one transaction: loads what it can change, lets the rules merge it,
 * and saves. */
#include "private.h"

typedef struct {
  bf_store *store;
  const bf_excerpt *batch;
  bf_error *error;
  bf_ledger ledger;
  bf_map results;
  int64_t rejected; /* of the batch's rejects, those that are open here */
} merger;

static bool run(merger *self, const char *sql, bf_params *params) {
  return bf_store_write_rows(self->store, sql, params, self->error);
}

/* ---- Loading ---- */

static void need_board(merger *self, const bf_board_excerpt *theirs) {
  bf_ledger_board *board = bf_ledger_board_of(&self->ledger, &theirs->board);
  board->since = theirs->readings.items->read_times.items[0];
  BF_EACH (equal, theirs->readings) {
    board->until = equal->read_times.items[equal->read_times.count - 1];
    BF_EACH (mapped, equal->content.entries)
      bf_need_participant(&self->ledger, mapped->entry.participant_id);
  }
}

static void need_named_items(merger *self) {
  const bf_excerpt *batch = self->batch;
  BF_EACH (participant, batch->participants)
    bf_need_participant(&self->ledger, participant->id);
  BF_EACH (board, batch->boards)
    need_board(self, board);
  BF_EACH (definition, batch->definitions)
    bf_ledger_benchmark_of(&self->ledger, definition->key);
  BF_EACH (result, batch->results) {
    bf_ledger_benchmark_of(&self->ledger, result->benchmark);
    bf_map_put(&self->results, &self->ledger.arena, result->facts.external_id, self);
    BF_EACH (each, result->runs)
      bf_need_participant(&self->ledger, each->participant_id);
    BF_EACH (each, result->waiting)
      bf_need_participant(&self->ledger, each->participant_id);
  }
}

/* Runs a statement that returns external ids. */
static bool find_results(merger *self, const char *sql, bf_params *params) {
  return bf_store_run_rows(self->store, sql, params, bf_read_key,
                           &(bf_key_set){&self->ledger.arena, &self->results}, self->error);
}

static bool find_results_under_floors(merger *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (definition, self->batch->definitions) {
    BF_EACH (suite, definition->suites) {
      bf_start_row(&params, definition->key);
      bf_params_digest(&params, suite->digest);
      bf_params_number(&params, suite->floor_ms);
    }
  }
  return find_results(self, bf_sql_find_results_to_judge, &params);
}

/* Omissions are judged again only where both archives have readings. */
static void add_list(bf_params *params, const bf_list_state *ours, const bf_list_excerpt *theirs) {
  int64_t lowest = BF_NEVER;
  if (!ours->readings.count || !theirs->readings.count)
    return;
  BF_EACH (reading, ours->readings)
    lowest = BF_MIN(lowest, bf_lowest_due_ordinal(reading));
  BF_EACH (reading, theirs->readings)
    lowest = BF_MIN(lowest, bf_lowest_due_ordinal(reading));
  bf_start_row(params, theirs->benchmark);
  bf_params_integer(params, lowest);
}

static bool load_lists(merger *self) {
  bf_ledger *ledger = &self->ledger;
  bf_map keys = {0};
  BF_EACH (list, self->batch->lists) {
    bf_map_put(&keys, &ledger->arena, list->benchmark, bf_ledger_benchmark_of(ledger, list->benchmark));
    BF_EACH (skipped, list->skipped)
      bf_map_put(&self->results, &ledger->arena, skipped->row.external_id, self);
  }
  if (!bf_lists_load(self->store, ledger, &keys, self->error))
    return false;
  bf_list_skipped_ids(ledger, &self->results);
  bf_params params = bf_source_params(self->store);
  BF_EACH (list, self->batch->lists)
    add_list(&params, &bf_ledger_benchmark_of(ledger, list->benchmark)->list, list);
  return find_results(self, bf_sql_find_listed_results, &params);
}

static bool find_runs_under_other_ids(merger *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (result, self->batch->results) {
    BF_EACH (each, result->runs) {
      bf_params_row(&params);
      bf_params_digest(&params, each->digest);
    }
  }
  return bf_ledger_load_run_digests(self->store, &self->ledger, &params, self->error);
}

static bool match_catalog_keys(bf_store *store, bf_excerpt *batch, bf_error *error) {
  bf_arena *arena = &batch->arena;
  bf_key_uses uses = {0};
  BF_EACH (shown, batch->boards) {
    if (shown->board.is_collection)
      continue;
    BF_PUSH(arena, uses, (bf_key_use){arena, &shown->board.key, shown->board.name});
    BF_EACH (equal, shown->readings)
      BF_EACH (entry, equal->content.entries)
        BF_PUSH(arena, uses, (bf_key_use){arena, &shown->board.key, .ordinal = &entry->entry.submission_id});
  }
  BF_EACH (definition, batch->definitions)
    BF_PUSH(arena, uses, (bf_key_use){arena, &definition->key, definition->name});
  BF_EACH (result, batch->results)
    BF_PUSH(arena, uses,
            (bf_key_use){arena, &result->benchmark, NULL, result->facts.external_id, &result->facts.ordinal});
  BF_EACH (list, batch->lists)
    BF_PUSH(arena, uses, (bf_key_use){arena, &list->benchmark});
  return bf_catalog_match(store, &uses, error);
}

static bool load(merger *self) {
  need_named_items(self);
  if (!load_lists(self) || !find_results_under_floors(self) ||
      !bf_results_load(self->store, &self->ledger, &self->results, self->error))
    return false;
  if (self->batch->results.count &&
      !bf_whole_runs_load(self->store, &self->ledger, &self->ledger.results, self->error))
    return false;
  return find_runs_under_other_ids(self) && bf_boards_load(self->store, &self->ledger, self->error);
}

/* ---- Saving ---- */

static bool save_holds(merger *self, const bf_merged *merged) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (each, merged->held) {
    const bf_ledger_result *result = *each;
    bf_start_row(&params, result->benchmark->key);
    bf_params_text(&params, result->external_id);
    bf_params_text(&params, result->contradiction);
    bf_params_time(&params, result->contradicted_at);
    bf_mapped_run current = {0};
    if (result->current)
      current = *result->current->whole;
    bf_params_text(&params, current.gpu);
    bf_params_text(&params, current.stack);
  }
  return run(self, bf_sql_save_merged_holds, &params);
}

static bool save_removals(merger *self, const bf_merged *merged) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (benchmark, merged->removals) {
    bf_start_row(&params, (*benchmark)->key);
    bf_params_time(&params, (*benchmark)->removed_at);
  }
  return run(self, bf_sql_save_merged_removals, &params);
}

static bool save_notes(merger *self) {
  bf_params params = bf_source_params(self->store);
  BF_EACH (definition, self->batch->definitions) {
    BF_EACH (note, definition->notes) {
      bf_start_row(&params, definition->key);
      bf_params_text(&params, note->key);
      bf_params_text(&params, note->value);
      bf_params_time(&params, note->read_at);
    }
  }
  return run(self, bf_sql_save_lasting_notes, &params);
}

static bool save_rejects(merger *self) {
  bf_params params = bf_source_params(self->store), items = bf_source_params(self->store);
  BF_EACH (row, self->batch->rejects) {
    bf_start_row(&items, row->external_id);
    bf_start_row(&params, row->external_id);
    bf_params_text(&params, row->reason);
    bf_params_time(&params, row->first_seen_at);
    bf_params_time(&params, row->seen_at);
  }
  bool done = run(self, bf_sql_save_merged_rejects, &params) &&
              bf_store_run_rows(self->store, bf_sql_count_missing_rejects, &items, bf_db_read_integer,
                                &self->rejected, self->error);
  bf_params_free(&items);
  return done;
}

/* After a merge, the reply cache may no longer agree with the database, nor the lists with the boards. */
static bool make_poller_check_again(merger *self) {
  bf_map due = {0};
  BF_EACH (board, self->batch->boards)
    if (!board->board.is_collection)
      bf_map_put(&due, &self->ledger.arena, board->board.key, self);
  BF_EACH (list, self->batch->lists)
    bf_map_put(&due, &self->ledger.arena, list->benchmark, self);
  BF_EACH (result, self->batch->results)
    if (result->facts.ordinal != BF_NONE)
      bf_map_put(&due, &self->ledger.arena, result->benchmark, self);
  bf_params source = bf_source_params(self->store);
  return bf_db_query(self->store->db, bf_sql_forget_all_cached_replies, &source, NULL, NULL, self->error) &&
         bf_store_run_keys(self->store, bf_sql_make_cross_check_due, &due, NULL, NULL, self->error);
}

static bool note_oldest_reading(merger *self) {
  bf_time oldest = BF_NEVER;
  BF_EACH (definition, self->batch->definitions)
    if (definition->definition_at != BF_NONE && !definition->from_catalog)
      oldest = BF_MIN(oldest, definition->definition_at);
  BF_EACH (result, self->batch->results)
    if (!result->facts.from_catalog)
      oldest =
          BF_MIN(oldest, result->runs.count ? result->runs.items->first_seen_at : result->facts.verdict_at);
  bf_params params = bf_source_params(self->store);
  bf_params_time(&params, oldest);
  return bf_db_query(self->store->db, bf_sql_note_oldest_merged_reading, &params, NULL, NULL, self->error);
}

/* An adapter's own credit counts for more than a file's. */
static bool save_credit(merger *self) {
  const bf_excerpt *batch = self->batch;
  if (self->store->credit.attribution || !batch->title || !batch->credit.attribution)
    return true;
  return bf_credit_save(self->store, batch->title, batch->credit, self->error);
}

static bool save(merger *self, const bf_merged *merged, bool changed) {
  return save_credit(self) && bf_ledger_save(self->store, &self->ledger, self->error) &&
         save_holds(self, merged) && bf_catalog_complete_runs(self->store, &self->ledger, self->error) &&
         save_removals(self, merged) && save_rejects(self) && save_notes(self) && note_oldest_reading(self) &&
         (!changed || make_poller_check_again(self));
}

bool bf_store_merge(bf_store *store, bf_excerpt *batch, bf_tally *tally, bf_error *error) {
  merger self = {store, batch, error, .rejected = (int64_t)batch->rejects.count};
  static const bf_mapped_reply no_rows;
  bf_merged merged = {0};
  /* As in a replay, every kept reading of a list may be judged again. */
  bf_reading reading = {&no_rows, BF_SNAPSHOT, true, bf_store_now(store), BF_NONE, BF_ALL_TIME};
  bf_step step = {&self.ledger, &reading};
  self.ledger.is_dry_run = store->dry_run;
  bool done = (store->dry_run || bf_store_lock(store, error)) && match_catalog_keys(store, batch, error) &&
              load(&self);
  if (done)
    merged = bf_merge(&step, batch);
  done = done && bf_ledger_assign_definitions(store, &step, error);
  if (!store->dry_run)
    done = bf_db_end(store->db, done && save(&self, &merged, step.outcome.changed), error);
  else if (done)
    bf_dry_run_keep_boards(store, &self.ledger);
  *tally = step.outcome.tally;
  tally->rejected += self.rejected;
  bf_ledger_free(&self.ledger);
  return done;
}

/* ---- The end ---- */

bool bf_store_end_merge(bf_store *store, int64_t results, bf_tally *tally, bf_error *error) {
  bf_arena arena = {0};
  bf_map benchmarks = {0};
  *tally = (bf_tally){0};
  if (store->dry_run)
    return true;
  bf_params params = bf_source_params(store), source = bf_source_params(store),
            again = bf_source_params(store);
  bf_params_integer(&params, results);
  bool done = bf_db_query(store->db, bf_sql_find_benchmarks_with_failures, &params, bf_read_key,
                          &(bf_key_set){&arena, &benchmarks}, error) &&
              bf_store_lock(store, error) && bf_slots_retract_in(store, &benchmarks, false, tally, error) &&
              bf_store_run_keys(store, bf_sql_have_open_slots_read_again, &benchmarks, NULL, NULL, error) &&
              bf_db_query(store->db, bf_sql_resolve_merged_rejects, &source, NULL, NULL, error) &&
              bf_db_query(store->db, bf_sql_leave_merged_notes, &again, NULL, NULL, error);
  bf_params_free(&again);
  bf_params_free(&source);
  bf_arena_free(&arena);
  return bf_db_end(store->db, done, error);
}

static bool note_merge(bf_store *store, const bf_unfinished_merge *merge, bf_error *error) {
  if (store->dry_run)
    return true;
  bf_params params = bf_source_params(store);
  bf_params_digest(&params, merge->content);
  bf_params_text(&params, merge->file);
  bf_params_time(&params, merge->started_at);
  return bf_db_query(store->db, bf_sql_begin_merge, &params, NULL, NULL, error);
}

bool bf_store_begin_merge(bf_store *store, bf_digest content, const char *file, bf_error *error) {
  return note_merge(store, &(bf_unfinished_merge){content, file, bf_store_now(store)}, error);
}

bool bf_store_inherit_merge(bf_store *store, const bf_unfinished_merge *merge, bool *is_missing,
                            bf_error *error) {
  int64_t finished = 0;
  bf_params params = bf_source_params(store);
  bf_params_row(&params);
  bf_params_digest(&params, merge->content);
  if (!bf_store_run_rows(store, bf_sql_count_finished_merges, &params, bf_db_read_integer, &finished, error))
    return false;
  *is_missing = !finished;
  return finished || note_merge(store, merge, error);
}

bool bf_store_finish_merge(bf_store *store, bf_digest content, const bf_ordinals *source_ids,
                           bf_error *error) {
  if (store->dry_run)
    return true;
  bf_params params = {0};
  bf_params_digest(&params, content);
  BF_EACH (id, *source_ids) {
    bf_params_row(&params);
    bf_params_integer(&params, *id);
  }
  return bf_store_write_rows(store, bf_sql_finish_merge, &params, error);
}
