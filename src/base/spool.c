/* Holds bytes that cannot be read twice, such as a download or a pipe, without keeping much in memory. */
#include "base/stream.h"

#include <errno.h>
#include <fcntl.h>

#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 1 << 20 };

/* Not /tmp, which is often memory. */
static const char *folder(void) {
  const char *named = getenv("TMPDIR");
  if (named && *named)
    return named;
  return "/var/tmp";
}

static bool append(const bf_spool *spool, bf_bytes bytes) {
  return fwrite(bytes.data, 1, bytes.size, spool->file) == bytes.size && fflush(spool->file) == 0;
}

static bool move_to_file(bf_spool *spool) {
  bf_buffer path = {0};
  bf_buffer_format(&path, "%s/benchfeed-XXXXXX", folder());
  int fd = mkostemp(path.data, O_CLOEXEC | O_APPEND);
  if (fd >= 0 && unlink(path.data) == 0)
    spool->file = fdopen(fd, "a");
  bool moved = spool->file && append(spool, bf_buffer_bytes(&spool->memory));
  bf_buffer_free(&path);
  bf_buffer_free(&spool->memory);
  return moved;
}

static bool fail(bf_error *error) {
  return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot write a temporary file in %s (TMPDIR): %s", folder(),
                 strerror(errno));
}

bool bf_spool_add(bf_spool *spool, bf_bytes bytes, bf_error *error) {
  spool->size += bytes.size;
  if (spool->size <= MOST_IN_MEMORY) {
    bf_buffer_add(&spool->memory, bytes.data, bytes.size);
    return true;
  }
  if (!spool->file && !move_to_file(spool))
    return fail(error);
  return append(spool, bytes) || fail(error);
}

const char *bf_spool_path(bf_spool *spool, bf_arena *arena, bf_error *error) {
  if (spool->file || move_to_file(spool))
    return bf_arena_format(arena, "/proc/self/fd/%d", fileno(spool->file));
  fail(error);
  return NULL;
}

bf_stream *bf_spool_read(const bf_spool *spool, bf_stream_mode mode, size_t limit) {
  if (!spool->file)
    return bf_stream_of_bytes(bf_buffer_bytes(&spool->memory), mode, limit);
  lseek(fileno(spool->file), 0, SEEK_SET);
  return bf_stream_of_descriptor(fileno(spool->file), mode, limit);
}

bool bf_spool_copy(const bf_spool *spool, int64_t offset, size_t size, bf_buffer *out, bf_error *error) {
  char *room = bf_buffer_reserve(out, size);
  if (!spool->file)
    memcpy(room, spool->memory.data + offset, size);
  else if (pread(fileno(spool->file), room, size, offset) != (ssize_t)size)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot read a temporary file in %s (TMPDIR)", folder());
  bf_buffer_resize(out, out->size + size);
  return true;
}

void bf_spool_free(bf_spool *spool) {
  if (spool->file)
    fclose(spool->file);
  bf_buffer_free(&spool->memory);
  *spool = (bf_spool){0};
}
