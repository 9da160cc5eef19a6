/* One board: its official standings, now or on a past date, and how they came about. */
#include "private.h"

#include <math.h>

enum { RANKS_ON_A_PAGE = 25 };

static bool same_text(const json_t *one, const json_t *other, const char *key) {
  return bf_text_equal(bf_json_text(one, key), bf_json_text(other, key));
}

/* Those that have a board on the same stack. */
static const char *other_gpus(bf_arena *arena, const json_t *document) {
  const char *others = NULL;
  BF_JSON_EACH (board, bf_json_get(document, "boards"))
    if (!same_text(board, document, "gpu") && same_text(board, document, "stack"))
      others = BF_JOIN(arena, ", ", others, bf_json_text(board, "gpu"));
  return others;
}

static void add_tabs(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *boards = bf_json_get(document, "boards");
  BF_JSON_EACH (board, boards) {
    bf_query other = BF_QUERY;
    other.stack = bf_json_text(board, "stack");
    other.gpu = bf_json_text(board, "gpu");
    other.at = sheet->query->at;
    other.user = sheet->query->user;
    const char *name = json_array_size(boards) > 1 ? bf_format_platform(arena, board) : "Official board";
    bf_sheet_tab(sheet, name, bf_link_own_benchmark(arena, "/boards", document, &other),
                 same_text(board, document, "stack") && same_text(board, document, "gpu"));
  }
  if (!json_array_size(boards) || bf_json_holds(document, "is_collection"))
    return;
  bf_query same = BF_QUERY;
  if (other_gpus(arena, document))
    same.gpu = bf_json_text(document, "gpu");
  bf_sheet_tab(sheet, "Runs by latency", bf_link_own_benchmark(arena, "/benchmarks", document, &same), false);
  same.stack = sheet->query->stack;
  bf_sheet_tab(sheet, "What it takes", bf_link_own_benchmark(arena, "/beat", document, &same), false);
}

static void add_further_links(bf_sheet *sheet, const json_t *document) {
  bf_lay_out_event_links(sheet, document);
  bf_link_to_source(sheet, document, NULL);
}

/* ---- A date on which the board was not read ---- */

static void explain_date_before_first_poll(bf_sheet *sheet, const json_t *document) {
  const json_t *known = bf_json_get(document, "lower_bound");
  const json_t *best = json_array_get(known, json_array_size(known) - 1);
  const char *who = bf_text_or(bf_json_text(best, "participant"), "someone");
  const char *score = bf_format_score(&sheet->arena, best, bf_score_unit(document));
  BF_SAY(sheet, BF_TONE_WARNING, document,
         "{at:minute} is before this board was first read[ ({first_read_at:minute})], so its full standings "
         "then are not known.");
  if (bf_json_holds(document, "lower_wins"))
    BF_SAY(sheet, BF_TONE_PLAIN, NULL, "The best was at most %s, which %s had submitted by then.", score,
           who);
  else
    BF_SAY(sheet, BF_TONE_PLAIN, NULL,
           "%s had submitted a score of %s by then, so the best was at least that.", who, score);
}

static void explain_unread_period(bf_sheet *sheet, const json_t *period, const char *unit) {
  bf_arena *arena = &sheet->arena;
  const json_t *better = bf_json_get(period, "better");
  if (bf_json_get(period, "to") && !better && !bf_json_holds(period, "changed")) {
    BF_SAY(sheet, BF_TONE_FAINT, period,
           "This board showed the same on {from:minute} and {to:minute}, and is not known to have been read "
           "in between.");
    return;
  }
  const char *when =
      bf_text_or(bf_phrase(arena, period, "was not read between {from:minute} and {to:minute}"),
                 bf_phrase(arena, period, "has not been read since {from:minute}"));
  BF_SAY(sheet, BF_TONE_WARNING, period,
         "This board %s. Its standings on the date asked for are unknown; these are those of {from:day}."
         "[ %s had submitted a better score by then: %s, on {better.from:day}.]",
         when, bf_text_or(bf_json_text(better, "participant"), "Someone"),
         bf_format_score(arena, better, unit));
}

/* ---- The standings ---- */

/* Returns whether it shows a latency rank. */
static bool add_entry(bf_sheet *sheet, const json_t *document, const json_t *entry) {
  bf_arena *arena = &sheet->arena;
  const char *run = bf_link_run(arena, bf_json_text(entry, "run"));
  bf_cell rank = {bf_phrase(arena, entry, "{rank}"), NULL, BF_TONE_STRONG};
  bf_cell who = bf_cell_of_participant(arena, document, entry), score = {NULL, run};
  bf_cell latency = {bf_format_latency_beside(arena, entry, bf_score_unit(document)), run},
          latency_rank = {0};
  if (latency.text) {
    score.link = NULL;
    latency_rank.text = bf_phrase(arena, entry, "{latency_rank}");
  }
  if (bf_json_holds(entry, "is_reference")) {
    rank.text = "ref";
    rank.tone = who.tone = score.tone = latency.tone = BF_TONE_FAINT;
  }
  bf_sheet_row(sheet);
  bf_sheet_cell(sheet, "Official rank", BF_FIGURES, rank);
  bf_sheet_cell(sheet, "Participant", BF_WORDS, who);
  bf_sheet_score(sheet, bf_unit_is_time(bf_score_unit(document)) ? "Time" : "Score", BF_RANKED,
                 bf_json_number(entry, "score"), bf_score_unit(document), score);
  bf_sheet_time(sheet, "Latency", 0, latency.text ? bf_json_number(entry, "latency_ns") : NAN, latency);
  bf_sheet_cell(sheet, "Latency rank", BF_FIGURES | BF_MINOR, latency_rank);
  BF_JSON_EACH (metric, bf_json_at(document, "legend.metrics"))
    if (bf_json_text(metric, "column"))
      bf_sheet_cell(sheet, bf_json_text(metric, "column"), BF_FIGURES,
                    (bf_cell){bf_format_metric(arena, metric, bf_json_get(entry, "metrics"))});
  BF_CELL(sheet, "Submitted", BF_MINOR, entry, "{submitted_at:day}");
  bf_sheet_cell(sheet, "Submission", BF_FIGURES | BF_MINOR,
                (bf_cell){bf_phrase(arena, entry, "{submission_id}"), run});
  if (json_equal(entry, bf_json_get(document, "own_standing")))
    bf_sheet_mark(sheet);
  const char *remark = BF_JOIN(
      arena, "; ", bf_phrase(arena, entry, "{retracted?}retracted here, but still on this board[: {reason}]"),
      bf_phrase(arena, entry, "{under_bound?}" BF_UNDER_BOUND));
  bf_sheet_remark(sheet, bf_json_holds(entry, "retracted") ? BF_TONE_BAD : BF_TONE_WARNING, remark);
  return latency_rank.text != NULL;
}

static const char *gap_to(bf_arena *arena, const json_t *document, const char *key) {
  const json_t *rival = bf_json_get(document, key);
  double gap =
      fabs(bf_json_number(rival, "score") - bf_json_number(bf_json_get(document, "own_standing"), "score"));
  return bf_phrase(arena, NULL, "%s behind %s", bf_format_gap(arena, gap, bf_score_unit(document)),
                   bf_linked(arena, bf_cell_of_participant(arena, document, rival)));
}

static void add_own_gaps(bf_sheet *sheet, const json_t *document, const char *own_row) {
  bf_arena *arena = &sheet->arena;
  const char *next =
      bf_phrase(arena, document, "%s at rank {next_entry.rank}", gap_to(arena, document, "next_entry"));
  if (json_equal(bf_json_get(document, "next_entry"), bf_json_get(document, "top_entry")))
    next = NULL;
  const char *leader =
      bf_phrase(arena, document, "%s at rank {top_entry.rank}", gap_to(arena, document, "top_entry"));
  BF_SAY(sheet, BF_TONE_STRONG, document, "{participant} has %s of {entrants}[: %s].",
         bf_linked(arena, (bf_cell){bf_phrase(arena, document, "rank {own_standing.rank}"), own_row}),
         BF_JOIN(arena, ", and ", next, leader));
}

/* The row of the user who was asked for is always shown, above or below the others if it is not among them.
 */
static void add_standings(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  const json_t *own = bf_json_get(document, "own_standing");
  bf_query own_page = *sheet->query;
  int64_t page = BF_MAX(own_page.page, 1), page_of_own = page;
  if (own && own_page.limit)
    page_of_own = (bf_json_integer(own, "place") - 1) / own_page.limit + 1;
  own_page.page = page_of_own;
  if (own)
    add_own_gaps(sheet, document, BF_JOIN(arena, "", bf_link_query(arena, "", &own_page), "#marked"));
  else
    BF_SAY(sheet, BF_TONE_PLAIN, document, "{participant} is not in these standings.");

  bool has_latency_ranks = false;
  bf_sheet_table(sheet);
  if (page_of_own < page)
    has_latency_ranks |= add_entry(sheet, document, own);
  BF_JSON_EACH (entry, bf_json_get(document, "standings"))
    has_latency_ranks |= add_entry(sheet, document, entry);
  if (page_of_own > page)
    has_latency_ranks |= add_entry(sheet, document, own);
  bf_sheet_pager(sheet, document);
  if (!bf_json_integer(document, "entrants"))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "Nobody is on this board.");
  if (has_latency_ranks)
    BF_SAY(sheet, BF_TONE_FAINT, NULL, "%s Here both count this board's entries alone.",
           bf_explain_ranks(arena, document));
}

/* ---- Over time: the user's ranks, and the record ---- */

static void add_chart(bf_sheet *sheet, const json_t *document) {
  const json_t *ranks = bf_json_get(document, "rank_history");
  bf_chart chart = {bf_phrase(&sheet->arena, document, "The rank of {participant} over time"),
                    .of_ranks = true, .unit = bf_score_unit(document)};
  bf_chart_line polled = {bf_json_text(document, "participant"), .unread = bf_json_get(document, "unread")};
  bf_time end = bf_json_time(document, "last_read_at");
  if (bf_json_get(document, "at"))
    end = BF_MIN(end, bf_json_time(document, "at"));
  bf_chart_add_line(sheet, &chart, polled, ranks, end);
  bf_sheet_chart(sheet, &chart);
}

/* Newest first. */
static void add_periods(bf_sheet *sheet, const json_t *document, const json_t *periods, size_t most) {
  bf_arena *arena = &sheet->arena;
  size_t count = json_array_size(periods);
  bf_sheet_anchor(sheet, "ranks");
  bf_sheet_table(sheet);
  for (size_t i = 1; i <= BF_MIN(count, most); i++) {
    const json_t *period = json_array_get(periods, count - i);
    bf_query then = *sheet->query;
    then.at = bf_json_time(period, "from");
    then.stack = bf_json_text(document, "stack");
    then.page = 1;
    bf_sheet_row(sheet);
    bf_sheet_cell(sheet, "From", BF_WORDS,
                  (bf_cell){bf_phrase(arena, period, "{from:minute}"),
                            BF_JOIN(arena, "", bf_link_query(arena, "", &then), "#results")});
    bf_sheet_cell(sheet, "Until", BF_WORDS,
                  (bf_cell){bf_text_or(bf_phrase(arena, period, "{to:minute}"), "still holds")});
    bf_sheet_cell(sheet, "Participant", BF_WORDS, bf_cell_of_participant(arena, document, period));
    BF_CELL(sheet, "Official rank", BF_FIGURES, period, "{rank}");
    bf_sheet_score(sheet, "Score", 0, bf_json_number(period, "score"), bf_score_unit(document), (bf_cell){0});
    BF_JSON_EACH (unread, bf_json_get(document, "unread"))
      if (bf_json_time(unread, "to") == then.at)
        bf_sheet_remark(sheet, BF_TONE_FAINT,
                        bf_phrase(arena, unread, "or earlier: the board had not been read since {from:day}"));
  }
  bf_query other = *sheet->query;
  other.stack = bf_json_text(document, "stack");
  other.at = BF_NONE;
  if (sheet->query->at != BF_NONE)
    bf_sheet_link(sheet, (bf_cell){"← Latest ranks", bf_link_query(arena, "", &other)});
  /* The table ends at the page's date, so an earlier date is its next page. */
  other.at = bf_json_time(json_array_get(periods, count - most - 1), "from");
  if (count > most)
    bf_sheet_link(sheet, (bf_cell){"Earlier ranks →", bf_link_query(arena, "", &other)});
}

static void add_history(bf_sheet *sheet, const json_t *document) {
  const json_t *ranks = bf_json_get(document, "rank_history");
  if (json_array_size(ranks)) {
    bf_sheet_section(sheet, bf_phrase(&sheet->arena, document, "The ranks of {participant}"));
    add_periods(sheet, document, ranks, sheet->query->page ? RANKS_ON_A_PAGE : SIZE_MAX);
  }
  bf_lay_out_records(sheet, document, document);
}

/* ---- The page ---- */

static void add_date_form(bf_sheet *sheet, const json_t *document) {
  bf_sheet_form(sheet, "Show");
  bf_form_keep(sheet, "source", bf_json_text(document, "source"));
  bf_form_keep(sheet, "gpu", bf_json_text(document, "gpu"));
  bf_form_field(sheet, "at", "On a date (UTC)", "2026-07-05");
  bf_form_field(sheet, "user", "Participant", "a name");
}

void bf_lay_out_board(bf_sheet *sheet, const json_t *document) {
  bf_arena *arena = &sheet->arena;
  bf_sheet_title(
      sheet, bf_json_text(document, "benchmark"),
      bf_phrase(arena, document,
                "%s[ · %s][{lower_wins?} · lower wins][ · speed-of-light bound {bound_ms:ms}]"
                "[ · as read on {confirmed_at:minute}]",
                bf_text_or(bf_json_text(document, "source_title"), bf_json_text(document, "source")),
                bf_format_platform(arena, document)));
  bf_lay_out_warnings(sheet, document);
  add_tabs(sheet, document);
  if (bf_json_get(document, "groups")) {
    add_further_links(sheet, document);
    BF_SAY(sheet, BF_TONE_FAINT, document,
           "[{description:brief} ]No official board is stored for this benchmark, so its runs are ranked by "
           "latency.");
    bf_lay_out_group_list(sheet, document);
    return;
  }
  bf_sheet_section(sheet, bf_phrase(arena, document, "Standings[ on {at:minute}]"));
  bf_sheet_anchor(sheet, "results");
  add_date_form(sheet, document);
  if (bf_json_holds(document, "before_first_poll")) {
    explain_date_before_first_poll(sheet, document);
  } else {
    explain_unread_period(sheet, bf_json_get(document, "not_read"), bf_score_unit(document));
    add_standings(sheet, document);
  }
  if (!sheet->query->page)
    BF_SAY(sheet, BF_TONE_FAINT, NULL, "--gpu shows its board on %s.", other_gpus(arena, document));
  add_further_links(sheet, document);
  add_chart(sheet, document);
  add_history(sheet, document);
  if (bf_phrase(arena, document, "{description:brief}")) {
    bf_sheet_section(sheet, "About this benchmark");
    BF_SAY(sheet, BF_TONE_PLAIN, document, "{description:brief}");
  }
}
