/* The arithmetic of derived axes: integers, names, + - * // % and parentheses. Division and remainder
 * round down, as in Python. */
#pragma once

#include "base/base.h"

#include <stdint.h>

typedef bool (*bf_name_resolver)(void *context, bf_bytes name, int64_t *value, bf_error *);

/* Fails on bad syntax, a division by zero, and any value past 2^53. */
BF_MUST_CHECK bool bf_expression_evaluate(const char *text, bf_name_resolver, void *context, int64_t *value,
                                          bf_error *);
