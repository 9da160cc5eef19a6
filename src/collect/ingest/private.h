/* What the files of this folder share. Calls go one way: ingest.c uses split_reply.c, reply_cache.c and
 * commit.c; commit.c uses report.c and source.c. */
#pragma once

#include "collect/ingest/ingest.h"

/* Whether its replies come from the network. */
bool bf_source_is_polled(const bf_source *);

/* ---- The reply cache ---- */

/* Call it after mapping, when the notes are up to date. The caller owns the result. */
json_t *bf_reply_cache_make(const bf_mapping_inputs *, const bf_mapped_reply *, bf_validators);
/* Returns whether they differ from those it had. */
bool bf_reply_cache_set_validators(json_t *content, bf_validators);
/* Emits the scopes and tasks again, and counts the rows as unchanged or skipped. */
bf_tally bf_reply_cache_repeat(const json_t *content, bf_sink *);

/* ---- A reply in pieces ---- */

/* What the pieces so far have shown. Zeroed is ready. */
typedef struct bf_split_reply {
  bf_mapped_reply gathered;
  void *runs; /* a search tree of those seen so far */
  const char *task;
  bf_time seen_at;
  int64_t next_line;
  bool is_unbroken; /* no piece so far is missing, or was not understood */
  bool is_kept_in_part;
} bf_split_reply;

/* Call it with every reply that was mapped, in order. It sets `is_complete` and `earlier_rejects`. */
void bf_split_reply_add(bf_split_reply *, bf_pending_reply *, bf_bytes body);
void bf_split_reply_clear(bf_split_reply *);

/* ---- Committing and reporting ---- */

bf_committer *bf_committer_new(bf_ingest *);
/* Drops what has not been committed. */
void bf_committer_free(bf_committer *);
/* Finishes the commit that is under way, if one is. The connection is free afterwards. */
BF_MUST_CHECK bool bf_committer_wait(bf_committer *, bf_error *);

bf_reply_name bf_pending_reply_name(const bf_pending_reply *);
void bf_report_batch(bf_ingest *, const bf_batch *committed);
/* Logs clock.skew if a pass ended for a wrong clock, or went on although the host's is wrong. */
void bf_source_report_clock(bf_source *, const bf_error *ended_by);
/* Notes the duration, and logs cycle.done. */
void bf_report_finish(bf_report *);
