/* Runs pg_dump into a temporary name, reads the dump back, names it, and then deletes those of the oldest
 * dumps that hold nothing of their own. */
#include "private.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define PARTIAL "benchfeed.partial"
#define NAME_FORMAT "benchfeed-%Y%m%dT%H%M%SZ.dump"
#define NAME_PATTERN "benchfeed-????????T??????Z.dump"
#define DUMP_MARK "PGDMP"

typedef struct {
  bf_backup *backup;
  bf_arena *arena;
  bf_error *error;
  const char *connection, *pg_dump, *pg_restore;
  int folder;
  char name[sizeof NAME_PATTERN];
  bf_dump_contents kept; /* of all dumps that stay, so far */
} job;

static bool succeeded(bool done, const char *action, const job *self) {
  return done || BF_FAIL(self->error, BF_ERROR_SYSTEM, "cannot %s %s: %s", action, self->backup->folder,
                         strerror(errno));
}

/* ---- Calling pg_dump ---- */

static void add_option(bf_buffer *text, const char *keyword, const char *value) {
  bf_buffer_format(text, "%s='", keyword);
  for (const char *at = value; *at; at++) {
    if (*at == '\'' || *at == '\\')
      bf_buffer_char(text, '\\');
    bf_buffer_char(text, *at);
  }
  bf_buffer_text(text, "' ");
}

/* What the user wrote, and where that led. Our libpq's defaults stay out, since an older pg_dump may not know
 * them. Every user can read a command's arguments, so the password goes into the environment. */
static const char *describe_connection(const char *url, const PGconn *connection, bf_arena *arena) {
  bf_buffer text = {0};
  PQconninfoOption *given = PQconninfoParse(bf_text_or(url, ""), NULL);
  for (const PQconninfoOption *option = given; option && option->keyword; option++)
    if (option->val && *option->dispchar != '*')
      add_option(&text, option->keyword, option->val);
  PQconninfoFree(given);
  add_option(&text, "host", PQhost(connection));
  add_option(&text, "hostaddr", PQhostaddr(connection));
  add_option(&text, "port", PQport(connection));
  add_option(&text, "user", PQuser(connection));
  add_option(&text, "dbname", PQdb(connection));
  setenv("PGPASSWORD", PQpass(connection), 1);
  return bf_buffer_finish(&text, arena);
}

/* The first that is not too old, so that a conda environment does not hide the system's. */
static const char *find_program(const job *self, const char *name, int *version) {
  bf_paths found = bf_program_find(self->arena, name, false);
  BF_EACH (path, found) {
    int its_version = bf_program_version(*path);
    if (!its_version || its_version >= *version) {
      *version = BF_MAX(*version, its_version);
      return *path;
    }
  }
  bf_error_set(self->error, BF_ERROR_SYSTEM,
               "cannot run %s: none of version %d or later is on the PATH or beside benchfeed. It comes with "
               "PostgreSQL's client",
               name, *version);
  return NULL;
}

/* pg_dump must be as new as the server, and pg_restore as new as pg_dump. */
static bool prepare(job *self, const bf_db_options *options) {
  PGconn *connection = bf_db_connect(options, self->error);
  if (!connection)
    return false;
  int version = PQserverVersion(connection) / 10000;
  self->connection = describe_connection(options->url, connection, self->arena);
  PQfinish(connection);
  self->pg_dump = find_program(self, "pg_dump", &version);
  if (self->pg_dump)
    self->pg_restore = find_program(self, "pg_restore", &version);
  return self->pg_restore;
}

/* A dump of the same second is not replaced: the database may have been emptied in between. */
static void choose_name(job *self) {
  time_t second = bf_time_now() / BF_SECOND;
  do {
    strftime(self->name, sizeof self->name, NAME_FORMAT, gmtime(&second));
    second++;
  } while (faccessat(self->folder, self->name, F_OK, 0) == 0);
  self->backup->path = bf_arena_format(self->arena, "%s/%s", self->backup->folder, self->name);
}

static bool add_dump(job *self) {
  const char *const make[] = {
      self->pg_dump, "--no-password", "--format=custom", "--schema=benchfeed", "--dbname", self->connection,
      NULL};
  const char *const read_back[] = {self->pg_restore, "--file=/dev/null", NULL};
  int folder = self->folder;
  choose_name(self);
  unlinkat(folder, PARTIAL, 0);
  int dump = openat(folder, PARTIAL, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (!succeeded(dump >= 0, "write in", self))
    return false;
  bool added =
      bf_program_run(&(bf_program_call){make, .output = dump}, self->error) &&
      succeeded(fsync(dump) == 0 && lseek(dump, 0, SEEK_SET) == 0, "write in", self) &&
      bf_program_run(&(bf_program_call){read_back, .input = dump}, self->error) &&
      succeeded(renameat(folder, PARTIAL, folder, self->name) == 0 && fsync(folder) == 0, "write in", self);
  self->backup->size = lseek(dump, 0, SEEK_END);
  close(dump);
  unlinkat(folder, PARTIAL, 0);
  return added;
}

/* ---- Deleting the oldest ---- */

/* Adds the dump's contents to those that are kept. Returns why it would have to stay, or NULL. The size
 * stands for what is not compared, such as raw replies. */
static const char *examine(job *self, const char *name) {
  int dump = openat(self->folder, name, O_RDONLY | O_CLOEXEC);
  if (dump < 0)
    return bf_arena_format(self->arena, "it cannot be read: %s", strerror(errno));
  const char *reason = NULL;
  char mark[sizeof DUMP_MARK] = "";
  bf_dump_contents contents = {0};
  bf_error error;
  bool is_no_dump = pread(dump, mark, strlen(DUMP_MARK), 0) >= 0 && !bf_text_equal(mark, DUMP_MARK);
  if (!is_no_dump && !bf_dump_read(self->pg_restore, dump, &contents, &error)) {
    reason = bf_arena_format(self->arena, "it cannot be read: %s", error.message);
  } else {
    size_t own = bf_dump_contents_add(&self->kept, &contents);
    if (own)
      reason =
          bf_arena_format(self->arena, "it has runs or board readings that the newer dumps lack (%zu)", own);
    else if (lseek(dump, 0, SEEK_END) > 2 * self->backup->size)
      reason = "it is more than twice as large as the new dump";
  }
  bf_buffer_free(&contents.hashes);
  close(dump);
  return reason;
}

static bool delete_unless_needed(job *self, const char *name) {
  const char *reason = examine(self, name);
  if (reason) {
    BF_LOG(BF_WARN, "backup.kept", BF_TEXT("file", name), BF_TEXT("reason", reason));
    return true;
  }
  self->backup->deleted++;
  return succeeded(unlinkat(self->folder, name, 0) == 0, "delete an old dump in", self);
}

static int is_dump(const struct dirent *entry) {
  return fnmatch(NAME_PATTERN, entry->d_name, 0) == 0;
}

/* The new dump is recognised by its name, since it need not sort last after the clock has gone back. */
static bool delete_oldest(job *self) {
  struct dirent **dumps = NULL;
  int count = scandirat(self->folder, ".", &dumps, is_dump, alphasort);
  bool fine = succeeded(count >= 0, "list", self), has_too_many = count > self->backup->keep;
  if (has_too_many)
    examine(self, self->name);
  int64_t place = 1;
  for (int i = count - 1; i >= 0; i--) {
    const char *name = dumps[i]->d_name;
    if (fine && has_too_many && !bf_text_equal(name, self->name)) {
      if (++place <= self->backup->keep)
        examine(self, name);
      else
        fine = delete_unless_needed(self, name);
    }
    free(dumps[i]);
  }
  free(dumps);
  return fine;
}

bool bf_backup_take(bf_backup *backup, const bf_db_options *options, bf_arena *arena, bf_error *error) {
  job self = {backup, arena, error};
  if (!prepare(&self, options) ||
      !succeeded(mkdir(backup->folder, S_IRWXU) == 0 || errno == EEXIST, "create", &self))
    return false;
  self.folder = open(backup->folder, O_DIRECTORY | O_CLOEXEC);
  if (!succeeded(self.folder >= 0, "open", &self))
    return false;
  /* A second backup waits for the first. */
  bool taken =
      succeeded(flock(self.folder, LOCK_EX) == 0, "lock", &self) && add_dump(&self) && delete_oldest(&self);
  close(self.folder);
  bf_buffer_free(&self.kept.hashes);
  return taken;
}
