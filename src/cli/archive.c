/* The commands that look after the archive as a whole: migrate, backup, snapshot, verify, and digest, which
 * checks one manifest of it. */
#include "base/stream.h"
#include "exchange/backup/backup.h"
#include "exchange/snapshot/snapshot.h"
#include "private.h"

#include <inttypes.h>

enum { MOST_PROBLEMS_IN_JSON = 1000 };

static int run_migrate(bf_call *call, bf_error *error) {
  bf_db_options options = bf_db_options_from(&call->config, true);
  bf_db *db = bf_db_open(&options, error);
  int64_t found = 0, latest = bf_schema_latest();
  bool migrated = db && bf_schema_migrate(db, &found, error);
  bf_db_close(db);
  if (!migrated)
    return 3;
  json_t *result =
      json_pack("{sI sI}", "version", (json_int_t)latest, "applied", (json_int_t)(latest - found));
  bf_print_result(call, result, "The schema is %s at version %" PRId64 ".",
                  found == latest ? "already" : "now", latest);
  return 0;
}

static int run_backup(bf_call *call, bf_error *error) {
  if (!call->keep)
    return BF_FAIL(error, BF_ERROR_USAGE, "--keep: at least the new dump is kept; write 1 or more");
  bf_backup backup = {call->path, call->keep};
  bf_db_options options = bf_db_options_from(&call->config, false);
  if (!bf_backup_take(&backup, &options, &call->arena, error))
    return 1;
  json_t *result = json_pack("{ss sI sI}", "file", backup.path, "bytes", (json_int_t)backup.size, "deleted",
                             (json_int_t)backup.deleted);
  bf_print_result(call, result, "Wrote and checked %s (%" PRId64 " bytes), and deleted %" PRId64 " older.",
                  backup.path, backup.size, backup.deleted);
  return 0;
}

static void print_snapshot(bf_call *call, const bf_written_snapshot *written, json_t *left_out) {
  bf_arena *arena = &call->arena;
  const char *sha256 = bf_digest_start(arena, written->file, 2 * sizeof written->file.bytes);
  const char *runs = bf_format_count(arena, written->end.runs, "run");
  bf_buffer text = {0};
  bf_buffer_text(&text, "benchfeed snapshot");
  if (json_array_size(written->sources))
    bf_buffer_format(&text, " of %s", bf_format_list(arena, written->sources, ", "));
  if (written->end.newest_reading != BF_NONE)
    bf_buffer_format(&text, ", read until %s", bf_time_format(written->end.newest_reading, 0).text);
  if (json_array_size(written->credits))
    bf_buffer_format(&text, "; data: %s", bf_format_list(arena, written->credits, ", "));
  bf_buffer_format(&text, "; %s; format %d; %s", runs, BF_SNAPSHOT_VERSION,
                   bf_digest_format(written->file).text);
  const char *citation = bf_buffer_finish(&text, arena);
  json_t *result = json_pack("{so? ss sI sO so? si ss}", "file", json_string(call->path), "sha256", sha256,
                             "runs", (json_int_t)written->end.runs, "sources", written->sources,
                             "newest_reading_at", bf_json_of_time(written->end.newest_reading), "version",
                             BF_SNAPSHOT_VERSION, "citation", citation);
  json_object_set(result, "left_out", left_out);
  bf_print_result(call, result, "Wrote %s to %s.", runs, call->path);
  if (!call->config.settings.json) {
    bf_print_line("SHA-256: %s", sha256);
    bf_print_line("Cite as: %s", citation);
    if (json_array_size(left_out))
      bf_print_line("Left out, as private: %s. A source of your own is included only if --source names it.",
                    bf_format_list(arena, left_out, ", "));
  }
}

typedef struct {
  json_t *chosen, *left_out;
} source_choice;

static bool read_source(bf_record *record, void *context) {
  const source_choice *into = context;
  json_t *name = json_string(bf_record_text(record));
  json_array_append_new(bf_record_boolean(record) ? into->left_out : into->chosen, name);
  return true;
}

/* A source of one's own is private, so a snapshot has only the built-in ones unless it is told otherwise. */
static bool choose_public_sources(bf_db *db, json_t **chosen, json_t *left_out, bf_error *error) {
  *chosen = json_array();
  return bf_db_query(db, "SELECT name, is_own FROM source ORDER BY name", NULL, read_source,
                     &(source_choice){*chosen, left_out}, error);
}

static int run_snapshot(bf_call *call, bf_error *error) {
  bf_stop_on_signals(1);
  bf_packed_file *file = bf_packed_file_create(call->path, call->force, error);
  if (!file)
    return 1;
  bf_db *db = bf_call_open_db(call, false, error);
  json_t *sources = bf_json_read_text(call->query.sources);
  bf_written_snapshot written = {0};
  json_t *left_out = json_array();
  bool done = db && bf_begin_long_read(db, error) &&
              (sources || choose_public_sources(db, &sources, left_out, error)) &&
              bf_snapshot_write(db, sources, file, &written, error);
  bf_db_close(db);
  bf_packed_file_free(file);
  if (done)
    print_snapshot(call, &written, left_out);
  json_decref(left_out);
  json_decref(written.sources);
  json_decref(written.credits);
  json_decref(sources);
  return !done;
}

/* Text is printed at once, and JSON is gathered in `problems`. */
static void report_problem(void *problems, const char *subject, const char *problem) {
  if (!problems)
    bf_print_line("%s: %s", subject, problem);
  else if (json_array_size(problems) < MOST_PROBLEMS_IN_JSON)
    json_array_append_new(problems, json_pack("{ss ss}", "subject", subject, "problem", problem));
}

static int run_verify(bf_call *call, bf_error *error) {
  bf_db *db = bf_call_open_db(call, false, error);
  if (!db)
    return 3;
  bf_verification done = {.report = report_problem};
  if (call->config.settings.json)
    done.context = json_array();
  if (bf_verify(db, &done, error)) {
    json_t *result = json_pack("{sb sI sI sI sO?}", "ok", !done.problems, "manifests",
                               (json_int_t)done.manifests, "runs", (json_int_t)done.runs, "problem_count",
                               (json_int_t)done.problems, "problems", (json_t *)done.context);
    bf_print_result(call, result, "Checked %" PRId64 " manifests and %" PRId64 " runs: %" PRId64 " %s.",
                    done.manifests, done.runs, done.problems,
                    bf_plural(done.problems, "problem", "problems"));
  }
  json_decref(done.context);
  bf_db_close(db);
  return done.problems > 0;
}

static int run_digest(bf_call *call, bf_error *error) {
  bf_buffer text = {0};
  json_t *document = NULL;
  if (bf_read_text_file(call->path, (size_t)call->config.settings.max_reply_size, &text, error))
    document = bf_json_read(bf_buffer_bytes(&text), BF_JSON_STRICT, error);
  const json_t *manifest = document;
  if (!bf_json_get(document, "kind") && bf_json_get(document, "manifest"))
    manifest = bf_json_get(document, "manifest"); /* a line of `export` */
  bf_digest digest;
  if (manifest && bf_manifest_digest(manifest, &digest, error))
    bf_print_result(call, json_pack("{ss}", "digest", bf_digest_format(digest).text), "%s",
                    bf_digest_format(digest).text);
  else
    bf_error_wrap(error, "%s", call->path);
  json_decref(document);
  bf_buffer_free(&text);
  return 0;
}

/* clang-format off */
#define PATH(placeholder) {"path", BF_TYPE_TEXT, BF_IN_CALL(path), BF_ARGUMENT, placeholder}

const bf_command bf_archive_commands[] = {
  {{"migrate", "Bring the database's schema up to date",
    "backfill, daemon, import and replay do this too. A database from a newer release is left untouched.",
    "benchfeed migrate --database postgresql://db.example.org/benchfeed"},
   run_migrate},

  {{"backup", "Add a checked dump to a folder, and delete the oldest",
    "The dump is pg_dump's, with raw replies and all, and gets its name once pg_restore has read it to the "
    "end. An old dump stays if it has runs or board readings that the newer ones lack, or is more than twice "
    "as large.",
    "benchfeed backup /srv/backups --keep 30",
    BF_PARAMETERS(PATH("DIR"),
                  {"keep", BF_TYPE_COUNT, BF_IN_CALL(keep), BF_OPTION, "N", "How many dumps to keep", "7"})},
   run_backup},

  {{"snapshot", "Write the archive as one file, to cite or to merge",
    "The file has all that was learned from the sources, as Zstandard-compressed JSON Lines, and no raw "
    "replies, secrets, notes or overrides. `import` merges it into another archive. The sources' terms apply "
    "to passing it on. A source of one's own is left out unless --source names it.",
    "benchfeed snapshot archive.jsonl.zst\n"
    "benchfeed snapshot one.jsonl.zst --source NAME",
    BF_PARAMETERS(PATH("FILE"),
                  {"force", BF_TYPE_FLAG, BF_IN_CALL(force), BF_OPTION, NULL,
                   "Replace FILE even if it is a snapshot with more runs"})},
   run_snapshot},

  {{"verify", "Recompute every digest and check every reference",
    "Finds a manifest that was changed or is missing, and a column that disagrees with its manifest. Exits "
    "with 1 if there is damage.",
    "benchfeed verify\n"
    "benchfeed verify --json"},
   run_verify},

  {{"digest", "Print the digest of a manifest file",
    "The digest is the SHA-256 of the RFC 8785 text of apiVersion, kind and spec. FILE may also be one line "
    "of `benchfeed export`, or - for standard input.",
    "benchfeed digest run.json\n"
    "benchfeed export | head -1 | benchfeed digest -",
    BF_PARAMETERS(PATH("FILE"))},
   run_digest},

  {{0}},
};
/* clang-format on */
