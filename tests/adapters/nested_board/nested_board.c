/* The example's source, one level down: its kernels are announced by a reply that is not the root's. */
#include "adapter/polling.h"

extern const bf_adapter bf_toy_board_adapter;

enum { FRONT, LIST, KERNEL };

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (reply->task->stage == KERNEL)
    return bf_toy_board_adapter.map(reply, sink, error);
  if (reply->task->stage == FRONT) {
    bf_announce(sink, &(bf_scope){.key = "list"});
    bf_follow(sink, &(bf_task){"list", "list", "/kernels", .stage = LIST});
    return true;
  }
  json_t *hints = bf_json_read(reply->body, BF_JSON_REPAIR, error), *hint;
  if (!hints)
    return false;
  const char *name;
  json_object_foreach (hints, name, hint) {
    const char *key = bf_arena_format(bf_sink_arena(sink), "benchmark/%s", name);
    bf_announce(sink, &(bf_scope){key, name, bf_json_as_text(hint)});
    bf_follow(sink, &(bf_task){key, key, bf_arena_format(bf_sink_arena(sink), "/kernels/%s", name),
                               .stage = KERNEL});
  }
  json_decref(hints);
  return true;
}

const bf_adapter bf_nested_board_adapter = {
    .name = "nested-board",
    .title = "A made-up board with two levels",
    .base_url = "http://127.0.0.1:8000",
    .version = 1,
    .root = {.key = "front", .scope = "", .path = "/front"},
    .map = map,
};
