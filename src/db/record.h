/* Reads one row of a result, column after column. NULL reads as NULL, BF_NONE, NAN, false or no digest.
 * Results are binary: cast numeric, arrays and the like to a type below in the statement. */
#pragma once

#include "base/time.h"
#include "manifest/digest.h"

#include <libpq-fe.h>

typedef struct {
  const PGresult *result;
  int row, column;
} bf_record;

/* text, json or jsonb. Borrowed until the row's callback returns, as are bytes. */
const char *bf_record_text(bf_record *);
bf_bytes bf_record_bytes(bf_record *);
/* smallint, integer or bigint. */
int64_t bf_record_integer(bf_record *);
double bf_record_number(bf_record *);
bool bf_record_boolean(bf_record *);
bf_time bf_record_time(bf_record *);
bf_digest bf_record_digest(bf_record *);
