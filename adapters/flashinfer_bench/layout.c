/* What a file of the dataset holds and which definition it belongs to, told by its path or by its content.
 * Each definition is one scope. */
#include "private.h"

#include <string.h>

/* ---- By path ---- */

#define SCOPE_PREFIX "definition/"
#define SHARE "//" /* which no path has */

const char *const fib_folders[] = {"definitions", "solutions", "traces", NULL};

static fib_stage stage_of(const char *path) {
  size_t size = strcspn(path, "/");
  for (size_t i = 0; path[size] && fib_folders[i]; i++)
    if (strlen(fib_folders[i]) == size && memcmp(path, fib_folders[i], size) == 0)
      return (fib_stage)(FIB_DEFINITION + i);
  return FIB_INDEX;
}

bool fib_is_named_json(const char *path) {
  const char *extensions = strchr(basename(path), '.');
  return extensions && strcasestr(extensions, "json");
}

/* Besides hidden files, "/." keeps out a ".." that would lead the request elsewhere. */
bool fib_may_hold_data(const char *path) {
  return stage_of(path) != FIB_INDEX && !strstr(path, "/.") && fib_is_named_json(path);
}

bool fib_locate(bf_arena *arena, const char *path, fib_place *place) {
  fib_stage stage = stage_of(path);
  char *stem = bf_arena_text(arena, path), *extension = strrchr(stem, '.');
  if (bf_text_equal(extension, ".gz") || bf_text_equal(extension, ".zst"))
    *extension = '\0';
  const char *ending = stage == FIB_TRACES ? ".jsonl" : ".json";
  if (!fib_may_hold_data(path) || !bf_text_equal(strrchr(stem, '.'), ending))
    return false;
  /* A solution's folder names its definition, and any other file's own name does. */
  *strrchr(stem, stage == FIB_SOLUTION ? '/' : '.') = '\0';
  *place = (fib_place){stage, path, basename(stem)};
  return true;
}

static const char *scope_key(bf_arena *arena, const char *definition) {
  return bf_arena_format(arena, SCOPE_PREFIX "%s", definition);
}

/* An imported file's location is the fragment of its address. A share's key is the path, SHARE and, unless it
 * is the first, its definition. */
bf_task fib_task(bf_arena *arena, fib_place place, const char *revision) {
  bf_task task = {place.path,
                  scope_key(arena, place.definition),
                  .context = revision,
                  .stage = (int)place.stage,
                  .lines = place.stage == FIB_TRACES,
                  .pinned = true,
                  .version = place.version};
  task.path =
      bf_arena_format(arena, FIB_DATASET "/resolve/%s/%s", revision, bf_url_escape(arena, place.path, "/"));
  if (place.location)
    task.path = bf_arena_format(arena, "%s#%s", task.path, place.location);
  if (place.share == FIB_FIRST_SHARE)
    task.key = bf_arena_format(arena, "%s" SHARE, place.path);
  if (place.share == FIB_LATER_SHARE)
    task.key = bf_arena_format(arena, "%s" SHARE "%s", place.path, place.definition);
  return task;
}

void fib_follow(bf_sink *sink, fib_place place, const char *revision) {
  bf_task task = fib_task(bf_sink_arena(sink), place, revision);
  bf_follow(sink, &task);
}

void fib_announce(bf_sink *sink, fib_place place, const char *revision) {
  bf_announce(sink,
              &(bf_scope){scope_key(bf_sink_arena(sink), place.definition), place.definition, .exact = true});
  fib_follow(sink, place, revision);
}

fib_file fib_file_of(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  const bf_task *task = reply->task;
  fib_file file = {reply,
                   sink,
                   bf_sink_arena(sink),
                   error,
                   .path = task->key,
                   .scope = task->scope,
                   .definition = task->scope + strlen(SCOPE_PREFIX),
                   .revision = task->context,
                   .location = ""};
  if (bf_text_equal(file.revision, FIB_OWN))
    file.own_source = bf_sink_source(sink);
  const char *share = strstr(task->key, SHARE), *fragment = strchr(task->path, '#');
  if (fragment)
    file.location = fragment + 1;
  if (share) {
    file.path = bf_arena_copy(file.arena, task->key, (size_t)(share - task->key));
    file.is_shared = true;
    file.is_later_share = share[strlen(SHARE)] && reply->imported;
  }
  return file;
}

const char *fib_page_url(const fib_file *file, const char *commit) {
  size_t size = strlen(file->location), path_size = strlen(file->path);
  if (file->own_source)
    return NULL;
  if (size && (size < path_size || !bf_text_equal(file->location + size - path_size, file->path)))
    return NULL;
  return bf_arena_format(file->arena, FIB_HOST FIB_DATASET "/blob/%s/%s", commit,
                         bf_url_escape(file->arena, file->path, "/"));
}

bool fib_check_definition(const fib_file *file, const char *named, bf_error *error) {
  if (bf_text_equal(named, file->definition))
    return true;
  return BF_FAIL(error, BF_ERROR_INVALID, "it names the definition '%.200s', but is filed under '%.200s'",
                 named, file->definition);
}

/* ---- JSON Lines, also after a pretty-printer has spread each object over several lines ---- */

static bf_bytes take_line(fib_lines *lines) {
  lines->lines_read++;
  return bf_bytes_trim_end(bf_bytes_take_line(&lines->rest));
}

/* It ends before the next object at the latest, so that a stray brace costs no good line. */
static void take_rest_of_object(fib_lines *lines) {
  for (bool closed = false; !closed && lines->rest.size && *lines->rest.data != '{';) {
    closed = *lines->rest.data == '}';
    bf_bytes line = take_line(lines);
    lines->text.size = (size_t)(line.data + line.size - lines->text.data);
  }
}

bool fib_next_line(fib_lines *lines) {
  lines->text.size = 0;
  while (!lines->text.size && lines->rest.size)
    lines->text = take_line(lines);
  lines->number = lines->lines_read;
  if (lines->text.size == 1 && *lines->text.data == '{')
    take_rest_of_object(lines);
  return lines->text.size;
}

/* ---- By content ---- */

fib_place fib_place_by_document(bf_arena *arena, const json_t *document) {
  const char *definition = bf_arena_text(arena, bf_json_text(document, "definition"));
  if (definition && json_object_get(document, "workload"))
    return (fib_place){FIB_TRACES, NULL, definition};
  if (definition && json_object_get(document, "spec"))
    return (fib_place){FIB_SOLUTION, NULL, definition};
  const char *name = bf_arena_text(arena, bf_json_text(document, "name"));
  if (name && json_object_get(document, "axes") && json_object_get(document, "inputs"))
    return (fib_place){FIB_DEFINITION, NULL, name};
  return (fib_place){FIB_INDEX};
}

static fib_place place_by_text(bf_arena *arena, bf_bytes text, bool *is_document) {
  bf_error error = {0};
  json_t *document = bf_json_read(text, BF_JSON_REPAIR, &error);
  fib_place place = fib_place_by_document(arena, document);
  *is_document = document || error.kind == BF_ERROR_LIMIT;
  json_decref(document);
  return place;
}

static void add_definition(bf_arena *arena, fib_contents *found, fib_place place) {
  found->stage = place.stage;
  if (!bf_map_get(&found->definitions, place.definition))
    bf_map_put(&found->definitions, arena, bf_arena_text(arena, place.definition), arena);
}

fib_contents fib_contents_of(bf_arena *arena, bf_bytes body) {
  fib_contents found = {FIB_INDEX};
  bool is_document;
  fib_place whole = place_by_text(arena, body, &is_document);
  if (whole.stage != FIB_INDEX)
    add_definition(arena, &found, whole);
  /* One trace on a line of an array or a wrapper does not make that JSON Lines. */
  if (is_document)
    return found;
  for (fib_lines lines = {body}; fib_next_line(&lines);) {
    fib_place line = place_by_text(arena, lines.text, &is_document);
    if (line.stage == FIB_TRACES)
      add_definition(arena, &found, line);
    found.is_mixed |= line.stage == FIB_DEFINITION || line.stage == FIB_SOLUTION;
  }
  return found;
}
