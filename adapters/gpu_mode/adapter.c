#include "gpu_mode/gm.h"
#include "manifest/manifest.h"

#include <inttypes.h>

#define INDEX_TASK                                                                                           \
  { "summaries", "", "/leaderboard-summaries", NULL, GM_INDEX }

static bool check_envelope(const json_t *document, const gm_reply *in) {
  int64_t code = bf_json_integer(document, "code"), named = bf_json_integer(in->data, "leaderboard_id");
  const char *message = bf_json_text(document, "message");
  if (code != 0 && code != BF_NONE)
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply has the code %" PRId64 ": %.200s", code,
                   message ? message : "no message");
  if (!json_is_object(in->data))
    return BF_FAIL(in->error, BF_ERROR_INVALID, "the reply has no object under 'data'");
  return named == BF_NONE || named == in->board_id ||
         BF_FAIL(in->error, BF_ERROR_INVALID, "the reply is about another board than was asked for");
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  static bool (*const mappers[])(const gm_reply *) = {
      [GM_INDEX] = gm_map_index, [GM_OWNERS] = gm_map_owners, [GM_BOARD] = gm_map_board,
      [GM_USERS] = gm_map_users, [GM_TREND] = gm_map_trend,   [GM_BOARD_AGAIN] = gm_map_board};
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
  bool has_clock = reply->task->stage != GM_TREND && reply->task->stage != GM_OWNERS;
  json_t *document = has_clock ? bf_json_read(reply->body, BF_JSON_REPAIR, &ignored) : NULL;
  if (!document)
    return bf_digest_of_bytes(reply->body);
  json_object_del(json_object_get(document, "data"), "now");
  json_object_del(json_object_get(document, "data"), "time_left");
  return bf_digest_of_new_json(document);
}

/* A board's reply lacks its id, so gm_place finds its scope later. */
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

const bf_adapter bf_gpu_mode_adapter = {
    .name = GM_SOURCE,
    .title = "GPU MODE",
    .base_url = "https://www.gpumode.com/api",
    .version = 1,
    .root = INDEX_TASK,
    .map = map,
    .polling = &(const bf_polling){.interval = "5m", .digest = digest, .known_fields = gm_known_fields},
    .display = &(const bf_display){(const bf_metric[]){{GM_SCORE, .hidden = true}, {0}}},
    .files = &(const bf_files){recognise, gm_place},
};
