/* Finds and runs PostgreSQL's own programs, of which a machine may have several versions. */
#include "db/postgres/postgres.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reads to the end, so that the program never blocks, and keeps the start. */
static void read_messages(int fd, bf_buffer *said) {
  char chunk[1024];
  for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(fd, chunk, sizeof chunk))) > 0;)
    if (said->size < sizeof chunk)
      bf_buffer_add(said, chunk, (size_t)size);
}

/* Returns an errno. `said` gets standard error, and standard output unless that goes elsewhere. */
static int run(const bf_program_call *call, bf_buffer *said, int *status) {
  int messages[2];
  if (pipe2(messages, O_CLOEXEC) != 0)
    return errno;
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  if (call->input)
    posix_spawn_file_actions_adddup2(&streams, call->input, STDIN_FILENO);
  else
    posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&streams, call->output ? call->output : messages[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, messages[1], STDERR_FILENO);
  pid_t child;
  int failure =
      posix_spawn(&child, *call->arguments, &streams, NULL, (char *const *)call->arguments, environ);
  posix_spawn_file_actions_destroy(&streams);
  close(messages[1]);
  read_messages(messages[0], said);
  close(messages[0]);
  if (!failure && waitpid(child, status, 0) < 0)
    return errno;
  return failure;
}

bool bf_program_run(const bf_program_call *call, bf_error *error) {
  bf_buffer said = {0};
  int status = 0, failure = run(call, &said, &status);
  if (failure) {
    bf_error_set(error, BF_ERROR_SYSTEM, "cannot run %s: %s", *call->arguments, strerror(failure));
  } else if (status) {
    bf_db_set_error(error, BF_ERROR_SYSTEM, bf_text_or(said.data, "no message"));
    bf_error_wrap(error, "%s failed", *call->arguments);
  }
  bf_buffer_free(&said);
  return !failure && !status;
}

int bf_program_version(const char *path) {
  static const char before[] = "(PostgreSQL) ";
  bf_buffer said = {0};
  int status, version = 0;
  run(&(bf_program_call){(const char *[]){path, "--version", NULL}}, &said, &status);
  const char *found = strstr(bf_buffer_string(&said), before);
  if (found)
    version = (int)strtol(found + strlen(before), NULL, 10);
  bf_buffer_free(&said);
  return version;
}

static void add_if_present(bf_arena *arena, bf_paths *found, const char *path) {
  if (*path == '/' && access(path, X_OK) == 0)
    BF_PUSH(arena, *found, bf_arena_text(arena, path));
}

bf_paths bf_program_find(bf_arena *arena, const char *name, bool of_server) {
  bf_paths found = {0};
  char *folders = bf_arena_text(arena, getenv("PATH"));
  for (const char *folder; (folder = strsep(&folders, ":"));)
    add_if_present(arena, &found, bf_arena_format(arena, "%s/%s", folder, name));
  char *own = realpath("/proc/self/exe", NULL);
  if (own)
    add_if_present(arena, &found, bf_arena_format(arena, "%s/%s", dirname(own), name));
  free(own);
  glob_t debian;
  if (of_server &&
      glob(bf_arena_format(arena, "/usr/lib/postgresql/[1-9][0-9]/bin/%s", name), 0, NULL, &debian) == 0) {
    for (size_t i = debian.gl_pathc; i > 0; i--)
      add_if_present(arena, &found, debian.gl_pathv[i - 1]);
    globfree(&debian);
  }
  return found;
}
