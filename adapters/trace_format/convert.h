/* The conversions that KernelIndex applies to the trace format, which FlashInfer-Bench and SOL-ExecBench
 * share. Text results live in the arena. */
#pragma once

#include "adapter/runs.h"

/* Lower case with single hyphens, at most 100 characters. May be empty. */
const char *bf_kebab(bf_arena *, const char *text);
/* The same for a manifest's name, which must not be empty. */
const char *bf_name_part(bf_arena *, const char *text);
const char *bf_token(bf_arena *, const char *text);
const char *bf_argument_name(bf_arena *, const char *text);
const char *bf_lower_case(bf_arena *, const char *text);
const char *bf_dtype(bf_arena *, const char *text);

typedef struct {
  const char *product, *architecture;
} bf_hardware;

bf_hardware bf_hardware_of(bf_arena *, const char *name);
json_t *bf_hardware_json(bf_hardware);

/* Cut to milliseconds. */
json_t *bf_instant(bf_time);
/* BF_NONE unless the result is an integer that JSON holds exactly. */
int64_t bf_nanoseconds(double milliseconds);
/* Adds text to a sorted array without repeats. */
void bf_set_add(json_t *set, const char *text);
