/* A definition becomes an OperationSpec: its axes, inputs and outputs, in the order given. */
#include "trace_format/trace_format.h"

#include <ctype.h>
#include <string.h>

static const json_t *tags_of(const json_t *definition, const json_t *fallback) {
  const json_t *own = bf_json_get(definition, "tags");
  if (json_array_size(own))
    return own;
  return fallback;
}

bool bf_is_collection_tag(const char *tag) {
  return bf_text_is_one_of(tag, "L1 L2 Quant FlashInfer-Bench");
}

static const char *family_of(bf_arena *arena, const json_t *definition, const json_t *tags) {
  const char *type = bf_json_text(definition, "op_type");
  if (type && *type)
    return bf_kebab(arena, type);
  BF_JSON_EACH (each, tags) {
    const char *tag = bf_json_as_text(each);
    if (tag && *tag && !bf_is_collection_tag(tag) && !bf_text_starts_with(tag, "model:"))
      return bf_kebab(arena, tag);
  }
  return "uncategorized";
}

/* These return NULL, and say which member of theirs is at fault. */

static json_t *convert_axis(bf_arena *arena, const json_t *axis, bf_error *error) {
  const char *type = bf_json_text(axis, "type"), *expression = bf_json_text(axis, "expression");
  int64_t value = bf_json_integer(axis, "value");
  if (json_is_object(axis) && !bf_json_get(axis, "type"))
    type = bf_json_get(axis, "value") ? "const" : "var";
  if (bf_text_equal(type, "var"))
    return json_pack("{ss ss}", "type", "integer", "role", "variable");
  if (bf_text_equal(type, "const") && value != BF_NONE)
    return json_pack("{ss ss sI}", "type", "integer", "role", "constant", "value", (json_int_t)value);
  if (bf_text_equal(type, "expr") && expression)
    return json_pack("{ss ss ss}", "type", "integer", "role", "derived", "expression",
                     bf_lower_case(arena, expression));
  if (bf_text_equal(type, "const"))
    bf_fail_member(error, axis, "value", "an integer");
  else if (bf_text_equal(type, "expr"))
    bf_fail_member(error, axis, "expression", "text");
  else
    bf_fail_member(error, axis, "type", "var, const or expr");
  return NULL;
}

static json_t *convert_dimension(bf_arena *arena, const json_t *dimension) {
  const char *text = bf_json_as_text(dimension);
  int64_t size = BF_NONE;
  if (text && isalpha((unsigned char)*text) &&
      bf_text_equal(bf_token(arena, text), bf_lower_case(arena, text)))
    return json_string(bf_lower_case(arena, text));
  if (!text)
    size = bf_json_as_integer(dimension);
  else if (text[strspn(text, "0123456789")] || !bf_text_to_integer(text, &size))
    return NULL;
  return bf_json_of_integer(size);
}

static json_t *convert_argument(bf_arena *arena, const char *name, const json_t *argument, bf_error *error) {
  const char *dtype = bf_json_text(argument, "dtype");
  const json_t *shape = bf_json_get(argument, "shape");
  if (!dtype) {
    bf_fail_member(error, argument, "dtype", "text");
    return NULL;
  }
  if (shape && !json_is_array(shape)) {
    bf_fail_value(error, "shape", shape, "a list");
    return NULL;
  }
  if (!json_array_size(shape))
    return json_pack("{ss s{ss}}", "name", bf_argument_name(arena, name), "scalar", "dtype",
                     bf_dtype(arena, dtype));
  json_t *dimensions = json_array();
  BF_JSON_EACH (dimension, shape) {
    if (json_array_append_new(dimensions, convert_dimension(arena, dimension)) != 0) {
      bf_fail_value(error, bf_arena_format(arena, "shape[%zu]", dimension_index), dimension,
                    "a size or the name of an axis");
      json_decref(dimensions);
      return NULL;
    }
  }
  return json_pack("{ss s{so ss}}", "name", bf_argument_name(arena, name), "tensor", "shape", dimensions,
                   "dtype", bf_dtype(arena, dtype));
}

/* Converts the members of `axes`, `inputs` or `outputs` into the spec's. */
static bool convert_members(bf_arena *arena, const json_t *definition, const char *part, json_t *spec,
                            bf_error *error) {
  json_t *members = bf_json_get(definition, part), *into = json_object_get(spec, part), *member;
  const char *name;
  if (!json_is_object(members))
    return bf_fail_member(error, definition, part, "an object");
  json_object_foreach (members, name, member) {
    int status;
    if (json_is_object(into))
      status = json_object_set_new(into, bf_lower_case(arena, name), convert_axis(arena, member, error));
    else
      status = json_array_append_new(into, convert_argument(arena, name, member, error));
    if (status != 0) {
      bf_error_wrap(error, "%s.%.100s", part, name);
      return false;
    }
  }
  return true;
}

json_t *bf_operation_spec(bf_arena *arena, const json_t *definition, const json_t *tags, bf_error *error) {
  const char *reference = bf_json_text(definition, "reference");
  json_t *spec = json_pack("{ss s{} s[] s[] s{ss ss}}", "family",
                           family_of(arena, definition, tags_of(definition, tags)), "axes", "inputs",
                           "outputs", "semantics", "mutation", "none", "determinism", "unspecified");
  if (reference && *reference)
    json_object_set_new(spec, "reference", json_pack("{ss}", "language", "python"));
  if (convert_members(arena, definition, "axes", spec, error) &&
      convert_members(arena, definition, "inputs", spec, error) &&
      convert_members(arena, definition, "outputs", spec, error))
    return spec;
  json_decref(spec);
  return NULL;
}

const bf_manifest *bf_seal_operation(bf_sink *sink, const char *name, json_t *spec, bf_error *error) {
  json_t *metadata = json_pack("{ss ss}", "name", bf_name_part(bf_sink_arena(sink), name), "title", name);
  return bf_seal(sink, BF_OPERATION_SPEC, metadata, json_incref(spec), error);
}

const char *bf_input_dtype(const json_t *input) {
  if (json_object_get(input, "tensor"))
    return bf_json_text_at(input, "tensor.dtype");
  return bf_json_text_at(input, "scalar.dtype");
}

json_t *bf_input_dtypes(const json_t *operation_spec) {
  json_t *dtypes = json_array();
  BF_JSON_EACH (input, json_object_get(operation_spec, "inputs"))
    bf_set_add(dtypes, bf_input_dtype(input));
  return dtypes;
}

json_t *bf_definition_facts(const json_t *definition, const json_t *fallback) {
  json_t *names = json_array();
  BF_JSON_EACH (tag, tags_of(definition, fallback))
    json_array_append_new(names, bf_json_of_prefix(bf_json_as_text(tag), 100));
  return json_pack("{so so*}", "tags", names, "description",
                   bf_json_of_prefix(bf_json_text(definition, "description"), 2000));
}

static json_t *keys_in_order(json_t *object) {
  json_t *keys = json_array();
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
    json_array_append_new(keys, json_string(json_object_iter_key(at)));
  return keys;
}

json_t *bf_definition_basis(const json_t *definition, const json_t *fallback) {
  static const char *const members[] = {"name", "op_type", "tags", "axes", "inputs", "outputs", "reference"};
  json_t *basis = json_pack("[o o O?]", keys_in_order(json_object_get(definition, "inputs")),
                            keys_in_order(json_object_get(definition, "outputs")), fallback);
  for (size_t i = 0; i < BF_COUNT(members); i++)
    json_array_append_new(basis, json_pack("O?", json_object_get(definition, members[i])));
  return basis;
}
