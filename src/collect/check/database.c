#include "check_files.h"
#include "collect/check/check.h"
#include "db/postgres/postgres.h"

#include <inttypes.h>

typedef struct {
  bf_arena *arena;
  const char *description;
  bf_duration clock_ahead;
  bool is_read_only, may_migrate;
  const char *unreadable, *unwritable; /* one such table */
} server;

static bool read_server(bf_record *record, void *context) {
  server *self = context;
  self->description = bf_arena_text(self->arena, bf_record_text(record));
  self->clock_ahead = bf_record_time(record) - bf_time_now();
  self->is_read_only = bf_record_boolean(record);
  self->may_migrate = bf_record_boolean(record);
  self->unreadable = bf_arena_text(self->arena, bf_record_text(record));
  self->unwritable = bf_arena_text(self->arena, bf_record_text(record));
  return true;
}

static void add_schema(const server *found, int64_t version, bf_findings *findings) {
  if (version == bf_schema_latest())
    bf_findings_add(findings, found->may_migrate ? BF_FINE : BF_CAUTION, "the schema is up to date%s",
                    found->may_migrate ? "" : "; this role does not own it, and could not migrate it");
  else if (!version && found->may_migrate)
    bf_findings_add(findings, BF_FINE, "there is no schema yet; the first writer will create it");
  else if (!version)
    bf_findings_add(
        findings, BF_PROBLEM,
        "there is no schema yet, and this role may not create it; grant it CREATE on the database");
  else
    bf_findings_add(findings, found->may_migrate ? BF_CAUTION : BF_PROBLEM,
                    "the schema has version %" PRId64 " of %" PRId64 "; %s", version, bf_schema_latest(),
                    found->may_migrate ? "the next writer will migrate it, so take a backup"
                                       : "this role does not own it, and cannot migrate it");
}

static void add_rights(const server *found, int64_t version, bf_findings *findings) {
  if (found->unreadable)
    bf_findings_add(findings, BF_PROBLEM, "this role may not read benchfeed.%s", found->unreadable);
  else if (found->is_read_only)
    bf_findings_add(findings, BF_PROBLEM,
                    "it is a standby or read-only: enough for the pages, not for polling");
  else if (found->unwritable)
    bf_findings_add(findings, BF_PROBLEM,
                    "this role may not write benchfeed.%s: enough for the pages, not for polling",
                    found->unwritable);
  else if (version)
    bf_findings_add(findings, BF_FINE, "this role may read and write every table");
}

static bool examine(bf_db *db, bf_findings *findings, bf_error *error) {
  server found = {&findings->arena};
  int64_t version;
  if (!bf_db_query(db, bf_sql_check_server, NULL, read_server, &found, error))
    return false;
  bf_findings_add(findings, BF_FINE, "connected to %s%s", found.description,
                  bf_db_is_pooled(db) ? ", through a pooler" : "");
  bf_findings_add_clock(findings, found.clock_ahead);
  if (!bf_schema_version(db, &version, error))
    return false;
  add_schema(&found, version, findings);
  add_rights(&found, version, findings);
  return true;
}

void bf_check_database(const bf_db_options *options, bf_findings *findings) {
  bf_db_options wanted = *options;
  bf_error error;
  /* Of several hosts the primary counts. Without one, a standby still has something to tell. */
  wanted.writes = true;
  bf_db *db = bf_db_open(&wanted, &error);
  if (!db) {
    wanted.writes = false;
    db = bf_db_open(&wanted, &error);
  }
  if (!db || !examine(db, findings, &error))
    bf_findings_add(findings, BF_PROBLEM, "%s", error.message);
  bf_db_close(db);
}
