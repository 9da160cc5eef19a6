/* For a source whose replies can be imported from files.
 *
 * The adapter says which task's reply a file is, and map() then reads it like any other reply. */
#pragma once

#include "adapter/polling.h"
#include "adapter/runs.h"

typedef struct {
  const char *path; /* absolute, or else relative to the checkout that it was found in */
  bf_bytes body;    /* UTF-8, without a byte order mark. map() gets none that is not valid, but for `lines` */
  const char *revision; /* --revision */
  const char *location; /* always absolute; it ends in "#2" or so for a reply that is a part of its file */
  bool is_for_named_source; /* --source says whose it is */
} bf_file;

typedef struct bf_files {
  /* Follows the task whose reply the file is: one in each scope that it has rows for, or none if it holds
   * nothing. BF_ERROR_NOT_FOUND says that the file is not this source's. */
  bool (*recognise)(const bf_file *, bf_sink *, bf_error *);
  /* Optional, for a file that does not say which task's reply it is. Gets what recognise() followed, may
   * recall the whole source's notes, and follows the real task, or none if the given one is right. */
  bool (*place)(const bf_task *, bf_sink *, bf_error *);
  /* Optional, for a source whose runs KernelIndex publishes with the digests that map() gives them. From the
   * run's `spec` and its environment's, fills in what map() would: the row's external id and ordinal, and the
   * run's GPU, stack, latency, score and fingerprint. The specs have not been checked. */
  bool (*read_published)(const json_t *environment, bf_arena *, bf_row *, bf_run *, bf_error *);
} bf_files;
