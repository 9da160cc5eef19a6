/* Charts, worked out for the SVG template: steps of scores or ranks over time, and plots of latencies.
 * Positions are percentages, so that a chart fits any width and its text stays legible. */
#include "private.h"

#include <math.h>

enum { TIME_LABELS = 4, VALUE_STEPS = 5, LINES_APART_PX = 4, LABEL_HEIGHT_PERCENT = 9 };

typedef struct {
  bf_time start, end;
  double top, bottom, step; /* the values at the edges, and between grid lines */
} frame;

void bf_chart_add_line(bf_sheet *sheet, bf_chart *chart, bf_chart_line line, const json_t *periods,
                       bf_time end) {
  bf_arena *arena = &sheet->arena;
  BF_JSON_EACH (each, periods) {
    bf_chart_step step = {
        bf_json_time(each, "from"), bf_json_time(each, "to"),
        bf_json_number(each, chart->of_ranks ? "rank" : "score"),
        BF_JOIN(arena, " · ", bf_json_text(each, "participant"), bf_phrase(arena, each, "rank {rank}"),
                bf_format_score(arena, each, chart->unit), bf_phrase(arena, each, "{from:minute}"))};
    if (step.to == BF_NONE)
      step.to = bf_json_time(json_array_get(periods, each_index + 1), "from");
    if (step.to == BF_NONE || step.to > end)
      step.to = end;
    if (step.from != BF_NONE && step.from <= end && isfinite(step.value))
      BF_PUSH(arena, line.steps, step);
  }
  if (line.steps.count)
    BF_PUSH(arena, chart->lines, line);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
  double power = pow(10, floor(log10(least))), factor = least / power;
  static const double factors[] = {1, 2, 5};
  for (size_t i = 0; i < BF_COUNT(factors); i++)
    if (factor <= factors[i])
      return power * factors[i];
  return power * 10;
}

static frame frame_of(const bf_chart *chart) {
  frame box = {BF_NEVER, BF_NONE};
  double low = INFINITY, high = -INFINITY;
  BF_EACH (line, chart->lines) {
    BF_EACH (step, line->steps) {
      box = (frame){BF_MIN(box.start, step->from), BF_MAX(box.end, step->to)};
      low = fmin(low, step->value);
      high = fmax(high, step->value);
    }
  }
  /* A mark widens the frame only while the lines keep a third of the height, or are flat anyway. */
  double reach = high > low ? 1.01 * (high - low) : INFINITY, lowest = low - reach, highest = high + reach;
  BF_JSON_EACH (mark, chart->marks) {
    double score = bf_json_number(mark, "score");
    if (score >= lowest && score <= highest) {
      low = fmin(low, score);
      high = fmax(high, score);
    }
  }
  box.start = BF_MIN(box.start, box.end - (TIME_LABELS - 1) * BF_MINUTE);
  if (chart->of_ranks) {
    box.step = round_step(fmax(1, (high - 1) / VALUE_STEPS));
    box.top = 1;
    box.bottom = 1 + box.step * fmax(2, ceil((high - 1) / box.step));
  } else {
    double finest = chart->unit && high > 0 ? high / 100 : 0.01;
    box.step = round_step(fmax(finest, (high - low) / VALUE_STEPS));
    box.top = box.step * ceil(high / box.step);
    box.bottom = fmin(box.step * floor(low / box.step), box.top - box.step);
  }
  return box;
}

static double x_of(const frame *box, bf_time time) {
  return 100 * (double)(time - box->start) / (double)(box->end - box->start);
}

static double y_of(const frame *box, double value) {
  return 100 * (value - box->top) / (box->bottom - box->top);
}

static json_t *percent(double position) {
  return json_sprintf("%.2f%%", position);
}

typedef struct {
  bf_buffer read, unread;
} paths;

static void draw_level(const frame *box, bf_buffer *path, bf_time from, bf_time to, double value) {
  bf_buffer_format(path, "M%.2f %.2fH%.2f", x_of(box, from), y_of(box, value), x_of(box, to));
}

/* The parts of a step in which the board was not read go into a path of their own. */
static void draw_step(const frame *box, const bf_chart_line *line, const bf_chart_step *step,
                      const bf_chart_step *next, paths *out) {
  bf_time drawn = step->from;
  bf_buffer *last = &out->read;
  BF_JSON_EACH (period, line->unread) {
    bf_time from = BF_MAX(drawn, bf_json_time(period, "from")),
            to = BF_MIN(step->to, bf_json_time(period, "to"));
    if (from >= to)
      continue;
    draw_level(box, &out->read, drawn, from, step->value);
    draw_level(box, &out->unread, from, to, step->value);
    last = &out->unread;
    drawn = to;
  }
  if (drawn < step->to || last == &out->read) {
    last = &out->read;
    draw_level(box, last, drawn, step->to, step->value);
  }
  if (next && next->from == step->to)
    bf_buffer_format(last, "V%.2f", y_of(box, next->value));
}

static json_t *draw_line(const frame *box, const bf_chart_line *line, const char *class) {
  paths drawn = {0};
  json_t *points = json_array();
  const bf_chart_step *first = line->steps.items, *last = first + line->steps.count - 1;
  BF_EACH (step, line->steps) {
    draw_step(box, line, step, step < last ? step + 1 : NULL, &drawn);
    if (step == first || step[-1].to != step->from || step[-1].value != step->value)
      json_array_append_new(points, json_pack("{so so ss*}", "x", percent(x_of(box, step->from)), "y",
                                              percent(y_of(box, step->value)), "label", step->label));
  }
  json_t *result = json_pack("{ss ss ss* ss* so}", "name", line->name, "class", class, "path",
                             drawn.read.data, "unread", drawn.unread.data, "points", points);
  bf_buffer_free(&drawn.read);
  bf_buffer_free(&drawn.unread);
  return result;
}

static void draw_lines(bf_arena *arena, const frame *box, const bf_chart *chart, json_t *figure) {
  json_t *lines = json_array();
  size_t number = 0;
  BF_EACH (line, chart->lines) {
    json_t *drawn = draw_line(box, line, bf_arena_format(arena, "line-%zu", ++number));
    /* Side by side, so that one does not hide another at the same rank. */
    double shift = 0;
    if (chart->of_ranks)
      shift = LINES_APART_PX * ((double)number - (double)(chart->lines.count + 1) / 2);
    json_object_set_new(drawn, "shift", json_sprintf("%g", shift));
    if (bf_json_get(drawn, "unread"))
      json_object_set_new(figure, "has_unread", json_true());
    json_array_append_new(lines, drawn);
  }
  json_object_set_new(figure, "lines", lines);
}

/* A mark outside the frame is only named. A label that would cover the last one goes to the other side. */
static void draw_marks(bf_arena *arena, const frame *box, const bf_chart *chart, json_t *figure) {
  json_t *marks = json_array(), *beyond = json_array();
  double last_at_start = INFINITY;
  BF_JSON_EACH (mark, chart->marks) {
    const char *name = bf_json_text(mark, "name"), *x = "1%", *anchor = "start";
    double score = bf_json_number(mark, "score"), y = y_of(box, score);
    if (y < -0.5 || y > 100.5) {
      const char *label =
          BF_JOIN(arena, " ", y < 0 ? "↑" : "↓", name, bf_format_gap(arena, score, chart->unit));
      json_array_append_new(beyond, json_pack("{ss}", "label", label));
      continue;
    }
    if (fabs(y - last_at_start) < LABEL_HEIGHT_PERCENT) {
      x = "99%";
      anchor = "end";
    } else {
      last_at_start = y;
    }
    json_array_append_new(
        marks, json_pack("{so ss ss ss}", "y", percent(y), "label", name, "x", x, "anchor", anchor));
  }
  json_object_update_new(figure, json_pack("{so so}", "marks", marks, "beyond", beyond));
}

static json_t *draw_grid(bf_arena *arena, const frame *box, const char *unit) {
  json_t *grid = json_array();
  long steps = lround(fabs(box->bottom - box->top) / box->step);
  for (long i = 0; steps > 0 && i <= BF_MIN(steps, 2L * VALUE_STEPS); i++) {
    double value = box->top + (box->bottom - box->top) * (double)i / (double)steps;
    json_array_append_new(grid, json_pack("{so ss}", "y", percent(y_of(box, value)), "label",
                                          bf_format_axis_value(arena, value, box->top, unit)));
  }
  return grid;
}

static json_t *draw_times(const frame *box) {
  static const char *const anchors[TIME_LABELS] = {"start", "middle", "middle", "end"};
  json_t *times = json_array();
  bool by_day = box->end - box->start >= TIME_LABELS * BF_DAY;
  for (int i = 0; i < TIME_LABELS; i++) {
    bf_time time = box->start + (box->end - box->start) * i / (TIME_LABELS - 1);
    bf_time_text full = bf_time_format(time, 0);
    json_t *label =
        by_day ? json_sprintf("%.10s", full.text) : json_sprintf("%.5s %.5s", full.text + 5, full.text + 11);
    json_array_append_new(
        times, json_pack("{so so ss}", "x", percent(x_of(box, time)), "label", label, "anchor", anchors[i]));
  }
  return times;
}

void bf_sheet_chart(bf_sheet *sheet, const bf_chart *chart) {
  if (!chart->lines.count)
    return;
  bf_sheet_section(sheet, chart->description);
  frame box = frame_of(chart);
  json_t *figure = json_pack("{ss so so}", "description", chart->description, "grid",
                             draw_grid(&sheet->arena, &box, chart->of_ranks ? NULL : chart->unit), "times",
                             draw_times(&box));
  draw_lines(&sheet->arena, &box, chart, figure);
  draw_marks(&sheet->arena, &box, chart, figure);
  bf_sheet_block(sheet, "chart", figure);
}

/* ---- Plots ---- */

enum { LOGARITHMIC_FROM = 10, LABEL_WIDTH_PERCENT = 14, LONGEST_MILESTONE = 12 };

/* An axis. One that spans a wide range of positive values is logarithmic. */
typedef struct {
  double low, high;
  bool is_logarithmic;
} scale;

static void widen(scale *axis, double value) {
  axis->low = fmin(axis->low, value);
  axis->high = fmax(axis->high, value);
  axis->is_logarithmic = axis->low > 0 && axis->high > LOGARITHMIC_FROM * axis->low;
}

static double position_on(const scale *axis, double value) {
  if (axis->is_logarithmic)
    return 100 * log(value / axis->low) / log(axis->high / axis->low);
  if (axis->high == axis->low)
    return 50;
  return 100 * (value - axis->low) / (axis->high - axis->low);
}

/* Widens the axis to round values, and returns their grid lines. */
static json_t *draw_latency_grid(bf_arena *arena, scale *axis) {
  if (!axis->is_logarithmic) {
    double step = round_step(axis->high / VALUE_STEPS);
    *axis = (scale){0, step * ceil(axis->high / step)};
    return draw_grid(arena, &(frame){.top = axis->high, .step = step}, "ns");
  }
  int first = (int)floor(log10(axis->low)), last = (int)ceil(log10(axis->high));
  *axis = (scale){pow(10, first), pow(10, last), true};
  json_t *grid = json_array();
  for (int power = first; power <= last; power++) {
    double value = pow(10, power);
    json_array_append_new(grid, json_pack("{so ss}", "y", percent(100 - position_on(axis, value)), "label",
                                          bf_format_axis_value(arena, value, value, "ns")));
  }
  return grid;
}

static const char *anchor_at(double x) {
  if (x < 1)
    return "start";
  return x > 99 ? "end" : "middle";
}

/* Both ends, and those of the longest line's sizes that have room. */
static json_t *draw_sizes(bf_arena *arena, const scale *axis, const bf_plot *plot) {
  bf_plot_line longest = {0};
  BF_EACH (line, plot->lines)
    if (line->points.count > longest.points.count)
      longest = *line;
  BF_LIST(double) sizes = {0};
  BF_PUSH(arena, sizes, axis->low);
  double last = 0;
  BF_EACH (point, longest.points) {
    double x = position_on(axis, point->x);
    if (axis->high > axis->low && x >= last + LABEL_WIDTH_PERCENT && x <= 100 - LABEL_WIDTH_PERCENT) {
      BF_PUSH(arena, sizes, point->x);
      last = x;
    }
  }
  if (axis->high > axis->low)
    BF_PUSH(arena, sizes, axis->high);
  json_t *labels = json_array();
  BF_EACH (size, sizes) {
    double x = position_on(axis, *size);
    json_array_append_new(labels, json_pack("{so so ss}", "x", percent(x), "label",
                                            json_sprintf("%.15g", *size), "anchor", anchor_at(x)));
  }
  return labels;
}

/* Each has a line. From the newest back, those that have room have their name too. */
static json_t *draw_milestones(bf_arena *arena, const scale *axis, const bf_plot_line *line) {
  json_t *milestones = json_array();
  double last_named = INFINITY;
  for (size_t i = line->points.count; i--;) {
    const char *name = line->points.items[i].milestone;
    double x = position_on(axis, line->points.items[i].x);
    if (!name)
      continue;
    name = bf_arena_copy(arena, name, bf_text_prefix_characters(name, LONGEST_MILESTONE));
    if (x > last_named - 2 * LABEL_WIDTH_PERCENT)
      name = NULL;
    else
      last_named = x;
    json_array_append_new(milestones, json_pack("{so ss* ss}", "x", percent(x), "label", name, "anchor",
                                                x < 100 - LABEL_WIDTH_PERCENT ? "start" : "end"));
  }
  return milestones;
}

static json_t *draw_points(const scale *across, const scale *up, const bf_plot_line *line, size_t number) {
  bf_buffer path = {0};
  json_t *points = json_array();
  BF_EACH (point, line->points) {
    double x = position_on(across, point->x), y = 100 - position_on(up, point->nanoseconds);
    bf_buffer_format(&path, "%c%.2f %.2f", path.size ? 'L' : 'M', x, y);
    json_array_append_new(points,
                          json_pack("{so so ss*}", "x", percent(x), "y", percent(y), "label", point->label));
  }
  json_t *drawn = json_pack("{ss so ss ss so}", "name", line->name, "class", json_sprintf("line-%zu", number),
                            "shift", "0", "path", bf_buffer_string(&path), "points", points);
  bf_buffer_free(&path);
  return drawn;
}

void bf_sheet_plot(bf_sheet *sheet, const bf_plot *plot) {
  bf_arena *arena = &sheet->arena;
  if (!plot->lines.items)
    return;
  scale across = {INFINITY, -INFINITY}, up = across;
  BF_EACH (line, plot->lines) {
    BF_EACH (point, line->points) {
      widen(&across, point->x);
      widen(&up, point->nanoseconds);
    }
  }
  json_t *labels;
  if (plot->is_over_time) {
    across = (scale){fmin(across.low, across.high - (double)((TIME_LABELS - 1) * BF_MINUTE)), across.high};
    labels = draw_times(&(frame){(bf_time)across.low, (bf_time)across.high});
  } else {
    labels = draw_sizes(arena, &across, plot);
  }
  json_t *grid = draw_latency_grid(arena, &up), *lines = json_array();
  BF_EACH (line, plot->lines)
    json_array_append_new(lines, draw_points(&across, &up, line, json_array_size(lines) + 1));
  bf_sheet_section(sheet, plot->description);
  bf_sheet_block(sheet, "chart",
                 json_pack("{ss so so so so}", "description", plot->description, "grid", grid, "times",
                           labels, "lines", lines, "milestones",
                           draw_milestones(arena, &across, plot->lines.items)));
}
