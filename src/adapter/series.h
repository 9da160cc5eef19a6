/* For a source that measures the same solutions again and again.
 *
 * A series is one solution's results on one benchmark, shape and GPU. Each result has a time, and their
 * external ids differ only in that. All are kept, the newest is ranked, and the core reports one that is
 * slower than the one before. A bf_timing joins its series with `in_series`. */
#pragma once

#include "adapter/core.h"

enum { BF_LONGEST_TIMED_BENCHMARK = 140 };

/* The external id of a result, such as timing/mine/3fa1…/2026-10-01T01:00:00.000Z. `series` is a digest of
 * all that tells the series apart, the source's name included. */
const char *bf_series_id(bf_arena *, const char *solution, bf_digest series, bf_time);
bf_digest bf_timing_series(const bf_timing *, const char *source);

/* ---- For the core ---- */

/* What the ids of a series start with, or NULL for an id outside any. They sort by time. */
const char *bf_series_of(bf_arena *, const char *external_id);
/* The row of a timing, at another time and with other figures. */
bf_mapped_row bf_timing_again(bf_arena *, const bf_mapped_row *, bf_time, int64_t latency_ns,
                              bf_digest implementation);
/* A new object with what a person would know the run by: `solution`, `gpu`, `shape` and `version`. */
json_t *bf_describe_run(const bf_mapped_run *);
/* A new string with the version in an implementation's body, or NULL. */
json_t *bf_version_in(const char *implementation);
