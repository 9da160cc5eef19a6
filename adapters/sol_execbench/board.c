/* /leaderboard/...: the official standings of a kernel or a collection, on one GPU and evaluation stack.
 * Entries are not submissions, and never become runs. */
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Past stacks ---- */

/* An earlier major version's last minor is unknown, so this many are tried. */
enum { MOST_PAST_STACKS = 12, MINORS_TRIED = 4, LONGEST_NAME = 50 };

static const char digits[] = "0123456789";

/* Takes the number from the end of a name, and the dot before it if there is one. */
static int64_t take_number(char *name, bool *had_dot) {
  char *start = name + strlen(name);
  while (start > name && strchr(digits, start[-1]))
    start--;
  int64_t number;
  if (!bf_text_to_integer(start, &number))
    return BF_NONE;
  *had_dot = start > name + 1 && start[-1] == '.' && strchr(digits, start[-2]);
  start[-(int)*had_dot] = '\0';
  return number;
}

/* No reply lists the past stacks, so their names are guessed from the current one's: v1.2 gives v1.1 and
 * v1.0. The caller owns the array. */
static json_t *past_stacks(bf_arena *arena, const char *current) {
  json_t *stacks = json_array();
  if (strlen(current) > LONGEST_NAME)
    return stacks;
  char *stem = bf_arena_text(arena, current);
  bool has_major = false, has_more = false;
  int64_t last = take_number(stem, &has_major);
  if (last == BF_NONE)
    return stacks;
  if (!has_major) {
    while (--last > 0 && json_array_size(stacks) < MOST_PAST_STACKS)
      json_array_append_new(stacks, json_sprintf("%s%" PRId64, stem, last));
    return stacks;
  }
  int64_t major = take_number(stem, &has_more);
  if (major == BF_NONE)
    return stacks;
  /* Versions start at 1.0, but after another number they start at 0.0. */
  int64_t first_major = BF_MIN(major, (int64_t)!has_more);
  for (; major >= first_major && json_array_size(stacks) < MOST_PAST_STACKS; major--) {
    while (--last >= 0 && json_array_size(stacks) < MOST_PAST_STACKS)
      json_array_append_new(stacks,
                            json_sprintf("%s%s%" PRId64 ".%" PRId64, stem, has_more ? "." : "", major, last));
    last = MINORS_TRIED;
  }
  return stacks;
}

/* ---- Standings ---- */

/* Not sol_score_diff, which changes whenever a neighbour's score does. */
static const char *const metric_names[] = {"sol_score",    "latency_ms",   "avg_speedup", "fast_1_count",
                                           "fast_1_total", "solved_count", "solved_total"};

static bool is_reference(const json_t *row) {
  return json_is_true(json_object_get(row, "is_reference"));
}

static bool check_entry(const json_t *row, const bf_entry *entry, bf_error *error) {
  if (!entry->participant)
    return bf_fail_member(error, row, "username", "text");
  if (!entry->is_reference && entry->rank == BF_NONE)
    return bf_fail_member(error, row, "rank", "a whole number");
  if (bf_json_get(row, "submitted_at") && entry->submitted_at == BF_NONE)
    return bf_fail_member(error, row, "submitted_at", "a time");
  if (bf_json_get(row, "sol_score") && isnan(entry->score))
    return bf_fail_member(error, row, "sol_score", "a finite number");
  return true;
}

static bool map_entry(const sol_reply *in, const json_t *row, bf_error *problem) {
  double latency = bf_json_number(row, "latency_ms");
  bf_entry entry = {
      .participant = bf_json_text(row, "username"),
      .is_reference = is_reference(row),
      .rank = sol_id(row, "rank"),
      .latency_ns = latency > 0 ? bf_nanoseconds(latency) : BF_NONE,
      .submission_id = sol_id(row, "submission_id"),
      .score = bf_json_number(row, "sol_score"),
      .submitted_at = bf_json_time(row, "submitted_at"),
  };
  const char *user = sol_user_id(in->arena, row);
  if (!entry.is_reference)
    entry.participant_id = user;
  if (!check_entry(row, &entry, problem)) {
    const char *item = bf_unnamed_item(in->arena, in->reply->task->key, row);
    if (user)
      item = bf_arena_format(in->arena, "%s user %s", in->reply->task->key, user);
    bf_reject_entry(in->sink, &entry, item, problem->message);
    return false;
  }
  json_t *metrics = sol_metrics(row, metric_names, BF_COUNT(metric_names));
  entry.metrics = metrics;
  bf_emit_entry(in->sink, &entry);
  json_decref(metrics);
  return true;
}

/* Reference rows need no rank, so they do not show that the board was understood. */
static bool map_entries(const sol_reply *in, const json_t *rankings) {
  size_t ranked = 0, rejected = 0;
  bf_error first = {0}, later;
  BF_JSON_EACH (row, rankings) {
    if (map_entry(in, row, rejected ? &later : &first))
      ranked += !is_reference(row);
    else
      rejected++;
  }
  if (ranked || rejected < 2)
    return true;
  return BF_FAIL(in->error, BF_ERROR_INVALID,
                 "none of the board's %zu entries could be read, the first because: %s", rejected,
                 first.message);
}

/* Only the board asked for without a stack says which one is current, and so which are the others. */
static void follow_other_stacks(const sol_reply *in, sol_board_address asked, const char *current) {
  const json_t *stacks;
  if (asked.collection)
    stacks = bf_recall(in->sink, BF_WHOLE_SOURCE, "stacks");
  else
    stacks = json_object_get(bf_recall(in->sink, BF_THIS_SCOPE, "stacks"), asked.gpu);
  BF_JSON_EACH (stack, stacks) {
    asked.stack = json_string_value(stack);
    if (!bf_text_equal(asked.stack, current))
      sol_follow_board(in->sink, asked);
  }
  json_t *past = past_stacks(in->arena, current);
  asked.guessed = true;
  BF_JSON_EACH (stack, past) {
    asked.stack = json_string_value(stack);
    if (bf_json_find_text(stacks, asked.stack) < 0)
      sol_follow_board(in->sink, asked);
  }
  json_decref(past);
}

static bool has_participants(const json_t *rankings) {
  BF_JSON_EACH (row, rankings)
    if (!is_reference(row))
      return true;
  return false;
}

static const char *text_or(const json_t *object, const char *key, const char *fallback) {
  const char *text = bf_json_text(object, key);
  if (text && *text)
    return text;
  return fallback;
}

/* The site may ignore the parameter, or answer with an empty board for a stack that never was. */
static bool shows_stack(const sol_reply *in, sol_board_address asked) {
  const char *named = text_or(in->data, "evaluation_stack_version", NULL);
  if (!named)
    return !asked.guessed;
  if (!bf_text_equal(named, asked.stack))
    return false;
  if (!asked.guessed)
    return true;
  const char *had_participants = bf_arena_format(in->arena, "entrants on %s %s", asked.gpu, asked.stack);
  if (!has_participants(json_object_get(in->data, "rankings")))
    return bf_recall(in->sink, BF_THIS_SCOPE, had_participants);
  bf_remember(in->sink, BF_THIS_SCOPE, had_participants, json_true());
  return true;
}

bool sol_map_board(const sol_reply *in) {
  sol_board_address asked = {bf_json_text(in->context, "collection"), bf_json_integer(in->context, "id"),
                             bf_json_text(in->context, "gpu"), bf_json_text(in->context, "stack"),
                             json_is_true(json_object_get(in->context, "guessed"))};
  if (asked.stack && !shows_stack(in, asked))
    return true;
  const json_t *rankings = bf_data_member(in->data, "rankings", JSON_ARRAY, in->error);
  const char *kind = asked.collection ? "collection" : "kernel";
  int64_t named = sol_id(in->data, bf_arena_format(in->arena, "%s_id", kind));
  bf_board board = {bf_arena_format(in->arena, "%s/%" PRId64, kind, asked.id),
                    text_or(in->data, bf_arena_format(in->arena, "%s_name", kind), asked.collection),
                    text_or(in->data, "gpu_type", asked.gpu),
                    text_or(in->data, "evaluation_stack_version", bf_text_or(asked.stack, "unknown")),
                    asked.collection != NULL,
                    !asked.stack,
                    .bound_score = 1};
  if (!rankings)
    return false;
  if (!board.name)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the board has no kernel_name");
  if (named != BF_NONE && named != asked.id)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the board is not the one that was asked for");

  bf_emit_board(in->sink, &board);
  if (!map_entries(in, rankings))
    return false;
  if (!asked.stack)
    follow_other_stacks(in, asked, board.stack);
  return true;
}
