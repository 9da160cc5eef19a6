/* For a source that publishes standings of its own.
 *
 * An entry is linked to the run whose row has its submission_id as the ordinal, and the board's GPU and
 * stack. Boards need no member of bf_adapter: map() emits them. */
#pragma once

#include "adapter/adapter.h"

typedef struct {
  const char *key, *name, *gpu, *stack; /* a benchmark's board has its key; the stack may be NULL */
  bool is_collection;
  bool is_default; /* the stack that the source shows unless asked for another */
  /* Of the scores of its entries, and of its benchmark's runs. */
  bool lower_wins;
  const char *unit;   /* "s", "ms", "us" and "ns" are shown as times, any other as it is; may be NULL */
  double bound_score; /* a reference entry with this score, or a better one, is the bound; 0 for none */
} bf_board;

typedef struct {
  const char *participant_id, *participant;
  bool is_reference;
  int64_t rank, latency_ns, submission_id;
  double score;
  bf_time submitted_at;
  const json_t *metrics;
} bf_entry;

/* A board, then its entries, then the next board. Any other reject than bf_reject_entry counts, on each board
 * of the reply, as an entry that could not be read. */
void bf_emit_board(bf_sink *, const bf_board *);
void bf_emit_entry(bf_sink *, const bf_entry *);
/* As bf_reject, with what could be read of whose entry it is and of its rank. That participant stays. */
void bf_reject_entry(bf_sink *, const bf_entry *, const char *item, const char *reason);
