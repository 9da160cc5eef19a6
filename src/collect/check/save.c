#include "collect/check/check.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool make_parents(char *path) {
  for (char *slash = path + (*path == '/'); (slash = strchr(slash, '/')); slash++) {
    *slash = '\0';
    bool exists = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    *slash = '/';
    if (!exists)
      return false;
  }
  return true;
}

bool bf_make_folder(const char *path, bf_error *error) {
  bf_arena scratch = {0};
  bool made = (*path && make_parents(bf_arena_format(&scratch, "%s/./", path))) ||
              BF_FAIL(error, BF_ERROR_USAGE, "cannot make the folder '%s': %s", path,
                      strerror(*path ? errno : ENOENT));
  bf_arena_free(&scratch);
  return made;
}

/* A key comes from the source. It must neither lead out of the folder nor hide its file from import. */
static char *path_of(bf_arena *arena, const char *folder, const char *key) {
  char *path = bf_arena_format(arena, "%s/%s%s", folder, key, strstr(basename(key), ".json") ? "" : ".json");
  for (char *at = path + strlen(folder); (at = strstr(at, "/."));)
    *++at = '_';
  return path;
}

bool bf_save_reply(const char *folder, const bf_task *task, bf_bytes body, bf_error *error) {
  bf_arena scratch = {0};
  char *path = path_of(&scratch, folder, task->key);
  int fd = make_parents(path)
               ? open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR)
               : -1;
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  bool saved = file && (!body.size || fwrite(body.data, body.size, 1, file) == 1);
  saved = file && fclose(file) == 0 && saved;
  if (!saved)
    bf_error_set(error, BF_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno));
  bf_arena_free(&scratch);
  return saved;
}
