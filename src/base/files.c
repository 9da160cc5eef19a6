/* Folders, and files that appear whole or not at all. */
#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool bf_make_private_folder(const char *path, bf_error *error) {
  char *part = bf_strdup(path);
  bool made = true;
  for (char *end = part; made && *end;) {
    end = strchrnul(end + 1, '/');
    char separator = *end;
    *end = '\0';
    made = mkdir(part, S_IRWXU) == 0 || errno == EEXIST;
    if (!made)
      bf_error_set(error, BF_ERROR_SYSTEM, "cannot make the folder %s: %s", part, strerror(errno));
    *end = separator;
  }
  free(part);
  return made;
}

/* ---- Drafts ---- */

static bool cannot_write(const bf_draft *self, bf_error *error) {
  return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot write %s: %s", self->path, strerror(errno));
}

/* Only root may give a file away, and others only to their own groups. The old group's rights must not pass
 * to another group. */
static bool copy_rights(int fd, const struct stat *old) {
  mode_t mode = old->st_mode & ACCESSPERMS;
  if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0)
    mode &= ~(mode_t)S_IRWXG;
  return fchmod(fd, mode) == 0;
}

bool bf_draft_open(bf_draft *self, const char *path, mode_t mode, bf_error *error) {
  char *behind_links = realpath(path, NULL);
  *self = (bf_draft){0};
  self->path = bf_arena_text(&self->arena, bf_text_or(behind_links, path));
  free(behind_links);
  self->name = bf_arena_format(&self->arena, "%s.%d.part", self->path, getpid());
  struct stat old;
  bool replaces = stat(self->path, &old) == 0;
  if (replaces)
    mode = S_IRUSR | S_IWUSR;
  /* A draft without a name leaves nothing behind if the process is killed. On NFS it must have one. */
  int fd = open(dirname(bf_arena_text(&self->arena, self->path)), O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (fd < 0 && errno == EOPNOTSUPP) {
    fd = open(self->name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    self->has_name = fd >= 0;
  }
  if (fd >= 0)
    self->file = fdopen(fd, "w");
  if (!self->file || (replaces && !copy_rights(fd, &old)))
    return cannot_write(self, error);
  return true;
}

bool bf_draft_write(bf_draft *self, bf_bytes bytes, bf_error *error) {
  return fwrite(bytes.data, 1, bytes.size, self->file) == bytes.size || cannot_write(self, error);
}

bool bf_draft_finish(bf_draft *self, bf_error *error) {
  if (fflush(self->file) != 0 || fsync(fileno(self->file)) != 0)
    return cannot_write(self, error);
  /* A link cannot replace a file, so the draft gets a name of its own first. */
  const char *open_file = bf_arena_format(&self->arena, "/proc/self/fd/%d", fileno(self->file));
  if (!self->has_name)
    self->has_name = linkat(AT_FDCWD, open_file, AT_FDCWD, self->name, AT_SYMLINK_FOLLOW) == 0;
  if (!self->has_name || rename(self->name, self->path) != 0)
    return cannot_write(self, error);
  self->has_name = false;
  return true;
}

void bf_draft_close(bf_draft *self) {
  if (self->file)
    fclose(self->file);
  if (self->has_name)
    unlink(self->name);
  bf_arena_free(&self->arena);
}
