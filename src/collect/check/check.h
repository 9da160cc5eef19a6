/* `benchfeed check`: finds out whether polling would work, and stores nothing. It looks at the configuration,
 * at the database, and at a few replies of each source. Each of those gets a list of findings. */
#pragma once

#include "collect/ingest/ingest.h"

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
bool bf_findings_are_ok(const bf_findings *);

/* The settings in force with their origins, and whether the files that they name can be used. */
void bf_check_config(const bf_config *, bf_findings *);
/* Whether each target's source exists. One that is not configured is looked up in the database. */
void bf_check_sources_of_targets(const bf_config *, bool may_connect, bf_findings *);
/* The connection, the schema, and the rights that a writer needs. */
void bf_check_database(const bf_db_options *, bf_findings *);
/* On the source's thread. With a folder, the replies are saved in its subfolder of the source's name. */
void bf_check_source(const bf_source *, bf_client *, const char *folder, bf_findings *);

/* Makes that folder and its parents, for the owner alone. */
BF_MUST_CHECK bool bf_make_folder(const char *path, bf_error *);
