/* Events as sentences. They are worded when read, so that old events gain from better wording. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* Gives each event in the array its `text`. */
void bf_add_sentences(json_t *events);
/* The error lists the kinds. */
BF_MUST_CHECK bool bf_check_event_kind(const char *kind, bf_error *);
