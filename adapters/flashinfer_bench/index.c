/* The dataset's index: its newest commit, and the files in it. */
#include "flashinfer_bench/fib.h"

bool fib_map_index(const json_t *index, bf_sink *sink, bf_error *error) {
  bf_arena *arena = bf_sink_arena(sink);
  const json_t *files = json_object_get(index, "siblings");
  const char *revision = bf_json_text(index, "sha");
  if (!bf_is_commit(revision))
    return BF_FAIL(error, BF_ERROR_INVALID, "sha is missing or not 40 hex digits");

  bf_map announced = {0};
  for (size_t i = 0; i < json_array_size(files); i++) {
    const char *path = bf_json_text(json_array_get(files, i), "rfilename");
    fib_place place;
    if (!path)
      bf_reject(sink, "siblings", "a file in the index has no rfilename");
    if (!path || !fib_locate(arena, path, &place))
      continue;
    if (!bf_map_get(&announced, place.definition))
      bf_announce(sink, &(bf_scope){fib_scope_key(arena, place.definition), place.definition, revision,
                                    .exact = true});
    bf_map_put(&announced, arena, place.definition, sink);
    fib_follow(sink, place, revision);
  }
  return announced.count ||
         BF_FAIL(error, BF_ERROR_INVALID, "siblings is missing or lists no definition, solution or trace");
}
