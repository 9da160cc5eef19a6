/* Finds the benchmark, the participant or the run that a reader means by a name. */
#include "private.h"

#include <ctype.h>
#include <curl/curl.h>
#include <string.h>

enum { MOST_CANDIDATES_NAMED = 10, DIGEST_DIGITS = 64 };

static char *name_in_link(bf_arena *arena, char *link) {
  static const char *const routes[] = {"/runs/", "/compare/", "/why/"};
  for (size_t i = 0; i < BF_COUNT(routes); i++) {
    char *name = strstr(link, routes[i]);
    if (name) {
      name += strlen(routes[i]);
      name[strcspn(name, "?#")] = 0;
      char *decoded = curl_easy_unescape(NULL, name, 0, NULL);
      name = bf_arena_text(arena, decoded);
      curl_free(decoded);
      return name;
    }
  }
  return link;
}

/* Spaces include those that do not break, which come along when text is copied from a page. */
static char *without_padding(char *text) {
  const char *end = text + strlen(text);
  ptrdiff_t start = 0, stop = 0;
  for (const char *at = text; at < end;) {
    int32_t character = bf_text_next(&at, end);
    if (character != 0xA0 && (character < 0 || character > ' '))
      stop = at - text;
    else if (!stop)
      start = at - text;
  }
  text[BF_MAX(start, stop)] = 0;
  return text + start;
}

/* From #7 or 007. Anything but a number stays as it is. */
static const char *plain_number(const char *text) {
  const char *digits = text + (*text == '#');
  if (!*digits || digits[strspn(digits, "0123456789")])
    return text;
  while (*digits == '0' && digits[1])
    digits++;
  return digits;
}

/* The first digest is the run's own; that of its successor may follow. */
const char *bf_cited_digest(bf_arena *arena, const char *typed) {
  const char *digest = strstr(typed, BF_DIGEST_PREFIX);
  if (!digest || !memchr(typed, ' ', (size_t)(digest - typed)))
    return NULL;
  size_t prefix = strlen(BF_DIGEST_PREFIX);
  return bf_arena_copy(arena, digest, prefix + strspn(digest + prefix, "0123456789abcdefABCDEF"));
}

const char *bf_plain_run_name(bf_arena *arena, const char *typed) {
  typed = bf_text_or(bf_cited_digest(arena, typed), typed);
  char *name = name_in_link(arena, without_padding(bf_arena_text(arena, typed)));
  char *joint = name + strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (joint == name || !*joint || !strchr("-_ /", *joint))
    return plain_number(name);
  const char *rest = plain_number(joint + 1);
  if (!isdigit((unsigned char)*rest))
    return name;
  *joint = 0;
  return bf_arena_format(arena, "%s/%s", bf_lower_case(arena, name), rest);
}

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

static json_t *match_benchmarks(bf_db *db, const char *sources, const char *pattern, bf_match *best,
                                bf_error *error) {
  json_t *candidates = find_candidates(db, bf_sql_find_benchmarks, sources, pattern, error);
  *best = BF_MATCH_PART;
  if (!candidates)
    return NULL;
  json_t *matches = json_array();
  BF_JSON_EACH (each, candidates) {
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

static bool consists_of(const char *text, const char *characters) {
  return !text[strspn(text, characters)];
}

static json_t *runs_named(bf_db *db, const char *sources, const char *run, bf_error *error) {
  if (consists_of(run, "0123456789"))
    return find_candidates(db, bf_sql_find_runs_by_number, sources, run, error);
  const char *digits = run;
  if (bf_text_starts_with(run, BF_DIGEST_PREFIX))
    digits += strlen(BF_DIGEST_PREFIX);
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

/* Only a pattern may mean several things, if it is a glob. */
typedef enum { BENCHMARK, PATTERN, RUN, USER } name_kind;

static const struct {
  const char *noun, *parameter;
} name_kinds[] = {[BENCHMARK] = {"benchmark", "name"},
                  [PATTERN] = {"benchmark", "benchmark"},
                  [RUN] = {"run", "run"},
                  [USER] = {"user", "user"}};

static void list_candidates(const json_t *candidates, bf_buffer *text) {
  BF_JSON_EACH (each, candidates)
    if (each_index < MOST_CANDIDATES_NAMED)
      bf_buffer_format(text, "%s%s", each_index ? ", " : "; it could be ", bf_json_text(each, "label"));
  if (json_array_size(candidates) > MOST_CANDIDATES_NAMED)
    bf_buffer_text(text, ", and more");
}

/* An array of what the name means, which the caller owns. Otherwise NULL, and the error has the candidates.
 */
static json_t *resolve(bf_db *db, const bf_query *query, name_kind kind, const char *typed, bf_error *error) {
  bf_match match = BF_MATCH_NONE;
  json_t *found;
  if (kind == USER)
    found = find_candidates(db, bf_sql_find_users, query->sources, typed, error);
  else if (kind == RUN)
    found = bf_find_runs(db, query->sources, typed, error);
  else
    found = match_benchmarks(db, query->sources, typed, &match, error);
  size_t count = json_array_size(found);
  if (count == 1 || (kind == PATTERN && match == BF_MATCH_GLOB))
    return found;
  if (found && !count && (kind == BENCHMARK || kind == PATTERN)) {
    json_decref(found);
    found = find_candidates(db, bf_sql_find_similar_benchmarks, query->sources, typed, error);
  }
  if (!found)
    return NULL;
  bf_buffer list = {0};
  list_candidates(found, &list);
  if (count)
    bf_error_set(error, BF_ERROR_USAGE, "'%s' is ambiguous%s", typed, list.data);
  else
    bf_error_set(error, BF_ERROR_NOT_FOUND, "no %s matches '%s'%s", name_kinds[kind].noun, typed,
                 bf_buffer_string(&list));
  bf_buffer_free(&list);
  bf_blame(query, name_kinds[kind].parameter);
  json_object_set_new(query->fault, "typed", json_string(typed));
  json_object_set_new(query->fault, "candidates", found);
  return NULL;
}

/* The same for a name that means one thing. */
static json_t *resolve_one(bf_db *db, const bf_query *query, name_kind kind, const char *typed,
                           bf_error *error) {
  json_t *meant = resolve(db, query, kind, typed, error), *only = json_incref(json_array_get(meant, 0));
  json_decref(meant);
  return only;
}

bool bf_resolve_run(bf_db *db, const bf_query *query, bf_digest *digest, bf_error *error) {
  json_t *found = resolve_one(db, query, RUN, query->run, error);
  if (!found)
    return false;
  *digest = bf_digest_parse(bf_json_text(found, "digest"));
  json_decref(found);
  return true;
}

static const char *resolve_patterns(bf_db *db, bf_arena *arena, const bf_query *query, bf_error *error) {
  json_t *all = json_array();
  BF_EACH (pattern, query->benchmarks) {
    json_t *meant = resolve(db, query, PATTERN, *pattern, error);
    if (!meant) {
      json_decref(all);
      return NULL;
    }
    json_array_extend(all, meant);
    json_decref(meant);
  }
  return bf_canonical_text_of_new(arena, all);
}

bool bf_resolve_names(bf_db *db, bf_arena *arena, const bf_query *query, bf_names *names, bf_error *error) {
  *names = (bf_names){0};
  if (query->benchmarks.count) {
    names->benchmarks = resolve_patterns(db, arena, query, error);
    if (!names->benchmarks)
      return false;
  }
  if (query->user)
    names->user = bf_canonical_text_of_new(arena, resolve_one(db, query, USER, query->user, error));
  return names->user || !query->user;
}

static void resolve_benchmark(bf_query_context *self) {
  bf_query *query = &self->query;
  json_t *found = self->benchmark = resolve_one(self->db, query, BENCHMARK, query->benchmark, self->error);
  bf_query_add(self, NULL,
               json_pack("{sO sO sO}", "source", json_object_get(found, "source"), "benchmark",
                         json_object_get(found, "name"), "benchmark_key", json_object_get(found, "key")));
  /* A namesake in another source is then no candidate. */
  query->sources = bf_one_source(&self->arena, bf_json_text(found, "source"));
}

static void resolve_user(bf_query_context *self) {
  json_t *found = self->user = resolve_one(self->db, &self->query, USER, self->query.user, self->error);
  bf_query_add(self, NULL,
               json_pack("{sO sO sO}", "source", json_object_get(found, "source"), "participant_id",
                         json_object_get(found, "id"), "participant", json_object_get(found, "name")));
}

bf_query_context bf_query_begin(bf_db *db, const bf_query *query, bf_error *error) {
  bf_query_context self = {db, error, *query, .document = json_object()};
  if (query->benchmark)
    resolve_benchmark(&self);
  if (query->user && self.document)
    resolve_user(&self);
  return self;
}

json_t *bf_query_end(bf_query_context *self) {
  json_decref(self->benchmark);
  json_decref(self->user);
  bf_arena_free(&self->arena);
  return self->document;
}
