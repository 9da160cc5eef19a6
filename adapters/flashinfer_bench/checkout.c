/* Recognises the files of a checkout, for import. */
#include "flashinfer_bench/fib.h"

#include <string.h>

/* Leaves the stage at FIB_INDEX for anything but a file of the dataset. */
static fib_place place_by_document(bf_arena *arena, const json_t *document) {
  const char *definition = bf_arena_text(arena, bf_json_text(document, "definition"));
  if (definition && json_object_get(document, "workload"))
    return (fib_place){FIB_TRACES, NULL, definition};
  if (definition && json_object_get(document, "spec"))
    return (fib_place){FIB_SOLUTION, NULL, definition};
  const char *name = bf_arena_text(arena, bf_json_text(document, "name"));
  bool is_definition = name && json_object_get(document, "axes") && json_object_get(document, "inputs");
  return (fib_place){is_definition ? FIB_DEFINITION : FIB_INDEX, NULL, name};
}

static fib_place place_by_text(bf_arena *arena, bf_bytes text) {
  bf_error ignored;
  json_t *document = bf_json_read(text, BF_JSON_REPAIR, &ignored);
  fib_place place = place_by_document(arena, document);
  json_decref(document);
  return place;
}

static fib_place place_by_content(bf_arena *arena, bf_bytes body) {
  fib_place place = place_by_text(arena, body);
  for (fib_lines lines = {body}; place.stage == FIB_INDEX && fib_next_line(&lines);) {
    fib_place line = place_by_text(arena, lines.text);
    place = line.stage == FIB_TRACES ? line : place;
  }
  return place;
}

/* The end of the path, if that is where the dataset keeps a file of this stage. */
static bool place_by_path(bf_arena *arena, const char *path, fib_stage stage, fib_place *place) {
  static const int depths[] = {[FIB_DEFINITION] = 3, [FIB_SOLUTION] = 5, [FIB_TRACES] = 4};
  char *unzipped = bf_arena_text(arena, path), *extension = strrchr(unzipped, '.');
  if (bf_text_equal(extension, ".gz"))
    *extension = '\0';
  const char *start = unzipped + strlen(unzipped);
  for (int depth = 0; start && depth < depths[stage]; depth++)
    start = memrchr(unzipped, '/', (size_t)(start - unzipped));
  return start && fib_locate(arena, start + 1, place) && place->stage == stage;
}

static bool holds_nothing(bf_arena *arena, const bf_file *file) {
  fib_place place;
  return place_by_path(arena, file->path, FIB_TRACES, &place) && !fib_next_line(&(fib_lines){file->body});
}

/* The path decides where it can, so that an import reads a checkout just as a poll reads the commit. */
static fib_place settle_place(bf_arena *arena, const char *path, fib_place by_content) {
  fib_place place;
  if (place_by_path(arena, path, by_content.stage, &place))
    return place;
  by_content.path = bf_arena_format(arena, "%s/%s/%s", fib_folders[by_content.stage - FIB_DEFINITION],
                                    by_content.definition, basename(path));
  return by_content;
}

bool fib_recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  fib_place place = place_by_content(arena, file->body);
  if (place.stage == FIB_INDEX)
    return holds_nothing(arena, file) || BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a file of this source");
  const char *revision = file->revision ? bf_lower_case(arena, file->revision) : NULL;
  if (!fib_is_revision(revision))
    return BF_FAIL(
        error, BF_ERROR_USAGE,
        "a file of the FlashInfer-Bench dataset needs --revision with all 40 hex digits of its commit, "
        "which enters the digests; `git rev-parse HEAD` prints it");
  fib_follow(sink, settle_place(arena, file->path, place), revision);
  return true;
}
