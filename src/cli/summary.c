#include "private.h"

#include <inttypes.h>

static const char *plural(int64_t count) {
  return count == 1 ? "" : "s";
}

static void add_count(bf_buffer *line, int64_t count, const char *what) {
  if (count)
    bf_buffer_format(line, ", %" PRId64 " %s", count, what);
}

static void print_counts(const bf_report *report, bool dry_run) {
  const bf_tally *tally = &report->tally;
  bf_buffer line = {0};
  bf_buffer_format(&line, "%s: %s%" PRId64 " new run%s, %" PRId64 " unchanged", report->source,
                   dry_run ? "would store " : "", tally->added, plural(tally->added), tally->unchanged);
  add_count(&line, tally->superseded, "superseded");
  add_count(&line, tally->retracted, "retracted");
  add_count(&line, tally->reinstated, "reinstated");
  add_count(&line, tally->held, "held");
  add_count(&line, tally->skipped, "skipped");
  for (size_t i = 0; i < BF_MAX_SKIP_REASONS && tally->skips[i].count; i++)
    bf_buffer_format(&line, "%s%" PRId64 " %s", i ? ", " : " (", tally->skips[i].count,
                     tally->skips[i].reason);
  bf_buffer_text(&line, tally->skips[0].count ? ")" : "");
  add_count(&line, tally->rejected, "rejected");
  add_count(&line, tally->standings, tally->standings == 1 ? "new standing" : "new standings");
  if (report->requests)
    bf_buffer_format(&line, "; %" PRId64 " request%s", report->requests, plural(report->requests));
  else
    bf_buffer_format(&line, "; %" PRId64 " repl%s", report->replies, report->replies == 1 ? "y" : "ies");
  bf_print_line("%s in %s.", line.data, bf_duration_format(report->duration).text);
  bf_buffer_free(&line);
}

static void print_caveats(const bf_report *report, bool dry_run) {
  int64_t incomplete = report->totals.incomplete;
  if (report->failed)
    bf_print_line("Incomplete: %" PRId64 " could not be read, the last being %s", report->failed,
                  report->last_failure.message);
  if (report->tally.rejected && !dry_run)
    bf_print_line("`benchfeed rejects` says why rows were rejected.");
  if (report->short_of_since)
    bf_print_line("--since lies further back than the source still lists for %" PRId64
                  " benchmark%s, so older runs are missing "
                  "and the history is incomplete before %s.",
                  report->short_of_since, plural(report->short_of_since),
                  report->whole_from == BF_NONE ? "the oldest listed row"
                                                : bf_time_format(report->whole_from, 0).text);
  else if (incomplete && report->requests && report->whole_from != BF_NONE)
    bf_print_line("The history of %" PRId64
                  " benchmark%s is incomplete; `benchfeed status` says from when it is whole.",
                  incomplete, plural(incomplete));
  if (report->tally.left_out)
    bf_print_line("--since or --until left out %" PRId64 " row%s that the archive lacks%s.",
                  report->tally.left_out, plural(report->tally.left_out),
                  dry_run ? "" : "; `benchfeed status` says where");
  if (report->totals.unresolved)
    bf_print_line("Missing: the result of %" PRId64
                  " row%s seen without a verdict; `benchfeed status` says which.",
                  report->totals.unresolved, plural(report->totals.unresolved));
  if (report->undated)
    bf_print_line("Without --fetched-at, %" PRId64
                  " file%s dated by the file's modification time; nothing that was polled changed.",
                  report->undated, report->undated == 1 ? " was" : "s were");
  if (report->boards_left_out)
    bf_print_line("Left out: %" PRId64
                  " board%s whose file is newer than the first poll. Give the real date with --fetched-at.",
                  report->boards_left_out, plural(report->boards_left_out));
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
  json_array_append_new(json_object_get(document, "sources"), entry);
}

int bf_summarise(const bf_call *call, const bf_finished_pass *passes, size_t count) {
  bool dry_run = bf_call_option(call, "dry-run");
  json_t *document = json_pack("{sb s[]}", "dry_run", dry_run, "sources");
  int code = 0;
  for (const bf_finished_pass *pass = passes; pass < passes + count; pass++) {
    const bf_report *report = &pass->report;
    code = BF_MAX(code, bf_pass_exit_code(pass, bf_call_option(call, "strict")));
    if (report->cycle || pass->error.kind)
      add_to_document(document, pass);
    if (report->cycle && !call->config.settings.json) {
      print_counts(report, dry_run);
      print_caveats(report, dry_run);
    }
    if (pass->error.kind)
      bf_print_error(&pass->error);
  }
  if (call->config.settings.json)
    bf_print_json(document);
  else if (dry_run && code < 2)
    bf_print_line("This was a dry run: nothing was written.");
  json_decref(document);
  return code;
}
