/* The example's source, one level down: its kernels are announced by a reply that is not the root's. */
#include "adapter/polling.h"

extern const bf_adapter bf_toy_board_adapter;

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (*reply->task->scope)
    return bf_toy_board_adapter.map(reply, sink, error);
  bf_task list = bf_toy_board_adapter.root;
  list.scope = "list";
  bf_announce(sink, &(bf_scope){.key = list.scope});
  bf_follow(sink, &list);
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
