/* The dataset's newest commit, and the pages that list its files.
 *
 * A file's path usually names its definition, and so its scope. Where it does not, the file is a stray: it is
 * first read at the root, and then followed into the scopes that its content names. */
#include "private.h"

#include <string.h>

/* ---- Strays ---- */

#define STRAY_PREFIX "stray/"

enum { PATH_DIGITS = 16 };

static const char *note_key(bf_arena *arena, long page) {
  return bf_arena_format(arena, "definitions on page %ld", page);
}

static const char *misfiled_key(bf_arena *arena, const char *path) {
  return bf_arena_format(arena, "misfiled %s",
                         bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(path)), PATH_DIGITS));
}

bool fib_note_if_misfiled(const fib_file *file, fib_stage stage, const json_t *document) {
  fib_place found = fib_place_by_document(file->arena, document);
  if (file->reply->imported || file->is_shared || !found.stage ||
      (found.stage == stage && bf_text_equal(found.definition, file->definition)))
    return false;
  bf_remember(file->sink, BF_WHOLE_SOURCE, misfiled_key(file->arena, file->path), json_true());
  return true;
}

static bool is_stray(bf_sink *sink, fib_place place) {
  if (bf_recall(sink, BF_WHOLE_SOURCE, misfiled_key(bf_sink_arena(sink), place.path)))
    return true;
  if (place.stage == FIB_DEFINITION)
    return strchr(place.path, '/') == strrchr(place.path, '/');
  const json_t *listed;
  long page = 1;
  for (; (listed = bf_recall(sink, BF_WHOLE_SOURCE, note_key(bf_sink_arena(sink), page))); page++)
    if (json_object_get(listed, place.definition))
      return false;
  return page > 1; /* without a list, nothing shows it */
}

/* Its context is the commit, a space and the file's version. */
static void follow_stray(bf_sink *sink, fib_place place, const char *revision) {
  bf_arena *arena = bf_sink_arena(sink);
  bf_task task = fib_task(arena, place, revision);
  task.key = bf_arena_format(arena, STRAY_PREFIX "%s", place.path);
  task.scope = "";
  task.context = bf_arena_format(arena, "%s %s", revision, place.version);
  bf_follow(sink, &task);
}

static void map_stray(const bf_reply *reply, bf_sink *sink) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *context = reply->task->context, *space = strchr(context, ' '),
             *revision = bf_arena_copy(arena, context, (size_t)(space - context));
  fib_place place = {.path = reply->task->key + strlen(STRAY_PREFIX), .version = space + 1};
  fib_contents found = fib_contents_of(arena, reply->body);
  if (!found.stage && reply->body.size && *reply->body.data == '[')
    bf_reject(sink, place.path, "it is an array, which only `benchfeed import` reads");
  else if (!found.stage && reply->body.size)
    bf_reject(sink, place.path, "it holds no definition, solution or trace");
  place.stage = found.stage;
  /* No piece knows which definition the file names first. */
  if (reply->is_piece || found.definitions.count > 1)
    place.share = FIB_LATER_SHARE;
  BF_EACH (entry, found.definitions) {
    place.definition = entry->key;
    fib_announce(sink, place, revision);
  }
}

/* ---- The list of files ---- */

/* With 1,000 files each, more than a pass takes. */
enum { MOST_PAGES = 250 };

/* A page's key is "tree/<folder>/<number>", and its context the commit. */
static void follow_page(bf_sink *sink, const char *folder, long number, const char *path,
                        const char *revision, bool may_be_missing) {
  const char *key = bf_arena_format(bf_sink_arena(sink), "tree/%s/%ld", folder, number);
  /* Whether a path names a definition shows only once those are listed. */
  int stage = FIB_INDEX + !bf_text_equal(folder, fib_folders[0]);
  bf_follow(sink, &(bf_task){key, "", path, revision, stage, .optional = may_be_missing, .pinned = true});
}

/* The Hub cuts `siblings` short without a sign, so it can show that a folder exists, and no more. */
static bool is_known_to_exist(bf_arena *arena, const json_t *index, const char *folder) {
  const char *prefix = bf_arena_format(arena, "%s/", folder);
  BF_JSON_EACH (file, json_object_get(index, "siblings")) {
    const char *path = bf_json_text(file, "rfilename");
    if (path && bf_text_starts_with(path, prefix))
      return true;
  }
  return false;
}

static bool map_commit(const json_t *index, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *revision = bf_json_text(index, "sha");
  if (!bf_is_commit(revision))
    return bf_fail_member(error, index, "sha", "40 hex digits");
  /* Without definitions there is no dataset. */
  for (const char *const *folder = fib_folders; *folder; folder++)
    follow_page(sink, *folder, 1,
                bf_arena_format(arena, "/api" FIB_DATASET "/tree/%s/%s?recursive=true", revision, *folder),
                revision, folder != fib_folders && !is_known_to_exist(arena, index, *folder));
  return true;
}

static long page_number(const bf_task *task) {
  return strtol(strrchr(task->key, '/') + 1, NULL, 10);
}

static bool follow_next_page(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  const bf_task *task = reply->task;
  const char *folder = strchr(task->key, '/') + 1, *slash = strchr(folder, '/');
  long number = page_number(task);
  if (number >= MOST_PAGES || bf_text_equal(reply->next_page, task->path))
    return BF_FAIL(error, BF_ERROR_INVALID, "the list of files does not end: page %ld names a next one",
                   number);
  follow_page(sink, bf_arena_copy(bf_sink_arena(sink), folder, (size_t)(slash - folder)), number + 1,
              reply->next_page, task->context, false);
  return true;
}

/* A file that is passed over would be lost without a sign, so an entry that cannot be read fails the page. */
static bool map_page(const bf_reply *reply, const json_t *entries, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  if (!json_is_array(entries))
    return BF_FAIL(error, BF_ERROR_INVALID, "not a list of files");
  if (!json_array_size(entries) && !reply->task->optional && page_number(reply->task) == 1)
    return BF_FAIL(error, BF_ERROR_INVALID, "the list of files is empty");
  BF_LIST(const char *) definitions = {0};
  BF_JSON_EACH (entry, entries) {
    const char *path = bf_json_text(entry, "path"), *oid = bf_json_text(entry, "oid"),
               *large_oid = bf_json_text_at(entry, "lfs.oid");
    fib_place place;
    if (bf_text_equal(bf_json_text(entry, "type"), "directory"))
      continue;
    if (!path || !oid)
      return BF_FAIL(error, BF_ERROR_INVALID, "entry %zu of the list of files lacks its path or its oid",
                     entry_index + 1);
    bool is_usual = fib_locate(arena, path, &place);
    if (!is_usual && !fib_may_hold_data(path))
      continue;
    /* Traces are streamed, which suits a file of any kind. */
    if (!is_usual)
      place = (fib_place){FIB_TRACES, path, ""};
    place.version = bf_file_version(arena, path, bf_json_integer(entry, "size"), bf_text_or(large_oid, oid));
    if (!is_usual || is_stray(sink, place))
      follow_stray(sink, place, reply->task->context);
    else
      fib_announce(sink, place, reply->task->context);
    if (place.stage == FIB_DEFINITION)
      BF_PUSH(arena, definitions, place.definition);
  }
  if (reply->task->stage == FIB_INDEX) {
    json_t *names = json_object();
    BF_EACH (name, definitions)
      json_object_set_new(names, *name, json_true());
    bf_remember(sink, BF_WHOLE_SOURCE, note_key(arena, page_number(reply->task)), names);
  }
  return !reply->next_page || follow_next_page(reply, sink, error);
}

bool fib_map_index(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (bf_text_starts_with(reply->task->key, STRAY_PREFIX)) {
    map_stray(reply, sink);
    return true;
  }
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  bool mapped = false;
  if (document && bf_text_starts_with(reply->task->key, "tree/"))
    mapped = map_page(reply, document, sink, error);
  else if (document)
    mapped = map_commit(document, sink, error);
  json_decref(document);
  return mapped;
}
