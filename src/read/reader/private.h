/* What reader.c needs of server.c. Every error names the server. */
#pragma once

#include "read/reader/reader.h"

json_t *bf_server_ask(const bf_reader *, const bf_question *, const bf_query *, bf_error *);
BF_MUST_CHECK bool bf_server_rows(const bf_reader *, const bf_question *, const bf_query *, bf_row_visitor,
                                  void *context, int64_t *cursor, bf_error *);
