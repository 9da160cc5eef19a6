#include "private.h"
#include "read/view/view.h"

#include <math.h>

typedef struct {
  const json_t *event, *detail;
  const json_t *side; /* the user's place on the event's board, if the target has a user */
  const char *kind, *who;
  const char *reading; /* the same for the moves that one reading of a board gave; NULL for other events */
} item;

typedef BF_LIST(item) items;

static bool is(const item *self, const char *kind) {
  return bf_text_equal(self->kind, kind);
}

static bool is_users(const item *self) {
  return bf_text_equal(self->who, bf_json_text(self->side, "participant_id"));
}

static bool passes_user(const item *self) {
  return !is_users(self) && (is(self, "leader.changed") || bf_json_get(self->detail, "passed"));
}

/* Of the moves in one reading, the one that says most to the user speaks for all. */
static int worth_to_user(const item *self) {
  if (is_users(self))
    return is(self, "rank.changed") ? 3 : 1;
  return passes_user(self) ? 2 : 0;
}

static bool brought_run(const item *move, const item *run) {
  return is(run, "run.new") && bf_text_equal(run->who, move->who) &&
         bf_text_equal(bf_json_text(run->event, "benchmark_key"),
                       bf_json_text(move->event, "benchmark_key")) &&
         json_equal(bf_json_get(run->detail, "score"), bf_json_get(move->detail, "score"));
}

static bool tells_as_well(const item *move, const item *other) {
  if (!bf_text_equal(move->reading, other->reading))
    return brought_run(move, other);
  if (move->side)
    return worth_to_user(move) > worth_to_user(other) ||
           (worth_to_user(move) == worth_to_user(other) && move < other);
  const item *lead = is(move, "leader.changed") ? move : other, *rank = lead == move ? other : move;
  if (!is(lead, "leader.changed") || !is(rank, "rank.changed"))
    return false;
  bool is_old_leader =
      bf_text_equal(rank->who, bf_json_text_at(lead->detail, "previous_leader.participant_id"));
  /* Only the change of leader names both the one who left and the one who follows. */
  if (is_old_leader && bf_json_holds(lead->detail, "previous_leader_left"))
    return move == lead;
  return move == rank && (is_old_leader || bf_text_equal(rank->who, lead->who)) &&
         !bf_json_holds(lead->detail, "previous_leader_left");
}

static bool is_told_elsewhere(const items *all, const item *self) {
  BF_EACH (other, *all)
    if (other->reading && tells_as_well(other, self))
      return true;
  return false;
}

static const char *rival_with_lead(bf_arena *arena, const item *rival) {
  double lead = fabs(bf_json_number(rival->detail, "score") - bf_json_number(rival->side, "score"));
  return BF_JOIN(
      arena, "", bf_json_text(rival->detail, "participant"),
      bf_format_around(arena, " (", bf_format_gap(arena, lead, bf_score_unit(rival->event)), " ahead)"));
}

static const char *who_passed(bf_arena *arena, const items *all, const item *first) {
  BF_LIST(const char *) rivals = {0};
  BF_EACH (each, *all)
    if (bf_text_equal(each->reading, first->reading) && passes_user(each) && is(each, first->kind))
      BF_PUSH(arena, rivals, rival_with_lead(arena, each));
  return bf_name_rivals(arena, rivals.items, (int64_t)rivals.count);
}

static const char *from_users_side(bf_arena *arena, const items *all, const item *self) {
  const char *user = bf_json_text(self->side, "participant"),
             *rank = bf_format_member(arena, self->side, "rank");
  if (is_users(self) || !rank)
    return bf_json_text(self->event, "text");
  const char *before = bf_format_member(arena, self->side, "previous_rank");
  const char *place =
      BF_JOIN(arena, "", user, " is now at rank ", rank,
              bf_text_equal(before, rank) ? NULL : bf_format_around(arena, " (was ", before, ")"), ".");
  if (!passes_user(self))
    return BF_JOIN(arena, " ", bf_json_text(self->event, "text"), place);
  return BF_JOIN(arena, "", who_passed(arena, all, self), " passed ", user, " on ",
                 bf_name_board(arena, self->event), ". ", place);
}

static item item_of(bf_arena *arena, const json_t *event, const json_t *row) {
  const json_t *detail = bf_json_get(event, "detail");
  item self = {event, detail, bf_json_get(row, "side"), bf_json_text(event, "kind"),
               bf_format_or(bf_json_text(detail, "participant_id"), bf_json_text(detail, "participant"))};
  if (is(&self, "rank.changed") || is(&self, "leader.changed"))
    self.reading = BF_JOIN(arena, " ", bf_json_text(event, "at"), bf_link_event(arena, event));
  return self;
}

bf_message_lines bf_message_lines_of(bf_arena *arena, const json_t *events, const json_t *rows) {
  items all = {0};
  bf_message_lines lines = {0};
  BF_JSON_EACH (event, events)
    BF_PUSH(arena, all, item_of(arena, event, json_array_get(rows, event_index)));
  BF_EACH (each, all)
    if (!is_told_elsewhere(&all, each))
      BF_PUSH(arena, lines,
              (bf_message_line){each->side ? from_users_side(arena, &all, each)
                                           : bf_json_text(each->event, "text"),
                                bf_link_event(arena, each->event)});
  return lines;
}
