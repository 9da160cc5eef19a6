#include "sol_execbench/sol.h"

#include <inttypes.h>

/* Someone may have saved a board or a list without the object around it. */
static const json_t *data_of(const json_t *document, bool imported) {
  bool is_bare = imported && !bf_json_get(document, "data") &&
                 (json_is_array(json_object_get(document, "submissions")) ||
                  json_is_array(json_object_get(document, "rankings")) ||
                  (bf_json_get(document, "id") && bf_json_get(document, "workloads")));
  return is_bare ? document : bf_json_get(document, "data");
}

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  static bool (*const mappers[])(const sol_reply *) = {[SOL_KERNELS] = sol_map_kernels,
                                                       [SOL_LEADERBOARDS] = sol_map_leaderboards,
                                                       [SOL_DEFINITION] = sol_map_definition,
                                                       [SOL_SUBMISSIONS] = sol_map_submissions,
                                                       [SOL_BOARD] = sol_map_board};
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error),
         *context = bf_json_read_text(reply->task->context);
  sol_reply in = {reply, data_of(document, reply->imported), context, sink, bf_sink_arena(sink), error};
  bool mapped =
      document &&
      (json_is_object(in.data) || BF_FAIL(error, BF_ERROR_INVALID, "the reply has no object under 'data'")) &&
      (bf_json_get(context, "find") ? sol_map_found_rows : mappers[reply->task->stage])(&in);
  json_decref(document);
  json_decref(context);
  return mapped;
}

static bool kernel_of(const bf_scope *scope, int64_t *kernel) {
  return bf_text_starts_with(scope->key, "kernel/") &&
         bf_text_to_integer(scope->key + sizeof "kernel", kernel);
}

static void find(const bf_scope *scope, const bf_wanted_row *row, bf_row_filter filter, bf_sink *sink) {
  int64_t kernel;
  if (kernel_of(scope, &kernel))
    sol_follow_wanted_row(sink, kernel, row, filter);
}

/* The filter is undocumented. Asking for a microsecond past the lowest row keeps ties, and brings that row
 * back, which shows that the site understood. */
static void older(const bf_scope *scope, const bf_range *above, bf_sink *sink) {
  bf_arena *arena = bf_sink_arena(sink);
  int64_t kernel, count = BF_NONE;
  if (!kernel_of(scope, &kernel))
    return;
  bool may_be_all = scope->hint && bf_text_to_integer(scope->hint, &count) && count <= SOL_WINDOW;
  sol_date_filter by_date = sol_filter_up_to(arena, above->from_at);
  sol_follow_submissions(sink, kernel, bf_arena_format(arena, "/before/%" PRId64, above->from), by_date.query,
                         json_pack("{sI ss sb}", "below", (json_int_t)above->from, "before", by_date.before,
                                   "may_be_all", may_be_all));
}

static bool recognise_submissions(const json_t *rows, bf_sink *sink, bf_error *error) {
  for (size_t i = 0; i < json_array_size(rows); i++) {
    int64_t kernel = sol_id(json_array_get(rows, i), "kernel_id");
    if (kernel != BF_NONE) {
      sol_follow_submissions(sink, kernel, "", "offset=0", NULL);
      return true;
    }
  }
  return !json_array_size(rows) ||
         BF_FAIL(error, BF_ERROR_INVALID, "a list of submissions in which no row has a kernel_id");
}

static bool recognise_board(const json_t *data, bf_sink *sink, bf_error *error) {
  sol_board_address board = {NULL, sol_id(data, "kernel_id"), bf_json_text(data, "gpu_type"), NULL};
  if (board.id == BF_NONE) {
    board.id = sol_id(data, "collection_id");
    board.collection = bf_json_text(data, "collection_name");
    board.id = board.collection ? board.id : BF_NONE;
  }
  if (board.id == BF_NONE || !board.gpu)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "a board that does not name its kernel or collection and its GPU");
  sol_follow_board(sink, board);
  return true;
}

#define KERNELS_TASK                                                                                         \
  { "kernels", "", "/kernels", NULL, SOL_KERNELS, false }

static bool recognise_data(const json_t *data, bf_sink *sink, bf_error *error) {
  if (json_is_array(json_object_get(data, "submissions")))
    return recognise_submissions(json_object_get(data, "submissions"), sink, error);
  if (json_object_get(data, "rankings"))
    return recognise_board(data, sink, error);
  if (json_object_get(data, "kernels"))
    bf_follow(sink, &(bf_task)KERNELS_TASK);
  else if (sol_id(data, "id") != BF_NONE && json_object_get(data, "axes"))
    sol_follow_definition(sink, sol_id(data, "id"));
  else if (!json_object_get(data, "kernel_leaderboards"))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a reply of this source");
  return true;
}

static bool recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  json_t *document = bf_json_read(file->body, BF_JSON_REPAIR, error);
  bool recognised = document && recognise_data(data_of(document, true), sink, error);
  json_decref(document);
  return recognised;
}

static const bf_metric metrics[] = {
    {"sol_score", .prefix = "SOL ", .decimals = 4},
    {"avg_speedup", .suffix = "× reference", .decimals = 2,
     .about = "“× reference” is the speed-up over the scoring baseline, not over the board's Reference "
              "Implementation."},
    {"fast_1_count", .suffix = " cases faster", .out_of = "fast_1_total"},
    {"solved_count", .suffix = " solved", .out_of = "solved_total", .column = "Solved"},
    {"latency_ms", .hidden = true},
    {0},
};

const bf_adapter bf_sol_execbench_adapter = {
    .name = SOL_SOURCE,
    .title = "NVIDIA SOL-ExecBench",
    .base_url = "https://research.nvidia.com/benchmarks/sol-execbench/api",
    .version = 2,
    .root = KERNELS_TASK,
    .map = map,
    .polling = &(const bf_polling){.known_fields = sol_known_fields},
    .display =
        &(const bf_display){
            metrics,
            "A score weighs each workload against its own baseline and bound, so the two can differ."},
    .lists = &(const bf_lists){older, find},
    .files = &(const bf_files){recognise, .read_published = sol_read_published},
    .scoring = &sol_scoring,
};
