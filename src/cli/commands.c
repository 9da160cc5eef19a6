#include "private.h"

/* In the order of --help. */
/* clang-format off */
const bf_command *const bf_commands[] = {
    &bf_backfill_command,
    &bf_daemon_command,
    &bf_reload_command,
    &bf_import_command,
    &bf_replay_command,
    &bf_migrate_command,
    &bf_backup_command,

    /* Looking at results, and correcting them. */
    &bf_find_command,
    &bf_boards_command,
    &bf_board_command,
    &bf_runs_command,
    &bf_show_command,
    &bf_why_command,
    &bf_compare_command,
    &bf_score_command,
    &bf_events_command,
    &bf_notify_command,
    &bf_note_command,
    &bf_retract_command,
    &bf_reinstate_command,
    &bf_serve_command,

    /* Checking and passing on. */
    &bf_check_command,
    &bf_status_command,
    &bf_rejects_command,
    &bf_export_command,
    &bf_snapshot_command,
    &bf_verify_command,
    &bf_digest_command,
    NULL,
};
/* clang-format on */
