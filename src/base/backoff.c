#include "base/base.h"

bf_duration bf_backoff(bf_duration first, int64_t failures, bf_duration limit) {
  bf_duration delay = first;
  for (; failures > 1 && delay < limit; failures--)
    delay *= 2;
  return BF_MAX(first, BF_MIN(delay, limit));
}
