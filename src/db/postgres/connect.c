#include "db/postgres/postgres.h"

#include <ctype.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum { MAX_KEYWORDS = 10 };

/* Only libpq's blocking connect honours connect_timeout, and so moves on from a silent host to the next. It
 * runs on a thread that a stop request can leave behind; whichever side is last frees the attempt. */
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
  bool named = !options; /* then it is a database's name itself */
  for (const PQconninfoOption *option = options; option && option->keyword; option++)
    named |= option->val && *option->val &&
             (!strcmp(option->keyword, "dbname") || !strcmp(option->keyword, "service"));
  PQconninfoFree(options);
  return named;
}

/* Later keywords win, and only the first dbname is expanded as a URL. */
static void describe(attempt *self, const bf_db_options *options) {
  set(self, "fallback_application_name", "benchfeed");
  set(self, "connect_timeout", getenv("PGCONNECT_TIMEOUT") ? NULL : "5");
  set(self, "password", options->password);
  set(self, "dbname", options->url);
  set(self, "dbname", names_database(options->url) ? NULL : "benchfeed");
  set(self, "client_encoding", "UTF8");
  set(self, "target_session_attrs", options->writes ? "read-write" : NULL);
}

static void let_go(attempt *self) {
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
  let_go(self);
  return NULL;
}

static PGconn *take_connection(attempt *self, bf_error *error) {
  PGconn *connection = self->connection;
  if (PQstatus(connection) == CONNECTION_OK) {
    self->connection = NULL;
    return connection;
  }
  bf_db_set_error(error, BF_ERROR_DB_DOWN, PQerrorMessage(connection));
  bf_error_set(error, BF_ERROR_DB_DOWN,
               "cannot connect to the database: %s. Check that PostgreSQL is running, that the role and the "
               "database exist, and that --database or BENCHFEED_DATABASE points to them",
               error->message);
  return NULL;
}

PGconn *bf_db_connect(const bf_db_options *options, bf_error *error) {
  attempt *self = bf_alloc(sizeof *self);
  describe(self, options);
  self->done_fd = eventfd(0, EFD_CLOEXEC);
  self->holders = 2;
  PGconn *connection = NULL;
  pthread_t thread;
  if (self->done_fd < 0 || pthread_create(&thread, NULL, connect_blocking, self) != 0) {
    self->holders = 1;
    bf_error_set(error, BF_ERROR_DB_DOWN, "cannot connect to the database: out of threads or files");
  } else if (bf_wait(self->done_fd, POLLIN, BF_NEVER, 0) == BF_WAIT_READY) {
    pthread_join(thread, NULL);
    connection = take_connection(self, error);
  } else {
    pthread_detach(thread);
    bf_error_set(error, BF_ERROR_INTERRUPTED, "interrupted");
  }
  let_go(self);
  return connection;
}
