/* Creates and upgrades the schema, from the SQL files that are compiled into the program.
 *
 * The files of schema/ describe the present schema and are safe to repeat; a new database needs only those.
 * An older one first gets the files of schema/migrations/ whose number is above its version, in name order.
 * They change tables and data. The files of schema/ then bring functions, views and indexes up to date. */

#include "db/postgres/postgres.h"
#include "postgres_files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A migration may rewrite a large table, and another process may be the one running it. */
#define MIGRATION_PATIENCE BF_HOUR

enum { FIRST_RELEASED_VERSION = 2 };

/* A migration's name starts with the version that it leads to, in three digits. Other files give zero. */
static int64_t version_of(const bf_embedded_file *file) {
  if (strspn(file->name, "0123456789") != 3)
    return 0;
  return strtoll(file->name, NULL, 10);
}

int64_t bf_schema_latest(void) {
  int64_t latest = 0;
  for (const bf_embedded_file *file = bf_postgres_files; file->name; file++)
    latest = BF_MAX(latest, version_of(file));
  return latest;
}

static bool was_released(int64_t version) {
  for (const bf_embedded_file *file = bf_postgres_files; file->name; file++)
    if (version_of(file) == version)
      return true;
  return version == FIRST_RELEASED_VERSION;
}

bool bf_schema_version(bf_db *db, int64_t *version, bf_error *error) {
  int64_t exists = 0;
  *version = 0;
  if (!bf_db_query(db, bf_sql_has_schema, NULL, bf_db_read_integer, &exists, error))
    return false;
  if (exists && !bf_db_query(db, bf_sql_schema_version, NULL, bf_db_read_integer, version, error))
    return false;
  if (*version > bf_schema_latest())
    return BF_FAIL(error, BF_ERROR_DB_REFUSED,
                   "the database has schema version %" PRId64
                   ", from a newer release; this one knows up to %" PRId64 ". Upgrade benchfeed",
                   *version, bf_schema_latest());
  if (*version != 0 && !was_released(*version))
    return BF_FAIL(error, BF_ERROR_DB_REFUSED,
                   "the database has schema version %" PRId64 ", from a build between two releases. Run "
                   "`benchfeed migrate` with release 0.2.0 (commit 3771b9d) first, and then with this one",
                   *version);
  return true;
}

/* Runs the migrations that lead to a version, or for zero the files of the present schema. */
static bool run_files(bf_db *db, int64_t version, bf_error *error) {
  for (const bf_embedded_file *file = bf_postgres_files; file->name; file++) {
    if (version_of(file) == version && !bf_db_script(db, file->text, error)) {
      bf_error_wrap(error, "schema file %s", file->name);
      return false;
    }
  }
  return true;
}

static bool add_statement(bf_record *record, void *script) {
  bf_buffer_text(script, bf_record_text(record));
  return true;
}

/* Runs the statements that a query returns. Its parameter is the text of the present schema. */
static bool run_plan(bf_db *db, const char *plan, bf_error *error) {
  bf_buffer schema = {0}, script = {0};
  for (const bf_embedded_file *file = bf_postgres_files; file->name; file++)
    if (version_of(file) == 0)
      bf_buffer_text(&schema, file->text);
  bf_params params = {0};
  bf_params_text(&params, schema.data);
  bool done = bf_db_query(db, plan, &params, add_statement, &script, error) &&
              bf_db_script(db, bf_buffer_string(&script), error);
  bf_buffer_free(&schema);
  bf_buffer_free(&script);
  return done;
}

static bool upgrade(bf_db *db, int64_t found, bf_error *error) {
  if (!run_plan(db, bf_sql_plan_detaching_views, error))
    return false;
  for (int64_t version = found + 1; version <= bf_schema_latest(); version++)
    if (!run_files(db, version, error))
      return false;
  return run_files(db, 0, error) && run_plan(db, bf_sql_plan_grants, error);
}

/* The version is read again, since another process may have migrated while this one waited for the lock. */
static bool migrate_under_lock(bf_db *db, int64_t *found, bf_error *error) {
  if (!bf_db_script(db, bf_sql_begin_migration, error) || !bf_schema_version(db, found, error))
    return false;
  if (*found == bf_schema_latest())
    return true;
  if (*found == 0 && !run_files(db, 0, error))
    return false;
  if (*found != 0 && !upgrade(db, *found, error))
    return false;
  bf_params params = {0};
  bf_params_integer(&params, *found);
  bf_params_integer(&params, bf_schema_latest());
  bf_params_text(&params, "benchfeed " BF_VERSION);
  return bf_db_query(db, bf_sql_save_version, &params, NULL, NULL, error);
}

bool bf_schema_migrate(bf_db *db, int64_t *found, bf_error *error) {
  if (!bf_schema_version(db, found, error))
    return false;
  if (*found == bf_schema_latest())
    return true;
  bf_duration patience = bf_db_set_patience(db, MIGRATION_PATIENCE);
  /* Creating the schema is quick, so a silent server is still noticed then. */
  if (*found == 0)
    bf_db_set_patience(db, patience);
  bool migrated = bf_db_end(db, migrate_under_lock(db, found, error), error);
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
    const char *state = "has an older schema";
    if (version == 0)
      state = "has no benchfeed schema yet";
    bf_error_set(error, BF_ERROR_DB_REFUSED,
                 "the database %s; run `benchfeed migrate` or `benchfeed backfill` first", state);
  }
  bf_db_close(db);
  return NULL;
}
