#include "private.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* A higher one takes more memory, and another one gives the same archive another SHA-256. */
enum { LEVEL = 6 };

struct bf_packed_file {
  bf_arena arena;
  const char *path, *draft_path;
  FILE *draft;
  bool draft_has_name;
  ZSTD_CCtx *packer;
  bf_checksum *checksum;
};

static bool fail(const bf_packed_file *self, bf_error *error) {
  return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot write %s: %s", self->path, strerror(errno));
}

/* A file without a name outlives not even a kill. NFS has no such files. */
static bool open_draft(bf_packed_file *self, bf_error *error) {
  int fd = open(dirname(bf_arena_text(&self->arena, self->path)), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0 && errno == EOPNOTSUPP) {
    fd = open(self->draft_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    self->draft_has_name = fd >= 0;
  }
  return (fd >= 0 && (self->draft = fdopen(fd, "w"))) || fail(self, error);
}

bf_packed_file *bf_packed_file_create(const char *path, bf_error *error) {
  struct stat status;
  if (!*path || strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is not a file's name; give one such as archive.jsonl.zst",
                 path);
    return NULL;
  }
  bf_packed_file *self = bf_alloc(sizeof *self);
  char *behind_links = realpath(path, NULL);
  self->path = bf_arena_text(&self->arena, behind_links ? behind_links : path);
  free(behind_links);
  self->draft_path = bf_arena_format(&self->arena, "%s.%d.part", self->path, getpid());
  self->checksum = bf_checksum_new();
  self->packer = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_compressionLevel, LEVEL);
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
  if (open_draft(self, error))
    return self;
  bf_packed_file_free(self);
  return NULL;
}

static bool pack(bf_packed_file *self, bf_bytes bytes, ZSTD_EndDirective directive, bf_error *error) {
  char room[16384];
  ZSTD_inBuffer in = {bytes.data, bytes.size, 0};
  size_t left;
  do {
    ZSTD_outBuffer out = {room, sizeof room, 0};
    left = ZSTD_compressStream2(self->packer, &out, &in, directive);
    if (ZSTD_isError(left))
      return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot compress: %s", ZSTD_getErrorName(left));
    bf_checksum_add(self->checksum, (bf_bytes){room, out.pos});
    if (fwrite(room, 1, out.pos, self->draft) != out.pos)
      return fail(self, error);
  } while (directive == ZSTD_e_continue ? in.pos < in.size : left > 0);
  return true;
}

bool bf_packed_file_write(bf_packed_file *self, bf_bytes bytes, bool flush, bf_error *error) {
  return pack(self, bytes, flush ? ZSTD_e_flush : ZSTD_e_continue, error);
}

/* A link cannot replace a file, so the draft gets a name first. */
static bool name_draft(bf_packed_file *self) {
  const char *open_file = bf_arena_format(&self->arena, "/proc/self/fd/%d", fileno(self->draft));
  self->draft_has_name =
      self->draft_has_name || linkat(AT_FDCWD, open_file, AT_FDCWD, self->draft_path, AT_SYMLINK_FOLLOW) == 0;
  return self->draft_has_name;
}

bool bf_packed_file_finish(bf_packed_file *self, bf_digest *digest, bf_error *error) {
  if (!pack(self, (bf_bytes){0}, ZSTD_e_end, error))
    return false;
  if (fflush(self->draft) != 0 || fsync(fileno(self->draft)) != 0 || !name_draft(self) ||
      rename(self->draft_path, self->path) != 0)
    return fail(self, error);
  self->draft_has_name = false;
  *digest = bf_checksum_digest(self->checksum);
  return true;
}

void bf_packed_file_free(bf_packed_file *self) {
  if (!self)
    return;
  if (self->draft)
    fclose(self->draft);
  if (self->draft_has_name)
    unlink(self->draft_path);
  ZSTD_freeCCtx(self->packer);
  bf_checksum_free(self->checksum);
  bf_arena_free(&self->arena);
  free(self);
}
