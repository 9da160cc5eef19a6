/* The range in which a source's figures must lie. The sink checks all that any adapter emits against it, so
 * that no later sum or quotient can overflow, here or in the database. */
#include "adapter/core.h"

#include <string.h>

#define SMALLEST 1e-30
#define LARGEST 1e30

bool bf_is_plausible(const char *name, double figure) {
  size_t length = strlen(name);
  bool is_time = length > 3 && strcmp(name + length - 3, "_ms") == 0;
  if (isnan(figure))
    return true;
  bool has_usual_size = figure == 0 || (fabs(figure) >= SMALLEST && fabs(figure) <= LARGEST);
  return has_usual_size && (!is_time || bf_nanoseconds(fabs(figure)) != BF_NONE);
}

static bool check(const char *name, double figure, bf_error *error) {
  return bf_is_plausible(name, figure) ||
         BF_FAIL(error, BF_ERROR_INVALID, "%.100s is outside the plausible range: %g", name, figure);
}

bool bf_check_figures(double score, const json_t *metrics, bf_error *error) {
  const char *name;
  json_t *value;
  json_object_foreach ((json_t *)metrics, name, value)
    if (json_is_number(value) && !check(name, json_number_value(value), error))
      return false;
  return check("the score", score, error);
}

bool bf_check_bounds(bf_benchmark *benchmark, json_t *facts, bf_error *error) {
  bool is_fine =
      check("floor_ms", benchmark->floor_ms, error) && check("bound_ms", benchmark->bound_ms, error);
  BF_JSON_EACH (each, json_object_get(facts, "cases")) {
    if (bf_check_figures(NAN, each, error))
      continue;
    json_object_clear((json_t *)each);
    is_fine = false;
  }
  if (!is_fine)
    benchmark->bound_ms = NAN;
  if (!bf_is_plausible("floor_ms", benchmark->floor_ms))
    benchmark->floor_ms = NAN;
  return is_fine;
}
