/* /user_trend: every ranked run of some users. /fastest_trend has the same form, with the records alone.
 * Every string in a spec enters its digest. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

/* ---- Manifests ---- */

/* What the runs of one reply share. */
typedef struct {
  const gm_reply *in;
  const json_t *definition;
  const bf_manifest *protocol;
  bf_map environments; /* by GPU */
} run_parts;

/* A runner's name is free text, so only those are trusted whose machines are known. */
static bf_gpu hardware_of(const char *runner) {
  if (bf_text_is_one_of(runner, "T4 A100 L4 L4x4 H100 B200 B200_Nebius NVIDIA MI250 MI300 MI300x8 MI355X"))
    return bf_gpu_of(runner);
  return (bf_gpu){"unknown", runner, "unknown"};
}

static const bf_manifest *protocol_of(run_parts *parts, bf_error *error) {
  if (!parts->protocol)
    parts->protocol =
        bf_seal(parts->in->sink, BF_BENCHMARK_PROTOCOL,
                json_pack("{ss ss}", "name", "gpu-mode-leaderboard", "title", "GPU MODE KernelBot"),
                json_pack("{s{ss} s{ss ss} s{ss}}", "harness", "name", "GPU MODE KernelBot", "measurement",
                          "timer", "harness_reported", "primaryStatistic", "mean", "comparability", "family",
                          "gpu_mode_leaderboard"),
                error);
  return parts->protocol;
}

/* Two fleets of one product have separate boards, so the runner's name is part of it. */
static const bf_manifest *environment_of(run_parts *parts, const char *gpu, bf_error *error) {
  const bf_manifest *environment = bf_map_get(&parts->environments, gpu);
  if (environment)
    return environment;
  bf_arena *arena = parts->in->arena;
  bf_gpu device = hardware_of(gpu);
  environment = bf_seal(
      parts->in->sink, BF_EXECUTION_ENVIRONMENT,
      json_pack("{ss+ ss+}", "name", "gpu-mode-", bf_name_part(arena, gpu), "title", "GPU MODE ", gpu),
      json_pack("{s{ss ss ss ss+} s{}}", "hardware", "vendor", device.vendor, "product", device.product,
                "architecture", device.architecture, "formFactor", "runner:", gpu, "software"),
      error);
  bf_map_put(&parts->environments, arena, gpu, (void *)environment);
  return environment;
}

static const char *board_name(const run_parts *parts) {
  return bf_text_or(bf_json_text(parts->definition, "name"), parts->in->reply->task->scope);
}

static const bf_manifest *seal_implementation(const run_parts *parts, const gm_result *result,
                                              const bf_row *row, const char *id, bf_error *error) {
  bf_gpu device = hardware_of(result->gpu);
  json_t *metadata =
      json_pack("{ss+ ss++ s[{ss}]}", "name", "gpu-mode-submission-", id, "title", row->participant, " · ",
                board_name(parts), "authors", "name", row->participant);
  json_t *spec =
      json_pack("{s{ss+} s{so} s{ss} s{} s{s[s] s[s] s[s]}}", "projectRevision", "version", "submission-", id,
                "operation", "specDigest", bf_noted_digest(parts->definition, "operation"), "callable",
                "language", "unknown", "licensing", "support", "hardwareArchitectures", device.architecture,
                "productsTested", device.product, "dtypes", "opaque");
  return bf_seal(parts->in->sink, BF_IMPLEMENTATION_REVISION, metadata, spec, error);
}

static bool emit_run(run_parts *parts, const gm_result *result, const bf_row *row, bf_error *error) {
  const json_t *definition = parts->definition;
  const char *id = bf_arena_format(parts->in->arena, "%" PRId64, result->submission),
             *board = board_name(parts);
  const bf_manifest *protocol = protocol_of(parts, error),
                    *environment = environment_of(parts, result->gpu, error);
  if (!protocol || !environment)
    return false;
  const bf_manifest *implementation = seal_implementation(parts, result, row, id, error);
  if (!implementation)
    return false;
  int64_t nanoseconds = gm_nanoseconds(result->score);
  bf_run run = {
      .metadata = json_pack("{ss+ ss++++}", "name", "gpu-mode-submission-", id, "title", row->participant,
                            " · ", board, " · ", result->gpu),
      .spec = json_pack("{so ss s{ss s{sI}} s{ss ss ss s{sf}} so}", "workloadDigest",
                        bf_noted_digest(definition, "suite"), "status", "passed", "timing",
                        "primaryStatistic", "mean", "latencyNs", "mean", (json_int_t)nanoseconds,
                        "sourceNative", "source", GM_SOURCE, "benchmark", board, "externalId", id, "metrics",
                        GM_SCORE, result->score, "observedAt", bf_instant(row->observed_at)),
      .parts = {implementation, protocol, environment},
      .operation = bf_digest_parse(bf_json_text(definition, "operation")),
      .correctness = bf_digest_parse(bf_json_text(definition, "correctness")),
      .gpu = result->gpu,
      .latency_ms = (double)nanoseconds / 1e6,
      .score = result->score,
      .fingerprint = bf_digest_of_new_json(json_pack("[f o]", result->score, bf_instant(row->observed_at))),
      .follows_definition = true,
  };
  bf_emit_run(parts->in->sink, row, &run);
  return true;
}

/* ---- Trends ---- */

static bool read_series(const gm_reply *in, const char *gpu, json_t *series, gm_results *runs) {
  const char *owner;
  json_t *points;
  if (!json_is_object(series))
    return false;
  json_object_foreach (series, owner, points) {
    if (!json_is_array(points))
      return false;
    json_t *key = json_string(owner);
    const char *user_id = gm_user_id(in->arena, key);
    json_decref(key);
    BF_JSON_EACH (fields, points) {
      gm_result run = gm_read_result(fields, gpu);
      run.user_id = user_id;
      if (!user_id)
        run.user_id = gm_user_id(in->arena, json_object_get(fields, "user_id"));
      BF_PUSH(in->arena, *runs, run);
    }
  }
  return true;
}

static int by_submission(const void *left, const void *right) {
  const gm_result *a = left, *b = right;
  if (a->submission != b->submission)
    return (a->submission > b->submission) - (a->submission < b->submission);
  if (!bf_text_equal(a->gpu, b->gpu))
    return strcmp(a->gpu, b->gpu);
  /* Should a submission have run twice on one GPU, the better run counts, as on the board. */
  return (a->score > b->score) - (a->score < b->score);
}

static bool read_runs(const gm_reply *in, gm_results *runs) {
  json_t *by_gpu = bf_data_member(in->data, "time_series", JSON_OBJECT, in->error), *series;
  const char *gpu;
  if (!by_gpu)
    return false;
  json_object_foreach (by_gpu, gpu, series)
    if (!read_series(in, gpu, series, runs))
      return BF_FAIL(in->error, BF_ERROR_INVALID, "data.time_series.%.100s has no lists of runs", gpu);
  BF_SORT(*runs, by_submission);
  return true;
}

static void map_run(run_parts *parts, const gm_result *run) {
  const gm_reply *in = parts->in;
  bf_error error;
  bool is_usable = gm_check_result(run, &error);
  if (is_usable && !run->user_id)
    is_usable = bf_fail_member(&error, run->fields, "user_id", "a string of digits");
  if (run->submission == BF_NONE) {
    bf_reject_unnamed_row(in->sink, bf_unnamed_item(in->arena, in->reply->task->scope, run->fields),
                          error.message);
    return;
  }
  bf_row row = {.external_id = bf_arena_format(in->arena, "submission/%s", gm_entry_key(in->arena, run)),
                .benchmark = in->reply->task->scope,
                .ordinal = run->submission,
                .listed_at = run->submitted_at,
                .observed_at = run->submitted_at,
                .participant_id = run->user_id,
                .participant = bf_text_or(run->name, run->user_id)};
  bool has_no_cases = parts->definition && !json_object_get(parts->definition, "suite");
  if (is_usable && has_no_cases)
    bf_skip_row(in->sink, &row, BF_SKIP_UNJUDGED, "no_cases", NULL);
  else if (!is_usable || !emit_run(parts, run, &row, &error))
    bf_reject_row(in->sink, &row, error.message);
}

/* Only a run that was once its user's best can be on a board, today's or a saved one. */
static void note_owners(const gm_reply *in, const gm_results *runs, const json_t *changes) {
  bf_map bests = {0};
  BF_EACH (run, *runs) {
    if (!run->user_id || run->submission == BF_NONE)
      continue;
    const char *series = bf_arena_format(in->arena, "%s/%s", run->user_id, run->gpu);
    const gm_result *best = bf_map_get(&bests, series);
    bool is_best = gm_check_result(run, &(bf_error){0}) && (!best || run->score <= best->score);
    if (is_best)
      bf_map_put(&bests, in->arena, series, run);
    if (is_best || bf_json_get(changes, gm_entry_key(in->arena, run)))
      bf_remember(in->sink, BF_THIS_SCOPE, gm_submission_note(in->arena, run->submission),
                  json_string(run->user_id));
  }
}

/* The submissions that the user's entries count, less the runs that the trend has on those GPUs. */
static int64_t count_unserved(json_t *entries, const char *user_id, const gm_results *runs) {
  json_t *by_gpu = json_object(), *count;
  const char *key;
  int64_t unserved = 0;
  json_object_foreach (entries, key, count)
    json_object_set(by_gpu, strchr(key, '/') + 1, count);
  json_object_foreach (by_gpu, key, count)
    unserved += json_integer_value(count);
  BF_EACH (run, *runs)
    unserved -= bf_text_equal(run->user_id, user_id) && json_object_get(by_gpu, run->gpu);
  json_decref(by_gpu);
  return unserved;
}

/* A count that moves without a new run is a failed try, or a run that is served only once its secret run has
 * passed. Nothing tells which, so a run is awaited. A board's first reading shows no move. */
static void note_unserved(const gm_reply *in, const char *user_id, int64_t unserved, bool has_moved) {
  const char *key = gm_unserved_note(in->arena, user_id);
  const json_t *before = bf_recall(in->sink, BF_THIS_SCOPE, key);
  if (!before && !unserved)
    return;
  bool was_awaited = gm_next_look(before) != BF_NEVER;
  json_int_t usual = json_integer_value(json_object_get(before, was_awaited ? "usual" : "count"));
  json_t *note = json_pack("{sI}", "count", (json_int_t)unserved);
  has_moved = has_moved && bf_recall(in->sink, BF_THIS_SCOPE, "gpus");
  if (unserved > usual && (has_moved || was_awaited)) {
    json_object_set_new(note, "usual", json_integer(usual));
    gm_note_look(in, note, has_moved ? NULL : before);
  }
  bf_remember(in->sink, BF_THIS_SCOPE, key, note);
}

/* Notes the entries that the trend was read for. If it lacks one of them, it is not the user's whole history.
 */
static void settle_user(const gm_reply *in, const char *user_id, const gm_results *runs,
                        const json_t *changes) {
  const char *note = gm_user_note(in->arena, user_id), *key;
  json_t *entries = json_object(), *listed = json_object(), *count;
  bool is_whole = true;
  BF_EACH (run, *runs) {
    if (!bf_text_equal(run->user_id, user_id))
      continue;
    is_whole &= run->submission != BF_NONE;
    key = gm_entry_key(in->arena, run);
    json_object_set_new(listed, key, json_true());
    json_object_set_new(entries, key, json_deep_copy(json_object_get(bf_json_get(changes, key), "count")));
  }
  json_object_foreach ((json_t *)bf_recall(in->sink, BF_THIS_SCOPE, note), key, count) {
    const json_t *change = json_object_get(changes, key);
    if (!change)
      json_object_set_new(entries, key, json_deep_copy(count));
    is_whole &= json_is_null(change) || json_object_get(listed, key);
  }
  note_unserved(in, user_id, count_unserved(entries, user_id, runs),
                !json_equal(entries, bf_recall(in->sink, BF_THIS_SCOPE, note)));
  bf_remember(in->sink, BF_THIS_SCOPE, note, entries);
  if (is_whole)
    bf_emit_history(in->sink, in->reply->task->scope, user_id);
  json_decref(listed);
}

static void follow_record_holders(const gm_reply *in, const gm_results *runs, const json_t *changes) {
  gm_trends trends = {0};
  BF_EACH (run, *runs) {
    const json_t *change = bf_json_get(changes, gm_entry_key(in->arena, run));
    if (run->user_id && change)
      gm_trends_add(&trends, run->user_id, bf_json_integer(change, "count"));
  }
  gm_follow_trends(in, trends);
}

bool gm_map_trend(const gm_reply *in) {
  gm_results runs = {0};
  if (!read_runs(in, &runs))
    return false;
  if (in->reply->task->stage == GM_TREND) {
    run_parts parts = {in, bf_recall(in->sink, BF_THIS_SCOPE, "definition")};
    BF_EACH (run, runs)
      map_run(&parts, run);
  }
  if (!in->is_live || in->reply->task->stage == GM_OWNERS) {
    note_owners(in, &runs, NULL);
    return true;
  }
  const json_t *users = json_object_get(in->context, "users"),
               *changes = bf_recall(in->sink, BF_THIS_SCOPE, "changes");
  note_owners(in, &runs, changes);
  BF_JSON_EACH (user, users)
    settle_user(in, json_string_value(user), &runs, changes);
  if (!users)
    follow_record_holders(in, &runs, changes);
  return true;
}
