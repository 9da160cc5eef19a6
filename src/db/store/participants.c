/* Participants, and the sightings of their names. */
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

static bool read_name(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_participant *participant = bf_ledger_participant_of(ledger, bf_record_text(record));
  participant->name = bf_arena_text(&ledger->arena, bf_record_text(record));
  bf_ledger_name name = {bf_arena_text(&ledger->arena, bf_record_text(record))};
  name.first_at = bf_record_time(record);
  name.last_at = bf_record_time(record);
  name.top_ordinal = bf_record_integer(record);
  name.top_first_at = bf_record_time(record);
  name.top_last_at = bf_record_time(record);
  name.took_over = bf_record_boolean(record);
  name.gave_way = bf_record_boolean(record);
  BF_PUSH(&ledger->arena, participant->names, name);
  return true;
}

bool bf_participants_load(bf_store *store, bf_ledger *ledger, bf_error *error) {
  return bf_store_run_keys(store, bf_sql_load_participants, &ledger->participants, read_name, ledger, error);
}

static int oldest_first(const void *left, const void *right) {
  const bf_ledger_name *a = left, *b = right;
  return a->first_at != b->first_at ? (a->first_at > b->first_at ? 1 : -1) : strcmp(a->text, b->text);
}

static const char *former_names(bf_arena *arena, bf_ledger_participant *participant) {
  json_t *names = json_array();
  BF_SORT(participant->names, oldest_first);
  BF_EACH (name, participant->names)
    if (!bf_text_equal(name->text, participant->name))
      json_array_append_new(names, json_string(name->text));
  return bf_canonical_text_of_new(arena, names);
}

/* Returns whether any had changed. */
static bool add_names(bf_params *params, const bf_ledger_participant *participant) {
  bool changed = false;
  BF_EACH (name, participant->names) {
    if (!name->dirty)
      continue;
    changed = true;
    bf_params_row(params);
    bf_params_text(params, participant->id);
    bf_params_text(params, name->text);
    bf_params_time(params, name->first_at);
    bf_params_time(params, name->last_at);
    bf_params_integer(params, name->top_ordinal);
    bf_params_time(params, name->top_first_at);
    bf_params_time(params, name->top_last_at);
    bf_params_boolean(params, name->took_over);
    bf_params_boolean(params, name->gave_way);
  }
  return changed;
}

bool bf_participants_save(bf_store *store, bf_ledger *ledger, int64_t cursor, bf_error *error) {
  bf_params derived = bf_cursor_params(store, cursor), names = bf_source_params(store);
  BF_EACH (entry, ledger->participants) {
    bf_ledger_participant *participant = entry->value;
    bool order_may_differ = add_names(&names, participant) && participant->names.count > 2;
    if (!participant->dirty && !order_may_differ)
      continue;
    bf_params_row(&derived);
    bf_params_text(&derived, participant->id);
    bf_params_text(&derived, participant->name);
    bf_params_text(&derived, former_names(&ledger->arena, participant));
  }
  bool saved = bf_store_run_rows(store, bf_sql_save_participants, &derived, NULL, NULL, error) &&
               bf_store_run_rows(store, bf_sql_save_participant_names, &names, NULL, NULL, error);
  bf_params_free(&names);
  return saved;
}
