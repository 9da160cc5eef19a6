#include "../private.h"
#include "db/postgres/postgres.h"

#include <inttypes.h>

static int run(bf_call *call, bf_error *error) {
  bf_db_options options = bf_call_db_options(call, true);
  bf_db *db = bf_db_open(&options, error);
  int64_t found = 0, latest = bf_schema_latest();
  bool migrated = db && bf_schema_migrate(db, &found, error);
  bf_db_close(db);
  if (!migrated)
    return 3;
  json_t *result =
      json_pack("{sI sI}", "version", (json_int_t)latest, "applied", (json_int_t)(latest - found));
  if (call->config.settings.json)
    bf_print_json(result);
  else
    bf_print_line("The schema is %s at version %" PRId64 ".", found == latest ? "already" : "now", latest);
  json_decref(result);
  return 0;
}

const bf_command bf_migrate_command = {
    .name = "migrate",
    .summary = "Bring the database's schema up to date",
    .details =
        "backfill, daemon, import and replay do this too. A database from a newer release is left untouched.",
    .examples = "benchfeed migrate --database postgresql://db.example.org/benchfeed",
    .run = run,
};
