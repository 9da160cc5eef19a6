/* Lists the runs and board readings in a dump, from the COPY text that pg_restore makes of it. They are known
 * by what they are, and not by the ids of their rows, so dumps of different databases can be compared. */
#include "base/stream.h"
#include "private.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_ROW = 64 << 20, MOST_COLUMNS = 4 };

typedef struct {
  const char *pg_restore;
  int dump;
  bf_dump_contents *contents;
  bf_arena arena;
  bf_map boards; /* from its id to its key, GPU and stack */
} reader;

typedef struct {
  const char *name, *columns[MOST_COLUMNS];
  bool (*take)(reader *, char *const *values);
} table;

static void add(reader *self, const char *text, bf_time time) {
  bf_buffer identity = {0};
  bf_buffer_format(&identity, "%s %" PRId64, text, time);
  bf_buffer_add(&self->contents->hashes, bf_digest_of_bytes(bf_buffer_bytes(&identity)).bytes,
                sizeof(uint64_t));
  bf_buffer_free(&identity);
}

static bool take_run(reader *self, char *const *values) {
  add(self, values[0], 0);
  return true;
}

static bool take_board(reader *self, char *const *values) {
  bf_map_put(&self->boards, &self->arena, bf_arena_text(&self->arena, values[0]),
             bf_arena_format(&self->arena, "%s\t%s\t%s", values[1], values[2], values[3]));
  return true;
}

/* The times are an array, {"2026-10-01 01:00:00+00",...}, in the zone of the server. */
static bool take_readings(reader *self, char *const *values) {
  const char *board = bf_map_get(&self->boards, values[0]);
  char *rest = values[1];
  for (const char *text; board && (text = strsep(&rest, "{\",}"));) {
    bf_time time;
    if (*text && !bf_time_parse(text, &time))
      return false;
    if (*text)
      add(self, board, time);
  }
  return board;
}

/* `header` has the names of the row's columns, as in "a, b) FROM stdin;". */
static bool take_row(reader *self, const table *wanted, const char *header, bf_bytes line) {
  bf_arena arena = {0};
  char *row = bf_arena_copy(&arena, line.data, line.size), *names = bf_arena_text(&arena, header);
  char *values[MOST_COLUMNS] = {0};
  for (const char *name; (name = strsep(&names, ",)"));) {
    char *value = row ? strsep(&row, "\t") : "";
    for (size_t i = 0; i < MOST_COLUMNS; i++)
      if (bf_text_equal(wanted->columns[i], name + (*name == ' ')))
        values[i] = value;
  }
  bool is_whole = true;
  for (size_t i = 0; i < MOST_COLUMNS; i++)
    is_whole &= values[i] || !wanted->columns[i];
  bool taken = is_whole && wanted->take(self, values);
  bf_arena_free(&arena);
  return taken;
}

static bool take_rows(reader *self, const table *wanted, int script, bf_error *error) {
  bf_lines lines = {bf_stream_of_descriptor(script, BF_STREAM_BYTES, SIZE_MAX), LONGEST_ROW};
  const char *start = bf_arena_format(&self->arena, "COPY benchfeed.%s (", wanted->name), *header = NULL;
  bool understood = true;
  while (understood && bf_lines_next(&lines)) {
    bf_bytes line = lines.text;
    if (line.size == 2 && memcmp(line.data, "\\.", 2) == 0)
      header = NULL;
    else if (header)
      understood = take_row(self, wanted, header, line);
    else if (line.size > strlen(start) && memcmp(line.data, start, strlen(start)) == 0)
      header = bf_arena_copy(&self->arena, line.data + strlen(start), line.size - strlen(start));
  }
  if (!bf_lines_close(&lines, error))
    return false;
  return understood || BF_FAIL(error, BF_ERROR_INVALID, "its table %s is not as expected", wanted->name);
}

static bool read_table(reader *self, const table *wanted, bf_error *error) {
  const char *const arguments[] = {self->pg_restore, "--data-only", "--table",
                                   wanted->name,     "--file=-",    NULL};
  FILE *script = tmpfile();
  if (!script)
    return BF_FAIL(error, BF_ERROR_SYSTEM, "cannot make a temporary file: %s", strerror(errno));
  lseek(self->dump, 0, SEEK_SET);
  bool done = bf_program_run(&(bf_program_call){arguments, self->dump, fileno(script)}, error);
  lseek(fileno(script), 0, SEEK_SET);
  done = done && take_rows(self, wanted, fileno(script), error);
  fclose(script);
  return done;
}

static int by_hash(const void *left, const void *right) {
  return memcmp(left, right, sizeof(uint64_t));
}

static size_t count_of(const bf_dump_contents *contents) {
  return contents->hashes.size / sizeof(uint64_t);
}

static void sort(bf_dump_contents *contents) {
  if (count_of(contents))
    qsort(contents->hashes.data, count_of(contents), sizeof(uint64_t), by_hash);
}

bool bf_dump_read(const char *pg_restore, int dump, bf_dump_contents *contents, bf_error *error) {
  static const table tables[] = {{"run", {"digest"}, take_run},
                                 {"board", {"id", "key", "gpu", "stack"}, take_board},
                                 {"board_reading_block", {"board_id", "read_at"}, take_readings}};
  reader self = {pg_restore, dump, contents};
  bool done = true;
  for (size_t i = 0; done && i < BF_COUNT(tables); i++)
    done = read_table(&self, &tables[i], error);
  bf_arena_free(&self.arena);
  sort(contents);
  return done;
}

size_t bf_dump_contents_add(bf_dump_contents *all, const bf_dump_contents *more) {
  size_t known = count_of(all);
  for (size_t at = 0; at < more->hashes.size; at += sizeof(uint64_t)) {
    const char *hash = more->hashes.data + at;
    if (!known || !bsearch(hash, all->hashes.data, known, sizeof(uint64_t), by_hash))
      bf_buffer_add(&all->hashes, hash, sizeof(uint64_t));
  }
  if (count_of(all) > known)
    sort(all);
  return count_of(all) - known;
}
