/* What the other files share: the API's addresses, and the members that a board's entries and a trend's
 * runs both have. */
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Far below the 4,094 bytes of a request line, since one user may have thousands of runs. */
enum { USERS_PER_TREND = 25 };

const char *gm_board_key(bf_arena *arena, int64_t id) {
  return bf_arena_format(arena, "leaderboard/%" PRId64, id);
}

void gm_follow(bf_sink *sink, int64_t board_id, bf_task task, json_t *context) {
  bf_arena *arena = bf_sink_arena(sink);
  if (!context)
    context = json_object();
  json_object_set_new(context, "id", json_integer(board_id));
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

void gm_follow_trends(const gm_reply *in, const json_t *users, bool can_wait) {
  for (size_t first = 0; first < json_array_size(users); first += USERS_PER_TREND) {
    json_t *asked = json_array();
    bf_buffer path = {0};
    bf_buffer_text(&path, "/user_trend?user_id=");
    for (size_t i = first; i < first + USERS_PER_TREND && i < json_array_size(users); i++) {
      json_array_append(asked, json_array_get(users, i));
      bf_buffer_format(&path, "%s%s", i > first ? "," : "", json_string_value(json_array_get(users, i)));
    }
    gm_follow_on(in,
                 (bf_task){.key = bf_arena_format(in->arena, "/trend/%zu", first / USERS_PER_TREND),
                           .path = bf_buffer_finish(&path, in->arena),
                           .stage = GM_TREND,
                           .can_wait = can_wait},
                 json_pack("{so}", "users", asked));
  }
}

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

const char *gm_problem_with(const gm_result *result) {
  if (!json_is_object(result->fields))
    return "it is not an object";
  if (result->submission == BF_NONE)
    return "submission_id is missing or not a whole number";
  if (gm_nanoseconds(result->score) == BF_NONE)
    return "score is not a time above zero, in seconds";
  if (result->submitted_at == BF_NONE)
    return "submission_time is missing or not a time";
  return NULL;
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
