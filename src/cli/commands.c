#include "cli/commands.h"

/* In the order of --help. */
/* clang-format off */
const bf_command *const bf_commands[] = {
    &bf_backfill_command,
    &bf_daemon_command,
    &bf_import_command,
    &bf_replay_command,
    &bf_migrate_command,

    /* Reading records. */

    /* Checking and passing on. */
    &bf_status_command,
    &bf_rejects_command,
    &bf_export_command,
    &bf_verify_command,
    &bf_digest_command,
    NULL,
};
/* clang-format on */
