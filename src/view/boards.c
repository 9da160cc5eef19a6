/* The list of boards, with each one's leader or with one participant's place. */
#include "base/text.h"
#include "view/layouts.h"
#include "view/link.h"

static bool varies(const json_t *boards, const char *key) {
  const char *first = NULL;
  BF_JSON_EACH (board, boards) {
    const char *value = bf_json_text(board, key);
    if (first && value && !bf_text_equal(first, value))
      return true;
    first = bf_phrase_or(first, value);
  }
  return false;
}

static bf_span name_of(bf_sheet *sheet, const json_t *document, const json_t *board) {
  const json_t *boards = bf_json_get(document, "boards");
  bf_question narrowed = BF_QUESTION;
  narrowed.stack = sheet->question->stack;
  narrowed.gpu = varies(boards, "gpu") ? bf_json_text(board, "gpu") : NULL;
  narrowed.user = bf_json_get(board, "place") ? bf_phrase_user_id(sheet, document) : NULL;
  const char *name = bf_json_text(board, "board"),
             *kind = BF_JOIN(&sheet->arena, ", ", bf_json_holds(board, "is_collection") ? "collection" : NULL,
                             narrowed.gpu);
  return (bf_span){BF_JOIN(&sheet->arena, " ", name, bf_phrase_around(&sheet->arena, "(", kind, ")")),
                   bf_link_benchmark(&sheet->arena, "/boards", bf_json_text(board, "source"), name,
                                     bf_json_text(board, "board_key"), &narrowed)};
}

static bf_span leader_of(bf_sheet *sheet, const json_t *board) {
  const json_t *leader = bf_json_get(board, "leader");
  if (leader)
    return bf_span_of_participant(sheet, bf_json_text(board, "source"), leader);
  return (bf_span){bf_json_holds(board, "has_board") ? "nobody yet" : "no official board", NULL,
                   BF_TONE_FAINT};
}

static bf_span remark_on(const json_t *board) {
  return (bf_span){bf_json_holds(board, "leader.under_bound") ? "leader under the bound" : NULL, NULL,
                   BF_TONE_WARNING};
}

static void add_leaders(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Board"},
                                        {"Source", BF_MINOR},
                                        {"Stack", BF_MINOR},
                                        {"Leader"},
                                        {"Score", BF_FIGURES},
                                        {"Latency", BF_FIGURES | BF_MINOR},
                                        {"Submitted", BF_MINOR},
                                        {"Remark"}};
  bf_arena *arena = &sheet->arena;
  const json_t *boards = bf_json_get(document, "boards");
  bool several_sources = varies(boards, "source");
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (board, boards) {
    const json_t *leader = bf_json_get(board, "leader");
    BF_ROW(sheet, name_of(sheet, document, board), {several_sources ? bf_json_text(board, "source") : NULL},
           {bf_json_text(board, "stack")}, leader_of(sheet, board), {bf_phrase_score(arena, leader, "score")},
           {bf_phrase_latency(arena, leader, "latency_ns")}, {bf_phrase_day(arena, leader, "submitted_at")},
           remark_on(board));
  }
}

static bf_span rank_on(bf_sheet *sheet, const json_t *board) {
  const json_t *place = bf_json_get(board, "place");
  if (!place)
    return (bf_span){bf_json_holds(board, "has_board") ? "not tried" : NULL, NULL, BF_TONE_FAINT};
  return (bf_span){bf_phrase_member(&sheet->arena, place, "rank"), NULL,
                   bf_json_integer(place, "rank") == 1 ? BF_TONE_GOOD : BF_TONE_STRONG};
}

static void add_places(bf_sheet *sheet, const json_t *document) {
  static const bf_heading headings[] = {{"Board"},
                                        {"Official rank", BF_FIGURES},
                                        {"Score", BF_FIGURES | BF_MINOR},
                                        {"Gap to next", BF_FIGURES},
                                        {"Gap to leader", BF_FIGURES},
                                        {"Leader", BF_MINOR},
                                        {"Best score", BF_FIGURES | BF_MINOR},
                                        {"Remark"}};
  bf_arena *arena = &sheet->arena;
  bf_sheet_table(sheet, headings, BF_COUNT(headings));
  BF_JSON_EACH (board, bf_json_get(document, "boards")) {
    const json_t *place = bf_json_get(board, "place");
    BF_ROW(sheet, name_of(sheet, document, board), rank_on(sheet, board),
           {bf_phrase_score(arena, place, "score")},
           {bf_phrase_gap(arena, bf_json_number(place, "gap_to_next"))},
           {bf_json_integer(place, "rank") > 1 ? bf_phrase_gap(arena, bf_json_number(place, "gap_to_leader"))
                                               : NULL},
           leader_of(sheet, board), {bf_phrase_score(arena, bf_json_get(board, "leader"), "score")},
           remark_on(board));
  }
}

void bf_lay_out_board_list(bf_sheet *sheet, const json_t *document) {
  const json_t *boards = bf_json_get(document, "boards");
  bool of_user = bf_json_get(document, "participant_id"), any_under_bound = false;
  (of_user ? add_places : add_leaders)(sheet, document);
  bf_sheet_pager(sheet, document);
  BF_JSON_EACH (board, boards)
    any_under_bound |= bf_json_holds(board, "leader.under_bound");
  if (!json_array_size(boards))
    bf_sheet_text(sheet, BF_TONE_PLAIN, "No stored board matches.");
  else if (of_user)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "Gaps are in score. The places that are closest to the next rank come first.");
  if (any_under_bound)
    bf_sheet_text(sheet, BF_TONE_FAINT,
                  "A latency under the speed-of-light bound should not be possible: that lead may not last.");
}

void bf_lay_out_boards(bf_sheet *sheet, const json_t *document) {
  bf_sheet_title(sheet, BF_JOIN(&sheet->arena, " of ", "Boards", bf_json_text(document, "participant")),
                 NULL);
  bf_lay_out_board_list(sheet, document);
}
