#include "exchange/snapshot/snapshot.h"
#include "../private.h"
#include "read/query/query.h"
#include "read/view/view.h"

static const char *citation(bf_arena *arena, const bf_written_snapshot *written) {
  bf_buffer text = {0};
  bf_buffer_text(&text, "benchfeed snapshot");
  BF_JSON_EACH (source, written->sources)
    bf_buffer_format(&text, "%s%s", source_index ? ", " : " of ", json_string_value(source));
  if (written->end.newest_reading != BF_NONE)
    bf_buffer_format(&text, ", read until %s", bf_time_format(written->end.newest_reading, 0).text);
  bf_buffer_format(&text, "; %s; format %d; %s", bf_format_count(arena, written->end.runs, "run"),
                   BF_SNAPSHOT_VERSION, bf_digest_format(written->file).text);
  return bf_buffer_finish(&text, arena);
}

static void print_result(bf_call *call, const bf_written_snapshot *written) {
  const char *sha256 = bf_digest_start(&call->arena, written->file, 2 * sizeof written->file.bytes),
             *cited = citation(&call->arena, written), *path = call->arguments.items[0];
  if (!call->config.settings.json) {
    bf_print_line("Wrote %s to %s.", bf_format_count(&call->arena, written->end.runs, "run"), path);
    bf_print_line("SHA-256: %s", sha256);
    bf_print_line("Cite as: %s", cited);
    return;
  }
  json_t *result = json_pack("{so? ss sI sO so? si ss}", "file", json_string(path), "sha256", sha256, "runs",
                             (json_int_t)written->end.runs, "sources", written->sources, "newest_reading_at",
                             bf_json_of_time(written->end.newest_reading), "version", BF_SNAPSHOT_VERSION,
                             "citation", cited);
  bf_print_json(result);
  json_decref(result);
}

static int run(bf_call *call, bf_error *error) {
  bf_stop_on_signals(1);
  bf_packed_file *file = bf_packed_file_create(call->arguments.items[0], error);
  bf_db *db = file ? bf_call_open_db(call, false, error) : NULL;
  json_t *sources = bf_json_read_text(bf_call_sources(call));
  bf_written_snapshot written = {0};
  /* The manifests are sorted before the first comes. */
  if (db)
    bf_db_set_patience(db, BF_HOUR);
  bool done =
      db && bf_query_begin_snapshot(db, error) && bf_snapshot_write(db, sources, file, &written, error);
  bf_db_close(db);
  bf_packed_file_free(file);
  if (done)
    print_result(call, &written);
  json_decref(written.sources);
  json_decref(sources);
  return !done;
}

const bf_command bf_snapshot_command = {
    .name = "snapshot",
    .arguments = "FILE",
    .summary = "Write the archive as one file, to cite or to merge",
    .details =
        "The file has all that was learned from the sources, as Zstandard-compressed JSON Lines, and no raw "
        "replies, secrets, notes or overrides. `import` merges it into another archive. The sources' terms "
        "apply to passing it on.",
    .examples = "benchfeed snapshot archive.jsonl.zst\nbenchfeed snapshot one.jsonl.zst --source NAME",
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
