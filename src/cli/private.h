/* The command line: from words to a call of one command, and from its result to the terminal.
 *
 * The commands that read come from the table of questions (ask.c). Each of the others is a function and a row
 * at the end of the file for its subject. The row's parameters say what --help lists and where each value
 * goes, so that a command's function finds them parsed in its bf_call. */
#pragma once

#include "config/config.h"
#include "read/reader/reader.h"

#include <stdio.h>

/* Commands */

typedef struct bf_call bf_call;

/* Returns the exit code, or sets the error, which then decides the code. */
typedef int bf_runner(bf_call *, bf_error *);

typedef struct {
  bf_usage usage;
  bf_runner *run;
  bool skips_config;           /* it runs whatever the configuration says, which is not loaded for it */
  const bf_question *question; /* if it comes from the table of questions */
} bf_command;

typedef BF_LIST(bf_command) bf_commands;

/* Each ends with a NULL name. */
extern const bf_command bf_collect_commands[], bf_correct_commands[], bf_serve_commands[],
    bf_check_commands[], bf_archive_commands[], bf_local_commands[];

/* A database at the current schema, which is not migrated. */
bf_db *bf_call_open_db(const bf_call *, bool writes, bf_error *);
/* The command that asks a question. */
bf_command bf_command_of(const bf_question *);
bf_runner bf_run_events;

/* One call of a command (command_line.c) */

typedef struct {
  const bf_parameter *parameter;
  const char *text;
} bf_given;

struct bf_call {
  /* The values of the parameters. The query comes first, so that BF_IN_QUERY holds for a call too. */
  bf_query query;
  const char *path, *pid, *note, *author, *reason, *revision, *listen;
  const char *action, *database_name;
  bf_time fetched_at;
  int64_t keep;
  bool dry_run, offline, test, clear, force, trust_clock;

  bf_arena arena;
  bf_commands commands;      /* all, in the order of --help */
  const bf_command *command; /* NULL if none was named */
  BF_LIST(bf_given) given;
  bf_texts arguments;
  bool wants_help, wants_settings, wants_version;
  bf_config_input input;
  bf_config config;
  bf_reader reader;
};

#define BF_IN_CALL(member) offsetof(bf_call, member)

/* Finds the command, and sorts the other words into its parameters and the settings. */
BF_MUST_CHECK bool bf_call_parse(bf_call *, int argc, char **argv, bf_error *);
/* Reads the parameters' values, and adds to the query what the settings say. */
BF_MUST_CHECK bool bf_call_read_values(bf_call *, bf_error *);
/* Whether the command line has that parameter. */
bool bf_call_has(const bf_call *, const char *name);
/* The last value of a setting's flag, or NULL. For use before the configuration is loaded. */
const char *bf_call_flag(const bf_call *, const char *key);

/* --help (help.c) */

void bf_print_overview(const bf_commands *, FILE *);
void bf_print_command_help(const bf_usage *);
void bf_print_settings_help(void);
/* The positional parameters, as in "RUN [RUN]". Empty if there are none. */
const char *bf_name_arguments(bf_arena *, const bf_usage *);

/* Output (output.c, terminal.c). Results go to standard output, and errors to standard error. Text from a
 * source never steers the terminal. */

/* One line, with whatever could steer a terminal or break the line escaped. */
void bf_print_line(const char *format, ...) BF_PRINTF(1, 2);
/* Writes the buffer as it is, and frees it. */
void bf_print_lines(bf_buffer *);
/* The same, and it ends the line. */
void bf_print_buffer(bf_buffer *);
/* Indented on a terminal, else one line. */
void bf_print_json(const json_t *);
/* The document with --json, else the line. Takes the document over. */
void bf_print_result(const bf_call *, json_t *document, const char *format, ...) BF_PRINTF(3, 4);
/* A document that a layout has arranged. Links, forms and charts are for pages, and are left out. */
void bf_print_sheet(const json_t *sheet);

/* Appends printable text, in colour only on a terminal and without NO_COLOR. */
void bf_add_styled(bf_buffer *, bf_tone, const char *text);
void bf_print_styled(bf_tone, const char *text);

/* Tells a consumer what to give --after next time, as the log event cursor.next, at any log level. After a
 * failed write it says nothing, since nobody can tell what arrived. */
void bf_print_cursor(int64_t after);
/* Plain on a terminal, else as the log event command.failed. */
void bf_print_error(const bf_error *);

/* False once the reader has gone or a write has failed: stop producing. */
bool bf_output_is_open(void);
void bf_output_flush(void);
/* Flushes. A closed pipe is no error; a full disk is. */
BF_MUST_CHECK bool bf_output_finish(bf_error *);
