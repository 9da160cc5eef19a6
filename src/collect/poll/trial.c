#include "private.h"

enum { MOST_INCONCLUSIVE_TRIALS = 3 };

bool bf_trial_start(bf_trial *trial) {
  if (trial->state != BF_UNTRIED)
    return false;
  trial->state = BF_ON_TRIAL;
  return true;
}

void bf_trial_end(bf_trial *trial, bf_trial_result result) {
  trial->inconclusive += result == BF_TRIAL_INCONCLUSIVE;
  if (result == BF_TRIAL_PASSED)
    trial->state = BF_WORKS;
  else if (result == BF_TRIAL_FAILED || trial->inconclusive == MOST_INCONCLUSIVE_TRIALS)
    trial->state = BF_REFUSED;
  else
    trial->state = BF_UNTRIED;
}

void bf_trial_reopen(bf_trial *trial) {
  if (trial->state == BF_WORKS)
    trial->state = BF_UNTRIED;
}
