#include "rules/rules.h"

bf_time bf_catalog_time(bf_time published_at) {
  return published_at / 1000;
}

bool bf_is_catalog_time(bf_time time) {
  return time != BF_NONE && time < 365 * BF_DAY;
}
