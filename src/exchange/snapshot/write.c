/* Writes an archive as a snapshot. The store hands over a batch at a time, so memory stays flat. */
#include "private.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

/* ---- Work that goes on while the database is read ---- */

typedef struct {
  pthread_t thread;
  bool is_running;
  bf_error fault; /* the work sets it */
} side_job;

static void start_job(side_job *job, void *(*work)(void *), void *argument) {
  job->is_running = pthread_create(&job->thread, NULL, work, argument) == 0;
  if (!job->is_running)
    work(argument);
}

static bool await_job(side_job *job, bf_error *error) {
  if (job->is_running)
    pthread_join(job->thread, NULL);
  job->is_running = false;
  if (job->fault.kind)
    *error = job->fault;
  return !job->fault.kind;
}

/* ---- The file, which is a draft until it is whole ---- */

/* A higher compression level takes more memory, and any other level changes the file's SHA-256. */
enum { LEVEL = 6 };

struct bf_packed_file {
  const char *path; /* as it was given */
  bf_draft draft;
  ZSTD_CCtx *packer;
  bf_checksum *checksum;

  side_job counting;
  int64_t least_runs; /* those of the snapshot that it replaces */

  side_job packing; /* Zstandard's own threads would change the file's SHA-256 */
  bf_buffer block;
};

static bool pass_over(void *context, const bf_archived_source *source, bf_excerpt *batch, bf_error *error) {
  (void)context, (void)source, (void)batch, (void)error;
  return true;
}

/* A snapshot that is damaged, or from a newer release, may hold any number. */
static void *count_runs_to_replace(void *argument) {
  bf_packed_file *self = argument;
  const char *path = self->path;
  if (access(path, R_OK) == 0 && !bf_is_snapshot(bf_stream_of_file(path, BF_STREAM_TEXT, SIZE_MAX)))
    return NULL;
  bf_snapshot_end end;
  bf_error error;
  if (bf_snapshot_read(path, pass_over, NULL, &end, &error)) {
    self->least_runs = end.runs;
  } else {
    bf_error_wrap(&error, "%s is replaced only with --force, since its runs cannot be counted", path);
    self->counting.fault = error;
  }
  return NULL;
}

bf_packed_file *bf_packed_file_create(const char *path, bool force, bf_error *error) {
  struct stat status;
  bool exists = stat(path, &status) == 0;
  if (!*path || strcmp(path, "-") == 0 || (exists && !S_ISREG(status.st_mode))) {
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is not a file's name; give one such as archive.jsonl.zst",
                 path);
    return NULL;
  }
  bf_packed_file *self = bf_alloc(sizeof *self);
  self->path = path;
  self->checksum = bf_checksum_new();
  self->packer = ZSTD_createCCtx();
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_compressionLevel, LEVEL);
  ZSTD_CCtx_setParameter(self->packer, ZSTD_c_checksumFlag, 1);
  if (!bf_draft_open(&self->draft, path, DEFFILEMODE, error)) {
    bf_packed_file_free(self);
    return NULL;
  }
  if (exists && !force)
    start_job(&self->counting, count_runs_to_replace, self);
  return self;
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

static void *pack_block(void *argument) {
  bf_packed_file *self = argument;
  pack(self, bf_buffer_bytes(&self->block), ZSTD_e_continue, &self->packing.fault);
  return NULL;
}

/* Takes the text, and leaves an empty buffer in its place. */
static void start_block(bf_packed_file *self, bf_buffer *text, bf_error *error) {
  if (!await_job(&self->packing, error))
    return;
  bf_buffer spare = self->block;
  self->block = *text;
  *text = spare;
  bf_buffer_resize(text, 0);
  start_job(&self->packing, pack_block, self);
}

/* Puts it in place of any file at its path, and gives the digest of its compressed bytes. */
static bool finish_file(bf_packed_file *self, int64_t runs, bf_digest *digest, bf_error *error) {
  if (!await_job(&self->counting, error) || !await_job(&self->packing, error))
    return false;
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
  bf_error ignored;
  await_job(&self->counting, &ignored);
  await_job(&self->packing, &ignored);
  bf_buffer_free(&self->block);
  bf_draft_close(&self->draft);
  ZSTD_freeCCtx(self->packer);
  bf_checksum_free(self->checksum);
  free(self);
}

/* ---- The lines ---- */

/* Keeps the line short for a board that has not changed in years. */
enum { MOST_TIMES_IN_A_LINE = 1000 };
/* Lines go to the file once they are this many bytes. */
enum { BLOCK_SIZE = 512 << 10 };

typedef struct {
  bf_codec codec; /* its fault ends the writing */
  bf_packed_file *file;
  bf_checksum *content;
  bf_written_snapshot *written;
  size_t line_start; /* in the codec's text */
} writer;

static bf_fields begin_line(writer *self, bf_line_type type) {
  self->line_start = self->codec.text.size;
  bf_fields fields = bf_field_object((bf_fields){&self->codec}, NULL);
  bf_field_choice(fields, "record", (int)type, bf_line_type_names, BF_LINE_TYPE_COUNT);
  return fields;
}

static void hand_over_lines(writer *self) {
  if (!self->codec.fault.kind)
    start_block(self->file, &self->codec.text, &self->codec.fault);
}

static void end_line(writer *self, bf_fields fields) {
  bf_buffer *text = &self->codec.text;
  bf_field_close_object(fields);
  bf_field_expect(fields, text->size - self->line_start <= BF_SNAPSHOT_LONGEST_LINE, "a line",
                  "is larger than a snapshot can hold");
  bf_buffer_char(text, '\n');
  bf_checksum_add(self->content, (bf_bytes){text->data + self->line_start, text->size - self->line_start});
  if (text->size >= BLOCK_SIZE)
    hand_over_lines(self);
}

/* It is flushed, so that a file that is later cut can still be recognised. */
static bool write_first_line(writer *self, bf_error *error) {
  char line[64];
  snprintf(line, sizeof line, "{\"format\":\"%s\",\"version\":%d}\n", BF_SNAPSHOT_FORMAT,
           BF_SNAPSHOT_VERSION);
  bf_checksum_add(self->content, bf_bytes_of(line));
  return pack(self->file, bf_bytes_of(line), ZSTD_e_flush, error);
}

#define WRITE(self, type, line_fields, ...)                                                                  \
  do {                                                                                                       \
    bf_fields fields = begin_line(self, type);                                                               \
    line_fields(fields, __VA_ARGS__);                                                                        \
    end_line(self, fields);                                                                                  \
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

static void write_source(writer *self, const bf_archived_source *source, bf_excerpt *batch) {
  if (bf_json_find_text(self->written->sources, source->name) >= 0)
    return;
  json_array_append_new(self->written->sources, json_string(source->name));
  if (batch->credit.attribution)
    json_array_append_new(
        self->written->credits,
        json_sprintf("%s (%s)", batch->credit.attribution, bf_text_or(batch->credit.terms, "terms unknown")));
  bf_archived_source copy = *source;
  WRITE(self, BF_LINE_SOURCE, bf_source_fields, &copy, &batch->title, &batch->credit);
}

static bool has_no_fault(const writer *self, bf_error *error) {
  if (self->codec.fault.kind)
    *error = self->codec.fault;
  return !self->codec.fault.kind;
}

static bool write_batch(void *context, const bf_archived_source *source, bf_excerpt *batch, bf_error *error) {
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
  bool whole = write_first_line(&self, error) && bf_excerpts_read(db, sources, write_batch, &self, error);
  written->end.newest_reading = self.codec.newest_reading;
  written->end.content = bf_checksum_digest(self.content);
  WRITE(&self, BF_LINE_END, bf_end_fields, &written->end);
  hand_over_lines(&self);
  bf_buffer_free(&self.codec.text);
  bf_checksum_free(self.content);
  return whole && has_no_fault(&self, error) && finish_file(file, written->end.runs, &written->file, error);
}
