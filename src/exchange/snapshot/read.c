/* Reads a snapshot line by line, checks it, and gathers the lines into batches for merging. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

#define LARGEST_CONTENT ((size_t)64 << 30)

/* A batch is one transaction. Larger ones gain little, and cost memory. */
enum { LONGEST_HEADER = 4096, BATCH_BYTES = 2 << 20 };
/* What a line adds to its batch's size. To merge these, much must be loaded, however short the line is. */
static const size_t weights[BF_LINE_TYPE_COUNT] = {
    [BF_LINE_BOARD] = 16 << 10, [BF_LINE_BENCHMARK] = 4 << 10, [BF_LINE_LIST] = 128 << 10};

/* ---- A line may point only to the manifests and benchmarks of its source that came before it ---- */

enum { KEPT_BYTES = 8 };

typedef struct {
  bf_arena arena;
  bf_buffer manifests; /* the first bytes of each digest */
  bool is_sorted;
  bf_map benchmarks; /* each with a copy of its suites */
} references;

static int by_start(const void *left, const void *right) {
  return memcmp(left, right, KEPT_BYTES);
}

static bool has_manifest(references *self, bf_digest digest, const char *whose, bf_error *error) {
  size_t count = self->manifests.size / KEPT_BYTES;
  if (count && !self->is_sorted)
    qsort(self->manifests.data, count, KEPT_BYTES, by_start);
  self->is_sorted = true;
  if (count && bsearch(digest.bytes, self->manifests.data, count, KEPT_BYTES, by_start))
    return true;
  return BF_FAIL(error, BF_ERROR_INVALID, "it was altered: %s points to the manifest %s, which it lacks",
                 whose, bf_digest_format(digest).text);
}

static bool has_benchmark(const references *self, const char *key, bf_error *error) {
  if (bf_map_get(&self->benchmarks, key))
    return true;
  return BF_FAIL(error, BF_ERROR_INVALID, "it was altered: it lacks the benchmark %s", key);
}

static bool check_definition(references *self, const bf_ledger_benchmark *benchmark, bf_error *error) {
  bf_ledger_benchmark *copy = BF_NEW(&self->arena, bf_ledger_benchmark);
  bf_map_put(&self->benchmarks, &self->arena, bf_arena_text(&self->arena, benchmark->key), copy);
  BF_EACH (suite, benchmark->suites) {
    BF_PUSH(&self->arena, copy->suites, *suite);
    if (!has_manifest(self, suite->digest, benchmark->key, error))
      return false;
  }
  BF_EACH (period, benchmark->periods)
    if (!has_manifest(self, period->definition.operation, benchmark->key, error) ||
        !has_manifest(self, period->definition.suite, benchmark->key, error))
      return false;
  return has_manifest(self, benchmark->operation, benchmark->key, error);
}

static bool check_result(references *self, const bf_result_excerpt *result, bf_error *error) {
  BF_EACH (run, result->runs) {
    const bf_digest parts[] = {run->implementation, run->operation, run->workload, run->protocol,
                               run->environment};
    for (size_t i = 0; i < BF_COUNT(parts); i++)
      if (!has_manifest(self, parts[i], result->facts.external_id, error))
        return false;
  }
  return !result->runs.count || has_benchmark(self, result->benchmark, error);
}

/* Also remembers what the batch adds. */
static bool check_references(references *self, const bf_excerpt *batch, bf_error *error) {

  BF_EACH (manifest, batch->manifests) {
    bf_buffer_add(&self->manifests, manifest->digest.bytes, KEPT_BYTES);
    self->is_sorted = false;
  }
  BF_EACH (definition, batch->definitions)
    if (!check_definition(self, definition, error))
      return false;
  BF_EACH (result, batch->results)
    if (!check_result(self, result, error))
      return false;
  BF_EACH (list, batch->lists) {
    bool was_read = list->coverage.count || list->filled_at != BF_NONE;
    if (was_read && !has_benchmark(self, list->benchmark, error))
      return false;
  }
  return true;
}

static void forget_references(references *self) {
  bf_buffer_free(&self->manifests);
  bf_arena_free(&self->arena);
  *self = (references){0};
}

/* ---- The first line ---- */

static json_t *read_header(bf_lines *lines) {
  bf_error ignored;
  if (!bf_lines_next(lines))
    return NULL;
  json_t *header = bf_json_read(lines->text, BF_JSON_STRICT, &ignored);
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

static bool check_version(bf_lines *lines, bf_codec *codec, bf_error *error) {
  json_t *header = read_header(lines);
  int64_t version = bf_json_integer(header, "version");
  json_decref(header);
  codec->version = version;
  if (version > BF_SNAPSHOT_VERSION)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "it has the newer format version %" PRId64
                   ", and this release reads up to version %d; upgrade benchfeed",
                   version, BF_SNAPSHOT_VERSION);
  if (version <= 0)
    return BF_FAIL(error, BF_ERROR_INVALID, "it was altered: its first line has no version");
  return true;
}

/* ---- The other lines ---- */

typedef struct {
  bf_excerpt_taker take;
  void *context;
  bf_codec codec; /* its fault ends the reading */
  bf_checksum *content;
  references references;
  bf_arena arena;
  bf_archived_source source;
  const char *title;
  bf_credit credit;
  bf_line_type last_type;
  bf_excerpt batch;
  size_t weight;
  int64_t runs;
  bf_snapshot_end end;
} reader;

static void read_board(reader *self, bf_fields fields) {
  bf_excerpt *batch = &self->batch;
  bf_board_excerpt read = {0}, *board = NULL;
  bf_equal_readings equal = {0};
  bf_board_fields(fields, &read, &equal);
  BF_EACH (known, batch->boards)
    if (bf_same_board(&known->board, &read.board))
      board = known;
  if (!board) {
    BF_PUSH(&batch->arena, batch->boards, read);
    board = &batch->boards.items[batch->boards.count - 1];
  }
  bf_time previous = BF_NONE;
  if (board->readings.count) {
    const bf_times *before = &board->readings.items[board->readings.count - 1].read_times;
    previous = before->items[before->count - 1];
  }
  BF_EACH (time, equal.read_times) {
    bf_field_expect(fields, *time > previous, "read_at", "is out of order");
    previous = *time;
  }
  BF_PUSH(&batch->arena, board->readings, equal);
}

static void read_end(reader *self, bf_fields fields) {
  bf_end_fields(fields, &self->end);
  self->end.newest_reading = self->codec.newest_reading;
  bf_field_expect(fields, bf_digest_equal(self->end.content, bf_checksum_digest(self->content)),
                  "the checksum", "does not match the lines before it");
  bf_field_expect(fields, self->end.runs == self->runs, "runs", "is not the number of runs before it");
}

#define READ(self, list, line_fields, fields)                                                                \
  do {                                                                                                       \
    BF_PUSH(&(self)->batch.arena, list, (__typeof__(*(list).items)){0});                                     \
    line_fields(fields, &(list).items[(list).count - 1]);                                                    \
  } while (0)

static void add_to_batch(reader *self, bf_line_type type, bf_fields fields) {
  bf_excerpt *batch = &self->batch;
  switch (type) {
  case BF_LINE_SOURCE:
    self->codec.arena = &self->arena; /* they outlast the batch */
    self->source = (bf_archived_source){0};
    bf_source_fields(fields, &self->source, &self->title, &self->credit);
    self->codec.arena = &batch->arena;
    forget_references(&self->references);
    break;
  case BF_LINE_MANIFEST:
    READ(self, batch->manifests, bf_manifest_fields, fields);
    break;
  case BF_LINE_PARTICIPANT:
    READ(self, batch->participants, bf_participant_fields, fields);
    break;
  case BF_LINE_BOARD:
    read_board(self, fields);
    break;
  case BF_LINE_BENCHMARK:
    READ(self, batch->definitions, bf_benchmark_fields, fields);
    break;
  case BF_LINE_RESULT:
    READ(self, batch->results, bf_result_fields, fields);
    self->runs += (int64_t)batch->results.items[batch->results.count - 1].runs.count;
    break;
  case BF_LINE_LIST:
    READ(self, batch->lists, bf_list_fields, fields);
    break;
  case BF_LINE_REJECT:
    READ(self, batch->rejects, bf_reject_fields, fields);
    break;
  default:
    read_end(self, fields);
  }
}

/* Version 1 gives a run the definition that was read last, even if that was before the run finished. Such a
 * run is provisional. A catalog's has its suite for a basis. */
static void mark_provisional(reader *self, const bf_result_excerpt *result) {
  const bf_ledger_benchmark *benchmark = bf_map_get(&self->references.benchmarks, result->benchmark);
  if (!benchmark)
    return;
  BF_EACH (run, result->runs) {
    BF_EACH (suite, benchmark->suites) {
      if (!bf_digest_equal(suite->digest, run->workload) || bf_digest_equal(suite->digest, run->basis) ||
          suite->read_at == BF_NONE || suite->read_at >= BF_MIN(run->observed_at, run->first_seen_at))
        continue;
      json_t *document = bf_json_read_text(run->whole->manifest->body);
      run->definition_name =
          bf_arena_text(&self->batch.arena, bf_json_text_at(document, "spec.sourceNative.benchmark"));
      json_decref(document);
    }
  }
}

static bool hand_over(reader *self, bf_error *error) {
  if (self->codec.version == 1)
    BF_EACH (result, self->batch.results)
      mark_provisional(self, result);
  self->batch.title = self->title;
  self->batch.credit = self->credit;
  bool taken = !self->source.name || (check_references(&self->references, &self->batch, error) &&
                                      self->take(self->context, &self->source, &self->batch, error));
  bf_arena_free(&self->batch.arena);
  self->batch = (bf_excerpt){0};
  self->weight = 0;
  return taken && bf_may_go_on(error);
}

static bool is_in_its_place(const reader *self, bf_line_type type) {
  if (self->last_type == BF_LINE_END)
    return false;
  if (type == BF_LINE_SOURCE || type == BF_LINE_END)
    return true;
  return self->source.name && type >= self->last_type;
}

static bool read_line(reader *self, const bf_lines *lines, bf_error *error) {
  bf_error *fault = &self->codec.fault;
  if (lines->too_long)
    return BF_FAIL(error, BF_ERROR_LIMIT, "line %zu is longer than the limit of %d MiB", lines->number,
                   BF_SNAPSHOT_LONGEST_LINE >> 20);
  bf_fields fields = {&self->codec, bf_json_read(lines->text, BF_JSON_STRICT, fault)};
  bf_line_type type =
      (bf_line_type)bf_field_choice(fields, "record", 0, bf_line_type_names, BF_LINE_TYPE_COUNT);
  bf_field_expect(fields, is_in_its_place(self, type), "the line", "is out of order");
  bool ends_batch = type != self->last_type || type == BF_LINE_SOURCE ||
                    self->weight + self->batch.arena.size >= BATCH_BYTES;
  bool going_on = true;
  if (ends_batch && !fault->kind)
    going_on = hand_over(self, error);
  if (going_on && !fault->kind)
    add_to_batch(self, type, fields);
  json_decref(fields.object);
  self->last_type = type;
  self->weight += weights[type];
  if (fault->kind == BF_ERROR_MALFORMED)
    return BF_FAIL(error, fault->kind, "it was cut short or altered: line %zu: %s", lines->number,
                   fault->message);
  if (fault->kind)
    return BF_FAIL(error, fault->kind, "it was altered: line %zu: %s", lines->number, fault->message);
  return going_on;
}

bool bf_snapshot_read(const char *path, bf_excerpt_taker take, void *context, bf_snapshot_end *end,
                      bf_error *error) {
  reader self = {take, context, {.arena = &self.batch.arena, .newest_reading = BF_NONE}, bf_checksum_new()};
  bf_lines lines = {bf_stream_refusing_bombs(bf_stream_of_file(path, BF_STREAM_TEXT, LARGEST_CONTENT)),
                    BF_SNAPSHOT_LONGEST_LINE};
  bool whole = check_version(&lines, &self.codec, error);
  while (whole) {
    bf_checksum_add(self.content, lines.text);
    bf_checksum_add(self.content, bf_bytes_of("\n"));
    if (!bf_lines_next(&lines))
      break;
    whole = read_line(&self, &lines, error);
  }
  bf_error fault;
  if (!bf_lines_close(&lines, &fault) && whole)
    whole = BF_FAIL(error, fault.kind, "%s", fault.message);
  *end = self.end;
  bf_checksum_free(self.content);
  forget_references(&self.references);
  bf_arena_free(&self.batch.arena);
  bf_arena_free(&self.arena);
  if (whole && self.last_type != BF_LINE_END)
    return BF_FAIL(error, BF_ERROR_MALFORMED, "it is cut short: its last line is missing");
  return whole;
}
