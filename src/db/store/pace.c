#include "private.h"

static bool read_pace(bf_record *record, void *context) {
  bf_pace *pace = context;
  bool was_spent = bf_record_boolean(record);
  pace->budget_spent = was_spent || pace->turned_down;
  pace->newly_spent |= !was_spent && pace->turned_down;
  return true;
}

bool bf_store_note_pace(bf_store *store, bf_pace *pace, bf_error *error) {
  bf_params params = bf_source_params(store);
  bf_params_boolean(&params, pace->lacks_hints);
  bf_params_boolean(&params, pace->turned_down);
  return bf_db_query(store->db, bf_sql_note_pace, &params, read_pace, pace, error);
}
