/* For a source that lists its results newest first, and may show only the newest.
 *
 * A reply says which range of the list it shows in full. From that, the core finds withdrawn results and
 * gaps, and asks the adapter for the rows that it lacks. A source that emits no listing has neither. */
#pragma once

#include "adapter/polling.h"

/* A part of a list with no row left out, by ordinal and by time. */
typedef struct {
  int64_t from, to; /* `from` is BF_NONE if it reaches the very first row */
  bf_time from_at, to_at;
} bf_range;

typedef struct {
  const char *benchmark;
  bf_range range;
  bool newest;             /* the top of the list, not a page from older() */
  bool withdraws;          /* a stored row in the range that is not among the ordinals was left out */
  const int64_t *ordinals; /* of all its pages, skipped and rejected rows too */
  size_t count;
  /* Optional, for a source that lists only its newest rows. Once a page was `full`, even an imported one, a
   * top page that seems to reach the very first row is believed only from its `lowest` row on, which is
   * BF_NONE if it has none. */
  bool full;
  int64_t lowest;
  bf_time lowest_at;
} bf_listing;

/* With the last page. */
void bf_emit_listing(bf_sink *, const bf_listing *);
/* In place of listings: the reply has every result of this participant in this benchmark, so a stored one
 * that it lacks was withdrawn. */
void bf_emit_history(bf_sink *, const char *benchmark, const char *participant_id);
/* For a reply that find() asked for: no row that passes the filter lies below this reply's rows. */
void bf_no_more_rows(bf_sink *);

typedef enum { BF_BY_DATE, BF_BY_PARTICIPANT, BF_ROW_FILTER_COUNT } bf_row_filter;

/* As in bf_row. What the filter needs is never absent. */
typedef struct {
  int64_t ordinal;
  bf_time listed_at;
  const char *participant_id;
} bf_wanted_row;

/* Both are required. Each follows one task, whose reply fails if the source ignored the filter. */
typedef struct bf_lists {
  /* Asks for the rows just below a range. The reply emits a listing if it can be trusted. */
  void (*older)(const bf_scope *, const bf_range *above, bf_sink *);
  /* Asks for the rows listed up to a row's time, or for those of its participant; follows nothing if the
   * source has no such filter. The reply emits the rows, newest first with none left out, and no listing. */
  void (*find)(const bf_scope *, const bf_wanted_row *, bf_row_filter, bf_sink *);
} bf_lists;
