/* /leaderboard/{id}: a board's definition, and its standings on each GPU. The API gives no signature, only
 * each case's parameters. Entries never become runs: those come from trends. */
#include "private.h"

#include <math.h>
#include <string.h>

/* ---- The definition ---- */

enum { CASE_ID_DIGITS = 12 };

static bool is_axis_name(const char *name) {
  return *name >= 'a' && *name <= 'z' && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")] &&
         strcmp(name, "seed") != 0;
}

/* Of two spellings of one name, the one in lower case counts, whichever comes first. */
static json_t *axes_of(bf_arena *arena, json_t *parameters) {
  json_t *axes = json_object(), *value;
  const char *key;
  json_object_foreach (parameters, key, value) {
    const char *name = bf_lower_case(arena, key);
    int64_t size = bf_json_as_integer(value);
    if (!json_is_number(value) || size == BF_NONE || !is_axis_name(name))
      continue;
    if (!json_object_get(axes, name) || bf_text_equal(key, name))
      json_object_set_new(axes, name, json_integer(size));
  }
  return axes;
}

/* NULL unless all are objects. */
static json_t *cases_of(const gm_reply *in) {
  const json_t *given = bf_json_get(in->data, "benchmarks");
  if (given && !json_is_array(given))
    return NULL;
  json_t *cases = json_array();
  BF_JSON_EACH (each, given) {
    if (!json_is_object(each)) {
      json_decref(cases);
      return NULL;
    }
    json_array_append_new(cases,
                          json_pack("{ss so}", "externalId",
                                    bf_digest_start(in->arena, bf_digest_of_json(each), CASE_ID_DIGITS),
                                    "axes", axes_of(in->arena, each)));
  }
  return cases;
}

static const bf_manifest *seal_operation(const gm_reply *in, const char *name, const json_t *cases,
                                         bf_error *error) {
  json_t *axes = json_object(), *size;
  const char *axis, *family = bf_name_part(in->arena, name);
  BF_JSON_EACH (each, cases)
    json_object_foreach (json_object_get(each, "axes"), axis, size)
      json_object_set_new(axes, axis, json_pack("{ss ss}", "role", "variable", "type", "integer"));
  json_t *spec =
      json_pack("{ss so s[{ss s{ss}}] s[{ss s{ss}}] s{ss ss}}", "family", family, "axes", axes, "inputs",
                "name", "data", "scalar", "dtype", "opaque", "outputs", "name", "output", "scalar", "dtype",
                "opaque", "semantics", "mutation", "none", "determinism", "unspecified");
  return bf_seal(in->sink, BF_OPERATION_SPEC, json_pack("{ss ss}", "name", family, "title", name), spec,
                 error);
}

static bool seal_suite(const gm_reply *in, json_t *cases, bf_benchmark *benchmark, json_t *note,
                       bf_error *error) {
  bf_digest_text operation = bf_digest_format(benchmark->operation->digest);
  json_t *spec = json_pack("{ss sO s{ss} s{ss ss}}", "operationSpecDigest", operation.text, "cases", cases,
                           "correctness", "comparator", "kernelbot_eval", "aggregation", "metric", "latency",
                           "statistic", "unspecified");
  bf_digest_text correctness = bf_digest_format(bf_correctness_digest(spec));
  benchmark->suite =
      bf_seal(in->sink, BF_WORKLOAD_SUITE,
              json_pack("{ss+}", "name", bf_name_part(in->arena, benchmark->name), "-suite"), spec, error);
  if (benchmark->suite)
    json_object_update_new(note, json_pack("{ss ss ss}", "operation", operation.text, "correctness",
                                           correctness.text, "suite",
                                           bf_digest_format(benchmark->suite->digest).text));
  return benchmark->suite;
}

static void map_definition(const gm_reply *in, const char *name) {
  bf_error error;
  json_t *cases = cases_of(in), *note = json_pack("{ss}", "name", name),
         *facts = json_pack("{ss*}", "description", bf_json_text(in->data, "description"));
  bf_benchmark benchmark = {in->reply->task->scope, name, .floor_ms = NAN, .bound_ms = NAN, .facts = facts};
  if (cases)
    benchmark.operation = seal_operation(in, name, cases, &error);
  else
    bf_fail_member(&error, in->data, "benchmarks", "a list of objects");
  if (benchmark.operation && (!json_array_size(cases) || seal_suite(in, cases, &benchmark, note, &error))) {
    bf_emit_benchmark(in->sink, &benchmark);
    bf_remember(in->sink, BF_THIS_SCOPE, "definition", json_incref(note));
  } else {
    bf_reject(in->sink, benchmark.key, error.message);
  }
  json_decref(cases);
  json_decref(note);
  json_decref(facts);
}

/* ---- The standings ---- */

static bool check_entry(const gm_result *entry, bf_error *error) {
  if (!gm_check_result(entry, error))
    return false;
  if (bf_json_integer(entry->fields, "rank") <= 0)
    return bf_fail_member(error, entry->fields, "rank", "a whole number above zero");
  return true;
}

static bool read_entries(const gm_reply *in, json_t *rankings, gm_results *entries) {
  const char *gpu;
  bf_error problem;
  json_t *ranking;
  size_t understood = 0;
  json_object_foreach (rankings, gpu, ranking) {
    if (!json_is_array(ranking))
      return BF_FAIL(in->error, BF_ERROR_INVALID, "data.rankings.%.100s is not a list", gpu);
    BF_JSON_EACH (fields, ranking) {
      gm_result entry = gm_read_result(fields, gpu);
      if (entry.submission != BF_NONE)
        entry.user_id = bf_json_as_text(
            bf_recall(in->sink, BF_THIS_SCOPE, gm_submission_note(in->arena, entry.submission)));
      understood += check_entry(&entry, &problem);
      BF_PUSH(in->arena, *entries, entry);
    }
  }
  if (understood || entries->count < 2)
    return true;
  return BF_FAIL(in->error, BF_ERROR_INVALID, "none of the board's %zu entries can be read; of the last, %s",
                 entries->count, problem.message);
}

/* A user whose best score occurs twice is listed twice. Without an id, only name and score show that. */
static bool is_repeat(const gm_reply *in, const gm_result *entry, bf_map *seen) {
  const char *who = entry->user_id;
  if (!who && entry->name)
    who = bf_arena_format(in->arena, "%a %s", entry->score, entry->name);
  if (!who)
    who = gm_entry_key(in->arena, entry);
  bool repeats = bf_map_get(seen, who);
  bf_map_put(seen, in->arena, who, seen);
  return repeats;
}

/* A trend calls a user without a name by their id. */
static const char *name_of(const gm_reply *in, const gm_result *entry) {
  if (entry->name)
    return entry->name;
  if (entry->user_id || entry->submission == BF_NONE)
    return entry->user_id;
  return bf_arena_format(in->arena, "(no name, submission %lld)", (long long)entry->submission);
}

/* The verdicts of the site's later checks of a submission. Null stands for one that was not checked. */
static json_t *validation_of(const gm_result *entry) {
  enum { LONGEST_TEXT = 200 };
  json_t *metrics = json_object(), *value;
  const char *key;
  json_object_foreach ((json_t *)entry->fields, key, value) {
    if (!bf_text_starts_with(key, "validation_"))
      continue;
    if (json_is_number(value) || json_is_boolean(value))
      json_object_set(metrics, key, value);
    else
      json_object_set_new(metrics, key, bf_json_of_prefix(bf_json_as_text(value), LONGEST_TEXT));
  }
  return metrics;
}

static void emit_entry(const gm_reply *in, const gm_result *read, bf_map *seen) {
  bf_error problem;
  bool is_usable = check_entry(read, &problem);
  json_t *metrics = validation_of(read);
  bf_entry entry = {.participant_id = read->user_id,
                    .participant = name_of(in, read),
                    .rank = bf_json_integer(read->fields, "rank"),
                    .latency_ns = gm_nanoseconds(read->score),
                    .submission_id = read->submission,
                    .score = read->score,
                    .submitted_at = read->submitted_at,
                    .metrics = metrics};
  if (entry.rank <= 0)
    entry.rank = BF_NONE;
  const char *scope = in->reply->task->scope;
  if (read->submission == BF_NONE)
    bf_reject_entry(in->sink, &entry, bf_unnamed_item(in->arena, scope, read->fields), problem.message);
  else if (!is_usable)
    bf_reject_entry(in->sink, &entry,
                    bf_arena_format(in->arena, "%s entry %s", scope, gm_entry_key(in->arena, read)),
                    problem.message);
  else if (!is_repeat(in, read, seen))
    bf_emit_entry(in->sink, &entry);
  json_decref(metrics);
}

/* The reply leaves out a GPU without entries, also one that has lost its last. */
static void emit_boards(const gm_reply *in, const char *name, const gm_results *entries) {
  json_t *gpus = json_array();
  json_array_extend(gpus, (json_t *)bf_recall(in->sink, BF_THIS_SCOPE, "gpus"));
  BF_JSON_EACH (gpu, json_object_get(bf_recall(in->sink, BF_THIS_SCOPE, BF_MERGED_NOTE), "gpus"))
    bf_set_add(gpus, json_string_value(gpu));
  BF_EACH (entry, *entries)
    bf_set_add(gpus, entry->gpu);
  BF_JSON_EACH (each, gpus) {
    const char *gpu = json_string_value(each);
    bf_map seen = {0};
    bf_emit_board(in->sink, &(bf_board){in->reply->task->scope, name, gpu, .is_default = true,
                                        .lower_wins = true, .unit = "s"});
    BF_EACH (entry, *entries)
      if (bf_text_equal(entry->gpu, gpu))
        emit_entry(in, entry, &seen);
  }
  bf_remember(in->sink, BF_THIS_SCOPE, "gpus", gpus);
}

bool gm_map_board(const gm_reply *in) {
  enum { MOST_GPUS = 100 };
  const char *name = bf_json_text(in->data, "name");
  json_t *rankings = bf_data_member(in->data, "rankings", JSON_OBJECT, in->error);
  gm_results entries = {0};
  if (!name || !*name)
    return bf_fail_member(in->error, in->data, "name", "a name");
  if (!rankings)
    return false;
  if (json_object_size(rankings) > MOST_GPUS)
    return BF_FAIL(in->error, BF_ERROR_LIMIT, "the board has more GPUs than the limit of %d", MOST_GPUS);
  if (!read_entries(in, rankings, &entries))
    return false;
  map_definition(in, name);
  if (in->is_live)
    gm_compare_top(in);
  if (!in->is_live || gm_follow_changes(in, &entries))
    emit_boards(in, name, &entries);
  return true;
}
