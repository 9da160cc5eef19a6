/* The example's source with all of its kernels in one reply, by name. */
#include "adapter/adapter.h"
#include "manifest/manifest.h"

extern const bf_adapter bf_toy_board_adapter;

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  json_t *pages = bf_json_read(reply->body, BF_JSON_REPAIR, error), *page;
  const char *name;
  bool mapped = pages;
  json_object_foreach (pages, name, page) {
    bf_task task = {.scope = bf_arena_format(arena, "kernel/%s", name),
                    .context = name,
                    .stage = bf_toy_board_adapter.root.stage + 1};
    mapped = mapped && bf_toy_board_adapter.map(
                           &(bf_reply){&task, bf_bytes_of(bf_canonical_text(arena, page))}, sink, error);
  }
  json_decref(pages);
  return mapped;
}

const bf_adapter bf_bundled_board_adapter = {
    .name = "bundled-board",
    .title = "A made-up board in one reply",
    .base_url = "http://127.0.0.1:8000",
    .version = 1,
    .root = {.key = "all", .scope = "", .path = "/all"},
    .map = map,
};
