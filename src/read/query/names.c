#include "base/json.h"
#include "manifest/manifest.h"
#include "private.h"
#include "query_files.h"

#include <string.h>

enum { MOST_CANDIDATES_NAMED = 10, MOST_CANDIDATES_LISTED = 50, DIGEST_DIGITS = 64 };

/* Each candidate has a `label` by which an error names it. */
static json_t *find_candidates(bf_db *db, const char *sql, const char *sources, const char *typed,
                               bf_error *error) {
  if (!*typed || !bf_text_is_utf8(typed))
    return json_array();
  bf_params params = {0};
  bf_params_text(&params, sources);
  bf_params_text(&params, typed);
  return bf_query_document(db, sql, &params, error);
}

static bool is_found(const json_t *candidates, const char *noun, const char *typed, bf_error *error) {
  return candidates && (json_array_size(candidates) ||
                        BF_FAIL(error, BF_ERROR_NOT_FOUND, "no %s matches '%s'", noun, typed));
}

static bool is_unique(const json_t *candidates, const char *typed, bf_error *error) {
  size_t count = json_array_size(candidates);
  if (count == 1)
    return true;
  bf_buffer list = {0};
  for (size_t i = 0; i < BF_MIN(count, MOST_CANDIDATES_NAMED); i++)
    bf_buffer_format(&list, "%s%s", i ? ", " : "", bf_json_text(json_array_get(candidates, i), "label"));
  bf_error_set(error, BF_ERROR_USAGE, "'%s' is ambiguous; it could be %s%s", typed, bf_buffer_string(&list),
               count > MOST_CANDIDATES_NAMED ? ", and more" : "");
  bf_buffer_free(&list);
  return false;
}

/* Releases the candidates. */
static const char *take_only(bf_arena *arena, json_t *candidates, const char *noun, const char *typed,
                             bf_error *error) {
  bool resolved = is_found(candidates, noun, typed, error) && is_unique(candidates, typed, error);
  const char *text = resolved ? bf_canonical_text(arena, json_array_get(candidates, 0)) : NULL;
  json_decref(candidates);
  return text;
}

static json_t *match_benchmarks(bf_db *db, const char *sources, const char *pattern, bf_match *best,
                                bf_error *error) {
  json_t *candidates = find_candidates(db, bf_sql_find_benchmarks, sources, pattern, error);
  json_t *matches = candidates ? json_array() : NULL;
  *best = BF_MATCH_PART;
  for (size_t i = 0; i < json_array_size(candidates); i++) {
    json_t *each = json_array_get(candidates, i);
    bf_match match = bf_text_match(pattern, bf_json_text(each, "key"), bf_json_text(each, "name"));
    if (bf_json_holds(each, "is_same"))
      match = BF_MATCH_EXACT;
    else if (!strpbrk(pattern, "*?["))
      match = BF_MAX(match, BF_MATCH_PART);
    if (match > *best)
      json_array_clear(matches);
    *best = BF_MAX(*best, match);
    if (match == *best)
      json_array_append(matches, each);
  }
  json_decref(candidates);
  return matches;
}

static const char *resolve_patterns(bf_db *db, bf_arena *arena, const char *sources,
                                    const char *const *patterns, size_t count, bf_error *error) {
  json_t *all = json_array();
  bool resolved = true;
  for (size_t i = 0; resolved && i < count; i++) {
    bf_match match;
    json_t *matches = match_benchmarks(db, sources, patterns[i], &match, error);
    resolved = is_found(matches, "benchmark", patterns[i], error) &&
               (match == BF_MATCH_GLOB || is_unique(matches, patterns[i], error));
    json_array_extend(all, matches);
    json_decref(matches);
  }
  const char *text = resolved ? bf_canonical_text(arena, all) : NULL;
  json_decref(all);
  return text;
}

const char *bf_resolve_benchmark(bf_db *db, bf_arena *arena, const char *sources, const char *name,
                                 bf_error *error) {
  bf_match match;
  return take_only(arena, match_benchmarks(db, sources, name, &match, error), "benchmark", name, error);
}

const char *bf_resolve_user(bf_db *db, bf_arena *arena, const char *sources, const char *user,
                            bf_error *error) {
  return take_only(arena, find_candidates(db, bf_sql_find_users, sources, user, error), "user", user, error);
}

static bool consists_of(const char *text, const char *characters) {
  return !text[strspn(text, characters)];
}

static json_t *runs_named(bf_db *db, const char *sources, const char *run, bf_error *error) {
  if (consists_of(run, "0123456789"))
    return find_candidates(db, bf_sql_find_runs_by_number, sources, run, error);
  const char *digits = run + (bf_text_starts_with(run, BF_DIGEST_PREFIX) ? strlen(BF_DIGEST_PREFIX) : 0);

  if (consists_of(digits, "0123456789abcdefABCDEF") && strlen(digits) <= DIGEST_DIGITS)
    return find_candidates(db, bf_sql_find_runs_by_digest, sources, digits, error);
  return find_candidates(db, bf_sql_find_runs_by_external_id, sources, run, error);
}

/* As typed first, since an id may look like anything. */
json_t *bf_find_runs(bf_db *db, const char *sources, const char *run, bf_error *error) {
  bf_arena arena = {0};
  const char *plain = bf_plain_run_name(&arena, run);
  json_t *candidates = runs_named(db, sources, run, error);
  if (candidates && !json_array_size(candidates) && !bf_text_equal(plain, run)) {
    json_decref(candidates);
    candidates = runs_named(db, sources, plain, error);
  }
  bf_arena_free(&arena);
  return candidates;
}

bool bf_resolve_run(bf_db *db, const char *sources, const char *run, bf_digest *digest, bf_error *error) {
  json_t *candidates = bf_find_runs(db, sources, run, error);
  bool resolved = is_found(candidates, "run", run, error) && is_unique(candidates, run, error);
  if (resolved)
    *digest = bf_digest_parse(bf_json_text(json_array_get(candidates, 0), "digest"));
  json_decref(candidates);
  return resolved;
}

bool bf_resolve_names(bf_db *db, bf_arena *arena, const bf_query *query, bf_names *names, bf_error *error) {
  *names = (bf_names){0};
  if (query->pattern_count) {
    names->benchmarks =
        resolve_patterns(db, arena, query->sources, query->patterns, query->pattern_count, error);
    if (!names->benchmarks)
      return false;
  }
  if (query->user)
    names->user = bf_resolve_user(db, arena, query->sources, query->user, error);
  return names->user || !query->user;
}

static json_t *candidates_for(bf_db *db, const char *sources, const char *role, const char *typed,
                              bool *is_settled, bf_error *error) {
  bf_match match = BF_MATCH_NONE;
  json_t *candidates = bf_text_equal(role, "user")
                           ? find_candidates(db, bf_sql_find_users, sources, typed, error)
                       : bf_text_equal(role, "run") || bf_text_equal(role, "rival")
                           ? bf_find_runs(db, sources, typed, error)
                           : match_benchmarks(db, sources, typed, &match, error);
  *is_settled =
      json_array_size(candidates) == 1 || (match == BF_MATCH_GLOB && bf_text_equal(role, "patterns"));
  return candidates;
}

json_t *bf_answer_unresolved(bf_db *db, const bf_query *query, bf_error *error) {
  const char *const names[][2] = {{"benchmark", query->benchmark},
                                  {"run", query->run},
                                  {"rival", query->rival},
                                  {"user", query->user},
                                  {"patterns", query->pattern_count ? query->patterns[0] : NULL}};
  bf_arena arena = {0};
  const char *sources = query->sources;
  json_t *found = json_object();
  for (size_t i = 0; found && !json_object_size(found) && i < BF_COUNT(names); i++) {
    bool is_settled;
    if (!names[i][1])
      continue;
    json_t *candidates = candidates_for(db, sources, names[i][0], names[i][1], &is_settled, error);
    if (!is_settled) {
      json_decref(found);
      found = json_pack("{ss ss sO}", "role", names[i][0], "typed", names[i][1], "candidates", candidates);
      while (json_array_remove(candidates, MOST_CANDIDATES_LISTED) == 0)
        json_object_set_new(found, "more", json_true());
    } else if (i == 0) {
      /* As in bf_query_begin, the other names belong to the benchmark's source. */
      sources = bf_canonical_text_of_new(
          &arena, json_pack("[O]", json_object_get(json_array_get(candidates, 0), "source")));
    }
    json_decref(candidates);
  }
  bf_arena_free(&arena);
  return found;
}
