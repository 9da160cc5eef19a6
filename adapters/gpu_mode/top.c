/* When a board is read. The index shows each board's top three on one GPU, and nothing below them. So a
 * running board is read in every pass, and an ended one when their scores are not the ones that it showed. */
#include "private.h"

#include <inttypes.h>

/* The deadline is checked when a submission is queued, and its jobs may then take half an hour. */
#define LAST_JOBS BF_HOUR

enum { TOP = 3 };

static const char *top_note(bf_arena *arena, int64_t board_id) {
  return bf_arena_format(arena, "top/%" PRId64, board_id);
}

static json_t *first_scores(const json_t *entries) {
  json_t *scores = json_array();
  for (size_t i = 0; i < TOP && i < json_array_size(entries); i++)
    json_array_append_new(
        scores, json_integer(BF_MAX(gm_nanoseconds(bf_json_number(json_array_get(entries, i), "score")), 0)));
  return scores;
}

/* NULL if the index does not tell. */
static json_t *top_of(const json_t *summary) {
  const json_t *users = json_object_get(summary, "top_users");
  if (!users)
    return NULL;
  return json_pack("{ss so}", "gpu", bf_json_text(summary, "priority_gpu_type"), "scores",
                   first_scores(users));
}

void gm_announce_board(const gm_reply *in, const json_t *summary, int64_t id) {
  const char *key = gm_board_key(in->arena, id);
  bf_scope scope = {key, bf_text_or(bf_json_text(summary, "name"), key),
                    bf_text_or(bf_json_text(summary, "deadline"), ""), .live_until = BF_NEVER};
  bf_time deadline = bf_json_time(summary, "deadline");
  if (deadline != BF_NONE)
    scope.live_until = deadline + LAST_JOBS;

  bf_task task = {.key = "", .path = "", .stage = GM_BOARD};
  json_t *top = top_of(summary);
  const json_t *noted = bf_recall(in->sink, BF_WHOLE_SOURCE, top_note(in->arena, id));
  if (top && !json_equal(top, json_object_get(noted, "top"))) {
    scope.live_until = BF_NEVER;
  } else if (top && gm_next_look(noted) != BF_NEVER) {
    /* Either reply may be an old copy, and the index of an ended board stays one for long. */
    task.can_wait = bf_json_time(noted, "last") >= scope.live_until;
    task.waits_until = gm_next_look(noted);
    scope.live_until = BF_NEVER;
  }
  bf_announce(in->sink, &scope);
  gm_follow(in->sink, id, task, json_pack("{so*}", "top", top));
}

void gm_compare_top(const gm_reply *in) {
  json_t *top = json_object_get(in->context, "top");
  if (!top)
    return;
  const char *key = top_note(in->arena, in->board_id);
  const json_t *before = bf_recall(in->sink, BF_WHOLE_SOURCE, key);
  json_t *note = json_pack("{sO}", "top", top);
  json_t *ours =
      first_scores(json_object_get(json_object_get(in->data, "rankings"), bf_json_text(top, "gpu")));
  if (!json_equal(ours, json_object_get(top, "scores")))
    gm_note_look(in, note, json_equal(top, json_object_get(before, "top")) ? before : NULL);
  json_decref(ours);
  bf_remember(in->sink, BF_WHOLE_SOURCE, key, note);
}
