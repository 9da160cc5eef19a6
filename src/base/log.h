/* One line per event on standard error, as logfmt or JSON, or as fields when that is the journal. */
#pragma once

#include "base/time.h"

typedef enum { BF_DEBUG, BF_INFO, BF_WARN, BF_ERROR } bf_log_level;
typedef enum { BF_LOG_TEXT, BF_LOG_JSON } bf_log_format;

/* A field with NULL text or a BF_NONE number is left out. */
typedef struct {
  const char *key, *text;
  int64_t number;
} bf_log_field;

#define BF_TEXT(key, text) ((bf_log_field){key, text, BF_NONE})
#define BF_NUMBER(key, number) ((bf_log_field){key, NULL, (int64_t)(number)})
#define BF_LOG(level, event, ...) bf_log(level, event, (const bf_log_field[]){__VA_ARGS__, {0}})

void bf_log_configure(bf_log_format, bf_log_level);
/* Fields for every later line of this thread. The name is borrowed; NULL and BF_NONE clear them. */
void bf_log_set_context(const char *source, int64_t cycle);
/* The fields end with a NULL key. */
void bf_log(bf_log_level, const char *event, const bf_log_field *fields);
/* Whatever the log level, for a line that is part of a command's result. */
void bf_log_always(bf_log_level, const char *event, const bf_log_field *fields);

/* Whether standard error is a terminal that can show a progress line. */
bool bf_log_has_terminal(void);
/* Shows a line below the log that the next call replaces. NULL removes it. */
void bf_log_progress(const char *line);

/* Whether to log a repeating fault: true for the 1st, 2nd, 4th, 8th and so on. */
bool bf_log_is_due(int64_t occurrence);
