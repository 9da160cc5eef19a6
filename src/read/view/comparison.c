/* Two runs side by side: which is faster, or what keeps them from being compared. */
#include "private.h"

enum { MOST_FIELDS_SHOWN = 12 };

/* ---- The verdict ---- */

static const char *name_of(bf_arena *arena, const json_t *run) {
  const char *name = bf_text_or(bf_json_text(run, "solution"), bf_cell_of_run(arena, run).text);
  return bf_phrase(arena, run, "%s[ ({participant})]", name);
}

/* What a kernel author would name first when two runs do not compare. */
static const struct {
  const char *things, *template;
} plain_differences[] = {{"benchmarks", "{benchmark}"},
                         {"GPUs", "{gpu}"},
                         {"evaluation stacks", "{stack}"},
                         {"shapes", "{shape:shape}"}};

/* "different evaluation stacks, v1.1 against v1.0". NULL if only the manifests tell the runs apart. */
static const char *plain_difference(bf_arena *arena, const json_t *runs) {
  for (size_t i = 0; i < BF_COUNT(plain_differences); i++) {
    const char *one = bf_fill(arena, json_array_get(runs, 0), plain_differences[i].template);
    const char *other = bf_fill(arena, json_array_get(runs, 1), plain_differences[i].template);
    if (one && other && !bf_text_equal(one, other))
      return bf_phrase(arena, NULL, "different %s, %s against %s", plain_differences[i].things, one, other);
  }
  return NULL;
}

static const char *why_not_comparable(bf_arena *arena, const json_t *document) {
  const char *plain = plain_difference(arena, bf_json_get(document, "runs"));
  if (plain)
    return bf_phrase(arena, NULL, "Not comparable: they ran on %s, so there is no winner.", plain);
  bf_texts parts = {0};
  BF_JSON_EACH (each, bf_json_get(document, "differences"))
    BF_PUSH(arena, parts, bf_json_text(each, "part"));
  const char *named = bf_format_names(arena, parts.items, parts.count, (int64_t)parts.count);
  if (bf_text_equal(named, "variant"))
    return "Not comparable: the runs were measured on two variants of one workload, so there is no winner.";
  return bf_phrase(
      arena, NULL,
      "Not comparable: they were not measured the same way[ (they differ in %s)], so there is no winner.",
      named);
}

static const char *why_no_winner(bf_arena *arena, const json_t *runs) {
  BF_JSON_EACH (run, runs) {
    const char *state = bf_text_or(bf_cell_of_state(run).text, bf_json_text(run, "status"));
    if (!bf_json_get(run, "latency_rank"))
      return bf_phrase(arena, NULL, "There is no winner: %s is not ranked (%s).", name_of(arena, run), state);
  }
  return "The two have the same latency, and share a rank.";
}

static const char *verdict_on(bf_arena *arena, const json_t *document) {
  const json_t *runs = bf_json_get(document, "runs"), *winner = bf_json_get(document, "winner");
  if (json_array_size(runs) < 2)
    return "There is no other ranked run that was measured the same way.";
  if (!bf_json_holds(document, "comparable"))
    return why_not_comparable(arena, document);
  if (!winner)
    return why_no_winner(arena, runs);
  bool second_wins = json_equal(winner, bf_json_get(json_array_get(runs, 1), "digest"));
  const json_t *faster = json_array_get(runs, second_wins), *slower = json_array_get(runs, !second_wins);
  const char *lag =
      bf_format_lag(arena, bf_json_number(slower, "latency_ns"), bf_json_number(faster, "latency_ns"));
  return bf_phrase(arena, NULL, "%s is faster; %s follows[ at %s].", name_of(arena, faster),
                   name_of(arena, slower), lag);
}

void bf_word_comparison(json_t *document) {
  bf_arena arena = {0};
  BF_JSON_EACH (run, json_object_get(document, "runs"))
    bf_word_run(run);
  json_object_set_new(document, "verdict", json_string(verdict_on(&arena, document)));
  bf_arena_free(&arena);
}

/* ---- The page ---- */

static bool has_own_warning(const json_t *run, const json_t *other) {
  const json_t *warnings = bf_json_get(run, "doubt");
  if (bf_json_get(run, "faster_entry"))
    return true;
  return json_object_size(warnings) && !json_equal(warnings, bf_json_get(other, "doubt"));
}

/* What holds for both runs is said once. Otherwise it goes under its run's name. */
static void add_warnings(bf_sheet *sheet, const json_t *first, const json_t *second, bool comparable) {
  static const char sequel[] = "The latency ranks count stored runs only.";
  const json_t *outrun = first;
  if (comparable && bf_json_get(second, "faster_entry")) {
    bool second_is_slower = bf_json_number(second, "latency_ns") > bf_json_number(first, "latency_ns");
    if (second_is_slower || !bf_json_get(first, "faster_entry"))
      outrun = second;
  }
  if (second && !comparable && has_own_warning(first, second))
    bf_sheet_text(sheet, BF_TONE_STRONG, "About this run:");
  bf_lay_out_warnings(sheet, first);
  bf_warn_of_faster_entry(sheet, outrun, sequel);
  if (comparable || !has_own_warning(second, first))
    return;
  bf_sheet_text(sheet, BF_TONE_STRONG, "About the other run:");
  bf_lay_out_warnings(sheet, second);
  bf_warn_of_faster_entry(sheet, second, sequel);
}

static void add_row(bf_sheet *sheet, const char *column, const char *label, bf_cell first, bf_cell second) {
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, column, BF_WORDS, (bf_cell){label, NULL, BF_TONE_FAINT});
  bf_sheet_cell(sheet, "This run", BF_PROSE, first);
  bf_sheet_cell(sheet, "The other run", BF_PROSE, second);
}

typedef struct {
  const char *label;
  bf_cell cell;
} aspect;

static const char *official_rank(bf_arena *arena, const json_t *run) {
  return bf_cell_of_state(run).text ? NULL : bf_phrase(arena, run, "{official.by_this_run?}{official.rank}");
}

/* One run's column of the table. It ends with a NULL label. */
static const aspect *aspects_of(bf_arena *arena, const json_t *run, const json_t *winner) {
  bf_tone tone = json_equal(winner, bf_json_get(run, "digest")) ? BF_TONE_GOOD : BF_TONE_STRONG;
  const char *implementation = bf_json_text_at(run, "related.implementation.metadata.name");
  const aspect all[] = {
      {"Run", bf_cell_of_run(arena, run)},
      {"Participant", bf_cell_of_participant(arena, run, run)},
      {"Benchmark", {bf_json_text(run, "benchmark"), bf_link_own_benchmark(arena, "/boards", run, NULL)}},
      {"Shape", {bf_phrase(arena, run, "{shape:shape}")}},
      {"GPU", {bf_format_platform(arena, run)}},
      {"State", bf_cell_of_state(run)},
      {"Latency", {bf_phrase(arena, run, "{latency_ns:ns}"), NULL, tone}},
      {"Latency rank", {bf_format_latency_rank(arena, run)}},
      {"Official rank", {official_rank(arena, run)}},
      {"Metrics", {bf_format_metrics(arena, run)}},
      {"Implementation", {bf_text_or(bf_json_text(run, "solution"), implementation)}},
      {"Observed", {bf_phrase(arena, run, "{observed_at:minute}")}},
      {"Comparison key", {bf_phrase(arena, run, "{comparison_key:digest}")}},
      {NULL}};
  return bf_arena_copy(arena, all, sizeof all);
}

static void add_aspects(bf_sheet *sheet, const json_t *first, const json_t *second, const json_t *winner) {
  const aspect *left = aspects_of(&sheet->arena, first, winner),
               *right = aspects_of(&sheet->arena, second, winner);
  bf_sheet_table(sheet);
  for (; left->label; left++, right++) {
    bf_cell other = second ? right->cell : (bf_cell){0};
    if (left->cell.text || other.text)
      add_row(sheet, "", left->label, left->cell, other);
  }
}

static void add_difference(bf_sheet *sheet, const json_t *difference) {
  bf_arena *arena = &sheet->arena;
  const json_t *fields = bf_json_get(difference, "fields");
  bf_sheet_section(sheet, bf_phrase(arena, difference, "The {part} differs"));
  bf_sheet_table(sheet);
  for (size_t i = 0; i < BF_MIN(json_array_size(fields), MOST_FIELDS_SHOWN); i++) {
    const json_t *field = json_array_get(fields, i), *values = bf_json_get(field, "values");
    add_row(sheet, "Field", bf_text_or(bf_phrase(arena, field, "{path}"), bf_json_text(difference, "part")),
            (bf_cell){bf_text_or(bf_format_value(arena, json_array_get(values, 0)), "none")},
            (bf_cell){bf_text_or(bf_format_value(arena, json_array_get(values, 1)), "none")});
  }
  if (json_array_size(fields) > MOST_FIELDS_SHOWN)
    BF_SAY(sheet, BF_TONE_FAINT, difference, "These are the first of {fields:#field} that differ.");
}

void bf_lay_out_comparison(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *runs = bf_json_get(document, "runs"), *winner = bf_json_get(document, "winner");
  const json_t *first = json_array_get(runs, 0), *second = json_array_get(runs, 1);
  bf_sheet_title(
      sheet, "Comparison",
      BF_JOIN(arena, " against ", bf_cell_of_run(arena, first).text, bf_cell_of_run(arena, second).text));
  bf_sheet_anchor(sheet, "results");
  bf_sheet_text(sheet, winner ? BF_TONE_GOOD : BF_TONE_WARNING, bf_json_text(document, "verdict"));
  add_warnings(sheet, first, second, bf_json_holds(document, "comparable"));
  add_aspects(sheet, first, second, winner);
  if (official_rank(arena, first) || official_rank(arena, second))
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_ranks(arena, first));
  bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_metrics(arena, first));
  bf_sheet_form(sheet, "Compare");
  bf_form_field(sheet, "with", "Compare with another run", "an id, a digest or a link");
  if (plain_difference(arena, runs))
    return;
  BF_JSON_EACH (difference, bf_json_get(document, "differences"))
    add_difference(sheet, difference);
}
