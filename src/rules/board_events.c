/* The events between two readings of a board: who passed whom, and who leads. One event reports a move, and
 * names those who were only pushed down a place as its rivals. */
#include "private.h"

enum { MOST_RIVALS_NAMED = 10 };

/* An entrant's place before and after. Either may be NULL. */
typedef struct {
  const bf_entry *before, *after;
} move;
typedef BF_LIST(move) moves;

static int64_t rank_of(const bf_entry *entry) {
  return entry ? entry->rank : BF_NEVER;
}

static const bf_entry *latest(const move *of) {
  return of->after ? of->after : of->before;
}

static moves pair_up(bf_arena *arena, const bf_entries *before, const bf_entries *after) {
  moves all = {0};
  BF_EACH (mapped, *after)
    if (bf_entry_competes(&mapped->entry))
      BF_PUSH(arena, all, (move){NULL, &mapped->entry});
  BF_EACH (mapped, *before) {
    if (!bf_entry_competes(&mapped->entry))
      continue;
    move *same = NULL;
    BF_EACH (each, all)
      if (!same && !each->before && bf_same_entrant(each->after, &mapped->entry))
        same = each;
    if (same)
      same->before = &mapped->entry;
    else
      BF_PUSH(arena, all, (move){&mapped->entry, NULL});
  }
  return all;
}

static bool is_tied(const bf_entry *a, const bf_entry *b) {
  return a && b && a->score == b->score;
}

/* Another submission with the same score changes nothing that a ranking is about. */
static bool has_new_result(const move *of) {
  return bf_result_differs(of->before, of->after) && !is_tied(of->before, of->after);
}

/* A source may put equal scores in any order. */
static bool stay_tied(const move *a, const move *b) {
  return is_tied(a->before, b->before) && is_tied(a->after, b->after);
}

static bool passed(const move *mover, const move *other) {
  return other->before && rank_of(other->before) <= rank_of(mover->before) && mover->after &&
         rank_of(mover->after) < rank_of(other->after) && !stay_tied(mover, other);
}

static bool changed_places(const move *mover, const move *other, bool upwards) {
  if (upwards)
    return passed(mover, other);
  return passed(other, mover);
}

/* Whether the mover passed (`upwards`) or was passed by someone who is on both readings. Unless `with_any`,
 * only those count whose own result is unchanged. */
static bool swapped(const moves *all, const move *mover, bool upwards, bool with_any) {
  if (!mover->before || !mover->after)
    return false;
  BF_EACH (other, *all)
    if (other->before && other->after && (with_any || !has_new_result(other)) &&
        changed_places(mover, other, upwards))
      return true;
  return false;
}

/* Newcomers and leavers shift every rank below them, so who was passed says more than the rank does. */
static bool went_up(const moves *all, const move *mover) {
  bool up = swapped(all, mover, true, true), down = swapped(all, mover, false, true);
  if (up != down)
    return up;
  return rank_of(mover->after) < rank_of(mover->before);
}

static json_t *describe_entrant(const bf_entry *entry) {
  return json_pack("{ss ss* so*}", "participant", entry->participant, "participant_id", entry->participant_id,
                   "score", bf_json_of_number(entry->score));
}

static void add_event(bf_step *step, const char *kind, const bf_board *board, const bf_entry *entrant,
                      json_t *more, json_t *rival_ids) {
  json_t *detail = describe_entrant(entrant);
  json_object_update_new(detail, json_pack("{ss ss ss?}", "board", board->name, "gpu", board->gpu, "stack",
                                           *board->stack ? board->stack : NULL));
  json_object_update_new(detail, more);
  bf_ledger_add_event(
      step->ledger,
      (bf_event){step->reading->seen_at, kind, board->name, board->key, entrant->participant_id}, detail,
      rival_ids);
}

static void add_rank_event(bf_step *step, const bf_board *board, const moves *all, const move *mover) {
  bool rose = went_up(all, mover);
  json_t *rivals = json_array(), *rival_ids = json_array();
  json_int_t count = 0;
  BF_EACH (other, *all) {
    if (!other->after || !changed_places(mover, other, rose))
      continue;
    if (count++ < MOST_RIVALS_NAMED)
      json_array_append_new(rivals, describe_entrant(other->after));
    json_array_append_new(rival_ids, json_string(other->after->participant_id));
  }
  json_t *detail = json_pack("{so sI}", rose ? "passed" : "passed_by", rivals, "rivals", count);
  if (mover->before)
    json_object_update_new(detail, json_pack("{sI so*}", "previous_rank", (json_int_t)mover->before->rank,
                                             "previous_score", bf_json_of_number(mover->before->score)));
  if (mover->after)
    json_object_set_new(detail, "rank", json_integer(mover->after->rank));
  add_event(step, "rank.changed", board, latest(mover), detail, rival_ids);
}

static const bf_entry *runner_up(const moves *all, const move *leader) {
  const bf_entry *best = NULL;
  BF_EACH (each, *all)
    if (each != leader && rank_of(each->after) < rank_of(best))
      best = each->after;
  return best;
}

/* Whether it had no better rank only because of ties, or of entries that could not be read. */
static bool led_already(const moves *all, const move *leader) {
  BF_EACH (other, *all)
    if (rank_of(other->before) < rank_of(leader->before) && !stay_tied(leader, other))
      return false;
  return leader->before && !has_new_result(leader);
}

static void add_leader_event(bf_step *step, const bf_board *board, const moves *all) {
  const move *old = NULL, *new = NULL;
  BF_EACH (each, *all) {
    if (rank_of(each->before) == 1 && rank_of(each->after) == 1)
      return;
    if (!old && rank_of(each->before) == 1)
      old = each;
    if (!new &&rank_of(each->after) == 1)
      new = each;
  }
  if (!new || led_already(all, new))
    return;
  json_t *detail = json_pack("{sb}", "previous_leader_left", old && !old->after), *rival_ids = NULL;
  if (old) {
    json_object_set_new(detail, "previous_leader", describe_entrant(latest(old)));
    rival_ids = json_pack("[s*]", latest(old)->participant_id);
  }
  const bf_entry *second = runner_up(all, new);
  if (second)
    json_object_set_new(detail, "second", describe_entrant(second));
  add_event(step, "leader.changed", board, new->after, detail, rival_ids);
}

static bool moved_by_its_result(const moves *all, const move *each) {
  return has_new_result(each) && (rank_of(each->before) != rank_of(each->after) ||
                                  swapped(all, each, true, true) || swapped(all, each, false, false));
}

void bf_add_board_events(bf_step *step, const bf_board *board, const bf_entries *before,
                         const bf_entries *after) {
  moves all = pair_up(&step->ledger->arena, before, after);
  BF_EACH (each, all)
    if (moved_by_its_result(&all, each) || swapped(&all, each, true, false))
      add_rank_event(step, board, &all, each);
  add_leader_event(step, board, &all);
}

void bf_add_stack_event(bf_step *step, const bf_board *board, const char *previous_stack) {
  bf_ledger_add_event(step->ledger,
                      (bf_event){step->reading->seen_at, "stack.changed", board->name, board->key},
                      json_pack("{ss ss ss ss}", "board", board->name, "gpu", board->gpu, "stack",
                                board->stack, "previous_stack", previous_stack),
                      NULL);
}
