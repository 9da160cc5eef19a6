/* Creates, starts and stops the user's own PostgreSQL. local.h describes its folder. */
#include "db/local/local.h"
#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <grp.h>
#include <libgen.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOCKET "/.s.PGSQL.5432"
#define GLANCE (20 * BF_MILLISECOND)
/* Recovery after a crash can take long on a network's disk. */
#define LONGEST_WAIT (5 * BF_MINUTE)
/* The processes of a server that was killed notice it and end within this time. */
#define WAIT_FOR_ORPHANS (5 * BF_SECOND)

enum { LARGEST_FILE = 4096, MOST_SOCKET_FOLDERS = 100, FIRST_FREE_FD = 3, MOST_INHERITED_FDS = 1024 };

typedef struct {
  bf_local *local;
  bf_arena *arena;
  bf_error *error;
  const char *home;   /* DIR/postgres */
  const char *inside; /* the same, as the server's user can reach it */
  int home_fd, busy, running;
  const char *programs; /* the folder of postgres and initdb */
  const char *socket_folder;
} server;

static bool cannot(const server *self, const char *action, const char *path) {
  return BF_FAIL(self->error, BF_ERROR_DB_REFUSED, "cannot %s %s: %s", action, path, strerror(errno));
}

static const char *file(const server *self, const char *name) {
  return bf_arena_format(self->arena, "%s/%s", self->inside, name);
}

/* Empty if the file or the line is missing. */
static const char *line_of(const server *self, const char *name, int number) {
  bf_buffer text = {0};
  bf_error ignored;
  (void)!bf_read_text_file(file(self, name), LARGEST_FILE, &text, &ignored);
  bf_bytes rest = bf_buffer_bytes(&text), line = {""};
  while (number--)
    line = bf_bytes_trim_end(bf_bytes_take_line(&rest));
  const char *copy = bf_arena_copy(self->arena, line.data, line.size);
  bf_buffer_free(&text);
  return copy;
}

/* ---- The folder and its user ---- */

/* PostgreSQL refuses to run as root, so root gives the folder to another user and acts as that one. The user
 * may be unable to walk down to it, as under /root. A folder that is already open needs no such walk. */
static bool leave_root(server *self, struct stat *home) {
  if (home->st_uid == 0) {
    const struct passwd *user = getpwnam("postgres");
    if (!user)
      user = getpwnam("nobody");
    if (!user)
      return BF_FAIL(self->error, BF_ERROR_DB_REFUSED,
                     "PostgreSQL does not run as root, and there is no user postgres or nobody to run it as");
    if (fchown(self->home_fd, user->pw_uid, user->pw_gid) != 0 || fstat(self->home_fd, home) != 0)
      return cannot(self, "change the owner of", self->home);
  }
  self->inside = bf_arena_format(self->arena, "/proc/self/fd/%d", self->home_fd);
  if (setgroups(0, NULL) != 0 || setresgid(home->st_gid, home->st_gid, 0) != 0 ||
      setresuid(home->st_uid, home->st_uid, 0) != 0)
    return cannot(self, "become the owner of", self->home);
  return true;
}

static bool open_home(server *self) {
  char *dir = realpath(self->local->dir, NULL);
  if (!dir)
    return cannot(self, "open", self->local->dir);
  self->local->dir = bf_arena_text(self->arena, dir);
  free(dir);
  self->inside = self->home = bf_arena_format(self->arena, "%s/postgres", self->local->dir);
  self->home_fd = open(self->home, O_DIRECTORY | O_CLOEXEC);
  struct stat home;
  if (self->home_fd < 0 || fstat(self->home_fd, &home) != 0)
    return cannot(self, "open", self->home);
  if (geteuid() == 0 && !leave_root(self, &home))
    return false;
  if (home.st_uid != geteuid())
    return BF_FAIL(self->error, BF_ERROR_DB_REFUSED, "%s belongs to another user; run this as that user",
                   self->home);
  /* Whoever reaches the socket is trusted. */
  if (fchmod(self->home_fd, S_IRWXU) != 0)
    return cannot(self, "close to other users", self->home);
  self->busy = open(file(self, "busy"), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  self->running = open(file(self, "running"), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (self->busy < 0 || self->running < 0 || flock(self->busy, LOCK_EX) != 0)
    return cannot(self, "lock a file in", self->home);
  return true;
}

static void close_home(const server *self) {
  const int descriptors[] = {self->home_fd, self->busy, self->running};
  for (size_t i = 0; i < BF_COUNT(descriptors); i++)
    if (descriptors[i] >= 0)
      close(descriptors[i]);
  uid_t real, effective, saved;
  if (getresuid(&real, &effective, &saved) == 0 && saved == 0 && (setresuid(0, 0, 0) != 0 || setgid(0) != 0))
    abort();
}

/* ---- The socket ---- */

static const char *folder_in_tmp(const bf_local *local, bf_arena *arena) {
  return bf_arena_format(arena, "/tmp/benchfeed-%s",
                         bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(local->dir)), 12));
}

/* A socket's path has room for 107 bytes, and some characters mean something in a list of hosts. */
static bool home_can_hold_socket(const server *self) {
  struct sockaddr_un address;
  return self->inside == self->home &&
         strlen(self->home) + sizeof SOCKET ".lock" <= sizeof address.sun_path &&
         !strpbrk(self->home, ",@\"\n") && bf_text_is_utf8(self->home);
}

/* The name stays the same from start to start, unless someone else has taken it. */
static bool choose_socket_folder(server *self) {
  self->socket_folder = self->home;
  if (home_can_hold_socket(self))
    return true;
  const char *first = self->socket_folder = folder_in_tmp(self->local, self->arena);
  for (int number = 2; number < MOST_SOCKET_FOLDERS; number++) {
    struct stat found;
    if ((mkdir(self->socket_folder, S_IRWXU) != 0 && errno != EEXIST) ||
        lstat(self->socket_folder, &found) != 0)
      break;
    if (S_ISDIR(found.st_mode) && found.st_uid == geteuid() && (found.st_mode & ACCESSPERMS) == S_IRWXU)
      return true;
    self->socket_folder = bf_arena_format(self->arena, "%s-%d", first, number);
  }
  return cannot(self, "make a folder for the socket,", self->socket_folder);
}

/* After a reboot, anyone can make a folder of that name in /tmp. requirepeer refuses their server. */
static const char *url_of(const server *self, const char *database) {
  const char *url = bf_arena_format(self->arena, "postgresql:///%s?host=%s" BF_LOCAL_LOGIN, database,
                                    bf_url_escape(self->arena, self->socket_folder, "/"));
  const struct passwd *user = getpwuid(geteuid());
  if (self->socket_folder == self->home || !user)
    return url;
  return bf_arena_format(self->arena, "%s&requirepeer=%s", url,
                         bf_url_escape(self->arena, user->pw_name, ""));
}

bool bf_local_has_moved(const bf_local *local, bf_arena *arena, const char *url) {
  const char *start =
      bf_arena_format(arena, "postgresql:///%s?host=%s", local->name, folder_in_tmp(local, arena));
  return bf_text_starts_with(url, start) && !bf_text_equal(url, local->url);
}

/* ---- The programs ---- */

/* Data needs the major version that wrote it. */
static bool find_programs(server *self) {
  int wanted = (int)strtol(line_of(self, "data/PG_VERSION", 1), NULL, 10);
  const char *unfit = NULL;
  bf_paths found = bf_program_find(self->arena, "postgres", true);
  BF_EACH (path, found) {
    int version = bf_program_version(*path);
    char *real = realpath(*path, NULL);
    self->programs = dirname(bf_arena_text(self->arena, bf_text_or(real, *path)));
    free(real);
    if (wanted ? version == wanted : version >= BF_OLDEST_POSTGRESQL)
      return true;
    if (version && !unfit)
      unfit = bf_arena_format(self->arena, "%s is version %d", *path, version);
  }
  if (!unfit && self->inside != self->home)
    unfit = "no program postgres that a user other than root may run is on the PATH, beside benchfeed or in "
            "/usr/lib/postgresql";
  if (!unfit)
    unfit = "no program postgres is on the PATH, beside benchfeed or in /usr/lib/postgresql";
  if (wanted)
    return BF_FAIL(self->error, BF_ERROR_DB_REFUSED,
                   "the data in %s needs PostgreSQL %d, but %s. Install that major version, for example with "
                   "`conda install -c conda-forge postgresql=%d`",
                   self->home, wanted, unfit, wanted);
  return BF_FAIL(
      self->error, BF_ERROR_DB_REFUSED,
      "this needs the server's programs of PostgreSQL %d or later (postgres and initdb), but %s. Install "
      "them with `conda install -c conda-forge postgresql` or `apt install postgresql`",
      BF_OLDEST_POSTGRESQL, unfit);
}

/* The caller's PG variables, locale and secrets are not for the server. */
static char **environment_of_programs(const server *self) {
  static const char *const kept[] = {"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD", "NSS_WRAPPER_PASSWD",
                                     "NSS_WRAPPER_GROUP"};
  char **environment = bf_arena_alloc(self->arena, (BF_COUNT(kept) + 2) * sizeof *environment),
       **next = environment;
  *next++ = "LC_ALL=C";
  for (size_t i = 0; i < BF_COUNT(kept); i++)
    if (getenv(kept[i]))
      *next++ = bf_arena_format(self->arena, "%s=%s", kept[i], getenv(kept[i]));
  return environment;
}

/* Starts a program that writes to the log, and that holds `lock` for as long as it or a child of its lives.
 */
static pid_t spawn(const server *self, const char *const *arguments, int lock) {
  const char *program = bf_arena_format(self->arena, "%s/%s", self->programs, *arguments);
  const char *log_path = file(self, "log");
  char **environment = environment_of_programs(self);
  pid_t child = fork();
  if (child)
    return child;
  /* The server outlives the terminal, whereas Ctrl-C should end initdb. */
  if (lock == self->running)
    setsid();
  int log = open(log_path, O_WRONLY | O_CREAT | O_APPEND, S_IRUSR | S_IWUSR),
      nothing = open("/dev/null", O_RDONLY);
  if (log < 0 || nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(log, STDOUT_FILENO) < 0 ||
      dup2(log, STDERR_FILENO) < 0 || chdir("/") != 0)
    _exit(1);
  for (int fd = FIRST_FREE_FD; fd < MOST_INHERITED_FDS; fd++)
    fcntl(fd, F_SETFD, fd == lock || fd == self->home_fd ? 0 : FD_CLOEXEC);
  size_t count = 1;
  while (arguments[count])
    count++;
  const char **with_path = bf_arena_copy(self->arena, arguments, (count + 1) * sizeof *arguments);
  *with_path = program;
  execve(program, (char *const *)with_path, environment);
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", program, strerror(errno));
  _exit(1);
}

static off_t size_of_log(const server *self) {
  struct stat log = {0};
  stat(file(self, "log"), &log);
  return log.st_size;
}

/* Quotes the end of what was logged from `start` on. */
static bool fail_with_log(const server *self, const char *what, off_t start) {
  char said[600] = "";
  int log = open(file(self, "log"), O_RDONLY | O_CLOEXEC);
  if (log >= 0) {
    (void)!pread(log, said, sizeof said - 1, BF_MAX(start, size_of_log(self) - (off_t)sizeof said + 1));
    close(log);
  }
  bf_db_set_error(self->error, BF_ERROR_DB_REFUSED, said);
  bf_error_wrap(self->error, "%s; %s/log ends with", what, self->home);
  return false;
}

/* ---- Creating ---- */

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static bool create_cluster(const server *self) {
  const char *new = file(self, "new");
  if (nftw(new, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
    return cannot(self, "delete the folder new in", self->home);
  off_t log_start = size_of_log(self);
  const char *const initdb[] = {
      "initdb",     "--pgdata",          new, "--username=benchfeed", "--auth=trust", "--encoding=UTF8",
      "--locale=C", "--no-instructions", NULL};
  int status;
  pid_t child = spawn(self, initdb, self->busy);
  if (child < 0 || waitpid(child, &status, 0) < 0)
    return cannot(self, "run", "initdb");
  if (status)
    return fail_with_log(self, "initdb failed", log_start);
  if (rename(new, file(self, "data")) != 0 || fsync(self->home_fd) != 0)
    return cannot(self, "write in", self->home);
  return true;
}

static bool create_database(const server *self) {
  const char *name = self->local->name;
  bf_db *db = bf_db_open(&(bf_db_options){url_of(self, "postgres"), .patience = LONGEST_WAIT}, self->error);
  if (!db)
    return false;
  /* The server may still be creating it for a command that was interrupted. That one holds the lock. */
  bf_params params = {0};
  bf_params_text(&params, name);
  bool done = bf_db_script(db, "SELECT pg_advisory_lock(0)", self->error) &&
              bf_db_query(db, "SELECT FROM pg_database WHERE datname = $1", &params, NULL, NULL, self->error);
  bf_params_free(&params);
  if (done && !bf_db_row_count(db))
    done = bf_db_script(db, bf_arena_format(self->arena, "CREATE DATABASE \"%s\"", name), self->error);
  bf_db_close(db);
  return done;
}

/* An older schema is left as it is, so that there is a chance to back it up. */
static bool create_schema(const server *self) {
  bf_db *db = bf_db_open(&(bf_db_options){self->local->url, .patience = LONGEST_WAIT}, self->error);
  int64_t version;
  bool done = db && bf_schema_version(db, &version, self->error) &&
              (version || bf_schema_migrate(db, &version, self->error));
  bf_db_close(db);
  return done;
}

/* ---- Starting and stopping ---- */

/* After a reboot, the number in postmaster.pid may be any process's. The server works in its data. */
static bool is_server(const server *self, pid_t pid) {
  struct stat data, its_folder;
  return pid > 0 && stat(file(self, "data"), &data) == 0 &&
         stat(bf_arena_format(self->arena, "/proc/%d/cwd", pid), &its_folder) == 0 &&
         data.st_dev == its_folder.st_dev && data.st_ino == its_folder.st_ino;
}

/* Sets the server's process. If none runs anywhere, that is zero, and the lock `running` is ours. */
static bool find_server(const server *self, pid_t *pid) {
  for (bf_time deadline = bf_time_monotonic() + WAIT_FOR_ORPHANS; bf_time_monotonic() < deadline;
       (void)bf_sleep(GLANCE)) {
    *pid = (pid_t)strtol(line_of(self, "data/postmaster.pid", 1), NULL, 10);
    if (is_server(self, *pid))
      return true;
    *pid = 0;
    if (flock(self->running, LOCK_EX | LOCK_NB) == 0)
      return true;
  }
  return BF_FAIL(
      self->error, BF_ERROR_DB_REFUSED,
      "the PostgreSQL in %s is running on another machine or in another container; use it there, or "
      "run `benchfeed local stop` there first",
      self->home);
}

static bool stop_server(const server *self, pid_t pid) {
  if (kill(pid, SIGINT) != 0 && errno != ESRCH)
    return cannot(self, "stop the PostgreSQL in", self->home);
  for (bf_time deadline = bf_time_monotonic() + LONGEST_WAIT; is_server(self, pid); (void)bf_sleep(GLANCE))
    if (bf_time_monotonic() > deadline)
      return fail_with_log(self, "PostgreSQL has not stopped yet", 0);
  return true;
}

/* Its shared memory is in files of its own, since systemd clears /dev/shm when the user logs out. */
static pid_t start_server(const server *self) {
  unlink(file(self, "data/postmaster.pid"));
  unlink(bf_arena_format(self->arena, "%s" SOCKET ".lock", self->socket_folder));
  const char *const postgres[] = {"postgres",
                                  "-D",
                                  file(self, "data"),
                                  "-k",
                                  self->socket_folder,
                                  "--port=5432",
                                  "--listen_addresses=",
                                  "--unix_socket_permissions=0700",
                                  "--dynamic_shared_memory_type=mmap",
                                  NULL};
  return spawn(self, postgres, self->running);
}

/* False if the server has ended first. One that we did not start is no child of ours. */
static bool wait_until_ready(const server *self, pid_t pid, bool is_child) {
  const char *url = url_of(self, "postgres");
  bf_time deadline = bf_time_monotonic() + LONGEST_WAIT;
  for (; bf_time_monotonic() < deadline; (void)bf_sleep(GLANCE)) {
    if (is_child ? waitpid(pid, NULL, WNOHANG) != 0 : !is_server(self, pid))
      return false;
    PGPing answer = PQping(url);
    /* A tmp cleaner may have deleted the socket, and then only a new start brings it back. */
    if (answer == PQPING_NO_RESPONSE && !is_child)
      return false;
    if (answer == PQPING_OK || answer == PQPING_NO_ATTEMPT)
      return true;
  }
  return false;
}

static bool make_it_run(server *self) {
  pid_t pid;
  if (!find_server(self, &pid) || !choose_socket_folder(self))
    return false;
  self->local->was_running = pid && wait_until_ready(self, pid, false);
  if (self->local->was_running)
    return true;
  if (!find_programs(self))
    return false;
  if (is_server(self, pid) && !stop_server(self, pid))
    return false;
  if (pid && !find_server(self, &pid))
    return false;
  if (access(file(self, "data"), F_OK) != 0 && !create_cluster(self))
    return false;
  off_t log_start = size_of_log(self);
  pid = start_server(self);
  if (pid < 0)
    return cannot(self, "run", "postgres");
  return wait_until_ready(self, pid, true) || fail_with_log(self, "PostgreSQL did not start", log_start);
}

bool bf_local_start(bf_local *local, bf_arena *arena, bf_error *error) {
  server self = {local, arena, error, .home_fd = -1, .busy = -1, .running = -1};
  bool started = bf_make_private_folder(bf_arena_format(arena, "%s/postgres", local->dir), error) &&
                 open_home(&self) && make_it_run(&self);
  if (started) {
    local->url = url_of(&self, local->name);
    started = create_database(&self) && create_schema(&self);
  }
  close_home(&self);
  return started;
}

bool bf_local_stop(bf_local *local, bf_arena *arena, bf_error *error) {
  if (access(bf_arena_format(arena, "%s/postgres", local->dir), F_OK) != 0 && errno == ENOENT)
    return true;
  server self = {local, arena, error, .home_fd = -1, .busy = -1, .running = -1};
  pid_t pid = 0;
  bool stopped = open_home(&self) && find_server(&self, &pid) && (!pid || stop_server(&self, pid)) &&
                 choose_socket_folder(&self);
  local->was_running = pid;
  if (stopped) {
    local->url = url_of(&self, local->name);
    if (self.socket_folder != self.home)
      rmdir(self.socket_folder);
  }
  close_home(&self);
  return stopped;
}
