/* Which stretches of a listing have been read. What lies between them may be lost. */
#pragma once

#include "adapter/adapter.h"

/* Disjoint and ascending. */
typedef BF_LIST(bf_range) bf_coverage;

/* Joins the ranges that the new one touches. Returns whether that covers more than before. */
bool bf_coverage_add(bf_coverage *, bf_arena *, bf_range);
/* The highest range that starts below an ordinal and has a hole under it, or NULL. */
const bf_range *bf_coverage_above_hole(const bf_coverage *, int64_t below);
