#include "base/stream.h"
#include "private.h"

#include <inttypes.h>

#define LARGEST_CONTENT ((size_t)64 << 30)

/* An excerpt is one transaction. Larger ones gain little, and cost memory. */
enum { LONGEST_HEADER = 4096, EXCERPT_BYTES = 2 << 20 };
/* For these a merge loads much that is stored, however short the record is. */
static const size_t weights[BF_RECORD_TYPE_COUNT] = {
    [BF_RECORD_BOARD] = 16 << 10, [BF_RECORD_BENCHMARK] = 4 << 10, [BF_RECORD_LIST] = 128 << 10};

typedef struct {
  bf_excerpt_taker take;
  void *context;
  bf_codec codec; /* its fault ends the reading */
  bf_checksum *content;
  bf_references references;
  bf_arena arena;
  const char *source;
  bf_record_type last_type;
  bf_excerpt excerpt;
  size_t weight;
  int64_t runs;
  bf_snapshot_end end;
} reader;

static json_t *read_header(bf_lines *lines) {
  bf_error ignored;
  json_t *header = bf_lines_next(lines) ? bf_json_read(lines->text, BF_JSON_STRICT, &ignored) : NULL;
  if (bf_text_equal(bf_json_text(header, "format"), BF_SNAPSHOT_FORMAT))
    return header;
  json_decref(header);
  return NULL;
}

bool bf_is_snapshot(bf_stream *stream) {
  bf_error ignored;
  bf_lines lines = {stream, LONGEST_HEADER};
  json_t *header = read_header(&lines);
  bool is_snapshot = header;
  json_decref(header);
  (void)!bf_lines_close(&lines, &ignored);
  return is_snapshot;
}

static bool check_version(bf_lines *lines, bf_error *error) {
  json_t *header = read_header(lines);
  int64_t version = bf_json_integer(header, "version");
  json_decref(header);
  if (version > BF_SNAPSHOT_VERSION)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "it has the newer format version %" PRId64
                   ", and this release reads up to version %d; upgrade benchfeed",
                   version, BF_SNAPSHOT_VERSION);
  return version > 0 || BF_FAIL(error, BF_ERROR_INVALID, "it was altered: its first line has no version");
}

/* ---- Records ---- */

static void read_board(reader *self, bf_fields fields) {
  bf_excerpt *excerpt = &self->excerpt;
  bf_board_excerpt read = {0}, *board = NULL;
  bf_equal_readings equal = {0};
  bf_board_fields(fields, &read, &equal);
  BF_EACH (known, excerpt->boards)
    if (bf_same_board(&known->board, &read.board))
      board = known;
  if (!board) {
    BF_PUSH(&excerpt->arena, excerpt->boards, read);
    board = &excerpt->boards.items[excerpt->boards.count - 1];
  }
  const bf_times *before =
      board->readings.count ? &board->readings.items[board->readings.count - 1].read_times : NULL;
  bf_time previous = before ? before->items[before->count - 1] : BF_NONE;
  BF_EACH (time, equal.read_times) {
    bf_field_expect(fields, *time > previous, "read_at", "is out of order");
    previous = *time;
  }
  BF_PUSH(&excerpt->arena, board->readings, equal);
}

static void read_end(reader *self, bf_fields fields) {
  bf_end_fields(fields, &self->end);
  self->end.newest_reading = self->codec.newest_reading;
  bf_field_expect(fields, bf_digest_equal(self->end.content, bf_checksum_digest(self->content)),
                  "the checksum", "does not match the lines before it");
  bf_field_expect(fields, self->end.runs == self->runs, "runs", "is not the number of runs before it");
}

#define READ(self, list, pass, fields)                                                                       \
  do {                                                                                                       \
    BF_PUSH(&(self)->excerpt.arena, list, (__typeof__(*(list).items)){0});                                   \
    pass(fields, &(list).items[(list).count - 1]);                                                           \
  } while (0)

static void read_record(reader *self, bf_record_type type, bf_fields fields) {
  bf_excerpt *excerpt = &self->excerpt;
  switch (type) {
  case BF_RECORD_SOURCE:
    bf_field_key(fields, "name", &self->source, BF_REQUIRED);
    self->source = bf_arena_text(&self->arena, self->source);
    bf_references_free(&self->references);
    break;
  case BF_RECORD_MANIFEST:
    READ(self, excerpt->manifests, bf_manifest_fields, fields);
    break;
  case BF_RECORD_PARTICIPANT:
    READ(self, excerpt->participants, bf_participant_fields, fields);
    break;
  case BF_RECORD_BOARD:
    read_board(self, fields);
    break;
  case BF_RECORD_BENCHMARK:
    READ(self, excerpt->definitions, bf_benchmark_fields, fields);
    break;
  case BF_RECORD_RESULT:
    READ(self, excerpt->results, bf_result_fields, fields);
    self->runs += (int64_t)excerpt->results.items[excerpt->results.count - 1].runs.count;
    break;
  case BF_RECORD_LIST:
    READ(self, excerpt->lists, bf_list_fields, fields);
    break;
  case BF_RECORD_REJECT:
    READ(self, excerpt->rejects, bf_reject_fields, fields);
    break;
  default:
    read_end(self, fields);
  }
}

/* ---- Lines ---- */

static bool hand_over(reader *self, bf_error *error) {
  bool taken = !self->source || (bf_references_check(&self->references, &self->excerpt, error) &&
                                 self->take(self->context, self->source, &self->excerpt, error));
  bf_arena_free(&self->excerpt.arena);
  self->excerpt = (bf_excerpt){0};
  self->weight = 0;
  return taken && bf_may_go_on(error);
}

static bool is_in_its_place(const reader *self, bf_record_type type) {
  return self->last_type != BF_RECORD_END &&
         (type == BF_RECORD_SOURCE || type == BF_RECORD_END || (self->source && type >= self->last_type));
}

static bool read_line(reader *self, const bf_lines *lines, bf_error *error) {
  bf_error *fault = &self->codec.fault;
  if (lines->too_long)
    return BF_FAIL(error, BF_ERROR_LIMIT, "line %zu is longer than the limit of %d MiB", lines->number,
                   BF_SNAPSHOT_LONGEST_LINE >> 20);
  bf_fields fields = {&self->codec, bf_json_read(lines->text, BF_JSON_STRICT, fault)};
  bf_record_type type =
      (bf_record_type)bf_field_choice(fields, "record", 0, bf_record_type_names, BF_RECORD_TYPE_COUNT);
  bf_field_expect(fields, is_in_its_place(self, type), "the record", "is out of order");
  bool begins_anew = type != self->last_type || type == BF_RECORD_SOURCE ||
                     self->weight + self->excerpt.arena.size >= EXCERPT_BYTES;
  bool going_on = fault->kind || !begins_anew || hand_over(self, error);
  if (going_on && !fault->kind)
    read_record(self, type, fields);
  json_decref(fields.object);
  self->last_type = type;
  self->weight += weights[type];
  if (going_on && fault->kind)
    return BF_FAIL(error, fault->kind, "it was %s: line %zu: %s",
                   fault->kind == BF_ERROR_MALFORMED ? "cut short or altered" : "altered", lines->number,
                   fault->message);
  return going_on;
}

static void add_to_content(reader *self, const bf_lines *lines) {
  bf_checksum_add(self->content, lines->text);
  bf_checksum_add(self->content, bf_bytes_of("\n"));
}

bool bf_snapshot_read(const char *path, bf_excerpt_taker take, void *context, bf_snapshot_end *end,
                      bf_error *error) {
  reader self = {take, context, {.arena = &self.excerpt.arena, .newest_reading = BF_NONE}, bf_checksum_new()};
  bf_lines lines = {bf_stream_of_file(path, BF_STREAM_TEXT, LARGEST_CONTENT), BF_SNAPSHOT_LONGEST_LINE};
  bool whole = check_version(&lines, error);
  while (whole) {
    add_to_content(&self, &lines);
    if (!bf_lines_next(&lines))
      break;
    whole = read_line(&self, &lines, error);
  }
  bf_error fault;
  if (!bf_lines_close(&lines, &fault) && whole)
    whole = BF_FAIL(error, fault.kind, "%s", fault.message);
  *end = self.end;
  bf_checksum_free(self.content);
  bf_references_free(&self.references);
  bf_arena_free(&self.excerpt.arena);
  bf_arena_free(&self.arena);
  return whole && (self.last_type == BF_RECORD_END ||
                   BF_FAIL(error, BF_ERROR_MALFORMED, "it is cut short: its last record is missing"));
}
