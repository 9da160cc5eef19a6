/* The API's addresses. */
#include "gpu_mode/gm.h"
#include "manifest/manifest.h"

#include <inttypes.h>

/* Far below the 4,094 bytes of a request line, since one user may have thousands of runs. */
enum { USERS_PER_TREND = 25 };

const char *gm_board_key(bf_arena *arena, int64_t id) {
  return bf_arena_format(arena, "leaderboard/%" PRId64, id);
}

void gm_follow(bf_sink *sink, int64_t board_id, bf_task task, json_t *context) {
  bf_arena *arena = bf_sink_arena(sink);
  context = context ? context : json_object();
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
  task.key = bf_arena_format(in->arena, "%s%s%s", own->key + bf_bytes_of(own->scope).size,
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
