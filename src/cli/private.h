#pragma once

#include "collect/ingest/ingest.h"
#include "config/config.h"
#include "db/postgres/postgres.h"
#include "db/store/store.h"
#include "read/view/view.h"

#include <jansson.h>
#include <stdint.h>
#include <stdio.h>

/* ---- command.c ---- */

/* A command, and one call of it. Each command is a file in commands/, listed in commands.c. */

/* A flag of one command. Those that are also settings come from config/settings.c. */
typedef struct {
  const char *name;
  const char *placeholder; /* NULL if it takes no value */
  const char *help;
} bf_option;

typedef struct bf_call bf_call;

typedef struct {
  const char *name, *arguments, *summary;
  const char *details, *examples; /* for --help; examples are one per line */
  const bf_option *options;       /* ends with a NULL name; may be NULL */
  unsigned audiences;             /* the settings that it uses besides BF_FOR_ALL */
  size_t least_arguments, most_arguments;
  bool skips_config; /* it runs whatever the configuration says, which is not loaded for it */
  /* Returns the exit code, or sets the error, which then decides the code. */
  int (*run)(bf_call *, bf_error *);
} bf_command;

/* Ends with NULL. */
extern const bf_command *const bf_commands[];

typedef struct {
  const char *name, *value;
} bf_given_option;

typedef BF_LIST(const char *) bf_texts;

struct bf_call {
  bf_arena arena;
  const bf_command *command; /* NULL if none was named */
  bf_texts arguments;
  BF_LIST(bf_given_option) options;
  bool wants_help, wants_version;
  bf_config_input input;
  bf_config config;
};

BF_MUST_CHECK bool bf_call_parse(bf_call *, int argc, char **argv, bf_error *);
void bf_call_free(bf_call *);

/* The last value given: "" for a flag without one, NULL if it is absent. */
const char *bf_call_option(const bf_call *, const char *name);
bf_texts bf_call_options(bf_call *, const char *name);
/* These leave the result alone if the option is absent. */
BF_MUST_CHECK bool bf_call_time(const bf_call *, const char *name, bf_time *, bf_error *);
BF_MUST_CHECK bool bf_call_count(const bf_call *, const char *name, int64_t *, bf_error *);
/* From --since and --until. */
BF_MUST_CHECK bool bf_call_period(const bf_call *, bf_period *, bf_error *);
/* The sources named by --source, as a JSON array, or NULL for all that the database has. */
const char *bf_call_sources(bf_call *);

bf_db_options bf_call_db_options(const bf_call *, bool writes);
/* A database at the current schema, which is not migrated. */
bf_db *bf_call_open_db(const bf_call *, bool writes, bf_error *);

/* ---- ask.c ---- */

/* What the commands that ask the database share. */

/* From the call's options and settings. The caller adds what its arguments say. */
BF_MUST_CHECK bool bf_call_query(bf_call *, int64_t default_limit, bf_query *, bf_error *);
/* As a sheet, or with --json as it is. */
void bf_print_document(const bf_call *, bf_layout *, const bf_query *, const json_t *document);
/* Opens the database, asks, and prints the answer. Returns the exit code. */
int bf_print_answer(bf_call *, const bf_query *, const bf_view *, bf_error *);

/* Options that several of them have. */
/* clang-format off */
#define BF_STACK_OPTION {"stack", "VERSION", "Only this evaluation stack"}
#define BF_GPU_OPTION {"gpu", "NAME", "Only this GPU, with or without its maker's name"}
/* clang-format on */

/* ---- commands.c ---- */

/* Each is defined in the file of its name in commands/. */

extern const bf_command bf_backfill_command;
extern const bf_command bf_daemon_command;
extern const bf_command bf_reload_command;
extern const bf_command bf_import_command;
extern const bf_command bf_replay_command;
extern const bf_command bf_migrate_command;
extern const bf_command bf_backup_command;

/* Looking at results, and correcting them. */
extern const bf_command bf_find_command;
extern const bf_command bf_boards_command;
extern const bf_command bf_board_command;
extern const bf_command bf_runs_command;
extern const bf_command bf_show_command;
extern const bf_command bf_why_command;
extern const bf_command bf_compare_command;
extern const bf_command bf_score_command;
extern const bf_command bf_events_command;
extern const bf_command bf_notify_command;
extern const bf_command bf_note_command;
extern const bf_command bf_retract_command;
extern const bf_command bf_reinstate_command;
extern const bf_command bf_serve_command;

/* Checking and passing on. */
extern const bf_command bf_check_command;
extern const bf_command bf_status_command;
extern const bf_command bf_rejects_command;
extern const bf_command bf_export_command;
extern const bf_command bf_snapshot_command;
extern const bf_command bf_verify_command;
extern const bf_command bf_digest_command;

/* ---- correction.c ---- */

/* What the commands that change one run share. */

/* Opens the database for writing, and finds the run that the first argument names. */
bf_db *bf_call_open_run(bf_call *, bf_digest *run, bf_error *);
/* Refuses text that is blank or not UTF-8. */
BF_MUST_CHECK bool bf_check_wording(const char *what, const char *text, bf_error *);
/* Sets or clears the override, and says what came of it. Returns the exit code. */
int bf_correct_run(bf_call *, bf_override, const char *reason, bf_error *);

/* ---- csv.c ---- */

/* CSV that a spreadsheet opens as it is meant: UTF-8 with a byte order mark, CRLF, and no formulas. */

/* The columns end with NULL. */
void bf_print_csv_heading(const char *const *columns);
/* Nested values are written as JSON. */
void bf_print_csv_row(const char *const *columns, const json_t *row);

/* ---- help.c ---- */

/* --help, written from the tables of commands and settings. */

void bf_print_overview(FILE *);
void bf_print_command_help(const bf_command *);

/* ---- output.c ---- */

/* Results on standard output, errors on standard error. Text from a source never steers the terminal. */

/* One line, with whatever could steer a terminal or break the line escaped. */
void bf_print_line(const char *format, ...) BF_PRINTF(1, 2);
/* Writes the buffer as it is, ends the line, and frees the buffer. */
void bf_print_buffer(bf_buffer *);
/* Indented on a terminal, else one line. */
void bf_print_json(const json_t *);

/* False once the reader has gone or a write has failed: stop producing. */
bool bf_output_is_open(void);
void bf_output_flush(void);
/* Flushes. A closed pipe is no error; a full disk is. */
BF_MUST_CHECK bool bf_output_finish(bf_error *);

/* Tells a consumer what to give --after next time, as the log event cursor.next, at any log level. After a
 * failed write it says nothing, since nobody can tell what arrived. */
void bf_print_cursor(int64_t after);

/* Plain on a terminal, else as the log event command.failed. */
void bf_print_error(const bf_error *);

typedef enum { BF_PLAIN, BF_BOLD, BF_DIM, BF_GOOD, BF_WARNING, BF_BAD } bf_style;

/* Appends printable text, in colour only on a terminal and without NO_COLOR. */
void bf_add_styled(bf_buffer *, bf_style, const char *text);
/* One line in a style. */
void bf_print_styled(bf_style, const char *text);

/* ---- sheet_text.c ---- */

/* A sheet on the terminal. Links, forms and charts are for pages, and are left out. */

void bf_print_sheet(const json_t *sheet);

/* ---- summary.c ---- */

/* What backfill, import and replay print at their end. */

/* Prints the reports, as text or JSON, and returns the exit code. */
int bf_summarise(const bf_call *, const bf_finished_pass *, size_t count);
