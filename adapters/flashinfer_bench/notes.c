/* What later files need to know of a definition or a solution, which is called the note's subject.
 *
 * A subject has two notes. One says which content it has at which commit, so that an earlier version never
 * stands in for a file that could not be read. The other belongs to that content for good, so that content
 * which comes back has its first commit again. */
#include "private.h"

const char *fib_solution_subject(bf_arena *arena, const char *name) {
  return bf_arena_format(arena, "solution %s", name);
}

static const json_t *version_at_commit(const fib_file *file, const char *key) {
  const json_t *version = bf_recall(file->sink, BF_THIS_SCOPE, key);
  if (!bf_text_equal(bf_json_text(version, "commit"), file->revision))
    return NULL;
  return version;
}

/* Of two files that have one name neither counts, since the order in which they arrive is chance. */
static bool is_contested(const fib_file *file, const json_t *version, const char *content) {
  return json_object_get(version, "contested") ||
         (version && !bf_text_equal(bf_json_text(version, "path"), file->path) &&
          !bf_text_equal(bf_json_text(version, "content"), content));
}

static bool fail_as_contested(const fib_file *file, const char *subject, bf_error *error) {
  return BF_FAIL(error, BF_ERROR_NOT_FOUND, "two different files hold the %.200s of %.200s", subject,
                 file->definition);
}

/* ---- Polls follow one another, so each replaces the subject's one version ---- */

static bool note_polled(const fib_file *file, const char *subject, const char *content, bf_error *error) {
  if (is_contested(file, version_at_commit(file, subject), content)) {
    bf_remember(file->sink, BF_THIS_SCOPE, subject,
                json_pack("{ss sb}", "commit", file->revision, "contested", true));
    return fail_as_contested(file, subject, error);
  }
  bf_remember(file->sink, BF_THIS_SCOPE, subject,
              json_pack("{ss ss ss}", "commit", file->revision, "path", file->path, "content", content));
  return true;
}

/* ---- Imports of several commits can share a date, and several folders can each have a version ---- */

/* Each file has a numbered note of its own, since a replay hides from a file the notes that it left. */
static const char *imported_key(const fib_file *file, const char *subject, size_t number) {
  if (number)
    return bf_arena_format(file->arena, "%s/%zu %s", file->revision, number, subject);
  return bf_arena_format(file->arena, "%s %s", file->revision, subject);
}

static const json_t *imported_version(const fib_file *file, const char *subject, size_t number) {
  return version_at_commit(file, imported_key(file, subject, number));
}

static const char *location_of(const json_t *version) {
  const char *location = bf_json_text(version, "location");
  return bf_text_or(location, "");
}

static void note_imported(const fib_file *file, const char *subject, const char *content) {
  size_t number = 0;
  for (const json_t *other; (other = imported_version(file, subject, number)); number++)
    if (bf_text_equal(location_of(other), file->location))
      break;
  bf_remember(
      file->sink, BF_THIS_SCOPE, imported_key(file, subject, number),
      json_pack("{ss ss ss*}", "commit", file->revision, "location", file->location, "content", content));
}

static int64_t count_folders(const char *path) {
  int64_t count = 0;
  for (; *path; path++)
    count += *path == '/';
  return count;
}

/* The folders up from one file to the one that holds both, and then, counting for less, those down. */
static int64_t distance(const char *from, const char *to) {
  size_t shared = 0;
  while (from[shared] && from[shared] == to[shared])
    shared++;
  return (count_folders(from + shared) << 32) + count_folders(to + shared);
}

/* NULL if no file was imported. `*tied` says that another as near has other content. */
static const json_t *nearest_version(const fib_file *file, const char *subject, bool *tied) {
  const json_t *nearest = NULL, *version;
  int64_t least = INT64_MAX;
  for (size_t number = 0; (version = imported_version(file, subject, number)); number++) {
    int64_t away = distance(file->location, location_of(version));
    if (away == least)
      *tied |= !bf_text_equal(bf_json_text(version, "content"), bf_json_text(nearest, "content"));
    if (away < least) {
      nearest = version;
      least = away;
      *tied = false;
    }
  }
  return nearest;
}

/* ---- Both ---- */

bool fib_note(const fib_file *file, const char *subject, bf_digest digest, json_t *facts, bf_error *error) {
  bf_digest_text content = bf_digest_format(digest);
  if (file->reply->imported)
    note_imported(file, subject, content.text);
  else if (!note_polled(file, subject, content.text, error))
    return false;
  const json_t *first = bf_recall(file->sink, BF_THIS_SCOPE, content.text);
  const char *lasting = bf_arena_format(file->arena, BF_LASTING_NOTE "%s", content.text);
  const char *commit =
      bf_text_or(json_string_value(bf_recall(file->sink, BF_THIS_SCOPE, lasting)), file->revision);
  bf_remember(file->sink, BF_THIS_SCOPE, lasting, json_string(commit));
  if (!bf_text_equal(bf_json_text(first, "commit"), commit))
    first = NULL;
  const char *url = bf_text_or(bf_json_text(first, "url"), fib_page_url(file, commit));
  json_object_update_new(facts,
                         json_pack("{ss ss ss*}", "content", content.text, "commit", commit, "url", url));
  bf_remember(file->sink, BF_THIS_SCOPE, content.text, json_incref(facts));
  return true;
}

void fib_note_unusable(const fib_file *file, const char *subject) {
  if (file->reply->imported)
    note_imported(file, subject, NULL);
}

const json_t *fib_recall(const fib_file *file, const char *subject, bf_error *error) {
  bool tied = false;
  const json_t *version = NULL;
  if (file->reply->imported)
    version = nearest_version(file, subject, &tied);
  if (!version)
    version = version_at_commit(file, subject);
  const char *why = "is not in the dataset, or could not be read";
  if (version)
    why = bf_arena_format(file->arena, "in %s was rejected", location_of(version));
  else if (file->own_source)
    why = "is unknown: import it first, or the folder that has both";
  else if (file->reply->imported)
    why = "is unknown at this revision: import it first, or the whole checkout";
  bf_error_set(error, BF_ERROR_NOT_FOUND, "the %.200s of %.200s %s", subject, file->definition, why);
  if (tied)
    bf_error_set(error, BF_ERROR_NOT_FOUND,
                 "two different files hold the %.200s of %.200s, and neither lies nearer than the other",
                 subject, file->definition);
  else if (json_object_get(version, "contested"))
    fail_as_contested(file, subject, error);
  else if (bf_json_text(version, "content"))
    return bf_recall(file->sink, BF_THIS_SCOPE, bf_json_text(version, "content"));
  return NULL;
}
