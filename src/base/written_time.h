/* Times as people and their programs write them in files. */
#pragma once

#include "base/base.h"

/* ISO 8601, a date that starts with its year or names its month, or the seconds, milliseconds, microseconds
 * or nanoseconds since 1970. UTC unless it has a zone. Day and month never stand as two numbers before the
 * year, since they could be swapped. */
BF_MUST_CHECK bool bf_time_read_written(const char *text, bf_time *, bf_error *);
