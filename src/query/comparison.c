/* Two runs side by side. Only runs that are ranked under one comparison key have a winner. */
#include "base/text.h"
#include "query/phrase.h"
#include "query/question.h"

#include <math.h>

/* What a comparison key is made of. The workload holds the correctness policy. */
static const struct {
  const char *name, *path;
} parts[] = {{"operation", "related.operation.spec"},
             {"workload", "related.workload.spec"},
             {"protocol", "manifest.protocol.spec"},
             {"environment", "manifest.environment.spec"},
             {"metric", "manifest.run.spec.timing.primaryStatistic"}};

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

static const char *name_of(bf_arena *arena, const json_t *run) {
  return BF_JOIN(arena, " ",
                 bf_phrase_run(arena, bf_json_text(run, "external_id"), bf_json_text(run, "digest")),
                 bf_phrase_around(arena, "(", bf_json_text(run, "participant"), ")"));
}

static const char *refusal(bf_arena *arena, const json_t *differences) {
  const char *names = NULL;
  BF_JSON_EACH (each, differences)
    names = BF_JOIN(arena, each_index + 1 == json_array_size(differences) ? " and " : ", ", names,
                    bf_json_text(each, "part"));
  return BF_JOIN(arena, "", "Not comparable: the comparison keys differ",
                 bf_phrase_around(arena, " in ", names, ""), ", so there is no winner.");
}

static const char *why_unranked(bf_arena *arena, const json_t *run) {
  const char *state = bf_json_text(run, "state");
  if (bf_json_get(run, "latency_rank"))
    return NULL;
  return bf_arena_format(arena, "There is no winner: %s is not ranked (%s).", name_of(arena, run),
                         bf_text_equal(state, "live") ? bf_json_text(run, "status") : state);
}

/* For two runs under one key. */
static const char *judge(bf_arena *arena, const json_t *first, const json_t *second, const char **winner) {
  const char *unranked = bf_phrase_or(why_unranked(arena, first), why_unranked(arena, second));
  double one = bf_json_number(first, "latency_ns"), other = bf_json_number(second, "latency_ns");
  if (unranked)
    return unranked;
  if (one == other)
    return "The two have the same latency, and share a rank.";
  const json_t *faster = one < other ? first : second, *slower = one < other ? second : first;
  double gap = fabs(one - other);
  *winner = bf_json_text(faster, "digest");
  return bf_arena_format(arena, "%s is faster: it takes %s or %.1f%% less time than %s.",
                         name_of(arena, faster), bf_phrase_nanoseconds(arena, gap),
                         100 * gap / fmax(one, other), name_of(arena, slower));
}

/* Takes both over. The second may be NULL. */
static json_t *compare(json_t *first, json_t *second) {
  bf_arena arena = {0};
  json_t *differences = differences_of(first, second);
  bool comparable =
      bf_text_equal(bf_json_text(first, "comparison_key"), bf_json_text(second, "comparison_key"));
  const char *winner = NULL, *verdict = "Its comparison group has no other ranked run to compare it with.";
  if (second)
    verdict = comparable ? judge(&arena, first, second, &winner) : refusal(&arena, differences);
  json_t *document = json_pack("{sb ss? ss so s[o o*]}", "comparable", comparable, "winner", winner,
                               "verdict", verdict, "differences", differences, "runs", first, second);
  bf_arena_free(&arena);
  return document;
}

json_t *bf_answer_comparison(bf_db *db, const bf_question *question, bf_error *error) {
  json_t *first = bf_answer_run(db, question, error);
  if (!first)
    return NULL;
  bf_question other = *question;
  other.run = bf_phrase_or(question->rival, bf_json_text_at(first, "best_rival.digest"));
  json_t *second = other.run ? bf_answer_run(db, &other, error) : NULL;
  if (second || !other.run)
    return compare(first, second);
  json_decref(first);
  return NULL;
}
