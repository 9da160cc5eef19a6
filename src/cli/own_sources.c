/* What commands must know of the sources that only the database has. */
#include "private.h"

static bool read_name(bf_record *record, void *names) {
  json_array_append_new(names, json_string(bf_record_text(record)));
  return true;
}

static json_t *stored_sources(bf_db *db, bf_error *error) {
  json_t *names = json_array();
  if (bf_db_query(db, "SELECT source FROM sources ORDER BY source", NULL, read_name, names, error))
    return names;
  json_decref(names);
  return NULL;
}

bool bf_choose_public_sources(bf_db *db, json_t **chosen, json_t *left_out, bf_error *error) {
  json_t *names = stored_sources(db, error);
  if (!names)
    return false;
  *chosen = json_array();
  BF_JSON_EACH (name, names)
    json_array_append(bf_adapter_named(json_string_value(name)) ? *chosen : left_out, name);
  json_decref(names);
  return true;
}
