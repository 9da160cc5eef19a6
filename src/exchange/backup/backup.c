/* Runs pg_dump into a temporary name, reads the dump back, names it, and then deletes the oldest dumps. */
#include "exchange/backup/backup.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <spawn.h>

#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PARTIAL "benchfeed.partial"
#define NAME_FORMAT "benchfeed-%Y%m%dT%H%M%SZ.dump"
#define NAME_PATTERN "benchfeed-????????T??????Z.dump"

static bool succeeded(bool done, const char *action, const bf_backup *self, bf_error *error) {
  return done || BF_FAIL(error, BF_ERROR_SYSTEM, "cannot %s %s: %s", action, self->folder, strerror(errno));
}

static void add_option(bf_buffer *text, const PQconninfoOption *option) {
  bf_buffer_format(text, "%s='", option->keyword);
  for (const char *at = option->val; *at; at++) {
    if (*at == '\'' || *at == '\\')
      bf_buffer_char(text, '\\');
    bf_buffer_char(text, *at);
  }
  bf_buffer_text(text, "' ");
}

/* The settings of a connection that worked. Every user can read a command's arguments, so the password goes
 * into the environment. */
static const char *describe_connection(const bf_db_options *options, bf_arena *arena, bf_error *error) {
  PGconn *connection = bf_db_connect(options, error);
  if (!connection)
    return NULL;
  bf_buffer text = {0};
  PQconninfoOption *all = PQconninfo(connection);
  for (const PQconninfoOption *option = all; option->keyword; option++)
    if (option->val && *option->val && *option->dispchar != '*')
      add_option(&text, option);
  setenv("PGPASSWORD", PQpass(connection), 1);
  PQconninfoFree(all);
  PQfinish(connection);
  return bf_buffer_finish(&text, arena);
}

/* Runs a tool with the dump as one of its streams. What it says becomes the error. */
static bool run_tool(const char *const *arguments, int dump, int stream, bf_error *error) {
  int messages = memfd_create("messages", MFD_CLOEXEC), status = -1;
  pid_t child;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, dump, stream);
  posix_spawn_file_actions_adddup2(&streams, messages, STDERR_FILENO);
  int failure = posix_spawnp(&child, *arguments, &streams, NULL, (char *const *)arguments, environ);
  posix_spawn_file_actions_destroy(&streams);
  char said[sizeof error->message] = "";
  if (failure) {
    bf_error_set(error, BF_ERROR_SYSTEM, "cannot run %s, which comes with PostgreSQL's client: %s",
                 *arguments, strerror(failure));
  } else if (waitpid(child, &status, 0) < 0 || status) {
    bf_db_set_error(error, BF_ERROR_SYSTEM,
                    pread(messages, said, sizeof said - 1, 0) > 0 ? said : "no message");
    bf_error_wrap(error, "%s failed", *arguments);
  }
  close(messages);
  return status == 0;
}

static bool add_dump(bf_backup *self, int folder, const char *name, const char *connection, bf_error *error) {
  const char *const make[] = {
      "pg_dump", "--no-password", "--format=custom", "--schema=benchfeed", "--dbname", connection, NULL};
  const char *const read_back[] = {"pg_restore", "--file=/dev/null", NULL};
  unlinkat(folder, PARTIAL, 0);
  int dump = openat(folder, PARTIAL, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (!succeeded(dump >= 0, "write in", self, error))
    return false;
  bool added =
      run_tool(make, dump, STDOUT_FILENO, error) &&
      succeeded(fsync(dump) == 0 && lseek(dump, 0, SEEK_SET) == 0, "write in", self, error) &&
      run_tool(read_back, dump, STDIN_FILENO, error) &&
      succeeded(renameat(folder, PARTIAL, folder, name) == 0 && fsync(folder) == 0, "write in", self, error);
  self->size = lseek(dump, 0, SEEK_END);
  close(dump);
  unlinkat(folder, PARTIAL, 0);
  return added;
}

static int is_dump(const struct dirent *entry) {
  return fnmatch(NAME_PATTERN, entry->d_name, 0) == 0;
}

/* A database that was emptied by mistake must not push out the dumps that could restore it. */
static bool delete_dump(bf_backup *self, int folder, const char *name, bf_error *error) {
  struct stat old;
  if (fstatat(folder, name, &old, 0) == 0 && old.st_size > 2 * self->size) {
    BF_LOG(BF_WARN, "backup.kept", BF_TEXT("file", name),
           BF_TEXT("reason", "it is more than twice as large as the new dump"));
    return true;
  }
  self->deleted++;
  return succeeded(unlinkat(folder, name, 0) == 0, "delete an old dump in", self, error);
}

/* The new dump is recognised by its name, since it need not sort last after the clock has gone back. */
static bool delete_oldest(bf_backup *self, int folder, const char *new_name, bf_error *error) {
  struct dirent **dumps = NULL;
  int count = scandirat(folder, ".", &dumps, is_dump, alphasort);
  bool fine = succeeded(count >= 0, "list", self, error);
  int64_t kept = 1;
  for (int i = count - 1; i >= 0; i--) {
    if (fine && !bf_text_equal(dumps[i]->d_name, new_name) && ++kept > self->keep)
      fine = delete_dump(self, folder, dumps[i]->d_name, error);
    free(dumps[i]);
  }
  free(dumps);
  return fine;
}

bool bf_backup_take(bf_backup *self, const bf_db_options *options, bf_arena *arena, bf_error *error) {
  char name[sizeof NAME_PATTERN];
  strftime(name, sizeof name, NAME_FORMAT, gmtime(&(time_t){bf_time_now() / BF_SECOND}));
  self->path = bf_arena_format(arena, "%s/%s", self->folder, name);
  const char *connection = describe_connection(options, arena, error);
  if (!connection || !succeeded(mkdir(self->folder, S_IRWXU) == 0 || errno == EEXIST, "create", self, error))
    return false;
  int folder = open(self->folder, O_DIRECTORY | O_CLOEXEC);
  if (!succeeded(folder >= 0, "open", self, error))
    return false;
  /* A second backup waits for the first. */
  bool taken = succeeded(flock(folder, LOCK_EX) == 0, "lock", self, error) &&
               add_dump(self, folder, name, connection, error) && delete_oldest(self, folder, name, error);
  close(folder);
  return taken;
}
