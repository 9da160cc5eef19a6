/* Decides whether one submission becomes a run, is skipped or is rejected. The site's objections, such as
 * a disqualification, come before everything else that a row says. */
#include "private.h"

#include <inttypes.h>
#include <math.h>

typedef enum { TEXT, NUMBER, FLAG, TIME } field_type;

typedef struct {
  const char *name;
  field_type type;
  bool required;
} field;

static bool has_type(const json_t *value, field_type type) {
  if (type == TEXT)
    return bf_json_as_text(value) != NULL;
  if (type == NUMBER)
    return isfinite(bf_json_as_number(value));
  if (type == TIME)
    return bf_json_as_time(value) != BF_NONE;
  return json_is_boolean(value);
}

static bool check_field(const json_t *row, field expected, bf_error *error) {
  static const char *const type_names[] = {"text", "a finite number", "true or false", "a time"};
  const json_t *value = bf_json_get(row, expected.name);
  if (!value && expected.required)
    return BF_FAIL(error, BF_ERROR_INVALID, "%s is missing", expected.name);
  if (value && !has_type(value, expected.type))
    return bf_fail_member(error, row, expected.name, type_names[expected.type]);
  return true;
}

static bool check_fields(const json_t *row, const field *fields, size_t count, bf_error *error) {
  for (size_t i = 0; i < count; i++)
    if (!check_field(row, fields[i], error))
      return false;
  return true;
}

/* Rows may go on using a former name. The index may have a newer one than the last definition that could be
 * read. Any name passes while none is known. */
static bool has_had_name(const sol_page *page, const char *name) {
  const json_t *read = json_object_get(page->definition, "names"),
               *merged = json_object_get(page->merged, "names");
  if (bf_text_equal(name, bf_json_text(page->in->context, "name")))
    return true;
  return !json_array_size(read) || bf_json_find_text(read, name) >= 0 || bf_json_find_text(merged, name) >= 0;
}

static bool check_run_fields(const sol_page *page, const json_t *row, const bf_row *common, bf_error *error) {
  static const field fields[] = {{"username", TEXT, true},        {"kernel_name", TEXT, true},
                                 {"gpu_type", TEXT, true},        {"latency_ms", NUMBER, true},
                                 {"sol_score", NUMBER, false},    {"avg_speedup", NUMBER, false},
                                 {"fast_1_count", NUMBER, false}, {"fast_1_total", NUMBER, false},
                                 {"finished_at", TIME, false},    {"evaluation_stack_version", TEXT, false}};
  if (!check_fields(row, fields, BF_COUNT(fields), error) ||
      (!bf_json_get(row, "finished_at") && !check_field(row, (field){"submitted_at", TIME, false}, error)))
    return false;
  if (common->observed_at == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "both finished_at and submitted_at are missing");
  if (bf_json_number(row, "latency_ms") <= 0)
    return bf_fail_member(error, row, "latency_ms", "positive");
  if (bf_nanoseconds(bf_json_number(row, "latency_ms")) == BF_NONE)
    return bf_fail_member(error, row, "latency_ms", "below 2^53 ns");
  if (!*bf_json_text(row, "gpu_type"))
    return BF_FAIL(error, BF_ERROR_INVALID, "gpu_type is empty");
  const char *name = bf_json_text(row, "kernel_name");
  /* A saved list comes without the definitions and the index of its time, so its rows' ids must do. */
  bool id_decides = page->in->reply->imported && bf_json_get(row, "kernel_id");
  if (!id_decides && !has_had_name(page, name))
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "its kernel_name '%.200s' is not that of %s: it belongs to another kernel", name,
                   page->kernel_key);
  return true;
}

static bool skip(const sol_page *page, const bf_row *common, bf_skip kind, const char *reason,
                 const char *detail) {
  bf_skip_row(page->in->sink, common, kind, reason, detail);
  return true;
}

static bool map_accepted(sol_page *page, const json_t *row, const bf_row *common, bf_error *error) {
  if (page->definition || page->merged || !page->in->reply->imported)
    return check_run_fields(page, row, common, error) && sol_emit_run(page, row, common, error);
  bf_error_set(error, BF_ERROR_INVALID,
               "kernel %" PRId64 " is unknown: import its definition, the reply to /kernels/%" PRId64
               ", first",
               page->kernel_id, page->kernel_id);
  bf_reject_orphan_row(page->in->sink, common, error->message);
  return true;
}

/* A verdict retracts runs, so a flag that cannot be read rejects the row instead of deciding it. */
static bool map_completed(sol_page *page, const json_t *row, const bf_row *common, bf_error *error) {
  static const field flags[] = {{"is_correct", FLAG, false},
                                {"is_disqualified", FLAG, false},
                                {"submission_mode", TEXT, false},
                                {"type", TEXT, false}};
  const json_t *correct = json_object_get(row, "is_correct");
  if (json_is_false(correct))
    return skip(page, common, BF_SKIP_OBJECTED, "incorrect", "the source marks it incorrect");
  if (json_is_null(correct))
    return skip(page, common, BF_SKIP_AWAITED, "unjudged", NULL);
  if (!correct)
    return BF_FAIL(error, BF_ERROR_INVALID, "is_correct is missing");
  return check_fields(row, flags, BF_COUNT(flags), error) && map_accepted(page, row, common, error);
}

static bool map_row(sol_page *page, const json_t *row, const bf_row *common, bf_error *error) {
  const char *status = bf_json_text(row, "status");
  bool is_in_flight = bf_text_is_one_of(status, "QUEUED PENDING RUNNING EVALUATING PENDING_RESULT");
  if (!status)
    return bf_fail_member(error, row, "status", "text");
  if (!is_in_flight && !bf_text_is_one_of(status, "COMPLETED FAILED SYSTEM_ERROR"))
    return BF_FAIL(error, BF_ERROR_INVALID, "unknown status '%.100s'", status);
  if (bf_text_equal(bf_json_text(row, "type"), "collection"))
    return skip(page, common, BF_SKIP_UNJUDGED, "collection", NULL);
  if (bf_json_get(row, "kernel_id") && bf_json_integer(row, "kernel_id") != page->kernel_id) {
    bf_fail_member(error, row, "kernel_id", bf_arena_format(page->in->arena, "%" PRId64, page->kernel_id));
    bf_error_wrap(error, "it belongs to another kernel");
    return false;
  }
  if (json_is_true(json_object_get(row, "is_disqualified")))
    return skip(page, common, BF_SKIP_OBJECTED, "disqualified", bf_json_text(row, "disqualification_reason"));
  if (bf_text_equal(bf_json_text(row, "submission_mode"), "private"))
    return skip(page, common, BF_SKIP_OBJECTED, "private", "the source marks it private");
  if (is_in_flight)
    return skip(page, common, BF_SKIP_IN_FLIGHT, "in_flight", NULL);
  if (!bf_text_equal(status, "COMPLETED"))
    return skip(page, common, BF_SKIP_OBJECTED, "failed", status);
  return map_completed(page, row, common, error);
}

void sol_map_submission(sol_page *page, const json_t *row, int64_t id) {
  bf_arena *arena = page->in->arena;
  bf_time submitted = bf_json_time(row, "submitted_at"), observed = submitted;
  if (bf_json_get(row, "finished_at"))
    observed = bf_json_time(row, "finished_at");
  bf_row common = {bf_arena_format(arena, "submission/%" PRId64, id),
                   page->kernel_key,
                   id,
                   submitted,
                   observed,
                   sol_user_id(arena, row),
                   bf_json_text(row, "username")};
  bf_error error;
  if (!map_row(page, row, &common, &error))
    bf_reject_row(page->in->sink, &common, error.message);
}
