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

/* The end of an absolute path, if that is where the dataset keeps a file of this stage. */
static const char *path_in_dataset(const char *path, fib_stage stage) {
  static const int depths[] = {[FIB_DEFINITION] = 3, [FIB_SOLUTION] = 5, [FIB_TRACES] = 4};
  const char *start = path + strlen(path);
  for (int depth = 0; start && depth < depths[stage]; depth++)
    start = memrchr(path, '/', (size_t)(start - path));
  return start ? start + 1 : path;
}

static bool locate(bf_arena *arena, const char *path, fib_place *place) {
  char *unzipped = bf_arena_text(arena, path), *extension = strrchr(unzipped, '.');
  if (bf_text_equal(extension, ".gz"))
    *extension = '\0';
  return fib_locate(arena, unzipped, place);
}

/* A file on its own is known by its content. Its path counts if it agrees, since it marks a baseline. */
static bool place_lone_file(bf_arena *arena, const bf_file *file, fib_place *place) {
  fib_place found = place_by_content(arena, file->body);
  if (found.stage == FIB_INDEX)
    return false;
  if (locate(arena, path_in_dataset(file->path, found.stage), place) && place->stage == found.stage &&
      bf_text_equal(place->definition, found.definition))
    return true;
  *place = found;
  place->path = bf_arena_format(arena, "%s/%s/%s", fib_folders[found.stage - FIB_DEFINITION],
                                found.definition, basename(file->path));
  return true;
}

bool fib_recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  bool in_checkout = file->path[0] != '/';
  fib_place place;
  /* In a checkout the path decides, so that import reads just what a poll of that commit does. */
  if (!(in_checkout && locate(arena, file->path, &place)) && !place_lone_file(arena, file, &place))
    return (in_checkout && !strstr(file->path, ".json")) ||
           BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a file of this source");
  const char *revision = file->revision ? bf_lower_case(arena, file->revision) : NULL;
  if (!bf_is_commit(revision))
    return BF_FAIL(error, BF_ERROR_USAGE,
                   "a file of the FlashInfer-Bench dataset needs --revision with all 40 hex digits of its "
                   "commit, which enters the digests; `git rev-parse HEAD` prints it");
  fib_follow(sink, place, revision);
  return true;
}
