/* definitions/... gives an operation, and solutions/... the implementations of it. Both leave notes for
 * the traces that follow. Of a solution's source code, only a digest is kept. */
#include "private.h"

#include <math.h>
#include <string.h>

static bool fail_as_another_kind(const fib_file *file, const json_t *document, const char *key,
                                 const char *kind) {
  bf_fail_member(file->error, document, key, "text");
  bf_error_wrap(file->error, "not a %s", kind);
  return false;
}

/* ---- Definitions ---- */

static bool emit_operation(const fib_file *file, const json_t *definition, json_t *spec, bf_error *error) {
  const bf_manifest *operation = bf_seal_operation(file->sink, file->definition, spec, error);
  if (!operation)
    return false;
  json_t *noted = json_pack("{ss sO}", "operation", bf_digest_format(operation->digest).text, "spec", spec),
         *shown = bf_definition_facts(definition, NULL);
  bool usable = fib_note(file, FIB_THE_DEFINITION,
                         bf_digest_of_new_json(bf_definition_basis(definition, NULL)), noted, error);
  if (usable)
    bf_emit_benchmark(file->sink,
                      &(bf_benchmark){file->scope, file->definition, operation, NULL, NAN, NAN, shown});
  json_decref(noted);
  json_decref(shown);
  return usable;
}

bool fib_map_definition(const fib_file *file, const json_t *definition) {
  const char *name = bf_json_text(definition, "name");
  if (!name)
    return fail_as_another_kind(file, definition, "name", "definition");
  bf_error error;
  json_t *spec = NULL;
  if (fib_check_definition(file, name, &error))
    spec = bf_operation_spec(file->arena, definition, NULL, &error);
  if (!spec)
    fib_note_unusable(file, FIB_THE_DEFINITION);
  if (!spec || !emit_operation(file, definition, spec, &error))
    bf_reject(file->sink, file->path, error.message);
  json_decref(spec);
  return true;
}

/* ---- Solutions ---- */

enum { MAX_NAME_BYTES = 400, MAX_AUTHOR_CHARACTERS = 100 };

const char *fib_language(bf_arena *arena, const char *text) {
  if (!text)
    return "unknown";
  if (bf_text_equal(text, "cuda_cpp"))
    return "cuda";
  return bf_token(arena, text);
}

static bool is_list_of_text(const json_t *list) {
  BF_JSON_EACH (item, list)
    if (!bf_json_as_text(item))
      return false;
  return !list || json_is_array(list);
}

static bool check_solution(const json_t *solution, bf_error *error) {
  const json_t *spec = bf_json_get(solution, "spec"), *sources = bf_json_get(solution, "sources");
  if (strlen(bf_json_text(solution, "name")) > MAX_NAME_BYTES)
    return bf_fail_member(error, solution, "name", "within the limit of 400 bytes");
  if (spec && !json_is_object(spec))
    return bf_fail_value(error, "spec", spec, "an object");
  if (!bf_json_text(spec, "entry_point"))
    return bf_fail_member(error, solution, "spec.entry_point", "text");
  if (bf_json_get(spec, "language") && !bf_json_text(spec, "language"))
    return bf_fail_member(error, solution, "spec.language", "text");
  if (!is_list_of_text(bf_json_get(spec, "target_hardware")))
    return bf_fail_member(error, solution, "spec.target_hardware", "a list of names");
  if (!json_array_size(sources))
    return bf_fail_member(error, solution, "sources", "a list of files");
  BF_JSON_EACH (source, sources) {
    const char *key = bf_json_text(source, "path") ? "content" : "path";
    if (!bf_json_text(source, key)) {
      bf_fail_member(error, source, key, "text");
      bf_error_wrap(error, "sources[%zu]", source_index);
      return false;
    }
  }
  return true;
}

static const json_t *main_file(const json_t *sources, const char *path) {
  BF_JSON_EACH (source, sources)
    if (bf_text_equal(bf_json_text(source, "path"), path))
      return source;
  return json_array_get(sources, 0);
}

static json_t *source_of(const json_t *file) {
  bf_bytes text = bf_bytes_of(bf_json_text(file, "content"));
  if (!text.size)
    return NULL;
  return json_pack("{ss ss sI}", "contentDigest", bf_digest_format(bf_digest_of_bytes(text)).text, "fileName",
                   bf_json_text(file, "path"), "sizeBytes", (json_int_t)text.size);
}

static json_t *support_of(bf_arena *arena, const json_t *targets) {
  json_t *architectures = json_array(), *products = json_array();
  BF_JSON_EACH (each, targets) {
    const char *target = json_string_value(each);
    if (bf_text_equal(target, "LOCAL"))
      continue;
    bf_gpu hardware = bf_hardware_of(arena, target);
    bf_set_add(architectures, hardware.architecture);
    bf_set_add(products, hardware.product);
  }
  if (!json_array_size(architectures))
    bf_set_add(architectures, "unknown");
  return json_pack("{so so}", "hardwareArchitectures", architectures, "productsTested", products);
}

/* The members of the spec that depend on neither the commit nor the definition. */
static json_t *own_spec(bf_arena *arena, const json_t *solution) {
  const json_t *spec = json_object_get(solution, "spec");
  char *path = bf_arena_text(arena, bf_json_text(spec, "entry_point")), *symbol = strstr(path, "::");
  if (symbol) {
    *symbol = '\0';
    symbol += strlen("::");
  }
  const json_t *entry = main_file(json_object_get(solution, "sources"), path);
  return json_pack("{s{ss ss ss*} so so* s{ss ss}}", "callable", "language",
                   fib_language(arena, bf_json_text(spec, "language")), "path", bf_json_text(entry, "path"),
                   "symbol", symbol, "support", support_of(arena, json_object_get(spec, "target_hardware")),
                   "source", source_of(entry), "licensing", "declared", "Apache-2.0", "concluded",
                   "Apache-2.0");
}

static json_t *metadata_of(const fib_file *file, const json_t *solution) {
  const char *name = bf_json_text(solution, "name");
  json_t *author = bf_json_of_prefix(bf_json_text(solution, "author"), MAX_AUTHOR_CHARACTERS);
  const char *role = bf_text_starts_with(file->path, "solutions/baseline/") ? "baseline" : "llm-generated";
  if (file->own_source && !bf_text_equal(role, "baseline"))
    role = NULL;
  return json_pack("{ss ss so* s{ss* so*}}", "name", bf_name_part(file->arena, name), "title", name,
                   "authors", json_pack("[{sO}]", "name", author), "labels", "role", role, "author", author);
}

const bf_manifest *fib_seal_implementation(bf_sink *sink, const json_t *definition, const json_t *solution,
                                           bf_error *error) {
  json_t *spec = json_deep_copy(json_object_get(solution, "spec"));
  json_object_update_new(spec,
                         json_pack("{s{ss sO} s{sO}}", "projectRevision", "repository", FIB_HOST FIB_DATASET,
                                   "commit", json_object_get(solution, "commit"), "operation", "specDigest",
                                   json_object_get(definition, "operation")));
  if (bf_text_equal(bf_json_text(solution, "commit"), FIB_OWN))
    json_object_update_new(spec, json_pack("{s{} s{}}", "projectRevision", "licensing"));
  json_object_set_new(json_object_get(spec, "support"), "dtypes",
                      bf_input_dtypes(json_object_get(definition, "spec")));
  return bf_seal(sink, BF_IMPLEMENTATION_REVISION, json_deep_copy(json_object_get(solution, "metadata")),
                 spec, error);
}

/* What is built and run. A new description is no new implementation. */
static bf_digest content_of(const json_t *solution) {
  return bf_digest_of_new_json(json_pack("[O O O]", json_object_get(solution, "name"),
                                         json_object_get(solution, "spec"),
                                         json_object_get(solution, "sources")));
}

static bool emit_implementation(const fib_file *file, const json_t *solution, bf_error *error) {
  const char *subject = fib_solution_subject(file->arena, bf_json_text(solution, "name"));
  if (!check_solution(solution, error)) {
    if (strlen(bf_json_text(solution, "name")) <= MAX_NAME_BYTES)
      fib_note_unusable(file, subject);
    return false;
  }
  const json_t *definition = fib_recall(file, FIB_THE_DEFINITION, error);
  if (!definition)
    return false;
  json_t *facts =
      json_pack("{so so}", "metadata", metadata_of(file, solution), "spec", own_spec(file->arena, solution));
  const bf_manifest *implementation = NULL;
  if (fib_note(file, subject, content_of(solution), facts, error))
    implementation = fib_seal_implementation(file->sink, definition, facts, error);
  /* Without a run, nothing would show that it is private. */
  if (implementation && !file->own_source)
    bf_emit_manifest(file->sink, implementation);
  json_decref(facts);
  return implementation;
}

bool fib_map_solution(const fib_file *file, const json_t *solution) {
  const char *definition = bf_json_text(solution, "definition");
  if (!definition || !bf_json_text(solution, "name"))
    return fail_as_another_kind(file, solution, definition ? "name" : "definition", "solution");
  bf_error error;
  if (!fib_check_definition(file, definition, &error) || !emit_implementation(file, solution, &error))
    bf_reject(file->sink, file->path, error.message);
  return true;
}
