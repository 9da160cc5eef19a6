/* Questions about single runs: all that is known of one, two side by side, and what became of a result that
 * may not be stored at all. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

json_t *bf_answer_run(bf_db *db, const bf_query *query, bf_error *error) {
  bf_digest digest;
  if (!bf_resolve_run(db, query, &digest, error))
    return NULL;
  bf_params params = {0};
  bf_params_digest(&params, digest);
  json_t *run = bf_query_document(db, bf_sql_run_document, &params, error);
  if (json_is_null(run))
    bf_error_set(error, BF_ERROR_NOT_FOUND, "what is stored of %s is damaged", query->run);
  if (!json_is_object(run))
    return NULL;
  bf_query_context self = {db, error, .document = run};
  bf_query_add(&self, NULL,
               json_pack("{ss? ss?}", "report_url", query->report_url, "public_url", query->public_url));
  bf_query_warnings(&self, run);
  return bf_query_end(&self);
}

/* What a comparison key is made of, and the variant. The workload holds the correctness policy. */
static const struct {
  const char *name, *path;
} parts[] = {{"operation", "related.operation.spec"},
             {"workload", "related.workload.spec"},
             {"protocol", "manifest.protocol.spec"},
             {"environment", "manifest.environment.spec"},
             {"metric", "manifest.run.spec.timing.primaryStatistic"},
             {"variant", "variant"}};

static json_t *differing_fields(const json_t *first, const json_t *second) {
  json_t *ours = bf_json_flatten(first), *theirs = bf_json_flatten(second), *all = json_copy(ours);
  json_t *fields = json_array(), *ignored;
  const char *path;
  json_object_update(all, theirs);
  json_object_foreach (all, path, ignored) {
    json_t *one = json_object_get(ours, path), *other = json_object_get(theirs, path);
    if (!json_equal(one, other))
      json_array_append_new(fields, json_pack("{ss s[O? O?]}", "path", path, "values", one, other));
  }
  json_decref(ours);
  json_decref(theirs);
  json_decref(all);
  return fields;
}

static json_t *differences_of(const json_t *first, const json_t *second) {
  json_t *differences = json_array();
  for (size_t i = 0; second && i < BF_COUNT(parts); i++) {
    const json_t *one = bf_json_at(first, parts[i].path), *other = bf_json_at(second, parts[i].path);
    if (one != other && !json_equal(one, other))
      json_array_append_new(
          differences, json_pack("{ss so}", "part", parts[i].name, "fields", differing_fields(one, other)));
  }
  return differences;
}

/* Only runs that are ranked under one comparison key and variant have a winner. */
static const char *winner_of(const json_t *first, const json_t *second) {
  double one = bf_json_number(first, "latency_ns"), other = bf_json_number(second, "latency_ns");
  if (!bf_json_get(first, "latency_rank") || !bf_json_get(second, "latency_rank") || one == other)
    return NULL;
  return bf_json_text(one < other ? first : second, "digest");
}

/* Takes both over. The second may be NULL. */
static json_t *compare(json_t *first, json_t *second) {
  bool comparable =
      bf_text_equal(bf_json_text(first, "comparison_key"), bf_json_text(second, "comparison_key")) &&
      bf_text_equal(bf_json_text(first, "variant"), bf_json_text(second, "variant"));
  const char *winner = comparable ? winner_of(first, second) : NULL;
  return json_pack("{sb ss? so s[o o*]}", "comparable", comparable, "winner", winner, "differences",
                   differences_of(first, second), "runs", first, second);
}

json_t *bf_answer_comparison(bf_db *db, const bf_query *query, bf_error *error) {
  json_t *first = bf_answer_run(db, query, error);
  if (!first)
    return NULL;
  bf_query other = *query;
  other.run = query->rival;
  if (!other.run)
    other.run = bf_json_text_at(first, "best_rival.digest");
  if (!other.run)
    return compare(first, NULL);
  json_t *second = bf_answer_run(db, &other, error);
  if (second)
    return compare(first, second);
  bf_blame(query, "with");
  json_decref(first);
  return NULL;
}

/* From 17405, submission/17405 or submission/17405/B200. Spelt as 017405, it would find the board's entry and
 * miss the run, so that is left to the plain name. */
static int64_t number_in(bf_arena *arena, const char *run) {
  const char *slash = strchr(run, '/');
  if (slash)
    run = slash + 1;
  const char *digits = bf_arena_copy(arena, run, strcspn(run, "/"));
  int64_t number;
  if (!bf_text_to_integer(digits, &number) || number < 0 ||
      !bf_text_equal(digits, bf_arena_format(arena, "%" PRId64, number)))
    return BF_NONE;
  return number;
}

static const char *verdict_of(const json_t *document) {
  const json_t *first = json_array_get(json_object_get(document, "results"), 0);
  if (first)
    return bf_json_text(first, "verdict");
  if (bf_json_integer(document, "gap_count"))
    return "maybe_in_gap";
  return "never_seen";
}

static json_t *what_became_of(bf_db *db, bf_arena *arena, const bf_query *query, bf_error *error) {
  bf_digest digest = {0};
  bf_error lookup = {0};
  bool is_stored = bf_resolve_run(db, query, &digest, &lookup);
  bool is_ambiguous = lookup.kind == BF_ERROR_USAGE;
  if (!is_stored && !is_ambiguous && lookup.kind != BF_ERROR_NOT_FOUND) {
    *error = lookup;
    return NULL;
  }
  const char *run = bf_text_valid_copy(arena, query->run);
  bf_params params = {0};
  bf_params_text(&params, query->sources);
  bf_params_text(&params, run);
  bf_params_integer(&params, number_in(arena, run));
  bf_params_digest(&params, digest);
  json_t *document = bf_query_document(db, bf_sql_why, &params, error);
  if (!document)
    return NULL;
  /* Every result with a number has its answer, but the start of several digests has none. */
  if (is_ambiguous && !json_array_size(json_object_get(document, "results"))) {
    *error = lookup;
    json_decref(document);
    return NULL;
  }
  json_object_set_new(document, "verdict", json_string(verdict_of(document)));
  return document;
}

json_t *bf_answer_why(bf_db *db, const bf_query *query, bf_error *error) {
  bf_arena arena = {0};
  bf_query plain = *query;
  plain.run = bf_plain_run_name(&arena, query->run);
  json_t *document = what_became_of(db, &arena, query, error);
  if (bf_text_equal(bf_json_text(document, "verdict"), "never_seen") &&
      !bf_text_equal(plain.run, query->run)) {
    json_decref(document);
    document = what_became_of(db, &arena, &plain, error);
  }
  bf_arena_free(&arena);
  return document;
}
