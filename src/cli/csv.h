/* CSV that a spreadsheet opens as it is meant: UTF-8 with a byte order mark, CRLF, and no formulas. */
#pragma once

#include <jansson.h>

/* The columns end with NULL. */
void bf_print_csv_heading(const char *const *columns);
/* Nested values are written as JSON. */
void bf_print_csv_row(const char *const *columns, const json_t *row);
