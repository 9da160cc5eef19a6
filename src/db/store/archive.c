/* Reads all that an archive has learned, as merge batches of a bounded size, for a snapshot. It writes
 * nothing. */
#include "private.h"

typedef struct {
  bf_board_excerpt board;
  bf_time since, until;
} board_page;

typedef struct {
  bf_store store;
  bf_archived_source source;
  bf_excerpt_taker take;
  void *context;
  bf_error *error;
  bf_arena arena;
  BF_LIST(bf_store) sources;
  BF_LIST(board_page) board_pages;
  bool stopped; /* by the handler, in the middle of a statement */

  /* The page in hand. */
  bf_map keys;
  bf_ledger ledger;
  bf_excerpt batch;
} reader;

/* Passes the batch on if it was `loaded`, and clears it either way. */
static bool hand_over(reader *self, bool loaded) {
  self->batch.title = self->store.title;
  self->batch.credit = self->store.credit;
  bool taken = loaded && self->take(self->context, &self->source, &self->batch, self->error);
  bf_ledger_free(&self->ledger);
  bf_arena_free(&self->batch.arena);
  self->batch = (bf_excerpt){0};
  self->keys = (bf_map){0};
  return taken;
}

static bool query(reader *self, const char *sql, bf_record_reader read) {
  bf_params params = bf_source_params(&self->store);
  return bf_db_query(self->store.db, sql, &params, read, self, self->error);
}

/* ---- Manifests ---- */

static bool read_manifest(bf_record *record, void *context) {
  reader *self = context;
  bf_manifest manifest = {.digest = bf_record_digest(record)};
  manifest.kind = (bf_kind)bf_text_choice(bf_record_text(record), bf_kind_names, BF_KIND_COUNT);
  manifest.body = bf_record_text(record);
  manifest.metadata = bf_record_text(record);
  BF_PUSH(&self->batch.arena, self->batch.manifests, manifest);
  self->stopped = !hand_over(self, true);
  return !self->stopped;
}

static bool read_manifests(reader *self, bool with_those_of_no_source) {
  bf_params params = bf_source_params(&self->store);
  bf_params_boolean(&params, with_those_of_no_source);
  for (size_t i = 0; i < BF_KIND_COUNT; i++) {
    bf_start_row(&params, bf_kind_names[i]);
  }
  return bf_db_query(self->store.db, bf_sql_list_manifests_of_source, &params, read_manifest, self,
                     self->error) &&
         !self->stopped;
}

/* ---- Boards ---- */

static bool read_board_page(bf_record *record, void *context) {
  reader *self = context;
  board_page page = {0};
  bf_board *board = &page.board.board;
  board->key = bf_read_text(&self->arena, record);
  board->name = bf_read_text(&self->arena, record);
  board->gpu = bf_read_text(&self->arena, record);
  board->stack = bf_read_text(&self->arena, record);
  board->is_collection = bf_record_boolean(record);
  board->is_default = bf_record_boolean(record);
  board->lower_wins = bf_record_boolean(record);
  board->unit = bf_read_text(&self->arena, record);
  board->bound_score = bf_record_number(record);
  page.board.first_poll_at = bf_record_time(record);
  page.board.last_read_at = bf_record_time(record);
  page.board.cuts = bf_record_boolean(record);
  page.since = bf_record_time(record);
  page.until = bf_record_time(record);
  BF_PUSH(&self->arena, self->board_pages, page);
  return true;
}

static bool read_boards(reader *self) {
  self->board_pages.count = 0;
  if (!query(self, bf_sql_list_board_pages, read_board_page))
    return false;
  BF_EACH (page, self->board_pages) {
    bf_ledger_board *board = bf_ledger_board_of(&self->ledger, &page->board.board);
    board->since = page->since;
    board->until = page->until;
    bool loaded = bf_boards_load(&self->store, &self->ledger, self->error);
    if (loaded)
      bf_archive_board(&self->batch, page->board, board);
    if (!hand_over(self, loaded))
      return false;
  }
  return true;
}

/* ---- Participants, definitions, results and lists, a few hundred at a time ---- */

static bool load_participants(reader *self) {
  BF_EACH (key, self->keys)
    bf_ledger_participant_of(&self->ledger, key->key);
  if (!bf_participants_load(&self->store, &self->ledger, self->error))
    return false;
  BF_EACH (entry, self->ledger.participants)
    bf_archive_participant(&self->batch, entry->value);
  return true;
}

static bool read_lasting_note(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_benchmark *benchmark = bf_ledger_benchmark_of(ledger, bf_record_text(record));
  bf_lasting_note note = {bf_read_text(&ledger->arena, record)};
  note.value = bf_read_text(&ledger->arena, record);
  note.read_at = bf_record_time(record);
  BF_PUSH(&ledger->arena, benchmark->notes, note);
  return true;
}

static bool load_definitions(reader *self) {
  BF_EACH (key, self->keys)
    bf_ledger_benchmark_of(&self->ledger, key->key);
  if (!bf_benchmarks_load(&self->store, &self->ledger, self->error) ||
      !bf_store_run_keys(&self->store, bf_sql_list_lasting_notes, &self->keys, read_lasting_note,
                         &self->ledger, self->error))
    return false;
  BF_EACH (entry, self->ledger.benchmarks)
    bf_archive_definition(&self->batch, entry->value);
  return true;
}

static bool load_results(reader *self) {
  if (!bf_results_load(&self->store, &self->ledger, &self->keys, self->error) ||
      !bf_whole_runs_load(&self->store, &self->ledger, &self->ledger.results, self->error))
    return false;
  BF_EACH (key, self->keys)
    bf_archive_result(&self->batch, bf_map_get(&self->ledger.results, key->key));
  return true;
}

static bool load_lists(reader *self) {
  bf_map skipped = {0};
  BF_EACH (key, self->keys)
    bf_ledger_benchmark_of(&self->ledger, key->key);
  if (!bf_lists_load(&self->store, &self->ledger, &self->keys, self->error))
    return false;
  bf_list_skipped_ids(&self->ledger, &skipped);
  if (!bf_results_load(&self->store, &self->ledger, &skipped, self->error))
    return false;
  BF_EACH (key, self->keys)
    bf_archive_list(&self->batch, &self->ledger, bf_ledger_benchmark_of(&self->ledger, key->key));
  return true;
}

static bool read_by_key(reader *self, const char *open_keys, bool (*load)(reader *)) {
  bf_db *db = self->store.db;
  bool going_on = query(self, open_keys, NULL);
  while (going_on && bf_db_query(db, bf_sql_fetch_keys, NULL, bf_read_key,
                                 &(bf_key_set){&self->ledger.arena, &self->keys}, self->error)) {
    if (!self->keys.count)
      return bf_db_script(db, bf_sql_close_keys, self->error);
    going_on = hand_over(self, load(self));
  }
  return hand_over(self, false);
}

/* ---- Rejects ---- */

static bool read_rejected_row(bf_record *record, void *context) {
  reader *self = context;
  bf_rejected_row row = {bf_record_text(record)};
  row.reason = bf_record_text(record);
  row.first_seen_at = bf_record_time(record);
  row.seen_at = bf_record_time(record);
  BF_PUSH(&self->batch.arena, self->batch.rejects, row);
  self->stopped = !hand_over(self, true);
  return !self->stopped;
}

/* ---- Sources ---- */

static bool read_source(bf_record *record, void *context) {
  reader *self = context;
  bf_store source = {.db = self->store.db, .source_id = bf_record_integer(record)};
  source.source = bf_read_text(&self->arena, record);
  source.is_own = bf_record_boolean(record);
  source.title = bf_read_text(&self->arena, record);
  source.credit.url = bf_read_text(&self->arena, record);
  source.credit.attribution = bf_read_text(&self->arena, record);
  source.credit.terms = bf_read_text(&self->arena, record);
  source.credit.benchmark_pages = bf_read_text(&self->arena, record);
  BF_PUSH(&self->arena, self->sources, source);
  return true;
}

static bool read_unfinished_merge(bf_record *record, void *context) {
  reader *self = context;
  bf_unfinished_merge merge = {bf_record_digest(record)};
  merge.file = bf_read_text(&self->arena, record);
  merge.started_at = bf_record_time(record);
  BF_PUSH(&self->arena, self->source.unfinished_merges, merge);
  return true;
}

/* The first batch is empty, since a source may have nothing but an unfinished merge. */
static bool begin_source(reader *self, const bf_store *source) {
  self->store = *source;
  self->source = (bf_archived_source){source->source, source->is_own};
  return hand_over(self, query(self, bf_sql_list_unfinished_merges, read_unfinished_merge));
}

static bool is_chosen(const json_t *sources, const bf_store *store) {
  return !sources || bf_json_find_text(sources, store->source) >= 0;
}

bool bf_excerpts_read(bf_db *db, const json_t *sources, bf_excerpt_taker take, void *context,
                      bf_error *error) {
  reader self = {{.db = db}, .take = take, context, error};
  bool going_on = bf_db_script(db, bf_sql_plan_once, error) &&
                  bf_db_query(db, bf_sql_list_sources_with_data, NULL, read_source, &self, error);
  bool all = true;
  BF_EACH (source, self.sources)
    all &= is_chosen(sources, source);
  BF_EACH (source, self.sources) {
    if (!going_on || !is_chosen(sources, source))
      continue;
    going_on = begin_source(&self, source) && read_manifests(&self, all && source == self.sources.items) &&
               read_by_key(&self, bf_sql_open_participant_keys, load_participants) && read_boards(&self) &&
               read_by_key(&self, bf_sql_open_definition_keys, load_definitions) &&
               read_by_key(&self, bf_sql_open_result_keys, load_results) &&
               read_by_key(&self, bf_sql_open_list_keys, load_lists) &&
               query(&self, bf_sql_list_rejected_rows, read_rejected_row) && !self.stopped;
  }
  bf_arena_free(&self.arena);
  return going_on;
}
