/* The adapter itself. It hands each reply to the file for its stage, and recognises the dataset's files
 * by their content for `import`. */
#include "private.h"

#include <string.h>

enum { LOCATION_DIGITS = 8 };

/* The end of an absolute path, if that is where the dataset keeps a file of this stage. */
static const char *path_in_dataset(const char *path, fib_stage stage) {
  static const int depths[] = {[FIB_DEFINITION] = 3, [FIB_SOLUTION] = 5, [FIB_TRACES] = 4};
  const char *start = path + strlen(path);
  for (int depth = 0; depth < depths[stage]; depth++) {
    start = memrchr(path, '/', (size_t)(start - path));
    if (!start)
      return path;
  }
  return start + 1;
}

/* False for a part that import has cut out of a file. */
static bool is_whole(const bf_file *file) {
  return bf_text_equal(basename(file->location), basename(file->path));
}

/* What stands for the file's path in the dataset. A usual one is kept, since it marks a baseline. */
static const char *path_for(bf_arena *arena, const bf_file *file, fib_stage stage, const char *definition) {
  bool in_checkout = file->path[0] != '/';
  fib_place place;
  const char *path = in_checkout ? file->path : path_in_dataset(file->path, stage);
  if (is_whole(file) && fib_locate(arena, path, &place) && place.stage == stage &&
      (in_checkout || bf_text_equal(place.definition, definition)))
    return place.path;
  /* Files of one name in several folders must not close each other's rejects. */
  return bf_arena_format(
      arena, "%s/%s/%s", fib_folders[stage - FIB_DEFINITION],
      bf_digest_start(arena, bf_digest_of_bytes(bf_bytes_of(file->location)), LOCATION_DIGITS),
      basename(file->location));
}

/* SOL-ExecBench's harness writes the same format. It numbers its kernels, as in 004_gemm; the dataset does
 * not. */
static size_t count_of_sol_execbench(const fib_contents *found) {
  size_t count = 0;
  BF_EACH (entry, found->definitions) {
    const char *name = basename(entry->key);
    count += strspn(name, "0123456789") == 3 && name[3] == '_';
  }
  return count;
}

static bool is_lfs_pointer(bf_bytes body) {
  static const char start[] = "version https://git-lfs";
  return body.size > strlen(start) && memcmp(body.data, start, strlen(start)) == 0;
}

static bool recognise(const bf_file *file, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  bool in_checkout = file->path[0] != '/';
  fib_contents found = fib_contents_of(arena, file->body);
  if (!found.stage && in_checkout && !fib_is_named_json(file->path))
    return true;
  if (is_lfs_pointer(file->body))
    return BF_FAIL(error, BF_ERROR_INVALID, "it is only a pointer to a file in Git LFS; run `git lfs pull`");
  fib_place place;
  bool is_array = file->body.size && *file->body.data == '[';
  /* Where the content says nothing, a checkout's file is mapped as a poll would map it. */
  if (!found.stage && !found.is_mixed && in_checkout && is_whole(file) && !is_array &&
      fib_locate(arena, file->path, &place)) {
    found.stage = place.stage;
    bf_map_put(&found.definitions, arena, place.definition, arena);
  }
  bool is_own = !bf_text_equal(bf_sink_source(sink), FIB_SOURCE);
  size_t local = is_own ? 0 : count_of_sol_execbench(&found);
  /* Import then offers each item of a mixed list by itself. */
  if (!found.stage || found.is_mixed || (local && local < found.definitions.count))
    return BF_FAIL(error, BF_ERROR_NOT_FOUND, "not a file of this source");
  if (local)
    return BF_FAIL(error, BF_ERROR_INVALID,
                   "it is from a local run of the SOL-ExecBench kernel %.200s, which no source published; "
                   "`benchfeed score` says where such traces would rank",
                   found.definitions.items->key);
  const char *revision = bf_lower_case(arena, bf_text_or(file->revision, ""));
  if (is_own && file->revision)
    return BF_FAIL(
        error, BF_ERROR_USAGE,
        "--revision says that these files are the public FlashInfer-Bench dataset, and --source that "
        "they are %s's own; give only one of them",
        bf_sink_source(sink));
  if (is_own)
    revision = FIB_OWN;
  else if (!bf_is_commit(revision))
    return BF_FAIL(
        error, BF_ERROR_USAGE,
        "a file of the FlashInfer-Bench dataset needs --revision with all 40 hex digits of its "
        "commit, which enters the digests; `git rev-parse HEAD` prints it. For traces of your own, "
        "name a source instead, as in --source lab");
  place = (fib_place){found.stage, path_for(arena, file, found.stage, found.definitions.items->key), NULL,
                      file->location};
  if (found.definitions.count > 1)
    place.share = FIB_FIRST_SHARE;
  BF_EACH (entry, found.definitions) {
    place.definition = entry->key;
    fib_follow(sink, place, revision);
    place.share = FIB_LATER_SHARE;
  }
  return true;
}

/* ---- The adapter ---- */

/* The Hub's own replies gain fields all the time, and are left out. */
static const bf_known_fields known_fields[] = {
    {FIB_DEFINITION, "", "name op_type type description tags axes constraints inputs outputs reference"},
    {FIB_SOLUTION, "", "name definition author description spec sources"},
    {FIB_SOLUTION, "spec",
     "language target_hardware entry_point dependencies binding destination_passing_style"},
    {FIB_TRACES, "", "definition solution workload evaluation"},
    {FIB_TRACES, "workload", "uuid axes inputs"},
    {FIB_TRACES, "evaluation", "status timestamp log environment correctness performance"},
    {FIB_TRACES, "evaluation.environment", "hardware libs"},
    {FIB_TRACES, "evaluation.correctness", "max_absolute_error max_relative_error extra"},
    {FIB_TRACES, "evaluation.performance", "latency_ms reference_latency_ms speedup_factor"},
    {0},
};

static bool map(const bf_reply *reply, bf_sink *sink, bf_error *error) {
  if (!*reply->task->scope)
    return fib_map_index(reply, sink, error);
  fib_stage stage = (fib_stage)reply->task->stage;
  fib_file file = fib_file_of(reply, sink, error);
  if (stage == FIB_TRACES)
    return fib_map_traces(&file);
  json_t *document = bf_json_read(reply->body, BF_JSON_REPAIR, error);
  bool mapped = document != NULL;
  if (document && !fib_note_if_misfiled(&file, stage, document))
    mapped =
        stage == FIB_DEFINITION ? fib_map_definition(&file, document) : fib_map_solution(&file, document);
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
    .version = 3,
    .root = {"index", "", "/api" FIB_DATASET, .stage = FIB_INDEX},
    .map = map,
    .credit = {FIB_HOST FIB_DATASET, "FlashInfer-Bench", "Apache-2.0"},
    .polling = &(const bf_polling){.token_variable = "HF_TOKEN", .known_fields = known_fields},
    .display = &(const bf_display){metrics, .reference_metric = "reference_latency_ms"},
    .files = &(const bf_files){recognise},
    .dataset = &(const bf_dataset){fib_folders, (const char *const[]){"blob", "workloads", NULL}},
};
