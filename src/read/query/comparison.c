/* Two runs side by side. Only runs that are ranked under one comparison key and variant have a winner. */
#include "base/json.h"
#include "read/query/query.h"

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

/* For two runs under one key. */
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
  return json_pack("{sb ss? so s[o o*]}", "comparable", comparable, "winner",
                   comparable ? winner_of(first, second) : NULL, "differences", differences_of(first, second),
                   "runs", first, second);
}

json_t *bf_answer_comparison(bf_db *db, const bf_query *query, bf_error *error) {
  json_t *first = bf_answer_run(db, query, error);
  if (!first)
    return NULL;
  bf_query other = *query;
  other.run = query->rival ? query->rival : bf_json_text_at(first, "best_rival.digest");
  json_t *second = other.run ? bf_answer_run(db, &other, error) : NULL;
  if (second || !other.run)
    return compare(first, second);
  json_decref(first);
  return NULL;
}
