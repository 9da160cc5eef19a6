/* What there is to read: the API's addresses, and the two lists that name them. /kernels gives a scope
 * for each kernel, and /leaderboards one for each collection. */
#include "private.h"

#include <inttypes.h>
#include <string.h>

/* ---- Members that all replies have ---- */

static const char *decimal(bf_arena *arena, int64_t number) {
  if (number == BF_NONE)
    return NULL;
  return bf_arena_format(arena, "%" PRId64, number);
}

int64_t sol_id(const json_t *object, const char *key) {
  int64_t id = bf_json_integer(object, key);
  if (id < 0)
    return BF_NONE;
  return id;
}

const char *sol_user_id(bf_arena *arena, const json_t *row) {
  return decimal(arena, sol_id(row, "user_id"));
}

/* ---- Addresses ---- */

enum { MOST_GPU_TYPES = 16 };

static const char *kernel_key(bf_arena *arena, int64_t id) {
  return bf_arena_format(arena, "kernel/%" PRId64, id);
}

static const char *collection_scope(bf_arena *arena, const char *name) {
  return bf_arena_format(arena, "collection/%s", bf_lower_case(arena, name));
}

static void follow(bf_sink *sink, bf_task task, int64_t id, json_t *context) {
  if (!context)
    context = json_object();
  json_object_set_new(context, "id", json_integer(id));
  task.context = bf_canonical_text_of_new(bf_sink_arena(sink), context);
  bf_follow(sink, &task);
}

void sol_follow_definition(bf_sink *sink, int64_t kernel) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *key = kernel_key(arena, kernel);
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
                   kernel_key(arena, kernel), path, .stage = SOL_SUBMISSIONS, .watched = !*page},
         kernel, context);
}

void sol_follow_board(bf_sink *sink, sol_board_address board) {
  bf_arena *arena = bf_sink_arena(sink);
  const char *kind = "kernel", *scope = kernel_key(arena, board.id);
  if (board.collection) {
    kind = "collection";
    scope = collection_scope(arena, board.collection);
  }
  const char *path = bf_arena_format(arena, "/leaderboard/%s/%" PRId64 "/%s", kind, board.id,
                                     bf_url_escape(arena, board.gpu, ""));
  if (board.stack)
    path =
        bf_arena_format(arena, "%s?evaluation_stack_version=%s", path, bf_url_escape(arena, board.stack, ""));
  json_t *context =
      json_pack("{ss* ss ss*}", "collection", board.collection, "gpu", board.gpu, "stack", board.stack);
  if (board.guessed)
    json_object_set_new(context, "guessed", json_true());
  /* A stack that is asked for by name may have no board. */
  bf_task task = {
      path + 1, scope, path, .stage = SOL_BOARD, .optional = board.stack != NULL, .rare = board.guessed};
  follow(sink, task, board.id, context);
}

void sol_follow_kernel_boards(bf_sink *sink, int64_t kernel, const json_t *gpu_types) {
  for (size_t i = 0; i < json_array_size(gpu_types) && i < MOST_GPU_TYPES; i++) {
    const char *gpu = bf_json_as_text(json_array_get(gpu_types, i));
    if (gpu && *gpu)
      sol_follow_board(sink, (sol_board_address){NULL, kernel, gpu, NULL});
  }
}

/* ---- The two lists ---- */

static bool has_tag(const json_t *kernel, const char *name) {
  BF_JSON_EACH (tag, json_object_get(kernel, "tags"))
    if (bf_json_as_text(tag) && strcasecmp(bf_json_as_text(tag), name) == 0)
      return true;
  return false;
}

/* A collection's board can move when one of its kernels' counts does. */
static void announce_collection(const sol_reply *in, const char *name, const json_t *kernels) {
  bf_scope scope = {collection_scope(in->arena, name), name, .late = true};
  uint64_t sum = 0;
  BF_JSON_EACH (kernel, kernels)
    if (sol_id(kernel, "submission_count") > 0 && has_tag(kernel, name))
      sum += (uint64_t)sol_id(kernel, "submission_count");
  if (kernels)
    scope.hint = bf_arena_format(in->arena, "%" PRIu64, sum);
  bf_announce(in->sink, &scope);
}

static void follow_collections(const sol_reply *in, const json_t *collections, const json_t *kernels) {
  BF_JSON_EACH (each, collections) {
    sol_board_address board = {bf_json_text(each, "name"), bf_json_integer(each, "id"),
                               bf_json_text(each, "gpu"), NULL};
    announce_collection(in, board.collection, kernels);
    sol_follow_board(in->sink, board);
  }
}

static void announce_kernel(const sol_reply *in, const json_t *kernel, int64_t id) {
  const char *key = kernel_key(in->arena, id), *name = bf_json_text(kernel, "name");
  const char *count = decimal(in->arena, bf_json_integer(kernel, "submission_count"));
  bf_announce(in->sink, &(bf_scope){key, bf_text_or(name, key), count});
  sol_follow_definition(in->sink, id);
  sol_follow_submissions(in->sink, id, "", "offset=0", json_pack("{ss*}", "name", name));
  sol_follow_kernel_boards(in->sink, id, json_object_get(kernel, "gpu_types"));
}

bool sol_map_kernels(const sol_reply *in) {
  /* Before /leaderboards has been read, these carry the hints for the boards that it will name. */
  static const char *const usual_collections[] = {"l1", "l2", "quant", "flashinfer-bench"};
  const json_t *kernels = bf_data_member(in->data, "kernels", JSON_ARRAY, in->error);
  if (!kernels)
    return false;
  /* A saved list may be cut short, so it adds to the tags that are known. */
  json_t *tags = json_object();
  if (in->reply->imported)
    json_object_update(tags, (json_t *)bf_recall(in->sink, BF_WHOLE_SOURCE, "tags"));
  size_t usable = 0;
  BF_JSON_EACH (kernel, kernels) {
    int64_t id = sol_id(kernel, "id");
    if (id == BF_NONE) {
      bf_reject_member(in->sink, in->reply->task->key, kernel, "id", "a whole number");
      continue;
    }
    usable++;
    announce_kernel(in, kernel, id);
    json_object_set(tags, kernel_key(in->arena, id), bf_json_get(kernel, "tags"));
  }
  bf_remember(in->sink, BF_WHOLE_SOURCE, "tags", tags);
  if (!json_array_size(kernels))
    return BF_FAIL(in->error, BF_ERROR_INVALID, "data.kernels is empty");
  if (!usable)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "data.kernels has no kernel with an id");

  /* An entry without an id may be any kernel. */
  if (usable == json_array_size(kernels) && bf_json_integer(in->data, "total") <= (int64_t)usable)
    bf_announced_all(in->sink, "kernel/", "/kernels/");

  bf_announce(in->sink, &(bf_scope){.key = "leaderboards"});
  bf_follow(in->sink, &(bf_task){"leaderboards", "leaderboards", "/leaderboards", .stage = SOL_LEADERBOARDS});
  follow_collections(in, bf_recall(in->sink, BF_WHOLE_SOURCE, "collections"), kernels);
  for (size_t i = 0; i < BF_COUNT(usual_collections); i++)
    announce_collection(in, usual_collections[i], kernels);
  return true;
}

bool sol_map_leaderboards(const sol_reply *in) {
  enum { MOST_COLLECTIONS = 100 };
  const json_t *boards = bf_data_member(in->data, "collection_leaderboards", JSON_ARRAY, in->error);
  if (!boards)
    return false;
  if (json_array_size(boards) > MOST_COLLECTIONS)
    return BF_FAIL(in->error, BF_ERROR_LIMIT, "the reply has more collection boards than the limit of %d",
                   MOST_COLLECTIONS);
  json_t *collections = json_array();
  BF_JSON_EACH (board, boards) {
    json_t *collection =
        json_pack("{so ss ss}", "id", bf_json_of_integer(sol_id(board, "collection_id")), "name",
                  bf_json_text(board, "name"), "gpu", bf_json_text(board, "gpu_type"));
    if (sol_id(board, "collection_id") == BF_NONE)
      bf_reject_member(in->sink, in->reply->task->key, board, "collection_id", "a whole number");
    else if (!collection)
      bf_reject_member(in->sink, in->reply->task->key, board,
                       bf_json_text(board, "name") ? "gpu_type" : "name", "text");
    else
      json_array_append_new(collections, collection);
  }
  follow_collections(in, collections, NULL);
  bf_remember(in->sink, BF_WHOLE_SOURCE, "collections", collections);
  return true;
}
