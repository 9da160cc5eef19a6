#pragma once

#include "adapter/adapter.h"
#include "collect/ingest/ingest.h"
#include "http/http.h"

#include <stdbool.h>
#include <stdint.h>

/* ---- findings.c ---- */

/* What `check` has found out about one subject: the configuration, the database or a source. */

typedef enum { BF_FINE, BF_CAUTION, BF_PROBLEM } bf_severity;

typedef struct {
  bf_severity severity;
  const char *text;
} bf_check_finding;

/* Zeroed, with a subject, is empty. The arena also serves as scratch for whoever adds to it. */
typedef struct {
  const char *subject;
  const char *secret; /* is left out of the texts, in which a source may be quoted; may be NULL */
  bf_arena arena;
  BF_LIST(bf_check_finding) list;
} bf_findings;

void bf_findings_add(bf_findings *, bf_severity, const char *format, ...) BF_PRINTF(3, 4);
/* By how many microseconds the subject's clock is ahead of this host's. */
void bf_findings_add_clock(bf_findings *, int64_t ahead);
bool bf_findings_are_ok(const bf_findings *);

/* ---- check.c ---- */

/* The three steps of `check`. None stores anything, and no finding holds a secret. */

/* The settings in force with their origins, and whether the files that they name can be used. */
void bf_check_config(const bf_config *, bf_findings *);
/* The connection, the schema, and the rights that a writer needs. */
void bf_check_database(const bf_db_options *, bf_findings *);
/* On the source's thread. With a folder, the replies are saved in its subfolder of the source's name. */
void bf_check_source(const bf_source *, bf_client *, const char *folder, bf_findings *);

/* ---- save.c ---- */

/* Replies as files that import reads. */

/* Writes the body below the folder, under the task's key, for the owner's eyes only. */
BF_MUST_CHECK bool bf_save_reply(const char *folder, const bf_task *, bf_bytes body, bf_error *);
/* With its parents. */
BF_MUST_CHECK bool bf_make_folder(const char *path, bf_error *);
