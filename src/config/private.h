#pragma once

#include "config/config.h"

/* Splits INI text into sections and keys. inih does not report a section without keys, which here enables a
 * source. */

typedef struct {
  int number;
  const char *section; /* set for a [section] line, and then the others are NULL */
  const char *key, *value;
} bf_ini_line;

typedef BF_LIST(bf_ini_line) bf_ini;

/* The result lives in the arena. On failure the last line in it is the one that is wrong. */
BF_MUST_CHECK bool bf_ini_parse(bf_arena *, bf_bytes text, bf_ini *, bf_error *);
