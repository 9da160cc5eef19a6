/* The adapter itself, and the index, /leaderboard-summaries, which says which boards there are and until
 * when they run. */
#include "private.h"

#include <inttypes.h>

static bool is_public(const json_t *board) {
  return !bf_json_get(board, "visibility") || bf_text_equal(bf_json_text(board, "visibility"), "public");
}

static const char *name_note(bf_arena *arena, const char *name) {
  enum { LONGEST_NAME = 500 };
  return bf_arena_format(arena, "board/%.*s", (int)bf_text_prefix_bytes(name, LONGEST_NAME), name);
}

/* Takes the ids, by name. */
static void note_names(const gm_reply *in, json_t *ids) {
  const char *name;
  json_t *id;
  json_object_foreach (ids, name, id)
    bf_remember(in->sink, BF_WHOLE_SOURCE, name_note(in->arena, name), json_incref(id));
  json_decref(ids);
}

static bool map_index(const gm_reply *in) {
  const json_t *boards = json_object_get(in->data, "leaderboards");
  json_t *names = json_object();
  size_t usable = 0;
  BF_JSON_EACH (board, boards) {
    int64_t id = bf_json_integer(board, "id");
    const char *name = bf_json_text(board, "name");
    if (id < 0) {
      bf_reject_member(in->sink, in->reply->task->scope, board, "id", "a whole number");
      continue;
    }
    usable++;
    if (is_public(board))
      gm_announce_board(in, board, id);
    if (name && is_public(board) && !json_object_get(names, name))
      json_object_set_new(names, name, json_integer(id));
    else if (name)
      json_object_set_new(names, name, json_null());
  }
  note_names(in, names);
  if (usable == json_array_size(boards))
    bf_announced_all(in->sink, "leaderboard/", "/leaderboard/");
  if (!usable)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "data.leaderboards has no board with an id");
  return true;
}

#define INDEX_TASK                                                                                           \
  { "summaries", "", "/leaderboard-summaries", NULL, GM_INDEX }

/* ---- Any reply ---- */

static bool check_envelope(const json_t *document, const gm_reply *in) {
  int64_t code = bf_json_integer(document, "code"), named = bf_json_integer(in->data, "leaderboard_id");
  const char *message = bf_json_text(document, "message");
  if (code != 0 && code != BF_NONE)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply has the code %" PRId64 ": %.200s", code,
                   bf_text_or(message, "no message"));
  if (!json_is_object(in->data))
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply has no object under 'data'");
  if (named != BF_NONE && named != in->board_id)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply is about another board than was asked for");
  return true;
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  static bool (*const mappers[])(const gm_reply *) = {
      [GM_INDEX] = map_index,    [GM_OWNERS] = gm_map_trend, [GM_BOARD] = gm_map_board,
      [GM_USERS] = gm_map_users, [GM_TREND] = gm_map_trend,  [GM_BOARD_AGAIN] = gm_map_board};
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error),
         *context = bf_json_read_text(reply->task->context);
  gm_reply in = {reply,
                 bf_json_get(document, "data"),
                 context,
                 bf_json_integer(context, "id"),
                 !reply->imported && !reply->replayed,
                 sink,
                 bf_sink_arena(sink),
                 error};
  bool mapped = document && check_envelope(document, &in) && mappers[reply->task->stage](&in);
  json_decref(document);
  json_decref(context);
  return mapped;
}

/* The index tells the time, and a board the time that is left. */
static bf_digest digest(const bf_reply *reply) {
  bf_error ignored;
  json_t *document = NULL;
  if (reply->task->stage != GM_TREND && reply->task->stage != GM_OWNERS)
    document = bf_json_read(reply->body, BF_JSON_REPAIR, &ignored);
  if (!document)
    return bf_digest_of_bytes(reply->body);
  json_object_del(json_object_get(document, "data"), "now");
  json_object_del(json_object_get(document, "data"), "time_left");
  return bf_digest_of_new_json(document);
}

/* ---- Saved files ---- */

/* A board's reply lacks its id, so place() finds its scope later. */
static void follow_unplaced_board(const char *name, bf_sink *sink) {
  const char *context = bf_canonical_text_of_new(bf_sink_arena(sink), json_pack("{ss}", "name", name));
  bf_follow(sink, &(bf_task){"saved board", "", "", context, GM_BOARD});
}

static void follow_saved_trend(int64_t id, bf_sink *sink) {
  gm_follow(sink, id, (bf_task){.key = "/saved owners", .path = "/user_trend", .stage = GM_OWNERS}, NULL);
  gm_follow(sink, id, (bf_task){.key = "/saved trend", .path = "/user_trend", .stage = GM_TREND}, NULL);
}

static bool recognise_data(const json_t *data, bf_sink *sink, bf_error *error) {
  int64_t id = bf_json_integer(data, "leaderboard_id");
  if (json_is_array(json_object_get(data, "leaderboards")))
    bf_follow(sink, &(bf_task)INDEX_TASK);
  else if (json_is_object(json_object_get(data, "rankings")) && bf_json_text(data, "name"))
    follow_unplaced_board(bf_json_text(data, "name"), sink);
  else if (id >= 0 && json_object_get(data, "time_series"))
    follow_saved_trend(id, sink);
  else if (id < 0 || !json_object_get(data, "users"))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a reply of this source");
  return true;
}

static bool recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  json_t *document = bf_json_read(file->body, BF_JSON_REPAIR, error);
  bool recognised = document && recognise_data(json_object_get(document, "data"), sink, error);
  json_decref(document);
  return recognised;
}

static bool gm_place(const bf_task *task, bf_sink *sink, bf_error *error) {
  if (*task->scope || task->stage != GM_BOARD)
    return true;
  json_t *context = bf_json_read_text(task->context);
  const char *name = bf_arena_text(bf_sink_arena(sink), bf_json_text(context, "name"));
  json_decref(context);
  const json_t *id = bf_recall(sink, BF_WHOLE_SOURCE, name_note(bf_sink_arena(sink), name));
  if (!id)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "no board named '%.200s' is known: run a backfill or import a saved "
                   "/leaderboard-summaries, and import this file again",
                   name);
  if (!json_is_integer(id))
    return BF_FAIL(error, BF_ERROR_INVALID, "the board '%.200s' is private, or several have that name", name);
  gm_follow(sink, json_integer_value(id), (bf_task){.key = "", .path = "", .stage = GM_BOARD}, NULL);
  return true;
}

/* ---- The adapter ---- */

/* What the replies are known to hold, whether or not it is mapped. */
static const bf_known_fields known_fields[] = {
    {GM_INDEX, "data", "leaderboards now"},
    {GM_INDEX, "data.leaderboards", "id name deadline visibility gpu_types priority_gpu_type top_users"},
    {GM_BOARD, "data", "name deadline time_left lang description reference benchmarks gpu_types rankings"},
    {GM_BOARD, "data.rankings.*",
     "rank user_name score prev_score submission_id submission_time submission_count file_name "
     "line_count validation_status validation_checked_at validation_contract_version "
     "validation_fully_validated validation_geomean_speedup validation_shapes_passed "
     "validation_shapes_total"},
    {GM_USERS, "data", "leaderboard_id users"},
    {GM_USERS, "data.users", "user_id username"},
    {GM_TREND, "data", "leaderboard_id user_ids time_series"},
    {GM_TREND, "data.time_series.*.*", "submission_id submission_time score user_id user_name gpu_type"},
    {0},
};

static const bf_metric metrics[] = {
    {"validation_status", .prefix = "validation "},
    {"validation_shapes_passed", .suffix = " shapes validated", .out_of = "validation_shapes_total"},
    {"validation_geomean_speedup", .suffix = "× in validation", .decimals = 2},
    {"validation_checked_at", .hidden = true},
    {"validation_contract_version", .hidden = true},
    {GM_SCORE, .hidden = true},
    {0},
};

/* By default its server has two, and each serves one request at a time. */
enum { SERVER_WORKERS = 2 };

const bf_adapter bf_gpu_mode_adapter = {
    .name = GM_SOURCE,
    .title = "GPU MODE",
    .base_url = "https://www.gpumode.com/api",
    .version = 2,
    .root = INDEX_TASK,
    .map = map,
    .credit = {"https://www.gpumode.com", "GPU MODE", "No published terms are known",
               "https://www.gpumode.com/"},
    .polling = &(const bf_polling){.interval = "5m",
                                   .most_requests = SERVER_WORKERS,
                                   .split = gm_split_trend,
                                   .digest = digest,
                                   .known_fields = known_fields},
    .display = &(const bf_display){metrics},
    .files = &(const bf_files){recognise, gm_place},
};
