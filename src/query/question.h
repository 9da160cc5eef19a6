/* What a reader can ask. Each answer is one JSON document, from which text, JSON and HTML are all made. */
#pragma once

#include "db/db.h"

/* Names are as the reader typed them. Start from BF_QUESTION; text is borrowed, and NULL if absent. */
typedef struct {
  const char *sources; /* a JSON array of names */
  const char *source;  /* the one that a page's address names, for its links */
  const char *benchmark, *user, *run, *rival;
  const char *stack, *gpu;
  const char *group;  /* the start of a comparison key */
  const char *search; /* a part of a name */
  const char *report_url;
  bf_time at;
  int64_t limit; /* of a list; 0 is none */
  int64_t page;  /* from 1; 0 where there is no paging */

  /* Only for events. */
  const char *const *patterns; /* benchmarks, by name or glob */
  size_t pattern_count;
  const char *kinds; /* between commas */
  bf_period period;
  int64_t after, before;
} bf_question;

#define BF_QUESTION ((bf_question){.at = BF_NONE, .period = BF_ALL_TIME, .after = BF_NONE, .before = BF_NONE})

/* The caller owns the document. NULL on an error. */
typedef json_t *bf_answerer(bf_db *, const bf_question *, bf_error *);

/* docs/reading.md describes their documents. */
bf_answerer bf_answer_run, bf_answer_comparison, bf_answer_groups, bf_answer_board, bf_answer_boards,
    bf_answer_participant, bf_answer_overview, bf_answer_events;

/* Answers from one snapshot. */
json_t *bf_ask(bf_db *, bf_answerer *, const bf_question *, bf_error *);
/* Starts such a snapshot, which bf_db_end ends. */
BF_MUST_CHECK bool bf_begin_asking(bf_db *, bf_error *);
