/* Loads and saves a ledger's participants, with every name that each has had. */
#include "manifest/manifest.h"
#include "private.h"

#include <string.h>

void bf_need_participant(bf_ledger *ledger, const char *id) {
  if (id)
    bf_ledger_participant_of(ledger, id);
}

static void name_columns(bf_columns columns, bf_ledger_name *name) {
  bf_column_text(columns, &name->text);
  bf_column_time(columns, &name->first_at);
  bf_column_time(columns, &name->last_at);
  bf_column_integer(columns, &name->top_ordinal);
  bf_column_time(columns, &name->top_first_at);
  bf_column_time(columns, &name->top_last_at);
  bf_column_boolean(columns, &name->took_over);
  bf_column_boolean(columns, &name->gave_way);
}

static bool read_name(bf_record *record, void *context) {
  bf_ledger *ledger = context;
  bf_ledger_participant *participant = bf_ledger_participant_of(ledger, bf_record_text(record));
  participant->name = bf_read_text(&ledger->arena, record);
  bf_ledger_name name = {0};
  name_columns(BF_LOADING(record, &ledger->arena), &name);
  BF_PUSH(&ledger->arena, participant->names, name);
  return true;
}

bool bf_participants_load(bf_store *store, bf_ledger *ledger, bf_error *error) {
  bf_map blank = {0};
  BF_EACH (entry, ledger->participants)
    if (!((const bf_ledger_participant *)entry->value)->names.count)
      bf_map_put(&blank, &ledger->arena, entry->key, entry->value);
  return bf_store_run_keys(store, bf_sql_load_participants, &blank, read_name, ledger, error);
}

static int oldest_first(const void *left, const void *right) {
  const bf_ledger_name *a = left, *b = right;
  if (a->first_at != b->first_at)
    return BF_COMPARE(a->first_at, b->first_at);
  return strcmp(a->text, b->text);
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
    bf_start_row(params, participant->id);
    name_columns(BF_SAVING(params), name);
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
    bf_start_row(&derived, participant->id);
    bf_params_text(&derived, participant->name);
    bf_params_text(&derived, former_names(&ledger->arena, participant));
  }
  bool saved = bf_store_write_rows(store, bf_sql_save_participants, &derived, error) &&
               bf_store_write_rows(store, bf_sql_save_participant_names, &names, error);
  bf_params_free(&names);
  return saved;
}
