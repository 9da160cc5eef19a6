/* Opens libpq connections, and words their errors. */
#pragma once

#include "db/db.h"

PGconn *bf_db_connect(const bf_db_options *, bf_error *);
/* libpq's message on one line. */
void bf_db_set_error(bf_error *, bf_error_kind, const char *message);
