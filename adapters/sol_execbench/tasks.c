/* The API's addresses, and what all of its replies have in common. */
#include "manifest/manifest.h"
#include "sol_execbench/sol.h"

#include <inttypes.h>

enum { MOST_GPU_TYPES = 16, ITEM_DIGITS = 12 };

const char *sol_kernel_key(bf_arena *arena, int64_t id) {
  return bf_arena_format(arena, "kernel/%" PRId64, id);
}

const char *sol_collection_scope(bf_arena *arena, const char *name) {
  return bf_arena_format(arena, "collection/%s", bf_lower_case(arena, name));
}

static void follow(bf_sink *sink, bf_task task, int64_t id, json_t *context) {
  context = context ? context : json_object();
  json_object_set_new(context, "id", json_integer(id));
  task.context = bf_canonical_text_of_new(bf_sink_arena(sink), context);
  bf_follow(sink, &task);
}

void sol_follow_definition(bf_sink *sink, int64_t kernel) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *key = sol_kernel_key(arena, kernel);
  follow(sink,
         (bf_task){key, key, bf_arena_format(arena, "/kernels/%" PRId64, kernel), .stage = SOL_DEFINITION},
         kernel, NULL);
}

void sol_follow_submissions(bf_sink *sink, int64_t kernel, const char *page, const char *query,
                            json_t *context) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *path =
      bf_arena_format(arena, "/submissions?kernel_id=%" PRId64 "&limit=%d&%s", kernel, SOL_WINDOW, query);
  follow(sink,
         (bf_task){bf_arena_format(arena, "submissions/%" PRId64 "%s", kernel, page),
                   sol_kernel_key(arena, kernel), path, .stage = SOL_SUBMISSIONS, .watched = !*page},
         kernel, context);
}

sol_date_filter sol_filter_up_to(bf_arena *arena, bf_time listed_at) {
  const char *before = bf_arena_text(arena, bf_time_format(listed_at + 1, 6).text);
  return (sol_date_filter){
      bf_arena_format(arena, "offset=0&submitted_before_utc=%s", bf_url_escape(arena, before, "")), before};
}

bool sol_honours_date_filter(const sol_reply *in, const json_t *rows, bf_time before) {
  BF_JSON_EACH (row, rows)
    if (bf_json_time(row, "submitted_at") >= before)
      return BF_FAIL(in->error, BF_ERROR_INVALID, "the site ignored the date filter");
  return true;
}

void sol_follow_board(bf_sink *sink, sol_board_address board) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *path = bf_arena_format(
      arena, "/leaderboard/%s/%" PRId64 "/%s%s%s", board.collection ? "collection" : "kernel", board.id,
      bf_url_escape(arena, board.gpu, ""), board.stack ? "?evaluation_stack_version=" : "",
      board.stack ? bf_url_escape(arena, board.stack, "") : "");
  const char *scope =
      board.collection ? sol_collection_scope(arena, board.collection) : sol_kernel_key(arena, board.id);
  /* A stack that is asked for by name may have no board. */
  follow(sink,
         (bf_task){path + 1, scope, path, .stage = SOL_BOARD, .optional = board.stack != NULL,
                   .rare = board.guessed},
         board.id,
         json_pack("{ss* ss ss* so*}", "collection", board.collection, "gpu", board.gpu, "stack", board.stack,
                   "guessed", board.guessed ? json_true() : NULL));
}

void sol_follow_kernel_boards(bf_sink *sink, int64_t kernel, const json_t *gpu_types) {
  for (size_t i = 0; i < json_array_size(gpu_types) && i < MOST_GPU_TYPES; i++) {
    const char *gpu = bf_json_as_text(json_array_get(gpu_types, i));
    if (gpu && *gpu)
      sol_follow_board(sink, (sol_board_address){NULL, kernel, gpu, NULL});
  }
}

const char *sol_unnamed_item(const sol_reply *in, const json_t *row) {
  const char *owner =
      in->reply->task->stage == SOL_SUBMISSIONS ? in->reply->task->scope : in->reply->task->key;
  return bf_arena_format(in->arena, "%s row %s", owner,
                         bf_digest_start(in->arena, bf_digest_of_json(row), ITEM_DIGITS));
}

const json_t *sol_list(const sol_reply *in, const char *key) {
  const json_t *list = json_object_get(in->data, key);
  if (json_is_array(list))
    return list;
  bf_error_set(in->error, BF_ERROR_INVALID, "data.%s is %s", key, list ? "not a list" : "missing");
  return NULL;
}

int64_t sol_id(const json_t *object, const char *key) {
  int64_t id = bf_json_integer(object, key);
  return id >= 0 ? id : BF_NONE;
}

const char *sol_user_id(bf_arena *arena, const json_t *row) {
  int64_t id = sol_id(row, "user_id");
  return id == BF_NONE ? NULL : bf_arena_format(arena, "%" PRId64, id);
}

bool sol_fail_field(const json_t *row, const char *key, const char *expected, bf_error *error) {
  const char *text = bf_json_text(row, key);
  return text ? BF_FAIL(error, BF_ERROR_INVALID, "%s is not %s: '%.100s'", key, expected, text)
              : BF_FAIL(error, BF_ERROR_INVALID, "%s is not %s", key, expected);
}
