/* A source of one's own is private, so a snapshot has only the built-in sources unless it is told otherwise.
 */
#include "private.h"

typedef struct {
  json_t *chosen, *left_out;
} choice;

static bool read_source(bf_record *record, void *context) {
  const choice *into = context;
  json_t *name = json_string(bf_record_text(record));
  json_array_append_new(bf_record_boolean(record) ? into->left_out : into->chosen, name);
  return true;
}

bool bf_choose_public_sources(bf_db *db, json_t **chosen, json_t *left_out, bf_error *error) {
  *chosen = json_array();
  return bf_db_query(db, "SELECT name, is_own FROM source ORDER BY name", NULL, read_source,
                     &(choice){*chosen, left_out}, error);
}
