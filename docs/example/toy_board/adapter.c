/* The smallest useful adapter, for a made-up source. docs/adapters.md walks through it. */
#include "adapter/polling.h"
#include "trace_format/convert.h"
#include "trace_format/operation.h"
#include "trace_format/workload.h"

#include <math.h>

enum { INDEX, KERNEL };

typedef struct {
  bf_sink *sink;
  const char *key;
  const bf_manifest *operation, *workload, *protocol, *environment;
  bf_digest correctness, basis;
} kernel;

static bool map_index(const json_t *index, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  json_t *kernels = json_object_get(index, "kernels"), *changed_at;
  const char *name;
  json_object_foreach (kernels, name, changed_at) {
    const char *key = bf_arena_format(arena, "kernel/%s", name);
    const char *path = bf_arena_format(arena, "/kernels/%s", bf_url_escape(arena, name, ""));
    bf_announce(sink, &(bf_scope){.key = key, .name = name, .hint = bf_json_as_text(changed_at)});
    bf_follow(sink, &(bf_task){.key = key, .scope = key, .path = path, .context = name, .stage = KERNEL});
  }
  return json_object_size(kernels) || BF_FAIL(error, BF_ERROR_INVALID, "the index has no kernels");
}

static bool seal_definition(kernel *self, const char *name, const json_t *page, bf_error *error) {
  bf_arena *arena = bf_sink_arena(self->sink);
  const json_t *definition = json_object_get(page, "definition"), *given = json_object_get(page, "workload");
  json_t *operation = bf_operation_spec(arena, definition, NULL, error);
  self->operation = operation ? bf_seal_operation(self->sink, name, operation, error) : NULL;
  json_t *workload =
      self->operation ? bf_case_spec(arena, operation, self->operation->digest, given, error) : NULL;
  json_decref(operation);
  if (!workload)
    return false;
  self->correctness = bf_correctness_digest(workload);
  self->basis = bf_digest_of_new_json(json_pack("[o O]", bf_definition_basis(definition, NULL), given));
  self->workload = bf_seal_case(self->sink, name, bf_case_key(arena, given), workload, error);
  return self->workload;
}

static bool seal_setting(kernel *self, bf_error *error) {
  json_t *protocol = json_pack("{s{ss} s{ss ss}}", "harness", "name", "toy-board", "measurement", "timer",
                               "harness_reported", "primaryStatistic", "mean");
  json_t *environment =
      json_pack("{so s{}}", "hardware", bf_hardware_json(bf_hardware_of(bf_sink_arena(self->sink), "B200")),
                "software");
  self->protocol =
      bf_seal(self->sink, BF_BENCHMARK_PROTOCOL, json_pack("{ss}", "name", "toy"), protocol, error);
  self->environment = bf_seal(self->sink, BF_EXECUTION_ENVIRONMENT, json_pack("{ss}", "name", "toy-b200"),
                              environment, error);
  return self->protocol && self->environment;
}

static const bf_manifest *seal_implementation(const kernel *self, const char *id, bf_error *error) {
  json_t *spec =
      json_pack("{s{ss} s{ss} s{ss} s{s[] s[]} s{}}", "projectRevision", "version", id, "operation",
                "specDigest", bf_digest_format(self->operation->digest).text, "callable", "language",
                "unknown", "support", "hardwareArchitectures", "dtypes", "licensing");
  return bf_seal(self->sink, BF_IMPLEMENTATION_REVISION, json_pack("{ss}", "name", "toy-entry"), spec, error);
}

static bool emit_run(const kernel *self, const bf_row *row, double latency_ms, bf_error *error) {
  if (bf_nanoseconds(latency_ms) <= 0 || row->observed_at == BF_NONE)
    return BF_FAIL(error, BF_ERROR_INVALID, "it needs a positive `ms` and a time in `at`");
  const bf_manifest *implementation = seal_implementation(self, row->external_id, error);
  if (!implementation)
    return false;
  bf_run run = {
      .metadata = json_pack("{ss}", "name", "toy-run"),
      .spec = json_pack("{ss s{ss s{sI}} so}", "status", "passed", "timing", "primaryStatistic", "mean",
                        "latencyNs", "mean", (json_int_t)bf_nanoseconds(latency_ms), "observedAt",
                        bf_instant(row->observed_at)),
      .parts = {implementation, self->workload, self->protocol, self->environment},
      .operation = self->operation->digest,
      .correctness = self->correctness,
      .gpu = "B200",
      .latency_ms = latency_ms,
      .score = NAN,
      .fingerprint = bf_digest_of_new_json(json_pack("[f I]", latency_ms, (json_int_t)row->observed_at)),
      .basis = self->basis,
  };
  bf_link_parts(&run);
  bf_emit_run(self->sink, row, &run);
  return true;
}

static void map_result(const kernel *self, const json_t *result) {
  const char *user = bf_json_text(result, "user");
  bf_row row = {.external_id = bf_json_text(result, "id"),
                .benchmark = self->key,
                .ordinal = BF_NONE,
                .listed_at = BF_NONE,
                .observed_at = bf_json_time(result, "at"),
                .participant_id = user,
                .participant = user};
  bf_error error;
  if (!row.external_id)
    bf_reject_unnamed_row(self->sink, bf_digest_format(bf_digest_of_json(result)).text, "it has no id");
  else if (!emit_run(self, &row, bf_json_number(result, "ms"), &error))
    bf_reject_row(self->sink, &row, error.message);
}

static bool map_kernel(const bf_task *task, const json_t *page, bf_sink *sink, bf_error *error) {
  kernel self = {sink, task->scope};
  if (!seal_definition(&self, task->context, page, error) || !seal_setting(&self, error))
    return false;
  json_t *facts = bf_definition_facts(json_object_get(page, "definition"), NULL);
  bf_emit_benchmark(sink, &(bf_benchmark){self.key, task->context, self.operation, NULL, NAN, NAN, facts});
  json_decref(facts);
  const json_t *results = json_object_get(page, "results");
  for (size_t i = 0; i < json_array_size(results); i++)
    map_result(&self, json_array_get(results, i));
  return json_is_array(results) || BF_FAIL(error, BF_ERROR_INVALID, "results is not a list");
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  bool mapped = document && (reply->task->stage == INDEX ? map_index(document, sink, error)
                                                         : map_kernel(reply->task, document, sink, error));
  json_decref(document);
  return mapped;
}

const bf_adapter bf_toy_board_adapter = {
    .name = "toy-board",
    .title = "A made-up board",
    .base_url = "http://127.0.0.1:8000",
    .version = 1,
    .root = {.key = "index", .scope = "", .path = "/kernels", .stage = INDEX},
    .map = map,
};
