#include "db/store/store.h"
#include "manifest/manifest.h"
#include "private.h"

/* So that a board that stood still for years makes no line without end. */
enum { MOST_TIMES_IN_A_RECORD = 1000 };

typedef struct {
  bf_codec codec; /* its fault ends the writing */
  bf_packed_file *file;
  bf_checksum *content;
  bf_written_snapshot *written;
} writer;

static bf_fields begin_record(writer *self, bf_record_type type) {
  return (bf_fields){&self->codec, json_pack("{ss}", "record", bf_record_type_names[type])};
}

/* Takes the object. */
static void write_line(writer *self, json_t *object, bool flush) {
  bf_buffer line = {0};
  bf_json_write(&line, object, false);
  json_decref(object);
  bf_field_expect((bf_fields){&self->codec}, line.size <= BF_SNAPSHOT_LONGEST_LINE, "a record",
                  "is larger than a snapshot can hold");
  bf_buffer_char(&line, '\n');
  bf_checksum_add(self->content, bf_buffer_bytes(&line));
  if (!self->codec.fault.kind)
    (void)!bf_packed_file_write(self->file, bf_buffer_bytes(&line), flush, &self->codec.fault);
  bf_buffer_free(&line);
}

#define WRITE(self, type, pass, ...)                                                                         \
  do {                                                                                                       \
    bf_fields fields = begin_record(self, type);                                                             \
    pass(fields, __VA_ARGS__);                                                                               \
    write_line(self, fields.object, false);                                                                  \
  } while (0)

static void write_readings(writer *self, bf_board_excerpt *board, const bf_equal_readings *all) {
  for (size_t first = 0; first < all->read_times.count; first += MOST_TIMES_IN_A_RECORD) {
    bf_times times = {all->read_times.items + first,
                      BF_MIN(all->read_times.count - first, (size_t)MOST_TIMES_IN_A_RECORD)};
    bool has_poll = times.items[0] <= all->polled_at && all->polled_at <= times.items[times.count - 1];
    WRITE(self, BF_RECORD_BOARD, bf_board_fields, board,
          &(bf_equal_readings){times, has_poll ? all->polled_at : BF_NONE, all->content});
  }
}

static void write_source(writer *self, const char *source) {
  if (bf_json_find_text(self->written->sources, source) >= 0)
    return;
  json_array_append_new(self->written->sources, json_string(source));
  WRITE(self, BF_RECORD_SOURCE, bf_field_text, "name", &source, BF_REQUIRED);
}

static bool has_no_fault(const writer *self, bf_error *error) {
  if (self->codec.fault.kind)
    *error = self->codec.fault;
  return !self->codec.fault.kind;
}

static bool write_excerpt(void *context, const char *source, bf_excerpt *excerpt, bf_error *error) {
  writer *self = context;
  write_source(self, source);
  BF_EACH (manifest, excerpt->manifests)
    WRITE(self, BF_RECORD_MANIFEST, bf_manifest_fields, manifest);
  BF_EACH (participant, excerpt->participants)
    WRITE(self, BF_RECORD_PARTICIPANT, bf_participant_fields, participant);
  BF_EACH (board, excerpt->boards)
    BF_EACH (equal, board->readings)
      write_readings(self, board, equal);
  BF_EACH (definition, excerpt->definitions)
    WRITE(self, BF_RECORD_BENCHMARK, bf_benchmark_fields, definition);
  BF_EACH (result, excerpt->results) {
    WRITE(self, BF_RECORD_RESULT, bf_result_fields, result);
    self->written->end.runs += (int64_t)result->runs.count;
  }
  BF_EACH (list, excerpt->lists)
    WRITE(self, BF_RECORD_LIST, bf_list_fields, list);
  BF_EACH (row, excerpt->rejects)
    WRITE(self, BF_RECORD_REJECT, bf_reject_fields, row);
  return has_no_fault(self, error) && bf_may_go_on(error);
}

bool bf_snapshot_write(bf_db *db, const json_t *sources, bf_packed_file *file, bf_written_snapshot *written,
                       bf_error *error) {
  *written = (bf_written_snapshot){.sources = json_array()};
  writer self = {{.writes = true, .newest_reading = BF_NONE}, file, bf_checksum_new(), written};
  write_line(&self, json_pack("{ss si}", "format", BF_SNAPSHOT_FORMAT, "version", BF_SNAPSHOT_VERSION), true);
  bool whole = bf_excerpts_read(db, sources, write_excerpt, &self, error);
  written->end.newest_reading = self.codec.newest_reading;
  written->end.content = bf_checksum_digest(self.content);
  WRITE(&self, BF_RECORD_END, bf_end_fields, &written->end);
  bf_checksum_free(self.content);
  return whole && has_no_fault(&self, error) && bf_packed_file_finish(file, &written->file, error);
}
