/* What a dump holds that no source can give back: its runs and its board readings (contents.c). */
#pragma once

#include "exchange/backup/backup.h"

/* A sorted set of 64-bit hashes. Zeroed is empty. */
typedef struct {
  bf_buffer hashes;
} bf_dump_contents;

/* `dump` is an open file, and `pg_restore` a path. Free the buffer either way. */
BF_MUST_CHECK bool bf_dump_read(const char *pg_restore, int dump, bf_dump_contents *, bf_error *);
/* Adds what `all` lacks of `more`, and returns how many that were. */
size_t bf_dump_contents_add(bf_dump_contents *all, const bf_dump_contents *more);
