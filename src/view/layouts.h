/* One layout for each kind of document in query/question.h, and the parts that several of them share. */
#pragma once

#include "view/sheet.h"

bf_layout bf_lay_out_run, bf_lay_out_comparison, bf_lay_out_groups, bf_lay_out_board, bf_lay_out_boards,
    bf_lay_out_participant, bf_lay_out_overview, bf_lay_out_events;

/* A run's correctness, workload, protocol, environment and artifacts. */
bf_layout bf_lay_out_conditions;
/* The document's `groups`, and its `boards`, without a title. */
bf_layout bf_lay_out_group_list, bf_lay_out_board_list;
/* A table of an array of events. */
bf_layout bf_lay_out_event_list;

/* Links to the events of a participant or a benchmark, and to their feed. */
void bf_link_events(bf_sheet *, const json_t *document);

/* Cells and phrases about a run, a participant and a benchmark, from an object with their usual members. */
bf_span bf_span_of_run(bf_sheet *, const json_t *run);
/* Empty for a live run that passed. */
bf_span bf_span_of_state(const json_t *run);
bf_span bf_span_of_participant(bf_sheet *, const char *source, const json_t *object);
const char *bf_link_own_benchmark(bf_sheet *, const char *route, const json_t *document, const bf_question *);
/* B200 · stack v1.1 */
const char *bf_phrase_platform(bf_sheet *, const json_t *object);
/* 12 of 40 stored */
const char *bf_phrase_latency_rank(bf_sheet *, const json_t *run);
/* id:5, as a reader would type it. */
const char *bf_phrase_user_id(bf_sheet *, const json_t *object);

/* Why the two ranks can differ. */
extern const char bf_two_ranks[];
