/* One board's official standings, and how they came about. */
#include "private.h"

enum { LEADERS_LISTED = 10, RANKS_ON_A_PAGE = 25 };

/* Those that have a board on the same stack. */
static const char *other_gpus(bf_arena *arena, const json_t *document) {
  const char *others = NULL;
  BF_JSON_EACH (board, bf_json_get(document, "boards")) {
    const char *gpu = bf_json_text(board, "gpu");
    if (!bf_text_equal(gpu, bf_json_text(document, "gpu")) &&
        bf_text_equal(bf_json_text(board, "stack"), bf_json_text(document, "stack")))
      others = BF_JOIN(arena, ", ", others, gpu);
  }
  return others;
}

static void add_links(bf_sheet *sheet, const json_t *document) {
  const json_t *boards = bf_json_get(document, "boards");
  BF_JSON_EACH (board, boards) {
    bf_query other = BF_QUERY;
    other.stack = bf_json_text(board, "stack");
    other.gpu = bf_json_text(board, "gpu");
    other.at = sheet->query->at;
    other.user = sheet->query->user;
    bool shown = bf_text_equal(other.stack, bf_json_text(document, "stack")) &&
                 bf_text_equal(other.gpu, bf_json_text(document, "gpu"));
    bf_sheet_link(sheet,
                  (bf_cell){json_array_size(boards) > 1 ? bf_format_platform(sheet, board) : "Official board",
                            bf_link_own_benchmark(sheet, "/boards", document, &other),
                            shown ? BF_TONE_STRONG : BF_TONE_PLAIN});
  }
  bf_query same = BF_QUERY;
  same.gpu = other_gpus(&sheet->arena, document) ? bf_json_text(document, "gpu") : NULL;
  if (json_array_size(boards) && !bf_json_holds(document, "is_collection"))
    bf_sheet_link(sheet,
                  (bf_cell){"Runs by latency", bf_link_own_benchmark(sheet, "/benchmarks", document, &same)});
  bf_link_events(sheet, document);
}

static void explain_unknown_date(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *known = bf_json_get(document, "lower_bound"),
               *best = json_array_get(known, json_array_size(known) - 1);
  bf_sheet_text(
      sheet, BF_TONE_WARNING,
      BF_JOIN(arena, "", bf_format_minute(arena, document, "at"), " is before the first poll of this board",
              bf_format_around(arena, " (", bf_format_minute(arena, document, "first_read_at"), ")"),
              ", so its standings then are unknown."));
  if (!best)
    return;
  const char *who = bf_format_or(bf_json_text(best, "participant"), "someone"),
             *score = bf_format_score(arena, best, "score", bf_score_unit(document));
  bf_sheet_text(
      sheet, BF_TONE_PLAIN,
      bf_json_holds(document, "lower_wins")
          ? bf_arena_format(arena, "The best was at most %s, which %s had submitted by then.", score, who)
          : bf_arena_format(arena, "As a lower bound: %s had submitted a score of %s by then.", who, score));
}

static void explain_unread_date(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *stretch = bf_json_get(document, "not_read"), *better = bf_json_get(stretch, "better");
  const char *from = bf_format_minute(arena, stretch, "from"), *to = bf_format_minute(arena, stretch, "to");
  if (!stretch)
    return;
  if (to && !better && !bf_json_holds(stretch, "changed")) {
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  bf_arena_format(arena,
                                  "This board showed the same on %s and %s, and is not known to have been "
                                  "read in between.",
                                  from, to));
    return;
  }
  bf_sheet_text(
      sheet, BF_TONE_WARNING,
      BF_JOIN(arena, " ",
              to ? bf_arena_format(arena, "This board was not read between %s and %s.", from, to)
                 : bf_arena_format(arena, "This board has not been read since %s.", from),
              bf_arena_format(
                  arena, "Its standings on the date asked for are unknown; these are those of %.10s.", from),
              better ? bf_arena_format(arena, "%s had submitted a better score by then: %s, on %s.",
                                       bf_format_or(bf_json_text(better, "participant"), "Someone"),
                                       bf_format_score(arena, better, "score", bf_score_unit(document)),
                                       bf_format_day(arena, better, "from"))
                     : NULL));
}

/* The source's own columns stand between the latency rank and the date. */
static void start_standings(bf_sheet *sheet, const bf_metric *metrics) {
  static const bf_heading first[] = {{"Official rank", BF_FIGURES},
                                     {"Participant"},
                                     {"Score", BF_FIGURES},
                                     {"Latency", BF_FIGURES},
                                     {"Latency rank", BF_FIGURES | BF_MINOR}};
  bf_arena *arena = &sheet->arena;
  BF_LIST(bf_heading) headings = {0};
  for (size_t i = 0; i < BF_COUNT(first); i++)
    BF_PUSH(arena, headings, first[i]);
  for (const bf_metric *metric = metrics; metric->key; metric++)
    if (metric->column)
      BF_PUSH(arena, headings, (bf_heading){metric->column, BF_FIGURES});
  BF_PUSH(arena, headings, (bf_heading){"Submitted", BF_MINOR});
  BF_PUSH(arena, headings, (bf_heading){"Submission", BF_FIGURES | BF_MINOR});
  bf_sheet_table(sheet, headings.items, headings.count);
}

/* Close times would otherwise look like ties. */
static const char *score_of(bf_arena *arena, const json_t *document, const json_t *entry) {
  const json_t *page = bf_json_get(document, "standings");
  const char *unit = bf_score_unit(document), *usual = bf_format_score(arena, entry, "score", unit);
  if (!usual || !bf_unit_is_time(unit) || !json_array_size(page))
    return usual;
  int64_t index = bf_json_integer(entry, "place") - bf_json_integer(json_array_get(page, 0), "place");
  for (int64_t side = -1; side <= 1; side += 2) {
    const json_t *neighbour = json_array_get(page, (size_t)(index + side));
    if (bf_json_number(neighbour, "score") != bf_json_number(entry, "score") &&
        bf_text_equal(usual, bf_format_score(arena, neighbour, "score", unit)))
      return bf_format_exact_time(arena, bf_json_number(entry, "score"), unit);
  }
  return usual;
}

/* Returns whether it shows a latency rank. */
static bool add_entry(bf_sheet *sheet, const json_t *document, const bf_metric *metrics,
                      const json_t *entry) {
  bf_arena *arena = &sheet->arena;
  bool reference = bf_json_holds(entry, "is_reference");
  const char *run = bf_link_run(arena, bf_json_text(entry, "run")), *unit = bf_score_unit(document),
             *latency = bf_format_latency_beside(arena, entry, unit),
             *latency_rank = latency ? bf_format_member(arena, entry, "latency_rank") : NULL;
  bf_tone tone = reference ? BF_TONE_FAINT : BF_TONE_PLAIN;
  bf_cell who = bf_cell_of_participant(sheet, bf_json_text(document, "source"), entry);
  const bf_cell first[] = {
      {reference ? "ref" : bf_format_member(arena, entry, "rank"), NULL, reference ? tone : BF_TONE_STRONG},
      {who.text, who.link, tone},
      {score_of(arena, document, entry), latency ? NULL : run, tone},
      {latency, run, tone},
      {latency_rank}};
  BF_LIST(bf_cell) cells = {0};
  for (size_t i = 0; i < BF_COUNT(first); i++)
    BF_PUSH(arena, cells, first[i]);
  for (const bf_metric *metric = metrics; metric->key; metric++)
    if (metric->column)
      BF_PUSH(arena, cells, (bf_cell){bf_format_metric(arena, metric, bf_json_get(entry, "metrics"))});
  BF_PUSH(arena, cells, (bf_cell){bf_format_day(arena, entry, "submitted_at")});
  BF_PUSH(arena, cells, (bf_cell){bf_format_member(arena, entry, "submission_id"), run});
  bf_sheet_row(sheet, cells.items, cells.count);
  if (json_equal(entry, bf_json_get(document, "own_standing")))
    bf_sheet_mark(sheet);
  if (bf_json_holds(entry, "under_bound"))
    bf_sheet_remark(sheet, (bf_cell){"under the speed-of-light bound", NULL, BF_TONE_WARNING});
  return latency_rank != NULL;
}

/* The position of the user's row in the whole table, or 0 if the page has it anyway. */
static int64_t own_place_elsewhere(const bf_query *query, const json_t *document) {
  int64_t place = bf_json_integer(bf_json_get(document, "own_standing"), "place");
  bool elsewhere =
      place != BF_NONE && query->limit && (place - 1) / query->limit != BF_MAX(query->page - 1, 0);
  return elsewhere ? place : 0;
}

static void link_own_row(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const char *name = bf_json_text(document, "participant");
  if (!bf_json_get(document, "own_standing")) {
    bf_sheet_text(sheet, BF_TONE_PLAIN, bf_format_around(arena, "", name, " is not in these standings."));
    return;
  }
  bf_query there = *sheet->query;
  int64_t place = own_place_elsewhere(&there, document);
  there.page = place ? (place - 1) / there.limit + 1 : there.page;
  const char *rank = bf_format_member(arena, bf_json_get(document, "own_standing"), "rank");
  bf_sheet_link(sheet, (bf_cell){BF_JOIN(arena, "", "Go to ", name,
                                         bf_format_around(arena, ", official rank ", rank, "")),
                                 BF_JOIN(arena, "", bf_link_query(arena, "", &there), "#marked")});
}

static void add_standings(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const bf_metric *metrics = bf_metrics_of(bf_json_text(document, "source"));
  bool both_ranks = false;
  const json_t *own = bf_json_get(document, "own_standing");
  int64_t elsewhere = own_place_elsewhere(sheet->query, document);
  bool on_earlier_page = elsewhere && elsewhere <= (sheet->query->page - 1) * sheet->query->limit;
  explain_unread_date(sheet, document);
  link_own_row(sheet, document);
  start_standings(sheet, metrics);
  if (on_earlier_page)
    both_ranks |= add_entry(sheet, document, metrics, own);
  BF_JSON_EACH (entry, bf_json_get(document, "standings"))
    both_ranks |= add_entry(sheet, document, metrics, entry);
  if (elsewhere && !on_earlier_page)
    both_ranks |= add_entry(sheet, document, metrics, own);
  bf_sheet_pager(sheet, document);
  if (!bf_json_integer(document, "entrants"))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "Nobody is on this board.");
  if (both_ranks)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  BF_JOIN(arena, " ", bf_explain_ranks(arena, document),
                          "Here both count this board's entries alone."));
}

/* The last reading, or the date asked for if that is earlier. */
static bf_time end_of_chart(const json_t *document) {
  bf_time at = bf_json_time(document, "at"), last = bf_json_time(document, "last_read_at");
  return at == BF_NONE ? last : BF_MIN(at, last);
}

static void add_score_chart(bf_sheet *sheet, const json_t *document) {
  bf_chart chart = {"Best score over time", .unit = bf_score_unit(document)};
  const char *estimate = bf_json_holds(document, "lower_wins")
                             ? "At most, before the first poll, from submission times"
                             : "Lower bound before the first poll, from submission times";
  bf_time end = end_of_chart(document);
  bf_chart_add_line(sheet, &chart, (bf_chart_line){estimate, true}, bf_json_get(document, "lower_bound"),
                    BF_MIN(end, bf_json_time(document, "first_read_at")));
  bf_chart_add_line(sheet, &chart,
                    (bf_chart_line){"Best score, as polled", .unread = bf_json_get(document, "unread")},
                    bf_json_get(document, "leaders"), end);
  BF_JSON_EACH (reference, bf_json_get(document, "references"))
    BF_PUSH(&sheet->arena, chart.marks,
            (bf_chart_mark){bf_json_text(reference, "name"), bf_json_number(reference, "score")});
  bf_sheet_chart(sheet, &chart);
}

static const char *unread_before(bf_arena *arena, const json_t *document, const json_t *interval) {
  BF_JSON_EACH (stretch, bf_json_get(document, "unread"))
    if (bf_json_time(stretch, "to") == bf_json_time(interval, "from"))
      return bf_format_around(arena, "or earlier: the board had not been read since ",
                              bf_format_day(arena, stretch, "from"), "");
  return NULL;
}

/* Newest first. */
static void add_intervals(bf_sheet *sheet, const json_t *document, const json_t *intervals, size_t most) {
  static const bf_heading headings[] = {
      {"From"}, {"Until"}, {"Participant"}, {"Official rank", BF_FIGURES}, {"Score", BF_FIGURES}};
  bf_arena *arena = &sheet->arena;
  size_t count = json_array_size(intervals);
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  for (size_t i = 1; i <= BF_MIN(count, most); i++) {
    const json_t *each = json_array_get(intervals, count - i);
    bf_query then = *sheet->query;
    then.at = bf_json_time(each, "from");
    then.page = 1;
    BF_ROW(sheet, {bf_format_minute(arena, each, "from"), bf_link_query(arena, "", &then)},
           {bf_format_or(bf_format_minute(arena, each, "to"), "the last reading")},
           bf_cell_of_participant(sheet, bf_json_text(document, "source"), each),
           {bf_format_member(arena, each, "rank")},
           {bf_format_score(arena, each, "score", bf_score_unit(document))});
    bf_sheet_remark(sheet, (bf_cell){unread_before(arena, document, each), NULL, BF_TONE_FAINT});
  }
  if (count > most)
    bf_sheet_text(sheet, BF_TONE_FAINT, "The chart and the JSON reach further back.");
}

static void add_rank_chart(bf_sheet *sheet, const json_t *document) {
  const char *name = bf_json_text(document, "participant");
  bf_chart chart = {bf_format_around(&sheet->arena, "The rank of ", name, " over time"), .of_ranks = true,
                    .unit = bf_score_unit(document)};
  bf_chart_add_line(sheet, &chart, (bf_chart_line){name, .unread = bf_json_get(document, "unread")},
                    bf_json_get(document, "rank_history"), end_of_chart(document));
  bf_sheet_chart(sheet, &chart);
}

/* The user's, or the leaders'. */
static void add_history(bf_sheet *sheet, const json_t *document) {
  const json_t *ranks = bf_json_get(document, "rank_history"), *leaders = bf_json_get(document, "leaders");
  if (json_array_size(ranks)) {
    bf_sheet_section(
        sheet, bf_format_around(&sheet->arena, "The ranks of ", bf_json_text(document, "participant"), ""));
    add_intervals(sheet, document, ranks, sheet->query->page ? RANKS_ON_A_PAGE : SIZE_MAX);
  } else if (sheet->query->page && !bf_json_get(document, "at") && json_array_size(leaders) > 1) {
    bf_sheet_section(sheet, "Latest leaders");
    add_intervals(sheet, document, leaders, LEADERS_LISTED);
  }
}

static void add_date_form(bf_sheet *sheet, const json_t *document) {
  static const char *const names[] = {"source", "stack", "gpu"};
  bf_sheet_form(sheet, "Show");
  for (size_t i = 0; i < BF_COUNT(names); i++)
    bf_form_keep(sheet, names[i], bf_json_text(document, names[i]));
  bf_form_field(sheet, "at", "Standings at", "2026-07-05");
  bf_form_field(sheet, "user", "Participant", "a name, or id:5");
  bf_form_help(sheet, "A date means its start, in UTC. You can add a time, or give an age such as 7d.");
}

void bf_lay_out_board(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bool unknown = bf_json_holds(document, "before_first_poll"), dated = bf_json_get(document, "at");
  bf_sheet_title(
      sheet, bf_json_text(document, "benchmark"),
      BF_JOIN(arena, " · ", bf_json_text(document, "source"), bf_format_platform(sheet, document),
              bf_json_holds(document, "lower_wins") ? "lower wins" : NULL,
              bf_format_around(arena, "speed-of-light bound ",
                               bf_format_milliseconds(arena, document, "bound_ms"), ""),
              bf_format_around(arena, "as read on ", bf_format_minute(arena, document, "confirmed_at"), "")));
  bf_sheet_text(sheet, BF_TONE_PLAIN, bf_format_excerpt(arena, bf_json_text(document, "description")));
  bf_lay_out_doubt(sheet, document);
  add_links(sheet, document);
  if (bf_json_get(document, "groups")) {
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "No official board is stored for this benchmark. These are its runs, ranked by latency.");
    bf_lay_out_group_list(sheet, document);
    return;
  }
  if (json_array_size(bf_json_get(document, "rank_history")))
    add_rank_chart(sheet, document);
  else
    add_score_chart(sheet, document);
  bf_sheet_section(
      sheet, dated ? bf_format_around(arena, "Standings on ", bf_format_minute(arena, document, "at"), "")
                   : "Standings");
  add_date_form(sheet, document);
  if (unknown)
    explain_unknown_date(sheet, document);
  else
    add_standings(sheet, document);
  if (!sheet->query->page)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  bf_format_around(arena, "--gpu shows its board on ", other_gpus(arena, document), "."));
  add_history(sheet, document);
}

const bf_view bf_board_view = {bf_answer_board, NULL, bf_lay_out_board};

void bf_word_board(json_t *document) {
  (void)document;
}
