/* Writes an archive as a snapshot. The store hands over a batch at a time, so memory stays flat. */
#include "private.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

/* ---- The file, which is a draft until it is whole ---- */

/* A higher compression level takes more memory, and any other level changes the file's SHA-256. */
enum { LEVEL = 6 };

struct bf_packed_file {
  bf_draft draft;
  ZSTD_CCtx *packer;
  bf_checksum *checksum;
  int64_t least_runs;
};

bf_packed_file *bf_packed_file_create(const char *path, int64_t least_runs, bf_error *error) {
  struct stat status;
  if (!*path || strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode))) {
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is not a file's name; give one such as archive.jsonl.zst",
                 path);
    return NULL;
  }
  bf_packed_file *self = bf_alloc(sizeof *self);
  self->least_runs = least_runs;
  self->checksum = bf_checksum_new();
  self->packer = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_compressionLevel, LEVEL);
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
  if (bf_draft_open(&self->draft, path, DEFFILEMODE, error))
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
    if (!bf_draft_write(&self->draft, (bf_bytes){room, out.pos}, error))
      return false;
  } while (directive == ZSTD_e_continue ? in.pos < in.size : left > 0);
  return true;
}

/* Puts it in place of any file at its path, and gives the digest of its compressed bytes. */
static bool finish_file(bf_packed_file *self, int64_t runs, bf_digest *digest, bf_error *error) {
  if (runs < self->least_runs)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "%s has %" PRId64 " runs, and the new snapshot would have %" PRId64
                   ", so it was left as it is. Choose another name, or replace it with --force",
                   self->draft.path, self->least_runs, runs);
  if (!pack(self, (bf_bytes){0}, ZSTD_e_end, error))
    return false;
  if (!bf_draft_finish(&self->draft, error))
    return false;
  *digest = bf_checksum_digest(self->checksum);
  return true;
}

void bf_packed_file_free(bf_packed_file *self) {
  if (!self)
    return;
  bf_draft_close(&self->draft);
  ZSTD_freeCCtx(self->packer);
  bf_checksum_free(self->checksum);
  free(self);
}

/* ---- The lines ---- */

/* Keeps the line short for a board that has not changed in years. */
enum { MOST_TIMES_IN_A_LINE = 1000 };

typedef struct {
  bf_codec codec; /* its fault ends the writing */
  bf_packed_file *file;
  bf_checksum *content;
  bf_written_snapshot *written;
} writer;

static bf_fields begin_line(writer *self, bf_line_type type) {
  return (bf_fields){&self->codec, json_pack("{ss}", "record", bf_line_type_names[type])};
}

/* Takes the object. */
static void write_line(writer *self, json_t *object, ZSTD_EndDirective directive) {
  bf_buffer line = {0};
  bf_json_write(&line, object, false);
  json_decref(object);
  bf_field_expect((bf_fields){&self->codec}, line.size <= BF_SNAPSHOT_LONGEST_LINE, "a line",
                  "is larger than a snapshot can hold");
  bf_buffer_char(&line, '\n');
  bf_checksum_add(self->content, bf_buffer_bytes(&line));
  if (!self->codec.fault.kind)
    pack(self->file, bf_buffer_bytes(&line), directive, &self->codec.fault);
  bf_buffer_free(&line);
}

#define WRITE(self, type, line_fields, ...)                                                                  \
  do {                                                                                                       \
    bf_fields fields = begin_line(self, type);                                                               \
    line_fields(fields, __VA_ARGS__);                                                                        \
    write_line(self, fields.object, ZSTD_e_continue);                                                        \
  } while (0)

static void write_readings(writer *self, bf_board_excerpt *board, const bf_equal_readings *all) {
  for (size_t first = 0; first < all->read_times.count; first += MOST_TIMES_IN_A_LINE) {
    bf_times times = {all->read_times.items + first,
                      BF_MIN(all->read_times.count - first, (size_t)MOST_TIMES_IN_A_LINE)};
    bool has_poll = times.items[0] <= all->polled_at && all->polled_at <= times.items[times.count - 1];
    WRITE(self, BF_LINE_BOARD, bf_board_fields, board,
          &(bf_equal_readings){times, has_poll ? all->polled_at : BF_NONE, all->content});
  }
}

static void write_source(writer *self, const char *source, bf_excerpt *batch) {
  if (bf_json_find_text(self->written->sources, source) >= 0)
    return;
  json_array_append_new(self->written->sources, json_string(source));
  if (batch->credit.attribution)
    json_array_append_new(
        self->written->credits,
        json_sprintf("%s (%s)", batch->credit.attribution, bf_text_or(batch->credit.terms, "terms unknown")));
  bf_fields fields = begin_line(self, BF_LINE_SOURCE);
  bf_source_fields(fields, &source, &batch->title, &batch->credit);
  if (!bf_adapter_named(source))
    json_object_set_new(fields.object, "own", json_true());
  write_line(self, fields.object, ZSTD_e_continue);
}

static bool has_no_fault(const writer *self, bf_error *error) {
  if (self->codec.fault.kind)
    *error = self->codec.fault;
  return !self->codec.fault.kind;
}

static bool write_batch(void *context, const char *source, bf_excerpt *batch, bf_error *error) {
  writer *self = context;
  self->codec.arena = &batch->arena;
  write_source(self, source, batch);
  BF_EACH (manifest, batch->manifests)
    WRITE(self, BF_LINE_MANIFEST, bf_manifest_fields, manifest);
  BF_EACH (participant, batch->participants)
    WRITE(self, BF_LINE_PARTICIPANT, bf_participant_fields, participant);
  BF_EACH (board, batch->boards)
    BF_EACH (equal, board->readings)
      write_readings(self, board, equal);
  BF_EACH (definition, batch->definitions)
    WRITE(self, BF_LINE_BENCHMARK, bf_benchmark_fields, definition);
  BF_EACH (result, batch->results) {
    WRITE(self, BF_LINE_RESULT, bf_result_fields, result);
    self->written->end.runs += (int64_t)result->runs.count;
  }
  BF_EACH (list, batch->lists)
    WRITE(self, BF_LINE_LIST, bf_list_fields, list);
  BF_EACH (row, batch->rejects)
    WRITE(self, BF_LINE_REJECT, bf_reject_fields, row);
  return has_no_fault(self, error) && bf_may_go_on(error);
}

bool bf_snapshot_write(bf_db *db, const json_t *sources, bf_packed_file *file, bf_written_snapshot *written,
                       bf_error *error) {
  *written = (bf_written_snapshot){.sources = json_array(), .credits = json_array()};
  writer self = {{.writes = true, .newest_reading = BF_NONE}, file, bf_checksum_new(), written};
  /* Flushed, so that a file that is later cut can still be recognised. */
  write_line(&self, json_pack("{ss si}", "format", BF_SNAPSHOT_FORMAT, "version", BF_SNAPSHOT_VERSION),
             ZSTD_e_flush);
  bool whole = bf_excerpts_read(db, sources, write_batch, &self, error);
  written->end.newest_reading = self.codec.newest_reading;
  written->end.content = bf_checksum_digest(self.content);
  WRITE(&self, BF_LINE_END, bf_end_fields, &written->end);
  bf_checksum_free(self.content);
  return whole && has_no_fault(&self, error) && finish_file(file, written->end.runs, &written->file, error);
}
