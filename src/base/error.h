/* An error is a value. Whoever decides what happens next logs it, once. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* From BF_ERROR_LEASE on, nothing more can be written; past BF_ERROR_DB_DOWN, waiting does not help. */
typedef enum {
  BF_ERROR_NONE,
  BF_ERROR_USAGE,       /* a flag or a setting is wrong, or a name is ambiguous */
  BF_ERROR_NOT_FOUND,   /* a name matched nothing */
  BF_ERROR_MALFORMED,   /* bytes that are cut short or not of the format at all */
  BF_ERROR_LIMIT,       /* input past a stated limit */
  BF_ERROR_INVALID,     /* well-formed input with the wrong shape or value */
  BF_ERROR_SYSTEM,      /* a file, a socket or the network */
  BF_ERROR_INTERRUPTED, /* a signal asked the process to stop */
  BF_ERROR_LEASE,       /* another daemon polls the source now */
  BF_ERROR_DB_DOWN,     /* the database may work again later */
  BF_ERROR_DB_REFUSED,  /* the database needs an operator */
  BF_ERROR_DB_VALUE,    /* the database refused one statement's values */
} bf_error_kind;

typedef struct {
  bf_error_kind kind;
  char message[1024]; /* valid UTF-8 */
} bf_error;

void bf_error_set(bf_error *, bf_error_kind, const char *format, ...) BF_PRINTF(3, 4);
/* Puts "context: " in front of the message. */
void bf_error_wrap(bf_error *, const char *format, ...) BF_PRINTF(2, 3);
int bf_error_exit_code(const bf_error *);

/* For `return BF_FAIL(...)`. A macro, so that the analyser sees the result. */
#define BF_FAIL(error, kind, ...) (bf_error_set(error, kind, __VA_ARGS__), false)
