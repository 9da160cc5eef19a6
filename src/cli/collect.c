/* The commands that get results in: backfill, daemon, reload, import and replay. First comes the summary that
 * a backfill, an import and a replay print at their end. */
#include "collect/daemon/daemon.h"
#include "collect/poll/poll.h"
#include "exchange/import/import.h"
#include "private.h"

#include <inttypes.h>

static void add_count(bf_buffer *line, int64_t count, const char *what) {
  if (count)
    bf_buffer_format(line, ", %" PRId64 " %s", count, what);
}

static void print_counts(bf_arena *arena, const bf_report *report, bool dry_run) {
  const bf_tally *tally = &report->tally;
  bf_buffer line = {0};
  bf_buffer_format(&line, "%s: %s%" PRId64 " new %s, %" PRId64 " unchanged", report->source,
                   dry_run ? "would store " : "", tally->added, bf_plural(tally->added, "run", "runs"),
                   tally->unchanged);
  add_count(&line, tally->superseded, "superseded");
  add_count(&line, tally->retracted, "retracted");
  add_count(&line, tally->reinstated, "reinstated");
  add_count(&line, tally->held, "held");
  add_count(&line, tally->skipped, "skipped");
  const char *reasons = NULL;
  for (size_t i = 0; i < BF_MAX_SKIP_REASONS && tally->skips[i].count; i++)
    reasons =
        BF_JOIN(arena, ", ", reasons,
                bf_arena_format(arena, "%" PRId64 " %s", tally->skips[i].count, tally->skips[i].reason));
  if (reasons)
    bf_buffer_format(&line, " (%s)", reasons);
  add_count(&line, tally->rejected, "rejected");
  add_count(&line, tally->standings, bf_plural(tally->standings, "new standing", "new standings"));
  if (report->requests)
    bf_buffer_format(&line, "; %s", bf_format_count(arena, report->requests, "request"));
  else
    bf_buffer_format(&line, "; %" PRId64 " %s", report->replies,
                     bf_plural(report->replies, "reply", "replies"));
  bf_print_line("%s in %s.", bf_buffer_finish(&line, arena), bf_duration_format(report->duration).text);
}

static void print_warnings(bf_arena *arena, const bf_report *report, bool dry_run) {
  bool is_whole_from_a_time = report->whole_from != BF_NONE;
  if (report->failed)
    bf_print_line("Incomplete: %" PRId64 " could not be read, the last being %s", report->failed,
                  report->last_failure.message);
  if (report->doubted_scopes)
    bf_print_line("Warning: the source's index lacks %s, so they were not read.",
                  bf_format_count(arena, report->doubted_scopes, "benchmark"));
  if (report->tally.rejected && !dry_run)
    bf_print_line("`benchfeed rejects` says why rows were rejected.");
  if (report->short_of_since)
    bf_print_line("--since lies further back than the source still lists for %s, so older runs are missing "
                  "and the history is incomplete before %s.",
                  bf_format_count(arena, report->short_of_since, "benchmark"),
                  is_whole_from_a_time ? bf_time_format(report->whole_from, 0).text
                                       : "the oldest listed row");
  else if (report->totals.incomplete && report->requests && is_whole_from_a_time)
    bf_print_line("The history of %s is incomplete; `benchfeed status` says from when it is whole.",
                  bf_format_count(arena, report->totals.incomplete, "benchmark"));
  if (report->tally.left_out)
    bf_print_line("--since or --until left out %s that the archive lacks%s.",
                  bf_format_count(arena, report->tally.left_out, "row"),
                  dry_run ? "" : "; `benchfeed status` says where");
  if (report->totals.unresolved)
    bf_print_line("Missing: the result of %s seen without a verdict; `benchfeed status` says which.",
                  bf_format_count(arena, report->totals.unresolved, "row"));
  if (report->undated)
    bf_print_line("Without --fetched-at, %" PRId64 " %s dated by the file's modification time; nothing that "
                  "was polled changed.",
                  report->undated, bf_plural(report->undated, "file was", "files were"));
  if (report->boards_left_out)
    bf_print_line(
        "Left out: %s whose file is newer than the first poll. Give the real date with --fetched-at.",
        bf_format_count(arena, report->boards_left_out, "board"));
}

static void print_first_rows(bf_arena *arena, const bf_report *report) {
  if (report->first_rows)
    bf_print_line("The first rows, as they were understood:");
  BF_JSON_EACH (row, report->first_rows)
    bf_print_line("  %s", bf_phrase(arena, row,
                                    "benchmark {benchmark}; solution {solution}[ (%s)][; version {version}]"
                                    "[; participant {participant}]; gpu {gpu}[; shape {shape}]; "
                                    "latency {latency_ns:ns}; time %s",
                                    bf_json_holds(row, "is_baseline") ? "baseline" : NULL,
                                    bf_time_format(bf_json_time(row, "observed_at"), 0).text));
}

static json_t *counts_of(const bf_report *report) {
  const bf_tally *tally = &report->tally;
  const struct {
    const char *key;
    int64_t count;
  } counts[] = {{"requests", report->requests},
                {"new", tally->added},
                {"unchanged", tally->unchanged},
                {"superseded", tally->superseded},
                {"retracted", tally->retracted},
                {"reinstated", tally->reinstated},
                {"held", tally->held},
                {"skipped", tally->skipped},
                {"rejected", tally->rejected},
                {"failed", report->failed},
                {"standings", tally->standings},
                {"duration_ms", report->duration / BF_MILLISECOND},
                {"short_of_since", report->short_of_since},
                {"left_out", tally->left_out},
                {"unresolved", report->totals.unresolved},
                {"dated_by_file_time", report->undated},
                {"boards_left_out", report->boards_left_out}};
  json_t *object = json_object();
  for (size_t i = 0; i < BF_COUNT(counts); i++)
    json_object_set_new(object, counts[i].key, json_integer(counts[i].count));
  return object;
}

static void add_to_document(json_t *document, const bf_finished_pass *pass) {
  const bf_report *report = &pass->report;
  json_t *entry = counts_of(report), *skips = json_object(), *count;
  const char *key;
  json_object_foreach (entry, key, count) {
    json_int_t so_far = json_integer_value(json_object_get(document, key)), own = json_integer_value(count);
    /* Sources are read side by side. */
    json_object_set_new(document, key,
                        json_integer(bf_text_equal(key, "duration_ms") ? BF_MAX(so_far, own) : so_far + own));
  }
  for (size_t i = 0; i < BF_MAX_SKIP_REASONS && report->tally.skips[i].count; i++)
    json_object_set_new(skips, report->tally.skips[i].reason, json_integer(report->tally.skips[i].count));
  json_object_update_new(entry, json_pack("{ss so so? ss?}", "source", report->source, "skipped_as", skips,
                                          "whole_from", bf_json_of_time(report->whole_from), "error",
                                          pass->error.kind ? pass->error.message : NULL));
  json_object_set(entry, "first_rows", report->first_rows);
  json_array_append_new(json_object_get(document, "sources"), entry);
}

/* Prints the reports of a backfill, an import or a replay, and returns the exit code. */
static int summarise(bf_call *call, const bf_finished_pass *passes, size_t count) {
  json_t *document = json_pack("{sb s[]}", "dry_run", call->dry_run, "sources");
  int code = 0;
  for (const bf_finished_pass *pass = passes; pass < passes + count; pass++) {
    const bf_report *report = &pass->report;
    code = BF_MAX(code, bf_pass_exit_code(pass, call->query.strict));
    if (report->cycle || pass->error.kind)
      add_to_document(document, pass);
    if (report->cycle && !call->config.settings.json) {
      print_counts(&call->arena, report, call->dry_run);
      print_first_rows(&call->arena, report);
      print_warnings(&call->arena, report, call->dry_run);
    }
    json_decref(report->first_rows);
    if (pass->error.kind)
      bf_print_error(&pass->error);
  }
  if (call->config.settings.json)
    bf_print_json(document);
  else if (call->dry_run && code < 2)
    bf_print_line("This was a dry run: nothing was written.");
  json_decref(document);
  return code;
}

typedef struct {
  bf_filter filter;
  bf_finished_pass *passes;
} backfill;

static void backfill_source(bf_source *source, size_t place, bf_client *client, void *context) {
  const backfill *self = context;
  bf_finished_pass *pass = &self->passes[place];
  (void)!bf_poll_backfill(source, client, &self->filter, &pass->report, &pass->error);
}

static int run_backfill(bf_call *call, bf_error *error) {
  if (!bf_config_check_rates(&call->config, error) || !bf_config_read_tokens(&call->config, error))
    return 2;
  bf_stop_on_signals(1);
  bf_fetch_init();
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_BACKFILL, call->dry_run);
  BF_EACH (source, sources)
    source->trusts_clock = call->trust_clock;
  backfill self = {{.period = call->query.period,
                    .benchmarks = call->query.benchmarks.items,
                    .benchmark_count = call->query.benchmarks.count},
                   bf_arena_alloc(&call->arena, sources.count * sizeof(bf_finished_pass))};
  uv_loop_t loop;
  uv_loop_init(&loop);
  bf_threads_run(&sources, &loop, backfill_source, &self);
  uv_loop_close(&loop);
  int code = summarise(call, self.passes, sources.count);
  bf_sources_free(&sources);
  return code;
}

static int run_daemon(bf_call *call, bf_error *error) {
  bf_stop_on_signals(0);
  bf_fetch_init();
  return !bf_daemon_run(&call->input, &call->config, error);
}

static int run_reload(bf_call *call, bf_error *error) {
  int64_t pid;
  if (!bf_text_to_integer(call->pid, &pid) || pid <= 0 || pid > INT32_MAX)
    return BF_FAIL(error, BF_ERROR_USAGE, "'%s' is not a process id", call->pid);
  return !bf_reload_ask((pid_t)pid, error);
}

static int run_import(bf_call *call, bf_error *error) {
  /* Such a reading would outrank every poll until then. */
  if (call->fetched_at > bf_time_now())
    return BF_FAIL(error, BF_ERROR_USAGE, "--fetched-at lies in the future");
  /* Without --source, a file may be from any source. */
  BF_EACH (source, call->config.sources)
    source->selected |= !call->config.settings.sources;
  bf_stop_on_signals(1);
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_IMPORT, call->dry_run);
  bf_import asked = {call->query.paths.items, call->query.paths.count, call->fetched_at, call->revision};
  bf_finished_passes passes = {0};
  int code = 2;
  if (bf_import_run(&sources, &asked, &call->arena, &passes, error))
    code = summarise(call, passes.items, passes.count);
  bf_sources_free(&sources);
  return code;
}

static int run_replay(bf_call *call, bf_error *error) {
  BF_EACH (source, call->config.sources)
    if (source->selected && source->lacks_section)
      bf_db_close(bf_call_open_db(call, false, error)); /* which fails for a mistyped name */
  if (error->kind)
    return 2;
  bf_stop_on_signals(1);
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_REPLAY, false);
  bf_finished_pass *passes = bf_arena_alloc(&call->arena, sources.count * sizeof *passes);
  for (size_t i = 0; i < sources.count && !bf_stop_requested(); i++)
    (void)!bf_replay(&sources.items[i], &passes[i].report, &passes[i].error);
  int code = summarise(call, passes, sources.count);
  bf_sources_free(&sources);
  return code;
}

/* clang-format off */
#define DRY_RUN {"dry-run", BF_TYPE_FLAG, BF_IN_CALL(dry_run), BF_OPTION, NULL, \
                 "Report what would be stored, and write nothing"}
#define STRICT {"strict", BF_TYPE_FLAG, BF_IN_QUERY(strict), BF_OPTION, NULL, "Exit with 1 if a row is rejected"}

const bf_command bf_collect_commands[] = {
  {{"backfill", "Read everything once, store it, and exit",
    "WHEN is 2026-07-05, '2026-07-05 17:49', RFC 3339, or an age such as 36h or 7d; without a zone it is UTC. "
    "A pass with a filter changes nothing outside it.",
    "benchfeed backfill\n"
    "benchfeed backfill --since 7d --benchmark '*attention*'\n"
    "benchfeed backfill --dry-run --json",
    BF_PARAMETERS({"since", BF_TYPE_TIME, BF_IN_QUERY(period.since), BF_OPTION, "WHEN",
                   "Only runs observed at or after this time"},
                  {"until", BF_TYPE_TIME, BF_IN_QUERY(period.until), BF_OPTION, "WHEN",
                   "Only runs observed before this time"},
                  {"benchmark", BF_TYPE_LIST, BF_IN_QUERY(benchmarks), BF_OPTION, "NAME",
                   "A name, a unique part of one, kernel/4 or a glob; may be repeated"},
                  {"trust-clock", BF_TYPE_FLAG, BF_IN_CALL(trust_clock), BF_OPTION, NULL,
                   "After clock.skew: our clock is right, and the source's is wrong"},
                  DRY_RUN, STRICT),
    BF_FOR_FETCHING},
   run_backfill},

  {{"daemon", "Poll until stopped, in the foreground",
    "Each pass reads the source's index, and then only what has changed or is due. Of several daemons on one "
    "database, one polls a source and the others stand by. SIGHUP reloads the configuration.",
    "benchfeed daemon\n"
    "benchfeed daemon --interval 2m --listen 9464",
    .audiences = BF_FOR_FETCHING | BF_FOR_DAEMON},
   run_daemon},

  {{"reload", "Make a daemon read its configuration again",
    "It sends SIGHUP, waits for the daemon's answer, and exits with 2 if the new configuration is wrong. Run "
    "it as the daemon's user, as `systemctl reload benchfeed` does.",
    "benchfeed reload 4242",
    BF_PARAMETERS({"pid", BF_TYPE_TEXT, BF_IN_CALL(pid), BF_ARGUMENT, "PID"})},
   run_reload, .skips_config = true},

  {{"import", "Store a table of timings, saved replies, a dataset or a snapshot",
    "Files are recognised by their content and may come in any order, pretty-printed, gzipped or as UTF-16. "
    "Folders are read with all that is in them. Older files add history and never undo newer state. A "
    "snapshot is merged, and its author is trusted. KernelIndex's catalog export adds older runs. One's "
    "own tables and traces need --source with a name for them.",
    "benchfeed import results.csv --source lab\n"
    "benchfeed import saved/*.json --fetched-at 2026-09-06\n"
    "benchfeed import trace-checkout --revision \"$(git -C trace-checkout rev-parse HEAD)\"",
    BF_PARAMETERS({"paths", BF_TYPE_LIST, BF_IN_QUERY(paths), BF_ARGUMENT, "PATH"},
                  {"fetched-at", BF_TYPE_TIME, BF_IN_CALL(fetched_at), BF_OPTION, "WHEN",
                   "When the files were saved (default: each file's own time, and then nothing that was "
                   "polled changes)"},
                  {"revision", BF_TYPE_TEXT, BF_IN_CALL(revision), BF_OPTION, "SHA",
                   "The commit of a dataset's checkout, which enters its digests"},
                  DRY_RUN, STRICT)},
   run_import},

  {{"replay", "Map the stored replies again, without the network",
    "After an upgrade that fixes a mapping, this recovers rows that were rejected and have since left the "
    "source. It never rolls a run's state back, and a second replay changes nothing.",
    "benchfeed replay\n"
    "benchfeed replay --strict --json",
    BF_PARAMETERS(STRICT)},
   run_replay},

  {{0}},
};
/* clang-format on */
