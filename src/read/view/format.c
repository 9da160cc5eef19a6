/* Figures, dates and lists as people read them, and the templates that put them into phrases. */
#include "manifest/manifest.h"
#include "private.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONGEST_ID_SHOWN = 32, SHORT_DIGEST = 23, LONGEST_BRIEF = 300, MOST_DIFFERENCES_NAMED = 4 };

/* ---- Joining text ---- */

static void add_part(bf_buffer *out, const char *separator, const char *part) {
  if (part && out->size)
    bf_buffer_text(out, separator);
  if (part)
    bf_buffer_text(out, part);
}

static const char *finish(bf_buffer *text, bf_arena *arena) {
  const char *whole = bf_buffer_finish(text, arena);
  return *whole ? whole : NULL;
}

const char *bf_format_join(bf_arena *arena, const char *separator, const char *const *parts, size_t count) {
  bf_buffer text = {0};
  for (size_t i = 0; i < count; i++)
    add_part(&text, separator, parts[i]);
  return finish(&text, arena);
}

const char *bf_format_sentence(bf_arena *arena, const char *text) {
  const char *plain = bf_without_links(arena, text);
  if (plain && *plain && strchr(".!?", plain[strlen(plain) - 1]))
    return text;
  return bf_phrase(arena, NULL, "%s.", text);
}

const char *bf_format_count(bf_arena *arena, int64_t count, const char *noun) {
  if (count == BF_NONE)
    return NULL;
  return bf_arena_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *bf_format_names(bf_arena *arena, const char *const *names, size_t named, int64_t count) {
  bf_buffer text = {0};
  for (int64_t i = 0; i < BF_MIN((int64_t)named, count); i++)
    add_part(&text, i == count - 1 ? " and " : ", ", names[i]);
  if (text.size && count > (int64_t)named)
    bf_buffer_format(&text, " and %" PRId64 " more", count - (int64_t)named);
  return finish(&text, arena);
}

const char *bf_format_value(bf_arena *arena, const json_t *value) {
  if (json_is_null(value))
    return NULL;
  if (json_is_string(value))
    return bf_arena_text(arena, json_string_value(value));
  return bf_canonical_text(arena, value);
}

const char *bf_format_list(bf_arena *arena, const json_t *values, const char *separator) {
  bf_buffer text = {0};
  const char *key;
  json_t *value;
  BF_JSON_EACH (item, values)
    add_part(&text, separator, bf_format_value(arena, item));
  json_object_foreach ((json_t *)values, key, value)
    add_part(&text, separator, BF_JOIN(arena, "=", key, bf_format_value(arena, value)));
  return finish(&text, arena);
}

/* ---- Links inside a sentence ---- */

/* These bytes are in no UTF-8 text, so no name from a source can pass for a link. */
#define LINK_START "\xFD"
#define LINK_TEXT "\xFE"
#define LINK_END "\xFF"

const char *bf_linked(bf_arena *arena, bf_cell cell) {
  if (!cell.text || !cell.link)
    return cell.text;
  return bf_arena_format(arena, LINK_START "%s" LINK_TEXT "%s" LINK_END, cell.link, cell.text);
}

bf_cell bf_take_words(bf_arena *arena, const char **rest) {
  bf_cell words = {0};
  const char *at = *rest;
  if (*at == *LINK_START) {
    size_t size = strcspn(++at, LINK_TEXT);
    words.link = bf_arena_copy(arena, at, size);
    at += size + (at[size] != '\0');
  }
  size_t size = strcspn(at, LINK_START LINK_END);
  words.text = bf_arena_copy(arena, at, size);
  *rest = at + size + (at[size] == *LINK_END);
  return words;
}

const char *bf_without_links(bf_arena *arena, const char *text) {
  if (!text || !strchr(text, *LINK_START))
    return text;
  bf_buffer plain = {0};
  while (*text)
    bf_buffer_text(&plain, bf_take_words(arena, &text).text);
  return bf_buffer_finish(&plain, arena);
}

/* ---- Latencies and scores ---- */

static const struct {
  const char *name, *shown;
  double nanoseconds;
} time_units[] = {{"s", "s", 1e9}, {"ms", "ms", 1e6}, {"us", "µs", 1e3}, {"ns", "ns", 1}};

double bf_nanoseconds_in(const char *unit) {
  for (size_t i = 0; i < BF_COUNT(time_units); i++)
    if (bf_text_equal(unit, time_units[i].name))
      return time_units[i].nanoseconds;
  return NAN;
}

bool bf_unit_is_time(const char *unit) {
  return !isnan(bf_nanoseconds_in(unit));
}

const char *bf_score_unit(const json_t *object) {
  return bf_json_text(object, "score_unit");
}

/* The largest unit in which a time is at least 1 after rounding. Microseconds reach down to 0.100. */
const char *bf_unit_for(double nanoseconds) {
  nanoseconds = fabs(nanoseconds);
  if (nanoseconds >= 999.95e6)
    return "s";
  if (nanoseconds >= 999.95e3)
    return "ms";
  return nanoseconds >= 100 || nanoseconds == 0 ? "us" : "ns";
}

const char *bf_format_time_in(bf_arena *arena, double nanoseconds, const char *unit, bool is_exact) {
  size_t i = 0;
  while (!bf_text_equal(unit, time_units[i].name))
    i++;
  if (fabs(nanoseconds) < 10 && time_units[i].nanoseconds == 1)
    return bf_arena_format(arena, "%.2g ns", nanoseconds);
  /* Latencies are stored whole. A score that is a time must read the same as its run. */
  double value = round(nanoseconds) / time_units[i].nanoseconds, size = fabs(value);
  int decimals = 0, to_the_nanosecond = (int)lround(log10(time_units[i].nanoseconds));
  if (is_exact)
    decimals = to_the_nanosecond;
  else if (size < 1 && size > 0)
    decimals = 2 - (int)floor(log10(size));
  else if (size < 9.995)
    decimals = 2;
  else if (size < 999.95)
    decimals = 1;
  return bf_arena_format(arena, "%.*f %s", BF_MIN(decimals, to_the_nanosecond), value, time_units[i].shown);
}

static const char *format_nanoseconds(bf_arena *arena, double nanoseconds) {
  if (isnan(nanoseconds))
    return NULL;
  return bf_format_time_in(arena, nanoseconds, bf_unit_for(nanoseconds), false);
}

/* The usual number of decimals, or as many more as it takes not to read as zero. */
static int decimals_for(double number, int usual) {
  if (number != 0 && fabs(number) < pow(10, -usual))
    return (int)ceil(-log10(fabs(number)));
  return usual;
}

const char *bf_format_share(bf_arena *arena, double part, double whole) {
  double percent = 100 * part / whole;
  if (!isfinite(percent))
    return NULL;
  return bf_arena_format(arena, "%.*f%%", decimals_for(percent, 1), percent);
}

const char *bf_format_lag(bf_arena *arena, double nanoseconds, double best) {
  if (!(nanoseconds > best))
    return NULL;
  return bf_phrase(arena, NULL, "+%s[ (%s)]", format_nanoseconds(arena, nanoseconds - best),
                   bf_format_share(arena, nanoseconds - best, best));
}

const char *bf_format_quantity(bf_arena *arena, double number, int decimals, const char *unit) {
  if (isnan(number))
    return NULL;
  if (bf_unit_is_time(unit))
    return format_nanoseconds(arena, number * bf_nanoseconds_in(unit));
  return BF_JOIN(arena, " ", bf_arena_format(arena, "%.*f", decimals, number), unit);
}

const char *bf_format_score(bf_arena *arena, const json_t *object, const char *unit) {
  return bf_format_quantity(arena, bf_json_number(object, "score"), 4, unit);
}

bool bf_score_is_latency(const json_t *object, const char *unit) {
  double score_ns = bf_json_number(object, "score") * bf_nanoseconds_in(unit);
  return fabs(score_ns - bf_json_number(object, "latency_ns")) <= 1;
}

const char *bf_format_score_beside(bf_arena *arena, const json_t *object, const char *unit) {
  return bf_score_is_latency(object, unit) ? NULL : bf_format_score(arena, object, unit);
}

const char *bf_format_latency_beside(bf_arena *arena, const json_t *object, const char *unit) {
  return bf_score_is_latency(object, unit) ? NULL : bf_phrase(arena, object, "{latency_ns:ns}");
}

const char *bf_format_gap(bf_arena *arena, double gap, const char *unit) {
  if (gap != 0 && fabs(gap) < 1e-4)
    return bf_format_quantity(arena, gap, decimals_for(gap, 6), unit);
  return bf_format_quantity(arena, gap, 4, unit);
}

const char *bf_format_axis_value(bf_arena *arena, double value, double largest, const char *unit) {
  double scale = bf_nanoseconds_in(unit);
  for (size_t i = 0; i < BF_COUNT(time_units); i++) {
    if (largest * scale >= time_units[i].nanoseconds) {
      value *= scale / time_units[i].nanoseconds;
      unit = time_units[i].shown;
      break;
    }
  }
  return BF_JOIN(arena, " ", bf_arena_format(arena, "%g", round(value * 1e6) / 1e6), unit);
}

const char *bf_format_duration(bf_arena *arena, bf_duration length) {
  if (length < BF_MINUTE)
    return NULL;
  if (length < 2 * BF_HOUR)
    return bf_format_count(arena, length / BF_MINUTE, "minute");
  if (length < 2 * BF_DAY)
    return bf_format_count(arena, length / BF_HOUR, "hour");
  return bf_format_count(arena, length / BF_DAY, "day");
}

/* ---- Runs and workloads ---- */

const char *bf_format_run(bf_arena *arena, const char *external_id, const char *digest) {
  if (external_id && strlen(external_id) <= LONGEST_ID_SHOWN)
    return external_id;
  return digest ? bf_arena_format(arena, "%.*s", SHORT_DIGEST, digest) : NULL;
}

const char *bf_format_platform(bf_arena *arena, const json_t *object) {
  return BF_JOIN(arena, " · ", bf_json_text(object, "gpu"), bf_phrase(arena, object, "stack {stack}"));
}

const char *bf_format_shape(bf_arena *arena, const json_t *shape) {
  bf_buffer text = {0};
  for (char *rest = bf_arena_text(arena, json_string_value(shape)); rest;)
    add_part(&text, ", ", strsep(&rest, ","));
  return finish(&text, arena);
}

json_t *bf_varying_axes(const json_t *cases, const json_t *axes) {
  json_t *varying = json_object(), *value;
  const char *name;
  json_object_foreach ((json_t *)axes, name, value)
    BF_JSON_EACH (each, cases)
      if (!json_equal(value, bf_json_get(bf_json_get(each, "axes"), name))) {
        json_object_set(varying, name, value);
        break;
      }
  return varying;
}

const char *bf_format_varying_axes(bf_arena *arena, const json_t *cases, const json_t *axes) {
  json_t *varying = bf_varying_axes(cases, axes);
  const char *text = bf_format_list(arena, varying, ", ");
  json_decref(varying);
  return text;
}

/* The end of a path names a condition well enough: triton, for environment.software.libraries.triton. */
static const char *name_difference(bf_arena *arena, const json_t *group, const char *path,
                                   const char *value) {
  static const char *const starts[] = {"environment.", "software.", "libraries.", "protocol.",
                                       "workload.",    "scalars.",  "tensors."};
  if (bf_text_equal(path, "gpu"))
    return bf_text_or(value, "no");
  if (value && bf_text_equal(value, bf_json_text(group, "stack")))
    return bf_phrase(arena, NULL, "stack %s", value);
  for (size_t i = 0; i < BF_COUNT(starts); i++)
    if (bf_text_starts_with(path, starts[i]))
      path += strlen(starts[i]);
  if (!value)
    return bf_phrase(arena, NULL, "no %s", path);
  return bf_phrase(arena, NULL, "%s %s", path, value);
}

const char *bf_format_differences(bf_arena *arena, const json_t *ranking) {
  json_t *differences = bf_json_get(ranking, "differs_in"), *value;
  const char *text = NULL, *path;
  int64_t count = 0;
  json_object_foreach (differences, path, value)
    if (++count <= MOST_DIFFERENCES_NAMED)
      text = BF_JOIN(arena, ", ", text, name_difference(arena, ranking, path, bf_format_value(arena, value)));
  if (count <= MOST_DIFFERENCES_NAMED)
    return text;
  return BF_JOIN(arena, ", and ", text,
                 bf_format_count(arena, count - MOST_DIFFERENCES_NAMED, "more difference"));
}

/* ---- Templates ---- */

static const char *format_time(bf_arena *arena, bf_time time, const char *format) {
  if (time == BF_NONE)
    return NULL;
  if (bf_text_equal(format, "ago"))
    return bf_text_or(bf_phrase(arena, NULL, "%s ago", bf_format_duration(arena, bf_time_now() - time)),
                      "just now");
  bf_time_text full = bf_time_format(time, 0);
  if (bf_text_equal(format, "day"))
    return bf_arena_format(arena, "%.10s", full.text);
  if (bf_text_equal(format, "minute"))
    return bf_arena_format(arena, "%.10s %.5s UTC", full.text, full.text + 11);
  return bf_arena_text(arena, full.text);
}

static const char *format_brief(bf_arena *arena, const char *text) {
  bf_buffer words = {0};
  for (char *rest = bf_arena_text(arena, text), *word; (word = strsep(&rest, " \t\r\n"));)
    if (*word)
      add_part(&words, " ", word);
  const char *line = finish(&words, arena);
  if (!line || bf_text_length(line) <= LONGEST_BRIEF)
    return line;
  return bf_arena_format(arena, "%.*s…", (int)bf_text_prefix_characters(line, LONGEST_BRIEF), line);
}

/* The formats that a template may name. */
static const char *format_as(bf_arena *arena, const json_t *value, const char *format) {
  /* 2026-07-05; the same with 17:49 UTC; as the log has it; 5 minutes ago */
  if (bf_text_is_one_of(format, "day minute second ago"))
    return format_time(arena, bf_json_as_time(value), format);
  if (bf_text_equal(format, "ns")) /* a latency that the document has in this unit: 319.4 µs */
    return format_nanoseconds(arena, bf_json_as_number(value));
  if (bf_text_equal(format, "ms"))
    return format_nanoseconds(arena, bf_json_as_number(value) * 1e6);
  if (bf_text_equal(format, "digest")) /* its start */
    return bf_format_run(arena, NULL, json_string_value(value));
  if (bf_text_equal(format, "shape")) /* batch=8, length=1024 */
    return bf_format_shape(arena, value);
  if (bf_text_equal(format, "list"))
    return bf_format_list(arena, value, ", ");
  if (bf_text_equal(format, "brief")) /* the start of a long text, on one line */
    return format_brief(arena, json_string_value(value));
  if (*format != '#')
    abort();
  if (json_is_array(value))
    return bf_format_count(arena, (int64_t)json_array_size(value), format + 1);
  return bf_format_count(arena, bf_json_as_integer(value), format + 1);
}

/* Reads what follows a `{`, and moves past the `}`. */
static const char *fill_member(bf_arena *arena, const json_t *object, const char **at) {
  size_t path_size = strcspn(*at, ":?}"), size = strcspn(*at, "}");
  char *path = bf_arena_copy(arena, *at, size), sign = path[path_size];
  *at += size + 1;
  path[path_size] = '\0';
  const json_t *value = bf_json_at(object, path);
  if (sign == ':')
    return format_as(arena, value, path + path_size + 1);
  if (sign == '?')
    return value && !json_is_false(value) ? "" : NULL;
  return bf_format_value(arena, value);
}

/* Reads up to the end of the template, or of the optional part that `*at` is in. */
static const char *fill_part(bf_arena *arena, const json_t *object, const char **at, va_list *arguments) {
  bf_buffer out = {0};
  bool is_whole = true;
  while (**at && **at != ']') {
    char next = *(*at)++;
    const char *text = (char[]){next, '\0'};
    if (next == '{') {
      text = fill_member(arena, object, at);
    } else if (next == '[') {
      text = bf_text_or(fill_part(arena, object, at, arguments), "");
      ++*at;
    } else if (next == '%') {
      if (!arguments || *(*at)++ != 's')
        abort();
      text = va_arg(*arguments, const char *);
    }
    is_whole &= text != NULL;
    add_part(&out, "", text);
  }
  const char *filled = finish(&out, arena);
  return is_whole ? filled : NULL;
}

const char *bf_fill(bf_arena *arena, const json_t *object, const char *template) {
  return fill_part(arena, object, &template, NULL);
}

const char *bf_phrase(bf_arena *arena, const json_t *object, const char *template, ...) {
  va_list arguments;
  va_start(arguments, template);
  const char *text = fill_part(arena, object, &template, &arguments);
  va_end(arguments);
  return text;
}

const char *bf_format_changed_metrics(bf_arena *arena, const json_t *object) {
  const char *text = NULL, *metric;
  json_t *values;
  json_object_foreach (bf_json_get(object, "changed_metrics"), metric, values) {
    const char *was = bf_text_or(bf_format_value(arena, json_array_get(values, 0)), "none");
    const char *is = bf_text_or(bf_format_value(arena, json_array_get(values, 1)), "none");
    text = BF_JOIN(arena, ", ", text, bf_arena_format(arena, "%s from %s to %s", metric, was, is));
  }
  return text;
}
