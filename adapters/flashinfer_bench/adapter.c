#include "flashinfer_bench/fib.h"

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (fib_is_stray_task(reply->task))
    return fib_map_stray(reply, sink, error);
  fib_stage stage = *reply->task->scope ? (fib_stage)reply->task->stage : FIB_INDEX;
  fib_file file = stage == FIB_INDEX ? (fib_file){0} : fib_file_of(reply, sink, error);
  if (stage == FIB_TRACES)
    return fib_map_traces(&file);
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  bool is_misfiled = stage != FIB_INDEX && fib_note_if_misfiled(&file, stage, document);
  bool mapped = is_misfiled || (document && (stage == FIB_INDEX ? fib_map_index(reply, document, sink, error)
                                             : stage == FIB_DEFINITION ? fib_map_definition(&file, document)
                                                                       : fib_map_solution(&file, document)));
  json_decref(document);
  return mapped;
}

static const bf_metric metrics[] = {
    {"speedup_factor", .suffix = "× reference", .decimals = 2,
     .about = "“× reference” is the speed-up over the definition's own reference code."},
    {"reference_latency_ms", .prefix = "reference ", .unit = "ms"},
    {"latency_ms", .hidden = true},
    {0},
};

const bf_adapter bf_flashinfer_bench_adapter = {
    .name = FIB_SOURCE,
    .title = "FlashInfer-Bench",
    .base_url = FIB_HOST,
    .version = 2,
    .root = {"index", "", "/api" FIB_DATASET, .stage = FIB_INDEX},
    .map = map,
    .polling = &(const bf_polling){.token_variable = "HF_TOKEN", .known_fields = fib_known_fields},
    .display = &(const bf_display){metrics},
    .files = &(const bf_files){fib_recognise},
    .dataset = &(const bf_dataset){fib_folders, (const char *const[]){"blob", "workloads", NULL}},
};
