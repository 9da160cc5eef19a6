/* traces/...: JSON Lines, with one run for each line that has an evaluation. A bad line costs no other. */
#include "private.h"

#include <math.h>
#include <string.h>

enum { ID_NAME_CHARACTERS = 100, ID_DIGITS = 16, LONGEST_VARIANT = 200 };
/* A piece of a file may well be a few bad lines. */
enum { FEWEST_LINES_TO_JUDGE_A_PIECE = 100 };

typedef struct {
  const fib_file *file;
  const char *url; /* of the file's page */
  fib_parts parts;
  bf_map fingerprints; /* by external id */
  fib_lines lines;
} reader;

typedef struct {
  const char *solution, *gpu;
  const json_t *workload, *evaluation, *environment;
  bf_row row;
} trace;

/* By content, since a line's number changes when others are added. */
static const char *line_item(const reader *self) {
  bf_arena *arena = self->file->arena;
  return bf_arena_format(arena, "line %s of %s",
                         bf_digest_start(arena, bf_digest_of_bytes(self->lines.text), ID_DIGITS),
                         self->file->path);
}

static void reject_line(const reader *self, const char *reason) {
  bf_reject_unnamed_row(self->file->sink, line_item(self),
                        bf_arena_format(self->file->arena, "line %zu: %s", self->lines.number, reason));
}

static bool check_identity(const json_t *line, const trace *in, bf_error *error) {
  if (!json_is_object(in->evaluation))
    return bf_fail_member(error, line, "evaluation", "an object");
  if (!in->solution)
    return bf_fail_member(error, line, "solution", "text");
  if (!json_is_object(in->workload))
    return bf_fail_member(error, line, "workload", "an object");
  if (!json_is_object(json_object_get(in->workload, "axes")))
    return bf_fail_member(error, line, "workload.axes", "an object");
  if (!json_is_object(in->environment))
    return bf_fail_member(error, in->evaluation, "environment", "an object");
  if (!in->gpu || !*in->gpu)
    return bf_fail_member(error, in->evaluation, "environment.hardware", "a GPU's name");
  if (in->row.observed_at == BF_NONE)
    return bf_fail_member(error, in->evaluation, "timestamp", "a time");
  return true;
}

static const json_t *workload_name(const trace *in) {
  const json_t *uuid = bf_json_get(in->workload, "uuid");
  return uuid ? uuid : json_object_get(in->workload, "axes");
}

/* Workloads with one case can still differ, in their input files or in a scalar that is no number. */
static const char *variant_of(bf_arena *arena, const trace *in) {
  const json_t *uuid = bf_json_get(in->workload, "uuid");
  const char *text = bf_json_as_text(uuid);
  if (!uuid || (text && strlen(text) <= LONGEST_VARIANT))
    return text;
  return bf_digest_start(arena, bf_digest_of_json(uuid), ID_DIGITS);
}

/* One solution, measured on one workload and one kind of hardware at one time. */
static const char *external_id(const fib_file *file, const trace *in) {
  if (file->own_source) {
    json_t *series = json_pack("[s s s O s]", file->own_source, file->definition, in->solution,
                               workload_name(in), in->gpu);
    return bf_series_id(file->arena, in->solution, bf_digest_of_new_json(series), in->row.observed_at);
  }
  bf_digest identity =
      bf_digest_of_new_json(json_pack("[s s O s o]", file->definition, in->solution, workload_name(in),
                                      in->gpu, bf_json_of_time(in->row.observed_at)));
  return bf_arena_format(file->arena, "trace/%.*s/%s",
                         (int)bf_text_prefix_characters(in->solution, ID_NAME_CHARACTERS), in->solution,
                         bf_digest_start(file->arena, identity, ID_DIGITS));
}

/* Of rows with one id the first counts, so a later one that says something else must be reported. */
static void report_contradiction(reader *self, const char *id, bf_digest fingerprint) {
  bf_arena *arena = self->file->arena;
  const bf_digest *first = bf_map_get(&self->fingerprints, id);
  if (!first)
    bf_map_put(&self->fingerprints, arena, id, bf_arena_copy(arena, &fingerprint, sizeof fingerprint));
  else if (!bf_digest_equal(*first, fingerprint))
    reject_line(self, "an earlier line has another result for this solution, workload, hardware and time");
}

static json_t *run_metadata(const fib_file *file, const trace *in) {
  return json_pack("{ss ss++++}", "name", bf_name_part(file->arena, in->row.external_id), "title",
                   in->solution, " · ", file->definition, " · ", in->gpu);
}

static bool emit_run(reader *self, trace *in, bf_error *error) {
  fib_parts *parts = &self->parts;
  const fib_part *implementation = fib_implementation(parts, in->solution, error);
  if (!implementation)
    return false;
  const fib_part *workload = fib_case(parts, in->workload, error);
  if (!workload)
    return false;
  const fib_part *environment = fib_environment(parts, in->environment, error);
  if (!environment || !fib_protocol(parts, error))
    return false;
  json_t *outcome = fib_outcome(self->file, in->evaluation, error);
  if (!outcome)
    return false;
  const char *role = bf_json_text_at(implementation->solution, "metadata.labels.role");
  bf_run run = {
      .metadata = run_metadata(self->file, in),
      .spec = outcome,
      .parts = {implementation->manifest, workload->manifest, parts->protocol, environment->manifest},
      .operation = bf_digest_parse(bf_json_text(parts->definition, "operation")),
      .correctness = workload->correctness,
      .gpu = in->gpu,
      .stack = environment->label,
      .latency_ms = bf_json_number(json_object_get(in->evaluation, "performance"), "latency_ms"),
      .score = NAN,
      .fingerprint = bf_digest_of_new_json(json_pack("[s s O]", bf_digest_format(workload->facts).text,
                                                     bf_digest_format(environment->facts).text, outcome)),
      .basis = implementation->facts,
      .label = {in->solution, bf_text_equal(role, "baseline"), self->url,
                bf_json_text(implementation->solution, "url")},
      /* The id holds the time of the evaluation, so other figures under it correct that evaluation. */
      .measurement = bf_digest_of_new_json(json_pack("[s s]", bf_digest_format(workload->facts).text,
                                                     bf_digest_format(environment->facts).text)),
      .revision = bf_digest_of_bytes(bf_bytes_of(self->file->revision)),
      .variant = variant_of(self->file->arena, in),
      .slot = bf_digest_of_new_json(
          json_pack("[s s O s]", self->file->definition, in->solution, workload_name(in), in->gpu)),
  };
  /* In a series, a failure is the newest result, and retracts none. */
  if (self->file->own_source)
    run.slot = (bf_digest){0};
  in->row.participant_id = in->row.participant = implementation->label;
  report_contradiction(self, in->row.external_id, run.fingerprint);
  bf_emit_run(self->file->sink, &in->row, &run);
  return true;
}

static trace trace_of(const fib_file *file, const json_t *line) {
  const json_t *evaluation = bf_json_get(line, "evaluation"),
               *environment = bf_json_get(evaluation, "environment");
  bf_row row = {.benchmark = file->scope,
                .ordinal = BF_NONE,
                .listed_at = BF_NONE,
                .observed_at = bf_json_time(evaluation, "timestamp")};
  return (trace){bf_json_text(line, "solution"),
                 bf_json_text(environment, "hardware"),
                 bf_json_get(line, "workload"),
                 evaluation,
                 environment,
                 row};
}

/* False for a fault of the line itself, whose reject lasts only as long as the file has that line. */
static bool map_trace(reader *self, const json_t *line, bf_error *error) {
  const fib_file *file = self->file;
  trace in = trace_of(file, line);
  if (!in.evaluation && in.workload) {
    in.row.external_id = line_item(self);
    bf_skip_row(file->sink, &in.row, BF_SKIP_UNJUDGED, "no_evaluation", NULL);
    return true;
  }
  if (!check_identity(line, &in, error) ||
      !fib_check_definition(file, bf_json_text(line, "definition"), error))
    return false;
  in.row.external_id = external_id(file, &in);
  if (emit_run(self, &in, error))
    return true;
  if (error->kind != BF_ERROR_NOT_FOUND)
    return false;
  bf_reject_orphan_row(file->sink, &in.row, error->message);
  return true;
}

/* Where the source itself has a bad byte it is replaced. In a saved file it shows another encoding. */
static json_t *read_line(const reader *self, bf_error *error) {
  if (self->file->reply->imported && !bf_text_check_part(self->lines.text, error))
    return NULL;
  return bf_json_read(self->lines.text, BF_JSON_REPAIR, error);
}

/* Whether the line is left to the reading of this file in another definition's scope. */
static bool belongs_elsewhere(const fib_file *file, const json_t *line) {
  const char *definition = bf_json_text(line, "definition");
  if (!definition || !json_object_get(line, "workload"))
    return file->is_later_share;
  if (bf_text_equal(definition, file->definition))
    return false;
  return file->is_shared || fib_note_if_misfiled(file, FIB_TRACES, line);
}

bool fib_map_traces(const fib_file *file) {
  reader self = {file, fib_page_url(file, file->revision), .parts.file = file,
                 .lines = {file->reply->body, .lines_read = (size_t)file->reply->lines_before}};
  size_t lines = 0, traces = 0;
  bf_error error = {0};
  for (; fib_next_line(&self.lines); lines++) {
    json_t *line = read_line(&self, &error);
    bool is_trace = bf_json_text(line, "definition") != NULL;
    if (line && !is_trace)
      bf_fail_member(&error, line, "definition", "text");
    traces += is_trace;
    if (!belongs_elsewhere(file, line) && (!is_trace || !map_trace(&self, line, &error)))
      reject_line(&self, error.message);
    json_decref(line);
  }
  if (traces || !lines || (file->reply->is_piece && lines < FEWEST_LINES_TO_JUDGE_A_PIECE))
    return true;
  return BF_FAIL(file->error, error.kind, "no line is a trace: %s", error.message);
}
