#include "exchange/backup/backup.h"
#include "../private.h"

#include <inttypes.h>

enum { DEFAULT_KEEP = 7 };

static int run(bf_call *call, bf_error *error) {
  bf_backup backup = {call->arguments.items[0], DEFAULT_KEEP};
  if (!bf_call_count(call, "keep", &backup.keep, error) ||
      !(backup.keep ||
        BF_FAIL(error, BF_ERROR_USAGE, "--keep: at least the new dump is kept; write 1 or more")))
    return 2;
  bf_db_options options = bf_call_db_options(call, false);
  if (!bf_backup_take(&backup, &options, &call->arena, error))
    return 1;
  json_t *result = json_pack("{ss sI sI}", "file", backup.path, "bytes", (json_int_t)backup.size, "deleted",
                             (json_int_t)backup.deleted);
  if (call->config.settings.json)
    bf_print_json(result);
  else
    bf_print_line("Wrote and checked %s (%" PRId64 " bytes), and deleted %" PRId64 " older.", backup.path,
                  backup.size, backup.deleted);
  json_decref(result);
  return 0;
}

const bf_command bf_backup_command = {
    .name = "backup",
    .arguments = "DIR",
    .summary = "Add a checked dump to a folder, and delete the oldest",
    .details =
        "The dump is pg_dump's, with raw replies and all, and gets its name once pg_restore has read it "
        "to the end. An old dump that is more than twice as large is never deleted.",
    .examples = "benchfeed backup /srv/backups --keep 30",
    .options = (const bf_option[]){{"keep", "N", "How many dumps to keep (default: 7)"}, {0}},
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
