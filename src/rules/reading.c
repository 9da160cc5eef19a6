/* What a reading may change, which of two is newer, and the counts of what came of readings. */
#include "private.h"

#include <stdio.h>
#include <string.h>

bool bf_reading_is_live(const bf_reading *reading) {
  return reading->origin == BF_POLLED && !reading->replayed;
}

bool bf_reading_covers(const bf_reading *reading, bf_time observed_at) {
  return observed_at == BF_NONE || bf_period_contains(reading->period, observed_at);
}

int bf_compare_reading(const bf_reading *reading, bf_time at, bool from_catalog) {
  bool is_catalog = reading->origin == BF_CATALOG;
  if (at != BF_NONE && is_catalog != from_catalog)
    return BF_COMPARE(from_catalog, is_catalog);
  if (reading->effective_at == at && (reading->origin == BF_POLLED || reading->origin == BF_IMPORTED_UNDATED))
    return -1;
  return BF_COMPARE(reading->effective_at, at);
}

static void count_reason(bf_tally *tally, const char *reason, int64_t count) {
  for (bf_skip_count *skip = tally->skips; skip < tally->skips + BF_MAX_SKIP_REASONS; skip++) {
    if (!skip->count)
      snprintf(skip->reason, sizeof skip->reason, "%s", reason);
    if (strncmp(skip->reason, reason, sizeof skip->reason - 1) == 0) {
      skip->count += count;
      return;
    }
  }
}

void bf_tally_skip(bf_tally *tally, const char *reason, int64_t count) {
  tally->skipped += count;
  count_reason(tally, reason, count);
}

void bf_tally_add(bf_tally *tally, const bf_tally *more) {
  tally->added += more->added;
  tally->unchanged += more->unchanged;
  tally->superseded += more->superseded;
  tally->retracted += more->retracted;
  tally->reinstated += more->reinstated;
  tally->held += more->held;
  tally->skipped += more->skipped;
  tally->rejected += more->rejected;
  tally->left_out += more->left_out;
  tally->standings += more->standings;
  for (size_t i = 0; i < BF_MAX_SKIP_REASONS && more->skips[i].count; i++)
    count_reason(tally, more->skips[i].reason, more->skips[i].count);
}
