/* A workload becomes a WorkloadCase: each input's dimensions are resolved from the workload's axes and
 * the definition's constants and expressions. */
#include "trace_format/expression.h"
#include "trace_format/trace_format.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum { CASE_KEY_DIGITS = 12, NAME_KEY_CHARACTERS = 8, MAX_DERIVATION_DEPTH = 64 };

static int collation_weight(char character) {
  if (character == '_')
    return 1;
  return 2 * tolower((unsigned char)character);
}

/* JavaScript's localeCompare, for identifiers. The published keys depend on it. */
static int collate(const void *left, const void *right) {
  const char *a = *(const char *const *)left, *b = *(const char *const *)right;
  size_t at = 0;
  while (a[at] && collation_weight(a[at]) == collation_weight(b[at]))
    at++;
  int order = collation_weight(a[at]) - collation_weight(b[at]);
  if (order)
    return order;
  return strcmp(b, a);
}

const char *bf_case_key(bf_arena *arena, const json_t *workload) {
  const char *uuid = bf_json_text(workload, "uuid");
  if (uuid && *uuid)
    return bf_arena_text(arena, uuid);
  json_t *axes = json_object_get(workload, "axes");
  const char **names = bf_alloc(json_object_size(axes) * sizeof *names);
  size_t count = 0;
  for (void *at = json_object_iter(axes); at; at = json_object_iter_next(axes, at))
    names[count++] = json_object_iter_key(at);
  qsort(names, count, sizeof *names, collate);

  bf_buffer text = {0};
  bf_buffer_char(&text, '{');
  for (size_t i = 0; i < count; i++) {
    if (i)
      bf_buffer_char(&text, ',');
    bf_canonical_add_string(&text, bf_bytes_of(names[i]));
    bf_buffer_char(&text, ':');
    bf_canonical_add_number(&text, (double)bf_json_integer(axes, names[i]));
  }
  bf_buffer_char(&text, '}');
  bf_digest digest = bf_digest_of_bytes(bf_buffer_bytes(&text));
  bf_buffer_free(&text);
  free(names);
  return bf_digest_start(arena, digest, CASE_KEY_DIGITS);
}

json_t *bf_workload_axes(bf_arena *arena, const json_t *workload, bf_error *error) {
  json_t *given = bf_json_get(workload, "axes"), *value;
  const char *name;
  if (!json_is_object(given)) {
    bf_fail_member(error, workload, "axes", "an object");
    bf_error_wrap(error, "a workload");
    return NULL;
  }
  json_t *axes = json_object();
  json_object_foreach (given, name, value) {
    if (json_object_set_new(axes, bf_lower_case(arena, name),
                            bf_json_of_integer(bf_json_as_integer(value))) != 0) {
      bf_fail_value(error, bf_arena_format(arena, "a workload's axis %.100s", name), value, "an integer");
      json_decref(axes);
      return NULL;
    }
  }
  return axes;
}

typedef struct {
  const json_t *declared, *given;
  json_t *derived; /* null marks an axis that is being worked out */
  int depth;
  bf_arena *arena;
} bindings;

static bool derive(bindings *, const char *name, const char *expression, int64_t *value, bf_error *);

static bool resolve_axis(void *context, bf_bytes name, int64_t *value, bf_error *error) {
  bindings *self = context;
  const json_t *axis = json_object_getn(self->declared, name.data, name.size);
  const json_t *known = json_object_get(axis, "value");
  if (!known)
    known = json_object_getn(self->given, name.data, name.size);
  if (!known)
    known = json_object_getn(self->derived, name.data, name.size);
  *value = json_integer_value(known);
  if (json_is_integer(known))
    return true;
  const char *text = bf_arena_copy(self->arena, name.data, name.size);
  const char *expression = bf_json_text(axis, "expression");
  if (known)
    return BF_FAIL(error, BF_ERROR_INVALID, "the expression of axis %.100s refers to itself", text);
  if (!expression)
    return BF_FAIL(error, BF_ERROR_INVALID, "axis %.100s has no value", text);
  return derive(self, text, expression, value, error);
}

static bool derive(bindings *self, const char *name, const char *expression, int64_t *value,
                   bf_error *error) {
  if (++self->depth > MAX_DERIVATION_DEPTH)
    return BF_FAIL(error, BF_ERROR_INVALID, "derived axes build on each other more than %d deep",
                   MAX_DERIVATION_DEPTH);
  json_object_set_new(self->derived, name, json_null());
  if (!bf_expression_evaluate(expression, resolve_axis, self, value, error)) {
    if (--self->depth == 0)
      bf_error_wrap(error, "axis %.100s = %s", name, expression);
    return false;
  }
  self->depth--;
  return json_object_set_new(self->derived, name, json_integer(*value)) == 0;
}

static bool resolve_size(bindings *self, const char *axis, int64_t *size, bf_error *error) {
  if (!resolve_axis(self, bf_bytes_of(axis), size, error))
    return false;
  if (*size < 0)
    return BF_FAIL(error, BF_ERROR_INVALID, "axis %.100s is negative: %" PRId64, axis, *size);
  return true;
}

static bool add_tensor(bindings *self, json_t *tensors, const json_t *input, bf_error *error) {
  json_t *tensor = json_object_get(input, "tensor");
  if (!tensor)
    return true;
  json_t *shape = json_array();
  json_object_set_new(tensors, bf_json_text(input, "name"),
                      json_pack("{so sO}", "shape", shape, "dtype", json_object_get(tensor, "dtype")));
  BF_JSON_EACH (dimension, json_object_get(tensor, "shape")) {
    int64_t size = json_integer_value(dimension);
    if (json_is_string(dimension) && !resolve_size(self, json_string_value(dimension), &size, error)) {
      bf_error_wrap(error, "the shape of input %.100s", bf_json_text(input, "name"));
      return false;
    }
    json_array_append_new(shape, json_integer(size));
  }
  return true;
}

json_t *bf_case_spec(bf_arena *arena, const json_t *operation_spec, bf_digest operation,
                     const json_t *workload, bf_error *error) {
  json_t *axes = bf_workload_axes(arena, workload, error);
  if (!axes)
    return NULL;
  json_t *spec = json_pack("{ss so s{} s{ss}}", "operationSpecDigest", bf_digest_format(operation).text,
                           "axes", axes, "tensors", "correctness", "comparator", "sol_execbench_eval");
  bindings self = {json_object_get(operation_spec, "axes"), axes, json_object(), 0, arena};
  const json_t *inputs = json_object_get(operation_spec, "inputs");
  for (size_t i = 0; spec && i < json_array_size(inputs); i++) {
    if (!add_tensor(&self, json_object_get(spec, "tensors"), json_array_get(inputs, i), error)) {
      json_decref(spec);
      spec = NULL;
    }
  }
  json_decref(self.derived);
  return spec;
}

const bf_manifest *bf_seal_case(bf_sink *sink, const char *definition_name, const char *case_key,
                                json_t *spec, bf_error *error) {
  if (!spec)
    return NULL;
  bf_arena *arena = bf_sink_arena(sink);
  const char *name = bf_arena_format(arena, "%s-%.*s", bf_name_part(arena, definition_name),
                                     NAME_KEY_CHARACTERS, bf_name_part(arena, case_key));
  return bf_seal(sink, BF_WORKLOAD_CASE, json_pack("{ss}", "name", name), spec, error);
}
