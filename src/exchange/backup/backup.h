/* Backups: a folder of dated dumps, made by pg_dump and checked by pg_restore. */
#pragma once

#include "db/postgres/postgres.h"

typedef struct {
  /* Set these. */
  const char *folder;
  int64_t keep;

  /* What was done. */
  const char *path;
  int64_t size, deleted;
} bf_backup;

/* Adds a dump, and only then deletes the oldest. A file that has a dump's name is whole. */
BF_MUST_CHECK bool bf_backup_take(bf_backup *, const bf_db_options *, bf_arena *, bf_error *);
