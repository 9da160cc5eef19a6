#pragma once

#include "read/view/view.h"

/* ---- caveats.c ---- */

/* What a latency rank does not tell: that the board has better, and that a run's figures were once others. */

/* Names the object's `faster_entry`, if it has one. `sequel` says what follows from it. */
void bf_warn_of_faster_entry(bf_sheet *, const json_t *object, const char *sequel);
/* "latency 50.0 µs → 70.0 µs", for each figure in which two versions of a run differ. NULL if in none. */
const char *bf_format_changes(bf_arena *, const json_t *before, const json_t *after, const char *score_unit);

/* ---- chart.c ---- */

/* Step charts over time. Positions are percentages, so that a chart fits any width and its text stays
 * legible. */

typedef struct {
  bf_time from, to;
  double value;
  const char *label;
} bf_chart_step;

typedef struct {
  const char *name;
  bool is_estimate;
  const json_t *unread; /* stretches with `from` and `to`, in order, in which nothing was read */
  BF_LIST(bf_chart_step) steps;
} bf_chart_line;

typedef struct {
  const char *name;
  double value;
} bf_chart_mark;

typedef struct {
  const char *description;
  bool of_ranks;    /* whole numbers, with 1 at the top; else scores */
  const char *unit; /* of the scores */
  BF_LIST(bf_chart_line) lines;
  BF_LIST(bf_chart_mark) marks; /* in order; one that is far from the lines is only named */
} bf_chart;

/* Adds a line from objects that have `from`, `to`, and `rank` or `score`. One without `to` lasts until the
 * next one. The line stops at `end`. */
void bf_chart_add_line(bf_sheet *, bf_chart *, bf_chart_line, const json_t *intervals, bf_time end);
/* Starts a section under the chart's description, unless the chart has no line. */
void bf_sheet_chart(bf_sheet *, const bf_chart *);

/* ---- citation.c ---- */

/* How to cite a run. */

/* Sets the run's `citation`. */
void bf_add_citation(json_t *run);
bf_layout bf_lay_out_citation;
/* How a run came that was not read from its source, or else NULL. */
const char *bf_second_hand(const json_t *run);

/* ---- doubt.c ---- */

/* Words what query/doubt.h finds. */

/* The document's `doubt` as one warning. Nothing if there is none. */
bf_layout bf_lay_out_doubt;
/* Its text, or NULL. */
const char *bf_explain_doubt(bf_arena *, const json_t *document);
/* One warning for the `stale_sources` of a list. */
bf_layout bf_lay_out_stale_sources;
/* An object's `doubt` in a few words, for a row of a list; NULL if there is none. */
const char *bf_format_doubt(bf_arena *, const json_t *object);

/* ---- form.c ---- */

/* Forms on a sheet. Only pages show them. */

/* Starts a form that asks for the same page again. It keeps the address's other parameters, but for the place
 * in a list. */
void bf_sheet_form(bf_sheet *, const char *button);
/* The same for another page, which keeps nothing. */
void bf_sheet_form_to(bf_sheet *, const char *path, const char *button);

/* `name` is the parameter. The field shows what the reader typed there, even if that was a mistake. */
void bf_form_field(bf_sheet *, const char *name, const char *label, const char *hint);
/* Makes the last field a list, or adds to it. An empty value stands for no parameter. */
void bf_form_choice(bf_sheet *, const char *value, const char *text);
/* Sends a parameter along unseen, or with NULL no longer. */
void bf_form_keep(bf_sheet *, const char *name, const char *value);
/* A line under the fields. */
void bf_form_help(bf_sheet *, const char *text);

/* ---- passes.c ---- */

/* A look back at one source's passes, failures and outages. */

/* Adds nothing unless the source's status was asked for since some time. */
void bf_add_passes(bf_sheet *, const json_t *source);
