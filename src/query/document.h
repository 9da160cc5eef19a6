/* Statements that answer with JSON. Text, JSON and HTML are all made from such documents. */
#pragma once

#include "db/db.h"

/* Runs a statement that returns one row with one JSON value. The caller owns the result. NULL on an error;
 * no row, or SQL's NULL, gives JSON's null. */
json_t *bf_query_document(bf_db *, const char *sql, bf_params *, bf_error *);

/* Gets each row, borrowed. Returning false ends the statement early, and closes the connection. */
typedef bool (*bf_row_visitor)(void *context, json_t *row);
/* Streams a statement that returns one JSON value per row. */
BF_MUST_CHECK bool bf_query_rows(bf_db *, const char *sql, bf_params *, bf_row_visitor, void *context,
                                 bf_error *);

/* Every statement until bf_db_end sees the same data. Works on a standby. */
BF_MUST_CHECK bool bf_query_begin_snapshot(bf_db *, bf_error *);
