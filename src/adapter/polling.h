/* For a source that takes more than one request.
 *
 * The root's reply announces scopes and follows their tasks. A scope is what is scheduled and read together:
 * usually one benchmark, whose key it then has. A later reply learns from an earlier one through notes.
 *
 * A task's flags:
 *   optional    A refusal (4xx) is no failure.
 *   rare        It hardly changes: it is read once, and then at most weekly.
 *   watched     A second reading requests only this task, and the others if its rows have changed.
 *   can_wait    It is left to the sweep while its scope is due only for being live. If it has a
 *               `waits_until`, it waits no longer than that.
 *   same_reply  The reply that follows it is mapped again at this stage, usually without a request. */
#pragma once

#include "adapter/adapter.h"

typedef struct {
  const char *key;
  const char *name; /* for --benchmark and logs */
  const char *hint; /* when it changes, the scope is due */
  bool exact;       /* the hint determines the content, so nothing else makes the scope due */
  bool late;        /* read after all other scopes of the pass */
  /* Optional, where no hint shows what is new. Until then, and once after, a daemon reads the scope in every
   * pass, and gives it no second readings. */
  bf_time live_until;
} bf_scope;

void bf_announce(bf_sink *, const bf_scope *);
/* The task's scope is the reply's own, or one that has been announced and not yet read in this pass. */
void bf_follow(bf_sink *, const bf_task *);
/* Says that the root's reply has announced every scope whose key has this prefix. A benchmark with such a key
 * that two readings lack is marked removed. If they lack most, a 404 for `path` and the rest of its key must
 * confirm that, or else a day must pass. `path` may be NULL. */
void bf_announced_all(bf_sink *, const char *prefix, const char *path);

/* Notes are stored with the reply, and can be recalled from the next reply on. */
typedef enum { BF_THIS_SCOPE, BF_WHOLE_SOURCE } bf_note_reach;

/* Notes are a cache, and snapshots lack them. A merge leaves this one in a benchmark's scope, with what the
 * archive knows: the arrays `names`, `participants` (ids) and `gpus`. */
#define BF_MERGED_NOTE "merged"
/* A benchmark's note whose key starts so is part of the archive: a fact that no later reply can tell.
 * Snapshots carry it, and in a merge the earliest value stands. */
#define BF_LASTING_NOTE "lasting/"

/* Takes the note. */
void bf_remember(bf_sink *, bf_note_reach, const char *key, json_t *note);
/* Borrowed until map() returns. If the note changes, an unchanged reply is mapped again. */
const json_t *bf_recall(bf_sink *, bf_note_reach, const char *key);
/* The notes whose keys have the prefix, as an array that the caller owns. A new one of them has an unchanged
 * reply mapped again only if an import left it. */
json_t *bf_recall_all(bf_sink *, bf_note_reach, const char *prefix);

/* The members that the objects at a path are known to have, with spaces between them. A path has dots, passes
 * through lists, and is "" for the top; `*` in it is any key. */
typedef struct {
  int stage;
  const char *path, *names;
} bf_known_fields;

/* Each member is optional. */
typedef struct bf_polling {
  const char *interval;       /* the source's own default for that setting, such as "5m" */
  const char *token_variable; /* where its users keep a bearer token, if token-file is not set */
  int most_requests;          /* at once, if the source can take only a few */
  /* For a task whose reply is past a limit on size. Follows smaller tasks in its place, if there are any. */
  void (*split)(const bf_task *, bf_sink *);
  /* For replies with a part that changes by itself, such as a clock. Equal digests mean equal replies. */
  bf_digest (*digest)(const bf_reply *);
  const bf_known_fields *known_fields; /* `check` reports any other member. Ends with a NULL path */
} bf_polling;
