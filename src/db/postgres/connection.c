/* Connects to PostgreSQL and runs statements. libpq is used without blocking, so that a silent server or a
 * stop request ends any wait. A connection whose state is unknown after that is closed, never reused. */

#include "db/postgres/postgres.h"
#include "postgres_files.h"

#include <ctype.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* Long enough to commit what is in hand, short enough to exit within two seconds of a signal. */
#define STOP_GRACE (800 * BF_MILLISECOND)
#define LEAST_PATIENCE (5 * BF_SECOND)

struct bf_db {
  PGconn *connection; /* NULL once its state is unknown */
  bf_duration patience;
  int64_t row_count;
  int unanswered; /* statements from bf_db_send(); while there are any, libpq is in pipeline mode */
  bf_arena arena;
  BF_LIST(const char *) prepared;
  /* A pooler may run each transaction in another session, which other clients use too. So nothing is
   * prepared there, and each transaction makes its own settings. */
  bool is_pooled;
  bf_buffer local_settings;
};

/* ---- Connecting ---- */

enum { MAX_KEYWORDS = 10 };

/* Only libpq's blocking connect honours connect_timeout, and so moves on from a silent host to the next. It
 * runs on a thread of its own, so that a stop request need not wait for it. Whichever thread finishes last
 * frees the attempt. */
typedef struct {
  bf_arena arena;
  const char *keywords[MAX_KEYWORDS], *values[MAX_KEYWORDS];
  size_t count;
  PGconn *connection;
  int done_fd;
  atomic_int holders;
} attempt;

void bf_db_set_error(bf_error *error, bf_error_kind kind, const char *message) {
  bf_buffer line = {0};
  for (; *message; message++)
    if (!isspace((unsigned char)*message))
      bf_buffer_char(&line, *message);
    else if (message[1] && !isspace((unsigned char)message[1]))
      bf_buffer_char(&line, ' ');
  bf_error_set(error, kind, "%s", bf_buffer_string(&line));
  bf_buffer_free(&line);
}

static void set(attempt *self, const char *keyword, const char *value) {
  self->keywords[self->count] = keyword;
  self->values[self->count++] = bf_arena_text(&self->arena, value);
}

static bool names_database(const char *url) {
  if (getenv("PGDATABASE") || getenv("PGSERVICE"))
    return true;
  if (!url)
    return false;
  PQconninfoOption *options = PQconninfoParse(url, NULL);
  if (!options)
    return true; /* what is no connection string is a database's name */
  bool named = false;
  for (const PQconninfoOption *option = options; option->keyword; option++) {
    bool is_name = !strcmp(option->keyword, "dbname") || !strcmp(option->keyword, "service");
    if (is_name && option->val && *option->val)
      named = true;
  }
  PQconninfoFree(options);
  return named;
}

/* Later keywords win, and only the first dbname is expanded as a URL. */
static void set_keywords(attempt *self, const bf_db_options *options) {
  set(self, "fallback_application_name", "benchfeed");
  if (!getenv("PGCONNECT_TIMEOUT"))
    set(self, "connect_timeout", "5");
  set(self, "password", options->password);
  set(self, "dbname", options->url);
  if (!names_database(options->url))
    set(self, "dbname", "benchfeed");
  set(self, "client_encoding", "UTF8");
  if (options->writes)
    set(self, "target_session_attrs", "read-write");
}

static void release_attempt(attempt *self) {
  if (atomic_fetch_sub(&self->holders, 1) > 1)
    return;
  PQfinish(self->connection);
  close(self->done_fd);
  bf_arena_free(&self->arena);
  free(self);
}

static void *connect_blocking(void *argument) {
  attempt *self = argument;
  self->connection = PQconnectdbParams(self->keywords, self->values, 1);
  eventfd_write(self->done_fd, 1);
  release_attempt(self);
  return NULL;
}

static const char *advice_on(const char *url) {
  if (!url)
    return "No database is configured: run `benchfeed local start` for one of your own, or name one with "
           "--database or BENCHFEED_DATABASE";
  if (bf_text_starts_with(url, "postgresql:///") && strstr(url, BF_LOCAL_LOGIN))
    return "If it is your own PostgreSQL, `benchfeed local start` starts it again";
  return "Check that PostgreSQL is running, that the role and the database exist, and that --database or "
         "BENCHFEED_DATABASE points to them";
}

static PGconn *take_connection(attempt *self, const char *url, bf_error *error) {
  PGconn *connection = self->connection;
  if (PQstatus(connection) == CONNECTION_OK) {
    self->connection = NULL;
    return connection;
  }
  bf_db_set_error(error, BF_ERROR_DB_DOWN, PQerrorMessage(connection));
  bf_error_set(error, BF_ERROR_DB_DOWN, "cannot connect to the database: %s. %s", error->message,
               advice_on(url));
  return NULL;
}

PGconn *bf_db_connect(const bf_db_options *options, bf_error *error) {
  attempt *self = bf_alloc(sizeof *self);
  set_keywords(self, options);
  self->done_fd = eventfd(0, EFD_CLOEXEC);
  self->holders = 2;
  PGconn *connection = NULL;
  pthread_t thread;
  if (self->done_fd < 0 || pthread_create(&thread, NULL, connect_blocking, self) != 0) {
    self->holders = 1;
    bf_error_set(error, BF_ERROR_DB_DOWN, "cannot connect to the database: out of threads or files");
  } else if (bf_wait(self->done_fd, POLLIN, BF_NEVER, 0) == BF_WAIT_READY) {
    pthread_join(thread, NULL);
    connection = take_connection(self, options->url, error);
  } else {
    pthread_detach(thread);
    bf_error_set(error, BF_ERROR_INTERRUPTED, "interrupted");
  }
  release_attempt(self);
  return connection;
}

bf_db_options bf_db_options_from(const bf_config *config, bool writes) {
  return (bf_db_options){config->settings.database, config->password, writes, config->settings.timeout};
}

/* ---- Waiting for an answer ---- */

/* Returns false, for the caller to pass on. */
static bool abandon(bf_db *db) {
  PQfinish(db->connection);
  db->connection = NULL;
  return false;
}

static bool lost(bf_db *db, bf_error *error) {
  const char *cause = "it is closed";
  if (db->connection)
    cause = PQerrorMessage(db->connection);
  bf_db_set_error(error, BF_ERROR_DB_DOWN, cause);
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

/* The first two characters of an SQLSTATE say whether a value, the role or the server is at fault. */
static bf_error_kind classify(const char *state) {
  static const char *const values[] = {"21", "22", "23", "54"}; /* bad data, constraints, limits */
  static const char *const refusals[] = {"0A", "3F", "42"};     /* missing features, names and privileges */
  char class[3] = {0};
  if (state)
    strncpy(class, state, 2);
  if (bf_text_choice(class, values, BF_COUNT(values)) >= 0)
    return BF_ERROR_DB_VALUE;
  if (bf_text_choice(class, refusals, BF_COUNT(refusals)) >= 0)
    return BF_ERROR_DB_REFUSED;
  return BF_ERROR_DB_DOWN;
}

static bool check_result(bf_db *db, PGresult *result, bf_error *error) {
  if (PQresultStatus(result) != PGRES_FATAL_ERROR) {
    db->row_count = strtoll(PQcmdTuples(result), NULL, 10);
    return true;
  }
  const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  if (!message)
    message = PQresultErrorMessage(result);
  bf_db_set_error(error, classify(PQresultErrorField(result, PG_DIAG_SQLSTATE)), message);
  bf_error_wrap(error, "the database failed");
  return false;
}

/* Reads to the end of the answer even after an error, so that the connection stays usable. */
static bool receive(bf_db *db, bf_record_reader reader, void *context, bf_error *error) {
  bool succeeded = flush(db, error);
  bf_error ignored;
  while (db->connection) {
    if (PQisBusy(db->connection)) {
      if (!succeeded)
        error = &ignored; /* the first error is the cause */
      if (!await(db, POLLIN, error))
        succeeded = false;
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

/* Reads the answers to what bf_db_send() has sent. Each ends with a result that stands for its sync. */
static bool receive_unanswered(bf_db *db, bf_error *error) {
  bool succeeded = true;
  bf_error ignored;
  while (db->connection && db->unanswered) {
    if (!succeeded)
      error = &ignored; /* the first error is the cause */
    if (PQstatus(db->connection) != CONNECTION_OK)
      return lost(db, error);
    if (PQisBusy(db->connection)) {
      succeeded &= await(db, POLLIN, error);
      continue;
    }
    PGresult *result = PQgetResult(db->connection);
    if (result && PQresultStatus(result) == PGRES_PIPELINE_SYNC)
      db->unanswered--;
    else if (result)
      succeeded &= check_result(db, result, error);
    PQclear(result);
  }
  if (db->connection && !PQexitPipelineMode(db->connection))
    return lost(db, error);
  return succeeded;
}

/* ---- Statements ---- */

/* Behind a pooler, the next statement starts a transaction that has none of our settings. */
static bool lacks_settings(const bf_db *db) {
  return db->local_settings.size && PQtransactionStatus(db->connection) == PQTRANS_IDLE;
}

/* The statements of one message share a transaction, which a BEGIN among them keeps open. */
bool bf_db_script(bf_db *db, const char *sql, bf_error *error) {
  if (!receive_unanswered(db, error))
    return false;
  bf_buffer with_settings = {0};
  if (lacks_settings(db)) {
    bf_buffer_format(&with_settings, "%s%s", db->local_settings.data, sql);
    sql = with_settings.data;
  }
  bool sent = PQsendQuery(db->connection, sql);
  bf_buffer_free(&with_settings);
  if (!sent)
    return lost(db, error);
  return receive(db, NULL, NULL, error);
}

bool bf_db_configure(bf_db *db, const char *sql, bf_error *error) {
  if (!db->is_pooled)
    return bf_db_script(db, sql, error);
  for (const char *at = sql; (at = strstr(at, "SET "));) {
    at += strlen("SET ");
    /* A default comes too late for the transaction that sets it. */
    if (bf_text_starts_with(at, "default_transaction_"))
      at += strlen("default_");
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
  if (!receive_unanswered(db, error))
    return false;
  if (!PQsendPrepare(db->connection, name, sql, params->count, params->types))
    return lost(db, error);
  if (!receive(db, NULL, NULL, error))
    return false;
  BF_PUSH(&db->arena, db->prepared, sql);
  return true;
}

static bool send_statement(bf_db *db, const char *sql, const bf_params *params, bool in_pipeline,
                           bf_error *error) {
  char name[24];
  if (!db->is_pooled && !prepare(db, sql, params, name, error))
    return false;
  if (in_pipeline && !PQenterPipelineMode(db->connection))
    return lost(db, error);
  bf_arena arena = {0};
  size_t count = (size_t)params->count;
  const char **values = bf_arena_alloc(&arena, count * sizeof *values);
  int *sizes = bf_arena_alloc(&arena, count * sizeof *sizes);
  int *binary = bf_arena_alloc(&arena, count * sizeof *binary);
  for (size_t i = 0; i < count; i++) {
    values[i] = params->values[i].data;
    sizes[i] = (int)params->values[i].size;
    binary[i] = 1;
  }
  bool sent;
  if (db->is_pooled)
    sent = PQsendQueryParams(db->connection, sql, params->count, params->types, values, sizes, binary, 1);
  else
    sent = PQsendQueryPrepared(db->connection, name, params->count, values, sizes, binary, 1);
  bf_arena_free(&arena);
  if (in_pipeline)
    sent = sent && PQpipelineSync(db->connection);
  else
    sent = sent && PQsetSingleRowMode(db->connection);
  return sent || lost(db, error);
}

bool bf_db_query(bf_db *db, const char *sql, bf_params *params, bf_record_reader reader, void *context,
                 bf_error *error) {
  bf_params none = {0};
  if (!params)
    params = &none;
  bool own_transaction = lacks_settings(db);
  bool begun = !own_transaction || bf_db_script(db, "BEGIN", error);
  bool sent = begun && receive_unanswered(db, error) && send_statement(db, sql, params, false, error);
  bf_params_free(params);
  bool succeeded = sent && receive(db, reader, context, error);
  if (!own_transaction || !db->connection)
    return succeeded;
  int64_t row_count = db->row_count;
  succeeded = bf_db_end(db, succeeded, error);
  db->row_count = row_count;
  return succeeded;
}

bool bf_db_send(bf_db *db, const char *sql, bf_params *params, bf_error *error) {
  if (PQtransactionStatus(db->connection) == PQTRANS_IDLE)
    return bf_db_query(db, sql, params, NULL, NULL, error);
  bool sent = send_statement(db, sql, params, true, error);
  bf_params_free(params);
  db->unanswered += sent;
  return sent && flush(db, error);
}

int64_t bf_db_row_count(const bf_db *db) {
  return db->row_count;
}

bool bf_db_end(bf_db *db, bool succeeded, bf_error *error) {
  bf_error ignored;
  succeeded &= receive_unanswered(db, succeeded ? error : &ignored);
  /* COMMIT after an error reports success and rolls back. */
  if (succeeded && PQtransactionStatus(db->connection) == PQTRANS_INERROR)
    succeeded = BF_FAIL(error, BF_ERROR_DB_VALUE, "the transaction had failed before its commit");
  if (succeeded)
    return bf_db_script(db, "COMMIT", error);
  if (db->connection && !bf_db_script(db, "ROLLBACK", &ignored))
    abandon(db);
  return false;
}

/* ---- Opening and closing ---- */

static void ignore_notice(void *context, const char *message) {
  (void)context;
  (void)message;
}

static bool is_new_enough(const bf_db *db, bf_error *error) {
  int major = PQserverVersion(db->connection) / 10000;
  if (major >= BF_OLDEST_POSTGRESQL)
    return true;
  return BF_FAIL(error, BF_ERROR_DB_REFUSED,
                 "the server is PostgreSQL %d, and benchfeed needs %d or later; upgrade it, or run "
                 "`benchfeed local start` with a newer one",
                 major, BF_OLDEST_POSTGRESQL);
}

static bool is_utf8(const bf_db *db, bf_error *error) {
  const char *encoding = PQparameterStatus(db->connection, "server_encoding");
  if (bf_text_equal(encoding, "UTF8"))
    return true;
  if (!encoding)
    encoding = "unknown";
  return BF_FAIL(error, BF_ERROR_DB_REFUSED,
                 "the database's encoding is %s, and benchfeed needs UTF-8; create one with "
                 "`createdb --encoding=UTF8 --locale=C --template=template0 benchfeed`",
                 encoding);
}

/* A pooler gives itself away by announcing a process id that is not the server's. The query that finds this
 * out must itself be safe behind one. */
static bool start_session(bf_db *db, bf_error *error) {
  int64_t backend = 0;
  db->is_pooled = true;
  if (!bf_db_query(db, bf_sql_backend, NULL, bf_db_read_integer, &backend, error))
    return false;
  db->is_pooled = backend != PQbackendPID(db->connection);
  const char *settings = bf_sql_watch_client;
  if (db->is_pooled)
    settings = bf_sql_mark_pooled;
  return bf_db_configure(db, settings, error) && bf_db_configure(db, bf_sql_start_session, error);
}

bf_db *bf_db_open(const bf_db_options *options, bf_error *error) {
  PGconn *connection = bf_db_connect(options, error);
  if (!connection)
    return NULL;
  bf_db *db = bf_alloc(sizeof *db);
  *db = (bf_db){.connection = connection, .patience = BF_MAX(options->patience, LEAST_PATIENCE)};
  PQsetNoticeProcessor(connection, ignore_notice, NULL);
  PQsetnonblocking(connection, 1);
  if (is_new_enough(db, error) && is_utf8(db, error) && start_session(db, error))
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
