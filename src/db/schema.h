/* The schema's version: the number of migrations from schema/ that a database has had. */
#pragma once

#include "db/db.h"

int64_t bf_schema_latest(void);
/* Zero for an empty database. One from a newer release is an error. */
BF_MUST_CHECK bool bf_schema_version(bf_db *, int64_t *version, bf_error *);
/* Applies what is missing in one transaction, under a lock. `found` gets the version before. */
BF_MUST_CHECK bool bf_schema_migrate(bf_db *, int64_t *found, bf_error *);
/* Opens a database that is already at the latest version, for commands that do not migrate. */
bf_db *bf_schema_open(const bf_db_options *, bf_error *);
