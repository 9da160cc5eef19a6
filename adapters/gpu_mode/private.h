/* GPU MODE. docs/reference/sources/gpu-mode.md describes the API, the order of requests and the mapping.
 *
 * The notes of a board's scope, where an entry's key is "<submission>/<GPU>":
 *   definition       the board's name, and the digests that its runs point to
 *   gpus             those that have had entries
 *   submission/<id>  whose it is, for each that was once its user's best
 *   user/<id>        {key: submission_count}: the entries for which that user's trend was last read
 *   unserved/<id>    {count, usual}: how many of the user's submissions that trend lacked, and how many it
 *                    lacked before any was awaited
 *   changes          {key: {name, count}, or null if it is gone}: where the board differs from the above
 *   unfound          {key: submission_count, or false if another try is due}: entries without a user
 *
 * The source's own notes:
 *   board/<name>     its id, or null if it is private or the name is shared
 *   top/<id>         {top}: the index's top three when the board was last read
 *
 * While something is awaited, unserved/<id> and top/<id> also have `since` and `last`: see gm_note_look(). */
#pragma once

#include "adapter/boards.h"
#include "adapter/files.h"
#include "adapter/lists.h"
#include "trace_format/trace_format.h"

#define GM_SOURCE "gpu-mode"
#define GM_SCORE "leaderboard_score_s"
#define GM_SUBMISSION_NOTE "submission/"

/* A task's stage, which also says how its reply is mapped. A saved trend is mapped twice: for whose its
 * submissions are, which a saved board needs, and then for its runs, which need the board. */
typedef enum { GM_INDEX, GM_OWNERS, GM_BOARD, GM_USERS, GM_TREND, GM_BOARD_AGAIN } gm_stage;

/* A reply while it is mapped. */
typedef struct {
  const bf_reply *reply;
  const json_t *data, *context;
  int64_t board_id;
  bool is_live; /* else it must leave alone the notes that say what to fetch */
  bf_sink *sink;
  bf_arena *arena;
  bf_error *error;
} gm_reply;

/* An entry of a board, or a run of a trend. */
typedef struct {
  const json_t *fields;
  const char *gpu, *user_id, *name;
  int64_t submission;
  double score; /* in seconds */
  bf_time submitted_at;
} gm_result;
typedef BF_LIST(gm_result) gm_results;

/* common.c */
gm_result gm_read_result(const json_t *fields, const char *gpu);
bool gm_check_result(const gm_result *, bf_error *);
int64_t gm_nanoseconds(double seconds);
const char *gm_entry_key(bf_arena *, const gm_result *);
/* NULL unless the value is a string of digits, or such a number. */
const char *gm_user_id(bf_arena *, const json_t *);
const char *gm_submission_note(bf_arena *, int64_t submission);
const char *gm_user_note(bf_arena *, const char *user_id);
const char *gm_unserved_note(bf_arena *, const char *user_id);
const char *gm_board_key(bf_arena *, int64_t id);
/* Completes a task of a board, whose key and path are given as below the board's. Takes the context, which
 * may be NULL. The second form is for a key below that of the reply's own task. */
void gm_follow(bf_sink *, int64_t board_id, bf_task, json_t *context);
void gm_follow_on(const gm_reply *, bf_task, json_t *context);

/* Users whose trends are to be read. */
typedef struct {
  json_t *sizes; /* by user id: the most runs that each can have, as far as is known */
  bool can_wait;
  bf_time waits_until;
} gm_trends;

void gm_trends_add(gm_trends *, const char *user_id, int64_t runs);
/* Takes the sizes. */
void gm_follow_trends(const gm_reply *, gm_trends);
void gm_split_trend(const bf_task *, bf_sink *);

/* What is awaited is looked for at doubling gaps, for a while. This adds the times of the first look and of
 * this one to a note. `before` is the note so far, or NULL to begin anew. */
void gm_note_look(const gm_reply *, json_t *note, const json_t *before);
/* BF_NEVER if nothing is awaited any more. */
bf_time gm_next_look(const json_t *note);

/* top.c */
void gm_announce_board(const gm_reply *, const json_t *summary, int64_t id);
void gm_compare_top(const gm_reply *);

bool gm_map_board(const gm_reply *);
bool gm_map_users(const gm_reply *);
bool gm_map_trend(const gm_reply *);
/* users.c: follows what a polled board's entries call for. False if the board will be mapped again in this
 * pass, with more of its users known. */
bool gm_follow_changes(const gm_reply *, const gm_results *entries);
