/* A circuit breaker, which tells a source that is down from a few benchmarks or one endpoint that fail.
 *
 * Once a request has failed for good, every second one is a probe: the first of a scope far down the queue.
 * The others go on in order, and so reach the failing scopes' other endpoints. Any success ends the probing.
 */
#include "private.h"

enum { LEAST_SLOTS = 4, PROBES = 4, EXHAUSTED_UNTIL_DISTRUST = 3 };

static size_t place_of(int stage) {
  return (size_t)stage % BF_BREAKER_STAGES;
}

int bf_breaker_slots(const bf_breaker *breaker) {
  if (breaker->probes >= PROBES)
    return 0;
  return LEAST_SLOTS + breaker->extra_slots;
}

void bf_breaker_sent(bf_breaker *breaker, bool is_probe) {
  breaker->probes += is_probe;
  breaker->probe_is_next = breaker->is_probing && !is_probe;
}

void bf_breaker_succeeded(bf_breaker *breaker, int stage) {
  breaker->extra_slots = BF_MIN(breaker->extra_slots + 1, BF_MOST_REQUESTS_AT_ONCE - LEAST_SLOTS);
  breaker->successes++;
  breaker->is_probing = breaker->probe_is_next = false;
  breaker->probes = breaker->exhausted[place_of(stage)] = 0;
}

void bf_breaker_retried(bf_breaker *breaker) {
  breaker->extra_slots /= 2;
}

void bf_breaker_gave_up(bf_breaker *breaker, int stage, bf_fetch_outcome outcome) {
  breaker->extra_slots /= 2;
  breaker->is_probing = true;
  breaker->exhausted[place_of(stage)] += outcome == BF_FETCH_TRANSIENT;
}

bool bf_breaker_distrusts(const bf_breaker *breaker, int stage) {
  return breaker->exhausted[place_of(stage)] >= EXHAUSTED_UNTIL_DISTRUST;
}
