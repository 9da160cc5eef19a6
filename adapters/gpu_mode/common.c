/* What the other files share: the API's addresses, the timing of what is awaited, and the members that a
 * board's entries and a trend's runs both have. */
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* ---- Tasks ---- */

const char *gm_board_key(bf_arena *arena, int64_t id) {
  return bf_arena_format(arena, "leaderboard/%" PRId64, id);
}

void gm_follow(bf_sink *sink, int64_t board_id, bf_task task, json_t *context) {
  bf_arena *arena = bf_sink_arena(sink);
  if (!context)
    context = json_object();
  json_object_set_new(context, "id", json_integer(board_id));
  /* Each look must be mapped, though its reply may be the same as the last one. */
  if (task.waits_until)
    json_object_set_new(context, "look", bf_json_of_time(task.waits_until));
  task.scope = gm_board_key(arena, board_id);
  task.key = bf_arena_format(arena, "%s%s", task.scope, task.key);
  task.path = bf_arena_format(arena, "/%s%s", task.scope, task.path);
  task.context = bf_canonical_text_of_new(arena, context);
  bf_follow(sink, &task);
}

/* Keys say where in the reading a task comes, not whom it is about, so there are only so many of them. */
void gm_follow_on(const gm_reply *in, bf_task task, json_t *context) {
  const bf_task *own = in->reply->task;
  task.key = bf_arena_format(in->arena, "%s%s%s", own->key + strlen(own->scope),
                             task.can_wait ? "/sweep" : "", task.key);
  gm_follow(in->sink, in->board_id, task, context);
}

/* ---- Requests for trends ---- */

/* A trend has no pages, and is held in memory whole. The ids stay far below a request line's 4,094 bytes. */
enum { USERS_PER_TREND = 25, RUNS_PER_TREND = 2500 };

void gm_trends_add(gm_trends *trends, const char *user_id, int64_t runs) {
  if (!trends->sizes)
    trends->sizes = json_object();
  int64_t size = json_integer_value(json_object_get(trends->sizes, user_id)) + BF_MAX(runs, 0);
  json_object_set_new(trends->sizes, user_id, json_integer(BF_MIN(size, RUNS_PER_TREND)));
}

/* Takes the ids. */
static void follow_trend(const gm_reply *in, bf_task task, json_t *users) {
  bf_buffer path = {0};
  bf_buffer_text(&path, "/user_trend?user_id=");
  BF_JSON_EACH (user, users)
    bf_buffer_format(&path, "%s%s", user_index ? "," : "", json_string_value(user));
  task.path = bf_buffer_finish(&path, in->arena);
  task.stage = GM_TREND;
  gm_follow_on(in, task, json_pack("{so}", "users", users));
}

void gm_follow_trends(const gm_reply *in, gm_trends trends) {
  json_t *users = json_array(), *size;
  const char *id;
  json_object_foreach (trends.sizes, id, size)
    bf_set_add(users, id);
  for (size_t next = 0, number = 0; next < json_array_size(users); number++) {
    json_t *asked = json_array();
    for (int64_t runs = 0; next < json_array_size(users) && json_array_size(asked) < USERS_PER_TREND;
         next++) {
      runs += bf_json_integer(trends.sizes, json_string_value(json_array_get(users, next)));
      if (runs > RUNS_PER_TREND)
        break;
      json_array_append(asked, json_array_get(users, next));
    }
    const char *key = bf_arena_format(in->arena, "/%s/%zu", trends.waits_until ? "awaited" : "trend", number);
    follow_trend(in, (bf_task){key, .can_wait = trends.can_wait, .waits_until = trends.waits_until}, asked);
  }
  json_decref(users);
  json_decref(trends.sizes);
}

void gm_split_trend(const bf_task *task, bf_sink *sink) {
  json_t *context = bf_json_read_text(task->context), *users = json_object_get(context, "users");
  gm_reply in = {&(bf_reply){task}, .board_id = bf_json_integer(context, "id"), .sink = sink,
                 .arena = bf_sink_arena(sink)};
  size_t count = json_array_size(users);
  if (count > 1) {
    json_t *first = json_array(), *second = json_array();
    BF_JSON_EACH (user, users)
      json_array_append(user_index < count / 2 ? first : second, user);
    follow_trend(&in, (bf_task){"/0"}, first);
    follow_trend(&in, (bf_task){"/1"}, second);
  }
  json_decref(context);
}

/* ---- Looking again for what is awaited ---- */

/* Several times as long as a job may run. The sweep finds what comes later still. */
#define LONGEST_WAIT (2 * BF_HOUR)

bf_time gm_next_look(const json_t *note) {
  bf_time since = bf_json_time(note, "since"), last = bf_json_time(note, "last");
  if (since == BF_NONE || last - since >= LONGEST_WAIT)
    return BF_NEVER;
  return last + (last - since);
}

void gm_note_look(const gm_reply *in, json_t *note, const json_t *before) {
  bf_time since = bf_json_time(before, "since"), last = in->reply->read_at;
  if (since == BF_NONE)
    since = last;
  else if (gm_next_look(before) == BF_NEVER)
    last = bf_json_time(before, "last");
  json_object_set_new(note, "since", bf_json_of_time(since));
  json_object_set_new(note, "last", bf_json_of_time(BF_MAX(since, last)));
}

/* ---- Entries and runs ---- */

enum { LONGEST_USER_ID = 40 };

gm_result gm_read_result(const json_t *fields, const char *gpu) {
  gm_result result = {fields,
                      gpu,
                      .name = bf_json_text(fields, "user_name"),
                      .submission = bf_json_integer(fields, "submission_id"),
                      .score = bf_json_number(fields, "score"),
                      .submitted_at = bf_json_time(fields, "submission_time")};
  if (bf_text_equal(result.name, ""))
    result.name = NULL;
  if (result.submission < 0)
    result.submission = BF_NONE;
  return result;
}

bool gm_check_result(const gm_result *result, bf_error *error) {
  if (result->submission == BF_NONE)
    return bf_fail_member(error, result->fields, "submission_id", "a whole number");
  if (gm_nanoseconds(result->score) == BF_NONE)
    return bf_fail_member(error, result->fields, "score", "a time above zero, in seconds");
  if (result->submitted_at == BF_NONE)
    return bf_fail_member(error, result->fields, "submission_time", "a time");
  return true;
}

/* Not by way of milliseconds, which would round twice. */
int64_t gm_nanoseconds(double seconds) {
  double nanoseconds = round(seconds * 1e9);
  if (seconds > 0 && nanoseconds <= (double)BF_JSON_MAX_INTEGER)
    return (int64_t)nanoseconds;
  return BF_NONE;
}

const char *gm_entry_key(bf_arena *arena, const gm_result *result) {
  return bf_arena_format(arena, "%" PRId64 "/%s", result->submission, result->gpu);
}

const char *gm_user_id(bf_arena *arena, const json_t *value) {
  const char *id = bf_json_as_text(value);
  if (json_is_integer(value))
    id = bf_arena_format(arena, "%lld", json_integer_value(value));
  if (!id || !*id || strlen(id) > LONGEST_USER_ID || id[strspn(id, "0123456789")])
    return NULL;
  return bf_arena_text(arena, id);
}

const char *gm_submission_note(bf_arena *arena, int64_t submission) {
  return bf_arena_format(arena, GM_SUBMISSION_NOTE "%" PRId64, submission);
}

const char *gm_user_note(bf_arena *arena, const char *user_id) {
  return bf_arena_format(arena, "user/%s", user_id);
}

const char *gm_unserved_note(bf_arena *arena, const char *user_id) {
  return bf_arena_format(arena, "unserved/%s", user_id);
}
