/* Reading a snapshot, as an import does before it stores anything. */
#include "exchange/snapshot/snapshot.h"
#include "fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static bool take(void *context, const bf_archived_source *source, bf_excerpt *excerpt, bf_error *error) {
  (void)context;
  (void)error;
  require_utf8(source->name);
  BF_EACH (result, excerpt->results)
    require(result->benchmark && result->facts.external_id, "a result has its keys");
  BF_EACH (board, excerpt->boards)
    BF_EACH (equal, board->readings)
      require(equal->read_times.count, "a board's reading has a time");
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int fd = memfd_create("snapshot", MFD_CLOEXEC);
  require(fd >= 0 && write(fd, data, size) == (ssize_t)size, "there is memory");
  bf_arena arena = {0};
  bf_snapshot_end end;
  bf_error error = {0};
  const char *path = bf_arena_format(&arena, "/proc/self/fd/%d", fd);
  require(bf_snapshot_read(path, take, NULL, &end, &error) || error.kind, "a failure has a cause");
  bf_arena_free(&arena);
  close(fd);
  return 0;
}
