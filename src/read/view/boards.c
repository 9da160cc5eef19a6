/* The list of boards, with each one's leader or with one participant's place. */
#include "private.h"

static bool varies(const json_t *boards, const char *key) {
  const char *first = NULL;
  BF_JSON_EACH (board, boards) {
    const char *value = bf_json_text(board, key);
    if (first && value && !bf_text_equal(first, value))
      return true;
    first = bf_format_or(first, value);
  }
  return false;
}

static bf_cell name_of(bf_sheet *sheet, const json_t *document, const json_t *board) {
  const json_t *boards = bf_json_get(document, "boards");
  bf_query narrowed = BF_QUERY;
  narrowed.stack = sheet->query->stack;
  narrowed.gpu = sheet->query->gpu || varies(boards, "gpu") ? bf_json_text(board, "gpu") : NULL;
  narrowed.user = bf_json_get(board, "place") ? bf_format_user_id(sheet, document) : NULL;
  const char *name = bf_json_text(board, "board"),
             *kind = BF_JOIN(&sheet->arena, ", ", bf_json_holds(board, "is_collection") ? "collection" : NULL,
                             narrowed.gpu, bf_json_get(board, "removed_at") ? "removed" : NULL);
  return (bf_cell){BF_JOIN(&sheet->arena, " ", name, bf_format_around(&sheet->arena, "(", kind, ")")),
                   bf_link_benchmark(&sheet->arena, "/boards", bf_json_text(board, "source"), name,
                                     bf_json_text(board, "board_key"), &narrowed)};
}

static bf_cell leader_of(bf_sheet *sheet, const json_t *board) {
  const json_t *leader = bf_json_get(board, "leader");
  if (leader)
    return bf_cell_of_participant(sheet, bf_json_text(board, "source"), leader);
  return (bf_cell){bf_json_holds(board, "has_board") ? "nobody yet" : "no board", NULL, BF_TONE_FAINT};
}

/* Why a user who has tried has no place. */
static const char *describe_try(bf_arena *arena, const json_t *board) {
  const json_t *last = bf_json_get(board, "last_try");
  const char *state = bf_json_text(last, "state"), *stack = bf_json_text(last, "stack"),
             *reason = bf_json_text(last, "reason");
  bool live = bf_text_equal(state, "live"),
       elsewhere = stack && !bf_text_equal(stack, bf_json_text(board, "stack"));
  if (!last || (live && elsewhere && bf_json_get(board, "other_stack")))
    return NULL;
  if (bf_text_equal(state, "left"))
    return bf_format_around(arena, "left the board on ", bf_format_day(arena, last, "at"), "");
  const char *fate = live                              ? (elsewhere ? NULL : "not on the board")
                     : bf_text_equal(state, "skipped") ? NULL
                                                       : state;
  return BF_JOIN(arena, ": ",
                 BF_JOIN(arena, " ", "last tried", bf_format_day(arena, last, "at"),
                         bf_format_around(arena, "on stack ", elsewhere ? stack : NULL, "")),
                 bf_format_or(live ? NULL : reason, fate));
}

static void remark_on(bf_sheet *sheet, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  const char *warning = BF_JOIN(
      arena, "; ", bf_format_doubt(arena, board),
      bf_json_holds(board, "leader.under_bound") ? "the leader is under the speed-of-light bound" : NULL);
  bf_sheet_remark(sheet, (bf_cell){BF_JOIN(arena, "; ", describe_try(arena, board), warning), NULL,
                                   warning ? BF_TONE_WARNING : BF_TONE_FAINT});
}

static void add_leaders(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Board"},
                                        {"Source", BF_MINOR},
                                        {"Stack", BF_MINOR},
                                        {"Leader"},
                                        {"Score", BF_FIGURES},
                                        {"Latency", BF_FIGURES | BF_MINOR},
                                        {"Submitted", BF_MINOR},
                                        {"Comparison groups", BF_FIGURES | BF_MINOR}};
  bf_arena *arena = &sheet->arena;
  const json_t *boards = bf_json_get(document, "boards");
  bool several_sources = varies(boards, "source");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (board, boards) {
    const json_t *leader = bf_json_get(board, "leader");
    BF_ROW(sheet, name_of(sheet, document, board), {several_sources ? bf_json_text(board, "source") : NULL},
           {bf_json_text(board, "stack")}, leader_of(sheet, board),
           {bf_format_score(arena, leader, "score", bf_score_unit(board))},
           {bf_format_latency_beside(arena, leader, bf_score_unit(board))},
           {bf_format_day(arena, leader, "submitted_at")},
           {bf_format_member(arena, board, "comparison_groups")});
    remark_on(sheet, board);
  }
}

static bf_cell rank_on_other_stack(bf_sheet *sheet, const json_t *document, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  const json_t *other = bf_json_get(board, "other_stack");
  bf_query there = BF_QUERY;
  there.stack = bf_json_text(other, "stack");
  there.gpu = bf_json_text(board, "gpu");
  there.user = bf_format_user_id(sheet, document);
  return (bf_cell){BF_JOIN(arena, " on ", bf_format_member(arena, other, "rank"),
                           bf_format_or(there.stack, "another board")),
                   bf_link_benchmark(arena, "/boards", bf_json_text(board, "source"),
                                     bf_json_text(board, "board"), bf_json_text(board, "board_key"), &there)};
}

static bf_cell rank_on(bf_sheet *sheet, const json_t *document, const json_t *board) {
  const json_t *place = bf_json_get(board, "place");
  const char *runs = bf_format_count(&sheet->arena, bf_json_integer(board, "own_runs"), "run");
  if (bf_json_get(board, "other_stack"))
    return rank_on_other_stack(sheet, document, board);
  if (bf_json_get(board, "last_try"))
    return (bf_cell){"not ranked"};
  if (!place)
    return (bf_cell){bf_format_or(runs, "not tried"), NULL, runs ? BF_TONE_PLAIN : BF_TONE_FAINT};
  return (bf_cell){bf_format_member(&sheet->arena, place, "rank"), NULL,
                   bf_json_integer(place, "rank") == 1 ? BF_TONE_GOOD : BF_TONE_STRONG};
}

static void add_places(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Board"},
                                        {"Official rank", BF_FIGURES},
                                        {"Score", BF_FIGURES | BF_MINOR},
                                        {"Gap to next", BF_FIGURES},
                                        {"Gap to leader", BF_FIGURES | BF_MINOR},
                                        {"Gain", BF_FIGURES},
                                        {"Collection", BF_MINOR},
                                        {"Leader", BF_MINOR},
                                        {"Best score", BF_FIGURES | BF_MINOR}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (board, bf_json_get(document, "boards")) {
    const json_t *place = bf_json_get(board, "place");
    const char *unit = bf_score_unit(board);
    BF_ROW(sheet, name_of(sheet, document, board), rank_on(sheet, document, board),
           {bf_format_score(arena, place, "score", unit)},
           {bf_format_gap(arena, bf_json_number(place, "gap_to_next"), unit)},
           {bf_json_integer(place, "rank") > 1
                ? bf_format_gap(arena, bf_json_number(place, "gap_to_leader"), unit)
                : NULL},
           {bf_format_gap(arena, bf_json_number(board, "gain"), unit)}, {bf_json_text(board, "collection")},
           leader_of(sheet, board), {bf_format_score(arena, bf_json_get(board, "leader"), "score", unit)});
    remark_on(sheet, board);
  }
}

static bool is_by_gain(const bf_sheet *sheet) {
  return bf_text_equal(sheet->query->sort, BF_SORT_GAIN);
}

static void link_order(bf_sheet *sheet, const char *title, const char *sort, bool is_shown) {
  bf_query query = *sheet->query;
  query.sort = sort;
  query.page = 1;
  bf_sheet_link(sheet, (bf_cell){title, bf_link_query(&sheet->arena, "", &query),
                                 is_shown ? BF_TONE_STRONG : BF_TONE_PLAIN});
}

static const char *about_order(const bf_sheet *sheet, const json_t *first) {
  if (is_by_gain(sheet))
    return bf_json_get(first, "gain")
               ? "The gain is what matching the best entry that is not under the bound would add to the "
                 "collection's score. The largest comes first."
               : "No stored collection has these benchmarks, so they have no gain.";
  if (!bf_json_get(first, "place"))
    return NULL;
  return bf_unit_is_time(bf_score_unit(first))
             ? "Gaps are the time to be saved. The places that need the least share of it for the next rank "
               "come first."
             : "Gaps are in score. The places that are closest to the next rank come first.";
}

void bf_lay_out_board_list(bf_sheet *sheet, const json_t *document) {
  const json_t *boards = bf_json_get(document, "boards");
  bool of_user = bf_json_get(document, "participant_id");
  if (of_user && (is_by_gain(sheet) || bf_json_holds(json_array_get(boards, 0), "is_collection"))) {
    link_order(sheet, "Closest to the next rank", NULL, !is_by_gain(sheet));
    link_order(sheet, "Most to gain", BF_SORT_GAIN, is_by_gain(sheet));
  }
  (of_user ? add_places : add_leaders)(sheet, document);
  bf_sheet_pager(sheet, document);

  if (!json_array_size(boards))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored board matches.");
  else if (of_user)
    bf_sheet_text(sheet, BF_TONE_FAINT, about_order(sheet, json_array_get(boards, 0)));
}

static void link_stack(bf_sheet *sheet, const char *text, const char *stack) {
  bf_query other = *sheet->query;
  other.stack = stack;
  other.page = 1;
  bf_sheet_link(sheet, (bf_cell){text, bf_link_query(&sheet->arena, "", &other),
                                 bf_text_equal(stack, sheet->query->stack) ? BF_TONE_STRONG : BF_TONE_PLAIN});
}

static void add_choices(bf_sheet *sheet, const char *name, const char *label, const json_t *choices) {
  bf_form_field(sheet, name, label, NULL);
  bf_form_choice(sheet, "", "All");
  BF_JSON_EACH (choice, choices)
    bf_form_choice(sheet, json_string_value(choice), json_string_value(choice));
}

void bf_lay_out_filter(bf_sheet *sheet, const json_t *document, const char *any_stack) {
  const json_t *stacks = bf_json_get(document, "stacks"), *gpus = bf_json_get(document, "gpus");
  if (json_array_size(stacks) > 1 || sheet->query->stack) {
    link_stack(sheet, any_stack, NULL);
    BF_JSON_EACH (stack, stacks)
      link_stack(sheet, json_string_value(stack), json_string_value(stack));
  }
  bf_sheet_form(sheet, "Filter");
  bf_form_field(sheet, "q", "Benchmark", "a part of its name");
  if (json_array_size(gpus) > 1 || sheet->query->gpu)
    add_choices(sheet, "gpu", "GPU", gpus);
}

void bf_lay_out_boards(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, BF_JOIN(&sheet->arena, " of ", "Boards", bf_json_text(document, "participant")),
                 NULL);
  bf_lay_out_stale_sources(sheet, document);
  bf_lay_out_filter(sheet, document, "Current stack");
  const json_t *sources = bf_json_get(document, "source_names");
  if (!sheet->query->user && (json_array_size(sources) > 1 || sheet->query->source))
    add_choices(sheet, "source", "Source", sources);
  bf_lay_out_board_list(sheet, document);
}

const bf_view bf_boards_view = {bf_answer_boards, NULL, bf_lay_out_boards};
