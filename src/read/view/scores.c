#include "adapter/core.h"
#include "read/view/view.h"

#include <math.h>

static const struct {
  const char *name, *shown;
  double nanoseconds;
} time_units[] = {{"s", "s", 1e9}, {"ms", "ms", 1e6}, {"us", "µs", 1e3}, {"ns", "ns", 1}};

/* NAN unless the unit is one of time. */
static double nanoseconds_in(const char *unit) {
  for (size_t i = 0; i < BF_COUNT(time_units); i++)
    if (bf_text_equal(unit, time_units[i].name))
      return time_units[i].nanoseconds;
  return NAN;
}

const char *bf_score_unit(const json_t *object) {
  return bf_json_text(object, "score_unit");
}

bool bf_unit_is_time(const char *unit) {
  return !isnan(nanoseconds_in(unit));
}

static const char *quantity(bf_arena *arena, double number, int decimals, const char *unit) {
  if (bf_unit_is_time(unit))
    return bf_format_nanoseconds(arena, number * nanoseconds_in(unit));
  return isnan(number) ? NULL : BF_JOIN(arena, " ", bf_arena_format(arena, "%.*f", decimals, number), unit);
}

const char *bf_format_score(bf_arena *arena, const json_t *object, const char *key, const char *unit) {
  return quantity(arena, bf_json_number(object, key), 4, unit);
}

const char *bf_format_exact_time(bf_arena *arena, double time, const char *unit) {
  return bf_arena_format(arena, "%.3f µs", time * nanoseconds_in(unit) / 1e3);
}

static bool is_latency(double score, const char *unit, double latency_ns) {
  return fabs(score * nanoseconds_in(unit) - latency_ns) <= 1;
}

const char *bf_format_score_beside(bf_arena *arena, const json_t *object, const char *key,
                                   const char *latency_key, const char *unit) {
  bool repeats = is_latency(bf_json_number(object, key), unit, bf_json_number(object, latency_key));
  return repeats ? NULL : bf_format_score(arena, object, key, unit);
}

const char *bf_format_latency_beside(bf_arena *arena, const json_t *object, const char *unit) {
  double latency_ns = bf_json_number(object, "latency_ns");
  return is_latency(bf_json_number(object, "score"), unit, latency_ns)
             ? NULL
             : bf_format_nanoseconds(arena, latency_ns);
}

const char *bf_format_gap(bf_arena *arena, double gap, const char *unit) {
  return quantity(arena, gap, gap != 0 && fabs(gap) < 1e-4 ? bf_decimals_for(gap, 6) : 4, unit);
}

const char *bf_format_tick(bf_arena *arena, double value, double largest, const char *unit) {
  double scale = nanoseconds_in(unit);
  for (size_t i = 0; i < BF_COUNT(time_units); i++) {
    if (largest * scale >= time_units[i].nanoseconds) {
      value *= scale / time_units[i].nanoseconds;
      unit = time_units[i].shown;
      break;
    }
  }
  return BF_JOIN(arena, " ", bf_arena_format(arena, "%g", round(value * 1e6) / 1e6), unit);
}

/* A database may hold a source that this build has no adapter for. */
static const bf_display *display_of(const char *source) {
  static const bf_display plain;
  const bf_adapter *adapter = bf_adapter_named(source);
  return adapter && adapter->display ? adapter->display : &plain;
}

const bf_metric *bf_metrics_of(const char *source) {
  static const bf_metric none;
  const bf_metric *metrics = display_of(source)->metrics;
  return metrics ? metrics : &none;
}

const char *bf_format_metric(bf_arena *arena, const bf_metric *metric, const json_t *metrics) {
  const char *figure = quantity(arena, bf_json_number(metrics, metric->key), metric->decimals, metric->unit);
  if (!figure || !metric->out_of)
    return figure;
  const char *whole =
      quantity(arena, bf_json_number(metrics, metric->out_of), metric->decimals, metric->unit);
  return whole ? BF_JOIN(arena, "/", figure, whole) : NULL;
}

const char *bf_format_metrics(bf_arena *arena, const json_t *run) {
  json_t *left = json_deep_copy(bf_json_get(run, "metrics"));
  const char *line = NULL;
  for (const bf_metric *metric = bf_metrics_of(bf_json_text(run, "source")); metric->key; metric++) {
    const char *figure = bf_format_metric(arena, metric, left);
    if (!figure)
      continue;
    json_object_del(left, metric->key);
    json_object_del(left, metric->out_of);
    if (!metric->hidden)
      line = BF_JOIN(arena, " · ", line, BF_JOIN(arena, "", metric->prefix, figure, metric->suffix));
  }
  line = BF_JOIN(arena, " · ", line, bf_format_list(arena, left, " · "));
  json_decref(left);
  return line;
}

const char *bf_format_changed_metrics(bf_arena *arena, const json_t *object) {
  const char *text = NULL, *metric;
  json_t *values;
  json_object_foreach (bf_json_get(object, "changed_metrics"), metric, values) {
    text = BF_JOIN(arena, ", ", text,
                   bf_arena_format(arena, "%s from %s to %s", metric,
                                   bf_format_or(bf_format_value(arena, json_array_get(values, 0)), "none"),
                                   bf_format_or(bf_format_value(arena, json_array_get(values, 1)), "none")));
  }
  return text;
}

const char *bf_explain_metrics(bf_arena *arena, const json_t *run) {
  const char *text = NULL;
  for (const bf_metric *metric = bf_metrics_of(bf_json_text(run, "source")); metric->key; metric++)
    if (bf_json_get(bf_json_get(run, "metrics"), metric->key))
      text = BF_JOIN(arena, " ", text, metric->about);
  return text;
}

const char *bf_explain_ranks(bf_arena *arena, const json_t *document) {
  return BF_JOIN(arena, " ",
                 "The official rank is the source's: each entrant's best result, by score. The latency rank "
                 "goes by latency alone.",
                 display_of(bf_json_text(document, "source"))->about_ranks);
}
