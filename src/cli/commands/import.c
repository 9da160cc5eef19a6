#include "exchange/import/import.h"
#include "../private.h"

#include <stdlib.h>

static int run(bf_call *call, bf_error *error) {
  bf_import asked = {call->arguments.items, call->arguments.count, BF_NONE, bf_call_option(call, "revision")};
  if (!bf_call_time(call, "fetched-at", &asked.fetched_at, error))
    return 2;
  /* Such a reading would outrank every poll until then. */
  if (asked.fetched_at > bf_time_now())
    return BF_FAIL(error, BF_ERROR_USAGE, "--fetched-at lies in the future");
  BF_EACH (source, call->config.sources)
    source->selected |= !call->config.settings.sources;
  bf_stop_on_signals(1);
  bf_sources sources = bf_sources_new(&call->config, BF_MODE_IMPORT, bf_call_option(call, "dry-run"));
  bf_finished_passes passes = {0};
  int code =
      bf_import_run(&sources, &asked, &passes, error) ? bf_summarise(call, passes.items, passes.count) : 2;
  free(passes.items);
  bf_sources_free(&sources);
  return code;
}

const bf_command bf_import_command = {
    .name = "import",
    .arguments = "PATH...",
    .summary = "Ingest saved replies, a checkout, a snapshot or a catalog",
    .details =
        "Files are recognised by their content and may come in any order, pretty-printed, gzipped or as "
        "UTF-16. Folders are read with all that is in them. Older files add history and never undo newer "
        "state. A snapshot is merged, and its author is trusted. KernelIndex's catalog export adds older "
        "runs.",
    .examples = "benchfeed import saved/*.json --fetched-at 2026-09-06\nbenchfeed import trace-checkout "
                "--revision \"$(git -C trace-checkout rev-parse HEAD)\"",
    .options = (const bf_option[]){{"fetched-at", "WHEN",
                                    "When the files were saved (default: each file's own time, and then "
                                    "nothing that was polled changes)"},
                                   {"revision", "SHA",
                                    "The commit of a dataset's checkout, which enters its digests"},
                                   {"dry-run", NULL, "Report what would be stored, and write nothing"},
                                   {"strict", NULL, "Exit with 1 if a row is rejected"},
                                   {0}},
    .least_arguments = 1,
    .most_arguments = SIZE_MAX,
    .run = run,
};
