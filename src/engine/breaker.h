/* Tells a source that is down from a few benchmarks that fail, and slows down while it is unclear. */
#pragma once

#include "fetch/fetch.h"

enum { BF_MOST_REQUESTS_AT_ONCE = 16 };

/* Zeroed is a fresh start. The counts are since the last success. */
typedef struct {
  int extra_slots;
  int attempts, scopes;
  bool gave_up_on_one;
} bf_breaker;

int bf_breaker_slots(const bf_breaker *);
void bf_breaker_succeeded(bf_breaker *);
/* `opens_scope`: the first request of its scope. `final`: it will not be tried again. */
void bf_breaker_failed(bf_breaker *, bf_fetch_outcome, bool opens_scope, bool final);
bool bf_breaker_is_tripped(const bf_breaker *);
