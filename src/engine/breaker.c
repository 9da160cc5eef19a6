#include "engine/breaker.h"

enum { LEAST_SLOTS = 4, TRIP_ATTEMPTS = 24, TRIP_SCOPES = 8, DENIALS_THAT_TRIP = 3 };

int bf_breaker_slots(const bf_breaker *breaker) {
  return LEAST_SLOTS + breaker->extra_slots;
}

void bf_breaker_succeeded(bf_breaker *breaker) {
  *breaker =
      (bf_breaker){.extra_slots = BF_MIN(breaker->extra_slots + 1, BF_MOST_REQUESTS_AT_ONCE - LEAST_SLOTS)};
}

void bf_breaker_failed(bf_breaker *breaker, bf_fetch_outcome outcome, bool opens_scope, bool final) {
  int weight = outcome == BF_FETCH_DENIED ? TRIP_ATTEMPTS / DENIALS_THAT_TRIP : 1;
  breaker->extra_slots /= 2;
  breaker->attempts += weight;
  breaker->scopes += opens_scope ? weight : 0;
  breaker->gave_up_on_one |= final;
}

/* Many scopes, since one endpoint that fails for every benchmark still leaves the others worth reading. */
bool bf_breaker_is_tripped(const bf_breaker *breaker) {
  return breaker->gave_up_on_one && breaker->attempts >= TRIP_ATTEMPTS && breaker->scopes >= TRIP_SCOPES;
}
