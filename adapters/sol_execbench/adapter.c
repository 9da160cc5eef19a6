/* The adapter itself: it hands each reply to the file for its stage, and tells which reply a saved file is.
 */
#include "private.h"

/* Someone may have saved a board or a list without the object around it. */
static const json_t *data_of(const json_t *document, bool imported) {
  const json_t *data = bf_json_get(document, "data");
  if (data || !imported)
    return data;
  if (json_is_array(json_object_get(document, "submissions")) ||
      json_is_array(json_object_get(document, "rankings")) ||
      (bf_json_get(document, "id") && bf_json_get(document, "workloads")))
    return document;
  return NULL;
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
  bool mapped = false;
  if (json_is_object(in.data))
    mapped = mappers[reply->task->stage](&in);
  else if (document)
    bf_error_set(error, BF_ERROR_INVALID, "the reply has no object under 'data'");
  json_decref(document);
  json_decref(context);
  return mapped;
}

/* ---- Saved files ---- */

static bool recognise_submissions(const json_t *rows, bf_sink *sink, bf_error *error) {
  BF_JSON_EACH (row, rows) {
    if (sol_id(row, "kernel_id") != BF_NONE) {
      sol_follow_submissions(sink, sol_id(row, "kernel_id"), "", "offset=0", NULL);
      return true;
    }
  }
  if (json_array_size(rows))
    return BF_FAIL(error, BF_ERROR_INVALID, "a list of submissions in which no row has a kernel_id");
  return true;
}

static bool recognise_board(const json_t *data, bf_sink *sink, bf_error *error) {
  sol_board_address board = {NULL, sol_id(data, "kernel_id"), bf_json_text(data, "gpu_type"), NULL};
  if (board.id == BF_NONE && bf_json_text(data, "collection_name")) {
    board.id = sol_id(data, "collection_id");
    board.collection = bf_json_text(data, "collection_name");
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

/* ---- The adapter ---- */

#define INDEX_ENTRY "type name display_name kernel_id collection_id gpu_type"

/* What the replies are known to hold, whether or not it is mapped. */
static const bf_known_fields known_fields[] = {
    {SOL_KERNELS, "data", "kernels total"},
    {SOL_KERNELS, "data.kernels", "id name title gpu_types tags submission_count"},
    {SOL_LEADERBOARDS, "data", "kernel_leaderboards collection_leaderboards"},
    {SOL_LEADERBOARDS, "data.kernel_leaderboards", INDEX_ENTRY},
    {SOL_LEADERBOARDS, "data.collection_leaderboards", INDEX_ENTRY},
    {SOL_DEFINITION, "data",
     "id name title description tags gpu_types axes inputs outputs workloads baseline baseline_latency_ms "
     "latency_unit sol_is_dummy"},
    {SOL_DEFINITION, "data.workloads", "axes baseline_latency_ms sol_ms"},
    {SOL_SUBMISSIONS, "data", "submissions total offset limit"},
    {SOL_SUBMISSIONS, "data.submissions",
     "id type user_id username kernel_id kernel_name kernel_title collection_id collection_submission_id "
     "collection_title submission_mode status is_correct sol_score latency_ms benchmark_results fast_1_count "
     "fast_1_total avg_speedup gpu_type worker_id evaluation_stack_version is_disqualified "
     "disqualification_reason disqualification_source disqualified_at submitted_at finished_at error_log "
     "original_filename"},
    {SOL_BOARD, "data",
     "kernel_id kernel_name kernel_title collection_id collection_name collection_title gpu_type "
     "evaluation_stack_version latency_unit rankings reference_entries sol_entry"},
    {SOL_BOARD, "data.rankings",
     "rank is_reference user_id username submission_id submitted_at sol_score sol_score_diff latency_ms "
     "avg_speedup fast_1_count fast_1_total solved_count solved_total"},
    {0},
};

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
    .version = 3,
    .root = KERNELS_TASK,
    .map = map,
    .credit = {"https://research.nvidia.com/benchmarks/sol-execbench", "NVIDIA SOL-ExecBench",
               "NVIDIA's website terms", "https://research.nvidia.com/benchmarks/sol-execbench/"},
    .polling = &(const bf_polling){.known_fields = known_fields},
    .display =
        &(const bf_display){
            metrics,
            "A score weighs each workload against its own baseline and bound, so the two can differ."},
    .lists = &sol_lists,
    .files = &(const bf_files){recognise, .read_published = sol_read_published},
    .scoring = &sol_scoring,
};
