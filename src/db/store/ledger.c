/* Saves a ledger, table by table.
 *
 * Event ids come from one counter, which also gives each transaction a cursor. Rows are stamped with it, so
 * that `export --after` finds what has changed. */
#include "private.h"

/* In slices, or a large reply's manifests would be in memory three times over. */
static bool insert_manifests(bf_saver *saver) {
  enum { SLICE = 4000 };
  const bf_map *manifests = &saver->ledger->manifests;
  for (size_t first = 0; first < manifests->count; first += SLICE) {
    bf_params params = bf_cursor_params(saver->store, saver->cursor);
    for (size_t i = first; i < BF_MIN(first + SLICE, manifests->count); i++) {
      const bf_manifest *manifest = manifests->items[i].value;
      bf_params_row(&params);
      bf_params_digest(&params, manifest->digest);
      bf_params_text(&params, bf_kind_names[manifest->kind]);
      bf_params_text(&params, manifest->body);
      bf_params_text(&params, manifest->metadata);
    }
    if (!bf_db_send(saver->store->db, bf_sql_insert_manifests, &params, saver->error))
      return false;
  }
  return true;
}

static bool insert_events(bf_saver *saver, int64_t last_event) {
  bf_params params = bf_source_params(saver->store);
  bf_params_integer(&params, saver->store->finds_news ? saver->store->cycle : BF_NONE);
  bf_params_boolean(&params, saver->store->all_is_news);
  BF_EACH (event, saver->ledger->events) {
    bf_params_row(&params);
    bf_params_integer(&params, last_event + params.rows);
    bf_params_time(&params, event->at);
    bf_params_text(&params, event->kind);
    bf_params_text(&params, event->subject);
    bf_params_text(&params, event->benchmark);
    bf_params_text(&params, event->participant_id);
    bf_params_text(&params, event->rival_ids);
    bf_params_text(&params, event->detail);
  }
  return bf_save_exported_rows(saver, bf_sql_insert_events, &params);
}

bool bf_ledger_save(bf_store *store, bf_ledger *ledger, bf_error *error) {
  if (!ledger->benchmarks.count && !ledger->boards.count && !ledger->participants.count &&
      !ledger->manifests.count && !ledger->events.count)
    return true;
  int64_t last_event = 0;
  bf_map series = {0};
  if (!bf_series_apply(store, ledger, &series, error) ||
      !bf_db_query(store->db, bf_sql_lock_counter, NULL, bf_db_read_integer, &last_event, error))
    return false;
  /* A change without an event, such as a board's first reading, takes one id too: it needs a cursor. */
  bf_saver saver = {store, ledger, error, .cursor = last_event + BF_MAX((int64_t)ledger->events.count, 1)};
  bool saved = insert_manifests(&saver) && bf_benchmarks_save(store, ledger, error) &&
               bf_participants_save(store, ledger, saver.cursor, error) && bf_results_save(&saver) &&
               bf_series_save(&saver, &series) && bf_boards_save(&saver) && insert_events(&saver, last_event);
  if (!saved || !saver.uses_cursor)
    return saved;
  bf_params params = bf_cursor_params(store, saver.cursor);
  return bf_db_send(store->db, bf_sql_advance_counter, &params, error);
}

bool bf_store_correct(bf_store *store, const bf_corrector *corrector, bf_params *params, bf_tally *tally,
                      bf_error *error) {
  static const bf_mapped_reply no_rows;
  bf_ledger ledger = {0};
  bf_map found = {0};
  bf_step step = {&ledger, &(bf_reading){&no_rows, .seen_at = corrector->at, .period = BF_ALL_TIME}};
  bool done = bf_store_run_rows(store, corrector->sql, params, corrector->read,
                                &(bf_key_set){&ledger.arena, &found}, error) &&
              bf_results_load(store, &ledger, &found, error);
  if (done) {
    corrector->apply(&step, &found);
    bf_tally_add(tally, &step.outcome.tally);
    done = bf_ledger_save(store, &ledger, error);
  }
  bf_ledger_free(&ledger);
  return done;
}
