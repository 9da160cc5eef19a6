/* Two runs side by side. */
#include "private.h"

enum { MOST_FIELDS_SHOWN = 12 };

enum {
  RUN,
  PARTICIPANT,
  BENCHMARK,
  SHAPE,
  PLATFORM,
  STATE,
  LATENCY,
  LATENCY_RANK,
  OFFICIAL_RANK,
  METRICS,
  IMPLEMENTATION,
  OBSERVED,
  KEY,
  ASPECTS
};

static const char *const aspect_names[ASPECTS] = {
    "Run",          "Participant",   "Benchmark", "Shape",          "Platform", "State",         "Latency",
    "Latency rank", "Official rank", "Metrics",   "Implementation", "Observed", "Comparison key"};

static void describe(bf_sheet *sheet, const json_t *run, bool wins, bf_cell cells[static ASPECTS]) {
  bf_arena *arena = &sheet->arena;
  cells[RUN] = bf_cell_of_run(sheet, run);
  cells[PARTICIPANT] = bf_cell_of_participant(sheet, bf_json_text(run, "source"), run);
  cells[BENCHMARK] =
      (bf_cell){bf_json_text(run, "benchmark"), bf_link_own_benchmark(sheet, "/boards", run, NULL)};
  cells[PLATFORM].text = bf_format_platform(sheet, run);
  cells[STATE] = bf_cell_of_state(run);
  cells[LATENCY] =
      (bf_cell){bf_format_latency(arena, run, "latency_ns"), NULL, wins ? BF_TONE_GOOD : BF_TONE_STRONG};
  cells[LATENCY_RANK].text = bf_format_latency_rank(sheet, run);
  if (bf_json_holds(run, "official.by_this_run"))
    cells[OFFICIAL_RANK].text = bf_format_value(arena, bf_json_at(run, "official.rank"));
  cells[METRICS].text = bf_format_metrics(arena, run);
  cells[IMPLEMENTATION].text = bf_format_or(bf_json_text(run, "solution"),
                                            bf_json_text_at(run, "related.implementation.metadata.name"));
  cells[SHAPE].text = bf_format_shape(arena, bf_json_text(run, "shape"));
  cells[OBSERVED].text = bf_format_minute(arena, run, "observed_at");
  cells[KEY].text = bf_format_digest(arena, bf_json_text(run, "comparison_key"));
}

static void start_table(bf_sheet *sheet, const char *first_title) {
  const bf_heading headings[] = {{first_title}, {"This run", BF_PROSE}, {"The other run", BF_PROSE}};
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
}

static void add_difference(bf_sheet *sheet, const json_t *difference) {
  bf_arena *arena = &sheet->arena;
  const json_t *fields = bf_json_get(difference, "fields");
  const char *part = bf_json_text(difference, "part");
  bf_sheet_section(sheet, bf_format_around(arena, "The ", part, " differs"));
  start_table(sheet, "Field");
  for (size_t i = 0; i < BF_MIN(json_array_size(fields), MOST_FIELDS_SHOWN); i++) {
    const json_t *field = json_array_get(fields, i), *values = bf_json_get(field, "values");
    const char *path = bf_json_text(field, "path");
    BF_ROW(sheet, {*path ? path : part, NULL, BF_TONE_FAINT},
           {bf_format_or(bf_format_value(arena, json_array_get(values, 0)), "none")},
           {bf_format_or(bf_format_value(arena, json_array_get(values, 1)), "none")});
  }
  if (json_array_size(fields) > MOST_FIELDS_SHOWN)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  bf_arena_format(arena, "The JSON lists all %zu fields.", json_array_size(fields)));
}

static const char *name_of(bf_arena *arena, const json_t *run) {
  return BF_JOIN(
      arena, " ",
      bf_format_or(bf_json_text(run, "solution"),
                   bf_format_run(arena, bf_json_text(run, "external_id"), bf_json_text(run, "digest"))),
      bf_format_around(arena, "(", bf_json_text(run, "participant"), ")"));
}

static const char *refusal(bf_arena *arena, const json_t *differences) {
  const char *names = NULL;
  BF_JSON_EACH (each, differences)
    names = BF_JOIN(arena, each_index + 1 == json_array_size(differences) ? " and " : ", ", names,
                    bf_json_text(each, "part"));
  if (bf_text_equal(names, "variant"))
    return "Not comparable: the runs were measured on two variants of one workload, so there is no winner.";
  return BF_JOIN(arena, "", "Not comparable: the comparison keys differ",
                 bf_format_around(arena, " in ", names, ""), ", so there is no winner.");
}

static const char *why_unranked(bf_arena *arena, const json_t *run) {
  const char *state = bf_json_text(run, "state");
  if (bf_json_get(run, "latency_rank"))
    return NULL;
  return bf_arena_format(arena, "There is no winner: %s is not ranked (%s).", name_of(arena, run),
                         bf_text_equal(state, "live") ? bf_json_text(run, "status") : state);
}

static const char *verdict_on(bf_arena *arena, const json_t *document) {
  const json_t *runs = bf_json_get(document, "runs"), *first = json_array_get(runs, 0),
               *second = json_array_get(runs, 1);
  const char *winner = bf_json_text(document, "winner");
  if (!second)
    return "Its comparison group has no other ranked run to compare it with.";
  if (!bf_json_holds(document, "comparable"))
    return refusal(arena, bf_json_get(document, "differences"));
  if (!winner)
    return bf_format_or(bf_format_or(why_unranked(arena, first), why_unranked(arena, second)),
                        "The two have the same latency, and share a rank.");
  bool first_wins = bf_text_equal(winner, bf_json_text(first, "digest"));
  const json_t *faster = first_wins ? first : second, *slower = first_wins ? second : first;
  return bf_arena_format(
      arena, "%s is faster; %s follows at %s.", name_of(arena, faster), name_of(arena, slower),
      bf_format_lag(arena, bf_json_number(slower, "latency_ns"), bf_json_number(faster, "latency_ns")));
}

void bf_word_comparison(json_t *document) {
  bf_arena arena = {0};
  BF_JSON_EACH (run, json_object_get(document, "runs"))
    bf_run_view.word(run);
  json_object_set_new(document, "verdict", json_string(verdict_on(&arena, document)));
  bf_arena_free(&arena);
}

static bool has_own_caveat(const json_t *run, const json_t *other) {
  const json_t *doubt = bf_json_get(run, "doubt");
  return bf_json_get(run, "faster_entry") ||
         (json_object_size(doubt) && !json_equal(doubt, bf_json_get(other, "doubt")));
}

/* What holds for both runs is said once. Otherwise it goes under its run's name. */
static void add_caveats(bf_sheet *sheet, const json_t *first, const json_t *second, bool comparable) {
  static const char sequel[] = "The latency ranks count stored runs only.";
  bool second_is_slower = bf_json_get(second, "faster_entry") &&
                          (!bf_json_get(first, "faster_entry") ||
                           bf_json_number(second, "latency_ns") > bf_json_number(first, "latency_ns"));
  if (second && !comparable && has_own_caveat(first, second))
    bf_sheet_text(sheet, BF_TONE_STRONG, "About this run:");
  bf_lay_out_doubt(sheet, first);
  bf_warn_of_faster_entry(sheet, comparable && second_is_slower ? second : first, sequel);
  if (comparable || !has_own_caveat(second, first))
    return;
  bf_sheet_text(sheet, BF_TONE_STRONG, "About the other run:");
  bf_lay_out_doubt(sheet, second);
  bf_warn_of_faster_entry(sheet, second, sequel);
}

void bf_lay_out_comparison(bf_sheet *sheet, const json_t *document) {
  const json_t *runs = bf_json_get(document, "runs"), *winner = bf_json_get(document, "winner");
  bf_cell cells[2][ASPECTS] = {0};
  for (size_t i = 0; i < BF_MIN(json_array_size(runs), BF_COUNT(cells)); i++) {
    const json_t *run = json_array_get(runs, i);
    describe(sheet, run, json_equal(winner, bf_json_get(run, "digest")), cells[i]);
  }
  bf_sheet_title(sheet, "Comparison",
                 BF_JOIN(&sheet->arena, " against ", cells[0][RUN].text, cells[1][RUN].text));
  bf_sheet_text(sheet, winner ? BF_TONE_GOOD : BF_TONE_WARNING, bf_json_text(document, "verdict"));
  add_caveats(sheet, json_array_get(runs, 0), json_array_get(runs, 1), bf_json_holds(document, "comparable"));
  start_table(sheet, "");
  for (size_t i = 0; i < ASPECTS; i++)
    if (cells[0][i].text || cells[1][i].text)
      BF_ROW(sheet, {aspect_names[i], NULL, BF_TONE_FAINT}, cells[0][i], cells[1][i]);
  if (cells[0][OFFICIAL_RANK].text || cells[1][OFFICIAL_RANK].text)
    bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_ranks(&sheet->arena, json_array_get(runs, 0)));
  bf_sheet_text(sheet, BF_TONE_FAINT, bf_explain_metrics(&sheet->arena, json_array_get(runs, 0)));
  bf_sheet_form(sheet, "Compare");
  bf_form_field(sheet, "with", "Compare with another run", "an id, a digest or a link");
  BF_JSON_EACH (difference, bf_json_get(document, "differences"))
    add_difference(sheet, difference);
}

const bf_view bf_comparison_view = {bf_answer_comparison, bf_word_comparison, bf_lay_out_comparison};
