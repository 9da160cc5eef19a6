#include "db/postgres/postgres.h"
#include "postgres_files.h"

#include <inttypes.h>

/* A migration may rewrite a large table, and another process may be the one running it. */
#define MIGRATION_PATIENCE BF_HOUR

int64_t bf_schema_latest(void) {
  int64_t count = 0;
  while (bf_postgres_files[count].name)
    count++;
  return count;
}

bool bf_schema_version(bf_db *db, int64_t *version, bf_error *error) {
  int64_t exists = 0;
  *version = 0;
  if (!bf_db_query(db, bf_sql_has_schema, NULL, bf_db_read_integer, &exists, error) ||
      (exists && !bf_db_query(db, bf_sql_schema_version, NULL, bf_db_read_integer, version, error)))
    return false;
  return *version <= bf_schema_latest() ||
         BF_FAIL(error, BF_ERROR_DB_REFUSED,
                 "the database has schema version %" PRId64
                 ", from a newer release; this one knows up to %" PRId64 ". Upgrade benchfeed",
                 *version, bf_schema_latest());
}

static bool apply(bf_db *db, int64_t version, bf_error *error) {
  const bf_embedded_file *migration = &bf_postgres_files[version - 1];
  if (!bf_db_script(db, migration->text, error)) {
    bf_error_wrap(error, "migration %s", migration->name);
    return false;
  }
  bf_params params = {0};
  bf_params_integer(&params, version);
  bf_params_text(&params, migration->name);
  return bf_db_query(db, bf_sql_record_migration, &params, NULL, NULL, error);
}

bool bf_schema_migrate(bf_db *db, int64_t *found, bf_error *error) {
  if (!bf_schema_version(db, found, error))
    return false;
  if (*found == bf_schema_latest())
    return true;
  /* Creating the schema is quick, so a silent server is still noticed then. */
  bf_duration patience = bf_db_set_patience(db, MIGRATION_PATIENCE);
  if (*found == 0)
    bf_db_set_patience(db, patience);
  bool migrated = bf_db_script(db, bf_sql_begin_migration, error) && bf_schema_version(db, found, error);
  for (int64_t version = *found + 1; migrated && version <= bf_schema_latest(); version++)
    migrated = apply(db, version, error);
  migrated = bf_db_end(db, migrated, error);
  bf_db_set_patience(db, patience);
  if (migrated && *found < bf_schema_latest())
    BF_LOG(BF_INFO, "db.migrated", BF_NUMBER("from", *found), BF_NUMBER("to", bf_schema_latest()));
  return migrated;
}

bf_db *bf_schema_open(const bf_db_options *options, bf_error *error) {
  bf_db *db = bf_db_open(options, error);
  int64_t version;
  if (db && bf_schema_version(db, &version, error)) {
    if (version == bf_schema_latest())
      return db;
    bf_error_set(error, BF_ERROR_DB_REFUSED,
                 "the database %s; run `benchfeed migrate` or `benchfeed backfill` first",
                 version ? "has an older schema" : "has no benchfeed schema yet");
  }
  bf_db_close(db);
  return NULL;
}
