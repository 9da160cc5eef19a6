/* A type of source whose section says which GPU the example's results were measured on. */
#include "adapter/settings.h"

static const void *configure(bf_adapter *copy, const bf_map *values, bf_arena *arena, bf_error *error) {
  const char *gpu = bf_map_get(values, "gpu");
  if (gpu)
    copy->title = bf_arena_format(arena, "Results on %s", gpu);
  else
    bf_error_set(error, BF_ERROR_USAGE, "gpu is missing");
  return gpu;
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  if (!document)
    return false;
  BF_JSON_EACH (result, json_object_get(document, "results"))
    bf_emit_timing(sink, &(bf_timing){bf_json_text(result, "id"), bf_json_text(result, "kernel"),
                                      bf_json_text(result, "user"), bf_sink_settings(sink), "median",
                                      bf_json_number(result, "ms"), bf_json_time(result, "at")});
  json_decref(document);
  return true;
}

const bf_adapter bf_configured_board_adapter = {
    .name = "configured",
    .base_url = "http://127.0.0.1:8000",
    .version = 1,
    .root = {.key = "results", .scope = "", .path = "/results"},
    .map = map,
    .configurable = &(const bf_configurable){(const char *const[]){"gpu", NULL}, configure},
};
