/* What a board says about a run that has scrolled off its list. The list no longer shows such a row change or
 * go, but its participant's entry does: it has other figures for that row, is worse than it, or is missing.
 */
#include "private.h"

#include <inttypes.h>
#include <stdlib.h>

/* Positive if the run's score is better than the entry's, and zero if they differ only by rounding: plain
 * scores past six decimals, and quantities past six digits. */
static int lead_of(const bf_run_and_entry *pair) {
  double lead = pair->run.score - pair->entry.score, rounding = 6e-7;
  if (pair->lower_wins)
    lead = -lead;
  if (pair->score_has_unit)
    rounding *= fabs(pair->run.score);
  return (lead > rounding) - (lead < -rounding);
}

static bool latency_differs(const bf_run_and_entry *pair) {
  int64_t ours = pair->run.latency_ns, theirs = pair->entry.latency_ns;
  return ours != BF_NONE && theirs != BF_NONE && llabs(ours - theirs) > BF_MAX(ours / 1000, 1);
}

static const char *describe(bf_arena *arena, const bf_row_figures *figures) {
  double microseconds = (double)figures->latency_ns / 1000;
  const char *score = "no score";
  if (!isnan(figures->score))
    score = bf_arena_format(arena, "score %g", figures->score);
  if (figures->latency_ns == BF_NONE)
    return score;
  if (microseconds >= 1000)
    return bf_arena_format(arena, "%.3f ms (%s)", microseconds / 1000, score);
  return bf_arena_format(arena, "%.*f µs (%s)", microseconds < 10 ? 2 : 1, microseconds, score);
}

static const char *reason_of(bf_arena *arena, const bf_run_and_entry *pair) {
  if (!pair->has_scrolled_out)
    return NULL;
  if (!pair->has_entry)
    return "its participant is no longer on the board";
  if (pair->entry.ordinal == pair->run.ordinal && (lead_of(pair) || latency_differs(pair)))
    return bf_arena_format(arena, "the leaderboard now shows %s for submission %" PRId64 ", in place of %s",
                           describe(arena, &pair->entry), pair->run.ordinal, describe(arena, &pair->run));
  if (lead_of(pair) > 0)
    return "it beats its participant's entry on the board";
  return NULL;
}

bf_contradiction bf_compare_with_board(bf_arena *arena, const bf_run_and_entry *pair) {
  const bf_contradiction *known = &pair->known;
  bf_contradiction now = {reason_of(arena, pair), pair->entry.ordinal, BF_NONE, BF_NONE};
  bool is_open = pair->verdict_at < known->first_read_at;
  if (!now.reason) {
    /* A better row that came later hides the run, and so says nothing about it. */
    bool is_hidden = pair->has_scrolled_out && is_open && pair->entry.ordinal != pair->run.ordinal &&
                     lead_of(pair) < 0 && pair->entry_since >= known->first_read_at;
    return is_hidden ? *known : now;
  }
  /* A later verdict settles it for as long as the board says the same. */
  bool says_the_same = now.entry_ordinal == known->entry_ordinal && bf_text_equal(now.reason, known->reason);
  if (is_open || (says_the_same && known->first_read_at != BF_NONE)) {
    now.first_read_at = known->first_read_at;
    now.read_again_at = known->read_again_at;
    now.holds = known->holds;
  } else if (pair->verdict_at < pair->board_read_at) {
    now.first_read_at = pair->board_read_at;
  }
  bool is_second_reading =
      now.first_read_at != BF_NONE && bf_is_gone((bf_absence){now.first_read_at, pair->board_read_at});
  if (now.read_again_at == BF_NONE && is_second_reading && pair->belongs_on_board)
    now.read_again_at = pair->board_read_at;
  return now;
}

bool bf_contradiction_holds(const bf_contradiction *open, int64_t ordinal, bool cannot_ask) {
  /* New figures for the row itself are no absence, so they need no second reading if no answer can come. */
  return open->read_again_at != BF_NONE || (open->entry_ordinal == ordinal && cannot_ask);
}
