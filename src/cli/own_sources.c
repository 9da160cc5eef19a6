/* A source of one's own is private, so a snapshot has only the built-in sources unless it is told otherwise.
 */
#include "private.h"

static bool read_name(bf_record *record, void *names) {
  json_array_append_new(names, json_string(bf_record_text(record)));
  return true;
}

bool bf_choose_public_sources(bf_db *db, json_t **chosen, json_t *left_out, bf_error *error) {
  json_t *names = json_array();
  bool read = bf_db_query(db, "SELECT source FROM sources ORDER BY source", NULL, read_name, names, error);
  *chosen = json_array();
  BF_JSON_EACH (name, names)
    json_array_append(bf_adapter_named(json_string_value(name)) ? *chosen : left_out, name);
  json_decref(names);
  return read;
}
