/* The list of boards, with each one's leader or with one participant's place. */
#include "private.h"

#include <math.h>

static bool varies(const json_t *document, const char *key) {
  const char *first = NULL;
  BF_JSON_EACH (board, bf_json_get(document, "boards")) {
    const char *value = bf_json_text(board, key);
    if (first && value && !bf_text_equal(first, value))
      return true;
    first = bf_text_or(first, value);
  }
  return false;
}

/* A row names its GPU or its source only where the list has several. */
typedef struct {
  const json_t *document;
  bool has_several_gpus, has_several_sources;
} board_list;

static const char *link_board(bf_arena *arena, const json_t *board, const bf_query *query) {
  return bf_link_benchmark(arena, "/boards", bf_json_text(board, "source"), bf_json_text(board, "board"),
                           bf_json_text(board, "board_key"), query);
}

static bf_cell name_of(bf_sheet *sheet, const board_list *list, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  bf_query narrowed = BF_QUERY;
  narrowed.stack = sheet->query->stack;
  if (sheet->query->gpu || list->has_several_gpus)
    narrowed.gpu = bf_json_text(board, "gpu");
  if (bf_json_get(board, "place"))
    narrowed.user = bf_format_user_id(arena, list->document);
  const char *kind = BF_JOIN(arena, ", ", bf_phrase(arena, board, "{is_collection?}collection"), narrowed.gpu,
                             bf_phrase(arena, board, "{removed_at?}removed"));
  return (bf_cell){bf_phrase(arena, board, "[{board}][ (%s)]", kind), link_board(arena, board, &narrowed)};
}

static bf_cell leader_of(bf_arena *arena, const json_t *board) {
  if (bf_json_get(board, "leader"))
    return bf_cell_of_participant(arena, board, bf_json_get(board, "leader"));
  return (bf_cell){bf_json_holds(board, "has_board") ? "nobody yet" : NULL, NULL, BF_TONE_FAINT};
}

/* Why a user who has tried has no place. */
static const char *describe_try(bf_arena *arena, const json_t *board) {
  const json_t *last = bf_json_get(board, "last_try");
  const char *state = bf_json_text(last, "state"), *reason = bf_json_text(last, "reason");
  const char *other_stack = bf_json_text(last, "stack");
  if (!last)
    return NULL;
  if (bf_text_equal(state, "left"))
    return bf_phrase(arena, last, "left the board on {at:day}");
  if (bf_text_equal(other_stack, bf_json_text(board, "stack")))
    other_stack = NULL;
  if (bf_text_equal(state, "live")) {
    if (other_stack && bf_json_get(board, "other_stack"))
      return NULL; /* the row has the rank there */
    reason = other_stack ? NULL : "not on the board";
  } else if (!bf_text_equal(state, "skipped")) {
    reason = bf_text_or(reason, state);
  }
  return bf_phrase(arena, last, "last tried[ {at:day}][ on stack %s][: %s]", other_stack, reason);
}

static void remark_on(bf_sheet *sheet, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  const char *warning = bf_label_warnings(arena, board);
  if (bf_json_holds(board, "leader.under_bound"))
    warning = BF_JOIN(arena, "; ", warning, "the leader is " BF_UNDER_BOUND);
  if (bf_json_holds(board, "leader.retracted"))
    warning = BF_JOIN(arena, "; ", warning, "the leader's run is retracted here");
  bf_sheet_remark(sheet, warning ? BF_TONE_WARNING : BF_TONE_FAINT,
                  BF_JOIN(arena, "; ", describe_try(arena, board), warning));
}

static void add_leader(bf_sheet *sheet, const board_list *list, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  const json_t *leader = bf_json_get(board, "leader");
  const char *unit = bf_score_unit(board);
  bf_sheet_cell(sheet, "Benchmark", BF_WORDS, name_of(sheet, list, board));
  if (list->has_several_sources)
    BF_CELL(sheet, "Source", BF_MINOR, board, "{source}");
  BF_CELL(sheet, "Stack", BF_MINOR, board, "{stack}");
  bf_sheet_cell(sheet, "Leader", BF_WORDS, leader_of(arena, board));
  bf_sheet_score(sheet, "Score", BF_FIGURES, bf_json_number(leader, "score"), unit, (bf_cell){0});
  bf_sheet_time(sheet, "Latency", BF_FIGURES | BF_MINOR,
                bf_unit_is_time(unit) ? NAN : bf_json_number(leader, "latency_ns"), (bf_cell){0});
  bf_sheet_cell(sheet, "Gain", BF_FIGURES,
                (bf_cell){bf_format_gap(arena, bf_json_number(board, "gain"), unit)});
  BF_CELL(sheet, "Collection", BF_MINOR, board, "{collection}");
  BF_CELL(sheet, "Submitted", BF_MINOR, leader, "{submitted_at:day}");
  bf_cell runs = {bf_phrase(arena, board, "{runs:#run}")};
  if (bf_json_integer(board, "runs") == 0)
    runs = (bf_cell){"none yet", NULL, BF_TONE_FAINT};
  BF_CELL(sheet, "GPUs", BF_PROSE | BF_MINOR, board, "{gpus:list}");
  bf_sheet_cell(sheet, "Results", BF_FIGURES, runs);
}

static bf_cell rank_on(bf_arena *arena, const json_t *document, const json_t *board) {
  const json_t *place = bf_json_get(board, "place"), *other = bf_json_get(board, "other_stack");
  if (other) {
    bf_query there = BF_QUERY;
    there.stack = bf_json_text(other, "stack");
    there.gpu = bf_json_text(board, "gpu");
    there.user = bf_format_user_id(arena, document);
    return (bf_cell){bf_phrase(arena, other, "[{rank} on ]%s", bf_text_or(there.stack, "another board")),
                     link_board(arena, board, &there)};
  }
  if (bf_json_get(board, "last_try"))
    return (bf_cell){"not ranked"};
  if (bf_json_integer(place, "rank") == 1)
    return (bf_cell){"1", NULL, BF_TONE_GOOD};
  if (place)
    return (bf_cell){bf_phrase(arena, place, "{rank}"), NULL, BF_TONE_STRONG};
  if (bf_json_get(board, "own_runs"))
    return (bf_cell){bf_phrase(arena, board, "{own_runs:#run}")};
  return (bf_cell){"not tried", NULL, BF_TONE_FAINT};
}

static void add_place(bf_sheet *sheet, const board_list *list, const json_t *board) {
  bf_arena *arena = &sheet->arena;
  const json_t *place = bf_json_get(board, "place"), *leader = bf_json_get(board, "leader");
  const char *unit = bf_score_unit(board);
  bf_cell to_next = {bf_format_gap(arena, bf_json_number(place, "gap_to_next"), unit)}, to_leader = {0};
  if (bf_json_integer(place, "rank") > 1)
    to_leader.text = bf_format_gap(arena, bf_json_number(place, "gap_to_leader"), unit);
  bf_sheet_cell(sheet, "Board", BF_WORDS, name_of(sheet, list, board));
  bf_sheet_cell(sheet, "Official rank", BF_FIGURES, rank_on(arena, list->document, board));
  bf_sheet_score(sheet, "Score", BF_FIGURES | BF_MINOR, bf_json_number(place, "score"), unit, (bf_cell){0});
  bf_sheet_cell(sheet, "Gap to next", BF_FIGURES, to_next);
  bf_sheet_cell(sheet, "Gap to leader", BF_FIGURES | BF_MINOR, to_leader);
  bf_sheet_cell(sheet, "Gain", BF_FIGURES,
                (bf_cell){bf_format_gap(arena, bf_json_number(board, "gain"), unit)});
  BF_CELL(sheet, "Collection", BF_MINOR, board, "{collection}");
  bf_sheet_cell(sheet, "Leader", BF_MINOR, leader_of(arena, board));
  bf_sheet_score(sheet, "Best score", BF_FIGURES | BF_MINOR, bf_json_number(leader, "score"), unit,
                 (bf_cell){0});
}

static void add_order_tab(bf_sheet *sheet, const char *title, const char *sort, bool is_shown) {
  bf_query query = *sheet->query;
  query.sort = sort;
  query.page = 1;
  bf_sheet_tab(sheet, title, bf_link_query(&sheet->arena, "", &query), is_shown);
}

static const char *explain_order(const json_t *first, bool by_gain) {
  if (by_gain && !bf_json_get(first, "gain"))
    return "No stored collection has these benchmarks, so they have no gain.";
  if (by_gain)
    return "The gain is what matching the best entry would add to the collection's score. Entries that "
           "are under the bound or retracted do not count. The largest comes first.";
  if (!bf_json_get(first, "place"))
    return NULL;
  if (bf_unit_is_time(bf_score_unit(first)))
    return "Gaps are the time to be saved. The places that need the least share of it for the next rank "
           "come first.";
  return "Gaps are in score. The places that are closest to the next rank come first.";
}

void bf_lay_out_board_list(bf_sheet *sheet, const json_t *document) {
  const json_t *boards = bf_json_get(document, "boards"), *first = json_array_get(boards, 0);
  bool of_user = bf_json_get(document, "participant_id");
  bool by_gain = bf_text_equal(sheet->query->sort, BF_SORT_GAIN);
  if (by_gain || sheet->query->collection || bf_json_holds(first, "is_collection")) {
    add_order_tab(sheet, of_user ? "Closest to the next rank" : "By name", NULL, !by_gain);
    add_order_tab(sheet, "Most to gain", BF_SORT_GAIN, by_gain);
  }
  board_list list = {document, varies(document, "gpu"), varies(document, "source")};
  bf_sheet_table(sheet);
  BF_JSON_EACH (board, boards) {
    bf_sheet_row(sheet);
    if (of_user)
      add_place(sheet, &list, board);
    else
      add_leader(sheet, &list, board);
    remark_on(sheet, board);
  }
  bf_sheet_pager(sheet, document);
  if (!first)
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored board matches.");
  else
    bf_sheet_text(sheet, BF_TONE_FAINT, explain_order(first, by_gain));
}

static void add_stack_tab(bf_sheet *sheet, const char *text, const char *stack) {
  bf_query other = *sheet->query;
  other.stack = stack;
  other.page = 1;
  bf_sheet_tab(sheet, text, bf_link_query(&sheet->arena, "", &other),
               bf_text_equal(stack, sheet->query->stack));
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
    add_stack_tab(sheet, any_stack, NULL);
    BF_JSON_EACH (stack, stacks)
      add_stack_tab(sheet, json_string_value(stack), json_string_value(stack));
  }
  bf_sheet_form(sheet, "Filter");
  bf_form_field(sheet, "q", "Benchmark", "a part of its name");
  if (json_array_size(gpus) > 1 || sheet->query->gpu)
    add_choices(sheet, "gpu", "GPU", gpus);
}

void bf_lay_out_boards(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, bf_phrase(&sheet->arena, document, "Boards[ of {participant}]"), NULL);
  bf_lay_out_stale_sources(sheet, document);
  bf_sheet_anchor(sheet, "results");
  bf_lay_out_filter(sheet, document, "Current stack");
  const json_t *sources = bf_json_get(document, "source_names");
  if (!sheet->query->user && (json_array_size(sources) > 1 || sheet->query->source))
    add_choices(sheet, "source", "Source", sources);
  if (json_array_size(bf_json_get(document, "collection_names")))
    add_choices(sheet, "collection", "Collection", bf_json_get(document, "collection_names"));
  bf_lay_out_board_list(sheet, document);
}
