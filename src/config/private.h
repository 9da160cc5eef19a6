/* What the files of this folder share. */
#pragma once

#include "config/config.h"

/* ---- ini.c ---- */

typedef struct {
  int number;
  const char *section; /* set for a [section] line, and then the others are NULL */
  const char *key, *value;
} bf_ini_line;

typedef BF_LIST(bf_ini_line) bf_ini;

/* The result lives in the arena. On failure the last line in it is the one that is wrong. */
BF_MUST_CHECK bool bf_ini_parse(bf_arena *, bf_bytes text, bf_ini *, bf_error *);

/* ---- file.c ---- */

#define BF_LARGEST_CONFIG_FILE ((size_t)4 << 20)

/* NULL if it is unset or empty. */
const char *bf_config_variable(const char *name);
/* The file to read, or NULL. */
const char *bf_config_find_file(bf_arena *, const bf_config_input *);

/* ---- config.c ---- */

/* Refuses a token-file outside the sections if it could be meant for several sources: those of the file, and
 * with `of_selected` those that this command will ask. */
BF_MUST_CHECK bool bf_config_check_token_file(const bf_config *, bool of_selected, bf_error *);

/* ---- own_sources.c ---- */

/* Adds a table source for each name in --source that is no source yet. Call it before any assignment. */
void bf_declare_named_sources(bf_config *, const bf_config_input *);
/* Takes the assignment if it is a table's base-url: nothing is appended to that, so it may have a query. */
bool bf_take_table_url(const bf_source_config *, const bf_assignment *, bf_settings *);
/* For a command that polls, once the source is selected or not. */
BF_MUST_CHECK bool bf_leave_out_unpolled(bf_config *, bf_source_config *, bf_error *);
