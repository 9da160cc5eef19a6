/* A statement's parameters, in PostgreSQL's binary format, so that no setting can change how they read.
 * NULL, BF_NONE, NAN and an unset digest are sent as NULL. */
#pragma once

#include "base/map.h"
#include "base/time.h"
#include "manifest/digest.h"

#include <libpq-fe.h>

enum { BF_MAX_PARAMS = 24 };

/* Zeroed is empty. Values become $1, $2 and so on. After bf_params_row they go into arrays instead, one
 * per column, for a statement that writes many rows through unnest(). */
typedef struct {
  int count, first_column, column, rows;
  Oid types[BF_MAX_PARAMS];
  bf_buffer values[BF_MAX_PARAMS];
} bf_params;

void bf_params_row(bf_params *);
void bf_params_text(bf_params *, const char *);
void bf_params_integer(bf_params *, int64_t);
void bf_params_number(bf_params *, double);
void bf_params_boolean(bf_params *, bool);
/* BF_NEVER is 'infinity'. */
void bf_params_time(bf_params *, bf_time);
void bf_params_digest(bf_params *, bf_digest);
void bf_params_bytes(bf_params *, bf_bytes);
/* A row for each key. */
void bf_params_key_rows(bf_params *, const bf_map *);
void bf_params_free(bf_params *);

/* PostgreSQL counts from the year 2000. */
#define BF_POSTGRES_EPOCH (INT64_C(946684800) * BF_SECOND)
