/* Everything that talks to PostgreSQL goes through this module: connections on which no wait is endless, the
 * values that statements take and return, and the schema's version. It knows nothing of benchfeed's tables.
 */

#pragma once

#include "config/config.h"
#include "manifest/manifest.h"

#include <libpq-fe.h>

/* ---- Parameters: NULL, BF_NONE, NAN and an unset digest are sent as NULL ---- */

/* Zeroed is empty. Values become $1, $2 and so on. After bf_params_row they go into arrays instead, one
 * per column, for a statement that writes many rows through unnest(). */
typedef struct {
  int count, first_column, column, rows;
  Oid *types;
  bf_buffer *values;
} bf_params;

void bf_params_row(bf_params *);
void bf_params_text(bf_params *, const char *);
void bf_params_integer(bf_params *, int64_t);
void bf_params_number(bf_params *, double);
void bf_params_boolean(bf_params *, bool);
/* BF_NEVER is 'infinity'. */
void bf_params_time(bf_params *, bf_time);
void bf_params_digest(bf_params *, bf_digest);
void bf_params_bytes(bf_params *, bf_bytes);
/* A row for each key. */
void bf_params_key_rows(bf_params *, const bf_map *);
void bf_params_free(bf_params *);

/* ---- Rows ---- */

/* Reads one row of a result, column after column. NULL reads as NULL, BF_NONE, NAN, false or no digest.
 * Results are binary: cast numeric, arrays and the like to a type below in the statement. */
typedef struct {
  const PGresult *result;
  int row, column;
} bf_record;

/* text, json or jsonb. Borrowed until the row's callback returns, as are bytes. */
const char *bf_record_text(bf_record *);
bf_bytes bf_record_bytes(bf_record *);
/* smallint, integer or bigint. */
int64_t bf_record_integer(bf_record *);
double bf_record_number(bf_record *);
bool bf_record_boolean(bf_record *);
bf_time bf_record_time(bf_record *);
bf_digest bf_record_digest(bf_record *);

/* ---- Connections: every wait has a deadline, and ends on a stop request ---- */

enum { BF_OLDEST_POSTGRESQL = 14 };

/* Part of each URL that `local start` gives. */
#define BF_LOCAL_LOGIN "&port=5432&user=benchfeed"

typedef struct bf_db bf_db;

typedef struct {
  const char *url;      /* NULL for libpq's defaults */
  const char *password; /* NULL unless it comes from elsewhere than the URL */
  bool writes;          /* accept only a primary */
  bf_duration patience; /* the longest silence from the server, but at least five seconds */
} bf_db_options;

bf_db_options bf_db_options_from(const bf_config *, bool writes);
bf_db *bf_db_open(const bf_db_options *, bf_error *);
void bf_db_close(bf_db *);
/* Returns the one it replaces. */
bf_duration bf_db_set_patience(bf_db *, bf_duration);

/* Called for each row as it arrives. Returning false abandons the rest, and the connection with it. */
typedef bool (*bf_record_reader)(bf_record *, void *context);

/* Runs one statement, and frees the parameters, which may be NULL, as may the reader. The statement is
 * prepared once per connection under its address, so it must be static text. After BF_ERROR_DB_DOWN, close
 * the connection. */
BF_MUST_CHECK bool bf_db_query(bf_db *, const char *sql, bf_params *, bf_record_reader, void *context,
                               bf_error *);
/* As bf_db_query(), for a statement whose rows and row count nobody needs. In a transaction it does not wait,
 * so the server works while the caller makes the next one. A later call then reports its failure, at the
 * latest bf_db_end(). */
BF_MUST_CHECK bool bf_db_send(bf_db *, const char *sql, bf_params *, bf_error *);
/* Runs any number of statements that have no parameters. */
BF_MUST_CHECK bool bf_db_script(bf_db *, const char *sql, bf_error *);
/* Makes `SET name = value;` statements hold for the connection's life, also through a pooler. Nothing else
 * may outlast a transaction. Call it outside of one. */
BF_MUST_CHECK bool bf_db_configure(bf_db *, const char *sql, bf_error *);
/* Whether a pooler such as PgBouncer stands between this process and the server. */
bool bf_db_is_pooled(const bf_db *);
/* How many rows the last statement wrote or returned. */
int64_t bf_db_row_count(const bf_db *);
/* Commits if `succeeded`, else rolls back and leaves the error alone. Returns whether it committed. */
BF_MUST_CHECK bool bf_db_end(bf_db *, bool succeeded, bf_error *);

/* A reader for a statement that returns one integer. The context is an int64_t *. */
bool bf_db_read_integer(bf_record *, void *context);

/* A bare libpq connection, for handing its settings to another program. */
PGconn *bf_db_connect(const bf_db_options *, bf_error *);
/* Puts a message from libpq or one of PostgreSQL's programs on one line. */
void bf_db_set_error(bf_error *, bf_error_kind, const char *message);

/* ---- PostgreSQL's programs ---- */

typedef BF_LIST(const char *) bf_paths;

/* Each that the user may run: on the PATH, beside benchfeed, and for the server's programs also where Debian
 * keeps them, newest first. */
bf_paths bf_program_find(bf_arena *, const char *name, bool of_server);
/* Its major version, or zero if it does not say. */
int bf_program_version(const char *path);

typedef struct {
  const char *const *arguments; /* the first is its path; they end with NULL */
  int input, output;            /* descriptors, or zero for none */
} bf_program_call;

/* Waits for its end. If it fails, what it said becomes the error. */
BF_MUST_CHECK bool bf_program_run(const bf_program_call *, bf_error *);

/* ---- The schema ---- */

/* The version that this program works with: the highest number in schema/migrations/. */
int64_t bf_schema_latest(void);
/* Zero for an empty database. A version that cannot be migrated is an error. */
BF_MUST_CHECK bool bf_schema_version(bf_db *, int64_t *version, bf_error *);
/* Applies what is missing in one transaction, under a lock. `found` gets the version before. */
BF_MUST_CHECK bool bf_schema_migrate(bf_db *, int64_t *found, bf_error *);
/* Opens a database that is already at the latest version, for commands that do not migrate. */
bf_db *bf_schema_open(const bf_db_options *, bf_error *);
