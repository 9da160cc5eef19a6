/* A whole source. Its made-up site answers GET /results with
 *
 *   {"results": [{"id": "r1", "kernel": "softmax", "user": "ada", "n": 4096, "ms": 0.25,
 *                 "at": "2026-09-01T12:00:00Z"}]} */
#include "adapter/adapter.h"

/* A member that is missing or has another type reads as absent. bf_emit_timing then rejects this one result,
 * and the others are still stored. */
static void map_result(const json_t *result, bf_sink *sink) {
  json_t *shape = json_pack("{s o?}", "n", bf_json_of_integer(bf_json_integer(result, "n")));
  bf_timing timing = {
      .id = bf_json_text(result, "id"),
      .benchmark = bf_json_text(result, "kernel"),
      .solution = bf_json_text(result, "user"),
      .participant = bf_json_text(result, "user"),
      .gpu = "B200",
      .shape = shape,
      .statistic = "mean",
      .latency_ms = bf_json_number(result, "ms"),
      .measured_at = bf_json_time(result, "at"),
  };
  bf_emit_timing(sink, &timing);
  json_decref(shape);
}

/* Gets the reply's bytes, and passes its results to the sink. If it fails, nothing is stored. */
static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  if (!document)
    return false;
  const json_t *results = json_object_get(document, "results");
  bool understood = json_is_array(results);
  if (!understood)
    bf_error_set(error, BF_ERROR_INVALID, "results is not a list");
  BF_JSON_EACH (result, results)
    map_result(result, sink);
  json_decref(document);
  return understood;
}

const bf_adapter bf_toy_board_adapter = {
    .name = "toy-board",
    .title = "A made-up board",
    .base_url = "http://127.0.0.1:8000",
    .version = 1,
    .root = {.key = "results", .scope = "", .path = "/results"},
    .map = map,
};
