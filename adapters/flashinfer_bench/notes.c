/* A subject has two notes. One says which content it has at which commit, so that an earlier version never
 * stands in for a file that could not be read. The other belongs to that content for good, so that content
 * which comes back has its first commit again. */
#include "flashinfer_bench/fib.h"

const char *fib_solution_subject(bf_arena *arena, const char *name) {
  return bf_arena_format(arena, "solution %s", name);
}

/* Polls follow one another, so each replaces the note. Imports of several commits can share a date. */
static const char *version_key(const fib_file *file, const char *subject) {
  return file->imported ? bf_arena_format(file->arena, "%s %s", file->revision, subject) : subject;
}

static const json_t *version_at_commit(const fib_file *file, const char *key) {
  const json_t *version = bf_recall(file->sink, BF_THIS_SCOPE, key);
  return bf_text_equal(bf_json_text(version, "commit"), file->revision) ? version : NULL;
}

/* Of two files that claim one name neither counts, since the order in which they arrive is chance. */
static bool is_contested(const fib_file *file, const json_t *version, const char *content) {
  return json_object_get(version, "contested") ||
         (version && !bf_text_equal(bf_json_text(version, "path"), file->path) &&
          !bf_text_equal(bf_json_text(version, "content"), content));
}

static bool fail_as_contested(const fib_file *file, const char *subject, bf_error *error) {
  return BF_FAIL(error, BF_ERROR_NOT_FOUND, "two different files hold the %.200s of %.200s", subject,
                 file->definition);
}

bool fib_note(const fib_file *file, const char *subject, bf_digest digest, json_t *facts, bf_error *error) {
  bf_digest_text content = bf_digest_format(digest);
  const char *key = version_key(file, subject);
  if (is_contested(file, version_at_commit(file, key), content.text)) {
    bf_remember(file->sink, BF_THIS_SCOPE, key,
                json_pack("{ss sb}", "commit", file->revision, "contested", true));
    return fail_as_contested(file, subject, error);
  }
  const char *first = bf_json_text(bf_recall(file->sink, BF_THIS_SCOPE, content.text), "commit");
  json_object_update_new(
      facts, json_pack("{ss ss}", "content", content.text, "commit", first ? first : file->revision));
  bf_remember(file->sink, BF_THIS_SCOPE, content.text, json_incref(facts));
  bf_remember(file->sink, BF_THIS_SCOPE, key,
              json_pack("{ss ss ss}", "commit", file->revision, "path", file->path, "content", content.text));
  return true;
}

const json_t *fib_recall(const fib_file *file, const char *subject, bf_error *error) {
  const json_t *version = version_at_commit(file, version_key(file, subject));
  version = version ? version : version_at_commit(file, subject);
  const char *content = bf_json_text(version, "content");
  if (version && !content)
    fail_as_contested(file, subject, error);
  else
    bf_error_set(error, BF_ERROR_NOT_FOUND, "the %.200s of %.200s %s", subject, file->definition,
                 file->imported ? "is unknown at this revision: import it first, or the whole checkout"
                                : "is not in the dataset, or could not be read");
  return content ? bf_recall(file->sink, BF_THIS_SCOPE, content) : NULL;
}
