/* /kernels/{id}: a kernel's operation, cases and suite. Their digests go into the note "definition",
 * with which the kernel's submissions are mapped. That only saves work: the core checks each run's
 * definition. */
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A run's manifest holds no longer name. */
enum { LONGEST_NAME = 200, MOST_MIB_OF_CASES = 8 };

typedef struct {
  const sol_reply *in;
  const char *key, *name;
  const json_t *workloads, *fallback_tags;
  json_t *operation_spec, *suite_spec;
  bf_benchmark benchmark;
  bf_error error;
} kernel;

static bool build_suite_spec(kernel *self) {
  json_t *cases = json_array();
  self->suite_spec = json_pack("{ss so s{ss ss} s{ss ss}}", "operationSpecDigest",
                               bf_digest_format(self->benchmark.operation->digest).text, "cases", cases,
                               "correctness", "comparator", "sol_execbench_eval", "description",
                               "Correctness must pass on every case in the SOL evaluation stack.",
                               "aggregation", "metric", "latency", "statistic", "mean");
  BF_JSON_EACH (workload, self->workloads) {
    json_t *axes = bf_workload_axes(self->in->arena, workload, &self->error);
    if (!axes)
      return false;
    json_array_append_new(
        cases, json_pack("{so ss}", "axes", axes, "externalId", bf_case_key(self->in->arena, workload)));
  }
  return true;
}

/* Each case repeats the operation's inputs, so a small reply could ask for a vast amount of work. */
static bool cases_are_affordable(kernel *self) {
  size_t count = json_array_size(self->workloads), size = strlen(self->benchmark.operation->body);
  if (count * size <= (size_t)MOST_MIB_OF_CASES << 20)
    return true;
  return BF_FAIL(&self->error, BF_ERROR_LIMIT,
                 "%zu workloads of an operation of %zu bytes are more than the limit of %d MiB", count, size,
                 MOST_MIB_OF_CASES);
}

static const char *usable_name(const json_t *data) {
  const char *name = bf_json_text(data, "name");
  if (name && *name && bf_text_length(name) <= LONGEST_NAME)
    return name;
  return NULL;
}

static bool seal_operation_and_suite(kernel *self) {
  const sol_reply *in = self->in;
  if (!self->name)
    return bf_fail_member(&self->error, in->data, "name", "text within the limit of 200 characters");
  if (bf_json_get(in->data, "workloads") && !json_is_array(self->workloads))
    return bf_fail_member(&self->error, in->data, "workloads", "a list");
  if (!json_array_size(self->workloads))
    return BF_FAIL(&self->error, BF_ERROR_INVALID, "the kernel has no workloads");
  self->operation_spec = bf_operation_spec(in->arena, in->data, self->fallback_tags, &self->error);
  if (self->operation_spec)
    self->benchmark.operation = bf_seal_operation(in->sink, self->name, self->operation_spec, &self->error);
  if (!self->benchmark.operation || !cases_are_affordable(self) || !build_suite_spec(self))
    return false;
  json_t *metadata = json_pack("{ss+}", "name", bf_name_part(in->arena, self->name), "-suite");
  self->benchmark.suite =
      bf_seal(in->sink, BF_WORKLOAD_SUITE, metadata, json_incref(self->suite_spec), &self->error);
  return self->benchmark.suite;
}

static void emit_cases(const kernel *self) {
  const sol_reply *in = self->in;
  bf_map done = {0};
  BF_JSON_EACH (workload, self->workloads) {
    const char *case_key = bf_case_key(in->arena, workload);
    if (bf_map_get(&done, case_key))
      continue;
    bf_map_put(&done, in->arena, case_key, workload);
    bf_error error;
    json_t *spec =
        bf_case_spec(in->arena, self->operation_spec, self->benchmark.operation->digest, workload, &error);
    const bf_manifest *manifest = bf_seal_case(in->sink, self->name, case_key, spec, &error);
    if (manifest)
      bf_emit_manifest(in->sink, manifest);
    else
      bf_reject(in->sink, bf_arena_format(in->arena, "%s/case/%s", self->key, case_key), error.message);
  }
}

/* A run's latency is a geometric mean over the workloads, and so is the bound that it is compared with. */
static void find_bounds(kernel *self) {
  if (json_is_true(json_object_get(self->in->data, "sol_is_dummy")))
    return;
  double lowest = INFINITY, logarithms = 0;
  BF_JSON_EACH (workload, self->workloads) {
    double bound = bf_json_number(workload, "sol_ms");
    if (isnan(bound) || bound <= 0)
      return;
    lowest = fmin(lowest, bound);
    logarithms += log(bound);
  }
  self->benchmark.floor_ms = lowest;
  self->benchmark.bound_ms = exp(logarithms / (double)json_array_size(self->workloads));
}

static json_t *facts_of(const kernel *self) {
  static const char *const figures[] = {"baseline_latency_ms", "sol_ms"};
  json_t *facts = bf_definition_facts(self->in->data, self->fallback_tags), *cases = json_array();
  BF_JSON_EACH (workload, self->workloads) {
    json_t *each = sol_metrics(workload, figures, BF_COUNT(figures));
    json_object_set(each, "bound_ms", json_object_get(each, "sol_ms"));
    json_array_append_new(cases, each);
  }
  json_object_set_new(facts, "cases", cases);
  BF_JSON_EACH (tag, json_object_get(facts, "tags"))
    if (bf_is_collection_tag(json_string_value(tag)))
      json_object_set(facts, "collection", tag);
  return facts;
}

/* Rows may go on using a name that the kernel has had. */
static json_t *names_of(const kernel *self) {
  const json_t *former = json_object_get(bf_recall(self->in->sink, BF_THIS_SCOPE, "definition"), "names");
  json_t *names = json_array();
  json_array_extend(names, (json_t *)former);
  if (self->name)
    bf_set_add(names, self->name);
  return names;
}

static void emit_kernel(kernel *self) {
  bf_sink *sink = self->in->sink;
  json_t *facts = facts_of(self);
  self->benchmark.facts = facts;
  find_bounds(self);
  bf_emit_benchmark(sink, &self->benchmark);
  json_decref(facts);
  emit_cases(self);
  bf_remember(sink, BF_THIS_SCOPE, "definition",
              json_pack("{so ss ss ss so}", "names", names_of(self), "operation",
                        bf_digest_format(self->benchmark.operation->digest).text, "suite",
                        bf_digest_format(self->benchmark.suite->digest).text, "correctness",
                        bf_digest_format(bf_correctness_digest(self->suite_spec)).text, "dtypes",
                        bf_input_dtypes(self->operation_spec)));
}

bool sol_map_definition(const sol_reply *in) {
  int64_t id = bf_json_integer(in->context, "id"), named = sol_id(in->data, "id");
  if (named != BF_NONE && named != id)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply is about kernel %" PRId64 ", not %" PRId64, named,
                   id);
  if (!json_object_get(in->data, "name") && !json_object_get(in->data, "axes"))
    return BF_FAIL(in->error, BF_ERROR_INVALID,
                   "data has neither a name nor axes, so it is not a definition");
  kernel self = {in, in->reply->task->scope, usable_name(in->data), json_object_get(in->data, "workloads")};
  self.benchmark = (bf_benchmark){.key = self.key, .name = self.name, .floor_ms = NAN, .bound_ms = NAN};
  if (!json_array_size(json_object_get(in->data, "tags")))
    self.fallback_tags = json_object_get(bf_recall(in->sink, BF_WHOLE_SOURCE, "tags"), self.key);

  if (seal_operation_and_suite(&self)) {
    emit_kernel(&self);
  } else {
    bf_reject(in->sink, self.key, self.error.message);
    bf_remember(in->sink, BF_THIS_SCOPE, "definition", json_pack("{so}", "names", names_of(&self)));
  }
  sol_follow_kernel_boards(in->sink, id, json_object_get(in->data, "gpu_types"));
  json_decref(self.operation_spec);
  json_decref(self.suite_spec);
  return true;
}
