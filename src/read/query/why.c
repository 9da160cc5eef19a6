/* What became of a result, stored or not. */
#include "base/json.h"
#include "private.h"
#include "query_files.h"

#include <inttypes.h>
#include <string.h>

/* From 17405, submission/17405 or submission/17405/B200. Spelt as 017405, it would find the board's entry and
 * miss the run, so that is left to the plain name. */
static int64_t number_in(bf_arena *arena, const char *run) {
  const char *start = strchr(run, '/') ? strchr(run, '/') + 1 : run,
             *digits = bf_arena_copy(arena, start, strcspn(start, "/"));
  int64_t number;
  return bf_text_to_integer(digits, &number) && number >= 0 &&
                 bf_text_equal(digits, bf_arena_format(arena, "%" PRId64, number))
             ? number
             : BF_NONE;
}

static const char *verdict_of(const json_t *document) {
  const json_t *first = json_array_get(json_object_get(document, "results"), 0);
  if (first)
    return bf_json_text(first, "verdict");
  return bf_json_integer(document, "gap_count") ? "maybe_in_gap" : "never_seen";
}

static json_t *ask(bf_db *db, const bf_query *query, bf_digest digest, bf_error *error) {
  bf_arena arena = {0};
  const char *run = bf_text_valid_copy(&arena, query->run);
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, run);
  bf_params_integer(&params, number_in(&arena, run));
  bf_params_digest(&params, digest);
  bf_arena_free(&arena);
  return bf_query_document(db, bf_sql_why, &params, error);
}

static json_t *answer(bf_db *db, const bf_query *query, bf_error *error) {
  bf_digest digest = {0};
  bf_error lookup = {0};
  bool is_ambiguous =
      !bf_resolve_run(db, query->sources, query->run, &digest, &lookup) && lookup.kind == BF_ERROR_USAGE;
  bool failed = lookup.kind && lookup.kind != BF_ERROR_NOT_FOUND && !is_ambiguous;
  json_t *document = failed ? NULL : ask(db, query, digest, error);
  /* Every row with a number has its answer, but the start of several digests has none. */
  if (failed || (document && is_ambiguous && !json_array_size(json_object_get(document, "results")))) {
    *error = lookup;
    json_decref(document);
    return NULL;
  }
  if (document)
    json_object_set_new(document, "verdict", json_string(verdict_of(document)));
  return document;
}

json_t *bf_answer_why(bf_db *db, const bf_query *query, bf_error *error) {
  bf_arena arena = {0};
  bf_query plain = *query;
  plain.run = bf_plain_run_name(&arena, query->run);
  json_t *document = answer(db, query, error);
  if (bf_text_equal(bf_json_text(document, "verdict"), "never_seen") &&
      !bf_text_equal(plain.run, query->run)) {
    json_decref(document);
    document = answer(db, &plain, error);
  }
  bf_arena_free(&arena);
  return document;
}
