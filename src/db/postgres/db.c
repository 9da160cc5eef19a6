#include "db/postgres/postgres.h"
#include "postgres_files.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Long enough to commit what is in hand, short enough to exit within two seconds of a signal. */
#define STOP_GRACE (800 * BF_MILLISECOND)
#define LEAST_PATIENCE (5 * BF_SECOND)

struct bf_db {
  PGconn *connection; /* NULL once its state is unknown */
  bf_duration patience;
  int64_t row_count;
  bf_arena arena;
  BF_LIST(const char *) prepared;
  /* A pooler may run each transaction in another session, which other clients use too. So nothing is
   * prepared there, and each transaction makes its own settings. */
  bool is_pooled;
  bf_buffer local_settings;
};

static bool abandon(bf_db *db) {
  PQfinish(db->connection);
  db->connection = NULL;
  return false;
}

static bool lost(bf_db *db, bf_error *error) {
  bf_db_set_error(error, BF_ERROR_DB_DOWN, db->connection ? PQerrorMessage(db->connection) : "it is closed");
  bf_error_wrap(error, "lost the connection to the database");
  return abandon(db);
}

static bool await(bf_db *db, short events, bf_error *error) {
  switch (bf_wait(PQsocket(db->connection), events, bf_time_monotonic() + db->patience, STOP_GRACE)) {
  case BF_WAIT_READY:
    return PQconsumeInput(db->connection) || lost(db, error);
  case BF_WAIT_TIMED_OUT:
    bf_error_set(error, BF_ERROR_DB_DOWN, "the database did not answer within %s",
                 bf_duration_format(db->patience).text);
    return abandon(db);
  default:
    bf_error_set(error, BF_ERROR_INTERRUPTED, "interrupted");
    return abandon(db);
  }
}

static bool flush(bf_db *db, bf_error *error) {
  int pending;
  while ((pending = PQflush(db->connection)) == 1)
    if (!await(db, POLLIN | POLLOUT, error))
      return false;
  return pending == 0 || lost(db, error);
}

/* By SQLSTATE class: data, constraints and limits; then privileges, names and unsupported features. */
static bf_error_kind classify(const char *state) {
  static const char *const values[] = {"21", "22", "23", "54"}, *const refusals[] = {"0A", "3F", "42"};
  char class[3] = {0};
  strncpy(class, state ? state : "", 2);
  if (bf_text_choice(class, values, BF_COUNT(values)) >= 0)
    return BF_ERROR_DB_VALUE;
  return bf_text_choice(class, refusals, BF_COUNT(refusals)) >= 0 ? BF_ERROR_DB_REFUSED : BF_ERROR_DB_DOWN;
}

static bool check_result(bf_db *db, PGresult *result, bf_error *error) {
  if (PQresultStatus(result) != PGRES_FATAL_ERROR) {
    db->row_count = strtoll(PQcmdTuples(result), NULL, 10);
    return true;
  }
  const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  bf_db_set_error(error, classify(PQresultErrorField(result, PG_DIAG_SQLSTATE)),
                  message ? message : PQresultErrorMessage(result));
  bf_error_wrap(error, "the database failed");
  return false;
}

static bool receive(bf_db *db, bf_record_reader reader, void *context, bf_error *error) {
  bool succeeded = flush(db, error);
  bf_error later;
  while (db->connection) {
    if (PQisBusy(db->connection)) {
      succeeded = await(db, POLLIN, succeeded ? error : &later) && succeeded;
      continue;
    }
    PGresult *result = PQgetResult(db->connection);
    if (!result)
      break;
    succeeded = succeeded && check_result(db, result, error);
    for (int row = 0; succeeded && reader && db->connection && row < PQntuples(result); row++)
      if (!reader(&(bf_record){result, row, 0}, context))
        abandon(db);
    PQclear(result);
  }
  return succeeded;
}

static bool lacks_settings(const bf_db *db) {
  return db->local_settings.size && PQtransactionStatus(db->connection) == PQTRANS_IDLE;
}

/* The statements of one message share a transaction, which a BEGIN among them keeps open. */
bool bf_db_script(bf_db *db, const char *sql, bf_error *error) {
  bf_buffer with_settings = {0};
  if (lacks_settings(db))
    bf_buffer_format(&with_settings, "%s%s", db->local_settings.data, sql);
  bool sent = PQsendQuery(db->connection, with_settings.size ? with_settings.data : sql) || lost(db, error);
  bf_buffer_free(&with_settings);
  return sent && receive(db, NULL, NULL, error);
}

bool bf_db_configure(bf_db *db, const char *sql, bf_error *error) {
  if (!db->is_pooled)
    return bf_db_script(db, sql, error);
  for (const char *at = sql; (at = strstr(at, "SET "));) {
    at += strlen("SET ");
    /* A default comes too late for the transaction that sets it. */
    at += bf_text_starts_with(at, "default_transaction_") ? strlen("default_") : 0;
    bf_buffer_format(&db->local_settings, "SET LOCAL %.*s;", (int)strcspn(at, ";"), at);
  }
  return true;
}

bool bf_db_is_pooled(const bf_db *db) {
  return db->is_pooled;
}

static bool prepare(bf_db *db, const char *sql, const bf_params *params, char name[static 24],
                    bf_error *error) {
  size_t index = 0;
  while (index < db->prepared.count && db->prepared.items[index] != sql)
    index++;
  snprintf(name, 24, "s%zu", index);
  if (index < db->prepared.count)
    return true;
  if (!PQsendPrepare(db->connection, name, sql, params->count, params->types))
    return lost(db, error);
  if (!receive(db, NULL, NULL, error))
    return false;
  BF_PUSH(&db->arena, db->prepared, sql);
  return true;
}

static bool send_statement(bf_db *db, const char *sql, const bf_params *params, bf_error *error) {
  char name[24];
  if (!db->is_pooled && !prepare(db, sql, params, name, error))
    return false;
  const char *values[BF_MAX_PARAMS];
  int sizes[BF_MAX_PARAMS], binary[BF_MAX_PARAMS];
  for (int i = 0; i < params->count; i++) {
    values[i] = params->values[i].data;
    sizes[i] = (int)params->values[i].size;
    binary[i] = 1;
  }
  int sent =
      db->is_pooled
          ? PQsendQueryParams(db->connection, sql, params->count, params->types, values, sizes, binary, 1)
          : PQsendQueryPrepared(db->connection, name, params->count, values, sizes, binary, 1);
  return (sent && PQsetSingleRowMode(db->connection)) || lost(db, error);
}

bool bf_db_query(bf_db *db, const char *sql, bf_params *params, bf_record_reader reader, void *context,
                 bf_error *error) {
  bf_params none = {0};
  params = params ? params : &none;
  bool own_transaction = lacks_settings(db);
  bool sent =
      (!own_transaction || bf_db_script(db, "BEGIN", error)) && send_statement(db, sql, params, error);
  bf_params_free(params);
  bool succeeded = sent && receive(db, reader, context, error);
  if (!own_transaction || !db->connection)
    return succeeded;
  int64_t row_count = db->row_count;
  succeeded = bf_db_end(db, succeeded, error);
  db->row_count = row_count;
  return succeeded;
}

int64_t bf_db_row_count(const bf_db *db) {
  return db->row_count;
}

bool bf_db_end(bf_db *db, bool succeeded, bf_error *error) {
  bf_error ignored;
  /* COMMIT after an error reports success and rolls back. */
  if (succeeded && PQtransactionStatus(db->connection) == PQTRANS_INERROR)
    succeeded = BF_FAIL(error, BF_ERROR_DB_VALUE, "the transaction had failed before its commit");
  if (succeeded)
    return bf_db_script(db, "COMMIT", error);
  if (db->connection && !bf_db_script(db, "ROLLBACK", &ignored))
    abandon(db);
  return false;
}

static void ignore_notice(void *context, const char *message) {
  (void)context;
  (void)message;
}

static bool is_utf8(const bf_db *db, bf_error *error) {
  const char *encoding = PQparameterStatus(db->connection, "server_encoding");
  return bf_text_equal(encoding, "UTF8") ||
         BF_FAIL(error, BF_ERROR_DB_REFUSED,
                 "the database's encoding is %s, and benchfeed needs UTF-8; create one with "
                 "`createdb --encoding=UTF8 --locale=C --template=template0 benchfeed`",
                 encoding ? encoding : "unknown");
}

/* A pooler makes up the process id that it announces. Until that is known, one is assumed. */
static bool start_session(bf_db *db, bf_error *error) {
  int64_t backend = 0;
  db->is_pooled = true;
  if (!bf_db_query(db, bf_sql_backend, NULL, bf_db_read_integer, &backend, error))
    return false;
  db->is_pooled = backend != PQbackendPID(db->connection);
  return bf_db_configure(db, db->is_pooled ? bf_sql_mark_pooled : bf_sql_watch_client, error) &&
         bf_db_configure(db, bf_sql_start_session, error);
}

bf_db *bf_db_open(const bf_db_options *options, bf_error *error) {
  PGconn *connection = bf_db_connect(options, error);
  if (!connection)
    return NULL;
  bf_db *db = bf_alloc(sizeof *db);
  *db = (bf_db){.connection = connection, .patience = BF_MAX(options->patience, LEAST_PATIENCE)};
  PQsetNoticeProcessor(connection, ignore_notice, NULL);
  PQsetnonblocking(connection, 1);
  if (is_utf8(db, error) && start_session(db, error))
    return db;
  bf_db_close(db);
  return NULL;
}

void bf_db_close(bf_db *db) {
  if (!db)
    return;
  PQfinish(db->connection);
  bf_arena_free(&db->arena);
  bf_buffer_free(&db->local_settings);
  free(db);
}

bf_duration bf_db_set_patience(bf_db *db, bf_duration patience) {
  bf_duration previous = db->patience;
  db->patience = patience;
  return previous;
}

bool bf_db_read_integer(bf_record *record, void *context) {
  *(int64_t *)context = bf_record_integer(record);
  return true;
}
